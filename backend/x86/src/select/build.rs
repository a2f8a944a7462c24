//! Helpers that append machine instructions.

use super::*;
use codes::{Family, Shift};
use sancc_options::operations::Rounding;

/// One argument of an instruction being built, with what the allocator must know of it.
#[derive(Clone, Copy)]
pub enum Part {
    Define(VReg, Size),
    Use(VReg, Size),
    /// A use that may be read from its spill slot.
    UseAnywhere(VReg, Size),
    /// The result, in the register of the input.
    Modify {
        result: VReg,
        input: VReg,
        size: Size,
    },
    Memory(Address),
    Immediate(i64, OpKind),
    Physical(Argument),
    Constrained(Operand, Size),
    /// An operand that the instruction's text does not show.
    Implicit(Operand),
    /// Memory whose index is a vector of this size. That is read after the result is written.
    Scattered(Address, Size),
    WriteMask {
        mask: Operand,
        zeroes: bool,
    },
    Rounding(Rounding),
}

/// What an instruction can take as its second argument.
#[derive(Clone, Copy)]
pub enum Source {
    Register(VReg),
    Memory(Address),
    Immediate(i64),
}

impl Source {
    /// As a register-or-memory argument.
    #[inline]
    pub fn part(self, size: Size) -> Part {
        match self {
            Self::Register(register) => Part::UseAnywhere(register, size),
            Self::Memory(address) => Part::Memory(address),
            Self::Immediate(_) => unreachable!("an immediate has a form of its own"),
        }
    }
}

pub fn byte_immediate(number: impl Into<i64>) -> Part {
    Part::Immediate(number.into(), OpKind::Immediate8)
}

impl Selector<'_> {
    #[inline]
    pub(super) fn fresh(&mut self, class: RegClass) -> VReg {
        self.aliases.push(NO_REGISTER);
        VReg::new(self.aliases.len() - 1, class)
    }

    /// Adds an operand to the instruction whose operands begin at `start`.
    #[inline]
    pub(super) fn add_operand(&mut self, start: usize, operand: Operand, size: Size) -> Argument {
        self.machine.operands.push(operand);
        Argument::Operand((self.machine.operands.len() - 1 - start) as u8, size)
    }

    #[inline]
    pub(super) fn add_address(&mut self, start: usize, address: Address, role: fn(VReg) -> Operand) -> Memory {
        let mut memory = address.memory;
        if let Some(base) = address.base {
            memory.base = self.add_operand(start, role(base), Size::Quad);
        }
        if let Some(index) = address.index {
            memory.index = self.add_operand(start, role(index), Size::Quad);
        }
        memory
    }

    /// Appends an instruction whose operands begin at `start`.
    #[inline]
    pub(super) fn push(&mut self, start: usize, instruction: Instruction) {
        let operands = Span::new(start, self.machine.operands.len());
        self.machine.instructions.push(Instruction { operands, location: self.location, ..instruction });
    }

    pub(super) fn emit_kind(&mut self, kind: Kind, code: Code, parts: &[Part]) {
        let start = self.machine.operands.len();
        let mut instruction = Instruction { kind, ..Instruction::new(code, &[]) };
        let (mut count, mut extension, mut is_extended) = (0, Extension::NONE, false);
        for part in parts {
            let argument = match *part {
                Part::Define(register, size) => self.add_operand(start, Operand::reg_def(register), size),
                Part::Use(register, size) => self.add_operand(start, Operand::reg_use(register), size),
                Part::UseAnywhere(register, size) => self.add_operand(start, Operand::any_use(register), size),
                Part::Modify { result, input, size }
                    if size.is_vector()
                        && self.goals.features.contains(Features::AVX)
                        && vex::added_operands(code) > 0 =>
                {
                    let input = self.add_operand(start, Operand::reg_use(input), size);
                    instruction.arguments[0] = self.add_operand(start, Operand::reg_def(result), size);
                    (count, is_extended) = (1, true);
                    input
                }
                Part::Modify { result, input, size } => {
                    let index = self.machine.operands.len() - start;
                    self.machine.operands.push(Operand::reg_use(input));
                    self.add_operand(start, Operand::reg_reuse_def(result, index), size)
                }
                Part::Memory(address) => {
                    instruction.memory = self.add_address(start, address, Operand::reg_use);
                    Argument::Memory
                }
                Part::Immediate(number, kind) => {
                    instruction.immediate = number;
                    Argument::Immediate(kind)
                }
                Part::Physical(argument) => argument,
                Part::Constrained(operand, size) => self.add_operand(start, operand, size),
                Part::Implicit(operand) => {
                    self.machine.operands.push(operand);
                    continue;
                }
                Part::Scattered(address, size) => {
                    instruction.memory = self.add_address(start, Address { index: None, ..address }, Operand::reg_use);
                    let index = Operand::reg_use_at_end(address.index.expect("there are indices"));
                    instruction.memory.index = self.add_operand(start, index, size);
                    Argument::Memory
                }
                Part::WriteMask { mask, zeroes } => {
                    (extension.mask, extension.zeroes) = (self.add_operand(start, mask, Size::Predicate), zeroes);
                    is_extended = true;
                    continue;
                }
                Part::Rounding(rounding) => {
                    (extension.rounding, is_extended) = (rounding, true);
                    continue;
                }
            };
            match instruction.arguments.get_mut(count) {
                Some(place) => *place = argument,
                None => (extension.fourth, is_extended) = (argument, true),
            }
            count += 1;
        }
        if is_extended {
            instruction.kind = Kind::Extended(extension);
        }
        self.push(start, instruction);
    }

    #[inline]
    pub(super) fn emit(&mut self, code: Code, parts: &[Part]) {
        self.emit_kind(Kind::Plain, code, parts);
    }

    pub(super) fn last_instruction(&mut self) -> &mut Instruction {
        self.machine.instructions.last_mut().expect("one was just emitted")
    }

    /// Emits an instruction that only writes its first argument.
    #[inline]
    pub(super) fn produce(&mut self, code: Code, size: Size, source: Part) -> VReg {
        let result = self.fresh(size.class());
        self.emit(code, &[Part::Define(result, size), source]);
        result
    }

    pub(super) fn produce_with(&mut self, code: Code, size: Size, source: Part, immediate: Part) -> VReg {
        let result = self.fresh(size.class());
        self.emit(code, &[Part::Define(result, size), source, immediate]);
        result
    }

    /// Emits an instruction that reads and writes its first argument.
    #[inline]
    pub(super) fn modify(&mut self, code: Code, size: Size, input: VReg, rest: &[Part]) -> VReg {
        let result = self.fresh(size.class());
        let first = Part::Modify { result, input, size };
        match *rest {
            [] => self.emit(code, &[first]),
            [second] => self.emit(code, &[first, second]),
            [second, third, ..] => self.emit(code, &[first, second, third]),
        }
        result
    }

    #[inline]
    pub(super) fn arithmetic(&mut self, family: &Family, size: Size, left: VReg, right: Source) -> VReg {
        let (code, right) = match right {
            Source::Immediate(number) => {
                let (code, kind) = family.with_immediate(size, number);
                (code, Part::Immediate(number, kind))
            }
            _ => (family.to_register[size], right.part(size)),
        };
        self.modify(code, size, left, &[right])
    }

    pub(super) fn shift_by(&mut self, shift: &Shift, size: Size, input: VReg, count: u32) -> VReg {
        let code = if count == 1 { shift.by_one[size] } else { shift.by_immediate[size] };
        self.modify(code, size, input, &[byte_immediate(count)])
    }

    pub(super) fn count_register(count: VReg) -> Part {
        Part::Constrained(Operand::reg_fixed_use(count, RCX), Size::Byte)
    }

    /// Puts a number in a general register. It may change the flags.
    pub(super) fn number(&mut self, bits: u64) -> VReg {
        self.rematerialize(Instruction::constant(|size| Argument::Operand(0, size), bits))
    }

    /// Emits an instruction that reads no register, and whose first operand is its result.
    pub(super) fn rematerialize(&mut self, instruction: Instruction) -> VReg {
        let (start, result) = (self.machine.operands.len(), self.fresh(RegClass::Int));
        self.machine.operands.push(Operand::reg_def(result));
        self.push(start, Instruction { kind: Kind::Removable, ..instruction });
        result
    }

    pub(super) fn zero_vector(&mut self) -> VReg {
        self.vector_from_nothing(Code::Xorps_xmm_xmmm128)
    }

    /// Emits an instruction whose result, with one register as both arguments, does not depend on that register.
    pub(super) fn vector_from_nothing(&mut self, code: Code) -> VReg {
        let result = self.fresh(RegClass::Float);
        let parts = [Part::Define(result, Size::Vector), Part::Physical(Argument::Operand(0, Size::Vector))];
        self.emit_kind(Kind::Removable, code, &parts);
        result
    }

    pub(super) fn undefined(&mut self, class: RegClass) -> VReg {
        let result = self.fresh(class);
        self.emit_kind(Kind::Nothing, Code::INVALID, &[Part::Implicit(Operand::reg_def(result))]);
        result
    }

    pub(super) fn copy(&mut self, register: VReg) -> VReg {
        let (size, [code, ..]) = self.machine.moves(register.class());
        self.produce(code, size, Part::Use(register, size))
    }
}
