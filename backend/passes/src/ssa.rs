//! Puts one variable at a time into SSA form.
//!
//! The iterated dominance frontier of the definitions says where a phi may be needed. One is made there only when
//! a lookup reaches it, so no dead phi is ever made. Marks carry the variable's number and need no clearing.

use sancc_ir::*;

#[derive(Clone, Copy, Default)]
struct Marks {
    defined: (u32, Value),
    at_start: (u32, Value),
    needs_phi: u32,
}

pub struct SsaBuilder<'d> {
    dominators: &'d Dominators,
    frontiers: EntityVec<Block, Blocks>,
    marks: EntityVec<Block, Marks>,
    variable: u32,
    ty: Type,
    /// The current variable's phis, and how many of them have their operands.
    phis: Vec<Value>,
    filled: usize,
    /// All phis so far. They join their blocks at the end, in one step for each block.
    unplaced: Vec<Value>,
    pending: Vec<Block>,
}

impl<'d> SsaBuilder<'d> {
    /// The function must have no unreachable blocks.
    pub fn new(function: &Function, dominators: &'d Dominators) -> Self {
        let mut frontiers = function.blocks.side_table(Blocks::new());
        for &join in function.layout.iter().filter(|&&block| function[block].predecessors.len() > 1) {
            for &(mut runner) in &function[join].predecessors {
                while runner != dominators.parent(join) && frontiers[runner].last() != Some(&join) {
                    frontiers[runner].push(join);
                    runner = dominators.parent(runner);
                }
            }
        }
        let marks = function.blocks.side_table(Marks::default());
        Self {
            dominators,
            frontiers,
            marks,
            variable: 0,
            ty: Type::Void,
            phis: Vec::new(),
            filled: 0,
            unplaced: Vec::new(),
            pending: Vec::new(),
        }
    }

    /// Starts a variable, given the value that it has at the end of each block that defines it.
    pub fn begin(&mut self, ty: Type, definitions: impl IntoIterator<Item = (Block, Value)>) {
        self.unplaced.append(&mut self.phis);
        (self.variable, self.ty, self.filled) = (self.variable + 1, ty, 0);
        for (block, value) in definitions {
            self.marks[block].defined = (self.variable, value);
            self.pending.push(block);
        }
        while let Some(block) = self.pending.pop() {
            for &join in &self.frontiers[block] {
                if std::mem::replace(&mut self.marks[join].needs_phi, self.variable) != self.variable {
                    self.pending.push(join);
                }
            }
        }
    }

    pub fn value_at_start(&mut self, function: &mut Function, block: Block) -> Value {
        let value = self.look_up(function, block, true);
        while let Some(&phi) = self.phis.get(self.filled) {
            self.filled += 1;
            let join = function[phi].block;
            for index in 0..function[join].predecessors.len() {
                let predecessor = function[join].predecessors[index];
                let incoming =
                    self.definition_in(predecessor).unwrap_or_else(|| self.look_up(function, predecessor, true));
                function[phi].operands.push(incoming);
            }
        }
        value
    }

    pub fn value_at_end(&mut self, function: &mut Function, block: Block) -> Value {
        self.definition_in(block).unwrap_or_else(|| self.value_at_start(function, block))
    }

    /// As `value_at_start`, but undefined where that would take a new phi: a debug record must not change the code.
    pub fn existing_value_at_start(&mut self, function: &mut Function, block: Block) -> Value {
        self.look_up(function, block, false)
    }

    /// The phis made for the current variable.
    pub fn phis(&self) -> &[Value] {
        &self.phis
    }

    fn definition_in(&self, block: Block) -> Option<Value> {
        let (variable, value) = self.marks[block].defined;
        (variable == self.variable).then_some(value)
    }

    fn look_up(&mut self, function: &mut Function, start: Block, may_add_phi: bool) -> Value {
        let mut block = start;
        let value = loop {
            let marks = self.marks[block];
            if marks.at_start.0 == self.variable {
                break marks.at_start.1;
            }
            if marks.needs_phi == self.variable {
                if !may_add_phi {
                    return function.undefined(self.ty);
                }
                self.phis.push(function.values.push(Instruction { block, ..Instruction::new(Op::Phi, self.ty, &[]) }));
                break self.phis[self.phis.len() - 1];
            }
            let parent = self.dominators.parent(block);
            if parent.is_none() {
                break function.undefined(self.ty);
            }
            if let Some(value) = self.definition_in(parent) {
                break value;
            }
            block = parent;
        };
        let mut passed = start;
        self.marks[block].at_start = (self.variable, value);
        while passed != block {
            self.marks[passed].at_start = (self.variable, value);
            passed = self.dominators.parent(passed);
        }
        value
    }

    /// Puts the phis in their blocks, followed by `records`, which name their blocks.
    pub fn finish(mut self, function: &mut Function, records: Vec<Value>) {
        self.unplaced.extend(self.phis.into_iter().chain(records));
        self.unplaced.sort_by_key(|&value| function[value].block);
        let groups: Vec<&[Value]> =
            self.unplaced.chunk_by(|&left, &right| function[left].block == function[right].block).collect();
        for group in groups {
            let block = function[group[0]].block;
            let position = function.first_after_phis(block);
            function[block].instructions.splice(position..position, group.iter().copied());
        }
    }
}
