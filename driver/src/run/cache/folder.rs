//! The files of one cache within a folder, and their pruning.

use crate::options::CachePolicy;
use crate::system::files;
use sancc_support::Result;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// An entry's name is a hash of 32 digits, and perhaps this.
pub const RECENT: &str = ".new";

pub struct Folder {
    directory: PathBuf,
    /// What the names of this cache's entries start with. No other file is touched.
    prefix: &'static str,
}

impl Folder {
    pub fn open(directory: &Path, prefix: &'static str) -> Result<Self> {
        std::fs::create_dir_all(directory)
            .map_err(|error| format!("cannot make '{}': {}", directory.display(), files::describe(&error)))?;
        Ok(Self { directory: directory.to_owned(), prefix })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.join(format!("{}{name}", self.prefix))
    }

    fn is_entry(&self, file_name: &str) -> bool {
        let hash = file_name.strip_prefix(self.prefix).map(|name| name.strip_suffix(RECENT).unwrap_or(name));
        hash.is_some_and(|hash| hash.len() == 32 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    /// Opens an entry, and marks it as used.
    pub fn use_entry(&self, name: &str) -> Option<File> {
        // Opening a pipe would wait for ever.
        let file = File::open(Some(self.path(name)).filter(|path| path.is_file())?).ok()?;
        let _ = file.set_modified(SystemTime::now());
        Some(file)
    }

    pub fn write(&self, name: &str, fill: impl FnOnce(&mut File) -> io::Result<()>) {
        let path = self.path(name);
        if !path.is_dir() {
            let _ = files::replace(&path, fill);
        }
    }

    pub fn remove(&self, name: &str) {
        let _ = std::fs::remove_file(self.path(name));
    }

    /// Prunes unless that was done lately. Each compilation of a large build cannot afford to list the folder.
    pub fn prune_at_intervals(&self, policy: CachePolicy) {
        let stamp = self.directory.join(format!(".{}pruned", self.prefix));
        let age = stamp.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        if age.is_none_or(|age| age >= policy.prune_interval) {
            let _ = files::replace(&stamp, |_| Ok(()));
            self.prune(policy);
        }
    }

    /// Removes the entries that have gone unused the longest.
    pub fn prune(&self, policy: CachePolicy) {
        let own = self
            .directory
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| self.is_entry(&entry.file_name().to_string_lossy()));
        let describe = |entry: std::fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?.elapsed().unwrap_or_default(), metadata.len(), entry.path()))
        };
        let mut entries: Vec<(Duration, u64, PathBuf)> = own.filter_map(describe).collect();
        entries.sort();
        let free = rustix::fs::statvfs(&self.directory).ok().filter(|_| policy.maximum_percentage > 0);
        let used: u64 = entries.iter().map(|entry| entry.1).sum();
        let share =
            free.map_or(u64::MAX, |free| (free.f_bavail * free.f_frsize + used) / 100 * policy.maximum_percentage);
        let mut total = 0;
        for (count, (age, size, path)) in (1..).zip(entries) {
            total += size;
            if age > policy.prune_after || total > policy.maximum_bytes.min(share) || count > policy.maximum_files {
                let _ = std::fs::remove_file(path);
            }
        }
    }
}
