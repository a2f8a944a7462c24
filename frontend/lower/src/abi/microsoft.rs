//! Microsoft's convention for x64. Where it has no word on a type, this follows gcc.

use super::{Rules, Transfer, WideVectors};
use crate::function::Lowering;
use crate::places::Place;
use crate::{integer_type, value_type};
use sancc_ir::{self as ir, Value};
use sancc_sema::{Type, TypeKind, Types};
use smallvec::smallvec;

pub struct Microsoft;

const REGISTER_COUNT: usize = 4;

/// Whether it holds nothing but padding.
fn is_empty(types: &Types, ty: Type) -> bool {
    match (types.record(ty), types.kind(ty)) {
        (Some(record), _) => {
            record.fields.iter().all(|it| (it.bits.is_some() && it.name.is_empty()) || is_empty(types, it.ty))
        }
        (_, TypeKind::Array(element, _)) => types.size(ty) == 0 || is_empty(types, element),
        _ => types.is_void(ty),
    }
}

fn is_passed_by_reference(types: &Types, ty: Type) -> bool {
    let is_lone_float = matches!(types.kind(ty), TypeKind::Vector(lane, 1) if types.float(lane).is_some());
    is_lone_float || !matches!(types.size(ty), 1 | 2 | 4 | 8)
}

fn in_register(types: &Types, ty: Type) -> Transfer {
    match value_type(types, ty) {
        Some(own) if types.is_integer(ty) || types.is_pointer(ty) => Transfer::Direct(own),
        Some(own @ (ir::Type::F32 | ir::Type::F64)) if types.float(ty).is_some() && !types.is_half(ty) => {
            Transfer::Direct(own)
        }
        _ => Transfer::Pieces(smallvec![(0, integer_type(types.size(ty)))]),
    }
}

fn of_result(types: &Types, ty: Type) -> Transfer {
    let is_one_vector = match types.kind(ty) {
        TypeKind::Vector(lane, count) => count > 1 || types.is_integer(lane),
        _ => types.is_integer(ty),
    };
    match types.size(ty) {
        _ if is_empty(types, ty) => Transfer::Pieces(smallvec![]),
        1 | 2 | 4 | 8 => in_register(types, ty),
        16 if is_one_vector => Transfer::Pieces(smallvec![(0, ir::Type::I64x2)]),
        _ => Transfer::Memory,
    }
}

impl Rules for Microsoft {
    fn transfers(&self, types: &Types, result: Type, parameters: &[Type], _: WideVectors) -> (Transfer, Vec<Transfer>) {
        let result = of_result(types, result);
        let first = usize::from(matches!(result, Transfer::Memory));
        let of_argument = |(&ty, position): (&Type, usize)| match () {
            () if is_passed_by_reference(types, ty) => Transfer::Reference,
            () if position >= REGISTER_COUNT && is_empty(types, ty) => Transfer::Pieces(smallvec![]),
            () => in_register(types, ty),
        };
        (result, parameters.iter().zip(first..).map(of_argument).collect())
    }

    fn extends_results(&self) -> bool {
        false
    }

    fn stack_alignment(&self, _: &Types, _: Type) -> u32 {
        8
    }

    fn next_argument(&self, lowering: &mut Lowering, list: Value, ty: Type) -> Value {
        let list = Place::plain(list, 8);
        let address = lowering.load_scalar(list, ir::Type::Pointer);
        let next = lowering.ir.offset(address, 8);
        lowering.store_scalar(list, next);
        if is_passed_by_reference(lowering.types, ty) {
            return lowering.load_scalar(Place::plain(address, 8), ir::Type::Pointer);
        }
        address
    }
}
