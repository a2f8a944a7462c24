//! Spoils one line of a real program, and requires that what `-O0` then reports, an optimized build reports too.
//!
//! Most changes draw no report, so a seed tries many. No two seeds try the same one. With `--nocapture` it prints those
//! that `-O0` reports.

use regex_lite::Regex;
use sancc_tests::programs::Program;
use sancc_tests::{Checked, Random, Sandbox, sancc};

const CHANGES_FOR_A_SEED: usize = 40;

/// A sanitizer, a pattern, and what takes its place.
const MUTATIONS: [(&str, &str, &str); 13] = [
    ("address", r"((for \([^;]*;|while \() *\w+ *<)( *\w[^;]*;)", "$1=$3"),
    ("address", r"(for \([^;]*; *\w+ *)>= *0;", "$1>= -1;"),
    ("address", r"\b(ZFREE|TRY_FREE|BZFREE|luaM_free\w*) *\([^;]*\);", ";"),
    ("address", r"\b((ZFREE|TRY_FREE|BZFREE|luaM_free\w*) *\([^;]*\);)", "{ $1 $1 }"),
    ("address", r"(\w\[[a-z]\w*)\]", "$1 - 1]"),
    ("address", r"(\w\[[a-z]\w*)\]", "$1 + 1]"),
    ("address", r"\b(z?mem(cpy|set|zero|cmp) *\([^;]*)\);", "$1 + 1);"),
    ("address", r"sizeof *\([\w *]+\)", "($0 / 2)"),
    ("memory", r"(?m)^ +\w+->[\w.\[\]]+ *= [^;\n]*;$", ";"),
    ("memory", r"(?m)^ +\w+(\[\w+\])? *= [^;\n]*;$", ";"),
    ("memory", r"(?m)^( +(int|unsigned|size_t|uInt|Int32|lu_byte) \w+) = [^;\n]*;", "$1;"),
    ("memory", r"(for \(\w+ *= *)0;( *\w+ *<[^;]*;)", "${1}1;$2"),
    ("memory", r"\b(z?mem(cpy|set|zero) *\([^;]*)\);", "$1 - 1);"),
];

pub fn check(seed: u64) -> Checked {
    let program = Program::named(["zlib", "bzip2", "lua"][seed as usize % 3]);
    let (sanitizer, round) = (["address", "memory"][seed as usize / 3 % 2], seed as usize / 6);
    let level = Random(seed).pick(&["-O1", "-O2", "-O2", "-O3", "-Os", "-O2 -flto=thin"]);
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

    // The same order for every seed.
    let mut random = Random(0);
    (1..changes.len()).for_each(|index| changes.swap(index, random.below(index + 1)));
    let share = changes.chunks(CHANGES_FOR_A_SEED).nth(round).ok_or("earlier seeds have tried every change")?;

    let [plain_build, optimized_build] = [Build::new(program, unoptimized)?, Build::new(program, optimized)?];
    if plain_build.is_reported(0, &texts[0])? || optimized_build.is_reported(0, &texts[0])? {
        return Err(format!("{sanitizer} reports the unchanged program"));
    }
    let (mut reported, mut lost) = (0, Vec::new());
    for (file, range, replacement) in share {
        let mut mutant = texts[*file].clone();
        mutant.replace_range(range.clone(), replacement);
        if plain_build.is_reported(*file, &mutant)? {
            let line = texts[*file][..range.start].split('\n').count();
            let change = format!("{}:{line}: {replacement:?}", sources[*file].display());
            println!("{sanitizer} reports {change}");
            reported += 1;
            if !optimized_build.is_reported(*file, &mutant)? {
                lost.push(change);
            }
        }
    }
    match reported {
        0 => Err("no change drew a report at -O0".into()),
        _ if lost.is_empty() => Ok(()),
        _ => Err(format!("{} loses the bugs of\n{}", optimized_build.flags, lost.join("\n"))),
    }
}

struct Build<'p> {
    program: &'p Program,
    flags: String,
    sandbox: Sandbox,
    objects: Vec<String>,
}

impl<'p> Build<'p> {
    fn new(program: &'p Program, flags: String) -> Checked<Self> {
        let sandbox = Sandbox::default();
        Ok(Self { objects: program.compile(&sandbox, sancc(), &flags)?, program, flags, sandbox })
    }

    /// Runs the program with this text for one of its files.
    fn is_reported(&self, file: usize, text: &str) -> Checked<bool> {
        let Self { program, flags, sandbox, .. } = self;
        sandbox.write("mutant.c", text);
        let mut objects = self.objects.clone();
        objects[file] = "mutant.o".into();
        // A change may break a macro, or an `if` before an `else`.
        if sandbox.run(sancc(), program.compile_arguments(flags, "mutant.c".as_ref(), "mutant.o")).status == 1 {
            return Ok(false);
        }
        program.link(sandbox, sancc(), flags, &objects)?;
        // Many changes make an endless loop.
        let run = "ulimit -t 3; export {A,M}SAN_OPTIONS=symbolize=0:hard_rss_limit_mb=2000; timeout 60 ./program 1";
        Ok(sandbox.shell(run).stderr.contains("SUMMARY: "))
    }
}
