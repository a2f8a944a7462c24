//! What a row of the table of target operations means in the IR.

use crate::typing::Class;
use crate::{Traits, Type};
use sancc_options::operations::{Effect, Kind, TargetOp};

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        let vector = |lane: Self, bits: u16| Self::vector_in(lane, bits.into()).expect("a row has a vector's size");
        match kind {
            Kind::Floats(bits) => vector(Self::F32, bits),
            Kind::Doubles(bits) => vector(Self::F64, bits),
            Kind::Integers(bits) => vector(Self::I64, bits),
            Kind::Float(32) => Self::F32,
            Kind::Float(_) => Self::F64,
            Kind::Signed(bits) | Kind::Unsigned(bits) => Self::integer(bits.into()).expect("a row has an integer type"),
            Kind::LowHalf | Kind::HighHalf => Self::I32,
            Kind::Pointer | Kind::PointerToConst => Self::Pointer,
        }
    }
}

pub fn target_result_type(op: TargetOp) -> Type {
    match op.row().results() {
        [] => Type::Void,
        [only] => only.kind.into(),
        _ => Type::Tuple,
    }
}

/// The columns of the IR's own table.
pub(crate) trait Columns {
    fn keyword(self) -> &'static str;
    fn typing(self) -> (&'static [Class], Class);
    fn traits(self) -> Traits;
    fn cost(self) -> u32;
}

impl Columns for TargetOp {
    fn keyword(self) -> &'static str {
        "call"
    }

    fn typing(self) -> (&'static [Class], Class) {
        (&[Class::Listed], Class::Listed)
    }

    fn traits(self) -> Traits {
        let row = self.row();
        match row.effect {
            Effect::None if row.feature.is_empty() => Traits::PURE,
            Effect::None => Traits::PURE | Traits::MAY_TRAP,
            Effect::Rounds => Traits::empty(),
            Effect::Reads(_) | Effect::Writes(_) | Effect::Stores | Effect::ByLane(_) | Effect::Anything => {
                Traits::ANY_EFFECT
            }
        }
    }

    fn cost(self) -> u32 {
        1
    }
}
