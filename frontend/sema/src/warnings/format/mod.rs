//! Checks the arguments of `printf`, `scanf` and their kin against the format.

mod arguments;
mod literals;
mod sizes;
mod specifier;

use super::Written;
use crate::attributes::FormatKind;
use crate::{GlobalId, Sema, Type};
use arguments::{Fit, Wanted, has_valid_length};
use literals::Literal;
use sancc_parse::syntax::Call;
use sancc_source::Warning;
use specifier::{Amount, Specifier, Specifiers};
use std::fmt::Display;
use std::ops::Range;

/// The kind, and the positions from 1 of the format and of its first argument. The latter is 0 for a `va_list`.
type Format = (FormatKind, u8, u8);

/// Each flag of `printf`, and the letters that it means something with.
const FLAG_LETTERS: [(u8, &[u8]); 5] = [
    (b'+', b"diaAeEfFgG"),
    (b' ', b"diaAeEfFgG"),
    (b'#', b"oxXbBaAeEfFgG"),
    (b'0', b"diouxXbBaAeEfFgG"),
    (b'\'', b"diufFgG"),
];

struct Check<'c, 's, 'w, 'a> {
    sema: &'c mut Sema<'s, 'a>,
    literal: Literal<'w, 'a>,
    is_scan: bool,
    /// Nothing if they are in a `va_list`.
    arguments: Option<&'w [Written<'w>]>,
    is_used: &'c mut [bool],
    next: usize,
    /// Whether the specifiers have numbers, once there has been one.
    is_numbered: Option<bool>,
}

impl<'w> Check<'_, '_, 'w, '_> {
    fn flag(&mut self, warning: Warning, bytes: Range<usize>, text: impl Display) -> bool {
        let (location, span) = self.sema.place_of_bytes(&self.literal, bytes);
        let is_shown = self.sema.flag(warning, self.literal.token_at(location), &[], text);
        if is_shown {
            self.sema.point_at(location);
            span.into_iter().for_each(|span| self.sema.add_range(span, ""));
        }
        is_shown
    }

    fn spelling(&self, specifier: &Specifier) -> String {
        String::from_utf8_lossy(&self.literal.text[specifier.bytes.clone()]).into_owned()
    }

    /// Nothing if the rest cannot be understood.
    fn run(&mut self) -> Option<()> {
        let (whole, written) = (self.literal.text, self.literal.written);
        if self.literal.is_wide {
            self.sema.flag(Warning::Format, written.start(), &[written], "the format is a wide string");
            return None;
        } else if whole.is_empty() && self.arguments.is_some_and(|arguments| !arguments.is_empty()) {
            self.flag(Warning::FormatZeroLength, 0..0, "the format is empty");
            return None;
        }
        let text = whole.split(|&byte| byte == 0).next().unwrap_or_default();
        Specifiers::new(text, self.is_scan).try_for_each(|specifier| self.specifier(&specifier))?;
        if text.len() < whole.len() {
            self.flag(Warning::Format, text.len()..text.len() + 1, "the format has a null character within it");
            return None;
        }
        Some(())
    }

    /// The argument for a specifier or for a `*`, if the call shows it. Nothing if it is missing.
    fn take(
        &mut self,
        specifier: &Specifier,
        position: Option<u64>,
        missing: Warning,
    ) -> Option<Option<&'w Written<'w>>> {
        if *self.is_numbered.get_or_insert(position.is_some()) != position.is_some() || position == Some(0) {
            let text = if position == Some(0) {
                "arguments are numbered from 1"
            } else {
                "numbered and plain specifiers are mixed"
            };
            self.flag(Warning::Format, specifier.bytes.clone(), text);
            return None;
        }
        let index = position.map_or(self.next, |position| position as usize - 1);
        self.next += 1;
        let Some(arguments) = self.arguments else { return Some(None) };
        if index >= arguments.len() {
            let warning = if position.is_some() { Warning::Format } else { missing };
            self.flag(warning, specifier.bytes.clone(), "more '%' conversions than data arguments");
            return None;
        }
        self.is_used[index] = true;
        Some(Some(&arguments[index]))
    }

    fn specifier(&mut self, specifier: &Specifier) -> Option<()> {
        if specifier.letter == 0 || specifier.is_open {
            self.flag(Warning::Format, specifier.bytes.clone(), "the format ends within a conversion specifier");
            return None;
        }
        for amount in [specifier.width, specifier.precision] {
            if let Amount::Argument(position) = amount
                && let Some(argument) = self.take(specifier, position, Warning::Format)?
                && let value = self.sema.value_of(argument)
                && self.sema.fit(Wanted::Value(Type::INT), &value) == Fit::Wrong
                && !value.ty.is_error()
            {
                let text = format!("'*' takes an 'int', not {}", self.sema.show(value.ty));
                self.flag(Warning::Format, specifier.bytes.clone(), text);
                return None;
            }
        }
        if self.is_scan && specifier.width == Amount::Number(0) {
            self.flag(Warning::Format, specifier.bytes.clone(), "a field width of 0 has no meaning");
        }
        if specifier.letter == b'%' || (specifier.letter == b'm' && !self.is_scan) {
            return Some(());
        }
        let Some(wanted) = self.sema.wanted_by(specifier, self.is_scan) else {
            let text = format!("invalid conversion specifier '{}'", self.spelling(specifier));
            self.flag(Warning::FormatInvalidSpecifier, specifier.bytes.clone(), text);
            // It is taken to use an argument.
            *self.is_used.get_mut(self.next)? = true;
            self.next += 1;
            return Some(());
        };
        if self.is_scan && specifier.has_flag(b'*') {
            return Some(());
        }
        let is_valid = self.check_modifiers(specifier);
        if let Some(argument) =
            self.take(specifier, specifier.position, Warning::FormatInsufficientArguments)?.filter(|_| is_valid)
        {
            self.check_argument(specifier, wanted, argument);
        }
        Some(())
    }

    /// Says whether the length modifier is valid.
    fn check_modifiers(&mut self, specifier: &Specifier) -> bool {
        let letter = char::from(specifier.letter);
        let is_idle = |&&(flag, letters): &&(u8, &[u8])| specifier.has_flag(flag) && !specifier.is_one_of(letters);
        let is_valid = has_valid_length(specifier, self.is_scan);
        let complaint = if !is_valid {
            format!("the length modifier '{}' has no meaning with '{letter}'", specifier.length)
        } else if let Some(&(flag, _)) = FLAG_LETTERS.iter().find(is_idle) {
            format!("the flag '{}' has no meaning with '{letter}'", char::from(flag))
        } else if specifier.precision != Amount::None && specifier.is_one_of(b"cCSpn") {
            format!("a precision has no meaning with '{letter}'")
        } else if !self.is_scan && letter == 'n' && (specifier.width != Amount::None || specifier.has_flag(b'-')) {
            "a field has no meaning with 'n'".to_owned()
        } else if let Some(&[weak, strong]) =
            [b" +", b"0-"].into_iter().find(|pair| pair.iter().all(|&flag| specifier.has_flag(flag)))
        {
            format!("the flag '{}' is ignored beside '{}'", char::from(weak), char::from(strong))
        } else {
            let is_foreign = specifier.position.is_some()
                || specifier.is_one_of(b"CS")
                || matches!(specifier.length, "q" | "m")
                || (specifier.length == "L" && !specifier.is_one_of(specifier::FLOATS));
            if is_foreign && self.sema.may_warn(Warning::FormatNonIso) {
                self.flag(
                    Warning::FormatNonIso,
                    specifier.bytes.clone(),
                    format!("'{}' is not ISO C", self.spelling(specifier)),
                );
            }
            return true;
        };
        self.flag(Warning::Format, specifier.bytes.clone(), complaint);
        is_valid
    }

    fn check_argument(&mut self, specifier: &Specifier, wanted: Wanted, argument: &Written) {
        let value = self.sema.value_of(argument);
        let warning = match self.sema.fit(wanted, &value) {
            _ if value.ty.is_error() => return,
            Fit::Exact if self.is_scan => return self.sema.check_scanned_size(specifier, argument),
            Fit::Exact if specifier.letter == b'c' && self.sema.is_boolean(argument) => Warning::Format,
            Fit::Exact => return,
            Fit::Loose => Warning::FormatPedantic,
            Fit::OtherSign if self.sema.may_warn(Warning::FormatSignedness) && specifier.letter != b'c' => {
                Warning::Format
            }
            Fit::OtherSign => return,
            Fit::Wrong => Warning::Format,
        };
        if !self.sema.may_warn(warning) {
            return;
        }
        let (spelling, wanted) = (self.spelling(specifier), self.sema.describe_wanted(wanted));
        let text =
            format!("format specifier '{spelling}' does not suit an argument of type {}", self.sema.show(value.ty));
        if !self.sema.flag_types(warning, self.sema.outside_built_in_macro(argument.start()), &[argument], text) {
            return;
        }
        if let (_, Some(span)) = self.sema.place_of_bytes(&self.literal, specifier.bytes.clone()) {
            self.sema.add_range(span, format!("takes {wanted}"));
        }
        if let (_, Some(span)) = self.sema.place_of_bytes(&self.literal, specifier.ending())
            && let Some(ending) = self.sema.suitable_ending(specifier, value.ty, self.is_scan)
            && ending.as_bytes() != &self.literal.text[specifier.ending()]
            && specifier.letter != b'['
            && (ending.ends_with(['d', 'u', 'x', 'X', 'o', 'f'])
                || specifier.bytes.len() == specifier.ending().len() + 1)
        {
            self.sema.add_fix(&[(span, &ending)]);
        }
    }
}

impl Sema<'_, '_> {
    #[inline]
    pub(super) fn format_of(&self, id: GlobalId) -> Option<Format> {
        self.unit[id].attributes.format.or_else(|| {
            let name = self.library_name(id).filter(|name| name.ends_with(b"f") || name.ends_with(b"f_chk"))?;
            Some(match name {
                b"vprintf" => (FormatKind::Print, 1, 0),
                b"vfprintf" | b"vsprintf" => (FormatKind::Print, 2, 0),
                b"vsnprintf" => (FormatKind::Print, 3, 0),
                b"vscanf" => (FormatKind::Scan, 1, 0),
                b"vfscanf" | b"vsscanf" => (FormatKind::Scan, 2, 0),
                // glibc's own names for these have no attribute, and clang lets them be.
                _ if !self.name(self.unit[id].name).starts_with("__builtin_") => return None,
                b"__printf_chk" => (FormatKind::Print, 2, 3),
                b"__fprintf_chk" => (FormatKind::Print, 3, 4),
                b"__sprintf_chk" => (FormatKind::Print, 4, 5),
                b"__snprintf_chk" => (FormatKind::Print, 5, 6),
                _ => return None,
            })
        })
    }

    pub(super) fn check_format(&mut self, (kind, position, first): Format, call: &Call) {
        let Some(format) =
            call.arguments.get(usize::from(position).wrapping_sub(1)).filter(|_| kind != FormatKind::Time)
        else {
            return;
        };
        let arguments = (first > 0).then(|| call.arguments.get(usize::from(first) - 1..).unwrap_or_default());
        let mut literals = Vec::new();
        let is_known = self.find_literals(format, kind, &mut literals);
        let mut is_used = vec![false; arguments.map_or(0, <[_]>::len)];
        let mut is_understood = is_known && !literals.is_empty();
        for literal in literals {
            let (is_scan, is_used) = (kind == FormatKind::Scan, &mut is_used[..]);
            is_understood &=
                Check { sema: self, literal, is_scan, arguments, is_used, next: 0, is_numbered: None }.run().is_some();
        }
        if let Some(extra) = is_used
            .iter()
            .position(|is_used| !is_used)
            .filter(|_| is_understood)
            .and_then(|index| arguments?.get(index))
        {
            self.flag(
                Warning::FormatExtraArguments,
                self.outside_built_in_macro(extra.start()),
                &[extra],
                "data argument not used by format string",
            );
        }
        if is_known || self.typed(format).ty.is_error() {
            return;
        }
        if arguments.is_some_and(<[_]>::is_empty) {
            let text = "format string is not a string literal (potentially insecure)";
            if self.flag(Warning::FormatSecurity, format.start(), &[format], text) && kind == FormatKind::Print {
                self.add_note(format.start(), "this prints the string as it is");
                self.add_fix(&[(self.span(format).before(), "\"%s\", ")]);
            }
        } else {
            self.flag(
                Warning::FormatNonliteral,
                format.start(),
                &[format],
                "the format is not a string literal, so its arguments go unchecked",
            );
        }
    }
}
