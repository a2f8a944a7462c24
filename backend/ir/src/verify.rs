//! Checks the rules that every pass may rely on and must keep:
//!
//! 1. A block in the layout has phis first, exactly one terminator, last, and as many successors as that needs.
//! 2. Predecessor lists mirror successor lists, with no repeats, and the entry has no predecessor.
//! 3. An instruction knows its block, and no removed or replaced value is left.
//! 4. Operands are of the number and types that the operation needs.
//! 5. In reachable code, a definition dominates its uses; for a phi, the end of the matching predecessor.
//! 6. A function symbol says it is defined exactly if it has one body, and aliases lead to definitions.
//! 7. Every index names an entry of its table (`verify_tables`).
//!
//! A message is fit for a user whose file is at fault. What helps only to mend a pass is in its notes.

use crate::verify_tables::{verify_function_tables, verify_module_tables};
use crate::*;
use sancc_support::{Result, error};
use smallvec::SmallVec;

pub fn verify_module(module: &Module) -> Result<()> {
    verify_outline(module)?;
    let mut bodies = module.symbols.table().side_table(0u32);
    for function in &module.functions {
        verify_body(function, module)?;
        bodies[function.symbol] += 1;
    }
    match module
        .symbols
        .iter()
        .find(|&(id, symbol)| symbol.function().is_some_and(|own| bodies[id] != u32::from(own.is_defined)))
    {
        Some((_, symbol)) => Err(error!("@{} is not defined properly", symbol.name)),
        None => Ok(()),
    }
}

/// Checks a function against the module that it belongs to, whose outline is sound and need not hold it.
pub fn verify_body(function: &Function, module: &Module) -> Result<()> {
    verify_function_tables(function, module)?;
    verify_function(function, &module.symbols)
}

/// Checks all of a module but its functions' bodies.
pub fn verify_outline(module: &Module) -> Result<()> {
    verify_module_tables(module)?;
    for (id, symbol) in module.symbols.iter() {
        let is_sound = match &symbol.kind {
            SymbolKind::Function(_) | SymbolKind::Variable(_) => true,
            &SymbolKind::OffsetAlias(target, _) => {
                module.symbols[target].variable().is_some() && module.symbols[target].is_emitted()
            }
            SymbolKind::Alias(_) | SymbolKind::Indirect(_) => {
                let next = |&link: &SymbolId| match module.symbols[link].kind {
                    SymbolKind::Alias(target) | SymbolKind::Indirect(target) => Some(target),
                    _ => None,
                };
                let end =
                    std::iter::successors(Some(id), next).take(module.symbols.table().len() + 1).last().unwrap_or(id);
                next(&end).is_none() && module.symbols[end].is_emitted()
            }
        };
        if !is_sound {
            return Err(error!("@{} is not defined properly", symbol.name));
        }
    }
    Ok(())
}

pub fn verify_function(function: &Function, symbols: &Symbols) -> Result<()> {
    let result = verify_blocks(function).and_then(|()| verify_instructions(function));
    result
        .map_err(|error| error.within(format_args!("in @{}", symbols[function.symbol].name)).at(function.place.clone()))
}

/// Names a block by its position, as a reader of the text would count.
fn block_name(function: &Function, block: Block) -> String {
    format!(
        "block {} of {}",
        1 + function.layout.iter().take_while(|&&each| each != block).count(),
        function.layout.len()
    )
}

fn verify_blocks(function: &Function) -> Result<()> {
    let mut in_layout = function.blocks.side_table(false);
    let mut expected = function.blocks.side_table(Vec::new());
    for &block in &function.layout {
        if std::mem::replace(&mut in_layout[block], true) {
            return Err(error!("{} is in the layout twice", block_name(function, block)));
        }
        if !function.is_terminated(block) {
            return Err(error!("{} has no terminator", block_name(function, block)));
        }
        let count = function[block].successors.len();
        let fits = match function[function.terminator(block)].op {
            Op::Jump => count == 1,
            Op::Branch => count == 2,
            Op::Switch(cases) => {
                let distinct: rustc_hash::FxHashSet<_> = function.cases[cases].iter().collect();
                count == function.cases[cases].len() + 1 && count == distinct.len() + 1
            }
            Op::AssemblyGoto(_) => count >= 1,
            Op::IndirectJump => true,
            _ => count == 0,
        };
        if !fits {
            return Err(error!("the successors of {} do not suit its terminator", block_name(function, block)));
        }
        for successor in function.distinct_successors(block) {
            expected[successor].push(block);
        }
    }
    if function.layout.is_empty() || !expected[function.entry()].is_empty() {
        return Err("the entry block is missing or has predecessors".into());
    }
    for block in function.blocks.keys() {
        let mut listed = if in_layout[block] { function[block].predecessors.to_vec() } else { Vec::new() };
        listed.sort_unstable();
        expected[block].sort_unstable();
        if listed != expected[block] {
            return Err(error!("a block lists the wrong predecessors")
                .with_note(format!("{block:?} lists {listed:?} but has {:?}", expected[block])));
        }
    }
    match function.labels.iter().find(|&(_, &block)| block.is_some() && !in_layout[block]) {
        Some(_) => Err("a label names a block outside the layout".into()),
        None => Ok(()),
    }
}

fn verify_instructions(function: &Function) -> Result<()> {
    let dominators = Dominators::new(function);
    let mut position = function.values.side_table(u32::MAX);
    for &block in &function.layout {
        for (index, &value) in function[block].instructions.iter().enumerate() {
            if function[value].block != block || std::mem::replace(&mut position[value], index as u32) != u32::MAX {
                return Err(error!("an instruction is misplaced")
                    .with_note(format!("{value:?} in {block:?}: {:?}", function[value])));
            }
        }
    }
    for &block in &function.layout {
        let (phi_count, length) = (function.phis(block).count(), function[block].instructions.len());
        for (index, &value) in function[block].instructions.iter().enumerate() {
            let instruction = &function[value];
            let fail = |problem: &str| {
                let types: Vec<Type> = instruction.operands.iter().map(|&operand| function[operand].ty).collect();
                let error = error!("{problem}, at instruction {} in {}", index + 1, block_name(function, block));
                Err(error.with_note(format!("{value:?} = {instruction:?} with operand types {types:?}")))
            };
            if (instruction.op == Op::Phi) != (index < phi_count)
                || instruction.op.is_terminator() != (index + 1 == length)
            {
                return fail("a phi or terminator is out of place");
            }
            if instruction.flags.contains(Flags::MUST_TAIL) && function.required_tail_call(block) != Some(value) {
                return fail("no return follows a call that must be a jump, or its signature is not its caller's");
            }
            if !is_well_typed(function, instruction) {
                return fail("wrong operands");
            }
            for (operand_index, &operand) in instruction.operands.iter().enumerate() {
                if function[operand].op.is_floating() {
                    continue;
                }
                if position[operand] == u32::MAX {
                    return fail("an operand is not in the function");
                }
                let home = function[operand].block;
                let user = if instruction.op == Op::Phi { function[block].predecessors[operand_index] } else { block };
                let precedes = instruction.op == Op::Phi || home != block || position[operand] < position[value];
                let is_available = precedes && dominators.dominates(home, user);
                if !is_available && dominators.is_reachable(user) && !instruction.op.is_debug() {
                    return fail("a definition does not dominate its use");
                }
            }
        }
    }
    Ok(())
}

fn is_well_typed(function: &Function, instruction: &Instruction) -> bool {
    use Type::*;
    let ty = instruction.ty;
    let mut types = SmallVec::<[Type; 8]>::new();
    instruction.operands.iter().for_each(|&operand| types.push(function[operand].ty));
    let is_constant = |index: usize| function.constant_bits(instruction.operands[index]).is_some();
    let is_storable = |ty: Type| ty.bits() >= 8;
    let types_of = |parameters: &[Parameter]| parameters.iter().map(|parameter| parameter.ty).collect::<Vec<_>>();
    if types.contains(&Void) || (types.contains(&Tuple) && !matches!(instruction.op, Op::Extract(_))) {
        return false;
    }
    match (instruction.op.plain(), &types[..]) {
        (plain, _) if plain != instruction.op && StrictOp::of(plain).is_none() => false,
        (Op::FloatCompare(_), _) if ty.is_vector() && matches!(instruction.op, Op::Strict(_)) => false,
        (Op::Phi, _) => {
            ty.bits() > 0
                && types.len() == function[instruction.block].predecessors.len()
                && types.iter().all(|&each| each == ty)
        }
        (Op::Binary(op), &[left, right]) => {
            left == ty && right == ty && if op.is_float() { ty.lane().is_float() } else { ty.lane().is_integer() }
        }
        (Op::Compare(_), &[left, right]) => left == right && !left.lane().is_float() && ty == left.comparison_result(),
        (Op::FloatCompare(_), &[left, right]) => {
            left == right && left.lane().is_float() && ty == left.comparison_result()
        }
        (Op::Cast(op), &[from]) => is_valid_cast(op, from, ty),
        (Op::FloatNegate, &[from]) => from == ty && ty.lane().is_float(),
        (Op::Select, &[I1, left, right]) => left == ty && right == ty,
        (Op::PointerAdd, [Pointer, I64]) | (Op::DynamicAlloca(_), [I64]) => ty == Pointer,
        (Op::ExtractLane(lane), &[from]) => {
            from.is_vector() && ty == from.lane() && u32::from(lane) < from.lane_count()
        }
        (Op::InsertLane(lane), &[into, part]) => {
            into == ty && ty.is_vector() && part == ty.lane() && u32::from(lane) < ty.lane_count()
        }
        (Op::Shuffle, &[left, right, I128]) => left == ty && right == ty && ty.is_vector() && is_constant(2),
        (Op::Load(_), [Pointer]) => is_storable(ty),
        (Op::Store(_), &[Pointer, stored]) => ty == Void && is_storable(stored),
        (Op::AtomicUpdate(..), &[Pointer, operand]) => operand == ty && (8..=64).contains(&ty.bits()),
        (Op::CompareExchange(..), &[Pointer, old, new]) => old == ty && new == ty && (8..=64).contains(&ty.bits()),
        (Op::Call(signature), [Pointer, arguments @ ..]) => {
            let signature = &function.signatures[signature];
            ty == signature.result_type()
                && arguments == types_of(&signature.parameters)
                && is_valid_signature(signature)
        }
        (Op::Extract(index), [Tuple]) => {
            let tuple = instruction.operands[0];
            function.tuple_types(tuple).get(index as usize) == Some(&ty) && function[tuple].block == instruction.block
        }
        (Op::Intrinsic(intrinsic), _) => is_valid_intrinsic(intrinsic, ty, &types, is_constant),
        (Op::Assembly(id) | Op::AssemblyGoto(id), _) => {
            ty == function.assemblies[id].result_type() && types.len() == function.assemblies[id].inputs.len()
        }
        (Op::Check(check), &[checked]) => ty == Void && (checked == Pointer || check.kind == CheckKind::Initialized),
        (Op::Return, _) => {
            types[..] == types_of(&function.signature.results) && is_valid_signature(&function.signature)
        }
        (Op::Switch(_), &[tested]) => tested.is_integer() && tested != I128,
        (Op::Fence(..) | Op::Jump | Op::Unreachable, [])
        | (Op::DebugAddress(_) | Op::IndirectJump, [Pointer])
        | (Op::DebugValue(_), [_])
        | (Op::Branch, [I1]) => ty == Void,
        _ => false,
    }
}

fn is_valid_signature(signature: &Signature) -> bool {
    let travels = |parameter: &Parameter| parameter.ty.bits() > 0 && parameter.ty != Type::I128;
    signature.results.len() <= 2 && signature.parameters.iter().chain(&signature.results).all(travels)
}

fn is_valid_cast(op: CastOp, from: Type, to: Type) -> bool {
    match op {
        CastOp::Truncate => from.is_integer() && to.is_integer() && from.bits() > to.bits(),
        CastOp::ZeroExtend | CastOp::SignExtend => from.is_integer() && to.is_integer() && from.bits() < to.bits(),
        CastOp::FloatTruncate => from.is_float() && to.is_float() && from.bits() > to.bits(),
        CastOp::FloatExtend => from.is_float() && to.is_float() && from.bits() < to.bits(),
        CastOp::FloatToUnsigned | CastOp::FloatToSigned => from.is_float() && to.is_integer(),
        CastOp::UnsignedToFloat | CastOp::SignedToFloat => from.is_integer() && to.is_float(),
        CastOp::PointerToInteger => from == Type::Pointer && to == Type::I64,
        CastOp::IntegerToPointer => from == Type::I64 && to == Type::Pointer,
        CastOp::Bitcast => from.bits() == to.bits() && from != Type::Pointer && to != Type::Pointer,
    }
}

fn is_valid_intrinsic(intrinsic: Intrinsic, ty: Type, types: &[Type], is_constant: impl Fn(usize) -> bool) -> bool {
    use {Intrinsic::*, Type::*};
    match (intrinsic, types) {
        (CountLeadingZeros | CountTrailingZeros | CountOnes | BitReverse, &[from]) => from == ty && ty.is_integer(),
        (ByteSwap, &[from]) => from == ty && ty.is_integer() && ty.bits() >= 16,
        (RotateLeft | RotateRight | Expect, &[left, right]) => left == ty && right == ty && ty.is_integer(),
        (FloatAbsolute | SquareRoot, &[from]) => from == ty && ty.lane().is_float(),
        (CopySign, &[left, right]) => left == ty && right == ty && ty.lane().is_float(),
        (_, &[left, right]) if intrinsic.is_overflow_test() => left == right && left.is_integer() && ty == I1,
        (ThreadLocalAddress, [Pointer]) | (ThreadPointer | StackSave, []) => ty == Pointer,
        (IsConstant, [_]) => ty == I1,
        (Tainted, &[result, left, right]) => result == ty && left == right && (ty == I1 || ty == left),
        (ObjectSize, [Pointer, I1, I1]) => ty == I64 && is_constant(1) && is_constant(2),
        (FrameAddress | ReturnAddress, [I32]) => ty == Pointer && is_constant(0),
        (Prefetch, [Pointer, I32, I32]) => ty == Void && is_constant(1) && is_constant(2),
        (CheckTrap, [I8]) => ty == Void && is_constant(0),
        (MemoryCopy | MemoryMove, [Pointer, Pointer, I64])
        | (MemorySet, [Pointer, I8, I64])
        | (LifetimeStart | LifetimeEnd | VariadicStart | StackRestore, [Pointer])
        | (Trap | DebugTrap, []) => ty == Void,
        _ => false,
    }
}
