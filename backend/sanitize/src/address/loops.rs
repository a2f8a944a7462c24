//! Tests before a loop the ranges that it will walk. If they are clean, a copy without those checks runs.
//!
//! The test may only ever say that all is well. In any doubt the original runs, and reports as it always did.

use sancc_ir::{Attribute, Block, CheckKind, Flags, Function, Intrinsic, LoopId, Op, Predicate, Type, Value};
use sancc_options::LoopHints;
use sancc_passes::analysis::{Effects, Induction, Place, Rounds, SimpleLoop, Sum, Term, size_of_object};
use sancc_passes::loops::{Guard, Stream, hints_of, set_hints, size_if_copyable};
use sancc_passes::{Changed, Context};

const SIZE_LIMIT: u32 = 1000;
/// With a longer step, reading the shadow of the gaps costs more than the checks.
const LONGEST_STEP: i64 = 128;
/// Accesses that are no farther apart share a range.
const WIDEST_GAP: i64 = 64;
const MOST_RANGES: usize = 32;
const MOST_OVERLAP_TESTS: usize = 24;
/// A range's test costs about as much as this many checks.
const CHECKS_FOR_A_TEST: u64 = 8;

struct Plan {
    induction: Induction,
    rounds: Rounds,
    /// The checks that the copy does without.
    checks: Vec<Value>,
    /// What they watch: at addresses that stay, in the program's order, and at ones that move.
    fixed: Vec<Stream>,
    moving: Vec<Stream>,
    /// Each load that is taken to be fixed, with each store that could change it.
    overlaps: Vec<(Stream, Stream)>,
}

pub fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    // The test knows where a program's memory can be only for the usual shadow.
    let is_shadow_usual = context.surroundings.settings.shadow_offset.is_none();
    if !context.has(Attribute::SANITIZE_ADDRESS)
        || context.favors_size()
        || !context.may_speculate()
        || !is_shadow_usual
    {
        return Changed::Nothing;
    }
    let Some(shape) =
        SimpleLoop::innermost(function, id, context).filter(|shape| is_candidate(function, shape, context))
    else {
        return Changed::Nothing;
    };
    let hopeful = Induction::assuming_fixed_loads(shape.clone(), function);
    let has_fixed_loads = !hopeful.fixed_loads.is_empty();
    let mut plan = Plan::new(function, hopeful, context);
    if plan.is_none() && has_fixed_loads {
        plan = Plan::new(function, Induction::new(shape.clone()), context);
    }
    let Some(plan) = plan else { return Changed::Nothing };
    let count = plan.checks.len();
    context.remark(function, function.terminator(shape.latch), || format!("moved {count} checks before a loop"));
    plan.apply(function, context);
    Changed::ControlFlow
}

fn is_candidate(function: &Function, shape: &SimpleLoop, context: &Context) -> bool {
    // A loop that may well end early would have far more tested than it uses.
    let is_sure_to_stay = |&block: &Block| {
        let is_rare = |(index, &next): (usize, &Block)| {
            shape.contains(next)
                || function[function.terminator(next)].op == Op::Unreachable
                    && function.edge_weights(block, index).is_rarely_true()
        };
        block == shape.latch || function[block].successors.iter().enumerate().all(is_rare)
    };
    shape.exit.is_some()
        && shape.blocks().iter().all(is_sure_to_stay)
        && !shape.instructions(function).any(|value| Effects::of(function, value, context.symbols).frees)
        && size_if_copyable(function, shape, context.symbols, SIZE_LIMIT).is_some()
        && hints_of(function, shape) != LoopHints::FINISHED
}

fn add_range(ranges: &mut Vec<Stream>, stream: &Stream) -> bool {
    // Two objects that lie at one base each have their own bounds.
    let is_known = ranges.iter_mut().any(|range| range.object == stream.object && range.absorb(stream, WIDEST_GAP));
    let has_room = ranges.len() < MOST_RANGES;
    if !is_known && has_room {
        ranges.push(stream.clone());
    }
    is_known || has_room
}

impl Plan {
    fn new(function: &Function, mut induction: Induction, context: &mut Context) -> Option<Self> {
        let (rounds, shape) = (induction.rounds(function)?, induction.shape.clone());
        let is_access = |&value: &Value| matches!(function[value].op, Op::Load(_) | Op::Store(_));
        let accesses: Vec<(Value, Option<Stream>)> = shape
            .instructions(function)
            .filter(is_access)
            .map(|access| (access, Stream::of(function, access, &mut induction)))
            .collect();
        let mut plan =
            Self { induction, rounds, checks: Vec::new(), fixed: Vec::new(), moving: Vec::new(), overlaps: Vec::new() };
        for value in shape.instructions(function) {
            let Op::Check(check) = function[value].op else { continue };
            let stream =
                Stream::of(function, value, &mut plan.induction).filter(|stream| stream.step.abs() <= LONGEST_STEP);
            let Some(stream) = stream.filter(|_| check.kind == CheckKind::Address) else { continue };
            // A check whose access is gone stands for that access's fault as well.
            let serves = |(access, own): &(Value, Option<Stream>)| {
                let block = function[*access].block;
                own.as_ref().is_some_and(|own| own.covers(&stream))
                    && (!check.is_write || function[*access].ty == Type::Void)
                    && (block == function[value].block || shape.runs_every_round(block))
            };
            let is_fixed = stream.step == 0;
            if is_fixed && !add_range(&mut plan.fixed, &stream) {
                return None;
            }
            if accesses.iter().any(serves) && (is_fixed || add_range(&mut plan.moving, &stream)) {
                plan.checks.push(value);
            }
        }
        let is_long = plan.rounds.constant_last().is_none_or(|last| last >= plan.least_rounds());
        (!plan.moving.is_empty() && is_long).then_some(())?;
        plan.find_overlaps(function, &accesses, context)?;
        Some(plan)
    }

    fn least_rounds(&self) -> u64 {
        (CHECKS_FOR_A_TEST * (self.fixed.len() + self.moving.len()) as u64)
            .div_ceil(self.checks.len().max(1) as u64)
            .max(4)
    }

    fn find_overlaps(
        &mut self,
        function: &Function,
        accesses: &[(Value, Option<Stream>)],
        context: &mut Context,
    ) -> Option<()> {
        if self.induction.fixed_loads.is_empty() {
            return Some(());
        }
        let is_other_write = |value: Value| {
            let effects = Effects::of(function, value, context.symbols);
            let reports = function[value].op.is_report()
                || (function[value].flags.contains(Flags::NO_SANITIZE) && matches!(function[value].op, Op::Call(_)));
            effects.writes && !reports && !matches!(function[value].op, Op::Store(_))
        };
        if self.induction.shape.instructions(function).any(is_other_write) {
            return None;
        }
        let aliases = context.aliases(function);
        let (mut loaded, mut stored) = (Vec::new(), Vec::new());
        for (access, stream) in accesses {
            let is_fixed = self.induction.fixed_loads.contains(access);
            match stream {
                Some(stream) if is_fixed => add_range(&mut loaded, stream).then_some(())?,
                None if is_fixed => return None,
                _ => {}
            }
        }
        for (access, stream) in accesses.iter().filter(|access| function[access.0].ty == Type::Void) {
            let object = Place::of(function, *access)?.object;
            if loaded.iter().any(|load| !aliases.are_distinct(function, load.object, object)) {
                stored.push(stream.clone()?);
            }
        }
        let mut moving = Vec::new();
        for store in stored {
            if store.step == 0 {
                // Fields beside one that is loaded lie within its range.
                let fixed = accesses.iter().filter(|access| self.induction.fixed_loads.contains(&access.0));
                for load in fixed.filter_map(|access| access.1.clone()) {
                    match load.distance_to(&store) {
                        Some(distance) => (distance >= load.size || -distance >= store.size).then_some(())?,
                        None => self.overlaps.push((load, store.clone())),
                    }
                }
            } else {
                add_range(&mut moving, &store).then_some(())?;
            }
        }
        self.overlaps.extend(loaded.iter().flat_map(|load| moving.iter().map(|store| (load.clone(), store.clone()))));
        self.overlaps.retain(|(load, store)| !aliases.are_distinct(function, load.object, store.object));
        (self.overlaps.len() <= MOST_OVERLAP_TESTS).then_some(())
    }

    fn apply(&self, function: &mut Function, context: &mut Context) {
        let shape = &self.induction.shape;
        let mut guard = Guard::new(function, shape);
        // The count of rounds may be loaded from one of these.
        self.fixed.iter().for_each(|range| require_clean(&mut guard, range, context));
        guard.require_rounds(&self.induction, &self.rounds, self.least_rounds());
        let streams =
            self.moving.iter().chain(&self.fixed).chain(self.overlaps.iter().flat_map(|pair| [&pair.0, &pair.1]));
        guard.require_assumptions(&self.induction, streams.fold(0, |all, stream| all | stream.assumptions));
        self.overlaps.iter().for_each(|(load, store)| guard.require_apart(load, store));
        self.moving.iter().for_each(|range| require_clean(&mut guard, range, context));
        let loads = self.induction.fixed_loads.iter();
        let loaded: Vec<(Value, Value)> =
            loads.map(|&load| (load, guard.expander.value(&mut guard.builder, load))).collect();

        let copies = guard.copy_loop(context);
        let truth = function.boolean(true);
        let mut early_values = Vec::new();
        for (&block, &copy) in shape.blocks().iter().zip(&copies) {
            for (original, twin) in
                function[block].instructions.clone().into_iter().zip(function[copy].instructions.clone())
            {
                if self.checks.contains(&original) {
                    function.remove(twin);
                } else if let Some(&(_, early)) = loaded.iter().find(|entry| entry.0 == original) {
                    // It still defines the value for the code after the loop.
                    (function[twin].op, function[twin].operands) =
                        (Op::Select, [truth, early, early].into_iter().collect());
                    early_values.push((twin, early));
                }
                for operand in &mut function[twin].operands {
                    *operand = early_values.iter().find(|entry| entry.0 == *operand).map_or(*operand, |entry| entry.1);
                }
            }
        }
        set_hints(function, shape, LoopHints::FINISHED);
    }
}

fn require_clean(guard: &mut Guard, range: &Stream, context: &Context) {
    let (start, length) = guard.extent_of(range);
    // An index that is far off may land in another object, whose shadow is clean.
    if let Some(size) = size_of_object(&guard.builder, range.object, context.symbols) {
        let (offset, size) = (start.minus(&Sum::of(64, Term::Value(range.object))), Sum::number(64, size as i64));
        guard.require_that(Predicate::UnsignedLessOrEqual, &length, &size);
        guard.require_that(Predicate::UnsignedLessOrEqual, &offset, &size.minus(&length));
    }
    let operands = [guard.of_type(&start, Type::Pointer), guard.integer(&length)];
    let doubt = guard.builder.intrinsic(Intrinsic::MayBePoisoned, Type::I64, &operands);
    guard.require_that(Predicate::Equal, &Sum::of(64, Term::Value(doubt)), &Sum::number(64, 0));
}
