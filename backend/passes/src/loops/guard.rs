//! Tests before a loop, which choose between it and a faster form of it.

use super::Stream;
use crate::Context;
use crate::analysis::{Assumptions, Expander, Induction, Rounds, SimpleLoop, Sum};
use sancc_ir::{Block, Blocks, Builder, Function, Predicate, Type, Value, Weights};

/// With more rounds than this, a stream's extent could overflow.
const MOST_ROUNDS: i64 = 1 << 38;

pub struct Guard<'f> {
    /// It is in an unfinished block, which only a program that passed every test so far reaches.
    pub builder: Builder<'f>,
    pub expander: Expander,
    /// The original loop's new preheader.
    pub otherwise: Block,
    shape: SimpleLoop,
    first_new: usize,
    tested: Assumptions,
    /// The number of the last round, once it has been asked for.
    last: Value,
    is_last_moderate: bool,
}

impl<'f> Guard<'f> {
    pub fn new(function: &'f mut Function, shape: &SimpleLoop) -> Self {
        let otherwise = function.split_block(shape.preheader, function[shape.preheader].instructions.len() - 1);
        let (first_new, location) = (function.layout.len(), function[function.terminator(shape.latch)].location);
        let mut builder = Builder::new(function, shape.preheader);
        builder.location = location;
        let (expander, shape) = (Expander::new(Some(shape.clone())), shape.clone());
        Self { builder, expander, otherwise, shape, first_new, tested: 0, last: Value::NONE, is_last_moderate: false }
    }

    pub fn require(&mut self, condition: Value) {
        if self.builder.constant_bits(condition) != Some(1) {
            let next = self.builder.create_block();
            self.builder.weighted_branch(condition, next, self.otherwise, Weights { if_true: 15, if_false: 1 });
            self.builder.start_block(next);
        }
    }

    pub fn require_that(&mut self, predicate: Predicate, left: &Sum, right: &Sum) {
        let holds = self.expander.compare(&mut self.builder, predicate, left, right);
        self.require(holds);
    }

    /// Gives the number of the last round.
    pub fn require_rounds(&mut self, induction: &Induction, rounds: &Rounds, least: u64) -> Sum {
        self.last = self.expander.last_round(&mut self.builder, rounds);
        self.is_last_moderate = rounds.distance.bits < 64;
        let last = Expander::sum_of(&self.builder, self.last);
        // The count overflows only for a loop that no program lives to finish, and that then stays as it is.
        self.require_that(Predicate::UnsignedGreater, &last.offset(1), &Sum::number(64, least as i64 - 1));
        self.require_assumptions(induction, rounds.assumptions);
        last
    }

    pub fn require_assumptions(&mut self, induction: &Induction, assumptions: Assumptions) {
        for assumption in induction.assumed(assumptions & !self.tested) {
            let holds = self.expander.test(&mut self.builder, assumption, self.last);
            self.require(holds);
        }
        self.tested |= assumptions;
    }

    /// The lowest address that a stream touches, and the count of bytes from there.
    pub fn extent_of(&mut self, stream: &Stream) -> (Sum, Sum) {
        if stream.step == 0 {
            return stream.extent(&Sum::number(64, 0));
        }
        let last = Expander::sum_of(&self.builder, self.last);
        if !std::mem::replace(&mut self.is_last_moderate, true) {
            self.require_that(Predicate::UnsignedLess, &last, &Sum::number(64, MOST_ROUNDS));
        }
        stream.extent(&last)
    }

    /// Requires that two streams share no byte.
    pub fn require_apart(&mut self, first: &Stream, second: &Stream) {
        let ((start, length), (other_start, other_length)) = (self.extent_of(first), self.extent_of(second));
        // They meet just if the other's last byte lies in a window that starts here.
        let distance = other_start.plus(&other_length).offset(-1).minus(&start);
        self.require_that(Predicate::UnsignedGreaterOrEqual, &distance, &length.plus(&other_length).offset(-1));
    }

    /// Ends the current block with a jump to the loop's header, as another way in.
    pub fn enter_loop(&mut self) -> Block {
        let (block, header) = (self.builder.block, self.shape.header);
        let like = self.builder.predecessor_index(header, self.otherwise);
        self.builder.add_predecessor_like(header, block, like, |_, value| value);
        self.builder.jump(header);
        block
    }

    /// Ends the tests with a copy of the loop, and gives its blocks.
    pub fn copy_loop(mut self, context: &mut Context) -> Blocks {
        let (entering, shape) = (self.enter_loop(), self.shape.clone());
        let function = self.finish(context);
        context.duplicates.copy_loop(function, shape.blocks(), shape.latch, entering)
    }

    pub fn finish(self, context: &mut Context) -> &'f mut Function {
        let function = self.builder.function;
        function.layout.push(self.otherwise);
        function.layout[self.first_new..]
            .iter()
            .for_each(|&block| context.duplicates.place(block, self.shape.preheader));
        function
    }

    pub fn integer(&mut self, sum: &Sum) -> Value {
        self.expander.integer(&mut self.builder, sum)
    }

    pub fn of_type(&mut self, sum: &Sum, ty: Type) -> Value {
        self.expander.of_type(&mut self.builder, sum, ty)
    }
}
