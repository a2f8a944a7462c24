//! Declares a row of the table of target operations as a function, when its name is first used.

use super::Builtin;
use crate::attributes::RareAttributes;
use crate::*;
use sancc_options::operations::{Kind, TargetFunction};

impl Sema<'_, '_> {
    /// Whether a header has made some rows known.
    fn is_switched_on(&mut self, switch: &str) -> bool {
        let switch = self.context.names.intern(switch.as_bytes());
        !matches!(self.scopes.find(Namespace::Ordinary, switch).entity, Entity::None)
    }

    pub(crate) fn declare_target_operation(&mut self, name: syntax::Name) -> Option<GlobalId> {
        let spelling = self.name(name.symbol);
        let narrow = TargetFunction::narrow_named(&spelling);
        let may_be_wide = TargetFunction::may_be_wide(&spelling) && self.is_switched_on(TargetFunction::WIDE_SWITCH);
        let op = narrow.or_else(|| may_be_wide.then(|| TargetFunction::wide_named(&spelling)).flatten())?;
        if super::is_foreign(&spelling, self.unit.types.target) {
            return None;
        }
        if let Some(id) = self.linked.get(name.symbol) {
            return matches!(self.unit[id].definition, Definition::Operation(_)).then_some(id);
        }
        if narrow.and_then(TargetFunction::switch).is_some_and(|switch| !self.is_switched_on(&switch)) {
            return None;
        }
        // These are for the body that it gets if its address is taken.
        let features = op.needs().with_implied();
        let rare = (!features.is_empty())
            .then(|| &*self.context.arena.alloc(RareAttributes { features, ..RareAttributes::NONE }));
        let global = Global {
            name: name.symbol,
            label: Some(name.symbol),
            ty: self.type_of_operation(op),
            location: name.location,
            definition: Definition::Operation(op),
            builtin: Some(Builtin::Target(op)),
            attributes: Attributes { rare, ..Attributes::default() },
            is_implicit: true,
            is_referenced: true,
            ..Global::default()
        };
        let id = self.add_global(global);
        self.linked.set(name.symbol, Some(id));
        Some(id)
    }

    fn type_of_operation(&mut self, op: TargetFunction) -> Type {
        let (results, parameters) = op.signature();
        let [results, mut parameters] =
            [results, parameters].map(|kinds| Vec::from_iter(kinds.into_iter().map(|kind| self.type_of_kind(kind))));
        parameters.extend(results.iter().skip(1).map(|&ty| self.unit.types.pointer_to(ty)));
        // As in clang, a byte goes in as `char` and comes out as `signed char`.
        let result = results.first().map_or(Type::VOID, |&ty| if ty == Type::CHAR { Type::SIGNED_CHAR } else { ty });
        self.unit.types.function_of(result, &parameters, false, true)
    }

    fn type_of_kind(&mut self, kind: Kind) -> Type {
        let types = &mut self.unit.types;
        match kind {
            Kind::Floats(bits) => types.intern(TypeKind::Vector(Type::FLOAT, u32::from(bits) / 32)),
            Kind::Doubles(bits) => types.intern(TypeKind::Vector(Type::DOUBLE, u32::from(bits) / 64)),
            Kind::Integers(bits) => types.intern(TypeKind::Vector(Type::LONG_LONG, u32::from(bits) / 64)),
            Kind::Float(32) => Type::FLOAT,
            Kind::Float(_) => Type::DOUBLE,
            Kind::Signed(8) => Type::CHAR,
            Kind::Signed(64) => Type::LONG_LONG,
            Kind::Unsigned(64) | Kind::LowHalf | Kind::HighHalf => Type::UNSIGNED_LONG_LONG,
            Kind::Signed(bits) | Kind::Unsigned(bits) => {
                Types::integer_of(bits.into(), kind == Kind::Signed(bits)).expect("a row has an integer type")
            }
            Kind::Pointer => types.pointer_to(Type::VOID),
            Kind::PointerToConst => {
                let target = types.qualified(Type::VOID, Qualifiers::CONST);
                types.pointer_to(target)
            }
        }
    }
}
