//! Works out constant vectors, lane by lane.

use crate::constant::Evaluator;
use crate::{BinaryOperator as Op, Builtin, Constant, Expr, ExprKind, LaneOperation};

impl<'a> Evaluator<'_, 'a> {
    pub fn lanes(&mut self, vector: &Expr<'a>) -> Option<Vec<Constant<'a>>> {
        let types = &self.unit.types;
        let (lane, count) = types.vector(vector.ty)?;
        match vector.kind {
            ExprKind::Load(_) | ExprKind::Reinterpret(_) => {
                let bytes = self.bytes(vector)?;
                let lanes = bytes.chunks(types.size(lane) as usize).take(count as usize);
                Some(lanes.map(|bytes| self.number(little_endian(bytes), lane)).collect())
            }
            ExprKind::Convert { operand, .. } => {
                let lanes = match types.vector(operand.ty) {
                    Some(_) => self.lanes(operand)?,
                    None => vec![self.value(operand).filter(|value| value.bits().is_some())?; count as usize],
                };
                lanes.into_iter().map(|value| self.convert(value, types.element(operand.ty), lane)).collect()
            }
            ExprKind::Negate(operand) => {
                self.lanes(operand)?.iter().map(|it| Some(self.negated(it.bits()?, lane))).collect()
            }
            ExprKind::Complement(operand) => {
                self.lanes(operand)?.iter().map(|it| Some(self.number(!it.bits()?, lane))).collect()
            }
            ExprKind::Binary(operator, left, right) if operator != Op::Comma => {
                let pairs = self.lanes(left)?.into_iter().zip(self.lanes(right)?);
                let apply = |(first, second)| {
                    let result = self.binary(operator, first, second, types.element(left.ty))?;
                    Some(if operator.is_comparison() { self.number(-result.bits()?, lane) } else { result })
                };
                pairs.map(apply).collect()
            }
            ExprKind::Conditional([condition, then, otherwise]) => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.lanes(chosen)
            }
            ExprKind::Builtin(Builtin::Swizzle, [vector, picks @ ..]) => {
                let lanes = self.lanes(vector)?;
                picks.iter().map(|pick| lanes.get(pick.as_integer()? as usize).copied()).collect()
            }
            ExprKind::Builtin(Builtin::Shuffle, [first, second, picks @ ..]) => {
                let both = [self.lanes(first)?, self.lanes(second)?].concat();
                picks.iter().map(|pick| both.get(self.integer(pick)?.max(0) as usize).copied()).collect()
            }
            _ => None,
        }
    }

    /// The bytes of a value that holds no address.
    pub fn bytes(&mut self, expression: &Expr<'a>) -> Option<Vec<u8>> {
        let (types, size) = (&self.unit.types, self.unit.types.size(expression.ty));
        let mut bytes = match expression.kind {
            ExprKind::Reinterpret(operand) => self.bytes(operand)?,
            _ if types.wide_integer(expression.ty).is_some() => match self.value(expression)? {
                Constant::Wide(bytes) => bytes.to_vec(),
                _ => return None,
            },
            ExprKind::Load(place) if !types.is_scalar(place.ty) => {
                let (data, offset) = self.stored_data(place)?;
                data.relocations_over(offset, size).is_empty().then(|| data.bytes_at(offset, size).to_vec())?
            }
            _ => {
                let lanes =
                    if types.is_real(expression.ty) { vec![self.value(expression)?] } else { self.lanes(expression)? };
                let width = types.size(types.element(expression.ty)) as usize;
                let bits: Vec<i128> = lanes.iter().map(|lane| lane.bits()).collect::<Option<_>>()?;
                bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width)).collect()
            }
        };
        bytes.resize(size as usize, 0);
        Some(bytes)
    }

    pub fn reduction(&mut self, operation: LaneOperation, vector: &Expr<'a>) -> Option<Constant<'a>> {
        let integer = self.unit.types.integer(self.unit.types.element(vector.ty))?;
        let apply = |operator: Op, left: i128, right: i128| {
            Some(crate::constant::fold_integers(operator, integer, left, right)?.0)
        };
        let lanes: Vec<i128> = self.lanes(vector)?.iter().map(|lane| lane.bits()).collect::<Option<_>>()?;
        let result = lanes[1..].iter().try_fold(lanes[0], |result, &lane| match operation {
            LaneOperation::Operator(operator) => apply(operator, result, lane),
            _ => {
                let is_less = apply(Op::Less, result, lane)? != 0;
                Some(if is_less == (operation == LaneOperation::Maximum) { lane } else { result })
            }
        });
        result.map(Constant::Integer)
    }
}

pub(crate) fn little_endian(bytes: &[u8]) -> i128 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i128::from(byte))
}
