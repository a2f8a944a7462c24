//! Expressions that designate objects or take their addresses (C17 6.5.2.1, 6.5.2.3, 6.5.3.2).

use crate::*;
use syntax::{Designator, Name};

impl<'a> Sema<'_, 'a> {
    #[inline]
    pub(crate) fn rvalue(&mut self, expression: Expr<'a>) -> Expr<'a> {
        let Expr { ty, location, .. } = expression;
        let target = match self.unit.types.kind(ty) {
            TypeKind::Array(element, _) => element,
            TypeKind::Function(_) => ty,
            _ if !expression.is_lvalue() => return Expr { ty: ty.bare(), ..expression },
            TypeKind::Error => return Expr::invalid(location),
            TypeKind::Record(_) | TypeKind::Enum(_) if !self.unit.types.is_complete(ty) => {
                return self
                    .invalid(location, format!("incomplete type {} where a complete type is required", self.show(ty)));
            }
            _ => return Expr { kind: ExprKind::Load(self.keep(expression)), ty: ty.bare(), location },
        };
        if self.take_address(&expression).is_some_and(|id| self.unit[id].is_register) {
            return self.invalid(location, "address of register variable requested");
        }
        Expr { kind: ExprKind::Address(self.keep(expression)), ty: self.unit.types.pointer_to(target), location }
    }

    /// Notes that the address of a place is in use, and gives the local that holds it.
    pub(crate) fn take_address(&mut self, mut place: &Expr) -> Option<LocalId> {
        while let ExprKind::Member(base, _) | ExprKind::Part(base, _) | ExprKind::Lane(base, _) = place.kind {
            place = base;
        }
        self.note_write(place);
        let ExprKind::Local(id) = place.kind else { return None };
        self.unit[id].is_address_taken = true;
        Some(id)
    }

    #[inline]
    fn note_write(&mut self, place: &Expr) {
        if let ExprKind::Global(id) = place.kind {
            self.unit[id].may_be_written = true;
        }
    }

    pub(crate) fn address_of(&mut self, place: Expr<'a>, location: Location) -> Expr<'a> {
        match place.kind {
            _ if !place.is_lvalue() => {
                return self.invalid(
                    location,
                    format!("cannot take the address of an rvalue of type {}", self.show(place.ty)),
                );
            }
            ExprKind::Member(_, Field { bits: Some(_), .. }) => {
                return self.invalid(location, "address of bit-field requested");
            }
            _ if self.take_address(&place).is_some_and(|id| self.unit[id].is_register)
                || self.is_global_register(&place) =>
            {
                return self.invalid(location, "address of register variable requested");
            }
            _ => {}
        }
        Expr { kind: ExprKind::Address(self.keep(place)), ty: self.unit.types.pointer_to(place.ty), location }
    }

    pub(crate) fn dereference(&mut self, pointer: Expr<'a>, location: Location) -> Expr<'a> {
        match self.unit.types.pointee(pointer.ty) {
            Some(ty) => Expr { kind: ExprKind::Dereference(self.keep(pointer)), ty, location },
            None => self
                .invalid(location, format!("indirection requires pointer operand ({} invalid)", self.show(pointer.ty))),
        }
    }

    pub(crate) fn subscript(&mut self, base: &syntax::Expr, index: &syntax::Expr, location: Location) -> Expr<'a> {
        let (base, mut index) = (self.expression(base), self.value(index));
        if let Some((lane, _)) = self.unit.types.vector(base.ty)
            && self.unit.types.is_integer(index.ty)
        {
            if let (ExprKind::Builtin(Builtin::Swizzle, _), Some(index @ 0..256)) = (base.kind, index.as_integer()) {
                return self.swizzle(base, &[index as u32], location);
            }
            let index = self.convert(index, Type::LONG);
            return Expr {
                kind: ExprKind::Lane(self.keep(base), self.keep(index)),
                ty: self.unit.types.qualified(lane, base.ty.qualifiers()),
                location,
            };
        }
        let mut pointer = self.rvalue(base);
        if self.unit.types.pointee(index.ty).is_some() {
            std::mem::swap(&mut pointer, &mut index);
        }
        if self.unit.types.pointee(pointer.ty).is_none() {
            return self.invalid(
                location,
                format!("subscripted value of type {} is not an array, pointer, or vector", self.show(pointer.ty)),
            );
        }
        if !self.unit.types.is_integer(index.ty) {
            return self
                .invalid(location, format!("array subscript of type {} is not an integer", self.show(index.ty)));
        }
        let element = self.pointer_add(pointer, index, false, location);
        self.dereference(element, location)
    }

    /// The members that lead to `name`, innermost first.
    pub(crate) fn member_path(&mut self, ty: Type, name: Name) -> Option<smallvec::SmallVec<[(usize, &'a Field); 2]>> {
        let path = self.unit.types.find_member(ty, name.symbol);
        if path.is_none() && !self.scopes.doubtful.get(name.symbol) {
            let message = match self.unit.types.record(ty).map(|record| (record.is_complete, record.fields)) {
                None => format!("member reference base type {} is not a structure or union", self.show(ty)),
                Some((false, _)) => format!("incomplete definition of type {}", self.show(ty)),
                Some((true, fields)) => {
                    let message = format!("no member named '{}' in {}", self.name(name.symbol), self.show(ty));
                    self.report_misspelt(name, message, |_| fields.iter().map(|field| field.name).collect());
                    return None;
                }
            };
            self.error(name.location, message);
        }
        path
    }

    #[cold]
    fn wrong_member_operator(
        &mut self,
        ty: Type,
        operator: u32,
        location: Location,
        fault: &str,
        right: &str,
    ) -> Expr<'a> {
        let (types, mark) = (&self.unit.types, self.context.diagnostics.mark());
        let has_members = types.record(types.pointee(ty).unwrap_or(ty)).is_some();
        let advice = if has_members { format!("; did you mean to use '{right}'?") } else { String::new() };
        self.error(location, format!("member reference type {} {fault}{advice}", self.show(ty)));
        if has_members && self.context.diagnostics.mark() > mark {
            self.context.fix(&[(self.token_span(operator, operator), right)]);
        }
        Expr::invalid(location)
    }

    /// `operator` is the index of the `.` or the `->`.
    pub(crate) fn member_access(&mut self, base: &syntax::Expr, name: Name, is_arrow: bool, operator: u32) -> Expr<'a> {
        let (mut base, location) = (self.expression(base), name.location);
        if is_arrow {
            base = self.rvalue(base);
            if self.unit.types.pointee(base.ty).is_none() {
                return self.wrong_member_operator(base.ty, operator, location, "is not a pointer", ".");
            }
            base = self.dereference(base, location);
        } else if self.unit.types.is_pointer(base.ty) {
            return self.wrong_member_operator(base.ty, operator, location, "is a pointer", "->");
        }
        if self.unit.types.is_extended_vector(base.ty) {
            return self.components(base, name);
        }
        if base.ty.has(Qualifiers::ATOMIC) {
            self.warn(
                Warning::AtomicAccess,
                location,
                "accessing a member of an atomic structure or union is undefined",
            );
        }

        let Some(path) = self.member_path(base.ty, name) else { return Expr::invalid(name.location) };
        self.check_discouraged(name, path[0].1.location);
        for &(_, field) in path.iter().rev() {
            let ty = self.unit.types.qualified(field.ty, base.ty.qualifiers() - Qualifiers::ATOMIC);
            base = Expr { kind: ExprKind::Member(self.keep(base), field), ty, location: name.location };
        }
        base
    }

    pub(crate) fn offset_of(&mut self, name: &syntax::TypeName, path: &[Designator], location: Location) -> Expr<'a> {
        if matches!(name.specifiers.base, syntax::BaseType::Record(syntax::Record { members: Some(_), .. })) {
            self.feature_of(Standard::C23, name.specifiers.location, "defining a type within 'offsetof'");
        }
        let (mut ty, mut offset) = (self.type_name(name), Expr::integer(0, Type::SIZE, location));
        let size = |bytes: u64| Expr::integer(bytes.into(), Type::SIZE, location);
        for designator in path {
            let step = match *designator {
                Designator::Member(name) => {
                    let Some(fields) = self.member_path(ty, name) else { return Expr::invalid(location) };
                    if fields[0].1.bits.is_some() {
                        return self.invalid(name.location, "cannot compute offset of bit-field");
                    }
                    ty = fields[0].1.ty;
                    size(fields.iter().map(|entry| entry.1.offset).sum())
                }
                Designator::Index(index, _) => {
                    let index = self.value(index);
                    if !self.unit.types.is_array(ty) || !self.unit.types.is_integer(index.ty) {
                        return self.invalid(
                            location,
                            format!("offsetof cannot index {} by {}", self.show(ty), self.show(index.ty)),
                        );
                    }
                    ty = self.unit.types.element(ty);
                    let index = self.convert(index, Type::SIZE);
                    self.binary(BinaryOperator::Multiply, index, size(self.unit.types.size(ty)), location)
                }
            };
            offset = self.binary(BinaryOperator::Add, offset, step, location);
        }
        offset
    }

    /// Reports a place that cannot be assigned to (C17 6.3.2.1p1).
    pub(crate) fn require_modifiable(&mut self, place: &Expr, location: Location) -> bool {
        self.note_write(place);
        let (types, ty) = (&self.unit.types, place.ty);
        let message = if ty.is_error() {
            return false;
        } else if !place.is_lvalue() {
            "expression is not assignable".to_owned()
        } else if types.is_array(ty) || types.function(ty).is_some() || !types.is_complete(ty) {
            format!("type {} is not assignable", self.show(ty))
        } else if ty.has(Qualifiers::CONST) {
            format!("cannot assign to a read-only object of const-qualified type {}", self.show(ty))
        } else if types.record(ty).is_some_and(|record| record.has_const_member) {
            format!("cannot assign to {}, which has a const-qualified member", self.show(ty))
        } else {
            return true;
        };
        self.error(location, message);
        match place.kind {
            ExprKind::Local(id) => self.context.note(self.unit[id].location, "it is declared here"),
            ExprKind::Global(id) => self.context.note(self.unit[id].location, "it is declared here"),
            ExprKind::Member(_, field) if field.ty == ty => self.context.note(field.location, "it is declared here"),
            _ => {}
        }
        false
    }
}
