//! Follows pointers into callees, to bound what a call can touch through each argument.
//!
//! Each function is summed up alone. `solve_reaches` then joins the summaries, of one module or of a whole link.

use super::{Place, known_bits};
use rustc_hash::FxHashMap;
use sancc_ir::*;
use std::hash::Hash;

/// How often a reach may grow, as it does round a recursion, before it is given up.
const GROWTH_LIMIT: u32 = 16;

pub enum PointerUse {
    Touches(Reach),
    Passed(PassedPointer),
}

/// What a pointer is an offset from, and the least and the greatest that the offset can be.
pub fn offsets_from_root(function: &Function, mut pointer: Value) -> (Value, i128, i128) {
    let (mut lowest, mut highest) = (0, 0);
    while matches!(function[pointer].op, Op::PointerAdd) {
        let step = function.operand(pointer, 1);
        let constant = function.signed_constant(step).map(i128::from);
        lowest += constant.unwrap_or(0);
        highest += constant.unwrap_or_else(|| known_bits(function, step).maximum(Type::I64) as i128);
        pointer = function.operand(pointer, 0);
    }
    (pointer, lowest, highest)
}

/// Visits what one instruction does with each pointer among its operands, as seen from that pointer's root.
pub fn for_each_pointer_use(function: &Function, value: Value, mut visit: impl FnMut(Value, PointerUse)) {
    let instruction = &function[value];
    let op = instruction.op;
    if matches!(op, Op::PointerAdd | Op::Compare(_) | Op::Intrinsic(Intrinsic::Unset | Intrinsic::CheckBounds))
        || matches!(op, Op::Check(check) if !check.kind.watches_memory())
        || op.is_debug()
        || op.is_lifetime_marker()
    {
        return;
    }
    for (index, &pointer) in instruction.operands.iter().enumerate() {
        if function[pointer].ty != Type::Pointer {
            continue;
        }
        let (root, lowest, highest) = offsets_from_root(function, pointer);
        let offsets = Reach::new(lowest, highest);
        let touches = |size: i128| PointerUse::Touches(Reach::new(0, size).shifted(offsets));
        let unknown = PointerUse::Touches(Reach::ANYWHERE);
        let usage = match (op, index) {
            (Op::Load(_) | Op::Store(_) | Op::AtomicUpdate(..) | Op::CompareExchange(..), 0) => {
                touches(function.accessed_type(value).size().into())
            }
            (Op::Check(_) | Op::Intrinsic(_), _) => {
                Place::of(function, value).map_or(unknown, |place| touches(place.size.into()))
            }
            (Op::Call(signature), 1..) => {
                match (function.signatures[signature].parameters[index - 1].passing, function.callee(value)) {
                    (Passing::ByValue { size, .. }, _) => touches(size.into()),
                    (_, Some(callee)) => {
                        PointerUse::Passed(PassedPointer { callee, parameter: index as u32 - 1, offsets })
                    }
                    (_, None) => unknown,
                }
            }
            _ => unknown,
        };
        visit(root, usage);
    }
}

/// One for each parameter, or none if nothing can be said of any.
pub fn parameter_uses(function: &Function, symbols: &Symbols) -> Vec<ParameterUse> {
    let start = |parameter: &Parameter| {
        let is_pointer = parameter.ty == Type::Pointer && !matches!(parameter.passing, Passing::ByValue { .. });
        ParameterUse { direct: if is_pointer { Reach::NOTHING } else { Reach::ANYWHERE }, passed: Vec::new() }
    };
    let mut uses: Vec<ParameterUse> = function.signature.parameters.iter().map(start).collect();
    let is_hopeless = |uses: &[ParameterUse]| uses.iter().all(|each| each.direct == Reach::ANYWHERE);
    if symbols.attributes(function.symbol).has(Attribute::NAKED) {
        return Vec::new();
    }
    for &block in &function.layout {
        if is_hopeless(&uses) {
            break;
        }
        for &value in &function[block].instructions {
            for_each_pointer_use(function, value, |root, usage| {
                if let Op::Parameter(index) = function[root].op {
                    let own = &mut uses[index as usize];
                    match usage {
                        PointerUse::Touches(reach) => own.direct = own.direct.union(reach),
                        PointerUse::Passed(passed) => own.passed.push(passed),
                    }
                }
            });
        }
    }
    uses.iter_mut().filter(|each| each.direct == Reach::ANYWHERE).for_each(|each| each.passed.clear());
    if is_hopeless(&uses) { Vec::new() } else { uses }
}

/// Gives the reach of each function's parameters, callees included. `resolve` tells which function a caller's symbol
/// is sure to stand for; a pointer that goes to any other may reach anywhere.
pub fn solve_reaches<Key: Copy + Eq + Hash>(
    functions: &[(Key, &[ParameterUse])],
    resolve: impl Fn(Key, SymbolId) -> Option<Key>,
) -> FxHashMap<Key, Vec<Reach>> {
    let positions: FxHashMap<Key, usize> = functions.iter().map(|function| function.0).zip(0..).collect();
    let mut reaches: Vec<Vec<(Reach, u32)>> =
        functions.iter().map(|(_, uses)| uses.iter().map(|each| (each.direct, 0)).collect()).collect();
    // A parameter is known by its function's position and its own.
    let mut callers = FxHashMap::<(usize, usize), Vec<((usize, usize), Reach)>>::default();
    let mut pending = Vec::new();
    for (caller, &(key, uses)) in functions.iter().enumerate() {
        for (index, passed) in
            uses.iter().enumerate().flat_map(|(index, each)| each.passed.iter().map(move |passed| (index, passed)))
        {
            let callee = resolve(key, passed.callee).and_then(|callee| positions.get(&callee).copied());
            match callee.filter(|&callee| (passed.parameter as usize) < reaches[callee].len()) {
                Some(callee) => {
                    let target = (callee, passed.parameter as usize);
                    callers.entry(target).or_default().push(((caller, index), passed.offsets));
                    pending.push(target);
                }
                None => reaches[caller][index].0 = Reach::ANYWHERE,
            }
        }
    }
    pending.sort_unstable();
    pending.dedup();
    while let Some(target) = pending.pop() {
        let inner = reaches[target.0][target.1].0;
        for &(source, offsets) in callers.get(&target).into_iter().flatten() {
            let (reach, growths) = &mut reaches[source.0][source.1];
            let wider = reach.union(inner.shifted(offsets));
            if wider != *reach {
                *growths += 1;
                *reach = if *growths > GROWTH_LIMIT { Reach::ANYWHERE } else { wider };
                pending.push(source);
            }
        }
    }
    let solved = reaches.into_iter().map(|parameters| parameters.into_iter().map(|each| each.0).collect());
    functions.iter().map(|function| function.0).zip(solved).collect()
}
