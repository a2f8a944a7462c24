//! Debug information, as gdb, valgrind, the sanitizers and LLVM's verifier read it.

use sancc_tests::programs::Program;
use sancc_tests::{Checked, Sandbox, repository, sancc};

/// Runs each command in gdb, and requires that its output holds the text beside it.
fn debug(source: &str, flags: &str, session: &[(&str, &str)]) -> Checked {
    let sandbox = Sandbox::default();
    let commands: String = session.iter().map(|(command, _)| format!("{command}\necho @@@\\n\n")).collect();
    sandbox.write("commands", commands);
    let source = repository().join("tests/codegen").join(source);
    let script = format!("$CC {flags} '{}'; timeout 60 gdb -batch -nx -x commands ./a.out 2>&1", source.display());
    let outcome = sandbox.shell(&script).succeeded()?;
    let answers: Vec<&str> = outcome.stdout.split("@@@").collect();
    match session.iter().zip(answers).find(|((_, expected), answer)| !answer.contains(expected)) {
        Some(((command, expected), answer)) => {
            Err(format!("with {flags}, '{command}' gave {answer:?}, not {expected:?}"))
        }
        None => Ok(()),
    }
}

#[test]
fn gdb_knows_variable_lengths_and_variadic_functions() -> Checked {
    let session = [
        ("break look", "line 3"),
        ("run", "look ("),
        ("ptype look", "int (void *, ...)"),
        ("up", "corner ("),
        ("print pair", "{{0, 1}, {2, 3}}"),
        ("print *grid", "{0, 1, 2}"),
        ("up", "main ("),
        ("print grid", "{{0, 1, 2}, {3, 4, 5}}"),
        ("print sizeof grid", "24"),
    ];
    // The last builds from a dump.
    let dumped = r#"-g -S -emit-llvm -o a.ll "$1"; clang-19 -w -c a.ll; $CC a.ll; :"#;
    let source = repository().join("tests/codegen/variable_arrays.c");
    let dumped = dumped.replace("$1", &source.to_string_lossy());
    ["-g", "-gdwarf-4 -flto", "-g -flto=thin", &dumped]
        .iter()
        .try_for_each(|flags| debug("variable_arrays.c", flags, &session))
}

#[test]
fn gdb_prints_each_kind_of_variable() -> Checked {
    let session = [
        ("break types.c:35", "line 35"),
        ("run", "inspect (large=..., ratio=0.5, length=2)"),
        ("print large", "{parts = {1, 2, 3, 4}}"),
        ("print grid", "{{1, 2, 3}, {4, 5, 6}}"),
        ("print variable[1]", "= 8"),
        ("print function", "(int (*)(int, ...)) 0x"),
        ("print bits", "{low = -2, flag = true}"),
        ("print sign", "NEGATIVE"),
        ("print wide", "2.5"),
        ("print complex", "1 + 2i"),
        ("print huge", "1267650600228229401496703205376"),
        ("print lanes", "{1, 2, 3, 4}"),
        ("print shared", "= 9"),
        ("print per_thread", "= 11"),
        ("print last.name", "\"last\""),
        ("print last.bytes", r"\004\003\002\001"),
        ("ptype node", "int tail[];"),
        ("print shadowed", "= 2"),
        ("step", "total (count=2)"),
        ("backtrace", "in main () at"),
        ("finish", "Value returned is"),
        ("next", "// outer"),
        ("print shadowed", "= 1"),
    ];
    ["-g", "-gdwarf-4"].iter().try_for_each(|flags| debug("types.c", flags, &session))
}

#[test]
fn gdb_steps_through_unoptimized_code() -> Checked {
    let session = [
        ("break visit", "debugged.c"),
        ("run", "colour=GREEN, count=6) at"),
        ("frame", "debugged.c:18"),
        ("next 3", "\t"),
        ("print name", "= \"abc\""),
        ("print calls", "= 4"),
        ("print *at", "x = 1, flag = 5, weights = {0.5, 2}"),
        ("backtrace", "in main"),
    ];
    ["-g", "-gdwarf-4"].iter().try_for_each(|flags| debug("debugged.c", flags, &session))
}

#[test]
fn gdb_sees_inlined_frames_and_live_values() -> Checked {
    let session = [
        ("break stop", "debugged.c"),
        ("run", "stop (value=42)"),
        ("up", "scaled (base=6)"),
        ("frame", "debugged.c:12"),
        ("print product", "= 42"),
        ("up", "colour=GREEN"),
        ("frame", "debugged.c:21"),
    ];
    debug("debugged.c", "-O2 -g", &session)
}

#[test]
fn gdb_finds_locals_under_address_sanitizer() -> Checked {
    let session = [
        ("break types.c:35", "line 35"),
        ("run", "ratio=0.5, length=2)"),
        ("print grid", "{{1, 2, 3}, {4, 5, 6}}"),
        ("print large", "{parts = {1, 2, 3, 4}}"),
        ("print variable[1]", "= 8"),
    ];
    debug("types.c", "-g -fsanitize=address", &session)
}

#[test]
fn the_faulting_frame_of_optimized_code_has_its_variables() -> Checked {
    let session = [
        ("break __asan_on_error", "Breakpoint 1"),
        ("run", "__asan_on_error"),
        ("frame function weigh", "weight=3)"),
        ("up", "count=6, scale=0.25, unused="),
        ("print index", "= 4"),
        ("print sum", "= 30"),
        ("print range", "{first = 1, last = 5}"),
        ("print name", "\"weights\""),
        ("print items[1]", "= 10"),
        // Here every argument is still in a register that a call may change.
        ("run leaf", "__asan_on_error"),
        ("frame function pick", "index=2, bias=1.5, flag=77)"),
        ("print ((short *)items)[1]", "= 10"),
    ];
    ["-O1", "-O2", "-O2 -flto=thin -fuse-ld=bfd -rdynamic"]
        .into_iter()
        .try_for_each(|level| debug("faulting.c", &format!("{level} -g -fsanitize=address"), &session))
}

#[test]
fn a_frame_that_ubsan_reports_from_has_its_live_variables() -> Checked {
    let session =
        [("break __ubsan_handle_add_overflow", "Breakpoint 1"), ("run", "add_overflow"), ("up", "small=7, scale=1.5)")];
    debug("overflowing.c", "-O2 -g -fsanitize=undefined", &session)
}

#[test]
fn a_breakpoint_in_a_loop_stays_there() -> Checked {
    let session =
        [("break hoisted.c:11", "line 11"), ("run", "value=100"), ("continue", "value=101"), ("continue", "exited")];
    debug("hoisted.c", "-O2 -g", &session)
}

/// By `llvm-dwarfdump --statistics`: the share of their scopes' bytes in which variables have a location.
#[test]
fn variables_are_located_as_often_as_with_clang() -> Checked {
    let (zlib, sandbox) = (Program::named("zlib").folder(), Sandbox::default());
    let share = |compiler: &str, flags: &str| {
        let script = format!(
            "{compiler} {flags} -g -w -fPIC -shared {0}/inftrees.c {0}/inffast.c {0}/trees.c; llvm-dwarfdump-19 --statistics a.out",
            zlib.display()
        );
        let figures: serde_json::Value = serde_json::from_str(&sandbox.shell(&script).succeeded()?.stdout).unwrap();
        let bytes = |kind: &str| figures[format!("sum_all_variables(#bytes in parent scope{kind})")].as_f64().unwrap();
        Checked::Ok(bytes(" covered by DW_AT_location") / bytes(""))
    };
    for flags in ["-O2", "-O1 -fsanitize=address"] {
        let (ours, theirs) = (share("$CC", flags)?, share(sancc_tests::CLANG, flags)?);
        assert!(ours >= theirs, "{flags}: {ours} against {theirs}");
    }
    Ok(())
}

#[test]
fn gdb_breaks_in_and_leaves_an_inlined_function() -> Checked {
    let session = [
        ("break scaled", "debugged.c"),
        ("run", "scaled (base=6)"),
        ("backtrace", "debugged.c:21"),
        ("up", "colour=GREEN"),
        ("print origin.weights", "{0.5, 2}"),
        ("continue", "exited normally"),
    ];
    ["-O2 -g", "-O2 -g -flto=thin"].iter().try_for_each(|flags| debug("debugged.c", flags, &session))
}

#[test]
fn debug_records_do_not_count_against_inlining() -> Checked {
    let sandbox = Sandbox::default();
    let callee = "void use(int); static void step(int a) { int b = a, c = b, d = c, e = d; use(e); use(1); use(2); }";
    sandbox.write("a.c", format!("{callee} void many(int x) {{ {} }}", "step(x);".repeat(4000)));
    let script = "for flags in '' -g; do $CC -O2 $flags -c a.c; objdump -dr a.o | sha1sum; done | uniq | wc -l";
    sandbox.expect(script, "1\n")
}

const OVERFLOW: &str = "#include <stdlib.h>
static inline __attribute__((always_inline)) int inner(volatile int *numbers, int index) {
    return numbers[index];
}
int main(int count, char **arguments) {
    return inner(malloc(4), count);
}
";

#[test]
fn reports_show_inlined_frames() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("a.c", OVERFLOW);
    let script = r"$CC -O2 -g a.c; valgrind -q ./a.out 2> log || true; grep -o -m 2 '[a-z]* (a.c:.)' log
        $CC -O2 -gline-tables-only -fsanitize=address a.c; ./a.out 2> log || sed -nE 's/.*#[01] .* in (inner|main) .*(a.c:.).*/\1 \2/p' log | head -2";
    sandbox.expect(script, "inner (a.c:3)\nmain (a.c:6)\ninner a.c:3\nmain a.c:6\n")
}

#[test]
fn reports_name_an_absolute_path_as_it_was_given() -> Checked {
    let script = r#"top=$PWD; mkdir build; cd build
        for flags in -g -gdwarf-4 '-g -flto=thin'; do for runtime in '' -fsanitize-runtime=gcc; do
            $CC $flags $runtime -fsanitize=address "$top/a.c"
            ./a.out 2> log || grep -c " in inner $top/a.c:3" log
        done; done"#;
    Sandbox::with_files(&[("a.c", OVERFLOW)]).expect(script, &"1\n".repeat(6))
}

#[test]
fn debug_information_leaves_the_code_alone() -> Checked {
    // Only a debug record of `named` mentions `square`, which must tell `user` nothing about it.
    let mention = "static int square(int a) { return a * a; } static int (*const table[1])(int) = {square};
        static int via(int (*const *entry)(int), int x) { return (*entry)(x); }
        static int named(int x) { int (*only_here)(int) = square; return x; }
        int user(int x) { return via(table, x) + via(table, x) + named(x); }";
    let script = format!(
        "for source in mention.c '{}'; do
            for flags in '' -g; do $CC -w -O2 $flags -c \"$source\" -o a.o; objdump -d a.o | sha1sum; done | uniq | wc -l
        done",
        repository().join("tests/codegen/operations.c").display()
    );
    Sandbox::with_files(&[("mention.c", mention)]).expect(&script, "1\n1\n")
}

#[test]
fn dwarf_verifies_direct_and_through_gnu_as() -> Checked {
    let script = format!(
        "cp '{}/tests/codegen/debugged.c' a.c
        for flags in '-O0 -g' '-O2 -g' '-O2 -gdwarf-4 -ffunction-sections' '-O1 -gline-tables-only'; do
            $CC $flags a.c -o direct; $CC $flags -S a.c; as a.s -o text.o
            for file in direct text.o; do llvm-dwarfdump-19 --verify $file | tail -1; done
        done",
        repository().display()
    );
    Sandbox::default().expect(&script, &"No errors.\n".repeat(8))
}

#[test]
fn dwarf_of_sqlite_verifies() -> Checked {
    let sqlite = Program::named("sqlite");
    ["-O0 -g", "-O2 -g"].iter().try_for_each(|flags| {
        let sandbox = Sandbox::default();
        let objects = sqlite.compile(&sandbox, sancc(), flags)?;
        let script = format!("llvm-dwarfdump-19 --verify {0} | tail -1", objects[0]);
        sandbox.expect(&script, "No errors.\n")
    })
}
