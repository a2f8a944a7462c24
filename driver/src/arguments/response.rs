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

/// Puts the options of each `--config` file before the arguments.
pub fn with_configuration(arguments: Vec<OsString>) -> Result<Vec<OsString>, String> {
    let mut configured = Vec::new();
    for (position, argument) in arguments.iter().enumerate().take_while(|(_, argument)| *argument != "--") {
        let path = match argument.as_bytes().strip_prefix(b"--config") {
            Some([b'=', path @ ..]) => Path::new(OsStr::from_bytes(path)),
            Some([]) if position + 1 < arguments.len() => Path::new(&arguments[position + 1]),
            _ => continue,
        };
        configured.extend(read_configuration(path)?);
    }
    if configured.iter().any(|word| word.as_bytes().starts_with(b"--config")) {
        return Err("a configuration file cannot hold '--config'; use '@FILE' there".into());
    }
    Ok(configured.into_iter().chain(arguments).collect())
}

/// It may have comment lines. `<CFGDIR>` is its own folder, from which `@FILE` is found too.
fn read_configuration(path: &Path) -> Result<Vec<OsString>, String> {
    let text = files::read_text(path)?;
    let lines = text.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.trim_ascii_start().starts_with(b"#"));
    let folder = std::path::absolute(path).unwrap_or_default().with_file_name("");
    let place = |word: OsString| {
        let (bytes, marker) = (word.as_bytes(), b"<CFGDIR>");
        match (bytes.windows(marker.len()).position(|each| each == marker), bytes) {
            (Some(start), _) => OsString::from_vec(
                [&bytes[..start], folder.as_os_str().as_bytes(), &bytes[start + marker.len()..]].concat(),
            ),
            (None, [b'@', name @ ..]) => {
                OsString::from_iter(["@".as_ref(), folder.join(OsStr::from_bytes(name)).as_os_str()])
            }
            _ => word,
        }
    };
    expand(split(&Vec::from_iter(lines).concat()).into_iter().map(place))
}
