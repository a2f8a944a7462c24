//! The vectorizers: one for loops, and one for adjacent stores.
//!
//! Each describes the work of one lane as a `Graph`. `widths` finds the narrowest lanes that each node can be computed in,
//! and an `Emitter` makes the code for some number of lanes, in as many registers as that takes. The cost of a choice is
//! found by making its code and counting.

mod accesses;
mod arithmetic;
mod conversions;
mod cost;
mod dependences;
mod emitter;
mod graph;
mod loop_code;
mod loops;
mod memory;
mod patterns;
mod plan;
mod reductions;
mod registers;
mod spelled_out;
mod stores;
mod widths;

use crate::Context;
use sancc_options::{CodeFlags, Features};

/// What is said after "not vectorized:".
type Refusal = &'static str;
type Attempt<T> = Result<T, Refusal>;

/// What the function's code may use.
#[derive(Clone, Copy)]
struct Abilities {
    features: Features,
    /// Whether target operations may be used. Many have a coarser shadow than the scalar code would.
    has_instructions: bool,
}

impl Abilities {
    fn of(context: &Context) -> Attempt<Self> {
        if context.surroundings.settings.machine.record().is_verified
            || context.attributes.code.has(CodeFlags::NO_VECTORS | CodeFlags::NO_IMPLICIT_VECTORS)
        {
            return Err("the function may not use vector registers");
        }
        Ok(Self { features: context.attributes.features, has_instructions: context.may_fold_undefined() })
    }

    fn has(self, feature: Features) -> bool {
        self.has_instructions && self.features.contains(feature)
    }
}
