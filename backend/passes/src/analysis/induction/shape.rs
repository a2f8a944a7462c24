//! The shape of loop that induction is about, and which values leave loops.

use crate::Context;
use sancc_ir::{Block, Dominators, EntityVec, Function, LoopId, Loops, Op, Value};
use std::rc::Rc;

/// A loop with a preheader and one latch.
#[derive(Clone)]
pub struct SimpleLoop {
    pub loops: Rc<Loops>,
    pub dominators: Rc<Dominators>,
    pub id: LoopId,
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    /// Where the latch leaves the loop, if it does.
    pub exit: Option<Block>,
    /// The preheader's position among the header's predecessors.
    from_outside: usize,
}

impl SimpleLoop {
    pub fn new(function: &Function, id: LoopId, context: &mut Context) -> Option<Self> {
        let (loops, dominators) = (context.loops(function), context.dominators(function));
        let header = loops.all[id].header;
        let [first, second] = function[header].predecessors[..] else { return None };
        let from_outside = usize::from(loops.contains(id, first));
        let (preheader, latch) = if from_outside == 0 { (first, second) } else { (second, first) };
        if function[function.terminator(preheader)].op != Op::Jump {
            return None;
        }
        let leaving = function[latch].successors.iter().copied().find(|&each| !loops.contains(id, each));
        let exit = leaving.filter(|_| matches!(function[function.terminator(latch)].op, Op::Branch(_)));
        Some(Self { loops, dominators, id, preheader, header, latch, exit, from_outside })
    }

    /// One that holds no cycle, so that a round runs each block at most once.
    pub fn innermost(function: &Function, id: LoopId, context: &mut Context) -> Option<Self> {
        if !context.loops(function).all[id].is_innermost {
            return None;
        }
        let shape = Self::new(function, id, context)?;
        let rank = |block: Block| shape.dominators.rank(block);
        let goes_forward = |&block: &Block| function[block].predecessors.iter().all(|&from| rank(from) < rank(block));
        shape.blocks()[1..].iter().all(goes_forward).then_some(shape)
    }

    /// In reverse postorder.
    pub fn blocks(&self) -> &[Block] {
        &self.loops.all[self.id].blocks
    }

    /// All but the debug records.
    pub fn instructions<'f>(&'f self, function: &'f Function) -> impl Iterator<Item = Value> + 'f {
        let all = self.blocks().iter().flat_map(|&block| function[block].instructions.iter().copied());
        all.filter(|&value| function[value].block.is_some() && !function[value].op.is_debug())
    }

    pub fn contains(&self, block: Block) -> bool {
        self.loops.contains(self.id, block)
    }

    pub fn defines(&self, function: &Function, value: Value) -> bool {
        self.contains(function[value].block)
    }

    pub fn runs_every_round(&self, block: Block) -> bool {
        self.dominators.dominates(block, self.latch)
    }

    pub fn leaves_only_at_latch(&self, function: &Function) -> bool {
        let stays =
            |&block: &Block| block == self.latch || function[block].successors.iter().all(|&to| self.contains(to));
        self.exit.is_some() && self.blocks().iter().all(stays)
    }

    /// What a phi of the header is in the first round.
    pub fn start_of(&self, function: &Function, phi: Value) -> Value {
        function.operand(phi, self.from_outside)
    }

    pub fn set_start(&self, function: &mut Function, phi: Value, start: Value) {
        function[phi].operands[self.from_outside] = start;
    }

    /// What it will be in the next round.
    pub fn next_of(&self, function: &Function, phi: Value) -> Value {
        function.operand(phi, 1 - self.from_outside)
    }

    /// The operands for a new phi of the header.
    pub fn incoming(&self, start: Value, next: Value) -> [Value; 2] {
        if self.from_outside == 0 { [start, next] } else { [next, start] }
    }
}

pub fn values_leaving_loops(function: &Function, loops: &Loops) -> EntityVec<Value, bool> {
    let mut leaves = function.values.side_table(false);
    for user in function.instructions().filter(|&user| !function[user].op.is_debug()) {
        for operand in function[user].operands.iter().map(|&operand| function.resolve(operand)) {
            let (home, place) = (function[operand].block, function[user].block);
            if home != place && loops.of(home).is_some() && !loops.contains(loops.of(home), place) {
                leaves[operand] = true;
            }
        }
    }
    leaves
}
