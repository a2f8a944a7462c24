//! Reductions: phis that gather all the rounds' values with one operation, in an order that does not matter.
//!
//! Each lane gathers its own share, and the lanes are combined after the loop.

use super::Attempt;
use super::emitter::Emitter;
use super::graph::{Graph, Kind, NodeId, full_range};
use super::registers::{Parts, Registers, integer};
use sancc_ir::{BinaryOp, Op, Predicate, Type, Value};
use sancc_options::Liberties;

const UNKNOWN: &str = "a value that is carried from round to round is no reduction";

#[derive(Clone, Copy, PartialEq)]
pub enum Combination {
    Binary(BinaryOp),
    Extreme {
        is_maximum: bool,
        is_signed: bool,
    },
    /// It takes this uniform value for good if any round says so.
    Latch(NodeId),
}

/// What one instruction sums across neighbouring lanes.
#[derive(Clone, Copy)]
pub enum Addends {
    /// The distance between two bytes.
    Distances(NodeId, NodeId),
    /// The product of two signed 16-bit numbers.
    Products(NodeId, NodeId),
}

pub struct Reduction {
    pub phi: Value,
    pub accumulator: NodeId,
    pub next: NodeId,
    pub combination: Combination,
    pub addends: Option<Addends>,
}

/// Which nodes are computed from this one.
pub fn dependents(graph: &Graph, source: NodeId) -> Vec<bool> {
    let mut depends = Vec::new();
    for id in graph.ids() {
        depends.push(id == source || graph[id].operands.iter().any(|operand| depends[operand.0]));
    }
    depends
}

impl Reduction {
    pub fn new(graph: &mut Graph, phi: Value, accumulator: NodeId, next: NodeId) -> Attempt<Self> {
        let (depends, mut combination) = (dependents(graph, accumulator), None);
        let (mut pending, mut seen) = (vec![next], vec![accumulator]);
        while let Some(id) = pending.pop() {
            if seen.contains(&id) {
                continue;
            }
            seen.push(id);
            let own = link(graph, id, &depends)?;
            if own.is_some_and(|own| *combination.get_or_insert(own) != own) {
                return Err(UNKNOWN);
            }
            pending.extend(graph[id].operands.iter().filter(|operand| depends[operand.0]));
        }
        let combination = combination.filter(|_| graph[next].ty != Type::I1).ok_or(UNKNOWN)?;
        let addends = graph.abilities.has_instructions.then(|| addends(graph, accumulator, next)).flatten();
        Ok(Self { phi, accumulator, next, combination, addends })
    }

    pub fn roots(&self) -> [NodeId; 2] {
        match self.addends {
            Some(Addends::Distances(left, right) | Addends::Products(left, right)) => [left, right],
            None => [self.next; 2],
        }
    }

    /// The narrowest lanes that it needs to fill a register with.
    pub fn packed_width(&self) -> Option<u32> {
        self.addends.map(|addends| if matches!(addends, Addends::Distances(..)) { 8 } else { 16 })
    }
}

/// How a node of the chain combines. A choice between two of its values does not.
fn link(graph: &Graph, id: NodeId, depends: &[bool]) -> Attempt<Option<Combination>> {
    use BinaryOp::*;
    let node = &graph[id];
    let leading: Vec<bool> = node.operands.iter().map(|operand| depends[operand.0]).collect();
    let is_uniform = |index: usize| matches!(graph[node.operands[index]].kind, Kind::Constant(_) | Kind::Uniform(_));
    let exact_floats =
        "floating-point operations must stay in order, unless -ffast-math or -fassociative-math allows more";
    Ok(Some(match (&node.kind, &leading[..]) {
        (Kind::Operation(Op::Select), [false, true, true]) => return Ok(None),
        (Kind::Operation(Op::Select), [false, false, true]) if is_uniform(1) && node.ty.is_integer() => {
            Combination::Latch(node.operands[1])
        }
        (Kind::Operation(Op::Select), [false, true, false]) if is_uniform(2) && node.ty.is_integer() => {
            Combination::Latch(node.operands[2])
        }
        (Kind::Operation(Op::Binary(FloatAdd | FloatSubtract | FloatMultiply)), _)
            if !node.liberties.contains(Liberties::REORDERING) =>
        {
            return Err(exact_floats);
        }
        (Kind::Operation(Op::Binary(Subtract)), [true, false]) => Combination::Binary(Add),
        (Kind::Operation(Op::Binary(FloatSubtract)), [true, false]) => Combination::Binary(FloatAdd),
        (&Kind::Operation(Op::Binary(op)), [true, false] | [false, true]) if op.is_commutative() => {
            Combination::Binary(op)
        }
        (Kind::Extreme { .. }, _)
            if node.ty.is_float() && !node.liberties.contains(Liberties::NANS | Liberties::SIGNED_ZEROS) =>
        {
            return Err("a floating-point minimum or maximum depends on the order, unless -ffast-math allows more");
        }
        (&Kind::Extreme { is_maximum, is_signed }, [true, false] | [false, true]) => {
            Combination::Extreme { is_maximum, is_signed }
        }
        _ => return Err(UNKNOWN),
    }))
}

fn addends(graph: &mut Graph, accumulator: NodeId, next: NodeId) -> Option<Addends> {
    let (left, right) = graph.as_binary(next, BinaryOp::Add)?;
    let mut term = [(left, right), (right, left)].into_iter().find(|pair| pair.0 == accumulator)?.1;
    let ty = graph[next].ty;
    while let Some((_, narrow)) =
        graph.as_cast(term).filter(|cast| graph[cast.1].ty.is_integer() && graph.range(cast.1) == graph.range(term))
    {
        term = narrow;
    }
    let both_within = |graph: &Graph, pair: &(NodeId, NodeId), bits: u32, is_signed: bool| {
        graph[pair.0].ty.bits() >= bits && [pair.0, pair.1].iter().all(|&each| graph.is_within(each, bits, is_signed))
    };
    let difference = (graph[term].kind == Kind::Absolute)
        .then(|| graph.as_binary(graph[term].operands[0], BinaryOp::Subtract))
        .flatten();
    let [zero, one] = [0, 1].map(|number| graph.constant(graph[term].ty, number));
    let bytes = difference
        .filter(|_| graph[term].ty.bits() > 8)
        .into_iter()
        .chain([(term, zero)])
        .find(|pair| both_within(graph, pair, 8, false));
    let products = graph.as_binary(term, BinaryOp::Multiply).filter(|_| graph[term].ty == ty);
    let words = products.into_iter().chain([(term, one)]).find(|pair| both_within(graph, pair, 16, true));
    // A mask that is widened to its sum's width costs no more than it would to narrow.
    let is_of_narrow_data = |bits: u32| {
        graph
            .ids()
            .all(|id| !matches!(graph[id].kind, Kind::Load(_) | Kind::Field { .. }) || graph[id].ty.bits() <= bits)
    };
    match (bytes, words) {
        _ if ty.bits() < 32 => None,
        (Some((left, right)), _) if is_of_narrow_data(8) => Some(Addends::Distances(left, right)),
        (_, Some((left, right))) if ty == Type::I32 && is_of_narrow_data(16) => Some(Addends::Products(left, right)),
        _ => None,
    }
}

impl Emitter<'_, '_> {
    /// The accumulator before any round, given the value that the phi has then.
    pub fn start_reduction(&mut self, reduction: &Reduction, start: Value) -> Attempt<Parts> {
        let lane = self.graph[reduction.accumulator].ty;
        if let Some(bits) = reduction.packed_width() {
            if self.registers.count * bits < 128 {
                return Err("it has too few rounds");
            }
            let ty = integer(if bits == 8 { 64 } else { 32 }).resized(self.registers.part_type(integer(bits)).bits());
            return Ok(Parts::from_elem(self.registers.constant(ty, 0), self.registers.part_count(bits) as usize));
        }
        let ty = self.registers.part_type(lane);
        let neutral = match reduction.combination {
            Combination::Binary(BinaryOp::Multiply) => 1,
            Combination::Binary(BinaryOp::And) => -1,
            Combination::Binary(BinaryOp::FloatAdd) => 1 << (lane.bits() - 1),
            Combination::Binary(BinaryOp::FloatMultiply) if lane == Type::F32 => 1f32.to_bits().into(),
            Combination::Binary(BinaryOp::FloatMultiply) => 1f64.to_bits().into(),
            Combination::Binary(_) => 0,
            _ => {
                let scalar = self.scalar(start, lane);
                return Ok(Parts::from_elem(
                    self.registers.splat(ty, scalar),
                    self.registers.part_count(lane.bits()) as usize,
                ));
            }
        };
        Ok(Parts::from_elem(self.registers.constant(ty, neutral), self.registers.part_count(lane.bits()) as usize))
    }

    pub fn continue_reduction(&mut self, reduction: &Reduction, so_far: Parts) -> Attempt<Parts> {
        let Some(bits) = reduction.packed_width() else {
            self.made.insert((reduction.accumulator, self.graph[reduction.accumulator].ty.bits()), so_far);
            return self.whole(reduction.next);
        };
        let [left, right] = reduction.roots();
        let (left, right) = (self.at(left, bits)?, self.at(right, bits)?);
        let add = |(index, total): (usize, Value)| {
            let (stem, ty) = (if bits == 8 { "sad_epu8" } else { "madd_epi16" }, self.registers.type_of(total));
            let sums = self.registers.instruction(stem, ty, &[left[index], right[index]])?;
            Ok(self.registers.builder.binary(BinaryOp::Add, total, sums))
        };
        so_far.into_iter().enumerate().map(add).collect()
    }

    /// Gives the phi's value after all the rounds that these accumulators have seen.
    pub fn finish_reduction(&mut self, reduction: &Reduction, parts: &[Value], start: Value) -> Attempt<Value> {
        let (own, lane) = (self.graph[reduction.accumulator].ty, self.registers.type_of(parts[0]).lane());
        let latched = match reduction.combination {
            Combination::Latch(value) => Some(self.whole(value)?[0]),
            _ => None,
        };
        let registers = &mut self.registers;
        let combine = |registers: &mut Registers, left: Value, right: Value| match reduction.combination {
            Combination::Binary(BinaryOp::Multiply) if lane == Type::I64 => registers.long_product(left, right),
            Combination::Binary(op) => Ok(registers.builder.binary(op, left, right)),
            Combination::Extreme { is_maximum, is_signed } => {
                registers.extreme(is_maximum, full_range(lane.bits(), is_signed), left, right)
            }
            Combination::Latch(_) => {
                let latched = registers.builder.vector_part(latched.unwrap_or(left), 0, registers.type_of(left).size());
                let is_set = registers.compare(Predicate::Equal, left, latched);
                registers.blend(is_set, left, right)
            }
        };
        let mut total = parts[1..].iter().try_fold(parts[0], |total, &part| combine(registers, total, part))?;
        if registers.type_of(total).bits() > 128 {
            let [low, high] = registers.builder.halves(total);
            total = combine(registers, low, high)?;
        }
        let used = if reduction.addends.is_some() { 128 } else { (registers.count * lane.bits()).min(128) };
        for bits in [64, 32, 16, 8].into_iter().filter(|&bits| bits < used && bits >= lane.bits()) {
            let words = registers.viewed(total, Type::I32);
            let upper = match bits {
                32.. => registers.builder.shuffle(words, words, (0..).map(|word| word | (bits / 32) as u8)),
                _ => registers.shifted(BinaryOp::LogicalShiftRight, words, bits),
            };
            let upper = registers.viewed(upper, lane);
            total = combine(registers, total, upper)?;
        }
        let builder = &mut *registers.builder;
        let gathered = builder.emit(Op::ExtractLane(0), lane, &[total]);
        let gathered = if lane == own { gathered } else { builder.resize(gathered, own, false) };
        Ok(match reduction.combination {
            Combination::Binary(op) => builder.binary(op, gathered, start),
            _ => gathered,
        })
    }
}
