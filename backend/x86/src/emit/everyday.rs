//! Encodes the everyday instructions, which are nearly all that a function has.
//!
//! iced-x86 gives the same bytes, and a build with assertions checks that it does. But it takes several times as long, and
//! first builds a table of every instruction there is.

use super::forms::{Form, Layout, form_of};
use crate::encode::{Reference, add_fixup};
use crate::machine::{Anchor, Argument, Memory, Size};
use iced_x86::Code;
use sancc_mc::{Contents, Field, Modifier, Sum};

const REX: u8 = 0x40;
const RSP_FIELD: u8 = 4;
const RBP_FIELD: u8 = 5;

/// An instruction's bytes, before they join the others.
#[derive(Default)]
struct Bytes {
    all: [u8; 32],
    length: usize,
}

impl Bytes {
    #[inline(always)]
    fn push(&mut self, number: i64, size: usize) {
        self.all[self.length & 15..][..8].copy_from_slice(&number.to_le_bytes());
        self.length += size;
    }

    #[inline(always)]
    fn byte(&mut self, byte: u8) {
        self.all[self.length & 15] = byte;
        self.length += 1;
    }
}

/// The number of a register, and the REX that naming it takes besides.
#[inline(always)]
fn number_of(argument: Argument) -> Option<(u8, u8)> {
    let Argument::Register(register, size) = argument else { return None };
    let number = register.hw_enc() as u8;
    (number < 16).then_some((number, if size == Size::Byte && number >= 4 { REX } else { 0 }))
}

/// The register or the memory that an instruction names.
#[derive(Default)]
struct Operand {
    rex: u8,
    /// ModRM without its field for a register.
    mode: u8,
    scale_and_index: Option<u8>,
    displacement_size: usize,
}

#[inline(always)]
fn memory_operand(memory: &Memory) -> Option<Operand> {
    let quad = |argument: Argument| match argument {
        Argument::Register(register, Size::Quad) => Some(Some(register.hw_enc() as u8)),
        Argument::None => Some(None),
        _ => None,
    };
    let (mut base, mut index) = (quad(memory.base)?, quad(memory.index)?);
    match memory.anchor {
        _ if memory.is_thread_local => return None,
        Anchor::Target(_, Modifier::None | Modifier::GotPcRelative) if base.or(index).is_none() => {
            return Some(Operand { mode: RBP_FIELD, displacement_size: 4, ..Operand::default() });
        }
        Anchor::None => {}
        _ => return None,
    }
    // These two bases need a displacement even when it is zero.
    if base.is_some_and(|base| base & 7 == RBP_FIELD) && index.is_some() && memory.scale == 1 {
        (base, index) = (index, base);
    }
    let indexed =
        |base: u8| Some((memory.scale.trailing_zeros() as u8) << 6 | (index.unwrap_or(RSP_FIELD) & 7) << 3 | base & 7);
    let rex = index.map_or(0, |index| index >> 3 << 1);
    let Some(base) = base else {
        return index.map(|_| Operand {
            rex,
            mode: RSP_FIELD,
            scale_and_index: indexed(RBP_FIELD),
            displacement_size: 4,
        });
    };
    let (mode, displacement_size) = match memory.displacement {
        0 if base & 7 != RBP_FIELD => (0, 0),
        -128..128 => (0x40, 1),
        _ => (0x80, 4),
    };
    let has_second_byte = index.is_some() || base & 7 == RSP_FIELD;
    let (field, scale_and_index) = if has_second_byte { (RSP_FIELD, indexed(base)) } else { (base & 7, None) };
    Some(Operand { rex: rex | base >> 3, mode: mode | field, scale_and_index, displacement_size })
}

/// Adds nothing, and gives nothing, if the instruction is not an everyday one. `memory` must not be anchored in the frame.
#[inline]
pub fn encode(
    out: &mut Contents,
    code: Code,
    arguments: &[Argument; 3],
    memory: &Memory,
    immediate: i64,
) -> Option<()> {
    let Form { layout, is_escaped, mut opcode, operand_size, immediate_size } = form_of(code);
    let mut rex = if operand_size == 8 { REX | 8 } else { 0 };
    let fields = match layout {
        Layout::Unknown => return None,
        Layout::Implied => None,
        Layout::InOpcode => {
            let (number, _) = number_of(arguments[0])?;
            (opcode, rex) = (opcode | number & 7, rex | number >> 3);
            None
        }
        Layout::RegisterFirst => Some((number_of(arguments[0])?, arguments[1])),
        Layout::RegisterSecond => Some((number_of(arguments[1])?, arguments[0])),
        Layout::Extended(bits) => Some(((bits, 0), arguments[0])),
    };
    let (mut operand, mut is_relative) = (Operand::default(), false);
    if let Some(((register, for_byte), other)) = fields {
        if matches!(other, Argument::Memory) {
            (operand, is_relative) = (memory_operand(memory)?, matches!(memory.anchor, Anchor::Target(..)));
        } else {
            let (number, for_byte) = number_of(other)?;
            (operand.rex, operand.mode) = (for_byte | number >> 3, 0xc0 | number & 7);
        }
        rex |= operand.rex | for_byte | register >> 3 << 2;
        operand.mode |= (register & 7) << 3;
    }

    let mut bytes = Bytes::default();
    bytes.push(0x66, usize::from(operand_size == 2));
    bytes.push((REX | rex).into(), usize::from(rex != 0));
    bytes.push(0x0f, usize::from(is_escaped));
    bytes.byte(opcode);
    bytes.push(operand.mode.into(), usize::from(fields.is_some()));
    bytes.push(operand.scale_and_index.unwrap_or(0).into(), usize::from(operand.scale_and_index.is_some()));
    let displacement_offset = bytes.length;
    bytes.push(memory.displacement.into(), operand.displacement_size);
    bytes.push(immediate, immediate_size.into());
    // A copy of a fixed size needs no call.
    let end = out.bytes.len() + bytes.length;
    out.bytes.extend_from_slice(&bytes.all[..16]);
    out.bytes.truncate(end);

    if let (true, Anchor::Target(target, modifier)) = (is_relative, memory.anchor) {
        let reference = Reference { value: Sum::of(target, memory.displacement.into()), modifier };
        add_fixup(
            out,
            bytes.length,
            (displacement_offset, 4),
            crate::encode::relative_field(code, bytes.length, modifier),
            reference,
            0,
        );
    }
    Some(())
}

/// A call or a jump to a symbol.
pub fn encode_transfer(out: &mut Contents, code: Code, reference: Reference) {
    out.bytes.extend_from_slice(&[if code == Code::Call_rel32_64 { 0xe8 } else { 0xe9 }, 0, 0, 0, 0]);
    add_fixup(out, 5, (1, 4), Field::Relative, reference, 0);
}
