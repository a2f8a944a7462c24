//! Sets the time that sancc takes to compile against that of its last release, which the host's mood moves far less than
//! a ratio to clang. Counts of instructions do not move at all.

use crate::Choices;
use crate::compiling::{FILES_PER_TURN, commands};
use crate::measure::{measure_builds, start_table};
use sancc_tests::programs::Program;
use sancc_tests::{Checked, Sandbox, repository, sancc};

/// Release 0.1.0.
const COMMIT: &str = "385c8fb";

/// Builds the release from the repository's history, unless that has been done.
fn released_compiler() -> Checked<String> {
    let folder = repository().join("target").join(COMMIT);
    let script = format!(
        "mkdir -p \"$1\"; cd \"$1\"; test -e Cargo.toml || git -C \"$0\" archive {COMMIT} | tar -x
         cargo build --locked --release --target-dir target"
    );
    let status = std::process::Command::new("sh").args(["-ec", &script]).arg(repository()).arg(&folder).status();
    match status {
        Ok(status) if status.success() => Ok(folder.join("target/release/sancc").display().to_string()),
        _ => Err(format!("cannot build {COMMIT}")),
    }
}

/// In millions, on one thread.
fn instructions(compiler: &str, commands: &[&Vec<String>]) -> Checked<f64> {
    let (sandbox, mut total) = (Sandbox::default(), 0.0);
    for arguments in commands {
        let start = ["--tool=callgrind", "--callgrind-out-file=/dev/null", compiler, "-fthreads=1"];
        let outcome =
            sandbox.run("valgrind", start.into_iter().chain(arguments.iter().map(String::as_str))).succeeded()?;
        match outcome.stderr.lines().find_map(|line| line.split_once("Collected : ")?.1.parse::<f64>().ok()) {
            Some(count) => total += count / 1e6,
            None => return outcome.fail("callgrind gave no count"),
        }
    }
    Ok(total)
}

pub fn run(choices: &Choices) -> Checked {
    let released = choices.value("--released=").map_or_else(released_compiler, |path| Ok(path.to_owned()))?;
    let compilers = [released.as_str(), sancc()];
    let columns = ["Flags", "Programs", "CPU s", "Over 0.1.0's", "Instructions, millions", "Over 0.1.0's"];
    start_table("Compiling, beside release 0.1.0", &columns);
    let (large, small): (Vec<&Program>, _) = choices.programs().partition(|program| program.name == "sqlite");
    for flags in choices.flags_or(&["-O0", "-O0 -g", "-O2", "-O2 -g", "-O2 -g -fsanitize=address,fuzzer-no-link"]) {
        for group in [&large, &small].into_iter().filter(|group| !group.is_empty()) {
            let all: Vec<Vec<String>> = group.iter().flat_map(|program| commands(program, flags)).collect();
            let mut seconds = [0.0; 2];
            for files in all.chunks(FILES_PER_TURN) {
                let turn = measure_builds(&Sandbox::default(), compilers, files)?;
                seconds = [0, 1].map(|index| seconds[index] + turn[index].0);
            }
            let sample = Vec::from_iter(all.iter().step_by(FILES_PER_TURN));
            let [before, now] = std::thread::scope(|scope| {
                let threads = compilers.map(|compiler| scope.spawn(|| instructions(compiler, &sample)));
                threads.map(|thread| thread.join().expect("counting does not panic"))
            });
            let (names, (before, now)) =
                (Vec::from_iter(group.iter().map(|program| program.name)).join(", "), (before?, now?));
            let (time, time_ratio) = (seconds[1], seconds[1] / seconds[0]);
            println!("| `{flags}` | {names} | {time:.3} | {time_ratio:.2} | {now:.0} | {:.2} |", now / before);
        }
    }
    Ok(())
}
