//! Vectors of 32 and 64 bytes. They are IR values in a function whose registers hold them, and else live in memory.

use crate::abi::Convention;
use crate::{Lowering, Shared, ir, value_type};
use sancc_options::Features;
use sancc_sema::{Definition, Global, GlobalId, Type, Types};

/// As `value_type`, where the vector registers have so many bits.
#[inline]
pub fn value_type_within(types: &Types, ty: Type, vector_bits: u32) -> Option<ir::Type> {
    value_type(types, ty).or_else(|| {
        let (lane, count) = types.vector(ty)?;
        ir::Type::vector(value_type(types, lane)?, count).filter(|wide| (256..=vector_bits).contains(&wide.bits()))
    })
}

impl Shared<'_, '_> {
    pub fn features_of(&self, function: &Global) -> Features {
        let rare = function.attributes.rare();
        let has_vectors = !rare.code.applied_to(self.codegen.code).has(sancc_options::CodeFlags::NO_SSE2);
        rare.features_over(self.codegen.target.features)
            - if has_vectors { Features::empty() } else { Features::of_vectors() }
    }
}

impl Lowering<'_, '_, '_> {
    #[inline]
    pub fn value_type(&self, ty: Type) -> Option<ir::Type> {
        value_type_within(self.types, ty, self.features.vector_bits())
    }

    /// Reports what the function cannot do without these features.
    pub fn refuse_without(&mut self, what: &str, needed: Features) {
        let missing = needed - self.features;
        let is_implied = |own: Features| missing.iter().any(|other| other != own && other.with_implied().contains(own));
        let names: Vec<String> = missing.iter().filter(|&own| !is_implied(own)).flat_map(Features::names).collect();
        let function = self.shared.name(self.unit[self.id].name);
        let message = format!("{what} needs '{}', which '{function}' is compiled without", names.join(","));
        self.shared.refusals.push((self.location, message));
    }

    pub fn refuse_vector_of(&mut self, what: &str, bits: u32) {
        self.refuse_without(what, if bits == 256 { Features::AVX } else { Features::AVX512F | Features::EVEX512 });
    }

    /// The width of the registers in which a call passes vectors. Of a callee that it knows nothing about, gcc assumes
    /// the caller's own features.
    pub fn vector_bits_of_call(&self, callee: Option<GlobalId>) -> u32 {
        let is_known = |callee: &&Global| {
            matches!(callee.definition, Definition::Function(_)) || callee.attributes.rare().has_target()
        };
        let aliased = |&id: &GlobalId| match self.unit[id].definition {
            Definition::Alias(target) => Some(target),
            _ => None,
        };
        let known = std::iter::successors(callee, aliased).last().map(|id| &self.unit[id]).filter(is_known);
        known.map_or(self.features, |callee| self.shared.features_of(callee)).vector_bits()
    }

    /// Whether the function has the registers that the call needs.
    pub fn can_call_by(&mut self, convention: &Convention) -> bool {
        let signature = &convention.signature;
        let widest =
            signature.parameters.iter().chain(&signature.results).map(|each| each.ty.bits()).max().unwrap_or(0);
        let can = widest <= self.features.vector_bits();
        if !can {
            self.refuse_vector_of(&format!("passing or returning a vector of {} bytes here", widest / 8), widest);
        }
        can
    }
}
