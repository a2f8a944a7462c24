//! Runs a module through its pipeline to its output, and sets up link-time back ends to do the same.

mod callbacks;

pub use sancc_x86::assemble;

use sancc_ir::{CheckKind, Module, Op};
use sancc_options::{CodeGenOptions, LtoMode, Machine, OptimizationLevel};
use sancc_passes::Observer;
use sancc_x86::Form;
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    IrText,
    Assembly,
    /// With LTO on, an LTO object.
    Object,
}

/// The pipeline in the form that `-passes=` takes.
pub fn describe(options: &CodeGenOptions) -> Result<String, String> {
    Ok(callbacks::pipeline(options)?.to_string())
}

/// What the user asked to be told goes to `log`.
pub fn compile(
    mut module: Module,
    options: &CodeGenOptions,
    output: Output,
    log: &mut String,
) -> Result<Vec<u8>, String> {
    if options.passes.verify_each {
        sancc_ir::verify_module(&module).map_err(|problem| format!("invalid IR before the first pass: {problem}"))?;
    }
    let (observer, start) = (Observer::new(&options.passes)?, Instant::now());
    *log += &callbacks::pipeline(options)?.run(&mut module, &observer);
    let optimized = Instant::now();
    let result = match output {
        Output::IrText => Ok(sancc_ir::print_module(&module).into_bytes()),
        // What top-level assembly defines and uses is hidden from a summary, so such a file is compiled now.
        Output::Object if options.lto != LtoMode::None && module.assembly.is_empty() => {
            sancc_lto::write_object(module, options.lto, options.optimization)
        }
        _ => {
            refuse_unfinished(&module)?;
            generate_code(
                module,
                options.optimization,
                options,
                if output == Output::Object { Form::Object } else { Form::Text },
            )
        }
    };
    if options.passes.time_report {
        let phases = [
            ("all passes (wall time)".to_owned(), optimized - start),
            ("output (wall time)".to_owned(), optimized.elapsed()),
        ];
        for (name, time) in observer.times().into_iter().chain(phases) {
            *log += &format!("{:10.1} ms  {name}\n", time.as_secs_f64() * 1e3);
        }
    }
    result
}

/// `level` overrides the one that each module was compiled at.
pub fn lto_config(options: &CodeGenOptions, level: Option<OptimizationLevel>) -> Result<sancc_lto::Config<'_>, String> {
    Ok(sancc_lto::Config {
        level,
        custom_pipeline: options.passes.custom_pipeline.clone(),
        observer: Observer::new(&options.passes)?,
        pass_builder_hook: Box::new(|builder| callbacks::extend_post_link(builder, options)),
        pre_codegen_hook: Box::new(|module| refuse_unfinished(module)),
        generate_code: Box::new(|module, level| generate_code(module, level, options, Form::Object)),
    })
}

/// A custom pipeline can mark accesses and then leave out the pass that gives the marks their meaning.
fn refuse_unfinished(module: &Module) -> Result<(), String> {
    if module.settings.machine != Machine::X86_64Linux {
        return Err(format!("no machine code can be made for {}", module.settings.machine.triple()));
    }
    let functions = module.functions.iter().filter(|_| !module.instrumented_by.is_empty());
    let unfinished = functions.flat_map(|function| function.instructions().map(|value| function[value].op)).find_map(
        |op| match op {
            Op::Check(check) if check.kind != CheckKind::Address => Some(check.kind.keyword()),
            _ => None,
        },
    );
    unfinished.map_or(Ok(()), |kind| Err(format!("the module has '{kind}' checks that no sanitizer pass has expanded")))
}

fn generate_code(
    module: Module,
    level: OptimizationLevel,
    options: &CodeGenOptions,
    form: Form,
) -> Result<Vec<u8>, String> {
    sancc_x86::compile_module(
        module,
        &sancc_x86::Options { optimize: level.optimizes(), verify: options.passes.verify_each },
        form,
    )
}
