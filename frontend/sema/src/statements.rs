//! Statements (C17 6.8).

use crate::expressions::Purpose;
use crate::*;
use syntax::StatementKind as Syntax;

pub(crate) struct OpenSwitch {
    ty: Type,
    /// Before its promotion.
    written_type: Type,
    position: u32,
    cases: Vec<Case>,
    default: Option<LabelId>,
}

impl<'a> Sema<'_, 'a> {
    pub(crate) fn emit(&mut self, kind: StatementKind<'a>, location: Location) {
        self.pending_statements.push(Statement { kind, location, has_label: false });
    }

    fn take_statements(&mut self, from: usize, close: Location) -> Block<'a> {
        let statements = self.keep_all(&self.pending_statements[from..]);
        self.pending_statements.truncate(from);
        Block { statements, close }
    }

    pub(crate) fn block_in_current_scope(&mut self, block: &syntax::Block) -> Block<'a> {
        let from = self.pending_statements.len();
        self.in_block(false, |sema| sema.block_items(block.statements));
        self.take_statements(from, block.close)
    }

    fn block_items(&mut self, statements: &[syntax::Statement]) {
        let is_declaration =
            |statement: &&syntax::Statement| matches!(statement.kind, Syntax::Declaration(_) | Syntax::LocalLabels(_));
        let warning = if self.is_at_least(Standard::C99) {
            Warning::DeclarationAfterStatement
        } else {
            Warning::DeclarationAfterStatementInC89
        };
        if self.context.diagnostics.may_warn(warning)
            && let Some(late) = statements.iter().skip_while(is_declaration).find(is_declaration)
        {
            self.warn(warning, late.location, "mixing declarations and code is incompatible with standards before C99");
        }
        for (index, statement) in statements.iter().enumerate() {
            self.statement(statement);
            if let Some(next) = statements.get(index + 1) {
                self.check_neighbours(statement, next);
            }
        }
    }

    /// Runs `body` in a block, and makes one statement of all that it emits.
    fn as_one_statement(&mut self, location: Location, close: Location, body: impl FnOnce(&mut Self)) -> Statement<'a> {
        let (from, labels) = (self.pending_statements.len(), self.state().labels_defined);
        let (has_scope, literals) = (self.is_at_least(Standard::C99) || location != close, self.state().literals.len());
        let ends_literals = self.in_block(has_scope, |sema| {
            body(sema);
            has_scope && sema.end_literals(literals)
        });
        let has_label = self.state().labels_defined != labels;
        if let [only] = self.pending_statements[from..]
            && !matches!(only.kind, StatementKind::Declare(..))
            && !ends_literals
        {
            self.pending_statements.pop();
            return Statement { has_label, ..only };
        }
        let block = self.take_statements(from, close);
        Statement { kind: StatementKind::Block(self.keep(block)), location, has_label }
    }

    fn body(&mut self, syntax: &syntax::Statement) -> Statement<'a> {
        self.as_one_statement(syntax.location, syntax.location, |sema| sema.statement(syntax))
    }

    pub(crate) fn statement_expression(&mut self, block: &syntax::Block, location: Location) -> Expr<'a> {
        if self.function.is_none() {
            return self.invalid(location, "statement expression not allowed at file scope");
        }
        let warning = match location.is_in_macro() {
            true => Warning::GnuStatementExpressionFromMacroExpansion,
            false => Warning::GnuStatementExpression,
        };
        self.extension(warning, location, "a statement expression is a GNU extension");
        let (from, start, labels) = (self.pending_statements.len(), self.tick(), self.state().placed_labels.len());
        let count =
            block.statements.iter().rposition(|last| !matches!(last.kind, Syntax::Empty(_))).map_or(0, |last| last + 1);
        self.inspection.typed.open += 1;
        let value = self.in_block(true, |sema| match &block.statements[..count] {
            [rest @ .., syntax::Statement { kind: Syntax::Expression(last), .. }] => {
                sema.block_items(rest);
                let value = sema.value(last);
                sema.inspect_value(last);
                Some(value)
            }
            all => {
                sema.block_items(all);
                None
            }
        });
        self.inspection.typed.open -= 1;
        let (block, end) = (self.take_statements(from, block.close), self.tick());
        let state = self.state();
        state.enclosed_labels.extend(state.placed_labels.drain(labels..).map(|label| (label, start + 1..end)));
        Expr {
            kind: ExprKind::Statements(self.keep(block), value.map(|value| self.keep(value))),
            ty: value.map_or(Type::VOID, |value| value.ty),
            location,
        }
    }

    fn condition(&mut self, syntax: &syntax::Expr) -> Expr<'a> {
        let value = self.value(syntax);
        self.inspect_condition(syntax);
        self.note_if_constant(syntax, &value);
        self.require_scalar(value, syntax.start())
    }

    fn discarded(&mut self, syntax: &syntax::Expr) -> Expr<'a> {
        let value = self.value(syntax);
        self.inspect_discarded(syntax);
        value
    }

    fn statement(&mut self, syntax: &syntax::Statement) {
        let (location, labels) = (syntax.location, self.state().labels_defined);
        self.inspection.typed.restart_at(syntax.position);
        self.check_branch_layout(syntax);
        let kind = match &syntax.kind {
            Syntax::Empty(list) if self.attributes(Attributes::default(), list).has(Attribute::FALLTHROUGH) => {
                if self.state().switches.is_empty() {
                    self.error(location, "fallthrough annotation is outside switch statement");
                }
                StatementKind::Fallthrough
            }
            Syntax::Empty(_) => return,
            Syntax::Attributed(list, inner) => {
                let attributes = self.attributes(Attributes::default(), list);
                self.statement(inner);
                if attributes.has(Attribute::MUSTTAIL) {
                    self.require_tail_call(inner);
                }
                return;
            }
            Syntax::Declaration(declaration) => return self.declaration(declaration),
            Syntax::Labelled(statements) => return self.block_items(statements),
            Syntax::Expression(expression) => {
                let value = self.discarded(expression);
                StatementKind::Expression(self.keep(value))
            }
            Syntax::Block(block) => self
                .as_one_statement(location, block.close, |sema| sema.block_items(block.statements))
                .into_kind(self.context.arena),
            Syntax::If(branches, otherwise) => self.scoped(|sema| {
                let mut is_decided = false;
                let check = |branch: &syntax::Branch| {
                    let condition = sema.condition(&branch.condition);
                    let body = sema.unevaluated_if(is_decided || condition.as_integer() == Some(0), |sema| {
                        sema.guarded_by(&branch.condition, |sema| sema.body(&branch.body))
                    });
                    is_decided |= condition.as_integer().is_some_and(|value| value != 0);
                    (condition, body)
                };
                let branches: Vec<_> = branches.iter().map(check).collect();
                let otherwise = otherwise.map(|statement| sema.unevaluated_if(is_decided, |sema| sema.body(statement)));
                StatementKind::If(sema.keep_all(&branches), otherwise.map(|statement| sema.keep(statement)))
            }),
            Syntax::While(branch) => {
                self.scoped(|sema| sema.loop_statement(Some(&branch.condition), None, &branch.body, true, syntax))
            }
            Syntax::DoWhile(branch) => {
                self.scoped(|sema| sema.loop_statement(Some(&branch.condition), None, &branch.body, false, syntax))
            }
            Syntax::For(parts) => self
                .as_one_statement(location, parts.body.location, |sema| {
                    if let Syntax::Declaration(syntax::Declaration::Names(specifiers, _)) = parts.start.kind
                        && !matches!(specifiers.storage, syntax::Storage::None | syntax::Storage::Register)
                    {
                        sema.error(parts.start.location, "only local variables may be declared in a 'for' loop");
                    }
                    if matches!(parts.start.kind, Syntax::Declaration(_)) {
                        sema.feature_of(Standard::C99, parts.start.location, "a declaration in a 'for' loop");
                    }
                    sema.statement(&parts.start);
                    let literals = sema.state().literals.len();
                    let (labels, kind) = (
                        sema.state().labels_defined,
                        sema.loop_statement(parts.condition.as_ref(), parts.step.as_ref(), &parts.body, true, syntax),
                    );
                    // Those in the test and the step are evaluated again while they live.
                    sema.state().literals.truncate(literals);
                    sema.count_statement(syntax, kind);
                    let has_label = sema.state().labels_defined != labels;
                    sema.pending_statements.push(Statement { kind, location, has_label });
                })
                .into_kind(self.context.arena),
            Syntax::Switch(branch) => self.scoped(|sema| sema.switch_statement(branch, location)),
            _ => match self.jump_or_label(syntax) {
                Some(kind) => kind,
                None => return,
            },
        };
        self.count_statement(syntax, kind);
        let has_label = self.state().labels_defined != labels;
        self.pending_statements.push(Statement { kind, location, has_label });
    }

    /// Since C99, selection and iteration statements are scopes (C17 6.8.4p3).
    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.in_block(self.is_at_least(Standard::C99), body)
    }

    #[inline(never)]
    fn jump_or_label(&mut self, syntax: &syntax::Statement) -> Option<StatementKind<'a>> {
        let location = syntax.location;
        Some(match syntax.kind {
            Syntax::LocalLabels(names) => {
                for name in names {
                    let (id, state) = (self.new_label(name.symbol, name.location), self.state());
                    state.hidden_names.push((name.symbol, state.names.insert(name.symbol, id)));
                }
                return None;
            }
            Syntax::Label(symbol, list) => {
                let name = syntax::Name { symbol, location };
                let id = self.label_named(name);
                if self.unit[id].position != 0 {
                    self.report_clash("redefinition of label '{}'", name, self.unit[id].location);
                }
                self.unit[id].is_used |= self.attributes(Attributes::default(), list).has(Attribute::UNUSED);
                self.place_label(id);
                self.unit[id].location = location;
                self.state().last_label = self.unit[id].position;
                self.state().labels_defined += 1;
                StatementKind::Label(id)
            }
            Syntax::Case(first, last) => {
                if last.is_some() {
                    self.extension(Warning::GnuCaseRange, location, "a case range is a GNU extension");
                }
                self.case_label(Some((first, last)), location)?
            }
            Syntax::Default => self.case_label(None, location)?,
            Syntax::Goto(name) => {
                let (id, from) = (self.label_named(name), self.tick());
                self.jump_to(id, from, location);
                StatementKind::Goto(id)
            }
            Syntax::ComputedGoto(target) => {
                self.extension(Warning::GnuLabelAsValue, location, "an indirect goto is a GNU extension");
                let (value, constant) = (self.value(&target), self.unit.types.qualified(Type::VOID, Qualifiers::CONST));
                let pointer = self.unit.types.pointer_to(constant);
                self.inspect_value(&target);
                let value = self.convert_for(Purpose::Argument, value, pointer, location);
                self.state().computed_goto = Some(location);
                StatementKind::ComputedGoto(self.keep(value))
            }
            Syntax::Break | Syntax::Continue => {
                let is_break = matches!(syntax.kind, Syntax::Break);
                let target = if is_break { self.state().break_label } else { self.state().continue_label };
                if target.is_none() {
                    self.error(
                        location,
                        if is_break {
                            "'break' statement not in loop or switch statement"
                        } else {
                            "'continue' statement not in loop statement"
                        },
                    );
                }
                StatementKind::Goto(target?)
            }
            Syntax::Return(value) => {
                StatementKind::Return(self.returned_value(value, location).map(|value| self.keep(value)))
            }
            Syntax::Asm(asm) => StatementKind::Assembly(self.assembly_statement(asm, location)?),
            _ => return None,
        })
    }

    fn returned_value(&mut self, syntax: Option<syntax::Expr>, location: Location) -> Option<Expr<'a>> {
        let (id, result) = (self.state().id, self.state().result);
        let (name, is_void) = (self.unit[id].name, self.unit.types.is_void(result));
        if self.unit[id].attributes.has(Attribute::NORETURN) && !self.unit[id].is_implicit {
            self.warn(
                Warning::InvalidNoreturn,
                location,
                format!("function '{}' declared 'noreturn' should not return", self.name(name)),
            );
        }
        let Some(syntax) = syntax else {
            if !is_void && !result.is_error() {
                self.warn(
                    Warning::ReturnMismatch,
                    location,
                    format!("non-void function '{}' should return a value", self.name(name)),
                );
            }
            return None;
        };
        let value = self.value(&syntax);
        if !is_void {
            self.inspect_returned(&syntax, result, location);
            let value = self.convert_for(Purpose::Return, value, result, syntax.start());
            self.underline_converted(&syntax);
            return Some(value);
        }
        self.inspect_value(&syntax);
        if self.unit.types.is_void(value.ty) {
            self.extension(Warning::Pedantic, location, "returning a 'void' expression is an extension");
        } else if !value.ty.is_error() {
            self.warn(
                Warning::ReturnMismatch,
                location,
                format!("void function '{}' should not return a value", self.name(name)),
            );
        }
        Some(self.convert(value, Type::VOID))
    }

    fn loop_statement(
        &mut self,
        condition: Option<&syntax::Expr>,
        step: Option<&syntax::Expr>,
        body: &syntax::Statement,
        tests_first: bool,
        whole: &syntax::Statement,
    ) -> StatementKind<'a> {
        let hints = self.loop_hints(whole.position);
        self.state().has_loop_hints |= hints != Default::default();
        let (next, end) = (self.new_label(Symbol::EMPTY, body.location), self.new_label(Symbol::EMPTY, body.location));
        let early = condition.filter(|_| tests_first).map(|condition| self.condition(condition));
        let counted = if let Syntax::For(parts) = whole.kind { Some(parts) } else { None };
        let tested = counted.and(condition).map(|condition| self.tested_locals(condition));
        let (step, state) = (step.map(|step| self.discarded(step)), self.state());
        let outer = (state.continue_label.replace(next), state.break_label.replace(end));
        let body = self.body(body);
        (self.state().continue_label, self.state().break_label) = outer;
        self.place_label(next);
        let condition = early.or_else(|| condition.map(|condition| self.condition(condition)));
        self.place_label(end);
        let parts = self.keep(Loop { condition, tests_first, step, body, next, end, hints });
        if let Some(syntax) = counted {
            self.check_for_loop(syntax, parts, &tested.unwrap_or_default());
        }
        StatementKind::Loop(parts)
    }

    fn switch_statement(&mut self, syntax: &syntax::Branch, location: Location) -> StatementKind<'a> {
        let written = self.value(&syntax.condition);
        self.note_if_constant(&syntax.condition, &written);
        self.inspect_switch_value(&syntax.condition, location);
        let is_wide = self.unit.types.wide_integer(written.ty).is_some();
        let value = if is_wide {
            self.saturated(written)
        } else if self.unit.types.is_integer(written.ty) {
            self.promote(written)
        } else {
            self.invalid(
                syntax.condition.start(),
                format!("switch needs an expression of integer type, not {}", self.show(written.ty)),
            )
        };
        let (end, position, state) = (self.new_label(Symbol::EMPTY, location), self.tick(), self.state());
        let outer = state.break_label.replace(end);
        state.switches.push(OpenSwitch {
            ty: if is_wide { written.ty } else { value.ty },
            written_type: written.ty,
            position,
            cases: Vec::new(),
            default: None,
        });
        let body = self.body(&syntax.body);
        let state = self.state();
        let (mut cases, default) = state.switches.pop().map_or((Vec::new(), None), |open| (open.cases, open.default));
        state.break_label = outer;
        state.labels_defined -= cases.len() as u32 + u32::from(default.is_some());
        self.place_label(end);
        cases.retain(|case| case.first <= case.last);
        cases.sort_by_key(|case| case.first);
        for pair in cases.windows(2).filter(|pair| pair[1].first <= pair[0].last) {
            self.error(
                self.unit[pair[0].label.max(pair[1].label)].location,
                format!("duplicate case value '{}'", pair[1].first),
            );
            self.context.note(self.unit[pair[0].label.min(pair[1].label)].location, "previous case defined here");
        }
        let covers_enum = self.check_switch((&syntax.condition, &written), &cases, default, location);
        StatementKind::Switch(self.keep(Switch {
            value,
            body,
            cases: self.keep_all(&cases),
            default,
            end,
            covers_enum,
        }))
    }

    fn case_label(
        &mut self,
        range: Option<(&syntax::Expr, Option<&syntax::Expr>)>,
        location: Location,
    ) -> Option<StatementKind<'a>> {
        let Some((ty, written_type, position, default)) =
            self.state().switches.last().map(|open| (open.ty, open.written_type, open.position, open.default))
        else {
            self.error(
                location,
                format!("'{}' statement not in switch statement", if range.is_some() { "case" } else { "default" }),
            );
            return None;
        };
        let label = self.new_label(Symbol::EMPTY, range.map_or(location, |range| range.0.start()));
        self.place_label(label);
        self.jump_to(label, position, location);
        if let Some((first, last)) = range {
            let mut bound = |syntax: &syntax::Expr| {
                let (value, own) = self.integer_constant(syntax, "case value")?;
                self.check_case(syntax, value, written_type);
                let Some(wide) = self.unit.types.wide_integer(ty) else {
                    return Some(self.unit.types.integer(ty)?.wrap(value));
                };
                // The ends of the range stand for all that lies beyond them.
                if value == i128::MAX
                    || value == i128::MIN
                    || (value < 0 && !(wide.is_signed && self.unit.types.is_signed(own)))
                {
                    self.error(
                        syntax.start(),
                        "a case value whose magnitude needs more than 126 bits is not supported",
                    );
                }
                Some(value)
            };
            let first = bound(first)?;
            let last = last.map_or(Some(first), bound)?;
            if first > last {
                self.check_empty_range(self.unit[label].location);
            }
            self.state().switches.last_mut()?.cases.push(Case { first, last, label });
        } else if let Some(earlier) = default {
            self.error(location, "multiple default labels in one switch");
            self.context.note(self.unit[earlier].location, "previous case defined here");
            return None;
        } else {
            self.state().switches.last_mut()?.default = Some(label);
        }
        self.state().labels_defined += 1;
        Some(StatementKind::Label(label))
    }
}

impl<'a> Statement<'a> {
    /// The statement as a kind that can be given another location without losing its own.
    fn into_kind(self, arena: &'a Bump) -> StatementKind<'a> {
        match self.kind {
            StatementKind::Block(_) => self.kind,
            _ => StatementKind::Block(
                arena.alloc(Block { statements: arena.alloc_slice_copy(&[self]), close: self.location }),
            ),
        }
    }
}
