//! The types and values of literals (C17 6.4.4, 6.4.5).

use crate::*;
use sancc_preprocess::Token;
use sancc_preprocess::literal::{self, Encoding, FloatSuffix, Number};

fn unit_type(encoding: Encoding) -> Type {
    match encoding {
        Encoding::Plain | Encoding::Utf8 => Type::CHAR,
        Encoding::Utf16 | Encoding::ShortWide => Type::UNSIGNED_SHORT,
        Encoding::Utf32 => Type::UNSIGNED,
        Encoding::Wide => Type::INT,
    }
}

/// Before the exponent.
fn has_nonzero_digit(digits: &str) -> bool {
    let exponent = if digits.contains(['x', 'X']) { ['p', 'P'] } else { ['e', 'E'] };
    digits
        .split(exponent)
        .next()
        .is_some_and(|mantissa| mantissa.contains(|it: char| it.is_ascii_hexdigit() && it != '0'))
}

impl<'a> Sema<'_, 'a> {
    #[inline]
    pub(crate) fn number(&mut self, spelling: Symbol, location: Location) -> Expr<'a> {
        match self.literals.get(spelling) {
            Some((value, ty)) => Expr::integer(value.into(), ty, location),
            None => self.new_number(spelling, location),
        }
    }

    fn new_number(&mut self, spelling: Symbol, location: Location) -> Expr<'a> {
        let (value, is_imaginary) = match literal::number(self.context.names.bytes(spelling)) {
            Err(message) => return self.invalid(location, message),
            Ok(Number::Integer(integer)) if integer.exact_width != 0 => {
                return self.microsoft_number(integer, location);
            }
            Ok(Number::Integer(integer)) => {
                let Some(ty) = self.literal_type(integer, location) else {
                    return self.invalid(location, literal::TOO_LARGE);
                };
                self.literals.set(
                    spelling,
                    u32::try_from(integer.value).ok().filter(|_| !integer.is_imaginary).map(|value| (value, ty)),
                );
                (Expr::integer(integer.value as i128, ty, location), integer.is_imaginary)
            }
            Ok(Number::Wide { digits, radix, is_unsigned }) => {
                return self.wide_number(&digits, radix, !is_unsigned, location);
            }
            Ok(Number::Float { digits, suffix, is_imaginary }) => {
                let ty = match suffix {
                    FloatSuffix::None => Type::DOUBLE,
                    FloatSuffix::Float => Type::FLOAT,
                    FloatSuffix::Half if self.unit.types.target.types.has_halves => Type::FLOAT16,
                    FloatSuffix::Half => return self.unsupported_here(location, "'_Float16'"),
                    FloatSuffix::Long => Type::LONG_DOUBLE,
                    FloatSuffix::Quad if self.unit.types.target.types.has_float128 => Type::FLOAT128,
                    FloatSuffix::Quad => return self.unsupported_here(location, "'__float128'"),
                };
                let Some((kind, Some(bits))) = self.unit.types.float(ty).map(|kind| (kind, kind.parse(&digits))) else {
                    return self.invalid(location, "invalid floating constant");
                };
                if bits == kind.infinity() {
                    self.warn(
                        Warning::LiteralRange,
                        location,
                        format!("floating-point constant too large for type {}", self.show(ty)),
                    );
                } else if bits == 0 && has_nonzero_digit(&digits) {
                    let message = format!("floating-point constant too small for type {}", self.show(ty));
                    self.warn(Warning::LiteralRange, location, message);
                }
                (Expr { kind: ExprKind::Float(Bits::new(bits as i128)), ty, location }, is_imaginary)
            }
        };
        if !is_imaginary {
            return value;
        }
        self.extension(Warning::GnuImaginaryConstant, location, "an imaginary constant is a GNU extension");
        let parts = [self.convert(Expr::integer(0, Type::INT, location), value.ty), value];
        Expr {
            kind: ExprKind::Builtin(Builtin::MakeComplex, self.keep_all(&parts)),
            ty: self.unit.types.intern(TypeKind::Complex(value.ty)),
            location,
        }
    }

    /// `wchar_t`.
    pub(crate) fn wide_character(&self) -> Type {
        unit_type(Encoding::of(b"L", self.language))
    }

    fn wide_number(&mut self, digits: &[u8], radix: u32, is_signed: bool, location: Location) -> Expr<'a> {
        // Reading decimal digits takes quadratic time.
        let may_fit = digits.len() as u64 * u64::from(radix.ilog2()) <= u64::from(WideInteger::MOST_BITS) + 3;
        let value = may_fit.then(|| num_bigint::BigUint::parse_bytes(digits, radix)).flatten();
        let bits = value.as_ref().map_or(u64::MAX, |value| value.bits() + u64::from(is_signed));
        let Some(value) = value.filter(|_| bits <= WideInteger::MOST_BITS.into()) else {
            return self.invalid(location, literal::TOO_LARGE);
        };
        let (wide, mut bytes) = (WideInteger { bits: bits as u32, is_signed }, value.to_bytes_le());
        bytes.resize(8 * wide.words() as usize, 0);
        Expr {
            kind: ExprKind::Wide(self.keep_all(&bytes)),
            ty: self.unit.types.intern(TypeKind::WideInteger(wide)),
            location,
        }
    }

    fn microsoft_number(&mut self, literal: literal::Integer, location: Location) -> Expr<'a> {
        if !self.language.microsoft_extensions {
            return self.invalid(location, format!("the suffix 'i{}' needs -fms-extensions", literal.exact_width));
        }
        let ty = match (literal.exact_width, literal.is_unsigned) {
            (8, false) => Type::CHAR,

            (width, is_unsigned) => Types::integer_of(width.into(), !is_unsigned).unwrap_or(Type::ERROR),
        };
        self.convert(Expr::integer(literal.value as i128, Type::INT128, location), ty)
    }

    fn literal_type(&mut self, literal: literal::Integer, location: Location) -> Option<Type> {
        let (bits, is_signed) = (128 - literal.value.leading_zeros() as u8, !literal.is_unsigned);
        if literal.is_bit_precise {
            if !self.is_at_least(Standard::C23) {
                self.extension(Warning::C23Extensions, location, "the suffix 'wb' is a C23 extension");
            }
            let bits = Some(bits.max(1) + u8::from(is_signed)).filter(|&bits| bits <= 128)?;
            return Some(self.unit.types.intern(TypeKind::Integer(Integer {
                rank: Rank::BitPrecise,
                bits,
                is_signed,
            })));
        }
        for (ty, width) in
            [(Type::INT, 32), (Type::LONG, 64), (Type::LONG_LONG, 64)].into_iter().skip(literal.longs.into())
        {
            if is_signed && bits < width {
                return Some(ty);
            }
            if (!is_signed || !literal.is_decimal) && bits <= width {
                return Some(Types::unsigned_twin(ty));
            }
        }
        if bits == 64 {
            self.warn(
                Warning::ImplicitlyUnsignedLiteral,
                location,
                "integer literal is too large to be signed, interpreting as unsigned",
            );
        }
        (bits == 64).then_some(Type::UNSIGNED_LONG_LONG)
    }

    fn check_escape(&mut self, unknown: Option<char>, location: Location) {
        if let Some(letter) = unknown {
            self.warn(Warning::UnknownEscapeSequence, location, format!("unknown escape sequence '\\{letter}'"));
        }
    }

    pub(crate) fn character(&mut self, spelling: Symbol, location: Location) -> Expr<'a> {
        let character = match literal::character(self.context.names.bytes(spelling), self.language) {
            Ok(character) => character,
            Err(message) => return self.invalid(location, message),
        };
        self.check_escape(character.unknown_escape, location);
        if character.length > 4 {
            self.warn(Warning::Unnamed, location, "this character constant is too long for an 'int'");
        }
        // Four make a customary kind of tag.
        if character.length > 1 && character.length != 4 {
            self.warn(Warning::Multichar, location, "multi-character character constant");
        }
        let ty = match character.encoding {
            Encoding::Plain => Type::INT,
            Encoding::Utf8 => Type::UNSIGNED_CHAR,
            other => unit_type(other),
        };
        Expr::integer(character.value.into(), ty, location)
    }

    pub(crate) fn string(&mut self, tokens: &[Token]) -> Expr<'a> {
        let (mut encoding, mut bytes) = (Encoding::Plain, Vec::new());
        for token in tokens {
            match Encoding::of(self.context.names.bytes(token.symbol), self.language) {
                Encoding::Plain => {}
                own if encoding == Encoding::Plain || encoding == own => encoding = own,
                _ => return self.invalid(token.location, "string literals of different encodings cannot be joined"),
            }
        }
        for token in tokens {
            match literal::decode(self.context.names.bytes(token.symbol), encoding, &mut bytes) {
                Ok(unknown) => self.check_escape(unknown, token.location),
                Err(message) => return self.invalid(token.location, message),
            }
        }
        let unit = if encoding == Encoding::Utf8 && self.is_at_least(Standard::C23) {
            Type::UNSIGNED_CHAR
        } else {
            unit_type(encoding)
        };
        // C17 5.2.4.1.
        let longest = if self.is_at_least(Standard::C99) { 4095 } else { 509 };
        if bytes.len() as u64 > longest * self.unit.types.size(unit) {
            let message = format!("a compiler need not take a string literal of more than {longest} characters");
            self.extension(Warning::OverlengthStrings, tokens[0].location, &message);
        }
        let unit = if self.has_const_strings { self.unit.types.qualified(unit, Qualifiers::CONST) } else { unit };
        self.string_of(bytes, unit, tokens[0].location)
    }

    /// Adds the terminator.
    pub(crate) fn string_of(&mut self, mut bytes: Vec<u8>, unit: Type, location: Location) -> Expr<'a> {
        let size = self.unit.types.size(unit);
        bytes.resize(bytes.len() + size as usize, 0);
        Expr {
            kind: ExprKind::String(self.keep_all(&bytes)),
            ty: self.unit.types.array_of(unit, Length::Fixed(bytes.len() as u64 / size)),
            location,
        }
    }

    pub(crate) fn function_name(&mut self, location: Location) -> Expr<'a> {
        if self.function.is_none() {
            self.warn(Warning::PredefinedIdentifierOutsideFunction, location, "there is no function here to name");
        }
        let name = self.function.as_ref().map_or(Symbol::EMPTY, |function| self.unit[function.id].name);
        let unit = self.unit.types.qualified(Type::CHAR, Qualifiers::CONST);
        self.string_of(self.context.names.bytes(name).to_vec(), unit, location)
    }

    /// The contents of a narrow string literal, where the grammar asks for one.
    fn bytes_of(&mut self, syntax: &syntax::Expr) -> Option<&'a [u8]> {
        let value = self.expression(syntax);
        match value.kind {
            ExprKind::String([text @ .., _]) if self.unit.types.size(self.unit.types.element(value.ty)) == 1 => {
                return Some(text);
            }
            ExprKind::Invalid => {}
            _ => self.error(syntax.start(), "expected an ordinary string literal"),
        }
        None
    }

    /// A literal that names something, such as a symbol or a section.
    pub(crate) fn text_of(&mut self, syntax: &syntax::Expr) -> Option<&'a str> {
        let bytes = self.bytes_of(syntax)?;
        str::from_utf8(bytes).map_err(|_| self.error(syntax.start(), "this name is not valid UTF-8")).ok()
    }

    /// A literal of free text. Bytes that are not UTF-8 become octal escapes, which the assembler's strings turn back.
    pub(crate) fn escaped_text_of(&mut self, syntax: &syntax::Expr) -> Option<&'a str> {
        let mut text = String::new();
        for chunk in self.bytes_of(syntax)?.utf8_chunks() {
            text += chunk.valid();
            text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
        }
        Some(self.context.arena.alloc_str(&text))
    }
}
