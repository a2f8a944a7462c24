//! Reading inputs, and writing outputs so that they appear whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut contents = Vec::new();
    let result =
        if path.as_os_str() == "-" { io::stdin().read_to_end(&mut contents).map(|_| contents) } else { fs::read(path) };
    result.map_err(|error| format!("cannot read '{}': {}", path.display(), describe(&error)))
}

/// `-` is standard output.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), String> {
    let result = if path.as_os_str() == "-" {
        io::stdout().write_all(contents).and_then(|()| io::stdout().flush())
    } else if is_replaceable(path) {
        replace(path, contents)
    } else {
        fs::write(path, contents)
    };
    result.map_err(|error| format!("cannot write '{}': {}", path.display(), describe(&error)))
}

/// A device, a pipe or a link such as `/dev/stdout` is written through, not replaced.
fn is_replaceable(path: &Path) -> bool {
    fs::symlink_metadata(path).ok().is_none_or(|metadata| metadata.is_file())
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made by hand, since the crate's own errors would name the temporary file.
    let mut file = tempfile::Builder::new()
        .prefix(".sancc-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(directory)
        .map_err(|error| io::Error::from(error.kind()))?;
    file.as_file_mut().write_all(contents)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Removes what an earlier run left, so that a build cannot take it for this run's result.
pub fn remove_stale(path: &Path) {
    if path.as_os_str() != "-" && is_replaceable(path) {
        let _ = fs::remove_file(path);
    }
}

pub fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file or directory".into(),
        _ => error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase(),
    }
}

pub fn is_same_regular_file(left: &Path, right: &Path) -> bool {
    let identity =
        |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
    identity(left).is_some_and(|left| Some(left) == identity(right))
}

/// A folder for intermediate files, made on first use and removed on drop.
#[derive(Default)]
pub struct Scratch {
    directory: Option<TempDir>,
    count: usize,
}

impl Scratch {
    /// A fresh path that ends in the file name of `hint`, so that the linker's messages say where an object came from.
    pub fn path(&mut self, hint: &Path) -> Result<PathBuf, String> {
        let directory = match &mut self.directory {
            Some(directory) => directory,
            empty => empty.insert(
                TempDir::with_prefix("sancc-").map_err(|error| format!("cannot make a temporary folder: {error}"))?,
            ),
        };
        self.count += 1;
        let name: String = hint.file_name().unwrap_or_default().to_string_lossy().chars().take(50).collect();
        Ok(directory.path().join(format!("{}-{name}", self.count)))
    }

    pub fn write(&mut self, hint: &Path, contents: &[u8]) -> Result<PathBuf, String> {
        let path = self.path(hint)?;
        fs::write(&path, contents)
            .map_err(|error| format!("cannot write '{}': {}", path.display(), describe(&error)))?;
        Ok(path)
    }
}

/// Reads a list that a person wrote: without its byte order mark, and with `\n` for every kind of line end.
pub fn read_text(path: &Path) -> Result<Vec<u8>, String> {
    let contents = read(path)?;
    if contents.starts_with(b"\xff\xfe") || contents.starts_with(b"\xfe\xff") || contents.contains(&0) {
        return Err(format!("'{}' is UTF-16 or binary; save it as UTF-8", path.display()));
    }
    let mut bytes = contents.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&contents).iter().copied().peekable();
    Ok(std::iter::from_fn(|| {
        bytes.next().map(|byte| if byte == b'\r' { bytes.next_if_eq(&b'\n').unwrap_or(b'\n') } else { byte })
    })
    .collect())
}
