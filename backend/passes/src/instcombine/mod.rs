//! Peephole rewriting into simpler and canonical forms, in one walk in reverse postorder.
//!
//! Operands are visited before their users, and each new instruction is combined as it is made, so one walk gets
//! close to a fixed point. Constants go to the right; constant offsets go outermost, where addressing modes take them.

mod arithmetic;
mod bytes;
mod casts;
mod comparisons;
mod floats;
mod memory;

use crate::analysis::is_speculatable;
use crate::scalar::dce;
use crate::simplify::simplify;
use crate::{Changed, Context};
use sancc_ir::*;

crate::register_pass!("instcombine", Optional, Function(run));

/// Bounds the rules applied on behalf of one instruction.
const DEPTH_LIMIT: u32 = 12;

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let pruned = context.prune(function);
    let dominators = context.dominators(function);
    let mut uses = function.use_counts();
    let mut changed = false;
    let mut instructions = Vec::new();
    for &block in dominators.reverse_postorder() {
        instructions.append(&mut function[block].instructions);
        let mut builder = Builder::new(function, block);
        let mut combiner = Combiner { builder: &mut builder, context, uses: &mut uses, depth: 0 };
        for value in instructions.drain(..) {
            combiner.builder.resolve_operands(value);
            combiner.builder.location = combiner.builder[value].location;
            changed |= combiner.visit(value);
        }
    }
    pruned.max(Changed::instructions_if(changed)).max(dce::run(function, context))
}

struct Combiner<'c, 'f> {
    builder: &'c mut Builder<'f>,
    context: &'c Context<'c>,
    /// Roughly right, and used only to judge whether a rule pays.
    uses: &'c mut EntityVec<Value, u32>,
    depth: u32,
}

impl Combiner<'_, '_> {
    /// Keeps, replaces or removes an instruction, and says whether anything changed.
    fn visit(&mut self, value: Value) -> bool {
        if self.builder[value].ty == Type::Void {
            return self.statement(value);
        }
        match self.combine(value) {
            Some(replacement) => {
                self.uses.cover(value.max(replacement), 1);
                self.uses[replacement] = (self.uses[replacement] + self.uses[value]).saturating_sub(1);
                self.builder.replace(value, replacement);
                true
            }
            None => {
                self.builder.keep(value);
                false
            }
        }
    }

    fn combine(&mut self, value: Value) -> Option<Value> {
        if self.builder[value].is_observed_division() {
            if !is_speculatable(self.builder, value) {
                return simplify(self.builder, value, self.context);
            }
            self.builder[value].flags -= Flags::OBSERVED;
        }
        let simpler = simplify(self.builder, value, self.context);
        let Instruction { op, ty, flags, liberties, .. } = self.builder[value];
        if simpler.is_some() || self.depth > DEPTH_LIMIT {
            return simpler;
        }
        match (op, &self.builder[value].operands[..]) {
            (Op::Binary(op), &[left, right]) if ty.is_integer() => self.integer_binary(op, flags, left, right),
            (Op::Binary(op), &[left, right]) if op.is_float() => self.float_binary(op, liberties, left, right),
            (Op::Compare(predicate), &[left, right]) if ty == Type::I1 => self.comparison(predicate, left, right),
            (Op::FloatCompare(_) | Op::Intrinsic(Intrinsic::FloatAbsolute) | Op::Cast(CastOp::FloatTruncate), _) => {
                self.in_single_precision(value)
            }
            (Op::Cast(op), &[source]) => self.conversion(op, source, ty),
            (Op::Select, &[condition, left, right]) => self.selection(condition, left, right),
            (Op::PointerAdd, &[base, offset]) => self.address(flags, base, offset),
            (Op::InsertLane(lane), &[rest, scalar]) if u32::from(lane) + 1 == ty.lane_count() => {
                self.splat(rest, scalar)
            }
            (Op::Intrinsic(Intrinsic::ObjectSize), &[pointer, ..]) => self.object_size(pointer),
            _ => None,
        }
    }

    /// For a scalar that goes into the last lane, if it went into each of the others in turn.
    fn splat(&mut self, mut rest: Value, scalar: Value) -> Option<Value> {
        let ty = self.type_of(rest);
        for lane in (0..ty.lane_count() as u8 - 1).rev() {
            if self.builder[rest].op != Op::InsertLane(lane) || self.builder.operand(rest, 1) != scalar {
                return None;
            }
            rest = self.builder.operand(rest, 0);
        }
        (ty.bits() == 128 && ty.lane_count() > 1)
            .then(|| self.builder.vector_of(ty, &vec![scalar; ty.lane_count() as usize]))
    }

    /// Makes an instruction, and gives it or what it combines to.
    fn make(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        self.add(Instruction { flags, ..Instruction::new(op, ty, operands) })
    }

    fn add(&mut self, instruction: Instruction) -> Value {
        let (block, location) = (self.builder.block, self.builder.location);
        let value = self.builder.values.push(Instruction { block, location, ..instruction });
        self.depth += 1;
        self.visit(value);
        self.depth -= 1;
        self.builder.resolve(value)
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.make(Op::Binary(op), self.type_of(left), Flags::empty(), &[left, right])
    }

    fn with_constant(&mut self, op: BinaryOp, left: Value, bits: u128) -> Value {
        let right = self.constant_like(left, bits);
        self.binary(op, left, right)
    }

    fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.make(Op::Compare(predicate), Type::I1, Flags::empty(), &[left, right])
    }

    fn compare_with(&mut self, predicate: Predicate, left: Value, bits: u128) -> Value {
        let right = self.constant_like(left, bits);
        self.compare(predicate, left, right)
    }

    fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        self.make(Op::Cast(op), ty, Flags::empty(), &[value])
    }

    /// Truncates, or widens by `extension`, or does nothing.
    fn resize(&mut self, extension: CastOp, value: Value, ty: Type) -> Value {
        match self.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.cast(extension, value, ty),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.cast(CastOp::Truncate, value, ty),
        }
    }

    fn not(&mut self, condition: Value) -> Value {
        self.with_constant(BinaryOp::Xor, condition, 1)
    }

    fn constant_like(&mut self, value: Value, bits: u128) -> Value {
        let ty = self.type_of(value);
        self.builder.constant(ty, bits)
    }

    fn type_of(&self, value: Value) -> Type {
        self.builder[value].ty
    }

    fn constant(&self, value: Value) -> Option<u128> {
        self.builder.constant_bits(value)
    }

    fn has_one_use(&self, value: Value) -> bool {
        self.uses.get(value).is_none_or(|&count| count <= 1)
    }

    fn as_binary(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        let Op::Binary(op) = self.builder[value].op else { return None };
        Some((op, self.builder.operand(value, 0), self.builder.operand(value, 1)))
    }

    fn as_binary_with_constant(&self, value: Value) -> Option<(BinaryOp, Value, u128)> {
        let (op, left, right) = self.as_binary(value)?;
        Some((op, left, self.constant(right)?))
    }

    fn as_cast(&self, value: Value) -> Option<(CastOp, Value)> {
        let Op::Cast(op) = self.builder[value].op else { return None };
        Some((op, self.builder.operand(value, 0)))
    }

    /// The condition that `value` is the negation of.
    fn as_not(&self, value: Value) -> Option<Value> {
        let (op, inner, bits) = self.as_binary_with_constant(value)?;
        (op == BinaryOp::Xor && bits == 1 && self.type_of(value) == Type::I1).then_some(inner)
    }
}
