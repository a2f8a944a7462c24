//! Runs a module through its pipeline to its output.

mod emit;

pub use emit::assemble;

use sancc_ir::Module;
use sancc_options::CodeGenOptions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    IrText,
    Assembly,
    Object,
}

/// What the user asked to be told goes to `log`.
pub fn compile(module: Module, options: &CodeGenOptions, output: Output, _log: &mut String) -> Result<Vec<u8>, String> {
    if options.passes.verify_each {
        sancc_ir::verify_module(&module)?;
    }
    match output {
        Output::IrText => Ok(sancc_ir::print_module(&module).into_bytes()),
        _ => emit::machine_code(module, options, output),
    }
}
