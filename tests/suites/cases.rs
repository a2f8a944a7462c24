//! Runs every file under `tests/cases`.

use libtest_mimic::{Arguments, Trial};
use sancc_tests::case::{self, Case};

fn main() {
    let root = sancc_tests::repository().join("tests/cases");
    let paths = case::find(&root);
    assert!(!paths.is_empty(), "there are no cases in {}", root.display());
    let trials = paths.into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        Trial::test(name, move || Ok(Case::open(&path)?.check()?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
