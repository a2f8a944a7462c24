//! `for` loops that never move on, or that move on twice.

use super::Written;
use super::written::{Variable, without_casts};
use crate::{Expr, ExprKind, LocalId, Loop, Qualifiers, Sema, Statement, StatementKind};
use sancc_parse::syntax::{self, Conditional, ExprKind as Syntax, For, UnaryOperator as Unary};
use sancc_source::{Location, Warning};

/// Whether it counts up, and what.
fn step_of<'s>(written: &Written<'s>) -> Option<(bool, sancc_source::Symbol)> {
    let Syntax::Unary(operator, Written { kind: Syntax::Identifier(name), .. }) = written.kind else { return None };
    match operator {
        Unary::PreIncrement | Unary::PostIncrement => Some((true, *name)),
        Unary::PreDecrement | Unary::PostDecrement => Some((false, *name)),
        _ => None,
    }
}

/// Whether code may change one of the variables, or leave the loop that continues at `next`.
struct Search<'v> {
    variables: &'v [LocalId],
    next: crate::LabelId,
}

impl Search<'_> {
    fn expression(&self, value: &Expr) -> bool {
        match value.kind {
            ExprKind::Load(Expr { kind: ExprKind::Local(_), .. }) => false,
            ExprKind::Local(id) => self.variables.contains(&id),
            ExprKind::Statements(..) => true,
            _ => value.operands().iter().any(|operand| self.expression(operand)),
        }
    }

    fn statement(&self, statement: &Statement) -> bool {
        match statement.kind {
            StatementKind::Expression(value) => self.expression(value),
            StatementKind::Declare(_, initializer) => {
                initializer.is_some_and(|it| it.expressions().any(|value| self.expression(value)))
            }
            StatementKind::Block(block) => block.statements.iter().any(|inner| self.statement(inner)),
            StatementKind::Label(_) | StatementKind::Fallthrough => false,
            StatementKind::If(branches, otherwise) => {
                branches.iter().any(|(condition, body)| self.expression(condition) || self.statement(body))
                    || otherwise.is_some_and(|body| self.statement(body))
            }
            StatementKind::Switch(switch) => self.expression(&switch.value) || self.statement(&switch.body),
            StatementKind::Loop(inner) => self.whole(inner),
            StatementKind::Goto(label) => label != self.next,
            StatementKind::ComputedGoto(_) | StatementKind::Return(_) | StatementKind::Assembly(_) => true,
        }
    }

    fn whole(&self, parts: &Loop) -> bool {
        parts.step.iter().chain(&parts.condition).any(|value| self.expression(value)) || self.statement(&parts.body)
    }
}

impl Sema<'_, '_> {
    /// The locals that a loop's condition reads, if it is made of nothing else but constants.
    pub(crate) fn tested_locals(&mut self, condition: &Written) -> Vec<(LocalId, Location)> {
        let mut found = Vec::new();
        if !(self.may_warn(Warning::ForLoopAnalysis)
            && self.is_inspected()
            && self.gather_locals(condition, &mut found))
        {
            found.clear();
        }
        found
    }

    fn gather_locals(&self, written: &Written, found: &mut Vec<(LocalId, Location)>) -> bool {
        let written = without_casts(written);
        match written.kind {
            Syntax::Number(_) | Syntax::Character(_) | Syntax::Boolean(_) => true,
            Syntax::Identifier(_) => match self.variable(written) {
                Some(Variable::Local(id)) if !self.unit[id].ty.has(Qualifiers::VOLATILE) => {
                    found.push((id, written.location));
                    true
                }
                variable => variable.is_none(),
            },
            Syntax::Unary(operator, operand) => operator != Unary::Dereference && self.gather_locals(operand, found),
            Syntax::Binary(_, left, right) | Syntax::Assign(_, left, right) => {
                self.gather_locals(left, found) && self.gather_locals(right, found)
            }
            Syntax::Conditional(Conditional { condition, then, otherwise }) => {
                [condition, otherwise].into_iter().chain(then).all(|operand| self.gather_locals(operand, found))
            }
            _ => false,
        }
    }

    pub(crate) fn check_for_loop(&mut self, syntax: &For, parts: &Loop, tested: &[(LocalId, Location)]) {
        if !self.may_warn(Warning::ForLoopAnalysis) || !self.is_inspected() {
            return;
        }
        let variables = Vec::from_iter(tested.iter().map(|entry| entry.0));
        if let (Some(&(id, location)), Some(condition)) = (tested.first(), &syntax.condition)
            && !(Search { variables: &variables, next: parts.next }).whole(parts)
        {
            let text = format!(
                "nothing in the loop changes '{}', or anything else that its condition reads",
                self.name(self.unit[id].name)
            );
            self.flag(Warning::ForLoopAnalysis, location, &[condition], text);
        }
        if let syntax::StatementKind::Block(block) = syntax.body.kind
            && let [rest @ .., syntax::Statement { kind: syntax::StatementKind::Expression(last), .. }] =
                block.statements
            && let Some(step) =
                syntax.step.as_ref().filter(|step| step_of(step).is_some() && step_of(step) == step_of(last))
            && !rest
                .iter()
                .any(|it| matches!(it.kind, syntax::StatementKind::Declaration(_)) && self.declares(it, last))
            && !self.tokens[syntax.body.position as usize..last.position as usize]
                .iter()
                .any(|token| token.kind == sancc_preprocess::TokenKind::Continue)
            && self.flag(Warning::ForLoopAnalysis, last.location, &[last], "the loop's header takes this step too")
        {
            self.add_note(step.location, "here");
        }
    }

    /// Whether a declaration may hide the variable of a step.
    fn declares(&self, statement: &syntax::Statement, step: &Written) -> bool {
        let syntax::StatementKind::Declaration(syntax::Declaration::Names(_, declarators)) = statement.kind else {
            return false;
        };
        declarators.iter().any(|item| step_of(step).is_some_and(|step| step.1 == item.declarator.name.symbol))
    }
}
