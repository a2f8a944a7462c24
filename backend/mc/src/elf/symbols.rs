//! Chooses and orders the entries of the symbol table.

use super::facts::is_temporary;
use super::relocations::{Referent, Relocated};
use crate::layout::Layout;
use crate::{Binding, Definition, SectionFlags, SectionId, Sum, SymbolId, SymbolType, Target, Visibility};
use ::object::elf;
use ::object::write::elf::Sym;
use rustc_hash::FxHashMap;
use sancc_ir::EntityVec;
use sancc_support::{Result, error};

pub(super) struct SymbolTable {
    /// Without the null entry.
    pub entries: Vec<Sym>,
    pub names: Vec<u8>,
    pub first_global: u32,
    of_symbol: EntityVec<SymbolId, u32>,
    of_section: EntityVec<SectionId, u32>,
    of_position: FxHashMap<(SectionId, u64), u32>,
}

impl SymbolTable {
    /// `number` gives a section's index in the file.
    pub fn new(
        layout: &Layout,
        images: &EntityVec<SectionId, Relocated>,
        number: impl Fn(SectionId) -> u32,
    ) -> Result<Self> {
        let object = layout.object;
        let mut table = Self {
            entries: Vec::new(),
            names: vec![0],
            first_global: 0,
            of_symbol: object.symbols.side_table(0),
            of_section: object.sections.side_table(0),
            of_position: FxHashMap::default(),
        };
        if !object.source_name.is_empty() {
            table.add(&*object.source_name, Sym { st_shndx: elf::SHN_ABS, ..entry(elf::STB_LOCAL, elf::STT_FILE) });
        }
        let mut is_needed = object.symbols.side_table(false);
        for relocation in images.as_slice().iter().flat_map(|image| &image.relocations) {
            match relocation.referent {
                Referent::Symbol(symbol) => is_needed[symbol] = true,
                Referent::Section(section) if table.of_section[section] == 0 => {
                    let entry = Sym { section: Some(number(section)), ..entry(elf::STB_LOCAL, elf::STT_SECTION) };
                    table.of_section[section] = table.add("", entry);
                }
                Referent::Position(section, address) if !table.of_position.contains_key(&(section, address)) => {
                    let entry = entry(elf::STB_LOCAL, elf::STT_NOTYPE);
                    let index = table.add(".L", Sym { section: Some(number(section)), st_value: address, ..entry });
                    table.of_position.insert((section, address), index);
                }
                _ => {}
            }
        }
        for group in object.sections.iter().filter_map(|(_, section)| section.key.group) {
            is_needed[group.signature] = true;
        }
        for wants_local in [true, false] {
            table.first_global = table.entries.len() as u32 + 1;
            for (id, symbol) in object.symbols.iter().filter(|(_, symbol)| symbol.is_local() == wants_local) {
                let is_listed = !is_temporary(symbol) && (symbol.is_defined() || symbol.is_declared);
                if (is_needed[id] || is_listed)
                    && let Some(entry) = describe(layout, id, &number)?
                {
                    table.of_symbol[id] = table.add(&symbol.name, entry);
                }
            }
        }
        Ok(table)
    }

    fn add(&mut self, name: impl AsRef<[u8]>, entry: Sym) -> u32 {
        let st_name = if name.as_ref().is_empty() { 0 } else { add_name(&mut self.names, &[name]) };
        self.entries.push(Sym { st_name, ..entry });
        self.entries.len() as u32
    }

    pub fn index(&self, referent: Referent) -> u32 {
        match referent {
            Referent::Nothing => 0,
            Referent::Symbol(symbol) => self.of_symbol[symbol],
            Referent::Section(section) => self.of_section[section],
            Referent::Position(section, address) => self.of_position[&(section, address)],
        }
    }
}

pub fn add_name(table: &mut Vec<u8>, parts: &[impl AsRef<[u8]>]) -> u32 {
    let offset = table.len() as u32;
    parts.iter().for_each(|part| table.extend_from_slice(part.as_ref()));
    table.push(0);
    offset
}

fn entry(binding: elf::SymbolBind, ty: elf::SymbolType) -> Sym {
    let (st_info, st_other) = (elf::SymbolInfo(binding.0 << 4 | ty.0), elf::SymbolOther(0));
    Sym { section: None, st_name: 0, st_info, st_other, st_shndx: elf::SHN_UNDEF, st_value: 0, st_size: 0 }
}

/// A local name for an undefined symbol has no entry.
fn describe(layout: &Layout, id: SymbolId, number: impl Fn(SectionId) -> u32) -> Result<Option<Sym>> {
    let symbol = &layout.object.symbols[id];
    let value = layout.evaluate(Sum::of(Target::Symbol(id), 0), 0)?;
    let place = value.plus.filter(|_| value.minus.is_none()).and_then(|target| layout.locate(target));
    // An alias is like what it names, in whatever it does not state.
    let original = match value.plus {
        Some(Target::Symbol(original)) => &layout.object.symbols[original],
        _ => symbol,
    };
    let ty = match if symbol.ty == SymbolType::None { original.ty } else { symbol.ty } {
        _ if place.is_some_and(|place| layout.object.sections[place.0].kind.has(SectionFlags::THREAD_LOCAL)) => {
            elf::STT_TLS
        }
        SymbolType::None => elf::STT_NOTYPE,
        SymbolType::Function => elf::STT_FUNC,
        SymbolType::Data => elf::STT_OBJECT,
        SymbolType::ThreadLocal => elf::STT_TLS,
        SymbolType::Indirect => elf::STT_GNU_IFUNC,
    };
    let binding = match symbol.binding {
        _ if symbol.is_local() => elf::STB_LOCAL,
        Binding::Weak => elf::STB_WEAK,
        _ => elf::STB_GLOBAL,
    };
    let visibility = match symbol.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Internal => elf::STV_INTERNAL,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    };
    let mut entry = Sym { st_other: visibility.into(), ..entry(binding, ty) };
    if let Some(size) = symbol.size.or(original.size) {
        entry.st_size = layout.number(size, 0)? as u64;
    }
    match (&symbol.definition, place, value.as_number()) {
        (Definition::Undefined, ..) => {}
        (&Definition::Common { size, alignment }, ..) => {
            (entry.st_shndx, entry.st_value, entry.st_size) = (elf::SHN_COMMON, alignment, size);
        }
        (_, Some((section, address)), _) => {
            (entry.section, entry.st_value) = (Some(number(section)), address.wrapping_add(value.addend as u64));
        }
        (_, _, Some(number)) => (entry.st_shndx, entry.st_value) = (elf::SHN_ABS, number as u64),
        _ if symbol.is_local() => return Ok(None),
        _ => return Err(error!("'{}' is an alias of something that is not defined", symbol.name)),
    }
    Ok(Some(entry))
}
