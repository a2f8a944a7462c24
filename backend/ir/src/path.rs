//! The paths that a module records. They are bytes, and need not be UTF-8.

use std::fmt;
use std::ops::Deref;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourcePath(pub Vec<u8>);

impl SourcePath {
    /// The path that leads to the same file from anywhere, if this one does from `directory`.
    pub fn within(&self, directory: &Self) -> Self {
        if directory.is_empty() || self.starts_with(b"/") {
            return self.clone();
        }
        Self([&directory[..], self].join(&b'/'))
    }
}

impl Deref for SourcePath {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// For messages only: what is not UTF-8 shows as U+FFFD.
impl fmt::Display for SourcePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        String::from_utf8_lossy(self).fmt(formatter)
    }
}
