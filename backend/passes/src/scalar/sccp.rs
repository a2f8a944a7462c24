//! Sparse conditional constant propagation.
//!
//! Every value starts out unknown and every edge untaken. Sweeps in reverse postorder lower them until nothing
//! changes, which finds the constants that are only constant because some path, or a loop's back edge, is never taken.

use super::simplifycfg::successor_for;
use crate::{Changed, Context, fold};
use sancc_ir::*;

crate::register_pass!("sccp", Optional, Function(run));

/// Ordinary code settles in three. Past the limit the pass gives up.
const SWEEP_LIMIT: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unknown,
    Constant(u64),
    Varying,
}

/// Which of a block's successors can be reached from it.
#[derive(Clone, Copy, PartialEq)]
enum Exits {
    None,
    Only(Block),
    All,
}

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    if function.layout.len() < 2 {
        return Changed::Nothing;
    }
    let dominators = context.dominators(function);
    let initial = |instruction: &Instruction| match instruction.op {
        Op::Constant(Bits(bits)) => State::Constant(bits),
        op if (op == Op::Phi || op.is_pure()) && instruction.ty.bits() <= 64 => State::Unknown,
        _ => State::Varying,
    };
    let mut states: EntityVec<Value, State> =
        function.values.iter().map(|(_, instruction)| initial(instruction)).collect();
    let mut exits = function.blocks.side_table(Exits::None);
    let has_settled =
        (0..SWEEP_LIMIT).any(|_| !sweep(function, dominators.reverse_postorder(), &mut states, &mut exits));
    let mut changed = false;
    for value in states.keys().filter(|_| has_settled) {
        if let State::Constant(bits) = states[value]
            && function[value].block.is_some()
        {
            let constant = function.constant(function[value].ty, bits.into());
            function.replace(value, constant);
            changed = true;
        }
    }
    Changed::instructions_if(changed)
}

/// Says whether anything changed.
fn sweep(
    function: &Function,
    order: &[Block],
    states: &mut EntityVec<Value, State>,
    exits: &mut EntityVec<Block, Exits>,
) -> bool {
    let mut changed = false;
    for &block in order {
        let is_taken = |from: Block| exits[from] == Exits::All || exits[from] == Exits::Only(block);
        if block != order[0] && !function[block].predecessors.iter().any(|&from| is_taken(from)) {
            continue;
        }
        for &value in &function[block].instructions {
            if states[value] == State::Varying {
                continue;
            }
            let operands = function[value].operands.iter().map(|&operand| states[operand]);
            let state = if matches!(function[value].op, Op::Phi) {
                let incoming = operands.zip(&function[block].predecessors).filter(|&(_, &from)| is_taken(from));
                incoming.map(|(state, _)| state).fold(states[value], meet)
            } else {
                let constant =
                    |operand: Value| if let State::Constant(bits) = states[operand] { Some(bits.into()) } else { None };
                meet(
                    states[value],
                    fold::evaluate(function, value, constant)
                        .map_or(State::Varying, |bits| State::Constant(bits as u64)),
                )
            };
            changed |= std::mem::replace(&mut states[value], state) != state;
        }
        let tested = function[function.terminator(block)].operands.first().map(|&operand| states[operand]);
        let only =
            if let Some(State::Constant(bits)) = tested { successor_for(function, block, bits.into()) } else { None };
        let taken = only.map_or(Exits::All, Exits::Only);
        changed |= std::mem::replace(&mut exits[block], taken) != taken;
    }
    changed
}

fn meet(left: State, right: State) -> State {
    match (left, right) {
        (State::Unknown, other) | (other, State::Unknown) => other,
        _ if left == right => left,
        _ => State::Varying,
    }
}
