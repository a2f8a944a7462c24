//! Migrates bodies and signatures.

use super::choices::Flags;
use super::optional;
use super::types::{
    Access, Assembly, AssemblyOutput, Check, Function, Instruction, Location, Op, Parameter, Passing, Signature, Slot,
    Type,
};
use crate::wire::{self, ByteBuf, Lane, Numbers};
use crate::{malformed, try_map};
use sancc_support::Result;

/// The weights that stand for a hint.
const USUAL_WEIGHT: u32 = 2000;
const RARE_WEIGHT: u32 = 1;

pub fn body(function: Function<'_>) -> Result<wire::Body<'_>> {
    let blocks = blocks(&function).ok_or_else(malformed)?;
    let slot = |Slot { size, alignment, holds_array, origin }| wire::Slot { size, alignment, holds_array, origin };
    let location = |Location { line, column, scope, inlined_at }| wire::Location {
        line: (line != 0).then_some(line),
        column,
        scope,
        inlined_at: optional(inlined_at),
    };
    super::vectors::upgrade(wire::Body {
        symbol: function.symbol,
        signature: signature(function.signature),
        values: try_map(function.values, instruction)?,
        blocks,
        slots: function.slots.into_iter().map(slot).collect(),
        labels: function.labels.into_iter().map(optional).collect(),
        signatures: function.signatures.into_iter().map(signature).collect(),
        cases: function.cases,
        assemblies: function.assemblies.into_iter().map(assembly).collect(),
        constants: function.wide_constants.iter().map(|bits| ByteBuf::from(bits.to_le_bytes())).collect(),
        target_operations: Vec::new(),
        locations: function.locations.into_iter().map(location).collect(),
        scope: optional(function.scope),
    })
}

/// Format 2 spelled out an order of blocks and values, but its writer always chose the one that format 3 implies.
fn blocks(function: &Function) -> Option<Vec<wire::Block>> {
    if !function.layout.iter().copied().eq(0..function.blocks.len() as u32) {
        return None;
    }
    let mut next_value = function.signature.parameters.len() as u32;
    let mut blocks = Vec::with_capacity(function.blocks.len());
    for (block, position) in function.blocks.iter().zip(0..) {
        for &value in &block.instructions {
            if value != next_value || function.values.get(value as usize)?.block != position {
                return None;
            }
            next_value += 1;
        }
        blocks.push(wire::Block {
            length: block.instructions.len() as u32,
            successors: Numbers::from_slice(&block.successors),
            weights: weights(&function.values[*block.instructions.last()? as usize]),
            predecessors: Numbers::from_slice(&block.predecessors),
        });
    }
    Some(blocks)
}

fn weights(terminator: &Instruction) -> Numbers {
    if !matches!(terminator.op, Op::Branch) || !terminator.flags.intersects(Flags::LIKELY | Flags::UNLIKELY) {
        return Numbers::new();
    }
    let weight = |hint| if terminator.flags.contains(hint) { RARE_WEIGHT } else { USUAL_WEIGHT };
    Numbers::from_slice(&[weight(Flags::UNLIKELY), weight(Flags::LIKELY)])
}

fn instruction(instruction: Instruction) -> Result<wire::Instruction> {
    Ok(wire::Instruction {
        op: op(instruction.op),
        ty: ty(instruction.ty),
        flags: instruction.flags.migrate()?,
        location: optional(instruction.location),
        operands: instruction.operands.into(),
    })
}

fn assembly(Assembly { template, outputs, inputs, clobbers, is_volatile }: Assembly<'_>) -> wire::Assembly<'_> {
    let output = |AssemblyOutput { constraint, ty: own, early_clobber }| wire::AssemblyOutput {
        constraint,
        ty: ty(own),
        early_clobber,
    };
    wire::Assembly { template, outputs: outputs.into_iter().map(output).collect(), inputs, clobbers, is_volatile }
}

pub fn signature(Signature { parameters, results, variadic_from }: Signature) -> wire::Signature {
    wire::Signature {
        abi: wire::Abi::Usual,
        parameters: parameters.into_iter().map(parameter).collect(),
        results: results.into_iter().map(parameter).collect(),
        variadic_from,
    }
}

fn parameter(Parameter { ty: own, passing, no_alias, no_undefined }: Parameter) -> wire::Parameter {
    let passing = match passing {
        Passing::Direct => wire::Passing::Direct,
        Passing::SignExtended => wire::Passing::SignExtended,
        Passing::ZeroExtended => wire::Passing::ZeroExtended,
        Passing::ByValue { size, alignment } => wire::Passing::ByValue { size, alignment },
        Passing::StructReturn { size, alignment } => wire::Passing::StructReturn { size, alignment },
    };
    wire::Parameter { ty: ty(own), passing, no_alias, no_undefined }
}

fn access(Access { alignment_log2, ordering, alias_class, alias_member }: Access) -> wire::Access {
    wire::Access { alignment_log2, ordering: ordering.into(), alias_class: alias_class.into(), alias_member }
}

fn ty(ty: Type) -> wire::Type {
    let (lane, count) = match ty {
        Type::Void => (Lane::Void, 1),
        Type::I1 => (Lane::I1, 1),
        Type::I8 => (Lane::I8, 1),
        Type::I16 => (Lane::I16, 1),
        Type::I32 => (Lane::I32, 1),
        Type::I64 => (Lane::I64, 1),
        Type::I128 => (Lane::I128, 1),
        Type::Pointer => (Lane::Pointer, 1),
        Type::F32 => (Lane::F32, 1),
        Type::F64 => (Lane::F64, 1),
        Type::F80 => (Lane::F80, 1),
        Type::F128 => (Lane::F128, 1),
        Type::I8x16 => (Lane::I8, 16),
        Type::I16x8 => (Lane::I16, 8),
        Type::I32x4 => (Lane::I32, 4),
        Type::I64x2 => (Lane::I64, 2),
        Type::F32x4 => (Lane::F32, 4),
        Type::F64x2 => (Lane::F64, 2),
        Type::Tuple => (Lane::Tuple, 1),
    };
    wire::Type { lane, count }
}

fn op(op: Op) -> wire::Op {
    match op {
        Op::Parameter(position) => wire::Op::Parameter(position),
        Op::Constant(bits) => wire::Op::Constant(bits),
        Op::WideConstant(constant) => wire::Op::PooledConstant(constant),
        Op::Undefined => wire::Op::Undefined,
        Op::Symbol(symbol) => wire::Op::Symbol(symbol),
        Op::Slot(slot) => wire::Op::Slot(slot),
        Op::LabelAddress(label) => wire::Op::LabelAddress(label),
        Op::Phi => wire::Op::Phi,
        Op::Binary(op) => wire::Op::Binary(op.into()),
        Op::Compare(predicate) => wire::Op::Compare(predicate.into()),
        Op::FloatCompare(predicate) => wire::Op::FloatCompare(predicate.into()),
        Op::Cast(op) => wire::Op::Cast(op.into()),
        Op::FloatNegate => wire::Op::FloatNegate,
        Op::Select => wire::Op::Select,
        Op::PointerAdd => wire::Op::PointerAdd,
        Op::ExtractLane(lane) => wire::Op::ExtractLane(lane),
        Op::InsertLane(lane) => wire::Op::InsertLane(lane),
        Op::Shuffle => wire::Op::Shuffle,
        Op::Load(old) => wire::Op::Load(access(old)),
        Op::Store(old) => wire::Op::Store(access(old)),
        Op::AtomicUpdate(op, ordering) => wire::Op::AtomicUpdate(op.into(), ordering.into()),
        Op::CompareExchange(success, failure) => wire::Op::CompareExchange(success.into(), failure.into()),
        Op::Fence(ordering, is_for_signals) => wire::Op::Fence(ordering.into(), is_for_signals),
        Op::DynamicAlloca(alignment) => wire::Op::DynamicAlloca(alignment),
        Op::Call(signature) => wire::Op::Call(signature),
        Op::Extract(position) => wire::Op::Extract(position),
        Op::Intrinsic(intrinsic) => wire::Op::Intrinsic(intrinsic.into()),
        Op::Assembly(assembly) => wire::Op::Assembly(assembly),
        Op::Check(Check { kind, is_write, recovers, alignment_log2, size }) => {
            wire::Op::Check(wire::Check { kind: kind.into(), is_write, recovers, alignment_log2, size })
        }
        Op::DebugAddress(variable) => wire::Op::DebugAddress(variable),
        Op::DebugValue(variable) => wire::Op::DebugValue(variable),
        Op::Jump => wire::Op::Jump,
        Op::Branch => wire::Op::Branch,
        Op::Switch(cases) => wire::Op::Switch(cases),
        Op::IndirectJump => wire::Op::IndirectJump,
        Op::AssemblyGoto(assembly) => wire::Op::AssemblyGoto(assembly),
        Op::Return => wire::Op::Return,
        Op::Unreachable => wire::Op::Unreachable,
    }
}
