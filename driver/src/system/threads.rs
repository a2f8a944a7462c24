//! Decides how many threads to use. Under `make -jN`, each one beyond the first takes a jobserver token.

use jobserver::{Acquired, Client};
use std::sync::{Mutex, OnceLock};

static JOBSERVER: OnceLock<Option<Client>> = OnceLock::new();
static LIMIT: OnceLock<usize> = OnceLock::new();
static TOKENS: Mutex<Vec<Acquired>> = Mutex::new(Vec::new());

#[allow(unsafe_code)]
pub fn connect_to_jobserver() {
    // SAFETY: the client takes over descriptors that the environment names. `main` calls this first, before any
    // file is opened that could have one of their numbers, and the client checks that they are pipes.
    JOBSERVER.get_or_init(|| unsafe { Client::from_env_ext(true) }.client.ok());
}

pub fn set_limit(limit: Option<usize>) {
    if let Some(limit) = limit {
        LIMIT.get_or_init(|| limit);
    }
    sancc_support::parallel::set_thread_source(count);
}

fn count() -> usize {
    let wanted = LIMIT.get().copied().unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    match (JOBSERVER.get(), TOKENS.lock()) {
        (Some(Some(jobserver)), Ok(mut tokens)) => {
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
