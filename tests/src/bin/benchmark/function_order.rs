//! Rewrites `driver/function-order.txt`: the functions that common compilations run, those that all of them need first.

use crate::Choices;
use crate::measure::words;
use sancc_tests::programs::Program;
use sancc_tests::{Checked, Sandbox, repository, sancc};
use std::collections::BTreeSet;

const FLAGS: [&str; 5] =
    ["-O0", "-O0 -g -Wall -Wextra -MD", "-O2", "-O2 -g", "-O2 -g -fsanitize=address,fuzzer-no-link"];

/// A symbol without the hash that changes from build to build. Only plain names can stand in a linker script.
fn stem(line: &str) -> Option<&str> {
    let (_, name) = line.strip_prefix('c').unwrap_or(line).strip_prefix("fn=")?.split_once(' ')?;
    let name = name.split(['\'', '@']).next()?.split(".llvm.").next()?;
    let has_hash = name.starts_with("_ZN") && name.len() > 20 && name[name.len() - 20..].starts_with("17h");
    has_hash.then(|| &name[..name.len() - 17])
}

pub fn run(_: &Choices) -> Checked {
    let sandbox = Sandbox::with_files(&[("hello.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n")]);
    let mut commands = vec![words("--version"), words("-c hello.c")];
    for (flags, program) in
        FLAGS.into_iter().flat_map(|flags| ["lua", "zlib"].map(|name| (flags, Program::named(name))))
    {
        let arguments =
            program.sources().into_iter().step_by(5).map(|source| program.compile_arguments(flags, &source, "a.o"));
        commands.extend(arguments.map(|words| words.into_iter().filter(|word| word != "-w").collect()));
    }
    let (mut known, mut text) = (BTreeSet::new(), String::new());
    for arguments in &commands {
        let start = ["--tool=callgrind", "--demangle=no", "--callgrind-out-file=profile", sancc()];
        sandbox.run("valgrind", start.into_iter().chain(arguments.iter().map(String::as_str))).succeeded()?;
        let profile = String::from_utf8_lossy(&sandbox.read("profile")?).into_owned();
        let names = BTreeSet::from_iter(profile.lines().filter_map(stem));
        text.extend(names.into_iter().filter(|&name| known.insert(name.to_owned())).map(|name| format!("{name}\n")));
    }
    println!("{} functions", known.len());
    std::fs::write(repository().join("driver/function-order.txt"), text).map_err(|error| error.to_string())
}
