//! A compiler left unattended: odd paths, failures of the system, signals, its own faults, and repeatable output.

use sancc_tests::{Checked, Sandbox, repository};

/// Temporary files go to `tmp`, so `files` shows everything that a command left.
fn expect(script: &str, stdout: &str) -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("a.c", "#include \"a.h\"\nint main(void) { return ANSWER - 42; }\n");
    sandbox.write("a.h", "#define ANSWER 42\n");
    let start = r#"mkdir tmp; export TMPDIR=$PWD/tmp
        files() { find . ! -type d -printf '%P\n' | LC_ALL=C sort | paste -sd ' '; }
        status() { "$@" 2> /dev/null && echo 0 || echo $?; }"#;
    sandbox.expect(&format!("{start}\n{script}"), stdout)
}

#[test]
fn a_signal_leaves_nothing_behind() -> Checked {
    // The linker starts its output and then hangs. Job control keeps the shell from making sancc ignore SIGINT.
    let script = r#"printf '#!/bin/sh\necho partial > app; echo $$ > pid; exec sleep 100\n' > slow; chmod +x slow; set -m
        for signal in HUP INT TERM; do
            $CC --ld-path=./slow a.c -o app &
            until test -s pid; do sleep 0.01; done
            kill -$signal $!; status wait $!; test ! -e /proc/$(cat pid); rm pid
        done; files"#;
    expect(script, "129\n130\n143\na.c a.h slow\n")
}

#[test]
fn an_ignored_signal_stays_ignored() -> Checked {
    let script = r#"printf '#!/bin/sh\nkill -HUP $PPID; sleep 0.2; exec ld "$@"\n' > rude; chmod +x rude
        trap '' HUP; $CC --ld-path=./rude a.c; ./a.out; files"#;
    expect(script, "a.c a.h a.out rude\n")
}

#[test]
fn a_full_disk_leaves_nothing_behind() -> Checked {
    let script = "echo 'char big[100000] = {[99999] = 1};' >> a.c; echo old > a.o; echo old > real; ln -s real link
        (ulimit -f 50; status $CC -c a.c; status $CC a.c; status $CC -c a.c -o link); cat real; rm real
        fails $CC -c a.c -o /dev/full 2>&1 | cut -d : -f 4-; test -c /dev/full; files";
    expect(script, "1\n1\n1\nold\n no space left on device\na.c a.h\n")
}

#[test]
fn an_unwritable_folder_is_an_error() -> Checked {
    let script = "status $CC -c a.c -o /proc/a.o; status $CC a.c -o /proc/a; TMPDIR=/proc status $CC a.c
        status $CC -c a.c -MD -MF /proc/a.d; files";
    expect(script, "1\n1\n1\n1\na.c a.h\n")
}

#[test]
fn a_closed_pipe_is_an_error() -> Checked {
    let script = "seq 100000 >> a.h; { $CC -E a.c 2> log || echo $? >> log; } | true; cat log";
    expect(script, "sancc: error: cannot write '-': broken pipe\n1\n")
}

#[test]
fn a_failed_link_leaves_nothing_behind() -> Checked {
    let script = "for flags in '' -flto=thin; do echo old > a.out; status $CC $flags a.c -labsent; done; files";
    expect(script, "1\n1\na.c a.h\n")
}

#[test]
fn no_output_replaces_an_input() -> Checked {
    let script = "cp a.c b.o; cp a.c c.i; ln -s a.c link; echo a.c > list; $CC -c a.c -o a.out; before=$(cat a.* b.o c.i list | sha1sum)
        for arguments in '-c a.c -o ./a.c' '-c a.c -o link' '-c a.c -o a.h' '-MD -MF a.c -c a.c' '-M a.c -MF a.h' \
            '-c -xc b.o' '-c -save-temps -xc c.i' a.out '@list -o list'; do
            fails $CC $arguments 2>&1 | grep -c 'is the same as the output file'
        done | uniq -c; echo '#error' >> a.c; status $CC -c a.c -o a.h; sed -i '$d' a.c
        test \"$before\" = \"$(cat a.* b.o c.i list | sha1sum)\"";
    expect(script, "      9 1\n1\n")
}

#[test]
fn devices_are_written_through() -> Checked {
    let script = "for stage in -E -S -c '' -flto=thin; do $CC $stage a.c -o /dev/null; done; status $CC a.c -labsent -o /dev/null
        test -c /dev/null; $CC -E -P a.c -o /dev/stdout > text; cat text; files";
    expect(script, "1\nint main(void) { return 42 - 42; }\na.c a.h text\n")
}

#[test]
fn a_link_is_written_through_a_link_to_a_device() -> Checked {
    let script = "ln -s /dev/null sink; for linker in bfd lld; do $CC -fuse-ld=$linker a.c -o sink; test -L sink; done
        $CC a.c -o /dev/fd/1 | cat > program; chmod +x program; ./program; files";
    expect(script, "a.c a.h program sink\n")
}

#[test]
fn an_endless_input_meets_a_limit() -> Checked {
    expect("ulimit -v 8000000; fails $CC -xc /dev/zero 2>&1 | grep -o 'exceeds the limit'", "exceeds the limit\n")
}

#[test]
fn an_internal_error_names_its_pass_and_saves_a_reproducer() -> Checked {
    let script = "echo old > a.o; $CC -O1 -DUNUSED -passes=sroa,trigger-crash -c a.c 2> log || echo $?
        grep 'internal error' log; rm a.h; cd $(sed -n 's/.*sancc @arguments. in //p' log); cat arguments
        grep -c 'return 42 - 42' input.i; status $CC @arguments; test ! -e ../../a.o";
    let report =
        "sancc: internal error while compiling 'a.c', in the pass 'trigger-crash' on 'main'. This is a fault in sancc.";
    expect(script, &format!("70\n{report}\n-O1 -passes=sroa,trigger-crash -c input.i\n1\n70\n"))
}

#[test]
fn odd_paths_stay_data() -> Checked {
    let script = r#"for name in 'a b' "it's" 'say "x"' '$HOME' '#1' $'\xe9' $'\e[2J' 'a\b' '`id`' '@a' '%s'; do
            mkdir "./$name"; cp a.h "./$name"; source="./$name/$name.c"; object="./$name/$name.o"
            { cat a.c; echo 'const char *file = __FILE__; int idle(void) { int unused; return 0; }'; } > "$source"
            $CC -g -fsanitize=address -flto=thin "$source" -o "./$name/app"; "./$name/app"
            $CC -E "$source" -o a.i; $CC -g -S -emit-llvm a.i; llvm-as-19 a.ll; $CC -S a.ll; as a.s; $CC a.s; ./a.out
            echo 'int answer = ANSWER;' | $CC -include "./$name/a.h" -xc -fsyntax-only -
            $CC -g -S "$source" -o a.s; $CC a.s; grep -aqF -- "$name/$name.c" a.out
            $CC -Wall -fsyntax-only "$source" 2>&1 | { ! grep $'\e'; }
            $CC -Wall -fsyntax-only -fdiagnostics-format=sarif "$source" 2>&1 | /usr/bin/python3 -c '
import json, os, sys, urllib.parse
place = json.load(sys.stdin)["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
assert urllib.parse.unquote_to_bytes(place["artifactLocation"]["uri"]) == os.fsencode(sys.argv[1])' "$source"
            # make has no way to quote a percent sign in a rule.
            test "$name" != %s || continue
            $CC -MMD -MT goal -MF rule -c "$source" -o "$object"; printf '\ttouch goal\n' >> rule
            touch -d '1 hour' goal; make -q -f rule; touch -d '2 hours' "./$name/a.h"; status make -q -f rule
        done | uniq -c"#;
    expect(script, "     10 1\n")
}

#[test]
fn paths_that_are_not_utf8_keep_their_bytes() -> Checked {
    let script = r#"export LC_ALL=C; name=$'caf\xe9'; mkdir $name
        echo 'static inline int twice(int x) { return x * 2; }' > $name/$name.h
        printf '#include "%s.h"\nint table[4]; int other(int x) { return twice(table[x]); }' $name > $name/$name.c
        echo 'int other(int); int main(int count, char **words) { return other(count); }' > main.c
        exact() { grep -aqF $name/$name.c $1; grep -aqF $name/$name.h $1; if grep -aq $'\xef\xbf\xbd' $1; then exit 1; fi; }
        for flags in -g -gdwarf-4 -fsanitize=address,undefined; do
            $CC $flags -c $name/$name.c -o direct.o; exact direct.o
            $CC $flags -S $name/$name.c -o a.s; $CC -c a.s -o assembled.o; exact assembled.o
            $CC $flags -S -emit-llvm $name/$name.c -o a.ll; llvm-as-19 a.ll; $CC -c a.ll -o parsed.o; exact parsed.o
            for mode in thin full; do
                $CC $flags -O1 -flto=$mode -c $name/$name.c -o unit.o; exact unit.o
                $CC $flags -O1 -flto=$mode main.c unit.o -o linked; ./linked; grep -aqF $name/$name.h linked
            done
        done
        (cd $name; $CC -g -c ../main.c; grep -aqF "$PWD" main.o)
        printf '.ascii "included "' > $name/text.s; echo embedded > $name/bytes
        printf '.data\n.include "%s/text.s"\n.incbin "%s/bytes"' $name $name > b.s; $CC -c b.s
        grep -ao 'included embedded' b.o"#;
    expect(script, "included embedded\n")
}

/// A comment, a macro and a string that each span lines, a name outside ASCII, and a check of the line number.
const SAVED: &str = "// caf\u{e9} \\\nstill a comment\n#define TWICE(x) \\\n    (2 * (x))\nconst char text[] = \"a\\\nb\";\n\
    int gr\u{f6}\u{df}e = TWICE(sizeof text);\n_Static_assert(__LINE__ == 8, \"\");\n#if 1\nint last;\n#endif\n";

#[test]
fn files_as_people_save_them_give_the_same_object() -> Checked {
    let sandbox = Sandbox::default();
    let latin1_comment = [b"// caf\xe9", &SAVED.as_bytes()[8..]].concat();
    let variants = [
        SAVED.to_owned(),
        SAVED.replace('\n', "\r\n"),
        SAVED.replace('\n', "\r"),
        format!("\u{feff}{SAVED}"),
        SAVED.trim_end().to_owned(),
        SAVED.replace("\\\n", "\\ \t\n"),
        SAVED.replace("\n#", "\n\x0c#").replace("int ", "int\x0c"),
        SAVED.replace('\u{f6}', "\\u00f6"),
    ];
    for (number, variant) in variants.map(String::into_bytes).into_iter().chain([latin1_comment]).enumerate() {
        sandbox.write(format!("{number}/a.c"), variant);
    }
    sandbox.expect("for folder in *; do (cd $folder; $CC -c a.c; sha1sum a.o); done | uniq -c | cut -c -7", "      9\n")
}

#[test]
fn lists_as_people_save_them_mean_the_same() -> Checked {
    let script = r#"echo 'int old(int *p) { return *p; } int new(int *p) { return *p; }' > a.c
        for save in cat "sed s/$/\r/" 'tr \n \r' 'sed 1s/^/\xef\xbb\xbf/' 'head -c -1' 'sed s/$/\t/' 'sed s/^/\f/'; do
            printf '[address]\n# caf\xe9\nfun:old\n' | $save > list
            printf -- '-fsanitize=address\n-S -emit-llvm\n-fsanitize-ignorelist=list\n' | $save > options
            $CC @options a.c -o - | grep -c 'call void @__asan_load4'
        done | uniq -c
        echo fun:old | iconv -t UTF-16 > list; cp list options
        for argument in @options -fsanitize-ignorelist=list; do fails $CC $argument a.c 2>&1 | grep -o UTF-16; done"#;
    expect(script, "      7 1\nUTF-16\nUTF-16\n")
}

#[test]
fn control_characters_never_reach_the_terminal() -> Checked {
    let script = r#"printf '#warning \e[2J\n#pragma message "\\033[2J\xc2\x9b"\n_Static_assert(0, "\\033[2J");\n#include "\e[2J"\n' > 1.c
        printf '#line 1 "\\033[2J"\nint \e;' > 2.c; printf 'void f(void) { asm("\\033[2J"); }' > 3.c
        printf '.error "\\033[2J"\n' > 4.s; printf '\e[2J' > 5.ll; printf -- '-\e[2J' > 6
        printf 'static int f(void) asm("\\033[2J"); static int f(void) { return 1; } int g(void) { return f(); }' > 7.c
        for input in 1.c 2.c 3.c 4.s 5.ll @6 '-fdiagnostics-format=sarif 1.c' '-O2 -Rpass=inline 7.c'; do
            $CC -c $input 2> log || true; test -s log; LC_ALL=C matches -c -e $'\e' -e $'\x9b' log
        done | uniq -c"#;
    expect(script, "      8 0\n")
}

#[test]
fn output_is_the_same_across_runs_threads_and_folders() -> Checked {
    let script = format!(
        r#"export SOURCE_DATE_EPOCH=86400
        for threads in 1 2 5; do
            mkdir folder$threads; cd folder$threads; cp '{}/tests/codegen/operations.c' a.c
            echo 'const char *built = __FILE__ " " __DATE__ " " __TIME__;' > b.c
            flags="-w -O2 -g -fthreads=$threads -ffile-prefix-map=$PWD=/source"
            $CC $flags -fsanitize=address,undefined,fuzzer-no-link -c $PWD/a.c -o sanitized.o
            $CC $flags -S $PWD/a.c; $CC $flags -S -emit-llvm $PWD/a.c; $CC $flags -O0 $PWD/a.c $PWD/b.c -o plain
            $CC $flags -flto=thin -c $PWD/a.c $PWD/b.c; $CC $flags -flto=thin a.o b.o -o thin
            $CC $flags -flto=thin $PWD/a.c $PWD/b.c -o at-once; $CC $flags -flto $PWD/a.c $PWD/b.c -o full
            cd ..
        done
        diff -rq folder1 folder2; diff -rq folder1 folder5; grep -ao '/source/b.c Jan.*:00' folder1/plain"#,
        repository().display()
    );
    expect(&script, "/source/b.c Jan  2 1970 00:00:00\n")
}
