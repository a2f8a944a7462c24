//! Streams debugging information entries into `.debug_info`, with their abbreviations, strings and lists.
//!
//! Addresses and lengths are written as labels and differences of labels, so the same entries print as text.

use crate::format::Purpose;
use crate::*;
use gimli::SectionId as Table;
use gimli::constants::*;
use rustc_hash::FxHashMap;
use std::hash::BuildHasher;

#[derive(Clone, Copy)]
pub(super) enum Attribute<'a> {
    /// The attribute is left out.
    Absent,
    Flag,
    Unsigned(u64),
    Signed(i64),
    String(&'a str),
    Path(&'a [u8]),
    Address(Label),
    NullAddress,
    Length(Label, Label),
    Entry(Label),
    /// A position in another debug section.
    Offset(Label),
    /// The same in a split unit, where it counts from the start of that section.
    SplitOffset(Label, Label),
    Expression(&'a [u8]),
    /// The expression for a global variable's address.
    Global {
        symbol: Target,
        is_thread_local: bool,
    },
}

impl Attribute<'_> {
    pub fn flag(is_set: bool) -> Self {
        if is_set { Self::Flag } else { Self::Absent }
    }

    fn form(self, version: u8, role: Role) -> Option<DwForm> {
        Some(match self {
            Self::Absent | Self::String("") | Self::Path([]) => return None,
            Self::Address(_) if role == Role::Split => DW_FORM_addrx,
            Self::Flag if version < 4 => DW_FORM_flag,
            Self::Length(..) if version < 4 => DW_FORM_addr,
            Self::Offset(_) if version < 4 => DW_FORM_data4,
            Self::Expression(_) | Self::Global { .. } if version < 4 => DW_FORM_block,
            Self::Flag => DW_FORM_flag_present,
            Self::Unsigned(_) => DW_FORM_udata,
            Self::Signed(_) => DW_FORM_sdata,
            Self::String(_) | Self::Path(_) => DW_FORM_string,
            Self::Address(_) | Self::NullAddress => DW_FORM_addr,
            Self::Length(..) => DW_FORM_data4,
            Self::Entry(_) => DW_FORM_ref4,
            Self::Offset(_) | Self::SplitOffset(..) => DW_FORM_sec_offset,
            Self::Expression(_) | Self::Global { .. } => DW_FORM_exprloc,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Whole,
    /// It can have no relocation, so it gives addresses by their index in the skeleton's table.
    Split,
    /// With the number that identifies the split unit.
    Skeleton(u64),
}

impl Role {
    fn section(self, object: &mut Object, table: Table) -> SectionId {
        object.section_for(if self == Self::Split { Purpose::SplitDwarf(table) } else { Purpose::Dwarf(table) })
    }
}

/// Where a split unit's header has its identity.
const IDENTITY: std::ops::Range<usize> = 12..20;

#[derive(Default)]
pub(super) struct Addresses {
    pub list: Vec<(Sum, Modifier)>,
    indices: FxHashMap<Target, u64>,
}

impl Addresses {
    fn index_of(&mut self, target: Target, modifier: Modifier) -> u64 {
        *self.indices.entry(target).or_insert_with(|| {
            self.list.push((Sum::of(target, 0), modifier));
            self.list.len() as u64 - 1
        })
    }
}

pub(super) struct Writer<'o> {
    pub role: Role,
    pub addresses: Addresses,
    pub object: &'o mut Object,
    pub version: u8,
    info: SectionId,
    abbreviations: SectionId,
    /// Those of ranges and of locations, once they are needed.
    lists: [Option<SectionId>; 2],
    unit: Label,
    /// The sections that start with a length, and the label for the end of each.
    open: Vec<(SectionId, Label)>,
    codes: FxHashMap<Vec<u8>, u64>,
    abbreviation: Contents,
}

impl<'o> Writer<'o> {
    pub fn new(object: &'o mut Object) -> Self {
        Self::with_role(object, Role::Whole)
    }

    pub fn with_role(object: &'o mut Object, role: Role) -> Self {
        let version = object.lines.version;
        let (info, abbreviations) = (role.section(object, Table::DebugInfo), role.section(object, Table::DebugAbbrev));
        let (unit, table) = (object.here(info), object.here(abbreviations));
        let (lists, open, codes, abbreviation, addresses) = Default::default();
        let mut writer =
            Self { role, addresses, object, version, info, abbreviations, lists, unit, open, codes, abbreviation };
        writer.start_with_length(info);
        let out = writer.object.contents(info);
        if version >= 5 {
            let kind = match role {
                Role::Whole => DW_UT_compile,
                Role::Split => DW_UT_split_compile,
                Role::Skeleton(_) => DW_UT_skeleton,
            };
            out.bytes.extend([kind.0, 8]);
        }
        out.value(if role == Role::Split { Sum::number(0) } else { Sum::label(table) }, 4);
        match role {
            Role::Whole => {}
            Role::Split => out.number(0, 8),
            Role::Skeleton(identity) => out.number(identity, 8),
        }
        if version < 5 {
            out.bytes.push(8);
        }
        writer
    }

    fn start_with_length(&mut self, section: SectionId) {
        let (start, end) = (self.object.new_label(), self.object.new_label());
        self.object.contents(section).value(Sum::distance(start, end), 4);
        self.object.place(start, section);
        self.object.contents(section).number(self.version.into(), 2);
        self.open.push((section, end));
    }

    /// Makes the next entry the one that `label` refers to.
    pub fn name_next(&mut self, label: Label) {
        self.object.place(label, self.info);
    }

    pub fn entry(&mut self, tag: DwTag, has_children: bool, attributes: &[(DwAt, Attribute)]) {
        // Version 2 gives a member's offset as an expression.
        if self.version == 2
            && let Some(index) = attributes.iter().position(|entry| entry.0 == DW_AT_data_member_location)
            && let Attribute::Unsigned(offset) = attributes[index].1
        {
            let mut expression = Contents { bytes: vec![DW_OP_plus_uconst.0], ..Contents::default() };
            expression.unsigned_leb128(offset);
            let mut attributes = attributes.to_vec();
            attributes[index].1 = Attribute::Expression(&expression.bytes);
            return self.entry(tag, has_children, &attributes);
        }
        self.abbreviation.bytes.clear();
        self.abbreviation.unsigned_leb128(tag.0.into());
        self.abbreviation.bytes.push(has_children.into());
        for (name, form) in
            attributes.iter().filter_map(|(name, value)| Some((name, value.form(self.version, self.role)?)))
        {
            self.abbreviation.unsigned_leb128(name.0.into());
            self.abbreviation.bytes.push(form.0 as u8);
        }
        let code = self.codes.get(&self.abbreviation.bytes).copied().unwrap_or_else(|| {
            let code = self.codes.len() as u64 + 1;
            self.codes.insert(self.abbreviation.bytes.clone(), code);
            let out = self.object.contents(self.abbreviations);
            out.unsigned_leb128(code);
            out.bytes.extend(self.abbreviation.bytes.iter().chain(&[0, 0]));
            code
        });
        let out = self.object.contents(self.info);
        out.unsigned_leb128(code);
        for &(_, value) in attributes {
            match value {
                Attribute::Address(label) if self.role == Role::Split => {
                    out.unsigned_leb128(self.addresses.index_of(Target::Label(label), Modifier::None))
                }
                Attribute::Global { symbol, is_thread_local } if self.role == Role::Split => {
                    // gdb 13 does not know `DW_OP_constx`.
                    let (operation, modifier) = if is_thread_local {
                        (DW_OP_GNU_const_index, Modifier::TlsModuleOffset)
                    } else {
                        (DW_OP_addrx, Modifier::None)
                    };
                    let mut expression = Contents { bytes: vec![operation.0], ..Contents::default() };
                    expression.unsigned_leb128(self.addresses.index_of(symbol, modifier));
                    expression.bytes.extend(is_thread_local.then_some(DW_OP_form_tls_address.0));
                    out.unsigned_leb128(expression.bytes.len() as u64);
                    out.bytes.extend(expression.bytes);
                }
                Attribute::Flag if self.version < 4 => out.bytes.push(1),
                Attribute::Length(_, end) if self.version < 4 => out.value(Sum::label(end), 8),
                Attribute::Absent | Attribute::Flag | Attribute::String("") | Attribute::Path([]) => {}
                Attribute::Unsigned(number) => out.unsigned_leb128(number),
                Attribute::Signed(number) => out.signed_leb128(number),
                Attribute::String(string) => out.string(string),
                Attribute::Path(path) => out.string(path),
                Attribute::Address(label) => out.value(Sum::label(label), 8),
                Attribute::NullAddress => out.number(0, 8),
                Attribute::Length(start, end) | Attribute::SplitOffset(start, end) => {
                    out.value(Sum::distance(start, end), 4)
                }
                Attribute::Entry(label) => out.value(Sum::distance(self.unit, label), 4),
                Attribute::Offset(label) => out.value(Sum::label(label), 4),
                Attribute::Expression(bytes) => {
                    out.unsigned_leb128(bytes.len() as u64);
                    out.bytes.extend_from_slice(bytes);
                }
                Attribute::Global { symbol, is_thread_local: false } => {
                    out.bytes.extend([9, DW_OP_addr.0]);
                    out.value(Sum::of(symbol, 0), 8);
                }
                Attribute::Global { symbol, is_thread_local: true } => {
                    out.bytes.extend([10, DW_OP_const8u.0]);
                    out.modified_value(Sum::of(symbol, 0), 8, Modifier::TlsModuleOffset, 0);
                    out.bytes.push(DW_OP_form_tls_address.0);
                }
            }
        }
    }

    pub fn end_children(&mut self) {
        self.object.contents(self.info).bytes.push(0);
    }

    /// The attributes that say which code an entry covers. `base` precedes all the ranges in their section.
    pub fn code(&mut self, base: Label, ranges: &[(Label, Label)]) -> [(DwAt, Attribute<'static>); 2] {
        match *ranges {
            [(start, end)] => {
                [(DW_AT_low_pc, Attribute::Address(start)), (DW_AT_high_pc, Attribute::Length(start, end))]
            }
            _ => {
                let list = self.list(false, ranges.iter().map(|&(start, end)| (base, start, end, Vec::new())));
                [(DW_AT_low_pc, Attribute::Absent), (DW_AT_ranges, list)]
            }
        }
    }

    /// The attributes that say where a compile unit's code is.
    pub fn unit_code(&mut self, ranges: &[(Label, Label)]) -> [(DwAt, Attribute<'static>); 2] {
        match *ranges {
            [] => [(DW_AT_low_pc, Attribute::Absent); 2],
            [(start, _)] => self.code(start, ranges),
            _ => {
                let list = self.list(false, ranges.iter().map(|&(start, end)| (start, start, end, Vec::new())));
                // dsymutil writes lists that count from the unit's base address, even if it has none.
                let base = if self.object.macho.is_some() { Attribute::NullAddress } else { Attribute::Absent };
                [(DW_AT_low_pc, base), (DW_AT_ranges, list)]
            }
        }
    }

    /// In version 5 dsymutil moves addresses into a table, which it makes known only if the unit had one.
    pub fn address_table(&mut self) -> (DwAt, Attribute<'static>) {
        if self.version < 5 || self.object.macho.is_none() {
            return (DW_AT_addr_base, Attribute::Absent);
        }
        let section = self.role.section(self.object, Table::DebugAddr);
        self.start_with_length(section);
        self.object.contents(section).bytes.extend([8, 0]);
        (DW_AT_addr_base, Attribute::Offset(self.object.here(section)))
    }

    /// Writes a list of ranges or of locations. Each item is a base, a start, an end and any expression.
    pub fn list(
        &mut self,
        has_expressions: bool,
        items: impl Iterator<Item = (Label, Label, Label, Vec<u8>)>,
    ) -> Attribute<'static> {
        let is_modern = self.version >= 5;
        let names = [[Table::DebugRanges, Table::DebugLoc], [Table::DebugRngLists, Table::DebugLocLists]];
        let table = names[usize::from(is_modern)][usize::from(has_expressions)];
        let section =
            *self.lists[usize::from(has_expressions)].get_or_insert_with(|| self.role.section(self.object, table));
        if is_modern && self.open.iter().all(|open| open.0 != section) {
            self.start_with_length(section);
            self.object.contents(section).bytes.extend([8, 0, 0, 0, 0, 0]);
        }
        let label = self.object.here(section);
        let out = self.object.contents(section);
        let mut current_base = Label::NONE;
        for (base, start, end, expression) in items {
            // In a split unit, gdb 13 overlooks a base address.
            let is_split = self.role == Role::Split;
            if !is_split && std::mem::replace(&mut current_base, base) != base {
                match (is_modern, has_expressions) {
                    (true, true) => out.bytes.push(DW_LLE_base_address.0),
                    (true, false) => out.bytes.push(DW_RLE_base_address.0),
                    (false, _) => out.number(u64::MAX, 8),
                }
                out.value(Sum::label(base), 8);
            }
            if is_split {
                out.bytes.push(if has_expressions { DW_LLE_startx_length.0 } else { DW_RLE_startx_length.0 });
                let index = self.addresses.index_of(Target::Label(start), Modifier::None);
                for value in [Sum::number(index as i64), Sum::distance(start, end)] {
                    out.stretch(StretchKind::Leb128 { value: Box::new(value), is_signed: false, origin: 0 });
                }
            } else if is_modern {
                out.bytes.push(if has_expressions { DW_LLE_offset_pair.0 } else { DW_RLE_offset_pair.0 });
                out.stretch(StretchKind::Range([base, start, end]));
            } else {
                range_distances([base, start, end]).into_iter().for_each(|distance| out.value(distance, 8));
            }
            match (has_expressions, is_modern) {
                (false, _) => {}
                (true, true) => out.unsigned_leb128(expression.len() as u64),
                (true, false) => out.number(expression.len() as u64, 2),
            }
            out.bytes.extend(expression);
        }
        out.bytes.resize(out.bytes.len() + if is_modern { 1 } else { 16 }, 0);
        if self.role == Role::Split {
            return Attribute::SplitOffset(
                self.object.labels.push(Place { section, position: Position::default() }),
                label,
            );
        }
        Attribute::Offset(label)
    }

    /// Gives a split unit its identity, from all that it says.
    pub fn identify(&mut self) -> u64 {
        let bytes = &mut self.object.contents(self.info).bytes;
        let identity = rustc_hash::FxBuildHasher.hash_one(&bytes);
        bytes[IDENTITY].copy_from_slice(&identity.to_le_bytes());
        identity
    }

    pub fn finish(&mut self) {
        self.object.contents(self.abbreviations).bytes.push(0);
        for &(section, end) in &self.open {
            self.object.place(end, section);
        }
    }
}
