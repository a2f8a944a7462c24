//! Makes the nodes for operations, and finds among them what the machine does in fewer steps.

use super::graph::{Graph, Kind, Node, NodeId, fits, full_range};
use BinaryOp::{Add, And, ArithmeticShiftRight, LogicalShiftRight, Multiply, Or, ShiftLeft, Subtract, Xor};
use sancc_ir::{BinaryOp, CastOp, FloatPredicate, Op, Predicate, Type};
use sancc_options::Liberties;

impl Graph {
    pub fn operation(&mut self, op: Op, ty: Type, operands: &[NodeId]) -> NodeId {
        self.add(Kind::Operation(op), ty, operands, None)
    }

    pub fn with_constant(&mut self, op: BinaryOp, left: NodeId, right: i128) -> NodeId {
        let right = self.constant(self[left].ty, right);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, mask: NodeId) -> NodeId {
        self.as_negation(mask).unwrap_or_else(|| self.with_constant(Xor, mask, 1))
    }

    fn as_negation(&self, mask: NodeId) -> Option<NodeId> {
        self.as_binary(mask, Xor).filter(|pair| self.number(pair.1, false) == Some(1)).map(|pair| pair.0)
    }

    /// Of integers or masks, and no division.
    pub fn binary(&mut self, op: BinaryOp, left: NodeId, right: NodeId) -> NodeId {
        let (ty, number) = (self[left].ty, self.number(right, false));
        if number == Some(0) && (op.is_shift() || matches!(op, Add | Or)) {
            return left;
        }
        // Bytes can be neither multiplied nor shifted.
        if ty == Type::I8 && (op == Multiply || op.is_shift()) {
            let [left, right] =
                [left, right].map(|operand| self.resize(operand, Type::I16, op == ArithmeticShiftRight));
            let wide = self.binary(op, left, right);
            return self.resize(wide, ty, false);
        }
        let found = match (op, number) {
            (LogicalShiftRight | ArithmeticShiftRight, _) if !self.abilities.has_instructions => None,
            (LogicalShiftRight | ArithmeticShiftRight, Some(1)) => self.average(left),
            (LogicalShiftRight | ArithmeticShiftRight, Some(count @ 16..32)) => self.high_product(op, left, count),
            _ => None,
        };
        found.unwrap_or_else(|| self.operation(Op::Binary(op), ty, &[left, right]))
    }

    /// `(a + b + 1) >> 1`.
    fn average(&mut self, sum: NodeId) -> Option<NodeId> {
        let (pair, one) = self.as_binary(sum, Add)?;
        let (left, right) = self.as_binary(pair, Add).filter(|_| self.number(one, false) == Some(1))?;
        let is_fit = |&bits: &u32| {
            bits < self[sum].ty.bits() && [left, right].iter().all(|&each| self.is_within(each, bits, false))
        };
        let bits = [8, 16].into_iter().find(is_fit)?;
        let stem = if bits == 8 { "avg_epu8" } else { "avg_epu16" };
        Some(self.add(Kind::Instruction(stem, bits), self[sum].ty, &[left, right], Some(full_range(bits, false))))
    }

    fn high_product(&mut self, shift: BinaryOp, product: NodeId, count: i128) -> Option<NodeId> {
        let ((left, right), is_signed) = (self.as_binary(product, Multiply)?, shift == ArithmeticShiftRight);
        if self[product].ty != Type::I32 || ![left, right].iter().all(|&each| self.is_within(each, 16, is_signed)) {
            return None;
        }
        let kind = Kind::Instruction(if is_signed { "mulhi_epi16" } else { "mulhi_epu16" }, 16);
        let high = self.add(kind, Type::I32, &[left, right], Some(full_range(16, is_signed)));
        Some(self.with_constant(shift, high, count - 16))
    }

    /// Truncates or extends an integer or a mask.
    pub fn resize(&mut self, source: NodeId, ty: Type, is_signed: bool) -> NodeId {
        let from = self[source].ty;
        match (self.number(source, is_signed), self.as_cast(source)) {
            _ if from == ty => source,
            (Some(number), _) => self.constant(ty, number),
            _ if ty == Type::I1 => {
                let (lowest, zero) = (self.with_constant(And, source, 1), self.constant(from, 0));
                self.operation(Op::Compare(Predicate::NotEqual), ty, &[lowest, zero])
            }
            _ if from == Type::I1 && !is_signed => {
                let (zero, ones) = (self.constant(ty, 0), self.resize(source, ty, true));
                self.binary(Subtract, zero, ones)
            }
            (_, Some((op @ (CastOp::ZeroExtend | CastOp::SignExtend | CastOp::Truncate), inner)))
                if ty.bits() < from.bits() =>
            {
                self.resize(inner, ty, op == CastOp::SignExtend)
            }
            (_, Some((CastOp::Truncate, wide))) if self[wide].ty == ty && self.is_loaded_field(wide) => {
                self.extended_in_place(wide, from.bits(), is_signed)
            }
            _ if ty.bits() < from.bits() => self.operation(Op::Cast(CastOp::Truncate), ty, &[source]),
            _ => {
                self.operation(Op::Cast(if is_signed { CastOp::SignExtend } else { CastOp::ZeroExtend }), ty, &[source])
            }
        }
    }

    fn is_loaded_field(&self, id: NodeId) -> bool {
        let whole = self.as_binary(id, LogicalShiftRight).map_or(id, |pair| pair.0);
        matches!(self[whole].kind, Kind::Load(_)) && self[id].ty.bits() <= 32
    }

    /// Extends the low bits, which saves packing the lanes and unpacking them again.
    fn extended_in_place(&mut self, wide: NodeId, bits: u32, is_signed: bool) -> NodeId {
        let spare = i128::from(self[wide].ty.bits() - bits);
        match self.as_binary(wide, LogicalShiftRight).filter(|pair| self.number(pair.1, false) == Some(spare)) {
            Some((whole, count)) if is_signed => self.binary(ArithmeticShiftRight, whole, count),
            Some(_) => wide,
            None if is_signed => {
                let raised = self.with_constant(ShiftLeft, wide, spare);
                self.with_constant(ArithmeticShiftRight, raised, spare)
            }
            None => self.with_constant(And, wide, (1 << bits) - 1),
        }
    }

    pub fn select(&mut self, mask: NodeId, if_true: NodeId, if_false: NodeId) -> NodeId {
        if if_true == if_false {
            return if_true;
        }
        if let Some(opposite) = self.as_negation(mask) {
            return self.select(opposite, if_false, if_true);
        }
        let arms = [if_true, if_false];
        let found = (self.by_comparison(mask, arms).or_else(|| self.through_casts(mask, arms)))
            .or_else(|| self.float_extreme(mask, arms))
            .or_else(|| self.conditional_step(mask, arms));
        found.unwrap_or_else(|| self.operation(Op::Select, self[if_true].ty, &[mask, if_true, if_false]))
    }

    /// `c ? s + x : s` is `s + (c ? x : 0)`, which is cheaper, and does not wait for `s`.
    fn conditional_step(&mut self, mask: NodeId, arms: [NodeId; 2]) -> Option<NodeId> {
        for (changed, op) in [0, 1].into_iter().flat_map(|changed| [Add, Subtract, Or, Xor].map(|op| (changed, op))) {
            let Some((left, right)) = self.as_binary(arms[changed], op) else { continue };
            let same = arms[1 - changed];
            if self[same].ty != Type::I1 && (left == same || (right == same && op != Subtract)) {
                let mut steps = [self.constant(self[same].ty, 0); 2];
                steps[changed] = if left == same { right } else { left };
                let step = self.select(mask, steps[0], steps[1]);
                return Some(self.binary(op, same, step));
            }
        }
        None
    }

    fn as_comparison(&self, mask: NodeId) -> Option<(Predicate, NodeId, NodeId)> {
        let Kind::Operation(Op::Compare(predicate)) = self[mask].kind else { return None };
        (!predicate.is_equality()).then(|| (predicate, self[mask].operands[0], self[mask].operands[1]))
    }

    /// Finds a choice between the values that were compared, when the arms have them at another width.
    fn through_casts(&mut self, mask: NodeId, arms: [NodeId; 2]) -> Option<NodeId> {
        let (_, compared, bound) = self.as_comparison(mask)?;
        let (op, _) = arms.iter().find_map(|&arm| self.as_cast(arm))?;
        let (inner, outer, is_signed) = (self[compared].ty, self[arms[0]].ty, op == CastOp::SignExtend);
        if !matches!(op, CastOp::Truncate | CastOp::ZeroExtend | CastOp::SignExtend) {
            return None;
        }
        let mut uncast = |arm: NodeId| match (self.as_cast(arm), self.number(arm, is_signed)) {
            (Some((own, source)), _) => (own == op && self[source].ty == inner).then_some(source),
            (_, Some(number)) if op == CastOp::Truncate => {
                let near = self.number(bound, true)?;
                let same = (near - 1..=near + 1).find(|each| (each - number) as u128 & outer.mask() == 0)?;
                Some(self.constant(inner, same))
            }
            (_, number) => {
                number.filter(|&it| fits((it, it), inner.bits(), is_signed)).map(|it| self.constant(inner, it))
            }
        };
        let arms = [uncast(arms[0])?, uncast(arms[1])?];
        self.by_comparison(mask, arms).map(|chosen| self.resize(chosen, outer, is_signed))
    }

    /// A minimum, a maximum, a clamp or an absolute value.
    fn by_comparison(&mut self, mask: NodeId, [if_true, if_false]: [NodeId; 2]) -> Option<NodeId> {
        let (predicate, left, right) = self.as_comparison(mask)?;
        let views = [
            (predicate, left, right, if_true, if_false),
            (predicate.inverse(), left, right, if_false, if_true),
            (predicate.swapped(), right, left, if_true, if_false),
            (predicate.swapped().inverse(), right, left, if_false, if_true),
        ];
        views
            .into_iter()
            .find_map(|(predicate, tested, bound, kept, other)| self.kept_if(predicate, tested, bound, [kept, other]))
    }

    /// For `tested predicate bound ? kept : other`.
    fn kept_if(
        &mut self,
        predicate: Predicate,
        tested: NodeId,
        bound: NodeId,
        [kept, other]: [NodeId; 2],
    ) -> Option<NodeId> {
        let (is_signed, plain) = (predicate.is_signed(), predicate.to_unsigned());
        let is_maximum = matches!(plain, Predicate::UnsignedGreater | Predicate::UnsignedGreaterOrEqual);
        let is_strict = matches!(plain, Predicate::UnsignedGreater | Predicate::UnsignedLess);
        // The test parts the numbers between the bound and this neighbour, so either can stand for the limit.
        let neighbour = if is_strict == is_maximum { 1 } else { -1 };
        let is_limit = |number: i128| {
            self.number(bound, is_signed).is_some_and(|bound| [bound, bound + neighbour].contains(&number))
        };
        let negates = self
            .as_binary(other, Subtract)
            .is_some_and(|(zero, same)| same == tested && self.number(zero, false) == Some(0));
        if kept == tested && negates && is_maximum && is_signed && is_limit(0) {
            return Some(self.absolute(tested));
        }
        if other != bound && !self.number(other, is_signed).is_some_and(is_limit) {
            return None;
        }
        let is_clamp = || {
            let limit = self.number(other, is_signed)?;
            let (lowest, highest) = self.range_as(kept, is_signed);
            let is_opposite = match self[kept].kind {
                Kind::Extreme { is_maximum: own, is_signed: sign } => own != is_maximum && sign == is_signed,
                _ => false,
            };
            let inner = &self[kept].operands;
            let is_ordered = if is_maximum { limit <= highest } else { lowest <= limit };
            Some(is_opposite && inner[0] == tested && self.number(inner[1], is_signed).is_some() && is_ordered)
        };
        (kept == tested || is_clamp() == Some(true)).then(|| self.extreme(is_maximum, is_signed, kept, other))
    }

    pub fn absolute(&mut self, number: NodeId) -> NodeId {
        let (lowest, highest) = self.range_as(number, true);
        self.add(Kind::Absolute, self[number].ty, &[number], Some((0, highest.max(-lowest))))
    }

    fn extreme(&mut self, is_maximum: bool, is_signed: bool, left: NodeId, right: NodeId) -> NodeId {
        let (first, second, ty) = (self.range_as(left, is_signed), self.range_as(right, is_signed), self[left].ty);
        let pick = if is_maximum { i128::max } else { i128::min };
        let range = (pick(first.0, second.0), pick(first.1, second.1));
        let saturating = (self.abilities.has_instructions && self.number(right, is_signed).is_some())
            .then(|| self.saturating(left, is_maximum, is_signed, range))
            .flatten();
        saturating.unwrap_or_else(|| self.add(Kind::Extreme { is_maximum, is_signed }, ty, &[left, right], Some(range)))
    }

    /// For a value that a constant limits to this range.
    fn saturating(
        &mut self,
        limited: NodeId,
        is_maximum: bool,
        compares_signed: bool,
        range: (i128, i128),
    ) -> Option<NodeId> {
        let ty = self[limited].ty;
        let mut forms = [(8, false), (8, true), (16, false), (16, true)].into_iter();
        let (bits, is_signed) =
            forms.find(|&(bits, is_signed)| bits < ty.bits() && range == full_range(bits, is_signed))?;
        let source = match self[limited].kind {
            Kind::Extreme { is_maximum: own, is_signed: true } if own != is_maximum && compares_signed => {
                self.number(self[limited].operands[1], true).map(|_| self[limited].operands[0])?
            }
            _ => limited,
        };
        // Otherwise an end of the range is not where the value is limited, or the value is no signed number.
        let (lowest, highest) = self.range_as(source, compares_signed);
        if lowest > range.0 || highest < range.1 || !fits((lowest, highest), ty.bits().min(32), true) {
            return None;
        }
        const STEMS: [[[&str; 2]; 2]; 2] = [
            [["adds_epu8", "adds_epi8"], ["adds_epu16", "adds_epi16"]],
            [["subs_epu8", "subs_epi8"], ["subs_epu16", "subs_epi16"]],
        ];
        for (op, stems) in [Add, Subtract].into_iter().zip(STEMS) {
            if let Some((left, right)) = self.as_binary(source, op)
                && [left, right].iter().all(|&each| self.is_within(each, bits, is_signed))
            {
                let kind = Kind::Instruction(stems[usize::from(bits == 16)][usize::from(is_signed)], bits);
                return Some(self.add(kind, ty, &[left, right], Some(range)));
            }
        }
        let can_pack = is_signed || bits == 8 || self.abilities.has(sancc_options::Features::SSE4_1);
        can_pack.then(|| self.add(Kind::Saturated { bits, is_signed }, ty, &[source], Some(range)))
    }

    fn float_extreme(&mut self, mask: NodeId, arms: [NodeId; 2]) -> Option<NodeId> {
        let Node { kind: Kind::Operation(Op::FloatCompare(predicate)), ref operands, liberties, .. } = self[mask]
        else {
            return None;
        };
        let predicate = match operands[..] {
            _ if !self.abilities.has_instructions => return None,
            [left, right] if [left, right] == arms => predicate,
            [left, right] if [right, left] == arms => predicate.swapped(),
            _ => return None,
        };
        let is_loose = liberties.contains(Liberties::NANS | Liberties::SIGNED_ZEROS);
        let is_maximum = match predicate {
            FloatPredicate::Greater | FloatPredicate::Less => predicate == FloatPredicate::Greater,
            FloatPredicate::GreaterOrEqual | FloatPredicate::LessOrEqual if is_loose => {
                predicate == FloatPredicate::GreaterOrEqual
            }
            _ => return None,
        };
        let kind = Kind::Extreme { is_maximum, is_signed: true };
        Some(self.add_node(Node { kind, ty: self[arms[0]].ty, operands: arms[..].into(), liberties }, None))
    }

    /// Lays fields side by side in an integer, the first lowest.
    pub fn joined(&mut self, fields: &[NodeId], ty: Type) -> NodeId {
        let width = ty.bits() / fields.len() as u32;
        let mut whole = self.constant(ty, 0);
        for (&field, index) in fields.iter().zip(0..) {
            let bits = self.reinterpreted(field, Type::integer(width).expect("a field has an integer's size"));
            let wide = self.resize(bits, ty, false);
            let placed = self.with_constant(ShiftLeft, wide, (index * width).into());
            whole = self.binary(Or, placed, whole);
        }
        whole
    }

    pub fn reinterpreted(&mut self, source: NodeId, ty: Type) -> NodeId {
        if self[source].ty == ty { source } else { self.operation(Op::Cast(CastOp::Bitcast), ty, &[source]) }
    }
}
