//! Marks what each sanitizer is to check, before the optimizer can remove any of it.
//!
//! The marks are the same at every level, which is why every level reports the same bugs.

use crate::rewrite::for_each_function;
use crate::{assumptions, lane_accesses, leaks, library_calls, memory, resolvers};
use sancc_ir::*;
use sancc_options::library::LibraryFunction;
use sancc_options::operations::Effect;
use sancc_options::{Features, SanitizerOptions, Sanitizers};
use sancc_passes::analysis::{Aliases, Place};

/// The kind of check that a function's accesses get from a sanitizer with shadow memory, and whether it recovers.
pub fn access_check(attributes: &Attributes, options: &SanitizerOptions) -> Option<(CheckKind, bool)> {
    let kinds = [
        (Attribute::SANITIZE_ADDRESS, CheckKind::Address, Sanitizers::ADDRESS | Sanitizers::KERNEL_ADDRESS),
        (Attribute::SANITIZE_HWADDRESS, CheckKind::Tag, Sanitizers::HWADDRESS | Sanitizers::KERNEL_HWADDRESS),
        (Attribute::SANITIZE_THREAD, CheckKind::Thread, Sanitizers::THREAD),
    ];
    let is_on = |&(attribute, _, sanitizers): &(Attribute, CheckKind, Sanitizers)| {
        attributes.has(attribute) && options.enabled.intersects(sanitizers)
    };
    kinds.into_iter().find(is_on).map(|(_, kind, sanitizers)| (kind, options.recover.intersects(sanitizers)))
}

pub fn run(module: &mut Module, options: &SanitizerOptions) {
    resolvers::exempt(module);
    // The runtime's interceptors check a library call, whoever makes it.
    let has_interceptors = options.enabled.intersects(Sanitizers::EXCLUSIVE - Sanitizers::SAFE_STACK);
    if has_interceptors {
        library_calls::replace_fortified(module);
        library_calls::spell_out_copies(module);
    }
    if options.enabled.intersects(Sanitizers::ADDRESS | Sanitizers::HWADDRESS | Sanitizers::LEAK) {
        leaks::run(module);
    }
    let is_intercepted = |symbol: &Symbol| {
        has_interceptors && LibraryFunction::named(&symbol.name).is_some_and(|row| row.touches_memory())
    };
    let intercepted: EntityVec<SymbolId, bool> =
        module.symbols.iter().map(|(_, symbol)| is_intercepted(symbol)).collect();
    // Beside ASan, an unset value in a register keeps its variable's name.
    if options.enabled & Sanitizers::ADDRESS_AND_MEMORY == Sanitizers::MEMORY
        && (options.track_origins > 0 || options.recover.contains(Sanitizers::MEMORY))
    {
        memory::pin_unset_locals(module);
    }
    if options.enabled.contains(Sanitizers::MEMORY) && options.recover.contains(Sanitizers::MEMORY) {
        assumptions::withdraw_branch_facts(module);
    }
    if options.enabled.contains(Sanitizers::MEMORY) && options.allows_unset_arguments {
        memory::allow_unset_arguments(module);
    }
    let poisons = poisons_memory(&module.symbols);
    for_each_function(module, |function, attributes, symbols| {
        let access = access_check(attributes, options);
        if matches!(access, Some((CheckKind::Address | CheckKind::Tag, _))) {
            copy_arguments_to_slots(function);
        }
        if attributes.features.contains(Features::AVX)
            && (has_interceptors || attributes.has(Attribute::SANITIZE_BOUNDS))
        {
            lane_accesses::spell_out(function);
        }
        let is_watched = access.is_some() || attributes.has(Attribute::SANITIZE_MEMORY);
        if is_watched {
            assumptions::withdraw_restrict(function);
        }
        let marker = Marker {
            symbols,
            access,
            aliases: matches!(access, Some((CheckKind::Thread, _))).then(|| Aliases::new(function, symbols)),
            poisons,
            checks_bounds: attributes.has(Attribute::SANITIZE_BOUNDS)
                && options.enabled.contains(Sanitizers::LOCAL_BOUNDS),
            keeps_faults: attributes.has(CheckKind::Mapped.attribute())
                && !attributes.has(Attribute::OPTIMIZE_NONE | Attribute::SANITIZE_ADDRESS),
        };
        let checks_values = attributes.has(Attribute::SANITIZE_MEMORY) && options.enabled.contains(Sanitizers::MEMORY);
        function.rewrite(|builder, value| {
            if let (true, Op::Target(op)) = (has_interceptors, builder[value].op)
                && op.row().effect == Effect::Stores
            {
                // Every sanitizer knows an ordinary store.
                let ty = builder[builder[value].operands[1]].ty;
                builder[value].op = Op::Store(if ty.is_vector() { Access::natural(ty) } else { Access::aligned(1) });
            }
            if !builder[value].flags.contains(Flags::NO_SANITIZE) {
                if is_watched {
                    assumptions::withdraw(builder, value);
                }
                // The address sanitizer acts before a call that is declared not to return, but not one that is found to.
                let is_declared_last = |callee| is_watched && symbols.attributes(callee).has(Attribute::NO_RETURN);
                if builder.callee(value).is_some_and(|callee| intercepted[callee] || is_declared_last(callee)) {
                    builder.flagged(value, Flags::OBSERVED);
                }
                if checks_values {
                    memory::mark_uses(builder, value, options.recover.contains(Sanitizers::MEMORY), symbols);
                    if !attributes.has(Attribute::OPTIMIZE_NONE) {
                        memory::keep_taint(builder, value);
                    }
                }
                marker.mark_accesses(builder, value);
            }
            builder.keep(value);
        });
    });
}

/// A struct that is passed on the stack has no redzone there, so the function works on a copy.
fn copy_arguments_to_slots(function: &mut Function) {
    for (index, parameter) in function.signature.clone().parameters.iter().enumerate() {
        let Passing::ByValue { size, alignment } = parameter.passing else { continue };
        let (original, copy) = (function.parameter(index), function.add_slot(Slot::new(size, alignment)));
        let uses = function.values.as_mut_slice().iter_mut().flat_map(|instruction| &mut instruction.operands);
        uses.filter(|operand| **operand == original).for_each(|operand| *operand = copy);
        let operands = [copy, original, function.constant(Type::I64, size.into())];
        function.insert(
            function.entry(),
            0,
            Instruction::new(Op::Intrinsic(Intrinsic::MemoryCopy), Type::Void, &operands),
        );
    }
}

struct Marker<'m> {
    symbols: &'m Symbols,
    access: Option<(CheckKind, bool)>,
    /// Only for the thread sanitizer.
    aliases: Option<Aliases<'m>>,
    poisons: bool,
    checks_bounds: bool,
    keeps_faults: bool,
}

impl Marker<'_> {
    /// Before optimization a slot is reached directly only by its name, and so only where it is in scope.
    fn is_safe(&self, function: &Function, place: &Place) -> bool {
        match &self.aliases {
            Some(aliases) => aliases.is_constant(function, place.object) || is_unshared(function, aliases, place),
            // An index may lead into a poisoned part of a pool. Where nothing else is at risk, `redundant-checks` proves it.
            None => {
                let is_constant = matches!(function[place.object].op, Op::Symbol(symbol) if self.symbols[symbol].variable().is_some_and(|variable| variable.is_constant));
                !self.poisons
                    && (place.base == place.object || is_constant)
                    && place.is_in_bounds(function, self.symbols)
            }
        }
    }

    fn mark_accesses(&self, builder: &mut Builder, value: Value) {
        let Some(&first) = builder[value].operands.first() else { return };
        match builder[value].op {
            Op::Load(access) | Op::Store(access) => {
                let is_write = builder[value].ty == Type::Void;
                self.check(builder, value, first, builder.accessed_type(value).size(), access, is_write);
            }
            Op::AtomicUpdate(_, ordering) | Op::CompareExchange(ordering, _) => {
                let ty = builder[value].ty;
                self.check(builder, value, first, ty.size(), Access { ordering, ..Access::natural(ty) }, true);
            }
            Op::Target(op) => {
                if let effect @ (Effect::Reads(size) | Effect::Writes(size)) = op.row().effect {
                    self.check(builder, value, first, size.into(), Access::aligned(1), effect == Effect::Writes(size));
                }
            }
            Op::Call(signature) => {
                self.mark_wide_atomic(builder, value);
                for (index, parameter) in builder.signatures[signature].clone().parameters.iter().enumerate() {
                    if let Passing::ByValue { size, .. } = parameter.passing {
                        self.check(
                            builder,
                            value,
                            builder[value].operands[index + 1],
                            size as u32,
                            Access::aligned(1),
                            false,
                        );
                    }
                }
            }
            Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() && self.access.is_none() => {
                let sides = [(1, Place::read_by(builder, value)), (0, Place::of(builder, value))];
                let sides =
                    sides.into_iter().skip((intrinsic == Intrinsic::MemorySet).into()).filter(|_| self.keeps_faults);
                for (index, place) in sides.filter_map(|(index, place)| Some((index, place?))) {
                    match i32::try_from(place.size) {
                        _ if place.size == 0 || place.is_in_bounds(builder, self.symbols) => {}
                        Ok(size) => keep_fault(builder, builder[value].operands[index], size as u32, index == 0),
                        // It may touch nothing, so only the operation itself can fault.
                        Err(_) => builder[value].flags |= Flags::OBSERVED,
                    }
                }
            }
            Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => {
                let places = [Place::of(builder, value), Place::read_by(builder, value)]
                    .map(|place| place.expect("a bulk operation has its places"));
                let may_overlap = intrinsic == Intrinsic::MemoryCopy && places[0].object == places[1].object;
                if may_overlap || !places.iter().all(|place| self.is_safe(builder, place)) {
                    builder.flagged(value, Flags::OBSERVED);
                }
            }
            _ => {}
        }
    }

    /// libatomic is not instrumented. Its functions take a size, the object, and the addresses of operands.
    fn mark_wide_atomic(&self, builder: &mut Builder, call: Value) {
        let name = builder.callee(call).and_then(|callee| self.symbols[callee].name.strip_prefix("__atomic_"));
        let writes: &[bool] = match name {
            Some("load") => &[false, true],
            Some("store") => &[true, false],
            Some("compare_exchange") => &[true, true, false],
            _ => return,
        };
        let operands = builder[call].operands.clone();
        let Some(size) = operands.get(1).and_then(|&size| u32::try_from(builder.constant_bits(size)?).ok()) else {
            return;
        };
        for (index, (&address, &is_write)) in operands[2..].iter().zip(writes).enumerate() {
            let ordering = if index == 0 { Ordering::Relaxed } else { Ordering::NotAtomic };
            if builder[address].ty == Type::Pointer {
                self.check(builder, call, address, size, Access { ordering, ..Access::aligned(1) }, is_write);
            }
        }
    }

    fn check(
        &self,
        builder: &mut Builder,
        instruction: Value,
        address: Value,
        size: u32,
        access: Access,
        is_write: bool,
    ) {
        if (self.access.is_none() && !self.checks_bounds && !self.keeps_faults) || size == 0 {
            return;
        }
        let place = Place::new(builder, address, size.into(), AliasTag::ANY);
        let may_stray = (self.checks_bounds || self.keeps_faults) && !place.is_in_bounds(builder, self.symbols);
        let checks_bounds = self.checks_bounds && may_stray && !builder[instruction].flags.contains(Flags::VOLATILE);
        // The thread sanitizer replaces atomic operations instead.
        let is_needed = |&(kind, _): &(CheckKind, bool)| {
            !self.is_safe(builder, &place) && (kind != CheckKind::Thread || access.ordering == Ordering::NotAtomic)
        };
        let others = [(checks_bounds, CheckKind::Bounds), (self.keeps_faults && may_stray, CheckKind::Mapped)];
        let others = others.into_iter().filter_map(|(is_wanted, kind)| is_wanted.then_some((kind, false)));
        for (kind, recovers) in self.access.filter(is_needed).into_iter().chain(others) {
            builder.emit(
                Op::Check(Check { kind, is_write, recovers, alignment_log2: access.alignment_log2, size }),
                Type::Void,
                &[address],
            );
        }
    }
}

pub fn keep_fault(builder: &mut Builder, address: Value, size: u32, is_write: bool) {
    let check = Check { kind: CheckKind::Mapped, is_write, recovers: false, alignment_log2: 0, size };
    builder.emit(Op::Check(check), Type::Void, &[address]);
}

/// Whether no other thread can reach the place.
pub fn is_unshared(function: &Function, aliases: &Aliases, place: &Place) -> bool {
    matches!(function[place.object].op, Op::Slot(_)) && aliases.is_private(place.object)
}

/// A program poisons the parts of its pools that are free, and can do so with any variable whose address it hands out.
pub fn cannot_be_poisoned(function: &Function, aliases: &Aliases, object: Value, symbols: &Symbols) -> bool {
    aliases.is_private(object) || (aliases.is_constant(function, object) && !poisons_memory(symbols))
}

/// Whether the module names one of the runtimes' functions that put memory off limits.
fn poisons_memory(symbols: &Symbols) -> bool {
    ["__asan_poison_memory_region", "__sanitizer_annotate_contiguous_container"]
        .iter()
        .any(|name| symbols.find(name).is_some())
}
