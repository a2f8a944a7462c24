//! Expands `@file` arguments, with gcc's quoting rules.

use crate::system::files;
use crate::system::quoting::split_response_file;
use sancc_support::{Result, error};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

/// As in gcc. It also ends a file that names itself.
const FILE_LIMIT: usize = 2000;

pub fn expand(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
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
            return Err(error!("more than {FILE_LIMIT} response files; does '{}' include itself?", path.display()));
        }
        pending.extend(split_response_file(&files::read_text(path)?).into_iter().rev());
    }
    Ok(expanded)
}

/// Puts the options of each `--config` file before the arguments.
pub fn with_configuration(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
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
fn read_configuration(path: &Path) -> Result<Vec<OsString>> {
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
    expand(split_response_file(&Vec::from_iter(lines).concat()).into_iter().map(place))
}
