//! What the pragmas before a loop ask of it.

use crate::{Sema, syntax};
use sancc_options::{LoopHints, Wish};
use sancc_preprocess::{Count, Counted, LoopRequest, PragmaKind, Token, TokenKind};
use sancc_source::{Location, Warning};

const MOST_LANES: u8 = 64;
const MOST_VECTORS: u8 = 16;

impl Sema<'_, '_> {
    pub(crate) fn warn_of_misplaced_loop_pragmas(&mut self, tokens: &[Token]) {
        let mut warned = None;
        for pragma in self.pragmas.all.iter().filter(|pragma| matches!(pragma.kind, PragmaKind::Loop(_))) {
            let is_loop =
                matches!(tokens[pragma.position as usize].kind, TokenKind::For | TokenKind::While | TokenKind::Do);
            if !is_loop && warned.replace(pragma.position) != Some(pragma.position) {
                self.warn(Warning::IgnoredPragmas, pragma.location, "pragma ignored: no loop follows it");
            }
        }
    }

    /// For the loop whose keyword is this token.
    pub(crate) fn loop_hints(&mut self, position: u32) -> LoopHints {
        let mut hints = LoopHints::default();
        let wish = |is_wanted: bool| if is_wanted { Wish::Always } else { Wish::Never };
        for pragma in self.pragmas.before(position) {
            let PragmaKind::Loop(request) = pragma.kind else { continue };
            match request {
                LoopRequest::Vectorize(is_wanted) => hints.vectorize = wish(is_wanted),
                LoopRequest::AssumeIndependence => hints.is_independent = true,
                LoopRequest::Interleave(false) => hints.interleave = 1,
                LoopRequest::Interleave(true) if hints.vectorize == Wish::None => hints.vectorize = Wish::WhereItPays,
                LoopRequest::Interleave(true) => {}
                LoopRequest::Unroll(is_wanted) => hints.unroll = wish(is_wanted),
                LoopRequest::UnrollFully => (hints.unroll, hints.unrolls_only_fully) = (Wish::Always, true),
                LoopRequest::Count(counted, count) => {
                    if let Some(count) = self.hinted_count(count, pragma.location, position) {
                        self.apply_count(&mut hints, counted, count, pragma.location);
                    }
                }
            }
        }
        // To interleave scalars is to unroll.
        if hints.vectorize == Wish::Never && hints.interleave > 1 && hints.unroll == Wish::None {
            (hints.unroll, hints.unroll_count) = (Wish::Always, hints.interleave.into());
        }
        hints
    }

    fn hinted_count(&mut self, count: Count, location: Location, position: u32) -> Option<i128> {
        match count {
            Count::Number(number) => Some((number as i64).into()),
            Count::Name(name) => {
                let name = syntax::Expr { kind: syntax::ExprKind::Identifier(name), location, position };
                self.integer_constant(&name, "a loop pragma's count").map(|constant| constant.0)
            }
        }
    }

    fn apply_count(&mut self, hints: &mut LoopHints, counted: Counted, count: i128, location: Location) {
        let power_of_two =
            |most: u8| u8::try_from(count).ok().filter(|count| count.is_power_of_two() && *count <= most);
        match counted {
            Counted::Copies if (0..=1).contains(&count) => hints.unroll = Wish::Never,
            Counted::Copies if count > 1 => {
                (hints.unroll, hints.unroll_count) = (Wish::Always, u16::try_from(count).unwrap_or(u16::MAX));
            }
            Counted::Lanes if count == 1 => hints.vectorize = Wish::Never,
            Counted::Lanes if power_of_two(MOST_LANES).is_some() => {
                hints.lanes = count as u8;
                if hints.vectorize != Wish::Never {
                    hints.vectorize = Wish::Always;
                }
            }
            Counted::Vectors if power_of_two(MOST_VECTORS).is_some() => hints.interleave = count as u8,
            _ => self.warn(
                Warning::IgnoredPragmas,
                location,
                format!("a count of {count} is not supported, and is ignored"),
            ),
        }
    }
}
