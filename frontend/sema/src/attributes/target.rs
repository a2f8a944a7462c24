//! The `target` attribute, and the calling convention for wide vectors that some of its features bring.

use super::{Attribute, RareAttributes, is_listed};
use crate::{GlobalId, Sema, Type, TypeKind};
use sancc_options::{Features, Processor};
use sancc_source::{Location, Warning};

/// Each of these turns AVX on, as does any name that starts with `avx`.
const NEEDS_AVX: &str = "f16c fma fma4 sha512 sm3 sm4 vaes vpclmulqdq xop";

const PROCESSORS_WITHOUT_AVX: &str = "x86-64 x86-64-v2 k8 k8-sse3 opteron opteron-sse3 athlon64 athlon64-sse3 athlon-fx \
    amdfam10 barcelona btver1 nocona core2 penryn bonnell atom silvermont slm goldmont goldmont-plus tremont nehalem corei7 \
    westmere";

impl Sema<'_, '_> {
    /// One of the words that the attribute lists. Code that uses fewer extensions than it may is still right.
    pub(super) fn target_word(&mut self, rare: &mut RareAttributes, word: &str, location: Location) {
        match (word.strip_prefix("no-"), word.strip_prefix("arch=")) {
            _ if is_listed("no-sse no-sse2 no-x87 general-regs-only soft-float", word)
                || word.starts_with("retpoline") =>
            {
                self.error(location, format!("the target '{word}' is not supported"));
            }
            (Some(name), _) => {
                let named = Features::named(if name == "sse4" { "sse4.1" } else { name }).unwrap_or_default();
                let needs_it = |feature: &Features| feature.with_implied().intersects(named);
                rare.removed_features.extend(Features::all().iter().filter(needs_it));
            }
            (_, Some(processor)) => {
                rare.has_avx_convention |= !is_listed(PROCESSORS_WITHOUT_AVX, processor);
                rare.processor_features = Some(Processor::named(processor).unwrap_or_default().features.with_implied());
            }
            _ if word.starts_with("avx") || is_listed(NEEDS_AVX, word) => {
                rare.has_avx_convention = true;
                rare.features |= Features::SSE4_2.with_implied();
            }
            _ if word.is_empty() => self.warn(Warning::IgnoredAttributes, location, "empty target ignored"),
            _ => {
                let named = Features::named(if word == "sse4" { "sse4.2" } else { word });
                rare.features |= named.unwrap_or_default().with_implied();
            }
        }
    }

    /// Whether AVX would put a value of this type in a register of more than 16 bytes (psABI 3.2.3).
    fn is_wide_vector(&self, ty: Type) -> bool {
        let types = &self.unit.types;
        let is_all_of_it = |part: Type| types.size(part) == types.size(ty) && self.is_wide_vector(part);
        matches!(types.size(ty), 32 | 64)
            && match types.kind(ty) {
                TypeKind::Vector(..) => true,
                TypeKind::Array(element, _) => is_all_of_it(element),
                TypeKind::Record(id) => types.records[id as usize].fields.iter().any(|field| is_all_of_it(field.ty)),
                _ => false,
            }
    }

    /// sancc passes wide vectors in memory, which is the convention only without AVX. `passed` are the types of the
    /// arguments and the result, for a call or for the definition of `callee`.
    pub(crate) fn check_vector_convention(
        &mut self,
        callee: Option<GlobalId>,
        mut passed: impl Iterator<Item = Type>,
        location: Location,
    ) {
        let caller = self.function.as_ref().map(|function| function.id);
        let has_attribute =
            [caller, callee].into_iter().flatten().any(|id| self.unit[id].attributes.rare().has_avx_convention);
        // Under a flag for the whole file, both sides of a call of one of its own functions agree.
        let is_shared = || {
            callee.is_none_or(|id| self.unit[id].is_external && !self.unit[id].attributes.has(Attribute::ALWAYS_INLINE))
        };
        if (has_attribute || (self.language.has_avx_convention && is_shared()))
            && self.unevaluated == 0
            && let Some(ty) = passed.find(|&ty| self.is_wide_vector(ty))
        {
            self.error(location, format!("passing or returning {} with AVX enabled is not supported", self.show(ty)));
        }
    }

    pub(crate) fn note_mention(&mut self, id: GlobalId, location: Location) {
        let is_wide = |function: &crate::FunctionType| {
            function.parameters.iter().chain([&function.result]).any(|&ty| self.is_wide_vector(ty))
        };
        if self.unevaluated == 0 && self.unit.types.function(self.unit[id].ty).is_some_and(is_wide) {
            self.function_mentions.push((id, location));
        }
    }

    pub(crate) fn note_call(&mut self, id: GlobalId) {
        if let Some(mention) = self.function_mentions.iter().rposition(|each| each.0 == id && self.unevaluated == 0) {
            self.function_mentions.remove(mention);
        }
    }

    /// Through its address, a function of this file can be called from another.
    pub(crate) fn check_addressed_functions(&mut self) {
        for (_, location) in std::mem::take(&mut self.function_mentions) {
            self.error(
                location,
                "taking the address of a function that passes a wide vector with AVX enabled is not supported",
            );
        }
    }
}
