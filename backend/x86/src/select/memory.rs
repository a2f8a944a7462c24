//! Loads, stores, atomic operations, copies and fills.

use super::*;
use Code::*;
use sancc_ir::{Access, AtomicOp, Check, Ordering};

/// The most bytes that are copied or filled without a call.
const LONGEST_INLINE: u64 = 128;
/// A move loads everything before it stores, and so needs a register for each piece.
const LONGEST_INLINE_MOVE: u64 = 64;

/// Splits a range into pieces of the widest type that fits. The last may overlap the one before.
fn pieces(size: u64, has_vectors: bool) -> impl Iterator<Item = (Type, i32)> {
    let fitting =
        |size: u64| [Type::I8, Type::I16, Type::I32, Type::I64, Type::I64x2][size.max(1).ilog2().min(4) as usize];
    let widest = fitting(if has_vectors { size } else { size.min(8) });
    (0..size).step_by(widest.size() as usize).map(move |offset| {
        let ty = fitting((size - offset).next_power_of_two().min(widest.size().into()));
        (ty, offset.min(size - u64::from(ty.size())) as i32)
    })
}

impl Selector<'_> {
    #[inline]
    pub(super) fn load_from(&mut self, ty: Type, address: Address) -> VReg {
        let size = Size::of(ty);
        let code = match ty {
            Type::F32 => Movss_xmm_xmmm32,
            Type::F64 => Movsd_xmm_xmmm64,
            _ if size.is_vector() => Movups_xmm_xmmm128,
            _ => codes::ZERO_EXTEND[size],
        };
        self.produce(code, size.widened(), Part::Memory(address))
    }

    pub(super) fn load(&mut self, value: Value) {
        let address = self.address(self.get(value).operands[0]);
        self.load_value(value, address);
    }

    pub(super) fn load_value(&mut self, value: Value, address: Address) {
        match self.ty(value) {
            Type::F80 => {
                self.emit(Fld_m80fp, &[Part::Memory(address)]);
                self.x87_pop(value);
            }
            Type::I128 => {
                let pair = [0, 8].map(|offset| self.load_from(Type::I64, address.plus(offset)));
                self.define_pair(value, pair);
            }
            ty => {
                let loaded = self.load_from(ty, address);
                self.define(value, loaded);
            }
        }
    }

    #[inline]
    pub(super) fn store_register(&mut self, ty: Type, address: Address, register: VReg) {
        let size = Size::of(ty);
        let code = match ty {
            Type::F32 => Movss_xmmm32_xmm,
            Type::F64 => Movsd_xmmm64_xmm,
            _ if size.is_vector() => Movups_xmmm128_xmm,
            _ => codes::STORE[size],
        };
        self.emit(code, &[Part::Memory(address), Part::Use(register, size)]);
    }

    /// Stores the low bytes of a number.
    pub(super) fn store_number(&mut self, size: Size, address: Address, number: i64) {
        if size == Size::Quad && i32::try_from(number).is_err() {
            let register = self.number(number as u64);
            return self.store_register(Type::I64, address, register);
        }
        let number = Part::Immediate(number, codes::IMMEDIATE[size as usize]);
        self.emit(codes::STORE_IMMEDIATE[size], &[Part::Memory(address), number]);
    }

    pub(super) fn store_value(&mut self, address: Address, value: Value) {
        match (self.ty(value), self.get(value).op) {
            (Type::F32, Op::Constant(Bits(bits))) => self.store_number(Size::Long, address, bits as i64),
            (Type::F64, Op::Constant(Bits(bits))) => self.store_number(Size::Quad, address, bits as i64),
            (ty, Op::Constant(Bits(bits))) => self.store_number(Size::of(ty), address, bits as i64),
            (Type::F80, _) => {
                self.x87_push(value);
                self.emit(Fstp_m80fp, &[Part::Memory(address)]);
            }
            (Type::I128, _) => {
                let [low, high] = self.pair(value);
                self.store_register(Type::I64, address, low);
                self.store_register(Type::I64, address.plus(8), high);
            }
            (ty, _) => {
                let register = self.register(value);
                self.store_register(ty, address, register);
            }
        }
    }

    pub(super) fn store(&mut self, store: &ir::Instruction, access: Access) {
        let (pointer, value) = (store.operands[0], store.operands[1]);
        if store.is_plain_access() && self.update_in_memory(pointer, value) {
            return;
        }
        let (address, size) = (self.address(pointer), Size::of(self.ty(value)));
        if access.ordering != Ordering::SequentiallyConsistent {
            self.store_value(address, value);
        } else if size.is_vector() {
            self.store_value(address, value);
            self.emit(Mfence, &[]);
        } else {
            let input = self.register(value);
            self.exchange(Kind::Plain, codes::EXCHANGE[size], size, address, input);
        }
    }

    fn is_same_address(&self, left: Value, right: Value) -> bool {
        left == right || self.source.base_and_offset(left) == self.source.base_and_offset(right)
    }

    /// Does a load, an operation and a store in one instruction, if they fit one.
    fn update_in_memory(&mut self, pointer: Value, value: Value) -> bool {
        let instruction = self.get(value);
        let op = match instruction.op {
            Op::Binary(op) if instruction.ty.bits() <= 64 => op,
            Op::PointerAdd => BinaryOp::Add,
            _ => return false,
        };
        let Some(family) = integer::family_of(op).filter(|_| self.facts[value].uses == 1) else { return false };
        let is_old = |operand: Value| {
            self.is_foldable_load(operand) && self.is_same_address(self.get(operand).operands[0], pointer)
        };
        let other = match instruction.operands[..] {
            [left, right] if is_old(left) => right,
            [left, right] if op.is_commutative() && is_old(right) => left,
            _ => return false,
        };
        let (address, size) = (Part::Memory(self.address(pointer)), Size::of(instruction.ty));
        match (op, self.immediate(other)) {
            (BinaryOp::Add, Some(1)) | (BinaryOp::Subtract, Some(-1)) => self.emit(codes::INCREMENT[size], &[address]),
            (BinaryOp::Add, Some(-1)) | (BinaryOp::Subtract, Some(1)) => self.emit(codes::DECREMENT[size], &[address]),
            (_, Some(number)) => {
                let (code, kind) = family.with_immediate(size, number);
                self.emit(code, &[address, Part::Immediate(number, kind)]);
            }
            _ => {
                let other = self.register(other);
                self.emit(family.to_memory[size], &[address, Part::Use(other, size)]);
            }
        }
        true
    }

    fn exchange(&mut self, kind: Kind, code: Code, size: Size, address: Address, input: VReg) -> VReg {
        let result = self.fresh(RegClass::Int);
        self.emit_kind(kind, code, &[Part::Memory(address), Part::Modify { result, input, size }]);
        result
    }

    pub(super) fn atomic_update(&mut self, value: Value, op: AtomicOp) {
        let instruction = self.get(value);
        let size = Size::of(instruction.ty);
        let (address, mut input) = (self.address(instruction.operands[0]), self.register(instruction.operands[1]));
        if size.is_vector() {
            return self.fail("an atomic update of a floating-point value is not supported");
        }
        if op == AtomicOp::Subtract {
            input = self.modify(codes::NEGATE[size.widened()], size.widened(), input, &[]);
        }
        let old = match op {
            AtomicOp::Exchange => self.exchange(Kind::Plain, codes::EXCHANGE[size], size, address, input),
            _ => self.exchange(Kind::Locked, codes::EXCHANGE_ADD[size], size, address, input),
        };
        self.define(value, old);
    }

    pub(super) fn compare_exchange(&mut self, value: Value) {
        let instruction = self.get(value);
        let (size, old) = (Size::of(instruction.ty), self.fresh(RegClass::Int));
        let parts = [
            Part::Memory(self.address(instruction.operands[0])),
            Part::Use(self.register(instruction.operands[2]), size),
            Part::Implicit(Operand::reg_fixed_use(self.register(instruction.operands[1]), RAX)),
            Part::Implicit(Operand::reg_fixed_def(old, RAX)),
        ];
        self.emit_kind(Kind::Locked, codes::COMPARE_EXCHANGE[size], &parts);
        self.define(value, old);
    }

    /// Where a word of shadow is given and is zero, the check is sure to pass.
    pub(super) fn check(&mut self, check: Check, pointer: Value, word: Option<Value>) {
        if !check.kind.is_encoded() {
            return self.fail(format!("a '{}' check was not expanded before code generation", check.kind.keyword()));
        }
        let shape = self.shape(pointer);
        let address = self.address_of_shape(shape, false);
        let word = word.map(|word| (self.register(word), Size::of(self.ty(word))));
        let (start, scratch) = (self.machine.operands.len(), self.fresh(RegClass::Int));
        let scratch = self.add_operand(start, Operand::reg_temp(scratch), Size::Quad);
        let memory = self.add_address(start, address, Operand::reg_use);
        let word = word.map(|(word, size)| self.add_operand(start, Operand::reg_use(word), size));
        let arguments = [scratch, word.unwrap_or(Argument::None)];
        self.push(start, Instruction { kind: Kind::Check(check), ..Instruction::new(INVALID, &arguments).at(memory) });
        self.machine.makes_calls = true;
        self.machine.check_slot = self.machine.check_slot.or_else(|| Some(self.machine.add_slot(1, 1)));
    }

    pub(super) fn dynamic_alloca(&mut self, value: Value, alignment: u32) {
        let size = self.extended(self.get(value).operands[0], false, Size::Quad);
        let result = self.fresh(RegClass::Int);
        self.emit_kind(Kind::Allocate, INVALID, &[Part::Modify { result, input: size, size: Size::Quad }]);
        self.last_instruction().immediate = alignment.into();
        self.define(value, result);
    }

    pub(super) fn bulk_memory(&mut self, instruction: &ir::Instruction, intrinsic: Intrinsic) {
        let [destination, source, size] = [0, 1, 2].map(|index| instruction.operands[index]);
        let (name, longest) = match intrinsic {
            Intrinsic::MemoryCopy => ("memcpy", LONGEST_INLINE),
            Intrinsic::MemoryMove => ("memmove", LONGEST_INLINE_MOVE),
            _ => ("memset", LONGEST_INLINE),
        };
        let longest = if self.goals.favors_size { longest / 2 } else { longest };
        let known = self
            .source
            .constant_bits(size)
            .filter(|&size| size <= longest.into() && !instruction.flags.contains(Flags::OBSERVED));
        let byte = self.source.constant_bits(source);
        let Some(size) = known.filter(|_| intrinsic != Intrinsic::MemorySet || byte.is_some()).map(|size| size as u64)
        else {
            self.call_runtime(name, &[destination, source, size], Type::Void);
            return;
        };
        let destination = self.address(destination);
        match (intrinsic, byte) {
            (Intrinsic::MemorySet, Some(byte)) => self.fill(destination, byte as u8, size),
            (Intrinsic::MemoryMove, _) => {
                let source = self.address(source);
                self.note_vector_pieces(size);
                let loaded: Vec<VReg> = pieces(size, self.may_borrow_vectors())
                    .map(|(ty, offset)| self.load_from(ty, source.plus(offset)))
                    .collect();
                for ((ty, offset), register) in pieces(size, self.may_borrow_vectors()).zip(loaded) {
                    self.store_register(ty, destination.plus(offset), register);
                }
            }
            _ => {
                let source = self.address(source);
                self.copy_bytes(destination, source, size);
            }
        }
    }

    fn note_vector_pieces(&mut self, size: u64) {
        if size >= 16 {
            self.machine.vector_size = self.machine.vector_size.max(16);
        }
    }

    fn fill(&mut self, destination: Address, byte: u8, size: u64) {
        let pattern = u128::from_le_bytes([byte; 16]);
        self.note_vector_pieces(size);
        let vector = (size >= 16 && self.may_borrow_vectors()).then(|| self.vector_constant(Type::I64x2, pattern));
        for (ty, offset) in pieces(size, self.may_borrow_vectors()) {
            match vector.filter(|_| ty.is_vector()) {
                Some(vector) => self.store_register(ty, destination.plus(offset), vector),
                None => self.store_number(Size::of(ty), destination.plus(offset), pattern as i64),
            }
        }
    }

    /// Copies without calling anything.
    pub(super) fn copy_bytes(&mut self, destination: Address, source: Address, size: u64) {
        if size <= LONGEST_INLINE {
            self.note_vector_pieces(size);
            for (ty, offset) in pieces(size, self.may_borrow_vectors()) {
                let piece = self.load_from(ty, source.plus(offset));
                self.store_register(ty, destination.plus(offset), piece);
            }
            return;
        }
        let [destination, source] = [destination, source].map(|address| self.address_in_register(address));
        let inputs = [(destination, RDI), (source, RSI), (self.number(size), RCX)];
        self.emit_kind(
            Kind::Repeated,
            Movsb_m8_m8,
            &inputs.map(|(input, register)| Part::Implicit(Operand::reg_fixed_use(input, register))),
        );
        self.last_instruction().clobbers = mask(RDI) | mask(RSI) | mask(RCX);
    }

    fn address_in_register(&mut self, mut address: Address) -> VReg {
        if std::mem::take(&mut address.memory.is_thread_local) {
            address.index = address.base.replace(self.thread_pointer()).or(address.index);
        }
        self.produce(Lea_r64_m, Size::Quad, Part::Memory(address))
    }
}
