//! The runtime that writes coverage counts, also when the program crashes. It is compiled into each object that has
//! counters, so it is there whichever compiler's driver links them.

use super::own_c;
use sancc_ir::{Address, Data, Module, Piece};
use sancc_options::CodeGenOptions;

/// Adds the parts that the module needs, if it has counters and does not have them yet.
pub fn add_runtime(module: &mut Module, options: &CodeGenOptions) {
    if !options.profile.counts_regions && !options.gcov.counts_arcs {
        return;
    }
    let Some(needs) = sancc_pipeline::hook_coverage(module) else { return };
    let defines = |name: &str| module.symbols.find(name).is_some_and(|id| module.symbols[id].is_defined());
    let wrapped: String = needs.wrapped.iter().map(|name| format!("#define WRAPS_{name}\n")).collect();
    let parts = [
        (true, wrapped.as_str()),
        (defines("__llvm_profile_runtime"), "#define IS_MANUAL\n"),
        (true, include_str!("../../runtime/coverage/system.c")),
        (true, include_str!("../../runtime/coverage/signal_stack.c")),
        (true, include_str!("../../runtime/coverage/signal_mask.c")),
        (true, include_str!("../../runtime/coverage/loader.c")),
        (true, include_str!("../../runtime/coverage/process.c")),
        (!wrapped.is_empty(), include_str!("../../runtime/coverage/wrappers.c")),
        (needs.threads, include_str!("../../runtime/coverage/threads.c")),
        (needs.arcs, include_str!("../../runtime/coverage/arcs.c")),
        (needs.regions, include_str!("../../runtime/coverage/regions.c")),
    ];
    let text: String = parts.into_iter().filter_map(|(is_needed, text)| is_needed.then_some(text)).collect();
    let mut runtime = own_c::lower_for(module, "<sancc/coverage.c>", text, options);
    fill_in_note(&mut runtime);
    own_c::merge(runtime, module);
}

/// C cannot spell the distance between two objects. The type is a version: modules of two share nothing.
fn fill_in_note(runtime: &mut Module) {
    let [note, process] =
        ["__sancc_note", "__sancc_process"].map(|name| runtime.symbols.find(name).expect("it is defined"));
    let (name_size, content_size, kind) = (6u32, 4, 3);
    let mut data =
        Data::bytes(&[[name_size, content_size, kind].map(u32::to_le_bytes).as_flattened(), b"sancc\0\0\0"].concat());
    data.push(Piece::Difference { plus: Address::Symbol(process), minus: Address::Symbol(note), addend: 0, size: 4 });
    runtime.symbols[note].variable_mut().expect("it is a variable").data = Some(data);
}
