//! The work of one lane, as nodes that know the range of their values. Equal nodes are one.

use super::Abilities;
use crate::analysis::{Sum, known_bits};
use rustc_hash::FxHashMap;
use sancc_ir::{Access, BinaryOp, CastOp, Function, LocationId, Op, Type, Value};
use sancc_options::Liberties;
use smallvec::SmallVec;
use std::ops::Index;

/// Operands come before their users.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(u64),
    /// The same in every lane.
    Uniform(Value),
    /// One value for each lane.
    Scalars(Vec<Value>),
    /// A start and a step.
    Counter(Sum, Sum),
    /// One of `Graph::locations`. An operand is the mask of the lanes to load.
    Load(usize),
    /// The element at this offset in each of the records at one of `Graph::locations`, all of whose bytes may be read.
    Field {
        records: usize,
        offset: u32,
    },
    /// A phi whose vector is kept from round to round.
    Accumulator(Value),
    /// A phi that holds what `Graph::previous` names, a round later.
    Previous(Value),
    Operation(Op),
    /// Of floats, it is the second operand unless the first is strictly beyond that.
    Extreme {
        is_maximum: bool,
        is_signed: bool,
    },
    Absolute,
    /// The signed operand, limited to the range of a narrower integer.
    Saturated {
        bits: u32,
        is_signed: bool,
    },
    /// An instruction on lanes of this width, whose operands fit them.
    Instruction(&'static str, u32),
    /// With the instruction's rounding mode.
    Round(u8),
    FusedMultiplyAdd,
}

/// The least and the greatest number that an integer's bits stand for. They fit its type with a sign or without.
pub type Range = (i128, i128);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    /// A pointer is an `i64`, and a mask an `i1`.
    pub ty: Type,
    pub operands: SmallVec<[NodeId; 3]>,
    pub liberties: Liberties,
}

/// Where the lanes of a load or a store are.
#[derive(Clone)]
pub struct Location {
    pub start: Sum,
    /// From one lane to the next.
    pub step: i64,
    pub access: Access,
    pub source: LocationId,
}

pub struct Graph {
    pub(super) abilities: Abilities,
    nodes: Vec<(Node, Range)>,
    known: FxHashMap<Node, NodeId>,
    pub locations: Vec<Location>,
    pub previous: Vec<(Value, NodeId)>,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0].0
    }
}

pub fn full_range(bits: u32, is_signed: bool) -> Range {
    if is_signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
}

pub fn fits(range: Range, bits: u32, is_signed: bool) -> bool {
    let (lowest, highest) = full_range(bits, is_signed);
    lowest <= range.0 && range.1 <= highest
}

pub fn union(left: Range, right: Range) -> Range {
    (left.0.min(right.0), left.1.max(right.1))
}

/// The type of the lane that holds a value of this one.
pub fn lane_of(ty: Type) -> Option<Type> {
    match ty {
        Type::Pointer => Some(Type::I64),
        _ => ((ty.is_integer() || ty.is_float()) && ty.bits() <= 64).then_some(ty),
    }
}

impl Graph {
    pub(super) fn new(abilities: Abilities) -> Self {
        Self { abilities, nodes: Vec::new(), known: FxHashMap::default(), locations: Vec::new(), previous: Vec::new() }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    pub fn range(&self, id: NodeId) -> Range {
        self.nodes[id.0].1
    }

    /// The range, for an operation that takes the bits to have a sign or not.
    pub fn range_as(&self, id: NodeId, is_signed: bool) -> Range {
        let (range, bits) = (self.range(id), self[id].ty.bits());
        match self[id].kind {
            _ if fits(range, bits, is_signed) => range,
            Kind::Constant(number) => (number.into(), number.into()),
            _ => full_range(bits, is_signed),
        }
    }

    pub fn is_within(&self, id: NodeId, bits: u32, is_signed: bool) -> bool {
        fits(self.range(id), bits, is_signed)
    }

    pub fn number(&self, id: NodeId, is_signed: bool) -> Option<i128> {
        matches!(self[id].kind, Kind::Constant(_)).then(|| self.range_as(id, is_signed).0)
    }

    pub fn operands_if(&self, id: NodeId, op: Op) -> Option<&[NodeId]> {
        (self[id].kind == Kind::Operation(op)).then_some(&self[id].operands)
    }

    pub fn as_binary(&self, id: NodeId, op: BinaryOp) -> Option<(NodeId, NodeId)> {
        self.operands_if(id, Op::Binary(op)).map(|operands| (operands[0], operands[1]))
    }

    pub fn as_cast(&self, id: NodeId) -> Option<(CastOp, NodeId)> {
        let Kind::Operation(Op::Cast(op)) = self[id].kind else { return None };
        Some((op, self[id].operands[0]))
    }

    /// Adds a node as it is. A range that does not fit the type is taken to wrap.
    pub fn add_node(&mut self, node: Node, range: Option<Range>) -> NodeId {
        let bits = node.ty.bits();
        let range =
            range.or_else(|| self.range_of(&node)).filter(|&range| fits(range, bits, true) || fits(range, bits, false));
        let range =
            range.filter(|_| bits > 1 || matches!(node.kind, Kind::Constant(_))).unwrap_or(full_range(bits, true));
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push((node.clone(), range));
            NodeId(self.nodes.len() - 1)
        })
    }

    pub fn add(&mut self, kind: Kind, ty: Type, operands: &[NodeId], range: Option<Range>) -> NodeId {
        self.add_node(Node { kind, ty, operands: operands.into(), liberties: Liberties::empty() }, range)
    }

    pub fn constant(&mut self, ty: Type, number: i128) -> NodeId {
        let bits = number as u128 & ty.mask();
        self.add(Kind::Constant(bits as u64), ty, &[], Some((ty.signed(bits), ty.signed(bits))))
    }

    pub fn uniform(&mut self, function: &Function, value: Value) -> Option<NodeId> {
        let ty = lane_of(function[value].ty)?;
        let range = match (function.constant_bits(value), function[value].op) {
            (Some(bits), _) => return Some(self.constant(ty, bits as i128)),
            (_, Op::Cast(CastOp::SignExtend)) => full_range(function[function[value].operands[0]].ty.bits(), true),
            _ => (0, known_bits(function, value).maximum(ty) as i128),
        };
        Some(self.add(
            Kind::Uniform(value),
            ty,
            &[],
            Some(range).filter(|&range| range != full_range(ty.bits(), false)),
        ))
    }

    pub fn load(&mut self, ty: Type, location: Location, mask: Option<NodeId>) -> NodeId {
        self.locations.push(location);
        self.add(Kind::Load(self.locations.len() - 1), ty, mask.as_slice(), None)
    }

    fn range_of(&self, node: &Node) -> Option<Range> {
        let Kind::Operation(op) = node.kind else { return None };
        let range = |index: usize| self.range(node.operands[index]);
        let count = || self.number(node.operands[1], false).filter(|&count| count < node.ty.bits().into());
        let is_natural = |index: usize| range(index).0 >= 0;
        Some(match op {
            _ if !node.ty.is_integer() => return None,
            Op::Select => union(range(1), range(2)),
            Op::Cast(CastOp::Truncate) => range(0),
            Op::Cast(op @ (CastOp::ZeroExtend | CastOp::SignExtend)) => {
                self.range_as(node.operands[0], op == CastOp::SignExtend)
            }
            Op::Binary(BinaryOp::Add) => (range(0).0 + range(1).0, range(0).1 + range(1).1),
            Op::Binary(BinaryOp::Subtract) => (range(0).0 - range(1).1, range(0).1 - range(1).0),
            Op::Binary(BinaryOp::Multiply) => {
                let ((a, b), (c, d)) = (range(0), range(1));
                let products = [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
                products.into_iter().map(|product| (product, product)).reduce(union)?
            }
            Op::Binary(BinaryOp::ShiftLeft) => (range(0).0 << count()?, range(0).1 << count()?),
            Op::Binary(op @ (BinaryOp::LogicalShiftRight | BinaryOp::ArithmeticShiftRight)) => {
                let (lowest, highest) = self.range_as(node.operands[0], op == BinaryOp::ArithmeticShiftRight);
                count().map_or((lowest.min(0), highest.max(0)), |count| (lowest >> count, highest >> count))
            }
            Op::Binary(BinaryOp::And) if is_natural(0) || is_natural(1) => {
                (0, (0..2).filter(|&index| is_natural(index)).map(|index| range(index).1).min()?)
            }
            Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => {
                let (lowest, highest) = union(range(0), range(1));
                let power = (highest.max(!lowest).max(0) as u128 + 1).next_power_of_two() as i128;
                (if lowest < 0 { -power } else { 0 }, power - 1)
            }
            _ => return None,
        })
    }
}
