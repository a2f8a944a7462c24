//! The shell helper fails on any failed step, and changes nothing else.

use sancc_tests::{Checked, FAILED_STEP, Sandbox};

#[test]
fn a_failed_step_is_never_overlooked() {
    let scripts = [
        "false; true",
        "no-such-command | cat || true",
        "fails true",
        "fails sh -c 'exit 70' | cat",
        "false | matches word; true",
        "matches word no-such-file; true",
        "for word in a; do false; done",
        "false && true; true",
        "true && false && true\ntrue",
        "! true; true",
        "! no-such-command; true",
        "! grep -q word no-such-file",
        "! false | grep -q word",
        "false | cat; true",
        "echo $(false)",
        "echo \"a $(false; echo b)\"",
        "f() { local a=$(false); }; f",
        "list=(a $(false))",
        "diff <(false) <(false)",
        "for word in $(false); do false; done",
        "for word in a b; do test $word = b && true; done",
        "n=0; while test $n != 2; do n=$((n + 1)); ! test $n = 1; done",
        "f() { false; true; }; f || true",
        "f() {\nfalse\ntrue\n}\nif f; then true; fi",
        "{ false; true; } || true",
        "(false; true) && true",
        "if true; then false && true; fi; true",
        "case a in b) true ;; a) false && true ;; esac; true",
        "cat <<END\n&& ' \"\nEND\nfalse && true\ntrue",
        "true # it's\nfalse && true\ntrue",
    ];
    for script in scripts {
        assert_eq!(Sandbox::default().shell(script).status, FAILED_STEP, "{script}");
    }
}

#[test]
fn the_last_step_gives_the_status() {
    for script in ["true; (exit 3)", "true && (exit 3)", "f() { true; return 3; }; f", "if true; then true; exit 3; fi"]
    {
        assert_eq!(Sandbox::default().shell(script).status, 3, "{script}");
    }
}

#[test]
fn a_script_may_test_for_a_failure() -> Checked {
    let scripts = [
        ("false || echo $?; ! false; ! echo a | grep b; false && echo a || echo b", "1\nb\n"),
        ("false || true; fails false; echo a | matches -c b", "0\n"),
        ("if false; then echo a; elif ! false; then echo b; else echo c; fi", "b\n"),
        ("f() { true; return 3; }; f || echo $?; ! f; until true; do false; done", "3\n"),
        (
            "echo $(false || echo a) \"$(echo ')')\" $((2 * (1 + 2))) 'x; y' $'\\';' ${a:-b;c} &> o; cat o",
            "a ) 6 x; y '; b;c\n",
        ),
        ("for ((i = 0; i < 2; i++)); do [[ $i = 0 && a = a ]] || continue; echo $i; done", "0\n"),
        ("case b in a | b) echo a; echo b ;; *) false ;; esac", "a\nb\n"),
        ("cat <<'END' |\na; b\nEND\ncat; cat <<< c 2>&1", "a; b\nc\n"),
        ("(exit 3) & wait $! || echo $?; head -1 <(yes)", "3\ny\n"),
    ];
    scripts.into_iter().try_for_each(|(script, stdout)| Sandbox::default().expect(script, stdout))
}
