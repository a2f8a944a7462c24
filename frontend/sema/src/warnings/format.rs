//! Checks the arguments of `printf` and its kin against the format.

use crate::*;

impl<'a> Sema<'_, 'a> {
    pub(super) fn check_format(&mut self, format: &Expr<'a>, location: Location, arguments: &[(Expr<'a>, Location)]) {
        let Some(mut text) = self.unit.evaluator(true, false).string(format) else {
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
        while let Some(start) = text.iter().position(|&byte| byte == b'%') {
            let length =
                text[start + 1..].iter().take_while(|byte| b"0123456789.*-+ #'IhlLqjzt".contains(byte)).count();
            let (modifiers, conversion) =
                (&text[start + 1..][..length], text.get(start + 1 + length).copied().unwrap_or(0));
            text = text.get(start + length + 2..).unwrap_or_default();
            let is_long = modifiers.iter().any(|byte| b"lLqjzt".contains(byte));
            let wanted = match conversion {
                b'%' | b'm' => continue,
                b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B' if is_long => Type::LONG,
                b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B' | b'c' | b'C' => Type::INT,
                b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                    if modifiers.contains(&b'L') {
                        Type::LONG_DOUBLE
                    } else {
                        Type::DOUBLE
                    }
                }
                b's' | b'S' | b'p' | b'n' => Type::VOID_POINTER,
                // Numbered arguments and explicit widths are not checked.
                b'$' | b'w' => return,
                _ => {
                    return self.warn(
                        Warning::FormatInvalidSpecifier,
                        location,
                        "invalid or incomplete conversion specifier",
                    );
                }
            };
            for wanted in modifiers.iter().filter(|&&byte| byte == b'*').map(|_| Type::INT).chain([wanted]) {
                let Some((value, at)) = arguments.next() else {
                    return self.warn(
                        Warning::FormatInsufficientArguments,
                        location,
                        "more '%' conversions than data arguments",
                    );
                };
                let types = &self.unit.types;
                let shape = |ty: Type| (types.is_pointer(ty), types.is_integer(ty), types.size(ty));
                if shape(types.promoted_argument(self.promoted_type(value))) != shape(wanted)
                    && shape(value.ty) != shape(wanted)
                    && !value.ty.is_error()
                {
                    let specifier = format!("%{}{}", String::from_utf8_lossy(modifiers), char::from(conversion));
                    self.warn(
                        Warning::Format,
                        *at,
                        format!(
                            "format specifier '{specifier}' does not suit an argument of type {}",
                            self.show(value.ty)
                        ),
                    );
                }
            }
        }
        if let Some(extra) = arguments.next() {
            self.warn(Warning::FormatExtraArguments, extra.1, "data argument not used by format string");
        }
    }
}
