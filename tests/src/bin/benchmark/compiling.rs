//! The sections that time only the compiler: under several flags, on a tiny file, on more threads, and on large inputs.

use crate::Choices;
use crate::measure::{measure, measure_builds, short_name, start_table, words};
use sancc_tests::programs::Program;
use sancc_tests::shapes::SHAPES;
use sancc_tests::{CLANG, Checked, Sandbox, sancc};
use std::process::Command;
use std::time::Instant;

/// The machine's speed drifts from one minute to the next, so the compilers take turns after so many files.
pub const FILES_PER_TURN: usize = 8;
const START_UP_RUNS: usize = 100;
const THREAD_RUNS: usize = 20;
const GROWTH_ROUNDS: usize = 3;

pub fn commands(program: &Program, flags: &str) -> Vec<Vec<String>> {
    program.sources().iter().map(|source| program.compile_arguments(flags, source, "output")).collect()
}

pub fn compare_flags(choices: &Choices) -> Checked {
    let columns = ["Flags", "Programs", "clang-19, CPU s", "sancc, CPU s", "Times faster", "Peak memory, ratio"];
    start_table("Compiling alone", &columns);
    let (sqlite, others): (Vec<&Program>, _) = choices.programs().partition(|program| program.name == "sqlite");
    for flags in choices.flags_or(&["-E", "-O0", "-O0 -g", "-O2", "-O2 -g", "-O2 -g -fsanitize=address,fuzzer-no-link"])
    {
        for group in [&sqlite, &others].into_iter().filter(|group| !group.is_empty()) {
            let all: Vec<Vec<String>> = group.iter().flat_map(|program| commands(program, flags)).collect();
            let sandbox = Sandbox::default();
            let mut totals = [(0.0, 0.0f64); 2];
            for files in all.chunks(FILES_PER_TURN) {
                for (total, turn) in totals.iter_mut().zip(measure_builds(&sandbox, [CLANG, sancc()], files)?) {
                    *total = (total.0 + turn.0, total.1.max(turn.1));
                }
            }
            let [theirs, ours] = totals;
            let names = group.iter().map(|program| program.name).collect::<Vec<_>>().join(", ");
            let (speed, memory) = (theirs.0 / ours.0, ours.1 / theirs.1);
            println!("| `{flags}` | {names} | {:.2} | {:.3} | {speed:.1} | {memory:.2} |", theirs.0, ours.0);
        }
    }
    Ok(())
}

/// Runs the commands in turn, with no shell in between, and gives each one's least wall time in milliseconds.
fn least_wall_times(sandbox: &Sandbox, commands: &[(&str, Vec<String>)], rounds: usize) -> Checked<Vec<f64>> {
    let mut least = vec![f64::MAX; commands.len()];
    for _ in 0..rounds {
        for ((program, arguments), least) in commands.iter().zip(&mut least) {
            let start = Instant::now();
            let status = Command::new(program)
                .args(arguments)
                .current_dir(sandbox.path(""))
                .env_remove("CARGO_MAKEFLAGS")
                .status();
            if !status.is_ok_and(|status| status.success()) {
                return Err(format!("{program} {} failed", arguments.join(" ")));
            }
            *least = least.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    Ok(least)
}

pub fn compare_start_up(_: &Choices) -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("hello.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n");
    let commands = ["tcc", sancc(), CLANG].map(|compiler| (compiler, words("-c hello.c")));
    let times = least_wall_times(&sandbox, &commands, START_UP_RUNS)?;
    start_table("`-c` of a hello world", &["Compiler", "Wall time, ms", "Ratio to tcc"]);
    for ((compiler, _), time) in commands.iter().zip(&times) {
        println!("| {} | {time:.1} | {:.2} |", short_name(compiler), time / times[0]);
    }
    Ok(())
}

pub fn compare_threads(choices: &Choices) -> Checked {
    start_table("Wall time of sqlite3.c, in ms", &["Flags", "One thread", "Two threads", "Ratio", "tcc"]);
    let sqlite = choices.programs().find(|program| program.name == "sqlite").ok_or("this section needs sqlite")?;
    for flags in choices.flags_or(&["-O0", "-O2"]) {
        let ways = [
            (sancc(), format!("{flags} -fthreads=1")),
            (sancc(), format!("{flags} -fthreads=2")),
            ("tcc", String::new()),
        ];
        let commands = ways.map(|(compiler, flags)| (compiler, commands(sqlite, &flags).concat()));
        let times = least_wall_times(&Sandbox::default(), &commands, THREAD_RUNS)?;
        println!("| `{flags}` | {:.0} | {:.0} | {:.2} | {:.0} |", times[0], times[1], times[1] / times[0], times[2]);
    }
    Ok(())
}

pub fn compare_sizes(choices: &Choices) -> Checked {
    let flag_sets = choices.flags_or(&["-O0", "-O2", "-O2 -fsanitize=address,undefined"]);
    let columns: Vec<String> =
        ["Shape".into()].into_iter().chain(flag_sets.iter().map(|flags| format!("`{flags}`"))).collect();
    let caption = "CPU seconds and peak MB; in parentheses, the ratio to a tenth of the size";
    start_table(caption, &columns.iter().map(String::as_str).collect::<Vec<_>>());
    for shape in SHAPES.iter().filter(|shape| choices.has("--shapes=", shape.name)) {
        let sandbox = Sandbox::default();
        sandbox.write("small.c", (shape.source)(shape.size / 10));
        sandbox.write("large.c", (shape.source)(shape.size));
        let mut row = format!("| {} {} |", shape.size, shape.name);
        for flags in &flag_sets {
            // Ten small builds last as long as a large one, so the machine's noise falls on both alike.
            let build = |name: &str, count: usize| {
                let script = format!("for _ in $(seq {count}); do \"$0\" {flags} -w -c {name}.c; done");
                measure(&sandbox, "sh", &["-ec".into(), script, sancc().into()])
            };
            let (mut small, mut large) = ((f64::MAX, 0.0), (f64::MAX, 0.0));
            for _ in 0..GROWTH_ROUNDS {
                let (ten, one) = (build("small", 10)?, build("large", 1)?);
                (small, large) =
                    ((small.0.min(ten.0 / 10.0), ten.1.max(small.1)), (large.0.min(one.0), one.1.max(large.1)));
            }
            sandbox.shell(&format!("$CC {flags} large.o -o large && ./large")).succeeded()?;
            row += &format!(" {:.2} ({:.1}), {:.0} ({:.1}) |", large.0, large.0 / small.0, large.1, large.1 / small.1);
        }
        println!("{row}");
    }
    Ok(())
}
