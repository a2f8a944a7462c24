//! Reading inputs, and writing outputs so that they appear whole or not at all.

use super::signals;
use rustix::fs::{CWD, RenameFlags, renameat_with};
use sancc_support::{Result, error};
use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use tempfile::TempDir;

/// Keeps an endless input, such as a device, from filling memory.
const STREAM_LIMIT: u64 = 1 << 30;

/// `-` is standard input, which gives the same bytes each time. No output may replace what has been read.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    static STANDARD_INPUT: OnceLock<Result<Vec<u8>>> = OnceLock::new();
    let explain = |error: io::Error| error!("cannot read '{}': {}", path.display(), describe(&error));
    protect(path);
    match path {
        _ if path.as_os_str() == "-" => {
            STANDARD_INPUT.get_or_init(|| read_stream(io::stdin()).map_err(explain)).clone()
        }
        _ if path.is_file() => fs::read(path).map_err(explain),
        _ => fs::File::open(path).and_then(read_stream).map_err(explain),
    }
}

fn read_stream(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut contents = Vec::new();
    match stream.take(STREAM_LIMIT).read_to_end(&mut contents)? as u64 {
        STREAM_LIMIT => Err(io::Error::other(format!("it exceeds the limit of {STREAM_LIMIT} bytes"))),
        _ => Ok(contents),
    }
}

/// A file's device and inode.
pub type Identity = (u64, u64);

/// Each with its identity, if that is known without asking.
static INPUTS: Mutex<Vec<(PathBuf, Option<Identity>)>> = Mutex::new(Vec::new());

/// Marks a file as an input, which no output may replace.
pub fn protect(path: &Path) {
    protect_known(path, None);
}

pub fn protect_known(path: &Path, identity: Option<Identity>) {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), identity));
}

pub fn refuse_input(output: &Path) -> Result<()> {
    let identity =
        |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
    let Some(existing) = identity(output).filter(|_| output.as_os_str() != "-") else { return Ok(()) };
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    match inputs
        .iter()
        .find(|(input, known)| known.is_none_or(|known| known == existing) && identity(input) == Some(existing))
    {
        Some((input, _)) => Err(error!("input file '{}' is the same as the output file", input.display())),
        None => Ok(()),
    }
}

/// `-` is standard output.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    refuse_input(path)?;
    let result = if path.as_os_str() == "-" {
        io::stdout().write_all(contents).and_then(|()| io::stdout().flush())
    } else if is_replaceable(path) {
        replace(path, |file| file.write_all(contents))
    } else {
        fs::write(path, contents)
    };
    result.map_err(|error| error!("cannot write '{}': {}", path.display(), describe(&error)))
}

/// A device, a pipe or one of the system's links, such as `/dev/stdout`, is written through, not replaced.
pub fn is_replaceable(path: &Path) -> bool {
    let is_system_link = (path.starts_with("/dev") || path.starts_with("/proc")) && path.is_symlink();
    !is_system_link && fs::metadata(path).ok().is_none_or(|metadata| metadata.is_file())
}

/// Puts a new file in the place of whatever has this name.
pub fn replace(path: &Path, fill: impl FnOnce(&mut fs::File) -> io::Result<()>) -> io::Result<()> {
    // Writing is quick, so a signal can wait until the file has its name or is gone.
    signals::without_interruption(|| write_and_rename(path, fill))
}

fn write_and_rename(path: &Path, fill: impl FnOnce(&mut fs::File) -> io::Result<()>) -> io::Result<()> {
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // The error keeps only its kind, since the crate's own would name the temporary file.
    let mut file = tempfile::Builder::new()
        .prefix(".sancc-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(directory)
        .map_err(|error| io::Error::from(error.kind()))?;
    fill(file.as_file_mut())?;
    // ext4 sends a file to the disk before it lets it replace another, which takes longer than compiling a small one. After
    // an exchange the old file has the temporary name, and goes with it.
    if renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
        return Ok(());
    }
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Removes what an earlier run left, so that a build cannot take it for this run's result.
pub fn remove_stale(path: &Path) {
    if path.as_os_str() != "-" && is_replaceable(path) && refuse_input(path).is_ok() {
        let _ = fs::remove_file(path);
    }
}

pub fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file or directory".into(),
        _ => error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase(),
    }
}

/// A folder for intermediate files, made on first use and removed on drop.
#[derive(Default)]
pub struct Scratch {
    directory: Option<TempDir>,
    count: usize,
}

impl Scratch {
    /// A fresh path that ends in the file name of `hint`, so that the linker's messages say where an object came from.
    pub fn path(&mut self, hint: &Path) -> Result<PathBuf> {
        let directory = match &mut self.directory {
            Some(directory) => directory,
            empty => {
                let mut unfinished = signals::unfinished();
                let directory = TempDir::with_prefix("sancc-")
                    .map_err(|error| format!("cannot make a temporary folder: {error}"))?;
                unfinished.add(directory.path());
                empty.insert(directory)
            }
        };
        self.count += 1;
        let name: String = hint.file_name().unwrap_or_default().to_string_lossy().chars().take(50).collect();
        Ok(directory.path().join(format!("{}-{name}", self.count)))
    }

    pub fn write(&mut self, hint: &Path, contents: &[u8]) -> Result<PathBuf> {
        let path = self.path(hint)?;
        write(&path, contents)?;
        Ok(path)
    }
}

/// Reads a list that a person wrote: without its byte order mark, and with `\n` for every kind of line end.
pub fn read_text(path: &Path) -> Result<Vec<u8>> {
    let contents = read(path)?;
    if contents.starts_with(b"\xff\xfe") || contents.starts_with(b"\xfe\xff") || contents.contains(&0) {
        return Err(error!("'{}' is UTF-16 or binary; save it as UTF-8", path.display()));
    }
    let mut bytes = contents.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&contents).iter().copied().peekable();
    Ok(std::iter::from_fn(|| {
        bytes.next().map(|byte| if byte == b'\r' { bytes.next_if_eq(&b'\n').unwrap_or(b'\n') } else { byte })
    })
    .collect())
}
