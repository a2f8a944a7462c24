//! The letters of a row's signature.
//!
//! | Letter | Stands for |
//! |---|---|
//! | `v`; `i` `s` `d` | A vector of the row's lanes; of integers, floats or doubles |
//! | `x`; `w`; `j` | A vector of integers that steers; one of the row's lanes that does; indices into memory |
//! | `e`; `E` | One of the row's lanes; unsigned |
//! | `n` `u` `l` `U` `h` `B` `f` | `int`, `unsigned`, the two `long long`s, `unsigned short`, `unsigned char`, `float` |
//! | `k`; `m` | A mask; the mask of the lanes to write |
//! | `p`; `P` | The address that is written; read |
//! | `c`; `C`; `N`; `g` | A constant; its next two bits; a count; the scale of the indices |
//! | `Z` `Y` `A` | The flag for zero, for carry, or for neither |
//! | `?` | Whatever the intrinsic that the body calls has there |
//!
//! A digit after a vector is its size in 16 bytes, and after a mask in bytes. Otherwise the instruction decides, or the
//! variant's width. `+` goes before the parameter that the result overwrites, and `*` repeats one for each lane.

use crate::operations::forms::Class;
use crate::operations::{Condition, Kind, Place, Slot};

#[derive(Clone, Copy)]
pub struct Letter {
    pub letter: char,
    size: Option<u16>,
    pub is_overwritten: bool,
}

/// What the letters of one variant depend on.
#[derive(Clone, Copy)]
pub struct Context {
    pub lane: Kind,
    pub lane_count: u8,
    pub zeroes: bool,
}

pub fn letters(text: &str, lane_count: u8) -> Vec<Letter> {
    let (mut all, mut is_overwritten): (Vec<Letter>, bool) = (Vec::new(), false);
    for character in text.chars() {
        match (character, all.last_mut()) {
            ('-', _) => {}
            ('+', _) => is_overwritten = true,
            ('*', Some(&mut last)) => all.extend((1..lane_count).map(|_| last)),
            ('1'..='4', Some(last)) => last.size = Some(character as u16 - '0' as u16),
            _ => all.push(Letter { is_overwritten: std::mem::take(&mut is_overwritten), ..Letter::new(character) }),
        }
    }
    all
}

impl Letter {
    pub fn new(letter: char) -> Self {
        Self { letter, size: None, is_overwritten: false }
    }

    /// Nothing if it is no operand of its own in the instruction.
    pub fn class(self) -> Option<Class> {
        Some(match self.letter {
            'v' | 'i' | 's' | 'd' | 'x' | 'w' => Class::Vector,
            'k' => Class::Predicate,
            'p' | 'P' => Class::Memory,
            'c' | 'N' => Class::Immediate,
            'm' | 'j' | 'g' | 'C' | 'r' | 'Z' | 'Y' | 'A' => return None,
            _ => Class::General,
        })
    }

    /// `bits` are those of a vector whose letter has no digit.
    pub fn slot(self, context: Context, bits: u16) -> Slot {
        let bits = self.size.map_or(bits, |size| 128 * size);
        let mask = Kind::Unsigned(self.size.map_or(context.lane_count.max(8), |size| 8 * size as u8));
        let kind = match (self.letter, context.lane) {
            ('s', _) | ('v' | 'w', Kind::Float(32)) => Kind::Floats(bits),
            ('d', _) | ('v' | 'w', Kind::Float(_)) => Kind::Doubles(bits),
            ('v' | 'w' | 'i' | 'x' | 'j', _) => Kind::Integers(bits),
            ('E', Kind::Signed(bits)) => Kind::Unsigned(bits),
            ('e', lane) => lane,
            ('k' | 'm', _) => mask,
            ('p', _) => Kind::Pointer,
            ('P', _) => Kind::PointerToConst,
            ('u', _) => Kind::Unsigned(32),
            ('l', _) => Kind::Signed(64),
            ('U', _) => Kind::Unsigned(64),
            ('h', _) => Kind::Unsigned(16),
            ('B', _) => Kind::Unsigned(8),
            ('f', _) => Kind::Float(32),
            _ => Kind::Signed(32),
        };
        let place = match self.letter {
            'k' => Place::Predicate,
            'm' => Place::WriteMask { zeroes: context.zeroes },
            'p' | 'P' => Place::Address,
            'j' => Place::Indices,
            'g' => Place::Scale,
            'c' => Place::Constant,
            'C' => Place::HighConstant,
            'N' => Place::Count,
            'r' => Place::Rounding,
            'Z' => Place::Flag(Condition::Zero),
            'Y' => Place::Flag(Condition::Carry),
            'A' => Place::Flag(Condition::Above),
            _ => Place::AnyRegister,
        };
        Slot { steers: matches!(self.letter, 'x' | 'w'), ..Slot::of(kind).at(place) }
    }
}
