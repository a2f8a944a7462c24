//! Warnings about the members of structures and unions, and the values of enumerators.

use crate::syntax::{self, Name};
use crate::{Field, Length, MemberDeclaration, Sema, Type, TypeKind};
use sancc_options::Standard;
use sancc_source::{Location, Warning};

impl Sema<'_, '_> {
    fn is_flexible(&self, field: &Field) -> bool {
        matches!(self.unit.types.kind(field.ty), TypeKind::Array(_, Length::Unknown))
    }

    fn has_flexible_member(&self, ty: Type) -> bool {
        self.unit.types.record(ty).is_some_and(|record| record.has_flexible_member)
    }

    /// Says whether there is a flexible array among the members, or in one of them.
    pub(crate) fn check_members(&mut self, members: &[MemberDeclaration], syntax: &syntax::Record) -> bool {
        let mut is_flexible = false;
        for (index, MemberDeclaration { field, .. }) in members.iter().enumerate() {
            let location = field.location;
            if self.is_flexible(field) {
                self.feature_of(Standard::C99, location, "a flexible array member");
                if syntax.is_union {
                    let message = "a flexible array in a union is a GNU extension";
                    self.extension(Warning::GnuFlexibleArrayUnionMember, location, message);
                } else if members[..index].iter().all(|member| member.width.is_some() && member.field.name.is_empty()) {
                    let message = "a flexible array as the only member is a GNU extension";
                    self.extension(Warning::GnuEmptyStruct, location, message);
                }
            } else if !self.has_flexible_member(field.ty) {
                continue;
            } else if !syntax.is_union && index + 1 < members.len() {
                if self.extensions == 0 {
                    let message = "the flexible array in '{}' overlaps the members that follow";
                    self.warn_of_name(
                        Warning::GnuVariableSizedTypeNotAtEnd,
                        Name { symbol: field.name, location },
                        message,
                    );
                }
            } else if !syntax.is_union {
                let message = "a member that ends in a flexible array is an extension";
                self.extension(Warning::FlexibleArrayExtensions, location, message);
            }
            is_flexible = true;
        }
        if members.iter().all(|member| member.width.is_some() && member.field.name.is_empty()) {
            let keyword = self.tokens[syntax.position as usize].location;
            self.extension(
                Warning::GnuEmptyStruct,
                keyword,
                "a struct or union without named members is a GNU extension",
            );
        }
        is_flexible
    }

    pub(crate) fn check_array_element(&mut self, element: Type, location: Location) {
        if self.context.diagnostics.may_warn(Warning::FlexibleArrayExtensions) && self.has_flexible_member(element) {
            let message = "an array of elements that end in a flexible array is an extension";
            self.extension(Warning::FlexibleArrayExtensions, location, message);
        }
    }

    /// For a value beyond `int`, in an enumeration without a fixed type. `previous` is the last enumerator's type.
    #[cold]
    pub(crate) fn check_large_enumerator(&mut self, enumerator: &syntax::Enumerator, value: i128, previous: Type) {
        let name = enumerator.name;
        if enumerator.value.is_some() {
            return self.extension(
                Warning::Pedantic,
                name.location,
                "ISO C wants an enumerator's value to fit in 'int'",
            );
        }
        match self.unit.types.integer(previous).filter(|integer| integer.wrap(value) != value) {
            Some(integer) if integer.bits >= 64 => {
                self.warn_of_name(Warning::EnumTooLarge, name, "'{}' is one past the largest value of its type")
            }
            Some(_) => self.warn_of_name(Warning::Unnamed, name, "'{}' overflows the type of the enumerator before it"),
            None => {}
        }
    }

    /// Each value under `flag_enum` is one bit, or is made of those that are, or is the complement of such a one.
    #[cold]
    pub(crate) fn check_flag_enum(&mut self, id: u32, enumerators: &[syntax::Enumerator]) {
        let enumeration = &self.unit.types.enums[id as usize];
        let width = enumeration.underlying.map_or(64, |ty| 8 * self.unit.types.size(ty));
        let all = u128::MAX >> (128 - width);
        let values = Vec::from_iter(enumeration.enumerators.iter().map(|entry| entry.1 as u128 & all));
        let others = values.iter().filter(|value| value.is_power_of_two()).fold(all, |others, flag| others & !flag);
        for (value, enumerator) in values.into_iter().zip(enumerators) {
            if value & others != 0 && !value & others != 0 {
                self.warn_of_name(
                    Warning::FlagEnum,
                    enumerator.name,
                    "'{}' has bits that are no flag of its enumeration",
                );
            }
        }
    }
}
