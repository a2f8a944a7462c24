//! Seeded, generated programs, compared with an independent reference. `SANCC_SEEDS=FIRST..END` chooses other seeds.

mod compare;
mod early_exits;
mod environment;
mod escapes;
mod expressions;
mod foreign_ir;
mod gotos;
mod guards;
mod halves;
mod initializers;
mod layouts;
mod long_jumps;
mod loops;
mod masks;
mod mathematics;
mod mutants;
mod neighbours;
mod object_sizes;
mod planted;
mod promotions;
mod ranges;
mod reports;
mod signatures;
mod tail_calls;
mod unwinding;
mod variables;
mod vectors;
mod wide_integers;

use libtest_mimic::{Arguments, Trial};
use sancc_tests::{Checked, Random, Sandbox, sancc, seeds};

/// A Csmith program prints gcc's checksum. One that gcc's build cannot finish quickly gives way to another.
fn csmith(seed: u64) -> Checked {
    let sandbox = Sandbox::default();
    let build_and_run = |compiler: &str, flags: &str, seconds: u32| -> Checked<_> {
        sandbox
            .shell(&format!("ulimit -v 8000000; {compiler} {flags} -w -I/usr/include/csmith random.c -o random"))
            .succeeded()?;
        Ok(sandbox.run("timeout", [&seconds.to_string(), "./random"]))
    };
    for attempt in 0..20 {
        sandbox.run("csmith", ["--seed", &(seed + attempt * 1_000_000).to_string(), "-o", "random.c"]).succeeded()?;
        let expected = build_and_run("gcc", "-O0", 1)?;
        if expected.status == 0 {
            let other_level = ["-O1", "-O3", "-Os", "-Oz", "-Og -g", "-O2 -g"][seed as usize % 6];
            let pipeline = compare::random_pipeline(&mut Random(seed));
            return [if seed.is_multiple_of(2) { "-O0" } else { &pipeline }, "-O2", other_level]
                .into_iter()
                .try_for_each(|level| {
                    let outcome = build_and_run(sancc(), &format!("{level} -verify-each"), 60)?;
                    outcome
                        .require(
                            |outcome| outcome.stdout == expected.stdout,
                            &format!("attempt {attempt} at {level}: gcc's build prints {}", expected.stdout),
                        )
                        .map(drop)
                });
        }
    }
    Err("no generated program finished".into())
}

fn main() {
    let mut trials = Vec::new();
    let mut add = |name: &str, check: fn(u64) -> Checked, quick: u64, full: u64| {
        trials.extend(seeds(quick, full).map(|seed| Trial::test(format!("{name} {seed}"), move || Ok(check(seed)?))));
    };
    add("csmith", csmith, 36, 72);
    add("planted", planted::check, 9, 45);
    add("mutants", mutants::check, 0, 9);
    add("expressions", expressions::check, 6, 16);
    add("signatures", signatures::check, 24, 300);
    add("conventions", signatures::check_conventions, 5, 300);
    add("loops", loops::check, 6, 150);
    add("loop_reports", loops::check_reports, 3, 45);
    add("closed_forms", loops::check_closed_forms, 4, 100);
    add("neighbours", neighbours::check, 5, 100);
    add("reports", reports::check, 4, 48);
    add("ranges", ranges::check, 3, 100);
    add("mathematics", mathematics::check, 4, 100);
    add("early_exits", early_exits::check, 4, 100);
    add("masks", masks::check, 5, 200);
    add("vectors", vectors::check, 6, 150);
    add("clangs_ir", foreign_ir::check_clangs, 3, 60);
    add("odd_types", foreign_ir::check_odd_types, 2, 60);
    add("wide_types", foreign_ir::check_wide_types, 2, 60);
    add("gotos", gotos::check, 16, 300);
    add("guards", guards::check, 6, 200);
    add("promotions", promotions::check, 10, 200);
    add("escapes", escapes::check, 12, 300);
    add("initializers", initializers::check, 20, 300);
    add("layouts", layouts::check, 4, 200);
    add("halves", halves::check, 4, 200);
    add("wide_integers", wide_integers::check, 2, 100);
    add("long_jumps", long_jumps::check, 10, 200);
    add("unwinding", unwinding::check, 5, 200);
    add("environment", environment::check, 10, 200);
    add("object_sizes", object_sizes::check, 10, 200);
    add("tail_calls", tail_calls::check, 10, 200);
    add("variables", variables::check, 8, 200);
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
