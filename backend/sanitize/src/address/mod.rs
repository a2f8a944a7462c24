//! AddressSanitizer. The checks are in place already, and code generation expands them. This pass gives locals and
//! globals their redzones, hands unproved copies to the runtime, and adds the constructor.

mod copies;
mod frame;
mod globals;
mod library;
pub mod long_jumps;
pub mod loops;
mod objects;
pub mod ranges;
mod stack;
mod thread_locals;

use crate::rewrite::{for_each_function, rewrite_with_prologue};
use crate::runtime::{BulkFunctions, RuntimeFunction, add_string, declare_variable, prefetch_shadow};
use crate::stack_safety::StackSafety;
use frame::Frame;
use sancc_ir::*;
use sancc_options::{SanitizerOptions, Sanitizers};
use stack::Stack;

struct Runtime {
    shadow_offset: u64,
    guards_stack: bool,
    recovers: bool,
    bulk: BulkFunctions,
    handle_no_return: RuntimeFunction,
    /// The flag that turns fake frames on, and for each size class the functions that take and return one.
    fake_frames: Option<(SymbolId, Vec<[RuntimeFunction; 2]>)>,
    /// Fills shadow memory with zero, and with the mark for "out of scope".
    set_shadow: [RuntimeFunction; 2],
    poison_alloca: RuntimeFunction,
    unpoison_allocas: RuntimeFunction,
}

/// The address of the shadow byte, for an address that is given as a number.
fn shadow_of(builder: &mut Builder, address: Value, shadow_offset: u64) -> Value {
    let granule = builder.binary_with_constant(BinaryOp::LogicalShiftRight, address, frame::GRANULE.ilog2().into());
    let granule = builder.reinterpret(granule, Type::Pointer);
    builder.offset(granule, shadow_offset as i64)
}

impl Runtime {
    fn declare(module: &mut Module, options: &SanitizerOptions) -> Self {
        use sancc_ir::named_types::{I64, Pointer, Void};
        let is_kernel = options.enabled.contains(Sanitizers::KERNEL_ADDRESS);
        let fake_frames = (!is_kernel && !options.no_use_after_return).then(|| {
            let classes = (0..=10).map(|class| {
                let take = RuntimeFunction::declare(module, &format!("__asan_stack_malloc_{class}"), Pointer, &[I64]);
                [take, RuntimeFunction::declare(module, &format!("__asan_stack_free_{class}"), Void, &[Pointer, I64])]
            });
            let classes = classes.collect();
            (declare_variable(module, "__asan_option_detect_stack_use_after_return", None), classes)
        });
        Self {
            shadow_offset: module.settings.shadow_offset.unwrap_or(DEFAULT_SHADOW_OFFSET),
            recovers: options.recover.intersects(Sanitizers::ADDRESS | Sanitizers::KERNEL_ADDRESS),
            guards_stack: !options.no_stack_redzones,
            bulk: BulkFunctions::declare(module, if is_kernel { "" } else { "__asan_" }),
            handle_no_return: RuntimeFunction::declare(module, "__asan_handle_no_return", Void, &[]),
            fake_frames,
            set_shadow: ["00", "f8"].map(|byte| {
                RuntimeFunction::declare(module, &format!("__asan_set_shadow_{byte}"), Void, &[Pointer, I64])
            }),
            poison_alloca: RuntimeFunction::declare(module, "__asan_alloca_poison", Void, &[Pointer, I64]),
            unpoison_allocas: RuntimeFunction::declare(module, "__asan_allocas_unpoison", Void, &[Pointer, Pointer]),
        }
    }
}

pub fn run(module: &mut Module, options: &SanitizerOptions) {
    run_around(module, options, |_| ());
}

/// `inner` may add instrumentation of its own, whose uses of a local's address will not count as putting it at risk.
pub fn run_around(module: &mut Module, options: &SanitizerOptions, inner: impl FnOnce(&mut Module)) {
    let is_kernel = options.enabled.contains(Sanitizers::KERNEL_ADDRESS);
    let runtime = Runtime::declare(module, options);
    if options.no_global_redzones {
        for id in module.symbols.keys() {
            if let Some(variable) = module.symbols[id].variable_mut() {
                variable.no_sanitize = true;
            }
        }
    }
    let safety = StackSafety::new(module);
    let frames = for_each_function(module, |function, attributes, _| {
        (attributes.has(Attribute::SANITIZE_ADDRESS) && runtime.guards_stack)
            .then(|| Frame::lay_out(function, &safety, !options.no_use_after_scope))
            .flatten()
    });
    let mut described = module.symbols.table().side_table(None);
    for (position, frame) in frames.iter().enumerate() {
        let symbol = module.functions[position].symbol;
        described[symbol] = frame.as_ref().map(|frame| (frame, add_string(module, &frame.description)));
    }
    for_each_function(module, |function, attributes, symbols| {
        if attributes.has(Attribute::SANITIZE_ADDRESS) {
            objects::check_bounds(function, &runtime, symbols);
        }
    });
    if !is_kernel {
        library::run(module, runtime.recovers, runtime.shadow_offset);
        thread_locals::protect(module, runtime.shadow_offset);
    }
    inner(module);
    for_each_function(module, |function, attributes, symbols| {
        if attributes.has(Attribute::SANITIZE_ADDRESS) {
            instrument(function, described[function.symbol], &runtime, symbols);
        }
    });
    globals::protect(module, is_kernel, !options.no_odr_indicators);
}

fn instrument(function: &mut Function, frame: Option<(&Frame, SymbolId)>, runtime: &Runtime, symbols: &Symbols) {
    let stack = Stack::new(function, frame, runtime, symbols);
    let order = function.layout.clone();
    let is_for_speed =
        !symbols.attributes(function.symbol).has(Attribute::OPTIMIZE_NONE | Attribute::OPTIMIZE_FOR_SIZE)
            && runtime.shadow_offset == DEFAULT_SHADOW_OFFSET;
    rewrite_with_prologue(
        function,
        &order,
        |builder| stack.enter(builder),
        |builder, value, stack| {
            if stack.rewrite(builder, value) {
                return;
            }
            let never_returns =
                builder.callee(value).is_some_and(|callee| symbols.attributes(callee).has(Attribute::NO_RETURN));
            if never_returns && builder[value].flags.contains(Flags::OBSERVED) {
                // The frames that a `longjmp` abandons would stay poisoned.
                runtime.handle_no_return.call(builder, &[]);
            }
            if is_for_speed {
                prefetch_shadow(builder, value, |builder, address| {
                    let address = builder.reinterpret(address, Type::I64);
                    shadow_of(builder, address, runtime.shadow_offset)
                });
            }
            if let Op::Check(_) = builder[value].op {
                builder.flagged(value, Flags::NO_SANITIZE);
            }
            if !(is_for_speed && copies::make_in_line(builder, value, runtime)) {
                runtime.bulk.replace_if_observed(builder, value);
            }
        },
    );
}
