//! Gives each of the conditions of `if (unlikely(a | b))` a branch of its own, as in UBSan's checks.
//!
//! A branch that is never taken costs less than making a byte of each condition and joining the bytes.

use sancc_ir::*;

/// Conditions may share their parts, so that a small expression has very many leaves.
const MOST_SPLITS: usize = 8;

pub fn split_rare_alternatives(function: &mut Function) {
    let blocks: Vec<Block> =
        function.layout.iter().copied().filter(|&block| either(function, block).is_some()).collect();
    if blocks.is_empty() {
        return;
    }
    let (mut uses, mut placements, mut pending) = (function.use_counts(), Vec::new(), Vec::new());
    for first in blocks {
        let (start, limit) = (placements.len(), placements.len() + MOST_SPLITS);
        pending.push(first);
        while let Some(block) = pending.pop() {
            let Some(condition) = either(function, block).filter(|_| placements.len() < limit) else { continue };
            let parts = [0, 1].map(|index| function.operand(condition, index));
            let rest = split(function, block, parts);
            uses[condition] -= 1;
            match uses[condition] {
                0 => function.remove(condition),
                _ => parts.into_iter().for_each(|part| uses[part] += 1),
            }
            placements.push((rest, block));
            pending.extend([block, rest]);
        }
        // A later split of one block goes in front of an earlier one.
        placements[start..].reverse();
    }
    function.place_blocks(&placements);
    function.commit();
}

/// The condition of the block's unlikely branch, if it is an `or`.
fn either(function: &Function, block: Block) -> Option<Value> {
    let branch = &function[function.terminator(block)];
    let is_rare = matches!(branch.op, Op::Branch(weights) if weights.is_rarely_true());
    let successors = &function[block].successors;
    (is_rare && successors[0] != successors[1] && function[branch.operands[0]].op == Op::Binary(BinaryOp::Or))
        .then(|| branch.operands[0])
}

/// Gives the new block, which tests the second part.
fn split(function: &mut Function, block: Block, [first, second]: [Value; 2]) -> Block {
    let (branch, rare) = (function.terminator(block), function[block].successors[0]);
    let position = function[block].instructions.len() - 1;
    let rest = function.split_block(block, position);
    function.layout.push(rest);
    function[branch].operands[0] = second;
    let early = Instruction { operands: Operands::from_slice(&[first]), ..function[branch].clone() };
    function.insert(block, position, early);
    function[block].successors.extend([rare, rest]);
    function[rest].predecessors.push(block);
    function.add_predecessor_like(rare, block, function.predecessor_index(rare, rest), |_, value| value);
    rest
}
