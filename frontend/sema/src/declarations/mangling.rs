//! The symbols of overloaded functions, as the Itanium C++ ABI spells them.

use crate::{Attributes, Consequence, FunctionType, Length, PassedSize, Qualifiers, Sema, Type, TypeKind};
use sancc_source::Symbol;
use std::hash::Hasher;

impl Sema<'_, '_> {
    pub(super) fn mangled_name(&mut self, name: Symbol, function: &FunctionType, attributes: &Attributes) -> Symbol {
        let (name, rare) = (self.name(name), attributes.rare());
        let mut text = format!("_Z{}{name}", name.len());
        for condition in rare.conditions.iter().filter(|it| it.consequence == Consequence::Enables) {
            let mut hasher = rustc_hash::FxHasher::default();
            condition.hash(&mut hasher);
            text += &format!("Ua9enable_ifILm{}EE", hasher.finish());
        }
        self.mangle_parameters(function, rare.passed_sizes, &mut text, &mut Vec::new());
        self.context.names.intern(text.as_bytes())
    }

    fn mangle_parameters(
        &self,
        function: &FunctionType,
        sizes: &[PassedSize],
        text: &mut String,
        seen: &mut Vec<Type>,
    ) {
        for (index, &ty) in function.parameters.iter().enumerate() {
            self.mangle(ty.bare(), text, seen);
            if let Some(PassedSize { query, .. }) = sizes.iter().find(|size| size.parameter == index) {
                let word = if query.is_dynamic { "U25pass_dynamic_object_size" } else { "U17pass_object_size" };
                text.push_str(&format!("{word}{}", query.kind()));
            }
        }
        text.extend(if function.is_variadic { Some('z') } else { function.parameters.is_empty().then_some('v') });
    }

    fn mangle(&self, written: Type, text: &mut String, seen: &mut Vec<Type>) {
        let (types, ty) = (&self.unit.types, self.unit.types.canonical(written));
        // The basic types, in the order of their indices.
        if let Some(letter) = "?vbcahstijlmxynofdeg".chars().nth(ty.index()).filter(|_| ty == ty.bare()) {
            return text.push(letter);
        }
        if let Some(index) = seen.iter().position(|&known| known == ty) {
            let digit = index.checked_sub(1).and_then(|index| char::from_digit(index as u32 % 36, 36));
            return text.extend(['S'].into_iter().chain(digit.map(|digit| digit.to_ascii_uppercase())).chain(['_']));
        }
        let mut inner = |prefix: &str, inner: Type| {
            text.push_str(prefix);
            self.mangle(inner, text, seen);
        };
        match types.kind(written) {
            TypeKind::Array(element, Length::Fixed(count)) => inner(&format!("A{count}_"), element),
            TypeKind::Array(element, _) => inner("A_", element),
            _ if ty != ty.bare() => {
                let letters = [
                    (Qualifiers::ATOMIC, "U7_Atomic"),
                    (Qualifiers::RESTRICT, "r"),
                    (Qualifiers::VOLATILE, "V"),
                    (Qualifiers::CONST, "K"),
                ];
                inner(
                    &letters.iter().filter(|entry| ty.has(entry.0)).map(|entry| entry.1).collect::<String>(),
                    written.bare(),
                );
            }
            TypeKind::Pointer(target) => inner("P", target),
            TypeKind::Complex(element) => inner("C", element),
            TypeKind::Vector(element, count) => inner(&format!("Dv{count}_"), element),
            TypeKind::Function(function) => {
                inner("F", function.result);
                self.mangle_parameters(function, &[], text, seen);
                text.push('E');
            }
            TypeKind::Integer(integer) => {
                text.push_str(&format!("D{}{}_", if integer.is_signed { 'B' } else { 'U' }, integer.bits))
            }
            kind => {
                let tag = match kind {
                    TypeKind::Record(id) => types.records[id as usize].tag,
                    TypeKind::Enum(id) => types.enums[id as usize].tag,
                    _ => Symbol::EMPTY,
                };
                let typedefs = types.typedefs_of(written);
                let name = self.name(typedefs.last().filter(|_| tag.is_empty()).map_or(tag, |typedef| typedef.name));
                text.push_str(&format!("{}{name}", name.len()));
            }
        }
        seen.push(ty);
    }
}
