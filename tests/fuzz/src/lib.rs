//! A fuzz target for each of sancc's parsers. Whatever its input, a target must return: an error is fine, a panic is not.

mod seeds;
mod stored;

pub use seeds::modules;

use sancc_ir::{Module, parse_module, print_module, verify_module};
use sancc_options::{CodeGenOptions, DebugLevel, EntityList, FrontendOptions, Standard};
use sancc_preprocess::Preprocessor;
use sancc_source::Context;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 6] = [
    Target { name: "preprocessor", run: preprocessor, seeds: seeds::preprocessor_input },
    Target { name: "c", run: |source| drop(translate(source)), seeds: seeds::programs },
    Target { name: "ir-text", run: ir_text, seeds: seeds::ir_text },
    Target { name: "ir-binary", run: stored::load, seeds: seeds::ir_binary },
    Target { name: "assembler", run: assembler, seeds: seeds::assembly },
    Target { name: "command-line", run: command_line, seeds: seeds::command_lines },
];

/// Keeps `#include`, `#embed` and `.incbin` away from devices and whatever else the machine has.
fn may_name_outside_file(text: &[u8]) -> bool {
    ["\"/", "</", "../"].iter().any(|start| memchr::memmem::find(text, start.as_bytes()).is_some())
}

/// The last byte chooses the dialect, so that the fuzzer can.
fn dialect(source: &[u8]) -> FrontendOptions {
    let choice = source.last().map_or(0, |last| last ^ b'\n');
    let mut options = FrontendOptions::default();
    options.language.standard = [Standard::C23, Standard::C17, Standard::C99, Standard::C89][usize::from(choice & 3)];
    options.language.gnu_extensions = choice & 4 == 0;
    options.preprocessor.builtin_headers = true;
    options.diagnostics.warning_flags =
        ["everything", "no-pedantic", "no-implicit-function-declaration"].map(String::from).into();
    options.diagnostics.error_limit = 5;
    options
}

fn preprocessor(source: &[u8]) {
    if may_name_outside_file(source) {
        return;
    }
    let (mut options, codegen) = (dialect(source), CodeGenOptions::default());
    options.preprocessor.assembly = source.ends_with(b"#");
    options.preprocessor.list_macros = source.ends_with(b"!");
    let (arena, mut source) = (bumpalo::Bump::new(), source.to_vec());
    let mut context = Context::new(&arena, &options.diagnostics);
    Preprocessor::new(&mut context, &options, &codegen, sancc_sema::CAPABILITIES).print(Path::new("a.c"), &mut source);
    assert_printable(&context.render_diagnostics());
}

fn assert_printable(text: &str) {
    assert!(!text.contains(|character: char| character.is_control() && !"\n\t".contains(character)), "{text:?}");
}

/// Whatever semantic analysis accepts must lower to valid IR.
fn translate(source: &[u8]) -> Option<Module> {
    if may_name_outside_file(source) {
        return None;
    }
    let (options, mut codegen) = (dialect(source), CodeGenOptions::default());
    (codegen.debug.level, codegen.debug.dwarf_version) = (DebugLevel::Full, 5);
    codegen.optimization = sancc_options::OptimizationLevel::O2;
    let (arena, mut source) = (bumpalo::Bump::new(), source.to_vec());
    let mut context = Context::new(&arena, &options.diagnostics);
    let stream = Preprocessor::new(&mut context, &options, &codegen, sancc_sema::CAPABILITIES)
        .tokenize(Path::new("a.c"), &mut source);
    let passes = sancc_pipeline::passes_that_can_be_disabled;
    let unit = sancc_sema::analyze(&mut context, &stream, &options.language, &codegen.target, passes);
    // Drawing excerpts would take most of the time, and the preprocessor's target covers it.
    if context.diagnostics.has_errors() {
        return None;
    }
    let module = sancc_lower::lower(&unit, &context, "a.c", &options.language, &codegen, &mut |_, _| ()).ok()?;
    assert_eq!(verify_module(&module), Ok(()));
    Some(module)
}

fn ir_text(text: &[u8]) {
    if let Ok(module) = parse_module(&String::from_utf8_lossy(text)) {
        print_module(&module);
    }
}

fn assembler(text: &[u8]) {
    if !may_name_outside_file(text) {
        drop(sancc_pipeline::assemble(text, b"a.s", &CodeGenOptions::default()));
    }
}

/// The input is the text of a response file, and is also read as an ignore list.
fn command_line(text: &[u8]) {
    drop(EntityList::default().add(&String::from_utf8_lossy(text)));
    // Without a slash, an argument can name only what is in the current folder. A lone dash may mean standard input.
    let text: Vec<u8> = text.iter().map(|&byte| if byte == b'/' { b'_' } else { byte }).collect();
    let arguments = sancc::split_response_file(&text);
    let reads_input = |argument: &OsStr| memchr::memmem::find(argument.as_bytes(), b"list=-").is_some();
    if !arguments.iter().any(|argument| reads_input(argument) || argument == "@-") {
        drop(sancc::describe_pipeline(arguments));
    }
}
