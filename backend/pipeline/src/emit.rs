//! Hands a finished module to code generation.

use crate::Output;
use sancc_ir::Module;
use sancc_options::CodeGenOptions;

pub fn machine_code(_module: Module, _options: &CodeGenOptions, _output: Output) -> Result<Vec<u8>, String> {
    Err("machine code is not supported yet; use -S -emit-llvm".into())
}

pub fn assemble(_source: &[u8], file_name: &str) -> Result<Vec<u8>, String> {
    Err(format!("{file_name}: error: assembly input is not supported yet"))
}
