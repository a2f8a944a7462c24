//! Marks what each sanitizer is to check, before the optimizer can remove any of it.
//!
//! The marks are the same at every level, which is why every level reports the same bugs.

use crate::rewrite::for_each_function;
use sancc_ir::*;
use sancc_options::library::{Extent, LibraryFunction};
use sancc_options::{SanitizerOptions, Sanitizers};
use sancc_passes::analysis::{Aliases, Place, library_callee};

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
    // The runtime's interceptors check a library call, whoever makes it.
    let has_interceptors = options.enabled.intersects(Sanitizers::EXCLUSIVE - Sanitizers::SAFE_STACK);
    let is_intercepted = |symbol: &Symbol| {
        has_interceptors && LibraryFunction::named(&symbol.name).is_some_and(|row| row.touches_memory())
    };
    let intercepted: EntityVec<SymbolId, bool> =
        module.symbols.iter().map(|(_, symbol)| is_intercepted(symbol)).collect();
    if options.enabled.contains(Sanitizers::MEMORY)
        && (options.track_origins > 0 || options.recover.contains(Sanitizers::MEMORY))
    {
        crate::memory::pin_unset_locals(module);
    }
    for_each_function(module, |function, attributes, symbols| {
        let access = access_check(attributes, options);
        if matches!(access, Some((CheckKind::Address | CheckKind::Tag, _))) {
            copy_arguments_to_slots(function);
        }
        if access.is_some() {
            spell_out_copies(function, symbols);
        }
        let marker = Marker {
            symbols,
            access,
            aliases: matches!(access, Some((CheckKind::Thread, _))).then(|| Aliases::new(function, symbols)),
            checks_bounds: attributes.has(Attribute::SANITIZE_BOUNDS)
                && options.enabled.contains(Sanitizers::LOCAL_BOUNDS),
            checks_values: attributes.has(Attribute::SANITIZE_MEMORY) && options.enabled.contains(Sanitizers::MEMORY),
        };
        function.rewrite(|builder, value| {
            if !builder[value].flags.contains(Flags::NO_SANITIZE) {
                if builder.callee(value).is_some_and(|callee| intercepted[callee]) {
                    builder.flagged(value, Flags::OBSERVED);
                }
                marker.mark_values(builder, value);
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

/// The runtimes do not intercept these functions, so each call becomes the copy that it makes.
fn spell_out_copies(function: &mut Function, symbols: &Symbols) {
    use Type::Void;
    let copy_made_by = |function: &Function, call: Value| {
        let (_, row) = library_callee(function, call, symbols)?;
        let is_unseen = row.copies && !row.is_intercepted && row.fortified_arguments.is_empty();
        let (true, Some(destination), &[source]) = (is_unseen, row.writes, row.reads) else { return None };
        let Extent::Count(count) = source.extent else { return None };
        let operands =
            [destination.pointer, source.pointer, count].map(|index| function[call].operands[usize::from(index) + 1]);
        // `bcopy`, which gives nothing back, allows overlap.
        Some((if function[call].ty == Void { Intrinsic::MemoryMove } else { Intrinsic::MemoryCopy }, operands))
    };
    if function.instructions().all(|value| copy_made_by(function, value).is_none()) {
        return;
    }
    function.rewrite(|builder, value| {
        let Some((intrinsic, operands @ [destination, _, size])) = copy_made_by(builder, value) else {
            return builder.keep(value);
        };
        builder.intrinsic(intrinsic, Void, &operands);
        if builder[value].ty == Void {
            return builder.remove(value);
        }
        let end = builder.pointer_add(destination, size);
        builder.replace(value, end);
    });
}

struct Marker<'m> {
    symbols: &'m Symbols,
    access: Option<(CheckKind, bool)>,
    /// Only for the thread sanitizer.
    aliases: Option<Aliases<'m>>,
    checks_bounds: bool,
    checks_values: bool,
}

impl Marker<'_> {
    /// Before optimization a slot is reached directly only by its name, and so only where it is in scope.
    fn is_safe(&self, function: &Function, place: &Place) -> bool {
        match &self.aliases {
            Some(aliases) => aliases.is_constant(function, place.object) || is_unshared(function, aliases, place),
            None => place.is_in_bounds(function, self.symbols),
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
            Op::Call(signature) => {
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
            Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() && self.access.is_some() => {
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

    fn check(
        &self,
        builder: &mut Builder,
        instruction: Value,
        address: Value,
        size: u32,
        access: Access,
        is_write: bool,
    ) {
        if (self.access.is_none() && !self.checks_bounds) || size == 0 {
            return;
        }
        let place = Place::new(builder, address, size.into(), AliasTag::ANY);
        let checks_bounds = self.checks_bounds
            && !builder[instruction].flags.contains(Flags::VOLATILE)
            && !place.is_in_bounds(builder, self.symbols);
        // The thread sanitizer replaces atomic operations instead.
        let is_needed = |&(kind, _): &(CheckKind, bool)| {
            !self.is_safe(builder, &place) && (kind != CheckKind::Thread || access.ordering == Ordering::NotAtomic)
        };
        for (kind, recovers) in
            self.access.filter(is_needed).into_iter().chain(checks_bounds.then_some((CheckKind::Bounds, false)))
        {
            builder.emit(
                Op::Check(Check { kind, is_write, recovers, alignment_log2: access.alignment_log2, size }),
                Type::Void,
                &[address],
            );
        }
    }

    /// Marks the operands on which behavior depends, and which must therefore be initialized.
    fn mark_values(&self, builder: &mut Builder, value: Value) {
        if !self.checks_values {
            return;
        }
        let instruction = &builder[value];
        let flagged = |parameters: &[Parameter], operands: &[Value]| -> Operands {
            operands
                .iter()
                .zip(parameters)
                .filter(|(_, parameter)| parameter.no_undefined)
                .map(|(&operand, _)| operand)
                .collect()
        };
        let decisive: Operands = match (instruction.op, &instruction.operands[..]) {
            (Op::Branch | Op::Switch(_) | Op::IndirectJump | Op::DynamicAlloca(_), &[first, ..]) => {
                Operands::from_slice(&[first])
            }
            (Op::Load(_) | Op::Store(_) | Op::AtomicUpdate(..), &[address, ..]) => Operands::from_slice(&[address]),
            (Op::CompareExchange(..), operands) => Operands::from_slice(&operands[..2]),
            (Op::Binary(op), &[_, divisor]) if op.is_division() => Operands::from_slice(&[divisor]),
            (Op::Call(signature), &[callee, ref arguments @ ..]) => {
                flagged(&builder.signatures[signature].parameters, arguments).into_iter().chain([callee]).collect()
            }
            (Op::Return, results) if self.symbols[builder.symbol].name == "main" => Operands::from_slice(results),
            (Op::Return, results) => flagged(&builder.signature.results, results),
            _ => return,
        };
        for operand in decisive {
            if !matches!(
                builder[builder.base_and_offset(operand).0].op,
                Op::Constant(_) | Op::WideConstant(_) | Op::Symbol(_) | Op::Slot(_)
            ) {
                let check = Check {
                    kind: CheckKind::Initialized,
                    is_write: false,
                    recovers: false,
                    alignment_log2: 0,
                    size: 0,
                };
                builder.emit(Op::Check(check), Type::Void, &[operand]);
            }
        }
    }
}

/// Whether no other thread can reach the place.
pub fn is_unshared(function: &Function, aliases: &Aliases, place: &Place) -> bool {
    matches!(function[place.object].op, Op::Slot(_)) && aliases.is_private(place.object)
}
