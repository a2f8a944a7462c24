//! Keeps the `vzeroupper` before a call or a return only where some wide register may be in use.
//!
//! SSE code runs slowly while any is, and the code at the other end may be that.

use crate::machine::{Argument, Function, Instruction, Kind, StatementOperand};
use iced_x86::Code;

/// Whether the upper halves are in use after the instruction. A call that passes wide vectors, and the entry that
/// receives them, name a wide register for this purpose.
fn after(function: &Function, instruction: &Instruction, before: bool) -> bool {
    let is_wide = |argument: &Argument| matches!(argument, Argument::Register(_, size) if size.is_wide());
    match instruction.kind {
        Kind::Assembly | Kind::AssemblyGoto => {
            let mut operands = function.statements[instruction.immediate as usize].operands.iter();
            before || operands.any(|operand| matches!(operand, StatementOperand::Register(each) if is_wide(each)))
        }
        _ if instruction.arguments.iter().any(is_wide) => true,
        _ => before && !matches!(instruction.code, Code::VEX_Vzeroupper | Code::VEX_Vzeroall),
    }
}

pub fn drop_needless_clearing(function: &mut Function) {
    let mut at_entry = vec![false; function.blocks.len()];
    let mut pending: Vec<_> = function.block_ids().collect();
    while let Some(block) = pending.pop() {
        if function.body(block).iter().fold(at_entry[block.index()], |before, each| after(function, each, before)) {
            let successors = function.successors(block).iter();
            pending.extend(successors.filter(|next| !std::mem::replace(&mut at_entry[next.index()], true)));
        }
    }
    for block in function.block_ids() {
        let mut is_in_use = at_entry[block.index()];
        for index in function.blocks[block.index()].instructions.range() {
            let instruction = function.instructions[index];
            if !is_in_use && matches!(instruction.kind, Kind::Call | Kind::TailCall | Kind::Return) {
                function.instructions[index].code = Code::INVALID;
            }
            is_in_use = after(function, &instruction, is_in_use);
        }
    }
}
