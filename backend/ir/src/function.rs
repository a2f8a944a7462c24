//! A function's body: its values, its blocks, and the tables that they refer to.
//!
//! There are no use lists. A pass marks instructions with `replace` and `remove`, reads operands through
//! `resolve` meanwhile, and ends with `commit`, which rewrites every use in one sweep.

use crate::*;
use rustc_hash::FxHashMap;
use sancc_support::Place;
use sancc_support::parallel::Workload;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// Most functions have no more floating values, and their table then never grows.
const USUAL_FLOATING_COUNT: usize = 56;

pub type Blocks = ShortList<Block>;

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub symbol: SymbolId,
    pub signature: Arc<Signature>,
    /// The parameters come first. Some entries may be unused or removed.
    pub values: EntityVec<Value, Instruction>,
    pub blocks: EntityVec<Block, BlockData>,
    /// The blocks that belong to the function, the entry first. Nothing branches to the entry.
    pub layout: Vec<Block>,
    pub slots: EntityVec<SlotId, Slot>,
    /// A label whose block was deleted is `NONE`; its address is then some address in the function.
    pub labels: EntityVec<Label, Block>,
    pub signatures: EntityVec<SignatureId, Arc<Signature>>,
    pub cases: EntityVec<CasesId, Cases>,
    pub assemblies: EntityVec<AssemblyId, InlineAssembly>,
    pub constants: ConstantPool,
    pub locations: EntityVec<LocationId, Location>,
    /// The function's own scope, if the module has debug information.
    pub scope: ScopeId,
    /// For messages: where the source defines it.
    pub place: Option<Place>,
    /// Filled on demand, so that it need not be stored.
    pub floating: FxHashMap<(Op, Type), Value>,
    /// During a bottom-up walk: the functions that it mentions and that were finished before it, with what was proved
    /// of each. Their symbols show that only when the walk ends, since other threads read them.
    pub finished_callees: FxHashMap<SymbolId, Attribute>,
    /// Whether `commit` has work to do.
    pub has_pending_changes: bool,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Phis first, the terminator last.
    pub instructions: Vec<Value>,
    /// In the terminator's order. A block may appear more than once.
    pub successors: Blocks,
    /// Each appears once, however many edges come from it.
    pub predecessors: Blocks,
}

#[derive(Clone, Debug, Default)]
pub struct Slot {
    pub size: u64,
    pub alignment: u32,
    /// Whether it is or holds an array, for the stack protector.
    pub holds_array: bool,
    /// The variable's name and line, for sanitizer reports. Set only when sanitizing.
    pub origin: Option<(Arc<str>, u32)>,
}

impl Slot {
    pub fn new(size: u64, alignment: u32) -> Self {
        Self { size, alignment, ..Self::default() }
    }
}

impl Workload for Function {
    #[inline]
    fn workload(&self) -> usize {
        self.values.len()
    }
}

impl Function {
    /// A function with an empty entry block.
    pub fn new(symbol: SymbolId, signature: Arc<Signature>) -> Self {
        let parameters = signature.parameters.iter().enumerate();
        let values =
            parameters.map(|(index, each)| Instruction::new(Op::Parameter(index as u32), each.ty, &[])).collect();
        let mut function = Self { symbol, signature, values, ..Self::default() };
        function.add_block();
        function
    }

    #[inline]
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    pub fn parameter(&self, index: usize) -> Value {
        Value::from_index(index)
    }

    /// Makes a block and puts it last in the layout.
    pub fn add_block(&mut self) -> Block {
        let block = self.create_block();
        self.layout.push(block);
        block
    }

    /// Makes a block that the caller will put in the layout.
    pub fn create_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Makes a local, and gives its address.
    pub fn add_slot(&mut self, slot: Slot) -> Value {
        let slot = self.slots.push(slot);
        self.floating_value(Op::Slot(slot), Type::Pointer)
    }

    pub fn add_signature(&mut self, signature: &Arc<Signature>) -> SignatureId {
        // Calls of one function tend to stand together, and a full search would be quadratic. Equal ones must
        // share a number wherever they were allocated, or a function from the cache would be optimized otherwise.
        let recent = self.signatures.iter().rev().take(8).find(|(_, known)| *known == signature);
        recent.map(|(id, _)| id).unwrap_or_else(|| self.signatures.push(signature.clone()))
    }

    /// The one value that has this floating operation and type.
    pub fn floating_value(&mut self, op: Op, ty: Type) -> Value {
        if self.floating.is_empty() {
            let known = self.values.iter().filter(|(_, instruction)| instruction.op.is_floating());
            self.floating.reserve(USUAL_FLOATING_COUNT);
            self.floating.extend(known.map(|(value, instruction)| ((instruction.op, instruction.ty), value)));
        }
        *self.floating.entry((op, ty)).or_insert_with(|| self.values.push(Instruction::new(op, ty, &[])))
    }

    /// The constant of any type that has these bits. Excess bits are dropped, and in a wider vector they repeat.
    #[inline]
    pub fn constant(&mut self, ty: Type, bits: u128) -> Value {
        let bits = bits & ty.mask();
        if ty.bits() <= 64 && !ty.is_vector() {
            return self.floating_value(Op::Constant(Bits(bits as u64)), ty);
        }
        self.repeated_constant(ty, bits)
    }

    fn repeated_constant(&mut self, ty: Type, bits: u128) -> Value {
        let bytes: SmallVec<[u8; 64]> = bits.to_le_bytes().into_iter().cycle().take(ty.size() as usize).collect();
        self.pooled_constant(ty, &bytes)
    }

    /// A vector, or a scalar of more than 64 bits.
    pub fn pooled_constant(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let index = self.constants.add(bytes);
        self.floating_value(Op::PooledConstant(index), ty)
    }

    /// The vector with these lanes, of which excess bits are dropped.
    pub fn constant_of_lanes(&mut self, ty: Type, lanes: impl IntoIterator<Item = u128>) -> Value {
        let (width, mut bytes) = (ty.lane().bits() as usize, vec![0; ty.size() as usize]);
        for (index, lane) in lanes.into_iter().enumerate().take(ty.lane_count() as usize) {
            let shifted = (lane & ty.lane().mask()) << (index * width % 8);
            let place = &mut bytes[index * width / 8..][..width.div_ceil(8)];
            place.iter_mut().zip(shifted.to_le_bytes()).for_each(|(byte, part)| *byte |= part);
        }
        self.pooled_constant(ty, &bytes)
    }

    /// The third operand of a `Shuffle` that gives this type.
    pub fn picks(&mut self, ty: Type, picks: impl IntoIterator<Item = u8>) -> Value {
        let bytes = Type::vector(Type::I8, ty.lane_count()).expect("a shuffle gives a vector");
        self.constant_of_lanes(bytes, picks.into_iter().map(u128::from))
    }

    pub fn integer(&mut self, ty: Type, number: i64) -> Value {
        self.constant(ty, number as u128)
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        self.constant(Type::I1, truth.into())
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.floating_value(Op::Undefined, ty)
    }

    pub fn symbol_address(&mut self, symbol: SymbolId) -> Value {
        self.floating_value(Op::Symbol(symbol), Type::Pointer)
    }

    pub fn label_address(&mut self, label: Label) -> Value {
        self.floating_value(Op::LabelAddress(label), Type::Pointer)
    }

    /// A constant's bits, zero-extended, unless it has more than 128.
    #[inline]
    pub fn constant_bits(&self, value: Value) -> Option<u128> {
        match self[value].op {
            Op::Constant(Bits(bits)) => Some(bits.into()),
            Op::PooledConstant(index) => self.constants.bits(index),
            _ => None,
        }
    }

    /// Whether it is a constant, of any size, that has no bit set.
    #[inline]
    pub fn is_zero(&self, value: Value) -> bool {
        self[value].op == Op::Constant(Bits(0))
            || self.pooled_bytes(value).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0))
    }

    pub fn pooled_bytes(&self, value: Value) -> Option<&[u8]> {
        if let Op::PooledConstant(index) = self[value].op { self.constants.get(index) } else { None }
    }

    /// The lanes of a constant vector, each zero-extended.
    pub fn constant_lanes(&self, value: Value) -> Option<impl Iterator<Item = u128>> {
        let (ty, bytes) = (self[value].ty, self.pooled_bytes(value)?);
        let width = ty.lane().bits() as usize;
        Some((0..ty.lane_count() as usize).map(move |index| {
            let own = bytes[index * width / 8..][..width.div_ceil(8)].iter().rev();
            own.fold(0, |bits, &byte| bits << 8 | u128::from(byte)) >> (index * width % 8) & ty.lane().mask()
        }))
    }

    /// A scalar constant of at most 64 bits, sign-extended.
    #[inline]
    pub fn signed_constant(&self, value: Value) -> Option<i64> {
        let instruction = &self[value];
        let Op::Constant(Bits(bits)) = instruction.op else { return None };
        let unused = 64 - instruction.ty.bits();
        Some((bits << unused) as i64 >> unused)
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        *self[block].instructions.last().expect("a block ends in a terminator")
    }

    #[inline]
    pub fn is_terminated(&self, block: Block) -> bool {
        self[block].instructions.last().is_some_and(|&last| self[last].op.is_terminator())
    }

    /// A block's phis, less any that await `commit`.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Value> {
        let leading = self[block].instructions[..self.first_after_phis(block)].iter().copied();
        leading.filter(|&value| matches!(self[value].op, Op::Phi))
    }

    /// The position in the block at which an instruction can go first.
    #[inline]
    pub fn first_after_phis(&self, block: Block) -> usize {
        let is_leading = |&&value: &&Value| matches!(self[value].op, Op::Phi | Op::ReplacedBy(_) | Op::Removed);
        self[block].instructions.iter().take_while(is_leading).count()
    }

    /// Every instruction, in layout order.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.layout.iter().flat_map(|&block| self[block].instructions.iter().copied())
    }

    /// The function that a call names, unless the call is indirect.
    #[inline]
    pub fn callee(&self, call: Value) -> Option<SymbolId> {
        match (self[call].op, self[call].operands.first()) {
            (Op::Call(_), Some(&callee)) => match self[self.resolve(callee)].op {
                Op::Symbol(symbol) => Some(symbol),
                _ => None,
            },
            _ => None,
        }
    }

    /// What is declared or proved of the function that a call names.
    #[inline]
    pub fn callee_attributes(&self, call: Value, symbols: &Symbols) -> Attribute {
        let Some(callee) = self.callee(call) else { return Attribute::empty() };
        symbols.attributes(callee).flags | self.finished_callees.get(&callee).copied().unwrap_or_default()
    }

    /// What a debug record adds to its first operand.
    pub fn record_offset(&self, record: Value) -> i64 {
        self[record].operands.get(1).and_then(|&offset| self.signed_constant(offset)).unwrap_or(0)
    }

    /// Splits a pointer into a base and a constant offset from it.
    #[inline]
    pub fn base_and_offset(&self, pointer: Value) -> (Value, i64) {
        let (mut base, mut offset) = (self.resolve(pointer), 0i64);
        while matches!(self[base].op, Op::PointerAdd)
            && let Some(step) = self.signed_constant(self.operand(base, 1))
        {
            offset = offset.wrapping_add(step);
            base = self.operand(base, 0);
        }
        (base, offset)
    }

    /// The type of the value that a load, store or atomic operation moves.
    #[inline]
    pub fn accessed_type(&self, access: Value) -> Type {
        let instruction = &self[access];
        if let Op::Store(_) = instruction.op { self[instruction.operands[1]].ty } else { instruction.ty }
    }

    /// The types of a tuple's parts.
    pub fn tuple_types(&self, tuple: Value) -> SmallVec<[Type; 4]> {
        match self[tuple].op {
            Op::Call(signature) => self.signatures[signature].results.iter().map(|result| result.ty).collect(),
            Op::Assembly(assembly) => self.assemblies[assembly].outputs.iter().map(|output| output.ty).collect(),
            Op::Target(op) => op.row().results().iter().map(|slot| slot.kind.into()).collect(),
            _ => SmallVec::new(),
        }
    }

    pub fn calls_returns_twice(&self, symbols: &Symbols) -> bool {
        let mut callees = self.instructions().filter_map(|value| self.callee(value));
        callees.any(|callee| symbols.attributes(callee).has(Attribute::RETURNS_TWICE))
    }

    /// The call with `Flags::MUST_TAIL` by which the block leaves the function.
    pub fn required_tail_call(&self, block: Block) -> Option<Value> {
        let (&terminator, body) = self[block].instructions.split_last()?;
        if !matches!(self[terminator].op, Op::Return) {
            return None;
        }
        let call =
            *body.iter().rfind(|&&value| !self[value].op.is_debug() && !matches!(self[value].op, Op::Extract(_)))?;
        let Op::Call(signature) = self[call].op else { return None };
        (self[call].flags.contains(Flags::MUST_TAIL) && self.signatures[signature].matches(&self.signature))
            .then_some(call)
    }

    /// Visits each use of a symbol, other than by a debug record.
    pub fn for_each_reference(&self, mut visit: impl FnMut(SymbolId)) {
        for value in self.instructions().filter(|&value| !self[value].op.is_debug()) {
            for &operand in &self[value].operands {
                if let Op::Symbol(symbol) = self[operand].op {
                    visit(symbol);
                }
            }
        }
    }

    /// The symbols whose addresses it has made, whether or not anything still uses them.
    pub fn symbols_made(&self) -> impl Iterator<Item = SymbolId> {
        self.values
            .as_slice()
            .iter()
            .filter_map(|each| if let Op::Symbol(symbol) = each.op { Some(symbol) } else { None })
    }

    /// The symbols that `for_each_reference` visits, each once.
    pub fn symbols_used(&self) -> Vec<SymbolId> {
        let mut symbols = Vec::new();
        self.for_each_reference(|symbol| symbols.push(symbol));
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    }

    /// How many operands refer to each value, debug records aside.
    pub fn use_counts(&self) -> EntityVec<Value, u32> {
        let mut counts = self.values.side_table(0);
        for value in self.instructions().filter(|&value| !self[value].op.is_debug()) {
            for &operand in &self[value].operands {
                counts[operand] += 1;
            }
        }
        counts
    }

    /// Removes `old`, and makes its uses mean `new`.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        debug_assert!(old != new && self[old].ty == self[new].ty && !self[old].op.is_floating());
        self.remove(old);
        self[old].op = Op::ReplacedBy(new);
    }

    /// Removes an instruction. Any uses that remain become undefined.
    pub fn remove(&mut self, value: Value) {
        let instruction = &mut self.values[value];
        instruction.op = Op::Removed;
        instruction.block = Block::NONE;
        instruction.operands.clear();
        self.has_pending_changes = true;
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Op::ReplacedBy(replacement) = self[value].op {
            value = replacement;
        }
        value
    }

    /// An operand, resolved.
    #[inline]
    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.resolve(self[value].operands[index])
    }

    /// Resolves one instruction's operands in place.
    #[inline(always)]
    pub fn resolve_operands(&mut self, value: Value) {
        let values = self.values.as_slice();
        let is_gone = |operand: &Value| matches!(values[operand.index()].op, Op::ReplacedBy(_) | Op::Removed);
        if values[value.index()].operands.iter().any(is_gone) {
            self.replace_operands(value);
        }
    }

    #[inline(never)]
    fn replace_operands(&mut self, value: Value) {
        for index in 0..self[value].operands.len() {
            let operand = self[value].operands[index];
            if let Op::ReplacedBy(_) | Op::Removed = self[operand].op {
                self[value].operands[index] = self.final_replacement(operand);
            }
        }
    }

    fn final_replacement(&mut self, value: Value) -> Value {
        let resolved = self.resolve(value);
        // Shorten the chain, which may be long where blocks were merged one after another.
        let mut link = value;
        while let Op::ReplacedBy(next) = self[link].op {
            self[link].op = Op::ReplacedBy(resolved);
            link = next;
        }
        if matches!(self[resolved].op, Op::Removed) { self.undefined(self[resolved].ty) } else { resolved }
    }

    /// Carries out the replacements and removals made since the last commit. Says whether there were any.
    pub fn commit(&mut self) -> bool {
        if !std::mem::take(&mut self.has_pending_changes) {
            return false;
        }
        for position in 0..self.layout.len() {
            let block = self.layout[position];
            let (mut instructions, mut kept) = (std::mem::take(&mut self[block].instructions), 0);
            for index in 0..instructions.len() {
                let value = instructions[index];
                if self[value].block == block {
                    self.resolve_operands(value);
                    instructions[kept] = value;
                    kept += 1;
                }
            }
            instructions.truncate(kept);
            self[block].instructions = instructions;
        }
        true
    }

    /// Takes back the values from `first` on, which nothing may still mention.
    pub fn forget_values_from(&mut self, first: Value) {
        for instruction in self.values.as_slice()[first.index()..].iter().filter(|each| each.op.is_floating()) {
            self.floating.remove(&(instruction.op, instruction.ty));
        }
        self.values.truncate(first);
    }

    /// Adds an instruction before the one at `position` in `block`.
    pub fn insert(&mut self, block: Block, position: usize, instruction: Instruction) -> Value {
        let value = self.values.push(Instruction { block, ..instruction });
        self[block].instructions.insert(position, value);
        value
    }

    pub fn insert_before_terminator(&mut self, block: Block, instruction: Instruction) -> Value {
        self.insert(block, self[block].instructions.len() - 1, instruction)
    }

    /// Adds a phi, with one operand for each of the block's predecessors.
    pub fn add_phi(&mut self, block: Block, ty: Type, operands: &[Value]) -> Value {
        self.insert(block, 0, Instruction::new(Op::Phi, ty, operands))
    }

    /// Moves an instruction to the end of `block`. Its old block lists it until `commit`.
    pub fn move_before_terminator(&mut self, value: Value, block: Block) {
        debug_assert!(self[value].block != block);
        self[value].block = block;
        let position = self[block].instructions.len() - 1;
        self[block].instructions.insert(position, value);
        self.has_pending_changes = true;
    }
}

impl Index<Value> for Function {
    type Output = Instruction;

    #[inline]
    fn index(&self, value: Value) -> &Instruction {
        &self.values[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Instruction {
        &mut self.values[value]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
