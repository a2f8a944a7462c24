//! Decides how many threads to use. Under `make -jN`, each one beyond the first takes a jobserver token.

use jobserver::{Acquired, Client, FromEnvErrorKind};
use std::sync::{Mutex, OnceLock};

enum Jobs {
    Unlimited,
    /// make runs one job at a time, or has kept its tokens from this one.
    One,
    Shared(Client),
}

static JOBS: OnceLock<Jobs> = OnceLock::new();
static LIMIT: OnceLock<usize> = OnceLock::new();
static TOKENS: Mutex<Vec<Acquired>> = Mutex::new(Vec::new());

#[allow(unsafe_code)]
pub fn connect_to_jobserver() {
    // SAFETY: the client takes over descriptors that the environment names. `main` calls this first, before any
    // file is opened that could have one of their numbers, and the client checks that they are pipes.
    let found = unsafe { Client::from_env_ext(true) };
    // Variables follow `--`, and their values are not options.
    let is_serial = |flags: &str| flags.split(' ').take_while(|&word| word != "--").any(|word| word == "-j1");
    JOBS.get_or_init(|| match found.client {
        Ok(client) => Jobs::Shared(client),
        Err(error) if !matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => Jobs::One,
        Err(_) if found.var.is_some_and(|(_, flags)| is_serial(&flags.to_string_lossy())) => Jobs::One,
        Err(_) => Jobs::Unlimited,
    });
}

/// What `ulimit -v` allows.
fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

/// Under `ulimit -v`, the stacks take only a part of what it allows, and the limits on nesting shrink with them.
/// Gives the size for the first thread's.
pub fn fit_stacks(wanted: usize) -> usize {
    let divisor = address_space()
        .map_or(1, |bytes| (4 * wanted as u64).div_ceil(bytes.max(1)).next_power_of_two().min(64) as u32);
    sancc_source::limits::shrink_stack(divisor);
    sancc_support::parallel::shrink_stacks(divisor);
    wanted / divisor as usize
}

pub fn set_limit(limit: Option<usize>) {
    if let Some(limit) = limit {
        LIMIT.get_or_init(|| limit);
    }
    sancc_support::parallel::set_thread_source(count);
}

/// The threads beyond the first may reserve a quarter of the address space.
fn most_that_fit() -> usize {
    // Besides its stack, each takes a region of our allocator's and an arena of the C library's.
    const HEAPS: usize = (32 + 64) << 20;
    address_space().map_or(usize::MAX, |bytes| 1 + bytes as usize / 4 / (sancc_support::parallel::stack_size() + HEAPS))
}

fn count() -> usize {
    let wanted = LIMIT.get().copied().unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let wanted = wanted.min(most_that_fit());
    if wanted > 1 && !matches!(JOBS.get(), Some(Jobs::One)) {
        super::signals::watch();
    }
    match (JOBS.get(), TOKENS.lock()) {
        (Some(Jobs::One), _) => 1,
        (Some(Jobs::Shared(jobserver)), Ok(mut tokens)) => {
            tokens.extend((1..wanted).map_while(|_| jobserver.try_acquire().ok().flatten()));
            tokens.len() + 1
        }
        _ => wanted,
    }
}

/// Gives the tokens back.
pub fn release() {
    if let Ok(mut tokens) = TOKENS.lock() {
        tokens.clear();
    }
}
