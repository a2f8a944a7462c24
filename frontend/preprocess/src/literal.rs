//! Reads the spelling of numbers, character constants and string literals (C17 6.4.4, 6.4.5).

use sancc_options::{LanguageOptions, Standard};
use sancc_source::Warning;

pub const TOO_LARGE: &str = "integer literal is too large to be represented in any integer type";

#[derive(Clone, Copy, Default)]
pub struct Integer {
    pub value: u128,
    pub is_decimal: bool,
    pub is_unsigned: bool,
    /// How many `l`s the suffix has.
    pub longs: u8,
    pub is_bit_precise: bool,
    /// From Microsoft's suffixes `i8` to `i64`; else 0.
    pub exact_width: u8,
    pub is_imaginary: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    Float,
    Long,
    Quad,
    Half,
}

pub enum Number {
    Integer(Integer),
    /// Of a `_BitInt` of more than 128 bits.
    Wide {
        digits: Vec<u8>,
        radix: u32,
        is_unsigned: bool,
    },
    Float {
        digits: String,
        suffix: FloatSuffix,
        is_imaginary: bool,
    },
}

pub fn number(spelling: &[u8]) -> Result<Number, String> {
    let (radix, prefix) = match spelling {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() || *digit == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0'..=b'9', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let end = digits_end(spelling, prefix, radix == 16);
    match spelling.get(end) {
        Some(b'.') if radix != 2 => return float(spelling, end, radix == 16),
        Some(b'e' | b'E') if prefix == 0 => return float(spelling, end, false),
        Some(b'p' | b'P') if radix == 16 => return float(spelling, end, true),
        _ => {}
    }
    let mut integer = Integer { is_decimal: radix == 10, ..Integer::default() };
    let mut is_too_large = false;
    for &byte in spelling[prefix..end].iter().filter(|&&byte| byte != b'\'') {
        let Some(digit) = char::from(byte).to_digit(radix) else {
            let base = if radix == 8 { "octal" } else { "binary" };
            return Err(format!("invalid digit '{}' in {base} constant", char::from(byte)));
        };
        integer.value = if integer.value >> 120 == 0 {
            integer.value * u128::from(radix) + u128::from(digit)
        } else {
            let value = integer.value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into()));
            is_too_large |= value.is_none();
            value.unwrap_or(u128::MAX)
        };
    }
    let mut suffix = &spelling[end..];
    while !suffix.is_empty() {
        let has_width = integer.longs > 0 || integer.is_bit_precise;
        match suffix {
            [b'u' | b'U', rest @ ..] if !integer.is_unsigned => (integer.is_unsigned, suffix) = (true, rest),
            [b'l', b'l', rest @ ..] | [b'L', b'L', rest @ ..] if !has_width => (integer.longs, suffix) = (2, rest),
            [b'l' | b'L', rest @ ..] if !has_width => (integer.longs, suffix) = (1, rest),
            [b'w', b'b', rest @ ..] | [b'W', b'B', rest @ ..] if !has_width => {
                (integer.is_bit_precise, suffix) = (true, rest)
            }
            [b'i' | b'I', width @ ..] if !has_width && matches!(width, b"8" | b"16" | b"32" | b"64") => {
                (integer.exact_width, suffix) = (take_digits(&mut { width }, 10, 2).0 as u8, &[])
            }
            [b'i' | b'I' | b'j' | b'J', rest @ ..] if !integer.is_imaginary => {
                (integer.is_imaginary, suffix) = (true, rest)
            }
            _ => {
                return Err(format!(
                    "invalid suffix '{}' on integer constant",
                    String::from_utf8_lossy(&spelling[end..])
                ));
            }
        }
    }
    if integer.is_bit_precise
        && !integer.is_imaginary
        && (is_too_large || (!integer.is_unsigned && integer.value >> 127 == 1))
    {
        let digits = spelling[prefix..end].iter().copied().filter(|&byte| byte != b'\'').collect();
        return Ok(Number::Wide { digits, radix, is_unsigned: integer.is_unsigned });
    }
    if is_too_large { Err(TOO_LARGE.to_owned()) } else { Ok(Number::Integer(integer)) }
}

/// The byte after each backslash that starts an escape sequence.
pub(crate) fn escapes(spelling: &[u8]) -> impl Iterator<Item = u8> {
    let mut bytes = spelling.iter().copied();
    std::iter::from_fn(move || bytes.find(|&byte| byte == b'\\').and_then(|_| bytes.next()))
}

/// The warning of `-pedantic` for a number, or else a literal in quotes, whose form the standard lacks.
pub fn extension(spelling: &[u8], is_number: bool, standard: Standard) -> Option<(Warning, &'static str)> {
    if !is_number {
        let is_extension = escapes(spelling).any(|letter| b"eE([{%".contains(&letter));
        return is_extension.then_some((Warning::Pedantic, "this escape sequence is an extension"));
    }
    match spelling {
        [b'0', b'b' | b'B', ..] if standard < Standard::C23 => {
            Some((Warning::C23PedanticExtensions, "binary literals are a C23 extension"))
        }
        [b'0', b'x' | b'X', ..] if standard == Standard::C89 && spelling.iter().any(|byte| b"pP".contains(byte)) => {
            Some((Warning::C99Extensions, "hexadecimal floating constants are a C99 extension"))
        }
        _ if standard == Standard::C89 && spelling.windows(2).any(|pair| matches!(pair, b"ll" | b"LL")) => {
            Some((Warning::LongLong, "'long long' is a C99 extension"))
        }
        _ => None,
    }
}

fn digits_end(spelling: &[u8], from: usize, is_hexadecimal: bool) -> usize {
    let is_digit =
        |byte: &&u8| byte.is_ascii_digit() || **byte == b'\'' || (is_hexadecimal && byte.is_ascii_hexdigit());
    from + spelling[from..].iter().take_while(is_digit).count()
}

fn float(spelling: &[u8], mut end: usize, is_hexadecimal: bool) -> Result<Number, String> {
    if spelling[end] == b'.' {
        end = digits_end(spelling, end + 1, is_hexadecimal);
    }
    if spelling.get(end).map(u8::to_ascii_lowercase) == Some(if is_hexadecimal { b'p' } else { b'e' }) {
        let start = end + 1 + usize::from(matches!(spelling.get(end + 1), Some(b'+' | b'-')));
        end = digits_end(spelling, start, false);
        if end == start {
            return Err("exponent has no digits".to_owned());
        }
    } else if is_hexadecimal {
        return Err("hexadecimal floating constant requires an exponent".to_owned());
    }
    let written = String::from_utf8_lossy(&spelling[end..]);
    let lowered = written.to_ascii_lowercase();
    let real = lowered.strip_suffix(['i', 'j']).or_else(|| lowered.strip_prefix(['i', 'j']));
    let suffix = match real.unwrap_or(&lowered) {
        "" => FloatSuffix::None,
        "f" => FloatSuffix::Float,
        "l" => FloatSuffix::Long,
        "f16" => FloatSuffix::Half,
        "q" => FloatSuffix::Quad,
        _ => return Err(format!("invalid suffix '{written}' on floating constant")),
    };
    let digits = String::from_utf8_lossy(&spelling[..end]).replace('\'', "");
    Ok(Number::Float { digits, suffix, is_imaginary: real.is_some() })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
    /// `L` under `-fshort-wchar`.
    ShortWide,
}

impl Encoding {
    /// Reads the prefix of a literal.
    pub fn of(spelling: &[u8], language: &LanguageOptions) -> Self {
        match spelling {
            [b'u', b'8', ..] => Self::Utf8,
            [b'u', ..] => Self::Utf16,
            [b'U', ..] => Self::Utf32,
            [b'L', ..] if language.short_wchar => Self::ShortWide,
            [b'L', ..] => Self::Wide,
            _ => Self::Plain,
        }
    }

    pub fn unit_size(self) -> usize {
        match self {
            Self::Plain | Self::Utf8 => 1,
            Self::Utf16 | Self::ShortWide => 2,
            Self::Utf32 | Self::Wide => 4,
        }
    }

    fn push_unit(self, unit: u32, output: &mut Vec<u8>) {
        output.extend(&unit.to_le_bytes()[..self.unit_size()]);
    }

    fn push_character(self, character: char, output: &mut Vec<u8>) {
        match self.unit_size() {
            1 => output.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
            2 => output.extend(character.encode_utf16(&mut [0; 2]).iter().flat_map(|unit| unit.to_le_bytes())),
            _ => self.push_unit(character.into(), output),
        }
    }
}

/// Appends the code units of a quoted literal, little-endian. Returns the letter of an unknown escape, if it has one.
pub fn decode(spelling: &[u8], encoding: Encoding, output: &mut Vec<u8>) -> Result<Option<char>, String> {
    let open = spelling.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    let mut rest = spelling.get(open + 1..spelling.len() - 1).unwrap_or_default();
    let mut unknown = None;
    loop {
        let (text, escape) = rest.split_at(memchr::memchr(b'\\', rest).unwrap_or(rest.len()));
        if encoding.unit_size() == 1 {
            output.extend(text);
        } else {
            let text = str::from_utf8(text).map_err(|_| "illegal character encoding in literal")?;
            text.chars().for_each(|character| encoding.push_character(character, output));
        }
        let [_, letter, after @ ..] = escape else { return Ok(unknown) };
        rest = after;
        let unit = match letter {
            b'0'..=b'7' => {
                rest = &escape[1..];
                take_digits(&mut rest, 8, 3).0
            }
            b'x' => match take_digits(&mut rest, 16, usize::MAX) {
                (_, 0) => return Err("\\x used with no following hex digits".to_owned()),
                (value, _) => value,
            },
            b'u' | b'U' => {
                let length = if *letter == b'u' { 4 } else { 8 };
                let (value, count) = take_digits(&mut rest, 16, length);
                let character = char::from_u32(value as u32).filter(|_| count == length);
                encoding.push_character(character.ok_or("invalid universal character name")?, output);
                continue;
            }
            b'a' => 7,
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'v' => 11,
            b'f' => 12,
            b'r' => 13,
            b'e' | b'E' => 27,
            b'\\' | b'\'' | b'"' | b'?' | b'(' | b'[' | b'{' | b'%' => u64::from(*letter),
            _ => {
                (unknown, rest) = (Some(char::from(*letter)), &escape[1..]);
                continue;
            }
        };
        if unit >> (8 * encoding.unit_size()) != 0 {
            return Err(format!("{} escape sequence out of range", if *letter == b'x' { "hex" } else { "octal" }));
        }
        encoding.push_unit(unit as u32, output);
    }
}

/// The value, saturated, and the number of digits.
fn take_digits(text: &mut &[u8], radix: u32, most: usize) -> (u64, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = digits.fold((0u64, 0), |(value, count), digit| {
        (value.saturating_mul(radix.into()).saturating_add(digit.into()), count + 1)
    });
    *text = &text[count..];
    (value, count)
}

/// The bytes of a string literal that has no prefix.
pub fn plain_string(spelling: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let is_string = matches!(spelling, [b'"', .., b'"']);
    (is_string && decode(spelling, Encoding::Plain, &mut bytes).is_ok()).then_some(bytes)
}

/// Spells `bytes` as a string literal.
pub fn quote(bytes: &[u8]) -> Vec<u8> {
    let mut text = vec![b'"'];
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => text.extend([b'\\', byte]),
            0..0x20 | 0x7f => text.extend(format!("\\{byte:03o}").bytes()),
            _ => text.push(byte),
        }
    }
    text.push(b'"');
    text
}

pub struct Character {
    pub value: i64,
    pub encoding: Encoding,
    pub length: usize,
    pub unknown_escape: Option<char>,
}

pub fn character(spelling: &[u8], language: &LanguageOptions) -> Result<Character, String> {
    let encoding = Encoding::of(spelling, language);
    let mut bytes = Vec::new();
    let unknown_escape = decode(spelling, encoding, &mut bytes)?;
    let length = bytes.len() / encoding.unit_size();
    let value = match (encoding, &bytes[..]) {
        (_, []) => return Err("empty character constant".to_owned()),
        (Encoding::Plain, &[byte]) if !language.unsigned_char => i64::from(byte as i8),
        (Encoding::Plain, _) if length == 1 || spelling.is_ascii() => {
            i64::from(bytes.iter().fold(0i32, |value, &byte| value << 8 | i32::from(byte)))
        }
        _ if length > 1 => return Err("character too large for enclosing character literal type".to_owned()),
        (Encoding::Wide, &[first, second, third, fourth]) => i32::from_le_bytes([first, second, third, fourth]).into(),
        _ => bytes.iter().rev().fold(0, |value, &byte| value << 8 | i64::from(byte)),
    };
    Ok(Character { value, encoding, length, unknown_escape })
}
