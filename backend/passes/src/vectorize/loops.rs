//! The loop vectorizer: which loops, and with how many lanes.

use super::accesses::{BlockSet, find_accesses};
use super::graph::Kind;
use super::loop_code::Stage;
use super::plan::Plan;
use super::reductions::Combination;
use super::{Abilities, Attempt, cost};
use crate::analysis::{Induction, SimpleLoop};
use crate::loops::{hints_of, set_hints};
use crate::{Changed, Context};
use sancc_ir::{Attribute, Function, LoopId, Op, Value};
use sancc_options::{Features, LoopHints, Wish};

crate::register_pass!("loop-vectorize", Optional, LoopWithLimit(run, USUAL_SIZE_LIMIT));

/// In instructions of the original.
const USUAL_SIZE_LIMIT: u32 = 300;
/// The registers that one value may take.
const MOST_PARTS: u32 = 4;
/// Stepping and testing the counter.
const ROUND_COST: u32 = 2;

fn run(function: &mut Function, id: LoopId, context: &mut Context, size_limit: u32) -> Changed {
    let Some(shape) = SimpleLoop::new(function, id, context) else { return Changed::Nothing };
    let (hints, branch) = (hints_of(function, &shape), function.terminator(shape.latch));
    let is_tried = size_limit > 0 && !context.favors_size() && shape.loops.all[id].is_innermost;
    if hints.vectorize == Wish::Never || !(is_tried || hints.vectorize.is_positive()) {
        return Changed::Nothing;
    }
    match vectorize(function, id, hints, size_limit.max(USUAL_SIZE_LIMIT), context) {
        Ok(Stage { lanes, copies, .. }) => {
            context.remark(function, branch, || {
                format!("vectorized loop (vectorization width: {lanes}, interleaved count: {copies})")
            });
            Changed::ControlFlow
        }
        Err(reason) if hints.vectorize == Wish::Always => {
            context.warn_of_failure(function, branch, &format!("loop not vectorized: {reason}"));
            context.remark_missed(function, branch, || format!("loop not vectorized: {reason}"));
            set_hints(function, &shape, LoopHints { vectorize: Wish::Never, ..hints });
            Changed::Instructions
        }
        Err(reason) => {
            context.remark_missed(function, branch, || format!("loop not vectorized: {reason}"));
            Changed::Nothing
        }
    }
}

fn vectorize(
    function: &mut Function,
    id: LoopId,
    hints: LoopHints,
    size_limit: u32,
    context: &mut Context,
) -> Attempt<Stage> {
    let abilities = Abilities::of(context)?;
    let shape = SimpleLoop::innermost(function, id, context).ok_or("it holds another loop")?;
    let accesses = find_accesses(function, &shape, context.symbols)?;
    if !shape.leaves_only_at_latch(function) {
        return Err("it can end in more than one place");
    }
    if shape.blocks().len() > BlockSet::BITS as usize || shape.instructions(function).count() > size_limit as usize {
        return Err("it is too large");
    }
    let has_branch = |value: Value| matches!(function[value].op, Op::Branch(_)) && function[value].block != shape.latch;
    let keeps_branches = context.has(Attribute::OPTIMIZE_FOR_FUZZING | Attribute::NO_SIMPLIFY_CFG);
    if !context.may_speculate() || (keeps_branches && shape.instructions(function).any(has_branch)) {
        return Err("the function is to keep its branches");
    }
    let scalar_cost =
        shape.instructions(function).map(|value| cost::of_scalar(function, value, abilities.features)).sum();
    let induction = Induction::assuming_fixed_loads(shape, function);
    let plan = Plan::new(function, induction, &accesses, (abilities, hints.is_independent), context)?;
    let stages = choose_stages(function, &plan, hints, scalar_cost)?;
    plan.apply(function, &stages, hints, context);
    Ok(stages[0])
}

/// How many rounds the vector loops can count on, if that is known or was measured.
fn expected_rounds(function: &Function, plan: &Plan) -> Option<u64> {
    let shape = &plan.induction.shape;
    let weights = function.edge_weights(shape.latch, usize::from(function[shape.latch].successors[0] != shape.header));
    let measured = u64::from(weights.if_true).checked_div(weights.if_false.into());
    plan.rounds.constant_last().or(measured).map(|last| last.saturating_add(plan.endings.is_some().into()))
}

fn register_bits(plan: &Plan) -> u32 {
    let abilities = plan.graph.abilities;
    let is_of_floats = plan.graph.ids().all(|id| {
        let node = &plan.graph[id];
        plan.widths.of(id).is_none() || node.ty.is_float() && !matches!(node.kind, Kind::Operation(Op::Cast(_)))
    });
    if abilities.features.contains(Features::AVX2) || (abilities.features.contains(Features::AVX) && is_of_floats) {
        256
    } else {
        128
    }
}

fn choose_stages(function: &mut Function, plan: &Plan, hints: LoopHints, scalar_cost: u32) -> Attempt<Vec<Stage>> {
    let (register_bits, rounds) = (register_bits(plan), expected_rounds(function, plan));
    let stored = plan.stores.iter().map(|store| plan.graph[store.value].ty.bits());
    let packed = plan.reductions.iter().filter_map(|reduction| reduction.packed_width());
    let widths: Vec<u32> = plan.widths.all().chain(stored).chain(packed).collect();
    let (narrowest, widest) = (widths.iter().copied().min().unwrap_or(32), widths.iter().copied().max().unwrap_or(32));
    let by_rounds = rounds.filter(|_| hints.vectorize != Wish::Always || plan.rounds.constant_last().is_some());
    let limit = plan.dependences.most_lanes.min(by_rounds.unwrap_or(64).min(64) as u32);
    if limit < 2 || (hints.vectorize != Wish::Always && limit < 4 && plan.dependences.test_count() > 0) {
        return Err("it has too few rounds");
    }
    let most = if hints.lanes == 0 {
        (register_bits / narrowest).min(MOST_PARTS * register_bits / widest)
    } else {
        hints.lanes.into()
    };
    let most = most.clamp(2, 1 << limit.ilog2());
    let fewest = if hints.lanes == 0 { (register_bits / widest).min(most) } else { most };

    let scratch = [0; 3].map(|_| function.create_block());
    let mut cost_of = |lanes: u32| plan.cost(function, Stage { lanes, register_bits, copies: 1 }, scratch);
    let mut best: Attempt<(u32, u32)> = Err("it has too few rounds");
    for lanes in (fewest.ilog2()..=most.ilog2()).map(|exponent| 1 << exponent) {
        best = match (cost_of(lanes), best) {
            (Ok(cost), Ok((known, least))) if (cost + ROUND_COST) * known >= (least + ROUND_COST) * lanes => best,
            (Ok(cost), _) => Ok((lanes, cost)),
            (Err(reason), _) => best.or(Err(reason)),
        };
    }
    let (lanes, cost) = best?;
    // Unrolling would spare the original most of its counting, too.
    if hints.vectorize != Wish::Always && 10 * cost >= 8 * lanes * scalar_cost.saturating_sub(2 * ROUND_COST).max(1) {
        return Err("its vector code would be no faster");
    }
    let waits = plan
        .reductions
        .iter()
        .any(|reduction| matches!(reduction.combination, Combination::Binary(op) if op.is_float()));
    let copies = match cost {
        _ if hints.interleave > 0 => hints.interleave.into(),
        ..=12 if waits || register_bits > 128 => 4,
        ..=24 => 2,
        _ => 1,
    };
    let copies = copies.min(1 << (rounds.unwrap_or(u64::MAX) / u64::from(lanes)).clamp(1, 64).ilog2());
    let mut stages = vec![Stage { lanes, register_bits, copies }];
    // A long step would leave the original more time than the vector loop takes.
    let (step, left) =
        (lanes * copies, plan.rounds.constant_last().and(rounds).map(|rounds| rounds % u64::from(lanes * copies)));
    let shorter = (step / 4).min(lanes);
    if step >= 16 && left.is_none_or(|left| left >= shorter.into()) {
        let fitting = [shorter, 2 * shorter].into_iter().find(|&each| each <= lanes && cost_of(each).is_ok());
        stages.extend(fitting.map(|lanes| Stage { lanes, register_bits, copies: 1 }));
    }
    Ok(stages)
}
