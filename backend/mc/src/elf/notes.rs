//! The sections that only say something about the object.

use super::placement::plain_section;
use crate::{Object, SectionFlags, SectionKey, SectionKind, SectionType};
use object::elf::NT_GNU_PROPERTY_TYPE_0;

/// Adds a string to `.comment`, where tools look for who made the object.
pub fn add_comment(object: &mut Object, text: &[u8]) {
    let strings = SectionKind { entry_size: 1, ..SectionKind::bits(SectionFlags::MERGED | SectionFlags::STRINGS) };
    let section = object.section(SectionKey::named(".comment"), strings);
    object.contents(section).string(text);
}

/// Says that the code needs no executable stack, even if it has said otherwise.
pub fn forbid_executable_stack(object: &mut Object) {
    let section = plain_section(object, ".note.GNU-stack");
    object.sections[section].kind.flags = SectionFlags::empty();
}

pub(super) fn add_property(object: &mut Object, (property, value): (u32, u32)) {
    let kind = SectionKind { ty: SectionType::Note, ..SectionKind::bits(SectionFlags::LOADED) };
    let section = object.section(SectionKey::named(".note.gnu.property"), kind);
    object.align(section, 8);
    let words = [4, 16, NT_GNU_PROPERTY_TYPE_0.0, u32::from_le_bytes(*b"GNU\0"), property, 4, value, 0];
    object.contents(section).bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
}
