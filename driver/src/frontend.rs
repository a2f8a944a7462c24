//! Runs the front end's stages on one input.

use sancc_options::{CodeGenOptions, FrontendOptions};
use std::path::PathBuf;

pub struct Input {
    pub path: PathBuf,
    pub contents: Vec<u8>,
}

pub struct Dependency {
    pub path: PathBuf,
    pub is_system: bool,
}

pub enum Goal {
    Preprocess,
    CheckSyntax,
    Lower,
}

#[allow(dead_code, clippy::large_enum_variant)]
pub enum Product {
    Text(Vec<u8>),
    Nothing,
    Module(sancc_ir::Module),
}

/// Prints its diagnostics, and gives `None` after errors.
pub fn run(input: Input, _: Goal, _: &FrontendOptions, _: &CodeGenOptions) -> Option<(Product, Vec<Dependency>)> {
    eprintln!("{}: error: C input ({} bytes) is not supported yet", input.path.display(), input.contents.len());
    None
}
