//! What the function cache gains: sqlite3.c after an edit of one function, beside a build without the cache.

use crate::Choices;
use crate::measure::{RUNS, start_table};
use sancc_tests::programs::Program;
use sancc_tests::{Checked, Sandbox, sancc};
use std::time::Instant;

/// Each function, and the line before which it gets a new one. The second is inlined all over the file.
const EDITS: [(&str, &str); 2] =
    [("sqlite3_complete", "  u8 state = 0;   /* Current state"), ("sqlite3StrICmp", "  a = (unsigned char *)zLeft;")];

/// It has a branch, so that the function's count of blocks changes too.
const NEW_LINE: &str = "  if( sqlite3Config.bMemstat==77 ) return 7;\n";

pub fn run(choices: &Choices) -> Checked {
    let program = Program::named("sqlite");
    let source = std::fs::read_to_string(&program.sources()[0]).map_err(|error| error.to_string())?;
    for flags in choices.flags_or(&["-O2 -g -fsanitize=address,fuzzer-no-link", "-O2"]) {
        let mut texts = vec![("with an empty cache".to_owned(), None), ("unchanged".to_owned(), Some(source.clone()))];
        for (name, line) in EDITS {
            let position = source.find(line).ok_or_else(|| format!("sqlite3.c does not say '{line}'"))?;
            let text = [&source[..position], NEW_LINE, &source[position..]].concat();
            texts.push((format!("after an edit of `{name}`"), Some(text)));
        }
        let columns = ["Build", "Functions encoded", "Wall s", "Without the cache", "Ratio"];
        start_table(&format!("sqlite3.c with `{flags}`"), &columns);
        for (label, text) in texts {
            let (encoded, cached, plain) = compare(program, flags, &source, text.as_deref())?;
            println!("| {label} | {encoded} | {cached:.3} | {plain:.3} | {:.2} |", cached / plain);
        }
    }
    Ok(())
}

/// Builds `second` with the cache that `first` has left, or else `first` with an empty one. Gives what was encoded,
/// and the least seconds with the cache and without.
fn compare(program: &Program, flags: &str, first: &str, second: Option<&str>) -> Checked<(String, f64, f64)> {
    let sandbox = Sandbox::default();
    let build = |folder: &str, object: &str| -> Checked<(f64, String)> {
        let arguments = program.compile_arguments(&format!("{flags} -v -fcache-dir={folder}"), "a.c".as_ref(), object);
        let start = Instant::now();
        let outcome = sandbox.run(sancc(), arguments).succeeded()?;
        Ok((start.elapsed().as_secs_f64(), outcome.stderr))
    };
    sandbox.write("a.c", first);
    sandbox.shell("mkdir before").succeeded()?;
    if let Some(second) = second {
        build("before", "cached.o")?;
        sandbox.write("a.c", second);
    }
    let (mut encoded, mut cached, mut plain) = (String::new(), f64::MAX, f64::MAX);
    for _ in 0..RUNS {
        // The compiler replaces the cache's files, and never writes into one.
        sandbox.shell("rm -rf cache; cp -al before cache").succeeded()?;
        let (seconds, log) = build("cache", "cached.o")?;
        let counts = log.split_once(": encoded ").and_then(|(_, rest)| rest.split([':', '\n']).next());
        encoded = counts.unwrap_or_default().to_owned();
        (cached, plain) = (cached.min(seconds), plain.min(build("", "plain.o")?.0));
    }
    sandbox.shell("cmp cached.o plain.o").succeeded()?;
    Ok((encoded, cached, plain))
}
