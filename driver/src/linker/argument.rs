//! The user's arguments for the linker.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// One of the user's arguments for the linker. Their order matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    File(PathBuf),
    /// What follows `-l`.
    Library(OsString),
    Other(OsString),
}

impl Argument {
    pub fn text(&self) -> &OsStr {
        match self {
            Self::File(path) => path.as_os_str(),
            Self::Library(text) | Self::Other(text) => text,
        }
    }
}

pub fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([option.as_ref(), value.as_ref()])
}
