//! The one place that turns options into a pipeline.
//!
//! Each sanitizer is registered once, at extension points that every pipeline has, so the O0, optimized and
//! ThinLTO prelink pipelines cannot disagree about what is instrumented.

use sancc_ir::{Attribute, Module};
use sancc_options::{
    CodeGenOptions, LtoMode, LtoPhase, OptimizationLevel, SanitizerLists, SanitizerOptions, Sanitizers,
};
use sancc_passes::{
    AnyPass, FunctionPassManager, LoopPassManager, ModulePass, ModulePassManager, Observer, PassBuilder,
};
use sancc_sanitize as sanitize;
pub use sancc_sanitize::proved::{Fault, Finding, may_have_fault};
use sancc_support::Result;
use std::collections::BTreeSet;

/// The pipeline for compiling a source file, for the given kind of link.
pub fn pipeline(options: &CodeGenOptions, lto: LtoMode) -> Result<ModulePassManager> {
    let mut builder = PassBuilder::default();
    register_user_passes(&mut builder, options)?;
    register_sanitizers(&mut builder, options, lto);

    let level = options.optimization;
    Ok(match &options.passes.custom_pipeline {
        _ if options.passes.disable_all => ModulePassManager::default(),
        Some(text) => builder.parse_pipeline(text)?,
        None if !level.optimizes() => builder.o0_pipeline(),
        None if lto == LtoMode::Thin => builder.thin_lto_prelink_pipeline(level),
        None => builder.per_module_pipeline(level),
    })
}

/// The LTO configuration's pass-builder hook. What the sanitizers still have to do is for the module to say, not the
/// link's own flags. Even if that is nothing, importing may show more checks to be redundant.
pub fn extend_post_link(builder: &mut PassBuilder, module: &Module, options: &CodeGenOptions) -> Result<()> {
    let awaited = SanitizerOptions::from_awaited_text(&module.awaited_instrumentation)?;
    register_user_passes(builder, options)?;
    register_check_removal(builder, &awaited);
    if !module.instrumented_by.is_empty() {
        register_loop_checks(builder, &awaited);
    }
    register_last(builder, &awaited, &SanitizerLists::default(), LtoMode::None);
    Ok(())
}

/// What runs last, whichever pipeline a module has been through. A custom one may have left awaited work undone.
pub fn pre_codegen_pipeline(module: &Module) -> Result<ModulePassManager> {
    let awaited = SanitizerOptions::from_awaited_text(&module.awaited_instrumentation)?;
    let mut passes = ModulePassManager::of(last_passes(&awaited, &SanitizerLists::default(), LtoMode::None));
    passes.steps.extend(sanitize::finish_object_bounds(module).into_iter().flatten().map(Into::into));
    if !module.instrumented_by.is_empty() {
        passes.add(FunctionPassManager::of([sanitize::keep_faults()]));
        passes.steps.extend(sanitize::poison_tests(module).map(Into::into));
    }
    if let Some(hooks) = sanitize::function_hooks(module) {
        passes.add(hooks);
    }
    Ok(passes)
}

/// The steps that code generation starts with for Darwin, whether or not any optimizer has run.
pub fn darwin_pipeline() -> Result<ModulePassManager> {
    PassBuilder::default().parse_pipeline("objc-arc-contract,lower-global-dtors")
}

/// Adds gcov's counters ahead of any pass, so that they describe the source. Gives the notes, if there are new ones.
pub fn cover_lines(module: &mut Module, options: &CodeGenOptions, data_file: &[u8]) -> Option<Vec<u8>> {
    sanitize::gcov::run(module, options, data_file)
}

/// The words for a fuzzer's dictionary. The source has the constants as they were written, and a simplified copy also
/// those that reach a comparison through variables and calls.
pub fn dictionary(module: &Module, options: &CodeGenOptions) -> Result<BTreeSet<Vec<u8>>> {
    let (mut words, mut copy) = (BTreeSet::new(), module.clone());
    sanitize::exempt_from_coverage(&mut copy, &options.lists);
    sanitize::dictionary::collect(&copy, &mut words);
    for id in copy.symbols.keys() {
        if let Some(function) = copy.symbols[id].function_mut() {
            function.attributes.flags -= Attribute::OPTIMIZE_NONE | Attribute::NO_INLINE;
            function.attributes.flags |= Attribute::OPTIMIZE_FOR_FUZZING | Attribute::NO_BUILTINS;
        }
    }
    let observer = Observer::new(&Default::default())?;
    PassBuilder::default().thin_lto_prelink_pipeline(OptimizationLevel::O2).run(&mut copy, &observer);
    sanitize::dictionary::collect(&copy, &mut words);
    Ok(words)
}

/// Marks the accesses and propagates constants, by passes that copy no code, and gives the checks that must fail.
pub fn prove_faults(module: &mut Module, is_whole: bool, options: &CodeGenOptions) -> Result<Vec<Finding>> {
    for id in module.symbols.keys() {
        if let Some(function) = module.symbols[id].function_mut() {
            function.attributes.flags -= Attribute::OPTIMIZE_NONE | Attribute::NO_INLINE;
        }
    }
    let mut sanitizers = options.sanitizers.clone();
    sanitizers.enabled &= crate::proved_faults::SANITIZERS;
    let passes = ModulePassManager::of([sanitize::mark_accesses(&sanitizers)]).then("function(lower-expect,sroa,sccp)");
    passes.run(module, &Observer::new(&Default::default())?);
    Ok(sanitize::proved::find(module, is_whole))
}

/// Adds the calls of the coverage runtime, for both kinds of counter. Gives the parts of it that are still to be added.
pub fn hook_coverage(module: &mut Module) -> Option<sanitize::coverage_hooks::RuntimeNeeds> {
    sanitize::coverage_hooks::run(module)
}

/// Adds the calls of the runtime that follows a `longjmp` under ASan. Says whether there are any.
pub fn hook_long_jumps(module: &mut Module) -> bool {
    sanitize::hook_long_jumps(module)
}

fn moves_code(level: OptimizationLevel) -> bool {
    level.optimizes() && level != OptimizationLevel::Og
}

fn register_sanitizers(builder: &mut PassBuilder, options: &CodeGenOptions, lto: LtoMode) {
    let (sanitizers, enabled) = (&options.sanitizers, options.sanitizers.enabled);
    if enabled.is_empty() && sanitizers.coverage.is_empty() {
        return;
    }

    // First the checks go in, while every access that the source makes is still there.
    if enabled.contains(Sanitizers::OBJECT_BOUNDS) {
        let bounds = sanitize::object_bounds(sanitizers);
        builder.pipeline_start.register(move |passes, _| _ = passes.add(bounds.clone()));
        builder.peephole.register(|passes, _| _ = passes.add(sanitize::prove_bounds()));
    }
    let marks = sanitize::mark_accesses(sanitizers);
    builder.pipeline_start.register(move |passes, _| _ = passes.add(marks.clone()));

    // The optimizer may then remove a check only by proof.
    register_check_removal(builder, sanitizers);
    if enabled.intersects(Sanitizers::ADDRESS | Sanitizers::MEMORY) {
        register_loop_checks(builder, sanitizers);
    }
    if enabled.intersects(Sanitizers::LANGUAGE_CHECKS) {
        builder.peephole.register(|passes, level| {
            if level.optimizes() {
                passes.add(sanitize::check_ranges());
            }
        });
    }

    // Object sizes are best known once a function has been simplified.
    if enabled.contains(Sanitizers::LOCAL_BOUNDS) {
        builder.scalar_optimizer_late.register(|passes, _| _ = passes.add(sanitize::local_bounds()));
    }

    if lto != LtoMode::None && sanitizers.lto_phase == LtoPhase::Postlink {
        let deferral = sanitize::defer(sanitizers, &options.lists);
        builder.optimizer_last.register(move |passes, _| _ = passes.add(deferral.clone()));
    } else {
        register_last(builder, sanitizers, &options.lists, lto);
        if enabled.contains(Sanitizers::OBJECT_BOUNDS) {
            builder.optimizer_last.register(|passes, _| _ = passes.add(sanitize::expand_bounds()));
        }
    }
}

/// Coverage goes before the others: it must not count their branches, and they skip its accesses.
fn last_passes(sanitizers: &SanitizerOptions, lists: &SanitizerLists, lto: LtoMode) -> Vec<ModulePass> {
    let has = |any_of: Sanitizers| sanitizers.enabled.intersects(any_of);
    let has_both = sanitizers.enabled.contains(Sanitizers::ADDRESS_AND_MEMORY);
    let passes = [
        (!sanitizers.coverage.is_empty(), sanitize::coverage(sanitizers, lists, lto != LtoMode::None)),
        (has_both, sanitize::address_and_memory(sanitizers)),
        (has(Sanitizers::MEMORY) && !has_both, sanitize::memory(sanitizers)),
        (has(Sanitizers::THREAD), sanitize::thread(sanitizers)),
        (has(Sanitizers::ADDRESS | Sanitizers::KERNEL_ADDRESS) && !has_both, sanitize::address(sanitizers)),
        (has(Sanitizers::HWADDRESS | Sanitizers::KERNEL_HWADDRESS), sanitize::hwaddress(sanitizers)),
        (has(Sanitizers::SAFE_STACK), sanitize::safe_stack(sanitizers)),
    ];
    passes.into_iter().filter_map(|(is_enabled, pass)| is_enabled.then_some(pass)).collect()
}

fn register_last(builder: &mut PassBuilder, sanitizers: &SanitizerOptions, lists: &SanitizerLists, lto: LtoMode) {
    let (last, has_shadows) = (last_passes(sanitizers, lists, lto), sanitizers.enabled.contains(Sanitizers::MEMORY));
    builder.optimizer_last.register(move |passes, level| {
        last.iter().for_each(|pass| _ = passes.add(pass.clone()));
        // Shadows are ordinary arithmetic, much of it repeated.
        if has_shadows && moves_code(level) {
            passes.add(FunctionPassManager::default().then("gvn,instcombine,simplifycfg,dce"));
        }
    });
}

fn register_check_removal(builder: &mut PassBuilder, sanitizers: &SanitizerOptions) {
    let pass = sanitize::redundant_checks(sanitizers);
    builder.peephole.register(move |passes, level| {
        if level.optimizes() {
            passes.add(pass.clone());
        }
    });
}

/// A loop that is rid of its checks can be vectorized.
fn register_loop_checks(builder: &mut PassBuilder, sanitizers: &SanitizerOptions) {
    let mut halves = vec![sanitize::loop_checks(sanitizers)];
    halves.extend(sanitizers.enabled.contains(Sanitizers::ADDRESS_AND_MEMORY).then(sanitize::loop_ranges));
    builder.vectorizer_start.register(move |passes, level| {
        if moves_code(level) {
            passes.add(LoopPassManager::of(halves.clone()));
        }
    });
}

/// The names, sorted, that `disable_passes` takes.
pub fn passes_that_can_be_disabled() -> Vec<String> {
    let mut builder = PassBuilder::default();
    name_sanitizer_passes(&mut builder, &CodeGenOptions::default());
    builder.passes_that_can_be_disabled()
}

/// Lets `-passes=` name the sanitizers' passes, and adds those of `-passes-ep-`.
fn register_user_passes(builder: &mut PassBuilder, options: &CodeGenOptions) -> Result<()> {
    name_sanitizer_passes(builder, options);
    options.passes.extensions.iter().try_for_each(|(point, text)| builder.extend_from_text(point, text))
}

fn name_sanitizer_passes(builder: &mut PassBuilder, options: &CodeGenOptions) {
    let sanitizers = &options.sanitizers;
    let on_modules = [
        sanitize::object_bounds,
        sanitize::mark_accesses,
        sanitize::address_and_memory,
        sanitize::memory,
        sanitize::thread,
        sanitize::address,
        sanitize::hwaddress,
        sanitize::safe_stack,
    ];
    let with_lists = [
        sanitize::coverage(sanitizers, &options.lists, options.lto != LtoMode::None),
        sanitize::defer(sanitizers, &options.lists),
    ];
    for pass in on_modules.map(|make| make(sanitizers)).into_iter().chain(with_lists).chain([sanitize::expand_bounds()])
    {
        builder.name_pass(AnyPass::Module(pass));
    }
    for pass in [
        sanitize::redundant_checks(sanitizers),
        sanitize::local_bounds(),
        sanitize::check_ranges(),
        sanitize::prove_bounds(),
    ] {
        builder.name_pass(AnyPass::Function(pass));
    }
    builder.name_pass(AnyPass::Loop(sanitize::loop_checks(sanitizers)));
    builder.name_pass(AnyPass::Loop(sanitize::loop_ranges()));
}
