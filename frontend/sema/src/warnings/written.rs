//! What a node of the syntax tree came to, and questions that need both forms.

use super::Written;
use crate::constant::Evaluator;
use crate::scope::{Entity, Namespace};
use crate::{Attribute, BinaryOperator as Op, Constant, Expr, ExprKind, FloatKind, GlobalId, LocalId};
use crate::{Qualifiers, Sema, Type, TypeKind};
use sancc_parse::syntax::{ExprKind as Syntax, Operand, UnaryOperator as Unary};
use sancc_source::Location;

/// Questions that are asked at each level of an expression look only so far down, lest a chain take quadratic time.
const DEEPEST_LOOK: u32 = 24;
/// The first places of the table, for nodes that no token stands for.
const SPARE_PLACES: u32 = 2;

/// The typed form of each node of the current statement, at the index of the node's token.
#[derive(Default)]
pub(crate) struct TypedNodes<'a> {
    /// Each with its position, since old ones are not cleared.
    entries: Vec<(Expr<'a>, u32)>,
    first: u32,
    /// How many expressions that contain statements or initializers are open. Their other nodes are still needed.
    pub open: u32,
}

impl<'a> TypedNodes<'a> {
    /// No node before `position` will be asked for again.
    #[inline]
    pub fn restart_at(&mut self, position: u32) {
        if self.open == 0 {
            self.first = position.wrapping_sub(SPARE_PLACES);
        }
    }

    pub fn spare_positions(&self) -> [u32; SPARE_PLACES as usize] {
        [self.first, self.first.wrapping_add(1)]
    }

    #[inline]
    pub fn record(&mut self, position: u32, value: &Expr<'a>) {
        let index = position.wrapping_sub(self.first);
        match self.entries.get_mut(index as usize) {
            Some(entry) => *entry = (*value, position),
            None => self.grow(index, position, value),
        }
    }

    #[cold]
    fn grow(&mut self, index: u32, position: u32, value: &Expr<'a>) {
        if index.cast_signed() >= 0 {
            self.entries.resize(index as usize + 64, (Expr::invalid(Location::NONE), u32::MAX));
            self.entries[index as usize] = (*value, position);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    Local(LocalId),
    Global(GlobalId),
}

impl Variable {
    pub fn at(place: &Expr) -> Option<Self> {
        match place.kind {
            ExprKind::Local(id) => Some(Self::Local(id)),
            ExprKind::Global(id) => Some(Self::Global(id)),
            _ => None,
        }
    }
}

/// Where a message about the whole expression points.
pub(super) fn place_of(written: &Written) -> Location {
    match written.kind {
        Syntax::Call(_) | Syntax::Conditional(_) => written.start(),
        Syntax::Index(base, _) => place_of(base),
        Syntax::Member { name, .. } => name.location,
        _ => written.location,
    }
}

pub(super) fn without_casts<'w, 's>(mut written: &'w Written<'s>) -> &'w Written<'s> {
    while let Syntax::Paren(inner) | Syntax::Cast(_, inner) | Syntax::Unary(Unary::Extension, inner) = written.kind {
        written = inner;
    }
    written
}

/// Nothing if it is in parentheses.
pub(super) fn operator_of(written: &Written) -> Option<Op> {
    if let Syntax::Binary(operator, ..) = written.kind { Some(operator) } else { None }
}

pub(super) fn is_logical(operator: Op) -> bool {
    matches!(operator, Op::LogicalAnd | Op::LogicalOr)
}

pub(super) fn is_string(written: &Written) -> bool {
    matches!(written.without_parens().kind, Syntax::String(_))
}

pub(super) fn sizeof_operand<'s>(written: &Written<'s>) -> Option<Operand<'s>> {
    if let Syntax::Sizeof(operand) = written.without_parens().kind { Some(operand) } else { None }
}

pub(super) fn measured_expression<'s>(written: &Written<'s>) -> Option<&'s Written<'s>> {
    if let Operand::Expression(operand) = sizeof_operand(written)? { Some(operand.without_parens()) } else { None }
}

impl<'a> Sema<'_, 'a> {
    /// It may be an lvalue. It is invalid for a node that was not checked as an expression, such as a builtin's name.
    #[inline]
    pub(super) fn typed(&self, mut written: &Written) -> &Expr<'a> {
        const INVALID: &Expr = &Expr { kind: ExprKind::Invalid, ty: Type::ERROR, location: Location::NONE };
        while let Syntax::Paren(inner) = written.kind {
            written = inner;
        }
        let nodes = &self.inspection.typed;
        match nodes.entries.get(written.position.wrapping_sub(nodes.first) as usize) {
            Some((value, position)) if *position == written.position => value,
            _ => INVALID,
        }
    }

    /// An array has not decayed.
    #[inline]
    pub(crate) fn type_of_operand(&self, written: &Written) -> Type {
        self.typed(written).ty.bare()
    }

    /// What a pointer, an array or a function gives access to.
    pub(super) fn target_of(&self, written: &Written) -> Option<Type> {
        let ty = self.typed(written).ty;
        match self.unit.types.kind(ty) {
            TypeKind::Pointer(target) | TypeKind::Array(target, _) => Some(target),
            TypeKind::Function(_) => Some(ty),
            _ => None,
        }
    }

    /// The value of an operand, with none of the effects that converting it has on what is known of variables.
    pub(super) fn value_of(&mut self, written: &Written) -> Expr<'a> {
        let place = *self.typed(written);
        match self.unit.types.kind(place.ty) {
            TypeKind::Array(..) | TypeKind::Function(_) => {
                let ty = self.unit.types.pointer_to(self.target_of(written).unwrap_or(Type::ERROR));
                Expr { kind: ExprKind::Address(self.keep(place)), ty, ..place }
            }
            _ if place.is_lvalue() => Expr { kind: ExprKind::Load(self.keep(place)), ty: place.ty.bare(), ..place },
            _ => place,
        }
    }

    /// A quick test that spares the evaluator most expressions.
    fn may_be_constant(&self, value: &Expr, depth: u32) -> bool {
        let deeper = |operand: &Expr| depth < DEEPEST_LOOK && self.may_be_constant(operand, depth + 1);
        match value.kind {
            ExprKind::Integer(_) | ExprKind::Float(_) | ExprKind::Address(_) | ExprKind::Builtin(..) => true,
            ExprKind::Local(id) => self.unit[id].constant.is_some(),
            ExprKind::Global(_) => value.ty.has(Qualifiers::CONST),
            ExprKind::Dereference(pointer) => value.ty.has(Qualifiers::CONST) && deeper(pointer),
            ExprKind::Binary(Op::LogicalAnd | Op::LogicalOr, left, right) => {
                right.as_integer().is_some() || deeper(left)
            }
            ExprKind::Conditional([first, ..])
            | ExprKind::Load(first)
            | ExprKind::Member(first, _)
            | ExprKind::Convert { operand: first, .. }
            | ExprKind::Negate(first)
            | ExprKind::Complement(first)
            | ExprKind::Not(first) => deeper(first),
            ExprKind::Binary(_, left, right)
            | ExprKind::PointerDifference(left, right)
            | ExprKind::PointerAdd { pointer: left, index: right, .. } => deeper(right) && deeper(left),
            _ => false,
        }
    }

    /// Reads `const` objects too. `value` may be an lvalue.
    #[inline]
    pub(super) fn constant_of(&self, value: &Expr<'a>) -> Option<Constant<'a>> {
        match value.kind {
            ExprKind::Integer(bits) => Some(Constant::Integer(bits.get())),
            ExprKind::Local(id) => self.unit[id].constant.copied(),
            ExprKind::Call(_) => None,
            _ => self.evaluated(value),
        }
    }

    fn evaluated(&self, value: &Expr<'a>) -> Option<Constant<'a>> {
        if !self.may_be_constant(value, 0) {
            return None;
        }
        let loaded =
            if value.is_lvalue() { Expr { kind: ExprKind::Load(self.keep(*value)), ..*value } } else { *value };
        Evaluator { ignores_idle_operands: true, ..self.unit.evaluator(true, false) }.value(&loaded)
    }

    #[inline]
    pub(super) fn number_of(&self, value: &Expr<'a>) -> Option<i128> {
        match self.constant_of(value)? {
            Constant::Integer(number) if self.unit.types.is_integer(value.ty) => Some(number),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn number_in(&self, written: &Written) -> Option<i128> {
        self.number_of(self.typed(written))
    }

    pub(super) fn float_in(&self, written: &Written) -> Option<(FloatKind, u128)> {
        let value = self.typed(written);
        let Constant::Float(bits) = self.constant_of(value)? else { return None };
        Some((self.unit.types.float(value.ty)?, bits))
    }

    #[inline]
    pub(super) fn truth_of(&self, value: &Expr<'a>) -> Option<bool> {
        match self.constant_of(value)? {
            Constant::Integer(number) => Some(number != 0),
            Constant::Float(bits) => Some(!self.unit.types.float(value.ty)?.is_zero(bits)),
            _ => self.unit.evaluate_truth(value),
        }
    }

    /// Also for a condition such as `x * 0`, which is no constant.
    pub(super) fn known_truth(&self, value: &Expr<'a>) -> Option<bool> {
        let is_zero = |operand: &Expr<'a>| self.number_of(operand) == Some(0);
        self.truth_of(value).or_else(|| match value.kind {
            ExprKind::Binary(Op::Multiply | Op::And, left, right) if is_zero(right) || is_zero(left) => Some(false),
            ExprKind::Binary(Op::Comma, _, last) => self.known_truth(last),
            ExprKind::Binary(..) => self.inspection.decided.get(&value.location).copied(),
            _ => None,
        })
    }

    /// The value of an integer literal, which may be in parentheses.
    pub(super) fn literal(&self, written: &Written) -> Option<i128> {
        if let Syntax::Number(_) = written.without_parens().kind { self.typed(written).as_integer() } else { None }
    }

    /// An enumerator or a literal, perhaps with a minus sign.
    pub(super) fn plain_constant(&self, written: &Written) -> Option<i128> {
        let number = self.typed(written).as_integer()?;
        match written.without_parens().kind {
            Syntax::Number(_) | Syntax::Unary(Unary::Minus, Written { kind: Syntax::Number(_), .. }) => Some(number),
            _ => self.enumeration_of_enumerator(written).map(|_| number),
        }
    }

    pub(super) fn is_null(&self, written: &Written) -> bool {
        self.is_null_constant(self.typed(written))
    }

    /// Also a null pointer constant that has been cast to another pointer type.
    pub(super) fn is_cast_null(&self, written: &Written) -> bool {
        self.is_null(without_casts(written))
    }

    /// Of an enumerator too, though C makes that an `int`.
    #[inline]
    pub(super) fn enumeration_of(&self, written: &Written) -> Option<u32> {
        let value = self.typed(written);
        match (self.unit.types.kind(value.ty), value.kind) {
            (TypeKind::Enum(id), _) => Some(id),
            (_, ExprKind::Integer(_)) => self.enumeration_of_enumerator(written),
            _ => None,
        }
    }

    pub(super) fn enumeration_of_enumerator(&self, written: &Written) -> Option<u32> {
        let Syntax::Identifier(name) = written.without_parens().kind else { return None };
        let Entity::Enumerator(id, ..) = self.scopes.find(Namespace::Ordinary, name).entity else { return None };
        Some(id)
    }

    /// Nothing if it has neither a tag nor a typedef's name.
    pub(super) fn enumeration_name(&self, id: u32) -> Option<String> {
        let enumeration = &self.unit.types.enums[id as usize];
        let name = [enumeration.tag, enumeration.typedef_name].into_iter().find(|name| !name.is_empty())?;
        Some(self.name(name).into_owned())
    }

    pub(super) fn variable(&self, written: &Written) -> Option<Variable> {
        if let Syntax::Identifier(_) = written.without_parens().kind { Variable::at(self.typed(written)) } else { None }
    }

    /// Its name, and where it was declared.
    pub(super) fn describe_variable(&self, variable: Variable) -> (String, Location) {
        let (name, location) = match variable {
            Variable::Local(id) => (self.unit[id].name, self.unit[id].location),
            Variable::Global(id) => (self.unit[id].name, self.unit[id].location),
        };
        (self.name(name).into_owned(), location)
    }

    pub(super) fn note_declaration(&mut self, variable: Variable) {
        let (name, location) = self.describe_variable(variable);
        self.add_note(location, format!("'{name}' is declared here"));
    }

    /// Which of the current function's parameters a local is, from 0.
    pub(super) fn parameter_index(&self, id: LocalId) -> Option<u32> {
        self.function.as_ref()?.parameters.iter().position(|&parameter| parameter == id).map(|index| index as u32)
    }

    pub(super) fn is_weak(&self, variable: Variable) -> bool {
        let weak = Attribute::WEAK | Attribute::WEAK_IMPORT | Attribute::WEAKREF;
        matches!(variable, Variable::Global(id) if self.unit[id].attributes.has(weak))
    }

    /// The function that a call names.
    pub(super) fn callee(&self, callee: &Written) -> Option<GlobalId> {
        let value = self.typed(callee);
        let ExprKind::Global(id) = value.kind else { return None };
        self.unit.types.function(value.ty).map(|_| id)
    }

    /// Whether it can only be 0 or 1, by its type or by its operator.
    pub(super) fn is_boolean(&self, written: &Written) -> bool {
        self.is_boolean_within(written, DEEPEST_LOOK)
    }

    fn is_boolean_within(&self, written: &Written, depth: u32) -> bool {
        let (value, inner) = (self.typed(written), |operand| depth > 0 && self.is_boolean_within(operand, depth - 1));
        match written.without_parens().kind {
            _ if self.unit.types.is_bool(value.ty) => true,
            _ if !self.unit.types.is_integer(value.ty) => false,
            Syntax::Unary(Unary::Not, _) => true,
            Syntax::Unary(Unary::Plus, last) | Syntax::Binary(Op::Comma, _, last) | Syntax::Assign(None, _, last) => {
                inner(last)
            }
            Syntax::Binary(Op::And | Op::Or | Op::Xor, left, right) => inner(right) && inner(left),
            Syntax::Binary(operator, ..) => operator.is_comparison() || is_logical(operator),
            Syntax::Conditional(parts) => parts.then.as_ref().is_some_and(inner) && inner(&parts.otherwise),
            _ => false,
        }
    }

    /// Whether both name one variable, or one member or element of it.
    pub(super) fn is_same_object(&self, first: &Written, second: &Written) -> bool {
        match (first.without_parens().kind, second.without_parens().kind) {
            (Syntax::Identifier(one), Syntax::Identifier(other)) => one == other,
            (Syntax::Member { base: one, name, .. }, Syntax::Member { base: other, name: other_name, .. }) => {
                name.symbol == other_name.symbol && self.is_same_object(one, other)
            }
            (Syntax::Index(one, index), Syntax::Index(other, other_index)) => {
                let is_same_literal = self.literal(index).is_some_and(|it| self.literal(other_index) == Some(it));
                (is_same_literal || self.is_same_object(index, other_index)) && self.is_same_object(one, other)
            }
            _ => false,
        }
    }

    /// Whether both have the same tokens.
    pub(super) fn is_spelled_alike(&self, first: &Written, second: &Written) -> bool {
        let [first, second] = [first, second].map(|written| {
            let written = written.without_parens();
            &self.tokens[crate::spans::first_token(written) as usize..=self.last_token(written) as usize]
        });
        first.iter().map(|token| (token.kind, token.symbol)).eq(second.iter().map(|token| (token.kind, token.symbol)))
    }

    pub(super) fn spelling_at(&self, position: u32) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(self.tokens[position as usize].spelling(&self.context.names))
    }

    pub(super) fn is_from_macro(&self, location: Location, name: &str) -> bool {
        self.context.sources.expansion_step(location).is_some_and(|step| self.name(step.name) == name)
    }

    pub(super) fn is_in_system_macro(&self, location: Location) -> bool {
        self.context.sources.is_in_system_macro(location)
    }
}
