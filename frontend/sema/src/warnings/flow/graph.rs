//! The control-flow graph of a function's typed tree: straight runs of events, and the edges between them.

use crate::{Attribute, BinaryOperator as Op, Builtin, Expr, ExprKind, Function, GlobalId, LabelId, LocalId};
use crate::{Loop, Sema, Statement, StatementKind, Switch};
use sancc_source::Location;
use smallvec::SmallVec;
use std::ops::Range;

pub(super) type NodeId = usize;
pub(super) const ENTRY: NodeId = 0;
/// Reached by `return`, and from the closing brace.
pub(super) const EXIT: NodeId = 1;

/// What kind of code starts here, for a message about code that cannot run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Code {
    Plain,
    Break,
    Return,
    /// The third part of a `for`.
    Step,
    /// It is customary for it to be unreachable.
    Excused,
}

#[derive(Clone, Copy)]
pub(super) enum Event {
    Code(Code, Location),
    /// A full expression starts, whose typed form has this location.
    Anchor(Location),
    /// From here on the local holds nothing.
    Declare(LocalId),
    /// `int x = x;`, with the place of the second `x`.
    InitializeWithItself(LocalId, Location),
    /// It is assigned to, or anything may be done with it.
    Set(LocalId),
    Read(LocalId, Location),
    /// A call that may return twice, after which any local may have been set.
    SetAll,
    Recurse,
    Fallthrough(Location),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Open,
    /// A constant condition bars it, but another configuration may not.
    Configured,
    Barred,
}

/// What chooses among a node's edges. Of two, the first is taken if the condition holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    None,
    Condition(Location),
    Switch,
}

pub(super) struct Node {
    events: Range<usize>,
    pub edges: SmallVec<[(NodeId, Way); 2]>,
    pub choice: Choice,
    /// The `case` or `default` that it starts with.
    pub case: Option<Location>,
    pub has_named_label: bool,
}

pub(super) struct Graph {
    pub nodes: Vec<Node>,
    events: Vec<Event>,
    /// The nodes in the order of the source.
    pub order: Vec<NodeId>,
    /// The one that runs into the closing brace.
    pub last: NodeId,
    /// Those that end in a call that does not return.
    pub dead_ends: Vec<NodeId>,
}

impl Graph {
    pub fn new<'a>(sema: &Sema<'_, 'a>, id: GlobalId, function: &Function<'a>) -> Self {
        let graph =
            Self { nodes: Vec::new(), events: Vec::new(), order: Vec::new(), last: ENTRY, dead_ends: Vec::new() };
        let mut builder = Builder {
            sema,
            id,
            graph,
            current: ENTRY,
            labels: function.labels.clone(),
            continues: Vec::new(),
            dispatch: None,
        };
        // Each label has a node, after the entry and the exit.
        (0..2 + function.labels.len()).for_each(|_| _ = builder.add_node());
        builder.enter(ENTRY);
        let start = builder.add_node();
        builder.flow_into(start);
        function.body.statements.iter().for_each(|statement| builder.statement(statement));
        builder.graph.last = builder.current;
        builder.flow_into(EXIT);
        builder.graph
    }

    pub fn events(&self, node: NodeId) -> &[Event] {
        &self.events[self.nodes[node].events.clone()]
    }

    pub fn successors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.nodes[node].edges.iter().filter(|edge| edge.1 == Way::Open).map(|edge| edge.0)
    }

    pub fn predecessors(&self) -> Vec<SmallVec<[NodeId; 2]>> {
        let mut lists = vec![SmallVec::new(); self.nodes.len()];
        (0..self.nodes.len()).for_each(|from| self.successors(from).for_each(|to| lists[to].push(from)));
        lists
    }

    /// Marks all that can be reached from `start` along the edges that `follows` allows, given their node.
    pub fn flood(&self, start: NodeId, reached: &mut [bool], follows: impl Fn(NodeId, Way) -> bool) {
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                pending.extend(self.nodes[node].edges.iter().filter(|edge| follows(node, edge.1)).map(|edge| edge.0));
            }
        }
    }

    pub fn reached(&self, follows: impl Fn(NodeId, Way) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        self.flood(ENTRY, &mut reached, follows);
        reached
    }
}

/// The location of the leftmost operand, which is as near to the first token as the typed tree tells.
fn start_of(mut value: &Expr) -> Location {
    loop {
        value = match value.kind {
            ExprKind::Binary(_, first, _)
            | ExprKind::Assign(first, _)
            | ExprKind::Member(first, _)
            | ExprKind::Load(first)
            | ExprKind::Conditional([first, ..])
            | ExprKind::PointerAdd { pointer: first, .. }
            | ExprKind::Convert { operand: first, is_implicit: true } => first,
            ExprKind::Dereference(pointer) if pointer.location <= value.location => pointer,
            _ => return value.location,
        }
    }
}

struct Builder<'b, 's, 'a> {
    sema: &'b Sema<'s, 'a>,
    id: GlobalId,
    graph: Graph,
    current: NodeId,
    labels: Range<u32>,
    /// The targets of `continue` in the loops that are open.
    continues: Vec<LabelId>,
    dispatch: Option<NodeId>,
}

impl<'a> Builder<'_, '_, 'a> {
    fn add_node(&mut self) -> NodeId {
        self.graph.nodes.push(Node {
            events: 0..0,
            edges: SmallVec::new(),
            choice: Choice::None,
            case: None,
            has_named_label: false,
        });
        self.graph.nodes.len() - 1
    }

    fn node_of(&self, label: LabelId) -> NodeId {
        2 + (label.0 - self.labels.start) as usize
    }

    fn enter(&mut self, node: NodeId) {
        self.graph.nodes[node].events = self.graph.events.len()..self.graph.events.len();
        self.graph.order.push(node);
        self.current = node;
    }

    fn add_edge(&mut self, to: NodeId, way: Way) {
        self.graph.nodes[self.current].edges.push((to, way));
    }

    fn flow_into(&mut self, node: NodeId) {
        self.add_edge(node, Way::Open);
        self.enter(node);
    }

    /// What follows has no way in, unless a label gives it one.
    fn stop(&mut self) {
        let next = self.add_node();
        self.enter(next);
    }

    fn jump(&mut self, to: NodeId) {
        self.add_edge(to, Way::Open);
        self.stop();
    }

    fn event(&mut self, event: Event) {
        self.graph.events.push(event);
        self.graph.nodes[self.current].events.end = self.graph.events.len();
    }

    /// Evaluates a condition, and goes on at the first target if it holds.
    fn branch(&mut self, value: &Expr<'a>, targets: [NodeId; 2]) {
        self.branch_within(value, start_of(value), targets, None);
    }

    /// `value` ends a condition that starts at `start`, and that is known to be `outcome`, if it is known.
    fn branch_within(&mut self, value: &Expr<'a>, start: Location, targets: [NodeId; 2], outcome: Option<bool>) {
        if let ExprKind::Binary(operator @ (Op::LogicalAnd | Op::LogicalOr), left, right) = value.kind {
            let middle = self.add_node();
            let own = if operator == Op::LogicalAnd { [middle, targets[1]] } else { [targets[0], middle] };
            self.branch_within(left, start, own, None);
            self.enter(middle);
            self.event(Event::Code(Code::Plain, start_of(right)));
            return self.branch_within(
                right,
                start,
                targets,
                self.sema.inspection.decided.get(&value.location).copied(),
            );
        }
        self.expression(value);
        let truth = self.sema.known_truth(value).or(outcome);
        let is_configured = self.sema.inspection.configured.contains(&value.location);
        let closed = if is_configured { Way::Configured } else { Way::Barred };
        self.graph.nodes[self.current].choice = Choice::Condition(start);
        for (target, needed) in targets.into_iter().zip([true, false]) {
            self.add_edge(target, if truth == Some(!needed) { closed } else { Way::Open });
        }
    }

    fn read(&mut self, place: &Expr<'a>) {
        match place.kind {
            ExprKind::Local(id) => self.event(Event::Read(id, place.location)),
            _ => self.expression(place),
        }
    }

    /// An operand that is only cast, to `void` or on the way to a pointer to `const`, neither reads nor sets a local.
    fn is_ignored(&self, mut value: &Expr<'a>, is_address: bool) -> bool {
        let types = &self.sema.unit.types;
        while let ExprKind::Convert { operand, .. } = value.kind
            && types.size(operand.ty) == types.size(value.ty)
        {
            value = operand;
        }
        match value.kind {
            ExprKind::Load(place) if !is_address => matches!(place.kind, ExprKind::Local(_)),
            ExprKind::Address(place) if is_address => matches!(place.kind, ExprKind::Local(_)),
            _ => false,
        }
    }

    fn expression(&mut self, value: &Expr<'a>) {
        let (unit, types) = (&self.sema.unit, &self.sema.unit.types);
        match value.kind {
            ExprKind::Integer(_)
            | ExprKind::Global(_)
            | ExprKind::Builtin(Builtin::IsConstant | Builtin::ObjectSize(_), _) => {}
            ExprKind::Local(id) => self.event(Event::Set(id)),
            ExprKind::Load(place) => self.read(place),
            ExprKind::Convert { operand, .. } if types.is_void(value.ty) && self.is_ignored(operand, false) => {}
            ExprKind::Assign(target, source) => [source, target].into_iter().for_each(|it| self.expression(it)),
            ExprKind::Modify(modify) => {
                modify.operand.into_iter().for_each(|operand| self.expression(operand));
                self.read(&modify.target);
            }
            ExprKind::Binary(Op::LogicalAnd | Op::LogicalOr, ..) => {
                let end = self.add_node();
                self.branch(value, [end; 2]);
                self.enter(end);
            }
            ExprKind::Conditional([condition, then, otherwise]) => {
                let [first, second, end] = [(); 3].map(|()| self.add_node());
                self.branch(condition, [first, second]);
                for (node, arm) in [(first, then), (second, otherwise)] {
                    self.enter(node);
                    self.event(Event::Code(Code::Plain, start_of(arm)));
                    self.expression(arm);
                    self.add_edge(end, Way::Open);
                }
                self.enter(end);
            }
            ExprKind::Statements(block, last) => {
                block.statements.iter().for_each(|statement| self.statement(statement));
                last.into_iter().for_each(|last| self.full_expression(last));
            }
            ExprKind::Call([callee, arguments @ ..]) => {
                self.expression(callee);
                for argument in arguments {
                    let is_read_only = types.pointee(argument.ty).is_some_and(|it| it.has(crate::Qualifiers::CONST));
                    if !(is_read_only && self.is_ignored(argument, true)) {
                        self.expression(argument);
                    }
                }
                let has = |flag: Attribute| callee.addressed_global().is_some_and(|id| unit[id].attributes.has(flag));
                if has(Attribute::RETURNS_TWICE) {
                    self.event(Event::SetAll);
                } else if callee.addressed_global() == Some(self.id) {
                    self.event(Event::Recurse);
                }
                if self.never_returns(callee) {
                    self.dead_end();
                }
            }
            _ => {
                value.operands().into_iter().for_each(|operand| self.expression(operand));
                match value.kind {
                    ExprKind::Builtin(Builtin::Unreachable | Builtin::Trap | Builtin::LongJump, _) => self.dead_end(),
                    ExprKind::Builtin(Builtin::SetJump, _) => self.event(Event::SetAll),
                    _ => {}
                }
            }
        }
    }

    fn never_returns(&self, callee: &Expr<'a>) -> bool {
        let (unit, types) = (&self.sema.unit, &self.sema.unit.types);
        match callee.kind {
            ExprKind::Address(&Expr { kind: ExprKind::Global(id), .. })
                if unit[id].attributes.has(Attribute::NORETURN) =>
            {
                true
            }
            ExprKind::Address(&Expr { kind: ExprKind::Dereference(pointer), .. }) => self.never_returns(pointer),
            ExprKind::Conditional([_, then, otherwise]) => self.never_returns(then) && self.never_returns(otherwise),
            _ => {
                types.points_to_noreturn(callee.ty)
                    || types
                        .pointee(callee.ty)
                        .is_some_and(|target| types.typedefs_of(target).any(|it| it.is_like_noreturn))
            }
        }
    }

    fn dead_end(&mut self) {
        self.graph.dead_ends.push(self.current);
        self.stop();
    }

    fn full_expression(&mut self, value: &Expr<'a>) {
        self.event(Event::Anchor(value.location));
        self.expression(value);
    }

    fn condition(&mut self, value: &Expr<'a>, code: Code, targets: [NodeId; 2]) {
        self.event(Event::Code(code, start_of(value)));
        self.event(Event::Anchor(value.location));
        self.branch(value, targets);
    }

    fn declaration(&mut self, id: LocalId, initializer: Option<&crate::Initializer<'a>>) {
        self.event(Event::Declare(id));
        let Some(initializer) = initializer else { return };
        let mut values = initializer.expressions();
        if let (Some(&Expr { kind: ExprKind::Load(place), .. }), None) = (values.next(), values.next())
            && matches!(place.kind, ExprKind::Local(own) if own == id)
        {
            return self.event(Event::InitializeWithItself(id, place.location));
        }
        self.event(Event::Code(
            Code::Plain,
            initializer.expressions().next().map_or(self.sema.unit[id].location, start_of),
        ));
        initializer.expressions().for_each(|value| self.full_expression(value));
        self.event(Event::Set(id));
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        let (unit, location) = (&self.sema.unit, statement.location);
        match statement.kind {
            StatementKind::Expression(value) => {
                let is_excused = matches!(value.kind, ExprKind::Builtin(Builtin::Unreachable, _));
                self.event(Event::Code(if is_excused { Code::Excused } else { Code::Plain }, location));
                self.full_expression(value);
            }
            StatementKind::Declare(id, initializer) => self.declaration(id, initializer),
            StatementKind::Block(block) => block.statements.iter().for_each(|inner| self.statement(inner)),
            StatementKind::Label(label) => {
                self.flow_into(self.node_of(label));
                let (node, is_named) = (&mut self.graph.nodes[self.current], !unit[label].name.is_empty());
                (node.has_named_label, node.case) = (is_named, (!is_named).then_some(location));
            }
            StatementKind::Fallthrough => self.event(Event::Fallthrough(location)),
            StatementKind::If(branches, otherwise) => {
                let end = self.add_node();
                for (condition, body) in branches {
                    let [then, next] = [(); 2].map(|()| self.add_node());
                    self.condition(condition, Code::Plain, [then, next]);
                    self.enter(then);
                    self.statement(body);
                    self.add_edge(end, Way::Open);
                    self.enter(next);
                }
                otherwise.into_iter().for_each(|body| self.statement(body));
                self.flow_into(end);
            }
            StatementKind::Switch(switch) => self.switch(switch),
            StatementKind::Loop(parts) => self.repetition(parts),
            StatementKind::Goto(label) => {
                let is_break = unit[label].name.is_empty() && self.continues.last() != Some(&label);
                self.event(Event::Code(if is_break { Code::Break } else { Code::Plain }, location));
                self.jump(self.node_of(label));
            }
            StatementKind::ComputedGoto(target) => {
                self.event(Event::Code(Code::Plain, location));
                self.full_expression(target);
                let dispatch = self.dispatch();
                self.jump(dispatch);
            }
            StatementKind::Return(value) => {
                self.event(Event::Code(Code::Return, value.map_or(location, start_of)));
                value.into_iter().for_each(|value| self.full_expression(value));
                self.jump(EXIT);
            }
            StatementKind::Assembly(assembly) => {
                self.event(Event::Code(Code::Plain, location));
                let (outputs, inputs): (Vec<_>, Vec<_>) =
                    assembly.operands.iter().partition(|operand| operand.is_output);
                inputs
                    .into_iter()
                    .chain(outputs)
                    .for_each(|operand: &crate::AssemblyOperand| self.expression(&operand.value));
                assembly.labels.iter().for_each(|&label| self.add_edge(self.node_of(label), Way::Open));
                let next = self.add_node();
                self.flow_into(next);
            }
        }
    }

    /// The node that every computed `goto` goes through, so that the edges stay few.
    fn dispatch(&mut self) -> NodeId {
        if let Some(node) = self.dispatch {
            return node;
        }
        let node = self.add_node();
        let taken = self.labels.clone().map(LabelId).filter(|&label| self.sema.unit[label].is_address_taken);
        self.graph.nodes[node].edges = taken.map(|label| (self.node_of(label), Way::Open)).collect();
        *self.dispatch.insert(node)
    }

    fn switch(&mut self, switch: &Switch<'a>) {
        self.event(Event::Code(Code::Plain, start_of(&switch.value)));
        self.full_expression(&switch.value);
        let (constant, mut is_covered) = (self.sema.number_of(&switch.value), switch.covers_enum);
        for case in switch.cases {
            let may_match = constant.is_none_or(|number| (case.first..=case.last).contains(&number));
            is_covered |= may_match && constant.is_some();
            self.add_edge(self.node_of(case.label), if may_match { Way::Open } else { Way::Configured });
        }
        self.add_edge(
            self.node_of(switch.default.unwrap_or(switch.end)),
            if is_covered { Way::Configured } else { Way::Open },
        );
        self.graph.nodes[self.current].choice = Choice::Switch;
        self.stop();
        self.statement(&switch.body);
        self.flow_into(self.node_of(switch.end));
    }

    fn repetition(&mut self, parts: &Loop<'a>) {
        let ([test, body], end) = ([(); 2].map(|()| self.add_node()), self.node_of(parts.end));
        let decide = |builder: &mut Self| {
            builder.flow_into(test);
            match &parts.condition {
                Some(condition) => {
                    // As in `do ... while (0)`.
                    let is_trivial = !parts.tests_first && condition.as_integer().is_some();
                    builder.condition(condition, if is_trivial { Code::Excused } else { Code::Plain }, [body, end]);
                    // A macro is no excuse for a loop that never starts or never ends.
                    let edges = builder.graph.nodes[builder.current].edges.iter_mut();
                    edges.filter(|edge| edge.1 == Way::Configured).for_each(|edge| edge.1 = Way::Barred);
                }
                None => builder.add_edge(body, Way::Open),
            }
        };
        if parts.tests_first {
            decide(self)
        } else {
            self.add_edge(body, Way::Open)
        }
        self.enter(body);
        self.continues.push(parts.next);
        self.statement(&parts.body);
        self.continues.pop();
        self.flow_into(self.node_of(parts.next));
        if let Some(step) = &parts.step {
            self.event(Event::Code(Code::Step, start_of(step)));
            self.full_expression(step);
        }
        if parts.tests_first {
            self.add_edge(test, Way::Open)
        } else {
            decide(self)
        }
        self.enter(end);
    }
}
