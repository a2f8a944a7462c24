//! Chooses how wide each node's lanes are. C promotes bytes to `int`, where most of their arithmetic fits 16 bits.
//!
//! A node may be narrower than its type if its users want only its low bits, or if its range fits. In the second case its
//! lanes can be extended to the true value. Beyond that it is as wide as its operands, which saves converting them.

use super::graph::{Graph, Kind, NodeId, Range, fits, union};
use sancc_ir::{BinaryOp, CastOp, Op, Type};

const WIDTHS: [u32; 4] = [8, 16, 32, 64];

pub struct Widths {
    /// 0 for a node that is made afresh at whatever width is asked for, or that is not needed.
    lanes: Vec<u32>,
    /// Whether all of the lanes' bits are right.
    is_whole: Vec<bool>,
}

pub fn narrowest(range: Range) -> u32 {
    WIDTHS.into_iter().find(|&bits| fits(range, bits, true) || fits(range, bits, false)).unwrap_or(64)
}

impl Graph {
    /// The range of both of a comparison's operands. A test for equality has no sign, and takes the one that suits.
    pub fn compared_range(&self, id: NodeId, is_signed: Option<bool>) -> Range {
        let both = |is_signed: bool| {
            union(self.range_as(self[id].operands[0], is_signed), self.range_as(self[id].operands[1], is_signed))
        };
        is_signed.map_or_else(|| std::cmp::min_by_key(both(true), both(false), |&range| narrowest(range)), both)
    }

    fn right_shift(&self, id: NodeId) -> Option<(Range, u32)> {
        let Kind::Operation(Op::Binary(op @ (BinaryOp::LogicalShiftRight | BinaryOp::ArithmeticShiftRight))) =
            self[id].kind
        else {
            return None;
        };
        let count = self.number(self[id].operands[1], false)?.min(64) as u32;
        Some((self.range_as(self[id].operands[0], op == BinaryOp::ArithmeticShiftRight), count))
    }

    /// For an operation whose low bits follow from its operands' low bits: the narrowest lanes that it has an instruction for.
    fn least_width_if_modular(&self, id: NodeId) -> Option<u32> {
        match self[id].kind {
            _ if !self[id].ty.is_integer() => None,
            Kind::Operation(Op::Binary(BinaryOp::Multiply)) => Some(16),
            Kind::Operation(Op::Binary(BinaryOp::ShiftLeft)) => self.number(self[id].operands[1], false).map(|_| 16),
            Kind::Operation(Op::Binary(op)) if !op.is_shift() => Some(8),
            Kind::Operation(Op::Select | Op::Cast(CastOp::Truncate | CastOp::ZeroExtend | CastOp::SignExtend)) => {
                Some(8)
            }
            _ => None,
        }
    }

    /// How many of its operands' bits a node wants, when so many of its own are wanted.
    fn width_to_compute(&self, id: NodeId, wanted: u32) -> u32 {
        match (self.least_width_if_modular(id), self.right_shift(id)) {
            (Some(least), _) => wanted.max(least),
            (_, Some((_, count))) => (wanted + count).next_power_of_two().clamp(16, self[id].ty.bits()),
            _ => 64,
        }
    }
}

impl Widths {
    /// All the bits of the roots are wanted.
    pub fn new(graph: &Graph, roots: impl IntoIterator<Item = NodeId>) -> Self {
        let all_of = |id: NodeId| if graph[id].ty == Type::I1 { 64 } else { graph[id].ty.bits() };
        let mut wanted: Vec<u32> = graph.ids().map(|_| 0).collect();
        roots
            .into_iter()
            .chain(graph.previous.iter().map(|entry| entry.1))
            .for_each(|root| wanted[root.0] = all_of(root));
        for id in graph.ids().rev() {
            let width = graph.width_to_compute(id, wanted[id.0]);
            for &operand in graph[id].operands.iter().filter(|_| wanted[id.0] > 0).collect::<Vec<_>>() {
                let own = if graph[operand].ty == Type::I1 { 64 } else { width.min(all_of(operand)) };
                wanted[operand.0] = wanted[operand.0].max(own);
            }
        }
        let mut widths = Self { lanes: vec![0; wanted.len()], is_whole: vec![true; wanted.len()] };
        for id in graph.ids().filter(|id| wanted[id.0] > 0) {
            widths.lanes[id.0] = widths.choose(graph, id, graph.width_to_compute(id, wanted[id.0]));
            if let Some((range, _)) = graph.right_shift(id) {
                widths.is_whole[id.0] = narrowest(range) <= widths.lanes[id.0];
            }
        }
        widths
    }

    fn choose(&self, graph: &Graph, id: NodeId, most: u32) -> u32 {
        let node = &graph[id];
        let is_data = |operand: &&NodeId| graph[**operand].ty != Type::I1;
        let widest = |operands: &mut dyn Iterator<Item = &NodeId>| {
            operands.map(|operand| self.lanes[operand.0]).max().unwrap_or(0)
        };
        let given = widest(&mut node.operands.iter().filter(is_data));
        // A mask's lanes count only where there are no others.
        let given = if given == 0 {
            widest(&mut node.operands.iter()).min(node.ty.bits().max(if node.ty == Type::I1 { 64 } else { 0 }))
        } else {
            given
        };
        match node.kind {
            Kind::Constant(_) | Kind::Uniform(_) | Kind::Scalars(_) | Kind::Counter(..) => 0,
            Kind::Operation(Op::FloatCompare(_)) => graph[node.operands[0]].ty.bits(),
            Kind::Operation(Op::Compare(predicate)) => {
                let is_signed = (!predicate.is_equality()).then(|| predicate.is_signed());
                narrowest(graph.compared_range(id, is_signed)).max(given).min(graph[node.operands[0]].ty.bits())
            }
            _ if node.ty == Type::I1 => given.max(8),
            _ if node.ty.is_float() => node.ty.bits(),
            Kind::Extreme { is_signed, .. } => narrowest(graph.compared_range(id, Some(is_signed))).max(given),
            Kind::Absolute => {
                let range = graph.range_as(node.operands[0], true);
                WIDTHS.into_iter().find(|&bits| bits >= given && fits(range, bits, true)).unwrap_or(64)
            }
            Kind::Saturated { bits, .. } | Kind::Instruction(_, bits) => bits,
            _ => match (graph.least_width_if_modular(id), graph.right_shift(id)) {
                (Some(least), _) => narrowest(graph.range(id)).max(given).min(most).max(least),
                (_, Some((range, _))) => narrowest(range).max(given).min(most).max(16),
                _ => node.ty.bits(),
            },
        }
    }

    /// The width that the node is computed at, unless any will do.
    pub fn of(&self, id: NodeId) -> Option<u32> {
        Some(self.lanes[id.0]).filter(|&bits| bits > 0)
    }

    /// The range of the numbers in its lanes, if those are the node's true values.
    pub fn exact_range(&self, graph: &Graph, id: NodeId) -> Option<Range> {
        Some(graph.range(id)).filter(|&range| self.is_whole[id.0] && narrowest(range) <= self.lanes[id.0])
    }

    pub fn all(&self) -> impl Iterator<Item = u32> {
        self.lanes.iter().copied().filter(|&bits| bits > 0)
    }
}
