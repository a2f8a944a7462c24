//! Ranges of `i8`, beside the sets of numbers that they stand for.

use super::{Comparison, Range};
use sancc_ir::{Function, Parameter, Predicate, Signature, SymbolId, Type, Value};
use sancc_tests::Random;
use std::sync::Arc;

/// A bit for each of the 256 numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Set([u128; 2]);

impl Set {
    const EMPTY: Self = Self([0; 2]);

    fn of(has: impl Fn(u8) -> bool) -> Self {
        let mut halves = [0; 2];
        for number in (0..=255).filter(|&number| has(number)) {
            halves[usize::from(number / 128)] |= 1 << (number % 128);
        }
        Self(halves)
    }

    fn common(self, other: Self) -> Self {
        Self([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }

    /// Whether it is one run of numbers, wrapping around: at most one member has no predecessor in it.
    fn is_range(self) -> bool {
        let [low, high] = self.0;
        let starts = (low & !(low << 1 | high >> 127)).count_ones() + (high & !(high << 1 | low >> 127)).count_ones();
        self != Self::EMPTY && starts <= 1
    }

    /// Whether its members are all in the other set, or all out of it.
    fn decides(self, other: Self) -> Option<bool> {
        let common = self.common(other);
        if common == self { Some(true) } else { (common == Self::EMPTY).then_some(false) }
    }
}

fn holds(predicate: Predicate, left: u8, right: u8) -> bool {
    match predicate {
        Predicate::Equal => left == right,
        Predicate::NotEqual => left != right,
        Predicate::UnsignedLess => left < right,
        Predicate::UnsignedLessOrEqual => left <= right,
        Predicate::UnsignedGreater => left > right,
        Predicate::UnsignedGreaterOrEqual => left >= right,
        Predicate::SignedLess => (left as i8) < right as i8,
        Predicate::SignedLessOrEqual => left as i8 <= right as i8,
        Predicate::SignedGreater => left as i8 > right as i8,
        Predicate::SignedGreaterOrEqual => left as i8 >= right as i8,
    }
}

fn range(first: u8, span: u8) -> Range {
    Range::between(first.into(), u128::from(first) + u128::from(span), Type::I8)
}

fn members(range: Range) -> Set {
    Set::of(|number| u128::from(number.wrapping_sub(range.first as u8)) <= range.span)
}

/// The members of every range, by its first and its span.
fn all_members() -> Vec<[Set; 256]> {
    (0..=255).map(|first| std::array::from_fn(|span| members(range(first, span as u8)))).collect()
}

/// For each constant, the numbers that compare so with it.
fn solutions(predicate: Predicate) -> [Set; 256] {
    std::array::from_fn(|constant| Set::of(|number| holds(predicate, number, constant as u8)))
}

#[test]
fn a_comparison_with_a_constant_gives_exactly_its_solutions() {
    for &predicate in Predicate::ALL {
        for (constant, expected) in (0..).zip(solutions(predicate)) {
            let found = Range::satisfying(predicate, constant, Type::I8).map_or(Set::EMPTY, members);
            assert_eq!(found, expected, "{predicate:?} {constant}");
        }
    }
}

/// Every two spans at every distance. Only where the pair lies is left to chance.
#[test]
fn containment_and_intersection_are_those_of_the_sets() {
    let (sets, mut random) = (all_members(), Random(1));
    let set_of = |range: Range| sets[range.first as usize][range.span as usize];
    for (span, other_span) in (0..=255).flat_map(|span| (0..=255).map(move |other| (span, other))) {
        let one = range(random.bits() as u8, span);
        for other in (0..=255).map(|first| range(first, other_span)) {
            let (common, case) = (set_of(one).common(set_of(other)), (one.first, span, other.first, other_span));
            assert_eq!(one.contains(other), common == set_of(other), "{case:?}");
            match one.intersection(other) {
                Some(found) => assert_eq!(set_of(found), common, "{case:?}"),
                None => assert!(!common.is_range() || span == 255 || other_span == 255, "{case:?}"),
            }
        }
    }
}

/// Every range, with the constants at which an outcome can turn.
#[test]
fn a_range_decides_what_all_its_members_agree_on() {
    let sets = all_members();
    for &predicate in Predicate::ALL {
        let solutions = solutions(predicate);
        for (first, span) in (0..=255u8).flat_map(|first| (0..=255).map(move |span| (first, span))) {
            let last = first.wrapping_add(span);
            for constant in [first.wrapping_sub(1), first, last, last.wrapping_add(1), 0, 127, 128, 255] {
                let expected = sets[usize::from(first)][usize::from(span)].decides(solutions[usize::from(constant)]);
                let found = range(first, span).decides(predicate, constant.into());
                assert_eq!(found, expected, "{first} + {span}, {predicate:?} {constant}");
            }
        }
    }
}

#[test]
fn one_comparison_decides_another_as_all_operands_do() {
    let signature = Signature { parameters: vec![Parameter::direct(Type::I8); 2], ..Signature::default() };
    let mut function = Function::new(SymbolId(0), Arc::new(signature));
    let constants: Vec<Value> = (0..256).map(|bits| function.constant(Type::I8, bits)).collect();
    let (x, y) = (function.parameter(0), function.parameter(1));
    let comparison = |predicate, left, right| Comparison { predicate, left, right };
    for (&known, &asked) in Predicate::ALL.iter().flat_map(|known| Predicate::ALL.iter().map(move |it| (known, it))) {
        let agreed = |question: &dyn Fn(u8, u8) -> bool| {
            let pairs = (0..=255).flat_map(|left| (0..=255).map(move |right| (left, right)));
            let mut outcomes = pairs.filter(|&(x, y)| holds(known, x, y)).map(|(x, y)| question(x, y));
            let first = outcomes.next()?;
            outcomes.all(|outcome| outcome == first).then_some(first)
        };
        let decided = |left, right| comparison(known, x, y).decides(comparison(asked, left, right), &function);
        assert_eq!(decided(x, y), agreed(&|x, y| holds(asked, x, y)), "{known:?} {asked:?}");
        assert_eq!(decided(y, x), agreed(&|x, y| holds(asked, y, x)), "{known:?} {asked:?}, swapped");

        let (given, wanted) = (solutions(known), solutions(asked));
        for (bound, other) in (0..256).flat_map(|bound| (0..256).map(move |other| (bound, other))) {
            if given[bound] != Set::EMPTY {
                let question = comparison(asked, x, constants[other]);
                let found = comparison(known, x, constants[bound]).decides(question, &function);
                let expected = given[bound].decides(wanted[other]);
                // With one constant in both, only the predicates are compared.
                let is_right = found == expected || (bound == other && found.is_none());
                assert!(is_right, "{known:?} {bound}, {asked:?} {other}: {found:?}");
            }
        }
    }
}
