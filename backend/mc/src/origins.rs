//! Where each statement of assembly text came from, so that an error found as late as layout can name its line.
//!
//! A fixup or a stretch holds the number of its origin, or 0 if the compiler made it.

use sancc_support::{Error, Place};

/// Where a statement starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// From this line on, some assembly text is that of the `asm` at this place in a C file.
pub type Embedding = (u32, Place);

#[derive(Debug, Default)]
pub struct Origins {
    files: Vec<(Vec<u8>, Vec<Embedding>)>,
    origins: Vec<Origin>,
}

impl Origins {
    pub fn add_file(&mut self, name: &[u8], embeddings: &[Embedding]) -> u32 {
        self.files.push((name.to_owned(), embeddings.to_owned()));
        self.files.len() as u32 - 1
    }

    pub fn add(&mut self, origin: Origin) -> u32 {
        self.origins.push(origin);
        self.origins.len() as u32
    }

    /// The name of an origin's file, and its place there.
    pub fn get(&self, origin: u32) -> Option<(&[u8], Origin)> {
        self.origins.get((origin as usize).wrapping_sub(1)).map(|&at| (&self.files[at.file as usize].0[..], at))
    }

    /// Gives an error the place of an origin. For assembly within C, that is the place of its `asm`.
    #[cold]
    pub fn locate(&self, origin: u32, error: impl Into<Error>) -> Error {
        let error = error.into();
        let Some((name, at)) = self.get(origin) else { return error };
        match self.files[at.file as usize].1.iter().rfind(|embedding| embedding.0 <= at.line) {
            Some((first, place)) => {
                let note = format!("in line {} of the assembly text", at.line - first + 1);
                error.at(place.clone()).with_note(note)
            }
            None => error.at(Place::new(name, at.line, at.column)),
        }
    }
}
