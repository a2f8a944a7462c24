//! Reports a panic as an internal error: what was being done, in which pass, and how to repeat it.

use crate::invocation::{Invocation, Source};
use crate::report::{self, Failure};
use crate::{link, reproducer};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub const STATUS: u8 = 70;

pub enum Work<'w> {
    Compiling(&'w Source),
    Linking(&'w [link::Argument]),
}

/// Runs a step of the compilation. A panic in it comes back as `Failure::Internal`.
pub fn guard<T>(work: Work, invocation: &Invocation, step: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    // Nothing that the step may have left half changed is used again, except to be removed.
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| {
        let place = sancc_support::fault::place().map(|place| format!(", in {place}")).unwrap_or_default();
        let (activity, saved) = match work {
            Work::Compiling(source) => {
                (format!("compiling '{}'", source.path.display()), reproducer::of_compilation(source, invocation))
            }
            Work::Linking(arguments) => ("linking".into(), reproducer::of_link(arguments, invocation)),
        };
        let note = match saved {
            Ok(folder) => format!("to repeat it, run 'sancc @arguments' in {}", folder.display()),
            Err(problem) => format!("no reproducer was saved: {problem}"),
        };
        report::print(&format!("sancc: internal error while {activity}{place}. This is a fault in sancc.\n"));
        report::print(&format!("sancc: note: {note}\n"));
        Err(Failure::Internal)
    })
}
