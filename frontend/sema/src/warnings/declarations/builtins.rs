//! Warnings about the arguments of builtins.

use crate::syntax::{self, Call};
use crate::{Attribute, Builtin, Expr, ExprKind, Sema, Type};
use sancc_options::Standard;
use sancc_source::{Location, Warning};

impl<'a> Sema<'_, 'a> {
    fn warn_of_argument(&mut self, warning: Warning, argument: &syntax::Expr, message: &str) {
        self.warn(warning, argument.start(), message);
        self.underline(argument);
    }

    /// `name` is without `__builtin_`.
    pub(crate) fn check_builtin_arguments(&mut self, name: &str, call: &Call, values: &[Expr<'a>], location: Location) {
        if name.starts_with("alloca_with_align") {
            self.check_alloca(location);
        }
        match (name, values, call.arguments) {
            ("va_start" | "stdarg_start" | "ms_va_start", [_, last], [_, written]) => {
                self.check_va_start(last, written)
            }
            ("frame_address" | "return_address", [level], _)
                if self.unit.evaluate_integer(level).is_some_and(|it| it != 0) =>
            {
                self.warn(
                    Warning::FrameAddress,
                    location,
                    "a caller's frame may not be there to read, so this can crash",
                )
            }
            ("assume", [condition], [written]) if self.surely_has_effects(condition) => self.warn_of_argument(
                Warning::Assume,
                written,
                "an assumption is not evaluated, so its side effects are lost",
            ),
            ("alloca_with_align" | "alloca_with_align_uninitialized", _, [_, alignment])
                if matches!(alignment.without_parens().kind, syntax::ExprKind::Alignof(_)) =>
            {
                self.warn_of_argument(
                    Warning::AllocaWithAlignAlignof,
                    alignment,
                    "this alignment counts bits, not bytes",
                )
            }
            ("assume_aligned", [_, alignment, ..], _)
                if self.unit.evaluate_integer(alignment).is_some_and(|it| it > 1 << 32) =>
            {
                self.warn(
                    Warning::BuiltinAssumeAlignedAlignment,
                    location,
                    "no alignment is larger than 4294967296 bytes",
                )
            }
            _ => {}
        }
    }

    pub(crate) fn check_alloca(&mut self, location: Location) {
        self.warn(Warning::Alloca, location, "'alloca' cannot report that the stack is too small");
    }

    fn surely_has_effects(&self, value: &Expr<'a>) -> bool {
        let is_pure = |callee: &Expr| {
            callee.addressed_global().is_some_and(|id| self.unit[id].attributes.has(Attribute::PURE | Attribute::CONST))
        };
        match value.kind {
            ExprKind::Assign(..) | ExprKind::Modify(_) => true,
            ExprKind::Call([callee, ..]) if !is_pure(callee) => true,
            _ => value.operands().iter().any(|operand| self.surely_has_effects(operand)),
        }
    }

    /// C17 7.16.1.4p4.
    fn check_va_start(&mut self, value: &Expr, written: &syntax::Expr) {
        let Some(last) = self.declaration_warnings.last_parameter else { return };
        if self.is_at_least(Standard::C23) && value.as_integer() == Some(0) {
            return;
        }
        let mut named = value;
        while let ExprKind::Convert { operand, .. } | ExprKind::Load(operand) = named.kind {
            named = operand;
        }
        let (local, types) = (self.unit[last], &self.unit.types);
        let is_promoted = types.same(local.ty.bare(), Type::FLOAT)
            || types
                .integer(local.ty)
                .is_some_and(|it| it.rank < crate::Rank::Int && it.rank != crate::Rank::BitPrecise);
        let message = match named.kind {
            ExprKind::Local(id) if id == last && local.is_register => {
                "'va_start' is undefined for a 'register' parameter"
            }
            ExprKind::Local(id) if id == last && is_promoted => {
                "'va_start' is undefined for a parameter of a type that is promoted"
            }
            ExprKind::Local(id) if id == last => return,
            _ => "'va_start' must be given the last named parameter",
        };
        self.warn_of_argument(Warning::Varargs, written, message);
        self.context.note(local.location, "the last parameter is here");
    }

    /// `is_for_failure` is for the second order of a comparison and exchange.
    pub(crate) fn check_memory_order(
        &mut self,
        builtin: Builtin,
        order: &Expr<'a>,
        is_for_failure: bool,
        location: Location,
    ) {
        const CONSUME: i128 = 1;
        const ACQUIRE: i128 = 2;
        const RELEASE: i128 = 3;
        const BOTH: i128 = 4;
        let Some(order) = self.unit.evaluator(false, false).integer(order) else { return };
        let suits = match builtin {
            Builtin::Fence(_) => true,
            _ if !(0..=5).contains(&order) => false,
            Builtin::AtomicStore => !matches!(order, CONSUME | ACQUIRE | BOTH),
            _ if builtin == Builtin::AtomicLoad || is_for_failure => !matches!(order, RELEASE | BOTH),
            _ => true,
        };
        if !suits {
            // The orders are predefined macros, but it is the caller that chose one.
            let location = self.context.sources.file_location(location);
            self.warn(Warning::AtomicMemoryOrdering, location, "this memory order does not suit the operation");
        }
    }
}
