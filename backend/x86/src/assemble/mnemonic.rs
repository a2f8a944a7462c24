//! What an AT&T mnemonic may mean in iced-x86's tables, which go by Intel's names and spell every operand.

use super::operand::{Operand, Operands};
use crate::machine::Condition;
use iced_x86::{Code, CpuidFeature, Mnemonic, Register};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

static CODES: LazyLock<FxHashMap<String, Vec<Code>>> = LazyLock::new(|| {
    let mut by_mnemonic: FxHashMap<Mnemonic, Vec<Code>> = FxHashMap::default();
    // Knights Corner has encodings of its own for `lzcnt` and others, which no other processor runs.
    let is_general = |code: &Code| !code.cpuid_features().contains(&CpuidFeature::KNC);
    for code in Code::values().filter(|code| code.op_code().is_instruction()).filter(is_general) {
        by_mnemonic.entry(code.mnemonic()).or_default().push(code);
    }
    by_mnemonic.into_iter().map(|(mnemonic, codes)| (format!("{mnemonic:?}").to_ascii_lowercase(), codes)).collect()
});

#[rustfmt::skip]
const ALIASES: [(&str, &str); 42] = [
    ("cbtw", "cbw"), ("cwtl", "cwde"), ("cltq", "cdqe"), ("cwtd", "cwd"), ("cltd", "cdq"), ("cqto", "cqo"),
    ("sal", "shl"), ("movabs", "mov"), ("movsl", "movsd"), ("stosl", "stosd"), ("lodsl", "lodsd"), ("scasl", "scasd"),
    ("cmpsl", "cmpsd"), ("insl", "insd"), ("outsl", "outsd"), ("pushf", "pushfq"), ("popf", "popfq"),
    ("pushfw", "pushf"), ("popfw", "popf"), ("lret", "retf"), ("iret", "iretd"), ("iretl", "iretd"), ("iretw", "iret"),
    ("ud2a", "ud2"), ("fwait", "wait"), ("xlat", "xlatb"), ("loopz", "loope"), ("loopnz", "loopne"), ("lcall", "call"),
    ("ljmp", "jmp"), ("fcompi", "fcomip"), ("fucompi", "fucomip"), ("fcmovae", "fcmovnb"), ("fcmova", "fcmovnbe"),
    ("fcmovna", "fcmovbe"), ("fcmovnae", "fcmovb"), ("fldcww", "fldcw"), ("fstcww", "fstcw"), ("fnstcww", "fnstcw"),
    ("fstsww", "fstsw"), ("fnstsww", "fnstsw"), ("ud2b", "ud1"),
];

/// The names that stand for the immediate of a float comparison, in its order.
#[rustfmt::skip]
const FLOAT_PREDICATES: [&str; 32] = [
    "eq eq_oq", "lt lt_os", "le le_os", "unord unord_q", "neq neq_uq", "nlt nlt_us", "nle nle_us", "ord ord_q",
    "eq_uq", "nge nge_us", "ngt ngt_us", "false false_oq", "neq_oq", "ge ge_os", "gt gt_os", "true true_uq",
    "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
];
const INTEGER_PREDICATES: [&str; 8] = ["eq", "lt", "le", "false", "neq", "nlt", "nle", "true"];

/// One way to read a mnemonic.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub codes: &'static [Code],
    /// The size in bytes that a suffix gives the operation.
    pub size: Option<usize>,
    /// The size of the source, where the suffix gives that apart.
    pub source_size: Option<usize>,
    /// A last operand that is part of the name.
    pub immediate: Option<i64>,
}

fn look_up(name: &str) -> Option<Reading> {
    let mut name = ALIASES.iter().find(|alias| alias.0 == name).map_or(name, |alias| alias.1).to_owned();
    for family in ["set", "cmov"] {
        if let Some(condition) = name.strip_prefix(family).and_then(Condition::named) {
            name = format!("{family}{}", &format!("{:?}", condition.set().mnemonic())["Set".len()..]);
        }
    }
    if let Some(condition) = name.strip_prefix("cmp").and_then(|rest| Condition::named(rest.strip_suffix("xadd")?)) {
        let spelling = "o no b nb z nz be nbe s ns p np l nl le nle".split(' ').nth(condition as usize)?;
        name = format!("cmp{spelling}xadd");
    }
    CODES.get(&name).map(|codes| Reading { codes, ..Reading::default() })
}

/// The name of what a mnemonic means in 32-bit code, where that differs.
pub fn name_in_32_bits(name: &str) -> Option<&'static str> {
    Some(match name {
        "pushf" | "pushfl" => "pushfd",
        "popf" | "popfl" => "popfd",
        "pusha" | "pushal" => "pushad",
        "popa" | "popal" => "popad",
        _ => return None,
    })
}

fn integer_size(letter: &str) -> Option<usize> {
    ["b", "w", "l", "q"].iter().position(|known| *known == letter).map(|index| 1 << index)
}

/// A mnemonic that has its immediate in its name.
fn with_predicate(name: &str) -> Option<Reading> {
    let (prefix, rest) = ["cmp", "vcmp", "vpcmp", "vpcom", "pclmul", "vpclmul"]
        .iter()
        .find_map(|prefix| Some((*prefix, name.strip_prefix(prefix)?)))?;
    let (plain, number) = if prefix.ends_with("clmul") {
        let halves = ["lqlqdq", "hqlqdq", "lqhqdq", "hqhqdq"].iter().position(|known| *known == rest)?;
        (format!("{prefix}qdq"), [0x00, 0x01, 0x10, 0x11][halves])
    } else {
        let predicates = match prefix {
            "vpcmp" => &INTEGER_PREDICATES[..],
            "vpcom" => &["lt", "le", "gt", "ge", "eq", "neq", "false", "true"],
            "cmp" => &FLOAT_PREDICATES[..8],
            _ => &FLOAT_PREDICATES[..],
        };
        let is_signed_integer = prefix.starts_with("vp") && !rest[..rest.len().checked_sub(1)?].ends_with('u');
        let (predicate, suffix) = rest.split_at(rest.len().checked_sub(if is_signed_integer { 1 } else { 2 })?);
        (
            format!("{prefix}{suffix}"),
            predicates.iter().position(|names| names.split(' ').any(|known| known == predicate))?,
        )
    };
    Some(Reading { immediate: Some(number as i64), ..look_up(&plain)? })
}

/// The readings of an ASCII mnemonic, the likeliest first.
pub fn readings(name: &str) -> impl Iterator<Item = Reading> {
    let (stem, last) = name.split_at(name.len().saturating_sub(1));
    let sized = |stem: &str, size: Option<usize>| Some(Reading { size: Some(size?), ..look_up(stem)? });
    let attempt = move |number: u32| match number {
        // These have a form of their own for 64 bits, though no operand shows it.
        0 => look_up(name).or_else(|| look_up(&format!("{stem}64")).filter(|_| last == "q")),
        1 if name.starts_with("fi") && name.ends_with("ll") && name != "fimull" => {
            sized(&stem[..stem.len() - 1], Some(8))
        }
        1 if stem.ends_with("env") => sized(stem, [("s", 14), ("l", 28)].iter().find(|it| it.0 == last).map(|it| it.1)),
        1 if ["fsave", "fnsave", "frstor"].contains(&stem) => {
            sized(stem, [("s", 94), ("l", 108)].iter().find(|it| it.0 == last).map(|it| it.1))
        }
        1 if name.starts_with('f') => {
            let sizes =
                if name.starts_with("fi") { [("s", 2), ("l", 4), ("q", 8)] } else { [("s", 4), ("l", 8), ("t", 10)] };
            sized(stem, sizes.iter().find(|entry| entry.0 == last).map(|entry| entry.1))
        }
        1 => sized(stem, integer_size(last)),
        2 => {
            let (family, sizes) = name.split_at_checked(4).filter(|parts| matches!(parts.0, "movs" | "movz"))?;
            let (from, to) = sizes.strip_prefix('x').unwrap_or(sizes).split_at_checked(1)?;
            let plain = if (family, from) == ("movs", "l") { "movsxd".to_owned() } else { format!("{family}x") };
            let size = if to.is_empty() { None } else { Some(integer_size(to)?) };
            Some(Reading { size, source_size: Some(integer_size(from)?), ..look_up(&plain)? })
        }
        3 => ["x", "y", "z"].iter().position(|known| *known == last).and_then(|index| sized(stem, Some(16 << index))),
        4 if matches!(name, "movd" | "vmovd") => look_up(&format!("{stem}q")),
        4 if name == "movsx" => look_up("movsxd"),
        _ => with_predicate(name),
    };
    (0..5).filter_map(attempt)
}

/// AT&T syntax has the two orders of x87 subtraction and division the other way round when the destination is not
/// the top of the stack, and lets a bare name mean the popping form.
pub fn x87_name(name: &str, operands: &Operands, is_intel: bool) -> Option<String> {
    let stem = ["fadd", "fmul", "fsub", "fdiv"].into_iter().find(|stem| name.starts_with(stem))?;
    let (is_reversed, pops) = match &name[4..] {
        "" => (false, false),
        "r" => (true, false),
        "p" => (false, true),
        "rp" => (true, true),
        _ => return None,
    };
    let pops = pops || operands.list.is_empty();
    let writes_below = pops || matches!(operands.list[..], [Operand::Register(first), _] if first != Register::ST0);
    let is_reversed = is_reversed != (!is_intel && writes_below && matches!(stem, "fsub" | "fdiv"));
    Some([stem, if is_reversed { "r" } else { "" }, if pops { "p" } else { "" }].concat())
}

/// These gained their VEX forms later, and mean them only after `{vex}`.
pub fn is_avx512_by_default(name: &str) -> bool {
    ["vpmadd52", "vpdpbusd", "vpdpwssd", "vcvtneps2bf16"].iter().any(|family| name.starts_with(family))
}

/// Operand lists to try when the one that was written fits nothing: with what may be left out, or without what
/// may be added.
pub fn variations(mnemonic: Mnemonic, given: &[Operand]) -> Vec<Vec<Operand>> {
    use Mnemonic::*;
    let accumulators = [Register::EAX, Register::AX, Register::AL, Register::RAX].map(Operand::Register);
    let [top, second] = [Register::ST0, Register::ST1].map(Operand::Register);
    match (mnemonic, given) {
        (Shl | Shr | Sar | Rol | Ror | Rcl | Rcr, &[only]) => vec![vec![only, Operand::number(1)]],
        (Shld | Shrd, &[first, other]) => vec![vec![first, other, Operand::Register(Register::CL)]],
        (Imul, &[first, number]) => vec![vec![first, first, number]],
        (Test | Xchg, &[first, other]) => vec![vec![other, first]],
        (Blendvps | Blendvpd | Pblendvb | Sha256rnds2, [rest @ .., Operand::Register(Register::XMM0)]) => {
            vec![rest.to_vec()]
        }
        (Div | Idiv, &[Operand::Register(first), divisor]) if first.full_register() == Register::RAX => {
            vec![vec![divisor]]
        }
        (In | Lodsb | Lodsw | Lodsd | Lodsq | Scasb | Scasw | Scasd | Scasq, &[source]) => {
            accumulators.map(|value| vec![value, source]).into()
        }
        (Out | Stosb | Stosw | Stosd | Stosq, &[target]) => accumulators.map(|value| vec![target, value]).into(),
        (Faddp | Fmulp, &[Operand::Register(Register::ST0), other]) => vec![vec![other, top]],
        (Fnstsw | Fstsw, []) => vec![vec![Operand::Register(Register::AX)]],
        (Monitor | Mwait | Monitorx | Mwaitx | Clzero, _) => vec![Vec::new()],
        (_, []) => vec![vec![top, second], vec![second, top]],
        (_, &[Operand::Register(only)]) if only.is_st() => vec![vec![top, given[0]], vec![given[0], top]],
        _ => Vec::new(),
    }
}
