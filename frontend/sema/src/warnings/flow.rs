//! Warnings that depend on where control can go: a missing `return`, falling into a `case`, and those about what
//! happens at run time, which code that never runs does not draw.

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
    /// Where each statement starts, and whether it can run.
    liveness: Vec<(Location, bool)>,
    /// The operands that a known condition passes over.
    skipped: Vec<&'a Expr<'a>>,
}

/// The evaluation of an expression does not come back.
struct NeverReturns;

impl<'a> Flow<'_, 'a> {
    /// Follows an expression. Gives its truth if that is wanted and known, as it is for `x || 1`.
    fn follow(&mut self, value: &Expr<'a>, wants_truth: bool) -> Result<Option<bool>, NeverReturns> {
        match value.kind {
            ExprKind::Call([callee, ..])
                if callee.addressed_global().is_some_and(|id| self.unit[id].attributes.has(Attribute::NORETURN)) =>
            {
                Err(NeverReturns)
            }
            ExprKind::Builtin(Builtin::Unreachable | Builtin::Trap | Builtin::LongJump, _) => Err(NeverReturns),
            ExprKind::Binary(BinaryOperator::Comma, left, right) => {
                self.follow(left, false).and_then(|_| self.follow(right, wants_truth))
            }
            ExprKind::Not(operand) => Ok(self.follow(operand, wants_truth)?.map(|truth| !truth)),
            ExprKind::Binary(operator @ (BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr), left, right) => {
                let deciding = Some(operator == BinaryOperator::LogicalOr);
                match self.follow(left, true)? {
                    first if first == deciding => {
                        self.skipped.push(right);
                        Ok(first)
                    }
                    Some(_) => self.follow(right, wants_truth),
                    None => Ok(self.follow(right, true).unwrap_or(deciding).filter(|&truth| Some(truth) == deciding)),
                }
            }
            ExprKind::Conditional([condition, then, otherwise]) => match self.follow(condition, true)? {
                Some(truth) => {
                    self.skipped.push(if truth { otherwise } else { then });
                    self.follow(if truth { then } else { otherwise }, wants_truth)
                }
                None => self.follow(then, false).or(self.follow(otherwise, false)).map(|_| None),
            },
            ExprKind::Statements(block, value) => {
                let was_live = self.is_live;
                self.block(block.statements);
                if !std::mem::replace(&mut self.is_live, was_live) {
                    return Err(NeverReturns);
                }
                value.map_or(Ok(None), |value| self.follow(value, wants_truth))
            }
            _ => {
                value.operands().into_iter().try_for_each(|operand| self.follow(operand, false).map(drop))?;
                Ok(wants_truth.then(|| self.unit.evaluator(true, true).truth(value)).flatten())
            }
        }
    }

    fn run(&mut self, value: &Expr<'a>, wants_truth: bool) -> Option<bool> {
        self.follow(value, wants_truth).inspect_err(|_| self.is_live = false).unwrap_or(None)
    }

    fn block(&mut self, statements: &[Statement<'a>]) {
        for (index, statement) in statements.iter().enumerate() {
            self.visit(statement);
            // Types do not record `noreturn`, so a call through a pointer with nothing after it may be such a call.
            if let StatementKind::Expression(&Expr { kind: ExprKind::Call([callee, ..]), ty, .. }) = statement.kind
                && callee.addressed_global().is_none()
                && self.unit.types.is_void(ty)
            {
                self.is_live &=
                    statements.get(index + 1).is_some_and(|next| !matches!(next.kind, StatementKind::Label(_)));
            }
        }
    }

    fn visit(&mut self, statement: &Statement<'a>) {
        let had_work = std::mem::replace(&mut self.has_work, true);
        self.liveness.push((statement.location, self.is_live));
        match statement.kind {
            StatementKind::Expression(value) => _ = self.run(value, false),
            StatementKind::Declare(_, Some(initializer)) => {
                initializer.expressions().for_each(|value| _ = self.run(value, false))
            }
            StatementKind::Block(block) => {
                self.has_work = had_work;
                self.block(block.statements);
            }
            StatementKind::Fallthrough => self.has_work = false,
            StatementKind::Label(id) => {
                if self.is_live && had_work && self.unit[id].name.is_empty() {
                    self.fallthroughs.push(statement.location);
                }
                self.is_live |= self.reached.contains(&id);
                self.has_work = false;
            }
            StatementKind::If(branches, otherwise) => self.choice(branches, otherwise),
            StatementKind::Switch(switch) => self.switch(switch),
            StatementKind::Loop(parts) => {
                let was_live = self.is_live;
                let truth = parts.condition.map_or(Some(true), |value| self.follow(&value, true).unwrap_or(Some(true)));
                self.is_live &= !parts.tests_first || truth != Some(false);
                self.visit(&parts.body);
                let is_tested = self.is_live || self.reached.contains(&parts.next) || (was_live && parts.tests_first);
                self.is_live = self.reached.contains(&parts.end) || (is_tested && truth != Some(true));
            }
            StatementKind::Goto(id) => self.reached.extend(std::mem::take(&mut self.is_live).then_some(id)),
            StatementKind::ComputedGoto(value) | StatementKind::Return(Some(value)) => {
                self.run(value, false);
                self.is_live = false;
            }
            StatementKind::Return(None) => self.is_live = false,
            _ => {}
        }
    }

    fn choice(&mut self, branches: &[(Expr<'a>, Statement<'a>)], otherwise: Option<&Statement<'a>>) {
        let (mut completes, mut has_work) = (false, false);
        for (condition, body) in branches {
            self.liveness.push((condition.location, self.is_live));
            let (truth, goes_on) = (self.run(condition, true), self.is_live);
            (self.is_live, self.has_work) = (goes_on && truth != Some(false), true);
            self.block(std::slice::from_ref(body));
            (completes, has_work) = (completes || self.is_live, has_work || (self.is_live && self.has_work));
            (self.is_live, self.has_work) = (goes_on && truth != Some(true), true);
        }
        otherwise.into_iter().for_each(|body| self.block(std::slice::from_ref(body)));
        (self.is_live, self.has_work) = (completes || self.is_live, has_work || (self.is_live && self.has_work));
    }

    fn switch(&mut self, switch: &Switch<'a>) {
        let (was_live, constant) = (std::mem::take(&mut self.is_live), self.unit.evaluate_integer(&switch.value));
        let may_match = |case: &&Case| constant.is_none_or(|value| (case.first..=case.last).contains(&value));
        let cases = switch.cases.iter().filter(may_match).map(|case| case.label);
        let may_miss = constant.is_none() || cases.clone().next().is_none();
        self.reached.extend(cases.chain(switch.default.filter(|_| may_miss)).filter(|_| was_live));
        self.visit(&switch.body);
        let is_skipped = was_live && may_miss && switch.default.is_none() && !switch.covers_enum;
        self.is_live |= is_skipped || self.reached.contains(&switch.end);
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
        if (!needs_value || ends_in_return)
            && self.run_time_warnings.is_empty()
            && !self.context.diagnostics.may_warn(Warning::ImplicitFallthrough)
        {
            return;
        }
        let (reached, fallthroughs, liveness, skipped) = Default::default();
        let mut flow =
            Flow { unit: &self.unit, reached, is_live: true, has_work: false, fallthroughs, liveness, skipped };
        flow.block(function.body.statements);
        let Flow { is_live, fallthroughs, mut liveness, mut skipped, .. } = flow;

        let sources = &self.context.sources;
        liveness.iter_mut().for_each(|entry| entry.0 = sources.file_location(entry.0));
        liveness.sort_by_key(|entry| entry.0);
        let mut skipped_places = FxHashSet::default();
        while let Some(operand) = skipped.pop() {
            skipped_places.insert(sources.file_location(operand.location));
            skipped.extend(operand.operands());
        }
        self.run_time_warnings.retain(|&(_, location, _)| {
            let place = sources.file_location(location);
            let earlier = &liveness[..liveness.partition_point(|entry| entry.0 <= place)];
            earlier.last().is_none_or(|statement| statement.1) && !skipped_places.contains(&place)
        });
        self.report_run_time_warnings();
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
