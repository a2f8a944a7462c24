//! Makes the code for a graph's nodes, on demand.

use super::Attempt;
use super::graph::{Graph, Kind, NodeId};
use super::registers::{Parts, Registers, integer};
use super::widths::Widths;
use crate::analysis::{Expander, Sum};
use rustc_hash::FxHashMap;
use sancc_ir::{BinaryOp, Block, CastOp, Op, Type, Value};

/// A vector that goes from one round of the vector loop to the next.
pub struct Carried {
    pub phi: Value,
    pub start: Value,
    pub latest: Value,
}

pub struct Emitter<'a, 'f> {
    pub registers: Registers<'a, 'f>,
    pub graph: &'a Graph,
    pub widths: &'a Widths,
    pub expander: Expander,
    /// Where all that does not change goes. It may be the builder's own block.
    pub setup: Block,
    /// The number of the first lane's round, in a loop; what that is at the loop's start; and how many more this copy adds.
    pub index: Option<Value>,
    pub first_index: Sum,
    pub rounds_ahead: i64,
    /// The last round is in the first lane, which suits a loop that only walks down.
    pub is_mirrored: bool,
    /// What each phi of `Kind::Previous` holds as the loop starts.
    pub entering: FxHashMap<Value, Value>,
    pub carried: Vec<Carried>,
    /// For a node at some width, the first of its entries in `carried`.
    carried_for: FxHashMap<(NodeId, u32), usize>,
    pub made: FxHashMap<(NodeId, u32), Parts>,
    unchanging: FxHashMap<(NodeId, u32), Parts>,
    /// For a location of records, all their bytes.
    pub records: FxHashMap<usize, Vec<Value>>,
    /// The index times each step.
    pub offsets: FxHashMap<i64, Value>,
}

impl<'a, 'f> Emitter<'a, 'f> {
    pub fn new(
        registers: Registers<'a, 'f>,
        graph: &'a Graph,
        widths: &'a Widths,
        expander: Expander,
        setup: Block,
    ) -> Self {
        Self {
            registers,
            graph,
            widths,
            expander,
            setup,
            index: None,
            first_index: Sum::number(64, 0),
            rounds_ahead: 0,
            is_mirrored: false,
            entering: FxHashMap::default(),
            carried: Vec::new(),
            carried_for: FxHashMap::default(),
            made: FxHashMap::default(),
            unchanging: FxHashMap::default(),
            records: FxHashMap::default(),
            offsets: FxHashMap::default(),
        }
    }

    pub fn in_setup<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let block = std::mem::replace(&mut self.registers.builder.block, self.setup);
        let made = make(self);
        self.registers.builder.block = block;
        made
    }

    /// Gives its index in `carried`.
    pub fn carry(&mut self, start: Value) -> usize {
        let builder = &mut *self.registers.builder;
        let phi = builder.function.add_phi(builder.block, builder.function[start].ty, &[]);
        self.carried.push(Carried { phi, start, latest: phi });
        self.carried.len() - 1
    }

    /// At the width of its type.
    pub fn whole(&mut self, id: NodeId) -> Attempt<Parts> {
        self.at(id, self.graph[id].ty.bits())
    }

    /// The low bits of a node's values, in lanes of this width.
    pub fn at(&mut self, id: NodeId, bits: u32) -> Attempt<Parts> {
        if let Some(parts) = self.made.get(&(id, bits)).or_else(|| self.unchanging.get(&(id, bits))) {
            return Ok(parts.clone());
        }
        let parts = match (self.widths.of(id), &self.graph[id].kind) {
            (_, Kind::Counter(start, step)) => {
                let parts = self.counter(id, start, step, bits);
                if self.is_mirrored { self.registers.reversed(parts) } else { parts }
            }
            (None, _) => {
                let parts = self.in_setup(|this| this.of_scalars(id, bits));
                self.unchanging.insert((id, bits), parts.clone());
                parts
            }
            (Some(own), _) if own == bits => self.compute(id, bits)?,
            (Some(own), _) if own < bits => match self.extension_of_load(id, bits)? {
                Some(parts) => parts,
                None => {
                    let narrower = self.at(id, bits / 2)?;
                    self.registers.widen(narrower, bits, self.graph.range(id))?
                }
            },
            (Some(own), _) => {
                let wide = self.at(id, own)?;
                self.registers.narrow(wide, bits, self.widths.exact_range(self.graph, id))?
            }
        };
        self.made.insert((id, bits), parts.clone());
        Ok(parts)
    }

    fn extension_of_load(&mut self, id: NodeId, bits: u32) -> Attempt<Option<Parts>> {
        match self.graph.as_cast(id) {
            Some((op @ (CastOp::ZeroExtend | CastOp::SignExtend), source)) => {
                self.widening_load(source, bits, op == CastOp::SignExtend)
            }
            _ => Ok(None),
        }
    }

    pub fn lane_type(&self, id: NodeId, bits: u32) -> Type {
        if self.graph[id].ty.is_float() { self.graph[id].ty } else { integer(bits) }
    }

    /// A value from before the loop, as a lane.
    pub fn scalar(&mut self, value: Value, lane: Type) -> Value {
        let builder = &mut *self.registers.builder;
        let value = self.expander.value(builder, value);
        match builder[value].ty {
            Type::Pointer => {
                let address = builder.reinterpret(value, Type::I64);
                builder.resize(address, lane, false)
            }
            ty if ty.is_float() => value,
            _ => builder.resize(value, lane, true),
        }
    }

    fn of_scalars(&mut self, id: NodeId, bits: u32) -> Parts {
        let lane = self.lane_type(id, bits);
        let (ty, count) = (self.registers.part_type(lane), self.registers.part_count(bits) as usize);
        let part = match &self.graph[id].kind {
            Kind::Scalars(values) => {
                let lanes: Vec<Value> = values.iter().map(|&value| self.scalar(value, lane)).collect();
                return self.gathered(&lanes);
            }
            &Kind::Uniform(value) => {
                let scalar = self.scalar(value, lane);
                self.registers.splat(ty, scalar)
            }
            _ => self.registers.constant(ty, self.graph.range(id).0),
        };
        Parts::from_elem(part, count)
    }

    /// A vector of one scalar for each lane.
    pub fn gathered(&mut self, lanes: &[Value]) -> Parts {
        let lane = self.registers.type_of(lanes[0]);
        let (ty, zero) = (self.registers.part_type(lane), self.registers.builder.constant(lane, 0));
        let in_part = self.registers.lanes_in_part(lane.bits()) as usize;
        let part = |own: &[Value]| {
            let padded: Vec<Value> =
                own.iter().copied().chain(std::iter::repeat(zero)).take(ty.lane_count() as usize).collect();
            self.registers.builder.vector_of(ty, &padded)
        };
        lanes.chunks(in_part).map(part).collect()
    }

    fn counter(&mut self, id: NodeId, start: &Sum, step: &Sum, bits: u32) -> Parts {
        let (start, step, ty) = (start.truncated(bits), step.truncated(bits), self.registers.part_type(integer(bits)));
        let (in_part, part_count) = (i64::from(self.registers.lanes_in_part(bits)), self.registers.part_count(bits));
        let multiples = |this: &mut Self, factor: &dyn Fn(i64) -> i64| {
            let builder = &mut *this.registers.builder;
            let lane = |index: u32| this.expander.integer(builder, &step.scaled(factor(index.into())));
            let lanes: Vec<Value> = (0..ty.lane_count()).map(lane).collect();
            builder.vector_of(ty, &lanes)
        };
        let position = self.carried_for.get(&(id, bits)).copied().unwrap_or_else(|| {
            let lowest = self.in_setup(|this| {
                let first = start.plus(&step.times(&this.first_index.truncated(bits)));
                let first = this.expander.integer(this.registers.builder, &first);
                let (first, ahead) = (this.registers.splat(ty, first), multiples(this, &|lane| lane));
                this.registers.builder.binary(BinaryOp::Add, first, ahead)
            });
            self.carry(lowest)
        });
        self.carried_for.insert((id, bits), position);
        let stride = self.in_setup(|this| multiples(this, &|_| in_part));
        let next_part = |_| {
            let part = self.carried[position].latest;
            self.carried[position].latest = self.registers.builder.binary(BinaryOp::Add, part, stride);
            part
        };
        (0..part_count).map(next_part).collect()
    }

    /// Each lane has what the one before it computes.
    pub fn previous(&mut self, id: NodeId, phi: Value, bits: u32) -> Attempt<Parts> {
        let source = self.graph.previous.iter().find(|entry| entry.0 == phi).expect("the phi has a source").1;
        let current = self.at(source, bits)?;
        let ty = self.registers.type_of(current[0]);
        let position = self.carried_for.get(&(id, bits)).copied().unwrap_or_else(|| {
            let start = self.in_setup(|this| {
                let scalar = this.scalar(this.entering[&phi], ty.lane());
                this.registers.splat(ty, scalar)
            });
            self.carry(start)
        });
        self.carried_for.insert((id, bits), position);
        let (used, all) = (self.registers.lanes_in_part(bits) as u8, ty.lane_count() as u8);
        let shifted = |part: Value| {
            let before = std::mem::replace(&mut self.carried[position].latest, part);
            self.registers.builder.shuffle(before, part, [used - 1].into_iter().chain(all..))
        };
        Ok(current.into_iter().map(shifted).collect())
    }

    /// Gives the last lane of what a phi of `Kind::Previous` takes.
    pub fn last_lane(&mut self, part: Value) -> Value {
        let lane = self.registers.type_of(part).lane();
        let last = self.registers.lanes_in_part(lane.bits()) as u8 - 1;
        self.registers.builder.emit(Op::ExtractLane(last), lane, &[part])
    }
}
