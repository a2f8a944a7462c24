//! Writes out where each operand is, and the moves that make it so.

use super::moves::{Move, Sequencer};
use super::*;
use regalloc2::{Allocation, Function as _, Inst, OperandConstraint, OperandKind, ProgPoint, SpillSlot};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Where the spilled variables are.
struct Homes {
    slots: Vec<u32>,
    slot_count: usize,
    /// Sorted: a variable, and a range in which it is in a register too.
    held: Vec<(u32, Position, Position, PReg)>,
    /// Whether anything reads the virtual register's value from the slot. If not, it need not be stored.
    is_read: Vec<bool>,
}

/// A move, which happens only if `stores` is `NONE` or that virtual register is read from its slot.
struct Planned {
    point: ProgPoint,
    transfer: Move,
    stores: u32,
}

impl Allocator<'_> {
    /// Variables whose lives are apart share a slot, and the most used slots are the cheapest to address.
    fn homes(&self) -> Homes {
        let variables = &self.pieces[..self.variable_count];
        let mut spilled: Vec<&Piece> = variables.iter().filter(|piece| piece.register.is_none()).collect();
        spilled.sort_by_key(|piece| piece.ranges[0].start);
        let mut slots = vec![NONE; self.variable_count];
        let mut uses: Vec<(usize, usize)> = Vec::new();
        let mut taken: [BinaryHeap<Reverse<(Position, u32)>>; 2] = Default::default();
        for piece in &spilled {
            let size = self.function.spillslot_size(piece.class);
            let taken = &mut taken[usize::from(size > 1)];
            let slot = match taken.peek() {
                Some(&Reverse((end, slot))) if end + 4 <= piece.ranges[0].start => taken.pop().map_or(slot, |_| slot),
                _ => {
                    uses.push((0, size));
                    uses.len() as u32 - 1
                }
            };
            uses[slot as usize].0 += piece.references.range().len();
            taken.push(Reverse((piece.ranges[piece.ranges.len() - 1].end, slot)));
            slots[piece.variable as usize] = slot;
        }
        let mut order: Vec<usize> = (0..uses.len()).collect();
        order.sort_by_key(|&slot| if self.function.needs_frame_pointer { uses[slot].0 } else { !uses[slot].0 });
        let (mut numbers, mut slot_count) = (vec![0; uses.len()], 0usize);
        for slot in order {
            numbers[slot] = slot_count.next_multiple_of(uses[slot].1);
            slot_count = numbers[slot] + uses[slot].1;
        }
        spilled
            .iter()
            .for_each(|piece| slots[piece.variable as usize] = numbers[slots[piece.variable as usize] as usize] as u32);

        let mut held = Vec::new();
        for piece in &self.pieces[self.variable_count..] {
            held.extend(
                piece.ranges.iter().filter_map(|range| Some((piece.variable, range.start, range.end, piece.register?))),
            );
        }
        held.sort_unstable();
        Homes { slots, slot_count, held, is_read: vec![false; self.variable_of.len()] }
    }

    #[inline]
    fn register_at(&self, homes: &Homes, value: usize, at: Position) -> Option<PReg> {
        let variable = self.variable_of[value];
        self.pieces[variable as usize].register.or_else(|| {
            let found = homes.held.get(homes.held.partition_point(|each| (each.0, each.2) <= (variable, at)));
            found.filter(|each| each.0 == variable && each.1 <= at).map(|each| each.3)
        })
    }

    #[inline]
    fn slot_of(&self, homes: &Homes, value: usize) -> Option<Allocation> {
        let slot = homes.slots[self.variable_of[value] as usize];
        (slot != NONE).then(|| Allocation::stack(SpillSlot::new(slot as usize)))
    }

    #[inline]
    fn read(&self, homes: &mut Homes, value: usize, at: Position) -> Allocation {
        self.register_at(homes, value, at).map(Allocation::reg).unwrap_or_else(|| {
            homes.is_read[value] = true;
            self.slot_of(homes, value).expect("a variable without a register has a slot")
        })
    }

    pub(super) fn resolve(&self) -> Output {
        let function = self.function;
        let mut homes = self.homes();
        let mut output = Output::default();
        output.allocs.reserve(function.operands.len());
        let mut planned = Vec::new();
        for (instruction, index) in function.instructions.iter().zip(0..) {
            output.inst_alloc_offsets.push(output.allocs.len() as u32);
            self.resolve_instruction(index, instruction, &mut homes, &mut output.allocs, &mut planned);
        }
        self.save_around_calls(&mut homes, &mut planned);
        let first_load = planned.len();
        for piece in &self.pieces[self.variable_count..] {
            let Some(register) = piece.register else { continue };
            for &(index, value) in &self.loads[piece.loads.range()] {
                homes.is_read[value as usize] = true;
                let from = self.slot_of(&homes, value as usize).expect("it is spilled");
                let transfer = Move { from, to: Allocation::reg(register), class: piece.class };
                planned.push(Planned { point: ProgPoint::before(Inst(index)), transfer, stores: NONE });
            }
        }

        // Where a load and a phi have one destination, the phi's value is the newer, and the first move counts.
        let load_count = planned.len() - first_load;
        self.resolve_phis(&mut homes, &mut planned);
        planned[first_load..].rotate_left(load_count);
        planned.retain(|each| each.stores == NONE || homes.is_read[each.stores as usize]);
        planned.sort_by_key(|each| each.point);
        let mut sequencer = Sequencer::new(homes.slot_count, function.spillslot_size(RegClass::Float).max(2));
        for group in planned.chunk_by(|left, right| left.point == right.point) {
            let point = group[0].point;
            let start =
                position(point.inst().raw_u32(), if point == ProgPoint::before(point.inst()) { BEFORE } else { LATE });
            let free =
                !self.occupancy.taken_in(start, start + 2) & (CALLER_SAVED | self.used) & self.function.allocatable();
            sequencer
                .sequence(group.iter().map(|each| each.transfer), free, &mut |edit| output.edits.push((point, edit)));
        }
        output.num_spillslots = sequencer.slot_count;
        output
    }

    /// Each register that a call would clobber while a variable holds it has a slot of its own.
    fn save_around_calls(&self, homes: &mut Homes, planned: &mut Vec<Planned>) {
        if self.calls.is_empty() {
            return;
        }
        let mut slots = [None; REGISTER_COUNT];
        for piece in &self.pieces[..self.variable_count] {
            let Some(register) = piece.register.filter(|&it| mask(it) & CALLER_SAVED != 0) else { continue };
            for call in self.calls_within(piece).filter(|call| call.registers & mask(register) != 0) {
                let slot = *slots[bit(register)].get_or_insert_with(|| {
                    homes.slot_count += 1;
                    Allocation::stack(SpillSlot::new(homes.slot_count - 1))
                });
                let (call, register) = (Inst(call.instruction), Allocation::reg(register));
                for (point, from, to) in
                    [(ProgPoint::before(call), register, slot), (ProgPoint::after(call), slot, register)]
                {
                    planned.push(Planned { point, transfer: Move { from, to, class: piece.class }, stores: NONE });
                }
            }
        }
    }

    fn resolve_instruction(
        &self,
        index: u32,
        instruction: &Instruction,
        homes: &mut Homes,
        allocations: &mut Vec<Allocation>,
        planned: &mut Vec<Planned>,
    ) {
        let operands = &self.function.operands[instruction.operands.range()];
        let (before, after) = (ProgPoint::before(Inst(index)), ProgPoint::after(Inst(index)));
        let first = allocations.len();
        for operand in operands {
            let (value, class) = (operand.vreg().vreg(), operand.class());
            let mut plan = |point: ProgPoint, from: Allocation, to: Allocation, stores: u32| {
                if from != to {
                    planned.push(Planned { point, transfer: Move { from, to, class }, stores });
                }
            };
            let allocation = match (operand.kind(), operand.constraint()) {
                (OperandKind::Use, OperandConstraint::FixedReg(register)) => {
                    plan(before, self.read(homes, value, position(index, BEFORE)), Allocation::reg(register), NONE);
                    Allocation::reg(register)
                }
                (OperandKind::Use, _)
                    if operands
                        .iter()
                        .any(|other| other.constraint() == OperandConstraint::Reuse(allocations.len() - first)) =>
                {
                    Allocation::none()
                }
                (OperandKind::Use, _) => self.read(homes, value, position(index, EARLY)),
                (OperandKind::Def, OperandConstraint::FixedReg(register)) if self.variable_of[value] == NONE => {
                    Allocation::reg(register)
                }
                (OperandKind::Def, constraint) => {
                    let written = if let OperandConstraint::FixedReg(register) = constraint {
                        if let Some(to) = self.register_at(homes, value, position(index, AFTER)) {
                            plan(after, Allocation::reg(register), Allocation::reg(to), NONE);
                        }
                        register
                    } else {
                        self.register_at(homes, value, position(index, LATE)).expect("a result has a register")
                    };
                    let written = Allocation::reg(written);
                    if let OperandConstraint::Reuse(input) = constraint {
                        plan(
                            before,
                            self.read(homes, operands[input].vreg().vreg(), position(index, BEFORE)),
                            written,
                            NONE,
                        );
                        allocations[first + input] = written;
                    }
                    if let Some(slot) = self.slot_of(homes, value) {
                        plan(after, written, slot, value as u32);
                    }
                    written
                }
            };
            allocations.push(allocation);
        }
    }

    fn resolve_phis(&self, homes: &mut Homes, planned: &mut Vec<Planned>) {
        let function = self.function;
        // A parameter that is read from the slot needs these arguments to have been stored, or stores them now.
        let mut inherited: Vec<(usize, usize)> = Vec::new();
        for id in function.block_ids() {
            let block = &function.blocks[id.index()];
            for (index, argument) in function.block_values[block.arguments.range()].iter().enumerate() {
                let target = function.successors(id)[0];
                let (value, parameter, class) =
                    (argument.vreg(), function.block_params(target)[index].vreg(), argument.class());
                let (jump, entry) = (block.instructions.end - 1, function.blocks[target.index()].instructions.start);
                let is_one_variable = self.variable_of[value] == self.variable_of[parameter];
                let register = self
                    .register_at(homes, parameter, position(entry, BEFORE))
                    .map(|register| (Allocation::reg(register), NONE));
                let slot = self.slot_of(homes, parameter).map(|slot| (slot, parameter as u32));
                inherited.extend(slot.filter(|_| is_one_variable).map(|_| (parameter, value)));
                for (to, stores) in register.into_iter().chain(slot.filter(|_| !is_one_variable)) {
                    let from = self.read(homes, value, position(jump, BEFORE));
                    planned.push(Planned {
                        point: ProgPoint::before(Inst(jump)),
                        transfer: Move { from, to, class },
                        stores,
                    });
                }
            }
        }
        inherited.sort_unstable();
        let mut pending: Vec<usize> =
            inherited.iter().filter(|pair| homes.is_read[pair.0]).map(|pair| pair.1).collect();
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut homes.is_read[value], true) {
                let own = inherited[inherited.partition_point(|pair| pair.0 < value)..]
                    .iter()
                    .take_while(|pair| pair.0 == value);
                pending.extend(own.map(|pair| pair.1));
            }
        }
    }
}
