//! Warnings that depend on where control can go. All are answered from one graph, which most functions never need.

mod graph;
mod uninitialized;
mod unreachable;

use crate::{Attribute, Function, GlobalId, Sema, Statement, StatementKind, Type};
use graph::{Choice, EXIT, Event, Graph, NodeId, Way};
use rustc_hash::FxHashMap;
use sancc_source::Warning;

/// Whether it plainly ends in a `return`, which spares the graph.
fn ends_in_return(statement: &Statement) -> bool {
    match statement.kind {
        StatementKind::Return(_) => true,
        StatementKind::Block(block) => block.statements.last().is_some_and(ends_in_return),
        StatementKind::If(branches, Some(otherwise)) => {
            ends_in_return(otherwise) && branches.iter().all(|branch| ends_in_return(&branch.1))
        }
        _ => false,
    }
}

impl<'a> Sema<'_, 'a> {
    pub(super) fn check_flow(&mut self, id: GlobalId, function: &Function<'a>, result: Type) {
        use Warning::*;
        let global = &self.unit[id];
        let needs_value = !self.unit.types.is_void(result) && self.name(global.name) != "main";
        let must_not_end = (needs_value || global.attributes.has(Attribute::NORETURN))
            && !global.attributes.has(Attribute::NAKED)
            && !function.body.statements.last().is_some_and(ends_in_return);
        let finds_unset =
            [Uninitialized, SometimesUninitialized, ConditionalUninitialized].iter().any(|&it| self.may_warn(it));
        if must_not_end
            || finds_unset
            || self.inspection.findings.iter().any(|finding| finding.needs.is_some())
            || [ImplicitFallthrough, InfiniteRecursion, MissingNoreturn].iter().any(|&it| self.may_warn(it))
            || self.may_warn_of_unreachable_code()
        {
            let graph = Graph::new(self, id, function);
            let reached = graph.reached(|_, way| way == Way::Open);
            self.drop_findings_that_never_run(&graph, &reached);
            self.check_ending(id, function, &graph, &reached, must_not_end);
            if finds_unset {
                self.check_initialization(function, &graph, &reached);
            }
            if self.may_warn(ImplicitFallthrough) {
                self.check_fallthroughs(&graph);
            }
            if self.may_warn_of_unreachable_code() {
                self.check_unreachable_code(&graph);
            }
        }
        self.inspection.decided.clear();
        self.inspection.configured.clear();
    }

    fn drop_findings_that_never_run(&mut self, graph: &Graph, reached: &[bool]) {
        let mut runs: FxHashMap<_, _> =
            self.inspection.findings.iter().filter_map(|finding| Some((finding.needs?, None))).collect();
        if runs.is_empty() {
            return;
        }
        for (node, &is_reached) in reached.iter().enumerate() {
            for event in graph.events(node) {
                // The copies of a macro's argument share a location.
                if let Event::Anchor(location) = event
                    && let Some(known) = runs.get_mut(location)
                {
                    *known = Some(is_reached || *known == Some(true));
                }
            }
        }
        self.inspection.findings.retain(|finding| finding.needs.is_none_or(|anchor| runs[&anchor] != Some(false)));
    }

    fn check_ending(
        &mut self,
        id: GlobalId,
        function: &Function<'a>,
        graph: &Graph,
        reached: &[bool],
        must_not_end: bool,
    ) {
        let (global, close) = (self.unit[id], function.body.close);
        let (name, never_returns) = (self.name(global.name), global.attributes.has(Attribute::NORETURN));
        if must_not_end && reached[graph.last] && never_returns {
            self.flag(
                Warning::InvalidNoreturn,
                close,
                &[],
                format!("function '{name}' declared 'noreturn' should not return"),
            );
        } else if must_not_end && reached[graph.last] {
            let returns = (0..reached.len())
                .any(|node| reached[node] && node != graph.last && graph.successors(node).any(|to| to == EXIT));
            let text = format!(
                "non-void function does not return a value{}",
                if returns { " in all control paths" } else { "" }
            );
            self.flag(Warning::ReturnType, close, &[], text);
        } else if !reached[EXIT]
            && !never_returns
            && self.unit.types.function(global.ty).is_some_and(|it| self.unit.types.is_void(it.result))
        {
            self.flag(
                Warning::MissingNoreturn,
                function.open,
                &[],
                format!("'{name}' never returns, and could be declared 'noreturn'"),
            );
        }
        let recurses = |node: NodeId| graph.events(node).iter().any(|event| matches!(event, Event::Recurse));
        let can_end = reached[EXIT] || graph.dead_ends.iter().any(|&node| reached[node]);
        if self.may_warn(Warning::InfiniteRecursion)
            && can_end
            && (0..reached.len()).any(|node| reached[node] && recurses(node))
        {
            let before_call = graph.reached(|node, way| way == Way::Open && !recurses(node));
            if !before_call[EXIT] && !graph.dead_ends.iter().any(|&node| before_call[node] && !recurses(node)) {
                self.flag(
                    Warning::InfiniteRecursion,
                    function.open,
                    &[],
                    format!("every path through '{name}' calls it again"),
                );
            }
        }
    }

    fn check_fallthroughs(&mut self, graph: &Graph) {
        let mut reached = graph.reached(|_, way| way == Way::Open);
        let cases = || graph.order.iter().filter_map(|&node| Some((node, graph.nodes[node].case?)));
        cases().for_each(|(node, _)| graph.flood(node, &mut reached, |_, way| way == Way::Open));
        let (predecessors, mut seen) = (graph.predecessors(), vec![EXIT; reached.len()]);
        for (case, location) in cases() {
            let (mut pending, mut falls) = (predecessors[case].to_vec(), false);
            while let Some(from) = pending.pop() {
                let (node, is_next) = (&graph.nodes[from], graph.successors(from).eq([case]));
                match graph.events(from).last() {
                    _ if node.choice == Choice::Switch || std::mem::replace(&mut seen[from], case) == case => {}
                    Some(&Event::Fallthrough(annotation)) if !reached[from] => {
                        self.flag(Warning::UnreachableCodeFallthrough, annotation, &[], "nothing falls through here");
                    }
                    _ if !reached[from] => {}
                    Some(Event::Fallthrough(_)) => {}
                    None if (node.case.is_some() || node.has_named_label) && is_next => {
                        falls |= self.inspection.after_empty_statements.contains(&location)
                    }
                    None if node.choice == Choice::None => pending.extend(&predecessors[from]),
                    _ => falls = true,
                }
            }
            if falls
                && self.flag(
                    Warning::ImplicitFallthrough,
                    location,
                    &[],
                    "unannotated fall-through between switch labels",
                )
            {
                for (text, note) in [
                    ("__attribute__((fallthrough)); ", "this says that it is meant"),
                    ("break; ", "this ends the case before"),
                ] {
                    self.add_note(location, note);
                    self.add_fix(&[(self.context.span(location, location, 0), text)]);
                }
            }
        }
    }
}
