//! Code generation for x86-64, and the assembler.
//!
//! Each function goes through `prepare`, `select`, `allocate` and `emit` on its own, perhaps on another thread; the
//! results join one `sancc_mc::Object` in the module's order. `docs/code-generation.md` has the map.

mod allocate;
mod arrange;
mod assemble;
mod emit;
mod encode;
mod frame;
mod helpers;
mod machine;
mod object_facts;
mod peephole;
mod prepare;
mod second_return;
mod select;
mod tracking;
mod upper_halves;

pub use assemble::{Assembled, assemble};

use assemble::Assembler;
use prepare::{Goals, Order};
use sancc_ir::{Attribute, Function, Module, Symbol};
use sancc_mc::{FunctionCode, InlineText, ModuleWriter};
use sancc_options::{CodeFlags, CodeGenOptions, CodeModel, RelocationModel, Visibility};
use sancc_support::{Result, timing};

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
    /// AT&T assembly.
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

/// What assembly in the module has to say goes to `log`.
pub fn compile_module(mut module: Module, options: &Options, form: Form, log: &mut String) -> Result<Compiled> {
    let mut functions = std::mem::take(&mut module.functions);
    functions.retain(|function| module.symbols[function.symbol].is_emitted());
    let compile = |function: &mut Function| {
        let name = &module.symbols[function.symbol].name;
        let _suspect = sancc_support::fault::Suspect(|| format!("code generation for '{name}'"));
        let place = function.place.clone();
        compile_function(&module, std::mem::take(function), options, form)
            .map_err(|error| error.within(format_args!("in function '{name}'")).at(place))
    };
    let compiled = timing::phase("generate code", || sancc_support::parallel::map(&mut functions, compile));
    drop(functions);
    let mut assembler = Assembler::new(true, module.settings.machine.record(), options.codegen);
    let output = timing::phase("lay out", || write(&module, compiled, &mut assembler, options.codegen, form));
    *log += &(assembler.warnings + &assembler.printed);
    output
}

fn write(
    module: &Module,
    compiled: Vec<Result<FunctionCode>>,
    assembler: &mut Assembler,
    options: &CodeGenOptions,
    form: Form,
) -> Result<Compiled> {
    let mut writer = ModuleWriter::new(module, &object_facts::MACHINE);
    if form == Form::Text {
        writer.object.preamble = module.assembly.clone();
    } else {
        let (section, text) = (writer.object.code_section(), module.assembly.as_bytes());
        assembler.define_symbols(&mut writer.object, section)?;
        assembler.add(&mut writer.object, section, text, assemble::TOP_LEVEL.as_bytes(), &module.assembly_places)?;
    }
    let (mut helpers, mut stack_usage) = (helpers::Helpers::default(), options.reports_stack_usage.then(Vec::new));
    for code in compiled {
        let code = code?;
        let name = &module.symbols[code.symbol].name;
        helpers.note_needs_of(&code, module);
        stack_usage.iter_mut().for_each(|lines| lines.extend(describe_stack(&code, module)));
        writer.add_function(code, &mut |object, section, InlineText { text, place }| {
            let (name, embedding) = (format!("<inline assembly in '{name}'>"), place.map(|place| (1, place)));
            assembler.add(object, section, text.as_bytes(), name.as_bytes(), embedding.as_slice())
        })?;
    }
    match helpers.assembly() {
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

fn compile_function(module: &Module, mut source: Function, options: &Options, form: Form) -> Result<FunctionCode> {
    let attributes = module.symbols.attributes(source.symbol);
    let goals = Goals {
        optimize: options.optimize && !attributes.has(Attribute::OPTIMIZE_NONE),
        favors_size: attributes.has(Attribute::OPTIMIZE_FOR_SIZE | Attribute::MINIMIZE_SIZE),
        features: attributes.features,
        has_jump_tables: !attributes.code.has(CodeFlags::NO_JUMP_TABLES | CodeFlags::RETPOLINE)
            && module.settings.layout.model != CodeModel::Large,
    };
    let name = &module.symbols[source.symbol].name;
    let order = timing::step("prepare", name, || {
        prepare::masks::widen(&mut source);
        second_return::protect_values(&mut source, &module.symbols);
        prepare::legalize(&mut source, goals);
        if goals.optimize { Order::estimated(&source, &module.symbols) } else { Order::plain(&source) }
    });
    let mut function = timing::step("select", name, || select::select(module, &source, &order, goals))?;
    timing::step("allocate", name, || {
        allocate::allocate(&mut function, goals.optimize, options.codegen.passes.verify_each)
    });
    if goals.optimize {
        timing::step("peephole", name, || peephole::improve(&mut function));
    }
    if function.vector_size > 16 {
        upper_halves::drop_needless_clearing(&mut function);
    }
    timing::step("emit", name, || emit::emit(module, source, function, goals, form))
}

/// Whether the symbol is sure to be defined in the executable or the library that the module goes into.
fn binds_locally(module: &Module, symbol: &Symbol) -> bool {
    symbol.is_dso_local
        || symbol.linkage.is_local()
        || symbol.visibility == Visibility::Hidden
        || (symbol.is_emitted() && module.settings.relocation_model != RelocationModel::Pic)
}
