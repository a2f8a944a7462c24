//! Runs the target that `$SANCC_FUZZ_TARGET` names under libFuzzer, in the folder that `tests/fuzz/run` made for it.
//!
//! A panic does not end the run: the shortest input for each place that panics is kept in `findings/`.

#![no_main]

use sancc_fuzz::{TARGETS, Target};
use std::path::Path;
use std::sync::{LazyLock, Mutex};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("SANCC_FUZZ_TARGET").unwrap_or_default();
    let names = || TARGETS.map(|target| target.name).join(", ");
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| panic!("the targets are {}", names()))
});

/// The place and the message of the last panic.
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

fn start() {
    if Path::new("corpus").read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        for (number, seed) in (TARGET.seeds)().iter().enumerate() {
            std::fs::write(format!("corpus/seed-{number}"), seed).expect("the corpus is writable");
        }
    }
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!("{}-{}", place.file().replace('/', "-"), place.line()));
        *LAST_PANIC.lock().expect("no panic holds it") = (place.unwrap_or_default(), panic.to_string());
    }));
}

fn run(input: &[u8]) {
    if std::panic::catch_unwind(|| (TARGET.run)(input)).is_err() {
        let (place, message) = &*LAST_PANIC.lock().expect("no panic holds it");
        let path = Path::new("findings").join(place.trim_start_matches('-'));
        if !path.exists() {
            eprintln!("FINDING: {message}");
        }
        if path.metadata().ok().is_none_or(|known| known.len() > input.len() as u64) {
            std::fs::write(path, input).expect("the folder is writable");
        }
    }
}

libfuzzer_sys::fuzz_target!(init: start(), |input: &[u8]| run(input));
