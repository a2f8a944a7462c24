//! The constant evaluator. It succeeds only where evaluating the expression would have no side effect.

use crate::float::Rounded;
use crate::*;
use BinaryOperator as Op;
use std::cmp::Ordering;

/// What an address is relative to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base<'a> {
    Global(GlobalId),
    /// With the size of an element.
    String(&'a [u8], u8),
    Label(LabelId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constant<'a> {
    /// Also a pointer that is a plain number.
    Integer(i128),
    Float(u128),
    /// All the bytes of a `_BitInt` beyond 128 bits.
    Wide(&'a [u8]),
    /// The bits of each part, integer or floating.
    Complex(i128, i128),
    Address(Base<'a>, i64),
    LabelDifference(LabelId, LabelId),
}

impl Constant<'_> {
    /// Of a number.
    pub fn bits(self) -> Option<i128> {
        match self {
            Self::Integer(value) => Some(value),
            Self::Float(bits) => Some(bits as i128),
            _ => None,
        }
    }
}

pub(crate) fn holds(operator: Op, order: Option<Ordering>) -> i128 {
    i128::from(match operator {
        Op::Equal => order.is_some_and(Ordering::is_eq),
        Op::NotEqual => !order.is_some_and(Ordering::is_eq),
        Op::Less => order.is_some_and(Ordering::is_lt),
        Op::Greater => order.is_some_and(Ordering::is_gt),
        Op::LessEqual => order.is_some_and(Ordering::is_le),
        _ => order.is_some_and(Ordering::is_ge),
    })
}

/// The wrapped result, and whether C leaves the operation undefined. Nothing for a division by zero.
pub(crate) fn fold_integers(operator: Op, ty: Integer, left: i128, right: i128) -> Option<(i128, bool)> {
    let (unsigned_left, unsigned_right) = (left as u128, right as u128);
    let (exact, overflows) = match operator {
        Op::Add => left.overflowing_add(right),
        Op::Subtract => left.overflowing_sub(right),
        Op::Multiply => left.overflowing_mul(right),
        Op::Divide | Op::Remainder if right == 0 => return None,
        Op::Divide if ty.is_signed => left.overflowing_div(right),
        Op::Remainder if ty.is_signed => (left.wrapping_rem(right), right == -1 && left == -1 << (ty.bits - 1)),
        Op::Divide => ((unsigned_left / unsigned_right) as i128, false),
        Op::Remainder => ((unsigned_left % unsigned_right) as i128, false),
        Op::And => (left & right, false),
        Op::Or => (left | right, false),
        Op::Xor => (left ^ right, false),
        Op::ShiftLeft | Op::ShiftRight => {
            let count = right.unsigned_abs().min(u128::from(ty.bits) - 1) as u32;
            let value = match (operator == Op::ShiftLeft) == (right >= 0) {
                true => ty.wrap(left << count),
                false if ty.is_signed => left >> count,
                false => (unsigned_left >> count) as i128,
            };
            let loses_bits = operator == Op::ShiftLeft && ty.is_signed && (left < 0 || value >> count != left);
            return Some((value, loses_bits || right != i128::from(count)));
        }
        Op::LogicalAnd => return Some(((left != 0 && right != 0).into(), false)),
        Op::LogicalOr => return Some(((left != 0 || right != 0).into(), false)),
        Op::Comma => return None,
        _ => {
            return Some((
                holds(operator, Some(if ty.is_signed { left.cmp(&right) } else { unsigned_left.cmp(&unsigned_right) })),
                false,
            ));
        }
    };
    Some((ty.wrap(exact), ty.is_signed && (overflows || ty.wrap(exact) != exact)))
}

pub(crate) struct Evaluator<'e, 'a> {
    pub unit: &'e Unit<'a>,
    /// Whether `const` objects may be read, which C does not count as constant but clang folds.
    pub reads_const_objects: bool,
    /// In a function's condition: the local that stands for its first parameter, and a call's arguments.
    pub arguments: (LocalId, &'e [Expr<'a>]),
    /// Whether the answer is needed now, so that nothing can be left to the optimizer or to run time.
    pub is_final: bool,
    /// `x || 1` is true. Only a warning may rest on that, since `x` must still run.
    pub ignores_idle_operands: bool,
}

impl<'a> Unit<'a> {
    pub(crate) fn evaluator(&self, reads_const_objects: bool, is_final: bool) -> Evaluator<'_, 'a> {
        Evaluator {
            unit: self,
            reads_const_objects,
            arguments: (LocalId(0), &[]),
            is_final,
            ignores_idle_operands: false,
        }
    }

    /// The value of an expression, if it is known before optimization.
    pub fn evaluate(&self, expression: &Expr<'a>) -> Option<Constant<'a>> {
        self.evaluator(true, false).value(expression)
    }

    pub fn evaluate_address(&self, place: &Expr<'a>) -> Option<Constant<'a>> {
        self.evaluator(true, false).address(place)
    }

    pub fn evaluate_truth(&self, expression: &Expr<'a>) -> Option<bool> {
        self.evaluator(true, false).truth(expression)
    }

    pub fn evaluate_integer(&self, expression: &Expr<'a>) -> Option<i128> {
        self.evaluator(true, false).integer(expression)
    }
}

impl<'a> Evaluator<'_, 'a> {
    pub fn integer(&mut self, expression: &Expr<'a>) -> Option<i128> {
        match self.value(expression)? {
            Constant::Integer(value) => Some(value),
            wide @ Constant::Wide(_) => self.big(wide, expression.ty)?.try_into().ok(),
            _ => None,
        }
    }

    pub fn truth(&mut self, expression: &Expr<'a>) -> Option<bool> {
        let value = self.value(expression)?;
        self.is_true(value, expression.ty)
    }

    fn is_true(&self, value: Constant<'a>, ty: Type) -> Option<bool> {
        match value {
            Constant::Integer(value) => Some(value != 0),
            Constant::Wide(_) => Some(self.big(value, ty)?.bits() != 0),
            Constant::Float(bits) => Some(!self.unit.types.float(ty)?.is_zero(bits)),
            Constant::Complex(..) => {
                let (element, (real, imaginary)) = (self.unit.types.element(ty), self.parts(value, ty)?);
                Some(self.is_true(real, element)? || self.is_true(imaginary, element)?)
            }
            Constant::Address(Base::Global(id), _)
                if self.unit[id].attributes.has(Attribute::WEAK | Attribute::WEAK_IMPORT) =>
            {
                None
            }
            Constant::Address(..) => Some(true),
            Constant::LabelDifference(..) => None,
        }
    }

    pub fn number(&self, bits: i128, ty: Type) -> Constant<'a> {
        match self.unit.types.float(ty) {
            Some(_) => Constant::Float(bits as u128),
            None => {
                Constant::Integer(self.unit.types.integer(ty).map_or(bits as u64 as i128, |integer| integer.wrap(bits)))
            }
        }
    }

    /// What must be known now is worked out in the default floating-point environment (C17 F.8.2).
    fn ignores_environment(&self) -> bool {
        self.is_final || !self.unit.has_strict_floats
    }

    pub fn rounded(&self, result: Rounded) -> Option<Constant<'a>> {
        (result.is_exact || self.ignores_environment()).then_some(Constant::Float(result.bits))
    }

    pub fn negated(&self, bits: i128, ty: Type) -> Constant<'a> {
        self.number(self.unit.types.float(ty).map_or(bits.wrapping_neg(), |kind| bits ^ kind.sign_bit() as i128), ty)
    }

    pub fn parts(&self, value: Constant<'a>, ty: Type) -> Option<(Constant<'a>, Constant<'a>)> {
        let (real, imaginary) =
            if let Constant::Complex(real, imaginary) = value { (real, imaginary) } else { (value.bits()?, 0) };
        let element = self.unit.types.element(ty);
        Some((self.number(real, element), self.number(imaginary, element)))
    }

    pub fn value(&mut self, expression: &Expr<'a>) -> Option<Constant<'a>> {
        let (types, ty) = (&self.unit.types, expression.ty);
        match expression.kind {
            ExprKind::Integer(bits) => Some(Constant::Integer(bits.get())),
            ExprKind::Float(bits) => Some(Constant::Float(bits.get() as u128)),
            ExprKind::Wide(bytes) => Some(Constant::Wide(bytes)),
            ExprKind::Address(place) => self.address(place),
            ExprKind::LabelAddress(label) => Some(Constant::Address(Base::Label(label), 0)),
            ExprKind::Load(place) => self.load(place),
            ExprKind::Part(operand, is_imaginary) => {
                let value = self.value(operand)?;
                self.parts(value, operand.ty).map(|parts| if is_imaginary { parts.1 } else { parts.0 })
            }
            ExprKind::Convert { operand, .. } => {
                let value = self.value(operand)?;
                self.convert(value, operand.ty, ty)
            }
            ExprKind::Reinterpret(operand) if types.is_real(ty) && types.size(ty) <= 16 => {
                let bytes = self.bytes(operand)?;
                Some(self.number(crate::vector_constant::little_endian(&bytes), ty))
            }
            ExprKind::Lane(vector, index) => {
                let index = usize::try_from(self.integer(index)?).ok()?;
                self.lanes(vector)?.get(index).copied()
            }
            ExprKind::Negate(operand) | ExprKind::Complement(operand) => {
                let is_negation = matches!(expression.kind, ExprKind::Negate(_));
                let value = self.value(operand)?;
                let negate = |bits: i128| self.negated(bits, types.element(ty));
                Some(match value {
                    Constant::Complex(real, imaginary) => Constant::Complex(
                        if is_negation { negate(real).bits()? } else { real },
                        negate(imaginary).bits()?,
                    ),
                    Constant::Wide(_) => self.wide_unary(is_negation, value, ty)?,
                    _ if is_negation => negate(value.bits()?),
                    _ => self.number(!value.bits()?, ty),
                })
            }
            ExprKind::Not(operand) => Some(Constant::Integer((!self.truth(operand)?).into())),
            ExprKind::Binary(Op::Comma, left, right) if self.reads_const_objects => {
                let left = if let ExprKind::Convert { operand, .. } = left.kind { operand } else { left };
                self.value(left).and_then(|_| self.value(right))
            }
            ExprKind::Binary(operator @ (Op::LogicalAnd | Op::LogicalOr), left, right) => {
                let Some(truth) = self.truth(left) else {
                    let deciding = operator == Op::LogicalOr;
                    let is_decided = self.ignores_idle_operands && self.truth(right) == Some(deciding);
                    return is_decided.then_some(Constant::Integer(deciding.into()));
                };
                Some(Constant::Integer(
                    if truth == (operator == Op::LogicalOr) { truth } else { self.truth(right)? }.into(),
                ))
            }
            ExprKind::Binary(operator, left, right) if operator != Op::Comma => {
                let (first, second) = (self.value(left)?, self.value(right)?);
                if types.is_complex(left.ty) || types.is_complex(right.ty) {
                    return self.complex_binary(operator, (first, left.ty), (second, right.ty));
                }
                self.binary(operator, first, second, left.ty)
            }
            ExprKind::PointerAdd { pointer, index, subtracts } => {
                let base = self.value(pointer)?;
                let target = types.pointee(ty).filter(|&target| !types.has_variable_size(target))?;
                let bytes = (self.integer(index)? as i64).wrapping_mul(types.size(target) as i64);
                displace(base, if subtracts { bytes.wrapping_neg() } else { bytes })
            }
            ExprKind::PointerDifference(left, right) => {
                let (first, second) = (self.value(left)?, self.value(right)?);
                let size = types.size(types.pointee(left.ty)?);
                match self.binary(Op::Subtract, first, second, Type::LONG)? {
                    Constant::Integer(bytes) => bytes.checked_div(size.into()).map(Constant::Integer),
                    labels => Some(labels).filter(|_| size == 1),
                }
            }
            ExprKind::Conditional([condition, then, otherwise]) => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.value(chosen)
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin(builtin, arguments, ty),
            ExprKind::Statements(block, Some(value)) if block.statements.is_empty() && self.reads_const_objects => {
                self.value(value)
            }
            _ => None,
        }
    }

    fn address(&mut self, place: &Expr<'a>) -> Option<Constant<'a>> {
        let types = &self.unit.types;
        match place.kind {
            ExprKind::Global(id) if !self.unit[id].is_thread_local => Some(Constant::Address(Base::Global(id), 0)),
            ExprKind::String(bytes) => {
                Some(Constant::Address(Base::String(bytes, types.size(types.element(place.ty)) as u8), 0))
            }
            ExprKind::Dereference(pointer) => self.value(pointer),
            ExprKind::Member(base, field) => displace(self.address(base)?, field.offset as i64),
            ExprKind::Part(base, is_imaginary) => {
                displace(self.address(base)?, i64::from(is_imaginary) * types.size(place.ty) as i64)
            }
            _ => None,
        }
    }

    /// The constant data that holds `place`, and the offset into it.
    pub fn stored_data(&mut self, place: &Expr<'a>) -> Option<(StaticData<'a>, u64)> {
        match place.kind {
            _ if place.ty.has(Qualifiers::VOLATILE) => return None,
            // In a function, only a static initializer may take a compound literal for a constant.
            ExprKind::CompoundLiteral(_, initializer) if self.is_final && self.reads_const_objects => {
                return Some((self.unit.constant_data(place.ty, initializer)?, 0));
            }
            ExprKind::Member(base, field) if !matches!(base.kind, ExprKind::Global(_) | ExprKind::Dereference(_)) => {
                return self.stored_data(base).map(|(data, offset)| (data, offset + field.offset));
            }
            ExprKind::Lane(vector, index) => {
                let count = self.unit.types.vector(vector.ty)?.1;
                let index = u32::try_from(self.integer(index)?).ok().filter(|&index| index < count)?;
                let (data, offset) = self.stored_data(vector)?;
                return Some((data, offset + u64::from(index) * self.unit.types.size(place.ty)));
            }
            _ => {}
        }
        let Constant::Address(base, offset) = self.address(place)? else { return None };
        let data = self.data_of(base)?;
        Some((
            data,
            u64::try_from(offset)
                .ok()
                .filter(|&offset| offset.saturating_add(self.unit.types.size(place.ty)) <= data.size)?,
        ))
    }

    pub fn data_of(&self, base: Base<'a>) -> Option<StaticData<'a>> {
        match base {
            Base::String(bytes, _) => Some(StaticData { size: bytes.len() as u64, bytes, relocations: &[] }),
            Base::Global(id) => {
                let global = &self.unit[id];
                let is_const = global.ty.has(Qualifiers::CONST) && !global.ty.has(Qualifiers::VOLATILE);
                let is_fixed =
                    (is_const && !global.attributes.has(Attribute::WEAK)) || (global.name.is_empty() && self.is_final);
                match global.definition {
                    Definition::Data(&data) if global.is_constexpr || (is_fixed && self.reads_const_objects) => {
                        Some(data)
                    }
                    _ => None,
                }
            }
            Base::Label(_) => None,
        }
    }

    pub fn argument_for(&self, place: &Expr<'a>) -> Option<Expr<'a>> {
        let ExprKind::Local(id) = place.kind else { return None };
        self.arguments.1.get(id.0.checked_sub(self.arguments.0.0)? as usize).copied()
    }

    fn load(&mut self, place: &Expr<'a>) -> Option<Constant<'a>> {
        if let Some(argument) = self.argument_for(place) {
            let value = self.value(&argument)?;
            return self.convert(value, argument.ty, place.ty);
        }
        if let ExprKind::Local(id) = place.kind {
            let local = &self.unit[id];
            return local.constant.copied().filter(|_| self.reads_const_objects || local.is_constexpr);
        }
        let types = &self.unit.types;
        if place.ty.has(Qualifiers::VOLATILE) || !types.is_scalar(place.ty) {
            return None;
        }
        let (data, offset) = self.stored_data(place)?;
        let size = types.size(types.element(place.ty));
        match place.kind {
            ExprKind::Member(_, &Field { bits: Some(bits), .. }) => {
                let integer = Integer { bits: u8::try_from(bits.width).ok()?, ..types.integer(place.ty)? };
                let unit = data.read(offset, bits.size.into())?.bits().filter(|_| bits.size <= 16)?;
                Some(Constant::Integer(integer.wrap(unit >> bits.shift)))
            }
            _ if types.wide_integer(place.ty).is_some() => {
                let value = num_bigint::BigInt::from_bytes_le(num_bigint::Sign::Plus, data.bytes_at(offset, size));
                data.relocations_over(offset, size)
                    .is_empty()
                    .then_some(self.wide(&value, types.wide_integer(place.ty)?))
            }
            _ if types.is_complex(place.ty) => {
                let part = |offset: u64| self.number(data.read(offset, size)?.bits()?, types.element(place.ty)).bits();
                Some(Constant::Complex(part(offset)?, part(offset + size)?))
            }
            _ => match data.read(offset, size)? {
                Constant::Integer(bits) => Some(self.number(bits, place.ty)),
                address => Some(address).filter(|_| types.float(place.ty).is_none()),
            },
        }
    }

    pub fn convert(&self, value: Constant<'a>, from: Type, to: Type) -> Option<Constant<'a>> {
        let types = &self.unit.types;
        if types.is_bool(to) {
            return Some(Constant::Integer(self.is_true(value, from)?.into()));
        }
        if types.wide_integer(from).is_some() && types.is_complex(to) {
            return Some(Constant::Complex(self.convert(value, from, types.element(to))?.bits()?, 0));
        }
        if types.is_complex(from) || types.is_complex(to) {
            let (real, imaginary) = self.parts(value, from).filter(|_| types.is_arithmetic(to))?;
            let part = |part: Constant<'a>| self.convert(part, types.element(from), types.element(to));
            return if types.is_complex(to) {
                Some(Constant::Complex(part(real)?.bits()?, part(imaginary)?.bits()?))
            } else {
                part(real)
            };
        }
        match (value, types.float(to)) {
            _ if !types.is_scalar(to) => None,
            _ if types.wide_integer(from).or(types.wide_integer(to)).is_some() => self.wide_conversion(value, from, to),
            (Constant::Integer(value), Some(kind)) => {
                self.rounded(kind.nearest_to_integer(value, types.is_signed(from)))
            }
            (Constant::Integer(value), None) => Some(self.number(value, to)),
            (Constant::Float(bits), Some(kind)) => self.rounded(types.float(from)?.convert(bits, kind)),
            (Constant::Float(bits), None) => {
                let (value, fits) = types.float(from)?.truncate(bits, types.integer(to)?);
                (fits || self.is_final).then_some(Constant::Integer(value))
            }
            (Constant::Address(..), None) if types.size(to) == 8 => Some(value),
            (Constant::LabelDifference(..), None) if types.size(to) <= types.size(from) => Some(value),
            _ => None,
        }
    }

    pub fn binary(&self, operator: Op, left: Constant<'a>, right: Constant<'a>, ty: Type) -> Option<Constant<'a>> {
        use Constant::*;
        let types = &self.unit.types;
        match (left, right, operator) {
            (Integer(left), Integer(right), _) => {
                let (value, is_undefined) =
                    fold_integers(operator, types.integer(ty).or(types.integer(Type::SIZE))?, left, right)?;
                (!is_undefined || self.is_final || operator.is_shift()).then_some(Integer(value))
            }
            (Wide(_), ..) => self.wide_binary(operator, left, right, ty),
            (Float(left), Float(right), _) if operator.is_comparison() => {
                let order = types.float(ty)?.compare(left, right);
                (order.is_some() || self.ignores_environment()).then(|| Integer(holds(operator, order)))
            }
            (Float(left), Float(right), _) => {
                let mut result = types.float(ty)?.arithmetic(operator, left, right);
                result.is_exact &= result.bits != 0 || !matches!(operator, Op::Add | Op::Subtract);
                self.rounded(result)
            }
            (Address(..), Integer(bytes), Op::Add) => displace(left, bytes as i64),
            (Integer(bytes), Address(..), Op::Add) => displace(right, bytes as i64),
            (Address(..), Integer(bytes), Op::Subtract) => displace(left, (bytes as i64).wrapping_neg()),
            (Address(first, left), Address(second, right), _)
                if first == second && (operator == Op::Subtract || operator.is_comparison()) =>
            {
                let (value, _) = fold_integers(operator, types.integer(Type::LONG)?, left.into(), right.into())?;
                Some(if operator == Op::Subtract { self.number(value, ty) } else { Integer(value) })
            }
            (Address(Base::Label(first), 0), Address(Base::Label(second), 0), Op::Subtract) => {
                Some(LabelDifference(first, second))
            }
            (address @ Address(..), Integer(0), Op::Equal | Op::NotEqual)
            | (Integer(0), address @ Address(..), Op::Equal | Op::NotEqual) => {
                self.is_true(address, ty).map(|_| Integer((operator == Op::NotEqual).into()))
            }
            _ => None,
        }
    }
}

pub(crate) fn displace(pointer: Constant, bytes: i64) -> Option<Constant> {
    match pointer {
        Constant::Address(base, offset) => Some(Constant::Address(base, offset.wrapping_add(bytes))),
        Constant::Integer(value) => Some(Constant::Integer((value as u64).wrapping_add_signed(bytes).into())),
        _ => None,
    }
}

impl Sema<'_, '_> {
    /// Checks an expression that must be an integer constant. `what` names it in errors.
    pub(crate) fn integer_constant(&mut self, syntax: &syntax::Expr, what: &str) -> Option<(i128, Type)> {
        if let syntax::ExprKind::Number(spelling) = syntax.kind
            && let Some((value, ty)) = self.literals.get(spelling)
        {
            return Some((value.into(), ty));
        }
        let expression = self.value(syntax);
        self.inspect_constant(syntax);
        if !self.unit.types.is_integer(expression.ty) {
            self.error(syntax.start(), format!("{what} must have an integer type, not {}", self.show(expression.ty)));
            return None;
        }
        let value = self.unit.evaluator(true, true).integer(&expression);
        let is_wide = self.unit.types.wide_integer(expression.ty).is_some();
        if value.is_none() {
            let kind = if is_wide { "a constant that fits in 128 bits" } else { "an integer constant expression" };
            self.error(syntax.start(), format!("{what} is not {kind}"));
        }
        self.check_folding(syntax);
        Some((value?, if is_wide { Type::INT128 } else { expression.ty }))
    }
}
