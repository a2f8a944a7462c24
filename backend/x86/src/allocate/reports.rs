//! Finds the registers that must outlast the call of each report's handler, and makes room for them in the frame.

use crate::machine::{CALLER_SAVED, Function, Kind, Mask, mask, members};
use regalloc2::{Allocation, Edit, Inst, OperandKind, Output, ProgPoint};

/// What a stretch of code does to the set of live registers, going backward.
#[derive(Clone, Copy, Default)]
struct Transfer {
    read: Mask,
    written: Mask,
}

impl Transfer {
    fn prepend(&mut self, read: Mask, written: Mask) {
        (self.read, self.written) = (self.read & !written | read, self.written | written);
    }

    fn live_before(self, live_after: Mask) -> Mask {
        self.read | live_after & !self.written
    }
}

pub fn save_live_registers(function: &mut Function, output: &Output) {
    let register = |allocation: Allocation| allocation.as_reg().map_or(0, mask);
    let (mut of_blocks, mut of_reports) = (vec![Transfer::default(); function.blocks.len()], Vec::new());
    let mut edits = output.edits.iter().rev().peekable();
    let mut add_moves = |rest: &mut Transfer, point: ProgPoint| {
        while let Some(&(_, Edit::Move { from, to })) = edits.next_if(|edit| edit.0 >= point) {
            rest.prepend(register(from), register(to));
        }
    };
    for block in function.block_ids().rev() {
        let rest = &mut of_blocks[block.index()];
        for index in function.blocks[block.index()].instructions.range().rev() {
            let (instruction, position) = (&function.instructions[index], Inst::new(index));
            add_moves(rest, ProgPoint::after(position));
            if matches!(instruction.kind, Kind::Report) {
                of_reports.push((instruction.immediate as usize, block, *rest));
            }
            let (mut read, mut written) = (0, instruction.clobbers);
            for (operand, &allocation) in
                function.operands[instruction.operands.range()].iter().zip(output.inst_allocs(position))
            {
                *(if operand.kind() == OperandKind::Use { &mut read } else { &mut written }) |= register(allocation);
            }
            rest.prepend(read, written);
            add_moves(rest, ProgPoint::before(position));
        }
    }

    let (mut live_after, mut pending) = (vec![0; function.blocks.len()], Vec::from_iter(function.block_ids()));
    while let Some(block) = pending.pop() {
        let live = of_blocks[block.index()].live_before(live_after[block.index()]) & CALLER_SAVED;
        for &earlier in regalloc2::Function::block_preds(function, block) {
            if live & !live_after[earlier.index()] != 0 {
                live_after[earlier.index()] |= live;
                pending.push(earlier);
            }
        }
    }

    let mut room = 0;
    for (number, block, rest) in of_reports {
        if function.reports[number].recovers {
            let saved = rest.live_before(live_after[block.index()]) & CALLER_SAVED;
            function.reports[number].saved = saved;
            room = room.max(members(saved).map(|register| function.saved_size(register)).sum());
        }
    }
    function.report_slot = function.add_slot(room.into(), if function.vector_size > 0 { 16 } else { 8 });
}
