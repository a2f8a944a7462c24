//! Sets sancc's warnings beside clang's, by file, line and name: in the cases, in the real programs, and in random code.

mod expressions;
mod flow;

use regex_lite::Regex;
use sancc_tests::case::{self, Case};
use sancc_tests::programs::{LIBWEBP, PROGRAMS};
use sancc_tests::{CLANG, Checked, Sandbox, is_full_run, repository, sancc, seeds};
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// What a careful project turns on.
const CAREFUL: &str = "-Wall -Wextra -Wconversion -Wcast-qual -Wcast-align -Wformat=2";

/// Each is a file, a line and a name.
type Warnings = BTreeSet<String>;

/// sancc's warnings and clang's.
fn warnings_of(sandbox: &Sandbox, arguments: &[String]) -> Checked<[Warnings; 2]> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(\S+:\d+):\d+: warning: .*?( \[-W\S+\])?$").unwrap());
    let run = |compiler: &str| -> Checked<Warnings> {
        let words = ["-fsyntax-only", "-fno-caret-diagnostics"].into_iter().chain(arguments.iter().map(String::as_str));
        let text = sandbox.run(compiler, words).succeeded()?.stderr;
        let found = text.lines().filter_map(|line| LINE.captures(line));
        Ok(found.map(|parts| format!("{}{}", &parts[1], parts.get(2).map_or("", |name| name.as_str()))).collect())
    };
    Ok([run(sancc())?, run(CLANG)?])
}

/// Requires no warning that clang lacks, and at least so many percent of clang's.
fn compare([ours, theirs]: &[Warnings; 2], percent: usize) -> Checked {
    let (extra, missed) = (Vec::from_iter(ours.difference(theirs)), Vec::from_iter(theirs.difference(ours)));
    if extra.is_empty() && 100 * missed.len() <= (100 - percent) * theirs.len() {
        return Ok(());
    }
    Err(format!("only sancc gives {extra:#?}\nonly clang gives {missed:#?}"))
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

#[test]
fn the_cases_expect_what_clang_gives() -> Checked {
    for path in case::find(&repository().join("tests/cases/warnings")) {
        let flags = Case::open(&path)?.directives("flags").join(" ");
        let arguments = [words(&flags), vec![path.display().to_string()]].concat();
        compare(&warnings_of(&Sandbox::default(), &arguments)?, 100)?;
    }
    Ok(())
}

#[test]
fn the_real_programs_draw_clangs_warnings() -> Checked {
    let (sandbox, mut all) = (Sandbox::default(), <[Warnings; 2]>::default());
    let is_quick = |name: &str| matches!(name, "sqlite" | "lua" | "zlib" | "bzip2");
    for program in PROGRAMS.iter().chain([&LIBWEBP]).filter(|program| is_full_run() || is_quick(program.name)) {
        for source in program.sources().iter().filter(|path| path.extension().is_some_and(|it| it == "c")) {
            let mut arguments = program.compile_arguments(CAREFUL, source, "unused.o");
            arguments.retain(|word| word != "-w");
            all.iter_mut().zip(warnings_of(&sandbox, &arguments)?).for_each(|(all, own)| all.extend(own));
        }
    }
    assert!(all[1].len() > 1000, "clang gave only {} warnings", all[1].len());
    compare(&all, 95)
}

fn compare_generated(generate: fn(u64) -> String, flags: &str, percent: usize) -> Checked {
    for seed in seeds(3, 60) {
        let (sandbox, program) = (Sandbox::default(), generate(seed));
        sandbox.write("random.c", &program);
        let both = warnings_of(&sandbox, &words(&format!("{CAREFUL} {flags} random.c")))?;
        assert!(both[1].len() > 50, "clang gave only {} warnings", both[1].len());
        compare(&both, percent).map_err(|problem| {
            let line = |warning: &String| warning.split([':', ' ']).nth(1)?.parse::<usize>().ok();
            let lines = both[0].symmetric_difference(&both[1]).filter_map(line);
            let shown = lines.map(|line| format!("{line}: {}\n", program.lines().nth(line - 1).unwrap_or_default()));
            format!("seed {seed}: {problem}\n{}", String::from_iter(shown))
        })?;
    }
    Ok(())
}

#[test]
fn random_expressions_draw_clangs_warnings() -> Checked {
    compare_generated(expressions::generate, "-Wtype-limits -Wdouble-promotion -Wfloat-equal", 97)
}

#[test]
fn random_control_flow_draws_clangs_warnings() -> Checked {
    compare_generated(
        flow::generate,
        "-Wconditional-uninitialized -Wimplicit-fallthrough -Wunreachable-code-aggressive",
        97,
    )
}
