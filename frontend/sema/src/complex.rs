//! Arithmetic on complex constants, with the care over range, infinities and signed zeros of C17 annex G.

use crate::constant::Evaluator;
use crate::{BinaryOperator as Op, Constant, FloatKind, Type};

impl<'a> Evaluator<'_, 'a> {
    /// One operand may be real.
    pub fn complex_binary(
        &self,
        operator: Op,
        left: (Constant<'a>, Type),
        right: (Constant<'a>, Type),
    ) -> Option<Constant<'a>> {
        let (types, part) = (&self.unit.types, self.unit.types.element(left.1));
        let ((a, b), (c, d)) = (self.parts(left.0, left.1)?, self.parts(right.0, right.1)?);
        let (is_left_real, is_right_real) = (!types.is_complex(left.1), !types.is_complex(right.1));
        let apply =
            |operator: Op, first: Constant<'a>, second: Constant<'a>| self.binary(operator, first, second, part);
        let products = |outer: Op, [first, second, third, fourth]: [Constant<'a>; 4]| {
            apply(outer, apply(Op::Multiply, first, second)?, apply(Op::Multiply, third, fourth)?)
        };
        let (real, imaginary) = match (operator, types.float(part)) {
            (Op::Equal | Op::NotEqual, _) => {
                let (real, imaginary) = (apply(operator, a, c)?.bits()?, apply(operator, b, d)?.bits()?);
                let holds = if operator == Op::Equal { real & imaginary } else { real | imaginary };
                return Some(Constant::Integer(holds));
            }
            (Op::Add | Op::Subtract, _) if is_right_real => (apply(operator, a, c)?, b),
            (Op::Add, _) if is_left_real => (apply(operator, a, c)?, d),
            (Op::Subtract, _) if is_left_real => (apply(operator, a, c)?, self.negated(d.bits()?, part)),
            (Op::Add | Op::Subtract, _) => (apply(operator, a, c)?, apply(operator, b, d)?),
            _ if is_right_real => (apply(operator, a, c)?, apply(operator, b, c)?),
            (Op::Multiply, _) if is_left_real => (apply(operator, a, c)?, apply(operator, a, d)?),
            // The runtime's routines may round otherwise, so only what cannot wait for them is folded.
            _ if !self.is_final => return None,
            (_, Some(kind)) => {
                let parts = [a.bits()?, b.bits()?, c.bits()?, d.bits()?].map(|bits| Real(kind, bits as u128));
                let [real, imaginary] = if operator == Op::Multiply { product(parts) } else { quotient(parts) };
                (Constant::Float(real.1), Constant::Float(imaginary.1))
            }
            (Op::Multiply, None) => (products(Op::Subtract, [a, c, b, d])?, products(Op::Add, [a, d, b, c])?),
            (_, None) => {
                let norm = products(Op::Add, [c, c, d, d])?;
                (
                    apply(operator, products(Op::Add, [a, c, b, d])?, norm)?,
                    apply(operator, products(Op::Subtract, [b, c, a, d])?, norm)?,
                )
            }
        };
        Some(Constant::Complex(real.bits()?, imaginary.bits()?))
    }
}

#[derive(Clone, Copy)]
struct Real(FloatKind, u128);

impl Real {
    fn apply(self, operator: Op, other: Self) -> Self {
        Self(self.0, self.0.arithmetic(operator, self.1, other.1).bits)
    }

    fn magnitude(self) -> u128 {
        self.1 & !self.0.sign_bit()
    }

    fn is_nan(self) -> bool {
        self.magnitude() > self.0.infinity()
    }

    fn is_infinite(self) -> bool {
        self.magnitude() == self.0.infinity()
    }

    fn is_finite(self) -> bool {
        self.magnitude() < self.0.infinity()
    }

    fn with_magnitude(self, magnitude: u128) -> Self {
        Self(self.0, self.1 & self.0.sign_bit() | magnitude)
    }

    /// Of a part of an infinite number: its share in the direction, which is 1 or 0 with its sign.
    fn direction(self) -> Self {
        self.with_magnitude(self.0.nearest_to_integer(self.is_infinite().into(), false).bits)
    }

    fn zero_if_nan(self) -> Self {
        if self.is_nan() { self.with_magnitude(0) } else { self }
    }

    fn times_two_to(self, exponent: i32) -> Self {
        Self(self.0, self.0.scale(self.1, exponent))
    }

    fn times_magnitude(self, magnitude: u128) -> Self {
        self.apply(Op::Multiply, Self(self.0, magnitude))
    }
}

fn plain_product([a, b, c, d]: [Real; 4]) -> [Real; 2] {
    let times = |first: Real, second: Real| first.apply(Op::Multiply, second);
    [times(a, c).apply(Op::Subtract, times(b, d)), times(a, d).apply(Op::Add, times(b, c))]
}

fn times_conjugate([a, b, c, d]: [Real; 4]) -> [Real; 2] {
    plain_product([a, b, c, Real(d.0, d.1 ^ d.0.sign_bit())])
}

/// An infinity times anything but zero is an infinity (C17 G.5.1p4).
fn product(parts @ [a, b, c, d]: [Real; 4]) -> [Real; 2] {
    let plain = plain_product(parts);
    let has_infinite_term = [(a, c), (b, d), (a, d), (b, c)].iter().any(|&(first, second)| {
        first.is_infinite() || second.is_infinite() || first.apply(Op::Multiply, second).is_infinite()
    });
    if !(plain.iter().all(|part| part.is_nan()) && has_infinite_term) {
        return plain;
    }
    let [[a, b], [c, d]] = [[a, b], [c, d]].map(|factor| {
        factor.map(if factor.iter().any(|part| part.is_infinite()) { Real::direction } else { Real::zero_if_nan })
    });
    plain_product([a, b, c, d]).map(|part| part.times_magnitude(a.0.infinity()))
}

/// Both numbers are first brought near 1 by powers of two, so that nothing overflows or underflows on the way.
fn quotient([a, b, c, d]: [Real; 4]) -> [Real; 2] {
    let (kind, infinity) = (a.0, a.0.infinity());
    let [(up, [x, y]), (down, [u, v])] = [[a, b], [c, d]].map(|number| {
        let exponent = kind.exponent(number[0].magnitude().max(number[1].magnitude())).unwrap_or(0);
        (exponent, number.map(|part| part.times_two_to(-exponent)))
    });
    let [norm, _] = times_conjugate([u, v, u, v]);
    let plain = times_conjugate([x, y, u, v]).map(|part| part.apply(Op::Divide, norm).times_two_to(up - down));
    if !plain.iter().all(|part| part.is_nan()) {
        plain
    } else if norm.magnitude() == 0 && !(a.is_nan() && b.is_nan()) {
        [a, b].map(|part| part.apply(Op::Multiply, c.with_magnitude(infinity)))
    } else if (a.is_infinite() || b.is_infinite()) && c.is_finite() && d.is_finite() {
        times_conjugate([a.direction(), b.direction(), u, v]).map(|part| part.times_magnitude(infinity))
    } else if (c.is_infinite() || d.is_infinite()) && a.is_finite() && b.is_finite() {
        times_conjugate([x, y, c.direction(), d.direction()]).map(|part| part.times_magnitude(0))
    } else {
        plain
    }
}
