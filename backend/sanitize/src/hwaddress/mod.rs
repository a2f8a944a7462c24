//! HWAddressSanitizer: each check becomes a call that compares a pointer's tag with that of the memory.
//!
//! The runtime tags the heap. Locals and globals are tagged here, in address bits that the processor must ignore
//! (Intel LAM). The aliasing mode works without that, and so tags neither.

mod globals;
mod stack;

use crate::rewrite::for_each_function;
use crate::runtime::{AccessFunctions, BulkFunctions, RuntimeFunction, redirect_long_jumps, start_runtime_first};
use crate::stack_safety::StackSafety;
use sancc_ir::*;
use sancc_options::{SanitizerOptions, Sanitizers};

/// The bytes of memory that one tag stands for.
const GRANULE: u64 = 16;

/// A tag is these six bits of an address.
const TAG_SHIFT: i64 = 57;
const TAG_MASK: i64 = 0x3f;

/// A lower tag in shadow memory is the size of a partly used granule, whose own last byte then holds the true tag.
const LOWEST_TAG: i64 = 16;

pub fn run(module: &mut Module, options: &SanitizerOptions) {
    let is_kernel = options.enabled.contains(Sanitizers::KERNEL_HWADDRESS);
    let recovers = options.recover.intersects(Sanitizers::HWADDRESS | Sanitizers::KERNEL_HWADDRESS);
    let accesses = AccessFunctions::declare(module, |is_write, size| {
        format!(
            "__hwasan_{}{}{}",
            if is_write { "store" } else { "load" },
            size.map_or("N".into(), |size| size.to_string()),
            if recovers { "_noabort" } else { "" }
        )
    });
    let bulk = BulkFunctions::declare(module, if is_kernel { "" } else { "__hwasan_" });
    let tag_memory =
        RuntimeFunction::declare(module, "__hwasan_tag_memory", Type::Void, &[Type::Pointer, Type::I8, Type::I64]);
    let safety = (!options.hwaddress_aliasing).then(|| StackSafety::new(module));
    for_each_function(module, |function, attributes, symbols| {
        if let Some(safety) = safety.as_ref().filter(|_| attributes.has(Attribute::SANITIZE_HWADDRESS)) {
            // After a second return from `setjmp`, the markers no longer tell what is in scope.
            let checks_scopes = !options.no_use_after_scope && !function.calls_returns_twice(symbols);
            stack::tag_locals(function, &safety.checked_slots(function), checks_scopes, &tag_memory);
        }
        function.rewrite(|builder, value| match builder[value].op {
            Op::Check(check) if check.kind == CheckKind::Tag => accesses.replace(builder, value, check),
            _ => bulk.replace_if_observed(builder, value),
        });
    });
    if !is_kernel {
        redirect_long_jumps(module);
        let constructor = start_runtime_first(module, "hwasan");
        if !options.hwaddress_aliasing {
            globals::tag(module);
        }
        globals::add_note(module, constructor);
    }
}
