//! The type that a conversion specifier asks for, and whether an argument has it.

use super::specifier::{FLOATS, INTEGERS, Specifier};
use crate::{Expr, Qualifiers, Rank, Sema, Type, TypeKind, Types};

#[derive(Clone, Copy)]
pub(super) enum Wanted {
    Value(Type),
    /// To an object that is written.
    PointerTo(Type),
    /// To characters of this type.
    String(Type),
    /// `void *`.
    Address,
    /// For `scanf`'s `%p` and `%ms`.
    PointerToPointer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    Exact,
    /// It works, but the standard does not say so.
    Loose,
    OtherSign,
    Wrong,
}

fn integer(specifier: &Specifier) -> Type {
    let signed = match specifier.length {
        "hh" => Type::SIGNED_CHAR,
        "h" => Type::SHORT,
        "l" | "j" | "z" | "t" => Type::LONG,
        "ll" | "L" | "q" => Type::LONG_LONG,
        _ => Type::INT,
    };
    if specifier.is_one_of(b"din") { signed } else { Types::unsigned_twin(signed) }
}

/// Whether the length modifier has a meaning with the letter.
pub(super) fn has_valid_length(specifier: &Specifier, is_scan: bool) -> bool {
    let counts = specifier.is_one_of(INTEGERS) || specifier.letter == b'n';
    match specifier.length {
        "" => true,
        // Microsoft's.
        "w" | "I" | "I32" | "I64" => false,
        "l" => counts || specifier.is_one_of(FLOATS) || specifier.is_one_of(b"cs["),
        "L" => specifier.is_one_of(FLOATS) || specifier.is_one_of(b"diouxX"),
        "m" => is_scan && specifier.is_one_of(b"cCsS["),
        _ => counts,
    }
}

impl<'a> Sema<'_, 'a> {
    /// Nothing for a letter that does not exist.
    pub(super) fn wanted_by(&self, specifier: &Specifier, is_scan: bool) -> Option<Wanted> {
        let is_wide = specifier.length == "l" || specifier.is_one_of(b"CS");
        let character = if is_wide { self.wide_character() } else { Type::CHAR };
        let float = match specifier.length {
            "L" => Type::LONG_DOUBLE,
            "" if is_scan => Type::FLOAT,
            _ => Type::DOUBLE,
        };
        let direct = |ty: Type| if is_scan { Wanted::PointerTo(ty) } else { Wanted::Value(ty) };
        Some(match specifier.letter {
            b'n' => Wanted::PointerTo(integer(specifier)),
            _ if specifier.is_one_of(INTEGERS) => direct(integer(specifier)),
            _ if specifier.is_one_of(FLOATS) => direct(float),
            b'p' if is_scan => Wanted::PointerToPointer,
            b'p' => Wanted::Address,
            b'c' | b'C' | b's' | b'S' | b'[' if specifier.length == "m" => Wanted::PointerToPointer,
            b'c' | b'C' | b'[' if is_scan => Wanted::String(character),
            b's' | b'S' => Wanted::String(character),
            b'c' | b'C' => Wanted::Value(if is_wide { Type::UNSIGNED } else { Type::INT }),
            _ => return None,
        })
    }

    pub(super) fn describe_wanted(&self, wanted: Wanted) -> String {
        let spell = |ty: Type| self.unit.types.spell(ty, &self.context.names);
        match wanted {
            Wanted::Value(ty) => spell(ty),
            Wanted::PointerTo(ty) | Wanted::String(ty) => format!("{} *", spell(ty)),
            Wanted::Address => "void *".to_owned(),
            Wanted::PointerToPointer => "a pointer to a pointer".to_owned(),
        }
    }

    fn fit_of_numbers(&self, wanted: Type, ty: Type) -> Fit {
        let types = &self.unit.types;
        match (types.integer(wanted), types.integer(ty)) {
            (Some(wanted), Some(own))
                if wanted.rank == own.rank || (wanted.rank, own.rank) == (Rank::Char, Rank::Bool) =>
            {
                if wanted.is_signed == own.is_signed { Fit::Exact } else { Fit::OtherSign }
            }
            _ if types.same(wanted, ty) => Fit::Exact,
            _ => Fit::Wrong,
        }
    }

    /// `value` has decayed, but has not been promoted.
    pub(super) fn fit(&self, wanted: Wanted, value: &Expr<'a>) -> Fit {
        let types = &self.unit.types;
        let rank = |ty: Type| types.integer(ty).map(|integer| integer.rank);
        let is_characters = |ty: Type| rank(ty) == Some(Rank::Char);
        match (wanted, types.pointee(value.ty)) {
            (Wanted::Value(wanted), _) => {
                let promoted = types.promoted_argument(self.promoted_type(value));
                let own = if rank(value.ty) > Some(Rank::Int) { promoted } else { value.ty };
                match (self.fit_of_numbers(wanted, own), rank(wanted), rank(own)) {
                    // What is narrower than an `int` arrives as one.
                    (Fit::Wrong, Some(Rank::Char | Rank::Short), Some(Rank::Int)) => Fit::Exact,
                    (Fit::Wrong, Some(Rank::Short), Some(Rank::Char | Rank::Bool)) => Fit::Exact,
                    (Fit::Wrong, Some(Rank::Int), Some(Rank::Bool | Rank::Char | Rank::Short)) => Fit::Exact,
                    (Fit::Wrong, ..) => self.fit_of_numbers(wanted, promoted),
                    (fit, ..) => fit,
                }
            }
            (Wanted::Address, None) if types.is_pointer(value.ty) => Fit::Exact,
            (_, None) => Fit::Wrong,
            (Wanted::PointerTo(_), Some(target)) if !types.is_complete(target) && !types.is_void(target) => Fit::Exact,
            (Wanted::Address, Some(target)) => {
                if types.is_void(target) {
                    Fit::Exact
                } else {
                    Fit::Loose
                }
            }
            (Wanted::String(Type::CHAR), Some(target))
                if is_characters(target) && !matches!(types.kind(target), TypeKind::Enum(_)) =>
            {
                Fit::Exact
            }
            (Wanted::String(character), Some(target)) if types.same(character, target) => Fit::Exact,
            (Wanted::PointerTo(wanted), Some(target)) if !target.has(Qualifiers::CONST) => {
                self.fit_of_numbers(wanted, target)
            }
            (Wanted::PointerToPointer, Some(target)) if types.is_pointer(target) => Fit::Exact,
            _ => Fit::Wrong,
        }
    }

    /// The length modifier and the letter that suit an argument, as near to the present ones as can be.
    pub(super) fn suitable_ending(&self, specifier: &Specifier, ty: Type, is_scan: bool) -> Option<String> {
        let types = &self.unit.types;
        let target = types.pointee(ty).filter(|_| specifier.letter != b'n');
        if target.is_some_and(|it| types.same(it, Type::CHAR)) && !(is_scan && specifier.is_one_of(INTEGERS)) {
            return Some("s".to_owned());
        } else if target.is_some() && !is_scan {
            return Some("p".to_owned());
        }
        let ty = if is_scan { target? } else { ty };
        let letter = char::from(specifier.letter);
        if types.float(ty).is_some() {
            let lengths = [(Type::FLOAT, ""), (Type::DOUBLE, if is_scan { "l" } else { "" }), (Type::LONG_DOUBLE, "L")];
            let length = lengths.into_iter().find(|entry| types.same(entry.0, ty))?.1;
            return Some(format!("{length}{}", if specifier.is_one_of(FLOATS) { letter } else { 'f' }));
        }
        let named = types.typedefs_of(ty).find_map(|typedef| match &*self.name(typedef.name) {
            "size_t" | "ssize_t" => Some("z"),
            "ptrdiff_t" => Some("t"),
            "intmax_t" | "uintmax_t" => Some("j"),
            _ => None,
        });
        let integer = types.integer(ty).filter(|_| specifier.letter != b'n')?;
        let length = named.or(match integer.rank {
            Rank::Bool | Rank::Char if is_scan => Some("hh"),
            Rank::Short if is_scan => Some("h"),
            Rank::Bool | Rank::Char | Rank::Short | Rank::Int => Some(""),
            Rank::Long => Some("l"),
            Rank::LongLong => Some("ll"),
            Rank::Int128 | Rank::BitPrecise => None,
        })?;
        Some(format!(
            "{length}{}",
            if specifier.is_one_of(b"oxXbB") {
                letter
            } else if integer.is_signed {
                'd'
            } else {
                'u'
            }
        ))
    }
}
