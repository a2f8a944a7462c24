//! Prints a target operation as inline assembly, which LLVM can compile, with an attribute that names its row.

use super::{join, quoted, when};
use crate::text::OPERATION_ATTRIBUTE;
use crate::{Op, Traits, Type};
use sancc_options::operations::{Place, Slot, TargetOp};

/// All that follows the result's type. Each argument is a type and a value.
pub fn call(op: TargetOp, is_volatile: bool, arguments: impl Iterator<Item = String>) -> String {
    let row = op.row();
    let slots = || row.results().iter().chain(row.operands());
    let named = slots().enumerate().filter_map(|(number, slot)| match slot.place {
        Place::First | Place::In(_) | Place::Flag(_) => None,
        Place::Address => Some(format!("[${number}]")),
        _ => Some(format!("${number}")),
    });
    let template = format!("{} {}", row.mnemonic(), join(named.chain(row.immediate.map(|byte| byte.to_string()))));

    let is_tied = row.results().iter().any(|slot| slot.place == Place::First);
    let outputs = row.results().iter().map(|slot| format!("={}", constraint(slot)));
    let inputs = row.operands().iter().enumerate();
    let inputs = inputs.map(|(index, slot)| if is_tied && index == 0 { "0".into() } else { constraint(slot) });
    let has_effects = Op::Target(op).has(Traits::OBSERVABLE);
    let clobbers = row.clobber.map(|register| register.name()).into_iter().chain(has_effects.then_some("memory"));
    let clobbers = clobbers.chain(["flags"]).map(|name| format!("~{{{name}}}"));
    format!(
        "asm{} inteldialect {}, {}({}) \"{OPERATION_ATTRIBUTE}\"=\"{}\"",
        when(has_effects || is_volatile, " sideeffect"),
        quoted(template.trim_end()),
        quoted(outputs.chain(inputs).chain(clobbers).collect::<Vec<_>>().join(",")),
        join(arguments),
        op.name()
    )
}

fn constraint(slot: &Slot) -> String {
    match slot.place {
        Place::In(register) => format!("{{{}}}", register.name()),
        Place::Flag(condition) => format!("{{@cc{}}}", condition.suffix()),
        Place::Constant | Place::Count => "i".into(),
        _ if Type::from(slot.kind).is_vector() => "x".into(),
        _ => "r".into(),
    }
}
