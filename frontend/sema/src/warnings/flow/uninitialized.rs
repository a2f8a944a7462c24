//! Reads of a local that nothing has set, on all paths or on those through some branch.
//!
//! A forward analysis finds for each node which locals may be set and which may be unset, 64 at a time. A read that may be
//! either is traced back: it is reported if some branch leads to it without fail and without setting the local.

use super::graph::{Choice, ENTRY, Event, Graph, NodeId};
use crate::warnings::written::Variable;
use crate::{Function, LocalId, Sema};
use rustc_hash::FxHashMap;
use sancc_source::{Location, Warning};
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// How many of a local's reads are traced back, lest a long function take quadratic time.
const MOST_TRACED: usize = 16;

/// A bit for each local of the batch. One that has neither has not been reached yet.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct State {
    may_be_set: u64,
    may_be_unset: u64,
}

impl State {
    fn is_unset(self, bit: u64) -> bool {
        self.may_be_unset & !self.may_be_set & bit != 0
    }
}

enum Verdict {
    Always,
    /// The first time after its declaration.
    AfterDeclaration,
    /// Each branch to blame, with the way that it goes.
    Sometimes(Vec<(Location, &'static str)>),
    Maybe,
}

struct Analysis<'g> {
    graph: &'g Graph,
    predecessors: &'g [SmallVec<[NodeId; 2]>],
    bits: FxHashMap<LocalId, u64>,
    /// At the end of each node.
    states: Vec<State>,
}

impl Analysis<'_> {
    /// Runs a node, and calls `read` for each read of what may be unset.
    fn run(&self, node: NodeId, mut read: impl FnMut(LocalId, Location, State)) -> State {
        let mut state = State { may_be_set: 0, may_be_unset: if node == ENTRY { u64::MAX } else { 0 } };
        for &from in &self.predecessors[node] {
            state.may_be_set |= self.states[from].may_be_set;
            state.may_be_unset |= self.states[from].may_be_unset;
        }
        let bit = |id: &LocalId| self.bits.get(id).copied().unwrap_or(0);
        for event in self.graph.events(node) {
            let (set, unset) = match event {
                Event::Declare(id) => (0, bit(id)),
                Event::Set(id) => (bit(id), 0),
                Event::SetAll => (u64::MAX, 0),
                Event::Read(id, location) if state.may_be_unset & bit(id) != 0 => {
                    read(*id, *location, state);
                    continue;
                }
                _ => continue,
            };
            state =
                State { may_be_set: state.may_be_set & !unset | set, may_be_unset: state.may_be_unset & !set | unset };
        }
        state
    }

    fn solve(&mut self, ranks: &[usize]) {
        let mut pending = BTreeSet::from([(0, ENTRY)]);
        while let Some((_, node)) = pending.pop_first() {
            let state = self.run(node, |_, _, _| {});
            if std::mem::replace(&mut self.states[node], state) != state {
                pending.extend(self.graph.successors(node).map(|to| (ranks[to], to)));
            }
        }
    }

    /// For a read in `start` that some paths have set and others have not.
    fn trace(&self, start: NodeId, bit: u64) -> Verdict {
        let graph = self.graph;
        // For each node, how many of its ways are sure to lead to the read with the local unset.
        let mut doomed: FxHashMap<NodeId, usize> = [(start, graph.successors(start).count())].into_iter().collect();
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if node == ENTRY {
                return Verdict::AfterDeclaration;
            }
            for &from in self.predecessors[node].iter().filter(|&&from| self.states[from].may_be_unset & bit != 0) {
                if !self.states[from].is_unset(bit) && self.states[node].is_unset(bit) {
                    return Verdict::AfterDeclaration;
                }
                let count = doomed.entry(from).or_default();
                *count += 1;
                if *count == graph.successors(from).count() {
                    pending.push(from);
                }
            }
        }
        let is_doomed = |node: NodeId| doomed.get(&node).is_some_and(|&count| count >= graph.successors(node).count());
        let mut branches = Vec::new();
        for &node in doomed.keys().filter(|&&node| !is_doomed(node) && self.states[node].is_unset(bit)) {
            for (index, &(to, _)) in graph.nodes[node].edges.iter().enumerate().filter(|edge| is_doomed(edge.1.0)) {
                branches.extend(match graph.nodes[node].choice {
                    Choice::Condition(location) => Some((location, ["this is true", "this is false"][index])),
                    Choice::Switch => graph.nodes[to].case.map(|location| (location, "this case is taken")),
                    Choice::None => None,
                });
            }
        }
        branches.sort();
        if branches.is_empty() { Verdict::Maybe } else { Verdict::Sometimes(branches) }
    }
}

impl<'a> Sema<'_, 'a> {
    /// The locals that some node reads, and that are not set at once where they are declared.
    fn doubtful_locals(&self, function: &Function<'a>, graph: &Graph) -> Vec<LocalId> {
        let index = |id: LocalId| id.0.checked_sub(function.locals.start).map(|index| index as usize);
        let (mut is_read, mut is_doubtful) = (vec![false; function.locals.len()], vec![false; function.locals.len()]);
        let mut fresh = Vec::new();
        for node in 0..graph.nodes.len() {
            for &event in graph.events(node) {
                match event {
                    Event::Declare(id) => fresh.push(id),
                    Event::Set(id) if fresh.last() == Some(&id) => _ = fresh.pop(),
                    Event::Read(id, _) => {
                        index(id).into_iter().for_each(|index| is_read[index] = true);
                        index(id)
                            .filter(|_| fresh.last() == Some(&id))
                            .into_iter()
                            .for_each(|index| is_doubtful[index] = true);
                    }
                    _ => {}
                }
            }
            fresh.drain(..).filter_map(index).for_each(|index| is_doubtful[index] = true);
        }
        let is_tracked = |&(id, index): &(LocalId, usize)| {
            let (local, types) = (&self.unit[id], &self.unit.types);
            let has_value = types.record(local.ty).is_none_or(|record| record.size > 0) && local.register.is_none();
            is_read[index]
                && (is_doubtful[index] || local.is_bypassed)
                && has_value
                && !local.name.is_empty()
                && !local.is_parameter
        };
        function.locals.clone().map(LocalId).zip(0..).filter(is_tracked).map(|entry| entry.0).collect()
    }

    pub(super) fn check_initialization(&mut self, function: &Function<'a>, graph: &Graph, reached: &[bool]) {
        let locals = self.doubtful_locals(function, graph);
        if locals.is_empty() {
            return;
        }
        let (predecessors, mut ranks) = (graph.predecessors(), vec![usize::MAX; reached.len()]);
        graph.order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
        let own_values = (0..reached.len()).flat_map(|node| graph.events(node));
        let own_values: FxHashMap<LocalId, Location> = own_values
            .filter_map(|event| if let Event::InitializeWithItself(id, at) = *event { Some((id, at)) } else { None })
            .collect();
        for batch in locals.chunks(64) {
            let bits = batch.iter().enumerate().map(|(index, &id)| (id, 1 << index)).collect();
            let mut analysis =
                Analysis { graph, predecessors: &predecessors, bits, states: vec![State::default(); reached.len()] };
            analysis.solve(&ranks);
            let mut reads: FxHashMap<LocalId, Vec<(Verdict, Location)>> = FxHashMap::default();
            for &node in graph.order.iter().filter(|&&node| reached[node]) {
                analysis.run(node, |id, location, state| {
                    let (bit, earlier) = (analysis.bits[&id], reads.entry(id).or_default());
                    if state.is_unset(bit) {
                        earlier.push((Verdict::Always, location));
                    } else if earlier.len() < MOST_TRACED {
                        earlier.push((analysis.trace(node, bit), location));
                    }
                });
            }
            for &id in batch {
                let worst = reads.remove(&id).into_iter().flatten().min_by_key(|read| (rank_of(&read.0), read.1));
                if let Some((verdict, location)) = worst {
                    self.flag_unset(id, verdict, location, own_values.get(&id).copied());
                }
            }
        }
    }

    /// `own_value` is where it is initialized with itself, which is the custom for "I know better".
    fn flag_unset(&mut self, id: LocalId, verdict: Verdict, read: Location, own_value: Option<Location>) {
        let name = self.name(self.unit[id].name);
        let sometimes = |way: &str| format!("variable '{name}' is used uninitialized whenever {way}");
        let (warning, places) = match (verdict, own_value) {
            (Verdict::Always | Verdict::AfterDeclaration, Some(at)) => (
                Warning::Uninitialized,
                vec![(at, format!("variable '{name}' is uninitialized within its own initializer"))],
            ),
            (Verdict::Always, None) => {
                (Warning::Uninitialized, vec![(read, format!("variable '{name}' is uninitialized when used here"))])
            }
            (Verdict::AfterDeclaration, None) => (
                Warning::SometimesUninitialized,
                vec![(self.unit[id].location, sometimes("its declaration is reached"))],
            ),
            (Verdict::Sometimes(branches), None) => {
                (Warning::SometimesUninitialized, branches.iter().map(|&(at, way)| (at, sometimes(way))).collect())
            }
            _ => (
                Warning::ConditionalUninitialized,
                vec![(read, format!("variable '{name}' may be uninitialized when used here"))],
            ),
        };
        for (location, text) in places {
            if !self.flag(warning, location, &[], text) {
                continue;
            }
            if location != read {
                self.add_note(read, "it is used here");
            }
            self.note_declaration(Variable::Local(id));
        }
    }
}

/// The worst comes first.
fn rank_of(verdict: &Verdict) -> u8 {
    match verdict {
        Verdict::Always => 0,
        Verdict::AfterDeclaration => 1,
        Verdict::Sometimes(_) => 2,
        Verdict::Maybe => 3,
    }
}
