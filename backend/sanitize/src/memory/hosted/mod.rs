//! MemorySanitizer inside a program whose runtime is ASan's, and whose libraries need not be instrumented.
//!
//! Values get their shadows as ever. Memory is set unless instrumented code made it, and unset memory holds a pattern.
//! Whatever reads or writes unset bits calls the runtime (`driver/runtime/unset`), which looks whether other code has written
//! over the pattern, and keeps track of where the bits came from.

mod calls;
mod library;
mod locals;
mod sources;

use super::propagate::{any, or};
use super::{Runtime, Shadow, Shadower, SlotOrigins, load_bits, reads_constant, shadow_type};
use crate::library_spans::Spans;
use crate::rewrite::for_each_function;
use crate::runtime::{RuntimeFunction, declare_variable, short_size, start_runtime_first};
use locals::{Descriptions, Locals};
use sancc_ir::named_types::{I8, I32, I64, Pointer, Void};
use sancc_ir::{
    Access, Attribute, Builder, Intrinsic, Module, Op, Ordering, Signature, SymbolId, TlsModel, Type, Value,
};
use sancc_options::{Abi, RelocationModel};
use sources::Sources;

/// It leads from each of the program's regions into one that ASan leaves free.
pub const SHADOW_MASK: i64 = 0x4000_0000_0000;

/// The runtime's entry points, each named as its field is. The C source describes them.
struct Entries {
    loaded: RuntimeFunction,
    stored: RuntimeFunction,
    copied: RuntimeFunction,
    passed: RuntimeFunction,
    used: RuntimeFunction,
    define: RuntimeFunction,
    local: RuntimeFunction,
    fresh: RuntimeFunction,
    moving: RuntimeFunction,
    moved: RuntimeFunction,
    hand: RuntimeFunction,
    inspect: RuntimeFunction,
    send: RuntimeFunction,
    compare: RuntimeFunction,
    leaving: RuntimeFunction,
    landed: RuntimeFunction,
    handled: RuntimeFunction,
    ending_thread: RuntimeFunction,
    receive_list: RuntimeFunction,
    start_list: RuntimeFunction,
    end_list: RuntimeFunction,
    /// The function that the arguments' shadows were last sent to.
    addressee: SymbolId,
}

impl Entries {
    fn declare(module: &mut Module, recovers: bool) -> Self {
        let used = match recovers {
            true => ("__sancc_unset_used_and_go_on", Attribute::COLD),
            false => ("__sancc_unset_used", Attribute::COLD | Attribute::NO_RETURN),
        };
        let used = RuntimeFunction::declare_with(module, used.0, Void, &[I32, Pointer], used.1);
        let addressee = declare_variable(module, "__sancc_unset_addressee_tls", Some(TlsModel::InitialExec));
        // They preserve registers, since nearly every load and store may call one.
        let mut entry = |name: &str, parameters: &[Type]| {
            let signature = Signature { abi: Abi::PreserveMost, ..Signature::simple(Void, parameters) };
            RuntimeFunction::declare_as(module, &format!("__sancc_unset_{name}"), signature, Attribute::empty())
        };
        Self {
            loaded: entry("loaded", &[Pointer, I32, I32]),
            stored: entry("stored", &[Pointer, I32, I32, Pointer]),
            copied: entry("copied", &[Pointer, Pointer, I64]),
            passed: entry("passed", &[I32, Pointer]),
            used,
            define: entry("define", &[Pointer, I64]),
            local: entry("local", &[Pointer, I64, Pointer]),
            fresh: entry("fresh", &[Pointer, I64]),
            moving: entry("moving", &[Pointer]),
            moved: entry("moved", &[Pointer, I64]),
            hand: entry("hand", &[Pointer]),
            inspect: entry("inspect", &[Pointer, I64, I32]),
            send: entry("send", &[Pointer, I64, I32]),
            compare: entry("compare", &[Pointer, Pointer, I64, I32]),
            leaving: entry("leaving", &[]),
            landed: entry("landed", &[]),
            handled: entry("handled", &[]),
            ending_thread: entry("ending_thread", &[]),
            receive_list: entry("receive_list", &[Pointer, Pointer]),
            start_list: entry("start_list", &[Pointer, Pointer, I32]),
            end_list: entry("end_list", &[Pointer]),
            addressee,
        }
    }
}

/// What all of a module's functions share.
struct Host {
    entries: Entries,
    spans: Spans,
    descriptions: Descriptions,
    malloc: SymbolId,
    /// Where `TRACKING_MARK` is in a function.
    mark_offset: i64,
}

/// One function's state.
pub struct Hosting<'h> {
    host: &'h Host,
    sources: Sources,
    locals: Locals,
}

impl Hosting<'_> {
    pub fn is_traced(&self, value: Value) -> bool {
        self.sources.has_variable(value)
    }

    pub(super) fn report_if(
        &self,
        builder: &mut Builder,
        is_unset: Value,
        value: Value,
        shadow: Shadow,
        recovers: bool,
    ) {
        let key = self.sources.key(builder, value);
        self.host.entries.used.report_if(builder, is_unset, &[key, shadow.origin], recovers);
    }
}

pub(super) fn run(module: &mut Module, runtime: &Runtime) {
    let host = Host {
        entries: Entries::declare(module, runtime.recovers),
        spans: Spans::new(module, |_| true),
        descriptions: Descriptions::add(module),
        malloc: module.symbols.declare_function("malloc", Signature::simple(Pointer, &[I64]), Attribute::empty()),
        mark_offset: if module.settings.branch_protection { 4 } else { 0 },
    };
    let no_origins = SlotOrigins::default();
    for_each_function(module, |function, attributes, symbols| {
        function.remove_unreachable_blocks();
        function.commit();
        let is_checked = attributes.has(Attribute::SANITIZE_MEMORY);
        let (sources, locals) = (Sources::new(function, symbols), Locals::new(function, is_checked));
        let hosting = Some(Hosting { host: &host, sources, locals });
        Shadower { hosting, ..Shadower::new(function, symbols, runtime, is_checked, &no_origins) }.instrument(function);
        let unset = function.instructions().filter(|&value| function[value].op == Op::Intrinsic(Intrinsic::Unset));
        for value in unset.collect::<Vec<_>>() {
            let undefined = function.undefined(function[value].ty);
            function.replace(value, undefined);
        }
        function.commit();
    });
    // The dynamic linker's lazy binding would not preserve the registers.
    for function in module.functions.iter().filter(|_| module.settings.relocation_model == RelocationModel::Pic) {
        if let Some(symbol) = module.symbols[function.symbol].function_mut() {
            symbol.attributes.flags |= Attribute::NO_PLT;
        }
    }
    host.spans.finish(module);
    start_runtime_first(module, "sancc_unset");
}

impl<'s> Shadower<'s> {
    fn hosting(&self) -> &Hosting<'s> {
        self.hosting.as_ref().expect("the function is hosted")
    }

    fn entries(&self) -> &'s Entries {
        &self.hosting().host.entries
    }

    /// Says whether it has dealt with the instruction, as it does with all that concerns memory or another function.
    pub(super) fn visit_hosted(&mut self, builder: &mut Builder, value: Value) -> bool {
        match builder[value].op {
            Op::Load(_) if self.is_checked && !reads_constant(builder, builder[value].operands[0], self.symbols) => {
                builder.keep(value);
                self.shadows[value] = Some(self.verified_load(builder, value));
            }
            Op::Store(access) if access.ordering == Ordering::NotAtomic => self.noted_store(builder, value),
            Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => self.noted_bulk(builder, value, intrinsic),
            Op::Call(_) => self.call_hosted(builder, value),
            Op::Assembly(_) | Op::AssemblyGoto(_) => {
                self.hand_to_assembly(builder, value);
                return false;
            }
            Op::Return => {
                self.leave_hosted(builder, value);
                builder.keep(value);
            }
            _ => return self.visit_local(builder, value),
        }
        true
    }

    fn verified_load(&mut self, builder: &mut Builder, load: Value) -> Shadow {
        let (ty, address) = (builder[load].ty, builder[load].operands[0]);
        let (from, clean) = (self.shadow_of_field(builder, address), self.clean(builder, ty));
        let bits = load_bits(builder, ty, from);
        let (is_doubtful, before) = (any(builder, bits), builder.block);
        let mut verified = (before, bits);
        builder.rarely(is_doubtful, |builder| {
            let arguments =
                [address, builder.integer(I32, ty.size().into()), self.hosting().sources.key(builder, load)];
            self.entries().loaded.call(builder, &arguments);
            verified = (builder.block, load_bits(builder, ty, from));
        });
        Shadow { bits: builder.phi(shadow_type(ty), &[(before, clean.bits), verified]), ..clean }
    }

    fn noted_store(&mut self, builder: &mut Builder, store: Value) {
        let [address, stored] = [0, 1].map(|index| builder[store].operands[index]);
        let (ty, shadow) = (builder[stored].ty, self.shadow(builder, stored));
        builder.keep(store);
        self.store(builder, ty, address, shadow);
        if !builder.is_zero(shadow.bits) {
            let is_unset = any(builder, shadow.bits);
            builder.rarely(is_unset, |builder| {
                let (size, key) = (builder.integer(I32, ty.size().into()), self.hosting().sources.key(builder, stored));
                self.entries().stored.call(builder, &[address, size, key, shadow.origin]);
            });
        }
    }

    /// The operation comes first, so that ASan reports a size that is wrong.
    fn noted_bulk(&mut self, builder: &mut Builder, operation: Value, intrinsic: Intrinsic) {
        let [to, from, size] = [0, 1, 2].map(|index| builder.operand(operation, index));
        builder.keep(operation);
        if intrinsic == Intrinsic::MemorySet || !self.is_checked || reads_constant(builder, from, self.symbols) {
            return self.define(builder, to, size);
        }
        let copy = |builder: &mut Builder| _ = self.entries().copied.call(builder, &[to, from, size]);
        let Some(bytes) = short_size(builder, operation) else { return copy(builder) };
        let (source, ty) =
            (self.runtime.shadow_address(builder, from), Type::integer(8 << bytes.min(8).ilog2()).unwrap_or(I8));
        let (step, mut all) = (i64::from(ty.size()), builder.integer(ty, 0));
        for offset in (0..bytes).step_by(step as usize) {
            let address = builder.offset(source, offset.min(bytes - step));
            let bits = builder.load(ty, address, Access::aligned(1));
            all = or(builder, all, bits);
        }
        let (is_doubtful, [slow, fast, next]) = (any(builder, all), [0; 3].map(|_| builder.create_block()));
        builder.weighted_branch(is_doubtful, slow, fast, sancc_ir::Weights::UNLIKELY);
        builder.start_block(slow);
        copy(builder);
        builder.jump(next);
        builder.start_block(fast);
        self.define(builder, to, size);
        builder.jump(next);
        builder.start_block(next);
    }

    /// Takes the bytes for set.
    fn define(&self, builder: &mut Builder, address: Value, size: Value) {
        match builder.signed_constant(size) {
            Some(0) => {}
            Some(bytes @ 1..=crate::runtime::LONGEST_IN_LINE) => {
                let shadow = self.runtime.shadow_address(builder, address);
                match Type::integer(8 * bytes.min(9) as u32) {
                    Some(ty) => {
                        let zero = builder.integer(ty, 0);
                        builder.store(shadow, zero, Access::aligned(1))
                    }
                    None => builder.fill_memory(shadow, 0, bytes as u64),
                };
            }
            _ => _ = self.entries().define.call(builder, &[address, size]),
        }
    }
}
