//! Reads a loop into a graph, with its branches as masks, or says why it cannot be vectorized.

use super::accesses::{Accesses, Touch};
use super::dependences::Dependences;
use super::graph::{Graph, Kind, Location, NodeId, lane_of};
use super::reductions::{Reduction, dependents};
use super::registers::integer;
use super::widths::Widths;
use super::{Abilities, Attempt};
use crate::Context;
use crate::analysis::{Aliases, Assumptions, Induction, Recurrence, Rounds, Sum};
use crate::loops::Stream;
use crate::scalar::math::{self, MathInstruction};
use rustc_hash::FxHashMap;
use sancc_ir::{Access, AliasTag, BinaryOp, Block, Function, Op, Symbols, Type, Value};
use sancc_options::Features;

pub struct Store {
    pub location: Location,
    pub value: NodeId,
    pub mask: Option<NodeId>,
    /// The loads that must be made before it.
    pub loads_before: Vec<NodeId>,
}

/// How a value is known when the vector loop has run the last round.
pub enum Ending {
    Closed(Recurrence),
    /// The next value of this one of `Plan::reductions`.
    Reduced(usize),
}

pub struct Plan {
    pub induction: Induction,
    pub rounds: Rounds,
    pub assumptions: Assumptions,
    pub graph: Graph,
    pub widths: Widths,
    pub stores: Vec<Store>,
    pub reductions: Vec<Reduction>,
    pub counters: Vec<(Value, Recurrence)>,
    pub dependences: Dependences,
    /// The stores to one address, of which only the last round's matters.
    pub last_stores: Vec<(Value, Stream)>,
    /// For all that those store, or that the code after the loop uses. Without it, the last round is left to the original.
    pub endings: Option<Vec<(Value, Ending)>>,
}

struct Planner<'p> {
    function: &'p Function,
    symbols: &'p Symbols,
    aliases: &'p Aliases<'p>,
    accesses: &'p Accesses,
    rounds: &'p Rounds,
    induction: &'p mut Induction,
    graph: Graph,
    nodes: FxHashMap<Value, NodeId>,
    masks: FxHashMap<Block, Option<NodeId>>,
    /// Each access as it will be made: its position in the program, its bytes, whether it writes, and a load's node.
    made: Vec<(usize, Stream, bool, Option<NodeId>)>,
    /// The location of the records at some position in the program, start and step.
    records: FxHashMap<(usize, Sum, i64), usize>,
    /// Some load takes in bytes that lie beyond the last round's.
    reads_ahead: bool,
}

impl Plan {
    pub(super) fn new(
        function: &Function,
        mut induction: Induction,
        instructions: &[Value],
        (abilities, is_independent): (Abilities, bool),
        context: &mut Context,
    ) -> Attempt<Self> {
        let rounds = induction.rounds(function).ok_or("its rounds cannot be counted before it starts")?;
        let (accesses, aliases) = (Accesses::new(function, instructions, &mut induction)?, context.aliases(function));
        let shape = induction.shape.clone();
        let mut planner = Planner {
            function,
            symbols: context.symbols,
            aliases: &aliases,
            accesses: &accesses,
            rounds: &rounds,
            induction: &mut induction,
            graph: Graph::new(abilities),
            nodes: FxHashMap::default(),
            masks: FxHashMap::default(),
            made: Vec::new(),
            records: FxHashMap::default(),
            reads_ahead: false,
        };
        let (counters, reductions) = planner.read_phis()?;
        let (mut stores, last_stores) = planner.read_stores()?;
        let Planner { graph, nodes, mut made, reads_ahead, .. } = planner;
        check_chains(&graph, &reductions, &stores, &made)?;
        // The vector loop skips the stores to a fixed address, which matters even to a load that only the last round needs.
        let is_left_out =
            |touch: &Touch| !(last_stores.is_empty() || touch.is_store || nodes.contains_key(&touch.instruction));
        let others = accesses.all.iter().enumerate().filter(|entry| entry.1.stream.step == 0 || is_left_out(entry.1));
        made.extend(others.map(|(position, touch)| (position, touch.stream.clone(), touch.is_store, None)));
        made.sort_by_key(|access| access.0);
        for (position, store) in &mut stores {
            store.loads_before =
                made.iter().filter(|access| access.0 < *position).filter_map(|access| access.3).collect();
        }
        let streams: Vec<(Stream, bool)> = made.into_iter().map(|access| (access.1, access.2)).collect();
        let dependences = Dependences::new(function, &aliases, &streams, is_independent)?;
        let assumed = streams
            .iter()
            .map(|access| access.0.assumptions)
            .chain(counters.iter().map(|counter| counter.1.assumptions));
        let assumptions = assumed.fold(0, |all, own| all | own);

        let leaving = context.values_leaving_loops(function);
        let wanted = shape.instructions(function).filter(|&value| leaving.get(value) == Some(&true));
        let wanted = wanted.chain(
            last_stores
                .iter()
                .map(|store| function.operand(store.0, 1))
                .filter(|&value| shape.defines(function, value)),
        );
        let ending = |value: Value| match reductions.iter().position(|each| shape.next_of(function, each.phi) == value)
        {
            Some(index) => Some((value, Ending::Reduced(index))),
            None => induction
                .recurrence(function, value)
                .filter(|it| it.assumptions & !assumptions == 0)
                .map(|it| (value, Ending::Closed(it))),
        };
        let endings = wanted.map(ending).collect::<Option<Vec<_>>>().filter(|_| !reads_ahead);
        let stores: Vec<Store> = stores.into_iter().map(|entry| entry.1).collect();
        let roots = stores.iter().flat_map(|store| [store.value, store.mask.unwrap_or(store.value)]);
        let widths = Widths::new(&graph, roots.chain(reductions.iter().flat_map(Reduction::roots)));
        Ok(Self {
            induction,
            rounds,
            assumptions,
            graph,
            widths,
            stores,
            reductions,
            counters,
            dependences,
            last_stores,
            endings,
        })
    }
}

/// A lane's share of a reduction means nothing by itself, so nothing else may use it.
fn check_chains(
    graph: &Graph,
    reductions: &[Reduction],
    stores: &[(usize, Store)],
    made: &[(usize, Stream, bool, Option<NodeId>)],
) -> Attempt<()> {
    for reduction in reductions {
        let depends = dependents(graph, reduction.accumulator);
        let stored = stores.iter().flat_map(|(_, store)| [Some(store.value), store.mask]).flatten();
        let others = reductions.iter().filter(|other| other.phi != reduction.phi).map(|other| other.next);
        let loads = made.iter().filter_map(|access| access.3);
        if stored
            .chain(others)
            .chain(loads)
            .chain(graph.previous.iter().map(|entry| entry.1))
            .any(|node| depends[node.0])
        {
            return Err("a value that is carried from round to round is used along the way");
        }
    }
    // What a phi is given is computed where the phi is first used, and so ahead of its place.
    let first_store = stores.iter().map(|store| store.0).min().unwrap_or(usize::MAX);
    if !graph.previous.is_empty() && made.iter().any(|access| !access.2 && access.0 > first_store) {
        return Err("a value is carried over a store to the next round");
    }
    if stores.is_empty() && reductions.is_empty() { Err("there is nothing to gain") } else { Ok(()) }
}

/// The counters among a loop's phis, and the reductions.
type Phis = (Vec<(Value, Recurrence)>, Vec<Reduction>);
/// The stores with their positions in the program, and those to a fixed address.
type Stores = (Vec<(usize, Store)>, Vec<(Value, Stream)>);

impl Planner<'_> {
    fn read_phis(&mut self) -> Attempt<Phis> {
        let (function, shape) = (self.function, self.induction.shape.clone());
        let (mut counters, mut carried) = (Vec::new(), Vec::new());
        for phi in function.phis(shape.header) {
            let ty = lane_of(function[phi].ty)
                .filter(|&ty| ty != Type::I1)
                .ok_or("it carries a value that no lane can hold")?;
            let kind =
                match self.induction.recurrence(function, phi).and_then(|counter| Some((counter.step()?, counter))) {
                    Some((step, counter)) => {
                        counters.push((phi, counter.clone()));
                        Kind::Counter(counter.start().clone(), step)
                    }
                    None if function[phi].ty == Type::Pointer => {
                        return Err("it follows a pointer from round to round");
                    }
                    None => {
                        carried.push(phi);
                        if self.leads_back_to(phi) { Kind::Accumulator(phi) } else { Kind::Previous(phi) }
                    }
                };
            let node = self.graph.add(kind, ty, &[], None);
            self.nodes.insert(phi, node);
        }
        let mut reductions = Vec::new();
        for phi in carried {
            let (own, next) = (self.nodes[&phi], self.node(shape.next_of(function, phi))?);
            match self.graph[own].kind {
                Kind::Previous(_) => self.graph.previous.push((phi, next)),
                _ => reductions.push(Reduction::new(&mut self.graph, phi, own, next)?),
            }
        }
        Ok((counters, reductions))
    }

    /// Whether the phi's next value depends on the phi, in this round or through other phis.
    fn leads_back_to(&self, phi: Value) -> bool {
        let (function, shape) = (self.function, &self.induction.shape);
        let (mut pending, mut seen) = (vec![shape.next_of(function, phi)], Vec::new());
        while let Some(value) = pending.pop() {
            if shape.defines(function, value) && !seen.contains(&value) {
                seen.push(value);
                pending.extend(function[value].operands.iter().map(|&operand| function.resolve(operand)));
                // What a branch decides reaches the phis after it, and the loads under it.
                let block = function[value].block;
                if block != shape.header && (function[value].op == Op::Phi || matches!(function[value].op, Op::Load(_)))
                {
                    let earlier = shape.blocks().iter().take_while(|&&each| each != block);
                    pending.extend(earlier.map(|&each| function.terminator(each)));
                }
            }
        }
        seen.contains(&phi)
    }

    fn node(&mut self, value: Value) -> Attempt<NodeId> {
        if let Some(&known) = self.nodes.get(&value) {
            return Ok(known);
        }
        let (function, instruction) = (self.function, &self.function[value]);
        let node = match instruction.op {
            _ if self.induction.is_fixed(function, value) => {
                self.graph.uniform(function, value).ok_or("a value is too wide for a lane")?
            }
            Op::Load(_) => self.load(value)?,
            Op::Phi => self
                .choice(value, self.induction.shape.dominators.parent(instruction.block), &mut FxHashMap::default())?
                .ok_or("it has an odd branch")?,
            _ => {
                let (kind, operands) = match math::as_instruction(function, value) {
                    Some((MathInstruction::Round(mode), operands)) => (Some(Kind::Round(mode)), operands),
                    Some((MathInstruction::FusedMultiplyAdd, operands)) => (Some(Kind::FusedMultiplyAdd), operands),
                    None => (None, instruction.operands.clone()),
                };
                let operands = operands
                    .iter()
                    .map(|&operand| self.node(function.resolve(operand)))
                    .collect::<Attempt<Vec<_>>>()?;
                match kind {
                    Some(kind) => self.graph.add(kind, instruction.ty, &operands, None),
                    None => self.graph.translate(instruction, &operands)?,
                }
            }
        };
        self.nodes.insert(value, node);
        Ok(node)
    }

    /// What the phi is for the lanes that reach this block, if any of them reach the phi.
    fn choice(
        &mut self,
        phi: Value,
        block: Block,
        known: &mut FxHashMap<Block, Option<NodeId>>,
    ) -> Attempt<Option<NodeId>> {
        let (function, join) = (self.function, self.function[phi].block);
        if let Some(&known) = known.get(&block) {
            return Ok(known);
        }
        let mut arms = Vec::new();
        for &next in &function[block].successors {
            let dominators = &self.induction.shape.dominators;
            arms.push(match next {
                _ if next == join => Some(self.node(function.operand(phi, function.predecessor_index(join, block)))?),
                _ if dominators.rank(next) > dominators.rank(join) => None,
                _ => self.choice(phi, next, known)?,
            });
        }
        let chosen = match arms[..] {
            [Some(if_true), Some(if_false)] if if_true != if_false => {
                let mask = self.node(function.operand(function.terminator(block), 0))?;
                Some(self.graph.select(mask, if_true, if_false))
            }
            _ => arms.into_iter().flatten().next(),
        };
        known.insert(block, chosen);
        Ok(chosen)
    }

    /// The lanes that run the block, unless all do.
    fn mask(&mut self, block: Block) -> Attempt<Option<NodeId>> {
        if self.induction.shape.runs_every_round(block) {
            return Ok(None);
        }
        if let Some(&known) = self.masks.get(&block) {
            return Ok(known);
        }
        let (function, mut all) = (self.function, None);
        for &from in &function[block].predecessors {
            let (mut edge, successors) = (self.mask(from)?, &function[from].successors);
            if successors.len() == 2 && successors[0] != successors[1] {
                let condition = self.node(function.operand(function.terminator(from), 0))?;
                let taken = if successors[0] == block { condition } else { self.graph.not(condition) };
                edge = Some(edge.map_or(taken, |reached| self.graph.binary(BinaryOp::And, reached, taken)));
            }
            let edge = edge.unwrap_or_else(|| self.graph.constant(Type::I1, 1));
            all = Some(all.map_or(edge, |all| self.graph.binary(BinaryOp::Or, all, edge)));
        }
        self.masks.insert(block, all);
        Ok(all)
    }

    fn location(&self, touch: &Touch, stream: &Stream) -> Location {
        let (Op::Load(access) | Op::Store(access)) = self.function[touch.instruction].op else {
            unreachable!("it is an access")
        };
        let access = Access {
            tag: stream.tag,
            ..access.displaced((stream.start.constant - touch.stream.start.constant) as u64)
        };
        Location {
            start: stream.start.clone(),
            step: stream.step,
            access,
            source: self.function[touch.instruction].location,
        }
    }

    /// For a field of small records that lie side by side: the accesses of that kind to its record, and all its bytes.
    fn record_of(&self, touch: &Touch) -> Option<(Vec<usize>, Stream)> {
        let Stream { step, size, .. } = touch.stream;
        let can_pick = !touch.is_store && step == 3 * size && self.graph.abilities.has(Features::SSSE3);
        if !(can_pick || matches!(step, 2 | 4 | 8)) || size >= step || !self.graph.abilities.has_instructions {
            return None;
        }
        let is_like =
            |other: &Touch| other.is_store == touch.is_store && self.induction.shape.runs_every_round(other.block);
        let distances = self.accesses.all.iter().enumerate().filter(|entry| is_like(entry.1));
        let distances: Vec<(usize, i64)> =
            distances.filter_map(|(index, other)| Some((index, touch.stream.distance_to(&other.stream)?))).collect();
        let lowest =
            distances.iter().map(|entry| entry.1).filter(|&distance| distance <= 0 && size - distance <= step).min()?;
        let record =
            Stream { start: touch.stream.start.offset(lowest), size: step, tag: AliasTag::ANY, ..touch.stream.clone() };
        let members =
            distances.into_iter().map(|entry| entry.0).filter(|&index| record.covers(&self.accesses.all[index].stream));
        is_like(touch).then(|| (members.collect(), record.clone()))
    }

    fn load(&mut self, value: Value) -> Attempt<NodeId> {
        let (function, all) = (self.function, &self.accesses.all);
        let position = all.iter().position(|touch| touch.instruction == value).expect("every load is listed");
        let touch = &all[position];
        if let Some((members, record)) = self.record_of(touch) {
            let ends_it = |&member: &usize| {
                record.distance_to(&all[member].stream) == Some(record.size - all[member].stream.size)
            };
            self.reads_ahead |= !members.iter().any(ends_it);
            return Ok(self.field(position, record));
        }
        let is_safe = self.accesses.can_always_load(function, touch, self.rounds, self.symbols);
        let mask = if is_safe { None } else { self.mask(touch.block)? };
        if touch.stream.step == 0 {
            return Err("only some rounds load from a fixed address");
        }
        let node = self.graph.load(touch.ty, self.location(touch, &touch.stream), mask);
        self.made.push((position, touch.stream.clone(), false, Some(node)));
        Ok(node)
    }

    /// The fields of a record share its load, as long as no store comes between them.
    fn field(&mut self, position: usize, record: Stream) -> NodeId {
        let (all, touch) = (&self.accesses.all, &self.accesses.all[position]);
        let first = all[..position].iter().rposition(|other| other.is_store).map_or(0, |store| store + 1);
        let (offset, key) =
            (touch.stream.start.constant - record.start.constant, (first, record.start.clone(), record.step));
        let records = self.records.get(&key).copied().unwrap_or_else(|| {
            self.graph.locations.push(self.location(touch, &record));
            self.graph.locations.len() - 1
        });
        self.records.insert(key, records);
        let whole = Type::integer(8 * record.size as u32);
        let loaded = match whole {
            Some(whole) => self.graph.add(Kind::Load(records), whole, &[], None),
            None => self.graph.add(Kind::Field { records, offset: offset as u32 }, touch.ty, &[], None),
        };
        self.made.push((first, record, false, Some(loaded)));
        if whole.is_none() {
            return loaded;
        }
        let lowered = self.graph.with_constant(BinaryOp::LogicalShiftRight, loaded, (8 * offset).into());
        let field = self.graph.resize(lowered, integer(touch.ty.bits()), false);
        self.graph.reinterpreted(field, touch.ty)
    }

    fn read_stores(&mut self) -> Attempt<Stores> {
        let accesses = self.accesses;
        let (mut stores, mut last_stores, mut done) = (Vec::new(), Vec::new(), Vec::new());
        for (position, touch) in accesses.all.iter().enumerate().filter(|entry| entry.1.is_store) {
            if touch.stream.step == 0 {
                if !self.induction.shape.runs_every_round(touch.block) {
                    return Err("only some rounds store to a fixed address");
                }
                last_stores.push((touch.instruction, touch.stream.clone()));
            } else if !done.contains(&position) {
                let (members, stream, value, mask) = match self.whole_record(touch, &done)? {
                    Some((members, record, value)) => (members, record, value, None),
                    None => self.stores_to_one_place(position, &done)?,
                };
                let location = self.location(touch, &stream);
                let last = members[members.len() - 1];
                stores.push((last, Store { location, value, mask, loads_before: Vec::new() }));
                self.made.push((last, stream, true, None));
                done.extend(members);
            }
        }
        stores.sort_by_key(|store| store.0);
        Ok((stores, last_stores))
    }

    fn stored(&mut self, position: usize) -> Attempt<NodeId> {
        self.node(self.function.operand(self.accesses.all[position].instruction, 1))
    }

    /// Joins the stores of all of a record's fields.
    fn whole_record(&mut self, touch: &Touch, done: &[usize]) -> Attempt<Option<(Vec<usize>, Stream, NodeId)>> {
        let Some((members, record)) = self.record_of(touch) else { return Ok(None) };
        let (all, size) = (&self.accesses.all, touch.stream.size);
        let field_at = |offset: i64| {
            members.iter().copied().find(|&member| {
                all[member].stream.size == size && record.distance_to(&all[member].stream) == Some(offset)
            })
        };
        let fields: Option<Vec<usize>> = (0..record.size).step_by(size as usize).map(field_at).collect();
        let is_whole =
            |fields: &Vec<usize>| fields.len() == members.len() && !members.iter().any(|member| done.contains(member));
        let Some(fields) =
            fields.filter(is_whole).filter(|_| self.accesses.can_delay(self.function, self.aliases, &members))
        else {
            return Ok(None);
        };
        let fields = fields.into_iter().map(|field| self.stored(field)).collect::<Attempt<Vec<_>>>()?;
        let value = self.graph.joined(&fields, integer(8 * record.size as u32));
        Ok(Some((members, record, value)))
    }

    /// Joins a store with those that other branches make to the same place.
    fn stores_to_one_place(
        &mut self,
        first: usize,
        done: &[usize],
    ) -> Attempt<(Vec<usize>, Stream, NodeId, Option<NodeId>)> {
        let (function, all) = (self.function, &self.accesses.all);
        let is_same = |&index: &usize| {
            let other = &all[index];
            other.is_store
                && other.ty == all[first].ty
                && all[first].stream.distance_to(&other.stream) == Some(0)
                && !done.contains(&index)
        };
        let mut members: Vec<usize> = (first..all.len()).filter(is_same).collect();
        if !self.accesses.can_delay(function, self.aliases, &members) {
            members.truncate(1);
        }
        let (mut value, mut reached) = (self.stored(first)?, self.mask(all[first].block)?);
        for &member in &members[1..] {
            let (own, mask) = (self.stored(member)?, self.mask(all[member].block)?);
            value = mask.map_or(own, |mask| self.graph.select(mask, own, value));
            reached = reached.zip(mask).map(|(before, mask)| self.graph.binary(BinaryOp::Or, before, mask));
        }
        let is_certain = self.accesses.is_certain(function, members.iter().map(|&member| &all[member]));
        let mut stream = all[first].stream.clone();
        if members.iter().any(|&member| all[member].stream.tag != stream.tag) {
            stream.tag = AliasTag::ANY;
        }
        Ok((members, stream, value, reached.filter(|_| !is_certain)))
    }
}
