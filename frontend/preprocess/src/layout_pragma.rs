//! The pragmas about the layout of structs: `pack`, `align` and `ms_struct`.

use crate::pragma::Line;
use crate::token::{Token, TokenKind};
use crate::{PragmaKind, Preprocessor, literal};
use sancc_source::{Location, Symbol, Warning};

#[derive(Default)]
pub(crate) struct Packing {
    /// The largest alignment of a member, or 0 for no limit.
    pub limit: u32,
    /// Each earlier limit, with its label and the place of the pragma.
    pushed: Vec<(Symbol, u32, Location)>,
}

impl Packing {
    fn push(&mut self, label: Symbol, location: Location) {
        self.pushed.push((label, self.limit, location));
    }

    fn pop(&mut self, label: Symbol) -> Option<()> {
        let index = self.pushed.iter().rposition(|entry| label.is_empty() || entry.0 == label)?;
        self.limit = self.pushed[index].1;
        self.pushed.truncate(index);
        Some(())
    }
}

impl Preprocessor<'_, '_> {
    pub(crate) fn pack_pragma(&mut self, line: &Line) {
        if let [b"(", b"show", b")"] = line.words[..] {
            // clang shows no limit as 8.
            let limit = Some(self.pragmas.packing.limit).filter(|&limit| limit != 0).unwrap_or(8);
            return self.context.warn(
                Warning::Unnamed,
                line.location,
                format!("value of #pragma pack(show) == {limit}"),
            );
        }
        match self.change_packing(&line.tokens, line.location) {
            Some(()) => self.hand_on(PragmaKind::Pack(self.pragmas.packing.limit), line.location),
            None => self.ignore_malformed(line),
        }
    }

    fn change_packing(&mut self, tokens: &[Token], location: Location) -> Option<()> {
        let [Token { kind: TokenKind::LeftParen, .. }, inner @ .., Token { kind: TokenKind::RightParen, .. }] = tokens
        else {
            return None;
        };
        // One comma stands between each two operands.
        let is_in_place = |(index, token): (usize, &Token)| (token.kind == TokenKind::Comma) == (index % 2 == 1);
        if !inner.iter().enumerate().all(is_in_place) || inner.last().is_some_and(|last| last.kind == TokenKind::Comma)
        {
            return None;
        }
        let (mut action, mut label, mut value) = (&b""[..], Symbol::EMPTY, inner.is_empty().then_some(0));
        for &token in inner {
            match token.kind {
                TokenKind::Identifier if action.is_empty() => action = self.spelling(token),
                TokenKind::Identifier => label = token.symbol,
                TokenKind::Number => match literal::number(self.spelling(token)) {
                    Ok(literal::Number::Integer(integer)) if matches!(integer.value, 0 | 1 | 2 | 4 | 8 | 16) => {
                        value = Some(integer.value as u32);
                    }
                    _ => return None,
                },
                TokenKind::Comma => {}
                _ => return None,
            }
        }
        if action == b"pop" && !label.is_empty() && value.is_some() {
            self.context.warn(
                Warning::Unnamed,
                location,
                "the effect of 'pop' with both a label and a value is undefined",
            );
        }
        let packing = &mut self.pragmas.packing;
        match action {
            b"push" => packing.push(label, location),
            // A value holds even if there is nothing to go back to.
            b"pop" => packing.pop(label).or(value.map(drop))?,
            b"" => {}
            _ => return None,
        }
        packing.limit = value.unwrap_or(packing.limit);
        Some(())
    }

    pub(crate) fn report_open_packing(&mut self) {
        for (_, _, location) in std::mem::take(&mut self.pragmas.packing.pushed) {
            self.context.warn(Warning::PragmaPack, location, "this push of '#pragma pack' is never popped");
        }
    }

    pub(crate) fn align_pragma(&mut self, line: &Line) {
        let packing = &mut self.pragmas.packing;
        match line.words[..] {
            [b"=", kind @ (b"packed" | b"native" | b"natural" | b"power")] => {
                packing.push(Symbol::EMPTY, line.location);
                packing.limit = u32::from(kind == b"packed");
            }
            [b"=", b"reset"] => packing.limit = packing.pushed.pop().map_or(0, |entry| entry.1),
            [b"=", b"mac68k"] => return self.context.error(line.location, "mac68k alignment is not supported"),
            _ => return self.ignore_malformed(line),
        }
        self.hand_on(PragmaKind::Pack(self.pragmas.packing.limit), line.location);
    }

    pub(crate) fn microsoft_layout_pragma(&mut self, line: &Line) {
        match line.words[..] {
            [state @ (b"on" | b"off" | b"reset")] => {
                self.hand_on(PragmaKind::MicrosoftLayout(state == b"on"), line.location)
            }
            _ => self.ignore_malformed(line),
        }
    }
}
