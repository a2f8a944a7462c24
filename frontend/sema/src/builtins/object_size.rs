//! `__builtin_object_size` and its dynamic twin, as far as the source answers them. The optimizer gets the rest.
//!
//! A fortified function aborts on a size that is too small, so in doubt the answer is the larger object's.

use crate::constant::Evaluator;
use crate::{BinaryOperator as Op, Builtin, Definition, Expr, ExprKind, Length, Sema, Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SizeQuery {
    /// To the end of the closest enclosing member, not of the whole object.
    of_member: bool,
    pub is_minimum: bool,
    /// The answer may be worked out at run time.
    pub is_dynamic: bool,
}

impl SizeQuery {
    /// From the builtin's second argument.
    pub(crate) fn new(kind: i128, is_dynamic: bool) -> Option<Self> {
        (0..4).contains(&kind).then_some(Self { of_member: kind & 1 != 0, is_minimum: kind & 2 != 0, is_dynamic })
    }

    pub(crate) fn kind(self) -> u8 {
        u8::from(self.of_member) | u8::from(self.is_minimum) << 1
    }

    pub fn unknown(self) -> u64 {
        if self.is_minimum { 0 } else { u64::MAX }
    }

    /// The optimizer knows whole objects only, whose sizes are no lower bound for a member's.
    pub fn suits_optimizer(self) -> bool {
        !(self.of_member && self.is_minimum)
    }

    /// Whether an answer to this is also a safe one to `other`.
    fn answers(self, other: Self) -> bool {
        self.is_minimum == other.is_minimum && (self.of_member == other.of_member || self.of_member == self.is_minimum)
    }
}

/// The size of an object or a member, and an offset into it.
type Extent = (u64, i64);

fn without_casts<'e, 'a>(mut pointer: &'e Expr<'a>) -> &'e Expr<'a> {
    while let ExprKind::Convert { operand, .. } = pointer.kind {
        pointer = operand;
    }
    pointer
}

impl<'a> Evaluator<'_, 'a> {
    /// The bytes from `pointer` to the end of the object, or of the closest enclosing member, if the source tells.
    pub fn object_size(&mut self, pointer: &Expr<'a>, query: SizeQuery) -> Option<u64> {
        let pointer = without_casts(pointer);
        if let ExprKind::Load(place) = pointer.kind
            && let Some(argument) = self.argument_for(place)
        {
            return self.object_size(&argument, query);
        }
        let (size, offset) = self.extent_at(pointer, query)?;
        // A step back from a member, as in `container_of`, leaves it on purpose.
        if offset < 0 && query.of_member && query.suits_optimizer() {
            return self.object_size(pointer, SizeQuery { of_member: false, ..query });
        }
        Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)))
    }

    fn extent_at(&mut self, pointer: &Expr<'a>, query: SizeQuery) -> Option<Extent> {
        let types = &self.unit.types;
        match pointer.kind {
            // Arithmetic on a cast pointer, as in `container_of`, may leave the member on purpose.
            ExprKind::Convert { operand, .. } if query.suits_optimizer() && types.size(operand.ty) == 8 => {
                self.extent_at(operand, SizeQuery { of_member: false, ..query })
            }
            ExprKind::PointerAdd { pointer, index, subtracts } => {
                let element = types.pointee(pointer.ty).filter(|&element| !types.has_variable_size(element))?;
                let step = (self.integer(index)? as i64).checked_mul(types.size(element) as i64)?;
                let (size, offset) = self.extent_at(pointer, query)?;
                Some((size, if subtracts { offset.checked_sub(step)? } else { offset.checked_add(step)? }))
            }
            ExprKind::Address(place) => self.extent_of(place, query),
            _ => None,
        }
    }

    /// Whether a value of this type ends in an array, which may go on past the type.
    fn is_open_ended(&self, ty: Type) -> bool {
        let types = &self.unit.types;
        types.may_be_longer(ty)
            || types.record(ty).is_some_and(|record| {
                record.fields.iter().any(|field| types.ends_with(ty, field) && self.is_open_ended(field.ty))
            })
    }

    fn extent_of(&mut self, place: &Expr<'a>, query: SizeQuery) -> Option<Extent> {
        let types = &self.unit.types;
        let is_sized =
            types.is_complete(place.ty) && !types.has_variable_size(place.ty) && types.function(place.ty).is_none();
        let whole = is_sized.then(|| (types.size(place.ty), 0));
        match place.kind {
            ExprKind::Global(id) => match self.unit[id].definition {
                Definition::Data(data) => Some((data.size, 0)),
                // The definition may give a flexible array member its elements.
                _ if types
                    .record(place.ty)
                    .is_some_and(|it| it.fields.iter().any(|field| !types.is_complete(field.ty))) =>
                {
                    None
                }
                _ => whole,
            },
            ExprKind::Local(_) | ExprKind::String(_) => whole,
            ExprKind::Dereference(pointer) => self.extent_at(pointer, query),
            ExprKind::Member(base, field) => {
                if query.of_member && !(types.ends_with(base.ty, field) && self.is_open_ended(field.ty)) {
                    return whole;
                }
                // A flexible array has what follows its struct, in whatever holds that.
                let is_flexible = whole.is_none_or(|(own, _)| own == 0);
                let (size, offset) =
                    self.extent_of(base, SizeQuery { of_member: query.of_member && !is_flexible, ..query })?;
                let offset = offset.wrapping_add(field.offset as i64);
                match whole {
                    // The rest of an array of such structs, or of a union, is not this member's.
                    Some((own, _)) if query.of_member && (own > 1 || query.is_minimum) && is_declared_part(base) => {
                        Some((own, 0))
                    }
                    _ => Some((size, offset)),
                }
            }
            _ => None,
        }
    }
}

/// Whether the place is a variable or a member of one, and so has just the size that its type says.
fn is_declared_part(place: &Expr) -> bool {
    match place.kind {
        ExprKind::Member(base, _) => is_declared_part(base),
        kind => matches!(kind, ExprKind::Local(_) | ExprKind::Global(_)),
    }
}

impl<'a> Sema<'_, 'a> {
    /// The operand of a builtin that takes any pointer, as a null constant is too.
    pub(super) fn as_pointer(&mut self, operand: Expr<'a>) -> Option<Expr<'a>> {
        if self.unit.types.is_pointer(operand.ty) {
            return Some(operand);
        }
        let ty = self.unit.types.pointer_to(Type::VOID);
        self.is_null_constant(&operand).then(|| self.convert(operand, ty))
    }

    /// The builtin, which does not evaluate its operand.
    pub(super) fn object_size(&mut self, pointer: Expr<'a>, query: SizeQuery) -> Expr<'a> {
        self.size_from_source(pointer, query).unwrap_or_else(|| {
            let kind = ExprKind::Builtin(Builtin::ObjectSize(query), self.keep_all(&[pointer]));
            let asked = Expr { kind, ty: Type::SIZE, location: pointer.location };
            if pointer.has_side_effects() {
                Expr::integer(query.unknown().into(), Type::SIZE, pointer.location)
            } else {
                asked
            }
        })
    }

    /// The size that a call passes along with `pointer`.
    pub(crate) fn passed_size(&mut self, pointer: Expr<'a>, query: SizeQuery) -> Expr<'a> {
        let asked = Expr { kind: ExprKind::Builtin(Builtin::SizeOfArgument(query), &[]), ty: Type::SIZE, ..pointer };
        self.size_from_source(pointer, query).filter(|size| !size.has_side_effects()).unwrap_or(asked)
    }

    fn size_from_source(&mut self, pointer: Expr<'a>, query: SizeQuery) -> Option<Expr<'a>> {
        let (pointer, location) = (without_casts(self.keep(pointer)), pointer.location);
        if let ExprKind::Load(&Expr { kind: ExprKind::Local(id), .. }) = pointer.kind {
            let passed = &self.function.as_ref()?.passed_sizes;
            let carrier = passed.iter().find(|passed| passed.0 == id && passed.1.answers(query))?.2;
            return Some(self.rvalue(Expr { kind: ExprKind::Local(carrier), ty: Type::SIZE, location }));
        }
        if query.is_dynamic
            && !pointer.has_side_effects()
            && let Some(size) = self.size_of_varying_array(pointer)
        {
            return Some(size);
        }
        let size = self.unit.evaluator(true, false).object_size(pointer, query)?;
        Some(Expr::integer(size.into(), Type::SIZE, location))
    }

    /// For a pointer into a variable-length array, or into a flexible one whose length a member holds.
    fn size_of_varying_array(&mut self, pointer: &'a Expr<'a>) -> Option<Expr<'a>> {
        let location = pointer.location;
        let zero = Expr::integer(0, Type::LONG, location);
        let (array, index) = match pointer.kind {
            ExprKind::Address(&Expr { kind: ExprKind::Dereference(inner), .. }) => {
                return self.size_of_varying_array(inner);
            }
            ExprKind::Address(array) => (array, zero),
            ExprKind::PointerAdd {
                pointer: &Expr { kind: ExprKind::Address(array), ty, .. },
                index,
                subtracts: false,
            } if self.unit.types.pointee(ty) == Some(self.unit.types.element(array.ty)) => (array, *index),
            _ => return None,
        };
        let TypeKind::Array(element, length) = self.unit.types.kind(array.ty) else { return None };
        let counter = match (array.kind, length) {
            _ if self.unit.types.has_variable_size(element) => return None,
            (ExprKind::Local(_), Length::Variable(id)) => Expr { kind: ExprKind::Local(id), ty: Type::SIZE, location },
            (ExprKind::Member(mut base, field), _) => {
                let counter = field.counted_by?;
                while let ExprKind::Member(outer, &crate::Field { name, .. }) = base.kind
                    && name.is_empty()
                {
                    base = outer;
                }
                let path = self.unit.types.find_member(base.ty, counter)?;
                path.iter().rev().fold(*base, |base, &(_, field)| Expr {
                    kind: ExprKind::Member(self.keep(base), field),
                    ty: field.ty,
                    location,
                })
            }
            _ => return None,
        };
        let count = Some(self.rvalue(counter)).filter(|count| self.unit.types.is_integer(count.ty))?;
        let [count, index] = [count, index].map(|number| self.cast(number, Type::LONG, location));
        let [is_after_start, is_before_end] =
            [(zero, index), (index, count)].map(|(low, high)| self.binary(Op::LessEqual, low, high, location));
        let is_inside = self.binary(Op::LogicalAnd, is_after_start, is_before_end, location);
        let left = self.binary(Op::Subtract, count, index, location);
        let size = Expr::integer(self.unit.types.size(element).into(), Type::SIZE, location);
        let left = self.cast(left, Type::SIZE, location);
        let parts =
            [is_inside, self.binary(Op::Multiply, left, size, location), Expr::integer(0, Type::SIZE, location)];
        Some(Expr { kind: ExprKind::Conditional(self.keep(parts)), ty: Type::SIZE, location })
    }
}
