//! Places runs of plain numbers, which can have millions of items, mostly without making expressions of them.

use super::{Cursor, Resolver, Target};
use crate::*;
use sancc_preprocess::{PlainNumber, Token, TokenKind};

/// The next elements of an array of integers, which continue the resolver's run. A literal up to `largest` needs no
/// conversion and draws no warning there.
#[derive(Default)]
struct Stretch {
    elements: u64,
    largest: u32,
}

impl<'a> Sema<'_, 'a> {
    pub(super) fn place_numbers(
        &mut self,
        resolver: &mut Resolver<'a>,
        cursor: &mut Cursor,
        tokens: &[Token],
        brace: Location,
    ) {
        let mut stretch = Stretch::default();
        for item in tokens.split(|token| token.kind == TokenKind::Comma) {
            let last = item[item.len() - 1];
            if last.kind == TokenKind::Numbers {
                last.unpack(&self.context.names)
                    .for_each(|number| self.place_number(resolver, cursor, &mut stretch, number, brace));
            } else {
                let minus = (item.len() > 1).then_some(item[0].location);
                let number = PlainNumber { minus, spelling: last.symbol, location: last.location };
                self.place_number(resolver, cursor, &mut stretch, number, brace);
            }
        }
        if let Some(frame) = cursor.frames.last().filter(|frame| frame.index != u64::MAX) {
            let size = frame.index.saturating_mul(self.unit.types.size(self.unit.types.element(frame.target.ty)));
            self.reach_in_array(resolver, frame.target, size, tokens[0].location);
        }
    }

    #[inline]
    fn place_number(
        &mut self,
        resolver: &mut Resolver<'a>,
        cursor: &mut Cursor,
        stretch: &mut Stretch,
        number: PlainNumber,
        brace: Location,
    ) {
        let PlainNumber { minus, spelling, location } = number;
        if let Some((value, _)) = self.literals.get(spelling)
            && minus.is_none()
            && stretch.elements > 0
            && value <= stretch.largest
        {
            let size = resolver.run_element;
            resolver.run.extend(u64::from(value).to_le_bytes().into_iter().take(size.into()));
            resolver.cover(resolver.run_end, size.into());
            resolver.run_end += u64::from(size);
            stretch.elements -= 1;
            cursor.length = cursor.length.max(cursor.frames[0].index + 1);
            return cursor.frames.last_mut().into_iter().for_each(|frame| frame.index += 1);
        }
        let [position, sign_position] = self.inspection.typed.spare_positions();
        let literal = syntax::Expr { kind: syntax::ExprKind::Number(spelling), location, position };
        let negated = syntax::ExprKind::Unary(syntax::UnaryOperator::Minus, &literal);
        let written =
            minus.map_or(literal, |location| syntax::Expr { kind: negated, location, position: sign_position });
        let value = self.expression(&written);
        let placed = self.place_value(resolver, cursor, value, minus.unwrap_or(location));
        if let Some(placed) = placed {
            self.inspect_initializer(&written, placed.ty, placed.bits, brace);
        }
        *stretch = placed.and_then(|placed| self.stretch_after(placed, resolver, cursor)).unwrap_or_default();
    }

    fn stretch_after(&self, placed: Target, resolver: &Resolver, cursor: &Cursor) -> Option<Stretch> {
        let (types, frame) = (&self.unit.types, cursor.frames.last()?);
        let (TypeKind::Array(_, length), TypeKind::Integer(integer)) =
            (types.kind(frame.target.ty), types.kind(placed.ty))
        else {
            return None;
        };
        let size = types.size(placed.ty);
        let is_in_run = !resolver.run.is_empty()
            && resolver.run_end == placed.offset + size
            && u64::from(resolver.run_element) == size;
        let count = if let Length::Fixed(count) = length { count } else { limits::OBJECT_SIZE / size };
        // Beyond the range of `int` a literal's own type would matter.
        let largest = (1 << (integer.bits - u8::from(integer.is_signed)).min(31)) - 1;
        is_in_run.then_some(Stretch { elements: count.saturating_sub(frame.index), largest })
    }
}
