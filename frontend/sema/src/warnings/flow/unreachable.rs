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
        let start =
            |event: &Event| if let Event::Code(code, location) = *event { Some((code, location)) } else { None };
        let dead = graph.order.iter().filter(|&&node| !reached[node]);
        let mut dead =
            Vec::from_iter(dead.filter_map(|&node| Some((node, graph.events(node).iter().find_map(start)?))));
        // Code that other dead code leads to comes last, so that only a dead loop has its warning there.
        let mut is_led_to = reached.clone();
        for &(to, _) in dead.iter().flat_map(|entry| &graph.nodes[entry.0].edges).filter(|edge| follows(0, edge.1)) {
            graph.flood(to, &mut is_led_to, follows);
        }
        dead.sort_by_key(|entry| is_led_to[entry.0]);
        for (node, (code, location)) in dead {
            if reached[node] {
                continue;
            }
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
