//! Times commands, and prints the heads of tables.

use sancc_tests::{Checked, Sandbox};

/// The machine may be busy, so the least of several runs counts.
pub const RUNS: usize = 5;
/// What has taken so many CPU seconds in all is not repeated again.
pub const ENOUGH_SECONDS: f64 = 3.0;

/// Runs a command, and gives its CPU seconds and peak megabytes.
pub fn measure(sandbox: &Sandbox, program: &str, arguments: &[String]) -> Checked<(f64, f64)> {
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

/// Runs each compiler in turn once with each list of arguments, up to `RUNS` times over. Gives for each the least CPU
/// seconds of a round, and the peak megabytes.
pub fn measure_builds<const COUNT: usize>(
    sandbox: &Sandbox,
    compilers: [&str; COUNT],
    commands: &[Vec<String>],
) -> Checked<[(f64, f64); COUNT]> {
    let quoted = |word: &String| format!(" '{}'", word.replace('\'', r"'\''"));
    let line = |words: &Vec<String>| format!("\"$1\"{}\n", words.iter().map(quoted).collect::<String>());
    sandbox.write("build.sh", commands.iter().map(line).collect::<String>());
    let (mut results, mut spent) = ([(f64::MAX, 0.0f64); COUNT], 0.0);
    for _ in 0..RUNS {
        for (compiler, (least, peak)) in compilers.into_iter().zip(&mut results) {
            let (seconds, megabytes) = measure(sandbox, "sh", &["-e", "build.sh", compiler].map(String::from))?;
            (*least, *peak, spent) = (least.min(seconds), peak.max(megabytes), spent + seconds);
        }
        if spent > ENOUGH_SECONDS * COUNT as f64 {
            break;
        }
    }
    Ok(results)
}

pub fn short_name(compiler: &str) -> &str {
    compiler.rsplit('/').next().unwrap_or(compiler)
}

pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

pub fn start_table(caption: &str, columns: &[&str]) {
    println!("\n{caption}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
