//! A place in a source file, as the back end's messages name it.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// As the user named it. It need not be UTF-8.
    pub file: Arc<[u8]>,
    /// From 1, or 0 for the file as a whole.
    pub line: u32,
    /// From 1, or 0 for the line as a whole.
    pub column: u32,
}

impl Place {
    pub fn new(file: &[u8], line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let file = String::from_utf8_lossy(&self.file);
        match (self.line, self.column) {
            (0, _) => write!(formatter, "{file}"),
            (line, 0) => write!(formatter, "{file}:{line}"),
            (line, column) => write!(formatter, "{file}:{line}:{column}"),
        }
    }
}
