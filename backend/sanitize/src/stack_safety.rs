//! Which locals need protecting: those that something may reach out of bounds or out of scope.
//!
//! A local whose address goes only to callees that stay within it, and do not keep it, needs none. What the callees
//! of other modules do is known from the thin link, when instrumentation waits until after it.

use crate::rewrite::slot_of;
use crate::scopes::SlotFlags;
use rustc_hash::FxHashMap;
use sancc_ir::*;
use sancc_passes::analysis::{
    PointerUse, for_each_escape, for_each_pointer_use, parameter_uses, solve_reaches, underlying_object,
};
use sancc_support::parallel;

pub struct StackSafety {
    reaches: FxHashMap<SymbolId, Vec<Reach>>,
}

impl StackSafety {
    pub fn new(module: &mut Module) -> Self {
        let symbols = &module.symbols;
        let own = parallel::map(&mut module.functions, |function| {
            let symbol = &symbols[function.symbol];
            let is_final = symbol.has_exact_definition() && symbol.is_emitted() && symbol.is_dso_local;
            (function.symbol, if is_final { parameter_uses(function, symbols) } else { Vec::new() })
        });
        let foreign: Vec<(SymbolId, Vec<ParameterUse>)> = (module.foreign_reaches.iter())
            .map(|(id, reaches)| {
                (*id, reaches.iter().map(|&direct| ParameterUse { direct, passed: Vec::new() }).collect())
            })
            .collect();
        let known: Vec<(SymbolId, &[ParameterUse])> =
            own.iter().chain(&foreign).filter(|each| !each.1.is_empty()).map(|(id, uses)| (*id, &uses[..])).collect();
        Self { reaches: solve_reaches(&known, |_, callee| Some(callee)) }
    }

    /// The slots at risk in a function whose unproved accesses are marked.
    pub fn checked_slots(&self, function: &Function) -> Vec<Value> {
        self.exposed_slots(function, |value| {
            matches!(function[value].op, Op::Check(_)) || function[value].flags.contains(Flags::OBSERVED)
        })
    }

    /// The slots at risk, in order. `is_doubtful` tells the accesses that were not proved safe where they stand.
    pub fn exposed_slots(&self, function: &Function, is_doubtful: impl Fn(Value) -> bool) -> Vec<Value> {
        let mut slots = Vec::new();
        if !function.slots.is_empty() {
            for_each_escape(function, |object| slots.push(object));
            let doubtful = function.instructions().filter(|&value| is_doubtful(value));
            let pointers = doubtful.flat_map(|value| function[value].operands.iter().copied());
            slots.extend(pointers.map(|pointer| underlying_object(function, pointer)));
        }
        slots.retain(|&object| matches!(function[object].op, Op::Slot(_)));
        slots.sort_unstable();
        slots.dedup();
        if !slots.is_empty() && !self.reaches.is_empty() {
            let is_at_risk = self.slots_at_risk(function);
            slots.retain(|&slot| is_at_risk[slot]);
        }
        slots
    }

    fn slots_at_risk(&self, function: &Function) -> EntityVec<Value, bool> {
        let order = function.reverse_postorder();
        let (mut ended, mut is_at_risk) =
            (SlotFlags::out_of_scope(function, &order), function.values.side_table(false));
        for block in order {
            ended.enter(block);
            for &value in &function[block].instructions {
                ended.step(function, value);
                for_each_pointer_use(function, value, |root, usage| {
                    if let Op::Slot(_) = function[root].op {
                        let is_within = self.reach(usage).is_within(slot_of(function, root).size);
                        is_at_risk[root] |= !is_within || ended.may_be_raised(root) == Some(true);
                    }
                });
            }
        }
        is_at_risk
    }

    fn reach(&self, usage: PointerUse) -> Reach {
        match usage {
            PointerUse::Touches(reach) => reach,
            PointerUse::Passed(PassedPointer { callee, parameter, offsets }) => {
                let inner = self.reaches.get(&callee).and_then(|reaches| reaches.get(parameter as usize));
                inner.map_or(Reach::ANYWHERE, |reach| reach.shifted(offsets))
            }
        }
    }
}
