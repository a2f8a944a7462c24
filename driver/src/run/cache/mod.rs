//! A cache's folder, for the ThinLTO cache and the function cache.
//!
//! An entry appears by a rename, so concurrent builds may share the folder. A cache is only an aid: what cannot be
//! read, written or pruned is passed over.

mod folder;
pub mod functions;
mod identity;

pub use folder::Folder;
pub use identity::compiler_identity;
