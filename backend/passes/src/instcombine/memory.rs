//! Rules for addresses, and for the instructions that have no value: stores, copies and checks.

use super::Combiner;
use crate::analysis::bytes_left;
use crate::scalar::reports;
use sancc_ir::*;

impl Combiner<'_, '_> {
    pub(super) fn address(&mut self, flags: Flags, base: Value, offset: Value) -> Option<Value> {
        let inner =
            (self.builder[base].op == Op::PointerAdd).then(|| [0, 1].map(|index| self.builder.operand(base, index)));
        let constant_step = inner.filter(|&[_, step]| self.constant(step).is_some());
        let (root, variable, constant) = match (constant_step, self.constant(offset), self.as_binary(offset)) {
            (Some([root, step]), Some(_), _) => {
                let (sum, flags) = (self.binary(BinaryOp::Add, step, offset), flags & self.builder[base].flags);
                return Some(self.make(Op::PointerAdd, Type::Pointer, flags, &[root, sum]));
            }
            (Some([root, step]), None, _) => (root, offset, step),
            (None, None, Some((BinaryOp::Add, variable, step))) if self.constant(step).is_some() => {
                (base, variable, step)
            }
            _ => return None,
        };
        let moved = self.make(Op::PointerAdd, Type::Pointer, Flags::empty(), &[root, variable]);
        Some(self.make(Op::PointerAdd, Type::Pointer, Flags::empty(), &[moved, constant]))
    }

    /// The size, if it is known exactly by now.
    pub(super) fn object_size(&mut self, pointer: Value) -> Option<Value> {
        bytes_left(self.builder, pointer, false, self.context.symbols, 0)
            .map(|size| self.builder.constant(Type::I64, size.into()))
    }

    pub(super) fn statement(&mut self, value: Value) -> bool {
        if self.builder[value].op.is_report() {
            let is_changed = reports::settle(self.builder, value, Default::default(), self.context);
            if self.builder[value].op != Op::Removed {
                self.builder.keep(value);
            }
            return is_changed;
        }
        let instruction = &self.builder[value];
        let is_plain = !instruction.flags.intersects(Flags::VOLATILE | Flags::OBSERVED);
        let is_undefined = |operand: Value| self.builder[operand].op == Op::Undefined;
        let is_needless = match (instruction.op, &instruction.operands[..]) {
            (Op::Store(_), &[_, stored]) => {
                instruction.is_plain_access() && is_undefined(stored) && self.context.may_fold_undefined()
            }
            (Op::Check(check), &[checked]) if !check.kind.watches_memory() => {
                matches!(
                    self.builder[checked].op,
                    Op::Constant(_) | Op::PooledConstant(_) | Op::Symbol(_) | Op::Slot(_)
                )
            }
            (Op::Intrinsic(intrinsic), &[destination, source, size]) if intrinsic.is_bulk_memory() && is_plain => {
                match self.constant(size) {
                    Some(size) => {
                        size == 0 || self.as_one_store(value, intrinsic, [destination, source], size).is_some()
                    }
                    None => false,
                }
            }
            _ => false,
        };
        if is_needless {
            self.builder.remove(value)
        } else {
            self.builder.keep(value)
        }
        is_needless
    }

    fn as_one_store(
        &mut self,
        bulk: Value,
        intrinsic: Intrinsic,
        [destination, source]: [Value; 2],
        size: u128,
    ) -> Option<Value> {
        let [to, from] = self.builder[bulk].flags.bulk_alignments().map(Access::aligned);
        let ty = Type::integer(size.min(9) as u32 * 8)?;
        let stored = match intrinsic {
            Intrinsic::MemorySet => {
                self.constant(source).map(|byte| self.builder.constant(ty, u128::MAX / 255 * byte))?
            }
            _ => self.make(Op::Load(from), ty, Flags::empty(), &[source]),
        };
        Some(self.builder.store(destination, stored, to))
    }
}
