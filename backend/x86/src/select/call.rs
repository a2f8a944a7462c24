//! Calls, parameters, results and `va_start`.

use super::assignment::{LARGEST_ARGUMENT_AREA, Location};
use super::*;
use sancc_ir::{Parameter, Passing};
use sancc_options::Abi;
use smallvec::SmallVec;
use std::borrow::Cow;

const SAVE_AREA_SIZE: u64 = 8 * INTEGER_ARGUMENTS.len() as u64 + 16 * VECTOR_ARGUMENT_COUNT as u64;

#[derive(Clone, Copy)]
pub enum Argument {
    Value(Value),
    Register(VReg, Type),
}

#[derive(Clone, Copy)]
enum Callee {
    Direct(Target),
    Indirect(VReg),
}

struct CallType<'s> {
    parameters: &'s [Parameter],
    /// Those that are wanted.
    results: &'s [Parameter],
    is_variadic: bool,
    abi: Abi,
    /// The registers of all its results, if the convention is not the usual one.
    returned: Mask,
}

/// What goes in registers at a call or a return.
struct Transfer {
    operands: SmallVec<[Operand; 8]>,
    first_setup: usize,
}

impl Selector<'_> {
    fn start_transfer(&self) -> Transfer {
        Transfer { operands: SmallVec::new(), first_setup: self.machine.setup_instructions.len() }
    }

    /// An instruction at which another function takes over, or has. It is marked as `upper_halves` expects.
    #[inline]
    fn crossing(&self, kind: Kind, sent: &[Parameter], received: &[Parameter]) -> Instruction {
        let mut instruction = Instruction { kind, ..Instruction::new(Code::INVALID, &[]) };
        if self.machine.vector_size > 16 {
            let [sends, receives] = [sent, received].map(|all| all.iter().any(|each| each.ty.bits() > 128));
            let must_keep = sends || (kind == Kind::Return && self.source.signature.abi == Abi::PreserveAll);
            if !must_keep {
                instruction.code = Code::VEX_Vzeroupper;
            }
            if sends || receives {
                instruction.arguments[1] = machine::Argument::Register(machine::vector(0), Size::Vector256);
            }
        }
        instruction
    }

    fn set_up(&mut self, instruction: Instruction, register: PReg) {
        self.machine.setup_instructions.push(Instruction {
            clobbers: mask(register),
            location: self.location,
            ..instruction
        });
    }

    /// The value as `passing` has it extended.
    fn passed(&mut self, value: Value, passing: Passing) -> VReg {
        match passing {
            Passing::SignExtended | Passing::ZeroExtended => {
                self.extended(value, passing == Passing::SignExtended, Size::Long)
            }
            _ => self.register(value),
        }
    }

    fn transfer(&mut self, transfer: &mut Transfer, value: Value, passing: Passing, register: PReg) {
        let instruction = self.get(value);
        let destination = |size: Size| machine::Argument::Register(register, size);
        let direct = match instruction.op {
            _ if register.class() != RegClass::Int => None,
            Op::Constant(bits) if passing == Passing::SignExtended && instruction.ty.bits() < 32 => {
                Some(Instruction::constant(destination, (instruction.ty.signed(bits.0.into()) as u32).into()))
            }
            Op::Constant(Bits(bits)) => Some(Instruction::constant(destination, bits)),
            _ if instruction.ty == Type::Pointer => self.fixed_address(value, destination),
            _ => None,
        };
        match direct {
            Some(instruction) => self.set_up(instruction, register),
            None => transfer.operands.push(Operand::reg_fixed_use(self.passed(value, passing), register)),
        }
    }

    fn finish_transfer(&mut self, transfer: Transfer, instruction: Instruction) {
        let start = self.machine.operands.len();
        self.machine.operands.extend_from_slice(&transfer.operands);
        self.machine.setups.push(Span::new(transfer.first_setup, self.machine.setup_instructions.len()));
        self.push(start, instruction.with(self.machine.setups.len() as i64 - 1));
    }

    fn pass_on_stack(&mut self, argument: Argument, parameter: &Parameter, offset: u64) {
        let address = Address::fixed(Memory::based(RSP, offset as i32));
        match (argument, parameter.passing) {
            (Argument::Register(register, ty), _) => self.store_register(ty, address, register),
            (Argument::Value(value), Passing::ByValue { size, .. }) => {
                let source = self.address(value);
                self.copy_bytes(address, source, size);
            }
            (Argument::Value(value), Passing::SignExtended | Passing::ZeroExtended) if parameter.ty.bits() < 32 => {
                let extended = self.passed(value, parameter.passing);
                self.store_register(Type::I32, address, extended);
            }
            (Argument::Value(value), _) => self.store_value(address, value),
        }
    }

    /// Gives the results that come back in registers; the caller pops any others.
    fn emit_call(
        &mut self,
        kind: Kind,
        callee: Callee,
        CallType { parameters, results, is_variadic, abi, returned }: CallType,
        arguments: impl Iterator<Item = Argument> + Clone,
    ) -> [VReg; 2] {
        self.check_convention(parameters, abi);
        let assignment = Assignment::new(parameters, abi);
        if assignment.stack_size >= LARGEST_ARGUMENT_AREA {
            self.fail("the arguments of a call take more than 1 GiB");
        }
        self.machine.outgoing_size = self.machine.outgoing_size.max(assignment.stack_size);
        self.machine.outgoing_alignment = self.machine.outgoing_alignment.max(assignment.stack_alignment);
        self.machine.needs_frame_pointer |= assignment.stack_alignment > 16;
        self.machine.makes_calls |= kind == Kind::Call || assignment.stack_size > 0;
        let placed = arguments.zip(parameters).zip(assignment.locations.iter().copied());
        for ((argument, parameter), location) in placed.clone() {
            if let Location::Stack(offset) = location {
                self.pass_on_stack(argument, parameter, offset);
            }
        }
        // A jump's arguments go where the caller's are, which they may be made from: so not until all are ready.
        if kind == Kind::TailCall && assignment.stack_size > 0 {
            if self.machine.realigns_stack {
                self.fail("a tail call with arguments on the stack is not supported where the stack is realigned");
            }
            self.copy_bytes(
                Address::anchored(Anchor::Incoming),
                Address::fixed(Memory::based(RSP, 0)),
                assignment.stack_size,
            );
        }
        let mut transfer = self.start_transfer();
        let mut instruction = self.crossing(kind, parameters, results);
        let spare = if abi == Abi::PreserveNone { R10 } else { R11 };
        if abi == Abi::PreserveNone {
            instruction.arguments[2] = machine::Argument::Register(spare, Size::Quad);
        }
        match callee {
            Callee::Direct(target) => instruction.memory.anchor = Anchor::Target(target, Modifier::Plt),
            Callee::Indirect(address) => {
                transfer
                    .operands
                    .push(Operand::reg_fixed_use(address, if is_variadic || abi != Abi::Usual { spare } else { RAX }));
                instruction.arguments[0] = machine::Argument::Operand(0, Size::Quad);
            }
        }
        for ((argument, parameter), location) in placed {
            match (argument, location) {
                (Argument::Value(value), Location::Register(register)) => {
                    self.transfer(&mut transfer, value, parameter.passing, register)
                }
                (Argument::Value(value), Location::Pair(registers)) => {
                    let halves = self.pair(value).into_iter().zip(registers);
                    transfer.operands.extend(halves.map(|(half, register)| Operand::reg_fixed_use(half, register)));
                }
                (Argument::Register(input, _), Location::Register(register)) => {
                    transfer.operands.push(Operand::reg_fixed_use(input, register))
                }
                _ => {}
            }
        }
        if is_variadic && abi == Abi::Microsoft {
            // The callee may look for a float in either kind of register.
            for index in 0..transfer.operands.len() {
                let operand = transfer.operands[index];
                if let (regalloc2::OperandConstraint::FixedReg(register), RegClass::Float) =
                    (operand.constraint(), operand.class())
                {
                    let bits = self.produce(Code::Movq_rm64_xmm, Size::Quad, Part::Use(operand.vreg(), Size::Vector));
                    transfer.operands.push(Operand::reg_fixed_use(bits, MICROSOFT_ARGUMENTS[register.hw_enc()]));
                }
            }
        } else if is_variadic {
            self.set_up(
                Instruction::constant(|size| machine::Argument::Register(RAX, size), assignment.vectors as u64),
                RAX,
            );
        }
        if kind == Kind::Call && abi != Abi::Usual {
            let set_up =
                self.machine.setup_instructions[transfer.first_setup..].iter().fold(0, |all, each| all | each.clobbers);
            instruction.clobbers = changed_by_call(abi, self.machine.vector_size) | set_up | returned;
        } else if kind == Kind::Call {
            instruction.clobbers = CALLER_SAVED;
        }
        let mut returned = [VReg::invalid(); 2];
        if kind == Kind::Call {
            for (result, register) in returned.iter_mut().zip(result_registers(results)) {
                let Some(register) = register else { continue };
                *result = self.fresh(register.class());
                transfer.operands.push(Operand::reg_fixed_def(*result, register));
                instruction.clobbers &= !mask(register);
            }
        }
        self.finish_transfer(transfer, instruction);
        returned
    }

    pub(super) fn call(&mut self, value: Value, is_tail: bool) {
        let instruction = self.get(value);
        let Op::Call(signature) = instruction.op else { return };
        let signature = &self.source.signatures[signature];
        let (parameters, abi) = (&signature.parameters[..], signature.abi);
        // The dynamic linker's lazy binding would overwrite an argument in `r11`.
        let must_be_bound = abi == Abi::PreserveNone && Assignment::new(parameters, abi).taken & mask(R11) != 0;
        let callee = match self.get(instruction.operands[0]).op {
            Op::Symbol(symbol) if !must_be_bound || crate::binds_locally(self.module, &self.module.symbols[symbol]) => {
                Callee::Direct(sancc_mc::target_of(symbol))
            }
            _ => Callee::Indirect(self.register(instruction.operands[0])),
        };
        let has_x87_result = signature.results.iter().any(|result| result.ty == Type::F80);
        let is_wanted = !is_tail && (self.registers[value] != NO_REGISTER || has_x87_result);
        let results = if is_wanted { &signature.results[..] } else { &[] };
        let arguments = instruction.operands[1..].iter().map(|&argument| Argument::Value(argument));
        let kind = if is_tail { Kind::TailCall } else { Kind::Call };
        let returned = if abi == Abi::Usual { 0 } else { results_of(signature) };
        let returned = self.emit_call(
            kind,
            callee,
            CallType { parameters, results, is_variadic: signature.variadic_from.is_some(), abi, returned },
            arguments,
        );
        for (index, result) in results.iter().enumerate() {
            let number = self.register_number(value) + 2 * index;
            if result.ty == Type::F80 {
                let home = self.x87_slot(number);
                self.emit(Code::Fstp_m80fp, &[Part::Memory(home)]);
            } else {
                self.aliases[number] = returned[index].vreg() as u32;
            }
        }
    }

    pub(super) fn call_runtime(&mut self, name: &'static str, arguments: &[Value], result: Type) -> [VReg; 2] {
        let arguments: SmallVec<[Argument; 3]> = arguments.iter().copied().map(Argument::Value).collect();
        self.call_runtime_with(name.into(), &arguments, result)
    }

    pub(super) fn call_runtime_with(
        &mut self,
        name: Cow<'static, str>,
        arguments: &[Argument],
        result: Type,
    ) -> [VReg; 2] {
        let parameter = |argument: &Argument| match *argument {
            Argument::Value(value) if self.ty(value) == Type::I8 => {
                Parameter { passing: Passing::ZeroExtended, ..Parameter::direct(Type::I8) }
            }
            Argument::Value(value) => Parameter::direct(self.ty(value)),
            Argument::Register(_, ty) => Parameter::direct(ty),
        };
        let parameters: SmallVec<[Parameter; 3]> = arguments.iter().map(parameter).collect();
        let results = match result {
            Type::Void => &[][..],
            Type::I128 => &[Parameter::direct(Type::I64); 2],
            _ => &[Parameter::direct(result)],
        };
        let callee = Callee::Direct(self.machine.named(name));
        let ty = CallType { parameters: &parameters, results, is_variadic: false, abi: Abi::Usual, returned: 0 };
        self.emit_call(Kind::Call, callee, ty, arguments.iter().copied())
    }

    /// The position of a call that can be a jump, in place of the rest of the block.
    pub(super) fn tail_call_in(&self, block: ir::Block) -> Option<usize> {
        let source = self.source;
        if let Some(call) = source.required_tail_call(block) {
            return source[block].instructions.iter().rposition(|&value| value == call);
        }
        if !self.goals.optimize || source[block].successors.len() > 1 {
            return None;
        }
        let matters = |&value: &Value| !source[value].op.is_debug() && !source[value].op.is_lifetime_marker();
        let (&terminator, body) = source[block].instructions.split_last()?;
        let position = body.iter().rposition(matters)?;
        let call = body[position];
        let Op::Call(signature) = source[call].op else { return None };
        let returned = source[terminator].operands.first().copied();
        let signature = &source.signatures[signature];
        let has_struct_return = |parameters: &[Parameter]| {
            parameters.first().is_some_and(|first| matches!(first.passing, Passing::StructReturn { .. }))
        };
        let gives_same_result = match (&source.signature.results[..], &signature.results[..]) {
            ([], results) => results.iter().all(|result| result.ty != Type::F80),
            ([own], [other]) => {
                returned == Some(call) && (own.passing == Passing::Direct || own.passing == other.passing)
            }
            _ => false,
        };
        let is_allowed = source[terminator].op == Op::Return
            && source[call].flags.contains(Flags::TAIL)
            && gives_same_result
            && !has_struct_return(&source.signature.parameters)
            && !self.attributes.has(Attribute::NO_TAIL_CALLS)
            && !self.machine.realigns_stack
            && self.attributes.code.zeroing.is_none()
            && !self.machine.is_protected
            && self.facts.returning_twice.is_empty()
            && signature.abi == source.signature.abi
            && matches!(signature.abi, Abi::Usual | Abi::PreserveNone)
            && Assignment::new(&signature.parameters, signature.abi).stack_size == 0;
        is_allowed.then_some(position)
    }

    pub(super) fn return_values(&mut self, values: &[Value]) {
        let signature = &self.source.signature;
        for &value in values.iter().rev() {
            if self.ty(value) == Type::F80 {
                self.x87_push(value);
            }
        }
        let mut transfer = self.start_transfer();
        for ((&value, result), register) in
            values.iter().zip(&signature.results).zip(result_registers(&signature.results))
        {
            if let Some(register) = register.filter(|_| self.get(value).op != Op::Undefined) {
                self.transfer(&mut transfer, value, result.passing, register);
            }
        }
        if let (Some(Parameter { passing: Passing::StructReturn { .. }, .. }), []) =
            (signature.parameters.first(), values)
        {
            self.transfer(&mut transfer, self.source.parameter(0), Passing::Direct, RAX);
        }
        self.finish_transfer(transfer, self.crossing(Kind::Return, &signature.results, &[]));
    }

    pub(super) fn incoming_stack(&self, index: usize) -> Memory {
        let Location::Stack(offset) = self.incoming.locations[index] else { unreachable!("it is on the stack") };
        Memory::anchored(Anchor::Incoming, offset as i32)
    }

    /// Where the object is that a by-value parameter points to.
    pub(super) fn incoming_object(&self, index: usize) -> Option<Memory> {
        matches!(self.source.signature.parameters[index].passing, Passing::ByValue { .. })
            .then(|| self.incoming_stack(index))
    }

    pub(super) fn receive_parameters(&mut self) {
        if self.incoming.stack_size >= LARGEST_ARGUMENT_AREA {
            self.fail("the parameters take more than 1 GiB");
        }
        self.check_convention(&self.source.signature.parameters, self.source.signature.abi);
        self.location = LocationId::NONE;
        let start = self.machine.operands.len();
        let mut on_stack = Vec::new();
        for index in 0..self.incoming.locations.len() {
            let value = self.source.parameter(index);
            match self.incoming.locations[index] {
                _ if self.registers[value] == NO_REGISTER => {}
                Location::Register(register) => {
                    let parameter = self.register(value);
                    self.machine.operands.push(Operand::reg_fixed_def(parameter, register));
                }
                Location::Pair(registers) => {
                    let halves = self.pair(value).into_iter().zip(registers);
                    self.machine.operands.extend(halves.map(|(half, register)| Operand::reg_fixed_def(half, register)));
                }
                Location::Stack(_) => on_stack.push(index),
            }
        }
        let entry = self.crossing(Kind::Nothing, &[], &self.source.signature.parameters);
        self.push(start, Instruction { code: Code::INVALID, ..entry });
        for index in on_stack {
            self.load_value(self.source.parameter(index), Address::fixed(self.incoming_stack(index)));
        }
        if self.attributes.code.has(CodeFlags::CALLS_MCOUNT) {
            self.call_runtime("mcount", &[], Type::Void);
        }
    }

    /// Only a dump that was written by hand can fail this.
    #[inline]
    fn check_convention(&mut self, parameters: &[Parameter], abi: Abi) {
        let is_odd = |each: &Parameter| each.ty.size() > 8 || matches!(each.passing, Passing::ByValue { .. });
        if abi == Abi::Microsoft && parameters.iter().any(is_odd) {
            self.fail("'win64cc' is supported only with scalar parameters of up to eight bytes");
        }
    }

    /// Where the caller put the arguments on the stack.
    fn original_arguments(&mut self) -> Address {
        let incoming = Address::anchored(Anchor::Incoming);
        if !self.machine.realigns_stack {
            return incoming;
        }
        // Above the copy of the named arguments is the address of the originals.
        Address::based(self.load_from(Type::Pointer, incoming.plus(self.incoming.stack_size as i32)))
    }

    pub(super) fn start_variadic(&mut self, list: Value) {
        if self.source.signature.abi == Abi::Microsoft {
            let first = self.original_arguments().plus(8 * self.incoming.locations.len() as i32);
            let (pointer, list) = (self.produce(Code::Lea_r64_m, Size::Quad, Part::Memory(first)), self.address(list));
            return self.store_register(Type::Pointer, list, pointer);
        }
        let (named_integers, named_vectors) = (self.incoming.taken.count_ones() as usize, self.incoming.vectors);
        let slot =
            self.machine.save_area.map(|area| area.slot).unwrap_or_else(|| self.machine.add_slot(SAVE_AREA_SIZE, 16));
        self.machine.save_area = Some(RegisterSaveArea { slot, named_integers, named_vectors });
        let list = self.address(list);
        self.store_number(Size::Long, list, 8 * named_integers as i64);
        self.store_number(Size::Long, list.plus(4), (8 * INTEGER_ARGUMENTS.len() + 16 * named_vectors) as i64);
        let overflow = self.original_arguments().plus(self.incoming.stack_size as i32);
        for (offset, area) in [(8, overflow), (16, Address::anchored(Anchor::Slot(slot)))] {
            let pointer = self.produce(Code::Lea_r64_m, Size::Quad, Part::Memory(area));
            self.store_register(Type::Pointer, list.plus(offset), pointer);
        }
    }
}
