//! The dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy.

use crate::{Block, EntityVec, Function};
use smallvec::SmallVec;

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
        let mut tree = Self { nodes, preorder: order.clone(), reverse_postorder: order };
        let mut search = Search::new(tree.preorder.len());
        search.sweep(function, &tree);
        tree.number(&mut search);
        // One sweep is enough unless some loop has a second entry.
        if !search.back_edges.iter().all(|&(from, to)| tree.dominates(to, from)) {
            while search.sweep(function, &tree) {}
            tree.number(&mut search);
        }
        tree
    }

    /// A parent precedes its children in reverse postorder, so two sweeps number the tree.
    fn number(&mut self, search: &mut Search) {
        let (order, entries) = (&self.reverse_postorder, &mut search.entries[..]);
        entries.iter_mut().for_each(|entry| entry.size = 1);
        for rank in (1..entries.len()).rev() {
            entries[entries[rank].parent as usize].size += entries[rank].size;
        }
        (self.nodes[order[0]].end, entries[0].next_free) = (entries[0].size, 1);
        for (rank, &block) in order.iter().enumerate().skip(1) {
            let Entry { parent, size, .. } = entries[rank];
            let first = entries[parent as usize].next_free;
            entries[parent as usize].next_free += size;
            entries[rank].next_free = first + 1;
            self.preorder[first as usize] = block;
            self.nodes[block] = Node { parent: order[parent as usize], rank: rank as u32, first, end: first + size };
        }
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

/// What the search knows of a block. Blocks go by their ranks.
#[derive(Clone, Copy, Default)]
struct Entry {
    parent: u32,
    /// Marks the blocks known to lie under the candidate, so that a join of many paths costs their total length.
    seen: u32,
    size: u32,
    next_free: u32,
}

struct Search {
    entries: Vec<Entry>,
    visit: u32,
    /// The edges that the first sweep met before it knew their sources.
    back_edges: SmallVec<[(Block, Block); 8]>,
}

impl Search {
    fn new(count: usize) -> Self {
        let mut entries = vec![Entry { parent: u32::MAX, ..Entry::default() }; count];
        entries[0].parent = 0;
        Self { entries, visit: 0, back_edges: SmallVec::new() }
    }

    /// Says whether any parent changed.
    fn sweep(&mut self, function: &Function, tree: &Dominators) -> bool {
        let (entries, mut changed) = (&mut self.entries[..], false);
        for (rank, &block) in tree.reverse_postorder.iter().enumerate().skip(1) {
            self.visit += 1;
            let mut candidate = u32::MAX;
            for &predecessor in &function[block].predecessors {
                let mut other = tree.rank(predecessor);
                let Some(entry) = entries.get(other as usize) else { continue };
                if entry.parent == u32::MAX {
                    self.back_edges.push((predecessor, block));
                    continue;
                }
                if candidate == u32::MAX {
                    candidate = other;
                }
                while candidate != other && entries[other as usize].seen != self.visit {
                    let deeper = if candidate > other { &mut candidate } else { &mut other };
                    entries[*deeper as usize].seen = self.visit;
                    *deeper = entries[*deeper as usize].parent;
                }
            }
            changed |= std::mem::replace(&mut entries[rank].parent, candidate) != candidate;
        }
        changed
    }
}

#[cfg(test)]
mod tests;
