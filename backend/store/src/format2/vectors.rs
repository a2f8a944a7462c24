//! In format 2 a comparison of vectors gave whole lanes, and a shuffle's picks were an `i128`.

use crate::malformed;
use crate::wire::{Body, CastOp, Instruction, Lane, Numbers, Op, Type};
use sancc_support::Result;

pub fn upgrade(mut body: Body<'_>) -> Result<Body<'_>> {
    for position in 0..body.values.len() {
        if let Instruction { op: Op::Shuffle, ty, ref operands, .. } = body.values[position] {
            let old = operands.get(2).and_then(|&picks| body.values.get(picks as usize)).ok_or_else(malformed)?;
            let picks = Instruction { ty: Type { lane: Lane::I8, ..ty }, ..old.clone() };
            body.values[position].operands[2] = body.values.len() as u32;
            body.values.push(picks);
        }
    }
    if body.values.iter().any(gives_lanes) {
        extend_comparisons(&mut body)?;
    }
    Ok(body)
}

fn gives_lanes(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Compare(_) | Op::FloatCompare(_)) && instruction.ty.count > 1
}

/// Each gives a mask, and is followed by the extension that its users now use.
fn extend_comparisons(body: &mut Body) -> Result<()> {
    let mut first = body.signature.parameters.len();
    for block in &mut body.blocks {
        let instructions = body.values.get(first..first + block.length as usize).ok_or_else(malformed)?;
        first += instructions.len();
        block.length += instructions.iter().filter(|instruction| gives_lanes(instruction)).count() as u32;
    }
    let mut count = 0;
    let new_number = |instruction: &Instruction| {
        count += 1 + u32::from(gives_lanes(instruction));
        count - 1
    };
    let numbers: Vec<u32> = body.values.iter().map(new_number).collect();
    for mut instruction in std::mem::take(&mut body.values) {
        for operand in &mut instruction.operands {
            *operand = *numbers.get(*operand as usize).ok_or_else(malformed)?;
        }
        if gives_lanes(&instruction) {
            let operands = Numbers::from_slice(&[body.values.len() as u32]);
            body.values.push(Instruction { ty: Type { lane: Lane::I1, ..instruction.ty }, ..instruction.clone() });
            instruction = Instruction { op: Op::Cast(CastOp::SignExtend), operands, ..instruction };
        }
        body.values.push(instruction);
    }
    Ok(())
}
