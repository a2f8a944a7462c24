//! Shadow through target operations, by the rules in their rows.

use super::propagate::{or, smear};
use sancc_ir::{Builder, Function, InlineAssembly, Op, Type, Value};
use sancc_options::operations::ShadowRule;

/// Anything but a target operation or an assembly statement has none.
pub fn rule_of(function: &Function, value: Value) -> Option<ShadowRule> {
    match function[value].op {
        Op::Target(op) => Some(op.row().shadow),
        Op::Assembly(id) => Some(stored_rule(&function.assemblies[id]).unwrap_or(ShadowRule::Checked)),
        Op::AssemblyGoto(_) => Some(ShadowRule::Checked),
        _ => None,
    }
}

/// In objects of format 2 and in their dumps, an intrinsic is a statement that starts with `/* shadow RULE BITS */`.
fn stored_rule(statement: &InlineAssembly) -> Option<ShadowRule> {
    let mut words = statement.template.strip_prefix("/* shadow ").filter(|_| statement.outputs.len() == 1)?.split(' ');
    Some(match (words.next()?, words.next()?.parse().ok()?) {
        ("lanes", bits) => ShadowRule::Lanes(bits),
        ("pairs", bits) => ShadowRule::Pairs(bits),
        ("moves", _) => ShadowRule::Moves,
        ("steered", bits) => ShadowRule::Steered(bits),
        _ => return None,
    })
}

/// The result's shadow, of type `ty`, given those of the operands.
pub fn shadow(builder: &mut Builder, value: Value, shadows: &[Value], ty: Type) -> Value {
    let (op, rule) = (builder[value].op, rule_of(builder, value).unwrap_or(ShadowRule::Whole));
    let is_variable = |&index: &usize| match op {
        Op::Target(op) => !op.row().operands()[index].place.is_constant(),
        Op::Assembly(id) => builder.assemblies[id].inputs[index] != "i",
        _ => true,
    };
    let variable: Vec<usize> = (0..shadows.len()).filter(is_variable).collect();
    let vector_of = |bits: u8| Type::vector_in(Type::integer(bits.into())?, 128);
    let has_lanes = ty.is_vector() && variable.iter().all(|&index| builder[shadows[index]].ty.is_vector());
    let lanes = match rule {
        ShadowRule::Lanes(bits) | ShadowRule::Pairs(bits) | ShadowRule::Steered(bits) if has_lanes => vector_of(bits),
        _ => None,
    };
    let mut result = builder.constant(ty, 0);
    let tainting: Vec<Value> = match (rule, lanes, &variable[..]) {
        (ShadowRule::Pairs(_), Some(lanes), &[first, second]) => {
            let [first, second] = [first, second].map(|index| builder.reinterpret(shadows[index], lanes));
            [0, 1].map(|start| builder.shuffle(first, second, (start..).step_by(2))).into()
        }
        (ShadowRule::Lowest(bits), _, &[only]) => {
            let lanes = vector_of(bits).expect("a row's lanes have an integer's size");
            let whole = builder.reinterpret(shadows[only], lanes);
            vec![builder.emit(Op::ExtractLane(0), lanes.lane(), &[whole])]
        }
        (ShadowRule::Moves | ShadowRule::Steered(_), ..) => {
            let (moved, steering) =
                variable.split_at(variable.len().saturating_sub((rule != ShadowRule::Moves).into()));
            let (mut operands, own_type) = (builder[value].operands.clone(), builder[value].ty);
            for &index in moved {
                let wanted = builder[operands[index]].ty;
                operands[index] = builder.reinterpret(shadows[index], wanted);
            }
            let again = builder.emit(op, own_type, &operands);
            result = builder.reinterpret(again, ty);
            steering.iter().map(|&index| shadows[index]).collect()
        }
        _ => variable.iter().map(|&index| shadows[index]).collect(),
    };
    for bits in tainting {
        let (from, to) = match lanes {
            Some(lanes) => (builder.reinterpret(bits, lanes), lanes),
            None => (bits, if ty.is_vector() { Type::I128 } else { ty }),
        };
        let smeared = smear(builder, from, to);
        let tainted = builder.reinterpret(smeared, ty);
        result = or(builder, result, tainted);
    }
    result
}
