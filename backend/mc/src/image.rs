//! Turns a laid-out object into bytes. What a fixup becomes is left to the format.

use crate::contents::range_distances;
use crate::format::Purpose;
use crate::layout::{Layout, leb128};
use crate::{Field, Fixup, Object, SectionFlags, SectionId, SectionType, StretchKind, Sum, Target, lines, unwind};
use gimli::SectionId::{DebugFrame, DebugLine, EhFrame};
use sancc_support::{Result, error};

/// The most bytes that a section may take in the file.
const LARGEST_SECTION: u64 = 1 << 32;

impl Object {
    /// The object file.
    pub fn into_file(mut self) -> Result<Vec<u8>> {
        self.format.prepare_file(&mut self);
        // These tables encode distances between labels in varying numbers of bytes, so they come after layout.
        let (has_frames, wanted) = (!self.frames.is_empty(), self.frame_sections);
        let frames = (has_frames && wanted.for_unwinder).then(|| self.section_for(Purpose::Dwarf(EhFrame)));
        let debug_frames = (has_frames && wanted.for_debugger).then(|| {
            let section = self.section_for(Purpose::Dwarf(DebugFrame));
            (section, self.here(section))
        });
        let lines = (!self.lines.files.is_empty()).then(|| self.section_for(Purpose::Dwarf(DebugLine)));
        let layout = Layout::new(&self)?;
        let tables = [
            frames.map(|section| (section, unwind::encode(&layout))),
            debug_frames.map(|(section, start)| (section, unwind::encode_for_debugger(&layout, start))),
            lines.map(|section| (section, lines::encode(&layout))),
        ];
        let growth = layout.into_growth();
        self.lines.rows = Vec::new();
        for (section, contents) in tables.into_iter().flatten() {
            self.contents(section).append(contents, |target| target);
        }
        if let Some(section) = frames {
            self.sections[section].alignment = 8;
        }
        self.format.write(&Layout::resume(&self, growth))
    }
}

/// A section's bytes.
#[derive(Default)]
pub(crate) struct Image {
    pub bytes: Vec<u8>,
    pub size: u64,
    /// The fixups of the branches that leave the section, with their offsets.
    pub far_branches: Vec<(u64, Fixup)>,
}

impl Image {
    pub fn new(layout: &Layout, id: SectionId) -> Result<Self> {
        let section = &layout.object.sections[id];
        let contents = &section.contents;
        let mut image = Self { size: layout.size(id), ..Self::default() };
        if section.kind.ty == SectionType::Zeros {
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
        Ok(image)
    }

    fn write_stretch(&mut self, layout: &Layout, id: SectionId, kind: &StretchKind, size: usize) -> Result<()> {
        let (end, machine) = (self.bytes.len() + size, layout.object.machine);
        match *kind {
            StretchKind::Branch { condition, target, origin } => {
                let distance = layout.local_address(target, id).map(|address| address.wrapping_sub(end as u64) as i64);
                (machine.branches.write)(&mut self.bytes, condition, size, distance.unwrap_or(0));
                if distance.is_none() {
                    let fixup = Fixup { origin, ..(machine.branches.fixup)(target) };
                    self.far_branches.push((end as u64 - u64::from(fixup.size), fixup));
                }
            }
            StretchKind::Align { fill, .. }
                if layout.object.sections[id].kind.has(SectionFlags::CODE)
                    && fill.is_none_or(|fill| fill == [machine.filler; 4]) =>
            {
                (machine.write_no_ops)(&mut self.bytes, size);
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
                self.write_leb128(layout.number(**value, origin)?, is_signed, end);
            }
            StretchKind::Range(labels) => {
                let [to_start, to_end] = range_distances(labels);
                self.write_leb128(layout.number(to_start, 0)?, false, 0);
                self.write_leb128(layout.number(to_end, 0)?, false, end);
            }
            StretchKind::Text { .. } => {}
        }
        Ok(())
    }

    /// Pads the number until the bytes reach `end`.
    fn write_leb128(&mut self, number: i64, is_signed: bool, end: usize) {
        self.bytes.extend_from_slice(leb128(number, is_signed).bytes());
        while self.bytes.len() < end {
            *self.bytes.last_mut().expect("a number has a byte") |= 0x80;
            self.bytes.push(if is_signed && number < 0 { 0x7f } else { 0 });
        }
    }

    pub fn patch(&mut self, layout: &Layout, offset: u64, fixup: &Fixup, number: i64, is_relative: bool) -> Result<()> {
        let (offset, number) = match fixup.field {
            Field::InstructionCount(_) if number % 8 != 0 => {
                return Err(layout.error(fixup.origin, "the target is not the start of an instruction"));
            }
            Field::InstructionCount(skipped) => (offset + u64::from(skipped), number / 8),
            Field::Within(skipped) => (offset + u64::from(skipped), number),
            _ => (offset, number),
        };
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
