//! Scalar replacement of aggregates, and promotion of locals to SSA values.
//!
//! Each part that `partition` chooses becomes a variable. One walk rewrites the accesses, forwarding values within
//! each block; a read of what an earlier block wrote gets a placeholder, which `SsaBuilder` then resolves.

use super::partition::{self, Part, Plan, slot_and_offset};
use crate::ssa::SsaBuilder;
use crate::{Changed, Context, records};
use sancc_ir::*;

crate::register_pass!("sroa", Optional, Function(run));

/// A promoted pointer can free the slot that it pointed to, and so on.
const ROUND_LIMIT: usize = 6;

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let mut changed = Changed::Nothing;
    for _ in 0..ROUND_LIMIT {
        if function.slots.is_empty() {
            break;
        }
        changed = changed.max(context.prune(function));
        let mut plan = partition::plan(function);
        super::crowded_joins::spare(function, &mut plan, context);
        if plan.parts.iter().all(|(_, parts)| parts.as_ref().is_none_or(|parts| parts.is_empty())) {
            break;
        }
        let mut promoter = Promoter::new(function, &plan);
        promoter.names_unset = context.attributes.flags.contains(Attribute::ADDRESS_AND_MEMORY);
        promoter.rewrite(function);
        let exposed_a_slot = promoter.exposed_a_slot;
        promoter.connect(function, context);
        function.commit();
        changed = changed.max(Changed::Instructions);
        if !plan.has_deferred && !exposed_a_slot {
            break;
        }
    }
    if changed != Changed::Nothing {
        context.compact(function);
    }
    changed
}

#[derive(Clone)]
struct Variable {
    part: Part,
    /// Its value so far in the block being rewritten, if that is `block`.
    block: Block,
    value: Value,
    /// Its position in `Promoter::definitions`, if that block has written it.
    definition: Option<usize>,
    /// The source variable that it is the whole of.
    record: Option<(VariableId, LocationId)>,
}

struct Promoter<'p> {
    plan: &'p Plan,
    first_variable: EntityVec<SlotId, usize>,
    variables: Vec<Variable>,
    /// Each of these is a variable, a block, and the value at that block's end or start.
    definitions: Vec<(usize, Block, Value)>,
    placeholders: Vec<(usize, Block, Value)>,
    exposed_a_slot: bool,
    /// A variable's value before its first write is to say which variable that is.
    names_unset: bool,
}

impl<'p> Promoter<'p> {
    fn new(function: &Function, plan: &'p Plan) -> Self {
        let mut variables = Vec::new();
        let first_variable = plan
            .parts
            .iter()
            .map(|(_, parts)| {
                let first = variables.len();
                variables.extend(parts.iter().flatten().map(|&part| Variable {
                    part,
                    block: Block::NONE,
                    value: Value::NONE,
                    definition: None,
                    record: None,
                }));
                first
            })
            .collect();
        let mut promoter = Self {
            plan,
            first_variable,
            variables,
            definitions: Vec::new(),
            placeholders: Vec::new(),
            exposed_a_slot: false,
            names_unset: false,
        };
        for value in function.instructions().take_while(|_| function.scope.is_some()) {
            if let Op::DebugAddress(source) = function[value].op
                && function.record_offset(value) == 0
                && let Some((slot, 0)) = promoter.promoted(function, function[value].operands[0])
                && let Some([only]) = plan.parts[slot].as_deref()
                && u64::from(only.ty.natural_alignment()) == function.slots[slot].size
            {
                promoter.variables[promoter.first_variable[slot]].record = Some((source, function[value].location));
            }
        }
        promoter
    }

    #[inline]
    fn promoted(&self, function: &Function, pointer: Value) -> Option<(SlotId, u64)> {
        // An address that a promoted load has just revealed was not planned for: its slot counted as escaping.
        slot_and_offset(function, pointer).filter(|&(slot, _)| self.plan.parts[slot].is_some())
    }

    /// The variables that hold some of the bytes from `start` to `end`.
    fn overlapping(&self, slot: SlotId, start: u64, end: u64) -> std::ops::Range<usize> {
        let (parts, first) = (self.plan.parts[slot].as_deref().unwrap_or_default(), self.first_variable[slot]);
        first + parts.partition_point(|part| part.end() <= start)
            ..first + parts.partition_point(|part| part.offset < end)
    }

    fn rewrite(&mut self, function: &mut Function) {
        for position in 0..function.layout.len() {
            let block = function.layout[position];
            let instructions = std::mem::take(&mut function[block].instructions);
            function[block].instructions.reserve(instructions.len() / 2 + 1);
            let mut builder = Builder::new(function, block);
            if position == 0 && self.names_unset {
                self.plan.parts.keys().for_each(|slot| self.make_unset(&mut builder, slot));
            }
            for value in instructions {
                builder.location = builder[value].location;
                if !self.rewrite_access(&mut builder, value) {
                    builder.keep(value);
                }
            }
        }
    }

    /// Says whether the instruction concerned a promoted slot, and is now gone.
    fn rewrite_access(&mut self, builder: &mut Builder, value: Value) -> bool {
        let op = builder[value].op;
        let Some(&first) = builder[value].operands.first() else { return false };
        if let Op::Intrinsic(intrinsic) = op
            && intrinsic.is_bulk_memory()
        {
            return self.rewrite_bulk(builder, value, intrinsic);
        }
        if !matches!(op, Op::Load(_) | Op::Store(_) | Op::PointerAdd | Op::DebugAddress(_) | Op::DebugValue(_))
            && !op.is_lifetime_marker()
        {
            return false;
        }
        let Some((slot, offset)) = self.promoted(builder, first) else { return false };
        match op {
            Op::Load(_) => {
                let variable = self.overlapping(slot, offset, offset + 1).start;
                let loaded = self.read_piece(builder, variable, Part { offset, ty: builder[value].ty });
                builder.replace(value, loaded);
                return true;
            }
            Op::Store(_) => {
                let stored = builder.operand(value, 1);
                self.exposed_a_slot |= slot_and_offset(builder, stored).is_some();
                self.write_piece(builder, self.overlapping(slot, offset, offset + 1).start, offset, stored);
            }
            // Later accesses still find their slot through it. It is dead after that.
            Op::PointerAdd => return false,
            Op::DebugValue(_) => {
                records::make_unknown(builder, value);
                return false;
            }
            Op::Intrinsic(Intrinsic::LifetimeStart) => self.make_unset(builder, slot),
            _ => {}
        }
        builder.remove(value);
        true
    }

    fn make_unset(&mut self, builder: &mut Builder, slot: SlotId) {
        for variable in self.overlapping(slot, 0, u64::MAX) {
            let ty = self.variables[variable].part.ty;
            let value = if self.names_unset && builder.slots[slot].origin.is_some() {
                let address = builder.floating_value(Op::Slot(slot), Type::Pointer);
                builder.intrinsic(Intrinsic::Unset, ty, &[address])
            } else {
                builder.undefined(ty)
            };
            self.define(builder.block, variable, value);
        }
    }

    fn rewrite_bulk(&mut self, builder: &mut Builder, value: Value, intrinsic: Intrinsic) -> bool {
        let [destination, source, size] = [0, 1, 2].map(|index| builder[value].operands[index]);
        let into = self.promoted(builder, destination);
        let Some((slot, start)) = into.or_else(|| self.promoted(builder, source)) else { return false };
        let alignments = builder[value].flags.bulk_alignments();
        let end = start + builder.constant_bits(size).unwrap_or(0) as u64;
        for variable in self.overlapping(slot, start, end).filter(|_| start < end) {
            let part = self.variables[variable].part;
            let offset = part.offset.max(start);
            let bits = (part.end().min(end) - offset) as u32 * 8;
            let ty = Type::integer(bits).filter(|_| bits != part.ty.bits()).unwrap_or(part.ty);
            let [to, from] = alignments.map(|alignment| Access::aligned(alignment).displaced(offset - start));
            if into.is_none() {
                let (piece, address) = (
                    self.read_piece(builder, variable, Part { offset, ty }),
                    builder.offset(destination, (offset - start) as i64),
                );
                builder.store(address, piece, to);
                continue;
            }
            let piece = match builder.constant_bits(source).filter(|_| intrinsic == Intrinsic::MemorySet) {
                Some(byte) => builder.constant(ty, u128::MAX / 255 * byte),
                None => {
                    let address = builder.offset(source, (offset - start) as i64);
                    builder.load(ty, address, from)
                }
            };
            self.write_piece(builder, variable, offset, piece);
        }
        builder.remove(value);
        true
    }

    fn read(&mut self, builder: &mut Builder, index: usize) -> Value {
        let variable = &mut self.variables[index];
        if variable.block != builder.block {
            let placeholder = builder.values.push(Instruction::new(Op::Phi, variable.part.ty, &[]));
            (variable.block, variable.value, variable.definition) = (builder.block, placeholder, None);
            self.placeholders.push((index, builder.block, placeholder));
        }
        variable.value
    }

    fn define(&mut self, block: Block, index: usize, value: Value) {
        let variable = &mut self.variables[index];
        match variable.definition.filter(|_| variable.block == block) {
            Some(position) => self.definitions[position].2 = value,
            None => {
                variable.definition = Some(self.definitions.len());
                self.definitions.push((index, block, value));
            }
        }
        (variable.block, variable.value) = (block, value);
    }

    fn read_piece(&mut self, builder: &mut Builder, variable: usize, piece: Part) -> Value {
        let (part, whole) = (self.variables[variable].part, self.read(builder, variable));
        if part.ty.size() == piece.ty.size() {
            return builder.reinterpret(whole, piece.ty);
        }
        let within = piece.offset - part.offset;
        if let Some((vector, lane)) = as_lane(part.ty, piece.ty, within) {
            let vector = builder.reinterpret(whole, vector);
            let lane = builder.emit(Op::ExtractLane(lane), builder[vector].ty.lane(), &[vector]);
            return builder.reinterpret(lane, piece.ty);
        }
        if part.ty.bits() > 128 {
            let vector = builder.vector_part(whole, within as u32, piece.ty.size());
            return builder.reinterpret(vector, piece.ty);
        }
        let bits = builder.reinterpret(whole, integer_like(part.ty));
        let shifted = builder.binary_with_constant(BinaryOp::LogicalShiftRight, bits, within as i64 * 8);
        let narrow = builder.resize(shifted, integer_like(piece.ty), false);
        builder.reinterpret(narrow, piece.ty)
    }

    fn write_piece(&mut self, builder: &mut Builder, variable: usize, offset: u64, piece: Value) {
        let (part, ty) = (self.variables[variable].part, builder[piece].ty);
        let within = offset - part.offset;
        let whole = if part.ty.size() == ty.size() {
            piece
        } else if let Some((vector, lane)) = as_lane(part.ty, ty, within) {
            let old = self.read(builder, variable);
            let (old, piece) = (builder.reinterpret(old, vector), builder.reinterpret(piece, vector.lane()));
            builder.emit(Op::InsertLane(lane), vector, &[old, piece])
        } else if part.ty.bits() > 128 {
            let (old, piece) = (self.read(builder, variable), builder.reinterpret(piece, part.ty.resized(ty.bits())));
            builder.with_vector_part(old, within as u32, piece)
        } else {
            let (wide, old) = (integer_like(part.ty), self.read(builder, variable));
            let (old, mask) = (builder.reinterpret(old, wide), builder.constant(wide, !(ty.mask() << (within * 8))));
            let (kept, narrow) =
                (builder.binary(BinaryOp::And, old, mask), builder.reinterpret(piece, integer_like(ty)));
            let widened = builder.resize(narrow, wide, false);
            let shifted = builder.binary_with_constant(BinaryOp::ShiftLeft, widened, within as i64 * 8);
            builder.binary(BinaryOp::Or, kept, shifted)
        };
        let whole = builder.reinterpret(whole, part.ty);
        self.define(builder.block, variable, whole);
        if let Some((source, location)) = self.variables[variable].record {
            let record = builder.emit(Op::DebugValue(source), Type::Void, &[whole]);
            builder[record].location = location;
        }
    }

    fn connect(mut self, function: &mut Function, context: &mut Context) {
        if self.placeholders.is_empty() {
            return;
        }
        let dominators = context.dominators(function);
        let mut ssa = SsaBuilder::new(function, &dominators);
        let mut records = Vec::new();
        self.definitions.sort_unstable();
        self.placeholders.sort_unstable();
        for placeholders in self.placeholders.chunk_by(|left, right| left.0 == right.0) {
            let index = placeholders[0].0;
            let own = self.definitions[self.definitions.partition_point(|entry| entry.0 < index)..]
                .iter()
                .take_while(|entry| entry.0 == index);
            ssa.begin(self.variables[index].part.ty, own.map(|&(_, block, value)| (block, value)));
            for &(_, block, placeholder) in placeholders {
                let value = ssa.value_at_start(function, block);
                function.replace(placeholder, value);
            }
            if let Some((source, location)) = self.variables[index].record {
                for &phi in ssa.phis() {
                    let record = Instruction::new(Op::DebugValue(source), Type::Void, &[phi]);
                    records.push(function.values.push(Instruction { block: function[phi].block, location, ..record }));
                }
            }
        }
        ssa.finish(function, records);
    }
}

fn integer_like(ty: Type) -> Type {
    Type::integer(ty.bits()).expect("a part that is taken apart has an integer's size")
}

/// The vector type and the lane by which a scalar can be reached within a vector.
fn as_lane(whole: Type, piece: Type, offset: u64) -> Option<(Type, u8)> {
    let size = u64::from(piece.size());
    Type::vector_in(if piece == Type::Pointer { Type::I64 } else { piece }, whole.bits())
        .filter(|_| whole.is_vector() && offset.is_multiple_of(size))
        .map(|vector| (vector, (offset / size) as u8))
}
