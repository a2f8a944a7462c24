//! Saves what repeats a fault: a folder with the inputs, and a response file of the options that still matter.

use crate::arguments::response_file_of;
use crate::files;
use crate::frontend::{self, Goal, Input, Product};
use crate::invocation::{Invocation, Language, Source};
use crate::link::{Argument, named_files};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

struct Reproducer {
    folder: TempDir,
    words: Vec<OsString>,
}

impl Reproducer {
    fn new(invocation: &Invocation) -> Result<Self, String> {
        let folder = TempDir::with_prefix("sancc-fault-").map_err(|error| error.to_string())?;
        let mut reproducer = Self { folder, words: Vec::new() };
        for option in &invocation.reproducing_options {
            let mut parts = option.as_bytes().splitn(2, |&byte| byte == b'=');
            let names_list =
                parts.next().is_some_and(|name| name.starts_with(b"-fsanitize") && name.ends_with(b"list"));
            reproducer.add(option, parts.next().filter(|_| names_list).map(|path| OsStr::from_bytes(path).as_ref()))?;
        }
        Ok(reproducer)
    }

    /// If the word ends in the path of a file, it gets the name of a copy in its place.
    fn add(&mut self, word: &OsStr, file: Option<&Path>) -> Result<(), String> {
        let mut word = word.as_bytes().to_vec();
        if let Some(file) = file {
            let mut name = OsString::from(format!("{}-", self.words.len()));
            name.push(file.file_name().unwrap_or_default());
            files::write(&self.folder.path().join(&name), &files::read(file)?)?;
            word.splice(word.len() - file.as_os_str().len().., name.into_vec());
        }
        self.words.push(OsString::from_vec(word));
        Ok(())
    }

    fn keep(self) -> Result<PathBuf, String> {
        files::write(&self.folder.path().join("arguments"), &response_file_of(self.words.iter().map(AsRef::as_ref)))?;
        Ok(self.folder.keep())
    }
}

/// The input is saved preprocessed, if that still works.
pub fn of_compilation(source: &Source, invocation: &Invocation) -> Result<PathBuf, String> {
    let contents = files::read(&source.path)?;
    let preprocessed = catch_unwind(AssertUnwindSafe(|| preprocess(source, contents.clone(), invocation)));
    let (language, contents) = preprocessed.ok().flatten().unwrap_or((source.language, contents));
    let (name, mut reproducer) = (format!("input.{}", language.extension()), Reproducer::new(invocation)?);
    files::write(&reproducer.folder.path().join(&name), &contents)?;
    reproducer.words.extend(["-c".into(), name.into()]);
    reproducer.keep()
}

/// The libraries that `-l` names are not copied, but searched for where they were.
pub fn of_link(arguments: &[Argument], invocation: &Invocation) -> Result<PathBuf, String> {
    let mut reproducer = Reproducer::new(invocation)?;
    reproducer.words.extend(invocation.link.lto.level_option().map(OsString::from));
    for directory in invocation.link.search_directories.iter().flat_map(std::path::absolute) {
        reproducer.words.extend(["-L".into(), directory.into()]);
    }
    for (argument, file) in arguments.iter().zip(named_files(arguments)) {
        let (option, word) = match argument {
            Argument::File(path) => (None, path.as_os_str()),
            Argument::Library(name) => (Some("-l"), name.as_os_str()),
            Argument::Other(word) => (Some("-Xlinker"), word.as_os_str()),
        };
        reproducer.words.extend(option.map(OsString::from));
        reproducer.add(word, file)?;
    }
    reproducer.keep()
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
