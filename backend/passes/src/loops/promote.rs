//! Keeps in a register, for the length of a loop, a place in memory that every round writes.
//!
//! The loop works on a new local, which `sroa` then promotes. The place is loaded before the loop and stored after it.
//! If other loads may see the place, its stores stay instead, and only its own loads go.

use super::before_terminator;
use crate::analysis::{Effects, Place, SimpleLoop};
use crate::{Changed, Context};
use sancc_ir::{Access, AliasTag, Attribute, Block, Flags, Function, LoopId, Op, Slot, Value};

crate::register_pass!("loop-promote", Optional, Loop(run));

const MOST_ACCESSES: usize = 64;
const MOST_EXITS: usize = 4;
/// Each takes a register.
const MOST_PROMOTED: usize = 6;

/// The accesses of one place.
struct Group {
    store: Value,
    place: Place,
    members: Vec<Value>,
    keeps_stores: bool,
}

fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    // A debugger that stops in a report should find memory as the program left it.
    if context.has(Attribute::MAY_REPORT) || context.favors_size() || !context.may_speculate() {
        return Changed::Nothing;
    }
    let Some(shape) = SimpleLoop::new(function, id, context) else { return Changed::Nothing };
    let Some(accesses) = plain_accesses(function, &shape, context) else { return Changed::Nothing };
    let is_candidate = |&&(store, place): &&(Value, Place)| {
        matches!(function[store].op, Op::Store(_))
            && !function[store].flags.contains(Flags::NO_SANITIZE)
            && !shape.defines(function, place.base)
    };
    if !accesses.iter().any(|access| is_candidate(&access)) {
        return Changed::Nothing;
    }
    let leaving = |&from: &Block| function.distinct_successors(from).into_iter().map(move |to| (from, to));
    let exits: Vec<(Block, Block)> =
        shape.blocks().iter().flat_map(leaving).filter(|edge| !shape.contains(edge.1)).collect();
    if !(1..=MOST_EXITS).contains(&exits.len()) || !exits.iter().all(|edge| function.can_redirect_from(edge.0)) {
        return Changed::Nothing;
    }
    let aliases = context.aliases(function);
    let mut groups: Vec<Group> = Vec::new();
    for &(store, place) in accesses.iter().filter(is_candidate) {
        // So the source, too, makes it before the loop ends, and no other thread may be using the place.
        let is_certain = |access: Value| {
            let block = function[access].block;
            shape.runs_every_round(block) && exits.iter().all(|edge| shape.dominators.dominates(block, edge.0))
        };
        let is_same = |&(access, other): &(Value, Place)| {
            (other.base, other.offset) == (place.base, place.offset)
                && function[access].is_plain_access()
                && function.accessed_type(access) == function.accessed_type(store)
        };
        let own: Vec<(Value, Place)> = accesses.iter().copied().filter(is_same).collect();
        let is_apart = |other: &Place| own.iter().all(|(_, place)| !aliases.may_alias(function, place, other));
        let is_for_sroa = aliases.is_private(place.base)
            && matches!(function[place.base].op, Op::Slot(slot) if function.slots[slot].size == place.size as u64);
        if is_for_sroa || groups.len() == MOST_PROMOTED || groups.iter().any(|group| group.members.contains(&store)) {
            continue;
        }
        let is_load = |access: Value| matches!(function[access].op, Op::Load(_));
        let rivals = Vec::from_iter(accesses.iter().filter(|access| !is_same(access) && !is_apart(&access.1)));
        let keeps_stores = !rivals.is_empty() || !is_certain(store);
        let spares_load = own.iter().any(|each| is_load(each.0) && is_certain(each.0));
        if !keeps_stores
            || (spares_load && shape.loops.all[id].is_innermost && rivals.iter().all(|rival| is_load(rival.0)))
        {
            let tag = if own.iter().all(|each| each.1.tag == place.tag) { place.tag } else { AliasTag::ANY };
            let members = own.into_iter().map(|each| each.0).collect();
            groups.push(Group { store, place: Place { tag, ..place }, members, keeps_stores });
        }
    }
    if groups.is_empty() {
        return Changed::Nothing;
    }
    let afters: Vec<Block> = exits.iter().map(|&(from, to)| function.split_edge(from, to)).collect();
    afters.iter().zip(&exits).for_each(|(&after, edge)| context.duplicates.place(after, edge.0));
    for group in groups {
        context.remark(function, group.store, || "kept a place in memory in a register for a loop".into());
        promote(function, shape.preheader, &afters, &group);
    }
    Changed::ControlFlow
}

/// Nothing if the loop touches memory in any other way, or may stop.
fn plain_accesses(function: &Function, shape: &SimpleLoop, context: &Context) -> Option<Vec<(Value, Place)>> {
    let mut accesses = Vec::new();
    for value in shape.instructions(function) {
        let effects = Effects::of(function, value, context.symbols);
        if effects.reads || effects.writes || effects.is_observable {
            let is_plain = function[value].is_plain_access() || function[value].op.is_lifetime_marker();
            accesses.push((value, Place::of(function, value).filter(|_| is_plain && accesses.len() < MOST_ACCESSES)?));
        }
    }
    Some(accesses)
}

fn promote(function: &mut Function, preheader: Block, afters: &[Block], group: &Group) {
    let Group { store, place, ref members, keeps_stores } = *group;
    let (ty, Op::Store(access)) = (function.accessed_type(store), function[store].op) else { return };
    // What a store promises of alignment holds only if it runs.
    let access = if keeps_stores { Access::aligned(1) } else { access };
    let (outer, inner) = (Access { tag: place.tag, ..access }, Access::natural(ty));
    let local = function.add_slot(Slot::new(ty.natural_alignment().into(), ty.natural_alignment()));
    let address = before_terminator(function, preheader, |builder| {
        let address = builder.offset(place.base, place.offset);
        let first = builder.load(ty, address, outer);
        builder.store(local, first, inner);
        address
    });
    for &member in members {
        if keeps_stores && matches!(function[member].op, Op::Store(_)) {
            let (block, kept) = (function[member].block, function[member].clone());
            let position =
                function[block].instructions.iter().position(|&each| each == member).expect("it is in its block");
            function.insert(block, position, kept);
        }
        let instruction = &mut function[member];
        instruction.operands[0] = local;
        instruction.op = if matches!(instruction.op, Op::Load(_)) { Op::Load(inner) } else { Op::Store(inner) };
    }
    for &after in afters.iter().filter(|_| !keeps_stores) {
        before_terminator(function, after, |builder| {
            let last = builder.load(ty, local, inner);
            builder.store(address, last, outer);
        });
    }
}
