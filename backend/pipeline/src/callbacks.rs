//! The one place that turns options into a pipeline.
//!
//! Each sanitizer is registered once, at extension points that every pipeline has, so the O0, optimized and
//! ThinLTO prelink pipelines cannot disagree about what is instrumented.

use sancc_options::{CodeGenOptions, LtoMode, Sanitizers};
use sancc_passes::{AnyPass, ModulePassManager, PassBuilder};
use sancc_sanitize as sanitize;

/// The pipeline for compiling a source file.
pub fn pipeline(options: &CodeGenOptions) -> Result<ModulePassManager, String> {
    let mut builder = PassBuilder::default();
    register_user_passes(&mut builder, options)?;
    register_sanitizers(&mut builder, options);

    let level = options.optimization;
    Ok(match &options.passes.custom_pipeline {
        _ if options.passes.disable_all => ModulePassManager::default(),
        Some(text) => builder.parse_pipeline(text)?,
        None if !level.optimizes() => builder.o0_pipeline(),
        None if options.lto == LtoMode::Thin => builder.thin_lto_prelink_pipeline(level),
        None => builder.per_module_pipeline(level),
    })
}

/// The LTO configuration's pass-builder hook. The prelink has instrumented each module already, whatever the link's
/// own flags say; what importing can still do for the sanitizers is to show more checks to be redundant.
pub fn extend_post_link(builder: &mut PassBuilder, options: &CodeGenOptions) -> Result<(), String> {
    register_user_passes(builder, options)?;
    register_check_removal(builder, options);
    Ok(())
}

fn register_sanitizers(builder: &mut PassBuilder, options: &CodeGenOptions) {
    let (sanitizers, enabled) = (&options.sanitizers, options.sanitizers.enabled);
    let has_coverage = !sanitizers.coverage.is_empty();
    if enabled.is_empty() && !has_coverage {
        return;
    }

    // First the checks go in, while every access that the source makes is still there.
    let marks = sanitize::mark_accesses(sanitizers);
    builder.pipeline_start.register(move |passes, _| _ = passes.add(marks.clone()));

    // The optimizer may then remove a check only by proof.
    register_check_removal(builder, options);

    // Object sizes are best known once a function has been simplified.
    if enabled.contains(Sanitizers::LOCAL_BOUNDS) {
        builder.scalar_optimizer_late.register(|passes, _| _ = passes.add(sanitize::local_bounds()));
    }

    // Coverage goes before the others: it must not count their branches, and they skip its accesses.
    let last = [
        (has_coverage, sanitize::coverage(sanitizers, &options.lists)),
        (enabled.contains(Sanitizers::MEMORY), sanitize::memory(sanitizers)),
        (enabled.contains(Sanitizers::THREAD), sanitize::thread(sanitizers)),
        (enabled.intersects(Sanitizers::ADDRESS | Sanitizers::KERNEL_ADDRESS), sanitize::address(sanitizers)),
        (enabled.contains(Sanitizers::HWADDRESS), sanitize::hwaddress(sanitizers)),
        (enabled.contains(Sanitizers::SAFE_STACK), sanitize::safe_stack(sanitizers)),
    ];
    for (_, pass) in last.into_iter().filter(|(is_enabled, _)| *is_enabled) {
        builder.optimizer_last.register(move |passes, _| _ = passes.add(pass.clone()));
    }
}

fn register_check_removal(builder: &mut PassBuilder, options: &CodeGenOptions) {
    let pass = sanitize::redundant_checks(&options.sanitizers);
    builder.peephole.register(move |passes, level| {
        if level.optimizes() {
            passes.add(pass.clone());
        }
    });
}

/// Names the sanitizers' passes for `-passes=`, and adds those of `-passes-ep-`.
fn register_user_passes(builder: &mut PassBuilder, options: &CodeGenOptions) -> Result<(), String> {
    let sanitizers = &options.sanitizers;
    let on_modules = [
        sanitize::mark_accesses,
        sanitize::memory,
        sanitize::thread,
        sanitize::address,
        sanitize::hwaddress,
        sanitize::safe_stack,
    ];
    for pass in
        on_modules.map(|make| make(sanitizers)).into_iter().chain([sanitize::coverage(sanitizers, &options.lists)])
    {
        builder.name_pass(AnyPass::Module(pass));
    }
    for pass in [sanitize::redundant_checks(sanitizers), sanitize::local_bounds()] {
        builder.name_pass(AnyPass::Function(pass));
    }
    options.passes.extensions.iter().try_for_each(|(point, text)| builder.extend_from_text(point, text))
}
