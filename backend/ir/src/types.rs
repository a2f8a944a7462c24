//! The types of values. Aggregates live in memory and have none.

use crate::entity::keywords;

keywords! {
    Type {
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
        I8x16 = "<16 x i8>",
        I16x8 = "<8 x i16>",
        I32x4 = "<4 x i32>",
        I64x2 = "<2 x i64>",
        F32x4 = "<4 x float>",
        F64x2 = "<2 x double>",
        /// The several results of a call or an assembly statement. Only `Extract` can use one.
        Tuple = "{}",
    }
}

impl Type {
    /// The integer type of so many bits.
    pub fn integer(bits: u32) -> Option<Self> {
        [Self::I1, Self::I8, Self::I16, Self::I32, Self::I64, Self::I128].into_iter().find(|ty| ty.bits() == bits)
    }

    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::Void | Self::Tuple => 0,
            Self::I1 => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::Pointer | Self::F64 => 64,
            Self::F80 => 80,
            _ => 128,
        }
    }

    /// The bytes that a load or a store touches.
    #[inline]
    pub fn size(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn natural_alignment(self) -> u32 {
        self.size().next_power_of_two()
    }

    /// The value with every bit of the type set.
    #[inline]
    pub fn mask(self) -> u128 {
        u128::MAX.checked_shr(128 - self.bits()).unwrap_or(0)
    }

    /// Reads the low bits of `bits` as a signed number of this type.
    #[inline]
    pub fn signed(self, bits: u128) -> i128 {
        let unused = (128 - self.bits()) & 127;
        (bits << unused) as i128 >> unused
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
        self.lane() != self
    }

    /// A vector's element type, or a scalar's own.
    #[inline]
    pub fn lane(self) -> Self {
        match self {
            Self::I8x16 => Self::I8,
            Self::I16x8 => Self::I16,
            Self::I32x4 => Self::I32,
            Self::I64x2 => Self::I64,
            Self::F32x4 => Self::F32,
            Self::F64x2 => Self::F64,
            scalar => scalar,
        }
    }

    pub fn lane_count(self) -> u32 {
        if self.is_vector() { 128 / self.lane().bits() } else { 1 }
    }

    pub fn vector_of(lane: Self) -> Option<Self> {
        Self::ALL.iter().copied().find(|ty| ty.is_vector() && ty.lane() == lane)
    }

    /// What comparing two values of this type gives: `i1`, or integer lanes that are all ones or all zeros.
    pub fn comparison_result(self) -> Self {
        match self {
            Self::F32x4 => Self::I32x4,
            Self::F64x2 => Self::I64x2,
            _ if self.is_vector() => self,
            _ => Self::I1,
        }
    }
}
