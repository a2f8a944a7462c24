//! The `sancc` command: reads the command line, compiles each input, and links.

mod arguments;
mod compile;
mod dependencies;
mod files;
mod frontend;
mod invocation;
mod link;
mod queries;
mod report;
mod threads;
mod toolchain;

use invocation::{Invocation, Item, Stage};
use report::Failure;
use std::process::ExitCode;
use toolchain::Toolchain;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Parsing and lowering recurse as deep as the nesting limits allow. Untouched stack costs no memory.
const STACK_SIZE: usize = 1 << 30;

fn main() -> ExitCode {
    threads::connect_to_jobserver();
    report::catch_internal_errors();
    let worker =
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| run().map_or_else(report::failure, |()| 0));
    let status = match worker {
        Ok(worker) => worker.join().unwrap_or(report::INTERNAL_ERROR_STATUS),
        Err(error) => report::failure(format!("cannot start a thread: {error}").into()),
    };
    threads::release();
    ExitCode::from(status)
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
                // The other inputs are still compiled, for their diagnostics.
                Err(failure) => failed = report::failure(failure) != 0,
            },
            Item::Linker(argument) => link_items.push(argument.clone()),
        }
    }
    match invocation.stage {
        _ if failed => Err(Failure::Reported),
        Stage::Link => link::link(link_items, &invocation, &toolchain, &mut scratch),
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
        if invocation.output.as_ref().is_some_and(|output| files::is_same_regular_file(path, output)) {
            return Err(format!("input file '{}' is the same as the output file", path.display()).into());
        }
    }
    for item in invocation.items.iter().filter(|_| invocation.stage != Stage::Link) {
        if let Item::Linker(link::Argument::File(path)) = item {
            report::warning(invocation, &format!("'{}': linker input unused, since nothing is linked", path.display()));
        }
    }
    Ok(())
}
