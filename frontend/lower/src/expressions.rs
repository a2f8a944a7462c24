//! Expressions: values, conditions and assignments.

use crate::*;
use BinaryOperator as Op;

impl<'a> Lowering<'_, '_, 'a> {
    #[inline]
    pub fn scalar(&mut self, expression: &Expr<'a>) -> Value {
        self.value(expression).scalar()
    }

    /// Evaluates an expression for its effects.
    pub fn discard(&mut self, expression: &Expr<'a>) {
        match expression.kind {
            ExprKind::Assign(target, source) => {
                self.assign(target, source, expression.location);
            }
            ExprKind::Convert { operand, .. } if self.types.is_void(expression.ty) => self.discard(operand),
            ExprKind::Load(&Expr { kind: ExprKind::Local(_), ty, .. }) if !ty.has(Qualifiers::VOLATILE) => {}
            _ => {
                if let Operand::Memory(place @ Place { is_volatile: true, .. }) = self.value(expression) {
                    let copy = self.temporary(expression.ty);
                    self.store(copy, Operand::Memory(place), expression.ty);
                }
            }
        }
    }

    pub fn value(&mut self, expression: &Expr<'a>) -> Operand {
        let Expr { ty, location, .. } = *expression;
        Operand::Scalar(match expression.kind {
            ExprKind::Integer(bits) | ExprKind::Float(bits) => {
                let ty = self.ir_type(ty);
                self.ir.constant(ty, bits.get() as u128)
            }
            ExprKind::Load(source) => return self.read(source),
            ExprKind::Address(place) => self.address(place, ty),
            ExprKind::Convert { operand, .. } if self.types.is_void(ty) => {
                self.discard(operand);
                return Operand::Void;
            }
            // Code that may not use floats still writes `(int)(0.5 * HZ)`, even at `-O0`.
            ExprKind::Convert { operand, .. }
                if self.lacks_floats
                    && self.types.float(operand.ty).is_some()
                    && self.types.integer(ty).is_some()
                    && !operand.has_side_effects()
                    && let Some(number) = self.unit.evaluate_integer(expression) =>
            {
                let ty = self.ir_type(ty);
                self.ir.constant(ty, number as u128)
            }
            ExprKind::Convert { operand, is_implicit } => {
                let value = self.value(operand);
                self.locate(location);
                let result = self.convert(value, operand.ty, ty);
                if is_implicit && self.sanitizers.intersects(Sanitizers::IMPLICIT_CONVERSION) {
                    self.check_implicit_conversion(value, operand.ty, result, ty);
                }
                if let (true, Operand::Scalar(pointer)) = (self.sanitizers.contains(Sanitizers::OBJECT_BOUNDS), result)
                {
                    return Operand::Scalar(self.widened(pointer, operand.ty, ty));
                }
                return result;
            }
            ExprKind::Binary(Op::Comma, left, right) => {
                self.discard(left);
                return self.value(right);
            }
            ExprKind::Binary(..) | ExprKind::Negate(_) | ExprKind::Complement(_) if self.is_made_of_halves(ty) => {
                return self.half_arithmetic(expression);
            }
            ExprKind::Binary(operator, left, right) if !matches!(operator, Op::LogicalAnd | Op::LogicalOr) => {
                let (first, second) = (self.value(left), self.value(right));
                self.locate(location);
                return self.binary(operator, (first, left.ty), (second, right.ty), ty);
            }
            ExprKind::Binary(..) | ExprKind::Not(_) => {
                let truth = self.truth(expression);
                self.ir.resize(truth, ir::Type::I32, false)
            }
            ExprKind::PointerAdd { pointer: &Expr { kind: ExprKind::Address(_), .. }, .. } => {
                self.pointed_place(expression, self.types.pointee(ty).unwrap_or(ty), Usage::Sum).address
            }
            ExprKind::PointerAdd { pointer, index, subtracts } => {
                let (base, count) = (self.scalar(pointer), self.scalar(index));
                self.locate(location);
                let base = self.before_step((base, pointer), (count, index), subtracts);
                self.advance(base, count, index.ty, self.types.pointee(ty).unwrap_or(ty), subtracts)
            }
            ExprKind::Assign(target, source) => {
                let (place, value) = self.assign(target, source, location);
                return self.as_stored(place, value, ty);
            }
            ExprKind::Modify(modify) => return self.modify(modify, location),
            ExprKind::OldValue => return self.old_value,
            ExprKind::Bound => return self.bound,
            ExprKind::Call(parts) => return self.call(expression, parts, None),
            _ => return self.uncommon_value(expression),
        })
    }

    #[inline(never)]
    fn uncommon_value(&mut self, expression: &Expr<'a>) -> Operand {
        let Expr { ty, location, .. } = *expression;
        match expression.kind {
            ExprKind::Conditional(parts) => self.conditional(parts, ty),
            ExprKind::Builtin(builtin, arguments) => self.builtin(builtin, arguments, ty, location),
            ExprKind::Negate(operand) | ExprKind::Complement(operand) => {
                let value = self.value(operand);
                self.locate(location);
                self.unary(matches!(expression.kind, ExprKind::Negate(_)), value, ty)
            }
            ExprKind::PointerDifference(left, right) => {
                let [first, second] = [left, right].map(|pointer| self.scalar(pointer));
                self.locate(location);
                self.check_pointer_pair(Sanitizers::POINTER_SUBTRACT, [first, second]);
                let [first, second] = [first, second].map(|pointer| self.ir.reinterpret(pointer, ir::Type::I64));
                let (bytes, size) = (
                    self.ir.binary(BinaryOp::Subtract, first, second),
                    self.size_of(self.types.pointee(left.ty).unwrap_or(ty)),
                );
                let quotient = match self.ir.constant_bits(size) {
                    Some(0 | 1) => return Operand::Scalar(bytes),
                    Some(size) if size.is_power_of_two() => {
                        self.ir.binary_with_constant(BinaryOp::ArithmeticShiftRight, bytes, size.ilog2().into())
                    }
                    _ => self.ir.binary(BinaryOp::SignedDivide, bytes, size),
                };
                Operand::Scalar(self.ir.flagged(quotient, Flags::EXACT))
            }
            ExprKind::Wide(bytes) => {
                let symbol = self.shared.string(bytes, 8);
                Operand::Memory(Place::plain(self.ir.symbol_address(symbol), 8))
            }
            ExprKind::SizeOf(measured) => Operand::Scalar(self.size_of(measured)),
            ExprKind::LabelAddress(id) => Operand::Scalar(self.ir.label_address(self.shared.labels[&id].1)),
            ExprKind::Reinterpret(operand) => {
                let value = self.value(operand);
                self.reinterpret(value, operand.ty, ty)
            }
            ExprKind::Bind(bound, body) => {
                let value = self.value(bound);
                let outer = std::mem::replace(&mut self.bound, value);
                let result = self.value(body);
                self.bound = outer;
                result
            }
            ExprKind::Statements(block, value) => {
                self.in_scope(location, block, |this| match value.map_or(Operand::Void, |value| this.value(value)) {
                    // The value may be a local of the block.
                    result @ Operand::Memory(_) => {
                        let copy = this.temporary(ty);
                        this.store(copy, result, ty);
                        Operand::Memory(copy)
                    }
                    result => result,
                })
            }
            ExprKind::Part(operand, is_imaginary) if !operand.is_lvalue() => {
                let Operand::Complex(real, imaginary) = self.value(operand) else {
                    unreachable!("only a complex number has parts")
                };
                Operand::Scalar(if is_imaginary { imaginary } else { real })
            }
            ExprKind::Member(..) | ExprKind::Part(..) | ExprKind::Lane(..) => self.read(expression),
            _ => unreachable!("an lvalue is read only through `Load`"),
        }
    }

    #[inline]
    fn read(&mut self, source: &Expr<'a>) -> Operand {
        if let ExprKind::Lane(vector, index) = source.kind
            && let Some(lane) = self.constant_lane(vector, index)
        {
            let vector = if vector.is_lvalue() { self.read(vector) } else { self.value(vector) };
            return Operand::Scalar(self.lane(vector, source.ty, lane));
        }
        let place = self.accessed_place(source, false);
        self.locate(source.location);
        self.checked_load(place, source.ty)
    }

    #[inline]
    fn checked_load(&mut self, place: Place, ty: Type) -> Operand {
        let value = self.load(place, ty);
        if self.sanitizers.contains(Sanitizers::BOOL) && place.bits.is_none() && self.types.is_bool(ty) {
            self.check_bool(value.scalar(), ty);
        }
        value
    }

    /// The lane that a subscript picks in a vector that a register holds.
    fn constant_lane(&self, vector: &Expr<'a>, index: &Expr<'a>) -> Option<u32> {
        let count = self.value_type(vector.ty)?.lane_count();
        u32::try_from(index.as_integer()?).ok().filter(|&lane| lane < count)
    }

    fn address(&mut self, place: &Expr<'a>, ty: Type) -> Value {
        // The traditional `offsetof`, which is no access through a null pointer.
        if matches!(
            place.kind,
            ExprKind::Member(&Expr { kind: ExprKind::Dereference(_) | ExprKind::Member(..), .. }, _)
        ) && let Some(Constant::Integer(offset)) = self.unit.evaluate_address(place)
            && !self.is_relocated(place)
        {
            return self.ir.constant(ir::Type::Pointer, offset as u128);
        }
        let found = self.place(place);
        match place.kind {
            ExprKind::Member(..) => self.decayed(place, found, self.types.pointee(ty).unwrap_or(place.ty)),
            _ => found.address,
        }
    }

    fn assign(&mut self, target: &Expr<'a>, source: &Expr<'a>, location: Location) -> (Place, Operand) {
        let value = self.value(source);
        let place = self.accessed_place(target, true);
        self.locate(location);
        self.check_nullability_of_assignment(value, target.ty);
        self.store(place, value, target.ty);
        (place, value)
    }

    fn modify(&mut self, modify: &Modify<'a>, location: Location) -> Operand {
        let (promoted, ty) = (self.half_operand(modify), modify.target.ty);
        let operand =
            modify.operand.filter(|_| promoted.is_none()).map_or(Operand::Void, |operand| self.value(operand));
        let place = self.accessed_place(&modify.target, true);
        self.locate(location);
        let outer = std::mem::replace(&mut self.bound, operand);
        self.promoted_bound = promoted;
        let (mut old, new) = if place.is_atomic {
            self.atomic_modify(place, modify)
        } else {
            self.old_value = self.checked_load(place, ty);
            (self.old_value, self.value(&modify.update))
        };
        self.promoted_bound = None;
        if let (true, Operand::Memory(_)) = (modify.yields_old_value, old) {
            let copy = self.temporary(ty);
            self.store(copy, old, ty);
            old = Operand::Memory(copy);
        }
        if !place.is_atomic {
            self.store(place, new, ty);
        }
        self.bound = outer;
        if modify.yields_old_value { old } else { self.as_stored(place, new, ty) }
    }

    /// Whether a scalar expression is nonzero, as an `i1`.
    pub fn truth(&mut self, expression: &Expr<'a>) -> Value {
        match expression.kind {
            ExprKind::Not(operand) => {
                let truth = self.truth(operand);
                self.inverted(truth)
            }
            ExprKind::Binary(operator @ (Op::LogicalAnd | Op::LogicalOr), left, right) => {
                let ([rest, end], is_or) = ([(); 2].map(|()| self.ir.create_block()), operator == Op::LogicalOr);
                let (if_true, if_false) = if is_or { (end, rest) } else { (rest, end) };
                self.condition(left, if_true, if_false);
                let mut values = vec![self.ir.boolean(is_or); self.ir[end].predecessors.len()];
                self.start(rest);
                if self.is_live() {
                    self.count(Site::of(right));
                    let truth = self.truth(right);
                    self.count_if(Site::of(left), truth, !is_or);
                    values.extend(self.is_live().then_some(truth));
                }
                self.start(end);
                self.merged(ir::Type::I1, &values)
            }
            ExprKind::Binary(operator, left, right)
                if operator.is_comparison()
                    && !self.types.is_complex(left.ty)
                    && self.types.wide_integer(left.ty).is_none()
                    && !self.types.is_complex(right.ty) =>
            {
                let (first, second) = (self.scalar(left), self.scalar(right));
                self.locate(expression.location);
                self.compare(operator, first, second, left.ty)
            }
            // Widening does not change whether a number is zero.
            ExprKind::Convert { operand, .. }
                if self.types.is_bool(expression.ty)
                    || (self.types.integer(operand.ty).is_some()
                        && self.types.integer(expression.ty).map(|it| it.bits)
                            >= self.types.integer(operand.ty).map(|it| it.bits)) =>
            {
                self.truth(operand)
            }
            _ => {
                let value = self.value(expression);
                self.is_true(value, expression.ty)
            }
        }
    }

    /// Branches on an expression, without making values of the logical operators in it.
    pub fn condition(&mut self, expression: &Expr<'a>, if_true: ir::Block, if_false: ir::Block) {
        self.expected_condition(expression, if_true, if_false, Weights::UNKNOWN);
    }

    fn expected_condition(
        &mut self,
        expression: &Expr<'a>,
        if_true: ir::Block,
        if_false: ir::Block,
        expected: Weights,
    ) {
        match expression.kind {
            _ if !self.is_live() => {}
            ExprKind::Not(operand) => self.expected_condition(operand, if_false, if_true, expected.swapped()),
            ExprKind::Binary(operator @ (Op::LogicalAnd | Op::LogicalOr), left, right) => {
                let (rest, is_or) = (self.ir.create_block(), operator == Op::LogicalOr);
                let (first, second) = if is_or { (if_true, rest) } else { (rest, if_false) };
                // A likely `a && b` makes `a` likely. An unlikely one says nothing of `a`.
                let tells_of_left = (expected.if_true > expected.if_false) != is_or;
                self.expected_condition(left, first, second, if tells_of_left { expected } else { Weights::UNKNOWN });
                self.start(rest);
                self.count(Site::of(right));
                self.count_jumps(Site::of(left), if is_or { if_false } else { if_true }, |this, went_on| match is_or {
                    true => this.expected_condition(right, if_true, went_on, expected),
                    false => this.expected_condition(right, went_on, if_false, expected),
                });
            }
            ExprKind::Builtin(Builtin::Expect, [value, Expr { kind: ExprKind::Integer(likely), .. }, rest @ ..]) => {
                let usual = match rest {
                    [Expr { kind: ExprKind::Float(bits), .. }] => {
                        Weights::with_chance(f64::from_bits(bits.get() as u64))
                    }
                    _ => Weights::LIKELY,
                };
                self.expected_condition(
                    value,
                    if_true,
                    if_false,
                    if likely.get() != 0 { usual } else { usual.swapped() },
                )
            }
            ExprKind::Convert { operand, .. }
                if self.types.same(operand.ty, Type::INT) && self.types.same(expression.ty, Type::LONG) =>
            {
                self.expected_condition(operand, if_true, if_false, expected)
            }
            ExprKind::Binary(operator @ (Op::Equal | Op::NotEqual), left, right)
                if right.as_integer() == Some(0)
                    && matches!(left.kind, ExprKind::Not(_) | ExprKind::Binary(Op::LogicalAnd | Op::LogicalOr, ..)) =>
            {
                if operator == Op::Equal {
                    self.expected_condition(left, if_false, if_true, expected.swapped())
                } else {
                    self.expected_condition(left, if_true, if_false, expected)
                }
            }
            _ => {
                let truth = match self.constant_truth(expression) {
                    Some(truth) => self.ir.boolean(truth),
                    None => self.truth(expression),
                };
                self.branch(truth, if_true, if_false, expected);
            }
        }
    }

    /// Programs rely on a branch that is never taken leaving no reference behind, even at `-O0`.
    pub fn constant_truth(&self, expression: &Expr<'a>) -> Option<bool> {
        match expression.kind {
            ExprKind::Builtin(Builtin::IsConstant, _) if !self.shared.codegen.optimization.optimizes() => {
                Some(self.unit.evaluate_truth(expression).unwrap_or(false))
            }
            _ => self.unit.evaluate_truth(expression),
        }
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr<'a>; 3], ty: Type) -> Operand {
        if let Some(truth) = self.constant_truth(condition) {
            if truth {
                self.count(Site::of(condition));
            }
            return self.value(if truth { then } else { otherwise });
        }
        if then.as_integer().and(otherwise.as_integer()).is_some()
            && self.shared.codegen.sanitizers.coverage.is_empty()
            && !self.shared.module.symbols.attributes(self.ir.symbol).has(ir::Attribute::OPTIMIZE_FOR_FUZZING)
        {
            let (truth, first, second) = (self.truth(condition), self.scalar(then), self.scalar(otherwise));
            self.count_if(Site::of(condition), truth, true);
            return Operand::Scalar(self.ir.select(truth, first, second));
        }
        let [first, second, end] = [(); 3].map(|()| self.ir.create_block());
        self.condition(condition, first, second);
        let copy = self.types.record(ty).is_some()
            || self.types.wide_integer(ty).is_some()
            || (self.types.vector(ty).is_some() && self.value_type(ty).is_none());
        let (copy, mut parts) = (copy.then(|| self.temporary(ty)), [SmallVec::<[Value; 2]>::new(), SmallVec::new()]);
        for (block, arm) in [(first, then), (second, otherwise)] {
            self.start(block);
            if block == first {
                self.count(Site::of(condition));
            }
            match (self.is_live().then(|| self.value(arm)).filter(|_| self.is_live()), copy) {
                (Some(value), Some(copy)) => self.store(copy, value, ty),
                (Some(Operand::Scalar(value)), _) => parts[0].push(value),
                (Some(Operand::Complex(real, imaginary)), _) => {
                    parts.iter_mut().zip([real, imaginary]).for_each(|(list, value)| list.push(value))
                }
                _ => {}
            }
            self.jump(end);
        }
        self.start(end);
        match (copy, self.value_type(ty), self.value_type(self.types.element(ty))) {
            (Some(copy), ..) => Operand::Memory(copy),
            (_, Some(ty), _) => Operand::Scalar(self.merged(ty, &parts[0])),
            (_, _, Some(part)) => Operand::Complex(self.merged(part, &parts[0]), self.merged(part, &parts[1])),
            _ => Operand::Void,
        }
    }
}
