//! Bodies and signatures.

use super::instruction::{load_op, load_type, store_op, store_type};
use super::{load_optional, load_strings, store_optional, store_strings};
use crate::wire::{self, ByteBuf, Numbers};
use crate::{malformed, try_map};
use sancc_ir::{
    AssemblyOutput, Block, BlockData, Cases, CasesId, ConstantPool, Entity, EntityVec, Function, InlineAssembly,
    Instruction, Location, Op, Parameter, Passing, ScopeId, ShortList, Signature, Slot, SymbolId, Value, Weights,
};
use sancc_support::Result;
use std::sync::Arc;

/// The function is compact.
pub fn store_body(function: &Function) -> wire::Body<'_> {
    let block = |BlockData { instructions, successors, predecessors }: &BlockData| wire::Block {
        length: instructions.len() as u32,
        successors: store_numbers(successors),
        weights: instructions.last().map(|&terminator| store_weights(function, terminator)).unwrap_or_default(),
        predecessors: store_numbers(predecessors),
    };
    let (mut constants, mut target_operations) = (Vec::new(), Vec::new());
    let instruction = |own: &Instruction| {
        let mut stored = store_instruction(own, &mut target_operations);
        // The pool may hold constants that are gone, in an order that depends on the function's past.
        if let wire::Op::PooledConstant(index) = &mut stored.op {
            constants.push(ByteBuf::from(function.constants.get(*index).unwrap_or_default()));
            *index = constants.len() as u32 - 1;
        }
        stored
    };
    wire::Body {
        symbol: function.symbol.0,
        signature: store_signature(&function.signature),
        values: function.values.as_slice().iter().map(instruction).collect(),
        blocks: function.blocks.as_slice().iter().map(block).collect(),
        slots: function.slots.as_slice().iter().map(store_slot).collect(),
        labels: function.labels.as_slice().iter().map(|&block| store_optional(block)).collect(),
        signatures: function.signatures.as_slice().iter().map(|signature| store_signature(signature)).collect(),
        cases: function.cases.as_slice().iter().map(|cases| cases.values.clone()).collect(),
        assemblies: function.assemblies.as_slice().iter().map(store_assembly).collect(),
        constants,
        target_operations,
        locations: function.locations.as_slice().iter().map(store_location).collect(),
        scope: store_optional(function.scope),
    }
}

pub fn load_body(body: wire::Body) -> Result<Function> {
    let wire::Body {
        symbol,
        signature,
        values,
        blocks,
        slots,
        labels,
        signatures,
        cases,
        assemblies,
        constants,
        target_operations,
        locations,
        scope,
    } = body;
    let mut values = try_map(&values, |instruction| load_instruction(instruction, &target_operations))?;
    let mut pool = ConstantPool::default();
    for instruction in values.iter_mut().filter(|_| !constants.is_empty()) {
        if let Op::PooledConstant(index) = &mut instruction.op {
            let mut bytes = constants.get(*index as usize).ok_or_else(malformed)?.to_vec();
            bytes.resize(instruction.ty.size() as usize, 0);
            *index = pool.add(&bytes);
        }
    }
    let mut cases: EntityVec<CasesId, Cases> = cases.into_iter().map(Cases::from).collect();
    let mut next_value = signature.parameters.len();
    let blocks = try_map(blocks.iter().enumerate(), |(position, block)| {
        let wire::Block { length, successors, weights, predecessors } = block;
        let range = next_value..next_value + *length as usize;
        next_value = range.end;
        let instructions = values.get_mut(range.clone()).ok_or_else(malformed)?;
        instructions.iter_mut().for_each(|instruction| instruction.block = Block::from_index(position));
        if !weights.is_empty() {
            let terminator = instructions.last_mut().filter(|_| weights.len() == successors.len());
            load_weights(terminator.ok_or_else(malformed)?, weights, &mut cases)?;
        }
        Ok(BlockData {
            instructions: range.map(Value::from_index).collect(),
            successors: load_numbers(successors),
            predecessors: load_numbers(predecessors),
        })
    })?;

    Ok(Function {
        symbol: SymbolId(symbol),
        signature: load_signature(signature)?,
        values: values.into(),
        layout: (0..blocks.len()).map(Block::from_index).collect(),
        blocks: blocks.into(),
        slots: slots.into_iter().map(load_slot).collect(),
        labels: labels.into_iter().map(load_optional).collect(),
        signatures: try_map(signatures, load_signature)?.into(),
        cases,
        assemblies: try_map(assemblies, load_assembly)?.into(),
        constants: pool,
        locations: locations.iter().map(load_location).collect(),
        scope: load_optional(scope),
        ..Function::default()
    })
}

#[inline]
fn store_numbers<K: Entity>(ids: &[K]) -> Numbers {
    let mut numbers = Numbers::new();
    ids.iter().for_each(|id| numbers.push(id.index() as u32));
    numbers
}

#[inline]
fn load_numbers<K: Entity + Default>(numbers: &[u32]) -> ShortList<K> {
    let mut ids = ShortList::new();
    numbers.iter().for_each(|&number| ids.push(K::from_index(number as usize)));
    ids
}

#[inline]
fn store_instruction(instruction: &Instruction, target_operations: &mut Vec<&str>) -> wire::Instruction {
    let Instruction { op, ty, flags, liberties, block: _, location, operands } = instruction;
    wire::Instruction {
        op: store_op(*op, target_operations),
        ty: store_type(*ty),
        flags: super::names::store_flags(*flags, *liberties),
        location: store_optional(*location),
        operands: store_numbers(operands),
    }
}

#[inline]
fn load_instruction(instruction: &wire::Instruction, target_operations: &[&str]) -> Result<Instruction> {
    let wire::Instruction { op, ty, flags, location, operands } = instruction;
    let (flags, liberties) = super::names::load_flags(*flags)?;
    Ok(Instruction {
        op: load_op(*op, target_operations)?,
        ty: load_type(*ty)?,
        flags,
        liberties,
        block: Block::NONE,
        location: load_optional(*location),
        operands: load_numbers(operands),
    })
}

fn store_weights(function: &Function, terminator: Value) -> Numbers {
    match function[terminator].op {
        Op::Branch(weights) if weights != Weights::UNKNOWN => Numbers::from_slice(&[weights.if_true, weights.if_false]),
        Op::Switch(cases) => Numbers::from_slice(&function.cases[cases].weights),
        Op::IndirectJump(cases) if cases.is_some() => Numbers::from_slice(&function.cases[cases].weights),
        _ => Numbers::new(),
    }
}

fn load_weights(terminator: &mut Instruction, weights: &[u32], cases: &mut EntityVec<CasesId, Cases>) -> Result<()> {
    match (terminator.op, weights) {
        (Op::Branch(_), &[if_true, if_false]) => terminator.op = Op::Branch(Weights { if_true, if_false }),
        (Op::Switch(id), _) if cases.get(id).is_some() => cases[id].weights = weights.to_vec(),
        (Op::IndirectJump(_), _) => terminator.op = Op::IndirectJump(cases.push(Cases::of_weights(weights.to_vec()))),
        _ => return Err(malformed()),
    }
    Ok(())
}

fn store_slot(Slot { size, alignment, holds_array, origin }: &Slot) -> wire::Slot<'_> {
    let origin = origin.as_ref().map(|(name, line)| (&**name, *line));
    wire::Slot { size: *size, alignment: *alignment, holds_array: *holds_array, origin }
}

fn load_slot(wire::Slot { size, alignment, holds_array, origin }: wire::Slot) -> Slot {
    Slot { size, alignment, holds_array, origin: origin.map(|(name, line)| (name.into(), line)) }
}

fn store_location(&Location { line, column, scope, inlined_at }: &Location) -> wire::Location {
    wire::Location { line: (line != 0).then_some(line), column, scope: scope.0, inlined_at: store_optional(inlined_at) }
}

fn load_location(&wire::Location { line, column, scope, inlined_at }: &wire::Location) -> Location {
    Location { line: line.unwrap_or(0), column, scope: ScopeId(scope), inlined_at: load_optional(inlined_at) }
}

fn store_assembly(assembly: &InlineAssembly) -> wire::Assembly<'_> {
    fn output(AssemblyOutput { constraint, ty, early_clobber }: &AssemblyOutput) -> wire::AssemblyOutput<'_> {
        wire::AssemblyOutput { constraint, ty: store_type(*ty), early_clobber: *early_clobber }
    }
    let InlineAssembly { template, outputs, inputs, clobbers, is_volatile, place: _ } = assembly;
    wire::Assembly {
        template,
        outputs: outputs.iter().map(output).collect(),
        inputs: store_strings(inputs),
        clobbers: store_strings(clobbers),
        is_volatile: *is_volatile,
    }
}

fn load_assembly(assembly: wire::Assembly) -> Result<InlineAssembly> {
    let wire::Assembly { template, outputs, inputs, clobbers, is_volatile } = assembly;
    Ok(InlineAssembly {
        template: template.into(),
        outputs: try_map(outputs, |wire::AssemblyOutput { constraint, ty, early_clobber }| {
            Ok(AssemblyOutput { constraint: constraint.into(), ty: load_type(ty)?, early_clobber })
        })?,
        inputs: load_strings(inputs),
        clobbers: load_strings(clobbers),
        is_volatile,
        place: None,
    })
}

pub fn store_signature(Signature { parameters, results, variadic_from, abi }: &Signature) -> wire::Signature {
    wire::Signature {
        parameters: parameters.iter().map(store_parameter).collect(),
        results: results.iter().map(store_parameter).collect(),
        variadic_from: *variadic_from,
        abi: (*abi).into(),
    }
}

pub fn load_signature(signature: wire::Signature) -> Result<Arc<Signature>> {
    let wire::Signature { parameters, results, variadic_from, abi } = signature;
    Ok(Arc::new(Signature {
        parameters: try_map(&parameters, load_parameter)?,
        results: results.iter().map(load_parameter).collect::<Result<_, _>>()?,
        variadic_from,
        abi: abi.into(),
    }))
}

fn store_parameter(&Parameter { ty, passing, no_alias, no_undefined }: &Parameter) -> wire::Parameter {
    let passing = match passing {
        Passing::Direct => wire::Passing::Direct,
        Passing::SignExtended => wire::Passing::SignExtended,
        Passing::ZeroExtended => wire::Passing::ZeroExtended,
        Passing::ByValue { size, alignment } => wire::Passing::ByValue { size, alignment },
        Passing::StructReturn { size, alignment } => wire::Passing::StructReturn { size, alignment },
    };
    wire::Parameter { ty: store_type(ty), passing, no_alias, no_undefined }
}

fn load_parameter(parameter: &wire::Parameter) -> Result<Parameter> {
    let &wire::Parameter { ty, passing, no_alias, no_undefined } = parameter;
    let passing = match passing {
        wire::Passing::Direct => Passing::Direct,
        wire::Passing::SignExtended => Passing::SignExtended,
        wire::Passing::ZeroExtended => Passing::ZeroExtended,
        wire::Passing::ByValue { size, alignment } => Passing::ByValue { size, alignment },
        wire::Passing::StructReturn { size, alignment } => Passing::StructReturn { size, alignment },
    };
    Ok(Parameter { ty: load_type(ty)?, passing, no_alias, no_undefined })
}
