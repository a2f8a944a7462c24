//! Shadow through the assembly statements that intrinsics are made of. Such a statement starts with a comment,
//! `/* shadow RULE BITS */`, that says how its result depends on its operands.

use super::propagate::{or, smear};
use sancc_ir::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    /// A lane of the result depends on that lane of each operand. With 128 bits, everything depends on everything.
    Lanes,
    /// A lane depends on two that are neighbours in the joined operands.
    Pairs,
    /// The instruction only moves bits, and so can move their shadows.
    Moves,
    /// As `Moves`, but the last operand says, lane by lane, what goes where.
    Steered,
}

/// The statement's rule, and the vector type with its lanes, unless they have 128 bits.
pub fn rule_of(statement: &InlineAssembly) -> Option<(Rule, Option<Type>)> {
    let mut words = statement.template.strip_prefix("/* shadow ")?.split(' ');
    let rules = [("lanes", Rule::Lanes), ("pairs", Rule::Pairs), ("moves", Rule::Moves), ("steered", Rule::Steered)];
    let (name, bits) = (words.next()?, words.next()?.parse().ok()?);
    let rule = rules.iter().find(|rule| rule.0 == name && statement.outputs.len() == 1)?.1;
    Some((rule, Type::integer(bits).and_then(Type::vector_of)))
}

/// The result's shadow, of type `ty`, given those of the operands.
pub fn shadow(builder: &mut Builder, statement: Value, id: AssemblyId, shadows: &[Value], ty: Type) -> Value {
    let (rule, lanes) = rule_of(&builder.assemblies[id]).unwrap_or((Rule::Lanes, None));
    let variable: Vec<usize> =
        (0..shadows.len()).filter(|&index| builder.assemblies[id].inputs[index] != "i").collect();
    let lanes =
        lanes.filter(|_| ty.is_vector() && variable.iter().all(|&index| builder[shadows[index]].ty.is_vector()));
    let spread = |builder: &mut Builder, bits: Value| {
        let (from, to) = lanes.map_or((bits, if ty.is_vector() { Type::I128 } else { ty }), |lanes| {
            (builder.reinterpret(bits, lanes), lanes)
        });
        let smeared = smear(builder, from, to);
        builder.reinterpret(smeared, ty)
    };
    let mut result = builder.constant(ty, 0);
    let tainting: Vec<Value> = match (rule, lanes, &variable[..]) {
        (Rule::Pairs, Some(lanes), &[first, second]) => {
            let [first, second] = [first, second].map(|index| builder.reinterpret(shadows[index], lanes));
            let picked = |start: u8| {
                let picks = builder.constant(
                    Type::I128,
                    u128::from_le_bytes(std::array::from_fn(|lane| {
                        if lane < lanes.lane_count() as usize { 2 * lane as u8 + start } else { 0 }
                    })),
                );
                builder.emit(Op::Shuffle, lanes, &[first, second, picks])
            };
            [0, 1].map(picked).into()
        }
        (Rule::Moves | Rule::Steered, ..) => {
            let (moved, steering) =
                variable.split_at(variable.len().saturating_sub(usize::from(rule == Rule::Steered)));
            let (mut operands, own_type) = (builder[statement].operands.clone(), builder[statement].ty);
            for &index in moved {
                let wanted = builder[operands[index]].ty;
                operands[index] = builder.reinterpret(shadows[index], wanted);
            }
            let again = builder.emit(Op::Assembly(id), own_type, &operands);
            result = builder.reinterpret(again, ty);
            steering.iter().map(|&index| shadows[index]).collect()
        }
        _ => variable.iter().map(|&index| shadows[index]).collect(),
    };
    for bits in tainting {
        let tainted = spread(builder, bits);
        result = or(builder, result, tainted);
    }
    result
}
