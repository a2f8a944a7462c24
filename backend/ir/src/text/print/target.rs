//! Prints a target operation as inline assembly, which LLVM can compile, with an attribute that names its row.

use super::{join, quoted, when};
use crate::text::OPERATION_ATTRIBUTE;
use crate::{Function, Op, Traits, Type, Value};
use sancc_options::operations::{Place, Rounding, Row, Slot, TargetOp};

/// All that follows the result's type. Each argument is a type and a value.
pub fn call(function: &Function, value: Value, op: TargetOp, arguments: impl Iterator<Item = String>) -> String {
    let (row, instruction) = (op.row(), &function[value]);
    let constant = |index: usize| function.constant_bits(instruction.operands[index]).unwrap_or(0) as u8;
    let (template, scratch) = Template { row, constant: &constant }.text();

    // A gather's result may not share a register with its indices.
    let start = if scratch.is_some() { "=&" } else { "=" };
    let outputs = row.results().iter().map(|slot| format!("{start}{}", constraint(slot)));
    let inputs = row.operands().iter().enumerate();
    let inputs =
        inputs.map(|(index, slot)| if row.overwritten() == Some(index) { "0".into() } else { constraint(slot) });
    let has_effects = Op::Target(op).has(Traits::OBSERVABLE);
    let others = scratch.into_iter().chain(has_effects.then_some("memory")).chain(["flags"]).map(String::from);
    let clobbers = row.clobber.into_iter().flat_map(|register| register.names()).chain(others);
    let clobbers = clobbers.map(|name| format!("~{{{name}}}"));
    format!(
        "asm{} inteldialect {}, {}({}) \"{OPERATION_ATTRIBUTE}\"=\"{}\"",
        when(has_effects || instruction.flags.contains(crate::Flags::VOLATILE), " sideeffect"),
        quoted(template.trim_end()),
        quoted(outputs.chain(inputs).chain(clobbers).collect::<Vec<_>>().join(",")),
        join(arguments),
        op.name()
    )
}

struct Template<'t> {
    row: &'t Row,
    /// The value of an operand.
    constant: &'t dyn Fn(usize) -> u8,
}

impl Template<'_> {
    /// Also the register that a gather or a scatter is given a copy of its mask in, since it destroys that.
    fn text(&self) -> (String, Option<&'static str>) {
        let row = self.row;
        let mut parts: Vec<String> = row.named().map(|number| self.operand(number)).collect();
        parts.extend(row.immediate.map(|byte| byte.to_string()));
        let (mut preamble, mut scratch) = (String::new(), None);
        let destroyed = row.position(|place| place == Place::Indices).and(row.lane_chooser());
        if let Some(index) = row.position(Place::is_write_mask) {
            let mut mask = format!("${}", self.number(index));
            if destroyed.is_some() {
                (preamble, scratch) =
                    (format!("kmovw k7, {}\n", std::mem::replace(&mut mask, "k7".into())), Some("k7"));
            }
            let zeroes = row.operands()[index].place == Place::WriteMask { zeroes: true };
            parts[0] += &format!(" {{{mask}}}{}", when(zeroes, " {z}"));
        } else if let Some(index) = destroyed {
            let copy = if row.operands()[index].kind.bits() == 128 { "xmm15" } else { "ymm15" };
            (preamble, scratch) =
                (format!("vmovaps {copy}, {}\n", std::mem::replace(&mut parts[2], copy.into())), Some("xmm15"));
        }
        let rounding =
            row.position(|place| place == Place::Rounding).and_then(|at| row.rounding_of((self.constant)(at)));
        if let Some(word) = rounding.and_then(rounding_word) {
            // It goes after the last vector.
            let is_vector = |number: usize| Type::from(row.slots()[number].kind).is_vector();
            let last = row.named().enumerate().filter(|&(_, number)| is_vector(number)).last();
            parts.insert(last.map_or(0, |(position, _)| position + 1), format!("{{{word}}}"));
        }
        // Left to itself, the assembler would take the form of AVX-512.
        let encoding = when(row.feature.contains(sancc_options::Features::AVXVNNI), "{vex} ");
        (format!("{preamble}{encoding}{} {}", row.mnemonic(), parts.join(", ")), scratch)
    }

    /// An operand's number in the statement.
    fn number(&self, index: usize) -> usize {
        self.row.results().len() + index
    }

    fn operand(&self, number: usize) -> String {
        let (row, slot) = (self.row, self.row.slots()[number]);
        let [indices, scale, high] =
            [Place::Indices, Place::Scale, Place::HighConstant].map(|wanted| row.position(|place| place == wanted));
        match (slot.place, indices.zip(scale), high) {
            (Place::Address, Some((indices, scale)), _) => {
                format!("[${number} + ${}*{}]", self.number(indices), (self.constant)(scale))
            }
            (Place::Address, ..) => format!("[${number}]"),
            (Place::Constant, _, Some(high)) => {
                ((self.constant)(high - 1) & 3 | (self.constant)(high) << 2).to_string()
            }
            _ if slot.register_bits == 0 || slot.register_bits == slot.kind.bits() => format!("${number}"),
            _ => format!("${{{number}:{}}}", ["k", "x", "t", "", "g"][usize::from(slot.register_bits / 128)]),
        }
    }
}

fn rounding_word(rounding: Rounding) -> Option<&'static str> {
    Some(match rounding {
        Rounding::Current => return None,
        Rounding::Quiet => "sae",
        Rounding::Nearest => "rn-sae",
        Rounding::Down => "rd-sae",
        Rounding::Up => "ru-sae",
        Rounding::TowardZero => "rz-sae",
    })
}

fn constraint(slot: &Slot) -> String {
    match slot.place {
        Place::In(register) => format!("{{{}}}", register.names()[0]),
        Place::Flag(condition) => format!("{{@cc{}}}", condition.suffix()),
        Place::Predicate => "k".into(),
        Place::WriteMask { .. } => "^Yk".into(),
        place if place.is_constant() => "i".into(),
        _ if Type::from(slot.kind).is_vector() => "x".into(),
        _ => "r".into(),
    }
}
