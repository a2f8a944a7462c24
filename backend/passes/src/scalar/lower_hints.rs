//! Resolves the intrinsics that ask about the program: `expect`, `is.constant` and `objectsize`.
//! Code generation gives those that no pass has resolved their plainest answers.

use crate::analysis::{library_callee, size_of_object};
use crate::{Changed, Context, fold};
use sancc_ir::*;

/// Turns each `expect` that decides a branch into a flag on that branch.
pub fn expectations(function: &mut Function, _: &mut Context) -> Changed {
    let hints: Vec<Value> =
        function.instructions().filter(|&value| function[value].op == Op::Intrinsic(Intrinsic::Expect)).collect();
    for position in (0..function.layout.len()).filter(|_| !hints.is_empty()) {
        let branch = function.terminator(function.layout[position]);
        if function[branch].op == Op::Branch
            && let Some(truth) = expected(function, function[branch].operands[0], 6)
        {
            function[branch].flags |= if truth == 1 { Flags::LIKELY } else { Flags::UNLIKELY };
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
    let is_query =
        |&value: &Value| matches!(function[value].op, Op::Intrinsic(Intrinsic::IsConstant | Intrinsic::ObjectSize));
    let queries: Vec<Value> = function.instructions().filter(is_query).collect();
    for &query in &queries {
        let subject = function.operand(query, 0);
        let answer = match function[query].operands[..] {
            [_, wants_minimum, _] => {
                let wants_minimum = function.constant_bits(wants_minimum) == Some(1);
                bytes_left(function, subject, wants_minimum, context.symbols, 4).unwrap_or(if wants_minimum {
                    0
                } else {
                    u64::MAX
                })
            }
            _ => function.constant_bits(subject).is_some().into(),
        };
        let answer = function.constant(function[query].ty, answer.into());
        function.replace(query, answer);
    }
    Changed::instructions_if(!queries.is_empty())
}

/// How many bytes there are from the pointer to the end of its object.
pub fn bytes_left(
    function: &Function,
    pointer: Value,
    wants_minimum: bool,
    symbols: &Symbols,
    depth: u32,
) -> Option<u64> {
    let (base, offset) = function.base_and_offset(pointer);
    let argument = |index: usize| {
        function.constant_bits(function.resolve(*function[base].operands.get(index)?)).map(|bits| bits as u64)
    };
    let size = match function[base].op {
        Op::Phi | Op::Select if depth > 0 && offset >= 0 => {
            let choices = function[base].operands.iter().skip(usize::from(function[base].op == Op::Select));
            let sizes: Vec<u64> = choices
                .take(9)
                .map(|&choice| bytes_left(function, choice, wants_minimum, symbols, depth - 1))
                .collect::<Option<_>>()?;
            *(if wants_minimum { sizes.iter().min() } else { sizes.iter().max() }).filter(|_| sizes.len() < 9)?
        }
        Op::DynamicAlloca(_) => argument(0)?,
        Op::Call(_) => match library_callee(function, base, symbols)? {
            "malloc" => argument(1)?,
            "calloc" => argument(1)?.checked_mul(argument(2)?)?,
            "realloc" | "aligned_alloc" => argument(2)?,
            _ => return None,
        },
        _ => size_of_object(function, base, symbols)?,
    };
    Some(size.saturating_sub(offset as u64))
}
