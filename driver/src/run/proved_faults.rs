//! Turns the faults that the back end proves into diagnostics, which heed flags and pragmas as any other does.

use sancc_ir::Module;
use sancc_options::{CodeGenOptions, DebugLevel};
use sancc_pipeline::proved_faults;
use sancc_source::{Context, Location, Warning};
use sancc_support::{Place, Result, timing};

/// Only a module with a suspect is lowered again, for its lines.
pub fn report<'a>(
    module: &Module,
    context: &mut Context<'a>,
    codegen: &CodeGenOptions,
    lower_again: impl FnOnce(&Context<'a>, &CodeGenOptions) -> Option<Module>,
) -> Result<()> {
    let diagnostics = &context.diagnostics;
    let is_wanted = codegen.sanitizers.enabled.intersects(proved_faults::SANITIZERS)
        && diagnostics.may_warn(Warning::ProvedFault)
        && (codegen.optimization.optimizes() || diagnostics.is_named_on_command_line(Warning::ProvedFault));
    if !is_wanted || !timing::phase("prove faults", || proved_faults::suspects_any(module, codegen))? {
        return Ok(());
    }
    let mut codegen = codegen.clone();
    codegen.debug.level = DebugLevel::Full;
    codegen.debug.prefix_map.clear();
    let Some(module) = lower_again(context, &codegen) else { return Ok(()) };
    for fault in proved_faults::find(module, &codegen)? {
        context.warn(Warning::ProvedFault, locate(context, &fault.place, None), fault.message);
        for note in fault.notes {
            context.note(locate(context, &note.place, note.name.as_deref()), note.message);
        }
    }
    Ok(())
}

fn locate(context: &Context, place: &Place, name: Option<&str>) -> Location {
    let Some(start) = context.sources.find_line(&place.file, place.line) else { return Location::NONE };
    let line = context.sources.line_text(start);
    let words = line.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    let column = match name {
        Some(name) => words.take_while(|&word| word != name.as_bytes()).map(|word| word.len() + 1).sum(),
        None => place.column.saturating_sub(1) as usize,
    };
    start.advanced(if column < line.len() { column as u32 } else { 0 })
}
