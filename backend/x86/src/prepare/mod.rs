//! Rewrites a function's IR into what instruction selection takes, and orders its blocks.

mod branches;
mod divide;
mod expand;
pub mod masks;
mod order;
mod shuffles;
mod sink;
mod strict;
mod switch;
mod wide_vectors;

pub use order::*;

use sancc_ir::*;
use sancc_options::Features;

/// How one function is to be compiled.
#[derive(Clone, Copy)]
pub struct Goals {
    pub optimize: bool,
    pub favors_size: bool,
    pub features: Features,
    pub has_jump_tables: bool,
}

/// Says whether there was any such instruction.
fn replace_all(
    function: &mut Function,
    is_needed: impl Fn(&Function, Value) -> bool,
    expand: impl Fn(&mut Builder, Value) -> Value,
) -> bool {
    let has_any = |&block: &Block| function[block].instructions.iter().any(|&value| is_needed(function, value));
    let illegal: Vec<Block> = function.layout.iter().copied().filter(has_any).collect();
    if illegal.is_empty() {
        return false;
    }
    function.rewrite_blocks(&illegal, |builder, value| {
        builder.resolve_operands(value);
        if is_needed(builder, value) {
            let replacement = expand(builder, value);
            builder.replace(value, replacement);
        } else {
            builder.keep(value);
        }
    });
    true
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
    let ends_in_switch = |block: &Block| matches!(function[function.terminator(*block)].op, Op::Switch(_));
    let switches: Vec<Block> = function.layout.iter().copied().filter(ends_in_switch).collect();
    if !switches.is_empty() {
        switch::lower_all(function, &switches, goals.has_jump_tables);
    }
    if goals.optimize {
        sink::sink_steps(function);
        branches::split_rare_alternatives(function);
    }
}
