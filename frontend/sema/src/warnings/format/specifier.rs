//! Takes a format of `printf` or `scanf` apart (C23 7.23.6.1 and 7.23.6.2, and POSIX's numbered arguments).

use std::ops::Range;

/// A field width or a precision.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Amount {
    #[default]
    None,
    Number(u64),
    /// `*`, or with its position from 1, `*N$`.
    Argument(Option<u64>),
}

#[derive(Default)]
pub(super) struct Specifier<'t> {
    /// From the `%` through the letter.
    pub bytes: Range<usize>,
    /// `N$`.
    pub position: Option<u64>,
    /// For `scanf`, `*` is one.
    pub flags: &'t [u8],
    pub width: Amount,
    pub precision: Amount,
    pub length: &'t str,
    /// 0 if the format ends first.
    pub letter: u8,
    /// A `[` has no `]`.
    pub is_open: bool,
}

pub(super) const FLOATS: &[u8] = b"aAeEfFgG";
pub(super) const INTEGERS: &[u8] = b"diouxXbB";

impl Specifier<'_> {
    pub fn has_flag(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    pub fn is_one_of(&self, letters: &[u8]) -> bool {
        letters.contains(&self.letter)
    }

    /// The bytes of the length modifier and the letter.
    pub fn ending(&self) -> Range<usize> {
        self.bytes.end - 1 - self.length.len()..self.bytes.end
    }
}

pub(super) struct Specifiers<'t> {
    text: &'t [u8],
    at: usize,
    is_scan: bool,
}

impl<'t> Specifiers<'t> {
    pub fn new(text: &'t [u8], is_scan: bool) -> Self {
        Self { text, at: 0, is_scan }
    }

    fn take_while(&mut self, allowed: &[u8]) -> &'t [u8] {
        let rest = &self.text[self.at..];
        let taken = &rest[..rest.iter().take_while(|byte| allowed.contains(byte)).count()];
        self.at += taken.len();
        taken
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.text.get(self.at) == Some(&byte);
        self.at += usize::from(is_there);
        is_there
    }

    fn number(&mut self) -> Option<u64> {
        let digits = self.take_while(b"0123456789");
        let add = |number: u64, digit: &u8| (10 * number + u64::from(digit - b'0')).min(u32::MAX.into());
        (!digits.is_empty()).then(|| digits.iter().fold(0, add))
    }

    fn position(&mut self) -> Option<u64> {
        let start = self.at;
        let position = self.number().filter(|_| self.eat(b'$'));
        if position.is_none() {
            self.at = start;
        }
        position
    }

    fn amount(&mut self) -> Amount {
        if !self.is_scan && self.eat(b'*') {
            Amount::Argument(self.position())
        } else {
            self.number().map_or(Amount::None, Amount::Number)
        }
    }
}

impl<'t> Iterator for Specifiers<'t> {
    type Item = Specifier<'t>;

    fn next(&mut self) -> Option<Specifier<'t>> {
        let start = self.at + self.text[self.at..].iter().position(|&byte| byte == b'%')?;
        self.at = start + 1;
        let position = self.position();
        let flags = self.take_while(if self.is_scan { b"*" } else { b"-+ #0'" });
        let width = self.amount();
        let precision = match !self.is_scan && self.eat(b'.') {
            true => Some(self.amount()).filter(|&it| it != Amount::None).unwrap_or(Amount::Number(0)),
            false => Amount::None,
        };
        let own: &[&str] = if self.is_scan { &["m"] } else { &["I64", "I32", "I"] };
        let mut lengths = ["hh", "ll", "h", "l", "j", "z", "t", "L", "q", "w"].iter().chain(own).copied();
        let length = lengths.find(|length| self.text[self.at..].starts_with(length.as_bytes())).unwrap_or_default();
        self.at += length.len();
        let letter = self.text.get(self.at).copied().unwrap_or(0);
        self.at += usize::from(letter != 0);
        let (bytes, mut is_open) = (start..self.at, false);
        if letter == b'[' && self.is_scan {
            // A `]` that comes first belongs to the set.
            self.eat(b'^');
            self.eat(b']');
            let close = self.text[self.at..].iter().position(|&byte| byte == b']');
            (self.at, is_open) = (close.map_or(self.text.len(), |close| self.at + close + 1), close.is_none());
        }
        Some(Specifier { bytes, position, flags, width, precision, length, letter, is_open })
    }
}
