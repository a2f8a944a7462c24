//! Moves out of a loop the checks whose verdict is the same in every round: those of its counters and addresses.
//!
//! A sum's shadow is the union of its terms', so an address that moves by constants is set just if it is in the first round.

use sancc_ir::{Attribute, BinaryOp, CastOp, CheckKind, Function, Instruction, LoopId, Op, Type, Value};
use sancc_passes::analysis::{Effects, Place, SimpleLoop};
use sancc_passes::{Changed, Context};

const DEPTH_LIMIT: u32 = 8;

pub fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    if !context.has(Attribute::SANITIZE_MEMORY) || !context.may_speculate() {
        return Changed::Nothing;
    }
    let Some(shape) = SimpleLoop::innermost(function, id, context) else { return Changed::Nothing };
    let (mut hoisted, mut changed, mut is_first) = (Vec::new(), false, true);
    let mut passed_marks = Vec::new();
    for value in shape.instructions(function).collect::<Vec<_>>() {
        let block = function[value].block;
        match function[value].op {
            // Reports keep their order, so nothing moves above a check that stays, or out of a branch.
            Op::Check(check) if check.kind == CheckKind::Initialized => {
                let mut sources = Vec::new();
                let is_even =
                    find_sources(function, &shape, function[value].operands[0], DEPTH_LIMIT, &mut sources).is_some();
                sources.retain(|&source| {
                    !hoisted.contains(&source)
                        && !matches!(function[source].op, Op::Constant(_) | Op::Symbol(_) | Op::Slot(_))
                });
                if !is_even || check.recovers || !(sources.is_empty() || (is_first && shape.runs_every_round(block))) {
                    is_first = false;
                    continue;
                }
                if !sources.is_empty() && !hoist_marks(function, &shape, &mut passed_marks) {
                    is_first = false;
                    continue;
                }
                for source in sources {
                    let early = Instruction { operands: [source].into_iter().collect(), ..function[value].clone() };
                    function.insert_before_terminator(shape.preheader, early);
                    hoisted.push(source);
                }
                function.remove(value);
                changed = true;
            }
            Op::Check(check) if check.kind == CheckKind::Mapped => passed_marks.push(value),
            _ if function[value].op.is_terminator() => {
                is_first &= function[block].successors.iter().all(|&next| shape.contains(next))
            }
            _ => is_first &= !Effects::of(function, value, context.symbols).is_observable,
        }
    }
    Changed::instructions_if(changed | drop_served_marks(function, &shape, context))
}

/// The first round's faults come before a later check's report, so its marks are made early as well.
fn hoist_marks(function: &mut Function, shape: &SimpleLoop, marks: &mut Vec<Value>) -> bool {
    std::mem::take(marks).into_iter().all(|mark| {
        shape.runs_every_round(function[mark].block) && in_first_round(function, shape, mark, DEPTH_LIMIT).is_some()
    })
}

/// Repeats before the loop what an instruction does in the first round, unless that takes a load.
fn in_first_round(function: &mut Function, shape: &SimpleLoop, value: Value, depth: u32) -> Option<Value> {
    let mut early = function[value].clone();
    match early.op {
        _ if !shape.defines(function, value) => return Some(value),
        Op::Phi if early.block == shape.header => return Some(shape.start_of(function, value)),
        Op::Binary(op) if !op.is_division() => {}
        Op::Check(_) | Op::PointerAdd | Op::Cast(_) => {}
        _ => return None,
    }
    for operand in &mut early.operands {
        *operand = in_first_round(function, shape, function.resolve(*operand), depth.checked_sub(1)?)?;
    }
    Some(function.insert_before_terminator(shape.preheader, early))
}

/// Collects the values from before the loop whose poison is, in every round, all that this one has, and keeps some of.
fn find_sources(
    function: &Function,
    shape: &SimpleLoop,
    value: Value,
    depth: u32,
    sources: &mut Vec<Value>,
) -> Option<()> {
    if !shape.defines(function, value) {
        sources.push(value);
        return Some(());
    }
    let operand = |index: usize| function.operand(value, index);
    let leading = match function[value].op {
        Op::Phi if function[value].block == shape.header => {
            let next = shape.next_of(function, value);
            let is_step = matches!(function[next].op, Op::PointerAdd | Op::Binary(BinaryOp::Add))
                && function.operand(next, 0) == value
                && function.signed_constant(function.operand(next, 1)).is_some();
            return is_step.then(|| sources.push(shape.start_of(function, value)));
        }
        Op::PointerAdd | Op::Binary(BinaryOp::Add | BinaryOp::Subtract) => 2,
        Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend) => 1,
        // These can lose poison, which matters not if there is none.
        Op::Binary(BinaryOp::ShiftLeft | BinaryOp::Multiply) | Op::Compare(_) => {
            let mut own = Vec::new();
            (0..2)
                .try_for_each(|index| find_sources(function, shape, operand(index), depth.checked_sub(1)?, &mut own))?;
            let is_widened = matches!(function[operand(0)].op, Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend))
                && function[value].ty == Type::I64
                && function.signed_constant(operand(1)).is_some_and(|factor| (1..32).contains(&factor));
            (is_widened || own.iter().all(|&source| matches!(function[source].op, Op::Constant(_)))).then_some(())?;
            sources.append(&mut own);
            0
        }
        _ => return None,
    };
    (0..leading).try_for_each(|index| find_sources(function, shape, operand(index), depth.checked_sub(1)?, sources))
}

/// In a loop that has no other checks, a mark that only keeps a fault can go where its access stands beside it.
fn drop_served_marks(function: &mut Function, shape: &SimpleLoop, context: &Context) -> bool {
    // Once it is instrumented, its checks are ways out.
    if !shape.leaves_only_at_latch(function) {
        return false;
    }
    let mut marks = Vec::new();
    for value in
        shape.instructions(function).filter(|&value| Effects::of(function, value, context.symbols).is_observable)
    {
        let Op::Check(check) = function[value].op else { return false };
        let Some(place) = Place::of(function, value).filter(|_| check.kind == CheckKind::Mapped) else { return false };
        let serves = |&access: &Value| {
            let is_fit = matches!(function[access].op, Op::Store(_))
                || (matches!(function[access].op, Op::Load(_)) && !check.is_write);
            is_fit && Place::of(function, access).is_some_and(|own| own.covers(&place))
        };
        if !function[function[value].block].instructions.iter().any(serves) {
            return false;
        }
        marks.push(value);
    }
    marks.iter().for_each(|&mark| function.remove(mark));
    !marks.is_empty()
}
