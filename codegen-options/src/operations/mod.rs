//! Target operations: the intrinsics that are one instruction, and that generic IR cannot say.
//!
//! One row serves semantic analysis, the optimizer, the sanitizers, the text form and instruction selection. Rows hold no
//! pointers, so the table needs no relocation when the compiler starts.

mod x86;

use crate::Features;
use iced_x86::Code;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// A row of the table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TargetOp(u16);

impl TargetOp {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..x86::ROWS.len() as u16).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, TargetOp>> =
            LazyLock::new(|| TargetOp::all().map(|op| (op.name(), op)).collect());
        // Most names are not worth building the map for.
        let may_be_row = ["_mm", "__simd_", "__builtin_"].iter().any(|prefix| name.starts_with(prefix));
        may_be_row.then(|| BY_NAME.get(name).copied()).flatten()
    }

    #[inline]
    pub fn row(self) -> &'static Row {
        &x86::ROWS[usize::from(self.0)]
    }

    /// As C calls it.
    pub fn name(self) -> &'static str {
        let row = self.row();
        str::from_utf8(&row.name[..row.name_length.into()]).expect("the bytes are those of a string")
    }

    /// The name that a header declares to make the row known. A `__builtin_` is always known.
    pub fn switch(self) -> Option<String> {
        let extension = self.row().feature.names().next().unwrap_or_else(|| "sse2".into());
        (!self.name().starts_with("__builtin_")).then(|| format!("__sancc_rows_{}", extension.replace('.', "_")))
    }
}

impl std::fmt::Debug for TargetOp {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

#[derive(Clone, Copy)]
pub struct Row {
    name: [u8; 40],
    name_length: u8,
    /// Using a row needs no flag, so one that some processors lack must not run before the program's own test.
    pub feature: Features,
    shape: Shape,
    pub code: Code,
    /// A last operand of the instruction that the row fixes.
    pub immediate: Option<u8>,
    pub clobber: Option<Register>,
    pub effect: Effect,
    pub shadow: ShadowRule,
}

const fn row(name: &str, feature: Features, shape: Shape, code: Code, shadow: ShadowRule) -> Row {
    let mut bytes = [0; 40];
    bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    let name_length = name.len() as u8;
    Row { name: bytes, name_length, feature, shape, code, immediate: None, clobber: None, effect: Effect::None, shadow }
}

impl Row {
    const fn with(self, immediate: u8) -> Self {
        Self { immediate: Some(immediate), ..self }
    }

    const fn clobbering(self, register: Register) -> Self {
        Self { clobber: Some(register), ..self }
    }

    const fn touching(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    const fn rounding(self) -> Self {
        self.touching(Effect::Rounds)
    }

    /// In C the first is returned, and any other is stored through a last parameter.
    pub fn results(&self) -> &[Slot] {
        &self.shape.slots[..self.shape.result_count.into()]
    }

    pub fn operands(&self) -> &[Slot] {
        &self.shape.slots[self.shape.result_count.into()..self.shape.count.into()]
    }

    pub fn mnemonic(&self) -> String {
        format!("{:?}", self.code.mnemonic()).to_ascii_lowercase()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    /// It sees the rounding mode. It may go if unused, but is neither merged nor moved. Where the
    /// floating-point environment counts, the instruction is volatile.
    Rounds,
    /// So many bytes at its first operand. To the optimizer, these three are as `Anything`.
    Reads(u8),
    Writes(u8),
    /// It stores its second operand at its first, as an aligned store does but for the caches.
    Stores,
    Anything,
}

/// How uninitialized bits get through an instruction. The numbers are the bits of a lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShadowRule {
    /// A lane of the result depends on that lane of each operand.
    Lanes(u8),
    /// A lane depends on two that are neighbours in the joined operands.
    Pairs(u8),
    /// Everything depends on everything.
    Whole,
    /// Everything depends on the operand's first lane.
    Lowest(u8),
    /// The instruction only moves bits, and so can move their shadows.
    Moves,
    /// As `Moves`, but the last operand says, lane by lane, what goes where.
    Steered(u8),
    /// The operands must be initialized, and the results are.
    Checked,
}

/// A result or an operand. The instruction names those that have no fixed place, the results first.
#[derive(Clone, Copy)]
pub struct Slot {
    pub kind: Kind,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `__m128`, `__m128d` and `__m128i`.
    Floats,
    Doubles,
    Integers,
    /// Of so many bits.
    Signed(u8),
    Unsigned(u8),
    /// In C, this and the `HighHalf` after it are one number of 64 bits.
    LowHalf,
    HighHalf,
    Pointer,
    PointerToConst,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    AnyRegister,
    RegisterOrMemory,
    /// A result that overwrites the first operand.
    First,
    In(Register),
    /// A result that is 1 if the condition holds, and else 0.
    Flag(Condition),
    /// The address of the instruction's memory operand.
    Address,
    /// Its low eight bits count.
    Constant,
    /// A constant that counts as 255 if it is larger.
    Count,
}

impl Place {
    /// The byte that stands for a constant operand in the instruction.
    pub fn immediate(self, number: u32) -> Option<u8> {
        match self {
            Self::Constant => Some(number as u8),
            Self::Count => Some(number.min(255) as u8),
            _ => None,
        }
    }

    pub fn is_constant(self) -> bool {
        self.immediate(0).is_some()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Register {
    Ax,
    Cx,
    Dx,
    Xmm0,
}

impl Register {
    /// As a constraint of inline assembly names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ax => "ax",
            Self::Cx => "cx",
            Self::Dx => "dx",
            Self::Xmm0 => "xmm0",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Above,
    Carry,
    Overflow,
    Sign,
    Zero,
}

impl Condition {
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Above => "a",
            Self::Carry => "c",
            Self::Overflow => "o",
            Self::Sign => "s",
            Self::Zero => "z",
        }
    }
}

impl Slot {
    const fn of(kind: Kind) -> Self {
        Self { kind, place: Place::AnyRegister }
    }

    const fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    const fn anywhere(self) -> Self {
        self.at(Place::RegisterOrMemory)
    }
}

/// The results, then the operands.
#[derive(Clone, Copy)]
struct Shape {
    slots: [Slot; 6],
    result_count: u8,
    count: u8,
}

impl Shape {
    const fn new(results: &[Slot], operands: &[Slot]) -> Self {
        let mut slots = [Slot::of(Kind::Pointer); 6];
        let (front, back) = slots.split_at_mut(results.len());
        front.copy_from_slice(results);
        back.split_at_mut(operands.len()).0.copy_from_slice(operands);
        Self { slots, result_count: results.len() as u8, count: (results.len() + operands.len()) as u8 }
    }

    const fn and(mut self, operand: Slot) -> Self {
        self.slots[self.count as usize] = operand;
        self.count += 1;
        self
    }

    /// For an instruction that takes no memory, or does something else with it.
    const fn in_registers(mut self) -> Self {
        let mut index = 0;
        while index < self.slots.len() {
            if matches!(self.slots[index].place, Place::RegisterOrMemory) {
                self.slots[index].place = Place::AnyRegister;
            }
            index += 1;
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use iced_x86::OpCodeOperandKind;

    #[test]
    fn each_row_has_its_own_name_and_its_instructions_operands() {
        for op in TargetOp::all() {
            let row = op.row();
            assert_eq!(TargetOp::named(op.name()), Some(op));
            let all = row.results().iter().chain(row.operands());
            let named = all.filter(|slot| !matches!(slot.place, Place::First | Place::In(_) | Place::Flag(_)));
            let places: Vec<Place> =
                named.map(|slot| slot.place).chain(row.immediate.map(|_| Place::Constant)).collect();
            let kinds = row.code.op_code().op_kinds();
            assert_eq!(places.len(), kinds.len(), "{op:?}");
            for (place, &kind) in places.into_iter().zip(kinds) {
                let fits = match place {
                    Place::RegisterOrMemory => format!("{kind:?}").ends_with("_or_mem"),
                    Place::Address => kind == OpCodeOperandKind::mem,
                    _ => place.is_constant() == (kind == OpCodeOperandKind::imm8) && kind != OpCodeOperandKind::mem,
                };
                assert!(fits, "{op:?} has {kind:?}");
            }
        }
    }
}
