//! Emits the code that poisons and unpoisons a function's frame and its dynamic allocations.

use super::Runtime;
use super::frame::{Frame, GRANULE, OUT_OF_SCOPE, Runs};
use crate::rewrite::use_moved_slots;
use crate::runtime::RuntimeFunction;
use sancc_ir::*;

/// The first word of a frame's header, while its function runs and afterwards.
const LIVE_FRAME: i64 = 0x41b5_8ab3;
const RETIRED_FRAME: i64 = 0x45e0_360e;

/// A longer run of shadow bytes is filled by the runtime.
const LONGEST_INLINE_RUN: u64 = 64;

const ALLOCA_REDZONE: i64 = 32;

pub struct Stack<'s> {
    runtime: &'s Runtime,
    frame: Option<(&'s Frame, SymbolId)>,
    /// The functions that take and return a fake frame, which outlives the call and so shows use after return.
    fake_class: Option<(SymbolId, &'s [RuntimeFunction; 2])>,
    has_allocas: bool,
    /// These are set on entry: the frame, the fake frame or null, and the slot that holds the latest allocation.
    base: Value,
    fake: Value,
    latest_alloca: Value,
    moved: EntityVec<Value, Option<(u64, Value)>>,
}

impl<'s> Stack<'s> {
    pub fn new(
        function: &Function,
        frame: Option<(&'s Frame, SymbolId)>,
        runtime: &'s Runtime,
        symbols: &Symbols,
    ) -> Self {
        // After a second return from `setjmp`, the runtime may have collected the fake frame.
        let may_fake =
            |(frame, _): &(&Frame, SymbolId)| frame.alignment <= 64 && !function.calls_returns_twice(symbols);
        let fake_class =
            frame.filter(may_fake).zip(runtime.fake_frames.as_ref()).and_then(|((frame, _), (flag, classes))| {
                Some((*flag, classes.get(frame.size.max(64).next_power_of_two().ilog2() as usize - 6)?))
            });
        let has_allocas = runtime.guards_stack
            && function.instructions().any(|value| matches!(function[value].op, Op::DynamicAlloca(_)));
        let moved = EntityVec::filled(if frame.is_some() { function.values.len() } else { 0 }, None);
        Self {
            runtime,
            frame,
            fake_class,
            has_allocas,
            base: Value::NONE,
            fake: Value::NONE,
            latest_alloca: Value::NONE,
            moved,
        }
    }

    pub fn enter(mut self, builder: &mut Builder) -> Self {
        builder.flags = Flags::NO_SANITIZE;
        if self.has_allocas {
            let null = builder.constant(Type::Pointer, 0);
            self.latest_alloca = builder.add_slot(Slot::new(8, 8));
            builder.store(self.latest_alloca, null, Access::aligned(8));
        }
        if let Some((frame, description)) = self.frame {
            self.base = builder.add_slot(Slot::new(frame.size, frame.alignment));
            if let Some((flag, [take, _])) = self.fake_class {
                self.fake = take_fake_frame(builder, flag, take, frame.size);
                let is_real = builder.compare_with_constant(Predicate::Equal, self.fake, 0);
                self.base = builder.select(is_real, self.base, self.fake);
            }
            let own = builder.symbol;
            let header = [
                builder.integer(Type::I64, LIVE_FRAME),
                builder.symbol_address(description),
                builder.symbol_address(own),
            ];
            for (index, word) in (0..).zip(header) {
                let address = builder.offset(self.base, index * 8);
                builder.store(address, word, Access::aligned(8));
            }
            for local in &frame.locals {
                self.moved[local.slot] = Some((local.offset, builder.offset(self.base, local.offset as i64)));
            }
            self.write_shadow(builder, &frame.initial_shadow());
        }
        builder.flags = Flags::empty();
        self
    }

    /// Says whether the instruction is gone. If not, the caller keeps it.
    pub fn rewrite(&self, builder: &mut Builder, value: Value) -> bool {
        let op = builder[value].op;
        if let Some((frame, _)) = self.frame {
            if op.is_lifetime_marker()
                && let Ok(index) = frame.locals.binary_search_by_key(&builder[value].operands[0], |local| local.slot)
            {
                if frame.locals[index].is_scoped {
                    self.write_shadow(
                        builder,
                        &frame.locals[index].shadow(op == Op::Intrinsic(Intrinsic::LifetimeStart)),
                    );
                }
                builder.remove(value);
                return true;
            }
            use_moved_slots(builder, value, &self.moved, self.base);
        }
        match op {
            Op::DynamicAlloca(alignment) if self.has_allocas => {
                let guarded = self.guarded_alloca(builder, builder[value].operands[0], alignment);
                builder.replace(value, guarded);
                return true;
            }
            Op::Intrinsic(Intrinsic::StackRestore) => self.release_allocas(builder, builder[value].operands[0]),
            Op::Return => {
                self.release_allocas(builder, self.latest_alloca);
                self.leave(builder);
            }
            _ => {}
        }
        false
    }

    fn leave(&self, builder: &mut Builder) {
        let Some((frame, _)) = self.frame else { return };
        let retired = builder.integer(Type::I64, RETIRED_FRAME);
        builder.store(self.base, retired, Access::aligned(8));
        let cleared: Runs = frame.initial_shadow().into_iter().map(|(range, _)| (range, 0)).collect();
        let Some((_, [_, give_back])) = self.fake_class else { return self.write_shadow(builder, &cleared) };
        let [real, fake, done] = [(); 3].map(|()| builder.create_block());
        let is_real = builder.compare_with_constant(Predicate::Equal, self.fake, 0);
        builder.branch(is_real, real, fake);
        builder.start_block(fake);
        let size = builder.integer(Type::I64, frame.size as i64);
        give_back.call(builder, &[self.base, size]);
        builder.jump(done);
        builder.start_block(real);
        self.write_shadow(builder, &cleared);
        builder.jump(done);
        builder.start_block(done);
    }

    fn write_shadow(&self, builder: &mut Builder, runs: &Runs) {
        let address = builder.reinterpret(self.base, Type::I64);
        let scaled = builder.binary_with_constant(BinaryOp::LogicalShiftRight, address, GRANULE.ilog2().into());
        let shadow = builder.binary_with_constant(BinaryOp::Add, scaled, self.runtime.shadow_offset as i64);
        let shadow = builder.reinterpret(shadow, Type::Pointer);
        let mut bytes: Vec<(u64, u8)> = Vec::new();
        for (range, byte) in runs.iter().cloned() {
            if range.end - range.start > LONGEST_INLINE_RUN && matches!(byte, 0 | OUT_OF_SCOPE) {
                let arguments = [
                    builder.offset(shadow, range.start as i64),
                    builder.integer(Type::I64, (range.end - range.start) as i64),
                ];
                self.runtime.set_shadow[usize::from(byte != 0)].call(builder, &arguments);
            } else {
                bytes.extend(range.map(|position| (position, byte)));
            }
        }
        for mut stretch in bytes.chunk_by(|left, right| left.0 + 1 == right.0) {
            while let Some(&(position, _)) = stretch.first() {
                let (piece, rest) = stretch.split_at(1 << stretch.len().ilog2().min(3));
                let ty = Type::integer(piece.len() as u32 * 8).expect("a power of two bytes");
                let word =
                    builder.constant(ty, piece.iter().rev().fold(0, |word, &(_, byte)| word << 8 | u128::from(byte)));
                let target = builder.offset(shadow, position as i64);
                // To the optimizer a check reads nothing, so these must be stores that it leaves alone.
                let store = builder.store(target, word, Access::aligned(1));
                builder.flagged(store, Flags::VOLATILE | Flags::NO_SANITIZE);
                stretch = rest;
            }
        }
    }

    fn guarded_alloca(&self, builder: &mut Builder, size: Value, alignment: u32) -> Value {
        let before = ALLOCA_REDZONE.max(alignment.into());
        let padded = builder.binary_with_constant(BinaryOp::Add, size, before + 2 * ALLOCA_REDZONE - 1);
        let total = builder.binary_with_constant(BinaryOp::And, padded, -ALLOCA_REDZONE);
        let whole = builder.emit(Op::DynamicAlloca(before as u32), Type::Pointer, &[total]);
        let object = builder.offset(whole, before);
        self.runtime.poison_alloca.call(builder, &[object, size]);
        builder.store(self.latest_alloca, whole, Access::aligned(8));
        object
    }

    fn release_allocas(&self, builder: &mut Builder, up_to: Value) {
        if self.has_allocas {
            let latest = builder.load(Type::Pointer, self.latest_alloca, Access::aligned(8));
            self.runtime.unpoison_allocas.call(builder, &[latest, up_to]);
        }
    }
}

/// Gives null if fake frames are off, or none is free.
fn take_fake_frame(builder: &mut Builder, flag: SymbolId, take: &RuntimeFunction, size: u64) -> Value {
    let (before, asking, after) = (builder.block, builder.create_block(), builder.create_block());
    let flag = builder.symbol_address(flag);
    let flag = builder.load(Type::I32, flag, Access::aligned(4));
    let is_on = builder.compare_with_constant(Predicate::NotEqual, flag, 0);
    builder.branch(is_on, asking, after);
    builder.start_block(asking);
    let size = builder.integer(Type::I64, size as i64);
    let taken = take.call(builder, &[size]);
    builder.jump(after);
    builder.start_block(after);
    let null = builder.constant(Type::Pointer, 0);
    builder.phi(Type::Pointer, &[(before, null), (asking, taken)])
}
