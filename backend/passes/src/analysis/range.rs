//! Ranges of integers, and what one comparison says about another.

use sancc_ir::*;

/// The values from `first` to `first + span`, wrapping around. It is never empty.
#[derive(Clone, Copy)]
pub struct Range {
    pub first: u128,
    pub span: u128,
    pub ty: Type,
}

impl Range {
    pub fn between(first: u128, last: u128, ty: Type) -> Self {
        Self { first: first & ty.mask(), span: last.wrapping_sub(first) & ty.mask(), ty }
    }

    /// The values `x` for which `x predicate constant` holds, if there are any.
    pub fn satisfying(predicate: Predicate, constant: u128, ty: Type) -> Option<Self> {
        let lowest = if predicate.is_signed() { 1 << (ty.bits() - 1) } else { 0u128 };
        let highest = lowest.wrapping_sub(1) & ty.mask();
        let (below, above) = (constant.wrapping_sub(1), constant.wrapping_add(1));
        let (first, last) = match predicate.to_unsigned() {
            Predicate::Equal => (constant, constant),
            Predicate::NotEqual => (above, below),
            Predicate::UnsignedLess if constant != lowest => (lowest, below),
            Predicate::UnsignedGreater if constant != highest => (above, highest),
            Predicate::UnsignedLessOrEqual => (lowest, constant),
            Predicate::UnsignedGreaterOrEqual => (constant, highest),
            _ => return None,
        };
        Some(Self::between(first, last, ty))
    }

    fn distance_to(self, value: u128) -> u128 {
        value.wrapping_sub(self.first) & self.ty.mask()
    }

    fn contains(self, inner: Self) -> bool {
        self.span == self.ty.mask()
            || (inner.span <= self.span && self.distance_to(inner.first) <= self.span - inner.span)
    }

    /// The common values, if they form one range. It may miss them if either range has every value.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let from_start_of = |inner: Self, outer: Self| {
            let room = outer.span.checked_sub(outer.distance_to(inner.first))?;
            Some(Self { span: inner.span.min(room), ..inner })
        };
        match (from_start_of(self, other), from_start_of(other, self)) {
            (Some(only), None) | (None, Some(only)) => Some(only),
            (either, _) => either.filter(|_| self.first == other.first),
        }
    }

    /// The outcome of `x predicate constant`, if it is the same for every `x` in the range.
    pub fn decides(self, predicate: Predicate, constant: u128) -> Option<bool> {
        let always = |predicate: Predicate| {
            Self::satisfying(predicate, constant, self.ty).is_some_and(|range| range.contains(self))
        };
        if always(predicate) { Some(true) } else { always(predicate.inverse()).then_some(false) }
    }
}

/// `left predicate right`, known or asked about.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub predicate: Predicate,
    pub left: Value,
    pub right: Value,
}

impl Comparison {
    /// What it means for `condition` to have this truth value.
    pub fn of(function: &Function, condition: Value, truth: bool) -> Option<Self> {
        let (Op::Compare(predicate), Type::I1) = (function[condition].op, function[condition].ty) else { return None };
        let predicate = if truth { predicate } else { predicate.inverse() };
        Some(Self { predicate, left: function.operand(condition, 0), right: function.operand(condition, 1) })
    }

    /// The values that `left` may have, when `right` is a constant.
    pub fn range(self, function: &Function) -> Option<Range> {
        Range::satisfying(self.predicate, function.constant_bits(self.right)?, function[self.left].ty)
    }

    /// The outcome of `question`, given that this comparison holds.
    pub fn decides(self, question: Self, function: &Function) -> Option<bool> {
        let asked = if (self.left, self.right) == (question.left, question.right) {
            question.predicate
        } else if (self.left, self.right) == (question.right, question.left) {
            question.predicate.swapped()
        } else if self.left == question.left {
            return self.range(function)?.decides(question.predicate, function.constant_bits(question.right)?);
        } else {
            return None;
        };
        // These pairs stand for every way that two values can be ordered, signed and unsigned.
        let orders = [(0, 0), (0, 1), (1, 0), (0, 255), (255, 0)];
        let possible = orders.into_iter().filter(|&(left, right)| self.predicate.evaluate(Type::I8, left, right));
        let mut outcomes = possible.map(|(left, right)| asked.evaluate(Type::I8, left, right));
        outcomes.next().filter(|&first| outcomes.all(|outcome| outcome == first))
    }
}

#[cfg(test)]
mod tests;
