//! Removes the checks for undefined behavior that the ranges of their operands prove to pass.

use sancc_ir::{Flags, Function, Op, Type, Value};
use sancc_passes::analysis::Intervals;
use sancc_passes::{Changed, Context};

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let is_test = |&value: &Value| match function[value].op {
        Op::Intrinsic(intrinsic) => intrinsic.is_overflow_test(),
        Op::Compare(_) => function[value].flags.contains(Flags::NO_SANITIZE) && function[value].ty == Type::I1,
        _ => false,
    };
    let tests: Vec<Value> = function.instructions().filter(is_test).collect();
    // An unset value is in no range.
    if tests.is_empty() || !context.may_fold_undefined() {
        return Changed::Nothing;
    }
    let (pruned, dominators) = (context.prune(function), context.dominators(function));
    let intervals = Intervals::new(function, &dominators);
    let verdict = |test: Value| {
        let (block, operands) = (function[test].block, function[test].operands.get(..2)?);
        let [left, right] = [intervals.of(operands[0], block)?, intervals.of(operands[1], block)?];
        let (op, is_signed) = match function[test].op {
            Op::Compare(predicate) => return left.decides(predicate, right).map(|truth| (test, truth)),
            Op::Intrinsic(intrinsic) => (intrinsic.tested_operation(), intrinsic.keyword().starts_with('s')),
            _ => return None,
        };
        left.exact_result(op, right, is_signed).map(|_| (test, false))
    };
    let verdicts: Vec<(Value, bool)> = tests.into_iter().filter_map(verdict).collect();
    for &(test, truth) in &verdicts {
        context.remark(function, test, || "proved a check by the ranges of its operands".into());
        let truth = function.boolean(truth);
        function.replace(test, truth);
    }
    pruned.max(Changed::instructions_if(!verdicts.is_empty()))
}
