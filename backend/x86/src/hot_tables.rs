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
    let searched = match is_measured {
        true => function.layout.clone(),
        false => loops
            .all
            .keys()
            .filter(|&id| is_short(function, loops, id))
            .flat_map(|id| loops.all[id].blocks.iter().copied())
            .collect(),
    };
    let instructions = searched.iter().flat_map(|&block| function[block].instructions.iter().copied());
    let (mut tables, mut numbers) = (Vec::<(LoopId, Value, Vec<Value>)>::new(), FxHashMap::default());
    for value in instructions.filter(|&value| function[value].op == Op::PointerAdd) {
        let (block, base, index) = (function[value].block, function.operand(value, 0), function.operand(value, 1));
        let Op::Symbol(symbol) = function[base].op else { continue };
        let is_ordinary = symbols[symbol].variable().is_some_and(|variable| variable.thread_local.is_none());
        if !is_ordinary || frequencies.is_cold[block] || function.constant_bits(index).is_some() {
            continue;
        }
        let around = std::iter::successors(Some(loops.of(block)), |&inner| Some(loops.all.get(inner)?.parent));
        let Some(outermost) =
            around.take_while(|id| id.is_some()).take(if is_measured { usize::MAX } else { 1 }).last()
        else {
            continue;
        };
        let number = *numbers.entry((outermost, symbol)).or_insert_with(|| {
            tables.push((outermost, base, Vec::new()));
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
        if is_measured && used < LEAST_USES * entered {
            continue;
        }
        let held = function.add_phi(header, Type::Pointer, &vec![base; predecessors.len()]);
        for (index, _) in predecessors.iter().enumerate().filter(|(_, from)| loops.contains(id, **from)) {
            function[held].operands[index] = held;
        }
        uses.into_iter().for_each(|value| function[value].operands[0] = held);
    }
}
