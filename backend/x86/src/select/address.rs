//! Addressing modes, and the addresses of locals, globals and thread-local variables.

use super::*;
use crate::binds_locally;
use sancc_ir::{SymbolKind, TlsModel};
use sancc_mc::target_of;
use sancc_options::{CodeModel, RelocationModel};

/// The small code model leaves this much room around every symbol. Offsets from frames keep to it too.
const LARGEST_OFFSET: i64 = 1 << 24;
const LONGEST_CHAIN: usize = 6;

/// A memory operand whose registers are virtual.
#[derive(Clone, Copy)]
pub struct Address {
    pub memory: Memory,
    pub base: Option<VReg>,
    pub index: Option<VReg>,
}

impl Address {
    pub fn fixed(memory: Memory) -> Self {
        Self { memory, base: None, index: None }
    }

    pub fn anchored(anchor: Anchor) -> Self {
        Self::fixed(Memory::anchored(anchor, 0))
    }

    pub fn based(base: VReg) -> Self {
        Self { base: Some(base), ..Self::fixed(Memory::NONE) }
    }

    pub fn indexed(base: VReg, index: VReg, scale: u8) -> Self {
        Self { memory: Memory { scale, ..Memory::NONE }, base: Some(base), index: Some(index) }
    }

    pub fn plus(mut self, offset: i32) -> Self {
        self.memory.displacement = self.memory.displacement.wrapping_add(offset);
        self
    }
}

/// `base + index * scale + displacement`, over IR values. The index may be `NONE`.
#[derive(Clone, Copy)]
pub struct Shape {
    pub base: Value,
    pub index: Value,
    pub scale: u8,
    pub displacement: i64,
}

impl Selector<'_> {
    /// Moves constant terms from a value to the displacement, each multiplied by `scale`.
    #[inline]
    fn peel(&self, mut value: Value, scale: i64, displacement: &mut i64) -> Value {
        for _ in 0..LONGEST_CHAIN {
            let instruction = self.get(value);
            match instruction.op {
                Op::Cast(CastOp::IntegerToPointer | CastOp::PointerToInteger) => {}
                // A loop's next value is computed anyway, and using the old one would keep both alive.
                Op::PointerAdd | Op::Binary(BinaryOp::Add) if !self.facts[value].feeds_phi || value == self.current => {
                    let sum = self.immediate(instruction.operands[1]).map(|step| *displacement + step * scale);
                    // Shadow memory is far from its granule's number, which is in a register and so has no limit.
                    let is_of_number = self.get(instruction.operands[0]).op == Op::Cast(CastOp::IntegerToPointer)
                        && self.get(self.get(instruction.operands[0]).operands[0]).op
                            == Op::Binary(BinaryOp::LogicalShiftRight);
                    let limit = if is_of_number { i32::MAX.into() } else { LARGEST_OFFSET };
                    let Some(sum) = sum.filter(|sum| sum.abs() < limit) else { break };
                    *displacement = sum;
                }
                _ => break,
            }
            value = instruction.operands[0];
        }
        value
    }

    /// The value as another times 2, 4 or 8.
    pub(super) fn as_scaled(&self, value: Value) -> Option<(Value, u8)> {
        let instruction = self.get(value);
        let scale = match instruction.op {
            Op::Binary(BinaryOp::ShiftLeft) => {
                1 << self.immediate(instruction.operands[1]).filter(|count| (0..4).contains(count))?
            }
            Op::Binary(BinaryOp::Multiply) => self.immediate(instruction.operands[1])?,
            _ => return None,
        };
        matches!(scale, 1 | 2 | 4 | 8).then(|| (instruction.operands[0], scale as u8))
    }

    pub(super) fn shape(&self, value: Value) -> Shape {
        let mut displacement = 0;
        let base = self.peel(value, 1, &mut displacement);
        let instruction = self.get(base);
        let is_sum = matches!(instruction.op, Op::PointerAdd | Op::Binary(BinaryOp::Add));
        let facts = &self.facts[base];
        let is_local = || facts.uses <= 2 && !facts.feeds_phi && instruction.block == self.get(self.current).block;
        let is_arithmetic =
            self.get(self.current).op.is_pure() && !matches!(self.get(self.current).op, Op::Compare(_) | Op::Cast(_));
        if !is_sum || !(base == self.current || self.is_foldable(base) || (is_local() && !is_arithmetic)) {
            return Shape { base, index: Value::NONE, scale: 1, displacement };
        }
        let (mut base, mut index) = (instruction.operands[0], instruction.operands[1]);
        if instruction.op != Op::PointerAdd && self.as_scaled(index).is_none() && self.as_scaled(base).is_some() {
            (base, index) = (index, base);
        }
        base = self.peel(base, 1, &mut displacement);
        index = self.peel(index, 1, &mut displacement);
        let (index, scale) = self.as_scaled(index).unwrap_or((index, 1));
        Shape { base, index: self.peel(index, scale.into(), &mut displacement), scale, displacement }
    }

    pub(super) fn address(&mut self, value: Value) -> Address {
        if let Op::Slot(slot) = self.get(value).op
            && let Some(anchor) = self.slot_anchor(slot)
        {
            return Address::anchored(anchor);
        }
        let shape = self.shape(value);
        self.address_of_shape(shape, true)
    }

    /// `is_accessed` says that the address goes to an instruction that honours a segment, unlike `lea`.
    pub(super) fn address_of_shape(&mut self, shape: Shape, is_accessed: bool) -> Address {
        let fixed = self.anchor(shape.base).filter(|memory| memory.anchor.is_in_frame() || shape.index.is_none());
        let fixed = fixed.or_else(|| self.thread_local_anchor(shape.base).filter(|_| is_accessed));
        if let Some((variable, TlsModel::InitialExec)) =
            self.thread_local(shape.base).filter(|_| is_accessed && shape.index.is_none())
        {
            let entry = Address::anchored(Anchor::Target(variable, Modifier::TlsGotOffset));
            let mut address = Address::based(self.produce(Code::Mov_r64_rm64, Size::Quad, Part::Memory(entry)));
            address.memory.is_thread_local = true;
            return address.plus(shape.displacement as i32);
        }
        let mut address = fixed.map_or_else(|| Address::based(self.register(shape.base)), Address::fixed);
        if shape.index.is_some() {
            address.index = Some(self.register(shape.index));
            address.memory.scale = shape.scale;
        }
        address.plus(shape.displacement as i32)
    }

    /// The memory operand, with no register, whose address the value is.
    pub(super) fn anchor(&mut self, value: Value) -> Option<Memory> {
        let anchor = match self.get(value).op {
            Op::Slot(slot) => self.slot_anchor(slot)?,
            Op::Symbol(symbol) if self.is_direct(symbol) && !self.is_far(symbol) => {
                Anchor::Target(target_of(symbol), Modifier::None)
            }
            Op::LabelAddress(label) => {
                Anchor::Target(Target::Label(label_of(self.machine.label_blocks[label.0 as usize])), Modifier::None)
            }
            Op::Parameter(index) => return self.incoming_object(index as usize),
            _ => return None,
        };
        Some(Memory::anchored(anchor, 0))
    }

    /// One instruction that computes an address from nothing, if the value is such an address.
    pub(super) fn fixed_address(
        &mut self,
        value: Value,
        destination: impl Fn(Size) -> Argument,
    ) -> Option<Instruction> {
        let mut displacement = 0;
        let base = self.peel(value, 1, &mut displacement);
        let arguments = [destination(Size::Quad), Argument::Memory];
        if let Some(mut memory) = self.anchor(base) {
            memory.displacement += displacement as i32;
            return Some(Instruction::new(Code::Lea_r64_m, &arguments).at(memory));
        }
        let Op::Symbol(symbol) = self.get(value).op else { return None };
        if self.is_far(symbol) {
            return None;
        }
        let entry = Memory::anchored(Anchor::Target(target_of(symbol), Modifier::GotPcRelative), 0);
        Some(Instruction::new(Code::Mov_r64_rm64, &arguments).at(entry))
    }

    /// Whether the symbol is sure to lie within reach of the instruction pointer.
    pub(super) fn is_direct(&self, id: ir::SymbolId) -> bool {
        let symbol = &self.module.symbols[id];
        let is_static = self.module.settings.relocation_model == RelocationModel::Static;
        // To GNU ld a relative reference to a function is a call, for which it does not make the PLT entry the one address.
        let is_copied = symbol.function().is_none() && !self.attributes.code.has(CodeFlags::DATA_THROUGH_GOT);
        ((is_static && (is_copied || self.module.settings.layout.model == CodeModel::Kernel))
            || binds_locally(self.module, symbol))
            && !symbol.is_weak_declaration()
            && !matches!(symbol.kind, SymbolKind::Indirect(_))
    }

    /// Gives a local its room in the frame. One that needs more alignment than the stack has gets no anchor.
    #[inline]
    fn slot_anchor(&mut self, id: ir::SlotId) -> Option<Anchor> {
        let slot = &self.source.slots[id];
        let size = slot.size.max(1).saturating_add(slot.alignment.saturating_sub(16).into());
        let alignment = slot.alignment.clamp(1, 16);
        self.machine.slots[id.0 as usize] =
            machine::Slot { size, alignment, holds_array: slot.holds_array, lifetime: None };
        (slot.alignment <= 16).then_some(Anchor::Slot(id.0))
    }

    /// Where an over-aligned local is, before rounding down.
    fn unrounded_slot(&mut self, id: ir::SlotId) -> Memory {
        self.slot_anchor(id);
        Memory::anchored(Anchor::Slot(id.0), self.source.slots[id].alignment as i32 - 16)
    }

    pub(super) fn overaligned_slot(&mut self, id: ir::SlotId) -> VReg {
        let memory = self.unrounded_slot(id);
        let unrounded = self.produce(Code::Lea_r64_m, Size::Quad, Part::Memory(Address::fixed(memory)));
        self.arithmetic(
            &codes::AND,
            Size::Quad,
            unrounded,
            Source::Immediate(-i64::from(self.source.slots[id].alignment)),
        )
    }

    pub(super) fn scratch(&mut self) -> Address {
        Address::anchored(Anchor::Slot(*self.scratch_slot.get_or_insert_with(|| self.machine.add_slot(16, 16))))
    }

    /// In more than 16 bytes the bits repeat.
    pub(super) fn constant_address(&mut self, bits: u128, size: u8) -> Address {
        self.bytes_address(bits.to_le_bytes().into_iter().cycle().take(size.into()).collect())
    }

    pub(super) fn bytes_address(&mut self, bytes: Box<[u8]>) -> Address {
        let labels = &mut self.machine.labels;
        let label =
            *self.constants.entry(bytes).or_insert_with_key(|bytes| labels.push(LocalLabel::Constant(bytes.clone())));
        self.own_data(Target::Label(label))
    }

    /// Records where a variable that lives in memory is.
    /// Says whether the variable has a place in the frame.
    pub(super) fn locate_variable(&mut self, variable: ir::VariableId, address: Value) -> bool {
        let inlined_at = self.source.locations.get(self.location).map_or(LocationId::NONE, |place| place.inlined_at);
        let (base, offset) = self.source.base_and_offset(address);
        let mut found = FrameVariable { variable, inlined_at, memory: Memory::NONE, alignment: 1, is_indirect: false };
        // Debug information must not change optimized code, so there it cannot make a slot or a value needed.
        let op = self.get(base).op;
        if self.goals.optimize && self.facts[base].uses == 0 && matches!(op, Op::Slot(_)) {
            return false;
        }
        match (self.anchor(base).filter(|memory| memory.anchor.is_in_frame()), op) {
            (Some(memory), _) => {
                found.memory = Memory { displacement: memory.displacement.wrapping_add(offset as i32), ..memory }
            }
            (None, Op::Slot(slot)) if offset == 0 => {
                (found.memory, found.alignment) = (self.unrounded_slot(slot), self.source.slots[slot].alignment);
            }
            _ if self.goals.optimize || op == Op::Undefined => return false,
            _ => {
                found.memory = Memory::anchored(Anchor::Slot(self.machine.add_slot(8, 8)), 0);
                found.is_indirect = true;
                self.store_value(Address::fixed(found.memory), address);
            }
        }
        self.machine.variables.push(found);
        true
    }

    /// The fastest model that the source and the kind of output allow.
    fn tls_model(&self, id: ir::SymbolId) -> TlsModel {
        let mut symbol = &self.module.symbols[id];
        let is_library = self.module.settings.relocation_model == RelocationModel::Pic;
        let possible = match (is_library, binds_locally(self.module, symbol) && (is_library || symbol.is_emitted())) {
            (true, false) => TlsModel::GeneralDynamic,
            (true, true) => TlsModel::LocalDynamic,
            (false, false) => TlsModel::InitialExec,
            (false, true) => TlsModel::LocalExec,
        };
        if let SymbolKind::Alias(original) = symbol.kind {
            symbol = &self.module.symbols[original];
        }
        possible.or_faster(symbol.variable().and_then(|variable| variable.thread_local).unwrap_or(possible))
    }

    /// The variable whose address the value is, if ELF's models apply to it.
    #[inline]
    fn thread_local(&self, value: Value) -> Option<(Target, TlsModel)> {
        let instruction = self.get(value);
        let Op::Intrinsic(Intrinsic::ThreadLocalAddress) = instruction.op else { return None };
        let Op::Symbol(symbol) = self.get(instruction.operands[0]).op else { return None };
        (!self.module.settings.machine.is_darwin()).then(|| (target_of(symbol), self.tls_model(symbol)))
    }

    /// The memory operand for a thread-local variable whose offset the linker knows.
    fn thread_local_anchor(&self, value: Value) -> Option<Memory> {
        let (variable, TlsModel::LocalExec) = self.thread_local(value)? else { return None };
        Some(Memory { is_thread_local: true, ..Memory::anchored(Anchor::Target(variable, Modifier::TlsOffset), 0) })
    }

    pub(super) fn thread_pointer(&mut self) -> VReg {
        let own_address = Address::fixed(Memory { is_thread_local: true, ..Memory::NONE });
        self.produce(Code::Mov_r64_rm64, Size::Quad, Part::Memory(own_address))
    }

    pub(super) fn thread_local_address(&mut self, variable: Value) -> VReg {
        let Op::Symbol(symbol) = self.get(variable).op else {
            self.fail("the address of a thread-local variable must name the variable");
            return self.undefined(RegClass::Int);
        };
        let with = |modifier: Modifier| Address::anchored(Anchor::Target(target_of(symbol), modifier));
        if self.module.settings.machine.is_darwin() {
            // The descriptor's function keeps the other general registers.
            return self.thread_local_call(with(Modifier::TlsVariablePointer), VECTORS | mask(RDI));
        }
        let uses_descriptors = self.module.symbols.attributes(self.source.symbol).has(ir::Attribute::TLS_DESCRIPTORS);
        let (base, modifier) = match self.tls_model(symbol) {
            TlsModel::GeneralDynamic | TlsModel::LocalDynamic if uses_descriptors => {
                // The function should keep every other register, but before 2.40 glibc's could change the vector ones.
                let offset = self.thread_local_call(with(Modifier::TlsDescriptor), VECTORS);
                let pointer = Address::fixed(Memory { is_thread_local: true, ..Memory::NONE });
                return self.arithmetic(&codes::ADD, Size::Quad, offset, Source::Memory(pointer));
            }
            TlsModel::GeneralDynamic => return self.thread_local_call(with(Modifier::TlsGeneralDynamic), CALLER_SAVED),
            TlsModel::LocalDynamic => {
                (self.thread_local_call(with(Modifier::TlsLocalDynamic), CALLER_SAVED), Modifier::TlsModuleOffset)
            }
            TlsModel::InitialExec => {
                let pointer = self.thread_pointer();
                return self.arithmetic(&codes::ADD, Size::Quad, pointer, Source::Memory(with(Modifier::TlsGotOffset)));
            }
            TlsModel::LocalExec => (self.thread_pointer(), Modifier::TlsOffset),
        };
        self.produce(Code::Lea_r64_m, Size::Quad, Part::Memory(Address { base: Some(base), ..with(modifier) }))
    }

    fn thread_local_call(&mut self, entry: Address, clobbers: Mask) -> VReg {
        let result = self.fresh(RegClass::Int);
        let parts = [Part::Memory(entry), Part::Implicit(Operand::reg_fixed_def(result, RAX))];
        self.emit_kind(Kind::ThreadLocalCall, Code::INVALID, &parts);
        self.last_instruction().clobbers = clobbers & !mask(RAX);
        self.machine.makes_calls = true;
        result
    }
}
