//! Turns functions and their code into bytes, and back.
//!
//! The bytes serve both as what a key hashes and as what an entry holds. They keep every index of the function's own,
//! unused ones too, since numbers break ties in later passes. Only the binary that wrote them reads them, and only after
//! their checksum has held, so reading cannot fail. Structs are taken apart in full: a new field or variant does not
//! compile until it is listed.

mod body;
mod code;

use crate::mentions::{Gathered, Mentions};
use crate::scopes::Scopes;
use sancc_ir::{Entity, EntityVec, Module};

pub struct Writer<'w> {
    /// Its length is the room that there is.
    room: Vec<u8>,
    length: usize,
    module: &'w Module,
    scopes: &'w Scopes<'w>,
    mentions: Gathered,
    /// The last tree to be mentioned, and its position.
    latest_tree: (u32, u32),
    is_portable: bool,
}

impl<'w> Writer<'w> {
    /// It overwrites `room` from the start.
    pub fn new(room: Vec<u8>, module: &'w Module, scopes: &'w Scopes) -> Self {
        let mentions = Gathered::default();
        Self { room, length: 0, module, scopes, mentions, latest_tree: (u32::MAX, 0), is_portable: true }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.room[..self.length]
    }

    /// Gives the room back. Gives no mentions if the bytes depend on the module's numbers after all.
    pub fn finish(self) -> (Vec<u8>, Option<Mentions>) {
        (self.room, self.is_portable.then(|| self.mentions.finish()))
    }

    #[inline(always)]
    fn append(&mut self, bytes: &[u8]) {
        let (start, end) = (self.length, self.length + bytes.len());
        if end > self.room.len() {
            self.grow(end);
        }
        self.room[start..end].copy_from_slice(bytes);
        self.length = end;
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.room.resize(2 * needed, 0);
    }

    #[inline]
    fn slice<T: Flat>(&mut self, items: &[T]) {
        (items.len() as u32).put(self);
        T::put_all(items, self);
    }

    /// Writes numbers at once, for the structs that make up most of the bytes. Each takes two, unless any needs more.
    #[inline(always)]
    fn numbers<const N: usize>(&mut self, numbers: [u32; N]) {
        const { assert!(N <= 8) };
        let (mut shorts, mut all_bits) = (0u128, 0);
        for number in &numbers {
            // So that `NONE` is short.
            let number = number.wrapping_add(1);
            (shorts, all_bits) = (shorts >> 16 | u128::from(number) << (16 * (N - 1)), all_bits | number);
        }
        if all_bits < u16::MAX.into() {
            self.append(&shorts.to_le_bytes()[..2 * N])
        } else {
            self.long_numbers(&numbers)
        }
    }

    #[inline(never)]
    fn long_numbers(&mut self, numbers: &[u32]) {
        u16::MAX.put(self);
        numbers.iter().for_each(|number| self.append(&number.to_le_bytes()));
    }
}

pub struct Reader<'r> {
    pub bytes: &'r [u8],
    module: &'r Module,
    scopes: &'r Scopes<'r>,
    pub mentions: Mentions,
}

impl<'r> Reader<'r> {
    pub fn new(bytes: &'r [u8], module: &'r Module, scopes: &'r Scopes) -> Self {
        Self { bytes, module, scopes, mentions: Mentions::default() }
    }

    #[inline(always)]
    pub fn take<T: Flat>(&mut self) -> T {
        T::take(self)
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> [u8; N] {
        let (first, rest) = self.bytes.split_first_chunk().expect("an entry is whole");
        self.bytes = rest;
        *first
    }

    #[inline(always)]
    fn numbers<const N: usize>(&mut self) -> [u32; N] {
        let (mut numbers, (shorts, rest)) = ([0; N], self.bytes.split_at(2 * N));
        if shorts[..2] == u16::MAX.to_le_bytes() {
            self.long_numbers(&mut numbers);
            return numbers;
        }
        for index in 0..N {
            numbers[index] = u32::from(u16::from_le_bytes([shorts[2 * index], shorts[2 * index + 1]])).wrapping_sub(1);
        }
        self.bytes = rest;
        numbers
    }

    #[inline(never)]
    fn long_numbers(&mut self, numbers: &mut [u32]) {
        self.take::<u16>();
        numbers.iter_mut().for_each(|number| *number = u32::from_le_bytes(self.array()));
    }

    fn counted_bytes(&mut self) -> &'r [u8] {
        let count = self.take::<u32>() as usize;
        self.bytes.split_off(..count).expect("an entry is whole")
    }

    fn text(&mut self) -> &'r str {
        std::str::from_utf8(self.counted_bytes()).expect("it was text")
    }
}

pub trait Flat: Sized {
    fn put(&self, writer: &mut Writer);
    fn take(reader: &mut Reader) -> Self;

    #[inline]
    fn put_all(items: &[Self], writer: &mut Writer) {
        for item in items {
            item.put(writer);
        }
    }

    #[inline]
    fn take_all(reader: &mut Reader) -> Vec<Self> {
        let count = reader.take::<u32>() as usize;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(reader.take());
        }
        items
    }
}

/// For types that travel as another: `Type: Carrier = |it| to the carrier, |it| back;`.
macro_rules! carried {
    ($($name:ty: $carrier:ty = |$own:ident| $to:expr, |$carried:ident| $from:expr;)*) => {$(
        impl Flat for $name {
            #[inline(always)]
            fn put(&self, writer: &mut Writer) {
                let $own = self;
                <$carrier>::put(&$to, writer);
            }

            #[inline(always)]
            fn take(reader: &mut Reader) -> Self {
                let $carried: $carrier = reader.take();
                $from
            }
        }
    )*};
}

/// For indices into a function's own tables.
macro_rules! indices {
    ($($name:ty),*) => {
        $crate::flat::carried! { $($name: u32 = |it| it.0, |number| Self(number);)* }
    };
}

macro_rules! structs {
    ($($name:ty { $($field:ident),* })*) => {$(
        impl Flat for $name {
            #[inline(always)]
            fn put(&self, writer: &mut Writer) {
                let Self { $($field),* } = self;
                $($field.put(writer);)*
            }

            #[inline(always)]
            fn take(reader: &mut Reader) -> Self {
                Self { $($field: reader.take()),* }
            }
        }
    )*};
}

macro_rules! enums {
    ($($name:ty { $($variant:ident $(($($part:ident),*))? $({ $($field:ident),* })?),* $(,)? })*) => {$(
        const _: () = {
            #[derive(Clone, Copy)]
            enum Code {
                $($variant),*
            }

            impl Flat for $name {
                #[inline(always)]
                fn put(&self, writer: &mut Writer) {
                    match self {
                        $(Self::$variant $(($($part),*))? $({ $($field),* })? => {
                            writer.append(&[Code::$variant as u8]);
                            $($($part.put(writer);)*)?
                            $($($field.put(writer);)*)?
                        })*
                    }
                }

                #[inline(always)]
                fn take(reader: &mut Reader) -> Self {
                    const CODES: &[Code] = &[$(Code::$variant),*];
                    match CODES[usize::from(reader.take::<u8>())] {
                        $(Code::$variant => {
                            $($(let $part = reader.take();)*)?
                            Self::$variant $(($($part),*))? $({ $($field: reader.take()),* })?
                        })*
                    }
                }
            }
        };
    )*};
}
use {carried, enums, indices, structs};

macro_rules! fixed_widths {
    ($($name:ty),*) => {$(
        impl Flat for $name {
            #[inline(always)]
            fn put(&self, writer: &mut Writer) {
                writer.append(&self.to_le_bytes());
            }

            #[inline(always)]
            fn take(reader: &mut Reader) -> Self {
                Self::from_le_bytes(reader.array())
            }
        }
    )*};
}
fixed_widths!(u16, u128);

/// Most numbers fit two bytes. Unlike a length that varies with each, that leaves the processor little to guess.
impl Flat for u32 {
    #[inline(always)]
    fn put(&self, writer: &mut Writer) {
        writer.numbers([*self]);
    }

    #[inline(always)]
    fn take(reader: &mut Reader) -> Self {
        reader.numbers::<1>()[0]
    }
}

impl Flat for i64 {
    #[inline]
    fn put(&self, writer: &mut Writer) {
        let short = i16::try_from(*self).unwrap_or(i16::MIN);
        (short as u16).put(writer);
        if short == i16::MIN {
            writer.append(&self.to_le_bytes());
        }
    }

    #[inline]
    fn take(reader: &mut Reader) -> Self {
        match reader.take::<u16>() as i16 {
            i16::MIN => Self::from_le_bytes(reader.array()),
            short => short.into(),
        }
    }
}

carried! {
    bool: u8 = |it| u8::from(*it), |byte| byte != 0;
    u64: i64 = |it| *it as i64, |number| number as u64;
    i32: i64 = |it| i64::from(*it), |number| number as i32;
}

impl Flat for u8 {
    #[inline]
    fn put(&self, writer: &mut Writer) {
        writer.append(&[*self]);
    }

    #[inline]
    fn take(reader: &mut Reader) -> Self {
        reader.array::<1>()[0]
    }

    fn put_all(items: &[Self], writer: &mut Writer) {
        writer.append(items);
    }

    fn take_all(reader: &mut Reader) -> Vec<Self> {
        reader.counted_bytes().to_vec()
    }
}

impl Flat for String {
    fn put(&self, writer: &mut Writer) {
        writer.slice(self.as_bytes());
    }

    fn take(reader: &mut Reader) -> Self {
        reader.text().into()
    }
}

impl<T: Flat> Flat for Option<T> {
    #[inline]
    fn put(&self, writer: &mut Writer) {
        self.is_some().put(writer);
        self.iter().for_each(|it| it.put(writer));
    }

    #[inline]
    fn take(reader: &mut Reader) -> Self {
        reader.take::<bool>().then(|| reader.take())
    }
}

impl<First: Flat, Second: Flat> Flat for (First, Second) {
    #[inline]
    fn put(&self, writer: &mut Writer) {
        self.0.put(writer);
        self.1.put(writer);
    }

    #[inline]
    fn take(reader: &mut Reader) -> Self {
        (reader.take(), reader.take())
    }
}

impl<T: Flat, const N: usize> Flat for [T; N] {
    fn put(&self, writer: &mut Writer) {
        T::put_all(self, writer);
    }

    fn take(reader: &mut Reader) -> Self {
        std::array::from_fn(|_| reader.take())
    }
}

impl<T: Flat> Flat for Vec<T> {
    #[inline]
    fn put(&self, writer: &mut Writer) {
        writer.slice(self);
    }

    #[inline]
    fn take(reader: &mut Reader) -> Self {
        T::take_all(reader)
    }
}

impl<K: Entity, T: Flat> Flat for EntityVec<K, T> {
    fn put(&self, writer: &mut Writer) {
        writer.slice(self.as_slice());
    }

    fn take(reader: &mut Reader) -> Self {
        T::take_all(reader).into()
    }
}
