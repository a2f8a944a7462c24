//! Goes down a full expression, and hands each operator and each implicit conversion to its checks.
//!
//! An operand's *context* is the place of what takes its value. A conversion is silent if a system macro wrote that.

use super::Written;
use super::written::{is_logical, is_string, place_of};
use crate::{BinaryOperator as Op, BitField, Builtin, ExprKind, Sema, Type, TypeKind};
use sancc_parse::syntax::{Call, Conditional, ExprKind as Syntax, Operand, UnaryOperator as Unary};
use sancc_source::Location;

/// As the type that an operand is converted to: it keeps its own.
const UNCHANGED: Type = Type::ERROR;

impl Sema<'_, '_> {
    #[inline]
    fn inspect(&mut self, written: &Written, walk: impl FnOnce(&mut Self)) {
        if !self.is_inspected() {
            return;
        }
        self.inspection.anchor = self.typed(written).location;
        self.inspection.changed_names.clear();
        walk(self);
        self.check_sequencing(written);
    }

    /// For a full expression whose value is taken as it is.
    pub(crate) fn inspect_value(&mut self, written: &Written) {
        self.inspect(written, |sema| sema.walk_operand(written, UNCHANGED, written.location));
    }

    /// For one that is evaluated while compiling.
    pub(crate) fn inspect_constant(&mut self, written: &Written) {
        if !matches!(written.kind, Syntax::Number(_) | Syntax::Identifier(_)) && self.is_inspected() {
            self.inspection.anchor = Location::NONE;
            self.walk_if(false, |sema| sema.walk(written, written.location));
        }
    }

    pub(crate) fn inspect_discarded(&mut self, written: &Written) {
        self.inspect(written, |sema| {
            sema.check_discarded(written, false);
            sema.walk_operand(written, UNCHANGED, written.location);
        });
    }

    pub(crate) fn inspect_condition(&mut self, written: &Written) {
        self.inspect(written, |sema| {
            let statement = sema.tokens[crate::spans::first_token(written) as usize - 1].location;
            sema.check_statement_condition(written);
            sema.check_truth_test(written, statement);
            sema.walk_operand(written, UNCHANGED, written.location);
        });
    }

    pub(crate) fn inspect_returned(&mut self, written: &Written, result: Type, statement: Location) {
        self.inspect(written, |sema| {
            sema.check_returned(written, result);
            sema.walk_operand(written, result, statement);
        });
    }

    /// `context` is the opening brace, if there is one.
    pub(crate) fn inspect_initializer(
        &mut self,
        written: &Written,
        ty: Type,
        bits: Option<BitField>,
        context: Location,
    ) {
        self.underline_converted(written);
        let context = if bits.is_some() { written.start() } else { context };
        self.inspect(written, |sema| sema.walk_stored(written, ty, bits, context));
        // A table may be long.
        if !self.inspection.typed.spare_positions().contains(&written.position) {
            self.inspection.typed.restart_at(written.position);
        }
    }

    fn walk_if(&mut self, runs: bool, walk: impl FnOnce(&mut Self)) {
        self.inspection.skipped += u32::from(!runs);
        walk(self);
        self.inspection.skipped -= u32::from(!runs);
    }

    fn walk_measured(&mut self, operand: &Written) {
        let was_measured = std::mem::replace(&mut self.inspection.is_measured, true);
        self.walk_if(false, |sema| sema.walk(operand, operand.location));
        self.inspection.is_measured = was_measured;
    }

    #[inline]
    fn walk_stored(&mut self, written: &Written, ty: Type, bits: Option<BitField>, context: Location) {
        let is_reported = bits.is_some_and(|bits| self.check_bit_field_store(written, ty, bits, context));
        self.walk_operand(written, if is_reported { UNCHANGED } else { ty }, context);
    }

    /// Walks an operand that is converted to `to`.
    #[inline(always)]
    fn walk_operand(&mut self, written: &Written, to: Type, context: Location) {
        match written.kind {
            Syntax::Identifier(_) | Syntax::Number(_) => self.check_conversion_if_any(written, to, context),
            Syntax::Member { base: Written { kind: Syntax::Identifier(_), .. }, .. } => {
                self.check_conversion_if_any(written, to, context)
            }
            _ => self.walk_compound_operand(written, to, context),
        }
    }

    fn walk_compound_operand(&mut self, written: &Written, to: Type, context: Location) {
        let written = written.without_parens();
        match written.kind {
            Syntax::Conditional(parts) => self.walk_conditional(written, parts, to, context),
            Syntax::Unary(Unary::AddressOf, place) => {
                self.check_packed_address(written, place, to);
                self.check_conversion_if_any(written, to, context);
                self.walk_place(place, 1, written.location);
            }
            _ => {
                self.check_conversion_if_any(written, to, context);
                self.walk(written, context);
            }
        }
    }

    #[inline(always)]
    pub(super) fn check_conversion_if_any(&mut self, written: &Written, to: Type, context: Location) {
        if to != UNCHANGED && self.typed(written).ty != to {
            self.check_conversion_if_doubtful(written, to, context);
        }
    }

    /// Most conversions are between pointers, or of a small number, or to a wider integer.
    #[inline(never)]
    fn check_conversion_if_doubtful(&mut self, written: &Written, to: Type, context: Location) {
        let (types, value) = (&self.unit.types, self.typed(written));
        let is_harmless = match (types.kind(value.ty), types.kind(to), value.kind) {
            (TypeKind::Pointer(_) | TypeKind::Array(..), TypeKind::Pointer(_), _) => true,
            (TypeKind::Integer(_), TypeKind::Integer(to), ExprKind::Integer(bits))
                if to.bits >= 8 && (0..128).contains(&bits.get()) =>
            {
                true
            }
            (TypeKind::Integer(from), TypeKind::Integer(to), _)
                if from.bits <= to.bits && !self.inspection.finds_lossy_conversions =>
            {
                to.bits > 1
            }
            _ => types.same(value.ty, to),
        };
        if !is_harmless && !self.inspection.is_measured {
            self.check_conversion(written, to, context);
        }
    }

    #[inline]
    fn walk(&mut self, written: &Written, context: Location) {
        match written.kind {
            Syntax::Identifier(_)
            | Syntax::Number(_)
            | Syntax::Member { base: Written { kind: Syntax::Identifier(_), .. }, .. } => {}
            _ => self.walk_inner(written, context),
        }
    }

    fn walk_inner(&mut self, written: &Written, context: Location) {
        let location = written.location;
        match written.kind {
            Syntax::Paren(inner) => self.walk(inner, context),
            Syntax::Member { base, name, is_arrow: true } => self.walk(base, name.location),
            Syntax::Member { .. } | Syntax::Index(..) => self.walk_place(written, 0, context),
            Syntax::Binary(operator, left, right) => self.walk_binary(written, operator, left, right),
            Syntax::Assign(operator, target, source) => self.walk_assignment(written, operator, target, source),
            Syntax::Call(call) => self.walk_call(written, call),
            Syntax::Conditional(_) | Syntax::Unary(Unary::AddressOf, _) => {
                self.walk_operand(written, UNCHANGED, context)
            }
            Syntax::Unary(Unary::Extension, operand) => self.walk(operand, context),
            Syntax::Unary(operator, operand) => {
                self.check_unary(written, operator, operand);
                self.walk(operand, location);
            }
            Syntax::Cast(_, operand) => {
                self.check_cast(written, operand);
                match operand.without_parens() {
                    address @ &Written { kind: Syntax::Unary(Unary::AddressOf, place), .. } => {
                        self.check_packed_address(address, place, self.type_of_operand(written));
                        self.walk_place(place, 1, address.location);
                    }
                    _ => self.walk(operand, context),
                }
            }
            Syntax::Sizeof(Operand::Expression(operand)) | Syntax::Alignof(Operand::Expression(operand)) => {
                self.check_measured(written, operand);
                self.walk_measured(operand);
            }
            Syntax::Generic(selection) => {
                if let Operand::Expression(operand) = selection.controlling {
                    self.check_measured(written, operand);
                    self.walk_measured(operand);
                }
                // The other arms are meant for other types.
                let chosen = self.typed(written).location;
                if let Some((_, arm)) =
                    selection.associations.iter().find(|(_, arm)| self.typed(arm).location == chosen)
                {
                    self.walk(arm, location);
                }
            }
            Syntax::Choose([condition, first, second]) => {
                let is_first = self.number_in(condition) != Some(0);
                self.walk_if(is_first, |sema| sema.walk(first, location));
                self.walk_if(!is_first, |sema| sema.walk(second, location));
            }
            Syntax::VaArg(operand, _) | Syntax::ConvertVector(operand, _) | Syntax::BitCast(_, operand) => {
                self.walk(operand, location)
            }
            // Statements and initializers within it have had their own walks.
            _ => {}
        }
    }

    /// `addresses` counts the `&`s around the place, less the `*`s. With any, it may lie just past an array's end.
    #[inline(never)]
    fn walk_place(&mut self, written: &Written, addresses: i32, context: Location) {
        match written.kind {
            Syntax::Paren(inner) => self.walk_place(inner, addresses, context),
            Syntax::Member { base, name, is_arrow: false } => self.walk_place(base, addresses, name.location),
            Syntax::Index(base, index) => {
                self.check_subscript(written, base, index, addresses > 0);
                self.walk_place(base, addresses, base.location);
                self.walk(index, base.location);
            }
            Syntax::Unary(Unary::Dereference, pointer) if addresses > 0 => self.walk(pointer, written.location),
            _ => self.walk(written, context),
        }
    }

    /// The type that the usual arithmetic conversions give both operands.
    #[inline]
    fn common_type(&self, left: &Written, right: &Written) -> Type {
        let (types, left, right) = (&self.unit.types, self.typed(left), self.typed(right));
        if left.ty.bare() == right.ty.bare() && left.ty.bare() == Type::INT {
            Type::INT
        } else if types.is_real(left.ty) && types.is_real(right.ty) {
            types.common_real(self.promoted_type(left), self.promoted_type(right))
        } else {
            UNCHANGED
        }
    }

    #[inline(never)]
    fn walk_binary(&mut self, written: &Written, operator: Op, left: &Written, right: &Written) {
        let location = written.location;
        if matches!(left.kind, Syntax::Binary(..) | Syntax::Unary(Unary::Not, _))
            || matches!(right.kind, Syntax::Binary(..))
        {
            self.check_grouping(written, operator, left, right);
        }
        let mut common = UNCHANGED;
        if is_logical(operator) {
            self.check_logical(written, operator, left, right);
            for operand in [left, right] {
                // As in `assert(ok && "why")`.
                if !(operator == Op::LogicalAnd && is_string(operand)) {
                    self.check_truth_test(operand, location);
                }
            }
            self.walk(left, location);
            let runs = self.known_truth(self.typed(left)) != Some(operator == Op::LogicalOr);
            return self.walk_if(runs, |sema| sema.walk(right, location));
        } else if operator == Op::Comma {
            self.check_discarded(left, true);
        } else if operator.is_comparison() {
            common = self.common_type(left, right);
            if self.check_comparison(written, operator, [left, right], common) {
                common = UNCHANGED;
            }
        } else {
            self.check_arithmetic(written, operator, left, right);
            if !operator.is_shift() {
                common = self.common_type(left, right);
            }
        }
        self.walk_operand(left, common, location);
        self.walk_operand(right, common, location);
    }

    #[inline(never)]
    fn walk_assignment(&mut self, written: &Written, operator: Option<Op>, target: &Written, source: &Written) {
        let (location, place) = (written.location, self.typed(target));
        let (ty, bits) = (place.ty.bare(), if let ExprKind::Member(_, field) = place.kind { field.bits } else { None });
        self.walk(target, location);
        match operator {
            None => {
                self.check_assignment(written, target, source);
                self.walk_stored(source, ty, bits, location);
            }
            Some(operator) => {
                let common = if operator.is_shift() { UNCHANGED } else { self.common_type(target, source) };
                self.check_arithmetic(written, operator, target, source);
                self.check_stored_result(written, source, common, ty);
                self.walk_operand(source, common, location);
            }
        }
        self.note_change(target);
    }

    /// The arms are checked as if each went straight to where the result goes.
    #[inline(never)]
    fn walk_conditional(&mut self, written: &Written, parts: &Conditional, to: Type, context: Location) {
        let to = if to == UNCHANGED { self.type_of_operand(written) } else { to };
        self.check_conditional(written, parts);
        self.check_truth_test(&parts.condition, written.location);
        if self.unit.types.is_bool(to) && !self.inspection.is_measured {
            self.check_integer_as_truth(written);
        }
        let truth = self.known_truth(self.typed(&parts.condition));
        match &parts.then {
            Some(then) => {
                self.walk(&parts.condition, written.location);
                self.walk_if(truth != Some(false), |sema| sema.walk_operand(then, to, context));
            }
            None => self.walk_operand(&parts.condition, to, context),
        }
        self.walk_if(truth != Some(true), |sema| sema.walk_operand(&parts.otherwise, to, context));
    }

    #[inline(never)]
    fn walk_call(&mut self, written: &Written, call: &Call) {
        let context = place_of(written);
        let function = self.target_of(&call.callee).and_then(|target| self.unit.types.function(target));
        let Some(function) = function else { return self.walk_builtin(written, call, context) };
        self.check_call(written, call, function);
        self.walk(&call.callee, context);
        for (index, argument) in call.arguments.iter().enumerate() {
            let to = function.parameters.get(index).copied().unwrap_or_else(|| {
                let is_float = self.unit.types.same(self.typed(argument).ty, Type::FLOAT);
                if is_float { Type::DOUBLE } else { UNCHANGED }
            });
            let passed = if to == UNCHANGED { self.typed(argument).ty } else { to };
            if self.unit.types.is_pointer(passed) {
                self.check_pointer_argument(call, index, passed);
            }
            self.walk_operand(argument, to, context);
        }
    }

    /// For a builtin that is no function. Only some convert their arguments as a function would.
    #[inline(never)]
    fn walk_builtin(&mut self, written: &Written, call: &Call, context: Location) {
        use Builtin::*;
        let converted = match self.typed(written).kind {
            ExprKind::Builtin(
                LeadingZeros | TrailingZeros | CountOnes | Parity | FirstSet | SignBits | ByteSwap | BitReverse
                | RotateLeft | RotateRight | Expect,
                converted,
            ) if converted.len() == call.arguments.len() => converted,
            _ => &[],
        };
        let name = self.spelling_at(call.callee.position);
        let name = name.trim_start_matches("__builtin_");
        if self.rules_out_special_values() {
            self.check_special_value(name.as_bytes(), written);
        }
        let runs = !name.starts_with("preserve_")
            && !matches!(name, "btf_type_id" | "constant_p" | "classify_type" | "object_size" | "dynamic_object_size");
        let stored = match name.trim_start_matches("__c11").strip_prefix("_atomic_").or(name.strip_prefix("__atomic_"))
        {
            Some("compare_exchange_n" | "compare_exchange_strong" | "compare_exchange_weak") => 2..3,
            Some(operation) if matches!(operation, "store_n" | "exchange_n") || operation.contains("fetch") => 1..2,
            _ if name.starts_with("__sync_") => 1..3,
            _ => 0..0,
        };
        let object = call.arguments.first().and_then(|first| self.target_of(first));
        let object = object.filter(|&ty| self.unit.types.is_integer(ty)).map_or(UNCHANGED, Type::bare);
        for (index, argument) in call.arguments.iter().enumerate() {
            let to = if stored.contains(&index) { object } else { converted.get(index).map_or(UNCHANGED, |it| it.ty) };
            self.walk_if(runs, |sema| sema.walk_operand(argument, to, context));
        }
    }
}
