//! Fuzzes zlib with `examples/fuzz_zlib.c`, as built by clang and by sancc, and compares executions per second.

use crate::Choices;
use crate::measure::{measure, short_name, start_table, words};
use sancc_tests::programs::Program;
use sancc_tests::{CLANG, Checked, Sandbox, repository, sancc};

/// Each seed sends the fuzzer down other paths, at other costs, so several are summed.
const SEEDS: u32 = 5;
const EXECUTIONS: u32 = 200_000;

fn build(compiler: &str, flags: &str) -> Checked<Sandbox> {
    let (zlib, sandbox) = (Program::named("zlib"), Sandbox::default());
    let objects = zlib.compile(&sandbox, compiler, flags)?.join(" ");
    let target = repository().join("examples/fuzz_zlib.c");
    sandbox.run(compiler, zlib.compile_arguments(flags, &target, "target.o")).succeeded()?;
    sandbox.run(compiler, words(&format!("{flags} target.o {objects} -o fuzz"))).succeeded()?;
    Ok(sandbox)
}

pub fn run(choices: &Choices) -> Checked {
    start_table("Fuzzing zlib", &["Flags", "Compiler", "Executions per CPU second", "Ratio"]);
    let compilers = [CLANG, sancc()];
    for flags in choices.flags_or(&["-O2 -g -fsanitize=fuzzer", "-O2 -g -fsanitize=fuzzer,address"]) {
        let builds = compilers.iter().map(|compiler| build(compiler, flags)).collect::<Checked<Vec<_>>>()?;
        let mut seconds = [0.0; 2];
        for seed in 1..=SEEDS {
            let arguments = words(&format!("-seed={seed} -runs={EXECUTIONS} -max_len=256 -verbosity=0"));
            for (total, sandbox) in seconds.iter_mut().zip(&builds) {
                *total += measure(sandbox, "./fuzz", &arguments)?.0;
            }
        }
        for (compiler, own) in compilers.into_iter().zip(seconds) {
            let rate = f64::from(SEEDS * EXECUTIONS) / own;
            println!("| `{flags}` | {} | {rate:.0} | {:.2} |", short_name(compiler), seconds[0] / own);
        }
    }
    Ok(())
}
