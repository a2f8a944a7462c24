//! Has the linker write into a folder beside its output, from which only a finished output is moved into place.
//!
//! The output keeps its file name there, which a library may record and a map may be named after. The folder's name
//! depends only on that name, so the same link gives the same bytes, and clears away what a killed one has left.

use crate::linker::words::{Word, report_paths};
use crate::system::{files, signals};
use rustix::fs::{FlockOperation, flock};
use sancc_support::{Result, error};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub struct Staging<'o> {
    output: &'o Path,
    folder: PathBuf,
    /// Locked for as long as this process lives.
    _lock: File,
}

/// lld and mold rename a finished output into place themselves.
pub fn is_needed(linker: &Path, output: &Path) -> bool {
    let renames = linker.canonicalize().is_ok_and(|path| path.ends_with("lld") || path.ends_with("mold"));
    !renames && output.file_name().is_some_and(|name| name != "-") && files::is_replaceable(output)
}

/// Opens a folder of this user's, unless a running link holds it.
fn lock(folder: &Path) -> Option<File> {
    let file = File::open(folder).ok()?;
    // On a file system without locks, every folder counts as free.
    (flock(&file, FlockOperation::NonBlockingLockExclusive) != Err(rustix::io::Errno::WOULDBLOCK)).then_some(file)
}

fn remove_if_abandoned(folder: &Path) {
    let is_own = |metadata: fs::Metadata| metadata.is_dir() && metadata.uid() == rustix::process::geteuid().as_raw();
    if folder.symlink_metadata().is_ok_and(is_own)
        && let Some(_lock) = lock(folder)
    {
        let _ = fs::remove_dir_all(folder);
    }
}

impl<'o> Staging<'o> {
    /// Gives nothing where no file can be made. The linker says so itself, unless it is only asked for its version.
    pub fn new(output: &'o Path) -> io::Result<Option<Self>> {
        use ErrorKind::{AlreadyExists, NotFound, PermissionDenied, ReadOnlyFilesystem};
        let hash = xxhash_rust::xxh3::xxh3_64(output.file_name().unwrap_or_default().as_bytes());
        let mut unfinished = signals::unfinished();
        for attempt in 0..100 {
            let folder = output.with_file_name(format!(".sancc-link-{hash:016x}-{attempt}"));
            remove_if_abandoned(&folder);
            match fs::create_dir(&folder).map(|()| lock(&folder)) {
                Ok(Some(lock)) => {
                    unfinished.add(&folder);
                    return Ok(Some(Self { output, folder, _lock: lock }));
                }
                Err(error) if matches!(error.kind(), NotFound | PermissionDenied | ReadOnlyFilesystem) => {
                    return Ok(None);
                }
                Err(error) if error.kind() != AlreadyExists => return Err(error),
                _ => {}
            }
        }
        Err(AlreadyExists.into())
    }

    /// Where the linker is to write.
    pub fn path(&self) -> PathBuf {
        self.folder.join(self.output.file_name().unwrap_or_default())
    }

    /// The linker's text, as if it had written in place.
    pub fn conceal(&self, mut text: &[u8]) -> Vec<u8> {
        let name = [self.folder.file_name().unwrap_or_default().as_bytes(), b"/"].concat();
        let mut concealed = Vec::with_capacity(text.len());
        while let Some(start) = text.windows(name.len()).position(|each| each == name) {
            concealed.extend(&text[..start]);
            text = &text[start + name.len()..];
        }
        concealed.extend(text);
        concealed
    }

    /// Corrects the map and the make rule, which name the output, and moves what is in the folder into place.
    pub fn finish(&self, words: &[Word]) -> Result<()> {
        let explain =
            |error: io::Error| error!("cannot write '{}': {}", self.output.display(), files::describe(&error));
        let name = self.output.file_name().unwrap_or_default();
        let mut reports: Vec<PathBuf> = report_paths(words).map(Path::to_owned).collect();
        for report in reports.iter_mut().filter(|report| report.is_dir()) {
            report.push(OsString::from_iter([name, ".map".as_ref()]));
        }
        for entry in fs::read_dir(&self.folder).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(explain)? {
            let destination = self.output.with_file_name(entry.file_name());
            files::refuse_input(&destination)?;
            fs::rename(entry.path(), &destination).map_err(explain)?;
            // A `%` in the name of a map stands for the output.
            reports.extend((entry.file_name() != name).then_some(destination));
        }
        for report in reports.iter().filter(|report| report.is_file() && files::is_replaceable(report)) {
            let text = fs::read(report).map_err(explain)?;
            let concealed = self.conceal(&text);
            if concealed != text {
                files::write(&report.canonicalize().map_err(explain)?, &concealed)?;
            }
        }
        Ok(())
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        let mut unfinished = signals::unfinished();
        let _ = fs::remove_dir_all(&self.folder);
        unfinished.forget(&self.folder);
    }
}
