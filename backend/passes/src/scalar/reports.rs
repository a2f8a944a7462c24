//! Settles as much of a report's test as is known.

use crate::Context;
use crate::analysis::{bytes_left, is_non_null};
use sancc_ir::{Attribute, Demands, Failure, Function, Op, Report, Value};

/// How many choices between pointers the last look for an object follows.
const LAST_DEPTH: u32 = 4;

/// What the caller knows besides.
#[derive(Clone, Copy, Default)]
pub struct Known {
    pub is_not_null: bool,
    /// Inlining can reveal no more, so an object that is unknown stays so.
    pub is_last_look: bool,
}

/// Removes the report or simplifies it, if either can be done.
pub fn settle(function: &mut Function, value: Value, known: Known, context: &Context) -> bool {
    let Some(report) = function.report(value) else { return false };
    let (pointer, demands) = match report.failure {
        Failure::When(condition) if function.is_zero(condition) => {
            function.remove(value);
            return true;
        }
        Failure::When(_) => return false,
        Failure::Unless(pointer, demands) => (pointer, demands),
    };
    let failure = match unmet(function, pointer, demands, known, context) {
        Some(left) if left == demands && left != Demands::NONE => return false,
        Some(Demands::NONE) => {
            function.remove(value);
            return true;
        }
        Some(left) => Failure::Unless(pointer, left),
        None => Failure::When(function.boolean(true)),
    };
    function.set_report(value, &Report { failure, ..report });
    true
}

/// The demands that are still to be tested, unless one is sure to fail.
fn unmet(
    function: &Function,
    pointer: Value,
    mut demands: Demands,
    known: Known,
    context: &Context,
) -> Option<Demands> {
    if demands.room > 0 {
        match bytes_left(function, pointer, false, context.symbols, if known.is_last_look { LAST_DEPTH } else { 0 }) {
            Some(left) if left < demands.room => return None,
            None if !known.is_last_look => {}
            _ => demands.room = 0,
        }
    }
    demands.is_not_null &= !known.is_not_null
        && (context.has(Attribute::NULL_POINTER_IS_VALID) || !is_non_null(function, pointer, context.symbols));
    let (base, offset) = function.base_and_offset(pointer);
    let alignment = match function[base].op {
        Op::Slot(slot) => function.slots[slot].alignment,
        Op::Symbol(symbol) if context.symbols[symbol].has_exact_definition() => context.symbols[symbol].alignment,
        _ => 1,
    };
    if (i64::from(alignment.max(1)) | offset).trailing_zeros() >= demands.alignment_log2.into() {
        demands.alignment_log2 = 0;
    }
    Some(demands)
}
