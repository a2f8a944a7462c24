//! Builds and runs the real programs with each compiler in turn, and prints each figure as a ratio to clang's.
//!
//! Usage: `tests/benchmark [--programs=sqlite,lua] [--compilers=sancc,gcc] ["FLAGS"...]`

use sancc_tests::programs::{PROGRAMS, Program};
use sancc_tests::{CLANG, Checked, Sandbox, sancc};

/// The machine may be busy, so the least of several runs counts. Slow builds are not repeated.
const RUNS: usize = 5;
const REPEATED_BUILD_SECONDS: f64 = 3.0;

struct Build {
    compiler: &'static str,
    sandbox: Sandbox,
    /// CPU seconds to compile, peak megabytes, kilobytes of machine code, and CPU seconds to run.
    figures: [f64; 4],
}

/// Runs a command, and gives its CPU seconds and peak megabytes.
fn measure(sandbox: &Sandbox, program: &str, arguments: &[String]) -> Checked<(f64, f64)> {
    // The shell counts milliseconds where `time` counts hundredths.
    let script = r#"TIMEFORMAT='%3U %3S'; time /usr/bin/time -f %M "$@" >/dev/null"#;
    let outcome = sandbox
        .run("bash", ["-c", script, "-", program].into_iter().chain(arguments.iter().map(String::as_str)))
        .succeeded()?;
    match outcome.stderr.split_whitespace().rev().take(3).filter_map(|word| word.parse().ok()).collect::<Vec<f64>>()[..]
    {
        [system, user, kilobytes] => Ok((user + system, kilobytes / 1024.0)),
        _ => outcome.fail("cannot read the timing"),
    }
}

fn build(program: &Program, compiler: &'static str, flags: &str) -> Checked<Build> {
    let sandbox = Sandbox::default();
    let (sources, mut seconds, mut megabytes, mut spent) = (program.sources(), f64::MAX, 0.0f64, 0.0);
    let objects: Vec<String> = (0..sources.len()).map(|index| format!("{index}.o")).collect();
    // Under LTO the link does half of the compiling, and makes the code.
    let is_lto = flags.contains("-flto");
    let flags = &format!("{flags}{}", if is_lto && compiler == CLANG { " -fuse-ld=lld" } else { "" });
    let mut commands: Vec<Vec<String>> =
        sources.iter().zip(&objects).map(|(source, object)| program.compile_arguments(flags, source, object)).collect();
    if is_lto {
        commands.push(program.compile_arguments(flags, &program.workload(), "workload.o"));
        commands.push(
            format!("{flags} workload.o {} -lm -o program", objects.join(" "))
                .split_whitespace()
                .map(String::from)
                .collect(),
        );
    }
    for _ in 0..RUNS {
        let measures =
            commands.iter().map(|arguments| measure(&sandbox, compiler, arguments)).collect::<Checked<Vec<_>>>()?;
        let total: f64 = measures.iter().map(|measure| measure.0).sum();
        (seconds, spent) = (seconds.min(total), spent + total);
        megabytes = measures.iter().fold(megabytes, |peak, measure| peak.max(measure.1));
        if spent > REPEATED_BUILD_SECONDS {
            break;
        }
    }
    program.link(&sandbox, compiler, flags, &objects)?;
    let sections = sandbox
        .shell(&format!("size -A {}", if is_lto { "program".into() } else { objects.join(" ") }))
        .succeeded()?
        .stdout;
    let code = sections
        .lines()
        .filter(|line| line.starts_with(".text"))
        .filter_map(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok());
    Ok(Build { compiler, sandbox, figures: [seconds, megabytes, code.sum::<f64>() / 1024.0, f64::MAX] })
}

fn main() -> Checked {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let is_chosen = |option: &str, name: &str| {
        arguments
            .iter()
            .find_map(|argument| argument.strip_prefix(option))
            .is_none_or(|list| list.split(',').any(|each| each == name))
    };
    let mut configurations: Vec<&str> =
        arguments.iter().map(String::as_str).filter(|argument| !argument.starts_with("--")).collect();
    if configurations.is_empty() {
        configurations = vec!["-O0", "-O2", "-O2 -g -fsanitize=address,fuzzer-no-link"];
    }
    let short_name = |compiler: &'static str| compiler.rsplit('/').next().unwrap_or(compiler);
    for flags in configurations {
        println!("\n`{flags}`; in parentheses, the ratio to {CLANG}\n");
        println!(
            "| Program | Compiler | Compile, CPU s | Peak memory, MB | Code, KB | Run, CPU s |\n|---|---|---|---|---|---|"
        );
        let can_take_flags = |compiler: &&str| match *compiler {
            "gcc" => !flags.contains("fuzzer") && !flags.contains("=thin") && !flags.contains("memory"),
            "tcc" => !flags.contains("-f"),
            _ => true,
        };
        let others = [sancc(), "gcc", "tcc"]
            .into_iter()
            .filter(can_take_flags)
            .filter(|&compiler| is_chosen("--compilers=", short_name(compiler)));
        let compilers: Vec<&str> = [CLANG].into_iter().chain(others).collect();
        let mut ratios = vec![Vec::<[f64; 4]>::new(); compilers.len()];
        for program in PROGRAMS.iter().filter(|program| is_chosen("--programs=", program.name)) {
            let mut builds =
                compilers.iter().map(|compiler| build(program, compiler, flags)).collect::<Checked<Vec<_>>>()?;
            for index in (0..RUNS * builds.len()).map(|turn| turn % compilers.len()) {
                let Build { sandbox, figures, .. } = &mut builds[index];
                figures[3] = figures[3].min(measure(sandbox, "./program", &[program.benchmark_scale.to_string()])?.0);
            }
            for (build, ratios) in builds.iter().zip(&mut ratios) {
                let ratio: [f64; 4] = std::array::from_fn(|column| build.figures[column] / builds[0].figures[column]);
                let cells = [0, 1, 2, 3]
                    .map(|column| format!("{:.*} ({:.3})", [3, 0, 0, 3][column], build.figures[column], ratio[column]));
                println!("| {} | {} | {} |", program.name, short_name(build.compiler), cells.join(" | "));
                ratios.push(ratio);
            }
        }
        for (compiler, ratios) in compilers.iter().zip(ratios).skip(1) {
            let mean = |column: usize| {
                (ratios.iter().map(|ratio| ratio[column].ln()).sum::<f64>() / ratios.len() as f64).exp()
            };
            println!(
                "| geometric mean | {} | {} |",
                short_name(compiler),
                [0, 1, 2, 3].map(|column| format!("({:.3})", mean(column))).join(" | ")
            );
        }
    }
    Ok(())
}
