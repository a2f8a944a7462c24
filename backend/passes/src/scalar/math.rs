//! Mathematical functions as instructions, and what a floating-point operation's liberties allow.

use crate::analysis::library_callee;
use crate::{Changed, Context};
use sancc_ir::{
    Attribute, BinaryOp, Block, Builder, CastOp, Flags, FloatPredicate, Function, Intrinsic, Op, Operands, Type, Value,
    Weights,
};
use sancc_options::{CodeFlags, Features, Liberties};

crate::register_pass!("math-instructions", Optional, Function(run));

/// In the constant of a rounding instruction: it raises no flag for being inexact.
const QUIETLY: u8 = 8;

#[derive(Clone, Copy)]
pub enum MathInstruction {
    Round(u8),
    FusedMultiplyAdd,
}

fn may_use_instructions(context: &Context) -> bool {
    !context.has(Attribute::STRICT_FLOAT)
        && !context.attributes.code.has(CodeFlags::NO_VECTORS)
        && !context.surroundings.settings.machine.record().is_verified
}

/// A target operation on floats or their vectors. A scalar travels in the lowest lane.
fn instruction(builder: &mut Builder, name: &str, floats: &[Value], constant: Option<u8>) -> Value {
    let ty = builder[floats[0]].ty;
    let in_lowest_lane = |&float: &Value| match builder.undefined(ty.resized(128)) {
        _ if ty.is_vector() => float,
        unused => builder.emit(Op::InsertLane(0), ty.resized(128), &[unused, float]),
    };
    let mut operands: Vec<Value> = floats.iter().map(in_lowest_lane).collect();
    if let Some(constant) = constant {
        operands.extend([operands[0], builder.integer(Type::I32, constant.into())]);
    }
    let stem =
        format!("{name}_{}{}", if ty.is_vector() { 'p' } else { 's' }, if ty.lane() == Type::F32 { 's' } else { 'd' });
    let result = builder.vector_operation(ty.bits().max(128), &stem, &operands);
    if ty.is_vector() { result } else { builder.emit(Op::ExtractLane(0), ty, &[result]) }
}

/// For a value that `replace_call` made: what it is, and of which scalars.
pub fn as_instruction(function: &Function, value: Value) -> Option<(MathInstruction, Operands)> {
    let whole = (function[value].op == Op::ExtractLane(0)).then(|| function.operand(value, 0))?;
    let Op::Target(op) = function[whole].op else { return None };
    let scalar = |index: usize| {
        let vector = function.operand(whole, index);
        (function[vector].op == Op::InsertLane(0)).then(|| function.operand(vector, 1))
    };
    match op.name() {
        "_mm_round_ss" | "_mm_round_sd" => {
            let mode = function.constant_bits(function.operand(whole, 2))? as u8;
            Some((MathInstruction::Round(mode), Operands::from_slice(&[scalar(1)?])))
        }
        "_mm_fmadd_ss" | "_mm_fmadd_sd" => {
            Some((MathInstruction::FusedMultiplyAdd, (0..3).map(scalar).collect::<Option<_>>()?))
        }
        _ => None,
    }
}

/// Whether a vector may be no more than a step of such an instruction.
pub fn is_part_of_instruction(function: &Function, value: Value) -> bool {
    matches!(function[value].op, Op::InsertLane(0) | Op::Target(_))
}

/// What stands for a call of one of the library's functions that set no `errno`.
pub fn replace_call(builder: &mut Builder, call: Value, name: &str, context: &Context) -> Option<Value> {
    let (ty, features) = (builder[call].ty, context.attributes.features);
    let name = match ty {
        _ if !may_use_instructions(context) => return None,
        Type::F32 => name.strip_suffix('f')?,
        Type::F64 => name,
        _ => return None,
    };
    let arguments: Vec<Value> = (1..builder[call].operands.len()).map(|index| builder.operand(call, index)).collect();
    let mode = match name {
        "fmin" | "fmax" => {
            return Some(extreme(builder, name == "fmax", [arguments[0], arguments[1]], builder[call].liberties));
        }
        "sqrt" if cannot_be_negative(builder, arguments[0], 4) => {
            return Some(builder.intrinsic(Intrinsic::SquareRoot, ty, &arguments));
        }
        "fma" if features.contains(Features::FMA) => return Some(instruction(builder, "fmadd", &arguments, None)),
        _ if !features.contains(Features::SSE4_1) => return None,
        "roundeven" => QUIETLY,
        "floor" => QUIETLY | 1,
        "ceil" => QUIETLY | 2,
        "trunc" => QUIETLY | 3,
        "nearbyint" => QUIETLY | 4,
        "rint" => 4,
        "round" => {
            // Just under a half, so that the sum of the largest float below a half does not round up.
            let half = builder.constant(
                ty,
                if ty == Type::F32 { 0.5f32.next_down().to_bits().into() } else { 0.5f64.next_down().to_bits().into() },
            );
            let outward = builder.intrinsic(Intrinsic::CopySign, ty, &[half, arguments[0]]);
            let sum = builder.binary(BinaryOp::FloatAdd, arguments[0], outward);
            return Some(instruction(builder, "round", &[sum], Some(QUIETLY | 3)));
        }
        _ => return None,
    };
    Some(instruction(builder, "round", &arguments, Some(mode)))
}

/// It may still be a NaN, whose root sets no `errno` either.
fn cannot_be_negative(function: &Function, value: Value, depth: u32) -> bool {
    let (ty, operand) = (function[value].ty, |index: usize| function.operand(value, index));
    let holds_for = |index: usize| depth > 0 && cannot_be_negative(function, operand(index), depth - 1);
    match function[value].op {
        Op::Binary(BinaryOp::FloatMultiply) if operand(0) == operand(1) => true,
        Op::Binary(BinaryOp::FloatAdd | BinaryOp::FloatMultiply) => holds_for(0) && holds_for(1),
        Op::Cast(CastOp::FloatExtend | CastOp::FloatTruncate) => holds_for(0),
        Op::Cast(CastOp::UnsignedToFloat) | Op::Intrinsic(Intrinsic::FloatAbsolute | Intrinsic::SquareRoot) => true,
        _ => function.constant_bits(value).is_some_and(|bits| bits >> (ty.bits() - 1) == 0),
    }
}

fn extreme(builder: &mut Builder, is_maximum: bool, [left, right]: [Value; 2], liberties: Liberties) -> Value {
    let is_beyond =
        builder.float_compare(if is_maximum { FloatPredicate::Greater } else { FloatPredicate::Less }, right, left);
    // C leaves open which of two zeros is the result.
    builder[is_beyond].liberties = liberties | Liberties::SIGNED_ZEROS;
    let chosen = builder.select(is_beyond, right, left);
    if liberties.contains(Liberties::NANS) {
        return chosen;
    }
    let is_missing = builder.float_compare(FloatPredicate::Unordered, left, left);
    builder.select(is_missing, right, chosen)
}

/// The steps that would hide an operation from the vectorizer.
fn run(function: &mut Function, context: &mut Context) -> Changed {
    let (symbols, has_fma) = (context.symbols, context.attributes.features.contains(Features::FMA));
    let is_root = |function: &Function, value: Value| {
        matches!((function[value].op, function[value].ty), (Op::Call(_), Type::F32 | Type::F64))
            && matches!(library_callee(function, value, symbols), Some(("sqrt" | "sqrtf", _)))
    };
    let is_sum = |function: &Function, value: Value| {
        has_fma
            && function[value].liberties.contains(Liberties::CONTRACTION)
            && matches!(function[value].op, Op::Binary(BinaryOp::FloatAdd | BinaryOp::FloatSubtract))
            && matches!(function[value].ty.lane(), Type::F32 | Type::F64)
    };
    let has_work = |&block: &Block| {
        function[block].instructions.iter().any(|&value| is_root(function, value) || is_sum(function, value))
    };
    let has_floats = function.signatures.as_slice().iter().any(|signature| signature.result_type().is_float());
    if !(has_floats || has_fma) || !may_use_instructions(context) {
        return Changed::Nothing;
    }
    let blocks: Vec<Block> = function.layout.iter().copied().filter(has_work).collect();
    if blocks.is_empty() {
        return Changed::Nothing;
    }
    let (uses, mut changed, may_branch) = (function.use_counts(), Changed::Nothing, !context.favors_size());
    function.rewrite_blocks(&blocks, |builder, value| {
        let replacement = match () {
            _ if is_root(builder, value) && may_branch && !builder[value].flags.contains(Flags::MUST_TAIL) => {
                changed = Changed::ControlFlow;
                Some(square_root(builder, value))
            }
            _ if is_sum(builder, value) => fused(builder, value, |product| uses.get(product) == Some(&1)),
            _ => None,
        };
        match replacement {
            Some(replacement) => {
                changed = changed.max(Changed::Instructions);
                builder.replace(value, replacement);
            }
            None => builder.keep(value),
        }
    });
    changed
}

/// The library is still called for a negative number, to set `errno`.
fn square_root(builder: &mut Builder, call: Value) -> Value {
    let (original, number) = (builder[call].clone(), builder.operand(call, 1));
    let zero = builder.constant(original.ty, 0);
    let is_negative = builder.float_compare(FloatPredicate::Less, number, zero);
    let [slow, fast, next] = [0; 3].map(|_| builder.create_block());
    builder.weighted_branch(is_negative, slow, fast, Weights::UNLIKELY);
    builder.start_block(fast);
    let root = builder.intrinsic(Intrinsic::SquareRoot, original.ty, &[number]);
    builder.jump(next);
    builder.start_block(slow);
    let called = builder.emit(original.op, original.ty, &original.operands);
    builder.flagged(called, Flags::NO_BUILTIN);
    builder.jump(next);
    builder.start_block(next);
    builder.phi(original.ty, &[(fast, root), (slow, called)])
}

fn fused(builder: &mut Builder, sum: Value, has_one_use: impl Fn(Value) -> bool) -> Option<Value> {
    let is_product = |&index: &usize| {
        let product = builder.operand(sum, index);
        builder[product].op == Op::Binary(BinaryOp::FloatMultiply)
            && builder[product].liberties.contains(Liberties::CONTRACTION)
            && has_one_use(product)
    };
    let index = (0..2).find(is_product)?;
    let name = match (builder[sum].op == Op::Binary(BinaryOp::FloatSubtract), index) {
        (false, _) => "fmadd",
        (true, 0) => "fmsub",
        (true, _) => "fnmadd",
    };
    let product = builder.operand(sum, index);
    let operands = [builder.operand(product, 0), builder.operand(product, 1), builder.operand(sum, 1 - index)];
    Some(instruction(builder, name, &operands, None))
}
