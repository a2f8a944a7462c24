//! Sections, symbols and labels.

use crate::*;
pub use ::object::elf::{
    SHF_ALLOC, SHF_EXCLUDE, SHF_EXECINSTR, SHF_GNU_RETAIN, SHF_GROUP, SHF_LINK_ORDER, SHF_MERGE, SHF_STRINGS, SHF_TLS,
    SHF_WRITE, SHT_FINI_ARRAY, SHT_INIT_ARRAY, SHT_NOBITS, SHT_NOTE, SHT_PREINIT_ARRAY, SHT_PROGBITS,
    SHT_X86_64_UNWIND, SectionFlags, SectionType,
};
use rustc_hash::FxHashMap;
use sancc_ir::{EntityVec, SourcePath};
use sancc_support::entities;

entities! {
    SymbolId;
    /// A nameless position in a section.
    Label;
    SectionId;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// `NONE` until the label is placed.
    pub section: SectionId,
    pub position: Position,
}

#[derive(Clone, Debug, Default)]
pub enum Definition {
    #[default]
    Undefined,
    At(Label),
    Common {
        size: u64,
        alignment: u64,
    },
    Equal(Box<Expression>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    /// Local if it is defined, else global.
    #[default]
    Unstated,
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolType {
    #[default]
    None,
    Function,
    Data,
    ThreadLocal,
    Indirect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Internal,
    Hidden,
    Protected,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    /// A local one that is empty or starts with `.L` stays out of the symbol table, unless a relocation needs it.
    pub name: String,
    pub definition: Definition,
    pub binding: Binding,
    pub ty: SymbolType,
    pub visibility: Visibility,
    pub size: Option<Sum>,
    /// Whether it goes in the symbol table even if it is neither defined nor referred to.
    pub is_declared: bool,
}

impl Symbol {
    pub fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::Undefined)
    }

    pub fn is_local(&self) -> bool {
        matches!(self.binding, Binding::Unstated | Binding::Local)
            && matches!(self.definition, Definition::At(_) | Definition::Equal(_))
    }

    pub fn is_temporary(&self) -> bool {
        self.name.is_empty()
            || (self.name.starts_with(".L") && !matches!(self.binding, Binding::Global | Binding::Weak))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    pub signature: SymbolId,
    pub is_comdat: bool,
}

/// What tells one section from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SectionKey {
    pub name: String,
    pub group: Option<Group>,
    /// The symbol whose section this one is kept with, or `NONE`.
    pub linked_to: SymbolId,
    pub unique: Option<u32>,
    /// Sections that differ only in this become one, in its order.
    pub subsection: u32,
}

impl SectionKey {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectionKind {
    pub ty: SectionType,
    pub flags: SectionFlags,
    pub entry_size: u64,
}

impl SectionKind {
    /// The type and flags that convention gives a section of this name, if it gives any.
    pub fn conventional(name: &str) -> Option<Self> {
        let is = |family: &str| name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let writable = SHF_ALLOC | SHF_WRITE;
        let (ty, flags) = match () {
            _ if is(".text") || name == ".init" || name == ".fini" => (SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR),
            _ if is(".data") || is(".ctors") || is(".dtors") => (SHT_PROGBITS, writable),
            _ if is(".rodata") => (SHT_PROGBITS, SHF_ALLOC),
            _ if is(".bss") => (SHT_NOBITS, writable),
            _ if is(".tdata") => (SHT_PROGBITS, writable | SHF_TLS),
            _ if is(".tbss") => (SHT_NOBITS, writable | SHF_TLS),
            _ if is(".init_array") => (SHT_INIT_ARRAY, writable),
            _ if is(".fini_array") => (SHT_FINI_ARRAY, writable),
            _ if is(".preinit_array") => (SHT_PREINIT_ARRAY, writable),
            _ if name == ".eh_frame" => (SHT_X86_64_UNWIND, SHF_ALLOC),
            _ if is(".note") && name != ".note.GNU-stack" => (SHT_NOTE, SectionFlags(0)),
            _ => return None,
        };
        Some(Self { ty, flags, entry_size: 0 })
    }

    pub fn bits(flags: SectionFlags) -> Self {
        Self { ty: SHT_PROGBITS, flags, entry_size: 0 }
    }

    pub fn has(self, flag: SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }
}

#[derive(Debug)]
pub struct Section {
    pub key: SectionKey,
    pub kind: SectionKind,
    pub alignment: u64,
    pub contents: Contents,
}

/// A relocation that assembly text asks for by its type.
#[derive(Debug)]
pub struct StatedRelocation {
    pub place: Sum,
    pub ty: ::object::elf::RelocationType,
    pub value: Sum,
    pub origin: u32,
}

#[derive(Debug, Default)]
pub struct Object {
    pub source_name: SourcePath,
    pub sections: EntityVec<SectionId, Section>,
    pub symbols: EntityVec<SymbolId, Symbol>,
    pub labels: EntityVec<Label, Place>,
    pub frames: Vec<Frame>,
    pub frame_sections: FrameSections,
    pub lines: LineTable,
    pub compresses_debug_sections: bool,
    pub stated_relocations: Vec<StatedRelocation>,
    pub origins: Origins,
    /// Text to print before everything else.
    pub preamble: String,
    section_ids: FxHashMap<SectionKey, SectionId>,
    symbol_ids: FxHashMap<String, SymbolId>,
}

impl Object {
    /// The symbol of this name, made now if there is none.
    pub fn symbol(&mut self, name: &str) -> SymbolId {
        self.find_symbol(name).unwrap_or_else(|| self.new_symbol(name))
    }

    pub fn find_symbol(&self, name: &str) -> Option<SymbolId> {
        self.symbol_ids.get(name).copied()
    }

    /// Makes a symbol, which takes the name over from any that has it.
    pub fn new_symbol(&mut self, name: &str) -> SymbolId {
        let id = self.symbols.push(Symbol { name: name.to_owned(), ..Symbol::default() });
        self.symbol_ids.insert(name.to_owned(), id);
        id
    }

    /// A nameless symbol that stands for an expression.
    pub fn symbol_for(&mut self, expression: Expression) -> SymbolId {
        self.symbols.push(Symbol { definition: Definition::Equal(Box::new(expression)), ..Symbol::default() })
    }

    /// The section with this key; `kind` matters only if it is new.
    pub fn section(&mut self, key: SectionKey, kind: SectionKind) -> SectionId {
        if let Some(&id) = self.section_ids.get(&key) {
            return id;
        }
        let id = self.sections.push(Section { key: key.clone(), kind, alignment: 1, contents: Contents::default() });
        self.section_ids.insert(key, id);
        id
    }

    /// A section that its name describes. One with no convention is not loaded.
    pub fn plain_section(&mut self, name: &str) -> SectionId {
        let kind = SectionKind::conventional(name).unwrap_or(SectionKind::bits(SectionFlags(0)));
        self.section(SectionKey::named(name), kind)
    }

    /// Adds a string to `.comment`, where tools look for who made the object.
    pub fn add_comment(&mut self, text: &[u8]) {
        let strings = SectionKind { entry_size: 1, ..SectionKind::bits(SHF_MERGE | SHF_STRINGS) };
        let section = self.section(SectionKey::named(".comment"), strings);
        self.contents(section).string(text);
    }

    /// Says that the code needs no executable stack, even if it has said otherwise.
    pub fn forbid_executable_stack(&mut self) {
        let section = self.plain_section(".note.GNU-stack");
        self.sections[section].kind.flags = SectionFlags(0);
    }

    pub fn subsection(&mut self, section: SectionId, number: u32) -> SectionId {
        let Section { key, kind, .. } = &self.sections[section];
        self.section(SectionKey { subsection: number, ..key.clone() }, *kind)
    }

    /// Appends each subsection to its section. The sections get new numbers.
    pub fn join_subsections(&mut self) {
        if self.sections.iter().all(|(_, section)| section.key.subsection == 0) {
            return;
        }
        let mut order: Vec<SectionId> = self.sections.keys().collect();
        order.sort_by_key(|&id| self.sections[id].key.subsection);
        let mut starts = self.sections.side_table(Place::default());
        let mut parts = std::mem::take(&mut self.sections);
        self.section_ids.clear();
        for id in order {
            let part = &mut parts[id];
            let section = self.section(SectionKey { subsection: 0, ..part.key.clone() }, part.kind);
            let whole = &mut self.sections[section];
            starts[id] = Place { section, position: whole.contents.position() };
            whole.alignment = whole.alignment.max(part.alignment);
            whole.contents.append(std::mem::take(&mut part.contents), |target| target);
        }
        for place in self.labels.as_mut_slice().iter_mut().filter(|place| place.section.is_some()) {
            let start = starts[place.section];
            *place = Place { section: start.section, position: place.position.after(start.position) };
        }
    }

    #[inline]
    pub fn contents(&mut self, section: SectionId) -> &mut Contents {
        &mut self.sections[section].contents
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(Place::default())
    }

    /// Puts a label at the present end of a section.
    pub fn place(&mut self, label: Label, section: SectionId) {
        self.labels[label] = Place { section, position: self.sections[section].contents.position() };
    }

    pub fn here(&mut self, section: SectionId) -> Label {
        self.labels.push(Place { section, position: self.sections[section].contents.position() })
    }

    pub fn align(&mut self, section: SectionId, alignment: u64) {
        self.align_with(section, alignment, None, u32::MAX);
    }

    pub fn align_with(&mut self, section: SectionId, alignment: u64, fill: Option<[u8; 4]>, limit: u32) {
        let section = &mut self.sections[section];
        if alignment > 1 {
            section.alignment = section.alignment.max(alignment);
            section.contents.stretch(StretchKind::Align { log2: alignment.trailing_zeros() as u8, fill, limit });
        }
    }
}
