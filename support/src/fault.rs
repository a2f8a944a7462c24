//! Turns a panic into an error that says which pass was at work, at no cost until there is one.
//!
//! Code that finds the compiler at fault panics, whether by an assertion, the verifier or the encoder. Its message
//! is for whoever mends the compiler, so it is kept apart from the error that the user reads.

use crate::{Error, ErrorKind, Result};
use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

static SUSPECT: OnceLock<String> = OnceLock::new();
static DETAILS: OnceLock<String> = OnceLock::new();

/// While one lives, a panic is put down to the part that its function describes. The innermost wins.
pub struct Suspect<Describe: Fn() -> String>(pub Describe);

impl<Describe: Fn() -> String> Drop for Suspect<Describe> {
    #[inline]
    fn drop(&mut self) {
        if std::thread::panicking() {
            SUSPECT.get_or_init(&self.0);
        }
    }
}

/// From now on the first panic's message goes to `details`. It is also printed only if `RUST_BACKTRACE` asks.
pub fn keep_details() {
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = Backtrace::capture();
        DETAILS.get_or_init(|| format!("{panic}\n"));
        if backtrace.status() == BacktraceStatus::Captured {
            use std::io::Write;
            let _ = writeln!(std::io::stderr(), "{panic}\n{backtrace}");
        }
    }));
}

pub fn details() -> &'static str {
    DETAILS.get().map_or("", String::as_str)
}

/// Runs a step, such as "linking". A panic in it comes back as a `Fault`.
pub fn catch<T>(activity: impl FnOnce() -> String, step: impl FnOnce() -> Result<T>) -> Result<T> {
    // Nothing that the step may have left half changed is used again, except to be removed.
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| {
        let suspect = SUSPECT.get().map(|suspect| format!(", in {suspect}")).unwrap_or_default();
        Err(Error::new(ErrorKind::Fault, format!("while {}{suspect}", activity())))
    })
}
