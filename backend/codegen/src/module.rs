//! Takes a module's functions through a back end, perhaps on several threads, and joins them in the module's order.

use crate::assemble::{self, Assembler, Syntax};
use sancc_ir::{Function, LocationId, Module};
use sancc_mc::{FunctionCode, InlineText, ModuleWriter};
use sancc_options::{CodeGenOptions, FrameLimit};
use sancc_support::{Error, Place, Result, error, timing};

/// What a machine supplies.
pub struct BackEnd {
    pub compile_function: fn(&Module, Function, &Options, Form) -> Result<FunctionCode>,
    /// Assembly for the definitions that these functions need and no library has.
    pub helpers: fn(&Module, &[Result<FunctionCode>]) -> String,
    pub syntax: fn() -> Box<dyn Syntax>,
}

/// Lets a cache stand in for `BackEnd::compile_function`, which must then read only what `sancc-cache` hashes.
pub trait CodeMemo {
    fn stage<'m>(&'m self, module: &'m Module, options: &Options) -> Box<dyn CodeStage + 'm>;
}

pub trait CodeStage: Sync {
    /// Gives what `compile` would.
    fn run(&self, function: Function, compile: &dyn Fn(Function) -> Result<FunctionCode>) -> Result<FunctionCode>;
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'o> {
    /// Without it, and in a function marked `optnone`, compile time counts for more than the code.
    pub optimize: bool,
    /// Only what concerns the output as a whole is read here. Each function has its own options as attributes.
    pub codegen: &'o CodeGenOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Object,
    /// Assembly.
    Text,
}

/// An output, and what goes in files beside it.
#[derive(Default)]
pub struct Compiled {
    pub bytes: Vec<u8>,
    /// A line for each function, under `-fstack-usage`.
    pub stack_usage: Option<Vec<u8>>,
    /// The object that `-gsplit-dwarf` takes out of this one.
    pub split_debug: Option<Vec<u8>>,
}

impl From<Vec<u8>> for Compiled {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }
}

/// For messages: where in the source an instruction is, if debug information says.
pub fn place_of(module: &Module, function: &Function, location: LocationId) -> Option<Place> {
    let at = function.locations.get(location).filter(|at| at.line != 0)?;
    Some(Place::new(&module.debug.files[module.debug.scopes[at.scope].file], at.line, at.column))
}

/// What assembly in the module has to say goes to `log`.
pub fn compile_module(
    back_end: &BackEnd,
    mut module: Module,
    options: &Options,
    form: Form,
    memo: Option<&dyn CodeMemo>,
    log: &mut String,
) -> Result<Compiled> {
    let btf = sancc_mc::btf::Description::new(&mut module)?;
    let mut functions = std::mem::take(&mut module.functions);
    functions.retain(|function| module.symbols[function.symbol].is_emitted());
    let stage = memo.map(|memo| memo.stage(&module, options));
    let generate = |function: Function| (back_end.compile_function)(&module, function, options, form);
    let compile = |function: &mut Function| {
        let name = &module.symbols[function.symbol].name;
        let _suspect = sancc_support::fault::Suspect(|| format!("code generation for '{name}'"));
        let (place, function) = (function.place.clone(), std::mem::take(function));
        let code = match &stage {
            Some(stage) => stage.run(function, &generate),
            None => generate(function),
        };
        code.map_err(|error| error.within(format_args!("in function '{name}'")).at(place))
    };
    let compiled = timing::phase("generate code", || sancc_support::parallel::map(&mut functions, compile));
    drop((functions, stage));
    if let Some(limit) = &options.codegen.frame_limit {
        check_frames(&module, &compiled, limit, log)?;
    }
    let (syntax, helpers) = ((back_end.syntax)(), (back_end.helpers)(&module, &compiled));
    let mut writer = ModuleWriter::new(&module, syntax.machine());
    writer.btf = btf;
    let mut assembler = Assembler::new(true, module.settings.machine, syntax, options.codegen);
    let output =
        timing::phase("lay out", || write(&module, writer, compiled, helpers, &mut assembler, options.codegen, form));
    *log += &(assembler.warnings + &assembler.printed);
    output
}

fn check_frames(
    module: &Module,
    compiled: &[Result<FunctionCode>],
    limit: &FrameLimit,
    log: &mut String,
) -> Result<()> {
    let mut has_error = false;
    for code in compiled.iter().flatten().filter(|code| u64::from(code.stack_usage.0) > limit.bytes) {
        let (name, size, most) = (&module.symbols[code.symbol].name, code.stack_usage.0, limit.bytes);
        let Some(is_error) = limit.of_functions.get(name).copied().unwrap_or(limit.is_error) else { continue };
        let (severity, promotion) = if is_error { ("error", "-Werror,") } else { ("warning", "") };
        let message =
            error!("the frame of '{name}' takes {size} bytes, more than {most} [{promotion}-Wframe-larger-than]");
        *log += &message.at(code.place.clone()).render(severity);
        has_error |= is_error;
    }
    if has_error { Err(Error::reported()) } else { Ok(()) }
}

fn write(
    module: &Module,
    mut writer: ModuleWriter,
    compiled: Vec<Result<FunctionCode>>,
    helpers: String,
    assembler: &mut Assembler,
    options: &CodeGenOptions,
    form: Form,
) -> Result<Compiled> {
    writer.check()?;
    if form == Form::Text {
        writer.object.preamble = module.assembly.clone();
    } else {
        let (section, text) = (writer.object.code_section(), module.assembly.as_bytes());
        assembler.define_symbols(&mut writer.object, section)?;
        assembler.add(&mut writer.object, section, text, assemble::TOP_LEVEL.as_bytes(), &module.assembly_places)?;
    }
    let mut stack_usage = options.reports_stack_usage.then(Vec::new);
    for code in compiled {
        let code = code?;
        let name = &module.symbols[code.symbol].name;
        stack_usage.iter_mut().for_each(|lines| lines.extend(describe_stack(&code, module)));
        writer.add_function(code, &mut |object, section, InlineText { text, place }| {
            let (name, embedding) = (format!("<inline assembly in '{name}'>"), place.map(|place| (1, place)));
            assembler.add(object, section, text.as_bytes(), name.as_bytes(), embedding.as_slice())
        })?;
    }
    match helpers {
        text if text.is_empty() || form == Form::Text => writer.object.preamble += &text,
        text => {
            let section = writer.object.code_section();
            assembler.add(&mut writer.object, section, text.as_bytes(), assemble::TOP_LEVEL.as_bytes(), &[])?;
        }
    }
    let mut object = writer.finish(options)?;
    if form == Form::Text {
        return Ok(Compiled { bytes: object.into_text(), stack_usage, split_debug: None });
    }
    assembler.finish(&mut object)?;
    let split_debug = options.debug.split_file.as_ref().map(|_| object.take_split_debug()).transpose()?;
    Ok(Compiled { bytes: object.into_file()?, stack_usage, split_debug })
}

/// The function's line in the file of `-fstack-usage`.
fn describe_stack(code: &FunctionCode, module: &Module) -> Vec<u8> {
    let (file, line) = code.place.as_ref().map_or((&module.source_name[..], 0), |place| (&place.file[..], place.line));
    let (size, kind) = (code.stack_usage.0, if code.stack_usage.1 { "dynamic" } else { "static" });
    [file, format!(":{line}:{}\t{size}\t{kind}\n", module.symbols[code.symbol].name).as_bytes()].concat()
}
