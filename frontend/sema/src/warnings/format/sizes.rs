//! Buffers that a format is sure to overflow.

use super::specifier::{Amount, INTEGERS, Specifier, Specifiers};
use crate::Sema;
use crate::warnings::Written;
use sancc_source::Warning;

/// The least that a specifier prints.
fn least_length(specifier: &Specifier) -> u64 {
    let width = if let Amount::Number(width) = specifier.width { width } else { 0 };
    let precision = match specifier.precision {
        Amount::Number(precision) => precision,
        Amount::None if specifier.is_one_of(INTEGERS) => 1,
        Amount::None if specifier.is_one_of(b"fFeE") => 6,
        _ => 0,
    };
    let fraction = if precision > 0 { 1 + precision } else { u64::from(specifier.has_flag(b'#')) };
    let digits = match specifier.letter {
        b'%' => return 1,
        b'c' | b'C' | b'g' | b'G' => 1,
        b'f' | b'F' => 1 + fraction,
        b'e' | b'E' => 5 + fraction,
        b'a' | b'A' => 6 + fraction,
        b'p' => 2 + precision,
        _ if specifier.is_one_of(INTEGERS) => precision,
        _ => 0,
    };
    let has_sign = specifier.is_one_of(b"diaAeEfFgG") && (specifier.has_flag(b'+') || specifier.has_flag(b' '));
    width.max(digits + u64::from(has_sign))
}

impl Sema<'_, '_> {
    /// `limit` is `snprintf`'s size.
    pub(in crate::warnings) fn check_printed_size(
        &mut self,
        call: &Written,
        target: &Written,
        limit: Option<&Written>,
        format: &Written,
    ) {
        let room = match limit {
            Some(limit) => self.number_in(limit).and_then(|it| u64::try_from(it).ok()).filter(|&it| it != 0),
            None => self.room_at(target),
        };
        let Some(room) = room.filter(|_| crate::warnings::written::is_string(format)) else { return };
        let Some(literal) = self.literal_in(format).filter(|literal| !literal.is_wide) else { return };
        let text = literal.text.split(|&byte| byte == 0).next().unwrap_or_default();
        let (mut least, mut has_pointer) = (text.len() as u64 + 1, false);
        for specifier in Specifiers::new(text, false) {
            least = least + least_length(&specifier) - specifier.bytes.len() as u64;
            has_pointer |= specifier.letter == b'p';
        }
        // The kernel's `%p` takes the letters after it, so it has names of its own.
        let warning = match (limit.is_some(), has_pointer) {
            _ if least <= room => return,
            (true, true) => Warning::FormatTruncationNonKprintf,
            (true, false) => Warning::FormatTruncation,
            (false, true) => Warning::FormatOverflowNonKprintf,
            (false, false) => Warning::FormatOverflow,
        };
        self.flag_overflow(warning, call, limit.unwrap_or(target), room, &format!("the format gives at least {least}"));
    }

    pub(super) fn check_scanned_size(&mut self, specifier: &Specifier, target: &Written) {
        if let Amount::Number(width) = specifier.width
            && specifier.is_one_of(b"sc[")
            && specifier.length.is_empty()
            && let needed = width + u64::from(specifier.letter != b'c')
            && let Some(room) = self.room_at(target).filter(|&room| room < needed)
        {
            self.flag_overflow(Warning::FortifySource, target, target, room, &format!("the format may store {needed}"));
        }
    }
}
