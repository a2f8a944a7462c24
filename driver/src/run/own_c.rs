//! Lowers the runtimes that sancc carries as C, whatever the user's flags for the language.

use super::frontend::{self, Goal, Input, Product};
use crate::options::{Language, Source};
use sancc_ir::Module;
use sancc_options::{CodeGenOptions, FrontendOptions};
use std::path::PathBuf;

/// The text can include no header, and calls no function that it does not name.
pub fn lower(path: PathBuf, text: String, codegen: &CodeGenOptions) -> Module {
    let mut frontend = FrontendOptions::default();
    (frontend.language.freestanding, frontend.language.builtins) = (true, false);
    let source = Source { path, language: Language::C };
    match frontend::repeat(Input::new(&source, text.into_bytes()), Goal::Lower, &frontend, codegen) {
        Some(Product::Module(module)) => module,
        _ => panic!("the runtime '{}' does not compile", source.path.display()),
    }
}
