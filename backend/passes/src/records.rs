//! Keeps debug records true, and of use, as the code around them changes.

use sancc_ir::{BinaryOp, Block, CastOp, Function, Instruction, LocationId, Op, Type, Value, VariableId};

/// For a record that will be passed where it was not, or whose value is no more. Other instructions stay as they are.
pub fn make_unknown(function: &mut Function, value: Value) {
    if let Op::DebugValue(_) = function[value].op {
        function[value].operands[0] = function.undefined(function[function[value].operands[0]].ty);
    }
}

/// Makes a record do without what is about to go: an added constant, or a cast that keeps the low bytes, which are all
/// that a debugger takes.
pub fn look_past_dead_values(function: &mut Function, record: Value, is_live: impl Fn(Value) -> bool) {
    const MOST_STEPS: usize = 8;
    let is_value = match function[record].op {
        Op::DebugValue(_) => true,
        // `sroa` looks for a slot's variable by its plain address.
        Op::DebugAddress(_)
            if !matches!(function[function.base_and_offset(function[record].operands[0]).0].op, Op::Slot(_)) =>
        {
            false
        }
        _ => return,
    };
    let (first, mut offset) = (function.operand(record, 0), function.record_offset(record));
    let mut value = first;
    for _ in 0..MOST_STEPS {
        let added = match function[value].op {
            _ if is_live(value) || function[value].ty == Type::I1 || function[value].ty.is_vector() => None,
            Op::PointerAdd => function.signed_constant(function.operand(value, 1)),
            Op::Binary(BinaryOp::Add) if is_value => function.signed_constant(function.operand(value, 1)),
            Op::Cast(CastOp::Truncate | CastOp::PointerToInteger | CastOp::IntegerToPointer) if is_value => Some(0),
            _ => None,
        };
        let Some(added) = added else { break };
        (value, offset) = (function.operand(value, 0), offset.wrapping_add(added));
    }
    if value != first {
        let offset = (offset != 0).then(|| function.integer(Type::I64, offset));
        function[record].operands = [value].into_iter().chain(offset).collect();
    }
}

/// The inlining comes first, so that an order of subjects does not depend on that of the module's functions.
fn subject(function: &Function, value: Value) -> Option<(LocationId, VariableId)> {
    let Op::DebugValue(variable) = function[value].op else { return None };
    Some((
        function.locations.get(function[value].location).map_or(LocationId::NONE, |place| place.inlined_at),
        variable,
    ))
}

/// Some edges into a block that does nothing now go straight to its target. The variables that it set must not seem to
/// keep their old values there.
pub fn bypass(function: &mut Function, block: Block, target: Block) {
    let mut skipped = Vec::from_iter(
        function[block].instructions.iter().filter_map(|&value| Some((subject(function, value)?, value))),
    );
    if skipped.is_empty() {
        return;
    }
    let is_silent =
        |&&value: &&Value| matches!(function[value].op, Op::Phi | Op::DebugValue(_) | Op::Removed | Op::ReplacedBy(_));
    let leading = Vec::from_iter(function[target].instructions.iter().take_while(is_silent).copied());
    let mut overridden = Vec::from_iter(leading.iter().filter_map(|&value| subject(function, value)));
    overridden.sort_unstable();
    skipped.sort_by_key(|record| record.0);
    skipped.dedup_by_key(|record| record.0);
    skipped.retain(|record| overridden.binary_search(&record.0).is_err());
    let copy = |(_, record): (_, Value)| {
        let copy = function.values.push(Instruction { block: target, ..function[record].clone() });
        make_unknown(function, copy);
        copy
    };
    let copies = Vec::from_iter(skipped.into_iter().map(copy));
    function[target].instructions.splice(leading.len()..leading.len(), copies);
}
