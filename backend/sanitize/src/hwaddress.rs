//! HWAddressSanitizer in its aliasing mode, where only heap pointers carry tags: each check becomes a call.

use crate::runtime::{AccessFunctions, BulkFunctions, for_each_function, start_runtime_first};
use sancc_ir::*;
use sancc_options::{SanitizerOptions, Sanitizers};

pub fn run(module: &mut Module, options: &SanitizerOptions) {
    let ending = if options.recover.contains(Sanitizers::HWADDRESS) { "_noabort" } else { "" };
    let accesses = AccessFunctions::declare(module, |is_write, size| {
        format!(
            "__hwasan_{}{}{ending}",
            if is_write { "store" } else { "load" },
            size.map_or("N".into(), |size| size.to_string())
        )
    });
    let bulk = BulkFunctions::declare(module, "__hwasan_");
    for_each_function(module, |function, _, _| {
        function.rewrite(|builder, value| match builder[value].op {
            Op::Check(check) if check.kind == CheckKind::Tag => accesses.replace(builder, value, check),
            _ => bulk.replace_if_observed(builder, value),
        });
    });
    start_runtime_first(module, "hwasan");
}
