//! A variable that is changed and also used, with no order between the two (C17 6.5p2).

use super::Written;
use super::written::Variable;
use crate::{BinaryOperator as Op, Expr, ExprKind, Sema};
use rustc_hash::FxHashMap;
use sancc_parse::syntax::{ExprKind as Syntax, UnaryOperator as Unary};
use sancc_source::{Location, Warning};

/// What an operand does to one variable.
#[derive(Clone, Copy, Default)]
struct Accesses {
    read: Option<Location>,
    change: Option<Location>,
}

#[derive(Default)]
struct Effects {
    variables: FxHashMap<Variable, Accesses>,
    /// The changes that no sequence point has followed.
    pending: Vec<(Variable, Location)>,
}

struct Clash {
    variable: Variable,
    change: Location,
    other: Location,
    is_changed_twice: bool,
}

struct Search<'c, 's, 'a> {
    sema: &'c Sema<'s, 'a>,
    clashes: Vec<Clash>,
}

impl<'a> Search<'_, '_, 'a> {
    /// The smaller joins the larger, so that a long chain takes linear time.
    fn join(&mut self, mut first: Effects, mut second: Effects, is_ordered: bool) -> Effects {
        if first.variables.len() < second.variables.len() {
            std::mem::swap(&mut first, &mut second);
        }
        for (variable, own) in second.variables {
            let other = first.variables.entry(variable).or_default();
            let clash = match (other.change, own.change) {
                (Some(one), Some(another)) => Some((one.min(another), one.max(another), true)),
                (Some(change), None) => own.read.map(|read| (change, read, false)),
                (None, Some(change)) => other.read.map(|read| (change, read, false)),
                (None, None) => None,
            };
            if let Some((change, other, is_changed_twice)) = clash.filter(|_| !is_ordered) {
                self.clashes.push(Clash { variable, change, other, is_changed_twice });
            }
            *other = Accesses { read: other.read.or(own.read), change: other.change.or(own.change) };
        }
        first.pending.append(&mut second.pending);
        first
    }

    /// For an operand that a sequence point follows.
    fn completed(&mut self, value: &Expr<'a>) -> Effects {
        Effects { pending: Vec::new(), ..self.visit(value) }
    }

    fn change(&mut self, mut effects: Effects, target: &Expr, location: Location) -> Effects {
        if let Some(variable) = Variable::at(target) {
            if let Some(&(_, change)) = effects.pending.iter().rfind(|entry| entry.0 == variable) {
                self.clashes.push(Clash { variable, change, other: location, is_changed_twice: true });
            }
            effects.variables.entry(variable).or_default().change = Some(location);
            effects.pending.push((variable, location));
        }
        effects
    }

    fn read(&mut self, place: &Expr<'a>) -> Effects {
        let mut effects = self.visit(place);
        if let Some(variable) = Variable::at(place) {
            effects.variables.entry(variable).or_default().read = Some(place.location);
        }
        effects
    }

    fn visit(&mut self, value: &Expr<'a>) -> Effects {
        match value.kind {
            ExprKind::Load(place) => self.read(place),
            ExprKind::Assign(target, source) => {
                let (first, second) = (self.visit(target), self.visit(source));
                let both = self.join(first, second, false);
                self.change(both, target, value.location)
            }
            ExprKind::Modify(modify) => {
                let (first, second) = (self.read(&modify.target), modify.operand.map(|it| self.visit(it)));
                let both = self.join(first, second.unwrap_or_default(), false);
                self.change(both, &modify.target, value.location)
            }
            ExprKind::Binary(operator @ (Op::Comma | Op::LogicalAnd | Op::LogicalOr), left, right) => {
                let first = self.completed(left);
                if operator != Op::Comma && self.sema.truth_of(left) == Some(operator == Op::LogicalOr) {
                    return first;
                }
                let second = self.visit(right);
                self.join(first, second, true)
            }
            ExprKind::Conditional([condition, then, otherwise]) => {
                let (mut effects, truth) = (self.completed(condition), self.sema.truth_of(condition));
                for (arm, _) in [(then, false), (otherwise, true)].into_iter().filter(|arm| truth != Some(arm.1)) {
                    let own = self.visit(arm);
                    effects = self.join(effects, own, true);
                }
                effects
            }
            _ => {
                let is_call = matches!(value.kind, ExprKind::Call(_) | ExprKind::Builtin(..));
                let is_ordered = matches!(value.kind, ExprKind::Bind(..) | ExprKind::CompoundLiteral(..));
                value.operands().into_iter().fold(Effects::default(), |effects, operand| {
                    let own = if is_call || is_ordered { self.completed(operand) } else { self.visit(operand) };
                    self.join(effects, own, is_ordered)
                })
            }
        }
    }
}

fn changes_variable(written: &Written) -> bool {
    match written.kind {
        Syntax::Assign(_, target, _)
        | Syntax::Unary(
            Unary::PreIncrement | Unary::PostIncrement | Unary::PreDecrement | Unary::PostDecrement,
            target,
        ) => {
            matches!(target.kind, Syntax::Identifier(_))
        }
        _ => false,
    }
}

impl Sema<'_, '_> {
    #[inline]
    pub(super) fn check_sequencing(&mut self, written: &Written) {
        // If the only change is the outermost operator's, it comes after all else.
        if self.inspection.changed_names.len() > usize::from(changes_variable(written))
            && self.may_warn(Warning::Unsequenced)
        {
            self.search_for_clashes(written);
        }
    }

    /// Whether some name that is changed stands in the expression twice. Most are ruled out by that.
    fn repeats_changed_name(&self, written: &Written) -> bool {
        const MOST_COMPARED: usize = 8;
        let tokens = &self.tokens[crate::spans::first_token(written) as usize..=self.last_token(written) as usize];
        let changed = &self.inspection.changed_names;
        changed.len() > MOST_COMPARED
            || changed.iter().any(|&name| tokens.iter().filter(|token| token.symbol == name).nth(1).is_some())
    }

    fn search_for_clashes(&mut self, written: &Written) {
        if !self.repeats_changed_name(written) {
            return;
        }
        let mut search = Search { sema: self, clashes: Vec::new() };
        search.visit(self.typed(written));
        let (mut clashes, mut seen) = (search.clashes, rustc_hash::FxHashSet::default());
        clashes.retain(|clash| seen.insert(clash.variable));
        clashes.sort_by_key(|clash| clash.change);
        for Clash { variable, change, other, is_changed_twice } in clashes {
            let (name, action) =
                (self.describe_variable(variable).0, if is_changed_twice { "changed again" } else { "read" });
            if !name.is_empty()
                && self.flag(
                    Warning::Unsequenced,
                    change,
                    &[written],
                    format!("'{name}' is changed here, and {action} in no fixed order"),
                )
            {
                self.add_note(other, format!("it is {action} here"));
            }
        }
    }
}
