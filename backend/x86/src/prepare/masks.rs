//! Turns masks into what SSE and AVX have for them: vectors whose lanes are all ones or all zeros.
//!
//! From here on, a comparison of vectors gives such lanes, as wide as those that it compares.

use sancc_ir::{BinaryOp, Builder, CastOp, EntityVec, Function, Instruction, Op, Type, Value};

pub fn widen(function: &mut Function) {
    let was_mask = choose_lanes(function);
    function.rewrite(|builder, value| {
        let Instruction { op, ty, .. } = builder[value];
        let takes_mask = builder[value].operands.first().is_some_and(|&first| was_mask[first]);
        for index in 0..builder[value].operands.len() {
            let (is_mask, operand) = (was_mask[builder[value].operands[index]], builder.operand(value, index));
            let own = builder[operand].ty;
            builder[value].operands[index] = match op {
                _ if !is_mask => operand,
                _ if ty.is_vector() => as_lanes(builder, operand, integers_like(ty)),
                _ => as_lanes(builder, operand, if own.is_mask() { narrowest_lanes(own) } else { own }),
            };
        }
        match replacement(builder, value, takes_mask, was_mask[value]) {
            Some(replacement) => builder.replace(value, replacement),
            None => builder.keep(value),
        }
    });
}

/// Gives each instruction that makes a mask its new type, and says which values were masks.
fn choose_lanes(function: &mut Function) -> EntityVec<Value, bool> {
    let mut was_mask: EntityVec<Value, bool> =
        function.values.as_slice().iter().map(|each| each.ty.is_mask()).collect();
    let masks: Vec<Value> = function.instructions().filter(|&value| was_mask[value]).collect();
    for &value in &masks {
        let compares = matches!(function[value].op, Op::Compare(_) | Op::FloatCompare(_));
        let mut models = function[value].operands.iter().filter(|&&operand| compares || was_mask[operand]);
        let model = models.find(|&&operand| !function[operand].ty.is_mask());
        function[value].ty =
            model.map_or_else(|| narrowest_lanes(function[value].ty), |&model| integers_like(function[model].ty));
    }
    // A phi has no place for a change of lanes, so that is left to an `and` on the way there.
    for phi in masks.into_iter().filter(|&value| function[value].op == Op::Phi).collect::<Vec<_>>() {
        for index in 0..function[phi].operands.len() {
            let (ty, incoming) = (function[phi].ty, function[phi].operands[index]);
            if function[incoming].ty != ty && !function[incoming].op.is_floating() {
                let from = function[function[phi].block].predecessors[index];
                let same = Instruction::new(Op::Binary(BinaryOp::And), ty, &[incoming; 2]);
                function[phi].operands[index] = function.insert(from, function[from].instructions.len() - 1, same);
                was_mask.push(true);
            }
        }
    }
    was_mask
}

fn integers_like(ty: Type) -> Type {
    ty.with_integer_lanes().expect("a vector's lanes have integers' sizes")
}

fn narrowest_lanes(mask: Type) -> Type {
    let lane = Type::integer((128 / mask.lane_count()).max(8));
    lane.and_then(|lane| Type::vector(lane, mask.lane_count())).expect("a mask has 2 to 64 lanes")
}

fn as_lanes(builder: &mut Builder, mask: Value, ty: Type) -> Value {
    if builder[mask].ty == ty {
        return mask;
    }
    if builder[mask].ty.is_mask() {
        // Even an undefined mask must have whole lanes.
        let truths: Vec<u128> = builder.constant_lanes(mask).into_iter().flatten().collect();
        return builder.constant_of_lanes(ty, truths.into_iter().map(u128::wrapping_neg));
    }
    let step = builder[mask].ty.lane().size();
    let bytes = builder.reinterpret(mask, Type::I8x16.resized(builder[mask].ty.bits()));
    let picks = (0..).map(|byte| (byte / ty.lane().size() * step) as u8);
    let resized = builder.shuffle_into(Type::I8x16.resized(ty.bits()), bytes, bytes, picks);
    builder.reinterpret(resized, ty)
}

fn replacement(builder: &mut Builder, value: Value, takes_mask: bool, gives_mask: bool) -> Option<Value> {
    let (ty, operands) = (builder[value].ty, builder[value].operands.clone());
    let whole_number = |ty: Type| Type::integer(ty.bits()).expect("it has the size of a mask");
    Some(match builder[value].op {
        Op::Cast(_) if takes_mask && ty.is_vector() => operands[0],
        Op::Cast(_) if takes_mask => {
            let bits = (0..ty.bits() as u8).fold(builder.constant(whole_number(ty), 0), |bits, lane| {
                let truth = truth_of(builder, operands[0], lane);
                let bit = builder.resize(truth, whole_number(ty), false);
                let placed = builder.binary_with_constant(BinaryOp::ShiftLeft, bit, lane.into());
                builder.binary(BinaryOp::Or, bits, placed)
            });
            builder.reinterpret(bits, ty)
        }
        Op::Cast(_) if gives_mask => {
            let bits = builder.reinterpret(operands[0], whole_number(builder[operands[0]].ty));
            (0..ty.lane_count() as u8).fold(builder.constant(ty, 0), |lanes, lane| {
                let lowered = builder.binary_with_constant(BinaryOp::LogicalShiftRight, bits, lane.into());
                let truth = builder.resize(lowered, Type::I1, false);
                with_truth(builder, lanes, truth, lane)
            })
        }
        Op::ExtractLane(lane) if takes_mask => truth_of(builder, operands[0], lane),
        Op::InsertLane(lane) if takes_mask => with_truth(builder, operands[0], operands[1], lane),
        Op::Blend => {
            let lanes = builder[operands[0]].ty;
            let [if_true, if_false] = [operands[1], operands[2]].map(|choice| builder.reinterpret(choice, lanes));
            let difference = builder.binary(BinaryOp::Xor, if_true, if_false);
            let change = builder.binary(BinaryOp::And, difference, operands[0]);
            let chosen = builder.binary(BinaryOp::Xor, if_false, change);
            builder.reinterpret(chosen, ty)
        }
        _ => return None,
    })
}

fn truth_of(builder: &mut Builder, lanes: Value, lane: u8) -> Value {
    let whole = builder.emit(Op::ExtractLane(lane), builder[lanes].ty.lane(), &[lanes]);
    builder.cast(CastOp::Truncate, whole, Type::I1)
}

fn with_truth(builder: &mut Builder, lanes: Value, truth: Value, lane: u8) -> Value {
    let ty = builder[lanes].ty;
    let whole = builder.resize(truth, ty.lane(), true);
    builder.emit(Op::InsertLane(lane), ty, &[lanes, whole])
}
