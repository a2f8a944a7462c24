//! Tells `-fsanitize=object-bounds` where a pointer's bounds narrow to an array member, and where they widen again.

use crate::spaces::Space;
use crate::{Lowering, Place};
use sancc_ir::{self as ir, Intrinsic, Value};
use sancc_options::Sanitizers;
use sancc_sema::{Expr, ExprKind, Length, Type, TypeKind};

impl<'a> Lowering<'_, '_, 'a> {
    /// The address of an lvalue, as a pointer to `pointee`.
    #[inline]
    pub fn decayed(&mut self, array: &Expr<'a>, place: Place, pointee: Type) -> Value {
        if !self.sanitizers.contains(Sanitizers::OBJECT_BOUNDS) {
            return place.address;
        }
        self.narrowed(array, place, pointee).unwrap_or(place.address)
    }

    fn narrowed(&mut self, array: &Expr<'a>, place: Place, pointee: Type) -> Option<Value> {
        let ExprKind::Member(base, field) = array.kind else { return None };
        // An array of no elements or of one is a marker, or the start of more.
        let is_meant = matches!(self.types.kind(array.ty), TypeKind::Array(_, Length::Fixed(2..)));
        if !is_meant || place.space != Space::Memory || self.types.size(pointee) == self.types.size(array.ty) {
            return None;
        }
        let (size, rest) = (self.room_of(array)?, self.types.size(base.ty) - field.offset);
        let (name, record) = (self.shared.name(field.name), self.types.spell(base.ty, &self.shared.context.names));
        let text = format!("intra-object-overflow\0member '{name}' of '{record}'\0");
        let others = self.types.record(base.ty)?.fields.iter();
        let borders = others.flat_map(|other| [other.offset, other.offset + self.types.size(other.ty)]);
        let near =
            borders.filter_map(|border| border.checked_sub(field.offset + size).filter(|&distance| distance < 64));
        let borders = near.fold(0u64, |all, distance| all | 1 << distance);
        let bytes = [text.as_bytes(), &rest.to_le_bytes(), &borders.to_le_bytes()].concat();
        let description = self.shared.runtime_data(ir::Data::bytes(&bytes), true);
        let operands = [place.address, self.word(size), self.ir.symbol_address(description), self.word(rest)];
        Some(self.ir.intrinsic(Intrinsic::NarrowBounds, ir::Type::Pointer, &operands))
    }

    /// The bytes from a member's start to the first that is surely another's. A struct's last member reaches as far as the
    /// struct does, and so does each member of a union.
    fn room_of(&self, member: &Expr<'a>) -> Option<u64> {
        let ExprKind::Member(base, field) = member.kind else { return None };
        let record = self.types.record(base.ty)?;
        let end = field.offset + self.types.size(field.ty);
        let is_followed = record
            .fields
            .iter()
            .any(|other| other.offset >= end && (self.types.is_array(other.ty) || self.types.size(other.ty) > 0));
        if is_followed && !record.is_union {
            Some(end - field.offset)
        } else if self.is_one_of_several(base) {
            Some(self.types.size(base.ty) - field.offset)
        } else {
            Some(self.room_of(base)? - field.offset)
        }
    }

    /// Whether it is an element of an array, and so has no room to spare behind it.
    fn is_one_of_several(&self, record: &Expr<'a>) -> bool {
        let ExprKind::Dereference(&Expr { kind: ExprKind::PointerAdd { pointer, .. }, .. }) = record.kind else {
            return false;
        };
        matches!(pointer.kind, ExprKind::Address(array)
            if matches!(self.types.kind(array.ty), TypeKind::Array(element, Length::Fixed(2..)) if self.types.size(element) == self.types.size(record.ty)))
            && !self.types.record(record.ty).is_some_and(|record| record.is_union)
    }

    /// A fixed step back may lead from a member to a header before it, if the step is a `sizeof` or an `offsetof`, or
    /// follows a cast.
    #[inline]
    pub fn before_step(
        &mut self,
        (base, pointer): (Value, &Expr),
        (count, index): (Value, &Expr),
        subtracts: bool,
    ) -> Value {
        if !self.sanitizers.contains(Sanitizers::OBJECT_BOUNDS) {
            return base;
        }
        let goes_back =
            self.ir.signed_constant(count).is_some_and(|count| if subtracts { count > 0 } else { count < 0 });
        let is_cast = matches!(pointer.kind, ExprKind::Convert { is_implicit: false, .. });
        if goes_back && (is_cast || !self.types.is_signed(index.ty)) {
            return self.ir.intrinsic(Intrinsic::WidenBounds, ir::Type::Pointer, &[base]);
        }
        base
    }

    /// A cast to a struct may lead from a member back to what holds it.
    pub fn widened(&mut self, pointer: Value, from: Type, to: Type) -> Value {
        let record = |ty: Type| self.types.record(self.types.pointee(ty)?).map(std::ptr::from_ref);
        if record(to).is_none() || record(to) == record(from) || !self.types.is_pointer(from) {
            return pointer;
        }
        self.ir.intrinsic(Intrinsic::WidenBounds, ir::Type::Pointer, &[pointer])
    }
}
