//! If-conversion: a branch around a few cheap instructions becomes selects.

use crate::analysis::{is_speculatable, size_of_instruction};
use crate::{Changed, Context, records};
use sancc_ir::*;

crate::register_pass!("if-convert", Optional, Function(run));

/// What the instructions of both arms and the selects may cost together.
const BUDGET: u32 = 5;

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    if context.has(Attribute::OPTIMIZE_FOR_FUZZING | Attribute::NO_SIMPLIFY_CFG) || !context.may_speculate() {
        return Changed::Nothing;
    }
    let mut changed = false;
    // Inner conditionals come later in the layout, and must go first.
    for position in (0..function.layout.len()).rev() {
        let block = function.layout[position];
        if convert(function, block).is_some() {
            context.remark(function, function.terminator(block), || "turned a branch into selects".into());
            changed = true;
        }
    }
    Changed::control_flow_if(changed)
}

/// The block that an arm leads on to, if it is an arm: a block with one way in and one way out.
fn next_of_arm(function: &Function, arm: Block) -> Option<Block> {
    (function[arm].predecessors.len() == 1 && function[function.terminator(arm)].op == Op::Jump)
        .then(|| function[arm].successors[0])
}

fn cost_of_arm(function: &Function, arm: Block) -> Option<u32> {
    let body = &function[arm].instructions[..function[arm].instructions.len() - 1];
    body.iter().try_fold(0, |total, &value| {
        let instruction = &function[value];
        let is_slow = matches!(instruction.op, Op::Binary(op) if op.is_division())
            || instruction.ty.is_float()
            || instruction.ty.bits() > 64;
        let size = if instruction.op == Op::PointerAdd { 1 } else { size_of_instruction(function, value) };
        (instruction.op.is_debug() || (is_speculatable(function, value) && !is_slow)).then_some(total + size)
    })
}

/// The one kind of choice between floats that needs no branch.
fn is_float_extreme(function: &Function, condition: Value, [first, second]: [Value; 2]) -> bool {
    let compared = &function[condition].operands[..];
    matches!(function[condition].op, Op::FloatCompare(FloatPredicate::Less | FloatPredicate::Greater))
        && matches!(function[first].ty, Type::F32 | Type::F64)
        && (compared == [first, second] || compared == [second, first])
}

fn convert(function: &mut Function, head: Block) -> Option<()> {
    let branch = function.terminator(head);
    let (Op::Branch(weights), &[left, right]) = (function[branch].op, &function[head].successors[..]) else {
        return None;
    };
    let (after_left, after_right) = (next_of_arm(function, left), next_of_arm(function, right));
    // For each outcome, the block from which the join is entered.
    let (join, sources) = match (after_left, after_right) {
        _ if left == right || weights.is_rarely_true() || weights.is_rarely_false() => return None,
        (Some(join), Some(other)) if join == other => (join, [left, right]),
        (Some(join), _) if join == right => (join, [left, head]),
        (_, Some(join)) if join == left => (join, [head, right]),
        _ => return None,
    };
    let arms = || sources.into_iter().filter(|&source| source != head);
    let indices = sources.map(|source| function.predecessor_index(join, source));
    let differing: Vec<Value> = function
        .phis(join)
        .filter(|&phi| function[phi].operands[indices[0]] != function[phi].operands[indices[1]])
        .collect();
    let fits_a_register = |&phi: &Value| {
        let arms = indices.map(|index| function[phi].operands[index]);
        function[phi].ty == Type::Pointer
            || (function[phi].ty.is_integer() && function[phi].ty != Type::I128)
            || is_float_extreme(function, function[branch].operands[0], arms)
    };
    let cost = arms().map(|arm| cost_of_arm(function, arm)).sum::<Option<u32>>()? + differing.len() as u32;
    if cost > BUDGET || join == head || !differing.iter().all(fits_a_register) {
        return None;
    }

    for arm in arms() {
        let jump = function.terminator(arm);
        for value in
            std::mem::replace(&mut function[arm].instructions, vec![jump]).into_iter().filter(|&value| value != jump)
        {
            function[value].flags -= Flags::PROMISES;
            records::make_unknown(function, value);
            // A breakpoint on its line would stop whichever way the branch went.
            if !function[value].op.is_debug() {
                function[value].location = function[branch].location;
            }
            function.move_before_terminator(value, head);
        }
    }
    for phi in differing {
        let operands =
            [function[branch].operands[0], function[phi].operands[indices[0]], function[phi].operands[indices[1]]];
        let select = Instruction {
            location: function[branch].location,
            ..Instruction::new(Op::Select, function[phi].ty, &operands)
        };
        let select = function.insert_before_terminator(head, select);
        indices.iter().for_each(|&index| function[phi].operands[index] = select);
    }
    if !sources.contains(&head) {
        function.add_predecessor_like(join, head, indices[0], |_, value| value);
        function[head].successors.push(join);
    }
    function.keep_only_successor(head, Some(join));
    arms().for_each(|arm| function.keep_only_successor(arm, None));
    Some(())
}
