//! The forms of the VEX and EVEX instructions, read from the names of iced-x86's codes.
//!
//! iced-x86's table of operand kinds says the same, but takes milliseconds to build. A test compares the two.

use crate::Features;
use iced_x86::{Code, CpuidFeature, EncodingKind, Mnemonic};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Vector,
    General,
    Predicate,
    /// Only memory.
    Memory,
    /// Memory at a vector of indices.
    Indexed,
    Immediate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormOperand {
    pub class: Class,
    /// Of the register, or of the indices.
    pub bits: u16,
    /// Of the memory that may stand in the register's place, or zero.
    pub memory_bits: u16,
}

#[derive(Clone, Debug)]
pub struct Form {
    pub code: Code,
    pub operands: Vec<FormOperand>,
    pub takes_mask: bool,
    pub may_zero: bool,
    pub sets_rounding: bool,
    pub suppresses_exceptions: bool,
}

impl Form {
    /// Nothing if the instruction has an operand of some other class.
    pub fn of(code: Code) -> Option<Self> {
        let name = format!("{code:?}");
        let words = name.split('_').skip(if code.encoding() == EncodingKind::Legacy { 1 } else { 2 });
        let has = |word: &str| words.clone().any(|each| each == word);
        let operands = words.clone().filter(|word| !matches!(*word, "k1" | "k1z" | "er" | "sae")).map(operand);
        Some(Self {
            code,
            operands: operands.collect::<Option<_>>()?,
            takes_mask: has("k1") || has("k1z"),
            may_zero: has("k1z"),
            sets_rounding: has("er"),
            suppresses_exceptions: has("sae"),
        })
    }

    /// The forms of a mnemonic in lower case, the VEX ones first.
    pub fn all_named(mnemonic: &str) -> impl Iterator<Item = Self> + use<> {
        static CODES: LazyLock<FxHashMap<String, Vec<Code>>> = LazyLock::new(|| {
            let mut groups: FxHashMap<Mnemonic, Vec<Code>> = FxHashMap::default();
            for encoding in [EncodingKind::VEX, EncodingKind::EVEX] {
                for code in Code::values().filter(|code| code.encoding() == encoding) {
                    groups.entry(code.mnemonic()).or_default().push(code);
                }
            }
            groups.into_iter().map(|(mnemonic, codes)| (format!("{mnemonic:?}").to_ascii_lowercase(), codes)).collect()
        });
        CODES.get(mnemonic).into_iter().flatten().filter_map(|&code| Self::of(code))
    }

    /// The bits of its widest vector.
    pub fn width(&self) -> Option<u16> {
        let vectors = self.operands.iter().filter(|each| matches!(each.class, Class::Vector | Class::Indexed));
        vectors.map(|each| each.bits).max()
    }

    /// Nothing if it needs an extension that sancc lacks.
    pub fn features(&self) -> Option<Features> {
        let known = |feature: &CpuidFeature| Features::from_name(&format!("{feature:?}").replace('_', ""));
        self.code.cpuid_features().iter().map(known).collect()
    }
}

fn operand(word: &str) -> Option<FormOperand> {
    let number = |text: &str| text.split('b').next()?.parse::<u16>().ok();
    let vector_bits = |letter: &str| ["x", "y", "z"].iter().position(|each| *each == letter).map(|step| 128 << step);
    let (class, bits, memory_bits) = if word == "imm8" {
        (Class::Immediate, 8, 0)
    } else if word == "kr" {
        (Class::Predicate, 64, 0)
    } else if let Some(rest) = word.strip_prefix("vm") {
        (Class::Indexed, vector_bits(rest.get(2..)?)?, 0)
    } else if word.get(1..3) == Some("mm") && !word.starts_with('m') {
        (Class::Vector, vector_bits(&word[..1])?, word[3..].strip_prefix('m').map_or(Some(0), number)?)
    } else if let Some(rest) = word.strip_prefix("rm") {
        (Class::General, number(rest)?, number(rest)?)
    } else if let Some(rest) = word.strip_prefix('r') {
        let (register, memory) = rest.split_once('m').unwrap_or((rest, "0"));
        (Class::General, number(register)?, number(memory)?)
    } else {
        (Class::Memory, 0, number(word.strip_prefix('m')?)?)
    };
    Some(FormOperand { class, bits, memory_bits })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_say_what_the_table_of_operands_does() {
        let is_vex = |code: &Code| matches!(code.encoding(), EncodingKind::VEX | EncodingKind::EVEX);
        let forms: Vec<Form> = Code::values().filter(is_vex).filter_map(Form::of).collect();
        assert!(forms.len() > 2500);
        for form in forms.iter().filter(|form| form.features().is_some() && form.width().is_some()) {
            let (code, facts) = (form.code, form.code.op_code());
            if code.mnemonic() == Mnemonic::Vmaskmovdqu {
                continue;
            }
            assert_eq!(form.operands.len(), facts.op_kinds().len(), "{code:?}");
            assert_eq!(form.takes_mask, facts.can_use_op_mask_register(), "{code:?}");
            assert_eq!(form.may_zero, facts.can_use_zeroing_masking(), "{code:?}");
            assert_eq!(form.suppresses_exceptions, facts.can_suppress_all_exceptions(), "{code:?}");
            assert!(form.sets_rounding || !facts.can_use_rounding_control(), "{code:?}");
            for (operand, kind) in form.operands.iter().zip(facts.op_kinds()) {
                let kind = format!("{kind:?}");
                let start = match (operand.class, operand.bits) {
                    (Class::Vector, bits) => format!("{}mm", ["x", "y", "z"][usize::from(bits / 256)]),
                    (Class::General, bits) => format!("r{bits}"),
                    (Class::Predicate, _) => "k_".into(),
                    (Class::Memory, _) => "mem".into(),
                    (Class::Indexed, _) => "mem_vsib".into(),
                    (Class::Immediate, _) => "imm8".into(),
                };
                assert!(kind.starts_with(&start), "{code:?} has {kind}");
                assert_eq!(kind.ends_with("_or_mem"), operand.bits != 0 && operand.memory_bits != 0, "{code:?}");
            }
        }
    }
}
