//! `__builtin_elementwise_` and `__builtin_reduce_`.

use crate::{BinaryOperator as Op, Builtin, Expr, ExprKind, LANE_FUNCTIONS, LaneOperation, Sema};
use sancc_source::Location;

/// What the name asks for, and its number of arguments.
pub(super) fn describe(name: &str) -> Option<(Builtin, usize)> {
    use LaneOperation::*;
    if let Some(name) = name.strip_prefix("reduce_") {
        let operation = match name {
            "add" => Operator(Op::Add),
            "mul" => Operator(Op::Multiply),
            "and" => Operator(Op::And),
            "or" => Operator(Op::Or),
            "xor" => Operator(Op::Xor),
            "max" => Maximum,
            "min" => Minimum,
            _ => return None,
        };
        return Some((Builtin::Reduce(operation), 1));
    }
    let (operation, count) = match name.strip_prefix("elementwise_")? {
        "add_sat" => (Saturating(Op::Add), 2),
        "sub_sat" => (Saturating(Op::Subtract), 2),
        "max" => (Maximum, 2),
        "min" => (Minimum, 2),
        "abs" => (Absolute, 1),
        "copysign" => (CopySign, 2),
        "sqrt" => (SquareRoot, 1),
        "bitreverse" => (BitReverse, 1),
        name => {
            let index = LANE_FUNCTIONS.iter().position(|&known| known == name)?;
            (Library(index as u8), 1 + usize::from(name == "pow") + 2 * usize::from(name == "fma"))
        }
    };
    Some((Builtin::EachLane(operation), count))
}

impl<'a> Sema<'_, 'a> {
    /// Nothing if the arguments do not suit it.
    pub(super) fn lane_builtin(
        &mut self,
        builtin: Builtin,
        values: &[Expr<'a>],
        location: Location,
    ) -> Option<Expr<'a>> {
        let mut values = Vec::from_iter(values.iter().map(|&value| self.promote(value)));
        if let [left, right] = &mut values[..]
            && self.unit.types.is_real(left.ty)
            && self.unit.types.is_real(right.ty)
        {
            (*left, *right, _) = self.balance(*left, *right);
        }
        let (types, whole) = (&self.unit.types, values[0].ty);
        let (operation, lane, ty) = match builtin {
            Builtin::Reduce(operation) => types.vector(whole).map(|(lane, _)| (operation, lane, lane))?,
            Builtin::EachLane(operation) => (operation, types.vector(whole).map_or(whole, |vector| vector.0), whole),
            _ => return None,
        };
        let (is_integer, is_float) = (types.integer(lane).is_some(), types.float(lane).is_some());
        let suits = match operation {
            LaneOperation::Operator(_) | LaneOperation::Saturating(_) | LaneOperation::BitReverse => is_integer,
            LaneOperation::Maximum | LaneOperation::Minimum => is_integer || is_float,
            LaneOperation::Absolute => is_float || (is_integer && types.is_signed(lane)),
            LaneOperation::CopySign | LaneOperation::SquareRoot | LaneOperation::Library(_) => is_float,
        };
        (suits && values.iter().all(|value| types.same(value.ty, whole))).then(|| Expr {
            kind: ExprKind::Builtin(builtin, self.keep_all(&values)),
            ty,
            location,
        })
    }
}
