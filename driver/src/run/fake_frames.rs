//! The runtime that retires ASan's fake frames after a `longjmp`. It is compiled into each object that calls `setjmp`.

use super::own_c;
use sancc_ir::Module;
use sancc_options::{CodeGenOptions, Sanitizers};

pub fn add_runtime(module: &mut Module, options: &CodeGenOptions) {
    let sanitizers = &options.sanitizers;
    let has_fake_frames = sanitizers.enabled.contains(Sanitizers::ADDRESS) && !sanitizers.no_use_after_return;
    if has_fake_frames && sancc_pipeline::hook_long_jumps(module) {
        let text = include_str!("../../runtime/fake_frames.c").into();
        own_c::merge(own_c::lower_for(module, "<sancc/fake_frames.c>", text, options), module);
    }
}
