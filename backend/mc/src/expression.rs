//! Expressions over symbols, as assembly source can write them.

use crate::{Sum, Target};

#[derive(Clone, Debug)]
pub enum Expression {
    Sum(Sum),
    Binary(Operator, Box<[Expression; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    OrNot,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalAnd,
    LogicalOr,
}

impl Expression {
    pub fn of(target: Target) -> Self {
        Self::Sum(Sum::of(target, 0))
    }
}

impl Operator {
    /// The result, if it is a sum. Division by zero has none.
    pub fn apply(self, left: Sum, right: Sum) -> Option<Sum> {
        let either = |first: Option<Target>, second: Option<Target>| match (first, second) {
            (Some(_), Some(_)) => None,
            _ => Some(first.or(second)),
        };
        let add = |plus: Option<Target>, minus: Option<Target>, addend: i64| {
            let addend = left.addend.wrapping_add(addend);
            Some(Sum { plus: either(left.plus, plus)?, minus: either(left.minus, minus)?, addend })
        };
        match self {
            Self::Add => add(right.plus, right.minus, right.addend),
            Self::Subtract => add(right.minus, right.plus, right.addend.wrapping_neg()),
            _ => self.compute(left.as_number()?, right.as_number()?).map(Sum::number),
        }
    }

    fn compute(self, left: i64, right: i64) -> Option<i64> {
        // As in GNU as, a true comparison is -1 and a true logical operation 1.
        let compared = |truth: bool| -i64::from(truth);
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Some(match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.checked_div(right)?,
            Self::Remainder => left.checked_rem(right)?,
            Self::ShiftLeft => left.checked_shl(count).unwrap_or(0),
            Self::ShiftRight => (left as u64).checked_shr(count).unwrap_or(0) as i64,
            Self::And => left & right,
            Self::Or => left | right,
            Self::OrNot => left | !right,
            Self::Xor => left ^ right,
            Self::Equal => compared(left == right),
            Self::NotEqual => compared(left != right),
            Self::Less => compared(left < right),
            Self::LessOrEqual => compared(left <= right),
            Self::Greater => compared(left > right),
            Self::GreaterOrEqual => compared(left >= right),
            Self::LogicalAnd => (left != 0 && right != 0).into(),
            Self::LogicalOr => (left != 0 || right != 0).into(),
        })
    }
}
