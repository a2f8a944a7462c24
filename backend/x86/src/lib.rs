//! Code generation for x86-64, and the assembler.
//!
//! Each function goes through `prepare`, `select`, `allocate` and `emit` on its own, perhaps on another thread; the
//! results join one `sancc_mc::Object` in the module's order. `docs/code-generation.md` has the map.

mod allocate;
mod arrange;
mod emit;
mod encode;
mod frame;
mod machine;
mod prepare;
mod select;

use prepare::{Goals, Order};
use sancc_ir::{Attribute, Function, Module};
use sancc_mc::{FunctionCode, ModuleWriter};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Without it, and in a function marked `optnone`, compile time counts for more than the code.
    pub optimize: bool,
    /// Check the register allocator's output.
    pub verify: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Object,
    /// AT&T assembly.
    Text,
}

pub fn compile_module(mut module: Module, options: &Options, form: Form) -> Result<Vec<u8>, String> {
    let mut functions = std::mem::take(&mut module.functions);
    functions.retain(|function| module.symbols[function.symbol].is_emitted());
    let compiled = sancc_ir::parallel::map(&mut functions, |function| {
        let name = &module.symbols[function.symbol].name;
        compile_function(&module, std::mem::take(function), options, form)
            .map_err(|message| format!("in function '{name}': {message}"))
    });
    let mut writer = ModuleWriter::new(&module);
    if form == Form::Text {
        writer.object.preamble = module.assembly.clone();
    } else if !module.assembly.trim().is_empty() {
        return Err("top-level assembly is not supported".to_owned());
    }
    for code in compiled {
        writer.add_function(code?, &mut |_, _, _, _| Err("inline assembly is not supported".to_owned()))?;
    }
    let object = writer.finish()?;
    match form {
        Form::Object => object.into_elf().map_err(|error| error.message),
        Form::Text => Ok(object.into_text()),
    }
}

fn compile_function(
    module: &Module,
    mut source: Function,
    options: &Options,
    form: Form,
) -> Result<FunctionCode, String> {
    let attributes = module.symbols.attributes(source.symbol);
    let goals = Goals {
        optimize: options.optimize && !attributes.has(Attribute::OPTIMIZE_NONE),
        favors_size: attributes.has(Attribute::OPTIMIZE_FOR_SIZE | Attribute::MINIMIZE_SIZE),
        features: attributes.features,
    };
    prepare::legalize(&mut source, goals);
    let order = if goals.optimize { Order::estimated(&source, &module.symbols) } else { Order::plain(&source) };
    let mut function = select::select(module, &source, &order, goals)?;
    allocate::allocate(&mut function, goals.optimize, options.verify)?;
    emit::emit(module, source, function, goals, form)
}
