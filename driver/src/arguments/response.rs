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

/// Spells a word so that `split`, and any linker, reads it back.
fn quote(word: &OsStr) -> Vec<u8> {
    let is_special = |byte: &u8| byte.is_ascii_whitespace() || b"\x0b\\\"'".contains(byte);
    if !word.is_empty() && !word.as_bytes().iter().any(is_special) {
        return word.as_bytes().to_vec();
    }
    let escape = |&byte: &u8| b"\\\"".contains(&byte).then_some(b'\\').into_iter().chain([byte]);
    [b'"'].into_iter().chain(word.as_bytes().iter().flat_map(escape)).chain([b'"']).collect()
}

/// The text of a response file that gives these words.
pub fn join<'w>(words: impl IntoIterator<Item = &'w OsStr>) -> Vec<u8> {
    [words.into_iter().map(quote).collect::<Vec<_>>().join(&b' '), vec![b'\n']].concat()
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
