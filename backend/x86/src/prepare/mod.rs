//! Rewrites a function's IR into what instruction selection takes, and orders its blocks.

mod branches;
mod divide;
mod expand;
pub mod masks;
mod order;
mod sink;
mod strict;
mod switch;

pub use order::*;

use sancc_ir::*;
use sancc_options::Features;

/// How one function is to be compiled.
#[derive(Clone, Copy)]
pub struct Goals {
    pub optimize: bool,
    pub favors_size: bool,
    pub features: Features,
}

pub fn legalize(function: &mut Function, goals: Goals) {
    let mut illegal = Vec::new();
    for &block in &function.layout {
        if function[block].instructions.iter().any(|&value| expand::is_needed(function, value, goals)) {
            illegal.push(block);
        }
    }
    if !illegal.is_empty() {
        function.rewrite_blocks(&illegal, |builder, value| {
            if expand::is_needed(builder, value, goals) {
                builder.resolve_operands(value);
                let replacement = expand::expand(builder, value, goals);
                builder.replace(value, replacement);
            } else {
                builder.keep(value);
            }
        });
    }
    let ends_in_switch = |block: &Block| matches!(function[function.terminator(*block)].op, Op::Switch(_));
    let switches: Vec<Block> = function.layout.iter().copied().filter(ends_in_switch).collect();
    if !switches.is_empty() {
        switch::lower_all(function, &switches);
    }
    if goals.optimize {
        sink::sink_steps(function);
        branches::split_rare_alternatives(function);
    }
}
