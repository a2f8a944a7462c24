//! Folds calls of library functions, and turns some into operations of the IR.
//!
//! An observed call is folded only where its arguments are constants, which proves its accesses sound.

use crate::analysis::{bytes_from, constant_data, library_callee};
use crate::{Changed, Context};
use sancc_ir::*;

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let is_candidate = |value: Value| {
        library_callee(function, value, context.symbols)
            .is_some_and(|name| name.starts_with(['m', 's', 'b', '_', 'a', 'l', 'f']))
    };
    let blocks: Vec<Block> = function
        .layout
        .iter()
        .copied()
        .filter(|&block| function[block].instructions.iter().any(|&value| is_candidate(value)))
        .collect();
    let mut changed = false;
    function.rewrite_blocks(&blocks, |builder, value| {
        match library_callee(builder, value, context.symbols)
            .and_then(|name| fold(builder, value, name, context.symbols))
        {
            Some(result) => {
                context.remark(builder, value, || "folded a library call".into());
                builder.replace(value, result);
                changed = true;
            }
            None => builder.keep(value),
        }
    });
    Changed::instructions_if(changed)
}

/// A constant string, with its terminator.
fn string(function: &Function, pointer: Value, symbols: &Symbols) -> Option<Vec<u8>> {
    let (data, offset) = constant_data(function, pointer, symbols)?;
    let length = bytes_from(data, offset).position(|byte| byte == 0)?;
    Some(bytes_from(data, offset).take(length + 1).collect())
}

fn fold(builder: &mut Builder, call: Value, name: &str, symbols: &Symbols) -> Option<Value> {
    use Type::{F32, F64, I32, I64, Pointer};
    builder.resolve_operands(call);
    let arguments = Operands::from_slice(&builder[call].operands[1..]);
    let types: Vec<Type> = arguments.iter().map(|&argument| builder[argument].ty).collect();
    let observed = builder[call].flags & Flags::OBSERVED;
    let constant = |index: usize| builder.constant_bits(arguments[index]);
    match (name, builder[call].ty, &types[..]) {
        ("strlen", I64, [Pointer]) => {
            string(builder, arguments[0], symbols).map(|text| builder.constant(I64, text.len() as u128 - 1))
        }
        ("strcmp", I32, [Pointer, Pointer]) => {
            let order = string(builder, arguments[0], symbols)?.cmp(&string(builder, arguments[1], symbols)?);
            Some(builder.integer(I32, order as i64))
        }
        ("strcpy", Pointer, [Pointer, Pointer]) => {
            let copy =
                builder.copy_memory(arguments[0], arguments[1], string(builder, arguments[1], symbols)?.len() as u64);
            builder.flagged(copy, observed);
            Some(arguments[0])
        }
        ("memcmp" | "bcmp" | "strncmp", I32, [Pointer, Pointer, I64]) if constant(2) == Some(0) => {
            Some(builder.integer(I32, 0))
        }
        ("memcmp" | "bcmp", I32, [Pointer, Pointer, I64]) if observed.is_empty() => {
            let ty = Type::integer(constant(2).filter(|&size| size <= 8)? as u32 * 8)?;
            Some(compare_memory(builder, ty, [arguments[0], arguments[1]]))
        }
        ("memcpy" | "memmove" | "memset", Pointer, [Pointer, _, I64]) => {
            bulk_memory(builder, name, &arguments, observed)
        }
        // The size is known to fit, or the object's is not known at all.
        ("__memcpy_chk" | "__memmove_chk" | "__memset_chk", Pointer, [Pointer, _, I64, I64])
            if constant(3)? >= constant(2).unwrap_or(I64.mask()) =>
        {
            bulk_memory(builder, &name[2..name.len() - 4], &arguments, observed)
        }
        ("abs" | "labs" | "llabs", ty @ (I32 | I64), &[from]) if from == ty => {
            let zero = builder.integer(ty, 0);
            let (is_negative, negated) = (
                builder.compare(Predicate::SignedLess, arguments[0], zero),
                builder.binary(BinaryOp::Subtract, zero, arguments[0]),
            );
            Some(builder.select(is_negative, negated, arguments[0]))
        }
        ("fabs", ty @ F64, [F64]) | ("fabsf", ty @ F32, [F32]) => {
            Some(builder.intrinsic(Intrinsic::FloatAbsolute, ty, &arguments))
        }
        _ => None,
    }
}

fn bulk_memory(builder: &mut Builder, name: &str, arguments: &[Value], observed: Flags) -> Option<Value> {
    let intrinsic = Intrinsic::from_keyword(name)?;
    let source = match (intrinsic, builder[arguments[1]].ty) {
        (Intrinsic::MemorySet, Type::I32) => builder.resize(arguments[1], Type::I8, false),
        (Intrinsic::MemoryCopy | Intrinsic::MemoryMove, Type::Pointer) => arguments[1],
        _ => return None,
    };
    let operation = builder.intrinsic(intrinsic, Type::Void, &[arguments[0], source, arguments[2]]);
    builder.flagged(operation, observed);
    Some(arguments[0])
}

/// Bytes compare as big-endian numbers do.
fn compare_memory(builder: &mut Builder, ty: Type, addresses: [Value; 2]) -> Value {
    let [left, right] = addresses.map(|address| {
        let loaded = builder.load(ty, address, Access::aligned(1));
        if ty == Type::I8 { loaded } else { builder.intrinsic(Intrinsic::ByteSwap, ty, &[loaded]) }
    });
    let [above, below] = [Predicate::UnsignedGreater, Predicate::UnsignedLess].map(|predicate| {
        let holds = builder.compare(predicate, left, right);
        builder.resize(holds, Type::I32, false)
    });
    builder.binary(BinaryOp::Subtract, above, below)
}
