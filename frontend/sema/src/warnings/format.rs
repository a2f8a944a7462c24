//! Checks the arguments of `printf`, `scanf` and their kin against the format.

use crate::attributes::FormatKind;
use crate::*;

/// One conversion specification, less its `%`.
struct Conversion<'t> {
    modifiers: &'t [u8],
    letter: u8,
}

/// What an argument must be. Integers are compared by size alone.
#[derive(Clone, Copy)]
enum Wanted {
    Value(Type),
    PointerTo(Type),
    AnyPointer,
}

impl<'t> Conversion<'t> {
    /// Takes the next one off the front of `text`.
    fn take(text: &mut &'t [u8], kind: FormatKind) -> Option<Self> {
        let rest = &text[text.iter().position(|&byte| byte == b'%')? + 1..];
        let allowed: &[u8] =
            if kind == FormatKind::Scan { b"0123456789*'ImhlLqjzt" } else { b"0123456789.*-+ #'IhlLqjztZ" };
        let (modifiers, rest) = rest.split_at(rest.iter().take_while(|byte| allowed.contains(byte)).count());
        let (letter, rest) = rest.split_first().map_or((0, rest), |(&letter, rest)| (letter, rest));
        // A `]` that comes first belongs to the set.
        let least = if rest.starts_with(b"^") { 2 } else { 1 };
        let set = rest.iter().skip(least).position(|&byte| byte == b']').filter(|_| letter == b'[');
        *text = &rest[set.map_or(0, |length| least + length + 1)..];
        Some(Self { modifiers, letter })
    }

    fn has(&self, any_of: &[u8]) -> bool {
        self.modifiers.iter().any(|byte| any_of.contains(byte))
    }

    fn integer(&self) -> Type {
        match self.modifiers {
            _ if self.has(b"lLqjztZ") => Type::LONG,
            [.., b'h', b'h'] => Type::CHAR,
            [.., b'h'] => Type::SHORT,
            _ => Type::INT,
        }
    }

    fn wanted(&self, kind: FormatKind) -> Option<Wanted> {
        let is_integer = b"diouxXbB".contains(&self.letter);
        let is_float = b"aAeEfFgG".contains(&self.letter);
        let is_long_double = self.has(b"Lq") || self.modifiers.ends_with(b"ll");
        Some(match (kind, self.letter) {
            (_, b'n') => Wanted::PointerTo(self.integer()),
            (_, b's') | (FormatKind::Scan, b'c' | b'[') if !self.has(b"lm") => Wanted::PointerTo(Type::CHAR),
            (_, b's' | b'S' | b'p') | (FormatKind::Scan, b'c' | b'C' | b'[') => Wanted::AnyPointer,
            (FormatKind::Print, b'c' | b'C') => Wanted::Value(Type::INT),
            (FormatKind::Print, _) if is_integer => {
                Wanted::Value(if self.has(b"h") { Type::INT } else { self.integer() })
            }
            (FormatKind::Print, _) if is_float => {
                Wanted::Value(if is_long_double { Type::LONG_DOUBLE } else { Type::DOUBLE })
            }
            _ if is_integer => Wanted::PointerTo(self.integer()),
            _ if is_float && is_long_double => Wanted::PointerTo(Type::LONG_DOUBLE),
            _ if is_float => Wanted::PointerTo(if self.has(b"l") { Type::DOUBLE } else { Type::FLOAT }),
            _ => return None,
        })
    }
}

impl<'a> Sema<'_, 'a> {
    pub(super) fn check_format(
        &mut self,
        kind: FormatKind,
        (format, location): (Expr<'a>, Location),
        arguments: &[(Expr<'a>, Location)],
    ) {
        let Some(mut text) = self.unit.evaluator(true, false).string(&format) else {
            if arguments.is_empty() && matches!(format.kind, ExprKind::Load(place) if !place.ty.has(Qualifiers::CONST))
            {
                self.warn(
                    Warning::FormatSecurity,
                    location,
                    "format string is not a string literal (potentially insecure)",
                );
            }
            return;
        };
        let mut arguments = arguments.iter();
        while let Some(conversion) = Conversion::take(&mut text, kind) {
            let wanted = match conversion.letter {
                b'%' | b'm' => continue,
                // Numbered arguments and explicit widths are not checked.
                b'$' | b'w' => return,
                _ => conversion.wanted(kind),
            };
            let Some(wanted) = wanted else {
                return self.warn(
                    Warning::FormatInvalidSpecifier,
                    location,
                    "invalid or incomplete conversion specifier",
                );
            };
            if kind == FormatKind::Scan && conversion.has(b"*") {
                continue;
            }
            let stars = conversion.modifiers.iter().filter(|&&byte| byte == b'*');
            for wanted in stars.map(|_| Wanted::Value(Type::INT)).chain([wanted]) {
                let Some((value, at)) = arguments.next() else {
                    return self.warn(
                        Warning::FormatInsufficientArguments,
                        location,
                        "more '%' conversions than data arguments",
                    );
                };
                if !value.ty.is_error() && !self.suits_format(value, wanted) {
                    let specifier =
                        format!("%{}{}", String::from_utf8_lossy(conversion.modifiers), char::from(conversion.letter));
                    let message = format!(
                        "format specifier '{specifier}' does not suit an argument of type {}",
                        self.show(value.ty)
                    );
                    self.warn(Warning::Format, *at, message);
                }
            }
        }
        if let Some(extra) = arguments.next() {
            self.warn(Warning::FormatExtraArguments, extra.1, "data argument not used by format string");
        }
    }

    fn suits_format(&self, value: &Expr, wanted: Wanted) -> bool {
        let types = &self.unit.types;
        let shape = |ty: Type| (types.is_pointer(ty), types.is_integer(ty), types.size(ty));
        match wanted {
            Wanted::Value(ty) => {
                [types.promoted_argument(self.promoted_type(value)), value.ty].map(shape).contains(&shape(ty))
            }
            Wanted::AnyPointer => types.is_pointer(value.ty),
            Wanted::PointerTo(ty) => {
                types.is_pointer(value.ty)
                    && types.pointee(value.ty).is_none_or(|it| types.is_void(it) || shape(it) == shape(ty))
            }
        }
    }
}
