//! What the pragmas say about a place in the file, or about a name.

use rustc_hash::FxHashSet;
use sancc_options::{Liberties, Visibility};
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
    /// As the command line has them, as they are at file scope, and as `float_control(push)` has saved them.
    usual_liberties: Liberties,
    liberties: Liberties,
    saved_liberties: Vec<Liberties>,
    /// The pragmas within the current external declaration.
    inner: &'s [Pragma],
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
    pub fn new(all: &'s [Pragma], liberties: Liberties) -> Self {
        let mut pragmas = Self { all, usual_liberties: liberties, liberties, ..Self::default() };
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

    /// Whether a `#pragma unused` in the current function names it.
    pub fn calls_unused(&self, name: Symbol) -> bool {
        self.inner.iter().any(|pragma| matches!(pragma.kind, PragmaKind::Unused(unused) if unused == name))
    }

    /// Moves on to the external declaration that has these tokens.
    pub fn enter_declaration(&mut self, tokens: Range<u32>) {
        (self.has_strict_floats, self.forbids_optimizing) = (false, self.optimizer_is_off);
        (self.new_attribute_set, self.misplaced_attributes) = (None, None);
        let rest = &self.all[self.passed..];
        let count_up_to = |position: u32| rest.iter().take_while(|pragma| pragma.position <= position).count();
        self.inner = rest.get(count_up_to(tokens.start)..count_up_to(tokens.end.saturating_sub(1))).unwrap_or_default();
        while let Some(pragma) = self.all.get(self.passed).filter(|pragma| pragma.position < tokens.end) {
            self.passed += 1;
            let is_inside = pragma.position > tokens.start;
            match pragma.kind {
                PragmaKind::FloatEnvironment(is_on) | PragmaKind::FloatExceptions(is_on) if is_inside => {
                    self.has_strict_floats |= is_on == Some(true);
                }
                PragmaKind::FloatEnvironment(is_on) => self.float_settings[0] = is_on == Some(true),
                PragmaKind::FloatExceptions(is_on) => self.float_settings[1] = is_on == Some(true),
                PragmaKind::FloatLiberties { .. } if !is_inside => self.liberties = self.after(pragma, self.liberties),
                PragmaKind::SaveLiberties(true) => self.saved_liberties.push(self.liberties),
                PragmaKind::SaveLiberties(false) => {
                    self.liberties = self.saved_liberties.pop().unwrap_or(self.liberties)
                }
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

    fn after(&self, pragma: &Pragma, before: Liberties) -> Liberties {
        let PragmaKind::FloatLiberties { concerned, allowed } = pragma.kind else { return before };
        (before - concerned) | (allowed.unwrap_or(self.usual_liberties) & concerned)
    }

    /// Those of the current function, whose first statement is here. A later pragma can only take some from all of it.
    pub fn liberties_of_body(&self, start: u32) -> Liberties {
        self.inner.iter().fold(self.liberties, |before, pragma| match self.after(pragma, before) {
            after if pragma.position <= start => after,
            after => before & after,
        })
    }

    /// Those that stand just before this token of the current external declaration.
    pub fn before(&self, position: u32) -> &'s [Pragma] {
        let rest = &self.inner[self.inner.partition_point(|pragma| pragma.position < position)..];
        &rest[..rest.partition_point(|pragma| pragma.position == position)]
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
