//! Entries for types. Only those that something refers to are written.

use super::writer::Attribute;
use super::{Unit, declared_at};
use gimli::constants::*;
use sancc_ir::{DebugMember, DebugType, DebugTypeId, Derivation, Encoding};

impl Unit<'_> {
    pub(super) fn type_entry(&mut self, id: DebugTypeId) -> Attribute<'static> {
        if id.is_none() {
            return Attribute::Absent;
        }
        if self.type_entries[id].is_none() {
            self.type_entries[id] = self.out.object.new_label();
            self.unwritten_types.push(id);
        }
        Attribute::Entry(self.type_entries[id])
    }

    pub(super) fn write_types(&mut self) {
        while let Some(id) = self.unwritten_types.pop() {
            self.out.name_next(self.type_entries[id]);
            self.write_type(&self.info.types[id]);
        }
    }

    fn write_type(&mut self, ty: &DebugType) {
        let named = |name| (DW_AT_name, Attribute::String(name));
        let sized = |size: Option<u64>| (DW_AT_byte_size, size.map_or(Attribute::Absent, Attribute::Unsigned));
        match ty {
            DebugType::Basic { name, size, encoding } => {
                let encoding = (DW_AT_encoding, Attribute::Unsigned(encoding_number(*encoding).0.into()));
                self.out.entry(DW_TAG_base_type, false, &[named(name), sized(Some(*size)), encoding]);
            }
            DebugType::Derived { kind, base } => {
                let attributes =
                    [(DW_AT_type, self.type_entry(*base)), sized((*kind == Derivation::Pointer).then_some(8))];
                self.out.entry(derivation_tag(*kind), false, &attributes);
            }
            DebugType::Typedef { name, file, line, base } => {
                let ([file, line], base) = (declared_at(*file, *line), self.type_entry(*base));
                self.out.entry(DW_TAG_typedef, false, &[named(name), file, line, (DW_AT_type, base)]);
            }
            DebugType::Array { element, count, is_vector } => {
                let attributes =
                    [(DW_AT_type, self.type_entry(*element)), (DW_AT_GNU_vector, Attribute::flag(*is_vector))];
                self.out.entry(DW_TAG_array_type, true, &attributes);
                let count = count.map_or(Attribute::Absent, Attribute::Unsigned);
                self.out.entry(DW_TAG_subrange_type, false, &[(DW_AT_count, count)]);
                self.out.end_children();
            }
            DebugType::VariableArray { element, length } => {
                let element = self.type_entry(*element);
                self.out.entry(DW_TAG_array_type, true, &[(DW_AT_type, element)]);
                let length = self.abstract_variables.get(length).or(self.lengths[length].as_ref());
                let count = length.map_or(Attribute::Absent, |&entry| Attribute::Entry(entry));
                self.out.entry(DW_TAG_subrange_type, false, &[(DW_AT_count, count)]);
                self.out.end_children();
            }
            DebugType::Record { is_union, name, file, line, size, members } => {
                let tag = if *is_union { DW_TAG_union_type } else { DW_TAG_structure_type };
                let [file, line] = declared_at(*file, *line);
                let is_incomplete = (DW_AT_declaration, Attribute::flag(size.is_none()));
                self.out.entry(tag, !members.is_empty(), &[named(name), file, line, sized(*size), is_incomplete]);
                members.iter().for_each(|member| self.write_member(member));
                if !members.is_empty() {
                    self.out.end_children();
                }
            }
            DebugType::Enum { name, file, line, base, size, enumerators } => {
                let ([file, line], base) = (declared_at(*file, *line), (DW_AT_type, self.type_entry(*base)));
                let attributes = [named(name), file, line, base, sized(Some(*size))];
                self.out.entry(DW_TAG_enumeration_type, !enumerators.is_empty(), &attributes);
                for (name, value) in enumerators {
                    let value = u64::try_from(*value).map_or(Attribute::Signed(*value as i64), Attribute::Unsigned);
                    self.out.entry(DW_TAG_enumerator, false, &[named(name), (DW_AT_const_value, value)]);
                }
                if !enumerators.is_empty() {
                    self.out.end_children();
                }
            }
            DebugType::Function { result, parameters, is_variadic } => {
                let has_children = *is_variadic || !parameters.is_empty();
                let attributes = [(DW_AT_type, self.type_entry(*result)), (DW_AT_prototyped, Attribute::Flag)];
                self.out.entry(DW_TAG_subroutine_type, has_children, &attributes);
                for &parameter in parameters {
                    let parameter = self.type_entry(parameter);
                    self.out.entry(DW_TAG_formal_parameter, false, &[(DW_AT_type, parameter)]);
                }
                if *is_variadic {
                    self.out.entry(DW_TAG_unspecified_parameters, false, &[]);
                }
                if has_children {
                    self.out.end_children();
                }
            }
        }
    }

    fn write_member(&mut self, member: &DebugMember) {
        let (offset, size) = match member.bit_size {
            Some(size) => {
                ((DW_AT_data_bit_offset, Attribute::Unsigned(member.bit_offset)), Attribute::Unsigned(size.into()))
            }
            None => ((DW_AT_data_member_location, Attribute::Unsigned(member.bit_offset / 8)), Attribute::Absent),
        };
        let (name, ty) = (Attribute::String(&member.name), self.type_entry(member.ty));
        self.out.entry(DW_TAG_member, false, &[(DW_AT_name, name), (DW_AT_type, ty), offset, (DW_AT_bit_size, size)]);
    }
}

fn encoding_number(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => DW_ATE_boolean,
        Encoding::Signed => DW_ATE_signed,
        Encoding::Unsigned => DW_ATE_unsigned,
        Encoding::SignedChar => DW_ATE_signed_char,
        Encoding::UnsignedChar => DW_ATE_unsigned_char,
        Encoding::Float => DW_ATE_float,
        Encoding::ComplexFloat => DW_ATE_complex_float,
    }
}

fn derivation_tag(kind: Derivation) -> DwTag {
    match kind {
        Derivation::Pointer => DW_TAG_pointer_type,
        Derivation::Const => DW_TAG_const_type,
        Derivation::Volatile => DW_TAG_volatile_type,
        Derivation::Restrict => DW_TAG_restrict_type,
        Derivation::Atomic => DW_TAG_atomic_type,
    }
}
