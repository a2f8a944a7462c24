//! Register allocation. Both allocators speak in regalloc2's terms, so that its checker can verify either.

mod global;
mod local;
mod reports;
mod stale;

use crate::machine::*;
use crate::tracking::Definition;
use iced_x86::{Code, OpKind};
use regalloc2::checker::Checker;
use regalloc2::{Allocation, Edit, Inst, MachineEnv, OperandKind, Output, PRegSet, ProgPoint, RegClass};

/// Replaces the function's virtual registers by physical ones.
pub fn allocate(function: &mut Function, optimize: bool, verify: bool) {
    // After `longjmp` a spill slot must still hold what it held at `setjmp`, which only the local allocator ensures.
    let output = (optimize && function.returning_twice.is_empty()).then(|| global::allocate(function)).flatten();
    let output = output.unwrap_or_else(|| local::allocate(function));
    if verify {
        let environment = environment(function);
        let mut checker = Checker::new(function, &environment);
        checker.prepare(&output);
        checker.run().expect("the register allocation is right");
    }
    if !function.reports.is_empty() {
        reports::save_live_registers(function, &output);
    }
    apply(function, &output);
}

fn environment(function: &Function) -> MachineEnv {
    let set = |registers: Mask| to_set(registers & function.allocatable());
    MachineEnv {
        preferred_regs_by_class: [set(GENERAL & CALLER_SAVED), set(VECTORS), set(PREDICATES)],
        non_preferred_regs_by_class: [set(CALLEE_SAVED), PRegSet::empty(), PRegSet::empty()],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

fn spill_slot(allocation: Allocation) -> Memory {
    Memory::anchored(Anchor::Spill(allocation.index() as u32), 0)
}

fn copy(from: Allocation, to: Allocation, moves: &[(Size, [Code; 3]); 3]) -> Instruction {
    let register = from.as_reg().or(to.as_reg()).expect("no move is between two stack slots");
    let (size, [between, load, store]) = moves[register.class() as usize];
    let source = Argument::Register(register, size);
    let instruction = match to.as_reg() {
        Some(to) if from.is_reg() => Instruction::new(between, &[Argument::Register(to, size), source]),
        Some(_) => Instruction::new(load, &[source, Argument::Memory]).at(spill_slot(from)),
        None => Instruction::new(store, &[Argument::Memory, source]).at(spill_slot(to)),
    };
    Instruction { kind: Kind::Copy, clobbers: to.as_reg().map_or(0, mask), ..instruction }
}

fn clear(place: Allocation) -> Instruction {
    let Some(register) = place.as_reg() else {
        let arguments = [Argument::Memory, Argument::Immediate(OpKind::Immediate32to64)];
        return Instruction::new(Code::Mov_rm64_imm32, &arguments).at(spill_slot(place));
    };
    Instruction { clobbers: mask(register), ..Instruction::constant(|size| Argument::Register(register, size), 0) }
}

#[inline]
fn resolve_memory(memory: &mut Memory, allocations: &[Allocation]) {
    for argument in [&mut memory.base, &mut memory.index] {
        resolve_register(argument, allocations);
    }
}

#[inline]
fn resolve_register(argument: &mut Argument, allocations: &[Allocation]) {
    if let Argument::Operand(index, size) = *argument {
        *argument = allocations[usize::from(index)]
            .as_reg()
            .map_or(Argument::Memory, |register| Argument::Register(register, size));
    }
}

#[inline]
fn resolve_arguments(instruction: &mut Instruction, allocations: &[Allocation]) {
    resolve_memory(&mut instruction.memory, allocations);
    for argument in &mut instruction.arguments {
        if let Argument::Operand(index, _) = *argument
            && allocations[usize::from(index)].is_stack()
        {
            instruction.memory = spill_slot(allocations[usize::from(index)]);
        }
        resolve_register(argument, allocations);
    }
}

/// Rewrites each instruction's arguments, and puts the allocator's moves and the setups of calls in their places.
fn apply(function: &mut Function, output: &Output) {
    let stale = if function.clears_dead_values { stale::find(function, output) } else { Vec::new() };
    let mut stale = stale.into_iter().peekable();
    let moves = [RegClass::Int, RegClass::Float, RegClass::Vector].map(|class| function.moves(class));
    let old = std::mem::take(&mut function.instructions);
    let mut new: Vec<Instruction> =
        Vec::with_capacity(old.len() + output.edits.len() + function.setup_instructions.len());
    let mut edits = output.edits.iter().peekable();
    let is_tracked = !function.tracking.is_empty();
    let mut records = function.tracking.records.iter_mut().peekable();
    for block in &mut function.blocks {
        let start = new.len();
        for index in block.instructions.range() {
            while let Some(record) = records.next_if(|record| record.instruction as usize == index) {
                record.instruction = new.len() as u32;
            }
            let mut instruction = old[index];
            let location = instruction.location;
            let mut add_edits = |new: &mut Vec<Instruction>, point: ProgPoint| {
                while let Some((_, Edit::Move { from, to })) = edits.next_if(|edit| edit.0 <= point) {
                    new.push(Instruction { location, ..copy(*from, *to, &moves) });
                }
            };
            add_edits(&mut new, ProgPoint::before(Inst::new(index)));
            let allocations = output.inst_allocs(Inst::new(index));
            resolve_arguments(&mut instruction, allocations);
            for (operand, allocation) in function.operands[instruction.operands.range()].iter().zip(allocations) {
                if operand.kind() == OperandKind::Def {
                    instruction.clobbers |= allocation.as_reg().map_or(0, mask);
                }
            }
            while let Some((_, place)) = stale.next_if(|&(before, _)| before == index) {
                new.push(Instruction { location, ..clear(place) });
            }
            match instruction.kind {
                Kind::Call | Kind::TailCall | Kind::Return => {
                    new.extend_from_slice(
                        &function.setup_instructions[function.setups[instruction.immediate as usize].range()],
                    );
                }
                Kind::Report => {
                    let Report { arguments, tests, .. } = function.reports[instruction.immediate as usize];
                    let parts = &mut function.setup_instructions[arguments.start as usize..tests.end as usize];
                    parts.iter_mut().for_each(|part| resolve_arguments(part, allocations));
                }
                Kind::Extended(ref mut extension) => {
                    resolve_register(&mut extension.fourth, allocations);
                    resolve_register(&mut extension.mask, allocations);
                }
                Kind::Assembly | Kind::AssemblyGoto => {
                    for operand in &mut function.statements[instruction.immediate as usize].operands {
                        match operand {
                            StatementOperand::Register(argument) => resolve_register(argument, allocations),
                            StatementOperand::Memory(memory) => resolve_memory(memory, allocations),
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
            if is_tracked {
                let operands = function.operands[instruction.operands.range()].iter().zip(allocations);
                let defined = operands.filter(|each| each.0.kind() == OperandKind::Def);
                function.tracking.definitions.extend(defined.map(|(operand, &allocation)| Definition {
                    instruction: new.len() as u32,
                    value: operand.vreg().vreg() as u32,
                    place: allocation.into(),
                }));
            }
            new.push(instruction);
            add_edits(&mut new, ProgPoint::after(Inst::new(index)));
        }
        block.instructions = Span::new(start, new.len());
    }
    function.written = new.iter().fold(0, |written, instruction| written | instruction.clobbers);
    if function.calls_out_of_line() {
        function.written |= CALLER_SAVED;
    }
    if function.check_slot.is_some() {
        let moved = output.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        function.held =
            output.allocs.iter().chain(moved).filter_map(|each| each.as_reg()).fold(0, |held, each| held | mask(each));
    }
    function.instructions = new;
    function.spill_count = output.num_spillslots;
}
