//! Sets sancc's one build against the two that clang needs for the same bugs.

use crate::Choices;
use crate::measure::start_table;
use crate::programs::{Contender, build_and_run};
use sancc_tests::{CLANG, Checked, sancc};

pub fn run(choices: &Choices) -> Checked {
    let builds = [(CLANG, "address"), (CLANG, "memory"), (sancc(), "address,memory"), (sancc(), "thorough")];
    for level in choices.flags_or(&["-O2"]) {
        let flags = builds.map(|(_, sanitizers)| format!("{level} -fsanitize={sanitizers}"));
        let contenders: [Contender; 4] = std::array::from_fn(|index| {
            let (compiler, label) = builds[index];
            Contender { label, compiler, flags: &flags[index] }
        });
        start_table(
            &format!("`{level}`, beside the sum of clang's `address` and `memory` builds"),
            &[
                "Program",
                "`address,memory`: run time",
                "`thorough`: run time",
                "`address,memory`: compiles times faster",
                "`thorough`: compiles times faster",
            ],
        );
        let print = |name: &str, row: [f64; 4]| {
            println!("| {name} | {:.2} | {:.2} | {:.1} | {:.1} |", row[0], row[1], row[2], row[3]);
        };
        let mut rows = Vec::new();
        for program in choices.programs() {
            let built = build_and_run(program, &contenders)?;
            let [compile, run] = [0, 3].map(|column| [0, 1, 2, 3].map(|index| built[index].figures[column]));
            let (both_compiles, both_runs) = (compile[0] + compile[1], run[0] + run[1]);
            let row = [run[2] / both_runs, run[3] / both_runs, both_compiles / compile[2], both_compiles / compile[3]];
            print(program.name, row);
            rows.push(row);
        }
        let mean = |column: usize| (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp();
        print("geometric mean", [0, 1, 2, 3].map(mean));
    }
    Ok(())
}
