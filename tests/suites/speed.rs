//! What the compiler's speed rests on, without timing it: large inputs, threads and the time reports.

use sancc_tests::shapes::SHAPES;
use sancc_tests::{Checked, Sandbox};

#[test]
fn generated_shapes_compute_their_answers() -> Checked {
    for shape in &SHAPES {
        let sandbox = Sandbox::default();
        sandbox.write("shape.c", (shape.source)((shape.size / 100).clamp(400, 5000)));
        let script = "for flags in -O0 -O2 '-O2 -fsanitize=address,undefined -fno-sanitize-recover=all'; do
            $CC -w $flags shape.c -o shape && ./shape || exit 1
        done";
        sandbox.shell(script).succeeded().map_err(|problem| format!("{}: {problem}", shape.name))?;
    }
    Ok(())
}

#[test]
fn cleanups_and_exits_give_code_that_grows_linearly() -> Checked {
    for shape in SHAPES.iter().filter(|shape| matches!(shape.name, "cleanups" | "jumps to one exit")) {
        let sandbox = Sandbox::with_files(&[("small.c", &(shape.source)(100)), ("large.c", &(shape.source)(1000))]);
        let script = "for flags in -O0 -O2 '-O2 -fsanitize=address'; do
            $CC $flags -c small.c large.c; test $(wc -c < large.o) -lt $((12 * $(wc -c < small.o)))
        done";
        sandbox.shell(script).succeeded().map_err(|problem| format!("{}: {problem}", shape.name))?;
    }
    Ok(())
}

#[test]
fn clearing_dead_pointers_gives_code_that_grows_linearly() -> Checked {
    let interpreter = |count: usize| {
        let case = |index: usize| format!("case {index}: if (n > 1) sum += *words[0] != 0; else call(); break;\n");
        let cases: String = (0..count).map(case).collect();
        format!(
            "void call(void) {{}} int NAME(int n, char **words) {{ int sum = 0;
            for (;; n++) switch (n) {{ {cases} default: return sum != {count} - 2; }} }}"
        )
    };
    let sandbox = Sandbox::with_files(&[("small.c", &interpreter(10)), ("large.c", &interpreter(100))]);
    let script = "for name in other main; do
            $CC -DNAME=$name -fsanitize=thorough -c small.c large.c; test $(wc -c < large.o) -lt $((12 * $(wc -c < small.o)))
        done
        $CC -fsanitize=thorough large.o; ./a.out";
    sandbox.shell(script).succeeded().map(drop)
}

/// Long enough for the preprocessor to pack them, and for semantic analysis to take its short cut.
#[test]
fn long_tables_of_numbers_hold_what_gcc_gives_them() -> Checked {
    let numbers = |item: fn(usize) -> String| (0..3001).map(item).collect::<Vec<_>>().join(", ");
    let (small, mixed) = (
        numbers(|index| (index % 256).to_string()),
        numbers(|index| {
            let spellings = ["-7", "- 300", "70000", "0x80", "4294967295", "5000000000", "1", "0", "127", "2.5", "3u"];
            spellings[index * index % 97 % spellings.len()].into()
        }),
    );
    let types = [
        "_Bool",
        "char",
        "unsigned char",
        "short",
        "int",
        "unsigned",
        "long",
        "__int128",
        "double",
        "enum kind",
        "struct pair",
        "union choice",
    ];
    let mut source = String::from(
        "enum kind { A }; struct pair { char a; short b[5]; }; union choice { short a[3]; int b; };\n#define ONE 1\n",
    );
    for (index, ty) in types.iter().enumerate() {
        let gap = " ".repeat(300);
        source += &format!(
            "{ty} open{index}[] = {{{small}}}, cut{index}[100] = {{{mixed},}}, rows{index}[][7] = {{{mixed}}};
            {ty} nested{index}[3][3100] = {{{{{small}}}, {{{mixed}}}, {small}}};
            {ty} broken{index}[] = {{{small}, ONE, {small},{gap}{mixed}, 3 - 1, {small}, 0 ? {small} : 2, [9] = {small}}};\n"
        );
    }
    let sandbox = Sandbox::with_files(&[("tables.c", &source)]);
    let script = "dump() { $1 -w -fdata-sections -c tables.c; for name in $(nm -j tables.o); do
            objcopy -O binary -j .data.$name tables.o part; test -s part; echo $name $(cksum < part); done; }
        dump $CC > ours; dump gcc > theirs; diff ours theirs; wc -l < ours";
    sandbox.expect(script, &format!("{}\n", 5 * types.len()))
}

#[test]
fn a_warning_in_a_long_table_keeps_its_place_and_its_pragma() -> Checked {
    let rows = "1, 2, -3, 4,\n".repeat(1000);
    let table = |name: &str, inside: &str| format!("signed char {name}[] = {{\n{rows}{inside}\n5, 600,\n{rows}}};\n");
    let silence = "#pragma clang diagnostic ignored \"-Wconstant-conversion\"";
    let sandbox = Sandbox::with_files(&[("table.c", &[table("a", ""), table("b", silence), table("c", "")].concat())]);
    sandbox.expect("$CC -c table.c 2>&1 | grep -o '^table.c.*warning'", "table.c:1003:4: warning\n")
}

fn traced_threads(sandbox: &Sandbox, trace: &str) -> Checked<usize> {
    let trace: serde_json::Value = serde_json::from_slice(&sandbox.read(trace)?).map_err(|error| error.to_string())?;
    let events = trace["traceEvents"].as_array().ok_or("the trace has no events")?;
    assert!(events.iter().any(|event| event["name"] == "Total parse and check" && event["dur"].is_u64()));
    assert!(events.iter().any(|event| event["name"] == "gvn" && event["args"]["detail"] == "main"));
    let steps = events.iter().filter(|event| !event["name"].to_string().contains("Total"));
    Ok(steps.filter_map(|event| event["tid"].as_u64()).collect::<std::collections::BTreeSet<_>>().len())
}

#[test]
fn threads_come_from_the_jobserver_and_leave_the_output_alone() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("large.c", (SHAPES[0].source)(1500));
    sandbox.write("small.c", (SHAPES[0].source)(5));
    // With two job slots, a lone job finds one token.
    sandbox.write("Makefile", "made.o: ; +$(COMPILE) -fthreads=8 large.c -o made.o\n");
    sandbox.write("lone.mk", "%.o: ; $(COMPILE) -fthreads=8 large.c -o $@\n");
    let script = "export COMPILE=\"$CC -O2 -g -c -ftime-trace -ftime-trace-granularity=0\"
        $COMPILE -fthreads=1 large.c -o one.o; $COMPILE -fthreads=5 large.c -o five.o; $COMPILE -fthreads=5 small.c; make -s -j2
        make -s -j1 -f lone.mk serial.o; MAKEFLAGS='-j4 --jobserver-auth=97,98' $COMPILE -fthreads=8 large.c -o closed.o
        cmp one.o five.o; cmp one.o made.o";
    sandbox.shell(script).succeeded()?;
    assert_eq!((traced_threads(&sandbox, "one.json")?, traced_threads(&sandbox, "small.json")?), (1, 1));
    assert!(traced_threads(&sandbox, "five.json")? > 1);
    assert_eq!(traced_threads(&sandbox, "made.json")?, 2);
    assert_eq!((traced_threads(&sandbox, "serial.json")?, traced_threads(&sandbox, "closed.json")?), (1, 1));
    Ok(())
}

#[test]
fn time_report_names_phases_and_passes() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("small.c", (SHAPES[0].source)(5));
    let report =
        sandbox.shell("mkdir traces; $CC -O2 -ftime-report -ftime-trace=traces -c small.c").succeeded()?.stderr;
    for name in ["preprocess", "parse and check", "lower", "optimize", "generate code", "lay out", "gvn", "allocate"] {
        assert!(report.contains(&format!(" ms  {name}\n")), "'{name}' is missing from:\n{report}");
    }
    assert!(sandbox.path("traces/small.json").is_file());
    sandbox.shell("$CC -ftime-trace -c small.c -o small.json").refused("would replace the output").map(drop)
}
