//! Runs a command with the cache and without.

use sancc_tests::{Checked, Outcome, Sandbox, sancc};

/// What the stages had to do, summed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub missed: usize,
    pub functions: usize,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        *self = Self { missed: self.missed + other.missed, functions: self.functions + other.functions };
    }
}

/// Requires the same status, messages and `output` either way. A command that fails gives no work.
pub fn both_ways(sandbox: &Sandbox, arguments: &str, output: &str) -> Checked<Option<Work>> {
    let run = |folder: &str| {
        let _ = std::fs::remove_file(sandbox.path(output));
        let cache = format!("-fcache-dir={folder}");
        let outcome = sandbox.run(sancc(), arguments.split_whitespace().chain(["-v", &cache, "-o", output]));
        (outcome, sandbox.read(output).ok())
    };
    let ((cached, bytes), (plain, expected)) = (run("cache"), run(""));
    // The linker's command names temporary files.
    let messages = |outcome: &Outcome| {
        let is_message = |line: &&str| !line.starts_with("function cache: ") && !line.contains("/sancc-");
        Vec::from_iter(outcome.stderr.lines().filter(is_message).map(String::from))
    };
    if plain.status > 1 || (cached.status, messages(&cached)) != (plain.status, messages(&plain)) {
        return cached.fail(&format!("without the cache the status is {}, after\n{}", plain.status, plain.stderr));
    }
    if bytes != expected {
        return cached.fail("the output differs from that without the cache");
    }
    let mut work = Work::default();
    for line in cached.stderr.lines().filter(|line| line.starts_with("function cache: ")) {
        let counts = Vec::from_iter(line.split([' ', ':']).filter_map(|word| word.parse().ok()));
        work += Work { missed: counts[0], functions: counts[1] };
    }
    Ok((plain.status == 0).then_some(work))
}

pub fn both_ways_succeed(sandbox: &Sandbox, arguments: &str, output: &str) -> Checked<Work> {
    let explain = || sandbox.run(sancc(), arguments.split_whitespace().chain(["-o", output])).fail("it must succeed");
    both_ways(sandbox, arguments, output)?.map_or_else(explain, Ok)
}
