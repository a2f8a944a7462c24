//! Warnings about code that is valid but probably wrong. A false one breaks a build, so each errs towards silence.

pub(crate) mod declarations;
mod flow;
mod format;
mod operands;
mod uninitialized;
mod unused;

use crate::*;
use syntax::ExprKind as Syntax;

impl<'a> Sema<'_, 'a> {
    /// Warns of what would happen at run time, unless the code never runs or a macro made it, perhaps odd on purpose.
    pub(crate) fn warn_if_it_runs(&mut self, warning: Warning, location: Location, message: impl Into<String>) {
        self.shows_error_type.set(false);
        if !location.is_in_macro() && self.unevaluated == 0 && self.context.warns(warning, location) {
            self.run_time_warnings.push((warning, location, message.into()));
        }
    }

    pub(crate) fn report_run_time_warnings(&mut self) {
        for (warning, location, message) in std::mem::take(&mut self.run_time_warnings) {
            self.warn(warning, location, message);
        }
    }

    pub(crate) fn check_condition(&mut self, syntax: &syntax::Expr, value: &Expr) {
        if let Syntax::Assign(None, ..) = syntax.kind {
            self.warn(
                Warning::Parentheses,
                syntax.location,
                "using the result of an assignment as a condition without parentheses",
            );
        }
        if let (Syntax::Identifier(name), Some(id)) = (syntax.kind, value.addressed_global())
            && !self.unit[id].attributes.has(Attribute::WEAK | Attribute::WEAK_IMPORT)
        {
            self.warn_if_it_runs(
                Warning::PointerBoolConversion,
                syntax.location,
                format!("address of '{}' will always evaluate to 'true'", self.name(name)),
            );
        }
    }

    pub(crate) fn check_assignment(&mut self, place: &Expr, value: &Expr, location: Location) {
        if let (ExprKind::Local(target), ExprKind::Load(&Expr { kind: ExprKind::Local(source), .. })) =
            (place.kind, value.kind)
            && target == source
            && !value.location.is_in_macro()
            && !place.ty.has(Qualifiers::VOLATILE)
        {
            self.warn_if_it_runs(Warning::SelfAssign, location, "explicitly assigning value of variable to itself");
        }
    }

    pub(crate) fn check_constant_conversion(&mut self, value: &Expr, ty: Type, location: Location) {
        let Some(target) = self
            .unit
            .types
            .integer(ty)
            .filter(|target| target.rank != Rank::Bool && !location.is_in_macro() && self.unevaluated == 0)
        else {
            return;
        };
        match (value.kind, self.unit.types.float(value.ty)) {
            (ExprKind::Integer(bits), _)
                if target.bits < 64
                    && !(-(1 << target.bits)..1 << target.bits).contains(&bits.get())
                    && self.unit.types.is_signed(value.ty) =>
            {
                self.warn_if_it_runs(
                    Warning::ConstantConversion,
                    location,
                    format!(
                        "implicit conversion to {} changes value from {} to {}",
                        self.show(ty),
                        bits.get(),
                        target.wrap(bits.get())
                    ),
                );
            }
            (ExprKind::Float(bits), Some(kind)) => {
                let whole = kind.truncate(bits.get() as u128, target).0;
                if kind
                    .compare(kind.nearest_to_integer(whole, target.is_signed).bits, bits.get() as u128)
                    .is_none_or(|order| order.is_ne())
                {
                    self.warn_if_it_runs(
                        Warning::LiteralConversion,
                        location,
                        format!("implicit conversion to {} changes value to {whole}", self.show(ty)),
                    );
                }
            }
            _ => {}
        }
    }

    pub(crate) fn check_subscript(&mut self, base: &Expr, index: &Expr, location: Location) {
        match (index.as_integer(), self.unit.types.kind(base.ty)) {
            (Some(index), TypeKind::Array(_, Length::Fixed(length @ 1..)))
                if !(0..length.into()).contains(&index) && self.has_firm_length(base) =>
            {
                let message =
                    format!("array index {index} is outside the array, which has type {}", self.show(base.ty));
                let warnings = self.run_time_warnings.len();
                self.warn_if_it_runs(Warning::ArrayBounds, location, message);
                self.past_the_end =
                    (index == length.into() && self.run_time_warnings.len() > warnings).then_some(location);
            }
            (None, _) if self.unit.types.same(index.ty, Type::CHAR) => {
                self.warn(Warning::CharSubscripts, location, "array subscript is of type 'char'")
            }
            _ => {}
        }
    }

    /// The last member of a struct may stand for a longer array.
    fn has_firm_length(&self, array: &Expr) -> bool {
        match array.kind {
            ExprKind::Local(_) | ExprKind::Global(_) => true,
            ExprKind::Member(..) if !self.unit.types.may_be_longer(array.ty) => true,
            ExprKind::Member(owner, field) => self.unit.types.record(owner.ty).is_some_and(|record| {
                !record.is_union && record.fields.last().is_some_and(|last| last.name != field.name)
            }),
            _ => false,
        }
    }

    /// The element just past an array's end has an address, so taking that withdraws the warning.
    pub(crate) fn allow_address_past_the_end(&mut self, subscript: Location) {
        if self.past_the_end == Some(subscript) {
            self.run_time_warnings
                .retain(|&(warning, location, _)| (warning, location) != (Warning::ArrayBounds, subscript));
        }
    }

    pub(crate) fn check_returned(&mut self, value: &Expr, result: Type) {
        if let ExprKind::Address(&Expr { kind: ExprKind::Local(id), .. }) = value.kind
            && self.unit.types.is_pointer(result)
        {
            self.warn(
                Warning::ReturnStackAddress,
                value.location,
                format!(
                    "address of stack memory associated with local variable '{}' returned",
                    self.name(self.unit[id].name)
                ),
            );
        }
    }

    pub(crate) fn check_call(&mut self, id: GlobalId, converted: &[Expr<'a>], written: &[(Expr<'a>, Location)]) {
        let Attributes { nonnull, format, .. } = self.unit[id].attributes;
        for (index, (value, location)) in written.iter().enumerate().take(if nonnull == 0 { 0 } else { 32 }) {
            if nonnull >> index & 1 == 1
                && self.unit.types.is_pointer(converted[index].ty)
                && self.is_null_constant(value)
            {
                // `NULL` is a macro, but no less a mistake for that.
                let location = self.context.sources.file_location(*location);
                self.warn_if_it_runs(
                    Warning::Nonnull,
                    location,
                    "null passed to a callee that requires a non-null argument",
                );
            }
        }
        if let Some((kind, string, first @ 1..)) = format
            && self.context.diagnostics.may_warn(Warning::Format)
            && let Some(&text) = written.get(usize::from(string).wrapping_sub(1))
        {
            self.check_format(kind, text, written.get(usize::from(first) - 1..).unwrap_or_default());
        }
    }

    /// Says whether a `switch` on an enumeration has a case for every enumerator. The cases are sorted.
    pub(crate) fn check_enum_coverage(&mut self, value: &Expr<'a>, cases: &[Case], location: Location) -> bool {
        let TypeKind::Enum(id) = self.unit.types.kind(value.ty) else { return false };
        let is_missing = |entry: &&(Symbol, i128)| {
            cases.get(cases.partition_point(|case| case.last < entry.1)).is_none_or(|case| case.first > entry.1)
                && !self.spare_names.contains(&entry.0)
        };
        let Some(&(name, _)) = self.unit.types.enums[id as usize].enumerators.iter().find(is_missing) else {
            return true;
        };
        if self.unit.evaluate(value).is_none() {
            self.warn(
                Warning::Switch,
                location,
                format!("enumeration value '{}' not handled in switch", self.name(name)),
            );
        }
        false
    }

    pub(crate) fn check_function(&mut self, id: GlobalId, function: &Function<'a>, result: Type) {
        // A naked function reaches its parameters from assembly.
        if !self.unit[id].attributes.has(Attribute::NAKED) {
            self.check_unused_locals(function);
        }
        self.check_initialization(function);
        self.check_flow(id, function, result);
    }
}
