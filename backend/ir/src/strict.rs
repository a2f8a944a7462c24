//! Floating-point operations that see the rounding mode and raise its flags. Each stays where the source has it.

use crate::typing::Class;
use crate::{BinaryOp, CastOp, FloatPredicate, Intrinsic, Op, Traits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StrictOp {
    Binary(BinaryOp),
    Cast(CastOp),
    /// Of scalars. One that `signals` raises "invalid" for a quiet NaN too.
    Compare {
        predicate: FloatPredicate,
        signals: bool,
    },
    SquareRoot,
}

impl StrictOp {
    /// The strict form of a floating-point operation, as C's operators have it.
    pub fn of(op: Op) -> Option<Self> {
        use FloatPredicate::{Greater, GreaterOrEqual, Less, LessOrEqual};
        Some(match op {
            Op::FloatCompare(predicate) => {
                Self::Compare { predicate, signals: matches!(predicate, Less | LessOrEqual | Greater | GreaterOrEqual) }
            }
            _ if !op.has(Traits::ROUNDS) => return None,
            Op::Binary(op) => Self::Binary(op),
            Op::Cast(op) => Self::Cast(op),
            Op::Intrinsic(Intrinsic::SquareRoot) => Self::SquareRoot,
            _ => return None,
        })
    }

    pub fn plain(self) -> Op {
        match self {
            Self::Binary(op) => Op::Binary(op),
            Self::Cast(op) => Op::Cast(op),
            Self::Compare { predicate, .. } => Op::FloatCompare(predicate),
            Self::SquareRoot => Op::Intrinsic(Intrinsic::SquareRoot),
        }
    }

    pub(crate) fn keyword(self) -> &'static str {
        self.plain().keyword()
    }

    pub(crate) fn typing(self) -> (&'static [Class], Class) {
        self.plain().typing()
    }

    /// The floating-point environment counts as memory that any call may reach.
    pub(crate) fn traits(self) -> Traits {
        Traits::ANY_EFFECT - Traits::FREES
    }

    pub(crate) fn cost(self) -> u32 {
        1
    }
}

impl Op {
    /// What it computes, whether or not it is strict.
    #[inline]
    pub fn plain(self) -> Self {
        if let Self::Strict(strict) = self { strict.plain() } else { self }
    }
}
