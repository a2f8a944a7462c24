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
        debug_assert!(
            floating.is_empty()
                || values.iter().all(|(id, it)| !it.op.is_floating() || floating.get(&(it.op, it.ty)) == Some(&id)),
            "the table of floating values can be filled again"
        );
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
    #[inline]
    fn member(&mut self, Member { tree, position }: Member) {
        if self.latest_tree.0 != tree {
            self.latest_tree = (tree, self.mentions.trees.add(&tree));
        }
        (self.latest_tree.1, position).put(self);
    }
}

impl<'r> Reader<'r> {
    #[inline]
    fn member(&mut self) -> (&'r Tree, usize) {
        let (tree, position): (u32, u32) = self.take();
        (&self.scopes.trees[self.mentions.trees[tree as usize] as usize], position as usize)
    }
}

impl Flat for ScopeId {
    fn put(&self, writer: &mut Writer) {
        self.is_some().put(writer);
        writer.scopes.of_scope.get(*self).inspect(|&&member| writer.member(member));
    }

    fn take(reader: &mut Reader) -> Self {
        if !reader.take::<bool>() {
            return Self::NONE;
        }
        let (tree, position) = reader.member();
        tree.scopes[position]
    }
}

impl Flat for VariableId {
    #[inline]
    fn put(&self, writer: &mut Writer) {
        match writer.scopes.of_variable.get(*self) {
            Some(&Some(member)) => writer.member(member),
            _ => writer.is_portable = false,
        }
    }

    #[inline]
    fn take(reader: &mut Reader) -> Self {
        let (tree, position) = reader.member();
        tree.variables[position]
    }
}

/// A line is counted from the first of its function, and from 1 in the bytes, where 0 still means that there is none.
impl Flat for Location {
    #[inline]
    fn put(&self, writer: &mut Writer) {
        let Self { line, column, scope, inlined_at } = *self;
        let Some(&member) = writer.scopes.of_scope.get(scope) else { return writer.is_portable = false };
        writer.member(member);
        let distance = i64::from(line) - i64::from(writer.scopes.trees[member.tree as usize].line);
        (if line == 0 { 0 } else { distance + i64::from(distance >= 0) }).put(writer);
        (column, inlined_at).put(writer);
    }

    #[inline]
    fn take(reader: &mut Reader) -> Self {
        let (tree, position) = reader.member();
        let line = match reader.take::<i64>() {
            0 => 0,
            counted => i64::from(tree.line) + counted - i64::from(counted > 0),
        };
        Self { line: line as u32, column: reader.take(), scope: tree.scopes[position], inlined_at: reader.take() }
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
    Flags: u16 = |it| it.bits(), |bits| Self::from_bits_retain(bits);
    Liberties: u8 = |it| it.bits(), |bits| Self::from_bits_retain(bits);
    Attribute: u64 = |it| it.bits(), |bits| Self::from_bits_retain(bits);
    Bits: u64 = |it| { it.0 }, |bits| Self(bits);
    TargetOp: String = |it| it.name().into(), |name| Self::known(&name);
    AliasTag: (AliasClass, [u8; 4]) = |it| { let AliasTag { class, member } = *it; (class, member.to_le_bytes()) },
        |parts| Self { class: parts.0, member: u32::from_le_bytes(parts.1) };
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
    Instruction { op, ty, flags, liberties, block, location, operands }
    BlockData { instructions, successors, predecessors }
    Parameter { ty, passing, no_alias, no_undefined }
    Access { alignment_log2, ordering, tag }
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
