//! Values that a function should not return.

use super::Written;
use super::written::Variable;
use crate::{Attribute, BinaryOperator as Op, Expr, ExprKind, Sema, Type};
use sancc_parse::syntax::ExprKind as Syntax;
use sancc_source::Warning;

impl<'a> Sema<'_, 'a> {
    #[inline]
    pub(super) fn check_returned(&mut self, written: &Written, result: Type) {
        if self.unit.types.is_pointer(result) || matches!(written.kind, Syntax::Cast(..) | Syntax::Conditional(..)) {
            self.check_returned_pointer(written, result);
        }
    }

    fn check_returned_pointer(&mut self, written: &Written, result: Type) {
        let (value, function) = (*self.typed(written), self.state().id);
        let (types, location) = (&self.unit.types, self.outside_built_in_macro(written.start()));
        if self.is_cast_null(written)
            && (self.unit[function].attributes.has(Attribute::RETURNS_NONNULL) || types.nonnull_mark(result).is_some())
        {
            self.flag(
                Warning::Nonnull,
                location,
                &[written],
                "null is returned from a function that promises otherwise",
            );
            return;
        }
        let Some(place) =
            (if types.is_array(value.ty) { self.frame_place(&value) } else { self.place_in_frame(&value) })
        else {
            return;
        };
        let variable = Variable::at(&place);
        let what = match (variable, place.kind) {
            (Some(variable), _) => {
                format!("stack memory associated with local variable '{}'", self.describe_variable(variable).0)
            }
            (_, ExprKind::LabelAddress(_)) => "a label".to_owned(),
            _ => "a compound literal on the stack".to_owned(),
        };
        if self.flag(Warning::ReturnStackAddress, place.location, &[written], format!("address of {what} returned")) {
            variable.into_iter().for_each(|variable| self.note_declaration(variable));
        }
    }

    /// What a pointer points into, if that ends with the function.
    fn place_in_frame(&self, pointer: &Expr<'a>) -> Option<Expr<'a>> {
        match pointer.kind {
            ExprKind::Address(place) => self.frame_place(place),
            ExprKind::LabelAddress(_) => Some(*pointer),
            ExprKind::Convert { operand, .. } if self.unit.types.size(pointer.ty) == 8 => self.place_in_frame(operand),
            ExprKind::PointerAdd { pointer, .. } | ExprKind::Binary(Op::Comma, _, pointer) => {
                self.place_in_frame(pointer)
            }
            ExprKind::Conditional([_, then, otherwise]) => {
                self.place_in_frame(then).or_else(|| self.place_in_frame(otherwise))
            }
            _ => None,
        }
    }

    fn frame_place(&self, place: &Expr<'a>) -> Option<Expr<'a>> {
        match place.kind {
            ExprKind::Local(_) | ExprKind::CompoundLiteral(..) => Some(*place),
            ExprKind::Member(owner, _) => self.frame_place(owner),
            ExprKind::Dereference(pointer) => self.place_in_frame(pointer),
            _ => None,
        }
    }
}
