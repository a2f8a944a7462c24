//! Loop-invariant code motion: moves computations, loads and checks that do not change to the preheader.
//!
//! What is hoisted holds a register throughout the loop. So what costs nothing in place moves only along with a
//! user, and in a large loop only what runs in every round moves.

use super::{is_exiting, latches, preheader};
use crate::analysis::{Aliases, Effects, Place, is_speculatable};
use crate::{Changed, Context};
use sancc_ir::*;

crate::register_pass!("licm", Optional, Loop(run));

/// In a loop with more instructions, conditional code stays where it is.
const SMALL_LOOP: usize = 120;

/// With more writes than this in the loop, no load is tested against them.
const WRITE_LIMIT: usize = 64;

pub fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    let (loops, dominators) = (context.loops(function), context.dominators(function));
    let Some(preheader) = preheader(function, &loops, id) else { return Changed::Nothing };
    let blocks = &loops.all[id].blocks;
    let (mut writes, mut writes_anywhere, mut frees, mut size) = (Vec::new(), false, false, 0);
    for &value in blocks.iter().flat_map(|&block| &function[block].instructions) {
        let effects = Effects::of(function, value, context.symbols);
        frees |= effects.frees;
        size += usize::from(!function[value].op.is_debug());
        if effects.writes {
            match Place::of(function, value) {
                Some(place) => writes.push(place),
                None => writes_anywhere = true,
            }
        }
    }
    let lowest_dominator =
        |blocks: &mut dyn Iterator<Item = Block>| blocks.reduce(|left, right| dominators.common_ancestor(left, right));
    let every_round = lowest_dominator(&mut latches(function, &loops, id).into_iter()).expect("a loop has a latch");
    let exiting =
        blocks.iter().copied().filter(|&block| is_exiting(function, &loops, id, block) || loops.of(block) != id);
    let every_entry = lowest_dominator(&mut exiting.chain([every_round])).unwrap_or(every_round);

    let aliases = context.aliases(function);
    let mut hoister = Hoister { loops: &loops, id, preheader, may_report: context.has(Attribute::MAY_REPORT) };
    // Whether nothing so far in the round can have stopped the program or left the loop in some other way.
    let mut is_undisturbed = true;
    // Reports keep their order.
    let mut follows_check = false;
    let mut changed = false;
    for &block in blocks.iter().filter(|&&block| loops.of(block) == id) {
        // In a cycle with several entries, a block that comes later in this order may run first, or run for ever.
        let is_later = |&from: &Block| dominators.rank(from) >= dominators.rank(block);
        is_undisturbed &= block == loops.all[id].header || !function[block].predecessors.iter().any(is_later);
        let may_hoist = size <= SMALL_LOOP || dominators.dominates(block, every_round);
        for index in 0..function[block].instructions.len() {
            let value = function[block].instructions[index];
            let is_certain = is_undisturbed && dominators.dominates(block, every_entry);
            let may_run_early = is_certain || context.may_speculate();
            let is_invariant = may_hoist
                && may_run_early
                && function[value].block == block
                && hoister.has_invariant_operands(function, value, 3);
            let moves = is_invariant
                && match function[value].op {
                    Op::Load(_) if function[value].is_plain_access() && writes.len() <= WRITE_LIMIT => {
                        Place::of(function, value).is_some_and(|place| {
                            (is_certain || place.is_in_bounds(function, context.symbols))
                                && is_unchanged(function, &aliases, &place, &writes, writes_anywhere)
                        })
                    }
                    Op::Check(check) => is_certain && !frees && !follows_check && check.kind.may_move(),
                    _ => is_speculatable(function, value) && !is_free_in_place(function, value),
                };
            if moves {
                context.remark(function, value, || "hoisted an instruction out of a loop".into());
                hoister.hoist(function, value, is_certain);
                changed = true;
            } else if Effects::of(function, value, context.symbols).is_observable {
                follows_check |= matches!(function[value].op, Op::Check(check) if check.kind.reports());
                // A check of an address that varies guards no load that could move.
                is_undisturbed &=
                    matches!(function[value].op, Op::Check(_)) && !hoister.has_invariant_operands(function, value, 3);
            }
        }
    }
    Changed::instructions_if(changed)
}

fn is_unchanged(
    function: &Function,
    aliases: &Aliases,
    place: &Place,
    writes: &[Place],
    writes_anywhere: bool,
) -> bool {
    let is_reached_by_calls = writes_anywhere && aliases.is_exposed(function, place);
    !is_reached_by_calls && !writes.iter().any(|write| aliases.may_alias(function, write, place))
}

/// Whether selection folds it into its users, or it makes no code.
fn is_free_in_place(function: &Function, value: Value) -> bool {
    match function[value].op {
        Op::PointerAdd => function.constant_bits(function[value].operands[1]).is_some(),
        op => matches!(
            op,
            Op::Compare(_) | Op::Cast(CastOp::Truncate | CastOp::PointerToInteger | CastOp::IntegerToPointer)
        ),
    }
}

struct Hoister<'l> {
    loops: &'l Loops,
    id: LoopId,
    preheader: Block,
    may_report: bool,
}

impl Hoister<'_> {
    fn is_inside(&self, function: &Function, value: Value) -> bool {
        self.loops.contains(self.id, function[value].block)
    }

    fn has_invariant_operands(&self, function: &Function, value: Value, depth: u32) -> bool {
        let can_come_along = |operand: Value| {
            depth > 0
                && is_free_in_place(function, operand)
                && self.has_invariant_operands(function, operand, depth - 1)
        };
        function[value].operands.iter().all(|&operand| !self.is_inside(function, operand) || can_come_along(operand))
    }

    fn hoist(&mut self, function: &mut Function, value: Value, is_certain: bool) {
        for operand in function[value].operands.clone() {
            if self.is_inside(function, operand) {
                self.hoist(function, operand, is_certain);
            }
        }
        if !is_certain {
            function[value].flags -= Flags::PROMISES;
            if let Op::Load(access) = &mut function[value].op {
                access.alignment_log2 = 0;
            }
        }
        // A breakpoint on its line belongs in the loop. But a report must name the line of an access.
        if function[value].op.is_pure() || !self.may_report {
            function[value].location = function[function.terminator(self.preheader)].location;
        }
        function.move_before_terminator(value, self.preheader);
    }
}
