//! Expressions of the values that a loop does not change, in a form that makes equal ones look alike.

use sancc_ir::{Function, Type, Value};
use smallvec::{SmallVec, smallvec};
use std::rc::Rc;

/// It may be wider than the sum that it stands in, which then takes its low bits.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    Value(Value),
    /// To 64 bits, with the sign if `true`.
    Extension(bool, Rc<Sum>),
    Product(Rc<Sum>, Rc<Sum>),
}

/// A constant, and terms that each have a factor. It wraps around.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sum {
    pub bits: u32,
    /// Sorted, and none has the factor 0.
    pub terms: SmallVec<[(Term, i64); 2]>,
    /// This and the factors are sign-extended.
    pub constant: i64,
}

fn wrapped(number: i64, bits: u32) -> i64 {
    number << (64 - bits) >> (64 - bits)
}

impl Sum {
    pub fn number(bits: u32, number: i64) -> Self {
        Self { bits, terms: SmallVec::new(), constant: wrapped(number, bits) }
    }

    pub fn of(bits: u32, term: Term) -> Self {
        Self { bits, terms: smallvec![(term, 1)], constant: 0 }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The constant as the number that its bits are, with a sign or without.
    pub fn as_number(&self, is_signed: bool) -> Option<i128> {
        let constant = i128::from(self.as_constant()?);
        Some(if is_signed { constant } else { constant & ((1 << self.bits) - 1) })
    }

    pub fn offset(&self, number: i64) -> Self {
        Self { constant: wrapped(self.constant.wrapping_add(number), self.bits), ..self.clone() }
    }

    pub fn without_constant(&self) -> Self {
        Self { constant: 0, ..self.clone() }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.offset(other.constant);
        for (term, factor) in &other.terms {
            match sum.terms.binary_search_by(|entry| entry.0.cmp(term)) {
                Ok(index) => sum.terms[index].1 = wrapped(sum.terms[index].1.wrapping_add(*factor), self.bits),
                Err(index) => sum.terms.insert(index, (term.clone(), *factor)),
            }
        }
        sum.terms.retain(|entry| entry.1 != 0);
        sum
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.scaled(-1))
    }

    pub fn scaled(&self, factor: i64) -> Self {
        self.converted(self.bits, factor)
    }

    pub fn truncated(&self, bits: u32) -> Self {
        self.converted(bits, 1)
    }

    fn converted(&self, bits: u32, factor: i64) -> Self {
        let convert = |number: i64| wrapped(number.wrapping_mul(factor), bits);
        let terms = self.terms.iter().map(|(term, own)| (term.clone(), convert(*own)));
        Self { bits, terms: terms.filter(|entry| entry.1 != 0).collect(), constant: convert(self.constant) }
    }

    pub fn times(&self, other: &Self) -> Self {
        if self.terms.is_empty() || other.terms.is_empty() {
            return if self.terms.is_empty() { other.scaled(self.constant) } else { self.scaled(other.constant) };
        }
        // `(i + 1) * n` and `i * n` then differ by `n`.
        let [left, right] = [self, other].map(Self::without_constant);
        let rest = left.scaled(other.constant).plus(&other.scaled(self.constant));
        let (first, second) = if left <= right { (left, right) } else { (right, left) };
        Self::of(self.bits, Term::Product(Rc::new(first), Rc::new(second))).plus(&rest)
    }

    /// To 64 bits.
    pub fn extended(&self, is_signed: bool) -> Self {
        match self.as_number(is_signed) {
            _ if self.bits == 64 => self.clone(),
            Some(number) => Self::number(64, number as i64),
            None => Self::of(64, Term::Extension(is_signed, Rc::new(self.clone()))),
        }
    }

    /// The pointer that an address is an offset from.
    pub fn base(&self, function: &Function) -> Option<Value> {
        self.terms.iter().find_map(|entry| match entry.0 {
            Term::Value(value) if function[value].ty == Type::Pointer => Some(value),
            _ => None,
        })
    }

    /// Roughly how many instructions it takes.
    pub fn size(&self) -> usize {
        let size_of = |(term, _): &(Term, i64)| match term {
            Term::Value(_) => 1,
            Term::Extension(_, narrow) => 1 + narrow.size(),
            Term::Product(left, right) => 1 + left.size() + right.size(),
        };
        self.terms.iter().map(size_of).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::{Sum, Term, wrapped};
    use sancc_ir::Value;
    use sancc_tests::Random;

    fn evaluate(sum: &Sum, inputs: &[i64]) -> i64 {
        let term = |term: &Term| match term {
            Term::Value(value) => inputs[value.0 as usize],
            Term::Extension(true, narrow) => evaluate(narrow, inputs),
            Term::Extension(false, narrow) => evaluate(narrow, inputs) & (u64::MAX >> (64 - narrow.bits)) as i64,
            Term::Product(left, right) => evaluate(left, inputs).wrapping_mul(evaluate(right, inputs)),
        };
        let products = sum.terms.iter().map(|entry| term(&entry.0).wrapping_mul(entry.1));
        wrapped(products.fold(sum.constant, i64::wrapping_add), sum.bits)
    }

    /// A sum, and the number that the same steps give.
    fn expression(random: &mut Random, bits: u32, depth: u32, inputs: &[i64]) -> (Sum, i64) {
        let choice = random.below(if depth == 0 { 2 } else { 7 });
        let mut inner = |bits: u32| expression(random, bits, depth - 1, inputs);
        let (sum, number) = match choice {
            2..=4 => {
                let ((left, first), (right, second)) = (inner(bits), inner(bits));
                match choice {
                    2 => (left.plus(&right), first.wrapping_add(second)),
                    3 => (left.minus(&right), first.wrapping_sub(second)),
                    _ => (left.times(&right), first.wrapping_mul(second)),
                }
            }
            5 => Some(inner(8)).map(|(sum, number)| (sum.extended(true).truncated(bits), number)).unwrap(),
            6 => Some(inner(16)).map(|(sum, number)| (sum.extended(false).truncated(bits), number & 0xffff)).unwrap(),
            0 => Some(random.pick(&[0, 1, -1, 128, 65535, i64::MIN])).map(|it| (Sum::number(bits, it), it)).unwrap(),
            _ => Some(random.below(3)).map(|at| (Sum::of(bits, Term::Value(Value(at as u32))), inputs[at])).unwrap(),
        };
        (sum, wrapped(number, bits))
    }

    #[test]
    fn a_sum_is_what_its_steps_compute() {
        let mut random = Random(1);
        for _ in 0..20_000 {
            let inputs = [0; 3].map(|_| random.pick(&[3, -7, 127, 0x8000, 0x1234_5678_9abc, i64::MAX]));
            let bits = random.pick(&[8, 32, 64]);
            let (sum, number) = expression(&mut random, bits, 4, &inputs);
            assert_eq!(evaluate(&sum, &inputs), number);
        }
    }
}
