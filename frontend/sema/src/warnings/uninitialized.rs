//! Finds reads of a local that nothing before them in the source can have set.

use crate::*;
use rustc_hash::FxHashSet;

struct Search<'s, 'a> {
    unit: &'s Unit<'a>,
    unset: FxHashSet<LocalId>,
    reads: Vec<(LocalId, Location)>,
}

fn is_mere_read(value: &Expr) -> bool {
    match value.kind {
        ExprKind::Convert { operand, .. } => is_mere_read(operand),
        kind => matches!(kind, ExprKind::Load(_)),
    }
}

impl<'a> Search<'_, 'a> {
    fn expression(&mut self, value: &Expr<'a>) {
        match value.kind {
            _ if self.unset.is_empty() => {}
            ExprKind::Local(id) => self.reads.extend(self.unset.take(&id).map(|id| (id, value.location))),
            ExprKind::Assign(&Expr { kind: ExprKind::Local(id), .. }, source) => {
                self.expression(source);
                self.unset.remove(&id);
            }
            ExprKind::Convert { operand, .. } if self.unit.types.is_void(value.ty) && is_mere_read(operand) => {}
            ExprKind::Statements(..) | ExprKind::Builtin(Builtin::IsConstant | Builtin::ObjectSize(..), _) => {
                self.unset.clear()
            }
            _ => value.operands().into_iter().for_each(|operand| self.expression(operand)),
        }
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match statement.kind {
            StatementKind::Declare(id, None) => {
                let (local, types) = (&self.unit[id], &self.unit.types);
                let is_plain =
                    !local.is_address_taken && !local.ty.has(Qualifiers::VOLATILE) && local.register.is_none();
                self.unset.extend((is_plain && (types.is_real(local.ty) || types.is_pointer(local.ty))).then_some(id));
            }
            StatementKind::Declare(_, Some(initializer)) => {
                initializer.expressions().for_each(|value| self.expression(value))
            }
            StatementKind::Expression(value) | StatementKind::Return(Some(value)) => self.expression(value),
            StatementKind::Block(block) => block.statements.iter().for_each(|statement| self.statement(statement)),
            StatementKind::If(branches, otherwise)
                if branches.iter().all(|branch| self.unit.evaluate(&branch.0).is_none()) =>
            {
                for (condition, body) in branches {
                    self.expression(condition);
                    self.statement(body);
                }
                otherwise.into_iter().for_each(|body| self.statement(body));
            }
            // From here on, later code may have run first.
            _ => {
                self.unset.clear();
                match statement.kind {
                    StatementKind::Loop(Loop { body, .. }) | StatementKind::Switch(Switch { body, .. }) => {
                        self.statement(body)
                    }
                    _ => {}
                }
            }
        }
    }
}

impl<'a> Sema<'_, 'a> {
    pub(super) fn check_initialization(&mut self, function: &Function<'a>) {
        if !self.context.diagnostics.may_warn(Warning::Uninitialized) {
            return;
        }
        let mut search = Search { unit: &self.unit, unset: FxHashSet::default(), reads: Vec::new() };
        function.body.statements.iter().for_each(|statement| search.statement(statement));
        for (id, location) in search.reads {
            self.warn_if_it_runs(
                Warning::Uninitialized,
                self.context.sources.file_location(location),
                format!("variable '{}' is uninitialized when used here", self.name(self.unit[id].name)),
            );
        }
    }
}
