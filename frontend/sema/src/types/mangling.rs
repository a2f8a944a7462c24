//! Spells types as the Itanium C++ ABI does, and as clang extends it to C.

use super::{FunctionType, Length, Qualifiers, Type, TypeKind, Types};
use crate::PassedSize;
use sancc_source::{Names, Symbol};

pub struct Mangler<'m, 'a> {
    types: &'m Types<'a>,
    names: &'m Names<'a>,
    pub text: String,
    /// The types that a later mention abbreviates.
    seen: Vec<Type>,
    /// A struct, union or enumeration had neither a tag nor a typedef's name. clang numbers those anew in each file.
    pub has_invented_name: bool,
}

impl<'m, 'a> Mangler<'m, 'a> {
    pub fn new(types: &'m Types<'a>, names: &'m Names<'a>, start: String) -> Self {
        Self { types, names, text: start, seen: Vec::new(), has_invented_name: false }
    }

    pub fn function(&mut self, function: &FunctionType) {
        if function.abi == sancc_options::Abi::Microsoft {
            self.text.push_str("U6ms_abi");
        }
        self.prefixed("F", function.result.with(function.dropped.of_result));
        if function.has_prototype {
            self.parameters(function, &[]);
        }
        self.text.push('E');
    }

    pub(crate) fn parameters(&mut self, function: &FunctionType, sizes: &[PassedSize]) {
        for (index, &ty) in function.parameters.iter().enumerate() {
            let is_atomic = index < 64 && function.dropped.atomic_parameters >> index & 1 == 1;
            self.mangle(if is_atomic { ty.with(Qualifiers::ATOMIC) } else { ty });
            if let Some(PassedSize { query, .. }) = sizes.iter().find(|size| size.parameter == index) {
                let word = if query.is_dynamic { "U25pass_dynamic_object_size" } else { "U17pass_object_size" };
                self.text += &format!("{word}{}", query.kind());
            }
        }
        self.text.extend(if function.is_variadic { Some('z') } else { function.parameters.is_empty().then_some('v') });
    }

    fn prefixed(&mut self, prefix: &str, ty: Type) {
        self.text.push_str(prefix);
        self.mangle(ty);
    }

    fn mangle(&mut self, written: Type) {
        let (types, ty) = (self.types, self.types.canonical(written));
        // The basic types, in the order of their indices.
        if let (Some(letter), true) = ("?vbcahstijlmxynofdeg".chars().nth(ty.index()), ty == ty.bare()) {
            return self.text.push(letter);
        }
        let longer =
            [(Type::NULLPTR, "Dn"), (Type::FLOAT16, "DF16_"), (Type::BFLOAT16, "DF16b"), (Type::STORED_FLOAT16, "Dh")];
        if let Some((_, letters)) = longer.into_iter().find(|entry| entry.0 == ty) {
            return self.text.push_str(letters);
        }
        // To clang, no two variable-length arrays have the same type.
        if let Some(index) = self.seen.iter().position(|&known| known == ty)
            && !types.is_variably_modified(ty)
        {
            return self.text += &format!("S{}_", index.checked_sub(1).map_or_else(String::new, base_36));
        }
        match types.kind(ty) {
            TypeKind::Array(element, Length::Fixed(count)) if !types.has_variable_size(ty) => {
                self.prefixed(&format!("A{count}_"), element)
            }
            TypeKind::Array(element, _) => self.prefixed("A_", element),
            _ if ty.without(Qualifiers::ATOMIC) != ty.bare() => {
                let segments = [(Qualifiers::FS, "U5AS257"), (Qualifiers::GS, "U5AS256")];
                self.text.extend(segments.iter().filter(|entry| ty.has(entry.0)).map(|entry| entry.1));
                let letters = [(Qualifiers::RESTRICT, 'r'), (Qualifiers::VOLATILE, 'V'), (Qualifiers::CONST, 'K')];
                self.text.extend(letters.iter().filter(|entry| ty.has(entry.0)).map(|entry| entry.1));
                self.mangle(ty.without(!Qualifiers::ATOMIC));
            }
            _ if ty.has(Qualifiers::ATOMIC) => self.prefixed("U7_Atomic", ty.bare()),
            TypeKind::Pointer(target) => self.prefixed("P", target),
            TypeKind::Complex(element) => self.prefixed("C", element),
            TypeKind::Vector(element, count) => self.prefixed(&format!("Dv{count}_"), element),
            TypeKind::Function(function) => self.function(function),
            TypeKind::Integer(integer) => {
                self.text += &format!("D{}{}_", if integer.is_signed { 'B' } else { 'U' }, integer.bits)
            }
            TypeKind::WideInteger(wide) => {
                self.text += &format!("D{}{}_", if wide.is_signed { 'B' } else { 'U' }, wide.bits)
            }
            TypeKind::Record(id) => {
                let record = &types.records[id as usize];
                self.name([record.tag, record.typedef_name], record.fields.iter().map(|field| field.name));
            }
            TypeKind::Enum(id) => {
                let enumeration = &types.enums[id as usize];
                self.name([enumeration.tag, enumeration.typedef_name], enumeration.enumerators.iter().map(|it| it.0));
            }
            TypeKind::Error | TypeKind::Void | TypeKind::Float(_) | TypeKind::Nullptr => {}
        }
        self.seen.push(ty);
    }

    /// A type without a name is known by those of its members, which are the same in every file (C17 6.2.7p1).
    fn name(&mut self, candidates: [Symbol; 2], members: impl Iterator<Item = Symbol>) {
        let name = match candidates.into_iter().find(|name| !name.is_empty()) {
            Some(name) => self.names.text(name).into_owned(),
            None => {
                self.has_invented_name = true;
                let mut members = Vec::from_iter(members.map(|member| self.names.text(member)));
                members.sort_unstable();
                format!("$_{}", members.join("$"))
            }
        };
        self.text += &format!("{}{name}", name.len());
    }
}

fn base_36(number: usize) -> String {
    let mut digits = if number < 36 { String::new() } else { base_36(number / 36) };
    digits.extend(char::from_digit(number as u32 % 36, 36).map(|digit| digit.to_ascii_uppercase()));
    digits
}
