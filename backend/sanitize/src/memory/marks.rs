//! Marks, before any optimization, where values must be initialized and where their shadows must stay coarse.

use super::instructions::rule_of;
use sancc_ir::*;
use sancc_options::operations::ShadowRule;
use std::sync::Arc;

/// Marks the operands on which behavior depends.
pub fn mark_uses(builder: &mut Builder, value: Value, recovers: bool, symbols: &Symbols) {
    for operand in decisive_operands(builder, value, symbols) {
        let is_fixed = matches!(
            builder[builder.base_and_offset(operand).0].op,
            Op::Constant(_) | Op::PooledConstant(_) | Op::Symbol(_) | Op::Slot(_)
        );
        if !is_fixed {
            let check = Check { kind: CheckKind::Initialized, is_write: false, recovers, alignment_log2: 0, size: 0 };
            builder.emit(Op::Check(check), Type::Void, &[operand]);
        }
    }
}

/// Takes `noundef` from every signature, so that each argument carries its shadow along.
pub fn allow_unset_arguments(module: &mut Module) {
    let allow = |signature: &mut Arc<Signature>| {
        Arc::make_mut(signature).parameters.iter_mut().for_each(|parameter| parameter.no_undefined = false)
    };
    for function in &mut module.functions {
        allow(&mut function.signature);
        function.signatures.as_mut_slice().iter_mut().for_each(allow);
    }
    let ids: Vec<SymbolId> = module.symbols.iter().map(|(id, _)| id).collect();
    for id in ids {
        if let SymbolKind::Function(function) = &mut module.symbols[id].kind {
            allow(&mut function.signature);
        }
    }
}

fn decisive_operands(function: &mut Function, value: Value, symbols: &Symbols) -> Operands {
    let flagged = |parameters: &[Parameter], operands: &[Value]| -> Operands {
        let pairs = operands.iter().zip(parameters);
        pairs.filter(|(_, parameter)| parameter.no_undefined).map(|(&operand, _)| operand).collect()
    };
    match (function[value].op, &function[value].operands[..]) {
        // Any unset bit in the two sides is a report. With them checked, the optimizer may see the comparison.
        (Op::Branch(_), &[condition]) if function[condition].op == Op::Intrinsic(Intrinsic::Tainted) => {
            function[value].operands[0] = function[condition].operands[0];
            Operands::from_slice(&function[condition].operands[1..])
        }
        (Op::Branch(_) | Op::Switch(_) | Op::IndirectJump(_) | Op::DynamicAlloca(_), &[first, ..])
        | (Op::Load(_) | Op::Store(_) | Op::AtomicUpdate(..), &[first, ..]) => Operands::from_slice(&[first]),
        // An unset index is reported as that, and not for where it happens to lead.
        (Op::Intrinsic(Intrinsic::CheckBounds), &[address, size, ..]) if function.constant_bits(size).is_some() => {
            Operands::from_slice(&[address])
        }
        (Op::CompareExchange(..), operands) => Operands::from_slice(&operands[..2]),
        (Op::Binary(op), &[_, divisor]) if op.is_division() => Operands::from_slice(&[divisor]),
        (Op::Call(signature), &[callee, ref arguments @ ..]) => {
            flagged(&function.signatures[signature].parameters, arguments).into_iter().chain([callee]).collect()
        }
        // These ignore what follows a string's end. Beside `address`, a missed report is better than a false one.
        (Op::Target(op), _)
            if ["_mm_cmpistr", "_mm_cmpestr"].iter().any(|start| op.row().name().starts_with(start))
                && symbols.attributes(function.symbol).has(Attribute::SANITIZE_ADDRESS) =>
        {
            Operands::new()
        }
        (_, inputs) if rule_of(function, value) == Some(ShadowRule::Checked) => Operands::from_slice(inputs),
        (Op::Return, results) if symbols[function.symbol].name == "main" => Operands::from_slice(results),
        (Op::Return, results) => flagged(&function.signature.results, results),
        _ => Operands::new(),
    }
}

/// The shadow of a product, a quotient or an ordering is coarse. An optimizer that learned an operand's value or range
/// would fold the operation or sharpen its shadow, so the instruction becomes one that keeps both operands' poison.
pub fn keep_taint(builder: &mut Builder, value: Value) {
    let Instruction { op, ty, flags, .. } = builder[value];
    let &[left, right] = &builder[value].operands[..] else { return };
    let is_coarse = match op {
        Op::Binary(op) if op.is_division() => true,
        Op::Binary(BinaryOp::Multiply) => builder.constant_bits(right).is_none(),
        Op::Compare(predicate) => !predicate.is_equality() && builder.constant_bits(right).is_none(),
        _ => false,
    };
    if is_coarse && ty.is_integer() {
        let result = builder.emit(op, ty, &[left, right]);
        builder.flagged(result, flags);
        let instruction = &mut builder[value];
        (instruction.op, instruction.flags) = (Op::Intrinsic(Intrinsic::Tainted), Flags::empty());
        instruction.operands = Operands::from_slice(&[result, left, right]);
    }
}
