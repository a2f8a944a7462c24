//! The dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy.

use crate::*;

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Block,
    /// The position in reverse postorder.
    rank: u32,
    /// The block's subtree is `preorder[first..end]`. Both are 0 for an unreachable block.
    first: u32,
    end: u32,
}

pub struct Dominators {
    nodes: EntityVec<Block, Node>,
    reverse_postorder: Vec<Block>,
    preorder: Vec<Block>,
}

impl Dominators {
    pub fn new(function: &Function) -> Self {
        let order = function.reverse_postorder();
        let mut nodes = function.blocks.side_table(Node { rank: u32::MAX, ..Node::default() });
        for (rank, &block) in order.iter().enumerate() {
            nodes[block].rank = rank as u32;
        }
        let parents = parents_by_rank(function, &order, &nodes);

        // A parent precedes its children in reverse postorder, so two sweeps number the tree.
        let mut sizes = vec![1u32; order.len()];
        for rank in (1..order.len()).rev() {
            sizes[parents[rank] as usize] += sizes[rank];
        }
        let mut next_free = vec![1u32; order.len()];
        let mut preorder = order.clone();
        nodes[order[0]].end = sizes[0];
        for (rank, &block) in order.iter().enumerate().skip(1) {
            let parent = parents[rank] as usize;
            let first = next_free[parent];
            next_free[parent] += sizes[rank];
            next_free[rank] = first + 1;
            preorder[first as usize] = block;
            nodes[block] = Node { parent: order[parent], rank: rank as u32, first, end: first + sizes[rank] };
        }
        Self { nodes, reverse_postorder: order, preorder }
    }

    /// The immediate dominator; `NONE` for the entry.
    #[inline]
    pub fn parent(&self, block: Block) -> Block {
        self.nodes[block].parent
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].end != 0
    }

    /// A reachable block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (above, below) = (&self.nodes[above], &self.nodes[below]);
        above.first <= below.first && below.first < above.end
    }

    /// The block's position in reverse postorder.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.nodes[block].rank
    }

    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// A depth-first walk of the tree. It too puts each block after its predecessors, back edges aside.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The blocks that `block` dominates, itself first.
    pub fn subtree(&self, block: Block) -> &[Block] {
        &self.preorder[self.nodes[block].first as usize..self.nodes[block].end as usize]
    }

    pub fn common_ancestor(&self, mut left: Block, right: Block) -> Block {
        while !self.dominates(left, right) {
            left = self.parent(left);
        }
        left
    }
}

fn parents_by_rank(function: &Function, order: &[Block], nodes: &EntityVec<Block, Node>) -> Vec<u32> {
    let mut parents = vec![u32::MAX; order.len()];
    parents[0] = 0;
    // Marks the blocks known to lie under the candidate, so that a join of many paths costs their total length.
    let mut seen = vec![0u32; order.len()];
    let mut visit = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in order.iter().enumerate().skip(1) {
            visit += 1;
            let mut candidate = u32::MAX;
            for &predecessor in &function[block].predecessors {
                let mut other = nodes[predecessor].rank;
                if other == u32::MAX || parents[other as usize] == u32::MAX {
                    continue;
                }
                if candidate == u32::MAX {
                    candidate = other;
                }
                while candidate != other && seen[other as usize] != visit {
                    let deeper = if candidate > other { &mut candidate } else { &mut other };
                    seen[*deeper as usize] = visit;
                    *deeper = parents[*deeper as usize];
                }
            }
            changed |= std::mem::replace(&mut parents[rank], candidate) != candidate;
        }
    }
    parents
}

#[cfg(test)]
mod tests;
