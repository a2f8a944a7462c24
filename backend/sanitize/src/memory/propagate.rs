//! Computes an operation's shadow from those of its operands.
//!
//! Bitwise operations, shifts, conversions between integers, and comparisons with a constant or for equality are
//! exact, since programs use them on partly initialized words. Elsewhere any poisoned bit taints what it could.

use super::{Shadow, Shadower, shadow_type};
use BinaryOp::*;
use sancc_ir::*;
use smallvec::SmallVec;

/// Whether any bit is set.
pub fn any(builder: &mut Builder, bits: Value) -> Value {
    let ty = builder[bits].ty;
    match builder.constant_bits(bits) {
        Some(bits) => builder.boolean(bits != 0),
        None if ty == Type::I1 => bits,
        None if ty.bits() > 128 => {
            let [low, high] = builder.halves(bits);
            let either = or(builder, low, high);
            any(builder, either)
        }
        None if ty.is_mask() => (0..ty.lane_count() as u8).fold(builder.boolean(false), |total, lane| {
            let own = builder.emit(Op::ExtractLane(lane), Type::I1, &[bits]);
            or(builder, total, own)
        }),
        None => {
            let whole = if ty.is_vector() { builder.reinterpret(bits, Type::I128) } else { bits };
            builder.compare_with_constant(Predicate::NotEqual, whole, 0)
        }
    }
}

/// All ones in each lane that has any bit set.
pub fn smear(builder: &mut Builder, bits: Value, ty: Type) -> Value {
    if builder.is_zero(bits) {
        return builder.constant(ty, 0);
    }
    if ty.is_vector() {
        let is_mask = builder[bits].ty.is_mask();
        let mask = if is_mask { bits } else { builder.compare_with_constant(Predicate::NotEqual, bits, 0) };
        return if ty.is_mask() { mask } else { builder.spread(mask, ty) };
    }
    let is_poisoned = any(builder, bits);
    builder.resize(is_poisoned, ty, true)
}

pub fn or(builder: &mut Builder, left: Value, right: Value) -> Value {
    match (builder.is_zero(left), builder.is_zero(right)) {
        (true, _) => right,
        (_, true) => left,
        _ => builder.binary(Or, left, right),
    }
}

fn and(builder: &mut Builder, left: Value, right: Value) -> Value {
    [left, right].into_iter().find(|&each| builder.is_zero(each)).unwrap_or_else(|| builder.binary(And, left, right))
}

fn not(builder: &mut Builder, value: Value) -> Value {
    let ty = builder[value].ty;
    match builder.constant_bits(value) {
        Some(bits) => builder.constant(ty, !bits),
        None => builder.binary_with_constant(Xor, value, -1),
    }
}

impl Shadower<'_> {
    /// `None` means clean.
    pub(super) fn propagate(&self, builder: &mut Builder, value: Value) -> Option<Shadow> {
        let (op, ty, operands) =
            (builder[value].op.plain(), shadow_type(builder[value].ty), builder[value].operands.clone());
        let shadows: SmallVec<[Shadow; 3]> = operands.iter().map(|&operand| self.shadow(builder, operand)).collect();
        let poisoned: SmallVec<[Shadow; 3]> =
            shadows.iter().copied().filter(|shadow| !builder.is_zero(shadow.bits)).collect();
        let mut origin = poisoned.first()?.origin;
        for later in &poisoned[1..] {
            if later.origin == origin {
                continue;
            }
            let is_poisoned = any(builder, later.bits);
            origin = builder.select(is_poisoned, later.origin, origin);
        }
        let of: SmallVec<[Value; 3]> = shadows.iter().map(|shadow| shadow.bits).collect();
        let bits = match op {
            Op::Binary(op) => binary(builder, op, [operands[0], operands[1]], [of[0], of[1]]),
            Op::Compare(predicate) if ty == Type::I1 => {
                let unknown = or(builder, of[0], of[1]);
                comparison(builder, predicate, [operands[0], operands[1]], unknown)
            }
            Op::PointerAdd => or(builder, of[0], of[1]),
            Op::Intrinsic(Intrinsic::Tainted) => {
                let unknown = or(builder, of[1], of[2]);
                if ty == Type::I1 { any(builder, unknown) } else { unknown }
            }
            Op::Cast(cast @ (CastOp::Truncate | CastOp::ZeroExtend | CastOp::SignExtend)) => {
                builder.cast(cast, of[0], ty)
            }
            Op::Cast(CastOp::PointerToInteger | CastOp::IntegerToPointer | CastOp::Bitcast) => {
                builder.reinterpret(of[0], ty)
            }
            Op::FloatNegate | Op::Intrinsic(Intrinsic::Expect | Intrinsic::FloatAbsolute) => of[0],
            Op::Intrinsic(Intrinsic::IsConstant | Intrinsic::ObjectSize) => return None,
            Op::Intrinsic(Intrinsic::ByteSwap | Intrinsic::BitReverse) | Op::ExtractLane(_) | Op::InsertLane(_) => {
                builder.emit(op, ty, &of)
            }
            Op::Intrinsic(Intrinsic::RotateLeft | Intrinsic::RotateRight) => {
                let (moved, count) = (builder.emit(op, ty, &[of[0], operands[1]]), smear(builder, of[1], ty));
                or(builder, moved, count)
            }
            // The bits beyond the first that is surely one do not count, as in a search of a string by vectors.
            Op::Intrinsic(Intrinsic::CountTrailingZeros) if self.hosting.is_some() && !ty.is_vector() => {
                let known = not(builder, of[0]);
                let ones = and(builder, operands[0], known);
                let borrowed = builder.binary_with_constant(BinaryOp::Subtract, ones, 1);
                let searched = builder.binary(Xor, ones, borrowed);
                let doubtful = and(builder, of[0], searched);
                smear(builder, doubtful, ty)
            }
            Op::Target(_) | Op::Assembly(_) => super::instructions::shadow(builder, value, &of, ty),
            Op::Shuffle => builder.emit(op, ty, &[of[0], of[1], operands[2]]),
            Op::Blend => {
                let (chosen, undecided) = (builder.select(operands[0], of[1], of[2]), smear(builder, of[0], ty));
                or(builder, chosen, undecided)
            }
            Op::Select => {
                let chosen = builder.select(operands[0], of[1], of[2]);
                if builder.is_zero(of[0]) {
                    chosen
                } else {
                    let either = either_choice(builder, [operands[1], operands[2]], [of[1], of[2]]);
                    builder.select(of[0], either, chosen)
                }
            }
            _ => of.iter().fold(builder.constant(ty, 0), |total, &bits| {
                let tainted = smear(builder, bits, ty);
                or(builder, total, tainted)
            }),
        };
        Some(Shadow { bits, origin })
    }
}

/// The bits on which two values agree are known, whichever is chosen.
fn either_choice(builder: &mut Builder, values: [Value; 2], [left, right]: [Value; 2]) -> Value {
    let ty = builder[left].ty;
    if builder[values[0]].ty.bits() != ty.bits() {
        return builder.constant(ty, u128::MAX);
    }
    let [first, second] = values.map(|value| builder.reinterpret(value, ty));
    let (difference, unknown) = (builder.binary(Xor, first, second), or(builder, left, right));
    or(builder, difference, unknown)
}

fn binary(builder: &mut Builder, op: BinaryOp, values: [Value; 2], [left, right]: [Value; 2]) -> Value {
    let ty = builder[left].ty;
    match op {
        // A known zero decides an `and`, and a known one an `or`.
        And | Or => {
            let [left_lets_through, right_lets_through] =
                values.map(|value| if op == And { value } else { not(builder, value) });
            let left_may_let_through = or(builder, left_lets_through, left);
            let parts = [(left_may_let_through, right), (left, right_lets_through)]
                .map(|(first, second)| and(builder, first, second));
            or(builder, parts[0], parts[1])
        }
        ShiftLeft | LogicalShiftRight | ArithmeticShiftRight => {
            let (moved, count) = (builder.binary(op, left, values[1]), smear(builder, right, ty));
            or(builder, moved, count)
        }
        // A constant's low zeros make low zeros.
        Multiply if ty.is_integer() && builder.constant_bits(values[1]).is_some() => {
            let factor = builder.constant_bits(values[1]).unwrap_or(1);
            let lowest_bit = builder.constant(ty, factor & factor.wrapping_neg());
            builder.binary(Multiply, left, lowest_bit)
        }
        _ => or(builder, left, right),
    }
}

/// `unknown` has the bits that are poisoned on either side.
pub fn comparison(builder: &mut Builder, predicate: Predicate, values: [Value; 2], unknown: Value) -> Value {
    let ty = builder[unknown].ty;
    if !predicate.is_equality() && builder.constant_bits(values[1]).is_none() {
        return any(builder, unknown);
    }
    let ([left, right], known) = (values.map(|value| builder.reinterpret(value, ty)), not(builder, unknown));
    if predicate.is_equality() {
        // One known bit that differs decides it.
        let difference = builder.binary(Xor, left, right);
        let known_difference = builder.binary(And, difference, known);
        let (is_open, is_poisoned) =
            (builder.compare_with_constant(Predicate::Equal, known_difference, 0), any(builder, unknown));
        return builder.binary(And, is_open, is_poisoned);
    }
    // It is decided if the lowest and the highest possible value give the same answer.
    let bias = builder.constant(ty, u128::from(predicate.is_signed()) << (ty.bits() - 1));
    let [left, right] =
        [left, right].map(|value| if predicate.is_signed() { builder.binary(Xor, value, bias) } else { value });
    let extremes = [builder.binary(And, left, known), builder.binary(Or, left, unknown)];
    let [lowest, highest] = extremes.map(|extreme| builder.compare(predicate.to_unsigned(), extreme, right));
    builder.binary(Xor, lowest, highest)
}
