//! The ThinLTO cache: a folder of native objects, each named by a hash of all that went into it.
//!
//! An entry appears by a rename, so concurrent links may share the folder. It ends in a checksum, and one that
//! fails it is rebuilt. The cache is only an aid: what cannot be written or pruned is passed over.

use crate::files;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use xxhash_rust::xxh3::xxh3_128;

const PREFIX: &str = "sancc-lto-";

/// `--thinlto-cache-policy=`, in lld's spelling.
#[derive(Clone, Copy)]
pub struct Policy {
    prune_after: Duration,
    maximum_bytes: u64,
    /// Of the space that the cache has or could get. Zero means no limit.
    maximum_percentage: u64,
    maximum_files: u64,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            prune_after: Duration::from_secs(7 * 24 * 3600),
            maximum_bytes: u64::MAX,
            maximum_percentage: 75,
            maximum_files: 1_000_000,
        }
    }
}

impl Policy {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut policy = Self::default();
        for setting in text.split(':').filter(|setting| !setting.is_empty()) {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            let scaled = |units: &[(&str, u64)]| {
                let amount = units.iter().find_map(|(unit, factor)| {
                    value.to_lowercase().strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(*factor)
                });
                amount.ok_or_else(|| format!("invalid value in the cache policy '{setting}'"))
            };
            let seconds = || scaled(&[("s", 1), ("m", 60), ("h", 3600)]);
            let unless_zero = |limit: u64| if limit == 0 { u64::MAX } else { limit };
            match key {
                "prune_after" => policy.prune_after = Duration::from_secs(unless_zero(seconds()?)),
                "cache_size_bytes" => {
                    policy.maximum_bytes =
                        unless_zero(scaled(&[("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30), ("", 1)])?)
                }
                "cache_size" => {
                    let percentage = Some(scaled(&[("%", 1)])?).filter(|&percentage| percentage <= 100);
                    policy.maximum_percentage = percentage.ok_or("the cache policy's cache_size is over 100%")?
                }
                "cache_size_files" => policy.maximum_files = unless_zero(scaled(&[("", 1)])?),
                // Pruning is cheap enough to do after every link.
                "prune_interval" => _ = seconds()?,
                _ => {
                    return Err(format!(
                        "unsupported cache policy '{setting}'; use prune_after, cache_size, cache_size_bytes or cache_size_files"
                    ));
                }
            }
        }
        Ok(policy)
    }
}

pub struct Cache {
    directory: PathBuf,
}

impl Cache {
    pub fn open(directory: &Path) -> Result<Self, String> {
        std::fs::create_dir_all(directory)
            .map_err(|error| format!("cannot make '{}': {}", directory.display(), files::describe(&error)))?;
        Ok(Self { directory: directory.to_owned() })
    }

    pub fn get_or_make(&self, key: &str, make: impl FnOnce() -> Result<Vec<u8>, String>) -> Result<Vec<u8>, String> {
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
    pub fn prune(&self, policy: Policy) {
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
