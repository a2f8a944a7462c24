//! Copies blocks for some of their predecessors: the one mechanism behind threading, rotation and unrolling.
//!
//! A copied instruction becomes one of several definitions of a variable. Its uses elsewhere stay as they are
//! until the pass ends; the manager then repairs them all in one sweep.

use crate::ssa::SsaBuilder;
use rustc_hash::FxHashMap;
use sancc_ir::*;
use smallvec::SmallVec;

#[derive(Default)]
pub struct Duplicates {
    /// Each copy, with the instruction that it descends from.
    originals: FxHashMap<Value, Value>,
    /// Each new block, with the block that it is to follow in the layout.
    placements: Vec<(Block, Block)>,
}

/// Whether a block may be copied. One that an indirect jump leaves would multiply that jump's edges.
pub fn can_duplicate(function: &Function, block: Block, symbols: &Symbols) -> bool {
    let may_define_label =
        |&value: &Value| matches!(function[value].op, Op::Assembly(id) if !function.assemblies[id].is_pure());
    can_duplicate_on_request(function, block, symbols) && !function[block].instructions.iter().any(may_define_label)
}

/// Whoever asks for copies of an assembly statement has seen to its labels.
pub fn can_duplicate_on_request(function: &Function, block: Block, symbols: &Symbols) -> bool {
    function[block].instructions.iter().all(|&value| match function[value].op {
        Op::IndirectJump(_) | Op::AssemblyGoto(_) => false,
        Op::Call(_) => {
            !function.callee(value).is_some_and(|callee| symbols.attributes(callee).has(Attribute::RETURNS_TWICE))
        }
        _ => true,
    })
}

/// Leads the edge from `latch` to `header` to a copy of the header instead.
pub fn close_loop(function: &mut Function, header: Block, copy: Block, latch: Block) {
    let index = function.predecessor_index(header, latch);
    for (phi, twin) in function.phis(header).zip(function.phis(copy)).collect::<Vec<_>>() {
        let incoming = function[phi].operands[index];
        function[twin].operands.push(incoming);
    }
    function[copy].predecessors.push(latch);
    function.remove_predecessor(header, latch);
    function.rename_successor(latch, header, copy);
}

impl Duplicates {
    pub fn is_empty(&self) -> bool {
        self.placements.is_empty()
    }

    /// Copies a region that is entered only at its first block, and leads `entering` to the copy. Edges back to
    /// the first block, like those that leave the region, keep their targets. Gives the copies in order.
    pub fn copy_region(&mut self, function: &mut Function, region: &[Block], entering: &[Block]) -> Blocks {
        let head = region[0];
        let copies: Blocks = region.iter().map(|_| function.add_block()).collect();
        let copy_of_block = |block: Block| region.iter().position(|&each| each == block).map(|index| copies[index]);
        let mut copy_of = FxHashMap::<Value, Value>::default();
        for (&block, &copy) in region.iter().zip(&copies) {
            self.placements.push((copy, entering[0]));
            for value in function[block].instructions.clone() {
                if function[value].block != block {
                    continue;
                }
                let twin = function.values.push(Instruction { block: copy, ..function[value].clone() });
                function[copy].instructions.push(twin);
                copy_of.insert(value, twin);
                if function[value].ty.bits() > 0 {
                    self.originals.insert(twin, self.originals.get(&value).copied().unwrap_or(value));
                }
            }
        }
        let translate = |value: Value| copy_of.get(&value).copied().unwrap_or(value);
        let entering_indices: SmallVec<[usize; 4]> =
            entering.iter().map(|&block| function.predecessor_index(head, block)).collect();
        for (&block, &copy) in region.iter().zip(&copies) {
            for value in function[copy].instructions.clone() {
                let old = std::mem::take(&mut function[value].operands);
                function[value].operands = match function[value].op {
                    Op::Phi if block == head => entering_indices.iter().map(|&index| old[index]).collect(),
                    _ => old.into_iter().map(translate).collect(),
                };
            }
            function[copy].predecessors = if block == head {
                Blocks::from_slice(entering)
            } else {
                function[block].predecessors.iter().filter_map(|&each| copy_of_block(each)).collect()
            };
            let inner_copy = |successor: Block| copy_of_block(successor).filter(|_| successor != head);
            function[copy].successors =
                function[block].successors.iter().map(|&each| inner_copy(each).unwrap_or(each)).collect();
            for successor in function.distinct_successors(block).into_iter().filter(|&each| inner_copy(each).is_none())
            {
                let like = function.predecessor_index(successor, block);
                function.add_predecessor_like(successor, copy, like, |_, value| translate(value));
            }
        }
        for &block in entering {
            function.remove_predecessor(head, block);
            function.rename_successor(block, head, copies[0]);
        }
        copies
    }

    /// Copies a loop whole, for one of its header's predecessors.
    pub fn copy_loop(&mut self, function: &mut Function, blocks: &[Block], latch: Block, entering: Block) -> Blocks {
        let copies = self.copy_region(function, blocks, &[entering]);
        let position = blocks.iter().position(|&block| block == latch).expect("the latch is in the loop");
        close_loop(function, blocks[0], copies[0], copies[position]);
        copies
    }

    /// Says that past `block`, which has one predecessor, the uses of `original` mean `value`.
    pub fn define(&mut self, function: &mut Function, original: Value, block: Block, value: Value) {
        let definition = function.add_phi(block, function[original].ty, &[value]);
        self.originals.insert(definition, original);
    }

    /// Moves a new block up in the layout, once the pass has ended.
    pub fn place(&mut self, block: Block, after: Block) {
        self.placements.push((block, after));
    }

    pub fn repair_uses(self, function: &mut Function, dominators: &Dominators) {
        function.place_blocks(&self.placements);
        let mut variable_of = function.values.side_table(Value::NONE);
        let mut definitions: Vec<(Value, Value)> = Vec::new();
        for (&copy, &original) in &self.originals {
            if std::mem::replace(&mut variable_of[original], original).is_none() {
                definitions.push((original, original));
            }
            variable_of[copy] = original;
            definitions.push((original, copy));
        }
        definitions.retain(|&(_, value)| function[value].block.is_some());
        definitions.sort_unstable();

        let mut uses = Vec::new();
        for user in function.instructions() {
            let instruction = &function[user];
            for (index, &operand) in instruction.operands.iter().enumerate() {
                if variable_of[operand].is_some()
                    && (instruction.op == Op::Phi || function[operand].block != instruction.block)
                {
                    uses.push((variable_of[operand], instruction.op.is_debug(), user, index));
                }
            }
        }
        uses.sort_unstable();
        let mut ssa = SsaBuilder::new(function, dominators);
        for uses in uses.chunk_by(|left, right| left.0 == right.0) {
            let variable = uses[0].0;
            let own = definitions[definitions.partition_point(|entry| entry.0 < variable)..]
                .iter()
                .take_while(|entry| entry.0 == variable);
            ssa.begin(function[variable].ty, own.map(|&(_, value)| (function[value].block, value)));
            for &(_, is_debug, user, index) in uses {
                let block = function[user].block;
                function[user].operands[index] = match function[user].op {
                    Op::Phi => ssa.value_at_end(function, function[block].predecessors[index]),
                    _ if is_debug => ssa.existing_value_at_start(function, block),
                    _ => ssa.value_at_start(function, block),
                };
            }
        }
        ssa.finish(function, Vec::new());

        // A block that is left with one way in needs no phis, and the next pass should not have to see through them.
        let lone = function.layout.iter().filter(|&&block| function[block].predecessors.len() == 1);
        for phi in lone.flat_map(|&block| function.phis(block)).collect::<Vec<_>>() {
            function.replace(phi, function[phi].operands[0]);
        }
    }
}
