//! Encodes an iced-x86 instruction into contents, with fixups for its symbolic fields, or prints it.

use crate::assemble::is_avx512_by_default;
use iced_x86::{
    Code, ConstantOffsets, Encoder, Formatter, FormatterOutput, FormatterTextKind, GasFormatter, Instruction,
    NumberKind, OpKind, Register,
};
pub use sancc_codegen::assemble::Reference;
use sancc_mc::{Contents, Field, Fixup, Modifier, Position};
use sancc_support::Result;

pub struct Encoding {
    bits: u32,
    /// Made on first use, since the first one builds a table of every instruction.
    encoder: Option<Encoder>,
}

impl Encoding {
    pub fn new() -> Self {
        Self::for_bits(64)
    }

    pub fn for_bits(bits: u32) -> Self {
        Self { bits, encoder: None }
    }

    pub fn is_32_bit(&self) -> bool {
        self.bits == 32
    }

    /// A displacement from the instruction pointer, and a branch target, count from the instruction's start.
    #[inline]
    pub fn encode(&mut self, out: &mut Contents, instruction: &Instruction) -> Result<usize> {
        let encoder = self.encoder.get_or_insert_with(|| Encoder::new(self.bits));
        encoder.set_buffer(std::mem::take(&mut out.bytes));
        let length = encoder.encode(instruction, 0);
        out.bytes = encoder.take_buffer();
        length.map_err(|error| error.to_string().into())
    }

    fn last_offsets(&self) -> ConstantOffsets {
        self.encoder.as_ref().expect("an instruction was just encoded").get_constant_offsets()
    }

    /// Adds the fixup for the displacement of the instruction just encoded, which was `length` bytes long.
    pub fn refer_in_displacement(
        &self,
        out: &mut Contents,
        instruction: &Instruction,
        length: usize,
        reference: Reference,
        origin: u32,
    ) {
        let offsets = self.last_offsets();
        let field = match instruction.memory_base() {
            Register::RIP => relative_field(instruction.code(), length, reference.modifier),
            Register::EIP => Field::Relative,
            base if self.is_32_bit() || base.is_gpr32() || instruction.memory_index().is_gpr32() => Field::Absolute,
            _ => Field::SignExtended,
        };
        add_fixup(out, length, (offsets.displacement_offset(), offsets.displacement_size()), field, reference, origin);
    }

    /// As `refer_in_displacement`, for the immediate or the branch target.
    pub fn refer_in_immediate(
        &self,
        out: &mut Contents,
        instruction: &Instruction,
        length: usize,
        reference: Reference,
        origin: u32,
    ) {
        let offsets = self.last_offsets();
        let field_of = |kind: OpKind| match kind {
            OpKind::NearBranch64 | OpKind::NearBranch32 => Some(Field::Relative),
            OpKind::Immediate8to16 | OpKind::Immediate8to32 | OpKind::Immediate8to64 | OpKind::Immediate32to64 => {
                Some(Field::SignExtended)
            }
            _ => None,
        };
        let field = instruction.op_kinds().find_map(field_of).unwrap_or(Field::Absolute);
        add_fixup(out, length, (offsets.immediate_offset(), offsets.immediate_size()), field, reference, origin);
    }
}

/// For a displacement from the instruction pointer.
pub fn relative_field(code: Code, length: usize, modifier: Modifier) -> Field {
    match (code, modifier) {
        (Code::Mov_r64_rm64, Modifier::GotPcRelative) => Field::RelaxableWithRex,
        (Code::Call_rm64 | Code::Jmp_rm64, Modifier::GotPcRelative) if length == 6 => Field::Relaxable,
        _ => Field::Relative,
    }
}

/// For the field at this offset and of this size, in the instruction of this length that was just encoded.
pub fn add_fixup(
    out: &mut Contents,
    length: usize,
    (offset, size): (usize, usize),
    field: Field,
    reference: Reference,
    origin: u32,
) {
    let Reference { mut value, modifier } = reference;
    let start = out.bytes.len() - length + offset;
    out.bytes[start..start + size].fill(0);
    if !matches!(field, Field::Absolute | Field::SignExtended) {
        value.addend = value.addend.wrapping_sub((length - offset) as i64);
    }
    let position = Position { offset: start as u32, ..out.position() };
    out.fixups.push(Fixup { position, size: size as u8, field, modifier, value, origin });
}

pub struct Printing {
    formatter: GasFormatter,
}

/// Collects text, with a stand-in for the first number of a memory operand or a branch target.
struct Line {
    text: String,
    stand_in: Option<String>,
}

impl FormatterOutput for Line {
    fn write(&mut self, text: &str, _: FormatterTextKind) {
        self.text.push_str(text);
    }

    fn write_number(
        &mut self,
        instruction: &Instruction,
        _: u32,
        operand: Option<u32>,
        text: &str,
        _: u64,
        _: NumberKind,
        _: FormatterTextKind,
    ) {
        let is_address =
            operand.is_some_and(|index| matches!(instruction.op_kind(index), OpKind::Memory | OpKind::NearBranch64));
        self.text.push_str(self.stand_in.take_if(|_| is_address).as_deref().unwrap_or(text));
    }
}

impl Printing {
    pub fn new() -> Self {
        let mut formatter = GasFormatter::new();
        let options = formatter.options_mut();
        options.set_number_base(iced_x86::NumberBase::Decimal);
        options.set_signed_immediate_operands(true);
        options.set_rip_relative_addresses(true);
        options.set_space_after_operand_separator(true);
        options.set_first_operand_char_index(8);
        options.set_tab_size(8);
        options.set_gas_show_mnemonic_size_suffix(true);
        // GNU as lacks some, such as `vpcmpfalsew`.
        options.set_use_pseudo_ops(false);
        Self { formatter }
    }

    pub fn print(&mut self, out: &mut Contents, mut instruction: Instruction, reference: Option<Reference>) {
        let stand_in = reference.map(|Reference { value, modifier }| {
            // Some number must be there to be replaced.
            instruction.set_memory_displacement64(1);
            let offset = if value.addend == 0 { String::new() } else { format!("{:+}", value.addend) };
            format!("\0{}{offset}", modifier.suffix())
        });
        let mut line = Line { text: String::new(), stand_in };
        self.formatter.format(&instruction, &mut line);
        if instruction.encoding() == iced_x86::EncodingKind::VEX && is_avx512_by_default(&line.text) {
            line.text.insert_str(0, "{vex} ");
        }
        out.text(line.text, reference.and_then(|reference| reference.value.plus));
    }
}
