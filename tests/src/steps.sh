# The checks that steps.rs puts into a script. Each failure goes in the file $1, since a subshell's status may be dropped.
failed_steps=$1
set -o pipefail --

fail_step() {
    echo "line ${BASH_LINENO[1]}: $1" >> "$failed_steps"
    exit 1
}

check_step() {
    local status=$?
    ((status == 0)) || fail_step "the step before it ended with status $status"
}

# At the end of $(...) or <(...). Its reader may have had enough, which ends it with SIGPIPE.
check_output() {
    local status=$?
    ((status == 0 || status == 141)) || fail_step "a substitution ended with status $status"
}

# After `! a | b`, with the status of each. Only `b` may fail, and not for being misused, missing or at fault itself.
check_negation() {
    [[ $* =~ ^((0|141)\ )*[0-9]+$ && ! ${!#} =~ ^(0|2|70|126|127)$ ]] || fail_step "a negated step ended with status $*"
}

# In place of the `true` in `a | b || true`, which would also hide a missing tool or a fault of sancc's.
check_ignored() {
    [[ ! " $* " =~ \ (70|126|127)\  ]] || fail_step "an ignored step ended with status $*"
}

# For scripts: a command that must be refused, and a grep that need not find anything. Unlike `|| true`, neither hides
# the rest of its pipeline.
fails() {
    "$@"
    local status=$?
    ((status == 1)) || fail_step "'$1' ended with status $status, not 1"
}

matches() {
    grep "$@" || (($? == 1))
}
