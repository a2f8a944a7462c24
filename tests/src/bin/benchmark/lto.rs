//! What ThinLTO costs and gains: a clean build, a relink after an edit, and the two phases of instrumentation.

use crate::Choices;
use crate::measure::{measure, start_table, words};
use crate::programs::{Contender, compare};
use sancc_tests::programs::Program;
use sancc_tests::{CLANG, Checked, Sandbox, sancc};

const THIN: &str = "-O2 -flto=thin";

/// A program, and in one of its files a change to a function that is too large to import.
const EDITS: [(&str, &str, &str, &str); 2] = [
    ("lua", "lstrlib.c", "luaL_argcheck(L, c <= (lua_Unsigned)UCHAR_MAX,", "luaL_argcheck(L, c <= 254,"),
    ("zlib", "inflate.c", "len > 15", "len > 16"),
];

pub fn run(choices: &Choices) -> Checked {
    let edited = || choices.programs().filter(|program| EDITS.iter().any(|edit| edit.0 == program.name));
    let compilers = [
        Contender { label: CLANG, compiler: CLANG, flags: THIN },
        Contender { label: "sancc", compiler: sancc(), flags: THIN },
    ];
    compare(&format!("A clean build with `{THIN}`"), edited(), &compilers)?;

    start_table("Links with a cache", &["Program", "Link", "Back ends run", "CPU s"]);
    for (name, file, before, after) in EDITS.into_iter().filter(|edit| edited().any(|each| each.name == edit.0)) {
        relink(Program::named(name), file, before, after)?;
    }

    let modes = ["-O2", THIN].map(|flags| Contender { label: flags, compiler: sancc(), flags });
    compare("sancc with and without LTO", choices.programs(), &modes)
}

fn relink(program: &Program, file: &str, before: &str, after: &str) -> Checked {
    let sandbox = Sandbox::default();
    let objects = program.compile(&sandbox, sancc(), THIN)?;
    sandbox.run(sancc(), program.compile_arguments(THIN, &program.workload(), "workload.o")).succeeded()?;
    let command = words(&format!("{THIN} -Wl,--thinlto-cache-dir=cache workload.o {} -lm", objects.join(" ")));
    // Each back end that runs adds one entry to the cache.
    let entries = || sandbox.path("cache").read_dir().map_or(0, Iterator::count);
    let link = |label: &str| -> Checked {
        let (earlier, (seconds, _)) = (entries(), measure(&sandbox, sancc(), &command)?);
        println!("| {} | {label} | {} | {seconds:.3} |", program.name, entries() - earlier);
        Ok(())
    };

    let sources = program.sources();
    let position = sources.iter().position(|source| source.ends_with(file)).ok_or("the program lacks the file")?;
    let text = std::fs::read_to_string(&sources[position]).map_err(|error| error.to_string())?;
    if !text.contains(before) {
        return Err(format!("{file} does not say '{before}'"));
    }
    for (text, label) in [(text.clone(), "first"), (text.replacen(before, after, 1), "after an edit")] {
        sandbox.write(file, text);
        sandbox.run(sancc(), program.compile_arguments(THIN, file.as_ref(), &objects[position])).succeeded()?;
        link(label)?;
    }
    Ok(())
}

pub fn compare_phases(choices: &Choices) -> Checked {
    for sanitizer in choices.flags_or(&["-fsanitize=address", "-fsanitize=memory"]) {
        let phases =
            ["prelink", "postlink"].map(|phase| (phase, format!("{THIN} {sanitizer} -fsanitize-lto-phase={phase}")));
        let contenders = phases.each_ref().map(|(label, flags)| Contender { label, compiler: sancc(), flags });
        compare(&format!("`{THIN} {sanitizer}`"), choices.programs(), &contenders)?;
    }
    Ok(())
}
