//! BPF's calling convention, as clang has it: there are only integer registers, and one of them for a result.

use super::{Rules, Transfer};
use crate::function::Lowering;
use crate::places::Place;
use crate::{integer_type, value_type};
use sancc_ir::{self as ir, Value};
use sancc_sema::{Type, Types};
use smallvec::smallvec;

pub struct Bpf;

fn argument(types: &Types, ty: Type) -> Transfer {
    if let Some(direct) = value_type(types, ty).filter(|&direct| direct != ir::Type::I128) {
        return Transfer::Direct(direct);
    }
    match if types.is_void(ty) { 0 } else { types.size(ty) } {
        0 => Transfer::Pieces(smallvec![]),
        size @ 1..=8 => Transfer::Pieces(smallvec![(0, integer_type(size))]),
        9..=16 => Transfer::Pieces(smallvec![(0, ir::Type::I64), (8, ir::Type::I64)]),
        _ => Transfer::Memory,
    }
}

impl Rules for Bpf {
    fn transfers(
        &self,
        types: &Types,
        result: Type,
        parameters: &[Type],
        _: super::WideVectors,
    ) -> (Transfer, Vec<Transfer>) {
        let is_aggregate = types.record(result).is_some() || types.is_complex(result);
        let result = if is_aggregate { Transfer::Memory } else { argument(types, result) };
        (result, parameters.iter().map(|&ty| argument(types, ty)).collect())
    }

    fn extends_results(&self) -> bool {
        false
    }

    fn stack_alignment(&self, types: &Types, ty: Type) -> u32 {
        types.alignment(types.canonical(ty))
    }

    /// No BPF function can be variadic. A list is an array of 64-bit words, as the kernel's helpers take one.
    fn next_argument(&self, lowering: &mut Lowering, list: Value, ty: Type) -> Value {
        let list = Place::plain(list, 8);
        let address = lowering.load_scalar(list, ir::Type::Pointer);
        let next = lowering.ir.offset(address, lowering.types.size(ty).next_multiple_of(8) as i64);
        lowering.store_scalar(list, next);
        address
    }
}
