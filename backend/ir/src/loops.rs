//! Natural loops and how they nest. A cycle with several entries is not a loop.

use crate::*;

pub struct Loop {
    pub header: Block,
    pub parent: LoopId,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// In reverse postorder, those of inner loops included.
    pub blocks: Vec<Block>,
    pub is_innermost: bool,
}

pub struct Loops {
    /// An inner loop precedes the loops around it.
    pub all: EntityVec<LoopId, Loop>,
    innermost: EntityVec<Block, LoopId>,
}

impl Loops {
    pub fn new(function: &Function, dominators: &Dominators) -> Self {
        let mut all = EntityVec::<LoopId, Loop>::default();
        let mut innermost = function.blocks.side_table(LoopId::NONE);
        let mut pending = Vec::new();
        for &header in dominators.reverse_postorder().iter().rev() {
            let entering = |block: Block| {
                let predecessors = function[block].predecessors.iter().copied();
                predecessors.filter(move |&each| dominators.is_reachable(each) && dominators.dominates(header, each))
            };
            pending.extend(entering(header));
            if pending.is_empty() {
                continue;
            }
            let id = all.push(Loop { header, parent: LoopId::NONE, depth: 1, blocks: Vec::new(), is_innermost: true });
            innermost[header] = id;
            while let Some(block) = pending.pop() {
                let mut inner = innermost[block];
                if inner.is_none() {
                    innermost[block] = id;
                    pending.extend(entering(block));
                    continue;
                }
                while all[inner].parent.is_some() {
                    inner = all[inner].parent;
                }
                if inner != id {
                    all[inner].parent = id;
                    all[id].is_innermost = false;
                    pending.extend(entering(all[inner].header));
                }
            }
        }
        for id in all.keys().rev() {
            if all[id].parent.is_some() {
                all[id].depth = all[all[id].parent].depth + 1;
            }
        }
        for &block in dominators.reverse_postorder() {
            let mut id = innermost[block];
            while id.is_some() {
                all[id].blocks.push(block);
                id = all[id].parent;
            }
        }
        Self { all, innermost }
    }

    /// The innermost loop around a block, or `NONE`.
    #[inline]
    pub fn of(&self, block: Block) -> LoopId {
        self.innermost.get(block).copied().unwrap_or_default()
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.all.get(self.of(block)).map_or(0, |around| around.depth)
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.all.get(self.of(block)).is_some_and(|around| around.header == block)
    }

    #[inline]
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        let mut around = self.of(block);
        while around < id {
            around = self.all[around].parent;
        }
        around == id
    }
}
