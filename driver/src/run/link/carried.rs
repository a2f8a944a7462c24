//! Compiles the small runtimes that sancc carries as C.

use crate::plan::data::{Carried, Linker};
use crate::run::own_c;
use crate::system::files::Scratch;
use sancc_options::{CodeGenOptions, OptimizationLevel, RelocationModel};
use sancc_pipeline::Output;
use sancc_support::Result;
use std::path::Path;

/// The linker, with the objects of its carried runtimes among its arguments.
pub fn add(linker: &Linker, scratch: &mut Scratch) -> Result<Linker> {
    let mut linker = linker.clone();
    for runtime in std::mem::take(&mut linker.carried) {
        let (bytes, names) = compile(&runtime)?;
        let object = scratch.write(&Path::new(runtime.name).with_extension("o"), &bytes)?;
        let exported = names.iter().filter(|_| runtime.is_exported);
        linker.runtimes.extend(exported.map(|name| format!("--export-dynamic-symbol={name}").into()));
        match runtime.goes_first {
            true => linker.runtimes.insert(0, object.into()),
            false => linker.after_inputs.insert(0, object.into()),
        }
    }
    Ok(linker)
}

/// Gives the object, and the names that it defines for others.
fn compile(runtime: &Carried) -> Result<(Vec<u8>, Vec<String>)> {
    let mut codegen = CodeGenOptions {
        optimization: OptimizationLevel::O1,
        relocation_model: RelocationModel::Pic,
        no_ident: true,
        ..CodeGenOptions::default()
    };
    // One object without these would turn them off for the program.
    (codegen.hardening.branch_protection, codegen.hardening.return_protection) = (true, true);
    let mut module = own_c::lower(Path::new(runtime.name).with_extension("c"), runtime.text.clone(), &codegen);
    // compiler-rt's objects name no file, so a symbolizer credits their functions to the last that was named. This
    // gives a name that is empty.
    module.source_name.0 = vec![0];
    let defined = module.symbols.iter().filter(|(_, symbol)| symbol.is_defined() && !symbol.linkage.is_local());
    let names = defined.map(|(_, symbol)| symbol.name.clone()).collect();
    Ok((sancc_pipeline::compile(module, &codegen, Output::Object, None, &mut String::new())?.bytes, names))
}
