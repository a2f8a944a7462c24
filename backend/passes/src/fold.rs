//! Evaluates operations on constants. A value is its bits, zero-extended.

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Status};
use sancc_ir::*;

/// Evaluates `body` with `alias` naming the Rust type for the float type `ty`.
macro_rules! with_float {
    ($ty:expr, $alias:ident => $body:expr) => {
        with_float!($ty, $alias => $body; F32: Single, F64: Double, F80: X87DoubleExtended, F128: Quad)
    };
    ($ty:expr, $alias:ident => $body:expr; $($name:ident: $float:ty),*) => {
        match $ty {
            $(Type::$name => {
                type $alias = $float;
                $body
            })*
            _ => None,
        }
    };
}

/// The value of an instruction, given those of its operands. `None` if it is not known, or not defined.
pub fn evaluate(function: &Function, value: Value, operand: impl Fn(Value) -> Option<u128>) -> Option<u128> {
    let instruction = &function[value];
    let (ty, operands) = (instruction.ty, &instruction.operands);
    if !instruction.op.is_pure() || ty.bits() > 128 {
        return None;
    }
    let (first, from) = (operand(*operands.first()?)?, function[operands[0]].ty);
    let second = || operand(operands[1]);
    let bits = match instruction.op {
        Op::Select => operand(operands[if first == 1 { 1 } else { 2 }])?,
        Op::Cast(CastOp::SignExtend) if from.is_mask() => {
            let set = (0..from.lane_count()).filter(|lane| first >> lane & 1 == 1);
            set.fold(0, |bits, lane| bits | ty.lane().mask() << (lane * ty.lane().bits()))
        }
        Op::Cast(op) => cast(op, from, ty, first)?,
        Op::ExtractLane(lane) => first >> (u32::from(lane) * ty.bits()),
        Op::InsertLane(lane) => {
            let shift = u32::from(lane) * ty.lane().bits();
            first & !(ty.lane().mask() << shift) | second()? << shift
        }
        _ if from.is_vector() => return None,
        Op::Binary(op) => binary(op, ty, first, second()?)?,
        Op::PointerAdd => first.wrapping_add(second()?),
        Op::Compare(predicate) => predicate.evaluate(from, first, second()?).into(),
        Op::FloatCompare(predicate) => {
            let second = second()?;
            with_float!(from, F => Some(predicate.accepts(F::from_bits(first).partial_cmp(&F::from_bits(second)))))?
                .into()
        }
        Op::FloatNegate => first ^ sign_bit(ty),
        Op::Intrinsic(intrinsic) if operands.len() == 1 => unary_intrinsic(intrinsic, from, first)?,
        Op::Intrinsic(intrinsic) => binary_intrinsic(intrinsic, from, first, second()?)?,
        _ => return None,
    };
    Some(bits & ty.mask())
}

pub fn sign_bit(ty: Type) -> u128 {
    1 << (ty.bits() - 1)
}

pub fn binary(op: BinaryOp, ty: Type, left: u128, right: u128) -> Option<u128> {
    use BinaryOp::*;
    let (signed_left, signed_right) = (ty.signed(left), ty.signed(right));
    let bits = match op {
        Add => left.wrapping_add(right),
        Subtract => left.wrapping_sub(right),
        Multiply => left.wrapping_mul(right),
        UnsignedDivide => left.checked_div(right)?,
        UnsignedRemainder => left.checked_rem(right)?,
        SignedDivide | SignedRemainder if left == sign_bit(ty) && signed_right == -1 => return None,
        SignedDivide => signed_left.checked_div(signed_right)? as u128,
        SignedRemainder => signed_left.checked_rem(signed_right)? as u128,
        ShiftLeft | LogicalShiftRight | ArithmeticShiftRight if right >= ty.bits().into() => return None,
        ShiftLeft => left << right,
        LogicalShiftRight => left >> right,
        ArithmeticShiftRight => (signed_left >> right) as u128,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        FloatAdd | FloatSubtract | FloatMultiply | FloatDivide => {
            with_float!(ty, F => float_binary::<F>(op, left, right))?
        }
    };
    Some(bits & ty.mask())
}

fn float_binary<F: Float>(op: BinaryOp, left: u128, right: u128) -> Option<u128> {
    let (left, right) = (F::from_bits(left), F::from_bits(right));
    let result = match op {
        BinaryOp::FloatAdd => left + right,
        BinaryOp::FloatSubtract => left - right,
        BinaryOp::FloatMultiply => left * right,
        _ => left / right,
    };
    // The hardware decides a NaN's sign and payload.
    (!result.value.is_nan()).then(|| result.value.to_bits())
}

pub fn cast(op: CastOp, from: Type, to: Type, bits: u128) -> Option<u128> {
    let width = to.bits() as usize;
    let result = match op {
        CastOp::SignExtend => from.signed(bits) as u128,
        CastOp::Truncate
        | CastOp::ZeroExtend
        | CastOp::PointerToInteger
        | CastOp::IntegerToPointer
        | CastOp::Bitcast => bits,
        CastOp::FloatTruncate | CastOp::FloatExtend => {
            with_float!(from, F => with_float!(to, T => Some(FloatConvert::<T>::convert(F::from_bits(bits), &mut false).value.to_bits())))?
        }
        CastOp::UnsignedToFloat => with_float!(to, F => Some(F::from_u128(bits).value.to_bits()))?,
        CastOp::SignedToFloat => with_float!(to, F => Some(F::from_i128(from.signed(bits)).value.to_bits()))?,
        CastOp::FloatToUnsigned | CastOp::FloatToSigned => {
            let converted = with_float!(from, F => Some(match op {
                CastOp::FloatToSigned => F::from_bits(bits).to_i128(width).map(|number| number as u128),
                _ => F::from_bits(bits).to_u128(width),
            }))?;
            (!converted.status.contains(Status::INVALID_OP)).then_some(converted.value)?
        }
    };
    Some(result & to.mask())
}

fn unary_intrinsic(intrinsic: Intrinsic, ty: Type, bits: u128) -> Option<u128> {
    let unused = 128 - ty.bits();
    Some(match intrinsic {
        Intrinsic::CountLeadingZeros if bits != 0 => (bits.leading_zeros() - unused).into(),
        Intrinsic::CountTrailingZeros if bits != 0 => bits.trailing_zeros().into(),
        Intrinsic::CountOnes => bits.count_ones().into(),
        Intrinsic::ByteSwap => bits.swap_bytes() >> unused,
        Intrinsic::BitReverse => bits.reverse_bits() >> unused,
        Intrinsic::FloatAbsolute => bits & !sign_bit(ty),
        Intrinsic::IsConstant => 1,
        _ => return None,
    })
}

fn binary_intrinsic(intrinsic: Intrinsic, ty: Type, left: u128, right: u128) -> Option<u128> {
    let (signed_left, signed_right) = (ty.signed(left), ty.signed(right));
    let signed_overflow = |exact: Option<i128>| u128::from(exact.is_none_or(|exact| ty.signed(exact as u128) != exact));
    let unsigned_overflow = |exact: Option<u128>| u128::from(exact.is_none_or(|exact| exact > ty.mask()));
    let count = (right % u128::from(ty.bits())) as u32;
    let rest = (ty.bits() - count) % ty.bits();
    Some(match intrinsic {
        Intrinsic::RotateLeft => left << count | left >> rest,
        Intrinsic::RotateRight => left >> count | left << rest,
        Intrinsic::CopySign => left & !sign_bit(ty) | right & sign_bit(ty),
        Intrinsic::Expect => left,
        Intrinsic::SignedAddOverflows => signed_overflow(signed_left.checked_add(signed_right)),
        Intrinsic::SignedSubtractOverflows => signed_overflow(signed_left.checked_sub(signed_right)),
        Intrinsic::SignedMultiplyOverflows => signed_overflow(signed_left.checked_mul(signed_right)),
        Intrinsic::UnsignedAddOverflows => unsigned_overflow(left.checked_add(right)),
        Intrinsic::UnsignedSubtractOverflows => unsigned_overflow(left.checked_sub(right)),
        Intrinsic::UnsignedMultiplyOverflows => unsigned_overflow(left.checked_mul(right)),
        _ => return None,
    })
}
