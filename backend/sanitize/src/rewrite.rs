//! The ways of going through functions and changing them that the passes share.

use sancc_ir::*;
use sancc_support::parallel;

/// Runs `instrument` in parallel on every function that may be instrumented at all.
pub fn for_each_function<R: Default + Send>(
    module: &mut Module,
    instrument: impl Fn(&mut Function, &Attributes, &Symbols) -> R + Sync + Send,
) -> Vec<R> {
    for_each_function_without(Attribute::NO_INSTRUMENTATION | Attribute::NAKED, module, instrument)
}

pub fn for_each_function_without<R: Default + Send>(
    excluded: Attribute,
    module: &mut Module,
    instrument: impl Fn(&mut Function, &Attributes, &Symbols) -> R + Sync + Send,
) -> Vec<R> {
    let symbols = &module.symbols;
    parallel::map(&mut module.functions, |function| {
        let attributes = symbols.attributes(function.symbol);
        if attributes.has(excluded) {
            return R::default();
        }
        let exit = |&block: &Block| Some((function.required_tail_call(block)?, function.terminator(block)));
        let exits: Vec<(Value, Value)> = function.layout.iter().filter_map(exit).collect();
        let result = instrument(function, attributes, symbols);
        exits.into_iter().for_each(|(call, exit)| move_to_return(function, call, exit));
        result
    })
}

/// What instrumentation does on the way out of a function must come before a call that is a jump.
fn move_to_return(function: &mut Function, call: Value, exit: Value) {
    let (from, to) = (function[call].block, function[exit].block);
    // A pass may have made the call into something else.
    if from.is_none() || to.is_none() {
        return;
    }
    let is_moved = |&value: &Value| {
        value == call || (matches!(function[value].op, Op::Extract(_)) && function[value].operands[0] == call)
    };
    let (moved, kept): (Vec<Value>, Vec<Value>) = function[from].instructions.iter().copied().partition(is_moved);
    function[from].instructions = kept;
    moved.iter().for_each(|&value| function[value].block = to);
    let end = function[to].instructions.len() - 1;
    function[to].instructions.splice(end..end, moved);
}

/// Rewrites a function, first letting `prologue` emit code at its very start. `visit` gets what that returned.
pub fn rewrite_with_prologue<State>(
    function: &mut Function,
    order: &[Block],
    prologue: impl FnOnce(&mut Builder) -> State,
    mut visit: impl FnMut(&mut Builder, Value, &mut State),
) -> State {
    let (mut prologue, mut state) = (Some(prologue), None);
    function.rewrite_blocks(order, |builder, value| {
        if let Some(prologue) = prologue.take() {
            state = Some(prologue(builder));
        }
        visit(builder, value, state.as_mut().expect("the entry block comes first"));
    });
    state.expect("a function has an instruction")
}

pub fn slot_of(function: &Function, address: Value) -> &Slot {
    let Op::Slot(slot) = function[address].op else { unreachable!("the value is a slot's address") };
    &function.slots[slot]
}

/// Makes an instruction use the new address of each slot that has moved. `moved` has the offset from `base`,
/// and the address as computed on entry.
pub fn use_moved_slots(
    builder: &mut Builder,
    value: Value,
    moved: &EntityVec<Value, Option<(u64, Value)>>,
    base: Value,
) {
    for index in 0..builder[value].operands.len() {
        if let Some(&Some((offset, at_entry))) = moved.get(builder[value].operands[index]) {
            // An address made next to its use folds into that, and takes no register in between.
            let is_made_here = builder[value].op != Op::Phi && !builder[value].op.is_debug();
            builder[value].operands[index] = if is_made_here { builder.offset(base, offset as i64) } else { at_entry };
        }
    }
}
