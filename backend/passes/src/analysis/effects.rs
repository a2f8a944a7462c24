//! What an instruction does besides computing its value.

use sancc_ir::*;

#[derive(Clone, Copy, Default)]
pub struct Effects {
    pub reads: bool,
    pub writes: bool,
    /// It must stay though it writes nothing, and what follows it may not run: a check, or a call that may not return.
    pub is_observable: bool,
    /// Memory that could be accessed before it may not be afterwards.
    pub frees: bool,
}

impl Effects {
    const NONE: Self = Self::from_traits(Traits::empty());
    const ALL: Self = Self::from_traits(Traits::ANY_EFFECT);

    #[inline]
    const fn from_traits(traits: Traits) -> Self {
        Self {
            reads: traits.contains(Traits::READS),
            writes: traits.contains(Traits::WRITES),
            is_observable: traits.contains(Traits::OBSERVABLE),
            frees: traits.contains(Traits::FREES),
        }
    }

    /// Those in the table of operations, unless the instruction's flags or its callee say more.
    #[inline(always)]
    pub fn of(function: &Function, value: Value, symbols: &Symbols) -> Self {
        let instruction = &function[value];
        match instruction.op {
            _ if instruction.flags.intersects(Flags::VOLATILE | Flags::OBSERVED) => {}
            Op::Load(access) | Op::Store(access) if access.ordering != Ordering::NotAtomic => {}
            Op::Call(_) | Op::Assembly(_) | Op::Intrinsic(_) | Op::Target(_) | Op::Strict(_) => {}
            op => return Self::from_traits(op.traits()),
        }
        Self::of_any(function, value, symbols)
    }

    #[inline(never)]
    fn of_any(function: &Function, value: Value, symbols: &Symbols) -> Self {
        let instruction = &function[value];
        let is_kept = instruction.flags.intersects(Flags::VOLATILE | Flags::OBSERVED);
        // Programs wait on volatile flags for another thread or a signal handler, which may free memory meanwhile.
        let synchronizes = || {
            instruction.flags.contains(Flags::VOLATILE)
                && symbols.attributes(function.symbol).has(Attribute::SANITIZERS)
                && !matches!(function[function.base_and_offset(instruction.operands[0]).0].op, Op::Slot(_))
        };
        match instruction.op {
            // Another thread may act at any atomic operation.
            Op::Load(access) | Op::Store(access) if access.ordering != Ordering::NotAtomic => Self::ALL,
            // This is how instrumentation marks memory as off limits.
            Op::Store(_) if instruction.flags.contains(Flags::VOLATILE | Flags::NO_SANITIZE) => {
                Self { reads: false, ..Self::ALL }
            }
            op @ (Op::Load(_) | Op::Store(_)) => {
                Self { is_observable: is_kept, frees: synchronizes(), ..Self::from_traits(op.traits()) }
            }
            // It is as a strict operation.
            Op::Target(_) if is_kept => Self { frees: instruction.op.has(Traits::FREES), ..Self::ALL },
            Op::Binary(_) => Self { is_observable: instruction.is_observed_division(), ..Self::NONE },
            Op::Assembly(id) if function.assemblies[id].is_pure() => Self::NONE,
            Op::Call(signature) => {
                let flags = function.callee_attributes(value, symbols);
                // The call itself copies such arguments and results, whatever the callee does.
                let passes_memory = || {
                    let mut parameters = function.signatures[signature].parameters.iter();
                    parameters
                        .any(|each| matches!(each.passing, Passing::ByValue { .. } | Passing::StructReturn { .. }))
                };
                let flags = if flags.intersects(Attribute::EFFECTS) && passes_memory() {
                    flags & Attribute::NO_FREE
                } else {
                    flags
                };
                // All that a sanitizer calls on its rare paths is to report.
                let reports = instruction.flags.contains(Flags::NO_SANITIZE) && flags.contains(Attribute::COLD);
                Self {
                    reads: !flags.contains(Attribute::READS_NO_MEMORY),
                    writes: !flags.contains(Attribute::WRITES_NO_MEMORY),
                    is_observable: is_kept || !flags.contains(Attribute::WILL_RETURN),
                    frees: !reports && !flags.intersects(Attribute::NO_FREE | Attribute::WRITES_NO_MEMORY),
                }
            }
            op if is_kept && op.has(Traits::WRITES) => Self { is_observable: true, ..Self::from_traits(op.traits()) },
            op => Self::from_traits(op.traits()),
        }
    }

    /// Whether the instruction may go if its value is unused.
    pub fn is_removable(self) -> bool {
        !self.writes && !self.is_observable
    }
}

/// Whether an instruction can run where the source would not have run it, once its promises are dropped.
pub fn is_speculatable(function: &Function, value: Value) -> bool {
    match function[value].op {
        Op::Binary(op) if op.is_division() => {
            function.signed_constant(function.operand(value, 1)).is_some_and(|divisor| divisor != 0 && divisor != -1)
        }
        op => op.traits() & (Traits::PURE | Traits::MAY_TRAP | Traits::PINNED) == Traits::PURE,
    }
}

/// Roughly how many machine instructions it takes.
pub fn size_of_instruction(function: &Function, value: Value) -> u32 {
    let instruction = &function[value];
    match instruction.op {
        // It joins an address.
        Op::PointerAdd if function.constant_bits(instruction.operands[1]).is_some() => 0,
        // A mask is kept as whole lanes.
        Op::Cast(CastOp::SignExtend) if instruction.ty.is_vector() => 0,
        op @ Op::Call(_) => op.cost() + instruction.operands.len() as u32,
        op @ Op::Switch(cases) => op.cost() + function.cases[cases].values.len() as u32,
        op => op.cost(),
    }
}

pub fn size_of_block(function: &Function, block: Block) -> u32 {
    function[block].instructions.iter().map(|&value| size_of_instruction(function, value)).sum()
}
