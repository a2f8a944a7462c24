//! Warnings that depend on where control can go: a missing `return`, and falling into a `case`.

use crate::*;
use rustc_hash::FxHashSet;

/// One pass in source order. A named label counts as reachable only once a jump to it has been seen.
struct Flow<'f, 'a> {
    unit: &'f Unit<'a>,
    reached: FxHashSet<LabelId>,
    is_live: bool,
    /// A statement has run since the last label or `[[fallthrough]]`.
    has_work: bool,
    fallthroughs: Vec<Location>,
}

impl<'a> Flow<'_, 'a> {
    fn never_returns(&self, value: &Expr<'a>) -> bool {
        match value.kind {
            ExprKind::Call([callee, ..]) => {
                callee.addressed_global().is_some_and(|id| self.unit[id].attributes.has(Attribute::NORETURN))
            }
            ExprKind::Builtin(builtin, _) => matches!(builtin, Builtin::Unreachable | Builtin::Trap),
            ExprKind::Convert { operand, .. } | ExprKind::Assign(_, operand) => self.never_returns(operand),
            ExprKind::Binary(BinaryOperator::Comma, left, right) => {
                self.never_returns(left) || self.never_returns(right)
            }
            ExprKind::Binary(BinaryOperator::LogicalOr, left, right) => {
                self.unit.evaluate_truth(left) == Some(false) && self.never_returns(right)
            }
            ExprKind::Conditional([condition, then, otherwise]) => {
                let truth = self.unit.evaluator(true, true).truth(condition);
                (truth == Some(false) || self.never_returns(then))
                    && (truth == Some(true) || self.never_returns(otherwise))
            }
            ExprKind::Statements(block, value) => {
                let mut inner = Flow {
                    unit: self.unit,
                    reached: FxHashSet::default(),
                    is_live: true,
                    has_work: false,
                    fallthroughs: Vec::new(),
                };
                block.statements.iter().for_each(|statement| inner.visit(statement));
                !inner.is_live || value.is_some_and(|value| self.never_returns(value))
            }
            _ => false,
        }
    }

    fn visit(&mut self, statement: &Statement<'a>) {
        let had_work = std::mem::replace(&mut self.has_work, true);
        match statement.kind {
            StatementKind::Expression(value) => self.is_live &= !self.never_returns(value),
            StatementKind::Block(block) => {
                self.has_work = had_work;
                block.statements.iter().for_each(|statement| self.visit(statement));
            }
            StatementKind::Fallthrough => self.has_work = false,
            StatementKind::Label(id) => {
                if self.is_live && had_work && self.unit[id].name.is_empty() {
                    self.fallthroughs.push(statement.location);
                }
                self.is_live |= self.reached.contains(&id);
                self.has_work = false;
            }
            StatementKind::If(branches, otherwise) => {
                let (mut goes_on, mut completes, mut has_work) = (self.is_live, false, false);
                for (condition, body) in branches {
                    let truth = self.unit.evaluate_truth(condition);
                    (self.is_live, self.has_work) = (goes_on && truth != Some(false), true);
                    self.visit(body);
                    (goes_on, completes, has_work) = (
                        goes_on && truth != Some(true),
                        completes || self.is_live,
                        has_work || (self.is_live && self.has_work),
                    );
                }
                (self.is_live, self.has_work) = (goes_on, true);
                otherwise.into_iter().for_each(|body| self.visit(body));
                (self.is_live, self.has_work) =
                    (completes || self.is_live, has_work || (self.is_live && self.has_work));
            }
            StatementKind::Switch(switch) => {
                let was_live = std::mem::take(&mut self.is_live);
                self.reached
                    .extend(switch.cases.iter().map(|case| case.label).chain(switch.default).filter(|_| was_live));
                self.visit(&switch.body);
                self.is_live |=
                    self.reached.contains(&switch.end) || (was_live && switch.default.is_none() && !switch.covers_enum);
            }
            StatementKind::Loop(parts) => {
                let was_live = self.is_live;
                self.visit(&parts.body);
                let is_tested = self.is_live || self.reached.contains(&parts.next) || (was_live && parts.tests_first);
                self.is_live = self.reached.contains(&parts.end)
                    || (is_tested && parts.condition.is_some_and(|it| self.unit.evaluate_truth(&it) != Some(true)));
            }
            StatementKind::Goto(id) => self.reached.extend(std::mem::take(&mut self.is_live).then_some(id)),
            StatementKind::ComputedGoto(_) | StatementKind::Return(_) => self.is_live = false,
            _ => {}
        }
    }
}

impl<'a> Sema<'_, 'a> {
    pub(super) fn check_flow(&mut self, id: GlobalId, function: &Function<'a>, result: Type) {
        let global = &self.unit[id];
        let needs_value = !self.unit.types.is_void(result)
            && self.name(global.name) != "main"
            && !global.attributes.has(Attribute::NAKED);
        let ends_in_return =
            matches!(function.body.statements.last(), Some(Statement { kind: StatementKind::Return(_), .. }));
        if (!needs_value || ends_in_return) && !self.context.diagnostics.may_warn(Warning::ImplicitFallthrough) {
            return;
        }
        let mut flow = Flow {
            unit: &self.unit,
            reached: FxHashSet::default(),
            is_live: true,
            has_work: false,
            fallthroughs: Vec::new(),
        };
        function.body.statements.iter().for_each(|statement| flow.visit(statement));
        let Flow { is_live, fallthroughs, .. } = flow;
        for location in fallthroughs {
            self.warn(Warning::ImplicitFallthrough, location, "unannotated fall-through between switch labels");
        }
        if is_live && needs_value {
            self.warn(
                Warning::ReturnType,
                function.body.close,
                "non-void function does not return a value in all control paths",
            );
        }
    }
}
