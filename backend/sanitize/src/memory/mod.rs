//! MemorySanitizer: gives every value a shadow, bit for bit, and turns each mark into a test of one.
//!
//! A set shadow bit means "uninitialized". Memory's shadow is at a fixed distance from it; arguments and results pass
//! theirs through the runtime's thread-local arrays. A `no_sanitize` function makes everything that it touches clean.
//! Beside ASan, the memory and the runtime are `hosted`'s.

mod calls;
mod checks;
mod hosted;
mod instructions;
pub mod loops;
mod marks;
mod propagate;
mod unset;

pub use checks::always_clean;
pub use marks::{allow_unset_arguments, keep_taint, mark_uses};
pub use unset::pin_unset_locals;

use crate::rewrite::{for_each_function, rewrite_with_prologue};
use crate::runtime::*;
use crate::scopes::marked_slots;
use rustc_hash::FxHashMap;
use sancc_ir::named_types::{I8, I16, I32, I64, I128, Pointer, Void};
use sancc_ir::*;
use sancc_options::operations::{Effect, ShadowRule};
use sancc_options::{SanitizerOptions, Sanitizers};

const SHADOW_MASK: i64 = 0x5000_0000_0000;
/// Each of the program's regions lies within one multiple of the mask's lowest bit and the next, so a field's shadow
/// is as far into its object's as the field is into the object.
const FARTHEST_FIELD: i64 = 1 << 16;
const ORIGIN_DISTANCE: i64 = 0x1000_0000_0000;

/// A thread-local array of shadows, and its twin for origins.
#[derive(Clone, Copy)]
struct Channel {
    shadows: SymbolId,
    origins: SymbolId,
}

struct Runtime {
    /// An address, with these bits flipped, is that of its shadow.
    shadow_mask: i64,
    tracks_origins: bool,
    recovers: bool,
    warn: RuntimeFunction,
    bulk: BulkFunctions,
    parameters: Channel,
    result: Channel,
    variadic: Channel,
    overflow_size: SymbolId,
    /// For 1, 2, 4 and 8 bytes.
    store_origin: [RuntimeFunction; 4],
    set_stack_origin: RuntimeFunction,
    poison_stack: RuntimeFunction,
    unpoison: RuntimeFunction,
}

impl Runtime {
    fn declare(module: &mut Module, options: &SanitizerOptions) -> Self {
        let is_hosted = options.enabled.contains(Sanitizers::ADDRESS);
        let (tracks_origins, recovers) =
            (options.track_origins > 0 && !is_hosted, options.recover.contains(Sanitizers::MEMORY));
        let prefix = if is_hosted { "sancc_unset" } else { "msan" };
        let mut variable =
            |name: &str| declare_variable(module, &format!("__{prefix}_{name}_tls"), Some(TlsModel::InitialExec));
        let [parameters, result, variadic] = ["param", "retval", "va_arg"]
            .map(|name| Channel { shadows: variable(name), origins: variable(&format!("{name}_origin")) });
        let overflow_size = variable("va_arg_overflow_size");
        let (ending, attributes) =
            if recovers { ("", Attribute::COLD) } else { ("_noreturn", Attribute::COLD | Attribute::NO_RETURN) };
        Self {
            shadow_mask: if is_hosted { hosted::SHADOW_MASK } else { SHADOW_MASK },
            tracks_origins,
            recovers,
            warn: RuntimeFunction::declare_with(
                module,
                &format!("__msan_warning_with_origin{ending}"),
                Void,
                &[I32],
                attributes,
            ),
            bulk: BulkFunctions::declare(module, "__msan_"),
            parameters,
            result,
            variadic,
            overflow_size,
            store_origin: [I8, I16, I32, I64].map(|ty| {
                RuntimeFunction::declare(
                    module,
                    &format!("__msan_maybe_store_origin_{}", ty.size()),
                    Void,
                    &[ty, Pointer, I32],
                )
            }),
            set_stack_origin: RuntimeFunction::declare(
                module,
                "__msan_set_alloca_origin_with_descr",
                Void,
                &[Pointer, I64, Pointer, Pointer],
            ),
            poison_stack: RuntimeFunction::declare(module, "__msan_poison_stack", Void, &[Pointer, I64]),
            unpoison: RuntimeFunction::declare(module, "__msan_unpoison", Void, &[Pointer, I64]),
        }
    }
}

/// For each slot, the word in which the runtime keeps its origin's number, and its name.
type SlotOrigins = EntityVec<SlotId, [SymbolId; 2]>;

pub fn run(module: &mut Module, options: &SanitizerOptions) {
    let runtime = Runtime::declare(module, options);
    if options.enabled.contains(Sanitizers::ADDRESS) {
        return hosted::run(module, &runtime);
    }
    let mut slot_origins = module.symbols.table().side_table(SlotOrigins::default());
    for position in (0..module.functions.len()).filter(|_| runtime.tracks_origins) {
        let Function { symbol, slots, .. } = &module.functions[position];
        let (symbol, slots) = (*symbol, slots.clone());
        let describe = |(_, slot): (SlotId, &Slot)| {
            let name = add_string(module, slot.origin.as_ref().map_or("temporary", |origin| &origin.0));
            [add_global(module, ".msan.origin", Linkage::Private, 4, Data::zeros(4), false), name]
        };
        slot_origins[symbol] = slots.iter().map(describe).collect();
    }
    for_each_function(module, |function, attributes, symbols| {
        function.remove_unreachable_blocks();
        function.commit();
        let is_checked = attributes.has(Attribute::SANITIZE_MEMORY);
        Shadower::new(function, symbols, &runtime, is_checked, &slot_origins[function.symbol]).instrument(function);
    });
    for (name, setting) in
        [("__msan_track_origins", options.track_origins), ("__msan_keep_going", runtime.recovers.into())]
    {
        if setting != 0 && module.symbols.find(name).is_none() {
            add_global(module, name, Linkage::Weak, 4, Data::bytes(&u32::from(setting).to_le_bytes()), true);
        }
    }
    start_runtime_first(module, "msan");
}

#[derive(Clone, Copy)]
struct Shadow {
    bits: Value,
    /// The runtime's number for where the uninitialized bits came from. Zero when origins are not tracked. When hosted, it
    /// points to the description of a variable in registers, or is null.
    origin: Value,
}

fn shadow_type(ty: Type) -> Type {
    ty.with_integer_lanes().unwrap_or(I128)
}

impl Runtime {
    fn shadow_address(&self, builder: &mut Builder, address: Value) -> Value {
        let address = builder.reinterpret(address, I64);
        let shadow = builder.binary_with_constant(BinaryOp::Xor, address, self.shadow_mask);
        builder.reinterpret(shadow, Pointer)
    }
}

fn origin_address(builder: &mut Builder, shadow_address: Value) -> Value {
    let address = builder.reinterpret(shadow_address, I64);
    let origin = builder.binary_with_constant(BinaryOp::Add, address, ORIGIN_DISTANCE);
    let aligned = builder.binary_with_constant(BinaryOp::And, origin, -4);
    builder.reinterpret(aligned, Pointer)
}

/// Nothing writes a constant, and so all of it stays set.
fn reads_constant(function: &Function, mut address: Value, symbols: &Symbols) -> bool {
    while function[address].op == Op::PointerAdd {
        address = function.operand(address, 0);
    }
    matches!(function[address].op, Op::Symbol(symbol) if symbols[symbol].variable().is_some_and(|variable| variable.is_constant && variable.data.is_some()))
}

/// Loads the shadow of a value of type `ty`. That of a `long double` has only ten bytes.
fn load_bits(builder: &mut Builder, ty: Type, from: Value) -> Value {
    if ty != Type::F80 {
        return builder.load(shadow_type(ty), from, Access::aligned(1));
    }
    let top = builder.offset(from, 8);
    let (low, high) = (builder.load(I64, from, Access::aligned(1)), builder.load(I16, top, Access::aligned(1)));
    let [low, high] = [low, high].map(|half| builder.resize(half, I128, false));
    builder.binary(BinaryOp::Or, low, high)
}

fn store_bits(builder: &mut Builder, ty: Type, to: Value, bits: Value) {
    let pieces: &[(i64, Type)] = if ty == Type::F80 { &[(0, I64), (8, I16)] } else { &[(0, shadow_type(ty))] };
    for &(offset, piece) in pieces {
        let (address, piece) = (builder.offset(to, offset), builder.resize(bits, piece, false));
        builder.store(address, piece, Access::aligned(1));
    }
}

/// Whether a comparison is reported can depend on the bits that it gets, which must not vary with the registers.
fn settle_undefined_values(function: &mut Function) {
    for user in function.instructions().collect::<Vec<_>>() {
        for index in 0..function[user].operands.len() {
            let Instruction { op, ty, .. } = function[function[user].operands[index]];
            if matches!(op, Op::Undefined | Op::Intrinsic(Intrinsic::Unset)) && !function[user].op.is_debug() {
                function[user].operands[index] = function.constant(ty, 0);
            }
        }
    }
}

struct Shadower<'s> {
    symbols: &'s Symbols,
    runtime: &'s Runtime,
    is_checked: bool,
    slot_origins: &'s SlotOrigins,
    shadows: EntityVec<Value, Option<Shadow>>,
    /// The phis among these need no shadow.
    is_always_clean: EntityVec<Value, bool>,
    /// For each value, a block in which it passed a check. From there on it is clean.
    checked_in: EntityVec<Value, Block>,
    /// For a pointer, its shadow's address and the block that has made it.
    shadow_bases: FxHashMap<Value, (Block, Value)>,
    dominators: Dominators,
    /// The block that is being visited, as it was before checks split it.
    block: Block,
    /// The shadows of the parts of the latest call's result.
    tuple: Vec<Shadow>,
    /// Each with the block that it was in.
    phis: Vec<(Value, Block)>,
    /// In a variadic function, the entry's copy of the variadic shadows, and the size of those on the stack.
    saved_variadic: Option<(Value, Value)>,
    hosting: Option<hosted::Hosting<'s>>,
}

impl<'s> Shadower<'s> {
    fn new(
        function: &Function,
        symbols: &'s Symbols,
        runtime: &'s Runtime,
        is_checked: bool,
        slot_origins: &'s SlotOrigins,
    ) -> Self {
        Self {
            symbols,
            runtime,
            is_checked,
            slot_origins,
            shadows: function.values.side_table(None),
            is_always_clean: always_clean(function),
            checked_in: function.values.side_table(Block::NONE),
            shadow_bases: FxHashMap::default(),
            dominators: Dominators::new(function),
            block: function.entry(),
            tuple: Vec::new(),
            phis: Vec::new(),
            saved_variadic: None,
            hosting: None,
        }
    }

    fn instrument(mut self, function: &mut Function) {
        let mut unmarked: Vec<Value> =
            function.values.keys().filter(|&value| matches!(function[value].op, Op::Slot(_))).collect();
        let is_marked = marked_slots(function);
        let is_variadic =
            function.instructions().any(|value| function[value].op == Op::Intrinsic(Intrinsic::VariadicStart));
        unmarked.retain(|&slot| !is_marked[slot]);
        let order = function.reverse_postorder();
        let has_phis = |&&block: &&Block| function.first_after_phis(block) > 0;
        let sources: FxHashMap<Block, _> =
            order.iter().filter(has_phis).map(|&block| (block, function[block].predecessors.clone())).collect();
        let enter = |builder: &mut Builder| {
            if self.hosting.is_some() {
                self.enter_hosted(builder, &unmarked, is_variadic);
            } else {
                self.receive_arguments(builder, is_variadic);
                unmarked.into_iter().for_each(|slot| self.start_life(builder, slot));
            }
            self
        };
        let mut this =
            rewrite_with_prologue(function, &order, enter, |builder, value, this| this.visit(builder, value));
        for (phi, block) in std::mem::take(&mut this.phis) {
            let own = this.unchecked_shadow(function, phi);
            for (incoming, &source) in function[phi].operands.clone().into_iter().zip(&sources[&block]) {
                this.block = source;
                let shadow = this.shadow(function, incoming);
                function[own.bits].operands.push(shadow.bits);
                if function[own.origin].op == Op::Phi {
                    function[own.origin].operands.push(shadow.origin);
                }
            }
        }
        settle_undefined_values(function);
    }

    fn clean(&self, function: &mut Function, ty: Type) -> Shadow {
        Shadow { bits: function.constant(shadow_type(ty), 0), origin: function.constant(self.origin_type(), 0) }
    }

    fn origin_type(&self) -> Type {
        if self.hosting.is_some() { Pointer } else { I32 }
    }

    fn shadow(&self, function: &mut Function, value: Value) -> Shadow {
        match self.checked_in.get(value) {
            Some(&block) if block.is_some() && self.dominators.dominates(block, self.block) => {
                self.clean(function, function[value].ty)
            }
            _ => self.unchecked_shadow(function, value),
        }
    }

    fn unchecked_shadow(&self, function: &mut Function, value: Value) -> Shadow {
        let ty = function[value].ty;
        match self.shadows.get(value).copied().flatten() {
            Some(shadow) => shadow,
            None if function[value].op == Op::Undefined && self.is_checked => {
                Shadow { bits: function.constant(shadow_type(ty), u128::MAX), ..self.clean(function, ty) }
            }
            None => self.clean(function, ty),
        }
    }

    fn visit(&mut self, builder: &mut Builder, value: Value) {
        let Instruction { op, ty, flags, block, .. } = builder[value];
        self.block = block;
        let first = builder[value].operands.first().copied().unwrap_or_default();
        if flags.contains(Flags::NO_SANITIZE) && op != Op::Phi {
            return builder.keep(value);
        }
        if self.hosting.is_some() && self.visit_hosted(builder, value) {
            return;
        }
        match op {
            Op::Check(check) if check.kind == CheckKind::Initialized => {
                self.check(builder, first);
                return builder.remove(value);
            }
            Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => {
                return self.bulk(builder, value, intrinsic);
            }
            Op::Call(signature) => return self.call(builder, value, &builder.signatures[signature].clone()),
            Op::Return => self.send_results(builder, value),
            Op::Store(access) if access.ordering == Ordering::NotAtomic => {
                let stored = builder[value].operands[1];
                let shadow = self.shadow(builder, stored);
                self.store(builder, builder[stored].ty, first, shadow);
            }
            // A shadow cannot change atomically along with its value, so atomic writes leave it clean.
            Op::Store(_) | Op::AtomicUpdate(..) | Op::CompareExchange(..) => {
                let ty = builder.accessed_type(value);
                let clean = self.clean(builder, ty);
                self.store(builder, ty, first, clean);
            }
            Op::Intrinsic(_) => prefetch_shadow(builder, value, |builder, it| self.runtime.shadow_address(builder, it)),
            Op::Target(op) => {
                if let Effect::Writes(size) = op.row().effect {
                    let size = builder.constant(I64, size.into());
                    self.runtime.unpoison.call(builder, &[first, size]);
                }
            }
            _ => {}
        }
        builder.keep(value);
        self.shadows[value] = match op {
            Op::Intrinsic(Intrinsic::LifetimeStart) => return self.start_life(builder, first),
            Op::Intrinsic(Intrinsic::VariadicStart) => return self.start_variadic(builder, first),
            Op::DynamicAlloca(_) => return self.set_range(builder, value, first),
            // Lowering, which knows their sizes, has seen to a statement's outputs in memory.
            Op::Target(_) | Op::Assembly(_) => {
                let is_followed = self.is_checked && instructions::rule_of(builder, value) != Some(ShadowRule::Checked);
                if is_followed { self.propagate(builder, value) } else { None }
            }
            _ if !self.is_checked || ty == Void => None,
            Op::Load(_) if reads_constant(builder, first, self.symbols) => None,
            Op::Load(_) => {
                let from = self.shadow_of_field(builder, first);
                Some(self.load(builder, ty, from, |builder| origin_address(builder, from)))
            }
            Op::Extract(index) if matches!(builder[first].op, Op::Call(_)) => self.tuple.get(index as usize).copied(),
            Op::Phi if self.is_always_clean[value] => None,
            Op::Phi => {
                self.phis.push((value, block));
                let is_traced = self.hosting.as_ref().map_or(self.runtime.tracks_origins, |it| it.is_traced(value));
                let origin = match is_traced {
                    true => builder.emit(Op::Phi, self.origin_type(), &[]),
                    false => builder.constant(self.origin_type(), 0),
                };
                Some(Shadow { bits: builder.emit(Op::Phi, shadow_type(ty), &[]), origin })
            }
            _ if op.plain().is_pure() && !matches!(op, Op::Extract(_)) => self.propagate(builder, value),
            _ => None,
        };
    }

    fn load(
        &self,
        builder: &mut Builder,
        ty: Type,
        from: Value,
        origin_address: impl FnOnce(&mut Builder) -> Value,
    ) -> Shadow {
        let origin = match self.runtime.tracks_origins.then(|| origin_address(builder)) {
            Some(address) => builder.load(I32, address, Access::aligned(4)),
            None => builder.constant(self.origin_type(), 0),
        };
        Shadow { bits: load_bits(builder, ty, from), origin }
    }

    fn shadow_of_field(&mut self, builder: &mut Builder, address: Value) -> Value {
        let (base, offset) = Some(builder.base_and_offset(address))
            .filter(|place| (0..FARTHEST_FIELD).contains(&place.1))
            .unwrap_or((address, 0));
        let known = self.shadow_bases.get(&base).filter(|known| self.dominators.dominates(known.0, self.block));
        let start = known.map(|known| known.1).unwrap_or_else(|| {
            let start = self.runtime.shadow_address(builder, base);
            self.shadow_bases.insert(base, (self.block, start));
            start
        });
        builder.offset(start, offset)
    }

    fn bulk(&mut self, builder: &mut Builder, value: Value, intrinsic: Intrinsic) {
        let [to, from, size] = [0, 1, 2].map(|index| builder.operand(value, index));
        if self.runtime.tracks_origins || short_size(builder, value).is_none() {
            return self.runtime.bulk.replace(builder, value, intrinsic);
        }
        builder[value].flags -= Flags::OBSERVED;
        builder.keep(value);
        let from = if intrinsic == Intrinsic::MemorySet {
            builder.constant(I8, 0)
        } else {
            self.shadow_of_field(builder, from)
        };
        let to = self.shadow_of_field(builder, to);
        builder.intrinsic(intrinsic, Void, &[to, from, size]);
    }

    fn store(&mut self, builder: &mut Builder, ty: Type, address: Value, shadow: Shadow) {
        let to = self.shadow_of_field(builder, address);
        store_bits(builder, ty, to, shadow.bits);
        if self.runtime.tracks_origins && !builder.is_zero(shadow.bits) {
            let is_poisoned = propagate::any(builder, shadow.bits);
            builder.rarely(is_poisoned, |builder| {
                let size = ty.size().min(8);
                for offset in (0..ty.size()).step_by(8) {
                    let arguments = [
                        builder.integer(Type::integer(size * 8).unwrap_or(I64), -1),
                        builder.offset(address, offset.into()),
                        shadow.origin,
                    ];
                    self.runtime.store_origin[size.ilog2() as usize].call(builder, &arguments);
                }
            });
        }
    }

    fn start_life(&self, builder: &mut Builder, address: Value) {
        let Op::Slot(slot) = builder[address].op else { return };
        let bytes = builder.slots[slot].size;
        let size = builder.constant(I64, bytes.into());
        match Type::integer(bytes.min(9) as u32 * 8) {
            Some(ty) => {
                let (to, bits) =
                    (self.runtime.shadow_address(builder, address), builder.integer(ty, -i64::from(self.is_checked)));
                store_bits(builder, ty, to, bits);
            }
            None if bytes <= LONGEST_IN_LINE as u64 => {
                let to = self.runtime.shadow_address(builder, address);
                builder.fill_memory(to, if self.is_checked { 0xff } else { 0 }, bytes);
            }
            None => self.set_range(builder, address, size),
        }
        if let Some(described) = self.slot_origins.get(slot).filter(|_| self.is_checked) {
            let [number, name] = described.map(|symbol| builder.symbol_address(symbol));
            self.runtime.set_stack_origin.call(builder, &[address, size, number, name]);
        }
    }

    /// Gives fresh stack memory its shadow.
    fn set_range(&self, builder: &mut Builder, address: Value, size: Value) {
        (if self.is_checked { &self.runtime.poison_stack } else { &self.runtime.unpoison })
            .call(builder, &[address, size]);
    }
}
