//! The entries of a compilation database, for `-MJ`. Each ends in a comma, so that a build can join the files.

use super::data::{Compilation, Destination};
use crate::arguments::invocation::Invocation;
use std::ffi::OsStr;

pub fn entries(invocation: &Invocation, compilations: &[Compilation]) -> String {
    let text = |word: &OsStr| word.to_string_lossy().into_owned();
    let directory = text(std::env::current_dir().unwrap_or_default().as_os_str());
    let program = text(std::env::current_exe().unwrap_or_else(|_| "sancc".into()).as_os_str());
    let entry = |compilation: &Compilation| {
        let file = text(compilation.source.path.as_os_str());
        let mut arguments = vec![program.clone(), format!("-x{}", compilation.source.language.name()), file.clone()];
        let mut entry = serde_json::json!({ "directory": directory, "file": file });
        if let Destination::File(path) | Destination::Temporary(path) = &compilation.destination {
            entry["output"] = text(path.as_os_str()).into();
            arguments.extend(["-o".into(), text(path.as_os_str())]);
        }
        arguments.extend(invocation.recorded_options.iter().map(|word| text(word)));
        entry["arguments"] = arguments.into();
        format!("{entry},\n")
    };
    compilations.iter().map(entry).collect()
}
