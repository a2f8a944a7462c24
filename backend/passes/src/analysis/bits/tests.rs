//! Known bits of random expressions in one byte, beside their values for every byte.

use super::known_bits;
use crate::fold;
use sancc_ir::{BinaryOp, Builder, Function, Intrinsic, Op, Parameter, Signature, SymbolId, Type, Value};
use sancc_tests::Random;
use std::collections::HashSet;
use std::sync::Arc;

const TYPES: [Type; 6] = [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::I128];
const COUNTS: [Intrinsic; 3] = [Intrinsic::CountOnes, Intrinsic::CountLeadingZeros, Intrinsic::CountTrailingZeros];

fn expression(builder: &mut Builder, random: &mut Random, ty: Type, depth: u32) -> Value {
    let operand = |builder: &mut Builder, random: &mut Random, ty: Type| {
        if random.percent(65) {
            return expression(builder, random, ty, depth - 1);
        }
        let dense = u128::from(random.bits()) << 64 | u128::from(random.bits());
        let count = random.below(ty.bits() as usize);
        builder.constant(ty, random.pick(&[dense, dense >> (127 - count), count as u128, 1 << count, !0 << count]))
    };
    match if depth == 0 { 0 } else { random.below(12) } {
        0 => builder.resize(builder.parameter(0), ty, random.percent(50)),
        1 | 2 => {
            let from = random.pick(&TYPES);
            let inner = expression(builder, random, from, depth - 1);
            builder.resize(inner, ty, random.percent(50))
        }
        3 => {
            let [condition, first, second] = [Type::I1, ty, ty].map(|ty| operand(builder, random, ty));
            builder.select(condition, first, second)
        }
        4 => {
            let operands = [ty; 2].map(|ty| operand(builder, random, ty));
            builder.emit(Op::Phi, ty, &operands)
        }
        5 => {
            let counted = operand(builder, random, ty);
            builder.intrinsic(random.pick(&COUNTS), ty, &[counted])
        }
        _ => {
            let ops = Vec::from_iter(BinaryOp::ALL.iter().copied().filter(|op| !op.is_float()));
            let [left, right] = [ty; 2].map(|ty| operand(builder, random, ty));
            builder.binary(random.pick(&ops), left, right)
        }
    }
}

/// Each value for this argument, unless it is undefined. Chance says which way control came to a phi.
fn evaluate(function: &Function, argument: u128, random: &mut Random) -> Vec<Option<u128>> {
    let mut results: Vec<Option<u128>> = Vec::new();
    for (value, instruction) in function.values.iter() {
        let earlier = |operand: Value| results[operand.0 as usize];
        let result = match instruction.op {
            Op::Parameter(_) => Some(argument),
            Op::Phi => earlier(random.pick(&instruction.operands)),
            _ => function.constant_bits(value).or_else(|| fold::evaluate(function, value, earlier)),
        };
        results.push(result);
    }
    results
}

#[test]
fn no_value_contradicts_its_known_bits() {
    let signature = Arc::new(Signature { parameters: vec![Parameter::direct(Type::I8)], ..Signature::default() });
    let mut informative = HashSet::new();
    for seed in 0..3000 {
        let (mut function, mut random) = (Function::new(SymbolId(0), signature.clone()), Random(seed));
        let (entry, ty) = (function.entry(), random.pick(&TYPES));
        expression(&mut Builder::new(&mut function, entry), &mut random, ty, 4);
        let claims = Vec::from_iter(function.values.keys().map(|value| (value, known_bits(&function, value))));
        for argument in 0..256 {
            for (&(value, known), result) in claims.iter().zip(evaluate(&function, argument, &mut random)) {
                let Some(bits) = result else { continue };
                let is_kept = bits & known.zeros == 0 && !bits & known.ones == 0;
                assert!(is_kept, "seed {seed}, argument {argument}: {:?} is {bits:#x}", function[value]);
            }
        }
        let telling = claims.iter().filter(|(_, known)| known.zeros | known.ones != 0);
        informative.extend(telling.map(|&(value, _)| function[value].op).filter(|op| !op.is_floating()));
    }
    // Knowing nothing would pass so far. Ten binary operations have rules, three casts, three counts, select and phi.
    assert!(informative.len() >= 18, "{informative:?}");
}
