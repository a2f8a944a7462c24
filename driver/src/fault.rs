//! Reports a panic as an internal error: what was being done, in which pass, and how to repeat it.

use crate::arguments::response_file_of;
use crate::files;
use crate::frontend::{self, Goal, Input, Product};
use crate::invocation::{Invocation, Language, Source};
use crate::report::{self, Failure};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

pub const STATUS: u8 = 70;

/// Runs a step of the compilation. A panic in it comes back as `Failure::Internal`.
pub fn guard<T>(
    source: Option<&Source>,
    invocation: &Invocation,
    step: impl FnOnce() -> Result<T, Failure>,
) -> Result<T, Failure> {
    // Nothing that the step may have left half changed is used again, except to be removed.
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| {
        let activity = source.map_or("linking".into(), |source| format!("compiling '{}'", source.path.display()));
        let place = sancc_ir::fault::place().map(|place| format!(", in {place}")).unwrap_or_default();
        let mut text = format!("sancc: internal error while {activity}{place}. This is a fault in sancc.\n");
        match source.map(|source| save_reproducer(source, invocation)) {
            Some(Ok(folder)) => {
                text += &format!("sancc: note: to repeat it, run 'sancc @arguments' in {}\n", folder.display())
            }
            Some(Err(problem)) => text += &format!("sancc: note: no reproducer was saved: {problem}\n"),
            None => {}
        }
        report::print(&text);
        Err(Failure::Internal)
    })
}

/// Makes a folder that holds the input, preprocessed if that still works, and the options that matter after that.
fn save_reproducer(source: &Source, invocation: &Invocation) -> Result<PathBuf, String> {
    let contents = files::read(&source.path)?;
    let preprocessed = catch_unwind(AssertUnwindSafe(|| preprocess(source, contents.clone(), invocation)));
    let (language, contents) = preprocessed.ok().flatten().unwrap_or((source.language, contents));
    let name = format!("input.{}", language.extension());
    let words = invocation.reproducing_options.iter().map(AsRef::as_ref);
    let arguments = response_file_of(words.chain(["-c".as_ref(), name.as_ref()]));
    let folder = tempfile::TempDir::with_prefix("sancc-fault-").map_err(|error| error.to_string())?;
    files::write(&folder.path().join(name), &contents)?;
    files::write(&folder.path().join("arguments"), &arguments)?;
    Ok(folder.keep())
}

fn preprocess(source: &Source, contents: Vec<u8>, invocation: &Invocation) -> Option<(Language, Vec<u8>)> {
    let language = match source.language {
        Language::C | Language::Header => Language::Preprocessed,
        Language::AssemblyWithPreprocessor => Language::Assembly,
        _ => return None,
    };
    let mut options = invocation.frontend.clone();
    options.preprocessor.assembly = language == Language::Assembly;
    options.diagnostics.suppress_warnings = true;
    let input = Input { path: Path::to_owned(&source.path), contents };
    match frontend::run(input, Goal::Preprocess, &options, &invocation.codegen)?.0 {
        Product::Text(text) => Some((language, text)),
        _ => None,
    }
}
