//! Makes the vector loops, and joins them to the original, which runs whatever rounds they leave.

use super::emitter::{Carried, Emitter};
use super::graph::{Kind, Location, NodeId};
use super::plan::{Ending, Plan};
use super::registers::{Parts, Registers};
use super::{Attempt, cost};
use crate::Context;
use crate::analysis::{Expander, Sum};
use crate::loops::hints::add_hints;
use crate::loops::{Guard, set_hints};
use sancc_ir::{BinaryOp, Block, Builder, Flags, Function, Operands, Predicate, Type, Value};
use sancc_options::LoopHints;

/// The form of one vector loop.
#[derive(Clone, Copy)]
pub struct Stage {
    pub lanes: u32,
    pub register_bits: u32,
    /// How many times a round of it does the work of that many lanes.
    pub copies: u32,
}

impl Stage {
    pub fn step(self) -> u32 {
        self.lanes * self.copies
    }
}

/// The blocks of a stage: before its loop, the loop, and after it. The caller ends them.
type StageBlocks = [Block; 3];

impl Plan {
    /// The phis that are neither counters nor dead: the reductions first.
    fn carried_phis(&self) -> impl Iterator<Item = Value> {
        self.reductions.iter().map(|reduction| reduction.phi).chain(self.graph.previous.iter().map(|entry| entry.0))
    }

    /// Whether each access walks down through elements side by side, and nothing else minds the order of the lanes.
    fn only_walks_down(&self) -> bool {
        let goes_down = |location: &Location, id: NodeId| location.step == -i64::from(self.graph[id].ty.size());
        let suits = |id: NodeId| match self.graph[id].kind {
            Kind::Load(location) => goes_down(&self.graph.locations[location], id),
            Kind::Previous(_) | Kind::Field { .. } => false,
            _ => true,
        };
        self.graph.previous.is_empty()
            && self.graph.ids().filter(|&id| self.widths.of(id).is_some()).all(suits)
            && self.stores.iter().all(|store| goes_down(&store.location, store.value))
    }

    /// Gives the vectors that go round, and what the carried phis hold afterwards.
    fn emit(
        &self,
        builder: &mut Builder,
        expander: Expander,
        (stage, [setup, body, after]): (Stage, StageBlocks),
        (index, first_index): (Value, Sum),
        entering: &[Value],
    ) -> Attempt<(Vec<Carried>, Vec<Value>)> {
        builder.block = body;
        let registers =
            Registers { builder, abilities: self.graph.abilities, count: stage.lanes, bits: stage.register_bits };
        let mut emitter = Emitter::new(registers, &self.graph, &self.widths, expander, setup);
        (emitter.index, emitter.first_index) = (Some(index), first_index);
        emitter.is_mirrored = self.only_walks_down();
        emitter.entering = self.carried_phis().zip(entering.iter().copied()).collect();
        let (mut gathered, mut latest) = (vec![Vec::new(); self.reductions.len()], Vec::new());
        for copy in 0..stage.copies {
            emitter.made.clear();
            emitter.records.clear();
            emitter.rounds_ahead = (copy * stage.lanes).into();
            for store in &self.stores {
                let parts = emitter.whole(store.value)?;
                if let Some(mask) = store.mask {
                    emitter.at(mask, self.graph[store.value].ty.bits())?;
                }
                for &load in store.loads_before.iter().filter(|&&load| self.widths.of(load).is_some()) {
                    emitter.whole(load)?;
                }
                emitter.store(&store.location, parts, store.mask)?;
            }
            // Each copy has accumulators of its own, so that none waits for another.
            for ((reduction, &start), all) in self.reductions.iter().zip(entering).zip(&mut gathered) {
                let starts = emitter.in_setup(|emitter| emitter.start_reduction(reduction, start))?;
                let places: Vec<usize> = starts.into_iter().map(|start| emitter.carry(start)).collect();
                let so_far: Parts = places.iter().map(|&place| emitter.carried[place].phi).collect();
                for (place, part) in places.into_iter().zip(emitter.continue_reduction(reduction, so_far)?) {
                    emitter.carried[place].latest = part;
                    all.push(part);
                }
            }
            let last_part = |entry: &(Value, _)| emitter.whole(entry.1).map(|parts| parts[parts.len() - 1]);
            latest = self.graph.previous.iter().map(last_part).collect::<Attempt<_>>()?;
        }
        emitter.registers.builder.block = after;
        let mut results = Vec::new();
        for ((reduction, &start), all) in self.reductions.iter().zip(entering).zip(&gathered) {
            results.push(emitter.finish_reduction(reduction, all, start)?);
        }
        results.extend(latest.into_iter().map(|part| emitter.last_lane(part)));
        Ok((emitter.carried, results))
    }

    /// What a round of the stage's loop costs, found by making it and taking it back.
    pub fn cost(&self, function: &mut Function, stage: Stage, scratch: StageBlocks) -> Attempt<u32> {
        let (first, shape) = (function.values.next_key(), &self.induction.shape);
        let entering: Vec<Value> = self.carried_phis().map(|phi| shape.start_of(function, phi)).collect();
        let (index, expander) = (function.undefined(Type::I64), Expander::new(Some(shape.clone())));
        let made = self.emit(
            &mut Builder::new(function, scratch[1]),
            expander,
            (stage, scratch),
            (index, Sum::number(64, 0)),
            &entering,
        );
        let features = self.graph.abilities.features;
        let cost = made
            .map(|(carried, _)| cost::of_block(function, scratch[1], carried.iter().map(|each| each.latest), features));
        scratch.into_iter().for_each(|block| function[block].instructions.clear());
        function.forget_values_from(first);
        cost
    }

    /// The first stage has the longest step, and `cost` has shown that each can be made.
    pub fn apply(&self, function: &mut Function, stages: &[Stage], hints: LoopHints, context: &mut Context) {
        let shape = &self.induction.shape;
        set_hints(
            function,
            shape,
            LoopHints {
                unroll: if hints.unroll.is_positive() { hints.unroll } else { LoopHints::FINISHED.unroll },
                vectorize: LoopHints::FINISHED.vectorize,
                ..hints
            },
        );
        let mut guard = Guard::new(function, shape);
        let spared = i64::from(self.endings.is_none());
        let last = guard.require_rounds(
            &self.induction,
            &self.rounds,
            u64::from(stages[stages.len() - 1].step()) + spared as u64,
        );
        guard.require_assumptions(&self.induction, self.assumptions);
        self.dependences.require(&mut guard, stages[0].lanes);
        let total = guard.integer(&last.offset(1 - spared));
        let mut done = guard.builder.integer(Type::I64, 0);
        let mut state: Vec<Value> = self.carried_phis().map(|phi| shape.start_of(&guard.builder, phi)).collect();
        for &stage in stages {
            (done, state) = self.add_stage(&mut guard, stage, [done, total], state, stages.len() > 1);
        }
        if let Some(endings) = &self.endings {
            self.leave_if_finished(&mut guard, endings, [done, total], &state, context);
        }
        self.resume(&mut guard, done, &state);
        guard.finish(context);
    }

    /// Gives how many rounds are done after it, and what the carried phis then hold.
    fn add_stage(
        &self,
        guard: &mut Guard,
        stage: Stage,
        [done, total]: [Value; 2],
        entering: Vec<Value>,
        may_be_skipped: bool,
    ) -> (Value, Vec<Value>) {
        let (builder, step) = (&mut guard.builder, i64::from(stage.step()));
        let end = match builder.signed_constant(total) {
            Some(total) => builder.integer(Type::I64, total & -step),
            None => builder.binary_with_constant(BinaryOp::And, total, -step),
        };
        let (before, blocks @ [setup, body, after]) = (builder.block, [0; 3].map(|_| builder.create_block()));
        let join = may_be_skipped.then(|| builder.create_block());
        match join {
            Some(join) => {
                let has_work = quiet_comparison(builder, Predicate::NotEqual, done, end);
                builder.branch(has_work, setup, join)
            }
            None => builder.jump(setup),
        };
        builder.layout.extend(blocks);
        let (index, first_index) = (builder.add_phi(body, Type::I64, &[]), Expander::sum_of(builder, done));
        let made = self.emit(builder, guard.expander.clone(), (stage, blocks), (index, first_index), &entering);
        let (carried, mut results) = made.expect("it was made before, for its cost");
        builder.block = setup;
        builder.jump(body);
        builder.block = body;
        let next = builder.binary_with_constant(BinaryOp::Add, index, step);
        let goes_on = quiet_comparison(builder, Predicate::NotEqual, next, end);
        builder.branch(goes_on, body, after);
        for Carried { phi, start, latest } in
            carried.into_iter().chain([Carried { phi: index, start: done, latest: next }])
        {
            builder[phi].operands = Operands::from_slice(&[start, latest]);
        }
        add_hints(builder, body, LoopHints::FINISHED);
        builder.block = after;
        if let Some(join) = join {
            builder.jump(join);
            builder.start_block(join);
            for (result, start) in results.iter_mut().zip(entering) {
                *result = builder.phi(builder[start].ty, &[(before, start), (after, *result)]);
            }
        }
        (end, results)
    }

    fn leave_if_finished(
        &self,
        guard: &mut Guard,
        endings: &[(Value, Ending)],
        [done, total]: [Value; 2],
        state: &[Value],
        context: &mut Context,
    ) {
        let (shape, builder, mut expander) = (&self.induction.shape, &mut guard.builder, guard.expander.clone());
        let [finished, leaving, rest] = [0; 3].map(|_| builder.create_block());
        let is_finished = quiet_comparison(builder, Predicate::Equal, done, total);
        builder.branch(is_finished, finished, rest);
        builder.start_block(finished);
        let last = expander.integer(builder, &Expander::sum_of(builder, total).offset(-1));
        let mut finals = Vec::new();
        for (value, ending) in endings {
            let known = match ending {
                Ending::Reduced(index) => state[*index],
                Ending::Closed(recurrence) => {
                    let sum = expander.in_round(builder, recurrence, last);
                    expander.of_type(builder, &sum, builder[*value].ty)
                }
            };
            finals.push((*value, known));
        }
        finals.sort_unstable();
        finals.dedup_by_key(|entry| entry.0);
        for (store, stream) in &self.last_stores {
            let (original, stored) = (builder[*store].clone(), builder.operand(*store, 1));
            let stored = finals.iter().find(|entry| entry.0 == stored).map_or(stored, |entry| entry.1);
            let address = expander.pointer(builder, &stream.start);
            let copy = builder.emit(original.op, Type::Void, &[address, stored]);
            builder[copy].location = original.location;
        }
        builder.jump(leaving);
        builder.start_block(leaving);
        finals.into_iter().for_each(|(value, known)| context.duplicates.define(builder, value, leaving, known));
        let exit = shape.exit.expect("a loop that is counted has an exit");
        let like = builder.predecessor_index(exit, shape.latch);
        builder.add_predecessor_like(exit, leaving, like, |_, value| value);
        builder.jump(exit);
        builder.start_block(rest);
    }

    /// Starts the original loop at the round of this number.
    fn resume(&self, guard: &mut Guard, done: Value, state: &[Value]) {
        let (shape, mut resumed): (_, Vec<(Value, Value)>) =
            (&self.induction.shape, self.carried_phis().zip(state.iter().copied()).collect());
        for (phi, counter) in &self.counters {
            let sum = guard.expander.in_round(&mut guard.builder, counter, done);
            resumed.push((*phi, guard.of_type(&sum, guard.builder[*phi].ty)));
        }
        let (builder, otherwise) = (&mut guard.builder, guard.otherwise);
        builder.jump(otherwise);
        for (phi, value) in resumed {
            let mut operands = vec![shape.start_of(builder, phi); builder[otherwise].predecessors.len() - 1];
            operands.push(value);
            let ty = builder[phi].ty;
            let start = builder.add_phi(otherwise, ty, &operands);
            shape.set_start(builder, phi, start);
        }
    }
}

/// A fuzzer is not told of it.
fn quiet_comparison(builder: &mut Builder, predicate: Predicate, left: Value, right: Value) -> Value {
    let holds = builder.compare(predicate, left, right);
    builder.flagged(holds, Flags::NO_SANITIZE)
}
