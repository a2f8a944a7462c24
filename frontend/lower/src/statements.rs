//! Statements, and what happens when scopes are entered and left.

use crate::abi::Transfer;
use crate::function::{Cleanup, MOST_REPEATED_CLEANUPS};
use crate::*;
use sancc_options::AutomaticInitialization;

/// A longer case range is tested by comparisons instead of being listed.
const LONGEST_LISTED_RANGE: i128 = 256;

impl<'a> Lowering<'_, '_, 'a> {
    pub fn statements(&mut self, statements: &[Statement<'a>]) {
        if !self.shared.codegen.gcov.is_enabled() {
            return statements.iter().for_each(|statement| self.statement(statement));
        }
        let label_of = |statement: &Statement| match statement.kind {
            StatementKind::Label(id) => Some(id),
            _ => None,
        };
        for run in statements.chunk_by(|left, right| label_of(left).and(label_of(right)).is_some()) {
            if label_of(&run[0]).is_none() {
                self.statement(&run[0]);
                continue;
            }
            // As with gcc, labels in a row are one place, and the line of the first counts every way there.
            for id in run.iter().filter_map(label_of) {
                self.place_label(id);
                self.ir.location = ir::LocationId::NONE;
            }
            self.mark_line(run[0].location);
        }
    }

    fn place_label(&mut self, id: LabelId) {
        if self.unit[id].name.is_empty() {
            return self.join_at(id);
        }
        let block = self.label_block(id);
        self.start_label(block);
        self.count(Site::Label(id));
    }

    /// Gives gcov an instruction on a line that may have none of its own.
    fn mark_line(&mut self, location: Location) {
        if self.shared.codegen.gcov.is_enabled() && self.is_live() {
            self.locate(location);
            let rest = self.ir.create_block();
            self.start_label(rest);
        }
    }

    /// Lowers a block, and then `last` before the block's locals go out of scope.
    pub fn in_scope<T>(&mut self, open: Location, block: &Block<'a>, last: impl FnOnce(&mut Self) -> T) -> T {
        let (depth, outer) = (self.cleanups.len(), self.enter_block_scope(open, block));
        self.statements(block.statements);
        let result = last(self);
        if self.cleanups.len() > depth {
            self.locate(block.close);
        }
        for (_, cleanup) in self.cleanups.split_off(depth).into_iter().rev() {
            self.clean_up(cleanup);
        }
        self.debug = outer;
        result
    }

    fn clean_up(&mut self, cleanup: Cleanup<'a>) {
        let (intrinsic, operand) = match cleanup {
            _ if !self.is_live() => return,
            Cleanup::Call(call, record) => return self.run_cleanup(call, record),
            Cleanup::EndLifetime(slot) => (Intrinsic::LifetimeEnd, slot),
            Cleanup::RestoreStack(saved) => (Intrinsic::StackRestore, saved),
        };
        self.ir.intrinsic(intrinsic, ir::Type::Void, &[operand]);
    }

    pub fn go_to(&mut self, label: LabelId) {
        let kept = self.cleanups.partition_point(|entry| self.unit[entry.0].is_in_scope_at(self.unit[label].position));
        let is_shared = self.cleanups.len() - kept > MOST_REPEATED_CLEANUPS && self.is_live();
        for index in (kept..self.cleanups.len()).rev() {
            let (local, cleanup) = self.cleanups[index];
            if is_shared {
                let key = (label, local, index);
                if let Some(&rest) = self.shared_cleanups.get(&key) {
                    return self.jump(rest);
                }
                let block = self.ir.create_block();
                self.shared_cleanups.insert(key, block);
                self.start_label(block);
            }
            self.clean_up(cleanup);
        }
        let block = self.label_block(label);
        self.jump(block);
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        if !self.is_live() && !statement.has_label && !matches!(statement.kind, StatementKind::Declare(..)) {
            return;
        }
        self.locate(statement.location);
        match statement.kind {
            StatementKind::Expression(expression) => self.discard(expression),
            StatementKind::Declare(id, initializer) => self.declare(id, initializer),
            StatementKind::Block(block) => self.in_scope(statement.location, block, |_| ()),
            StatementKind::Fallthrough => {}
            StatementKind::Label(id) => self.place_label(id),
            StatementKind::If(branches, otherwise) => self.if_statement(branches, otherwise),
            StatementKind::Switch(switch) => self.switch(switch),
            StatementKind::Loop(parts) => self.loop_statement(parts, statement.location),
            StatementKind::Goto(label) => {
                if self.has_cleanup_calls {
                    self.mark_line(statement.location);
                }
                self.go_to(label)
            }
            StatementKind::ComputedGoto(target) => {
                let (address, is_live) = (self.scalar(target), self.is_live());
                let (block, targets) = self.dispatch.get_or_insert_with(|| (self.ir.create_block(), Vec::new()));
                targets.extend(is_live.then_some(address));
                let block = *block;
                self.jump(block);
            }
            StatementKind::Return(value) => self.return_statement(value, statement.location),
            StatementKind::Assembly(assembly) => self.assembly(assembly),
        }
    }

    fn declare(&mut self, id: LocalId, initializer: Option<&Initializer<'a>>) {
        let (local, codegen) = (&self.unit[id], self.shared.codegen);
        if self.types.has_variable_size(local.ty) {
            let (size, saved) =
                (self.size_of(local.ty), self.ir.intrinsic(Intrinsic::StackSave, ir::Type::Pointer, &[]));
            let address = self.ir.emit(
                ir::Op::DynamicAlloca(local.alignment.max(self.types.target.types.large_array_alignment)),
                ir::Type::Pointer,
                &[size],
            );
            self.set_local(id, address);
            self.cleanups.push((id, Cleanup::RestoreStack(saved)));
        } else {
            let is_watched = self.sanitizers.intersects(Sanitizers::ADDRESS | Sanitizers::HWADDRESS)
                && !codegen.sanitizers.no_use_after_scope;
            // A local whose address is never taken becomes a register, and a marker would only be in the way.
            let is_wanted = self.sanitizers.contains(Sanitizers::MEMORY)
                || (local.is_address_taken && (is_watched || codegen.optimization.optimizes()));
            if is_wanted && !local.is_bypassed {
                let slot = self.local(id).address;
                self.ir.intrinsic(Intrinsic::LifetimeStart, ir::Type::Void, &[slot]);
                self.cleanups.push((id, Cleanup::EndLifetime(slot)));
            }
        }
        self.describe_local(id, 0);
        if let Some(initializer) = initializer.filter(|_| self.is_live()) {
            let place = self.local(id);
            self.initialize(place, local.ty, initializer, local.is_bypassed);
        } else if self.fills_locals() && !local.stays_uninitialized {
            let is_float = self.types.float(self.types.element(self.types.innermost_element(local.ty))).is_some();
            let (address, size) = (self.local(id).address, self.size_of(local.ty));
            self.fill_local(address, size, is_float);
        }
        if let Some(call) = local.cleanup {
            let record = self.list_cleanup(id, call);
            self.has_cleanup_calls = true;
            self.cleanups.push((id, Cleanup::Call(call, record)));
        }
    }

    /// A compound literal lives until its block ends.
    pub fn start_literal(&mut self, id: LocalId, slot: Value) {
        if self.unit[id].has_scope() && self.sanitizers.contains(Sanitizers::ADDRESS) && self.is_live() {
            self.ir.intrinsic(Intrinsic::LifetimeStart, ir::Type::Void, &[slot]);
            self.cleanups.push((id, Cleanup::EndLifetime(slot)));
        }
    }

    pub(crate) fn fills_locals(&self) -> bool {
        self.shared.codegen.hardening.automatic_initialization != AutomaticInitialization::Uninitialized
    }

    /// Does what `-ftrivial-auto-var-init=` asks for.
    pub(crate) fn fill_local(&mut self, address: ir::Value, size: ir::Value, is_float: bool) {
        let byte = match self.shared.codegen.hardening.automatic_initialization {
            // All ones is a NaN, and 0xaa repeated is no address.
            AutomaticInitialization::Pattern if is_float => 0xff,
            AutomaticInitialization::Pattern => 0xaa,
            _ => 0,
        };
        let operands = [address, self.ir.constant(ir::Type::I8, byte), size];
        self.ir.intrinsic(Intrinsic::MemorySet, ir::Type::Void, &operands);
    }

    fn return_statement(&mut self, expression: Option<&Expr<'a>>, location: Location) {
        let (mut results, transfer) = (calls::Values::new(), self.result.clone());
        match (expression, &transfer) {
            (Some(Expr { kind: ExprKind::Builtin(Builtin::TailCall, [call]), .. }), _) => return self.tail_call(call),
            (None, _) => {
                results.extend(self.ir.signature.clone().results.iter().map(|result| self.ir.undefined(result.ty)))
            }
            (Some(expression), Transfer::Memory) => {
                let place = Place::plain(self.ir.parameter(0), self.types.alignment(expression.ty));
                let value = match expression.kind {
                    ExprKind::Call(parts) => self.call(expression, parts, Some(place)),
                    _ => self.value(expression),
                };
                self.store(place, value, expression.ty);
            }
            (Some(expression), _) => {
                let value = self.value(expression);
                self.locate(location);
                if self.unit[self.id].attributes.has(Attribute::RETURNS_NONNULL) && self.types.is_pointer(expression.ty)
                {
                    self.check_nonnull_result(value.scalar());
                }
                self.check_nullability_of_result(value);
                self.send(&transfer, value, expression.ty, &mut results);
            }
        }
        if !self.cleanups.is_empty() {
            self.mark_line(location);
        }
        self.leave_function(&results);
    }

    /// The block that a statement goes to, if it is nothing but a jump that ends no scope.
    fn plain_jump(&mut self, statement: &Statement<'a>) -> Option<ir::Block> {
        match statement.kind {
            StatementKind::Block(Block { statements: [only], .. }) => self.plain_jump(only),
            // For stepping through unoptimized code, and for coverage, the jump is a place of its own.
            StatementKind::Goto(label)
                if (!self.shared.module.debug.is_enabled() || self.shared.codegen.optimization.optimizes())
                    && self.shared.codegen.sanitizers.coverage.is_empty()
                    && self.counting.is_none()
                    && !self.shared.codegen.gcov.is_enabled() =>
            {
                self.cleanups
                    .last()
                    .is_none_or(|last| self.unit[last.0].is_in_scope_at(self.unit[label].position))
                    .then(|| self.label_block(label))
            }
            _ => None,
        }
    }

    fn if_statement(&mut self, branches: &[(Expr<'a>, Statement<'a>)], otherwise: Option<&Statement<'a>>) {
        let end = self.ir.create_block();
        for (index, (condition, body)) in branches.iter().enumerate() {
            let is_last = index + 1 == branches.len() && otherwise.is_none();
            let (next, jump) = (if is_last { end } else { self.ir.create_block() }, self.plain_jump(body));
            let then = jump.unwrap_or_else(|| self.ir.create_block());
            self.condition(condition, then, next);
            if jump.is_none() {
                self.start(then);
                self.count(Site::of(condition));
                self.statement(body);
                self.jump(end);
            }
            if !is_last {
                self.start(next);
            }
        }
        if let Some(body) = otherwise {
            self.statement(body);
        }
        self.start(end);
    }

    fn loop_statement(&mut self, parts: &Loop<'a>, location: Location) {
        let truth = parts.condition.as_ref().map_or(Some(true), |condition| self.constant_truth(condition));
        if !parts.tests_first && truth == Some(false) {
            self.statement(&parts.body);
            self.join_at(parts.next);
            return self.join_at(parts.end);
        }
        let (top, end) = (
            if parts.tests_first && parts.step.is_none() {
                self.label_block(parts.next)
            } else {
                self.ir.create_block()
            },
            self.label_block(parts.end),
        );
        self.start_label(top);
        let condition = parts.condition.as_ref().filter(|_| truth != Some(true));
        if let Some(condition) = condition.filter(|_| parts.tests_first) {
            let body = self.ir.create_block();
            self.condition(condition, body, end);
            self.start(body);
        }
        let site = Site::Label(parts.next);
        if parts.tests_first {
            self.count(site);
        }
        self.hint_loop(parts.hints);
        self.statement(&parts.body);
        if !parts.tests_first || parts.step.is_some() {
            self.join_at(parts.next);
        }
        if let Some(step) = parts.step.as_ref().filter(|_| self.is_live()) {
            self.discard(step);
        }
        self.locate(location);
        if parts.tests_first {
            self.jump(top);
        } else {
            self.count_jumps(site, top, |this, again| match condition {
                Some(condition) => this.condition(condition, again, end),
                None => this.jump(again),
            });
        }
        self.start(end);
    }

    fn switch(&mut self, switch: &Switch<'a>) {
        let value = self.scalar(&switch.value);
        // A case's counter leaves out the times that the one before falls into it.
        let mut counted = Vec::new();
        let mut arrival = |this: &mut Self, label: LabelId| {
            if label == switch.end || this.counter_of(Site::Label(label)).is_none() {
                return this.label_block(label);
            }
            counted.push((label, this.ir.create_block()));
            counted[counted.len() - 1].1
        };
        let (ty, default) = (self.ir[value].ty, arrival(self, switch.default.unwrap_or(switch.end)));
        let constant = self.unit.evaluate_integer(&switch.value);
        let (mut listed, mut successors) = (Vec::new(), vec![default]);
        for case in switch.cases {
            let (block, span) = (arrival(self, case.label), case.last.wrapping_sub(case.first));
            if let Some(constant) = constant {
                if (case.first..=case.last).contains(&constant) {
                    self.jump(block);
                }
            } else if (0..LONGEST_LISTED_RANGE).contains(&span) && ty != ir::Type::I128 {
                listed.extend((case.first..=case.last).map(|number| (number as u128 & ty.mask()) as u64));
                successors.resize(listed.len() + 1, block);
            } else {
                let ([first, span], next) =
                    ([case.first, span].map(|number| self.ir.constant(ty, number as u128)), self.ir.create_block());
                let distance = self.ir.binary(BinaryOp::Subtract, value, first);
                let is_inside = self.ir.compare(Predicate::UnsignedLessOrEqual, distance, span);
                self.branch(is_inside, block, next, Weights::UNKNOWN);
                self.start(next);
            }
        }
        if listed.is_empty() {
            self.jump(default);
        } else {
            let cases = self.ir.cases.push(listed.into());
            self.terminate(ir::Op::Switch(cases), &[value], &successors);
        }
        for (label, through) in counted {
            let block = self.label_block(label);
            self.count_on_the_way(Site::Label(label), through, block);
        }
        self.statement(&switch.body);
        self.join_at(switch.end);
        self.count(Site::Label(switch.end));
    }
}
