//! What is known of one target operation.

use crate::Features;
use iced_x86::Code;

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
    /// Known only for AVX and its successors.
    pub lanes: Lanes,
    /// Whether a `Place::Rounding` can name a mode, and not only keep the flags from being raised.
    pub sets_rounding: bool,
    /// Whether the first operand does nothing but give the lanes that the mask leaves out.
    pub has_source: bool,
}

/// The lanes that a mask has a bit for.
#[derive(Clone, Copy)]
pub struct Lanes {
    /// Of a lane of the operands, or of the indices.
    pub from_bits: u8,
    /// Of a lane of the result, or of memory.
    pub bits: u8,
    pub count: u8,
}

pub(super) const fn row(name: &str, feature: Features, shape: Shape, code: Code, shadow: ShadowRule) -> Row {
    let mut bytes = [0; 40];
    bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    let name_length = name.len() as u8;
    let lanes = Lanes { from_bits: 0, bits: 0, count: 0 };
    let (name, immediate, clobber, effect) = (bytes, None, None, Effect::None);
    let (sets_rounding, has_source) = (false, false);
    Row {
        name,
        name_length,
        feature,
        shape,
        code,
        immediate,
        clobber,
        effect,
        shadow,
        lanes,
        sets_rounding,
        has_source,
    }
}

impl Row {
    pub(super) const fn with(self, immediate: u8) -> Self {
        Self { immediate: Some(immediate), ..self }
    }

    pub(super) const fn clobbering(self, register: Register) -> Self {
        Self { clobber: Some(register), ..self }
    }

    pub(super) const fn touching(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub(super) const fn rounding(self) -> Self {
        self.touching(Effect::Rounds)
    }

    pub fn results(&self) -> &[Slot] {
        &self.shape.slots[..self.shape.result_count.into()]
    }

    pub fn operands(&self) -> &[Slot] {
        &self.shape.slots[self.shape.result_count.into()..self.shape.count.into()]
    }

    /// As C calls it.
    pub fn name(&self) -> &str {
        str::from_utf8(&self.name[..self.name_length.into()]).expect("the bytes are those of a string")
    }

    /// The results, then the operands.
    pub fn slots(&self) -> &[Slot] {
        &self.shape.slots[..self.shape.count.into()]
    }

    /// The operand that the result overwrites.
    pub fn overwritten(&self) -> Option<usize> {
        self.results()
            .iter()
            .find_map(|slot| if let Place::Over(index) = slot.place { Some(index.into()) } else { None })
    }

    /// The positions among the slots of what the instruction names, in its order. The result stands for the operand that
    /// it overwrites.
    pub fn named(&self) -> impl Iterator<Item = usize> {
        let overwritten = self.overwritten().map(|index| index + self.results().len());
        let is_named = move |&index: &usize| {
            self.shape.named_count == 0
                && Some(index) != overwritten
                && !matches!(self.slots()[index].place, Place::In(_) | Place::Flag(_))
        };
        let listed = self.shape.named[..self.shape.named_count.into()].iter().map(|&index| index.into());
        (0..self.slots().len()).filter(is_named).chain(listed)
    }

    /// The position among the operands of the first that has such a place.
    pub fn position(&self, has: impl Fn(Place) -> bool) -> Option<usize> {
        self.operands().iter().position(|slot| has(slot.place))
    }

    /// The operand that says which lanes of memory are touched.
    pub fn lane_chooser(&self) -> Option<usize> {
        self.operands().iter().position(|slot| slot.steers || slot.place.is_write_mask())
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
    /// It loads, or if it has no result stores, those of its lanes that a mask chooses.
    ByLane(Layout),
    Anything,
}

/// Where an instruction's lanes are in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Consecutive,
    /// Only the chosen lanes take room.
    Packed,
    Indexed,
}

/// How uninitialized bits get through an instruction. The numbers are the bits of a lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShadowRule {
    /// A lane of the result depends on that lane of each operand.
    Lanes(u8),
    /// As `Lanes`, for lanes that change their size.
    Converts,
    /// A bit depends on that bit of each operand.
    Bits,
    /// The first lane depends on that of each operand. The others are those of the instruction's first source.
    Scalar,
    /// As `Scalar`, but the others stay as the result's register has them.
    ScalarInPlace,
    /// A lane depends on two that are neighbours in the joined operands, within each 128 bits.
    Pairs(u8),
    /// Everything depends on everything.
    Whole,
    /// Everything depends on the operand's first lane.
    Lowest(u8),
    /// The instruction only moves bits, and so can move their shadows.
    Moves,
    /// As `Moves`, but an operand says, lane by lane, what goes where: the one that steers, or else the last.
    Steered(u8),
    /// As `Moves`, but the low 64 bits of the last operand say where everything goes.
    Counted,
    /// A lane of 64 bits depends on the low half of that lane of each operand.
    LowHalves,
    /// A lane of 128 bits depends on one half of that lane of each operand. Bits 0 and 4 of the constant say which.
    ChosenHalves,
    /// Within each 128 bits, everything depends on the lanes that bits 4 to 7 of the constant pick.
    PickedLanes(u8),
    /// A bit says whether the two operands' lanes have a bit in common.
    CommonBits,
    /// The operands must be initialized, and the results are.
    Checked,
}

/// A result or an operand.
#[derive(Clone, Copy)]
pub struct Slot {
    pub kind: Kind,
    pub place: Place,
    /// If not zero, the width at which the instruction names its register, which need not be the type's.
    pub register_bits: u16,
    pub steers: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Each has so many bits. These three are `__m128`, `__m128d`, `__m128i` and their wider kin.
    Floats(u16),
    Doubles(u16),
    Integers(u16),
    Float(u8),
    Signed(u8),
    Unsigned(u8),
    /// In C, this and the `HighHalf` after it are one number of 64 bits.
    LowHalf,
    HighHalf,
    Pointer,
    PointerToConst,
}

impl Kind {
    pub fn bits(self) -> u16 {
        match self {
            Self::Floats(bits) | Self::Doubles(bits) | Self::Integers(bits) => bits,
            Self::Float(bits) | Self::Signed(bits) | Self::Unsigned(bits) => bits.into(),
            Self::LowHalf | Self::HighHalf => 32,
            Self::Pointer | Self::PointerToConst => 64,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    AnyRegister,
    RegisterOrMemory,
    /// A result that overwrites this operand.
    Over(u8),
    /// One of the registers for masks.
    Predicate,
    WriteMask {
        zeroes: bool,
    },
    In(Register),
    /// A result that is 1 if the condition holds, and else 0.
    Flag(Condition),
    /// The address of the instruction's memory operand.
    Address,
    /// A vector of offsets from the address, and the constant that they are multiplied by.
    Indices,
    Scale,
    /// Its low eight bits count.
    Constant,
    /// A constant that goes two bits higher in the byte of the one before it.
    HighConstant,
    /// One of the `_MM_FROUND_` constants.
    Rounding,
    /// A constant that counts as 255 if it is larger.
    Count,
}

impl Place {
    /// The byte that stands for a constant operand in the instruction.
    pub fn immediate(self, number: u32) -> Option<u8> {
        match self {
            Self::Constant | Self::HighConstant | Self::Scale | Self::Rounding => Some(number as u8),
            Self::Count => Some(number.min(255) as u8),
            _ => None,
        }
    }

    pub fn is_write_mask(self) -> bool {
        matches!(self, Self::WriteMask { .. })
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
    Bx,
    Xmm0,
    /// All sixteen. Only a clobber can be this.
    Vectors,
}

impl Register {
    /// As the constraints of inline assembly have it.
    pub fn names(self) -> Vec<String> {
        match self {
            Self::Ax => vec!["ax".into()],
            Self::Cx => vec!["cx".into()],
            Self::Dx => vec!["dx".into()],
            Self::Bx => vec!["bx".into()],
            Self::Xmm0 => vec!["xmm0".into()],
            Self::Vectors => (0..16).map(|number| format!("xmm{number}")).collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Above,
    Carry,
    NotZero,
    Overflow,
    Sign,
    Zero,
}

impl Condition {
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Above => "a",
            Self::Carry => "c",
            Self::NotZero => "nz",
            Self::Overflow => "o",
            Self::Sign => "s",
            Self::Zero => "z",
        }
    }
}

impl Slot {
    pub(super) const fn of(kind: Kind) -> Self {
        Self { kind, place: Place::AnyRegister, register_bits: 0, steers: false }
    }

    pub(super) const fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub(super) const fn anywhere(self) -> Self {
        self.at(Place::RegisterOrMemory)
    }
}

/// The results, then the operands.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    slots: [Slot; 8],
    result_count: u8,
    count: u8,
    /// If there are none, the instruction names the slots in order.
    named: [u8; 4],
    named_count: u8,
}

impl Shape {
    pub(super) fn naming(mut self, positions: &[usize]) -> Self {
        self.named.iter_mut().zip(positions).for_each(|(named, &position)| *named = position as u8);
        Self { named_count: positions.len() as u8, ..self }
    }

    pub(super) const fn new(results: &[Slot], operands: &[Slot]) -> Self {
        let mut slots = [Slot::of(Kind::Pointer); 8];
        let (front, back) = slots.split_at_mut(results.len());
        front.copy_from_slice(results);
        back.split_at_mut(operands.len()).0.copy_from_slice(operands);
        let count = (results.len() + operands.len()) as u8;
        Self { slots, result_count: results.len() as u8, count, named: [0; 4], named_count: 0 }
    }

    pub(super) const fn and(mut self, operand: Slot) -> Self {
        self.slots[self.count as usize] = operand;
        self.count += 1;
        self
    }

    /// For an instruction that takes no memory, or does something else with it.
    pub(super) const fn in_registers(mut self) -> Self {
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

/// What the constant of a `Place::Rounding` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Current,
    /// The current mode, and no flags.
    Quiet,
    Nearest,
    Down,
    Up,
    TowardZero,
}

impl Row {
    pub fn rounding_of(&self, constant: u8) -> Option<Rounding> {
        Some(match (constant, self.sets_rounding) {
            (4, _) => Rounding::Current,
            (8 | 12, false) => Rounding::Quiet,
            (8..12, true) => {
                [Rounding::Nearest, Rounding::Down, Rounding::Up, Rounding::TowardZero][usize::from(constant - 8)]
            }
            _ => return None,
        })
    }
}
