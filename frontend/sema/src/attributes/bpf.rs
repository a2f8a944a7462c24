//! The attributes that only BPF has: the tags of BTF, and the records whose offsets the loader relocates.

use super::{Attribute, Attributes};
use crate::{Sema, Tagged, Type, Typedef, syntax};
use sancc_source::Location;

pub(crate) fn is_bpf_only(name: &str) -> bool {
    matches!(name, "btf_decl_tag" | "btf_type_tag" | "preserve_access_index" | "preserve_static_offset")
}

impl<'a> Sema<'_, 'a> {
    /// The tags of both, in order, each once.
    pub(crate) fn joined_tags(&self, earlier: &'a [&'a str], later: &[&'a str]) -> &'a [&'a str] {
        let new = later.iter().filter(|tag| !earlier.contains(tag));
        self.keep_all(&Vec::from_iter(earlier.iter().chain(new).copied()))
    }

    #[inline]
    pub(crate) fn note_tags(&mut self, tagged: Tagged, tags: &'a [&'a str]) {
        if !tags.is_empty() {
            self.unit.tags.insert(tagged, tags);
        }
    }

    /// For the attributes of anything but a record. To ignore this one would leave offsets silently wrong.
    pub(super) fn refuse_relocation(&mut self, attributes: &mut Attributes, location: Location) {
        if attributes.has(Attribute::PRESERVE_ACCESS_INDEX) {
            attributes.flags -= Attribute::PRESERVE_ACCESS_INDEX;
            self.error(location, "'preserve_access_index' must follow 'struct' or 'union', or the closing brace");
        }
    }

    /// `first_inner` is the number of the first record that the definition declares within it.
    pub(crate) fn apply_bpf_attributes(&mut self, id: u32, first_inner: usize, attributes: Attributes<'a>) {
        self.note_tags(Tagged::Record(id), attributes.rare().tags);
        let records = &mut self.unit.types.records;
        records[id as usize].has_static_offsets = attributes.has(Attribute::PRESERVE_STATIC_OFFSET);
        if attributes.has(Attribute::PRESERVE_ACCESS_INDEX) {
            records[id as usize].is_relocatable = true;
            records[first_inner..].iter_mut().for_each(|inner| inner.is_relocatable |= inner.is_complete);
        }
    }

    /// Applies each `btf_type_tag` that `is_here` picks.
    pub(crate) fn with_type_tags(
        &mut self,
        mut ty: Type,
        list: syntax::Attributes,
        is_here: impl Fn(&syntax::Attribute) -> bool,
    ) -> Type {
        if !self.unit.types.target.is_verified {
            return ty;
        }
        for attribute in list {
            if is_here(attribute)
                && self.is_attribute(attribute, "btf_type_tag")
                && let Some(tag) = self.string_argument(attribute, 0)
            {
                let carrier = Typedef { location: attribute.name.location, base: ty, ..Typedef::default() };
                ty = self.unit.types.typedef(carrier, 0, false);
                self.note_tags(Tagged::Type(ty.bare()), self.keep_all(&[tag]));
            }
        }
        ty
    }
}
