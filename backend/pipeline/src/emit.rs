//! Hands a finished module to code generation.

use crate::Output;
use sancc_ir::Module;
use sancc_options::CodeGenOptions;
use sancc_x86::{Form, Options};

pub use sancc_x86::assemble;

pub fn machine_code(module: Module, options: &CodeGenOptions, output: Output) -> Result<Vec<u8>, String> {
    let form = if output == Output::Assembly { Form::Text } else { Form::Object };
    let options = Options { optimize: options.optimization.optimizes(), verify: options.passes.verify_each };
    sancc_x86::compile_module(module, &options, form)
}
