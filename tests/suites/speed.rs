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
    let script = "export COMPILE=\"$CC -O2 -g -c -ftime-trace -ftime-trace-granularity=0\"
        $COMPILE -fthreads=1 large.c -o one.o; $COMPILE -fthreads=5 large.c -o five.o; $COMPILE -fthreads=5 small.c; make -s -j2
        cmp one.o five.o; cmp one.o made.o";
    sandbox.shell(script).succeeded()?;
    assert_eq!((traced_threads(&sandbox, "one.json")?, traced_threads(&sandbox, "small.json")?), (1, 1));
    // The first thread only waits while the others work.
    assert!(traced_threads(&sandbox, "five.json")? > 1);
    assert!((2..=3).contains(&traced_threads(&sandbox, "made.json")?));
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
