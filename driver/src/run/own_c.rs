//! Lowers the runtimes that sancc carries as C, whatever the user's flags for the language.

use super::frontend::{self, Goal, Input, Product};
use crate::options::{Language, Source};
use sancc_ir::{Attribute, Comdat, Linkage, Module};
use sancc_options::{CodeGenOptions, FrontendOptions};
use std::path::PathBuf;

/// The text can include no header, and calls no function that it does not name.
pub fn lower(path: PathBuf, text: String, codegen: &CodeGenOptions) -> Module {
    let mut frontend = FrontendOptions::default();
    (frontend.language.freestanding, frontend.language.builtins) = (true, false);
    let source = Source { path, language: Language::C };
    match frontend::repeat(Input::new(&source, text.into_bytes()), Goal::Lower, &frontend, codegen) {
        Some(Product::Module(lowered)) => lowered.module,
        _ => panic!("the runtime '{}' does not compile", source.path.display()),
    }
}

/// For a runtime that becomes a part of this module. It is unoptimized, which is quickest to compile.
pub fn lower_for(module: &Module, name: &str, text: String, options: &CodeGenOptions) -> Module {
    let (relocation_model, layout) = (options.relocation_model, options.layout);
    let mut runtime =
        lower(name.into(), text, &CodeGenOptions { relocation_model, layout, ..CodeGenOptions::default() });
    runtime.settings = module.settings.clone();
    runtime
}

/// No pass instruments the runtime, and the linker keeps one copy of each weak definition.
pub fn merge(mut runtime: Module, module: &mut Module) {
    for id in runtime.symbols.keys() {
        let symbol = &mut runtime.symbols[id];
        if symbol.linkage == Linkage::Weak && symbol.is_defined() {
            symbol.comdat = Some(Comdat { key: id, deduplicate: true });
        }
        if let Some(function) = symbol.function_mut().filter(|function| function.is_defined) {
            function.attributes.flags |= Attribute::NO_INSTRUMENTATION | Attribute::NO_SANITIZE_COVERAGE;
        } else if let Some(variable) = symbol.variable_mut() {
            variable.no_sanitize = true;
        }
    }
    sancc_lto::merge(module, runtime);
}
