//! The bytes of a function's IR.

use super::{Flat, Reader, Writer, carried, enums, indices, structs};
use crate::scopes::{Member, Tree};
use sancc_ir::*;
use sancc_options::operations::TargetOp;
use sancc_options::{Abi, Liberties};
use sancc_support::Place;
use std::sync::Arc;

impl Flat for Function {
    fn put(&self, writer: &mut Writer) {
        let Self {
            symbol,
            signature,
            values,
            blocks,
            layout,
            slots,
            labels,
            signatures,
            cases,
            assemblies,
            constants,
            locations,
            scope,
            place,
            floating,
            finished_callees,
            has_pending_changes,
        } = self;
        let floating_values =
            || values.iter().filter(|(_, it)| it.op.is_floating()).map(|(id, it)| ((it.op, it.ty), id));
        debug_assert!(floating.is_empty() || *floating == floating_values().collect(), "it can be filled again");
        writer.mentions.symbols.reserve(values.len().min(1000) / 8);
        symbol.put(writer);
        signature.put(writer);
        values.put(writer);
        blocks.put(writer);
        layout.put(writer);
        slots.put(writer);
        labels.put(writer);
        signatures.put(writer);
        cases.put(writer);
        assemblies.put(writer);
        constants.put(writer);
        locations.put(writer);
        scope.put(writer);
        place.put(writer);
        // In the order of their mentions. Nobody can ask about one that is no longer mentioned.
        let mentioned = writer.mentions.symbols.items.iter().filter(|_| !finished_callees.is_empty());
        Vec::from_iter(mentioned.filter_map(|id| Some((*id, *finished_callees.get(id)?)))).put(writer);
        has_pending_changes.put(writer);
    }

    fn take(reader: &mut Reader) -> Self {
        Self {
            symbol: reader.take(),
            signature: reader.take(),
            values: reader.take(),
            blocks: reader.take(),
            layout: reader.take(),
            slots: reader.take(),
            labels: reader.take(),
            signatures: reader.take(),
            cases: reader.take(),
            assemblies: reader.take(),
            constants: reader.take(),
            locations: reader.take(),
            scope: reader.take(),
            place: reader.take(),
            floating: Default::default(),
            finished_callees: reader.take::<Vec<_>>().into_iter().collect(),
            has_pending_changes: reader.take(),
        }
    }
}

impl Flat for SymbolId {
    #[inline]
    fn put(&self, writer: &mut Writer) {
        writer.mentions.symbols.add(self).put(writer);
    }

    #[inline]
    fn take(reader: &mut Reader) -> Self {
        let position = reader.take::<u32>();
        reader.mentions.symbols[position as usize]
    }
}

impl Flat for Place {
    fn put(&self, writer: &mut Writer) {
        writer.mentions.places.add(self).put(writer);
    }

    fn take(reader: &mut Reader) -> Self {
        let position = reader.take::<u32>();
        reader.mentions.places[position as usize].clone()
    }
}

impl Writer<'_> {
    /// The two numbers that stand for a scope or a variable.
    #[inline(always)]
    fn member(&mut self, Member { tree, position }: Member) -> [u32; 2] {
        if self.latest_tree.0 != tree {
            self.latest_tree = (tree, self.mentions.trees.add(&tree));
        }
        [self.latest_tree.1, position]
    }
}

impl<'r> Reader<'r> {
    #[inline(always)]
    fn tree(&self, number: u32) -> &'r Tree {
        &self.scopes.trees[self.mentions.trees[number as usize] as usize]
    }
}

impl Flat for ScopeId {
    fn put(&self, writer: &mut Writer) {
        let numbers = writer.scopes.of_scope.get(*self).map(|&member| writer.member(member));
        numbers.put(writer);
    }

    fn take(reader: &mut Reader) -> Self {
        let numbers: Option<[u32; 2]> = reader.take();
        numbers.map_or(Self::NONE, |[tree, position]| reader.tree(tree).scopes[position as usize])
    }
}

impl Flat for VariableId {
    #[inline(always)]
    fn put(&self, writer: &mut Writer) {
        let Some(&Some(member)) = writer.scopes.of_variable.get(*self) else { return writer.is_portable = false };
        let numbers = writer.member(member);
        writer.numbers(numbers);
    }

    #[inline(always)]
    fn take(reader: &mut Reader) -> Self {
        let [tree, position] = reader.numbers();
        reader.tree(tree).variables[position as usize]
    }
}

/// In the bytes, for line 0, which is none. Any other is counted from the first of its function.
const NO_LINE: u32 = u32::MAX;

impl Flat for Location {
    #[inline(always)]
    fn put(&self, writer: &mut Writer) {
        let Self { line, column, scope, inlined_at } = *self;
        let Some(&member) = writer.scopes.of_scope.get(scope) else { return writer.is_portable = false };
        let [tree, position] = writer.member(member);
        // The sign goes to the lowest bit.
        let distance = line.wrapping_sub(writer.scopes.trees[member.tree as usize].line) as i32;
        let counted = (distance << 1 ^ distance >> 31) as u32;
        writer.is_portable &= counted != NO_LINE;
        writer.numbers([tree, position, if line == 0 { NO_LINE } else { counted }, column, inlined_at.0]);
    }

    #[inline(always)]
    fn take(reader: &mut Reader) -> Self {
        let [tree, position, counted, column, inlined_at] = reader.numbers();
        let (tree, distance) = (reader.tree(tree), counted >> 1 ^ (counted & 1).wrapping_neg());
        let line = if counted == NO_LINE { 0 } else { tree.line.wrapping_add(distance) };
        Self { line, column, scope: tree.scopes[position as usize], inlined_at: LocationId(inlined_at) }
    }
}

impl Flat for Instruction {
    #[inline(always)]
    fn put(&self, writer: &mut Writer) {
        let Self { op, ty, flags, liberties, block, location, operands } = self;
        op.put(writer);
        let (kind, operands) = (u16::from_le_bytes([ty.code(), liberties.bits()]), &operands[..]);
        let (count, operand) = (operands.len() as u32, |index: usize| operands.get(index).map_or(0, |value| value.0));
        writer.numbers([kind.into(), flags.bits().into(), block.0, location.0, count, operand(0), operand(1)]);
        Value::put_all(operands.get(2..).unwrap_or_default(), writer);
    }

    #[inline(always)]
    fn take(reader: &mut Reader) -> Self {
        let op = reader.take();
        let [kind, flags, block, location, count, first, second] = reader.numbers();
        let mut operands = Operands::from_slice(&[Value(first), Value(second)]);
        operands.truncate(count as usize);
        for _ in 2..count {
            operands.push(reader.take());
        }
        Self {
            op,
            ty: Type::from_code(kind as u8),
            flags: Flags::from_bits_retain(flags as u16),
            liberties: Liberties::from_bits_retain((kind >> 8) as u8),
            block: Block(block),
            location: LocationId(location),
            operands,
        }
    }
}

impl Flat for BlockData {
    #[inline(always)]
    fn put(&self, writer: &mut Writer) {
        let Self { instructions, successors, predecessors } = self;
        // Most often they are numbered in a row.
        let first = instructions.first().map_or(0, |value| value.0);
        let mut in_a_row = 0;
        while instructions.get(in_a_row) == Some(&Value(first + in_a_row as u32)) {
            in_a_row += 1;
        }
        let count = instructions.len() as u32;
        writer.numbers([first, in_a_row as u32, count, successors.len() as u32, predecessors.len() as u32]);
        Value::put_all(&instructions[in_a_row..], writer);
        Block::put_all(successors, writer);
        Block::put_all(predecessors, writer);
    }

    #[inline(always)]
    fn take(reader: &mut Reader) -> Self {
        let [first, in_a_row, count, successors, predecessors] = reader.numbers();
        let mut block = Self { instructions: Vec::with_capacity(count as usize), ..Self::default() };
        block.instructions.extend((first..first + in_a_row).map(Value));
        for _ in in_a_row..count {
            block.instructions.push(reader.take());
        }
        for (list, count) in [(&mut block.successors, successors), (&mut block.predecessors, predecessors)] {
            for _ in 0..count {
                list.push(reader.take());
            }
        }
        block
    }
}

impl Flat for Slot {
    fn put(&self, writer: &mut Writer) {
        let Self { size, alignment, holds_array, origin } = self;
        ((*size, *alignment), (*holds_array, origin.is_some())).put(writer);
        if let Some((name, line)) = origin {
            writer.slice(name.as_bytes());
            writer.mentions.lines.add(line).put(writer);
        }
    }

    fn take(reader: &mut Reader) -> Self {
        let ((size, alignment), (holds_array, has_origin)): (_, (_, bool)) = reader.take();
        let origin = has_origin.then(|| {
            let (name, line) = (reader.text().into(), reader.take::<u32>());
            (name, reader.mentions.lines[line as usize])
        });
        Self { size, alignment, holds_array, origin }
    }
}

impl Flat for Arc<Signature> {
    fn put(&self, writer: &mut Writer) {
        let Signature { parameters, results, variadic_from, abi } = &**self;
        parameters.put(writer);
        writer.slice(results);
        (*variadic_from, *abi).put(writer);
    }

    fn take(reader: &mut Reader) -> Self {
        let parameters = reader.take();
        let results = (0..reader.take::<u32>()).map(|_| reader.take()).collect();
        Self::new(Signature { parameters, results, variadic_from: reader.take(), abi: reader.take() })
    }
}

impl Flat for ConstantPool {
    fn put(&self, writer: &mut Writer) {
        let entries = Vec::from_iter((0..).map_while(|index| self.get(index)));
        (entries.len() as u32).put(writer);
        entries.into_iter().for_each(|entry| writer.slice(entry));
    }

    fn take(reader: &mut Reader) -> Self {
        let mut pool = Self::default();
        (0..reader.take::<u32>()).for_each(|_| _ = pool.add(reader.counted_bytes()));
        pool
    }
}

indices!(Value, Block, SlotId, Label, SignatureId, CasesId, AssemblyId, LocationId);

carried! {
    Type: u8 = |it| it.code(), |code| Self::from_code(code);
    Attribute: u64 = |it| it.bits(), |bits| Self::from_bits_retain(bits);
    Bits: u64 = |it| { it.0 }, |bits| Self(bits);
    TargetOp: String = |it| it.name().into(), |name| Self::known(&name);
}

impl Flat for Access {
    #[inline(always)]
    fn put(&self, writer: &mut Writer) {
        let Self { alignment_log2, ordering, tag: AliasTag { class, member } } = *self;
        let word =
            u64::from(member) << 32 | u64::from_le_bytes([alignment_log2, ordering as u8, class as u8, 0, 0, 0, 0, 0]);
        writer.append(&word.to_le_bytes());
    }

    #[inline(always)]
    fn take(reader: &mut Reader) -> Self {
        let [alignment_log2, ordering, class, _, member @ ..] = reader.array::<8>();
        let tag = AliasTag { class: AliasClass::ALL[usize::from(class)], member: u32::from_le_bytes(member) };
        Self { alignment_log2, ordering: Ordering::ALL[usize::from(ordering)], tag }
    }
}

/// For enums without fields, whose `ALL` is in the order of their declaration.
macro_rules! listed {
    ($($name:ty),*) => {
        carried! { $($name: u8 = |it| *it as u8, |code| Self::ALL[usize::from(code)];)* }
        $(const _: () = {
            let mut index = 0;
            while index < <$name>::ALL.len() {
                assert!(<$name>::ALL[index] as u8 as usize == index);
                index += 1;
            }
        };)*
    };
}
listed!(Abi, AliasClass, AtomicOp, BinaryOp, CastOp, CheckKind, FloatPredicate, Intrinsic, Ordering, Predicate);

structs! {
    Parameter { ty, passing, no_alias, no_undefined }
    Check { kind, is_write, recovers, alignment_log2, size }
    Weights { if_true, if_false }
    Cases { values, weights }
    InlineAssembly { template, outputs, inputs, clobbers, is_volatile, place }
    AssemblyOutput { constraint, ty, early_clobber }
}

enums! {
    Passing { Direct, SignExtended, ZeroExtended, ByValue { size, alignment }, StructReturn { size, alignment } }
    StrictOp { Binary(op), Cast(op), Compare { predicate, signals }, SquareRoot }
    Op {
        Binary(op), Cast(op), Intrinsic(op), Strict(op), Target(op),
        Parameter(index), Constant(bits), PooledConstant(index), Undefined, Symbol(id), Slot(id), LabelAddress(label),
        Phi, Compare(predicate), FloatCompare(predicate), FloatNegate, Select, Blend, PointerAdd,
        ExtractLane(lane), InsertLane(lane), Shuffle,
        Load(access), Store(access), AtomicUpdate(op, ordering), CompareExchange(success, failure),
        Fence(ordering, is_for_signals), DynamicAlloca(alignment), Call(signature), Extract(index), Assembly(id),
        Check(check), DebugAddress(variable), DebugValue(variable),
        Jump, Branch(weights), Switch(cases), IndirectJump(cases), AssemblyGoto(id), Return, Unreachable,
        ReplacedBy(value), Removed,
    }
}
