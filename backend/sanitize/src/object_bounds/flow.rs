//! Which pointers carry bounds: those that come from a known object or member, and lead to an access that may stray.

use super::objects::{describe, is_object, touched_by};
use crate::library_spans::Spans;
use rustc_hash::FxHashMap;
use sancc_ir::{
    Attribute, BinaryOp, CastOp, EntityVec, Function, Intrinsic, Module, Op, Passing, SymbolId, Symbols, Type, Value,
};
use sancc_passes::analysis::size_of_object;

/// Later parameters get no bounds.
pub const MOST_PARAMETERS: usize = 8;

const FROM_OBJECT: u8 = 1;
const FROM_MEMBER: u8 = 2;
const NEEDED: u8 = 4;

/// A value has two nodes: one for itself, and if it is the slot of a pointer variable, one for what that holds.
type Node = u32;

/// From, to, and which of the first's origins the second has.
type Edge = (Node, Node, u8);

pub struct Flow {
    first_node: FxHashMap<SymbolId, Node>,
    /// The nodes of each function's parameters.
    parameters: FxHashMap<SymbolId, Vec<Node>>,
    marks: Vec<u8>,
}

/// The slots that are only ever loaded and stored whole, as this type.
fn plain_variables(function: &Function, ty: Type, symbols: &Symbols) -> EntityVec<Value, bool> {
    // After a `longjmp`, a pointer and its bounds could be of different times.
    let is_safe = !function.calls_returns_twice(symbols);
    let is_candidate = |op: Op| matches!(op, Op::Slot(slot) if is_safe && function.slots[slot].size == 8);
    let mut is_plain: EntityVec<Value, bool> = function.values.iter().map(|(_, each)| is_candidate(each.op)).collect();
    for value in function.instructions() {
        let instruction = &function[value];
        let is_access = matches!(instruction.op, Op::Load(_) | Op::Store(_))
            && instruction.is_plain_access()
            && function.accessed_type(value) == ty;
        if !instruction.op.is_debug() && !instruction.op.is_lifetime_marker() {
            instruction.operands[usize::from(is_access)..].iter().for_each(|&operand| is_plain[operand] = false);
        }
    }
    is_plain
}

/// A function that moves a block may add the distance between the two to its pointers. These are the differences of pointers
/// in such a function.
fn distances(function: &Function, symbols: &Symbols) -> Option<EntityVec<Value, bool>> {
    let moves = |call: Value| function.callee(call).is_some_and(|id| ["realloc", "free"].contains(&&*symbols[id].name));
    function.instructions().find(|&value| moves(value))?;
    let (is_variable, mut is_distance) =
        (plain_variables(function, Type::I64, symbols), function.values.side_table(false));
    let is_address = |&operand: &Value| function[operand].op == Op::Cast(CastOp::PointerToInteger);
    // The second round is for a use that the source has before the assignment.
    for value in function.instructions().chain(function.instructions()) {
        let operands = &function[value].operands;
        match function[value].op {
            Op::Binary(BinaryOp::Subtract) if operands.iter().all(is_address) => is_distance[value] = true,
            Op::Store(_) if is_variable[operands[0]] => is_distance[operands[0]] |= is_distance[operands[1]],
            Op::Binary(_) | Op::Cast(_) | Op::Load(_) => {
                is_distance[value] |= operands.iter().any(|&it| is_distance[it])
            }
            _ => {}
        }
    }
    Some(is_distance)
}

impl Flow {
    pub fn new(module: &Module, spans: &Spans) -> Self {
        let symbols = &module.symbols;
        let is_checked =
            |function: &&Function| symbols.attributes(function.symbol).has(Attribute::SANITIZE_OBJECT_BOUNDS);
        let mut flow = Self { first_node: FxHashMap::default(), parameters: FxHashMap::default(), marks: Vec::new() };
        for function in module.functions.iter().filter(is_checked) {
            flow.first_node.insert(function.symbol, flow.marks.len() as Node);
            flow.marks.resize(flow.marks.len() + 2 * function.values.len(), 0);
            if symbols[function.symbol].is_emitted() && symbols[function.symbol].has_exact_definition() {
                let count = function.signature.parameters.len().min(MOST_PARAMETERS);
                let nodes = (0..count).map(|index| flow.node(function, function.parameter(index))).collect();
                flow.parameters.insert(function.symbol, nodes);
            }
        }
        let mut edges = Vec::new();
        module.functions.iter().filter(is_checked).for_each(|function| flow.add_edges(function, symbols, &mut edges));
        flow.spread(&mut edges);
        for function in module.functions.iter().filter(is_checked) {
            flow.mark_needs(function, symbols, spans);
        }
        edges.retain(|&(from, _, origins)| flow.marks[from as usize] & origins != 0);
        edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0, NEEDED));
        flow.spread(&mut edges);
        flow
    }

    fn node(&self, function: &Function, value: Value) -> Node {
        self.first_node[&function.symbol] + 2 * value.0
    }

    /// The nodes of the parameters that a call's arguments go to.
    fn receivers(&self, function: &Function, call: Value, symbols: &Symbols) -> Option<&[Node]> {
        let (callee, Op::Call(signature)) = (function.callee(call)?, function[call].op) else { return None };
        let (own, used) = (&symbols[callee].function()?.signature, &function.signatures[signature]);
        let is_plain = |index: usize| own.parameters[index].passing == used.parameters[index].passing;
        let nodes = self.parameters.get(&callee)?;
        (nodes.len() <= used.parameters.len().min(own.parameters.len()) && (0..nodes.len()).all(is_plain))
            .then_some(nodes)
    }

    fn add_edges(&mut self, function: &Function, symbols: &Symbols, edges: &mut Vec<Edge>) {
        const ANY: u8 = FROM_OBJECT | FROM_MEMBER;
        let (is_variable, is_distance) =
            (plain_variables(function, Type::Pointer, symbols), distances(function, symbols));
        let first = self.node(function, Value(0));
        let node = |value: Value| first + 2 * value.0;
        for value in function.values.keys().filter(|&value| function[value].ty == Type::Pointer) {
            if is_object(function, value, symbols) {
                self.marks[node(value) as usize] = FROM_OBJECT;
            }
        }
        for value in function.instructions() {
            let (instruction, own) = (&function[value], node(value));
            let operands = &instruction.operands[..];
            match instruction.op {
                Op::PointerAdd if is_distance.as_ref().is_some_and(|is_distance| is_distance[operands[1]]) => {}
                Op::PointerAdd => edges.push((node(operands[0]), own, ANY)),
                Op::Phi | Op::Select if instruction.ty == Type::Pointer => {
                    edges.extend(operands.iter().map(|&operand| (node(operand), own, ANY)))
                }
                Op::Intrinsic(Intrinsic::NarrowBounds) => {
                    self.marks[own as usize] = FROM_MEMBER;
                    edges.push((node(operands[0]), own, ANY));
                }
                Op::Intrinsic(Intrinsic::WidenBounds) => edges.push((node(operands[0]), own, FROM_OBJECT)),
                Op::Load(_) if is_variable[operands[0]] => edges.push((node(operands[0]) + 1, own, ANY)),
                Op::Store(_) if is_variable[operands[0]] => edges.push((node(operands[1]), node(operands[0]) + 1, ANY)),
                Op::Call(signature) => {
                    let receivers = self.receivers(function, value, symbols).unwrap_or_default().iter();
                    for ((&receiver, &argument), parameter) in
                        receivers.zip(&operands[1..]).zip(&function.signatures[signature].parameters)
                    {
                        if (parameter.ty, parameter.passing) == (Type::Pointer, Passing::Direct) {
                            edges.push((node(argument), receiver, ANY));
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn spread(&mut self, edges: &mut [Edge]) {
        edges.sort_unstable();
        let mut pending: Vec<Node> =
            edges.iter().map(|edge| edge.0).filter(|&from| self.marks[from as usize] != 0).collect();
        pending.dedup();
        while let Some(from) = pending.pop() {
            let own = edges[edges.partition_point(|edge| edge.0 < from)..].iter().take_while(|edge| edge.0 == from);
            for &(_, to, passed) in own {
                let new = self.marks[from as usize] & passed & !self.marks[to as usize];
                self.marks[to as usize] |= new;
                pending.extend((new != 0).then_some(to));
            }
        }
    }

    fn mark_needs(&mut self, function: &Function, symbols: &Symbols, spans: &Spans) {
        for value in function.instructions() {
            let touched = touched_by(function, value).into_iter();
            let doubtful = touched.filter(|&(address, size, _)| {
                let size = size.or_else(|| function.constant_bits(function.operand(value, 2)).map(|size| size as u64));
                !size.is_some_and(|size| self.is_surely_inside(function, address, size, symbols))
            });
            let handed = spans.row(function, value).map_or(&[][..], |_| &function[value].operands[1..]);
            for address in Vec::from_iter(doubtful.map(|touched| touched.0).chain(handed.iter().copied())) {
                let node = self.node(function, address) as usize;
                self.marks[node] |= if self.marks[node] == 0 { 0 } else { NEEDED };
            }
        }
    }

    /// Whether so many bytes lie within whatever bounds the address has.
    pub fn is_surely_inside(&self, function: &Function, address: Value, size: u64, symbols: &Symbols) -> bool {
        let (base, offset) = function.base_and_offset(address);
        let fits = |room: u64| u64::try_from(offset).is_ok_and(|offset| offset <= room && size <= room - offset);
        match function[base].op {
            _ if self.marks[self.node(function, base) as usize] == 0 => true,
            Op::Intrinsic(Intrinsic::NarrowBounds) => {
                let room = function.constant_bits(function.operand(base, 1)).unwrap_or(0) as u64;
                fits(room) && self.is_surely_inside(function, function.operand(base, 0), room, symbols)
            }
            _ => size_of_object(function, base, symbols).is_some_and(fits),
        }
    }

    fn is_carried(&self, node: Node) -> bool {
        self.marks[node as usize] & NEEDED != 0
    }

    /// For each value that the function has so far: whether it has bounds, and whether what it holds has.
    pub fn carried_in(&self, function: &Function) -> EntityVec<Value, [bool; 2]> {
        let first = self.node(function, Value(0));
        function.values.keys().map(|value| [0, 1].map(|part| self.is_carried(first + 2 * value.0 + part))).collect()
    }

    /// The positions of the arguments whose bounds the callee takes.
    pub fn wanted_by(&self, function: &Function, call: Value, symbols: &Symbols) -> Vec<usize> {
        let receivers = self.receivers(function, call, symbols).unwrap_or_default();
        (0..receivers.len()).filter(|&index| self.is_carried(receivers[index])).collect()
    }

    /// Each object that has bounds, with its function, and its description.
    pub fn objects(&self, module: &Module) -> Vec<((SymbolId, Value), String)> {
        let mut objects = Vec::new();
        for function in module.functions.iter().filter(|function| self.first_node.contains_key(&function.symbol)) {
            let carried = self.carried_in(function);
            for value in
                carried.keys().filter(|&value| carried[value][0] && is_object(function, value, &module.symbols))
            {
                objects.push(((function.symbol, value), describe(function, value, &module.symbols)));
            }
        }
        objects
    }
}
