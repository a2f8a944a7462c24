//! Split DWARF: most of a unit goes in a file that the linker never reads, and a skeleton in the object points to it.

use super::writer::{Attribute, Role, Writer};
use crate::format::Purpose;
use crate::image::Image;
use crate::layout::Layout;
use crate::{Label, Modifier, Object, Section, Sum};
use gimli::SectionId as Table;
use gimli::constants::{DW_AT_addr_base, DW_AT_comp_dir, DW_AT_dwo_name, DW_AT_stmt_list, DW_TAG_skeleton_unit};
use sancc_support::Result;

/// What a split unit leaves for the skeleton to say.
pub(super) struct Skeleton<'s> {
    pub file: &'s [u8],
    pub directory: &'s [u8],
    pub lines: Label,
    pub code: &'s [(Label, Label)],
}

/// `addresses` are those that the split unit gives by their index.
pub(super) fn add_skeleton(object: &mut Object, skeleton: &Skeleton, identity: u64, addresses: &[(Sum, Modifier)]) {
    let table = object.section_for(Purpose::Dwarf(Table::DebugAddr));
    let out = object.contents(table);
    out.number(4 + 8 * addresses.len() as u64, 4);
    out.number(5, 2);
    out.bytes.extend([8, 0]);
    let base = object.here(table);
    addresses.iter().for_each(|&(address, modifier)| object.contents(table).modified_value(address, 8, modifier, 0));

    let mut out = Writer::with_role(object, Role::Skeleton(identity));
    let code = out.unit_code(skeleton.code);
    let attributes = [
        (DW_AT_stmt_list, Attribute::Offset(skeleton.lines)),
        (DW_AT_comp_dir, Attribute::Path(skeleton.directory)),
        (DW_AT_dwo_name, Attribute::Path(skeleton.file)),
        (DW_AT_addr_base, Attribute::Offset(base)),
        code[0],
        code[1],
    ];
    out.entry(DW_TAG_skeleton_unit, false, &attributes);
    out.finish();
}

impl Object {
    /// Moves the sections of a split unit to an object file of their own. They need no relocation.
    pub fn take_split_debug(&mut self) -> Result<Vec<u8>> {
        let is_split = |section: &Section| section.key.name.ends_with(".dwo");
        let (layout, mut file) = (Layout::new(self)?, self.empty_twin());
        for (id, section) in self.sections.iter().filter(|(_, section)| is_split(section)) {
            let mut image = Image::new(&layout, id)?;
            for fixup in &section.contents.fixups {
                let number = layout.number(fixup.value, fixup.origin)?;
                image.patch(&layout, layout.address(id, fixup.position), fixup, number, false)?;
            }
            let copy = file.section(section.key.clone(), section.kind);
            file.contents(copy).bytes = image.bytes;
        }
        drop(layout);
        self.remove_sections(is_split);
        file.into_file()
    }
}
