//! Turns a laid-out section into its final bytes and relocations.

use crate::layout::{Layout, leb128};
use crate::*;
use ::object::elf::{self, RelocationType};
use sancc_support::{Result, error};

/// The most bytes that a section may take in the file.
const LARGEST_SECTION: u64 = 1 << 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Referent {
    Nothing,
    Symbol(SymbolId),
    Section(SectionId),
    /// A position that needs a symbol of its own.
    Position(SectionId, u64),
}

pub(super) struct Relocation {
    pub offset: u64,
    pub ty: RelocationType,
    pub referent: Referent,
    pub addend: i64,
}

#[derive(Default)]
pub(super) struct Image {
    pub bytes: Vec<u8>,
    pub size: u64,
    pub relocations: Vec<Relocation>,
}

impl Image {
    pub fn new(layout: &Layout, id: SectionId) -> Result<Self> {
        let section = &layout.object.sections[id];
        let contents = &section.contents;
        let mut image = Self { size: layout.size(id), ..Self::default() };
        if section.kind.ty == SHT_NOBITS {
            if !contents.fixups.is_empty() || contents.bytes.iter().any(|&byte| byte != 0) {
                return Err(error!("section '{}' can hold only zeros", section.key.name));
            }
            return Ok(image);
        }
        let too_large = |reason: &str| Err(error!("section '{}' is too large{reason}", section.key.name));
        if image.size > LARGEST_SECTION {
            return too_large(&format!("; the limit is {LARGEST_SECTION} bytes"));
        }
        if image.bytes.try_reserve_exact(image.size as usize).is_err() {
            return too_large(" for the memory at hand");
        }
        let mut copied = 0;
        for (index, stretch) in contents.stretches.iter().enumerate() {
            image.bytes.extend_from_slice(&contents.bytes[copied..stretch.offset as usize]);
            copied = stretch.offset as usize;
            image.write_stretch(layout, id, &stretch.kind, layout.stretch_size(id, index) as usize)?;
        }
        image.bytes.extend_from_slice(&contents.bytes[copied..]);
        for fixup in &contents.fixups {
            image.apply(layout, id, layout.address(id, fixup.position), fixup)?;
        }
        image.relocations.sort_by_key(|relocation| relocation.offset);
        Ok(image)
    }

    fn write_stretch(&mut self, layout: &Layout, id: SectionId, kind: &StretchKind, size: usize) -> Result<()> {
        let end = self.bytes.len() + size;
        match *kind {
            StretchKind::Branch { condition, target, origin } => {
                let distance = layout.local_address(target, id).map(|address| address.wrapping_sub(end as u64) as u32);
                match (condition, size) {
                    (None, 2) => self.bytes.push(0xeb),
                    (Some(condition), 2) => self.bytes.push(0x70 | condition),
                    (None, _) => self.bytes.push(0xe9),
                    (Some(condition), _) => self.bytes.extend([0x0f, 0x80 | condition]),
                }
                self.bytes.extend_from_slice(&distance.unwrap_or(0).to_le_bytes()[..end - self.bytes.len()]);
                if distance.is_none() {
                    let (position, value) = (Position::default(), Sum::of(target, -4));
                    let fixup =
                        Fixup { position, size: 4, field: Field::Relative, modifier: Modifier::Plt, value, origin };
                    self.apply(layout, id, end as u64 - 4, &fixup)?;
                }
            }
            StretchKind::Align { fill: None | Some([0x90, 0x90, 0x90, 0x90]), .. }
                if layout.object.sections[id].kind.has(SHF_EXECINSTR) =>
            {
                write_no_ops(&mut self.bytes, size);
            }
            StretchKind::Align { fill, .. } => {
                let pattern = fill.unwrap_or_default();
                self.bytes.extend((end - size..end).map(|offset| pattern[offset % pattern.len()]));
            }
            StretchKind::Space { count, is_exact: true, origin, .. }
                if layout.number(Sum::of(Target::Symbol(count), 0), origin)? < 0 =>
            {
                return Err(layout.error(origin, "the position in a section cannot move back"));
            }
            StretchKind::Fill { byte, .. } | StretchKind::Space { byte, .. } => self.bytes.resize(end, byte),
            StretchKind::Leb128 { ref value, is_signed, origin } => {
                let number = layout.number(**value, origin)?;
                self.bytes.extend_from_slice(leb128(number, is_signed).bytes());
                while self.bytes.len() < end {
                    *self.bytes.last_mut().expect("a number has a byte") |= 0x80;
                    self.bytes.push(if is_signed && number < 0 { 0x7f } else { 0 });
                }
            }
            StretchKind::Text { .. } => {}
        }
        Ok(())
    }

    fn apply(&mut self, layout: &Layout, section: SectionId, offset: u64, fixup: &Fixup) -> Result<()> {
        let error = |message: &str| layout.error(fixup.origin, message);
        let is_plain = matches!(fixup.modifier, Modifier::None | Modifier::Plt);
        let mut value = layout.evaluate(fixup.value, fixup.origin)?;
        let names_target = fixup.value.plus.is_some_and(|target| layout.is_linked_by_name(target));
        if names_target && value.plus.is_some() && fixup.value.minus.is_none() {
            value = fixup.value;
        }
        let alias = fixup.value.plus.and_then(|target| local_alias(layout, target, value));
        value.plus = alias.map_or(value.plus, |(_, label)| Some(Target::Label(label)));
        let mut is_relative = !matches!(fixup.field, Field::Absolute | Field::SignExtended);
        if let Some(minus) = value.minus {
            let Some((_, address)) = layout.locate(minus).filter(|place| place.0 == section && !is_relative) else {
                return Err(error("cannot subtract a symbol of another section"));
            };
            value.addend = value.addend.wrapping_add(offset.wrapping_sub(address) as i64);
            is_relative = true;
        }
        let Some(target) = value.plus else {
            if is_relative || fixup.size == 0 {
                return Err(error("a relative reference needs a symbol"));
            }
            return self.patch(layout, offset, fixup, value.addend, false);
        };
        if is_relative
            && is_plain
            && let Some(address) = layout.local_address(target, section)
        {
            return self.patch(
                layout,
                offset,
                fixup,
                value.addend.wrapping_add(address.wrapping_sub(offset) as i64),
                true,
            );
        }

        let mut modifier = fixup.modifier;
        let mut addend = value.addend;
        let referent = match (target, layout.locate(target)) {
            (Target::Symbol(id), _) if layout.is_linked_by_name(target) => {
                let symbol = &layout.object.symbols[id];
                if symbol.is_temporary() && !symbol.is_defined() {
                    return Err(error(&format!("undefined label '{}'", symbol.name)));
                }
                Referent::Symbol(id)
            }
            (_, None) => return Err(error("undefined local label")),
            // The linker finds the entry of a merged section by the symbol, and adds the addend afterwards.
            (_, Some((home, address)))
                if is_plain && (addend == 0 || !layout.object.sections[home].kind.has(SHF_MERGE)) =>
            {
                addend = addend.wrapping_add(address as i64);
                modifier = Modifier::None;
                Referent::Section(home)
            }
            (Target::Symbol(symbol), _) => Referent::Symbol(symbol),
            (Target::Label(_), Some((home, address))) => match alias.filter(|_| fixup.value.minus.is_none()) {
                Some((alias, _)) => {
                    addend = fixup.value.addend;
                    Referent::Symbol(alias)
                }
                None => Referent::Position(home, address),
            },
        };
        let is_got = matches!(referent, Referent::Symbol(id) if layout.object.symbols[id].name == super::GOT_SYMBOL);
        let ty = match (is_got && is_relative, fixup.size) {
            (true, 4) => elf::R_X86_64_GOTPC32,
            (true, 8) => elf::R_X86_64_GOTPC64,
            _ => relocation_type(modifier, fixup, is_relative).ok_or_else(|| error("no relocation has this form"))?,
        };
        self.relocations.push(Relocation { offset, ty, referent, addend });
        Ok(())
    }

    fn patch(&mut self, layout: &Layout, offset: u64, fixup: &Fixup, number: i64, is_relative: bool) -> Result<()> {
        let size = usize::from(fixup.size);
        let half = 1i128 << (8 * size - 1);
        let limit = if is_relative || fixup.field == Field::SignExtended { half } else { 2 * half };
        if !(-half..limit).contains(&number.into()) {
            return Err(layout.error(fixup.origin, format!("the value {number} does not fit in {} bits", 8 * size)));
        }
        self.bytes[offset as usize..][..size].copy_from_slice(&number.to_le_bytes()[..size]);
        Ok(())
    }
}

/// If `target` is a local name for a global symbol that the object defines: that name, and the place of the definition.
/// The name means this definition, whichever the linker takes for the global one. `value` is what it evaluates to.
fn local_alias(layout: &Layout, target: Target, value: Sum) -> Option<(SymbolId, Label)> {
    let (Target::Symbol(alias), Some(Target::Symbol(original))) = (target, value.plus) else { return None };
    let [own, other] = [alias, original].map(|id| &layout.object.symbols[id]);
    let Definition::At(label) = other.definition else { return None };
    let is_local_name = !own.name.is_empty() && !layout.is_linked_by_name(target);
    (is_local_name && !other.is_local() && other.ty != SymbolType::Indirect).then_some((alias, label))
}

pub(super) fn place_relocation(layout: &Layout, stated: &StatedRelocation) -> Result<(SectionId, Relocation)> {
    let locate = |sum: Sum| {
        let (section, address) = layout.locate(sum.plus.filter(|_| sum.minus.is_none())?)?;
        Some((section, address.wrapping_add_signed(sum.addend)))
    };
    let place = locate(layout.evaluate(stated.place, stated.origin)?).filter(|place| place.1 <= layout.size(place.0));
    let (section, offset) =
        place.ok_or_else(|| layout.error(stated.origin, "a relocation must lie within a section"))?;
    let value = layout.evaluate(stated.value, stated.origin)?;
    let (referent, addend) = match (value.plus, value.minus, locate(value)) {
        (None, None, _) => (Referent::Nothing, value.addend),
        (Some(target @ Target::Symbol(id)), None, _) if layout.is_linked_by_name(target) => {
            (Referent::Symbol(id), value.addend)
        }
        (_, _, Some((home, address))) => {
            (Referent::Position(home, address.wrapping_sub(value.addend as u64)), value.addend)
        }
        _ => return Err(layout.error(stated.origin, "no relocation has this form")),
    };
    Ok((section, Relocation { offset, ty: stated.ty, referent, addend }))
}

/// Looks up the psABI's name of a type, or one of the names that GNU as has for every processor.
pub fn relocation_named(name: &str) -> Option<RelocationType> {
    const BY_NUMBER: &str = "NONE 64 PC32 GOT32 PLT32 COPY GLOB_DAT JUMP_SLOT RELATIVE GOTPCREL 32 32S 16 PC16 8 PC8 \
        DTPMOD64 DTPOFF64 TPOFF64 TLSGD TLSLD DTPOFF32 GOTTPOFF TPOFF32 PC64 GOTOFF64 GOTPC32 GOT64 GOTPCREL64 GOTPC64 \
        GOTPLT64 PLTOFF64 SIZE32 SIZE64 GOTPC32_TLSDESC TLSDESC_CALL TLSDESC IRELATIVE RELATIVE64 PC32_BND PLT32_BND \
        GOTPCRELX REX_GOTPCRELX";
    let general = name.strip_prefix("BFD_RELOC_").filter(|name| ["NONE", "8", "16", "32", "64"].contains(name));
    let name = name.strip_prefix("R_X86_64_").or(general)?;
    BY_NUMBER.split(' ').position(|known| known == name).map(|number| RelocationType(number as u32))
}

fn relocation_type(modifier: Modifier, fixup: &Fixup, is_relative: bool) -> Option<RelocationType> {
    Some(match (modifier, fixup.size, is_relative) {
        (Modifier::None, 8, false) => elf::R_X86_64_64,
        (Modifier::None, 4, false) if fixup.field == Field::SignExtended => elf::R_X86_64_32S,
        (Modifier::None, 4, false) => elf::R_X86_64_32,
        (Modifier::None, 2, false) => elf::R_X86_64_16,
        (Modifier::None, 1, false) => elf::R_X86_64_8,
        (Modifier::None, 8, true) => elf::R_X86_64_PC64,
        (Modifier::None, 4, true) => elf::R_X86_64_PC32,
        (Modifier::None, 2, true) => elf::R_X86_64_PC16,
        (Modifier::None, 1, true) => elf::R_X86_64_PC8,
        (Modifier::Plt, 4, _) => elf::R_X86_64_PLT32,
        (Modifier::GotPcRelative, 4, _) if fixup.field == Field::Relaxable => elf::R_X86_64_GOTPCRELX,
        (Modifier::GotPcRelative, 4, _) if fixup.field == Field::RelaxableWithRex => elf::R_X86_64_REX_GOTPCRELX,
        (Modifier::GotPcRelative, 4, _) => elf::R_X86_64_GOTPCREL,
        (Modifier::GotPcRelative, 8, _) => elf::R_X86_64_GOTPCREL64,
        (Modifier::Got, 4, false) => elf::R_X86_64_GOT32,
        (Modifier::Got, 8, false) => elf::R_X86_64_GOT64,
        (Modifier::GotOffset, 8, false) => elf::R_X86_64_GOTOFF64,
        (Modifier::PltOffset, 8, false) => elf::R_X86_64_PLTOFF64,
        (Modifier::TlsGeneralDynamic, 4, true) => elf::R_X86_64_TLSGD,
        (Modifier::TlsLocalDynamic, 4, true) => elf::R_X86_64_TLSLD,
        (Modifier::TlsModuleOffset, 4, false) => elf::R_X86_64_DTPOFF32,
        (Modifier::TlsModuleOffset, 8, false) => elf::R_X86_64_DTPOFF64,
        (Modifier::TlsGotOffset, 4, true) => elf::R_X86_64_GOTTPOFF,
        (Modifier::TlsOffset, 4, false) => elf::R_X86_64_TPOFF32,
        (Modifier::TlsOffset, 8, false) => elf::R_X86_64_TPOFF64,
        (Modifier::TlsDescriptor, 4, true) => elf::R_X86_64_GOTPC32_TLSDESC,
        (Modifier::TlsDescriptorCall, 0, false) => elf::R_X86_64_TLSDESC_CALL,
        (Modifier::Size, 4, false) => elf::R_X86_64_SIZE32,
        (Modifier::Size, 8, false) => elf::R_X86_64_SIZE64,
        _ => return None,
    })
}

/// Pads with the fewest instructions, in the forms that the processor manuals recommend.
pub fn write_no_ops(bytes: &mut Vec<u8>, mut size: usize) {
    const NO_OPS: [&[u8]; 10] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0x00],
        &[0x0f, 0x1f, 0x40, 0x00],
        &[0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
        &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    ];
    while size > 0 {
        let no_op = NO_OPS[size.min(NO_OPS.len()) - 1];
        bytes.extend_from_slice(no_op);
        size -= no_op.len();
    }
}
