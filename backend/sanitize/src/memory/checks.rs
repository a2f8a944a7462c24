//! Turns a mark into a test of a shadow, and keeps the tests few and short.

use super::propagate::{any, comparison, or};
use super::{Shadow, Shadower};
use sancc_ir::*;

const CONDENSING_DEPTH: u32 = 4;

/// The values that nothing uninitialized can flow into, such as a loop's counter.
pub fn always_clean(function: &Function) -> EntityVec<Value, bool> {
    let may_be_clean = |instruction: &Instruction| match instruction.op {
        Op::Undefined | Op::Intrinsic(Intrinsic::Unset) => false,
        Op::Parameter(index) => function.signature.parameters[index as usize].no_undefined,
        op => op.is_floating() || op.is_pure() || op == Op::Phi,
    };
    let mut is_clean: EntityVec<Value, bool> = function.values.as_slice().iter().map(may_be_clean).collect();
    let mut uses: Vec<(Value, Value)> = (function.instructions().filter(|&user| is_clean[user]))
        .flat_map(|user| function[user].operands.iter().map(move |&operand| (operand, user)))
        .collect();
    uses.sort_unstable();
    let mut pending: Vec<Value> = is_clean.keys().filter(|&value| !is_clean[value]).collect();
    while let Some(value) = pending.pop() {
        let own = uses[uses.partition_point(|each| each.0 < value)..].iter().take_while(|each| each.0 == value);
        pending.extend(own.map(|each| each.1).filter(|&user| std::mem::take(&mut is_clean[user])));
    }
    is_clean
}

/// A value that is zero just if the shadow is, without the steps that only move its bits, as an index's scaling does.
fn condensed(builder: &mut Builder, bits: Value, depth: u32) -> Value {
    if depth == 0 || !builder[bits].ty.is_integer() {
        return bits;
    }
    let (op, operands) = (builder[bits].op, builder[bits].operands.clone());
    match op {
        Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend) => condensed(builder, operands[0], depth - 1),
        Op::Binary(op @ (BinaryOp::ShiftLeft | BinaryOp::Multiply)) => {
            let count = builder.constant_bits(operands[1]).map(|number| {
                if op == BinaryOp::Multiply { number.checked_ilog2().unwrap_or(128).into() } else { number }
            });
            let is_extended = matches!(builder[operands[0]].op, Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend));
            let room = || builder[bits].ty.bits() - builder[builder.operand(operands[0], 0)].ty.bits();
            if is_extended && count.is_some_and(|count| count <= room().into()) {
                condensed(builder, operands[0], depth - 1)
            } else {
                bits
            }
        }
        Op::Binary(BinaryOp::Or) => {
            let parts = [0, 1].map(|index| condensed(builder, operands[index], depth - 1));
            if parts[..] == operands[..] {
                return bits;
            }
            let ty = std::cmp::max_by_key(builder[parts[0]].ty, builder[parts[1]].ty, |ty| ty.bits());
            let [left, right] = parts.map(|part| builder.resize(part, ty, false));
            or(builder, left, right)
        }
        _ => bits,
    }
}

impl Shadower<'_> {
    pub(super) fn check(&mut self, builder: &mut Builder, value: Value) {
        let shadow = self.shadow(builder, value);
        if builder.is_zero(shadow.bits) {
            return;
        }
        if let (Op::Compare(predicate), Type::I1, &[first, second]) =
            (builder[value].op, builder[value].ty, &builder[value].operands[..])
        {
            // A comparison's exact shadow is costly, and matters only if an operand has any poison.
            let [left, right] = [first, second].map(|operand| self.shadow(builder, operand).bits);
            let unknown = or(builder, left, right);
            let is_doubtful = any(builder, unknown);
            builder.rarely(is_doubtful, |builder| {
                let bits = comparison(builder, predicate, [first, second], unknown);
                self.warn_if_poisoned(builder, value, Shadow { bits, ..shadow });
            });
        } else {
            self.warn_if_poisoned(builder, value, shadow);
        }
        if !self.runtime.recovers {
            self.note_checked(builder, value);
        }
    }

    fn warn_if_poisoned(&self, builder: &mut Builder, value: Value, shadow: Shadow) {
        let bits = condensed(builder, shadow.bits, CONDENSING_DEPTH);
        let is_poisoned = any(builder, bits);
        match &self.hosting {
            Some(hosting) => hosting.report_if(builder, is_poisoned, value, shadow, self.runtime.recovers),
            None => self.runtime.warn.report_if(builder, is_poisoned, &[shadow.origin], self.runtime.recovers),
        }
    }

    /// An address has the poison of its base and of its offset, so those have passed along with it.
    fn note_checked(&mut self, function: &Function, mut value: Value) {
        while let Some(block) = self.checked_in.get(value).copied().filter(|_| function[value].op != Op::Undefined) {
            if block.is_some() && self.dominators.dominates(block, self.block) {
                return;
            }
            self.checked_in[value] = self.block;
            let (Op::PointerAdd, &[base, offset]) = (function[value].op, &function[value].operands[..]) else { return };
            if function[value].flags.contains(Flags::NO_SANITIZE) {
                return;
            }
            self.note_checked(function, offset);
            value = base;
        }
    }
}
