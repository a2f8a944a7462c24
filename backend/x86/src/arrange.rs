//! Decides which blocks are emitted, and in what order, once it is known which edges need moves.

use crate::machine::*;

/// A block that ends in a computed goto is copied into its predecessors up to this many instructions.
const LONGEST_DISPATCH: usize = 24;

pub struct Arrangement {
    pub order: Vec<BlockId>,
    /// For each block, the one that does its work: itself, unless it only jumps.
    pub destination: Vec<BlockId>,
}

pub fn arrange(function: &Function, optimize: bool, has_landing_pads: bool) -> Arrangement {
    let destination = skip_empty_blocks(function, optimize, has_landing_pads);
    let mut order: Vec<BlockId> = function.block_ids().filter(|&block| destination[block.index()] == block).collect();
    if optimize {
        order.sort_by_key(|block| function.blocks[block.index()].is_cold);
        order = move_edges_aside(function, &destination, order);
    } else {
        order.sort_by_key(|block| function.blocks[block.index()].source_position);
    }
    Arrangement { order, destination }
}

fn skip_empty_blocks(function: &Function, optimize: bool, has_landing_pads: bool) -> Vec<BlockId> {
    let mut destination: Vec<BlockId> = function.block_ids().collect();
    let is_empty = |block: BlockId| {
        let data = &function.blocks[block.index()];
        // Unoptimized, a jump that the source spells out is a place to stop at.
        (optimize || data.is_edge || function.terminator(block).location.is_none())
            && function.frame_start != Some(block)
            && !(has_landing_pads && data.is_indirect_target)
            && function.body(block).iter().all(|instruction| matches!(instruction.kind, Kind::Jump | Kind::Nothing))
    };
    let find = |destination: &mut [BlockId], mut block: BlockId| {
        while destination[block.index()] != block {
            destination[block.index()] = destination[destination[block.index()].index()];
            block = destination[block.index()];
        }
        block
    };
    // One block of an empty loop finds itself at the end of the chain, and so stays.
    for block in function.block_ids().skip(1).filter(|&block| is_empty(block)) {
        destination[block.index()] = find(&mut destination, function.successors(block)[0]);
    }
    for block in function.block_ids() {
        destination[block.index()] = find(&mut destination, block);
    }
    destination
}

/// The moves of an edge follow its branch only if that costs the other edge nothing, or it is the less likely.
/// Otherwise they wait for a place that nothing falls into.
fn move_edges_aside(function: &Function, destination: &[BlockId], order: Vec<BlockId>) -> Vec<BlockId> {
    let leads_to =
        |from: BlockId, to: BlockId| function.successors(from).iter().any(|each| destination[each.index()] == to);
    let falls_into = |from: BlockId, to: BlockId| {
        matches!(function.terminator(from).kind, Kind::Jump | Kind::Branch(_) | Kind::AssemblyGoto)
            && leads_to(from, to)
    };
    let mut arranged: Vec<BlockId> = Vec::with_capacity(order.len());
    let mut waiting: Vec<BlockId> = Vec::new();
    for block in order {
        let data = &function.blocks[block.index()];
        if data.is_edge && !data.is_cold {
            waiting.push(block);
            continue;
        }
        if let Some(&last) = arranged.last() {
            let frequency = |block: BlockId| function.blocks[block.index()].frequency;
            let own = waiting.iter().rev().take(2).copied().filter(|&edge| falls_into(last, edge));
            let inline = own.max_by(|&left, &right| {
                let merit = |edge: BlockId| frequency(edge) * if falls_into(edge, block) { 4.0 } else { 1.0 };
                merit(left).total_cmp(&merit(right))
            });
            let inline = inline.filter(|&edge| {
                !falls_into(last, block) || falls_into(edge, block) || frequency(edge) > 0.7 * frequency(last)
            });
            if let Some(edge) = inline {
                waiting.remove(waiting.iter().rposition(|&each| each == edge).expect("it is waiting"));
                arranged.push(edge);
            }
            if !falls_into(inline.unwrap_or(last), block) {
                waiting.sort_by_key(|&edge| falls_into(edge, block));
                arranged.append(&mut waiting);
            }
        }
        arranged.push(block);
    }
    arranged.append(&mut waiting);
    arranged
}

/// Whether a jump to the block is better replaced by a copy of it: each computed goto then has its own prediction.
pub fn is_duplicated(function: &Function, block: BlockId) -> bool {
    let body = function.body(block);
    function.terminator(block).kind == Kind::IndirectJump
        && function.frame_start != Some(block)
        && body.len() <= LONGEST_DISPATCH
        && body.iter().all(|instruction| instruction.kind != Kind::Assembly)
}
