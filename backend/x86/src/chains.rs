//! Orders the blocks of a profiled function so that the heaviest edges fall through (Pettis and Hansen, PLDI 1990).

use crate::arrange::{Arrangement, is_duplicated};
use crate::machine::{BlockId, Function, Kind};

/// A jump that falls through is gone, but a branch only changes sides.
const JUMP_BONUS: f32 = 1.25;
/// For each call of the function. A loop that runs less often is not worth its padding.
const LEAST_ALIGNED_FREQUENCY: f32 = 4.0;
/// The same for a block of a loop that is only jumped to, so that its padding never runs.
const LEAST_TARGET_FREQUENCY: f32 = 0.25;
/// And beside the hottest block.
const LEAST_TARGET_SHARE: f32 = 1.0 / 256.0;

/// Also chooses the blocks to align: the tops of loops, which need not be their headers any more, and the hot targets of
/// jumps, such as an interpreter's operations.
pub fn rearrange(function: &mut Function, Arrangement { order, destination }: &mut Arrangement) {
    let mut edges = Vec::new();
    for &from in order.iter() {
        let kind = function.terminator(from).kind;
        for &successor in function.successors(from).iter().filter(|_| matches!(kind, Kind::Jump | Kind::Branch(_))) {
            // An edge of a branch leads to a block that has no other way in.
            let (weight, to) = match kind {
                Kind::Jump => (JUMP_BONUS * function.blocks[from.index()].frequency, destination[successor.index()]),
                _ => (function.blocks[successor.index()].frequency, destination[successor.index()]),
            };
            edges.push((weight, from, to));
        }
    }
    edges.sort_by(|left, right| right.0.total_cmp(&left.0));

    // A chain's first and last blocks know each other.
    let mut other_end = Vec::from_iter(function.block_ids());
    let (mut next, mut is_first) = (vec![None; other_end.len()], vec![true; other_end.len()]);
    let is_cold = |block: BlockId| function.blocks[block.index()].is_cold;
    for &(_, from, to) in &edges {
        let are_ends = next[from.index()].is_none() && is_first[to.index()] && other_end[from.index()] != to;
        if are_ends && to != order[0] && is_cold(from) == is_cold(to) && !is_duplicated(function, to) {
            let (first, last) = (other_end[from.index()], other_end[to.index()]);
            (other_end[first.index()], other_end[last.index()]) = (last, first);
            (next[from.index()], is_first[to.index()]) = (Some(to), false);
        }
    }
    let firsts = order.iter().copied().filter(|block| is_first[block.index()]);
    *order = firsts.flat_map(|first| std::iter::successors(Some(first), |block| next[block.index()])).collect();

    let mut positions = vec![0; other_end.len()];
    order.iter().enumerate().for_each(|(position, block)| positions[block.index()] = position);
    function.blocks.iter_mut().for_each(|block| block.heads_inner_loop = false);
    for (weight, from, to) in edges.into_iter().filter(|edge| edge.0 >= LEAST_ALIGNED_FREQUENCY) {
        let target = &mut function.blocks[to.index()];
        target.heads_inner_loop |= positions[to.index()] <= positions[from.index()] && 2.0 * weight > target.frequency;
    }
    let shares = function.blocks.iter().map(|block| LEAST_TARGET_SHARE * block.frequency);
    let least = shares.fold(LEAST_TARGET_FREQUENCY, f32::max);
    for pair in order.windows(2) {
        let falls_in = matches!(function.terminator(pair[0]).kind, Kind::Jump | Kind::Branch(_) | Kind::AssemblyGoto)
            && function.successors(pair[0]).iter().any(|successor| destination[successor.index()] == pair[1]);
        let block = &mut function.blocks[pair[1].index()];
        block.is_hot_target = !falls_in && block.in_loop.is_some() && block.frequency >= least;
    }
}
