//! The allocator for unoptimized code: one pass, which keeps values in registers only within a block.
//!
//! A value that is used in another block is stored in a slot of its own as soon as it is made.

use crate::machine::*;
use regalloc2::{
    Allocation, Edit, Function as _, Inst, Operand, OperandConstraint, OperandKind, OperandPos, Output, PReg,
    ProgPoint, RegClass, SpillSlot, VReg,
};

const NONE: u32 = u32::MAX;
const NO_REGISTER: u8 = u8::MAX;

#[derive(Clone, Copy)]
struct State {
    block: u32,
    last_use: u32,
    /// Where it has been stored, if it has.
    slot: u32,
    register: u8,
    /// The register in which some instruction wants it.
    hint: u8,
    is_global: bool,
}

struct Allocator<'f> {
    function: &'f Function,
    output: Output,
    states: Vec<State>,
    holders: [VReg; REGISTER_COUNT],
    occupied: Mask,
    /// Slots that local values no longer need, by class.
    free_slots: [Vec<u32>; 3],
    current: u32,
}

pub fn allocate(function: &Function) -> Output {
    let mut allocator = Allocator {
        function,
        output: Output::default(),
        states: survey(function),
        holders: [VReg::invalid(); REGISTER_COUNT],
        occupied: 0,
        free_slots: Default::default(),
        current: 0,
    };
    allocator.output.allocs.reserve(function.operands.len());
    allocator.output.inst_alloc_offsets.reserve(function.instructions.len());
    for block in function.block_ids() {
        for &parameter in function.block_params(block) {
            allocator.states[parameter.vreg()].slot = allocator.new_slot(parameter.class());
        }
    }
    for block in function.block_ids() {
        for index in function.blocks[block.index()].instructions.range() {
            allocator.current = index as u32;
            allocator.instruction(&function.instructions[index]);
        }
        allocator.pass_arguments(block);
        members(allocator.occupied).for_each(|register| allocator.vacate(register));
    }
    allocator.output
}

fn survey(function: &Function) -> Vec<State> {
    let blank =
        State { block: NONE, last_use: 0, slot: NONE, register: NO_REGISTER, hint: NO_REGISTER, is_global: false };
    let mut states = vec![blank; function.register_count];
    for (block, number) in function.blocks.iter().zip(0..) {
        for index in block.instructions.range() {
            let operands = &function.operands[function.instructions[index].operands.range()];
            for operand in operands {
                let state = &mut states[operand.vreg().vreg()];
                state.last_use = index as u32;
                match (operand.kind(), operand.constraint()) {
                    (OperandKind::Def, _) => state.block = number,
                    (_, constraint) => {
                        state.is_global |= state.block != number;
                        if let OperandConstraint::FixedReg(register) = constraint {
                            state.hint = bit(register) as u8;
                        }
                    }
                }
            }
        }
        for argument in &function.block_values[block.arguments.range()] {
            let state = &mut states[argument.vreg()];
            state.last_use = block.instructions.end;
            state.is_global |= state.block != number;
        }
    }
    states
}

fn stack(slot: u32) -> Allocation {
    Allocation::stack(SpillSlot::new(slot as usize))
}

impl Allocator<'_> {
    fn new_slot(&mut self, class: RegClass) -> u32 {
        let size = self.function.spillslot_size(class);
        let slot = self.output.num_spillslots.next_multiple_of(size);
        self.output.num_spillslots = slot + size;
        slot as u32
    }

    fn reused_slot(&mut self, class: RegClass) -> u32 {
        self.free_slots[class as usize].pop().unwrap_or_else(|| self.new_slot(class))
    }

    fn move_before(&mut self, from: Allocation, to: Allocation) {
        self.output.edits.push((ProgPoint::before(Inst(self.current)), Edit::Move { from, to }));
    }

    #[inline]
    fn register_of(&self, value: VReg) -> Option<PReg> {
        let number = self.states[value.vreg()].register;
        (number != NO_REGISTER).then(|| from_bit(number.into()))
    }

    fn place_of(&self, value: VReg) -> Allocation {
        self.register_of(value).map_or_else(|| stack(self.states[value.vreg()].slot), Allocation::reg)
    }

    #[inline]
    fn occupy(&mut self, register: PReg, value: VReg) {
        self.holders[bit(register)] = value;
        self.occupied |= mask(register);
        self.states[value.vreg()].register = bit(register) as u8;
    }

    #[inline]
    fn vacate(&mut self, register: PReg) {
        self.occupied &= !mask(register);
        self.states[self.holders[bit(register)].vreg()].register = NO_REGISTER;
    }

    /// Empties a register before the current instruction, saving its value if `needed_from` or later uses it.
    #[inline]
    fn evict(&mut self, register: PReg, needed_from: u32) {
        if self.occupied & mask(register) == 0 {
            return;
        }
        let value = self.holders[bit(register)];
        let state = self.states[value.vreg()];
        if state.slot == NONE && state.last_use >= needed_from {
            let slot = self.reused_slot(value.class());
            self.states[value.vreg()].slot = slot;
            self.move_before(Allocation::reg(register), stack(slot));
        }
        self.vacate(register);
    }

    /// Empties a register for the value, from outside `forbidden`.
    #[inline]
    fn choose(&mut self, value: VReg, forbidden: Mask) -> PReg {
        let allowed = class_mask(value.class()) & self.function.allocatable() & !forbidden;
        let hint = Mask::checked_shl(1, self.states[value.vreg()].hint.into()).unwrap_or(0);
        let free = allowed & !self.occupied;
        let choices = [free & hint, free & CALLER_SAVED, allowed & CALLER_SAVED, allowed];
        let chosen = choices.into_iter().find(|&set| set != 0).expect("no instruction needs every register");
        let register = from_bit(chosen.trailing_zeros() as usize);
        self.evict(register, self.current);
        register
    }

    /// Brings a value into an empty register. It stays known by its old one if that is among `locked`.
    fn fetch(&mut self, value: VReg, register: PReg, locked: Mask) {
        self.move_before(self.place_of(value), Allocation::reg(register));
        match self.register_of(value) {
            Some(old) if locked & mask(old) != 0 => return,
            Some(old) => self.vacate(old),
            None => {}
        }
        self.occupy(register, value);
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let operands: &[Operand] = &self.function.operands[instruction.operands.range()];
        let first = self.output.allocs.len();
        self.output.inst_alloc_offsets.push(first as u32);
        self.output.allocs.resize(first + operands.len(), Allocation::none());

        // Registers that inputs are in, that are written before all inputs are read, and that are written at all.
        let (mut inputs, mut early, mut written) = (0, 0, instruction.clobbers);
        let mut reused = None;
        for (index, operand) in operands.iter().enumerate() {
            match (operand.constraint(), operand.kind()) {
                (OperandConstraint::FixedReg(register), OperandKind::Use) => {
                    if self.register_of(operand.vreg()) != Some(register) {
                        self.evict(register, self.current);
                        self.fetch(operand.vreg(), register, inputs);
                    }
                    inputs |= mask(register);
                    self.output.allocs[first + index] = Allocation::reg(register);
                }
                (OperandConstraint::FixedReg(register), OperandKind::Def) => {
                    written |= mask(register);
                    early |= if operand.pos() == OperandPos::Early { mask(register) } else { 0 };
                }
                (OperandConstraint::Reuse(input), _) => reused = Some(input),
                _ => {}
            }
        }
        let mut late_inputs = 0;
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.kind() == OperandKind::Use) {
            let (value, is_late) = (operand.vreg(), operand.pos() == OperandPos::Late);
            let forbidden = if is_late || reused.is_some() { written } else { early };
            let register = match (operand.constraint(), self.register_of(value)) {
                (OperandConstraint::FixedReg(register), _) => register,
                (_, Some(register)) if forbidden & mask(register) == 0 => register,
                (OperandConstraint::Any, None) => {
                    self.output.allocs[first + index] = self.place_of(value);
                    continue;
                }
                (_, old) => {
                    let register = self.choose(value, forbidden | inputs | old.map_or(0, mask));
                    self.fetch(value, register, inputs);
                    register
                }
            };
            inputs |= mask(register);
            late_inputs |= if is_late { mask(register) } else { 0 };
            self.output.allocs[first + index] = Allocation::reg(register);
        }

        written |= reused.and_then(|input| self.output.allocs[first + input].as_reg()).map_or(0, mask);
        members(written & self.occupied).for_each(|register| self.evict(register, self.current + 1));
        for register in members(inputs & self.occupied) {
            if self.states[self.holders[bit(register)].vreg()].last_use == self.current {
                self.vacate(register);
            }
        }
        for position in [OperandPos::Early, OperandPos::Late] {
            for (index, operand) in operands.iter().enumerate() {
                if operand.kind() != OperandKind::Def || operand.pos() != position {
                    continue;
                }
                let register = match operand.constraint() {
                    OperandConstraint::FixedReg(register) => register,
                    OperandConstraint::Reuse(input) => {
                        self.output.allocs[first + input].as_reg().expect("in a register")
                    }
                    _ => self.choose(
                        operand.vreg(),
                        written | if position == OperandPos::Early { inputs } else { late_inputs },
                    ),
                };
                written |= mask(register);
                self.occupy(register, operand.vreg());
                self.output.allocs[first + index] = Allocation::reg(register);
            }
        }
        operands.iter().for_each(|operand| self.retire(*operand));
    }

    /// Stores a new value that other blocks use, and frees what a value no longer needs.
    #[inline]
    fn retire(&mut self, operand: Operand) {
        let value = operand.vreg();
        let state = self.states[value.vreg()];
        if state.is_global && operand.kind() == OperandKind::Def {
            let slot = self.new_slot(value.class());
            let edit = Edit::Move { from: self.place_of(value), to: stack(slot) };
            self.output.edits.push((ProgPoint::after(Inst(self.current)), edit));
            self.states[value.vreg()].slot = slot;
        }
        if state.last_use == self.current {
            self.register_of(value).into_iter().for_each(|register| self.vacate(register));
            if !state.is_global && state.slot != NONE && self.function.returning_twice.is_empty() {
                self.free_slots[value.class() as usize].push(state.slot);
                self.states[value.vreg()].slot = NONE;
            }
        }
    }

    /// Stores a jump's arguments in the slots of its target's parameters.
    fn pass_arguments(&mut self, block: BlockId) {
        let arguments = self.function.branch_blockparams(block, Inst(self.current), 0);
        if arguments.is_empty() {
            return;
        }
        let parameters = self.function.block_params(self.function.successors(block)[0]);
        let slot_of = |allocator: &Self, value: &VReg| allocator.states[value.vreg()].slot;
        let targets = slot_of(self, &parameters[0])..=slot_of(self, &parameters[parameters.len() - 1]);
        let mut from_slots = Vec::new();
        let mut from_registers = Vec::new();
        for (&argument, parameter) in arguments.iter().zip(parameters) {
            let (source, target) = (slot_of(self, &argument), slot_of(self, parameter));
            match self.register_of(argument) {
                Some(register) if !targets.contains(&source) => from_registers.push((register, target)),
                _ => from_slots.push((argument.class(), source, target)),
            }
        }
        // An argument that is itself a parameter is set aside before any parameter changes.
        let mut spare = Vec::new();
        for (class, source, _) in from_slots.iter_mut().filter(|entry| targets.contains(&entry.1)) {
            let (aside, carrier) = (self.new_slot(*class), Self::carrier(*class));
            if let Some(index) = from_registers.iter().position(|entry| entry.0 == carrier) {
                let slot = self.new_slot(*class);
                self.move_before(Allocation::reg(carrier), stack(slot));
                spare.extend(
                    from_registers.extract_if(index.., |entry| entry.0 == carrier).map(|entry| (*class, slot, entry.1)),
                );
            }
            self.move_between_slots(*class, std::mem::replace(source, aside), aside);
        }
        for (register, target) in from_registers {
            self.move_before(Allocation::reg(register), stack(target));
        }
        for (class, source, target) in from_slots.into_iter().chain(spare) {
            self.move_between_slots(class, source, target);
        }
    }

    fn carrier(class: RegClass) -> PReg {
        if class == RegClass::Int { RAX } else { vector(0) }
    }

    fn move_between_slots(&mut self, class: RegClass, from: u32, to: u32) {
        let carrier = Allocation::reg(Self::carrier(class));
        self.move_before(stack(from), carrier);
        self.move_before(carrier, stack(to));
    }
}
