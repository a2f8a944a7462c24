//! Counts the planted bugs of `tests/cases` that each compiler reports, with the right kind and line.

use crate::Choices;
use crate::measure::{short_name, start_table};
use sancc_tests::case::{self, Case};
use sancc_tests::{CLANG, Checked, repository, sancc};

const PIPELINES: [&str; 5] = ["-O0", "-O1", "-O2", "-O2 -flto", "-O2 -flto=thin"];

pub fn run(choices: &Choices) -> Checked {
    let mut cases = case::find(&repository().join("tests/cases"))
        .iter()
        .map(|path| Case::open(path))
        .collect::<Checked<Vec<_>>>()?;
    // A flag that only sancc knows would count against the others for no fault of theirs.
    cases.retain(|case| {
        let flags = case.directives("flags").concat();
        let is_own = ["-fsanitize-runtime=", "object-bounds", "address,memory"].iter().any(|flag| flags.contains(flag));
        case.directives("test") == ["report"] && flags.contains("-fsanitize=") && !is_own
    });
    let pipelines = choices.flags_or(&PIPELINES);
    start_table(&format!("Bugs reported, of {}", cases.len()), &[&["Compiler"], &pipelines[..]].concat());
    for compiler in [sancc(), CLANG, "gcc"].into_iter().filter(|compiler| choices.has_compiler(compiler)) {
        let score = |pipeline: &&str| {
            if compiler == "gcc" && pipeline.contains("=thin") {
                return "none".to_owned();
            }
            let linker = if compiler == CLANG && pipeline.contains("-flto") { " -fuse-ld=lld" } else { "" };
            let flags = format!("{pipeline}{linker}");
            cases.iter().filter(|case| case.expect_report(compiler, &flags).is_ok()).count().to_string()
        };
        println!("| {} | {} |", short_name(compiler), pipelines.iter().map(score).collect::<Vec<_>>().join(" | "));
    }
    Ok(())
}
