//! Dead store elimination: removes a store that is overwritten, or whose local dies, before anything can read it,
//! and every store to a local that is never read.

use crate::analysis::{Effects, Place, UNKNOWN_SIZE};
use crate::{Changed, Context};
use sancc_ir::*;

crate::register_pass!("dse", Optional, Function(run));

/// How many overwritten places are tracked at once.
const TRACKING_LIMIT: usize = 24;

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let aliases = context.aliases(function);
    let mut is_read = function.slots.side_table(false);
    let mut stores_to_private_slots = Vec::new();
    let mut dead = Vec::new();
    let mut overwritten: Vec<Place> = Vec::new();
    let mut read_before_return: Vec<Value> = Vec::new();
    for &block in &function.layout {
        overwritten.clear();
        read_before_return.clear();
        let mut locals_are_dead = function[function.terminator(block)].op == Op::Return;
        for &value in function[block].instructions.iter().rev() {
            let effects = Effects::of(function, value, context.symbols);
            if effects.writes
                && !effects.is_observable
                && let Some(place) = Place::of(function, value)
            {
                let slot = if let Op::Slot(slot) = function[place.object].op { Some(slot) } else { None };
                let is_marker = function[value].op.is_lifetime_marker();
                let dies = slot.is_some() && locals_are_dead && !read_before_return.contains(&place.object);
                if !is_marker && (dies || overwritten.iter().any(|later| later.covers(&place))) {
                    dead.push(value);
                    continue;
                }
                stores_to_private_slots
                    .extend(slot.filter(|_| !is_marker && aliases.is_private(place.object)).map(|slot| (slot, value)));
                if overwritten.len() < TRACKING_LIMIT && (is_marker || place.size != UNKNOWN_SIZE) {
                    // Allocated memory can change its type, so this store's says nothing of what an earlier one wrote.
                    overwritten.push(Place { tag: AliasTag::ANY, ..place });
                }
            }
            if effects.reads {
                let place = Place::read_by(function, value);
                match place.map(|place| (place.object, function[place.object].op)) {
                    Some((object, Op::Slot(slot))) => {
                        is_read[slot] = true;
                        locals_are_dead &= read_before_return.len() < TRACKING_LIMIT;
                        read_before_return.extend(locals_are_dead.then_some(object));
                    }
                    _ => locals_are_dead = false,
                }
                overwritten.retain(|later| {
                    place.map_or(aliases.is_private(later.object), |place| !aliases.may_alias(function, later, &place))
                });
            }
            // After a call that does not come back, as through `longjmp`, the earlier value can be seen.
            if effects.is_observable && !matches!(function[value].op, Op::Check(_)) {
                overwritten.clear();
                locals_are_dead = false;
            }
        }
    }
    dead.extend(stores_to_private_slots.into_iter().filter(|&(slot, _)| !is_read[slot]).map(|(_, store)| store));
    dead.iter().for_each(|&store| function.remove(store));
    Changed::instructions_if(!dead.is_empty())
}
