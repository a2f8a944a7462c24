//! Declares a row of the table of target operations as a function, when its name is first used.

use super::Builtin;
use crate::*;
use sancc_options::operations::{Kind, Slot, TargetOp};

impl Sema<'_, '_> {
    pub(crate) fn declare_target_operation(&mut self, name: syntax::Name) -> Option<GlobalId> {
        let spelling = self.name(name.symbol);
        let op = TargetOp::named(&spelling)?;
        if super::is_foreign(&spelling, self.unit.types.target) {
            return None;
        }
        if let Some(id) = self.linked.get(name.symbol) {
            return matches!(self.unit[id].definition, Definition::Operation(_)).then_some(id);
        }
        if let Some(switch) = op.switch() {
            let switch = self.context.names.intern(switch.as_bytes());
            if matches!(self.scopes.find(Namespace::Ordinary, switch).entity, Entity::None) {
                return None;
            }
        }
        let global = Global {
            name: name.symbol,
            label: Some(name.symbol),
            ty: self.type_of_operation(op),
            location: name.location,
            definition: Definition::Operation(op),
            builtin: Some(Builtin::Target(op)),
            is_implicit: true,
            is_referenced: true,
            ..Global::default()
        };
        let id = self.add_global(global);
        self.linked.set(name.symbol, Some(id));
        Some(id)
    }

    fn type_of_operation(&mut self, op: TargetOp) -> Type {
        let row = op.row();
        let mut types_of = |slots: &[Slot]| -> Vec<Type> {
            let whole = slots.iter().filter(|slot| slot.kind != Kind::HighHalf);
            whole.map(|slot| self.type_of_kind(slot.kind)).collect()
        };
        let (results, mut parameters) = (types_of(row.results()), types_of(row.operands()));
        parameters.extend(results.iter().skip(1).map(|&ty| self.unit.types.pointer_to(ty)));
        self.unit.types.function_of(results.first().copied().unwrap_or(Type::VOID), &parameters, false, true)
    }

    fn type_of_kind(&mut self, kind: Kind) -> Type {
        let types = &mut self.unit.types;
        match kind {
            Kind::Floats => types.intern(TypeKind::Vector(Type::FLOAT, 4)),
            Kind::Doubles => types.intern(TypeKind::Vector(Type::DOUBLE, 2)),
            Kind::Integers => types.intern(TypeKind::Vector(Type::LONG_LONG, 2)),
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
