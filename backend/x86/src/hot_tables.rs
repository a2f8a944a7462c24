//! Keeps the address of a table in a register through a loop that a profile shows to index it often, or else through a
//! loop that is short enough to have registers to spare.
//!
//! Selection makes a symbol's address anew at each use, which spares a register but costs an instruction wherever there is
//! an index. A phi at the loop's header hides the symbol from it.

use rustc_hash::FxHashMap;
use sancc_ir::{Frequencies, Function, LoopId, Loops, Op, Symbols, Type, Value};

/// For each time that the loop is entered.
const LEAST_USES: f32 = 8.0;
const LONGEST_SHORT_LOOP: usize = 32;

fn is_short(function: &Function, loops: &Loops, id: LoopId) -> bool {
    let instructions = loops.all[id].blocks.iter().flat_map(|&block| &function[block].instructions);
    let mut code = instructions.map(|&value| function[value].op).filter(|op| !op.is_debug());
    loops.all[id].is_innermost
        && code.by_ref().take(LONGEST_SHORT_LOOP).all(|op| !matches!(op, Op::Call(_)))
        && code.next().is_none()
}

pub fn hold_addresses(function: &mut Function, symbols: &Symbols, frequencies: &Frequencies, is_measured: bool) {
    let loops = &frequencies.loops;
    let is_chosen = |&id: &LoopId| if is_measured { loops.all[id].depth == 1 } else { is_short(function, loops, id) };
    let (chosen, least_uses) = (loops.all.keys().filter(is_chosen), if is_measured { LEAST_USES } else { 0.0 });
    let blocks = chosen.flat_map(|id| loops.all[id].blocks.iter().map(move |&block| (id, block)));
    let all: Vec<(LoopId, Value)> =
        blocks.flat_map(|(id, block)| function[block].instructions.iter().map(move |&value| (id, value))).collect();
    let (mut tables, mut numbers) = (Vec::<(LoopId, Value, Vec<Value>)>::new(), FxHashMap::default());
    for (id, value) in all.into_iter().filter(|entry| function[entry.1].op == Op::PointerAdd) {
        let (block, base, index) = (function[value].block, function.operand(value, 0), function.operand(value, 1));
        let Op::Symbol(symbol) = function[base].op else { continue };
        let is_ordinary = symbols[symbol].variable().is_some_and(|variable| variable.thread_local.is_none());
        if !is_ordinary || frequencies.is_cold[block] || function.constant_bits(index).is_some() {
            continue;
        }
        let number = *numbers.entry((id, symbol)).or_insert_with(|| {
            tables.push((id, base, Vec::new()));
            tables.len() - 1
        });
        tables[number].2.push(value);
    }
    for (id, base, uses) in tables {
        let header = loops.all[id].header;
        let predecessors = function[header].predecessors.clone();
        let outside = predecessors.iter().filter(|&&from| !loops.contains(id, from));
        let entered: f32 = outside.map(|&from| frequencies.of_block[from]).sum();
        let used: f32 = uses.iter().map(|&value| frequencies.of_block[function[value].block]).sum();
        if used < least_uses * entered {
            continue;
        }
        let held = function.add_phi(header, Type::Pointer, &vec![base; predecessors.len()]);
        for (index, _) in predecessors.iter().enumerate().filter(|(_, from)| loops.contains(id, **from)) {
            function[held].operands[index] = held;
        }
        uses.into_iter().for_each(|value| function[value].operands[0] = held);
    }
}
