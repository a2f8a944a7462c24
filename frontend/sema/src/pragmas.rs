//! What the pragmas say about a place in the file, or about a name.

use rustc_hash::FxHashSet;
use sancc_options::Visibility;
use sancc_preprocess::{Pragma, PragmaKind};
use sancc_source::{Location, Symbol};
use std::ops::Range;

/// Sorted by kind, since every declaration asks and generated headers hold thousands.
#[derive(Default)]
pub(crate) struct Pragmas<'s> {
    pub all: &'s [Pragma],
    /// Each setting with the index of the first token that it holds for.
    packs: Vec<(u32, u32)>,
    microsoft_layouts: Vec<(u32, bool)>,
    visibilities: Vec<(u32, Option<Visibility>)>,
    weak_names: FxHashSet<Symbol>,
    /// How many of `all` stand before the end of the current external declaration.
    passed: usize,
    /// What those at file scope say: whether the floating-point environment is in use, and whether exceptions are.
    float_settings: [bool; 2],
    /// For the current external declaration. A pragma in one of a function's blocks is taken to hold for all of it.
    pub has_strict_floats: bool,
    pub forbids_optimizing: bool,
    /// What `forbids_optimizing` will be for the next.
    optimizer_is_off: bool,
    /// The set of `#pragma clang attribute` that is in force now, if it has changed.
    pub new_attribute_set: Option<u32>,
    /// Where such a pragma stands within the current external declaration.
    pub misplaced_attributes: Option<Location>,
}

fn setting_at<T: Copy + Default>(settings: &[(u32, T)], position: u32) -> T {
    let earlier = &settings[..settings.partition_point(|setting| setting.0 <= position)];
    earlier.last().map(|setting| setting.1).unwrap_or_default()
}

impl<'s> Pragmas<'s> {
    pub fn new(all: &'s [Pragma]) -> Self {
        let mut pragmas = Self { all, ..Self::default() };
        for pragma in all {
            match pragma.kind {
                PragmaKind::Pack(limit) => pragmas.packs.push((pragma.position, limit)),
                PragmaKind::MicrosoftLayout(is_on) => pragmas.microsoft_layouts.push((pragma.position, is_on)),
                PragmaKind::Visibility(visibility) => pragmas.visibilities.push((pragma.position, visibility)),
                PragmaKind::Weak { name, .. } => pragmas.weak_names.extend([name]),
                _ => {}
            }
        }
        pragmas
    }

    /// Moves on to the external declaration that has these tokens.
    pub fn enter_declaration(&mut self, tokens: Range<u32>) {
        (self.has_strict_floats, self.forbids_optimizing) = (false, self.optimizer_is_off);
        (self.new_attribute_set, self.misplaced_attributes) = (None, None);
        while let Some(pragma) = self.all.get(self.passed).filter(|pragma| pragma.position < tokens.end) {
            self.passed += 1;
            let is_inside = pragma.position > tokens.start;
            match pragma.kind {
                PragmaKind::FloatEnvironment(is_on) | PragmaKind::FloatExceptions(is_on) if is_inside => {
                    self.has_strict_floats |= is_on == Some(true);
                }
                PragmaKind::FloatEnvironment(is_on) => self.float_settings[0] = is_on == Some(true),
                PragmaKind::FloatExceptions(is_on) => self.float_settings[1] = is_on == Some(true),
                PragmaKind::Attributes(_) if is_inside => {
                    self.misplaced_attributes = self.misplaced_attributes.or(Some(pragma.location))
                }
                PragmaKind::Attributes(set) => self.new_attribute_set = Some(set),
                PragmaKind::Optimize(is_on) => {
                    self.optimizer_is_off = !is_on;
                    self.forbids_optimizing = if is_inside { self.forbids_optimizing } else { !is_on };
                }
                _ => {}
            }
        }
        self.has_strict_floats |= self.float_settings.contains(&true);
    }

    /// The largest alignment of a member, or 0 for no limit.
    pub fn pack_at(&self, position: u32) -> u32 {
        setting_at(&self.packs, position)
    }

    pub fn has_microsoft_layout_at(&self, position: u32) -> bool {
        setting_at(&self.microsoft_layouts, position)
    }

    pub fn visibility_at(&self, position: u32) -> Option<Visibility> {
        setting_at(&self.visibilities, position)
    }

    pub fn makes_weak(&self, name: Symbol) -> bool {
        self.weak_names.contains(&name)
    }
}
