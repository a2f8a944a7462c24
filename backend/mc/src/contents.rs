//! What a section holds before it is laid out.

use crate::{Label, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Symbol(SymbolId),
    Label(Label),
}

/// A point in some contents: so many stretches and so many fixed bytes come before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub stretches: u32,
    pub offset: u32,
}

/// `plus - minus + addend`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    pub plus: Option<Target>,
    pub minus: Option<Target>,
    pub addend: i64,
}

impl Sum {
    pub fn number(addend: i64) -> Self {
        Self { plus: None, minus: None, addend }
    }

    pub fn of(target: Target, addend: i64) -> Self {
        Self { plus: Some(target), minus: None, addend }
    }

    pub fn label(label: Label) -> Self {
        Self::of(Target::Label(label), 0)
    }

    pub fn distance(from: Label, to: Label) -> Self {
        Self { plus: Some(Target::Label(to)), minus: Some(Target::Label(from)), addend: 0 }
    }

    pub fn as_number(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.addend)
    }
}

/// The `@suffix` of a reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Modifier {
    #[default]
    None,
    Plt,
    GotPcRelative,
    Got,
    GotOffset,
    PltOffset,
    TlsGeneralDynamic,
    TlsLocalDynamic,
    TlsModuleOffset,
    TlsGotOffset,
    TlsOffset,
    TlsDescriptor,
    /// It marks the call of a descriptor's function, and fills no bytes.
    TlsDescriptorCall,
    /// The place that holds the address of a Mach-O thread-local variable's descriptor.
    TlsVariablePointer,
    Size,
}

impl Modifier {
    const SUFFIXES: [(Self, &'static str); 14] = [
        (Self::Plt, "@PLT"),
        (Self::GotPcRelative, "@GOTPCREL"),
        (Self::Got, "@GOT"),
        (Self::GotOffset, "@GOTOFF"),
        (Self::PltOffset, "@PLTOFF"),
        (Self::TlsGeneralDynamic, "@TLSGD"),
        (Self::TlsLocalDynamic, "@TLSLD"),
        (Self::TlsModuleOffset, "@DTPOFF"),
        (Self::TlsGotOffset, "@GOTTPOFF"),
        (Self::TlsOffset, "@TPOFF"),
        (Self::TlsDescriptor, "@TLSDESC"),
        (Self::TlsDescriptorCall, "@TLSCALL"),
        (Self::TlsVariablePointer, "@TLVP"),
        (Self::Size, "@SIZE"),
    ];

    pub fn suffix(self) -> &'static str {
        Self::SUFFIXES.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::SUFFIXES.iter().find(|entry| entry.1[1..].eq_ignore_ascii_case(name)).map(|entry| entry.0)
    }

    pub fn is_thread_local(self) -> bool {
        use Modifier::*;
        matches!(self, TlsGeneralDynamic | TlsLocalDynamic | TlsModuleOffset | TlsGotOffset | TlsOffset)
            || matches!(self, TlsDescriptor | TlsDescriptorCall)
    }
}

/// How the processor reads a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Absolute,
    SignExtended,
    /// Relative to the field's own address.
    Relative,
    /// As `Relative`, in an instruction that the linker may rewrite to bypass the GOT.
    Relaxable,
    RelaxableWithRex,
    /// It lies so many bytes into the instruction at the fixup's position, which is where a relocation points.
    Within(u8),
    /// As `Within`, but relative to the instruction, and counted in instructions of eight bytes.
    InstructionCount(u8),
}

impl Field {
    pub fn is_relative(self) -> bool {
        !matches!(self, Self::Absolute | Self::SignExtended | Self::Within(_))
    }
}

/// Bytes whose value is known only after layout, or only to the linker.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    pub position: Position,
    pub size: u8,
    pub field: Field,
    pub modifier: Modifier,
    pub value: Sum,
    /// Tells the maker of the fixup which of its inputs an error is about.
    pub origin: u32,
}

#[derive(Clone, Debug)]
pub enum StretchKind {
    /// A jump, with the machine's number for its condition if it has one.
    Branch {
        condition: Option<u8>,
        target: Target,
        origin: u32,
    },
    /// Without a `fill`, code is padded with no-ops and data with zeros. Padding of more than `limit` is left out.
    Align {
        log2: u8,
        fill: Option<[u8; 4]>,
        limit: u32,
    },
    Fill {
        count: u64,
        byte: u8,
    },
    /// A fill whose count is the value of a symbol. A negative count is an error if `is_exact`, and else means none.
    Space {
        count: SymbolId,
        byte: u8,
        is_exact: bool,
        origin: u32,
    },
    Leb128 {
        value: Box<Sum>,
        is_signed: bool,
        origin: u32,
    },
    /// The distances from the first label to each of the others, as unsigned LEB128 numbers. DWARF's lists have very many.
    /// The labels are always the object's, so they are never renamed.
    Range([Label; 3]),
    /// A line of assembly text, in which a NUL stands for the target's name. Only in contents meant for printing.
    Text {
        line: Box<str>,
        target: Option<Target>,
    },
}

/// The numbers of a `StretchKind::Range`.
#[inline]
pub(crate) fn range_distances([base, start, end]: [Label; 3]) -> [Sum; 2] {
    [Sum::distance(base, start), Sum::distance(base, end)]
}

#[derive(Clone, Debug)]
pub struct Stretch {
    /// How many fixed bytes precede it.
    pub offset: u32,
    pub kind: StretchKind,
}

#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub bytes: Vec<u8>,
    pub stretches: Vec<Stretch>,
    pub fixups: Vec<Fixup>,
}

impl Contents {
    #[inline]
    pub fn position(&self) -> Position {
        Position { stretches: self.stretches.len() as u32, offset: self.bytes.len() as u32 }
    }

    #[inline]
    pub fn stretch(&mut self, kind: StretchKind) {
        self.stretches.push(Stretch { offset: self.bytes.len() as u32, kind });
    }

    /// Tells the linker that the next instruction calls the function in this variable's TLS descriptor.
    pub fn mark_descriptor_call(&mut self, value: Sum, origin: u32) {
        let (position, modifier) = (self.position(), Modifier::TlsDescriptorCall);
        self.fixups.push(Fixup { position, size: 0, field: Field::Absolute, modifier, value, origin });
    }

    pub fn fill(&mut self, count: u64, byte: u8) {
        if count > 0 {
            self.stretch(StretchKind::Fill { count, byte });
        }
    }

    pub fn text(&mut self, line: impl Into<Box<str>>, target: Option<Target>) {
        self.stretch(StretchKind::Text { line: line.into(), target });
    }

    /// Appends the low `size` bytes of a number.
    #[inline]
    pub fn number(&mut self, number: u64, size: u8) {
        self.bytes.extend_from_slice(&number.to_le_bytes()[..size.into()]);
    }

    pub fn string(&mut self, string: impl AsRef<[u8]>) {
        self.bytes.extend_from_slice(string.as_ref());
        self.bytes.push(0);
    }

    #[inline]
    pub fn unsigned_leb128(&mut self, number: u64) {
        match number {
            0..0x80 => self.bytes.push(number as u8),
            _ => self.bytes.extend_from_slice(gimli::leb128::write::Leb128::unsigned(number).bytes()),
        }
    }

    pub fn signed_leb128(&mut self, number: i64) {
        self.bytes.extend_from_slice(gimli::leb128::write::Leb128::signed(number).bytes());
    }

    pub fn value(&mut self, value: Sum, size: u8) {
        self.modified_value(value, size, Modifier::None, 0);
    }

    pub fn modified_value(&mut self, value: Sum, size: u8, modifier: Modifier, origin: u32) {
        self.fixups.push(Fixup { position: self.position(), size, field: Field::Absolute, modifier, value, origin });
        self.number(0, size);
    }

    /// Appends other contents, with their targets renamed.
    pub fn append(&mut self, other: Self, rename: impl Fn(Target) -> Target) {
        let start = self.position();
        let rename_sum = |sum: Sum| Sum { plus: sum.plus.map(&rename), minus: sum.minus.map(&rename), ..sum };
        self.bytes.extend_from_slice(&other.bytes);
        self.stretches.extend(other.stretches.into_iter().map(|mut stretch| {
            stretch.offset += start.offset;
            match &mut stretch.kind {
                StretchKind::Branch { target, .. } | StretchKind::Text { target: Some(target), .. } => {
                    *target = rename(*target);
                }
                StretchKind::Leb128 { value, .. } => **value = rename_sum(**value),
                _ => {}
            }
            stretch
        }));
        self.fixups.extend(other.fixups.into_iter().map(|fixup| Fixup {
            position: fixup.position.after(start),
            value: rename_sum(fixup.value),
            ..fixup
        }));
    }
}

impl Position {
    /// Where this position ends up when its contents are appended at `start`.
    pub fn after(self, start: Self) -> Self {
        Self { stretches: self.stretches + start.stretches, offset: self.offset + start.offset }
    }
}
