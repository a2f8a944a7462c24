//! Target operations: the intrinsics that are one instruction, and that generic IR cannot say.
//!
//! One row serves semantic analysis, the optimizer, the sanitizers, the text form and instruction selection. The rows up
//! to SSE4.2 hold no pointers, so their table needs no relocation when the compiler starts. The later ones are made on demand.

mod composed;
pub mod forms;
mod row;
mod wide;
mod x86;

pub use composed::{Composed, Expression};
pub use row::{Condition, Effect, Kind, Lanes, Layout, Place, Register, Rounding, Row, ShadowRule, Slot};

use crate::Features;
use row::{Shape, row};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;
use wide::Made;

/// A row of the tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TargetOp(u16);

const FIRST_WIDE: u16 = x86::ROWS.len() as u16;

impl TargetOp {
    pub fn named(name: &str) -> Option<Self> {
        if let TargetFunction::Operation(op) = TargetFunction::named(name)? { Some(op) } else { None }
    }

    /// For a name that the compiler itself makes.
    pub fn known(name: &str) -> Self {
        Self::named(name).unwrap_or_else(|| panic!("the tables lack '{name}'"))
    }

    #[inline]
    pub fn row(self) -> &'static Row {
        x86::ROWS.get(usize::from(self.0)).unwrap_or_else(|| match wide::made(self.0 - FIRST_WIDE) {
            Some(Made::Operation(row)) => row,
            _ => unreachable!("the number is that of an operation"),
        })
    }

    pub fn name(self) -> &'static str {
        self.row().name()
    }

    /// The same shift, with its count in a vector if this one has a constant, and the other way round.
    pub fn with_other_count(self) -> Option<Self> {
        let shifts = [("slli_", "sll_"), ("srli_", "srl_"), ("srai_", "sra_")];
        let (from, to) = (shifts.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]))
            .find(|(from, _)| self.0 >= FIRST_WIDE && self.name().contains(&format!("_{from}epi")))?;
        Self::named(&self.name().replace(from, to))
    }
}

impl std::fmt::Debug for TargetOp {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Composition(u16);

impl Composition {
    pub fn get(self) -> &'static Composed {
        match wide::made(self.0) {
            Some(Made::Composition(composed)) => composed,
            _ => unreachable!("the number is that of a composition"),
        }
    }
}

/// An intrinsic that the compiler declares, and no header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetFunction {
    Operation(TargetOp),
    Composition(Composition),
}

impl TargetFunction {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..FIRST_WIDE).map(|number| Self::Operation(TargetOp(number))).chain(wide::numbers().map(Self::wide))
    }

    fn wide(number: u16) -> Self {
        match wide::made(number) {
            Some(Made::Composition(_)) => Self::Composition(Composition(number)),
            _ => Self::Operation(TargetOp(FIRST_WIDE + number)),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::narrow_named(name).or_else(|| Self::wide_named(name))
    }

    /// Among the rows up to SSE4.2, and the scalar ones.
    pub fn narrow_named(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, TargetOp>> =
            LazyLock::new(|| (0..FIRST_WIDE).map(TargetOp).map(|op| (op.name(), op)).collect());
        // Most names are not worth building the map for.
        let may_be_row = ["_mm_", "__simd_", "__builtin_"].iter().any(|prefix| name.starts_with(prefix));
        may_be_row.then(|| BY_NAME.get(name).copied()).flatten().map(Self::Operation)
    }

    pub fn may_be_wide(name: &str) -> bool {
        ["_mm", "_k", "_cvt", "_load_mask", "_store_mask"].iter().any(|prefix| name.starts_with(prefix))
    }

    pub fn wide_named(name: &str) -> Option<Self> {
        Self::may_be_wide(name).then(|| wide::number_of(name)).flatten().map(Self::wide)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Operation(op) => op.name(),
            Self::Composition(composition) => &composition.get().name,
        }
    }

    /// The name that a header declares to make the rows of AVX and its successors known.
    pub const WIDE_SWITCH: &str = "__sancc_rows_avx";

    /// The same for one of the other rows. A `__builtin_` is always known.
    pub fn switch(self) -> Option<String> {
        let Self::Operation(op) = self else { return None };
        let extension = op.row().feature.names().next().unwrap_or_else(|| "sse2".into());
        (!self.name().starts_with("__builtin_")).then(|| format!("__sancc_rows_{}", extension.replace('.', "_")))
    }

    /// What a function must have to call it. Only AVX and its successors need anything.
    pub fn needs(self) -> Features {
        match self {
            Self::Operation(op) if op.0 < FIRST_WIDE => Features::empty(),
            Self::Operation(op) => op.row().feature | Features::AVX,
            Self::Composition(composition) => composition.get().features,
        }
    }

    /// Itself, or its twin in AVX-VNNI, if the function can call that.
    pub fn within(self, features: Features) -> Option<Self> {
        let is_allowed = |function: &Self| {
            let (results, parameters) = function.signature();
            let widest = results.iter().chain(&parameters).map(|kind| kind.bits()).max().unwrap_or(0);
            features.contains(function.needs()) && u32::from(widest) <= features.vector_bits()
        };
        let twin = || Self::wide_named(&self.name().replace("_epi32", "_avx_epi32")).filter(is_allowed);
        Some(self).filter(|own| own.needs().is_empty() || is_allowed(own)).or_else(twin)
    }

    /// The results and the parameters. In C the first result is returned, and any other is stored through a last parameter.
    pub fn signature(self) -> (Vec<Kind>, Vec<Kind>) {
        let kinds =
            |slots: &[Slot]| slots.iter().map(|slot| slot.kind).filter(|&kind| kind != Kind::HighHalf).collect();
        match self {
            Self::Operation(op) => (kinds(op.row().results()), kinds(op.row().operands())),
            Self::Composition(composition) => {
                (composition.get().result.into_iter().collect(), composition.get().parameters.clone())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use iced_x86::OpCodeOperandKind;

    #[test]
    fn each_row_has_its_own_name_and_its_instructions_operands() {
        for function in TargetFunction::all() {
            assert_eq!(TargetFunction::named(function.name()), Some(function));
            let TargetFunction::Operation(op) = function else { continue };
            let row = op.row();
            let named = row.named().map(|index| row.slots()[index].place);
            let places: Vec<Place> = named.chain(row.immediate.map(|_| Place::Constant)).collect();
            let kinds = row.code.op_code().op_kinds();
            assert_eq!(places.len(), kinds.len(), "{op:?}");
            for (place, &kind) in places.into_iter().zip(kinds) {
                let fits = match place {
                    Place::RegisterOrMemory => format!("{kind:?}").ends_with("_or_mem"),
                    Place::Address => format!("{kind:?}").contains("mem"),
                    _ => place.is_constant() == (kind == OpCodeOperandKind::imm8) && kind != OpCodeOperandKind::mem,
                };
                assert!(fits, "{op:?} has {kind:?}");
            }
        }
    }
}
