//! Global value numbering, in one walk of the dominator tree.
//!
//! An instruction is replaced by an equal one that dominates it, a comparison by what the branches above it have
//! established, and a load by the value that `load_forwarding` finds in memory.

use super::load_forwarding::Memory;
use super::reports;
use crate::analysis::{Comparison, Effects, is_non_negative_by_promises};
use crate::simplify::simplify;
use crate::{Changed, Context};
use rustc_hash::FxHashMap;
use sancc_ir::*;
use std::collections::hash_map::Entry;

crate::register_pass!("gvn", Optional, Function(run));

/// How many facts about one value are consulted.
const FACT_LIMIT: usize = 8;

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    ty: Type,
    operands: [Value; 3],
}

/// Something that holds in a block and in those that it dominates.
struct Fact {
    block: Block,
    comparison: Comparison,
    /// The fact recorded before it about the same value.
    earlier: u32,
}

struct Facts {
    all: Vec<Fact>,
    latest: EntityVec<Value, u32>,
}

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let pruned = context.prune(function);
    let dominators = context.dominators(function);
    let mut memory = Memory::new(function, context);
    let mut leaders =
        FxHashMap::<Expression, Value>::with_capacity_and_hasher(function.values.len() / 3, Default::default());
    let mut facts = Facts { all: Vec::new(), latest: function.values.side_table(u32::MAX) };
    let mut changed = false;
    let mut instructions = Vec::new();
    for &block in dominators.preorder() {
        facts.learn_from_edge_into(function, block);
        instructions.clone_from(&function[block].instructions);
        for &value in &instructions {
            if function[value].block != block {
                continue;
            }
            function.resolve_operands(value);
            changed |= facts.divide_without_signs(function, value, &dominators);
            let op = function[value].op;
            if !op.is_debug() {
                changed |= facts.substitute_constants(
                    function,
                    value,
                    &dominators,
                    context.has(sancc_ir::Attribute::NULL_POINTER_IS_VALID),
                );
            }
            if op.is_report() {
                changed |= facts.settle_report(function, value, &dominators, context);
                if matches!(function[value].op, Op::Removed) {
                    continue;
                }
            }
            let replacement = simplify(function, value, context).or_else(|| match op {
                Op::Load(_) => memory.forward(function, value),
                Op::Phi => equal_phi(function, value),
                _ => facts.decide(function, value, &dominators).or_else(|| {
                    match leaders.entry(expression(function, value, context.symbols)?) {
                        Entry::Occupied(entry) if dominators.dominates(function[*entry.get()].block, block) => {
                            let (leader, flags) = (*entry.get(), function[value].flags);
                            // What stands for an operation of the program's must get its shadow.
                            let of_both = Flags::PROMISES | Flags::NO_SANITIZE;
                            function[leader].flags =
                                function[leader].flags & (flags | !of_both) | flags & Flags::OBSERVED;
                            let liberties = function[value].liberties;
                            function[leader].liberties &= liberties;
                            Some(leader)
                        }
                        // In this order of walking, a leader that does not dominate this block will dominate no later one.
                        entry => {
                            entry.insert_entry(value);
                            None
                        }
                    }
                }),
            });
            match replacement.filter(|&replacement| function.resolve(replacement) != value) {
                Some(replacement) => {
                    function.replace(value, replacement);
                    changed = true;
                }
                None => changed |= memory.note(function, value),
            }
        }
    }
    pruned.max(Changed::instructions_if(changed))
}

fn expression(function: &Function, value: Value, symbols: &Symbols) -> Option<Expression> {
    let instruction = &function[value];
    let op = match instruction.op {
        // Each call has its own copy of the signature; the callee and the types say enough.
        Op::Call(_) if instruction.ty.bits() > 0 => {
            let effects = Effects::of(function, value, symbols);
            (effects.is_removable() && !effects.reads).then_some(Op::Call(SignatureId::NONE))?
        }
        // Once one has passed, so will the next.
        op @ Op::Intrinsic(Intrinsic::AbortOnBadPointer) => {
            let operands = [instruction.operands[0], instruction.operands[2], Value::NONE];
            return Some(Expression { op, ty: instruction.ty, operands });
        }
        op => op.is_pure().then_some(op)?,
    };
    let mut operands = [Value::NONE; 3];
    operands.get_mut(..instruction.operands.len())?.copy_from_slice(&instruction.operands);
    if op.has(Traits::COMMUTES) && operands[0] > operands[1] {
        operands.swap(0, 1);
    }
    Some(Expression { op, ty: instruction.ty, operands })
}

fn equal_phi(function: &Function, phi: Value) -> Option<Value> {
    let earlier = function[function[phi].block].instructions.iter().copied().take_while(|&other| other != phi);
    earlier
        .take(32)
        .find(|&other| matches!(function[other].op, Op::Phi) && function[other].operands == function[phi].operands)
}

impl Facts {
    fn add(&mut self, block: Block, subject: Value, comparison: Comparison) {
        self.latest.cover(subject, u32::MAX);
        let earlier = std::mem::replace(&mut self.latest[subject], self.all.len() as u32);
        self.all.push(Fact { block, comparison, earlier });
    }

    fn about<'f>(
        &'f self,
        subject: Value,
        block: Block,
        dominators: &'f Dominators,
    ) -> impl Iterator<Item = Comparison> + 'f {
        let latest = self.latest.get(subject).and_then(|&index| self.all.get(index as usize));
        let facts = std::iter::successors(latest, |fact| self.all.get(fact.earlier as usize)).take(FACT_LIMIT);
        facts.filter(move |fact| dominators.dominates(fact.block, block)).map(|fact| fact.comparison)
    }

    fn learn_from_edge_into(&mut self, function: &mut Function, block: Block) {
        let [predecessor] = function[block].predecessors[..] else { return };
        let terminator = function.terminator(predecessor);
        let (Op::Branch(_), &[first, second]) = (function[terminator].op, &function[predecessor].successors[..]) else {
            return;
        };
        let condition = function.operand(terminator, 0);
        if first != second {
            self.learn(function, block, condition, block == first);
        }
    }

    fn learn(&mut self, function: &mut Function, block: Block, condition: Value, holds: bool) {
        if function[condition].op.is_floating() {
            return;
        }
        let truth = function.boolean(holds);
        self.add(block, condition, Comparison { predicate: Predicate::Equal, left: condition, right: truth });
        if let Some(comparison) = Comparison::of(function, condition, holds) {
            self.add(block, comparison.left, comparison);
            if function.constant_bits(comparison.right).is_none() {
                self.add(block, comparison.right, comparison);
            }
        }
    }

    /// What follows a report that does not return knows that its test has passed.
    fn settle_report(
        &mut self,
        function: &mut Function,
        value: Value,
        dominators: &Dominators,
        context: &Context,
    ) -> bool {
        let (subject, block) = (function[value].operands[0], function[value].block);
        let is_not_null = function[subject].ty == Type::Pointer
            && self.about(subject, block, dominators).any(|fact| {
                fact.predicate == Predicate::NotEqual && fact.left == subject && function.is_zero(fact.right)
            });
        if function[value].op == Op::Intrinsic(Intrinsic::AbortIf) {
            self.learn(function, block, subject, false);
        }
        reports::settle(function, value, reports::Known { is_not_null, is_last_look: false }, context)
    }

    /// Replaces the operands that are known to equal a constant here.
    fn substitute_constants(
        &self,
        function: &mut Function,
        value: Value,
        dominators: &Dominators,
        null_is_valid: bool,
    ) -> bool {
        let mut changed = false;
        for index in 0..function[value].operands.len() {
            let (operand, block) = (function[value].operands[index], function[value].block);
            if self.latest.get(operand).is_none_or(|&latest| latest == u32::MAX) {
                continue;
            }
            let place = if matches!(function[value].op, Op::Phi) { function[block].predecessors[index] } else { block };
            let is_constant = |fact: &Comparison| {
                // Any address but null would lose what the pointer was derived from.
                let is_usable = |bits: u128| (bits == 0 && !null_is_valid) || function[operand].ty != Type::Pointer;
                fact.predicate == Predicate::Equal
                    && fact.left == operand
                    && function.constant_bits(fact.right).is_some_and(is_usable)
            };
            if let Some(fact) = self.about(operand, place, dominators).find(is_constant) {
                function[value].operands[index] = fact.right;
                changed = true;
            }
        }
        changed
    }

    /// Unsigned division is the cheaper, and all that BPF has before its fourth version.
    fn divide_without_signs(&self, function: &mut Function, value: Value, dominators: &Dominators) -> bool {
        let unsigned = match function[value].op {
            Op::Binary(BinaryOp::SignedDivide) => BinaryOp::UnsignedDivide,
            Op::Binary(BinaryOp::SignedRemainder) => BinaryOp::UnsignedRemainder,
            _ => return false,
        };
        let is_natural = |&operand: &Value| {
            let facts = self.about(operand, function[value].block, dominators).filter(|fact| fact.left == operand);
            facts.filter_map(|fact| fact.range(function)).any(|it| it.decides(Predicate::SignedLess, 0) == Some(false))
                || is_non_negative_by_promises(function, operand)
        };
        let applies = function[value].ty.is_integer() && function[value].operands.iter().all(is_natural);
        if applies {
            function[value].op = Op::Binary(unsigned);
        }
        applies
    }

    fn decide(&self, function: &mut Function, value: Value, dominators: &Dominators) -> Option<Value> {
        let question = Comparison::of(function, value, true)?;
        let truth = self
            .about(question.left, function[value].block, dominators)
            .find_map(|fact| fact.decides(question, function))?;
        Some(function.boolean(truth))
    }
}
