//! `__attribute__((overloadable))`: sets of functions with one name, and their Itanium-mangled symbols.

use super::Declared;
use crate::*;

impl<'a> Sema<'_, 'a> {
    pub(crate) fn declare_overload(&mut self, mut declared: Declared<'_, 'a>) -> GlobalId {
        let name = declared.name;
        let mut set =
            self.overloads.remove(&name.symbol).unwrap_or_else(|| self.linked.get(name.symbol).into_iter().collect());
        let known = set.iter().copied().find(|&id| self.unit.types.compatible(self.unit[id].ty, declared.ty));
        if let (true, Some(function)) =
            (declared.attributes.has(Attribute::OVERLOADABLE), self.unit.types.function(declared.ty))
        {
            let mut mangled = format!("_Z{}{}", self.name(name.symbol).len(), self.name(name.symbol));
            self.mangle_parameters(function, &mut mangled, &mut Vec::new());
            declared.label = declared.label.or(Some(self.context.names.intern(mangled.as_bytes())));
        }
        let id = known.unwrap_or_else(|| {
            if let Some(&twin) = set.iter().find(|&&id| self.unit[id].label == declared.label) {
                self.report_clash("conflicting types for '{}'", name, self.unit[twin].location);
            }
            self.add_global(self.new_global(declared))
        });
        self.unit[id].attributes = self.merge_attributes(self.unit[id].attributes, declared.attributes);
        set.extend(known.is_none().then_some(id));
        self.overloads.insert(name.symbol, set);
        self.bind(name, Entity::Global(id));
        id
    }

    fn mangle_parameters(&self, function: &FunctionType, text: &mut String, seen: &mut Vec<Type>) {
        function.parameters.iter().for_each(|&ty| self.mangle(ty.bare(), text, seen));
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
                self.mangle_parameters(function, text, seen);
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

    /// How poorly an argument fits a parameter, if it fits at all.
    fn conversion_cost(&self, argument: &Expr, parameter: Type) -> Option<u8> {
        let (types, ty) = (&self.unit.types, argument.ty);
        match (types.pointee(ty), types.pointee(parameter)) {
            _ if types.compatible_unqualified(ty, parameter) => Some(0),
            (Some(from), Some(to)) if !to.qualifiers().contains(from.qualifiers()) => Some(5),
            (Some(from), Some(to)) if types.compatible_unqualified(from, to) => Some(1),
            (Some(from), Some(to)) => Some(if types.is_void(from) || types.is_void(to) { 3 } else { 5 }),
            (None, Some(_)) => self.is_null_constant(argument).then_some(3),
            (Some(_), None) => types.is_bool(parameter).then_some(4),
            _ if types.same(types.promoted_argument(ty), parameter) => Some(2),
            _ => (types.is_arithmetic(ty) && types.is_arithmetic(parameter)).then_some(3),
        }
    }

    /// The function of `callee`'s name that fits every argument at least as well as any other does.
    pub(crate) fn resolve_overload(&mut self, callee: Expr<'a>, arguments: &[(Expr<'a>, Location)]) -> Expr<'a> {
        let Some(set) = callee.addressed_global().and_then(|id| self.overloads.get(&self.unit[id].name)) else {
            return callee;
        };
        let costs = |&id: &GlobalId| {
            let function = self.unit.types.function(self.unit[id].ty)?;
            let cost = |(index, argument): (usize, &(Expr, Location))| {
                function
                    .parameters
                    .get(index)
                    .map_or(function.is_variadic.then_some(6), |&ty| self.conversion_cost(&argument.0, ty))
            };
            let costs: Vec<u8> = arguments.iter().enumerate().map(cost).collect::<Option<_>>()?;
            (arguments.len() >= function.parameters.len()).then_some((id, costs))
        };
        let viable: Vec<_> = set.iter().filter_map(costs).collect();
        let beats = |one: &[u8], other: &[u8]| one != other && one.iter().zip(other).all(|(one, other)| one <= other);
        let function =
            match viable.iter().find(|one| viable.iter().all(|other| one.0 == other.0 || beats(&one.1, &other.1))) {
                Some(best) => self.global(best.0, callee.location),
                None => self.invalid(
                    callee.location,
                    if viable.is_empty() {
                        "no overloaded function matches this call"
                    } else {
                        "call of overloaded function is ambiguous"
                    },
                ),
            };
        self.rvalue(function)
    }
}
