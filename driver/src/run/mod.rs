//! The third step: carries out a `Plan`. It knows neither the command line nor how the toolchain was found.

mod assembler;
mod cache;
mod compile;
mod coverage;
mod dependencies;
mod dictionary;
mod fake_frames;
mod frontend;
mod link;
mod own_c;
mod proved_faults;
mod reproducer;
mod timing;

use crate::linker::argument::Argument;
use crate::plan::data::{Build, LinkInput, Plan, Work};
use crate::system::files::{self, Scratch};
use crate::system::{report, threads};
use sancc_support::{Error, ErrorKind, Result};
use std::path::Path;

pub fn run(plan: Plan) -> Result<()> {
    report::print(&plan.preface);
    match plan.work {
        Work::Answer(text) => files::write(Path::new("-"), &text),
        Work::Build(work) => build(&work),
        Work::Refusal(error) => Err(error),
    }
}

fn build(build: &Build) -> Result<()> {
    threads::set_limit(build.settings.thread_limit);
    build.inputs.iter().for_each(|path| files::protect(path));
    build.outputs.iter().try_for_each(|path| files::refuse_input(path))?;

    if let (Some((path, entries)), false) = (&build.database, build.settings.dry_run) {
        files::write(path, entries.as_bytes())?;
    }

    let mut scratch = Scratch::default();
    let mut outputs = Vec::new();
    for compilation in &build.compilations {
        match compile::run(compilation, &build.settings, &mut scratch) {
            Ok(output) => outputs.push(output),
            Err(error) if error.kind() == ErrorKind::Fault => return Err(error),
            // The other inputs are still compiled, for their diagnostics.
            Err(error) => _ = report::error(&error),
        }
    }
    if outputs.len() < build.compilations.len() {
        return Err(Error::reported());
    }
    let Some(link) = &build.link else { return Ok(()) };
    let argument = |input: &LinkInput| match input {
        LinkInput::Given(argument) => argument.clone(),
        LinkInput::Compiled(position) => Argument::File(outputs[*position].clone()),
    };
    link::run(link, &Vec::from_iter(link.inputs.iter().map(argument)), &build.settings, &mut scratch)
}
