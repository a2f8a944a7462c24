//! `-fsanitize=array-bounds`, and how much of an object `-fsanitize=object-size` asks for.

use crate::handlers::Detail;
use crate::{Lowering, Place};
use sancc_ir::{self as ir, Predicate, Value};
use sancc_options::Sanitizers;
use sancc_sema::{Expr, ExprKind, Field, Length, Type, TypeKind};

/// What becomes of a pointer to an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// `array + index`.
    Sum,
    /// `&array[index]`.
    Address,
    Access,
}

impl<'a> Lowering<'_, '_, 'a> {
    pub fn check_index(&mut self, (array, place): (&Expr<'a>, Place), index: (Value, Type), usage: Usage) {
        if let Some(length) = self.length_of(array, place, usage) {
            self.check_below(length, array.ty, index, usage == Usage::Access);
        }
    }

    pub fn check_lane(&mut self, vector: Type, index: (Value, Type)) {
        if let Some((_, count)) = self.types.vector(vector) {
            let length = self.word(count.into());
            self.check_below(length, vector, index, true);
        }
    }

    fn check_below(&mut self, length: Value, whole: Type, (index, index_type): (Value, Type), is_accessed: bool) {
        let predicate = if is_accessed { Predicate::UnsignedGreaterOrEqual } else { Predicate::UnsignedGreater };
        let details = [Detail::Type(whole), Detail::Type(index_type)];
        self.check(Sanitizers::ARRAY_BOUNDS, ("out_of_bounds", 18), &details, &[index], |this| {
            match this.ir.constant_bits(index).zip(this.ir.constant_bits(length)) {
                Some((index, length)) => this.ir.boolean(predicate.evaluate(ir::Type::I64, index, length)),
                None => this.ir.compare(predicate, index, length),
            }
        });
    }

    fn length_of(&mut self, array: &Expr<'a>, place: Place, usage: Usage) -> Option<Value> {
        let TypeKind::Array(_, length) = self.types.kind(array.ty) else { return None };
        match (length, array.kind) {
            (Length::Fixed(_), ExprKind::Member(base, field)) if self.may_be_flexible(base.ty, field) => None,
            (Length::Fixed(length), _) => Some(self.word(length)),
            (Length::Variable(id), _) => {
                let place = self.local(id);
                Some(self.load_scalar(place, ir::Type::I64))
            }
            // As in clang, a sum may be made before the count is set.
            (_, ExprKind::Member(base, field)) if usage != Usage::Sum => self.counted_length(base, field, place),
            _ => None,
        }
    }

    /// As in clang: the last member, or one of a union that is too short to be meant.
    fn may_be_flexible(&self, ty: Type, field: &Field) -> bool {
        let is_short = matches!(self.types.kind(field.ty), TypeKind::Array(_, Length::Fixed(0 | 1)));
        self.types.may_be_longer(field.ty)
            && self.types.record(ty).is_some_and(|record| {
                (record.is_union && is_short) || record.fields.last().is_some_and(|last| std::ptr::eq(last, field))
            })
    }

    /// What the member that `counted_by` names holds. It is found from the array, so `base` is not evaluated again.
    fn counted_length(&mut self, mut base: &Expr<'a>, array: &Field, place: Place) -> Option<Value> {
        let (name, mut array_offset) = (array.counted_by?, array.offset);
        while let ExprKind::Member(outer, field) = base.kind
            && field.name.is_empty()
        {
            (base, array_offset) = (outer, array_offset + field.offset);
        }
        let path = self.types.find_member(base.ty, name)?;
        let (counter, offset) = (path[0].1, path.iter().map(|step| step.1.offset).sum::<u64>());
        let is_signed = self.types.integer(counter.ty)?.is_signed;

        let outer = std::mem::replace(&mut self.ir.flags, ir::Flags::NO_SANITIZE);
        let address = self.ir.offset(place.address, offset as i64 - array_offset as i64);
        let count = self.load(Place { bits: counter.bits, ..Place::plain(address, 1) }, counter.ty).scalar();
        let mut count = self.ir.resize(count, ir::Type::I64, is_signed);
        if is_signed {
            let (is_negative, zero) = (self.ir.compare_with_constant(Predicate::SignedLess, count, 0), self.word(0));
            count = self.ir.select(is_negative, zero, count);
        }
        self.ir.flags = outer;
        Some(count)
    }

    /// The bytes of a record that must exist for one member to be named. A record that ends in an array is often
    /// allocated with just the elements that it needs, which can be less than its `sizeof`.
    pub fn size_for_member(&self, record: Type, field: &Field) -> u64 {
        let Some(least) = self.start_of_final_array(record) else { return self.types.size(record) };
        let own = match field.bits {
            Some(bits) => (u64::from(bits.shift) + u64::from(bits.width)).div_ceil(8),
            None => self.start_of_final_array(field.ty).unwrap_or_else(|| self.types.size(field.ty)),
        };
        least.max(field.offset + own)
    }

    fn start_of_final_array(&self, ty: Type) -> Option<u64> {
        if self.types.is_array(ty) {
            return Some(0);
        }
        let record = self.types.record(ty).filter(|record| record.holds_array)?;
        let ends = if record.is_union { record.fields } else { std::slice::from_ref(record.fields.last()?) };
        ends.iter().filter_map(|field| Some(field.offset + self.start_of_final_array(field.ty)?)).min()
    }
}
