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
    const NONE: Self = Self { reads: false, writes: false, is_observable: false, frees: false };
    const ALL: Self = Self { reads: true, writes: true, is_observable: true, frees: true };

    #[inline]
    pub fn of(function: &Function, value: Value, symbols: &Symbols) -> Self {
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
            Op::AtomicUpdate(..) | Op::CompareExchange(..) | Op::Fence(..) | Op::AssemblyGoto(_) => Self::ALL,
            Op::Load(_) => Self { reads: true, is_observable: is_kept, frees: synchronizes(), writes: false },
            // This is how instrumentation marks memory as off limits.
            Op::Store(_) if instruction.flags.contains(Flags::VOLATILE | Flags::NO_SANITIZE) => {
                Self { reads: false, ..Self::ALL }
            }
            Op::Store(_) => Self { writes: true, is_observable: is_kept, frees: synchronizes(), reads: false },
            Op::Binary(_) if is_kept => Self { is_observable: instruction.is_observed_division(), ..Self::NONE },
            // The floating-point environment counts as memory that any call may reach.
            Op::Strict(_) => Self { frees: false, ..Self::ALL },
            Op::Check(_) | Op::DynamicAlloca(_) => Self { is_observable: true, ..Self::NONE },
            Op::Assembly(id) if !function.assemblies[id].is_pure() => Self::ALL,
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
                Self {
                    reads: !flags.contains(Attribute::READS_NO_MEMORY),
                    writes: !flags.contains(Attribute::WRITES_NO_MEMORY),
                    is_observable: is_kept || !flags.contains(Attribute::WILL_RETURN),
                    frees: !flags.intersects(Attribute::NO_FREE | Attribute::WRITES_NO_MEMORY),
                }
            }
            Op::Intrinsic(intrinsic) => match intrinsic {
                _ if intrinsic.is_pure() => Self::NONE,
                Intrinsic::MemoryCopy | Intrinsic::MemoryMove => {
                    Self { reads: true, writes: true, is_observable: is_kept, frees: false }
                }
                Intrinsic::MemorySet | Intrinsic::LifetimeStart => {
                    Self { writes: true, is_observable: is_kept, ..Self::NONE }
                }
                Intrinsic::LifetimeEnd => Self { writes: true, frees: true, ..Self::NONE },
                Intrinsic::Prefetch => Self { is_observable: true, ..Self::NONE },
                Intrinsic::StackSave | Intrinsic::FrameAddress | Intrinsic::ReturnAddress => Self::NONE,
                _ => Self::ALL,
            },
            _ => Self::NONE,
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
        Op::Extract(_) => false,
        op => op.is_pure(),
    }
}

/// Roughly how many machine instructions it takes.
pub fn size_of_instruction(function: &Function, value: Value) -> u32 {
    let instruction = &function[value];
    match instruction.op {
        Op::Phi | Op::Jump | Op::Return | Op::Unreachable | Op::Extract(_) | Op::Removed | Op::ReplacedBy(_) => 0,
        Op::Cast(CastOp::Truncate | CastOp::PointerToInteger | CastOp::IntegerToPointer) => 0,
        Op::Intrinsic(Intrinsic::Expect | Intrinsic::IsConstant | Intrinsic::ObjectSize | Intrinsic::Tainted) => 0,
        op if op.is_debug() || op.is_lifetime_marker() => 0,
        Op::PointerAdd => u32::from(function.constant_bits(instruction.operands[1]).is_none()),
        Op::Call(_) => 4 + instruction.operands.len() as u32,
        Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => 4,
        Op::Switch(cases) => 2 + function.cases[cases].len() as u32,
        Op::Check(_) => 2,
        _ => 1,
    }
}

pub fn size_of_block(function: &Function, block: Block) -> u32 {
    function[block].instructions.iter().map(|&value| size_of_instruction(function, value)).sum()
}
