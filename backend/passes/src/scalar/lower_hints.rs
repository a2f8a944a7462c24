//! Resolves the intrinsics that ask about the program: `expect`, `is.constant` and `objectsize`.
//! Code generation gives those that no pass has resolved their plainest answers.

use super::reports;
use crate::analysis::{DynamicSizes, bytes_left};
use crate::{Changed, Context, fold};
use sancc_ir::*;

crate::register_pass!("lower-expect", Optional, Function(expectations));
crate::register_pass!("lower-constant-queries", Optional, Function(constant_queries));

/// Turns each `expect` that decides a branch or a switch into the weights of its edges.
pub fn expectations(function: &mut Function, _: &mut Context) -> Changed {
    let hints: Vec<Value> =
        function.instructions().filter(|&value| function[value].op == Op::Intrinsic(Intrinsic::Expect)).collect();
    for position in (0..function.layout.len()).filter(|_| !hints.is_empty()) {
        let branch = function.terminator(function.layout[position]);
        let Some(bits) = function[branch].operands.first().and_then(|&tested| expected(function, tested, 6)) else {
            continue;
        };
        match function[branch].op {
            Op::Branch(_) => function[branch].op = Op::Branch(Weights::expecting(bits == 1)),
            Op::Switch(cases) => {
                let values = function.cases[cases].values.clone();
                let likely = values.iter().position(|&case| bits == case.into()).map_or(0, |index| index + 1);
                let weights = (0..=values.len()).map(|index| Weights::expecting(index == likely).if_true).collect();
                // Copies of the switch may share the old table.
                function[branch].op = Op::Switch(function.cases.push(Cases { values, weights }));
            }
            _ => {}
        }
    }
    hints.iter().for_each(|&hint| function.replace(hint, function[hint].operands[0]));
    Changed::instructions_if(!hints.is_empty())
}

fn expected(function: &Function, value: Value, depth: u32) -> Option<u128> {
    match function[value].op {
        Op::Intrinsic(Intrinsic::Expect) => function.constant_bits(function[value].operands[1]),
        _ if depth == 0 => None,
        _ => function
            .constant_bits(value)
            .or_else(|| fold::evaluate(function, value, |operand| expected(function, operand, depth - 1))),
    }
}

/// Gives the final answers, once inlining can reveal no more.
pub fn constant_queries(function: &mut Function, context: &mut Context) -> Changed {
    use Intrinsic::{AbortOnBadPointer, IsConstant, ObjectSize, ReportBadPointer};
    let is_query = |&value: &Value| {
        matches!(function[value].op, Op::Intrinsic(IsConstant | ObjectSize | ReportBadPointer | AbortOnBadPointer))
    };
    let queries: Vec<Value> = function.instructions().filter(is_query).collect();
    let mut dynamic_sizes = DynamicSizes::new(context.symbols);
    for &query in &queries {
        if function[query].op.is_report() {
            reports::settle(function, query, reports::Known { is_last_look: true, ..Default::default() }, context);
            continue;
        }
        let subject = function.operand(query, 0);
        let answer = match function[query].operands[..] {
            [_, wants_minimum, is_dynamic] => {
                let [wants_minimum, is_dynamic] =
                    [wants_minimum, is_dynamic].map(|flag| function.constant_bits(flag) == Some(1));
                let is_exact = bytes_left(function, subject, wants_minimum, context.symbols, 0).is_some();
                let computed =
                    if is_dynamic && !is_exact { dynamic_sizes.bytes_left(function, subject, query) } else { None };
                computed.unwrap_or_else(|| {
                    let unknown = if wants_minimum { 0 } else { u64::MAX };
                    let bound = bytes_left(function, subject, wants_minimum, context.symbols, 4);
                    function.constant(Type::I64, bound.unwrap_or(unknown).into())
                })
            }
            _ => function.boolean(folded(function, subject, 6).is_some()),
        };
        function.replace(query, answer);
    }
    Changed::instructions_if(!queries.is_empty())
}

/// Earlier answers may just have made a value constant, as they do in the C library's fortified functions.
fn folded(function: &Function, value: Value, depth: u32) -> Option<u128> {
    let value = function.resolve(value);
    function
        .constant_bits(value)
        .or_else(|| fold::evaluate(function, value, |operand| folded(function, operand, depth.checked_sub(1)?)))
}
