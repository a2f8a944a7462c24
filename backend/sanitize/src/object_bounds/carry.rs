//! Emits the code that carries bounds beside pointers, and puts a check before each access.

use super::checks::Mode;
use super::flow::Flow;
use super::objects::{self, touched_by};
use crate::library_spans::{Moment, Spans};
use crate::rewrite::rewrite_with_prologue;
use crate::runtime::thread_local_address;
use BinaryOp::{Add, And, LogicalShiftRight, ShiftLeft, Subtract};
use rustc_hash::{FxBuildHasher, FxHashMap};
use sancc_ir::named_types::{I64, Pointer, Void};
use sancc_ir::{
    Access, Attribute, BinaryOp, Builder, CastOp, EntityVec, Flags, Function, Intrinsic, Op, Predicate, Slot, SymbolId,
    Symbols, Type, Value,
};
use sancc_options::{SanitizerOptions, Sanitizers};
use std::hash::BuildHasher;

/// A parameter's entry in the thread-local array: its bounds, and a word that says whose they are.
pub const ENTRY_SIZE: usize = 32;

/// The pointer's offset in its object; twice the object's size, and one more for a member; and its description.
type Bounds = [Value; 3];
const TYPES: [Type; 3] = [I64, I64, Pointer];

/// The middle of an object that no index leaves.
fn unknown(function: &mut Function) -> Bounds {
    [function.integer(I64, 1 << 62), function.integer(I64, -2), function.constant(Pointer, 0)]
}

pub struct Shared<'s> {
    pub flow: &'s Flow,
    pub spans: &'s Spans,
    pub descriptions: FxHashMap<(SymbolId, Value), SymbolId>,
    pub channel: SymbolId,
    pub options: &'s SanitizerOptions,
}

pub struct Carrier<'c> {
    shared: &'c Shared<'c>,
    symbols: &'c Symbols,
    carried: EntityVec<Value, [bool; 2]>,
    bounds: FxHashMap<Value, Bounds>,
    /// For a pointer variable, the slot that holds its bounds.
    twins: FxHashMap<Value, Value>,
    phis: Vec<Value>,
}

fn load(builder: &mut Builder, place: Value) -> Bounds {
    [0, 1, 2].map(|index| {
        let address = builder.offset(place, 8 * index as i64);
        let part = builder.load(TYPES[index], address, Access::aligned(8));
        builder.flagged(part, Flags::NO_SANITIZE)
    })
}

fn store(builder: &mut Builder, place: Value, parts: &[Value]) {
    for (index, &part) in (0..).zip(parts) {
        let address = builder.offset(place, 8 * index);
        let store = builder.store(address, part, Access::aligned(8));
        builder.flagged(store, Flags::NO_SANITIZE);
    }
}

fn choose(builder: &mut Builder, condition: Value, first: Bounds, second: Bounds) -> Bounds {
    builder.flagged(condition, Flags::NO_SANITIZE);
    [0, 1, 2].map(|index| builder.select(condition, first[index], second[index]))
}

/// Lowering leaves sums of `sizeof` and `offsetof` as they are.
fn constant(function: &Function, value: Value) -> Option<i64> {
    let operand = |index: usize| constant(function, function.operand(value, index));
    match function[value].op {
        Op::Binary(Add) => operand(0)?.checked_add(operand(1)?),
        Op::Binary(Subtract) => operand(0)?.checked_sub(operand(1)?),
        Op::Binary(BinaryOp::Multiply) => operand(0)?.checked_mul(operand(1)?),
        Op::Cast(CastOp::PointerToInteger | CastOp::SignExtend | CastOp::ZeroExtend) => operand(0),
        _ => function.signed_constant(value),
    }
}

/// The size of the member that an address is the very start of, and the bytes from there to the end of its record.
fn member_at(function: &Function, address: Value) -> Option<[i64; 2]> {
    let number = |index: usize| function.signed_constant(function.operand(address, index)).unwrap_or(0);
    (function[address].op == Op::Intrinsic(Intrinsic::NarrowBounds)).then(|| [number(1), number(3)])
}

impl<'c> Carrier<'c> {
    pub fn new(function: &Function, shared: &'c Shared<'c>, symbols: &'c Symbols) -> Self {
        let (bounds, twins) = Default::default();
        Self { shared, symbols, carried: shared.flow.carried_in(function), bounds, twins, phis: Vec::new() }
    }

    pub fn instrument(mut self, function: &mut Function) {
        if self.carried.as_slice().iter().all(|&parts| parts == [false; 2]) {
            return;
        }
        function.remove_unreachable_blocks();
        let order = function.reverse_postorder();
        let enter = |builder: &mut Builder| {
            self.enter(builder);
            self
        };
        let this = rewrite_with_prologue(function, &order, enter, |builder, value, this| this.visit(builder, value));
        for &phi in &this.phis {
            for incoming in function[phi].operands.clone() {
                for (own, part) in this.bounds[&phi].into_iter().zip(this.bounds_of(function, incoming)) {
                    function[own].operands.push(part);
                }
            }
        }
    }

    fn bounds_of(&self, function: &mut Function, pointer: Value) -> Bounds {
        self.bounds.get(&pointer).copied().unwrap_or_else(|| unknown(function))
    }

    fn of_object(&self, builder: &mut Builder, object: Value) -> Option<Bounds> {
        let description = *self.shared.descriptions.get(&(builder.symbol, object))?;
        let size = objects::size_of(builder, object, self.symbols);
        let extent = match builder.signed_constant(size) {
            Some(size) => builder.integer(I64, size.wrapping_mul(2)),
            None => builder.shifted(ShiftLeft, size, 1),
        };
        Some([builder.integer(I64, 0), extent, builder.symbol_address(description)])
    }

    fn entry(&self, builder: &mut Builder, index: usize) -> Value {
        let channel = thread_local_address(builder, self.shared.channel);
        builder.offset(channel, (index * ENTRY_SIZE) as i64)
    }

    /// The word that ends an entry. It does not match if the entry is for another call, or a signal handler has changed a part.
    fn seal(&self, builder: &mut Builder, callee: SymbolId, pointer: Value, [offset, extent, text]: Bounds) -> Value {
        let [pointer, text] = [pointer, text].map(|address| builder.reinterpret(address, I64));
        let salt = FxBuildHasher.hash_one(&self.symbols[callee].name) as i32 | i32::MIN | 1;
        let start = builder.binary_with_constant(BinaryOp::Xor, pointer, salt.into());
        [extent, offset, text].into_iter().fold(start, |seal, part| {
            let mixed = builder.binary_with_constant(BinaryOp::Multiply, seal, 0x61c8_8647);
            builder.binary(Add, mixed, part)
        })
    }

    fn enter(&mut self, builder: &mut Builder) {
        let unknown = unknown(builder);
        for value in self.carried.keys() {
            let [is_carried, holds_carried] = self.carried[value];
            if holds_carried {
                let twin = builder.add_slot(Slot::new(24, 8));
                store(builder, twin, &unknown);
                self.twins.insert(value, twin);
            }
            if !is_carried || !builder[value].op.is_floating() {
                continue;
            }
            let bounds = match (self.of_object(builder, value), builder[value].op) {
                (None, Op::Parameter(index)) => {
                    let entry = self.entry(builder, index as usize);
                    let (sent, last) = (load(builder, entry), builder.offset(entry, 24));
                    let wanted = self.seal(builder, builder.symbol, value, sent);
                    let (key, zero) = (builder.load(I64, last, Access::aligned(8)), builder.integer(I64, 0));
                    builder.flagged(key, Flags::NO_SANITIZE);
                    store(builder, last, &[zero]);
                    let is_meant = builder.compare(Predicate::Equal, key, wanted);
                    choose(builder, is_meant, sent, unknown)
                }
                (bounds, _) => bounds.unwrap_or(unknown),
            };
            self.bounds.insert(value, bounds);
        }
    }

    fn visit(&mut self, builder: &mut Builder, value: Value) {
        self.check_accesses(builder, value);
        self.check_library_call(builder, value, Moment::Before);
        for index in self.shared.flow.wanted_by(builder, value, self.symbols) {
            let argument = builder.operand(value, index + 1);
            if let (Some(bounds), Some(callee)) = (self.bounds.get(&argument), builder.callee(value)) {
                let (entry, key) = (self.entry(builder, index), self.seal(builder, callee, argument, *bounds));
                store(builder, entry, &[bounds[0], bounds[1], bounds[2], key]);
            }
        }
        builder.keep(value);
        self.check_library_call(builder, value, Moment::After);
        if let (Op::Store(_), &[slot, stored]) = (builder[value].op, &builder[value].operands[..])
            && let Some(&twin) = self.twins.get(&slot)
        {
            let bounds = self.bounds_of(builder, stored);
            store(builder, twin, &bounds);
        }
        if self.carried.get(value).is_some_and(|parts| parts[0]) {
            let bounds = self.derive(builder, value);
            self.bounds.insert(value, bounds);
        }
    }

    fn derive(&mut self, builder: &mut Builder, value: Value) -> Bounds {
        if let Some(bounds) = self.of_object(builder, value) {
            return bounds;
        }
        let operands = builder[value].operands.clone();
        let first @ [offset, extent, description] = self.bounds_of(builder, operands[0]);
        match builder[value].op {
            Op::PointerAdd if builder.is_zero(offset) => [operands[1], extent, description],
            Op::PointerAdd => [builder.binary(Add, offset, operands[1]), extent, description],
            Op::Phi => {
                self.phis.push(value);
                TYPES.map(|ty| builder.emit(Op::Phi, ty, &[]))
            }
            Op::Select => {
                let [first, second] = [1, 2].map(|index| self.bounds_of(builder, operands[index]));
                [0, 1, 2].map(|index| builder.select(operands[0], first[index], second[index]))
            }
            Op::Load(_) => load(builder, self.twins[&operands[0]]),
            Op::Intrinsic(Intrinsic::WidenBounds) => {
                let tag = builder.binary_with_constant(And, extent, 1);
                let (is_member, unknown) =
                    (builder.compare_with_constant(Predicate::NotEqual, tag, 0), unknown(builder));
                choose(builder, is_member, unknown, first)
            }
            _ => {
                let size = builder.signed_constant(operands[1]).unwrap_or(0);
                let member = [builder.integer(I64, 0), builder.integer(I64, 2 * size + 1), operands[2]];
                if self.shared.flow.is_surely_inside(builder, operands[0], size as u64, self.symbols) {
                    return member;
                }
                // A member that is not all within the bounds so far keeps those.
                let outer = builder.shifted(LogicalShiftRight, extent, 1);
                let (starts_inside, room) =
                    (builder.compare(Predicate::UnsignedLess, offset, outer), builder.binary(Subtract, outer, offset));
                let ends_inside = builder.compare(Predicate::UnsignedGreaterOrEqual, room, operands[1]);
                [starts_inside, ends_inside].into_iter().for_each(|test| _ = builder.flagged(test, Flags::NO_SANITIZE));
                let is_inside = builder.binary(And, starts_inside, ends_inside);
                choose(builder, is_inside, member, first)
            }
        }
    }

    fn check_accesses(&self, builder: &mut Builder, value: Value) {
        for (address, size, is_write) in touched_by(builder, value) {
            match size {
                Some(size) if self.shared.flow.is_surely_inside(builder, address, size, self.symbols) => {}
                Some(size) => {
                    let size = builder.constant(I64, size.into());
                    self.check(builder, address, size, if is_write { Mode::WRITES } else { Mode::empty() });
                }
                None => self.check_range(builder, value, [address, builder.operand(value, 2)], is_write),
            }
        }
    }

    fn check_library_call(&self, builder: &mut Builder, call: Value, moment: Moment) {
        let has_bounds = |address: Value, _| self.bounds.contains_key(&address);
        self.shared.spans.for_each(builder, (call, moment), self.symbols, has_bounds, |builder, span| {
            self.check_range(builder, call, [span.address, span.size], span.role.writes())
        });
    }

    fn name_and_arguments<'f>(&'f self, function: &'f Function, operation: Value) -> (&'f str, &'f [Value]) {
        match function[operation].op {
            Op::Intrinsic(intrinsic) => (intrinsic.keyword(), &function[operation].operands[..]),
            _ => {
                (function.callee(operation).map_or("", |id| &self.symbols[id].name), &function[operation].operands[1..])
            }
        }
    }

    fn clears(&self, function: &Function, operation: Value) -> bool {
        let (name, arguments) = self.name_and_arguments(function, operation);
        name.ends_with("bzero") || (name == "memset" && function.is_zero(arguments[1]))
    }

    /// Whether a range that starts at a member is meant to take in those after it: it is a fixed run that is cleared, or is
    /// copied between two records, or it is the whole rest of its record. The runtime judges any other that is cleared.
    fn is_run_of_members(&self, function: &Function, operation: Value, [address, size]: [Value; 2]) -> bool {
        let Some([_, rest]) = member_at(function, address) else { return false };
        let ((name, arguments), is_cleared) =
            (self.name_and_arguments(function, operation), self.clears(function, operation));
        let is_address = |&operand: &Value| function[operand].op == Op::Cast(CastOp::PointerToInteger);
        let Some(bytes) = constant(function, size) else {
            return is_cleared
                && function[size].op == Op::Binary(Subtract)
                && function[size].operands.iter().all(is_address);
        };
        let is_passed = |&pointer: &Value| member_at(function, pointer).is_some_and(|[own, _]| bytes > own);
        is_cleared || bytes == rest || (name.starts_with("mem") && arguments[..2].iter().all(is_passed))
    }

    fn check_range(
        &self,
        builder: &mut Builder,
        operation: Value,
        range @ [address, size]: [Value; 2],
        is_write: bool,
    ) {
        let is_run = self.is_run_of_members(builder, operation, range);
        let address = if is_run { builder.operand(address, 0) } else { address };
        let mut mode = if is_write { Mode::WRITES | Mode::RANGE } else { Mode::RANGE };
        mode.set(Mode::CLEARS, self.clears(builder, operation));
        self.check(builder, address, size, mode);
    }

    fn check(&self, builder: &mut Builder, address: Value, size: Value, mut mode: Mode) {
        let Some(&[offset, extent, description]) = self.bounds.get(&address) else { return };
        let options = self.shared.options;
        mode.set(Mode::RECOVERS, options.recover.contains(Sanitizers::OBJECT_BOUNDS));
        mode.set(Mode::TRAPS, options.trap.contains(Sanitizers::OBJECT_BOUNDS));
        mode.set(Mode::HAS_REDZONES, self.symbols.attributes(builder.symbol).has(Attribute::SANITIZE_ADDRESS));
        let room = match builder.constant_bits(extent) {
            Some(extent) => builder.constant(I64, extent >> 1),
            None => builder.shifted(LogicalShiftRight, extent, 1),
        };
        let mode = builder.constant(Type::I32, mode.bits().into());
        builder.intrinsic(Intrinsic::CheckBounds, Void, &[address, size, offset, room, description, mode]);
    }
}
