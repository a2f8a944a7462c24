//! Casts that drop a qualifier, raise an alignment, or change how a function is called.

use super::Written;
use crate::{BinaryOperator as Op, Expr, ExprKind, FunctionType, Qualifiers, Sema, Type, TypeKind};
use sancc_parse::syntax::ExprKind as Syntax;
use sancc_source::Warning;

/// The psABI aligns an array of at least so many bytes to as many.
const LARGE_ARRAY: u64 = 16;

/// The alignment of an address that is `offset` bytes past one aligned to `alignment`.
fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset).trailing_zeros()
}

impl<'a> Sema<'_, 'a> {
    #[inline]
    pub(super) fn check_cast(&mut self, cast: &Written, operand: &Written) {
        use Warning::{BadFunctionCast, CastAlign, CastFunctionTypeMismatch, CastFunctionTypeStrict, CastQual};
        if self.unit.types.is_void(self.typed(cast).ty) {
            self.count_store(operand);
        } else if [CastQual, CastAlign, CastFunctionTypeMismatch, CastFunctionTypeStrict, BadFunctionCast]
            .iter()
            .any(|&it| self.may_warn(it))
        {
            self.check_cast_closely(cast, operand);
        }
    }

    fn flag_cast(
        &mut self,
        warning: Warning,
        at: sancc_source::Location,
        cast: &Written,
        operand: &Written,
        effect: &str,
    ) -> bool {
        self.may_warn(warning) && {
            let from = self.value_of(operand).ty;
            let text = format!("cast from {} to {} {effect}", self.show(from), self.show(self.typed(cast).ty));
            self.flag_types(warning, at, &[operand], text)
        }
    }

    fn check_cast_closely(&mut self, cast: &Written, operand: &Written) {
        let (types, ty) = (&self.unit.types, self.typed(cast).ty);
        let class = |ty: Type| (std::mem::discriminant(&types.kind(ty)), types.is_bool(ty));
        if matches!(operand.without_parens().kind, Syntax::Call(_)) && class(ty) != class(self.typed(operand).ty) {
            self.flag_cast(
                Warning::BadFunctionCast,
                operand.start(),
                cast,
                operand,
                "changes the kind of a call's result",
            );
        }
        let types = &self.unit.types;
        let Some((from, to)) = self.target_of(operand).zip(types.pointee(ty)) else { return };
        if let Some((from_function, to_function)) = types.function(from).zip(types.function(to)) {
            let (differs, is_callable) = (!types.same(from, to), self.is_called_alike(from_function, to_function));
            let effect = "gives the function another type";
            if differs
                && !self.flag_cast(Warning::CastFunctionTypeStrict, cast.location, cast, operand, effect)
                && !is_callable
            {
                self.flag_cast(Warning::CastFunctionTypeMismatch, cast.location, cast, operand, effect);
            }
            return;
        }
        if let Some(effect) = self.lost_qualifier(from, to) {
            self.flag_cast(Warning::CastQual, operand.start(), cast, operand, effect);
        }
        let types = &self.unit.types;
        let is_object = |ty: Type| types.is_complete(ty) && types.function(ty).is_none();
        if self.may_warn(Warning::CastAlign) && is_object(from) && is_object(to) && types.alignment(to) > 1 {
            let (needed, usual) = (u64::from(types.alignment(to)), u64::from(types.alignment(from)));
            let pointer = self.value_of(operand);
            let known =
                self.origin_of_pointer(&pointer).map_or(usual, |(alignment, offset)| alignment_at(alignment, offset));
            if known < needed {
                let effect = format!("raises the alignment from {known} to {needed}");
                self.flag_cast(Warning::CastAlign, cast.location, cast, operand, &effect);
            }
        }
    }

    /// For what two pointers point to.
    fn lost_qualifier(&self, mut from: Type, mut to: Type) -> Option<&'static str> {
        let (types, mut is_const_so_far) = (&self.unit.types, true);
        let kept = |ty: Type| ty.qualifiers() & (Qualifiers::CONST | Qualifiers::VOLATILE | Qualifiers::RESTRICT);
        loop {
            match kept(from) - kept(to) {
                lost if lost.contains(Qualifiers::CONST) => return Some("drops 'const'"),
                lost if lost.contains(Qualifiers::VOLATILE) => return Some("drops 'volatile'"),
                lost if !lost.is_empty() => return Some("drops 'restrict'"),
                _ if kept(from) != kept(to) && !is_const_so_far => {
                    return Some("is safe only if the pointers in between are 'const'");
                }
                _ => is_const_so_far &= to.has(Qualifiers::CONST),
            }
            (from, to) = types.pointee(from).zip(types.pointee(to))?;
        }
    }

    fn is_called_alike(&self, from: &FunctionType, to: &FunctionType) -> bool {
        let types = &self.unit.types;
        let alike = |one: Type, other: Type| {
            types.same(one, other)
                || (types.is_pointer(one) && types.is_pointer(other))
                || (types.is_integer(one) && types.is_integer(other) && types.size(one) == types.size(other))
        };
        // `void (*)(void)` is the customary type for any function.
        let is_generic = |it: &FunctionType| {
            types.is_void(it.result) && it.has_prototype && it.parameters.is_empty() && !it.is_variadic
        };
        let counts_agree = match from.parameters.len().cmp(&to.parameters.len()) {
            std::cmp::Ordering::Less => from.is_variadic,
            std::cmp::Ordering::Greater => to.is_variadic,
            std::cmp::Ordering::Equal => true,
        };
        let parameters_agree =
            counts_agree && from.parameters.iter().zip(to.parameters).all(|(&one, &other)| alike(one, other));
        is_generic(from)
            || is_generic(to)
            || (alike(from.result, to.result) && (!from.has_prototype || !to.has_prototype || parameters_agree))
    }

    /// The alignment of the variable that a pointer points into, and the offset from it.
    fn origin_of_pointer(&self, pointer: &Expr<'a>) -> Option<(u64, u64)> {
        let types = &self.unit.types;
        match pointer.kind {
            ExprKind::Address(place) => self.origin_of_place(place),
            ExprKind::Binary(Op::Comma, _, last) => self.origin_of_pointer(last),
            ExprKind::Convert { operand, .. } if types.same(types.pointee(operand.ty)?, types.pointee(pointer.ty)?) => {
                self.origin_of_pointer(operand)
            }
            ExprKind::PointerAdd { pointer, index, subtracts } => {
                let ((alignment, offset), step) =
                    (self.origin_of_pointer(pointer)?, types.size(types.pointee(pointer.ty)?));
                Some(match index.as_integer().map(|index| if subtracts { -index } else { index }) {
                    Some(index) => (alignment, offset.wrapping_add(step.wrapping_mul(index as u64))),
                    None => (alignment_at(alignment_at(alignment, offset), step), 0),
                })
            }
            _ => None,
        }
    }

    fn origin_of_place(&self, place: &Expr<'a>) -> Option<(u64, u64)> {
        let types = &self.unit.types;
        let declared = match place.kind {
            ExprKind::Local(id) => self.unit[id].alignment,
            ExprKind::Global(id) if !self.unit[id].name.is_empty() => {
                self.unit[id].attributes.alignment.max(types.alignment(place.ty))
            }
            ExprKind::Dereference(pointer) => return self.origin_of_pointer(pointer),
            ExprKind::Member(owner, field) => {
                return self
                    .origin_of_place(owner)
                    .map(|(alignment, offset)| (alignment, offset.wrapping_add(field.offset)));
            }
            _ => return None,
        };
        let is_large =
            types.is_array(place.ty) && (types.size(place.ty) >= LARGE_ARRAY || types.has_variable_size(place.ty));
        Some((u64::from(declared).max(if is_large { LARGE_ARRAY } else { 1 }), 0))
    }

    /// For `&place`, which then becomes `to`, if that is a type.
    #[inline]
    pub(super) fn check_packed_address(&mut self, address: &Written, place: &Written, to: Type) {
        let (types, mut value) = (&self.unit.types, self.typed(place));
        let ExprKind::Member(_, member) = value.kind else { return };
        let (needed, mut offset, mut is_packed) = (u64::from(types.alignment(value.ty)), 0, false);
        while let ExprKind::Member(owner, field) = value.kind {
            (value, offset, is_packed) = (owner, offset + field.offset, is_packed || field.is_packed);
        }
        if !is_packed || self.inspection.is_measured {
            return;
        }
        let whole = match value.kind {
            ExprKind::Local(id) => self.unit[id].alignment.into(),
            _ => self
                .origin_of_place(value)
                .map_or(1, |(alignment, offset)| alignment_at(alignment, offset))
                .max(types.alignment(value.ty).into()),
        };
        let known = alignment_at(whole, offset);
        let is_harmless = match types.kind(to) {
            TypeKind::Pointer(target) => !types.is_complete(target) || u64::from(types.alignment(target)) <= known,
            _ => types.is_integer(to),
        };
        if known < needed && !is_harmless {
            let text = format!(
                "the packed member '{}' is aligned to {known}, but a pointer to it needs {needed}",
                self.name(member.name)
            );
            self.flag(Warning::AddressOfPackedMember, place.start(), &[address], text);
        }
    }
}
