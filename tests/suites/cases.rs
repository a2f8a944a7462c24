//! Runs every file under `tests/cases`.

use libtest_mimic::{Arguments, Trial};
use sancc_tests::case::{self, Case};

fn main() {
    let root = sancc_tests::repository().join("tests/cases");
    let trials = case::find(&root).into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        Trial::test(name, move || Ok(Case::open(&path)?.check()?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
