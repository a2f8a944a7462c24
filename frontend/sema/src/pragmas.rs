//! What the pragmas say about a place in the file, or about a name.

use rustc_hash::FxHashSet;
use sancc_options::Visibility;
use sancc_preprocess::{Pragma, PragmaKind};
use sancc_source::Symbol;

/// Sorted by kind, since every declaration asks and generated headers hold thousands.
#[derive(Default)]
pub(crate) struct Pragmas<'s> {
    pub all: &'s [Pragma],
    /// Each setting with the index of the first token that it holds for.
    packs: Vec<(u32, u32)>,
    visibilities: Vec<(u32, Option<Visibility>)>,
    weak_names: FxHashSet<Symbol>,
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
                PragmaKind::Visibility(visibility) => pragmas.visibilities.push((pragma.position, visibility)),
                PragmaKind::Weak { name, .. } => pragmas.weak_names.extend([name]),
                PragmaKind::Rename { .. }
                | PragmaKind::FloatEnvironment(_)
                | PragmaKind::FloatExceptions(_)
                | PragmaKind::Optimize(_) => {}
            }
        }
        pragmas
    }

    /// The largest alignment of a member, or 0 for no limit.
    pub fn pack_at(&self, position: u32) -> u32 {
        setting_at(&self.packs, position)
    }

    pub fn visibility_at(&self, position: u32) -> Option<Visibility> {
        setting_at(&self.visibilities, position)
    }

    pub fn makes_weak(&self, name: Symbol) -> bool {
        self.weak_names.contains(&name)
    }
}
