//! Simplifies the control-flow graph: folds decided branches, merges straight lines, bypasses empty blocks, and
//! joins the two halves of a range test.

use super::range_tests;
use crate::{Changed, Context, records};
use sancc_ir::*;

crate::register_pass!("simplifycfg", Optional, Function(run));

const ROUND_LIMIT: usize = 8;

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    if context.has(Attribute::NO_SIMPLIFY_CFG) {
        return Changed::Nothing;
    }
    let mut changed = end_at_calls_that_never_return(function, context.symbols);
    let mut simplifier = Simplifier { absorbed_by: function.blocks.side_table(Block::NONE), use_counts: None };
    for _ in 0..ROUND_LIMIT {
        let mut progress = false;
        for position in 0..function.layout.len() {
            progress |= fold_terminator(function, function.layout[position]);
        }
        progress |= function.remove_unreachable_blocks();
        simplifier.use_counts = None;
        for position in 0..function.layout.len() {
            let block = function.layout[position];
            if simplifier.absorbed_by[block].is_none() {
                progress |= simplifier.absorb_successors(function, block);
                progress |= simplifier.bypass(function, block) || range_tests::join(function, block, context);
            }
        }
        function.layout.retain(|&block| simplifier.absorbed_by[block].is_none());
        for label in function.labels.as_mut_slice() {
            while let Some(&heir) = simplifier.absorbed_by.get(*label).filter(|heir| heir.is_some()) {
                *label = heir;
            }
        }
        changed |= progress;
        if !progress {
            break;
        }
    }
    Changed::control_flow_if(changed)
}

fn end_at_calls_that_never_return(function: &mut Function, symbols: &Symbols) -> bool {
    let mut changed = false;
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let never_returns = |&value: &Value| function.callee_attributes(value, symbols).contains(Attribute::NO_RETURN);
        let Some(index) = function[block].instructions.iter().position(never_returns) else { continue };
        let rest = function[block].instructions[index + 1..].to_vec();
        // UBSan reports a call that returns against its promise.
        let is_reported = matches!(function[function.terminator(block)].op, Op::Unreachable)
            && rest.iter().any(|&value| function[value].flags.contains(Flags::NO_SANITIZE));
        if !matches!(function[rest[0]].op, Op::Unreachable)
            && !is_reported
            && function.required_tail_call(block) != Some(function[block].instructions[index])
        {
            rest[..rest.len() - 1].iter().for_each(|&value| function.remove(value));
            function.keep_only_successor(block, None);
            changed = true;
        }
    }
    changed
}

/// The first instruction that does anything.
fn first_real(function: &Function, block: Block) -> Value {
    let is_real = |&value: &Value| {
        !matches!(
            function[value].op,
            Op::Phi | Op::DebugAddress(_) | Op::DebugValue(_) | Op::Removed | Op::ReplacedBy(_)
        )
    };
    function[block].instructions.iter().copied().find(is_real).expect("a block has a terminator")
}

fn fold_terminator(function: &mut Function, block: Block) -> bool {
    let terminator = function.terminator(block);
    let op = function[terminator].op;
    if !matches!(op, Op::Branch(_) | Op::Switch(_) | Op::IndirectJump(_)) {
        return false;
    }
    let (tested, successors) = (function.operand(terminator, 0), &function[block].successors);
    let decided = match (function.constant_bits(tested), function[tested].op) {
        (Some(bits), _) => successor_for(function, block, bits),
        (_, Op::LabelAddress(label)) => Some(function.labels[label]).filter(|target| successors.contains(target)),
        _ if matches!(op, Op::IndirectJump(_)) => None,
        _ => {
            let mut possible = successors
                .iter()
                .copied()
                .filter(|&each| !matches!(function[first_real(function, each)].op, Op::Unreachable));
            let first = possible.next().unwrap_or(successors[0]);
            possible.all(|other| other == first).then_some(first)
        }
    };
    if decided.is_some() {
        function.keep_only_successor(block, decided);
        return true;
    }
    let Op::Switch(cases) = op else { return matches!(op, Op::Branch(_)) && drop_negation(function, block, tested) };
    let default = successors[0];
    if successors.len() > 2 && !successors[1..].contains(&default) {
        return false;
    }
    let Cases { values, weights } = &function.cases[cases];
    let kept = || (1..successors.len()).filter(|&index| successors[index] != default);
    let dropped = weights.iter().zip(successors).filter(|edge| *edge.1 == default);
    let of_default = dropped.map(|edge| *edge.0).reduce(u32::saturating_add);
    let weights: Vec<u32> =
        of_default.into_iter().chain(kept().filter_map(|index| weights.get(index).copied())).collect();
    let (values, targets): (Vec<u64>, Blocks) = kept().map(|index| (values[index - 1], successors[index])).unzip();
    if let [only] = values[..] {
        let operands = [tested, function.constant(function[tested].ty, only.into())];
        let test = Instruction {
            location: function[terminator].location,
            ..Instruction::new(Op::Compare(Predicate::Equal), Type::I1, &operands)
        };
        function[terminator].operands[0] = function.insert_before_terminator(block, test);
        let weight = |index: usize| weights.get(index).copied().unwrap_or(0);
        function[terminator].op = Op::Branch(Weights { if_true: weight(1), if_false: weight(0) });
        function[block].successors = Blocks::from_slice(&[targets[0], default]);
    } else {
        // Copies of the switch may share the old table.
        function[terminator].op = Op::Switch(function.cases.push(Cases { values, weights }));
        function[block].successors = std::iter::once(default).chain(targets).collect();
    }
    true
}

/// Turns a branch on `!x` into one on `x`.
fn drop_negation(function: &mut Function, block: Block, condition: Value) -> bool {
    if function[condition].op != Op::Binary(BinaryOp::Xor)
        || function.constant_bits(function.operand(condition, 1)) != Some(1)
    {
        return false;
    }
    let branch = function.terminator(block);
    function[branch].operands[0] = function.operand(condition, 0);
    function[branch].op = Op::Branch(function.edge_weights(block, 1));
    function[block].successors.swap(0, 1);
    true
}

/// Where a branch or a switch goes when what it tests has this value.
pub fn successor_for(function: &Function, block: Block, bits: u128) -> Option<Block> {
    let index = match function[function.terminator(block)].op {
        Op::Branch(_) => usize::from(bits == 0),
        Op::Switch(cases) => {
            function.cases[cases].values.iter().position(|&case| bits == case.into()).map_or(0, |index| index + 1)
        }
        _ => return None,
    };
    Some(function[block].successors[index])
}

struct Simplifier {
    /// For a block that is gone, the one that stands for it.
    absorbed_by: EntityVec<Block, Block>,
    /// Counted once a round, when first needed.
    use_counts: Option<EntityVec<Value, u32>>,
}

impl Simplifier {
    /// Marks a value that has gained uses since they were counted.
    fn forget_count(&mut self, value: Value) {
        if let Some(counts) = &mut self.use_counts {
            counts.cover(value, u32::MAX);
            counts[value] = u32::MAX;
        }
    }

    fn absorb_successors(&mut self, function: &mut Function, block: Block) -> bool {
        let mut changed = false;
        while matches!(function[function.terminator(block)].op, Op::Jump) {
            let next = function[block].successors[0];
            if function[next].predecessors.len() != 1 || next == block {
                break;
            }
            let jump = function[block].instructions.pop().expect("the jump is there");
            function.remove(jump);
            function[block].successors.clear();
            function.move_successors(next, block);
            for value in std::mem::take(&mut function[next]).instructions {
                if matches!(function[value].op, Op::Phi) {
                    match function.operand(value, 0) {
                        only if only == value => function.remove(value),
                        only => {
                            self.forget_count(only);
                            function.replace(value, only);
                        }
                    }
                } else if function[value].block == next {
                    function[value].block = block;
                    function[block].instructions.push(value);
                }
            }
            self.absorbed_by[next] = block;
            changed = true;
        }
        changed
    }

    /// Leads the predecessors of a block that only jumps straight to its target.
    fn bypass(&mut self, function: &mut Function, block: Block) -> bool {
        if !matches!(function[first_real(function, block)].op, Op::Jump) || function[block].predecessors.is_empty() {
            return false;
        }
        let target = function[block].successors[0];
        let has_phis = function.phis(block).next().is_some();
        if target == block || (has_phis && !self.phis_only_feed(function, block, target)) {
            return false;
        }
        let like = function.predecessor_index(target, block);
        let through = |function: &Function, value: Value, index: usize| {
            if function[value].block == block { function.operand(value, index) } else { value }
        };
        let can_bypass = |function: &Function, from: Block, index: usize| {
            let agrees = || {
                let direct = function.predecessor_index(target, from);
                function
                    .phis(target)
                    .all(|phi| function.operand(phi, direct) == through(function, function.operand(phi, like), index))
            };
            function.can_redirect_from(from) && (!function[from].successors.contains(&target) || agrees())
        };
        // Going through a large switch for each of its cases would be quadratic.
        let is_wide = |&from: &Block| function[from].successors.len() > 1024;
        if function[block].predecessors.iter().any(is_wide) {
            return false;
        }
        let mut changed = false;
        for index in (0..function[block].predecessors.len()).rev() {
            let from = function[block].predecessors[index];
            if can_bypass(function, from, index) {
                if !function[from].successors.contains(&target) {
                    function.add_predecessor_like(target, from, like, |function, value| {
                        let incoming = through(function, value, index);
                        self.forget_count(incoming);
                        incoming
                    });
                }
                function.rename_successor(from, block, target);
                function.remove_predecessor(block, from);
                changed = true;
            }
        }
        if changed {
            records::bypass(function, block, target);
        }
        if function[block].predecessors.is_empty() {
            function.remove_predecessor(target, block);
            for value in std::mem::take(&mut function[block]).instructions {
                match function[value].op {
                    _ if function[value].block != block => {}
                    // It holds wherever it stands.
                    Op::DebugAddress(_) => function.move_before_terminator(value, function.entry()),
                    _ => function.remove(value),
                }
            }
            self.absorbed_by[block] = target;
        }
        changed
    }

    /// Whether the block's phis are used only by the target's, on the edge between the two.
    fn phis_only_feed(&mut self, function: &Function, block: Block, target: Block) -> bool {
        let counts = self.use_counts.get_or_insert_with(|| {
            let mut counts = function.values.side_table(0);
            for value in function.instructions().filter(|&value| !function[value].op.is_debug()) {
                function[value].operands.iter().for_each(|&operand| counts[function.resolve(operand)] += 1);
            }
            counts
        });
        let like = function.predecessor_index(target, block);
        let only_feeds = |phi: Value| {
            counts[phi] as usize == function.phis(target).filter(|&user| function.operand(user, like) == phi).count()
        };
        function.phis(block).all(only_feeds)
    }
}
