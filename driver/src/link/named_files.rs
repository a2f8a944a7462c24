//! Finds the files that a link reads by name, including those that the linker's own options name.

use super::Argument;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Without their dashes.
const READING_OPTIONS: [&[u8]; 7] = [
    b"T",
    b"script",
    b"version-script",
    b"dynamic-list",
    b"just-symbols",
    b"retain-symbols-file",
    b"symbol-ordering-file",
];

fn is_reading_option(word: &[u8]) -> bool {
    let name = word.strip_prefix(b"--").or(word.strip_prefix(b"-"));
    name.is_some_and(|name| READING_OPTIONS.contains(&name))
}

fn file_in<'w>(word: &'w [u8], previous: &[u8]) -> Option<&'w [u8]> {
    match word {
        _ if is_reading_option(previous) => Some(word),
        [b'@', path @ ..] | [b'-', b'T', path @ ..] => Some(path),
        [b'-', ..] => {
            let equals = word.iter().position(|&byte| byte == b'=')?;
            is_reading_option(&word[..equals]).then(|| &word[equals + 1..])
        }
        _ => (word.ends_with(b".o") || word.ends_with(b".a")).then_some(word),
    }
}

/// For each argument, the file that it names, if any. The path is the end of the argument's text.
pub fn named_files<'a>(arguments: impl IntoIterator<Item = &'a Argument>) -> impl Iterator<Item = Option<&'a Path>> {
    let mut previous: &[u8] = b"";
    arguments.into_iter().map(move |argument| {
        let earlier = std::mem::take(&mut previous);
        match argument {
            Argument::File(path) => Some(path.as_path()),
            Argument::Library(_) => None,
            Argument::Other(word) => {
                previous = word.as_bytes();
                file_in(previous, earlier).map(|path| Path::new(OsStr::from_bytes(path))).filter(|path| path.is_file())
            }
        }
    })
}
