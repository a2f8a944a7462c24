//! Machine instructions. One type serves before and after register allocation, which only rewrites arguments.

use super::{Condition, Mask, Size};
use iced_x86::{Code, OpKind};
use regalloc2::PReg;
use sancc_ir::{Check, LocationId};
use sancc_mc::{Modifier, Target};
use sancc_options::operations::Rounding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    None,
    /// Whatever the allocator gives the instruction's operand of this index.
    Operand(u8, Size),
    Register(PReg, Size),
    /// A register of the x87 stack.
    Stack(u8),
    /// Only an assembly statement uses these, so they are never allocated.
    Mmx(u8),
    /// The instruction's `memory`.
    Memory,
    /// The instruction's `immediate`.
    Immediate(OpKind),
}

impl Argument {
    #[inline]
    pub fn register(self) -> Option<PReg> {
        if let Self::Register(register, _) = self { Some(register) } else { None }
    }
}

/// The part of an address that is known only after frame layout or linking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    None,
    Slot(u32),
    /// In units of eight bytes.
    Spill(u32),
    /// The first of the arguments that the caller put on the stack.
    Incoming,
    /// Relative to the instruction pointer, unless the modifier gives an offset into thread-local storage.
    Target(Target, Modifier),
}

impl Anchor {
    pub fn is_in_frame(self) -> bool {
        matches!(self, Self::Slot(_) | Self::Spill(_) | Self::Incoming)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub anchor: Anchor,
    pub base: Argument,
    pub index: Argument,
    pub scale: u8,
    /// Whether it is relative to `%fs`.
    pub is_thread_local: bool,
    pub displacement: i32,
}

impl Memory {
    pub const NONE: Self = Self::anchored(Anchor::None, 0);

    pub const fn anchored(anchor: Anchor, displacement: i32) -> Self {
        Self { anchor, base: Argument::None, index: Argument::None, scale: 1, is_thread_local: false, displacement }
    }

    pub const fn based(base: PReg, displacement: i32) -> Self {
        Self { base: Argument::Register(base, Size::Quad), displacement, ..Self::NONE }
    }
}

/// A run of entries in one of a function's arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extension {
    pub fourth: Argument,
    pub mask: Argument,
    pub zeroes: bool,
    pub rounding: Rounding,
}

impl Extension {
    pub const NONE: Self =
        Self { fourth: Argument::None, mask: Argument::None, zeroes: false, rounding: Rounding::Current };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Just its `code` and arguments.
    Plain,
    /// As `Plain`, and it does nothing but define one register, so it goes if that is unused.
    Removable,
    /// As `Plain`, and its two arguments may be exchanged. If it adds, nothing reads its carry or overflow.
    Commutative,
    /// A move that the allocator asked for: between registers, or to or from a spill slot.
    Copy,
    /// As `Plain`, with what only VEX or EVEX can say.
    Extended(Extension),
    Locked,
    Repeated,
    /// It has operands but no code, as do a function's parameters on entry.
    Nothing,
    /// Stands for a debug record until selection ends; `immediate` is the record's value in the IR.
    Record,
    /// Copies the second argument, a vector register, to the first.
    CopyIf(Condition),
    /// [size and result]. Grows the stack; `immediate` is the alignment.
    Allocate,
    /// [scratch, perhaps a word of shadow that must not be zero for it to be made]. The address sanitizer's check of `memory`.
    Check(Check),
    /// `immediate` indexes the function's reports.
    Report,
    /// [result, scratch]. The address of the anchor, which may be anywhere; with a modifier, as the GOT has it.
    FarAddress,
    /// As `Plain`, with its memory relative to `%gs`.
    InGs,
    /// Calls `__tls_get_addr` for the anchor, in the form that linkers recognize.
    ThreadLocalCall,
    /// `immediate` indexes the function's statements.
    Assembly,
    /// A call of the first argument, or else of the anchor. `immediate` indexes the function's setups.
    /// If its code is `vzeroupper`, that comes first, as it does for `TailCall` and `Return`.
    Call,

    // Terminators.
    /// As `Call`, in place of a return.
    TailCall,
    /// `immediate` indexes the function's setups.
    Return,
    Jump,
    /// To the first successor if the condition holds.
    Branch(Condition),
    /// To the first argument.
    IndirectJump,
    /// As `IndirectJump`, to an address from a jump table.
    TableJump,
    AssemblyGoto,
    Unreachable,
}

impl Kind {
    pub fn leaves_function(self) -> bool {
        matches!(self, Self::TailCall | Self::Return | Self::Unreachable)
    }

    pub fn is_branch(self) -> bool {
        matches!(self, Self::Jump | Self::Branch(_) | Self::IndirectJump | Self::TableJump | Self::AssemblyGoto)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub kind: Kind,
    pub code: Code,
    /// In Intel order: the destination first.
    pub arguments: [Argument; 3],
    pub memory: Memory,
    pub immediate: i64,
    pub operands: Span,
    /// Before allocation, what it overwrites besides its operands; afterwards, all that it overwrites.
    pub clobbers: Mask,
    pub location: LocationId,
}

impl Instruction {
    #[inline]
    pub fn new(code: Code, given: &[Argument]) -> Self {
        Self {
            kind: Kind::Plain,
            code,
            arguments: std::array::from_fn(|index| given.get(index).copied().unwrap_or(Argument::None)),
            memory: Memory::NONE,
            immediate: 0,
            operands: Span::default(),
            clobbers: 0,
            location: LocationId::NONE,
        }
    }

    #[inline]
    pub fn at(self, memory: Memory) -> Self {
        Self { memory, ..self }
    }

    #[inline]
    pub fn with(self, immediate: i64) -> Self {
        Self { immediate, ..self }
    }

    /// The shortest way to put a number in a general register. Zero changes the flags.
    pub fn constant(destination: impl Fn(Size) -> Argument, bits: u64) -> Self {
        let (code, size, kind) = match bits {
            0 => return Self::new(Code::Xor_r32_rm32, &[destination(Size::Long); 2]),
            1..=0xffff_ffff => (Code::Mov_r32_imm32, Size::Long, OpKind::Immediate32),
            _ if i32::try_from(bits as i64).is_ok() => (Code::Mov_rm64_imm32, Size::Quad, OpKind::Immediate32to64),
            _ => (Code::Mov_r64_imm64, Size::Quad, OpKind::Immediate64),
        };
        Self::new(code, &[destination(size), Argument::Immediate(kind)]).with(bits as i64)
    }
}
