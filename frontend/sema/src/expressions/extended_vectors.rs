//! What `ext_vector_type` adds to vectors: components with names, logical operators, and conditions for each lane.

use super::Purpose;
use crate::{BinaryOperator as Op, Builtin, Expr, ExprKind, Modify, Sema, Type, syntax};
use sancc_source::Location;

/// The lanes that a name such as `xzy`, `s0a` or `hi` picks. The halves of three lanes are those of four.
fn picked_lanes(name: &str, count: u32) -> Option<Vec<u32>> {
    let half = count.div_ceil(2);
    let by_letter =
        |letters: &str| name.chars().map(|letter| Some(letters.find(letter)? as u32)).collect::<Option<Vec<_>>>();
    let picks: Vec<u32> = match (name, name.strip_prefix(['s', 'S'])) {
        ("lo", _) => return Some((0..half).collect()),
        ("hi", _) => return Some((half..2 * half).collect()),
        ("even", _) => return Some((0..half).map(|index| 2 * index).collect()),
        ("odd", _) => return Some((0..half).map(|index| 2 * index + 1).collect()),
        (_, Some(digits)) => digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?,
        _ => by_letter("xyzw").or_else(|| by_letter("rgba"))?,
    };
    (!picks.is_empty() && picks.iter().all(|&pick| pick < count)).then_some(picks)
}

fn numbers(picks: &[Expr]) -> Vec<u32> {
    picks.iter().filter_map(Expr::as_integer).map(|pick| pick as u32).collect()
}

impl<'a> Sema<'_, 'a> {
    pub(super) fn components(&mut self, vector: Expr<'a>, name: syntax::Name) -> Expr<'a> {
        let count = self.unit.types.vector(vector.ty).map_or(0, |vector| vector.1);
        match picked_lanes(&self.name(name.symbol), count).filter(|picks| picks.len() <= 256) {
            Some(picks) if picks.len() > 1 || picks[0] < count => self.swizzle(vector, &picks, name.location),
            _ => self.invalid(
                name.location,
                format!("{} has no components '{}'", self.show(vector.ty), self.name(name.symbol)),
            ),
        }
    }

    /// One lane is a place if the vector is. Several are a value, which an assignment looks into.
    pub(super) fn swizzle(&mut self, vector: Expr<'a>, picks: &[u32], location: Location) -> Expr<'a> {
        if let ExprKind::Builtin(Builtin::Swizzle, [whole, inner @ ..]) = vector.kind
            && let inner = numbers(inner)
            && let Some(picks) = picks.iter().map(|&pick| inner.get(pick as usize).copied()).collect::<Option<Vec<_>>>()
        {
            let whole = if let ExprKind::Load(place) = whole.kind { place } else { whole };
            return self.swizzle(*whole, &picks, location);
        }
        let lane = self.unit.types.element(vector.ty);
        if let [only] = *picks {
            let (index, ty) = (
                Expr::integer(only.into(), Type::LONG, location),
                self.unit.types.qualified(lane, vector.ty.qualifiers()),
            );
            return Expr { kind: ExprKind::Lane(self.keep(vector), self.keep(index)), ty, location };
        }
        let (value, ty) = (self.rvalue(vector), self.unit.types.extended_vector(lane, picks.len() as u32));
        self.picking(Builtin::Swizzle, &[value], picks, ty, location)
    }

    fn picking(&self, builtin: Builtin, vectors: &[Expr<'a>], picks: &[u32], ty: Type, location: Location) -> Expr<'a> {
        let picks = picks.iter().map(|&pick| Expr::integer(pick.into(), Type::INT, location));
        let arguments = Vec::from_iter(vectors.iter().copied().chain(picks));
        Expr { kind: ExprKind::Builtin(builtin, self.keep_all(&arguments)), ty, location }
    }

    /// As in clang, the whole vector is read, and written back with the new lanes in it.
    pub(super) fn assign_to_swizzle(
        &mut self,
        operator: Option<Op>,
        (swizzle, parts): (Expr<'a>, &[Expr<'a>]),
        operand: Expr<'a>,
        yields_old_value: bool,
        location: Location,
    ) -> Expr<'a> {
        let (whole, picks) = (parts[0], numbers(&parts[1..]));
        let target = if let ExprKind::Load(&place) = whole.kind { place } else { whole };
        if !self.require_modifiable(&target, location) {
            return Expr::invalid(location);
        }
        if picks.iter().enumerate().any(|(index, pick)| picks[..index].contains(pick)) {
            return self.invalid(location, "a vector with a repeated component is not assignable");
        }
        let old = Expr { kind: ExprKind::OldValue, ..whole };
        let mut new = Expr { kind: ExprKind::Bound, ..operand };
        if let Some(operator) = operator {
            new = self.binary(
                operator,
                self.picking(Builtin::Swizzle, &[old], &picks, swizzle.ty, location),
                new,
                location,
            );
        }
        let new = self.convert_for(Purpose::Assignment, new, swizzle.ty, location);
        let count = self.unit.types.vector(whole.ty).map_or(0, |vector| vector.1);
        let source = |lane: u32| picks.iter().position(|&pick| pick == lane).map(|index| index as u32);
        let spread = Vec::from_iter((0..count).map(|lane| source(lane).unwrap_or(0)));
        let merged = Vec::from_iter((0..count).map(|lane| if source(lane).is_some() { count + lane } else { lane }));
        let new = self.picking(Builtin::Swizzle, &[new], &spread, whole.ty, location);
        let update = self.picking(Builtin::Shuffle, &[old, new], &merged, whole.ty, location);
        let modify = Modify { target, operand: Some(self.keep(operand)), update, yields_old_value };
        let result = Expr { kind: ExprKind::Modify(self.keep(modify)), ty: whole.ty, location };
        self.picking(Builtin::Swizzle, &[result], &picks, swizzle.ty, location)
    }

    /// `&&` or `||`, which evaluate both operands.
    pub(super) fn logical_lanes(
        &mut self,
        operator: Op,
        left: Expr<'a>,
        right: Expr<'a>,
        location: Location,
    ) -> Option<Expr<'a>> {
        let ty = if self.unit.types.is_extended_vector(left.ty) { left.ty } else { right.ty };
        let [left, right] = [left, right].map(|operand| {
            let vector = self.convert_for(Purpose::Argument, operand, ty, location);
            self.binary(Op::NotEqual, vector, Expr::integer(0, Type::INT, location), location)
        });
        Some(self.binary(if operator == Op::LogicalAnd { Op::And } else { Op::Or }, left, right, location))
    }

    /// The sign of each lane of the condition chooses.
    pub(super) fn conditional_lanes(
        &mut self,
        condition: Expr<'a>,
        arms: [Expr<'a>; 2],
        location: Location,
    ) -> Expr<'a> {
        let (truth, count) = self.unit.types.vector(condition.ty).unwrap_or_default();
        let ty = match arms.iter().find(|arm| !self.unit.types.is_real(arm.ty)) {
            Some(arm) => arm.ty,
            None => {
                let types = &mut self.unit.types;
                types.extended_vector(types.common_real(arms[0].ty, arms[1].ty), count)
            }
        };
        let types = &self.unit.types;
        if !types.is_integer(truth)
            || types.vector(ty).is_none_or(|own| own.1 != count || types.size(own.0) != types.size(truth))
        {
            let message =
                format!("a condition of type {} cannot choose the lanes of {}", self.show(condition.ty), self.show(ty));
            return self.invalid(location, message);
        }
        let [then, otherwise] = arms.map(|arm| self.convert_for(Purpose::Argument, arm, ty, location));
        Expr {
            kind: ExprKind::Builtin(Builtin::ChooseLanes, self.keep_all(&[condition, then, otherwise])),
            ty,
            location,
        }
    }
}
