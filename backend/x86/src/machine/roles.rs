//! What a function's caller expects of each register.

use super::registers::*;
use regalloc2::PReg;
use sancc_ir::{Parameter, Passing, Signature, Type};
use sancc_options::Abi;

#[derive(Clone, Copy, Debug, Default)]
pub struct Roles {
    /// Those that must be as they were when it returns.
    pub preserved: Mask,
    /// Those that may then hold anything.
    pub scratch: Mask,
    /// Those in which its convention may pass arguments.
    pub arguments: Mask,
}

/// The register of each result. An `x86_fp80` has none: it is on the x87 stack.
pub fn result_registers(results: &[Parameter]) -> impl Iterator<Item = Option<PReg>> {
    let (mut integers, mut vectors) = (INTEGER_RESULTS.into_iter(), (0..2).map(vector));
    results.iter().map(move |result| match Size::of(result.ty) {
        _ if result.ty == Type::F80 => None,
        size if size.is_vector() => vectors.next(),
        _ => integers.next(),
    })
}

fn set_of(registers: impl IntoIterator<Item = PReg>) -> Mask {
    registers.into_iter().fold(0, |all, register| all | mask(register))
}

/// As clang 19 orders them.
const PRESERVE_NONE_ARGUMENTS: [PReg; 12] =
    [general(12), general(13), general(14), general(15), RDI, RSI, RDX, RCX, general(8), general(9), R11, RAX];

#[inline]
pub fn integer_arguments(abi: Abi) -> &'static [PReg] {
    match abi {
        Abi::Microsoft => &MICROSOFT_ARGUMENTS,
        Abi::PreserveNone => &PRESERVE_NONE_ARGUMENTS,
        _ => &INTEGER_ARGUMENTS,
    }
}

/// Unless they hold a result.
fn preserved_by(abi: Abi) -> Mask {
    let most = GENERAL & !(mask(R11) | mask(RSP));
    match abi {
        Abi::Usual => CALLEE_SAVED,
        Abi::Microsoft => CALLEE_SAVED | set_of([RSI, RDI]) | set_of((6..16).map(vector)),
        Abi::PreserveMost => most,
        Abi::PreserveAll => most | LOW_VECTORS,
        Abi::PreserveNone => mask(RBP),
    }
}

/// What a caller whose vector registers hold so many bytes must count as lost, beside the results.
pub fn changed_by_call(abi: Abi, vector_size: u32) -> Mask {
    // Only the low 16 bytes of a vector register are sure to be kept, and the dynamic linker overwrites `r10`.
    let kept = preserved_by(abi) & !mask(R10) & if vector_size > 16 { GENERAL } else { Mask::MAX };
    (CALLER_SAVED | CALLEE_SAVED) & !kept
}

pub fn results_of(signature: &Signature) -> Mask {
    let returns_address =
        matches!(signature.parameters.first(), Some(Parameter { passing: Passing::StructReturn { .. }, .. }));
    set_of(result_registers(&signature.results).flatten().chain(returns_address.then_some(RAX)))
}

impl Roles {
    pub fn of(signature: &Signature, has_vectors: bool) -> Self {
        let (abi, results) = (signature.abi, results_of(signature));
        let preserved = preserved_by(abi) & if has_vectors { Mask::MAX } else { GENERAL };
        let vector_count = if abi == Abi::Microsoft { MICROSOFT_ARGUMENTS.len() } else { VECTOR_ARGUMENT_COUNT };
        let arguments = set_of(integer_arguments(abi).iter().copied()) | set_of((0..vector_count).map(vector));
        Self { preserved: preserved & !results, scratch: !(preserved | results | mask(RSP)), arguments }
    }
}
