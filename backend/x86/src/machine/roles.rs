//! What a function's caller expects of each register.

use super::{CALLEE_SAVED, INTEGER_ARGUMENTS, INTEGER_RESULTS, Mask, RAX, RSP, Size, VECTOR_ARGUMENT_COUNT, mask, vector};
use regalloc2::PReg;
use sancc_ir::{Parameter, Passing, Signature, Type};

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

impl Roles {
    pub fn of(signature: &Signature) -> Self {
        let returns_address = matches!(signature.parameters.first(), Some(Parameter { passing: Passing::StructReturn { .. }, .. }));
        let results = set_of(result_registers(&signature.results).flatten().chain(returns_address.then_some(RAX)));
        let (preserved, arguments) = (CALLEE_SAVED, set_of(INTEGER_ARGUMENTS) | set_of((0..VECTOR_ARGUMENT_COUNT).map(vector)));
        Self { preserved: preserved & !results, scratch: !(preserved | results | mask(RSP)), arguments }
    }
}
