//! Code that cannot run in any configuration.

use super::graph::{Code, Event, Graph, Way};
use crate::Sema;
use sancc_source::Warning;

impl Sema<'_, '_> {
    #[inline]
    pub(in crate::warnings) fn may_warn_of_unreachable_code(&self) -> bool {
        self.inspection.finds_unreachable_code
    }

    pub(super) fn check_unreachable_code(&mut self, graph: &Graph) {
        let follows = |_, way: Way| way != Way::Barred;
        let mut reached = graph.reached(follows);
        for &node in &graph.order {
            let start =
                |event: &Event| if let Event::Code(code, location) = *event { Some((code, location)) } else { None };
            let Some((code, location)) = graph.events(node).iter().find_map(start).filter(|_| !reached[node]) else {
                continue;
            };
            // One warning serves for all that follows.
            graph.flood(node, &mut reached, follows);
            let (warning, text) = match code {
                _ if location.is_in_macro() => continue,
                Code::Excused => continue,
                Code::Plain => (Warning::UnreachableCode, "this code can never run"),
                Code::Break => (Warning::UnreachableCodeBreak, "this 'break' can never run"),
                Code::Return => (Warning::UnreachableCodeReturn, "this 'return' can never run"),
                Code::Step => {
                    (Warning::UnreachableCodeLoopIncrement, "the loop runs at most once, so this step can never run")
                }
            };
            self.flag(warning, location, &[], text);
        }
    }
}
