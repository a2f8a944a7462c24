//! Decides what is done with one source file, and where the results go.

use super::data::{Compilation, Destination, Rule, Task, Temporaries};
use crate::arguments::invocation::{Invocation, SavedIn, Stage};
use crate::options::{Language, Source};
use sancc_options::LtoMode;
use sancc_pipeline::Output;
use sancc_support::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub fn plan(source: &Source, invocation: &Invocation) -> Result<Compilation> {
    let destination = destination(source, invocation);
    let traced_as = match &destination {
        Destination::File(path) if path.as_os_str() != "-" => path.clone(),
        _ => named_with(source, "o"),
    };
    let saved_if = |is_made: bool, extension: &str| {
        let folder = match invocation.saved_temporaries? {
            SavedIn::OutputFolder => invocation.output.as_deref().and_then(Path::parent),
            SavedIn::WorkingFolder => None,
        };
        is_made.then(|| folder.unwrap_or(Path::new("")).join(named_with(source, extension)))
    };
    let saved = Temporaries {
        preprocessed: match source.language {
            Language::AssemblyWithPreprocessor => saved_if(true, "s"),
            language => saved_if(language == Language::C, "i"),
        },
        assembly: saved_if(invocation.stage >= Stage::Object, "s"),
        object: saved_if(invocation.stage == Stage::Link, "o"),
    };
    let rule = invocation.dependencies.enabled.then(|| rule(source, invocation));
    let task = task(source, invocation)?;
    let beside_output = |extension: &str| match (&destination, &invocation.output) {
        (Destination::Temporary(name), Some(output)) => {
            OsString::from_iter([output.as_os_str(), "-".as_ref(), name.with_extension(extension).as_os_str()]).into()
        }
        _ if traced_as.starts_with("/dev") => named_with(source, extension),
        _ => traced_as.with_extension(extension),
    };
    let is_native_object = task == Task::Compile(Output::Object) && invocation.codegen.lto == LtoMode::None;
    let split_debug = (invocation.splits_debug && is_native_object).then(|| beside_output("dwo"));
    let stack_usage = invocation.codegen.reports_stack_usage.then(|| beside_output("su"));
    let coverage_notes = invocation.codegen.gcov.is_enabled().then(|| match (&destination, &invocation.output) {
        (Destination::Temporary(_), None) => {
            OsString::from_iter(["a-".as_ref(), named_with(source, "gcno").as_os_str()]).into()
        }
        _ => beside_output("gcno"),
    });
    let coverage_notes = coverage_notes.map(|path: PathBuf| std::path::absolute(&path).unwrap_or(path));
    Ok(Compilation {
        source: source.clone(),
        task,
        destination,
        rule,
        saved,
        split_debug,
        stack_usage,
        coverage_notes,
        traced_as,
    })
}

/// The source's name in the current folder, with another extension.
fn named_with(source: &Source, extension: &str) -> PathBuf {
    Path::new(source.path.file_name().unwrap_or_default()).with_extension(extension)
}

fn task(source: &Source, invocation: &Invocation) -> Result<Task> {
    use Language::{Assembly, AssemblyWithPreprocessor, Header, Ir};
    Ok(match (source.language, invocation.stage, &invocation.thin_index) {
        (Assembly | AssemblyWithPreprocessor, Stage::Object | Stage::Link, _) => Task::Assemble,
        (Assembly, ..) | (Ir, Stage::Preprocess, _) => Task::OnlyRead,
        (Ir, Stage::Object | Stage::Link, Some(index)) => Task::CompileWithIndex(index.clone()),
        (Ir, _, Some(_)) => return Err("-fthinlto-index= makes only objects; use -c".into()),
        (_, Stage::CheckSyntax, _) => Task::Check,
        (_, Stage::Preprocess, _) | (AssemblyWithPreprocessor, ..) => Task::Preprocess,
        (Header, ..) => Task::Precompile,
        (_, Stage::Assembly, _) => Task::Compile(if invocation.emit_ir { Output::IrText } else { Output::Assembly }),
        (_, Stage::Object | Stage::Link, _) => Task::Compile(Output::Object),
    })
}

fn destination(source: &Source, invocation: &Invocation) -> Destination {
    let is_header = source.language == Language::Header;
    let usual = match invocation.stage {
        Stage::CheckSyntax => return Destination::Nowhere,
        Stage::Preprocess => "-".into(),
        _ if is_header => OsString::from_iter([source.path.as_os_str(), ".gch".as_ref()]).into(),
        Stage::Assembly => named_with(source, if invocation.emit_ir { "ll" } else { "s" }),
        Stage::Object => named_with(source, "o"),
        Stage::Link => return Destination::Temporary(named_with(source, "o")),
    };
    Destination::File(invocation.output.clone().unwrap_or(usual))
}

fn rule(source: &Source, invocation: &Invocation) -> Rule {
    let options = &invocation.dependencies;
    if options.replaces_output {
        return Rule { target: named_with(source, "o"), file: options.file.clone() };
    }
    let target = invocation.output.clone().unwrap_or_else(|| named_with(source, "o"));
    Rule { file: Some(options.file.clone().unwrap_or_else(|| target.with_extension("d"))), target }
}
