//! Decides whether code surely can run, with "no" for doubt.
//!
//! It is a game. We choose the way at a branch that tests an input which nothing else tests. At any other branch, which
//! constants or earlier branches may have settled, an opponent chooses, who must only leave each loop in the end.

use super::Body;
use rustc_hash::FxHashMap;
use sancc_ir::{Block, Flags, Linkage, Module, Op, Predicate, SymbolId, Type, Value};
use sancc_passes::analysis::underlying_object;

/// How many operations deep a condition is followed.
const DEPTH: u32 = 8;

/// Whether another file can call the function, its address is taken, or a call of it surely can run.
pub(super) fn can_surely_run(module: &Module, symbol: SymbolId, known: &mut FxHashMap<SymbolId, bool>) -> bool {
    if !is_local(module.symbols[symbol].linkage) {
        return module.symbols[symbol].is_emitted();
    }
    if let Some(&answer) = known.get(&symbol) {
        return answer;
    }
    known.insert(symbol, false);
    let mut is_listed = module.symbols[symbol].is_used
        || module.constructors.iter().chain(&module.destructors).any(|it| it.function == symbol);
    module.symbols.iter().for_each(|(_, other)| other.for_each_reference(|target| is_listed |= target == symbol));
    let answer = is_listed
        || module.functions.iter().any(|caller| {
            let names_it =
                |&value: &Value| caller[value].operands.iter().any(|&operand| caller[operand].op == Op::Symbol(symbol));
            let blocks: Vec<Block> =
                caller.instructions().filter(names_it).map(|value| caller[value].block).take(8).collect();
            !blocks.is_empty() && {
                let body = Body::new(caller, &module.symbols);
                blocks.iter().any(|&block| body.can_surely_reach(block, None))
                    && can_surely_run(module, caller.symbol, known)
            }
        });
    known.insert(symbol, answer);
    answer
}

fn is_local(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::Internal | Linkage::Private)
}

impl Body<'_> {
    /// The target is of interest only where `not_null` is not null.
    pub(super) fn can_surely_reach(&self, target: Block, not_null: Option<Value>) -> bool {
        let function = self.function;
        let ways = |block: Block| match self.only_successor(block).or_else(|| self.way_if_not_null(block, not_null?)) {
            Some(way) => vec![way],
            None => function[block].successors.to_vec(),
        };
        let leading_there = |is_open: &dyn Fn(Block) -> bool| {
            let (mut leads, mut work) = (function.blocks.side_table(false), vec![target]);
            leads[target] = true;
            while let Some(block) = work.pop() {
                for &earlier in &function[block].predecessors {
                    if !leads[earlier] && is_open(earlier) && ways(earlier).contains(&block) {
                        leads[earlier] = true;
                        work.push(earlier);
                    }
                }
            }
            leads
        };
        let mut wins = leading_there(&|_| true);
        let branches =
            function.layout.iter().copied().filter(|&block| wins[block] && block != target && ways(block).len() > 1);
        let (branches, mut tests): (Vec<Block>, FxHashMap<Value, u32>) = (branches.collect(), FxHashMap::default());
        for &condition in branches.iter().flat_map(|&block| function[function.terminator(block)].operands.first()) {
            self.count_sources(condition, DEPTH, &mut tests);
        }
        let is_ours = |block: Block| {
            self.counters.contains_key(&block)
                || self.tested_input(block).is_some_and(|input| tests.get(&input) == Some(&1))
        };
        let opposed: Vec<Block> = branches.into_iter().filter(|&block| !is_ours(block)).collect();
        // Each round may win the opponent just one more branch.
        for _ in 0..64 {
            let lost: Vec<Block> = opposed
                .iter()
                .copied()
                .filter(|&block| wins[block] && ways(block).iter().any(|&way| !wins[way]))
                .collect();
            if lost.is_empty() {
                return wins[function.entry()];
            }
            lost.into_iter().for_each(|block| wins[block] = false);
            wins = leading_there(&|block| wins[block]);
        }
        false
    }

    fn way_if_not_null(&self, block: Block, pointer: Value) -> Option<Block> {
        let (function, branch) = (self.function, self.function.terminator(block));
        let Op::Branch(_) = function[branch].op else { return None };
        let condition = function.operand(branch, 0);
        let Op::Compare(predicate @ (Predicate::Equal | Predicate::NotEqual)) = function[condition].op else {
            return None;
        };
        (function.operand(condition, 0) == pointer && function.is_zero(function.operand(condition, 1)))
            .then(|| function[block].successors[usize::from(predicate == Predicate::Equal)])
    }

    /// The input that a block's branch compares with constants.
    fn tested_input(&self, block: Block) -> Option<Value> {
        let (function, branch) = (self.function, self.function.terminator(block));
        let (Op::Branch(_) | Op::Switch(_)) = function[branch].op else { return None };
        let mut value = function.operand(branch, 0);
        let mut constant = u128::from(matches!(function[branch].op, Op::Switch(_)));
        if let Op::Compare(_) = function[value].op {
            constant = function.constant_bits(function.operand(value, 1))?;
            value = function.operand(value, 0);
        }
        while let Op::Cast(_) = function[value].op {
            value = function.operand(value, 0);
            // The narrower value may be unable to get past the constant, and a byte may be a `_Bool`.
            if constant >= if function[value].ty.bits() <= 8 { 1 } else { 127 } {
                return None;
            }
        }
        self.input(value, DEPTH).filter(|_| !self.is_accessed_before(value, block))
    }

    /// A pointer that has been followed is not null.
    fn is_accessed_before(&self, pointer: Value, block: Block) -> bool {
        let function = self.function;
        function[pointer].ty == Type::Pointer
            && function.instructions().any(|value| {
                matches!(function[value].op, Op::Load(_) | Op::Store(_))
                    && self.dominators.dominates(function[value].block, block)
                    && underlying_object(function, function.operand(value, 0)) == pointer
            })
    }

    /// What a value comes from, if that is outside the module: a parameter, or a function or variable of another file.
    fn input(&self, value: Value, depth: u32) -> Option<Value> {
        let function = self.function;
        match function[value].op {
            Op::Parameter(_) => (!is_local(self.symbols[function.symbol].linkage)).then_some(value),
            Op::Symbol(symbol) => (!self.symbols[symbol].is_defined()).then_some(value),
            Op::Call(_) if !function[value].flags.contains(Flags::NO_SANITIZE) => {
                self.input(function.operand(value, 0), depth.checked_sub(1)?)
            }
            Op::Load(_) => self.input(underlying_object(function, function.operand(value, 0)), depth.checked_sub(1)?),
            _ => None,
        }
    }

    /// Counts each parameter and symbol that a value is computed from.
    fn count_sources(&self, value: Value, depth: u32, counts: &mut FxHashMap<Value, u32>) {
        let (mut seen, mut level) = (Vec::new(), vec![value]);
        for _ in 0..depth {
            level.retain(|value| !seen.contains(value));
            level.truncate(256);
            seen.extend(&level);
            level = level.iter().flat_map(|&value| self.function[value].operands.iter().copied()).collect();
        }
        seen.into_iter().for_each(|source| *counts.entry(source).or_default() += 1);
    }
}
