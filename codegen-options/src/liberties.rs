//! What a floating-point operation need not preserve.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Liberties: u8 {
        const ASSOCIATION = 1 << 0;
        const NANS = 1 << 1;
        const INFINITIES = 1 << 2;
        const SIGNED_ZEROS = 1 << 3;
        /// A quotient may be a product with the reciprocal.
        const DIVISION = 1 << 4;
        /// A product and the sum that takes it may be rounded once, if both allow it.
        const CONTRACTION = 1 << 5;
        /// A library function may be approximated.
        const ACCURACY = 1 << 6;
        /// Lowering turns this into `CONTRACTION`, for the pairs that stand in one expression.
        const CONTRACTION_IN_EXPRESSIONS = 1 << 7;
    }
}

impl Liberties {
    pub const INFINITIES_AND_NANS: Self = Self::INFINITIES.union(Self::NANS);
    pub const CONTRACTIONS: Self = Self::CONTRACTION.union(Self::CONTRACTION_IN_EXPRESSIONS);
    /// What the text form calls `fast`.
    pub const FAST: Self = Self::all().difference(Self::CONTRACTION_IN_EXPRESSIONS);
    /// Terms may be summed in any order, starting from zero.
    pub const REORDERING: Self = Self::ASSOCIATION.union(Self::SIGNED_ZEROS);

    /// What a value of `-ffp-contract=` or of a pragma allows.
    pub fn of_contraction(name: &[u8]) -> Option<Self> {
        match name {
            b"off" => Some(Self::empty()),
            b"on" => Some(Self::CONTRACTION_IN_EXPRESSIONS),
            b"fast" | b"fast-honor-pragmas" => Some(Self::CONTRACTION),
            _ => None,
        }
    }
}
