//! The `target` attribute.

use super::{RareAttributes, is_listed};
use crate::Sema;
use sancc_options::{Features, Processor};
use sancc_source::{Location, Warning};

impl RareAttributes<'_> {
    /// A function's features, given those of the command line.
    pub fn features_over(&self, given: Features) -> Features {
        let base = self.processor_features.unwrap_or(given);
        // As in clang, asking for AVX-512 does not undo `-mno-evex512`.
        let refused = if base.contains(Features::AVX512F) { Features::EVEX512 - base } else { Features::empty() };
        (base | (self.features - refused)) - self.removed_features
    }

    pub fn has_target(&self) -> bool {
        self.processor_features.is_some() || !(self.features | self.removed_features).is_empty()
    }
}

impl Sema<'_, '_> {
    /// One of the words that the attribute lists. Code that uses fewer extensions than it may is still right.
    pub(super) fn target_word(&mut self, rare: &mut RareAttributes, word: &str, location: Location) {
        let (name, is_on) = word.strip_prefix("no-").map_or((word, true), |name| (name, false));
        let feature = Features::named(if name == "sse4" { ["sse4.1", "sse4.2"][usize::from(is_on)] } else { name });
        match (feature, Features::beneath_absent(name), word.strip_prefix("arch=").and_then(Processor::named)) {
            (Some(feature), ..) | (_, Some(feature), _) if is_on => {
                rare.features |= feature.with_implied();
                rare.removed_features -= feature.with_needed();
            }
            (Some(feature), ..) => rare.removed_features |= feature.with_dependents(),
            (_, Some(_), _) => {}
            (.., Some(processor)) => rare.processor_features = Some(processor.features),
            _ if is_listed("default mmx fxsr cx8 cmov", name) || word.starts_with("tune=") => {}
            _ if is_listed(super::code::TARGET_WORDS, name) || sancc_options::register_switch(word).is_some() => {}
            _ if word.is_empty() => self.warn(Warning::IgnoredAttributes, location, "empty target ignored"),
            _ => self.warn(Warning::IgnoredAttributes, location, format!("unknown target '{word}' ignored")),
        }
    }
}
