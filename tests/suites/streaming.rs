//! An unoptimized object is the same whether or not its functions were encoded while others were still being lowered.

use sancc_tests::{Checked, Random, Sandbox, seeds};

/// Declarations, and an expression that uses them. `#` stands for a number.
const USUAL: [(&str, &str); 12] = [
    ("int plain# = #;", "plain#"),
    ("static int tentative#;", "tentative#++"),
    ("extern int absent# __attribute__((weak));", "!&absent#"),
    ("__attribute__((visibility(\"hidden\"))) int hidden#(int n) { return n; }", "hidden#(n)"),
    ("_Thread_local int own#;", "own#++"),
    ("static inline __attribute__((always_inline)) int forced#(int n) { return n + #; }", "forced#(n)"),
    ("static int dead#(void) { return 1; }", "(0 ? dead#() : 2)"),
    ("static int old#(a) char a; { return a; }", "old#(n)"),
    (
        "static int table#(int n) { static void *to[] = {&&a, &&b}; goto *to[n & 1]; a: return 1; b: return 2; }",
        "table#(n)",
    ),
    ("static int spoken#(int n) { __asm__(\"incl %0\" : \"+r\"(n)); return n; }", "spoken#(n)"),
    (
        "static int cases#(int n) { switch (n) { case 0: case 2: return 5; case 1: return 7; case 3: return 9; case 4: return 1; } return 0; }",
        "cases#(n)",
    ),
    ("static const char *text# = \"text #\";", "(int)(text#[1] * 0.5)"),
];

/// What the back end sees of these changes after they are first mentioned.
const LATE: [(&str, &str); 6] = [
    ("int real#(int n) { return n; } int alias#(int) __attribute__((alias(\"real#\")));", "alias#(n)"),
    (
        "static int chosen#(int n) { return n; } static void *choose#(void) { return chosen#; } int late#(int) __attribute__((ifunc(\"choose#\")));",
        "(&late#)(n) + !late#",
    ),
    ("struct { int count, items[]; } long# = {2, {1, 2}};", "long#.items[1]"),
    ("extern int early# __asm__(\"named#\"); static int named# = 3; int *take#(void) { return &named#; }", "early#"),
    ("static int placed# __attribute__((section(\"mine\"))) = #;", "placed#"),
    (
        "static int leaf#(int n) { return n; } __attribute__((flatten)) int flat#(int n) { return leaf#(n); }",
        "leaf#(n) + flat#(n)",
    ),
];

fn program(seed: u64) -> String {
    let (mut random, mut text, mut uses) = (Random(seed), String::new(), Vec::new());
    for number in 0..60 {
        let (declaration, usage) = match LATE.get(seed as usize % (LATE.len() + 2)) {
            Some(&late) if number % 10 == 0 => late,
            _ => random.pick(&USUAL),
        };
        text += &(declaration.replace('#', &number.to_string()) + "\n");
        uses.push(usage.replace('#', &number.to_string()));
    }
    for number in 0..150 {
        let mut term = || format!("sum += {}; ", uses[random.below(uses.len())]);
        let body = term() + &term() + &"sum = sum * 3 + n; ".repeat(20);
        let (storage, call) = match number {
            0 => ("", String::new()),
            _ => (if number % 3 == 0 { "" } else { "static" }, format!("f{}(n) +", random.below(number))),
        };
        text += &format!("{storage} unsigned f{number}(int n) {{ unsigned sum = 0; {body} return {call} sum; }}\n");
    }
    text
}

#[test]
fn the_object_is_that_of_a_whole_module() -> Checked {
    for seed in seeds(8, 40) {
        let flags = Random(seed).pick(&["-fPIC", "-g -fPIC", "-g", "-fno-pic", "-mcmodel=medium -ffunction-sections"]);
        // The verifier wants every function at once.
        let script = format!(
            "$CC -w {flags} -c a.c -verify-each -o whole.o
             for threads in 1 4; do $CC -w {flags} -c a.c -fthreads=$threads; cmp a.o whole.o; done"
        );
        let sandbox = Sandbox::with_files(&[("a.c", &program(seed))]);
        sandbox.shell(&script).succeeded().map_err(|problem| format!("seed {seed}: {problem}"))?;
    }
    Ok(())
}

#[test]
fn another_thread_encodes_before_lowering_ends() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", &program(LATE.len() as u64))]);
    sandbox.shell("$CC -w -c a.c -fthreads=2 -ftime-trace -ftime-trace-granularity=0").succeeded()?;
    let trace: serde_json::Value =
        serde_json::from_slice(&sandbox.read("a.json")?).map_err(|error| error.to_string())?;
    let named = |name: &'static str| {
        trace["traceEvents"].as_array().into_iter().flatten().filter(move |event| event["name"] == name)
    };
    let lowering = named("lower").next().ok_or("lowering is not in the trace")?;
    let end = lowering["ts"].as_u64().unwrap() + lowering["dur"].as_u64().unwrap();
    assert!(named("emit").any(|event| event["ts"].as_u64().unwrap() < end && event["tid"] != lowering["tid"]));
    Ok(())
}

#[test]
fn an_error_in_an_early_function_keeps_its_line() -> Checked {
    let huge = "void use(void *); void huge(void) {\nchar room[1ul << 40]; use(room); }\n";
    for source in [format!("{huge}{}", program(6)), format!("{}{huge}", program(6))] {
        let sandbox = Sandbox::with_files(&[("a.c", &source)]);
        let script = "fails $CC -w -c a.c -verify-each 2> whole; fails $CC -w -c a.c 2> streamed
            grep -q '^a.c:.*huge' whole; diff whole streamed; test ! -e a.o";
        sandbox.shell(script).succeeded()?;
    }
    Ok(())
}
