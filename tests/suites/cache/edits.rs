//! Random sequences of edits, each followed by a build with the cache and one without.

use crate::compare::{Work, both_ways_succeed};
use crate::program::Program;
use sancc_tests::{Checked, Sandbox, repository, seeds};

const EDITS: usize = 12;

fn check_sequence(flags: &str, seed: u64, sandbox: &Sandbox, work: &mut Work) -> Checked {
    // Each set of flags gets programs of its own.
    let mut program = Program::new(flags.bytes().fold(seed, |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte)));
    let lists = match (flags.contains("-fsanitize="), flags.contains("fuzzer")) {
        (_, true) => "-fsanitize-ignorelist=ignored -fsanitize-coverage-ignorelist=ignored",
        (true, _) => "-fsanitize-ignorelist=ignored",
        _ => "",
    };
    for _ in 0..=EDITS {
        program.write(sandbox);
        let flags = format!("{flags} {}", program.flags.join(" "));
        *work += both_ways_succeed(sandbox, &format!("{flags} {lists} -c a.c"), "a.o")?;
        if flags.contains("-flto") {
            *work += both_ways_succeed(sandbox, &format!("{flags} -shared a.o"), "a.so")?;
        }
        program.edit();
    }
    Ok(())
}

fn check(flags: &str) -> Checked {
    let mut work = Work::default();
    for seed in seeds(1, 12) {
        let sandbox = Sandbox::default();
        check_sequence(flags, seed, &sandbox, &mut work).map_err(|problem| {
            let kept = repository().join(format!("target/tmp/cache-{seed}{}", flags.replace(' ', "")));
            let _ = std::fs::create_dir_all(&kept);
            sandbox.run("cp", ["-rT".as_ref(), ".".as_ref(), kept.as_os_str()]);
            format!("seed {seed}, whose files are in {}: {problem}", kept.display())
        })?;
    }
    if work.missed * 2 < work.functions { Ok(()) } else { Err(format!("too little came from the cache: {work:?}")) }
}

macro_rules! sequences {
    ($($name:ident: $flags:literal,)*) => {$(
        #[test]
        fn $name() -> Checked {
            check($flags)
        }
    )*};
}

sequences! {
    unoptimized: "-O0",
    unoptimized_with_debug_information: "-O0 -g -fsanitize=address",
    optimized: "-O2",
    optimized_with_debug_information: "-O2 -g",
    for_a_library: "-O3 -g -fPIC",
    for_size: "-Os -g -fno-pic -mcmodel=medium -mlarge-data-threshold=250",
    for_fuzzing: "-O2 -g -fsanitize=address,fuzzer-no-link",
    with_guards: "-O2 -fsanitize=address -fsanitize-coverage=trace-pc-guard,inline-bool-flag",
    memory: "-O2 -g -fsanitize=memory,fuzzer-no-link -fsanitize-memory-track-origins",
    thread: "-O1 -g -fsanitize=thread",
    undefined: "-O2 -g -fsanitize=undefined",
    thorough: "-O2 -g -fsanitize=thorough",
    gcov: "-O2 --coverage",
    source_based_coverage: "-O2 -g -fprofile-instr-generate -fcoverage-mapping",
    thin_lto: "-O2 -g -fPIC -flto=thin -fsanitize=address,fuzzer-no-link",
    full_lto_with_late_instrumentation: "-O2 -g -fPIC -flto -ffat-lto-objects -fsanitize=address -fsanitize-lto-phase=postlink",
}
