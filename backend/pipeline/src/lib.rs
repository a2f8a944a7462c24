//! Runs a module through its pipeline to its output, and sets up link-time back ends to do the same.

mod callbacks;
pub mod proved_faults;
mod stream;

pub use callbacks::{cover_lines, dictionary, hook_coverage, hook_long_jumps, passes_that_can_be_disabled};
pub use sancc_cache as cache;
pub use sancc_codegen::Compiled;
pub use sancc_codegen::assemble::Assembled;
pub use stream::{Stream, Streamed};

use sancc_cache::FunctionCache;
use sancc_codegen::{BackEnd, CodeMemo, Form, Options};
use sancc_ir::{Module, Op};
use sancc_options::{Architecture, CodeGenOptions, LtoMode, Machine, OptimizationLevel};
use sancc_passes::Observer;
use sancc_support::{Result, error, timing};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    IrText,
    Assembly,
    /// With LTO on, an LTO object.
    Object,
}

/// The pipeline in the form that `-passes=` takes.
pub fn describe(options: &CodeGenOptions) -> Result<String> {
    Ok(callbacks::pipeline(options, options.lto)?.to_string())
}

/// What the user asked to be told goes to `log`.
pub fn compile(
    module: Module,
    options: &CodeGenOptions,
    output: Output,
    cache: Option<&Arc<FunctionCache>>,
    log: &mut String,
) -> Result<Compiled> {
    if options.passes.verify_each {
        sancc_ir::verify_module(&module).expect("the IR is valid before the first pass");
    }
    let observer = observer(options, cache)?;
    let optimize = |mut module: Module, lto: LtoMode, log: &mut String| -> Result<Module> {
        let pipeline = callbacks::pipeline(options, lto)?;
        *log += &timing::phase("optimize", || pipeline.run(&mut module, &observer));
        if lto == LtoMode::None && output != Output::IrText {
            pre_codegen_step(module.settings.machine)(&mut module, &observer, log)?;
        }
        Ok(module)
    };
    let (level, lto) = (options.optimization, options.lto);
    match output {
        Output::IrText => {
            let mut module = optimize(module, lto, log)?;
            module.functions.iter_mut().for_each(|function| function.spell_out_reports(&module.symbols));
            Ok(sancc_ir::print_module(&module).into_bytes().into())
        }
        Output::Assembly => {
            generate_code(optimize(module, LtoMode::None, log)?, level, options, Form::Text, cache, log)
        }
        Output::Object if lto == LtoMode::None => {
            generate_code(optimize(module, lto, log)?, level, options, Form::Object, cache, log)
        }
        Output::Object => {
            let stub = match sancc_lto::can_summarize(&module) {
                true if !options.fat_lto_objects => {
                    return sancc_lto::write_object(optimize(module, lto, log)?, lto, level).map(Compiled::from);
                }
                true => sancc_lto::write_object(optimize(module.clone(), lto, log)?, lto, level)?,
                // Mach-O has no fat objects.
                false if module.settings.machine.is_darwin() => {
                    return generate_code(
                        optimize(module, LtoMode::None, log)?,
                        level,
                        options,
                        Form::Object,
                        cache,
                        log,
                    );
                }
                false => Vec::new(),
            };
            let module = optimize(module, LtoMode::None, log)?;
            let generate = |module: Module| Ok(generate_code(module, level, options, Form::Object, cache, log)?.bytes);
            sancc_lto::write_fat_object(module, &stub, generate).map(Compiled::from)
        }
    }
}

/// As `compile` to an object, for a module that has been through a `Stream`.
pub fn compile_rest(
    mut module: Module,
    streamed: &Streamed,
    options: &CodeGenOptions,
    log: &mut String,
) -> Result<Compiled> {
    let (observer, pipeline) = (Observer::new(&options.passes)?, callbacks::pipeline(options, LtoMode::None)?);
    *log += &timing::phase("optimize", || pipeline.run(&mut module, &observer));
    finish_instrumentation(&mut module, &observer, log)?;
    let options = Options { optimize: false, codegen: options };
    sancc_codegen::compile_module(&sancc_x86::BACK_END, module, &options, Form::Object, Some(streamed), log)
}

/// `level` overrides the one that each module was compiled at.
pub fn lto_config<'c>(
    options: &'c CodeGenOptions,
    level: Option<OptimizationLevel>,
    cache: Option<&'c Arc<FunctionCache>>,
) -> Result<sancc_lto::Config<'c>> {
    Ok(sancc_lto::Config {
        level,
        custom_pipeline: options.passes.custom_pipeline.clone(),
        observer: observer(options, cache)?,
        pass_builder_hook: Box::new(|builder, module| callbacks::extend_post_link(builder, module, options)),
        pre_codegen_hook: Box::new(pre_codegen_step(options.target.machine)),
        generate_code: Box::new(move |module, level, log| {
            Ok(generate_code(module, level, options, Form::Object, cache, log)?.bytes)
        }),
    })
}

fn observer(options: &CodeGenOptions, cache: Option<&Arc<FunctionCache>>) -> Result<Observer> {
    let mut observer = Observer::new(&options.passes)?;
    observer.memo = cache.map(|cache| cache.clone() as _);
    Ok(observer)
}

/// What comes between a module's pipeline and its code. A link registers it as its pre-codegen hook.
fn pre_codegen_step(machine: Machine) -> fn(&mut Module, &Observer, &mut String) -> Result<()> {
    if machine.is_darwin() { prepare_for_darwin } else { finish_instrumentation }
}

fn prepare_for_darwin(module: &mut Module, observer: &Observer, log: &mut String) -> Result<()> {
    finish_instrumentation(module, observer, log)?;
    *log += &callbacks::darwin_pipeline()?.run(module, observer);
    Ok(())
}

/// Whatever the pipeline was, no code is made for a module that still lacks some of its instrumentation.
fn finish_instrumentation(module: &mut Module, observer: &Observer, log: &mut String) -> Result<()> {
    module.take_complaints(log)?;
    *log += &callbacks::pre_codegen_pipeline(module)?.run(module, observer);

    // A custom pipeline can mark accesses and then leave out the pass that gives the marks their meaning.
    let functions = module.functions.iter().filter(|_| !module.instrumented_by.is_empty());
    let unfinished = functions.flat_map(|function| function.instructions().map(|value| function[value].op)).find_map(
        |op| match op {
            Op::Check(check) if !check.kind.is_encoded() => Some(check.kind.keyword()),
            _ => None,
        },
    );
    unfinished.map_or(Ok(()), |kind| Err(error!("the module has '{kind}' checks that no sanitizer pass has expanded")))
}

fn generate_code(
    module: Module,
    level: OptimizationLevel,
    options: &CodeGenOptions,
    form: Form,
    cache: Option<&Arc<FunctionCache>>,
    log: &mut String,
) -> Result<Compiled> {
    let architecture = module.settings.machine.record().architecture;
    // Text has names in it, and BPF's back end reads what constants hold.
    let is_cached = form == Form::Object && architecture == Architecture::X86_64;
    let memo = if is_cached { cache.map(|cache| &**cache as &dyn CodeMemo) } else { None };
    sancc_codegen::compile_module(
        back_end(architecture)?,
        module,
        &Options { optimize: level.optimizes(), codegen: options },
        form,
        memo,
        log,
    )
}

pub fn assemble(source: &[u8], file_name: &[u8], options: &CodeGenOptions) -> Assembled {
    match back_end(options.target.record().architecture) {
        Ok(back_end) => sancc_codegen::assemble::assemble(source, file_name, (back_end.syntax)(), options),
        Err(error) => Assembled { object: Err(error), warnings: String::new(), printed: String::new() },
    }
}

fn back_end(architecture: Architecture) -> Result<&'static BackEnd> {
    match architecture {
        Architecture::X86_64 => Ok(&sancc_x86::BACK_END),
        Architecture::Bpfel => Ok(&sancc_bpf::BACK_END),
        other => Err(error!("no machine code can be made for {other}")),
    }
}
