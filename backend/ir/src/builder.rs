//! Appends instructions to a block.
//!
//! To insert in the middle of blocks, `rewrite` empties each block and offers its instructions back one by one.

use crate::*;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

pub struct Builder<'f> {
    pub function: &'f mut Function,
    pub block: Block,
    /// Given to each new instruction.
    pub location: LocationId,
    /// Given to each new instruction, as `NO_SANITIZE` is by instrumentation.
    pub flags: Flags,
}

impl Deref for Builder<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.function
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.function
    }
}

impl<'f> Builder<'f> {
    pub fn new(function: &'f mut Function, block: Block) -> Self {
        Self { function, block, location: LocationId::NONE, flags: Flags::empty() }
    }

    /// Puts a block from `create_block` next in the layout, and continues there.
    pub fn start_block(&mut self, block: Block) {
        self.function.layout.push(block);
        self.block = block;
    }

    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let (flags, block, location) = (self.flags, self.block, self.location);
        let value =
            self.function.values.push(Instruction { flags, block, location, ..Instruction::new(op, ty, operands) });
        let instructions = &mut self.function[block].instructions;
        if instructions.capacity() == 0 {
            // Most blocks then never grow.
            *instructions = Vec::with_capacity(16);
        }
        instructions.push(value);
        value
    }

    /// Appends an instruction that exists already.
    #[inline]
    pub fn keep(&mut self, value: Value) {
        self.function[value].block = self.block;
        self.function[self.block].instructions.push(value);
    }

    pub fn flagged(&mut self, value: Value, flags: Flags) -> Value {
        self.function[value].flags |= flags;
        value
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), self[left].ty, &[left, right])
    }

    pub fn binary_with_constant(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.function.integer(self.function[left].ty, right);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.emit(Op::Compare(predicate), self[left].ty.comparison_result(), &[left, right])
    }

    pub fn compare_with_constant(&mut self, predicate: Predicate, left: Value, right: i64) -> Value {
        let right = self.function.integer(self.function[left].ty, right);
        self.compare(predicate, left, right)
    }

    pub fn float_compare(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.emit(Op::FloatCompare(predicate), self[left].ty.comparison_result(), &[left, right])
    }

    /// Gives a vector of integers whose lanes are all ones where the mask's are set, and else zero.
    pub fn spread(&mut self, mask: Value, like: Type) -> Value {
        self.cast(CastOp::SignExtend, mask, like.with_integer_lanes().expect("a vector's lanes have integers' sizes"))
    }

    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        self.emit(Op::Cast(op), ty, &[value])
    }

    /// Truncates or extends an integer, unless it has the type already.
    pub fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        let from = self[value].ty;
        match self.constant_bits(value) {
            _ if from == ty => value,
            Some(bits) => self.constant(ty, if is_signed { from.signed(bits) as u128 } else { bits }),
            None if from.bits() > ty.bits() => self.cast(CastOp::Truncate, value, ty),
            None => self.cast(if is_signed { CastOp::SignExtend } else { CastOp::ZeroExtend }, value, ty),
        }
    }

    /// A constant gives a constant.
    pub fn shifted(&mut self, op: BinaryOp, value: Value, count: u32) -> Value {
        let ty = self[value].ty;
        match self.constant_bits(value) {
            _ if count == 0 => value,
            Some(bits) => self.constant(
                ty,
                match op {
                    BinaryOp::ShiftLeft => bits << count,
                    BinaryOp::LogicalShiftRight => bits >> count,
                    _ => (ty.signed(bits) >> count) as u128,
                },
            ),
            None => self.binary_with_constant(op, value, count.into()),
        }
    }

    /// Keeps the low `width` bits, and extends them.
    pub fn narrowed(&mut self, value: Value, width: u32, is_signed: bool) -> Value {
        let ty = self[value].ty;
        if width >= ty.bits() {
            return value;
        }
        if is_signed {
            let raised = self.shifted(BinaryOp::ShiftLeft, value, ty.bits() - width);
            return self.shifted(BinaryOp::ArithmeticShiftRight, raised, ty.bits() - width);
        }
        let mask = u128::MAX >> (128 - width);
        let constant = self.constant_bits(value);
        let operand = self.constant(ty, constant.unwrap_or(mask) & mask);
        if constant.is_some() { operand } else { self.binary(BinaryOp::And, value, operand) }
    }

    /// Gives the same bits another type of the same size.
    pub fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        match (self[value].ty, ty) {
            (from, to) if from == to => value,
            (Type::Pointer, _) => {
                let integer = self.cast(CastOp::PointerToInteger, value, Type::I64);
                self.reinterpret(integer, ty)
            }
            (_, Type::Pointer) => {
                let integer = self.reinterpret(value, Type::I64);
                self.cast(CastOp::IntegerToPointer, integer, ty)
            }
            _ => self.cast(CastOp::Bitcast, value, ty),
        }
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let op = if self[condition].ty.is_mask() { Op::Blend } else { Op::Select };
        self.emit(op, self[if_true].ty, &[condition, if_true, if_false])
    }

    pub fn pointer_add(&mut self, pointer: Value, offset: Value) -> Value {
        self.emit(Op::PointerAdd, Type::Pointer, &[pointer, offset])
    }

    /// A pointer so many bytes further on.
    pub fn offset(&mut self, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let offset = self.integer(Type::I64, bytes);
        self.pointer_add(pointer, offset)
    }

    pub fn load(&mut self, ty: Type, address: Value, access: Access) -> Value {
        self.emit(Op::Load(access), ty, &[address])
    }

    pub fn store(&mut self, address: Value, value: Value, access: Access) -> Value {
        self.emit(Op::Store(access), Type::Void, &[address, value])
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic), ty, operands)
    }

    pub fn copy_memory(&mut self, destination: Value, source: Value, size: u64) -> Value {
        let size = self.constant(Type::I64, size.into());
        self.intrinsic(Intrinsic::MemoryCopy, Type::Void, &[destination, source, size])
    }

    pub fn fill_memory(&mut self, destination: Value, byte: u8, size: u64) -> Value {
        let operands = [destination, self.constant(Type::I8, byte.into()), self.constant(Type::I64, size.into())];
        self.intrinsic(Intrinsic::MemorySet, Type::Void, &operands)
    }

    pub fn call(&mut self, signature: &Arc<Signature>, callee: Value, arguments: &[Value]) -> Value {
        let id = self.add_signature(signature);
        let call = self.emit(Op::Call(id), signature.result_type(), &[callee]);
        self[call].operands.extend(arguments.iter().copied());
        call
    }

    pub fn extract(&mut self, tuple: Value, index: usize) -> Value {
        self.emit(Op::Extract(index as u32), self.tuple_types(tuple)[index], &[tuple])
    }

    /// Starts the current block with a phi. Every edge into the block must exist by now.
    pub fn phi(&mut self, ty: Type, incoming: &[(Block, Value)]) -> Value {
        let value_from = |predecessor: &Block| {
            incoming.iter().find(|(block, _)| block == predecessor).expect("a value for each edge").1
        };
        let operands: Operands = self[self.block].predecessors.iter().map(value_from).collect();
        self.function.add_phi(self.block, ty, &operands)
    }

    /// Ends the block. If a successor has phis already, the caller gives each its new last operand.
    pub fn terminate(&mut self, op: Op, operands: &[Value], successors: &[Block]) -> Value {
        let block = self.block;
        for &successor in successors {
            let predecessors = &mut self.function[successor].predecessors;
            if predecessors.last() != Some(&block) {
                predecessors.push(block);
            }
        }
        self.function[block].successors = Blocks::from_slice(successors);
        self.emit(op, Type::Void, operands)
    }

    pub fn jump(&mut self, target: Block) -> Value {
        self.terminate(Op::Jump, &[], &[target])
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Value {
        self.weighted_branch(condition, if_true, if_false, Weights::UNKNOWN)
    }

    pub fn weighted_branch(&mut self, condition: Value, if_true: Block, if_false: Block, weights: Weights) -> Value {
        self.terminate(Op::Branch(weights), &[condition], &[if_true, if_false])
    }

    pub fn switch(&mut self, value: Value, default: Block, cases: &[(u64, Block)]) -> Value {
        let id = self.function.cases.push(cases.iter().map(|case| case.0).collect::<Vec<_>>().into());
        let successors: Vec<Block> = std::iter::once(default).chain(cases.iter().map(|case| case.1)).collect();
        self.terminate(Op::Switch(id), &[value], &successors)
    }

    pub fn ret(&mut self, results: &[Value]) -> Value {
        self.terminate(Op::Return, results, &[])
    }

    pub fn unreachable(&mut self) -> Value {
        self.terminate(Op::Unreachable, &[], &[])
    }

    /// Runs what `body` emits only if `condition` holds, which is rare. The body may end in `Unreachable`.
    pub fn rarely(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let (taken, next) = (self.create_block(), self.create_block());
        self.weighted_branch(condition, taken, next, Weights::UNLIKELY);
        self.start_block(taken);
        body(self);
        if !self.is_terminated(self.block) {
            self.jump(next);
        }
        self.start_block(next);
    }
}

impl Function {
    /// Rebuilds every block. `visit` gets each instruction with the builder just before it, and must `keep`,
    /// `replace` or `remove` it. It may emit more, even new blocks, but not before a phi or after a terminator.
    pub fn rewrite(&mut self, visit: impl FnMut(&mut Builder, Value)) {
        let order = self.layout.clone();
        self.rewrite_blocks(&order, visit);
    }

    /// As `rewrite`, for the given blocks in the given order.
    pub fn rewrite_blocks(&mut self, order: &[Block], mut visit: impl FnMut(&mut Builder, Value)) {
        let mut offshoots = Vec::new();
        for &block in order {
            let instructions = std::mem::take(&mut self[block].instructions);
            self[block].instructions.reserve(instructions.len());
            let successors = std::mem::take(&mut self[block].successors);
            let first_new = self.layout.len();
            let mut builder = Builder::new(self, block);
            for value in instructions {
                if builder[value].block == block {
                    builder.location = builder[value].location;
                    visit(&mut builder, value);
                }
            }
            let last = builder.block;
            self[last].successors = successors;
            if last != block {
                for successor in self.distinct_successors(last) {
                    self.rename_predecessor(successor, block, last);
                }
                offshoots.extend(self.layout[first_new..].iter().map(|&new| (new, block)));
            }
        }
        if !offshoots.is_empty() {
            self.place_blocks(&offshoots);
        }
        self.commit();
    }
}
