//! Valid inputs for each target, made from the test cases.

use sancc_ir::Module;
use sancc_options::{CodeGenOptions, LtoMode, OptimizationLevel, Sanitizers};
use sancc_pipeline::Output;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{REPOSITORY}/{path}")).expect("the repository has the file")
}

fn files(pattern: &str) -> impl Iterator<Item = Vec<u8>> {
    let paths = glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(REPOSITORY))).into_iter().flatten().flatten();
    paths.flat_map(std::fs::read)
}

fn cases() -> impl Iterator<Item = String> {
    files("tests/cases/*/*.c").map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// The C library's headers are out of reach, so its functions are declared implicitly.
pub fn programs() -> Vec<Vec<u8>> {
    let is_kept = |line: &&str| !line.starts_with("#include") && !line.starts_with("//");
    let program = |text: String| text.split_inclusive('\n').filter(is_kept).collect::<String>().into_bytes();
    cases().map(program).collect()
}

pub fn preprocessor_input() -> Vec<Vec<u8>> {
    let headers = ["float.h", "limits.h", "stddef.h", "stdint.h", "tgmath.h", "stdatomic.h"];
    let headers = headers.map(|name| read(&format!("frontend/preprocess/include/{name}")));
    let has_macros = |text: &String| text.contains("#define") || text.contains("#pragma");
    cases().filter(has_macros).map(String::into_bytes).chain(headers).chain([read("tests/fuzz/directives.c")]).collect()
}

fn compile(module: Module, output: Output, sanitizers: Sanitizers) -> Option<Vec<u8>> {
    let mut options = CodeGenOptions { optimization: OptimizationLevel::O2, ..CodeGenOptions::default() };
    options.sanitizers.enabled = sanitizers;
    sancc_pipeline::compile(module, &options, output, None, &mut String::new()).ok().map(|compiled| compiled.bytes)
}

/// The cases as they are lowered, and as they are after the optimizer and a sanitizer.
pub fn modules() -> Vec<Module> {
    let lowered: Vec<Module> = programs().iter().filter_map(|source| crate::translate(source)).collect();
    let sanitizers = [Sanitizers::empty(), Sanitizers::ADDRESS].into_iter().cycle();
    let texts = lowered.iter().zip(sanitizers).filter_map(|(module, set)| compile(module.clone(), Output::IrText, set));
    let parse = |text: Vec<u8>| sancc_ir::parse_module(&String::from_utf8_lossy(&text)).expect("a dump parses");
    texts.map(parse).chain(lowered.iter().cloned()).collect()
}

pub fn ir_text() -> Vec<Vec<u8>> {
    let texts = modules().iter().map(|module| sancc_ir::print_module(module).into_bytes()).collect::<Vec<_>>();
    texts.into_iter().chain([read("tests/fixtures/version-2/library.ll")]).collect()
}

pub fn ir_binary() -> Vec<Vec<u8>> {
    let modes = [LtoMode::Thin, LtoMode::Full].into_iter().cycle();
    let fresh = modules().into_iter().zip(modes).filter_map(|(module, mode)| crate::stored::store(module, mode));
    let stored = files("tests/fixtures/version-*/*.o").filter_map(|object| crate::stored::without_index(&object));
    stored.chain(fresh).collect()
}

pub fn assembly() -> Vec<Vec<u8>> {
    let compiled = modules().into_iter().step_by(8);
    let compiled = compiled.filter_map(|module| compile(module, Output::Assembly, Sanitizers::empty()));
    compiled.chain(["tests/codegen/instructions.s", "tests/cases/assembly/whole_file.S"].map(read)).collect()
}

pub fn command_lines() -> Vec<Vec<u8>> {
    let flags = cases().filter_map(|text| Some(text.split_once("flags:")?.1.lines().next()?.to_owned() + " -c a.c"));
    let options = sancc::option_spellings().into_iter().map(|spelling| format!("a.c {spelling} '1' b.o"));
    flags.chain(options).chain(["[address|thread]\nfun:a*\nsrc:[a-z].c=init".into()]).map(String::into_bytes).collect()
}
