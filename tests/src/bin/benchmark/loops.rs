//! Times each of the everyday loops in `tests/programs/loops.c`, as built by clang and by sancc.

use crate::Choices;
use crate::measure::{RUNS, measure, start_table};
use sancc_tests::{CLANG, Checked, Sandbox, repository, sancc};

const ROUNDS: u32 = 60_000;

pub fn run(choices: &Choices) -> Checked {
    let (sandbox, source) = (Sandbox::default(), repository().join("tests/programs/loops.c"));
    for flags in choices.flags_or(&["-O2", "-O2 -mavx2", "-O2 -fsanitize=address"]) {
        for (compiler, program) in [(CLANG, "theirs"), (sancc(), "ours")] {
            sandbox.shell(&format!("{compiler} {flags} {} -lm -o {program}", source.display())).succeeded()?;
        }
        start_table(&format!("`{flags}`"), &["Loop", "clang-19, CPU s", "sancc, CPU s", "Ratio"]);
        let (names, mut logarithms) = (sandbox.shell("./ours").succeeded()?.stdout, Vec::new());
        for name in names.lines().filter(|name| choices.has("--programs=", name)) {
            sandbox.expect(&format!("cmp <(./ours {name} 3) <(./theirs {name} 3)"), "")?;
            let (arguments, mut least) = ([name.to_owned(), ROUNDS.to_string()], [f64::MAX; 2]);
            for _ in 0..RUNS {
                for (program, least) in ["./theirs", "./ours"].into_iter().zip(&mut least) {
                    *least = least.min(measure(&sandbox, program, &arguments)?.0);
                }
            }
            println!("| {name} | {:.3} | {:.3} | {:.2} |", least[0], least[1], least[1] / least[0]);
            logarithms.push((least[1] / least[0]).ln());
        }
        println!("| geometric mean | | | {:.2} |", (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp());
    }
    Ok(())
}
