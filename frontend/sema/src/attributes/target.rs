//! The `target` and `target_clones` attributes.

use super::{RareAttributes, is_listed};
use crate::Sema;
use crate::builtins::feature_bit;
use sancc_options::{Features, Processor};
use sancc_parse::syntax;
use sancc_source::{Location, Warning};

/// One of the bodies that `target_clones` asks for.
#[derive(Clone, Copy)]
pub struct TargetClone<'a> {
    pub name: &'a str,
    pub features: Features,
    /// Those of `Builtin::CpuSupports` that must all hold.
    pub tested_bits: &'a [u8],
}

impl<'a> Sema<'_, 'a> {
    pub(super) fn target_clones(&mut self, attribute: &syntax::Attribute) -> Option<&'a [TargetClone<'a>]> {
        let (mut clones, location): (Vec<TargetClone>, _) = (Vec::new(), attribute.name.location);
        for index in 0..attribute.arguments.len().max(1) {
            for name in self.string_argument(attribute, index)?.split(',').map(str::trim) {
                let level = name.strip_prefix("arch=");
                let features = match level {
                    Some(processor) => Processor::named(processor).map(|processor| processor.features),
                    None if is_listed("default sse sse2 mmx cmov", name) => Some(Features::empty()),
                    None => Features::named(name).or(Features::beneath_absent(name)).map(Features::with_implied),
                };
                // libgcc has a bit for an extension and for a level. Any other processor stands for its extensions.
                let tested: Vec<u8> = match feature_bit(level.unwrap_or(name).as_bytes()) {
                    Some(bit) => vec![bit],
                    None if level.is_none() => Vec::new(),
                    None => features
                        .into_iter()
                        .flat_map(Features::names)
                        .filter_map(|each| feature_bit(each.as_bytes()))
                        .collect(),
                };
                match features.filter(|_| name == "default" || !tested.is_empty()) {
                    _ if clones.iter().any(|clone| clone.name == name) => {}
                    Some(features) => clones.push(TargetClone { name, features, tested_bits: self.keep_all(&tested) }),
                    None => self.error(location, format!("'target_clones' does not support the target '{name}'")),
                }
            }
        }
        if !clones.iter().any(|clone| clone.name == "default") {
            self.error(location, "'target_clones' needs a 'default' target");
        }
        clones.sort_by_key(|clone| (clone.tested_bits.is_empty(), std::cmp::Reverse(clone.features.iter().count())));
        Some(self.keep_all(&clones))
    }
}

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
