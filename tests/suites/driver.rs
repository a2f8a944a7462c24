//! The command line, as people and build systems use it.

use sancc_tests::{Checked, Sandbox, repository};

const HELLO: &str = "#include <stdio.h>\n#include \"local.h\"\nint main(void) { puts(GREETING); }\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("hello.c", HELLO);
    sandbox.write("local.h", "#ifndef GREETING\n#define GREETING \"hello\"\n#endif\n");
    sandbox
}

#[test]
fn each_stage_names_its_output() -> Checked {
    let script = "$CC -fsyntax-only hello.c; $CC -S hello.c; $CC -S -emit-llvm hello.c; $CC -c hello.c; $CC hello.o; ./a.out; ls";
    project().expect(script, "hello\na.out\nhello.c\nhello.ll\nhello.o\nhello.s\nlocal.h\n")
}

#[test]
fn each_stage_is_an_input() -> Checked {
    let script =
        "$CC -E hello.c -o a.i; $CC -S -emit-llvm a.i; $CC -S a.ll; $CC a.s; ./a.out; $CC -xc - < hello.c; ./a.out";
    project().expect(script, "hello\nhello\n")
}

#[test]
fn only_the_linker_is_run() -> Checked {
    project().expect("mkdir bin; ln -s $(which ld) bin; PATH=$PWD/bin $CC -O2 -g hello.c; ./a.out", "hello\n")
}

#[test]
fn macros_apply_in_order() -> Checked {
    project().expect(r#"$CC -DGREETING=1 -U GREETING -D 'GREETING="hi"' hello.c; ./a.out"#, "hi\n")
}

#[test]
fn flags_override_each_other_as_in_clang() -> Checked {
    let script = r#"echo 'int next(int x) { return x + 1; }' > a.c
        survey() { $1 -w $flags -dM -E a.c | matches -o -e __BMI__ -e __SSE4_2__ | sort; $1 -w $flags -S -emit-llvm a.c; matches -c nsw a.ll; }
        for flags in '-march=haswell -march=x86-64' '-mno-bmi -march=haswell' '-mbmi -march=core2' '-march=haswell -mno-sse4' \
            '-fwrapv -fstrict-overflow' '-fno-wrapv -fno-strict-overflow' -fno-strict-overflow; do
            test "$(survey $CC)" = "$(survey clang-19)" && echo same || echo "$flags"
        done | uniq"#;
    Sandbox::default().expect(script, "same\n")
}

#[test]
fn paths_in_options_and_answers_keep_their_bytes() -> Checked {
    let script = r#"mkdir $'\xe9'; cd $'\xe9'; echo 'const char *f(int i) { return i ? __FILE__ : __builtin_FILE(); }' > a.c
        $CC -g -ffile-prefix-map=$PWD=/mapped -c $PWD/a.c; grep -ao -e $'/\xe9' -e /mapped a.o | uniq
        $CC -g -c a.c; grep -acF -m 1 $PWD a.o; test "$($CC -B$PWD -print-file-name=a.o)" = $PWD/a.o"#;
    Sandbox::default().expect(&format!("export LC_ALL=C; {script}"), "/mapped\n1\n")
}

#[test]
fn link_modes_work() -> Checked {
    let script = "for mode in -static -static-pie '-fno-pie -no-pie' -fuse-ld=gold -fuse-ld=lld-19 -fuse-ld=mold; do $CC $mode hello.c; ./a.out; done";
    project().expect(script, &"hello\n".repeat(6))
}

#[test]
fn shared_libraries_share_data_and_thread_locals() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("count.c", "int total = 40; __thread int own = 1; int step(void) { return total += own; }");
    sandbox.write("main.c", "extern int total; extern __thread int own; int step(void); int main(void) { own = 2; return step() != 42 || total != 42; }");
    sandbox.expect(
        "$CC -O2 -fPIC -shared count.c -o libcount.so; $CC main.c -L. -lcount -Wl,-rpath,$PWD; ./a.out && echo shared",
        "shared\n",
    )
}

#[test]
fn an_error_names_its_place_and_leaves_no_output() -> Checked {
    let sandbox = project();
    sandbox.write("bad.c", "int f(void) {\n    return missing;\n}\n");
    sandbox.write("bad.o", "stale");
    sandbox.shell("$CC -c bad.c hello.c").refused("bad.c:2:12: error: ")?.refused("return missing;")?;
    sandbox.shell("echo 'int g(void); int main(void) { return g(); }' | $CC -xc -").refused("the linker failed")?;
    sandbox.expect("ls -A", "bad.c\nhello.c\nhello.o\nlocal.h\n")
}

#[test]
fn bad_command_lines_are_refused() -> Checked {
    let sandbox = project();
    for (arguments, error) in [
        ("", "no input files"),
        ("absent.c", "no such file or directory: 'absent.c'"),
        ("hello.c -o hello.c", "same as the output"),
        ("-c -emit-llvm hello.c", "-emit-llvm needs -S"),
        ("-c hello.c hello.c -o x.o", "multiple output files"),
        ("hello.c -o", "argument to '-o' is missing"),
        ("'-?'", "unsupported argument '-?'"),
        ("-emit-lvm hello.c", "did you mean '-emit-llvm'?"),
        ("-fsanitise=address hello.c", "did you mean '-fsanitize=address'?"),
        ("-include $'local.h\\n#error' hello.c", "cannot be included"),
        ("-fopenmp hello.c", "unsupported argument '-fopenmp'"),
        ("-std=c18x hello.c", "invalid value 'c18x' for '-std='"),
        ("--target=aarch64-linux-gnu hello.c", "is not supported"),
        ("-fsanitize=address,thread hello.c", "cannot be used with '-fsanitize=thread'"),
        ("-fsanitize=address -static hello.c", "cannot be used with '-static'"),
        ("-fsanitize=memory -fsanitize-runtime=gcc hello.c", "libclang-rt-19-dev"),
        ("-passes=sroa,bogus -c hello.c", "unknown pass 'bogus'"),
        ("-c hello.c -o absent/hello.o", "cannot write 'absent/hello.o'"),
    ] {
        sandbox.shell(&format!("$CC {arguments}")).refused(error)?;
    }
    sandbox.expect("cat hello.c", HELLO)
}

#[test]
fn probes_get_their_answers() -> Checked {
    let script = r#"$CC --version | grep -o 'clang version 19.1.0'; $CC --target=amd64-linux-gnu -dumpmachine
        $CC -E -dM - < /dev/null | grep -c -e __sancc__ -e '__clang_major__ 19'
        $CC -xc -E -v - < /dev/null 2>&1 | grep -c -e 'search starts here' -e '^ /usr/include$' -e 'End of search list'
        $CC -Wl,--version | grep -o 'GNU ld'; test -f $($CC -print-file-name=crtbegin.o); $CC --help | grep -c -e '-isystem DIR'
        $CC -### hello.c 2>&1 | grep -c 'Scrt1.o'; $CC -c hello.c -o /dev/null; test -c /dev/null; ls"#;
    project().expect(script, "clang version 19.1.0\nx86_64-pc-linux-gnu\n2\n4\nGNU ld\n1\n1\nhello.c\nlocal.h\n")
}

#[test]
fn flags_in_ordinary_use_are_taken_in_silence() -> Checked {
    let script = "for flags in -O{0,1,2,3,g,s,z} -g{,line-tables-only,dwarf-4} -f{PIC,PIE,visibility=hidden,wrapv,common} \
            -fno-{strict-aliasing,omit-frame-pointer,builtin,rtti,exceptions} -f{function,data}-sections -ffreestanding \
            -mno-omit-leaf-frame-pointer -m64 -march=native -mtune=generic --target=x86_64-unknown-linux-gnu -pthread -pipe \
            -fcolor-diagnostics -fdiagnostics-color=always -Wp,-DX -Wa,--noexecstack -{isystem,iquote,idirafter}\\ . \
            -fexceptions -ffast-math '-flto=auto -ffat-lto-objects' '-Wl,-z,now -lm -L. -rdynamic -Xlinker -s' \
            -Werror={unknown-warning-option,unused-command-line-argument,ignored-optimization-argument,attributes} \
            '-O1 -fsanitize=address,fuzzer-no-link -fsanitize-address-use-after-scope' \
            '-fsanitize=memory -fsanitize-memory-track-origins' -fsanitize=vptr,return,function,unsigned-integer-overflow
        do $CC $flags -c hello.c 2>&1; done; echo silent";
    project().expect(script, "silent\n")
}

#[test]
fn bad_probes_fail() -> Checked {
    let sandbox = project();
    sandbox.shell("$CC -Werror=unknown-warning-option -Wno-bogus -c hello.c").refused("unknown warning option")?;
    sandbox.shell("$CC -mbogus -c hello.c").refused("'-mbogus'")?;
    sandbox.expect("$CC -Wbogus -c hello.c 2>&1 | grep -c 'warning: unknown warning option'", "1\n")
}

#[test]
fn libtool_and_the_cc_crate_get_their_answers() -> Checked {
    let script = r#"echo '#pragma message "clang"' | $CC -E -P -; $CC -dumpversion; test -x $($CC -print-prog-name=ld)
        for dashes in - --; do $CC ${dashes}print-search-dirs | grep -c -e '^programs: =/' -e '^libraries: =/'; done
        $CC -v hello.c -Wl,-soname -Wl,x 2>&1 | grep -c '/ld.*crti.o.* -soname x .*crtn.o$'"#;
    project().expect(script, "#pragma message \"clang\"\n19.1.0\n2\n2\n1\n")
}

#[test]
fn partial_and_bare_links_work() -> Checked {
    let sandbox = project();
    sandbox.write("bare.c", r#"void _start(void) { __asm__ volatile("syscall" :: "a"(60), "D"(7)); }"#);
    let script = "$CC -r hello.c -o part.o; $CC part.o -rdynamic; ./a.out; nm -D a.out | grep -c ' main$'
        $CC -nodefaultlibs hello.c -lc; ./a.out
        for flags in -nostdlib '-nostartfiles -static'; do $CC $flags bare.c; ./a.out || echo $?; done
        mkdir tools; printf '#!/bin/sh\\necho mine\\n' > tools/ld; chmod +x tools/ld; $CC -Btools hello.c
        chmod -x tools/ld; $CC -Btools hello.c; ./a.out";
    sandbox.expect(script, "hello\n1\nhello\n7\n7\nmine\nhello\n")
}

#[test]
fn what_the_linkers_options_read_is_no_output() -> Checked {
    let sandbox = project();
    sandbox.shell("$CC -fPIC -c hello.c; echo '{ local: *; };' > script; cp hello.o kept.o").succeeded()?;
    for arguments in
        ["-Wl,hello.o -o hello.o", "hello.o -Wl,--version-script=script -o script", "hello.o -T script -o script"]
    {
        sandbox.shell(&format!("$CC {arguments}")).refused("same as the output")?;
    }
    let script =
        "cmp hello.o kept.o; cat script; for again in 1 2; do $CC -shared hello.o -Wl,-soname,lib.so -o lib.so; done";
    sandbox.expect(script, "{ local: *; };\n")
}

#[test]
fn a_link_may_be_longer_than_a_command_line() -> Checked {
    let script = r#"$CC -flto=thin -c hello.c -o 'say "hello".o'; seq -f '-Wl,-u,unused%01000g' 7000 > many
        $CC @many 'say "hello".o'; ./a.out"#;
    project().expect(script, "hello\n")
}

#[test]
fn the_linkers_messages_hold_no_control_characters() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", r#"void clear(void) asm("\033[2J"); int main(void) { clear(); }"#)]);
    sandbox.shell("$CC a.c").refused("`<U+001B>[2J'").map(drop)
}

#[test]
fn another_gcc_can_be_named() -> Checked {
    let script = "gcc=mine/lib/gcc/x86_64-linux-gnu/7; mkdir -p $gcc; touch $gcc/crtbegin.o
        $CC --gcc-toolchain=mine -print-file-name=crtbegin.o";
    project().expect(script, "mine/lib/gcc/x86_64-linux-gnu/7/crtbegin.o\n")
}

#[test]
fn headers_are_precompiled_as_text() -> Checked {
    let script = r#"echo 'int puts(const char *); int main(void) { puts(GREETING); }' > bare.c
        $CC local.h; test ! -e a.out; $CC -include-pch local.h.gch bare.c; ./a.out"#;
    project().expect(script, "hello\n")
}

#[test]
fn temporaries_are_saved_on_request() -> Checked {
    project()
        .expect("$CC -save-temps hello.c; ./a.out; echo *", "hello\na.out hello.c hello.i hello.o hello.s local.h\n")
}

#[test]
fn warning_flags_set_the_severity() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("idle.h", "static inline void f(void) { int idle; }\n");
    sandbox.write("a.c", "#include <idle.h>\n");
    let script =
        "for flags in -I. '-I. -Wall' '-I. -Wall -Werror' '-I. -Werror=unused-variable' '-I. -Wall -Werror -w' \
            '-I. -Wall -Werror -Wno-error=unused-variable' '-I. -Wall -Wno-unused' '-isystem . -Wall' \
            '-isystem . -Wall -Wsystem-headers' '-I. -Werror -Wcast-align'; do
            $CC $flags -fsyntax-only a.c 2> log || grep -q error: log; matches -o -m 1 -e warning: -e error: log; echo .
        done | tr -d '\\n'";
    sandbox.expect(script, ".warning:.error:.error:..warning:...warning:..")
}

#[test]
fn the_manual_lists_each_warning() -> Checked {
    let script = format!(
        r"for name in $($CC --print-completions=fish | grep -oP -- '-Wno-\K[\w-]+'); do
            grep -qF -e \`$name\` -e \`-W$name\` '{}/docs/warnings.md' && echo listed || echo $name
        done | uniq",
        repository().display()
    );
    Sandbox::default().expect(&script, "listed\n")
}

#[test]
fn errors_stop_at_the_limit() -> Checked {
    let script = "seq 30 | sed 's/.*/int a& = b&;/' > a.c
        for flags in '' -ferror-limit={3,0} -Wfatal-errors; do fails $CC $flags -c a.c 2>&1 | grep -c undeclared; done";
    Sandbox::default().expect(script, "20\n3\n30\n1\n")
}

#[test]
fn errors_come_in_the_order_of_the_source() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("a.c", "void f(void) {\n    first;\n    int second = ;\n    third;\n}\n");
    sandbox.expect("fails $CC -c a.c 2>&1 | grep error: | cut -d : -f 2", "2\n3\n4\n")
}

#[test]
fn color_follows_the_terminal_and_the_flags() -> Checked {
    let script = r#"echo '#warning' > a.c; export TERM=xterm; unset NO_COLOR
        count() { matches -c -m 1 $'\e'; }; on_terminal() { script -qec "$*" /dev/null | count; }
        $CC -c a.c 2>&1 | count; $CC -fcolor-diagnostics -c a.c 2>&1 | count; on_terminal $CC -c a.c
        on_terminal NO_COLOR=1 $CC -c a.c; on_terminal $CC -fdiagnostics-color=never -c a.c"#;
    Sandbox::default().expect(script, "0\n1\n1\n0\n0\n")
}

#[test]
fn sarif_holds_each_diagnostic() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("a.c", "int a = 1;\n/* \u{e9} */ int a = 2;\n#warning \"quoted\"\n");
    let outcome = sandbox.shell("$CC -fdiagnostics-format=sarif -c a.c").refused("2.1.0")?;
    let document: serde_json::Value = serde_json::from_str(&outcome.stderr).map_err(|error| error.to_string())?;
    let field = |path: &str| document.pointer(&format!("/runs/0/results/{path}")).map(ToString::to_string);
    for (path, value) in [
        ("0/ruleId", r#""-W#warnings""#),
        ("0/message/text", r#""\"quoted\"""#),
        ("1/level", r#""error""#),
        ("1/locations/0/physicalLocation/region", r#"{"endColumn":14,"endLine":2,"startColumn":13,"startLine":2}"#),
        ("1/relatedLocations/0/physicalLocation/region/startLine", "1"),
    ] {
        assert_eq!(field(path).as_deref(), Some(value), "{path}");
    }
    Ok(())
}

#[test]
fn the_manual_page_and_the_completions_know_the_options() -> Checked {
    let script = r#"$CC --print-manual-page | groff -man -ww -Tascii -P-cbou 2>&1 | grep -e '^ *-isystem DIR' -e warning: | tr -s ' '
        . <($CC --print-completions=bash)
        for COMP_LINE in 'sancc -isyst' 'sancc -fsanitize=thr'; do COMP_POINT=${#COMP_LINE}; _sancc; echo $COMPREPLY; done
        $CC --print-completions=zsh | zsh -n; $CC --print-completions=fish > sancc.fish
        HOME=$PWD fish --no-config -c 'source sancc.fish; complete -C "sancc -isyst"'"#;
    Sandbox::default().expect(script, " -isystem DIR\n-isystem\nthread\n-isystem\n")
}

#[test]
fn dependency_rules_name_real_files() -> Checked {
    let script = "mkdir 'a b'; $CC -MMD -MP -c hello.c -o 'a b/x.o'; cat 'a b/x.d'; $CC -M hello.c > Makefile; make -s hello.o; ls hello.o";
    project().expect(script, "a\\ b/x.o: hello.c \\\n  local.h\n\nlocal.h:\nhello.o\n")
}

#[test]
fn a_header_that_is_only_asked_about_is_a_dependency() -> Checked {
    let script = r#"printf '#if __has_include("local.h") || __has_include(<stddef.h>)\n#endif' > a.c; $CC -M a.c"#;
    project().expect(script, "a.o: a.c \\\n  local.h\n")
}

#[test]
fn response_files_are_read_as_people_save_them() -> Checked {
    let sandbox = project();
    sandbox.write("options", "\u{feff}'-DGREETING=\"a b\"'\r\n@more\r\n");
    sandbox.write("more", "-o my\\ program hello.c");
    sandbox.write("endless", "@endless");
    sandbox.shell("$CC @endless").refused("include itself")?;
    sandbox.expect("$CC @options; './my program'", "a b\n")
}

#[test]
fn toolchains_are_found_in_each_layout() -> Checked {
    for (root, libc, gcc) in [
        ("debian", "debian/usr/lib/x86_64-linux-gnu", "debian/usr/lib/gcc/x86_64-linux-gnu"),
        ("fedora", "fedora/usr/lib64", "fedora/usr/lib/gcc/x86_64-redhat-linux"),
        ("arch", "arch/usr/lib", "arch/usr/lib/gcc/x86_64-pc-linux-gnu"),
        ("conda/triple/sysroot", "conda/triple/sysroot/usr/lib64", "conda/lib/gcc/x86_64-conda-linux-gnu"),
    ] {
        let sandbox = project();
        ["Scrt1.o", "crti.o", "crtn.o"].iter().for_each(|name| sandbox.write(format!("{libc}/{name}"), ""));
        ["9/crtbegin.o", "14.2.1/crtbegin.o", "14.2.1/crtbeginS.o", "14.2.1/crtendS.o"]
            .iter()
            .for_each(|name| sandbox.write(format!("{gcc}/{name}"), ""));
        let script =
            format!("$CC --sysroot={root} -### hello.c 2>&1 | grep -o -e '[^\"]*/Scrt1.o' -e '[^\"]*/crtbeginS.o'");
        sandbox.expect(&script, &format!("{libc}/Scrt1.o\n{gcc}/14.2.1/crtbeginS.o\n"))?;
    }
    Ok(())
}

#[test]
fn output_is_the_same_for_any_thread_count() -> Checked {
    let sandbox = Sandbox::default();
    let function = |number: u32| {
        format!(
            "int f{number}(int *p) {{ int a[3] = {{*p}}; while (*p > {number}) *p = f{}(a); return a[p[1]]; }}\n",
            number / 2
        )
    };
    sandbox.write("many.c", (0..1500).map(function).collect::<String>());
    let script = "for n in 1 2 5; do $CC -O2 -g -fsanitize=address,fuzzer-no-link -fthreads=$n -c many.c; sha1sum many.o; done | uniq | wc -l";
    sandbox.expect(script, "1\n")
}

#[test]
fn a_printed_pipeline_is_the_same_pipeline() -> Checked {
    let script = r#"flags="-O2 -fsanitize=address,fuzzer-no-link -S -emit-llvm -o -"; text=$($CC $flags -print-pipeline-passes)
        test "$($CC "-passes=$text" -print-pipeline-passes)" = "$text"; cmp <($CC $flags hello.c) <($CC $flags "-passes=$text" hello.c)
        for level in 1 2 3 s z g; do $CC -O$level -print-pipeline-passes; done | sort -u | wc -l"#;
    project().expect(script, "6\n")
}

#[test]
fn rule_3_instrumentation_runs_once() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("get.c", "int table[4]; int get(int *p) { return *p; }");
    let script = "$CC -O1 -fsanitize=address -S -emit-llvm get.c; $CC -O1 -fsanitize=address -S -emit-llvm get.ll -o - | grep -c 'call void @__asan_'
        grep -c 'call void @__asan_' get.ll";
    sandbox.expect(script, "5\n5\n")
}

#[test]
fn damaged_ir_gets_an_error() -> Checked {
    let sandbox = project();
    sandbox.write("bad.ll", "define i32 @f() {\n  ret i32 %absent\n}\n");
    sandbox.shell("$CC -c bad.ll").refused("does not define %absent")?;
    let script = "$CC -O2 -g -fsanitize=address -S -emit-llvm hello.c
        for line in $(seq $(wc -l < hello.ll)); do sed ${line}d hello.ll > cut.ll; $CC -c cut.ll 2> /dev/null || test $? = 1; done; echo survived";
    sandbox.expect(script, "survived\n")
}

#[test]
fn bpf_ir_is_accepted_by_llc() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("filter.c", "int filter(int *p, int x) { return x > 16 && x < 32 ? p[x] : 0; }");
    sandbox.expect(
        "$CC --target=bpfel -O2 -S -emit-llvm filter.c; llc-19 -march=bpfel filter.ll -o - | grep -c '^filter:'",
        "1\n",
    )
}

#[test]
fn ignore_lists_exempt_what_they_name() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("two.c", "int old_get(int *p) { return *p; } int get(int *p) { return *p; }");
    sandbox.write("list", "# comment\r\n[thread]\r\nsrc:*\r\n[address|coverage]\r\nfun:old_*\r\n");
    let script = "$CC -fsanitize=address -fsanitize-ignorelist=list -S -emit-llvm two.c -o - | grep -c 'call void @__asan_load4'
        $CC -fsanitize-coverage=func,trace-pc -fsanitize-coverage-ignorelist=list -S -emit-llvm two.c -o - | grep -c 'call void @__san'";
    sandbox.expect(script, "1\n1\n")
}

#[test]
fn list_patterns_have_alternatives_and_escapes() -> Checked {
    let source = "int one(int *p) { return *p; } int two(int *p) { return *p; } int six(int *p) { return *p; }";
    let sandbox = Sandbox::with_files(&[("a.c", source), ("list", "fun:{one,t?o}\nfun:s\\*"), ("bad", "fun:{one")]);
    sandbox.shell("$CC -fsanitize-ignorelist=bad a.c").refused("line 1: invalid pattern")?;
    let script =
        "$CC -fsanitize=address -fsanitize-ignorelist=list -S -emit-llvm a.c -o - | grep -c 'call void @__asan_load4'";
    sandbox.expect(script, "1\n")
}

#[test]
fn the_readme_examples_report_their_bugs() -> Checked {
    let script = format!(
        "SANCC=$CC '{0}/run' 2>&1 | grep -c -e 'ERROR: AddressSanitizer: heap-buffer-overflow' -e '#0 .* in total .*total.c:[1-9]' \
            -e 'ERROR: AddressSanitizer: intra-object-overflow' -e '#0 .* in copy .*login.c:6'
        clang-19 -fsanitize=address,undefined '{0}/login.c' -o login; ./login long-name 2>&1",
        repository().join("examples").display()
    );
    Sandbox::default().expect(&script, "4\nWelcome, administrator.\n")
}

/// Every header of the C library that clang takes alone, we take too.
#[test]
fn system_headers_compile() -> Checked {
    let step = if sancc_tests::is_full_run() { 1 } else { 12 };
    let script = format!(
        r#"for header in $(dpkg -L libc6-dev | grep '\.h$' | sed -n '1~{step}p'); do
            for flags in '' -D_GNU_SOURCE '-O2 -D_FORTIFY_SOURCE=2' '-D_GNU_SOURCE -O2 -D_FORTIFY_SOURCE=2'; do
                echo '#include' "<$header>" > one.c
                $CC $flags -w -c one.c 2> /dev/null || ! clang-19 $flags -w -fsyntax-only one.c 2> /dev/null || echo $header $flags
            done
        done; test -f one.o; echo checked"#
    );
    Sandbox::default().expect(&script, "checked\n")
}
