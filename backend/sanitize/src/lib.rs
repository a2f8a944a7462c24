//! The instrumentation passes.
//!
//! They come in two halves. Before any optimization, `marks` puts a branch-free check in front of each access, which
//! the optimizer may remove only by proof. After it, each sanitizer's own pass turns what is left into code for its
//! runtime.

mod address;
mod afl;
mod assumptions;
mod bounds;
mod check_ranges;
mod comparisons;
mod coverage;
pub mod coverage_hooks;
pub mod dictionary;
mod faults;
mod formats;
mod function_hooks;
pub mod gcov;
mod hwaddress;
mod lane_accesses;
mod leaks;
mod library_calls;
mod library_spans;
mod marks;
mod memory;
mod object_bounds;
pub mod proved;
mod redundant;
mod resolvers;
mod rewrite;
mod runtime;
mod safe_stack;
mod scopes;
mod stack_safety;
mod thread;

pub use address::long_jumps::hook as hook_long_jumps;
pub use coverage::exempt as exempt_from_coverage;

use sancc_ir::{Attribute, Module};
use sancc_options::{SanitizerLists, SanitizerOptions, Sanitizers};
use sancc_passes::{Changed, FunctionPass, LoopPass, ModulePass, function_pass, loop_pass, module_pass};

/// A pass that changes a module only the first time, however often the module is stored and compiled again.
fn once(
    name: &'static str,
    options: &SanitizerOptions,
    run: impl Fn(&mut Module, &SanitizerOptions) + Send + Sync + 'static,
) -> ModulePass {
    let options = options.clone();
    let run_once = move |module: &mut Module| {
        if !module.instrumented_by.iter().any(|earlier| earlier == name) {
            module.instrumented_by.push(name.into());
            run(module, &options);
            forget_effects(module);
        }
    };
    module_pass(name, run_once).required()
}

/// What was declared or inferred of a function no longer holds once it has checks in it. That goes for the
/// functions of other files too; the C library's effects are inferred anew.
fn forget_effects(module: &mut Module) {
    for id in module.symbols.keys() {
        if let Some(function) = module.symbols[id].function_mut() {
            function.attributes.flags -= Attribute::EFFECTS;
        }
    }
}

pub fn mark_accesses(options: &SanitizerOptions) -> ModulePass {
    once("mark-accesses", options, marks::run)
}

pub fn redundant_checks(options: &SanitizerOptions) -> FunctionPass {
    let options = options.clone();
    function_pass("redundant-checks", move |function, context| redundant::run(function, context, &options))
}

pub fn loop_checks(options: &SanitizerOptions) -> LoopPass {
    // A vector has one origin for all its lanes.
    let tracks_origins = options.track_origins > 0 && !options.enabled.contains(Sanitizers::ADDRESS);
    loop_pass("loop-checks", move |function, id, context| match context.has(Attribute::SANITIZE_MEMORY) {
        true if tracks_origins => Changed::Nothing,
        true => memory::loops::run(function, id, context),
        false => address::loops::run(function, id, context),
    })
}

/// `loop-checks` gives a function with both sanitizers only the memory sanitizer's half.
pub fn loop_ranges() -> LoopPass {
    loop_pass("loop-ranges", address::loops::run)
}

pub fn object_bounds(options: &SanitizerOptions) -> ModulePass {
    once(object_bounds::NAME, options, object_bounds::run)
}

pub fn prove_bounds() -> FunctionPass {
    function_pass("prove-bounds", object_bounds::checks::prove)
}

pub fn expand_bounds() -> ModulePass {
    module_pass("expand-bounds", object_bounds::checks::expand).required()
}

/// Nothing if no function of the module has its bounds checked. A link, or a custom pipeline, may have left these to do.
pub fn finish_object_bounds(module: &Module) -> Option<[ModulePass; 2]> {
    let is_wanted = module.instrumented_by.iter().any(|pass| pass == object_bounds::NAME)
        || module
            .functions
            .iter()
            .any(|it| module.symbols.attributes(it.symbol).has(Attribute::SANITIZE_OBJECT_BOUNDS));
    is_wanted.then(|| [object_bounds(&SanitizerOptions::default()), expand_bounds()])
}

pub fn check_ranges() -> FunctionPass {
    function_pass("check-ranges", check_ranges::run)
}

/// Nothing if no function of the module tests a range.
pub fn poison_tests(module: &Module) -> Option<ModulePass> {
    address::ranges::is_wanted(module).then(|| module_pass("poison-tests", address::ranges::run).required())
}

pub fn keep_faults() -> FunctionPass {
    function_pass("keep-faults", faults::run).required()
}

/// Nothing if no function of the module asks for them.
pub fn function_hooks(module: &Module) -> Option<ModulePass> {
    function_hooks::are_wanted(module).then(|| module_pass("function-hooks", function_hooks::run).required())
}

pub fn local_bounds() -> FunctionPass {
    function_pass("local-bounds", bounds::run).required()
}

pub fn coverage(options: &SanitizerOptions, lists: &SanitizerLists, awaits_link: bool) -> ModulePass {
    let lists = lists.clone();
    once("sancov", options, move |module, options| coverage::run(module, options.coverage, &lists, awaits_link))
}

/// Leaves a note in the module in place of the passes below, for a link-time back end to act on.
pub fn defer(options: &SanitizerOptions, lists: &SanitizerLists) -> ModulePass {
    let (text, lists) = (options.awaited_text(), lists.clone());
    let run = move |module: &mut Module| {
        coverage::exempt(module, &lists);
        if module.awaited_instrumentation.is_empty() {
            module.awaited_instrumentation = text.clone();
        }
    };
    module_pass("defer-sanitizers", run).required()
}

pub fn address(options: &SanitizerOptions) -> ModulePass {
    once("asan", options, address::run)
}

pub fn hwaddress(options: &SanitizerOptions) -> ModulePass {
    once("hwasan", options, hwaddress::run)
}

pub fn memory(options: &SanitizerOptions) -> ModulePass {
    once("msan", options, memory::run)
}

pub fn address_and_memory(options: &SanitizerOptions) -> ModulePass {
    once("asan-msan", options, |module, options| {
        let options =
            &SanitizerOptions { enabled: options.enabled | Sanitizers::ADDRESS_AND_MEMORY, ..options.clone() };
        address::run_around(module, options, |module| memory::run(module, options))
    })
}

pub fn thread(options: &SanitizerOptions) -> ModulePass {
    once("tsan", options, |module, _| thread::run(module))
}

pub fn safe_stack(options: &SanitizerOptions) -> ModulePass {
    once("safe-stack", options, |module, _| safe_stack::run(module))
}
