//! The driver, in three steps that do not look back: `arguments` reads the command line, `plan` decides every job,
//! and `run` carries them out. `linker`, `options` and `system` serve all three.

mod arguments;
mod linker;
mod options;
mod plan;
mod run;
mod system;

pub use arguments::spellings as option_spellings;
pub use system::quoting::split_response_file;

use sancc_support::{Error, ErrorKind, Result, error, fault};
use std::ffi::OsString;
use std::process::ExitCode;
use system::{files, report, signals, stack, threads};

/// Parsing and lowering recurse as deep as the nesting limits allow. Untouched stack costs no memory.
const STACK_SIZE: usize = 1 << 30;

pub fn main() -> ExitCode {
    threads::connect_to_jobserver();
    fault::keep_details();
    signals::before_dying(threads::release);
    let stack_size = threads::fit_stacks(STACK_SIZE);
    signals::survive_size_limit();
    let run = || {
        fault::catch(|| "running the command".to_owned(), work)
            .map_or_else(|error| report::error(&with_advice(error)), |()| 0)
    };
    let status = match stack::run_on_new(stack_size, run) {
        Ok(status) => status.unwrap_or(report::FAULT_STATUS),
        Err(error) => report::error(&error!("cannot have {stack_size} bytes of stack: {}", files::describe(&error))),
    };
    signals::stop_watching();
    threads::release();
    ExitCode::from(status)
}

/// Reads a command line and gives the pipeline that it asks for, without compiling anything.
pub fn describe_pipeline(arguments: Vec<OsString>) -> Result<String> {
    let invocation = arguments::parse(arguments.into_iter())?;
    sancc_source::Diagnostics::new(&invocation.frontend.diagnostics);
    sancc_pipeline::describe(&invocation.codegen)
}

fn work() -> Result<()> {
    let invocation = arguments::parse(std::env::args_os().skip(1))?;
    let plan = plan::make(invocation);
    run::run(plan)
}

/// A fault outside any compilation or link depends on the command alone, so that is its reproducer.
fn with_advice(error: Error) -> Error {
    if error.kind() != ErrorKind::Fault || !error.notes().is_empty() {
        return error;
    }
    error.with_note("to repeat it with the details, run the same command with RUST_BACKTRACE=1")
}
