//! The second step: turns an `Invocation` into a `Plan`. It looks at what is installed, and changes nothing.

mod assembler;
mod compilation;
mod coverage;
mod darwin;
pub mod data;
mod database;
mod fuzzers;
mod link;
mod linker_choice;
mod own_sanitizers;
mod queries;
mod runtime_arguments;
mod runtimes;
mod toolchain;

use crate::arguments::invocation::{Invocation, Item, Stage};
use crate::linker::argument::Argument;
use crate::linker::words;
use data::{Build, Plan, Settings, Work};
use sancc_source::{Diagnostics, Severity, Warning};
use sancc_support::{Result, error};
use std::path::{Path, PathBuf};
use toolchain::Toolchain;

pub fn make(mut invocation: Invocation) -> Plan {
    let toolchain = Toolchain::new(&invocation.toolchain);
    toolchain.add_include_directories(&mut invocation);
    let gcov = &mut invocation.codegen.gcov;
    if gcov.is_enabled() {
        gcov.version = coverage::gcov_version(&toolchain).unwrap_or(gcov.version);
    }
    if let Some(query) = invocation.queries.first() {
        let work = queries::answer(query, &invocation, &toolchain).map_or_else(Work::Refusal, Work::Answer);
        return Plan { preface: String::new(), work };
    }
    let mut preface = queries::introduction(&invocation);
    if invocation.verbose && invocation.items.is_empty() {
        return Plan { preface, work: Work::Answer(Vec::new()) };
    }
    let work = build(invocation, &toolchain, &mut preface).map(Box::new).map_or_else(Work::Refusal, Work::Build);
    Plan { preface, work }
}

fn build(invocation: Invocation, toolchain: &Toolchain, preface: &mut String) -> Result<Build> {
    let sources = invocation.items.iter().filter_map(Item::source);
    if invocation.items.is_empty() {
        return Err("no input files".into());
    }
    let has_one_output = matches!(invocation.stage, Stage::Link | Stage::CheckSyntax) || sources.clone().count() <= 1;
    if invocation.output.is_some() && !has_one_output {
        return Err("cannot specify -o when generating multiple output files".into());
    }
    let inputs = named_inputs(&invocation)?;
    let outputs = [&invocation.output, &invocation.dependencies.file, &invocation.database, &invocation.dictionary];
    let outputs = outputs.into_iter().flatten().cloned().collect();
    for flag in &invocation.ignored_optimizations {
        let text = format!("optimization flag '{flag}' is not supported");
        *preface += &warn(&invocation, Warning::IgnoredOptimizationArgument, &text)?;
    }
    if let Some(text) = &invocation.overridden {
        *preface += &warn(&invocation, Warning::OverridingOption, text)?;
    }
    let compilations: Vec<_> = sources.map(|source| compilation::plan(source, &invocation)).collect::<Result<_>>()?;
    let link = if invocation.stage == Stage::Link {
        link::plan(&invocation, &compilations, toolchain)?
    } else {
        *preface += &warn_of_linker_inputs(&invocation)?;
        None
    };
    let database = invocation.database.clone().map(|path| (path, database::entries(&invocation, &compilations)));
    let needs_assembler =
        invocation.external_assembler && invocation.stage >= Stage::Object && !compilations.is_empty();
    let settings = Settings {
        assembler: needs_assembler.then(|| assembler::plan(&invocation, toolchain)).transpose()?,
        reproducers: invocation.reproducers,
        thread_limit: invocation.jobs.or(invocation.link.lto.jobs),
        frontend: invocation.frontend,
        codegen: invocation.codegen,
        dependencies: invocation.dependencies,
        dictionary: invocation.dictionary,
        cache: invocation.cache,
        lto: invocation.link.lto,
        timing: invocation.timing,
        verbose: invocation.verbose,
        dry_run: invocation.dry_run,
        reproducing_options: invocation.reproducing_options,
    };
    Ok(Build { settings, inputs, outputs, compilations, link, database })
}

fn named_inputs(invocation: &Invocation) -> Result<Vec<PathBuf>> {
    let given = invocation.items.iter().filter_map(Item::path).filter(|path| path.as_os_str() != "-");
    if let Some(missing) = given.clone().find(|path| !path.exists()) {
        return Err(error!("no such file or directory: '{}'", missing.display()));
    }
    let for_linker: Vec<Argument> = invocation.items.iter().filter_map(Item::linker_argument).cloned().collect();
    let in_options =
        words::named_files(&for_linker, words::Dialect::of(invocation.codegen.target.machine)).into_iter().flatten();
    Ok(given.chain(in_options).chain(invocation.thin_index.as_deref()).map(Path::to_owned).collect())
}

/// They have no use when nothing is linked. The `-W` flags say how much that matters.
fn warn_of_linker_inputs(invocation: &Invocation) -> Result<String> {
    let mut warnings = String::new();
    for argument in invocation.items.iter().filter_map(Item::linker_argument) {
        let Argument::File(path) = argument else { continue };
        let text = format!("'{}': linker input unused, since nothing is linked", path.display());
        warnings += &warn(invocation, Warning::UnusedCommandLineArgument, &text)?;
    }
    Ok(warnings)
}

/// The line to print, if any.
fn warn(invocation: &Invocation, warning: Warning, text: &str) -> Result<String> {
    match Diagnostics::new(&invocation.frontend.diagnostics).severity_on_command_line(warning) {
        Some(Severity::Warning) => Ok(format!("sancc: warning: {text} [-W{}]\n", warning.name())),
        Some(_) => Err(error!("{text} [-Werror,-W{}]", warning.name())),
        None => Ok(String::new()),
    }
}
