//! Turns masked loads and stores, gathers and scatters into loops of ordinary accesses, which every sanitizer knows.
//!
//! A lane that the mask leaves out is then not checked, and a report names the very lane that is at fault.

use sancc_ir::{Access, BinaryOp, Builder, Function, Op, Predicate, Slot, Type, Value};
use sancc_options::operations::{Effect, Layout, Place, Row, TargetOp};

pub fn spell_out(function: &mut Function) {
    function.rewrite(|builder, value| match builder[value].op {
        Op::Target(op) => match op.row().effect {
            Effect::ByLane(layout) => as_loop(builder, value, op.row(), layout),
            _ => builder.keep(value),
        },
        _ => builder.keep(value),
    });
}

/// A copy in memory, whose lanes a loop can reach.
fn set_aside(builder: &mut Builder, vector: Value) -> Value {
    let size = builder[vector].ty.size();
    let copy = builder.add_slot(Slot::new(size.into(), 16));
    builder.store(copy, vector, Access::aligned(16));
    copy
}

fn lane_address(builder: &mut Builder, start: Value, index: Value, size: u32) -> Value {
    let offset = builder.binary_with_constant(BinaryOp::Multiply, index, size.into());
    builder.pointer_add(start, offset)
}

fn load_lane(builder: &mut Builder, start: Value, index: Value, ty: Type) -> Value {
    let address = lane_address(builder, start, index, ty.size());
    builder.load(ty, address, Access::natural(ty))
}

/// What is stored, or what a load leaves in the lanes that it skips.
fn data(builder: &mut Builder, value: Value, row: &Row, layout: Layout) -> Value {
    let (ty, operands) = (builder[value].ty, builder[value].operands.clone());
    if ty == Type::Void {
        let stored = row.operands().iter().rposition(|slot| slot.place == Place::AnyRegister);
        let stored = operands[stored.expect("a store has a value")];
        if row.lanes.from_bits == row.lanes.bits || layout == Layout::Indexed {
            return stored;
        }
        let narrowing = TargetOp::known(&row.name().replace("_mask", "").replace("_storeu", ""));
        return builder.target_operation(narrowing, &[stored]);
    }
    let zero = builder.constant(ty, 0);
    let Some(index) = row.overwritten() else { return zero };
    let count = ty.lane_count() as u8;
    let kept = (u32::from(row.lanes.count) * u32::from(row.lanes.bits) / ty.lane().bits()) as u8;
    builder.shuffle(operands[index], zero, (0..kept).chain(count + kept..))
}

fn as_loop(builder: &mut Builder, value: Value, row: &Row, layout: Layout) {
    let (ty, operands) = (builder[value].ty, builder[value].operands.clone());
    let operand = |wanted: Place| row.position(|place| place == wanted).map(|index| operands[index]);
    let [lane, index_lane] =
        [row.lanes.bits, row.lanes.from_bits].map(|bits| Type::integer(bits.into()).expect("a lane is an integer"));
    let (base, mask) = operand(Place::Address).zip(row.lane_chooser()).expect("it has an address and a mask");
    let (mask, contents) = (operands[mask], data(builder, value, row, layout));
    let buffer = set_aside(builder, contents);
    let signs = builder[mask].ty.is_vector().then(|| set_aside(builder, mask));
    let indices = operand(Place::Indices).map(|indices| set_aside(builder, indices));

    let [head, body, next, done] = [(); 4].map(|()| builder.create_block());
    let zero = builder.constant(Type::I64, 0);
    builder.jump(head);
    builder.start_block(head);
    let [number, taken] = [(); 2].map(|()| builder.add_phi(head, Type::I64, &[zero]));
    let is_chosen = match signs {
        // Only the sign need be initialized.
        Some(signs) => {
            let whole = load_lane(builder, signs, number, lane);
            builder.compare_with_constant(Predicate::SignedLess, whole, 0)
        }
        None => {
            let bits = builder.resize(mask, Type::I64, false);
            let lowered = builder.binary(BinaryOp::LogicalShiftRight, bits, number);
            builder.resize(lowered, Type::I1, false)
        }
    };
    builder.branch(is_chosen, body, next);

    builder.start_block(body);
    let address = match indices.zip(operand(Place::Scale)) {
        Some((indices, scale)) => {
            let index = load_lane(builder, indices, number, index_lane);
            let [index, scale] = [index, scale].map(|factor| builder.resize(factor, Type::I64, true));
            let offset = builder.binary(BinaryOp::Multiply, index, scale);
            builder.pointer_add(base, offset)
        }
        None => lane_address(builder, base, if layout == Layout::Packed { taken } else { number }, lane.size()),
    };
    let own = lane_address(builder, buffer, number, lane.size());
    let (from, to) = if ty == Type::Void { (own, address) } else { (address, own) };
    let moved = builder.load(lane, from, Access::aligned(1));
    builder.store(to, moved, Access::aligned(1));
    builder.jump(next);

    builder.start_block(next);
    let step = builder.resize(is_chosen, Type::I64, false);
    let following =
        [builder.binary_with_constant(BinaryOp::Add, number, 1), builder.binary(BinaryOp::Add, taken, step)];
    let has_more = builder.compare_with_constant(Predicate::UnsignedLess, following[0], row.lanes.count.into());
    builder.branch(has_more, head, done);
    builder[number].operands.push(following[0]);
    builder[taken].operands.push(following[1]);

    builder.start_block(done);
    if ty == Type::Void {
        return builder.remove(value);
    }
    let result = builder.load(ty, buffer, Access::aligned(16));
    builder.replace(value, result);
}
