//! What BPF cannot do, found while the code still is as the optimizer left it.

use crate::machine::MOST_ARGUMENTS;
use sancc_codegen::place_of;
use sancc_ir::{Attribute, BinaryOp, CastOp, Flags, Function, Intrinsic, Module, Op, Ordering, Signature, Type, Value};
use sancc_options::{Abi, CodeFlags, CodeOptions};
use sancc_support::{Result, error};

/// More would be thousands of instructions, which is surely a mistake.
pub const LARGEST_BULK_ACCESS: i64 = 1 << 14;

pub fn check(module: &Module, function: &Function) -> Result<()> {
    if function.signature.variadic_from.is_some() {
        return Err("BPF has no variadic functions, but for helpers".into());
    }
    check_signature(&function.signature, "the function")?;
    check_attributes(module, function)?;
    if function.labels.as_slice().iter().any(|block| block.is_some()) {
        return Err("BPF has no computed goto, and no addresses of labels".into());
    }
    function.instructions().filter(|&value| !function[value].op.is_debug()).try_for_each(|value| {
        check_instruction(module, function, value)
            .map_err(|error| error.at(place_of(module, function, function[value].location)))
    })
}

fn check_signature(signature: &Signature, what: &str) -> Result<()> {
    let count = signature.parameters.len();
    match () {
        _ if count > MOST_ARGUMENTS => {
            Err(error!("BPF has {MOST_ARGUMENTS} registers for arguments, and {what} needs {count}"))
        }
        _ if signature.parameters.iter().any(|each| each.ty == Type::I128) => {
            Err("BPF has no register of 128 bits".into())
        }
        _ if signature.results.len() > 1 => Err("BPF cannot return a value of more than 64 bits".into()),
        _ if signature.abi == Abi::Microsoft => Err("BPF has only one calling convention".into()),
        _ => Ok(()),
    }
}

fn check_attributes(module: &Module, function: &Function) -> Result<()> {
    let attributes = module.symbols.attributes(function.symbol);
    let harmless = CodeFlags::BPF_VERSIONS
        | CodeFlags::NO_JUMP_TABLES
        | CodeFlags::GENERAL_REGISTERS_ONLY
        | CodeFlags::NO_IMPLICIT_VECTORS
        | CodeFlags::INTERPOSABLE
        | CodeFlags::UNWINDS;
    let others = CodeOptions { flags: attributes.code.flags - harmless, ..attributes.code };
    if let Some(word) = others.words().first() {
        return Err(error!("BPF has no {word}"));
    }
    if attributes.has(Attribute::SCRUB_STACK) || attributes.prefix.is_some() {
        return Err("this function's sanitizer is not supported on BPF".into());
    }
    Ok(())
}

fn check_instruction(module: &Module, function: &Function, value: Value) -> Result<()> {
    let instruction = &function[value];
    for each in instruction.operands.iter().chain([&value]).map(|&each| &function[each]) {
        match each.op {
            _ if each.ty.is_vector() => return Err("BPF has no vectors".into()),
            _ if each.ty.is_float() && each.ty.bits() > 64 => return Err("BPF has no floating point".into()),
            Op::LabelAddress(_) => return Err("BPF has no addresses of labels".into()),
            Op::Symbol(id) if module.symbols[id].variable().is_some_and(|it| it.thread_local.is_some()) => {
                return Err("BPF has no thread-local storage".into());
            }
            _ => {}
        }
    }
    let is_floating_point = match instruction.op {
        Op::Binary(op) => op.is_float(),
        Op::Cast(op) => {
            op != CastOp::Bitcast && (instruction.ty.is_float() || function[instruction.operands[0]].ty.is_float())
        }
        Op::Intrinsic(Intrinsic::FloatAbsolute | Intrinsic::SquareRoot | Intrinsic::CopySign) => true,
        op => matches!(op, Op::FloatCompare(_) | Op::FloatNegate | Op::Strict(_)),
    };
    let is_word = || matches!(function.accessed_type(value).size(), 4 | 8);
    Err(match instruction.op {
        _ if is_floating_point => "BPF has no floating point".into(),
        Op::Binary(
            op @ (BinaryOp::UnsignedDivide
            | BinaryOp::SignedDivide
            | BinaryOp::UnsignedRemainder
            | BinaryOp::SignedRemainder),
        ) if instruction.ty == Type::I128 => {
            error!("BPF has no '{}' of 128 bits", op.keyword())
        }
        Op::Intrinsic(Intrinsic::MayBePoisoned) => "BPF has no shadow memory".into(),
        Op::Call(_) if instruction.flags.contains(Flags::MUST_TAIL) => "BPF has no call that is a jump".into(),
        Op::Call(signature) => return check_signature(&function.signatures[signature], "the call"),
        Op::Load(access) | Op::Store(access) => match access.ordering {
            Ordering::NotAtomic => return Ok(()),
            Ordering::Relaxed if function.accessed_type(value).size() <= 8 => return Ok(()),
            _ => "BPF's atomic loads and stores are only relaxed, and of up to 64 bits".into(),
        },
        Op::AtomicUpdate(..) | Op::CompareExchange(..) if !is_word() => {
            "BPF's atomic operations are only of 32 and 64 bits".into()
        }
        Op::Assembly(id) | Op::AssemblyGoto(id) => {
            let outputs = function.assemblies[id].outputs.iter().map(|output| output.ty);
            if outputs.chain(instruction.operands.iter().map(|&each| function[each].ty)).all(|ty| ty.bits() <= 64) {
                return Ok(());
            }
            "BPF has no register of 128 bits".into()
        }
        Op::Fence(_, false) => "BPF has no fence".into(),
        Op::DynamicAlloca(_) => "BPF has no stack allocation of variable size".into(),
        Op::IndirectJump(_) => "BPF has no computed goto".into(),
        Op::Check(_) => "this sanitizer is not supported on BPF".into(),
        Op::Target(_) => "this instruction is x86's".into(),
        Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => {
            match function.signed_constant(instruction.operands[2]) {
                Some(0..=LARGEST_BULK_ACCESS) => return Ok(()),
                _ => error!(
                    "BPF has no '{}' to call; the size must be a constant of at most {LARGEST_BULK_ACCESS}",
                    intrinsic.keyword()
                ),
            }
        }
        Op::Intrinsic(Intrinsic::Trap | Intrinsic::DebugTrap | Intrinsic::CheckTrap) => {
            "BPF has no trap, and this one may be reached".into()
        }
        Op::Intrinsic(Intrinsic::StackSave | Intrinsic::StackRestore) => {
            "BPF has no stack allocation of variable size".into()
        }
        Op::Intrinsic(
            intrinsic @ (Intrinsic::VariadicStart
            | Intrinsic::ThreadLocalAddress
            | Intrinsic::ThreadPointer
            | Intrinsic::CleanupList
            | Intrinsic::FrameAddress
            | Intrinsic::ReturnAddress),
        ) => error!("BPF has no '{}'", intrinsic.keyword()),
        _ => return Ok(()),
    })
}
