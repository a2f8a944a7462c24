//! Rewrites a function's IR into what instruction selection takes, and orders its blocks.

mod branches;
pub mod checks;
mod divide;
mod expand;
pub mod masks;
mod rare_addresses;
mod shuffles;
mod sink;
mod strict;
mod wide_vectors;

pub use sancc_codegen::prepare::Order;

use sancc_codegen::prepare::{SwitchMethods, lower_switches, replace_all};
use sancc_ir::{Attribute, Function, Op, Symbols};
use sancc_options::Features;

/// How one function is to be compiled.
#[derive(Clone, Copy)]
pub struct Goals {
    pub optimize: bool,
    pub favors_size: bool,
    pub features: Features,
    pub has_jump_tables: bool,
}

/// What few functions have, found in one sweep so that the rewrites for it need none of their own.
#[derive(Default)]
pub struct Rarities {
    pub has_masks: bool,
    /// Whether it mentions a function such as `setjmp`.
    pub may_return_twice: bool,
}

impl Rarities {
    pub fn of(function: &Function, symbols: &Symbols) -> Self {
        let mut found = Self::default();
        for instruction in function.values.as_slice() {
            found.has_masks |= instruction.ty.is_mask();
            if let Op::Symbol(symbol) = instruction.op {
                found.may_return_twice |= symbols.attributes(symbol).has(Attribute::RETURNS_TWICE);
            }
        }
        found
    }
}

pub fn legalize(function: &mut Function, goals: Goals) {
    // Each round leaves narrower vectors, until all are legal.
    while goals.features.contains(Features::AVX)
        && replace_all(
            function,
            |function, value| wide_vectors::is_needed(function, value, goals.features),
            |builder, value| wide_vectors::expand(builder, value, goals.features),
        )
    {}
    replace_all(
        function,
        |function, value| expand::is_needed(function, value, goals),
        |builder, value| expand::expand(builder, value, goals),
    );
    lower_switches(function, if goals.has_jump_tables { SwitchMethods::Tables } else { SwitchMethods::BitTests });
    if goals.optimize {
        sink::sink_steps(function);
        branches::split_rare_alternatives(function);
        rare_addresses::recompute_rare_addresses(function);
    }
}
