//! Spells words for other programs to read: in response files, with gcc's rules, on a command line, and for make.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// Spells a word so that `split_response_file`, and any linker, reads it back.
fn quote(word: &OsStr) -> Vec<u8> {
    let is_special = |byte: &u8| byte.is_ascii_whitespace() || b"\x0b\\\"'".contains(byte);
    if !word.is_empty() && !word.as_bytes().iter().any(is_special) {
        return word.as_bytes().to_vec();
    }
    let escape = |&byte: &u8| b"\\\"".contains(&byte).then_some(b'\\').into_iter().chain([byte]);
    [b'"'].into_iter().chain(word.as_bytes().iter().flat_map(escape)).chain([b'"']).collect()
}

/// The text of a response file that gives these words.
pub fn response_file_of<'w>(words: impl IntoIterator<Item = &'w OsStr>) -> Vec<u8> {
    [words.into_iter().map(quote).collect::<Vec<_>>().join(&b' '), vec![b'\n']].concat()
}

pub fn split_response_file(text: &[u8]) -> Vec<OsString> {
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

/// A command on one line, in the form that CMake and libtool read.
pub fn command_text<'w>(words: impl IntoIterator<Item = &'w OsStr>, quote_all: bool) -> String {
    let quoted = |word: &OsStr| {
        let word = word.to_string_lossy();
        let escaped = word.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$");
        if quote_all || escaped != word || word.contains(' ') { format!(" \"{escaped}\"") } else { format!(" {word}") }
    };
    words.into_iter().map(quoted).collect::<String>() + "\n"
}

pub fn quote_for_make(name: &OsStr) -> Vec<u8> {
    let mut quoted: Vec<u8> = Vec::new();
    for &byte in name.as_bytes() {
        match byte {
            b' ' | b'\t' => {
                // Backslashes are special only before a blank, where each must be doubled.
                let backslashes = quoted.iter().rev().take_while(|&&earlier| earlier == b'\\').count();
                quoted.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            b'#' => quoted.push(b'\\'),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        quoted.push(byte);
    }
    quoted
}
