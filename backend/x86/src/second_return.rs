//! Keeps values right across the second return of `setjmp` and its kin, for which the IR has no edge.
//!
//! The local allocator gives each value a slot of its own. That is enough unless the value's instruction runs again
//! between the two returns, as in a loop: an unchanged local may be a copy of that value, or be computed from it
//! after the call. So such a value lives in a local, which each call sets aside, and puts back whenever it returns.

use rustc_hash::FxHashMap;
use sancc_ir::{Access, Attribute, Block, Builder, Dominators, EntityVec, Function, Op, Slot, Symbols, Type, Value};

/// A call that returns twice, and the block that takes all that follows it.
struct Site {
    call: Value,
    rest: Block,
    /// The values to put back.
    kept: Vec<Value>,
}

pub fn protect_values(function: &mut Function, symbols: &Symbols) {
    let returns_twice = |&value: &Value| function.callee_attributes(value, symbols).contains(Attribute::RETURNS_TWICE);
    let calls: Vec<Value> = function.instructions().filter(returns_twice).collect();
    if calls.is_empty() {
        return;
    }
    let mut sites: Vec<Site> =
        calls.into_iter().map(|call| Site { call, rest: split_after(function, call), kept: Vec::new() }).collect();
    function.place_blocks(&sites.iter().map(|site| (site.rest, function[site.call].block)).collect::<Vec<_>>());
    find_kept_values(function, &mut sites);

    let mut homes = FxHashMap::default();
    for &value in sites.iter().flat_map(|site| &site.kept) {
        homes.entry(value).or_insert_with(|| add_local(function, stored_type(function[value].ty)));
    }
    if !homes.is_empty() {
        move_to_homes(function, &homes, &sites);
    }
}

/// Ends the call's block after the call and the parts of its result.
fn split_after(function: &mut Function, call: Value) -> Block {
    let block = function[call].block;
    let is_own = |&value: &Value| {
        value == call || matches!(function[value].op, Op::Extract(_) if function[value].operands[0] == call)
    };
    let last = function[block].instructions.iter().rposition(is_own).expect("the call is in its block");
    let rest = function.split_block(block, last + 1);
    function.layout.push(rest);
    let mut builder = Builder::new(function, block);
    builder.location = builder[call].location;
    builder.jump(rest);
    rest
}

/// Finds the values that are live across each call, and that may be made anew before it returns again.
fn find_kept_values(function: &Function, sites: &mut [Site]) {
    let mut may_run_again = function.blocks.side_table(false);
    let mut pending: Vec<Block> = sites.iter().map(|site| site.rest).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut may_run_again[block], true) {
            pending.extend_from_slice(&function[block].successors);
        }
    }
    let dominators = Dominators::new(function);
    let mut site_at = function.blocks.side_table(None);
    let mut is_above_a_call = function.blocks.side_table(false);
    for (index, site) in sites.iter().enumerate() {
        site_at[site.rest] = Some(index);
        let mut block = function[site.call].block;
        while block.is_some() && !std::mem::replace(&mut is_above_a_call[block], true) {
            block = dominators.parent(block);
        }
    }

    let mut uses: Vec<(Value, Block)> = Vec::new();
    for user in function.instructions().filter(|&user| !function[user].op.is_debug()) {
        for (index, &operand) in function[user].operands.iter().enumerate() {
            let (home, place) = (function[operand].block, place_of_use(function, user, index));
            if home.is_some() && home != place && may_run_again[home] && is_above_a_call[home] {
                uses.push((operand, place));
            }
        }
    }
    uses.sort_unstable();
    let mut last_live_in: EntityVec<Block, Value> = function.blocks.side_table(Value::NONE);
    for (value, place) in uses.into_iter().filter(|&(value, _)| !is_fixed(function, value, 4)) {
        pending.push(place);
        while let Some(block) = pending.pop() {
            if block == function[value].block || std::mem::replace(&mut last_live_in[block], value) == value {
                continue;
            }
            pending.extend_from_slice(&function[block].predecessors);
            if let Some(index) = site_at[block]
                && !is_made_from(function, value, sites[index].call)
            {
                sites[index].kept.push(value);
            }
        }
    }
}

/// The block in which an operand is read. A phi reads each at the end of a predecessor.
fn place_of_use(function: &Function, user: Value, index: usize) -> Block {
    let block = function[user].block;
    if function[user].op == Op::Phi { function[block].predecessors[index] } else { block }
}

/// Whether the value is the same whenever it is computed, as an offset from a symbol is.
fn is_fixed(function: &Function, value: Value, depth: u32) -> bool {
    let instruction = &function[value];
    let has_fixed_operands = || instruction.operands.iter().all(|&operand| is_fixed(function, operand, depth - 1));
    instruction.op.is_floating() || (depth > 0 && instruction.op.is_pure() && has_fixed_operands())
}

/// Whether the value is made by the call or after it in its block, and so at each of its returns.
fn is_made_from(function: &Function, value: Value, call: Value) -> bool {
    let from_the_end = function[function[call].block].instructions.iter().rev();
    value == call || from_the_end.take_while(|&&each| each != call).any(|&each| each == value)
}

fn stored_type(ty: Type) -> Type {
    if ty == Type::I1 { Type::I8 } else { ty }
}

fn add_local(function: &mut Function, ty: Type) -> Value {
    function.add_slot(Slot::new(ty.natural_alignment().into(), ty.natural_alignment()))
}

fn copy(builder: &mut Builder, ty: Type, from: Value, to: Value) {
    let value = builder.load(ty, from, Access::natural(ty));
    builder.store(to, value, Access::natural(ty));
}

/// Stores each value in its home when it is made, loads it from there in other blocks, and guards the homes at calls.
fn move_to_homes(function: &mut Function, homes: &FxHashMap<Value, Value>, sites: &[Site]) {
    let kept_by: FxHashMap<Value, &[Value]> = sites.iter().map(|site| (site.call, &site.kept[..])).collect();
    let mut phi_uses = function.blocks.side_table(Vec::new());
    for phi in function.layout.iter().flat_map(|&block| function.phis(block)) {
        for (index, _) in function[phi].operands.iter().enumerate().filter(|(_, operand)| homes.contains_key(operand)) {
            phi_uses[place_of_use(function, phi, index)].push((phi, index));
        }
    }
    let reload = |builder: &mut Builder, user: Value, index: usize| {
        let operand = builder[user].operands[index];
        if let Some(&home) = homes.get(&operand)
            && builder[operand].block != builder.block
        {
            let ty = builder[operand].ty;
            let loaded = builder.load(stored_type(ty), home, Access::natural(stored_type(ty)));
            builder[user].operands[index] = builder.resize(loaded, ty, false);
        }
    };
    let mut unstored: Vec<Value> = Vec::new();
    function.rewrite(|builder, value| {
        let op = builder[value].op;
        if op != Op::Phi && !op.is_debug() {
            for made in unstored.drain(..) {
                let ty = stored_type(builder[made].ty);
                let stored = builder.resize(made, ty, false);
                builder.store(homes[&made], stored, Access::natural(ty));
            }
            (0..builder[value].operands.len()).for_each(|index| reload(builder, value, index));
        }
        if op.is_terminator() {
            std::mem::take(&mut phi_uses[builder.block])
                .into_iter()
                .for_each(|(phi, index)| reload(builder, phi, index));
        }
        let mut set_aside = Vec::new();
        for kept in kept_by.get(&value).copied().unwrap_or_default() {
            let ty = stored_type(builder[*kept].ty);
            let aside = add_local(builder, ty);
            copy(builder, ty, homes[kept], aside);
            set_aside.push((ty, aside, homes[kept]));
        }
        builder.keep(value);
        set_aside.into_iter().for_each(|(ty, aside, home)| copy(builder, ty, aside, home));
        unstored.extend(homes.contains_key(&value).then_some(value));
    });
}
