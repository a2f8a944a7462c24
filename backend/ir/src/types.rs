//! The types of values: a lane and a count. Aggregates live in memory and have none.

use crate::entity::keywords;
use std::fmt;
use std::sync::LazyLock;

keywords! {
    Lane {
        Void = "void",
        I1 = "i1",
        I8 = "i8",
        I16 = "i16",
        I32 = "i32",
        I64 = "i64",
        I128 = "i128",
        Pointer = "ptr",
        F32 = "float",
        F64 = "double",
        F80 = "x86_fp80",
        F128 = "fp128",
        /// The several results of a call or an assembly statement. Only `Extract` can use one.
        Tuple = "{}",
    }
}

impl Lane {
    const fn bits(self) -> u16 {
        match self {
            Self::Void | Self::Tuple => 0,
            Self::I1 => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::Pointer | Self::F64 => 64,
            Self::F80 => 80,
            Self::I128 | Self::F128 => 128,
        }
    }
}

/// A scalar, or a vector whose count of lanes is a power of two. A vector of `i1` is a mask.
///
/// It takes one byte, with the lane in the low half and the count's logarithm in the high half.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u8);

const LANE_FIELD: u8 = 0xf;
const _: () = assert!(Lane::ALL.len() <= LANE_FIELD as usize + 1);
const MOST_LANES: u32 = 64;
const WIDEST_VECTOR: u32 = 512;

const BITS: [u16; 256] = {
    let (mut bits, mut code) = ([0; 256], 0);
    while code < 16 * (MOST_LANES.ilog2() as usize + 1) {
        if code % 16 < Lane::ALL.len() {
            bits[code] = Lane::ALL[code % 16].bits() << (code / 16);
        }
        code += 1;
    }
    bits
};

macro_rules! named_types {
    ($($name:ident = $lane:ident x $count:literal,)*) => {
        /// They stand in patterns, and so are spelled as variants are.
        #[allow(non_upper_case_globals)]
        impl Type {
            $(pub const $name: Self = Self::new(Lane::$lane, $count);)*
        }

        /// The same, to be imported.
        #[allow(non_upper_case_globals)]
        pub mod named_types {
            $(pub const $name: super::Type = super::Type::$name;)*
        }
    };
}

named_types! {
    Void = Void x 1,
    I1 = I1 x 1,
    I8 = I8 x 1,
    I16 = I16 x 1,
    I32 = I32 x 1,
    I64 = I64 x 1,
    I128 = I128 x 1,
    Pointer = Pointer x 1,
    F32 = F32 x 1,
    F64 = F64 x 1,
    F80 = F80 x 1,
    F128 = F128 x 1,
    Tuple = Tuple x 1,
    I8x16 = I8 x 16,
    I16x8 = I16 x 8,
    I32x4 = I32 x 4,
    I64x2 = I64 x 2,
    F32x4 = F32 x 4,
    F64x2 = F64 x 2,
}

impl From<Lane> for Type {
    #[inline]
    fn from(lane: Lane) -> Self {
        Self::new(lane, 1)
    }
}

impl Type {
    const fn new(lane: Lane, count: u32) -> Self {
        Self(lane as u8 | (count.ilog2() as u8) << 4)
    }

    /// Its one byte, which only this build of the compiler can read.
    #[inline]
    pub fn code(self) -> u8 {
        self.0
    }

    #[inline]
    pub fn from_code(code: u8) -> Self {
        Self(code)
    }

    /// The integer type of so many bits.
    pub fn integer(bits: u32) -> Option<Self> {
        [Self::I1, Self::I8, Self::I16, Self::I32, Self::I64, Self::I128].into_iter().find(|ty| ty.bits() == bits)
    }

    /// A vector has 2 to 64 lanes, each an integer or a float of at most 64 bits, and at most 512 bits in all.
    pub fn vector(lane: Self, count: u32) -> Option<Self> {
        let is_lane = (lane.is_integer() || lane.is_float()) && lane.bits() <= 64;
        let is_count = count.is_power_of_two() && (2..=MOST_LANES).contains(&count);
        (is_lane && is_count && lane.bits() * count <= WIDEST_VECTOR).then(|| Self::new(lane.lane_kind(), count))
    }

    /// The vector of so many bits.
    pub fn vector_in(lane: Self, bits: u32) -> Option<Self> {
        Self::vector(lane, bits.checked_div(lane.bits())?).filter(|ty| ty.bits() == bits)
    }

    /// The vector of this one's lanes, or of this scalar, that has so many bits.
    pub fn resized(self, bits: u32) -> Self {
        Self::vector_in(self.lane(), bits).expect("there is such a vector")
    }

    pub fn keyword(self) -> &'static str {
        static VECTORS: LazyLock<Vec<String>> = LazyLock::new(|| {
            let name = |code: usize| Some(format!("<{} x {}>", 1 << (code / 16), Lane::ALL.get(code % 16)?.keyword()));
            (0..BITS.len()).map(|code| name(code).unwrap_or_default()).collect()
        });
        if self.is_vector() { &VECTORS[usize::from(self.0)] } else { self.lane_kind().keyword() }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        BITS[usize::from(self.0)].into()
    }

    /// The bytes that a load or a store touches.
    #[inline]
    pub fn size(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn natural_alignment(self) -> u32 {
        self.size().next_power_of_two()
    }

    /// The value with every bit of the type set, up to 128.
    #[inline]
    pub fn mask(self) -> u128 {
        u128::MAX.checked_shr(128u32.saturating_sub(self.bits())).unwrap_or(0)
    }

    /// Reads the low bits of `bits` as a signed number of this scalar type.
    #[inline]
    pub fn signed(self, bits: u128) -> i128 {
        sign_extended(bits, self.bits())
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self, Self::I1 | Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64 | Self::F80 | Self::F128)
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        self.0 > LANE_FIELD
    }

    #[inline]
    pub fn is_mask(self) -> bool {
        self.is_vector() && self.lane() == Self::I1
    }

    /// A vector's element type, or a scalar's own.
    #[inline]
    pub fn lane(self) -> Self {
        Self(self.0 & LANE_FIELD)
    }

    #[inline]
    pub fn lane_kind(self) -> Lane {
        Lane::ALL[usize::from(self.lane().0)]
    }

    #[inline]
    pub fn lane_count(self) -> u32 {
        1 << (self.0 >> 4)
    }

    fn with_lane(self, lane: Self) -> Self {
        Self(self.0 & !LANE_FIELD | lane.0)
    }

    /// The type with integer lanes of the same number and width, if there is one.
    pub fn with_integer_lanes(self) -> Option<Self> {
        Self::integer(self.lane().bits()).map(|lane| self.with_lane(lane))
    }

    /// What comparing two values of this type gives: `i1`, or a mask.
    #[inline]
    pub fn comparison_result(self) -> Self {
        self.with_lane(Self::I1)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.keyword())
    }
}

/// The low `width` bits, read as a signed number.
#[inline]
pub(crate) fn sign_extended(bits: u128, width: u32) -> i128 {
    let unused = 128u32.wrapping_sub(width) & 127;
    (bits << unused) as i128 >> unused
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_keeps_its_lane_and_count() {
        let mut names = Vec::new();
        for lane in Lane::ALL.iter().copied().map(Type::from) {
            for (count, ty) in (0..=130).filter_map(|count| Some((count, Type::vector(lane, count)?))) {
                assert_eq!((ty.lane(), ty.lane_count(), ty.bits()), (lane, count, lane.bits() * count));
                assert_eq!(Type::vector_in(lane, ty.bits()), Some(ty));
                assert_eq!(ty.comparison_result().keyword(), format!("<{count} x i1>"));
                assert!(!ty.is_integer() && !ty.is_float());
                names.push(ty.keyword());
            }
        }
        // Six counts of `i1` and of `i8`, five of `i16`, four of each 32-bit lane and three of each 64-bit one.
        assert_eq!(names.len(), 31);
        assert!(["<64 x i8>", "<8 x double>", "<2 x float>"].iter().all(|name| names.contains(name)));
    }
}
