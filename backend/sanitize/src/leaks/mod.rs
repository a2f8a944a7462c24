//! Makes the stack, when leaks are looked for, hold the pointers that the source's variables do, and no others.
//!
//! The runtime takes any word of the stack or of a register for a pointer. Optimized code drops a variable after its
//! last use, which makes a false report, and leaves dead copies of it behind, which hide a true one.

mod callees;
mod keep;
mod scrub;

use callees::Callees;
use sancc_ir::{Attribute, Module, SymbolId};
use sancc_support::parallel;

/// Runs before any optimization.
pub fn run(module: &mut Module) {
    let callees = Callees::new(module);
    let main = module.symbols.find("main");
    // Whatever `main` calls may end the program.
    let is_on_stack_at_exit = |id: SymbolId| callees.may_exit[id] || Some(id) == main;
    let symbols = &module.symbols;
    parallel::map(&mut module.functions, |function| {
        let attributes = symbols.attributes(function.symbol);
        if attributes.has(Attribute::NAKED) {
            return;
        }
        if !attributes.has(Attribute::OPTIMIZE_NONE) && is_on_stack_at_exit(function.symbol) {
            keep::all_locals(function);
        } else if !attributes.has(Attribute::OPTIMIZE_NONE) {
            keep::at_last_calls(function, &callees);
            keep::fresh_blocks(function, &callees);
        }
        scrub::before_calls(function, &callees, symbols);
    });
    for function in module.functions.iter().filter(|function| is_on_stack_at_exit(function.symbol)) {
        let Some(symbol) = module.symbols[function.symbol].function_mut() else { continue };
        // Its variables are to go with its frame, and `rbp` is to hold none of them.
        let flags = &mut symbol.attributes.flags;
        *flags |= Attribute::SEEN_AT_EXIT | Attribute::FRAME_POINTER | Attribute::NO_TAIL_CALLS;
        flags.set(Attribute::NO_INLINE, !flags.contains(Attribute::ALWAYS_INLINE));
        flags.set(Attribute::SCRUB_STACK, Some(function.symbol) == main);
    }
}
