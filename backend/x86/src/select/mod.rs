//! Instruction selection, for every optimization level.
//!
//! Blocks and instructions are visited backward. An instruction without effects is selected only if something
//! already selected asked for its register, so whatever all its users fold (an address, a comparison, a load)
//! costs nothing. Constants and addresses are made afresh at each use.
//!
//! An integer narrower than its register has arbitrary upper bits, unless `Facts::is_zero_extended` says otherwise;
//! an `i1` is a byte that is 0 or 1. An `i128` has two registers. An `x86_fp80` lives in a stack slot of its own.

mod address;
mod assembly;
mod assignment;
mod blocks;
mod build;
mod call;
mod condition;
mod facts;
mod float;
mod integer;
mod intrinsic;
mod memory;
mod records;
mod report;
mod restrictions;
mod target;
mod values;
mod vector;
mod wide;
mod x87;

pub use assignment::Assignment;
pub use vector::has_vector_form;

use crate::machine::{self, *};
use crate::prepare::{Goals, Order};
use address::Address;
use build::{Part, Source};
use facts::Facts;
use iced_x86::{Code, OpKind};
use regalloc2::{Operand, PReg, RegClass, VReg};
use rustc_hash::FxHashMap;
use sancc_codegen::prepare::find_lifetimes;
use sancc_ir::{
    self as ir, Attribute, BinaryOp, Bits, CastOp, EntityVec, Flags, Intrinsic, LocationId, Op, Predicate, Type, Value,
};
use sancc_mc::{Label, LocalLabel, Modifier, Target};
use sancc_options::{Abi, CodeFlags, Features};
use sancc_support::{Error, Place, Result};

const NO_REGISTER: u32 = u32::MAX;

struct Selector<'a> {
    module: &'a ir::Module,
    source: &'a ir::Function,
    order: &'a Order,
    goals: Goals,
    attributes: &'a ir::Attributes,
    facts: Facts,
    machine: machine::Function,
    /// Each value's first virtual register, once something has asked for it.
    registers: EntityVec<Value, u32>,
    /// For each virtual register, another that it turned out to be.
    aliases: Vec<u32>,
    /// Where the incoming arguments are.
    incoming: Assignment,
    x87_slots: FxHashMap<u32, u32>,
    constants: FxHashMap<Box<[u8]>, Label>,
    /// For each mask that an instruction gives, the register for masks that it is left in.
    predicates: FxHashMap<Value, VReg>,
    /// Sixteen bytes for moving between register files.
    scratch_slot: Option<u32>,
    /// An assembly statement that names `%rbp`.
    frame_pointer_user: Option<Value>,
    /// The instruction being selected, at whose position all that it folds is computed.
    current: Value,
    location: LocationId,
    error: Option<Error>,
}

pub fn select(module: &ir::Module, source: &ir::Function, order: &Order, goals: Goals) -> Result<machine::Function> {
    let attributes = module.symbols.attributes(source.symbol);
    let facts = Facts::new(source, &module.symbols, order, goals);
    let mut selector = Selector {
        module,
        source,
        order,
        goals,
        attributes,
        machine: machine::Function {
            instructions: Vec::with_capacity(facts.instruction_count + facts.instruction_count / 2),
            operands: Vec::with_capacity(facts.instruction_count * 2),
            needs_frame_pointer: attributes.has(Attribute::FRAME_POINTER) || facts.moves_stack_pointer,
            moves_stack_pointer: facts.moves_stack_pointer,
            returning_twice: facts.returning_twice.iter().copied().map(sancc_mc::target_of).collect(),
            roles: Roles::of(&source.signature, !attributes.code.has(CodeFlags::NO_SSE)),
            preserved_vector_size: match source.signature.abi {
                Abi::PreserveAll if goals.features.contains(Features::AVX) => 32,
                _ => 16,
            },
            realigns_stack: restrictions::must_realign(source, attributes),
            stack_alignment: attributes.code.stack_alignment.map_or(16, |size| size.max(16).into()),
            is_seen_at_exit: attributes.has(Attribute::SEEN_AT_EXIT),
            // In other optimized code, a dead value may be all that is left of a variable that is still in scope.
            clears_dead_values: attributes.has(Attribute::SEEN_AT_EXIT)
                || (attributes.has(Attribute::OPTIMIZE_NONE)
                    && attributes.has(Attribute::SANITIZE_ADDRESS | Attribute::SANITIZE_HWADDRESS)),
            is_protected: is_protected(source, attributes, &facts),
            vector_size: facts.vector_size,
            has_long_masks: goals.features.contains(Features::AVX512BW),
            slots: vec![machine::Slot::default(); source.slots.len()],
            ..machine::Function::default()
        },
        registers: source.values.side_table(NO_REGISTER),
        aliases: Vec::with_capacity(facts.instruction_count * 2),
        facts,
        incoming: Assignment::new(&source.signature.parameters, source.signature.abi),
        x87_slots: FxHashMap::default(),
        constants: FxHashMap::default(),
        predicates: FxHashMap::default(),
        scratch_slot: None,
        frame_pointer_user: None,
        current: Value::NONE,
        location: LocationId::NONE,
        error: None,
    };
    // `mcount` finds its caller's caller by the frame pointer.
    selector.machine.needs_frame_pointer |= attributes.code.has(CodeFlags::CALLS_MCOUNT);
    selector.select_blocks();
    selector.check_registers();
    if let Some(statement) = selector.frame_pointer_user
        && selector.machine.needs_frame_pointer
    {
        selector
            .refuse_assembly(statement, "an assembly statement uses %rbp, which holds the frame pointer here".into());
    }
    if goals.optimize && selector.facts.returning_twice.is_empty() {
        let slots = &mut selector.machine.slots;
        if slots.iter().filter(|slot| slot.size > 0).count() > 1 {
            find_lifetimes(source, order, |slot, lifetime| slots[slot.0 as usize].lifetime = Some(lifetime));
        }
    }
    selector.error.map_or(Ok(selector.machine), Err)
}

/// Whether the function gets a stack canary.
fn is_protected(source: &ir::Function, attributes: &ir::Attributes, facts: &Facts) -> bool {
    const SMALLEST_BUFFER: u64 = 8;
    let slots = source.slots.as_slice();
    match () {
        _ if attributes.has(Attribute::NAKED) => false,
        _ if attributes.has(Attribute::STACK_PROTECTOR_ALL) => true,
        _ if attributes.has(Attribute::STACK_PROTECTOR_STRONG) => {
            facts.moves_stack_pointer || slots.iter().any(|slot| slot.holds_array) || facts::leaks_a_slot(source)
        }
        _ if attributes.has(Attribute::STACK_PROTECTOR) => {
            facts.moves_stack_pointer || slots.iter().any(|slot| slot.holds_array && slot.size >= SMALLEST_BUFFER)
        }
        _ => false,
    }
}

impl<'a> Selector<'a> {
    #[inline]
    fn get(&self, value: Value) -> &'a ir::Instruction {
        &self.source[value]
    }

    #[inline]
    fn ty(&self, value: Value) -> Type {
        self.source[value].ty
    }

    /// The operands of `value`, if it is this binary operation.
    #[inline]
    fn as_binary(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        let instruction = self.get(value);
        matches!(instruction.op, Op::Binary(found) if found == op)
            .then(|| (instruction.operands[0], instruction.operands[1]))
    }

    /// That of the instruction in hand, if debug information knows it.
    fn place(&self) -> Option<Place> {
        sancc_codegen::place_of(self.module, self.source, self.location)
    }

    /// Refuses the instruction in hand.
    #[cold]
    fn fail(&mut self, error: impl Into<Error>) {
        let place = self.place();
        self.error.get_or_insert(error.into().at(place));
    }

    /// Selects an instruction that is neither a phi nor a terminator.
    #[inline]
    fn select_instruction(&mut self, value: Value) {
        let instruction = self.get(value);
        let (ty, operands) = (instruction.ty, &instruction.operands[..]);
        let is_needed = self.registers[value] != NO_REGISTER;
        match instruction.op {
            Op::Store(access) => self.store(instruction, access),
            Op::Load(_) if is_needed || !instruction.is_plain_access() => self.load(value),
            Op::Call(_) => self.call(value, false),
            Op::Check(check) => self.check(check, operands[0], operands.get(1).copied()),
            Op::Strict(op) => self.strict(value, op),
            Op::Intrinsic(intrinsic) if is_needed || !intrinsic.is_pure() => self.intrinsic(value, intrinsic),
            Op::AtomicUpdate(op, _) => self.atomic_update(value, op),
            Op::CompareExchange(..) => self.compare_exchange(value),
            Op::Fence(ir::Ordering::SequentiallyConsistent, false) => self.emit(Code::Mfence, &[]),
            Op::DynamicAlloca(alignment) => self.dynamic_alloca(value, alignment),
            Op::Assembly(id) => self.assembly(value, id, &[]),
            Op::Target(op)
                if is_needed
                    || instruction.op.has(ir::Traits::OBSERVABLE)
                    || instruction.flags.contains(ir::Flags::VOLATILE) =>
            {
                self.target_operation(value, op)
            }
            Op::DebugAddress(variable)
                if self.source.record_offset(value) == 0 && self.locate_variable(variable, operands[0]) => {}
            Op::DebugAddress(_) | Op::DebugValue(_) if self.goals.optimize => {
                let start = self.machine.operands.len();
                self.push(
                    start,
                    Instruction { kind: Kind::Record, ..Instruction::new(Code::INVALID, &[]) }.with(value.0.into()),
                );
            }
            _ if !is_needed && !instruction.is_observed_division() => {}
            Op::Cast(op) => self.cast(value, op, operands[0]),
            Op::Select => self.select(value),
            Op::Binary(_) | Op::FloatNegate if ty == Type::F80 => self.x87_arithmetic(value),
            Op::Binary(op) if ty == Type::I128 => {
                let pair = self.wide_binary(op, operands[0], operands[1]);
                self.define_pair(value, pair);
            }
            op => {
                let result = match op {
                    Op::Binary(op) if op.is_float() => self.float_binary(op, operands[0], operands[1]),
                    Op::FloatNegate => self.change_sign(Code::Xorps_xmm_xmmm128, operands[0], false),
                    Op::ExtractLane(lane) => self.extract_lane(operands[0], lane),
                    _ if ty.is_vector() => self.vector_operation(value),
                    Op::Binary(op) => self.integer_binary(value, op),
                    Op::PointerAdd => self.add(value),
                    Op::Compare(_) | Op::FloatCompare(_) => self.boolean(value),
                    _ => unreachable!("{op:?} is not selected on its own"),
                };
                self.define(value, result);
            }
        }
    }

    fn cast(&mut self, value: Value, op: CastOp, operand: Value) {
        let (from, to) = (self.ty(operand), self.ty(value));
        let is_signed = op == CastOp::SignExtend;
        let result = match op {
            CastOp::ZeroExtend | CastOp::SignExtend if to == Type::I128 => {
                let pair = self.widen(operand, is_signed);
                return self.define_pair(value, pair);
            }
            CastOp::ZeroExtend | CastOp::SignExtend => self.extended(operand, is_signed, Size::of(to).widened()),
            CastOp::Truncate if to == Type::I1 => {
                let operand = self.register(operand);
                self.arithmetic(&codes::AND, Size::Long, operand, Source::Immediate(1))
            }
            CastOp::Truncate | CastOp::PointerToInteger | CastOp::IntegerToPointer => self.register(operand),
            CastOp::Bitcast => return self.bitcast(value, operand),
            _ if [from, to].contains(&Type::F128) || [from, to].contains(&Type::I128) => {
                return self.convert_by_call(value, op, operand);
            }
            _ if from == Type::F80 || to == Type::F80 => return self.x87_convert(value, op, operand),
            _ => self.convert(op, operand, to),
        };
        self.define(value, result);
    }
}
