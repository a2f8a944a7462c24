//! The driver: reads the command line, compiles each input, and links.

mod arguments;
mod clock;
mod compile;
mod dependencies;
mod fault;
mod files;
mod frontend;
mod invocation;
mod link;
mod queries;
mod report;
mod reproducer;
mod signals;
mod threads;
mod timing;
mod toolchain;

pub use arguments::{spellings as option_spellings, split_response_file};

use invocation::{Invocation, Item, Stage};
use report::Failure;
use std::ffi::OsString;
use std::process::ExitCode;
use toolchain::Toolchain;

/// Parsing and lowering recurse as deep as the nesting limits allow. Untouched stack costs no memory.
const STACK_SIZE: usize = 1 << 30;

pub fn main() -> ExitCode {
    threads::connect_to_jobserver();
    let status = supervise().unwrap_or_else(|error| {
        report::failure(
            format!("cannot start a thread with {STACK_SIZE} bytes of stack: {}", files::describe(&error)).into(),
        )
    });
    threads::release();
    ExitCode::from(status)
}

/// Reads a command line and gives the pipeline that it asks for, without compiling anything.
pub fn describe_pipeline(arguments: Vec<OsString>) -> Result<String, String> {
    let invocation = arguments::parse(arguments.into_iter())?;
    sancc_source::Diagnostics::new(&invocation.frontend.diagnostics);
    sancc_pipeline::describe(&invocation.codegen)
}

/// The work runs on a thread with a large stack, while this one waits for signals.
fn supervise() -> std::io::Result<u8> {
    let mut signals = signals::catch()?;
    let handle = signals.handle();
    let worker = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let status = std::panic::catch_unwind(|| run().map_or_else(report::failure, |()| 0));
        handle.close();
        status.unwrap_or(fault::STATUS)
    })?;
    signals::clean_up_on(&mut signals, threads::release);
    Ok(worker.join().unwrap_or(fault::STATUS))
}

fn run() -> Result<(), Failure> {
    let mut invocation = arguments::parse(std::env::args_os().skip(1))?;
    let toolchain = Toolchain::new(&invocation.toolchain);
    toolchain.add_include_directories(&mut invocation);
    threads::set_limit(invocation.jobs.or(invocation.link.lto.jobs));
    if queries::answer(&invocation, &toolchain)? {
        return Ok(());
    }
    check_inputs(&invocation)?;

    let mut scratch = files::Scratch::default();
    let mut link_items = Vec::new();
    let mut failed = false;
    for item in &invocation.items {
        match item {
            Item::Source(source) => match compile::source(source, &invocation, &mut scratch) {
                Ok(object) => link_items.extend(object.map(link::Argument::File)),
                Err(Failure::Internal) => return Err(Failure::Internal),
                // The other inputs are still compiled, for their diagnostics.
                Err(failure) => failed = report::failure(failure) != 0,
            },
            Item::Linker(argument) => link_items.push(argument.clone()),
        }
    }
    match invocation.stage {
        _ if failed => Err(Failure::Reported),
        // Headers alone are precompiled, and leave nothing to link.
        Stage::Link if link_items.is_empty() => Ok(()),
        Stage::Link => link::link(&link_items, &invocation, &toolchain, &mut scratch),
        _ => Ok(()),
    }
}

fn check_inputs(invocation: &Invocation) -> Result<(), Failure> {
    let sources = invocation.items.iter().filter(|item| matches!(item, Item::Source(_))).count();
    if invocation.items.is_empty() {
        return Err("no input files".into());
    }
    if sources > 1 && invocation.output.is_some() && !matches!(invocation.stage, Stage::Link | Stage::CheckSyntax) {
        return Err("cannot specify -o when generating multiple output files".into());
    }
    for path in invocation.items.iter().filter_map(Item::path).filter(|path| path.as_os_str() != "-") {
        if !path.exists() {
            return Err(format!("no such file or directory: '{}'", path.display()).into());
        }
        files::protect(path);
    }
    let for_linker = |item: &Item| if let Item::Linker(argument) = item { Some(argument.clone()) } else { None };
    let for_linker: Vec<link::Argument> = invocation.items.iter().filter_map(for_linker).collect();
    link::named_files(&for_linker)
        .into_iter()
        .flatten()
        .chain(invocation.thin_index.as_deref())
        .for_each(files::protect);
    invocation.output.iter().chain(&invocation.dependencies.file).try_for_each(|path| files::refuse_input(path))?;
    for item in invocation.items.iter().filter(|_| invocation.stage != Stage::Link) {
        if let Item::Linker(link::Argument::File(path)) = item {
            report::unused(invocation, &format!("'{}': linker input unused, since nothing is linked", path.display()))?;
        }
    }
    Ok(())
}
