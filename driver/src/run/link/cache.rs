//! The ThinLTO cache: a folder of native objects, each named by a hash of all that went into it.
//!
//! An entry appears by a rename, so concurrent links may share the folder. It ends in a checksum, and one that
//! fails it is rebuilt. The cache is only an aid: what cannot be written or pruned is passed over.

use crate::options::CachePolicy;
use crate::system::files;
use sancc_support::Result;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use xxhash_rust::xxh3::xxh3_128;

const PREFIX: &str = "sancc-lto-";

pub struct Cache {
    directory: PathBuf,
}

impl Cache {
    pub fn open(directory: &Path) -> Result<Self> {
        std::fs::create_dir_all(directory)
            .map_err(|error| format!("cannot make '{}': {}", directory.display(), files::describe(&error)))?;
        Ok(Self { directory: directory.to_owned() })
    }

    pub fn get_or_make(&self, key: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let path = self.directory.join(format!("{PREFIX}{key}"));
        let entry = std::fs::read(&path).unwrap_or_default();
        if let Some((object, checksum)) = entry.split_last_chunk()
            && xxh3_128(object).to_le_bytes() == *checksum
        {
            let _ = std::fs::File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
            return Ok(object.to_vec());
        }
        let object = make()?;
        let _ = files::write(&path, &[&object[..], &xxh3_128(&object).to_le_bytes()].concat());
        Ok(object)
    }

    /// Removes the entries that have gone unused the longest.
    pub fn prune(&self, policy: CachePolicy) {
        let own = self
            .directory
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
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
