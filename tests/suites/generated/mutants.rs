//! Spoils one line of a real program, and requires that what `-O0` then reports, an optimized build reports too.
//!
//! Most changes draw no report, so a seed tries until one does. With `--nocapture` it prints that one.

use regex_lite::Regex;
use sancc_tests::programs::Program;
use sancc_tests::{Checked, Random, Sandbox, sancc};

const ATTEMPTS: usize = 40;

/// A sanitizer, a pattern, and what takes its place.
const MUTATIONS: [(&str, &str, &str); 6] = [
    ("address", r"(for \([^;]*; *\w+ *<)( *\w[^;]*;)", "$1=$2"),
    ("address", r"(for \([^;]*; *\w+ *)>= *0;", "$1>= -1;"),
    ("address", r"\b(ZFREE|TRY_FREE|BZFREE|luaM_free\w*) *\([^;]*\);", ";"),
    ("address", r"\b((ZFREE|TRY_FREE|BZFREE|luaM_free\w*) *\([^;]*\);)", "{ $1 $1 }"),
    ("memory", r"\w+->[\w.]+ *= *(0|NULL|Z_NULL|False);", ";"),
    ("memory", r"(for \(\w+ *= *)0;( *\w+ *<[^;]*;)", "${1}1;$2"),
];

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let program = Program::named(random.pick(&["zlib", "bzip2", "lua"]));
    let sanitizer = random.pick(&["address", "address", "memory"]);
    let level = random.pick(&["-O1", "-O2", "-O2", "-O3", "-Os", "-O2 -flto=thin"]);
    let [unoptimized, optimized] = ["-O0", level].map(|level| format!("{level} -fsanitize={sanitizer} -fuse-ld=lld"));

    let sources = program.sources();
    let read = |path| std::fs::read_to_string(path).map_err(|error| error.to_string());
    let texts: Vec<String> = sources.iter().map(read).collect::<Checked<_>>()?;
    let mut changes = Vec::new();
    for (_, pattern, replacement) in MUTATIONS.into_iter().filter(|mutation| mutation.0 == sanitizer) {
        let pattern = Regex::new(pattern).map_err(|error| error.to_string())?;
        for (file, text) in texts.iter().enumerate() {
            let change = |found: regex_lite::Match| {
                (file, found.range(), pattern.replace(found.as_str(), replacement).into_owned())
            };
            changes.extend(pattern.find_iter(text).map(change));
        }
    }

    let is_reported =
        |sandbox: &Sandbox, flags: &str, objects: &[String], file: usize, mutant: &str| -> Checked<bool> {
            sandbox.write("mutant.c", mutant);
            let mut objects = objects.to_vec();
            objects[file] = "mutant.o".into();
            // A change may break a macro, or an `if` before an `else`.
            if sandbox.run(sancc(), program.compile_arguments(flags, "mutant.c".as_ref(), "mutant.o")).status != 0 {
                return Ok(false);
            }
            program.link(sandbox, sancc(), flags, &objects)?;
            let run = "export {A,M}SAN_OPTIONS=symbolize=0:hard_rss_limit_mb=2000; timeout 30 ./program 1";
            Ok(sandbox.shell(run).stderr.contains("SUMMARY: "))
        };
    let sandbox = Sandbox::default();
    let objects = program.compile(&sandbox, sancc(), &unoptimized)?;
    for _ in 0..ATTEMPTS {
        let (file, range, replacement) = changes[random.below(changes.len())].clone();
        let mut mutant = texts[file].clone();
        mutant.replace_range(range.clone(), &replacement);
        if is_reported(&sandbox, &unoptimized, &objects, file, &mutant)? {
            let line = texts[file][..range.start].lines().count();
            let change = format!("{}:{line}: {replacement}", sources[file].display());
            println!("{sanitizer} reports {change}");
            let objects = program.compile(&sandbox, sancc(), &optimized)?;
            let is_kept = is_reported(&sandbox, &optimized, &objects, file, &mutant)?;
            return if is_kept { Ok(()) } else { Err(format!("{optimized} loses the bug of {change}")) };
        }
    }
    Err(format!("none of {ATTEMPTS} changes drew a report at -O0"))
}
