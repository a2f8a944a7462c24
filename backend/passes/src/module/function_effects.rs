//! Infers what a function cannot do: from the table for the C library, and from its body for the rest.

use crate::analysis::{Effects, Place, library_attributes, library_callee, library_function};
use crate::{Callees, Changed, Context};
use sancc_ir::*;
use sancc_support::parallel;

crate::register_pass!("library-effects", Optional, Module(of_library));
crate::register_pass!("function-effects", Optional, CallGraph(of_body));

pub fn of_library(module: &mut Module) {
    let look_up = |symbol: &Symbol| {
        let signature = &symbol.function().filter(|function| !function.is_defined)?.signature;
        Some(library_attributes(&library_function(&symbol.name, signature)?)).filter(|known| !known.is_empty())
    };
    let mut known: EntityVec<SymbolId, Option<Attribute>> =
        module.symbols.iter().map(|(_, symbol)| look_up(symbol)).collect();
    // A function that is called in an odd way is not the library's.
    let misused = parallel::inspect(&module.functions, |function| {
        let calls = function.instructions().filter_map(|call| Some((call, function.callee(call)?)));
        let odd = calls.filter(|&(call, callee)| {
            known[callee].is_some() && library_callee(function, call, &module.symbols).is_none()
        });
        odd.map(|(_, callee)| callee).collect::<Vec<SymbolId>>()
    });
    misused.into_iter().flatten().for_each(|callee| known[callee] = None);
    for (id, attributes) in known.iter() {
        if let (Some(attributes), Some(function)) = (attributes, module.symbols[id].function_mut()) {
            function.attributes.flags |= *attributes;
        }
    }
}

pub fn of_body(function: &mut Function, _: &Callees, context: &mut Context) -> Changed {
    // A call of an inline definition reaches the external one, which may do something else.
    let symbol = &context.symbols[function.symbol];
    if !symbol.has_exact_definition() || !symbol.is_emitted() || context.has(Attribute::NAKED) {
        return Changed::Nothing;
    }
    let mut inferred = Attribute::EFFECTS | Attribute::NO_RETURN;
    let is_local = |place: Option<Place>| place.is_some_and(|place| matches!(function[place.object].op, Op::Slot(_)));
    for value in function.instructions() {
        let effects = Effects::of(function, value, context.symbols);
        if effects.reads && inferred.contains(Attribute::READS_NO_MEMORY) && !is_local(Place::read_by(function, value))
        {
            inferred -= Attribute::READS_NO_MEMORY;
        }
        if effects.writes && inferred.contains(Attribute::WRITES_NO_MEMORY) && !is_local(Place::of(function, value)) {
            inferred -= Attribute::WRITES_NO_MEMORY;
        }
        if effects.is_observable {
            inferred -= Attribute::WILL_RETURN;
        }
        if effects.frees && !function[value].op.is_lifetime_marker() {
            inferred -= Attribute::NO_FREE | Attribute::WRITES_NO_MEMORY;
        }
        if let Op::Intrinsic(Intrinsic::FrameAddress | Intrinsic::ReturnAddress) = function[value].op {
            // Each call has its own answer.
            inferred -= Attribute::WILL_RETURN;
        }
        if matches!(function[value].op, Op::Return) {
            inferred -= Attribute::NO_RETURN;
        }
    }
    if inferred.contains(Attribute::WILL_RETURN) {
        let dominators = context.dominators(function);
        let goes_back = |&block: &Block| {
            function[block].successors.iter().any(|&next| dominators.rank(next) <= dominators.rank(block))
        };
        inferred.set(
            Attribute::WILL_RETURN,
            !inferred.contains(Attribute::NO_RETURN) && !function.layout.iter().any(goes_back),
        );
    }
    context.inferred |= inferred;
    Changed::Nothing
}
