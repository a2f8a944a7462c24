//! Warnings about code that is valid but probably wrong. A false one breaks a build, so each errs towards silence.

mod flow;
mod format;
mod uninitialized;

use crate::*;
use BinaryOperator as Op;
use syntax::ExprKind as Syntax;

impl<'a> Sema<'_, 'a> {
    /// Code that a macro produced is often odd on purpose.
    fn warn_outside_macros(&mut self, warning: Warning, location: Location, message: impl Into<String>) {
        if !location.is_in_macro() && self.unevaluated == 0 {
            self.warn(warning, location, message);
        }
    }

    pub(crate) fn check_shadowing(&mut self, name: syntax::Name) {
        let outer = self.scopes.find(Namespace::Ordinary, name.symbol);
        if self.context.diagnostics.may_warn(Warning::Shadow) && outer.depth < self.scopes.depth() {
            let is_variable = matches!(outer.entity, Entity::Local(_))
                || matches!(outer.entity, Entity::Global(id) if self.unit.types.function(self.unit[id].ty).is_none());
            if is_variable && !self.context.sources.is_in_system_header(outer.location) {
                self.warn(
                    Warning::Shadow,
                    name.location,
                    format!("declaration of '{}' shadows an outer variable", self.name(name.symbol)),
                );
                self.context.note(outer.location, "previous declaration is here");
            }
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
            && !self.unit[id].attributes.has(Attribute::WEAK)
        {
            self.warn_outside_macros(
                Warning::Address,
                syntax.location,
                format!("address of '{}' will always evaluate to 'true'", self.name(name)),
            );
        }
    }

    pub(crate) fn check_discarded(&mut self, syntax: &syntax::Expr, value: &Expr) {
        let location = syntax.location;
        match value.kind {
            ExprKind::Call([callee, ..]) => {
                if callee
                    .addressed_global()
                    .is_some_and(|id| self.unit[id].attributes.has(Attribute::WARN_UNUSED_RESULT))
                    && !self.unit.types.is_void(value.ty)
                {
                    self.warn(
                        Warning::UnusedResult,
                        value.location,
                        "ignoring return value of function declared with 'warn_unused_result' attribute",
                    );
                }
            }
            ExprKind::Assign(&Expr { kind: ExprKind::Local(id), .. }, _) => self.unit[id].stores += 1,
            _ if location.is_in_macro() || self.unit.types.is_void(value.ty) || value.ty.is_error() => {}
            ExprKind::Binary(operator, ..) if operator.is_comparison() => {
                self.warn(Warning::UnusedComparison, location, "comparison result unused")
            }
            _ if matches!(
                syntax.without_parens().kind,
                Syntax::Call(_) | Syntax::Cast(..) | Syntax::Conditional(_)
            ) || value.has_side_effects() => {}
            _ => self.warn(Warning::UnusedValue, location, "expression result unused"),
        }
    }

    pub(crate) fn check_assignment(&mut self, place: &Expr, value: &Expr, location: Location) {
        if let (ExprKind::Local(target), ExprKind::Load(&Expr { kind: ExprKind::Local(source), .. })) =
            (place.kind, value.kind)
            && target == source
            && !value.location.is_in_macro()
            && !place.ty.has(Qualifiers::VOLATILE)
        {
            self.warn_outside_macros(Warning::SelfAssign, location, "explicitly assigning value of variable to itself");
        }
    }

    #[inline(never)]
    pub(crate) fn check_operands(
        &mut self,
        operator: Op,
        (left, first): (&syntax::Expr, &Expr<'a>),
        (right, second): (&syntax::Expr, &Expr<'a>),
        location: Location,
    ) {
        let inner =
            |syntax: &syntax::Expr| if let Syntax::Binary(operator, ..) = syntax.kind { Some(operator) } else { None };
        let either = |test: fn(Op) -> bool| inner(left).is_some_and(test) || inner(right).is_some_and(test);
        let (integer, count) = (self.unit.types.integer(self.unit.types.promoted(first.ty)), second.as_integer());
        let (warning, message) = match operator {
            _ if location.is_in_macro() || self.unevaluated > 0 => return,
            Op::Divide | Op::Remainder if count == Some(0) && integer.is_some() => {
                (Warning::DivisionByZero, "division by zero is undefined")
            }
            Op::ShiftLeft | Op::ShiftRight => match count.zip(integer) {
                Some((..0, _)) => (Warning::ShiftCountNegative, "shift count is negative"),
                Some((count, integer)) if count >= integer.bits.into() => {
                    (Warning::ShiftCountOverflow, "shift count >= width of type")
                }
                _ if either(|it| matches!(it, Op::Add | Op::Subtract)) => {
                    (Warning::ShiftOperatorParentheses, "a shift has lower precedence than '+' and '-'")
                }
                _ => return,
            },
            Op::And | Op::Or | Op::Xor
                if inner(left).is_some_and(Op::is_comparison) != inner(right).is_some_and(Op::is_comparison)
                    && inner(left) != Some(operator) =>
            {
                (Warning::Parentheses, "a bitwise operator has lower precedence than a comparison")
            }
            Op::LogicalOr if either(|it| it == Op::LogicalAnd) => {
                (Warning::LogicalOperatorParentheses, "'&&' within '||'")
            }
            _ if !operator.is_comparison() => return,
            _ if [first, second]
                .iter()
                .any(|it| matches!(it.kind, ExprKind::Address(Expr { kind: ExprKind::String(_), .. })))
                && !self.is_null_constant(second) =>
            {
                (Warning::StringCompare, "result of comparison against a string literal is unspecified")
            }
            _ if self.context.diagnostics.may_warn(Warning::SignCompare)
                && self.mixes_signs(operator, first, second) =>
            {
                return self.warn(
                    Warning::SignCompare,
                    location,
                    format!(
                        "comparison of integers of different signs: {} and {}",
                        self.show(first.ty),
                        self.show(second.ty)
                    ),
                );
            }
            _ => return,
        };
        self.warn(warning, location, message);
    }

    fn mixes_signs(&self, operator: Op, first: &Expr<'a>, second: &Expr<'a>) -> bool {
        let types = &self.unit.types;
        let (signed, unsigned) = if types.is_signed(first.ty) { (first, second) } else { (second, first) };
        let is_plain = |value: &Expr| matches!(value.kind, ExprKind::Load(_) | ExprKind::Call(_));
        let is_equality = matches!(operator, Op::Equal | Op::NotEqual);
        types.is_signed(signed.ty)
            && types.is_integer(unsigned.ty)
            && !types.is_signed(types.common_real(self.promoted_type(signed), self.promoted_type(unsigned)))
            && self.unit.evaluate_integer(signed).map_or(is_plain(signed), |value| value < 0)
            && (!is_equality || (is_plain(unsigned) && self.unit.evaluate(unsigned).is_none()))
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
                self.warn(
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
                    .compare(kind.nearest_to_integer(whole, target.is_signed), bits.get() as u128)
                    .is_none_or(|order| order.is_ne())
                {
                    self.warn(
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
        match (index.as_integer(), base.kind, self.unit.types.kind(base.ty)) {
            // One past the end may be there for its address.
            (
                Some(index),
                ExprKind::Local(_) | ExprKind::Global(_),
                TypeKind::Array(_, Length::Fixed(length @ 1..)),
            ) if !(0..=length.into()).contains(&index) => {
                self.warn_outside_macros(
                    Warning::ArrayBounds,
                    location,
                    format!("array index {index} is outside the array, which has type {}", self.show(base.ty)),
                );
            }
            (None, ..) if self.unit.types.same(index.ty, Type::CHAR) => {
                self.warn(Warning::CharSubscripts, location, "array subscript is of type 'char'")
            }
            _ => {}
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
                self.warn(Warning::Nonnull, *location, "null passed to a callee that requires a non-null argument");
            }
        }
        if let Some((string, first @ 1..)) = format
            && self.context.diagnostics.may_warn(Warning::Format)
            && let Some(&(text, location)) = written.get(usize::from(string).wrapping_sub(1))
        {
            self.check_format(&text, location, written.get(usize::from(first) - 1..).unwrap_or_default());
        }
    }

    /// Says whether a `switch` on an enumeration has a case for every enumerator. The cases are sorted.
    pub(crate) fn check_enum_coverage(&mut self, ty: Type, cases: &[Case], location: Location) -> bool {
        let TypeKind::Enum(id) = self.unit.types.kind(ty) else { return false };
        let is_missing = |entry: &&(Symbol, i128)| {
            cases.get(cases.partition_point(|case| case.last < entry.1)).is_none_or(|case| case.first > entry.1)
        };
        let Some(&(name, _)) = self.unit.types.enums[id as usize].enumerators.iter().find(is_missing) else {
            return true;
        };
        self.warn(Warning::Switch, location, format!("enumeration value '{}' not handled in switch", self.name(name)));
        false
    }

    pub(crate) fn check_function(&mut self, id: GlobalId, function: &Function<'a>, result: Type) {
        for index in function.locals.clone() {
            let local = &self.unit[LocalId(index)];
            let is_own_parameter = || function.parameters.iter().any(|parameter| parameter.0.0 == index);
            let (warning, text) = match local.references {
                _ if local.name.is_empty() || local.may_be_unused => continue,
                0 if !local.is_parameter => (Warning::UnusedVariable, "unused variable"),
                0 if is_own_parameter() => (Warning::UnusedParameter, "unused parameter"),
                count if count == local.stores && !local.is_parameter && !local.ty.has(Qualifiers::VOLATILE) => {
                    (Warning::UnusedButSetVariable, "variable is set but not used:")
                }
                _ => continue,
            };
            if self.context.diagnostics.may_warn(warning) {
                self.warn(warning, local.location, format!("{text} '{}'", self.name(local.name)));
            }
        }
        self.check_flow(id, function, result);
        self.check_initialization(function);
    }

    pub(crate) fn check_unused_globals(&mut self) {
        for id in (0..self.unit.globals.len() as u32).map(GlobalId) {
            let (global, rare) = (self.unit[id], self.unit[id].attributes.rare());
            let is_kept = global.attributes.has(Attribute::UNUSED | Attribute::USED)
                || rare.constructor.or(rare.destructor).is_some();
            let (warning, text) = match global.definition {
                _ if global.is_external || global.name.is_empty() || is_kept => continue,
                Definition::None if global.is_referenced => {
                    (Warning::UndefinedInternal, "function has internal linkage but is not defined:")
                }
                _ if global.is_referenced
                    || self.context.diagnostics.has_errors()
                    || !self.context.sources.is_in_main_file(global.location)
                    || global.location.is_in_macro() =>
                {
                    continue;
                }
                Definition::Function(_) => (Warning::UnusedFunction, "unused function"),
                Definition::Data(_) if global.ty.has(Qualifiers::CONST) && global.owner.is_none() => {
                    (Warning::UnusedConstVariable, "unused variable")
                }
                Definition::Data(_) | Definition::Tentative => (Warning::UnusedVariable, "unused variable"),
                _ => continue,
            };
            self.warn(warning, global.location, format!("{text} '{}'", self.name(global.name)));
        }
    }
}
