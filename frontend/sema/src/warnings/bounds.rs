//! Constant subscripts and offsets that leave their array.

use super::Written;
use super::written::without_casts;
use crate::{ExprKind, Length, Sema, Type, TypeKind};
use sancc_parse::syntax::ExprKind as Syntax;
use sancc_source::Warning;

impl Sema<'_, '_> {
    #[inline]
    pub(super) fn check_subscript(&mut self, written: &Written, base: &Written, index: &Written, is_address: bool) {
        let value = self.typed(index);
        match self.number_of(value) {
            Some(number) => self.check_index(Warning::ArrayBounds, base, index, number, is_address),
            None if self.may_warn(Warning::CharSubscripts) && self.unit.types.same(value.ty, Type::CHAR) => {
                self.flag(Warning::CharSubscripts, written.location, &[index], "array subscript is of type 'char'");
            }
            None => {}
        }
    }

    pub(super) fn check_offset(&mut self, pointer: &Written, offset: &Written, subtracts: bool) {
        if let Some(number) = self.number_in(offset) {
            let number = if subtracts { number.wrapping_neg() } else { number };
            self.check_index(Warning::ArrayBoundsPointerArithmetic, pointer, offset, number, true);
        }
    }

    fn check_index(&mut self, warning: Warning, base: &Written, index: &Written, number: i128, is_address: bool) {
        let (types, array) = (&self.unit.types, without_casts(base));
        let TypeKind::Array(_, Length::Fixed(1..)) = types.kind(self.typed(array).ty) else { return };
        let step = self.target_of(base).map_or(0, |target| types.size(target));
        let Some(length) = types.size(self.typed(array).ty).checked_div(step).map(i128::from) else { return };
        if (0..length + i128::from(is_address)).contains(&number) || !self.has_firm_length(array) {
            return;
        }
        let text =
            format!("array index {number} is outside the array, which has type {}", self.show(self.typed(array).ty));
        if self.flag(warning, array.start(), &[index], text) {
            let mut owner = array;
            while let Syntax::Index(outer, _) = owner.kind {
                owner = without_casts(outer);
            }
            match (self.variable(owner), self.typed(owner).kind) {
                (Some(variable), _) => self.note_declaration(variable),
                (_, ExprKind::Member(_, field)) => {
                    self.add_note(field.location, format!("'{}' is declared here", self.name(field.name)))
                }
                _ => {}
            }
        }
    }

    /// The last member of a struct may stand for a longer array.
    fn has_firm_length(&self, array: &Written) -> bool {
        let (types, value) = (&self.unit.types, self.typed(array));
        let ExprKind::Member(owner, field) = value.kind else { return true };
        !types.may_be_longer(value.ty)
            || types
                .record(owner.ty)
                .and_then(|record| record.fields.last())
                .is_some_and(|last| last.name != field.name)
    }
}
