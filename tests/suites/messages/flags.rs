//! The flags that choose warnings combine as clang's do.

use regex_lite::Regex;
use sancc_tests::{CLANG, Checked, Random, Sandbox, sancc, seeds};

/// An extension that is quiet, one that warns, and one that is an error; a warning that is on, and one that is off.
const TEXT: &str = "extern int a[0];
#undef NAME extra
extern int *p; int *p = 1;
extern int c; int c = 'ab';
#if UNSET
#endif";

const NAMES: [&str; 5] = ["zero-length-array", "extra-tokens", "int-conversion", "multichar", "undef"];
const GENERAL: &str = "-pedantic -pedantic-errors -Wpedantic -Wno-pedantic -Werror=pedantic -Weverything -Wno-everything -Werror -Wno-error -Wall -w";

#[test]
fn random_flags_give_the_severities_that_clang_gives() -> Checked {
    let (sandbox, general) = (Sandbox::with_files(&[("a.c", TEXT)]), Vec::from_iter(GENERAL.split(' ')));
    let pattern = Regex::new(&format!(r"(?m)^a\.c:(\d+):\d+: (\w+): .*(\[\S*-W(?:{})\])$", NAMES.join("|"))).unwrap();
    for seed in seeds(200, 3000) {
        let mut random = Random(seed);
        let name = random.pick(&NAMES);
        let flag = |_| match random.percent(55) {
            true => random.pick(&general).to_owned(),
            false => format!("-W{}{name}", random.pick(&["", "no-", "error=", "no-error="])),
        };
        let flags: Vec<String> = (0..1 + seed % 4).map(flag).collect();
        let [ours, theirs] = [sancc(), CLANG].map(|compiler| {
            let outcome = sandbox.run(compiler, flags.iter().map(String::as_str).chain(["-fsyntax-only", "a.c"]));
            let mut found =
                Vec::from_iter(pattern.captures_iter(&outcome.stderr).map(|it| it.extract::<3>().1.join(" ")));
            found.sort();
            found
        });
        if ours != theirs {
            return Err(format!("{flags:?} give {ours:?}, but clang gives {theirs:?}"));
        }
    }
    Ok(())
}
