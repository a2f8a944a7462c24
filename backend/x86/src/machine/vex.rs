//! The VEX and EVEX twins of SSE's instructions.
//!
//! Selection names SSE's codes at every width. With AVX on, each becomes its twin as it is emitted, so no step can mix the
//! two encodings.

use super::{Argument, Instruction, Kind, Size};
use iced_x86::{Code, EncodingKind};
use sancc_options::operations::forms::{Class, Form, FormOperand};
use std::sync::{LazyLock, OnceLock};

/// A code, and how many more operands it has.
type Twin = Option<(Code, u8)>;

fn twin(code: Code, size: Size, has_memory: bool) -> Twin {
    static KNOWN: LazyLock<Vec<OnceLock<[[Twin; 2]; 3]>>> =
        LazyLock::new(|| Code::values().map(|_| OnceLock::new()).collect());
    let all = KNOWN[code as usize]
        .get_or_init(|| [128, 256, 512].map(|bits| [false, true].map(|has_memory| find(code, bits, has_memory))));
    all[size as usize - Size::Vector as usize][usize::from(has_memory)]
}

fn find(code: Code, bits: u16, has_memory: bool) -> Twin {
    let old = Form::of(code).filter(|_| code.encoding() == EncodingKind::Legacy)?;
    let name = format!("v{:?}", code.mnemonic()).to_ascii_lowercase();
    // AVX-512F has these only for integers, and with a size of lane that matters only to a mask.
    let name = match name.as_str() {
        "vpand" | "vandps" if bits == 512 => "vpandd",
        "vpandn" if bits == 512 => "vpandnd",
        "vpor" | "vorps" if bits == 512 => "vpord",
        "vpxor" | "vxorps" if bits == 512 => "vpxord",
        name => name,
    };
    let suits = |(old, new): (&FormOperand, &FormOperand)| match has_memory && old.memory_bits != 0 {
        true => new.memory_bits == old.memory_bits || (bits > 128 && new.memory_bits == bits),
        false => new.class == old.class && (old.class != Class::General || new.bits == old.bits),
    };
    // The result may have become an operand of its own, and so may the `xmm0` of a blend.
    let fits = |new: &Form, added: usize| {
        new.operands.len() == old.operands.len() + added
            && old.operands.iter().zip(&new.operands[added.min(1)..]).all(suits)
            && new.width().is_none_or(|width| width == bits)
            && (new.code.encoding() == EncodingKind::VEX || bits == 512)
    };
    (0..3).find_map(|added| Form::all_named(name).find(|new| fits(new, added)).map(|new| (new.code, added as u8)))
}

/// How many more operands the code's twin has.
pub fn added_operands(code: Code) -> u8 {
    twin(code, Size::Vector, false).map_or(0, |(_, added)| added)
}

/// Nothing if the instruction stays as it is.
pub fn converted(old: &Instruction) -> Option<Instruction> {
    let size_of = |argument: &Argument| if let Argument::Register(_, size) = *argument { Some(size) } else { None };
    let size = old.arguments.iter().filter_map(size_of).filter(|size| size.is_vector()).max().unwrap_or(Size::Vector);
    let (code, added) = twin(old.code, size, old.arguments.contains(&Argument::Memory))?;
    let [first, second, third] = old.arguments;
    Some(match old.kind {
        // Selection has given it the operands of the twin.
        Kind::Extended(_) => Instruction { code, ..*old },
        _ if added == 0 => Instruction { code, ..*old },
        _ => {
            let kind = Kind::Extended(super::Extension { fourth: third, ..super::Extension::NONE });
            Instruction { kind, code, arguments: [first, first, second], ..*old }
        }
    })
}
