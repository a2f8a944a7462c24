//! Writes an object as a relocatable ELF file.
//!
//! The order of sections is: groups, the object's own, relocations, then the symbol and string tables.

use super::facts::type_and_flags;
use super::relocations::{Referent, Relocated, place_relocation};
use super::symbols::{SymbolTable, add_name};
use crate::image::Image;
use crate::layout::Layout;
use crate::{Group, Section, SectionFlags, SectionId, Sum, SymbolType, Target};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;
use sancc_support::parallel::{self, Workload};
use sancc_support::{EntityVec, Error, Result};

/// The file offset of a section is aligned at most so far; the linker goes by the header.
const FILE_ALIGNMENT: u64 = 16;

struct File {
    bytes: Vec<u8>,
    headers: Vec<SectionHeader>,
    names: Vec<u8>,
}

impl File {
    fn add(&mut self, name: &[&str], header: SectionHeader, write: impl FnOnce(&mut Vec<u8>)) {
        let offset = (self.bytes.len() as u64).next_multiple_of(header.sh_addralign.clamp(1, FILE_ALIGNMENT));
        self.bytes.resize(offset as usize, 0);
        write(&mut self.bytes);
        let sh_size = header.sh_size.max(self.bytes.len() as u64 - offset);
        let sh_name = add_name(&mut self.names, name);
        self.headers.push(SectionHeader { sh_name, sh_offset: offset, sh_size, ..header });
    }
}

struct Unwritten<'o>(SectionId, &'o Section);

impl Workload for Unwritten<'_> {
    /// A fixup is much less work than a value of the IR.
    fn workload(&self) -> usize {
        (self.1.contents.fixups.len() + self.1.contents.stretches.len()) / 8
    }
}

/// Compresses a debug section if that makes it smaller, and says whether it did.
fn compress(section: &Section, image: &mut Image) -> bool {
    const USUAL_LEVEL: u8 = 6;
    if !section.key.name.starts_with(".debug_") || section.kind.has(SectionFlags::LOADED) {
        return false;
    }
    let header = [elf::ELFCOMPRESS_ZLIB.0.into(), image.size, section.alignment].map(u64::to_le_bytes).concat();
    let bytes = [header, miniz_oxide::deflate::compress_to_vec_zlib(&image.bytes, USUAL_LEVEL)].concat();
    let is_smaller = bytes.len() < image.bytes.len();
    if is_smaller {
        (image.size, image.bytes) = (bytes.len() as u64, bytes);
    }
    is_smaller
}

pub fn write(layout: &Layout) -> Result<Vec<u8>> {
    let object = layout.object;
    let mut sections = Vec::from_iter(object.sections.iter().map(|(id, section)| Unwritten(id, section)));
    let images = parallel::map(&mut sections, |section| Relocated::new(layout, section.0));
    let mut images = images.into_iter().collect::<Result<EntityVec<SectionId, Relocated>>>()?;
    for stated in &object.stated_relocations {
        let (section, relocation) = place_relocation(layout, stated)?;
        images[section].relocations.push(relocation);
    }

    let mut groups: Vec<(Group, Vec<SectionId>)> = Vec::new();
    let mut group_index = FxHashMap::default();
    for (id, section) in object.sections.iter() {
        if let Some(group) = section.key.group {
            let index = *group_index.entry(group.signature).or_insert(groups.len());
            if index == groups.len() {
                groups.push((group, Vec::new()));
            }
            groups[index].1.push(id);
        }
    }
    let number = |section: SectionId| 1 + groups.len() as u32 + section.0;
    let mut next = number(object.sections.next_key());
    let mut relocation_number = object.sections.side_table(None);
    for (id, _) in images.iter().filter(|(_, image)| !image.relocations.is_empty()) {
        relocation_number[id] = Some(next);
        next += 1;
    }
    let symbols_number = next;
    let symbols = SymbolTable::new(layout, &images, number)?;

    let encoder = Encoder::new(Endianness::Little, true, object.machine.elf.number);
    let mut file = File { bytes: vec![0; encoder.file_header_size() as usize], headers: Vec::new(), names: vec![0] };
    let image_size = |section: &Relocated| section.image.bytes.len() + 24 * section.relocations.len() + 256;
    let tables_size = 24 * symbols.entries.len() + symbols.names.len() + 1024;
    file.bytes.reserve(images.as_slice().iter().map(image_size).sum::<usize>() + tables_size);
    for (group, members) in &groups {
        let sh_info = symbols.index(Referent::Symbol(group.signature));
        let header = SectionHeader { sh_link: symbols_number, sh_info, ..encoder.comdat_section_header() };
        file.add(&[".group"], header, |bytes| {
            let members = members.iter().flat_map(|&member| [Some(number(member)), relocation_number[member]]);
            bytes.extend([group.is_comdat.into()].into_iter().chain(members.flatten()).flat_map(u32::to_le_bytes));
        });
    }
    let flag_if = |condition: bool, flag: elf::SectionFlags| if condition { flag } else { elf::SectionFlags(0) };
    for (id, section) in object.sections.iter() {
        let linked_to = section.key.linked_to;
        let link =
            linked_to.is_some().then(|| layout.evaluate(Sum::of(Target::Symbol(linked_to), 0), 0)).transpose()?;
        let is_compressed = object.compresses_debug_sections && compress(section, &mut images[id].image);
        let (sh_type, flags) = type_and_flags(section.kind, &object.machine.elf);
        let header = SectionHeader {
            sh_type,
            sh_flags: flags
                | flag_if(section.key.group.is_some(), elf::SHF_GROUP)
                | flag_if(is_compressed, elf::SHF_COMPRESSED)
                | flag_if(linked_to.is_some(), elf::SHF_LINK_ORDER),
            sh_size: images[id].image.size,
            sh_link: link.and_then(|link| layout.locate(link.plus?)).map_or(0, |place| number(place.0)),
            sh_addralign: if is_compressed { 8 } else { section.alignment },
            sh_entsize: section.kind.entry_size,
            ..SectionHeader::default()
        };
        file.add(&[&section.key.name], header, |bytes| bytes.extend(std::mem::take(&mut images[id].image.bytes)));
    }
    for (id, image) in images.iter().filter(|(_, image)| !image.relocations.is_empty()) {
        let (key, has_addends) = (&object.sections[id].key, object.machine.elf.has_addends);
        let sh_flags = elf::SHF_INFO_LINK | flag_if(key.group.is_some(), elf::SHF_GROUP);
        let header = encoder.relocation_section_header(has_addends);
        let header = SectionHeader { sh_flags, sh_link: symbols_number, sh_info: number(id), ..header };
        file.add(&[if has_addends { ".rela" } else { ".rel" }, &key.name], header, |bytes| {
            for each in &image.relocations {
                let r_sym = symbols.index(each.referent);
                encoder.relocation(
                    bytes,
                    has_addends,
                    &Rel { r_offset: each.offset, r_sym, r_type: each.ty, r_addend: each.addend },
                );
            }
        });
    }

    let mut large_indices = vec![0];
    file.add(&[".symtab"], encoder.symtab_section_header(symbols_number + 1, symbols.first_global), |bytes| {
        encoder.null_symbol(bytes);
        large_indices.extend(symbols.entries.iter().map(|entry| encoder.symbol(bytes, entry).unwrap_or(0)));
    });
    file.add(&[".strtab"], encoder.strtab_section_header(), |bytes| bytes.extend_from_slice(&symbols.names));
    if large_indices.iter().any(|&index| index != 0) {
        file.add(&[".symtab_shndx"], encoder.symtab_shndx_section_header(symbols_number), |bytes| {
            bytes.extend(large_indices.into_iter().flat_map(u32::to_le_bytes));
        });
    }
    let mut names = file.names.clone();
    add_name(&mut names, &[".shstrtab"]);
    file.add(&[".shstrtab"], encoder.strtab_section_header(), |bytes| bytes.extend(names));

    let File { mut bytes, headers, .. } = file;
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let count = headers.len() as u32;
    let e_shoff = bytes.len() as u64;
    let file_layout =
        FileHeaderLayout { e_phoff: 0, segment_num: 0, e_shoff, section_num: count + 1, shstrtab_index: count };
    encoder.null_section_header(&mut bytes, &file_layout);
    headers.iter().for_each(|header| encoder.section_header(&mut bytes, header));
    let uses_gnu_features = object.symbols.iter().any(|(_, symbol)| symbol.ty == SymbolType::Indirect)
        || object.sections.iter().any(|(_, section)| section.kind.has(SectionFlags::RETAINED));
    let os_abi = if uses_gnu_features { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
    let header =
        FileHeader { os_abi, e_type: elf::ET_REL, e_machine: object.machine.elf.number, ..FileHeader::default() };
    let mut start = Vec::new();
    encoder.file_header(&mut start, &header, &file_layout).map_err(|error| Error::from(error.to_string()))?;
    bytes[..start.len()].copy_from_slice(&start);
    Ok(bytes)
}
