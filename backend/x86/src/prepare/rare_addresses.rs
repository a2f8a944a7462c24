//! Lets a call that is hardly ever made, such as a sanitizer's, compute its own addresses.
//!
//! The accesses on the usual path have the sum as an addressing mode, and need no register for it.

use sancc_ir::*;

pub fn recompute_rare_addresses(function: &mut Function) {
    for position in 0..function.layout.len() {
        let from = function.layout[position];
        let Op::Branch(weights) = function[function.terminator(from)].op else { continue };
        let Some(side) = [weights, weights.swapped()].iter().position(|weights| weights.is_rarely_true()) else {
            continue;
        };
        let block = function[from].successors[side];
        let is_call = |value: &Value| matches!(function[*value].op, Op::Call(_));
        let Some(place) = function[block].instructions.iter().position(is_call) else { continue };
        let call = function[block].instructions[place];
        for index in 1..function[call].operands.len() {
            let address = &function[function[call].operands[index]];
            if address.op == Op::PointerAdd
                && address.block != block
                && function.signed_constant(address.operands[1]).is_some()
            {
                let copy = Instruction { location: function[call].location, ..address.clone() };
                function[call].operands[index] = function.insert(block, place, copy);
            }
        }
    }
}
