//! Expands `@file` arguments, with gcc's quoting rules.

use crate::files;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

/// As in gcc. It also ends a file that names itself.
const FILE_LIMIT: usize = 2000;

pub fn expand(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, String> {
    let mut pending: Vec<OsString> = arguments.collect();
    pending.reverse();
    let (mut expanded, mut files_read) = (Vec::new(), 0);
    while let Some(argument) = pending.pop() {
        // An argument that names no file stays as it is: it may be a value such as `@rpath`.
        let Some(path) = argument
            .as_bytes()
            .strip_prefix(b"@")
            .map(|name| Path::new(OsStr::from_bytes(name)))
            .filter(|path| path.exists())
        else {
            expanded.push(argument);
            continue;
        };
        files_read += 1;
        if files_read > FILE_LIMIT {
            return Err(format!("more than {FILE_LIMIT} response files; does '{}' include itself?", path.display()));
        }
        pending.extend(split(&files::read_text(path)?).into_iter().rev());
    }
    Ok(expanded)
}

pub fn quote(word: &OsStr) -> Vec<u8> {
    let escape = |&byte: &u8| {
        (byte.is_ascii_whitespace() || b"\\\"'".contains(&byte)).then_some(b'\\').into_iter().chain([byte])
    };
    word.as_bytes().iter().flat_map(escape).collect()
}

pub fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => match bytes.next() {
                None | Some(b'\n') => {}
                Some(escaped) => word.get_or_insert_default().push(escaped),
            },
            (b'"' | b'\'', None) => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            (_, Some(closing)) if byte == closing => quote = None,
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}
