//! Puts IR values in registers, or in whatever cheaper form an instruction can take.

use super::*;

impl Selector<'_> {
    /// The number of the value's first register. Asking makes its instruction needed.
    #[inline]
    pub(super) fn register_number(&mut self, value: Value) -> usize {
        if self.registers[value] == NO_REGISTER {
            let instruction = self.get(value);
            if let Op::Extract(index) = instruction.op {
                return self.register_number(instruction.operands[0]) + 2 * index as usize;
            }
            let count = match instruction.ty {
                Type::I128 => 2,
                Type::Tuple => 2 * self.source.tuple_types(value).len(),
                _ => 1,
            };
            self.registers[value] = self.aliases.len() as u32;
            self.aliases.resize(self.aliases.len() + count, NO_REGISTER);
        }
        self.registers[value] as usize
    }

    /// For an `i128`, the low half.
    pub(super) fn register(&mut self, value: Value) -> VReg {
        let instruction = self.get(value);
        let class = Size::of(instruction.ty).class();
        match instruction.op {
            _ if instruction.ty == Type::F80 => {
                let address = self.x87_address(value);
                self.produce(Code::Movups_xmm_xmmm128, Size::Vector, Part::Memory(address))
            }
            Op::PooledConstant(_) if instruction.ty.bits() > 128 => match self.wide_constant(value) {
                Some(address) => self.load_from(instruction.ty, address),
                // With VEX, this clears the whole register.
                None => self.zero_vector(),
            },
            Op::Constant(_) | Op::PooledConstant(_) => {
                let bits = self.source.constant_bits(value).expect("a constant");
                if class == RegClass::Int {
                    self.number(bits as u64)
                } else {
                    self.vector_constant(instruction.ty, bits)
                }
            }
            Op::Undefined => self.undefined(class),
            Op::Symbol(_) | Op::Slot(_) | Op::LabelAddress(_) | Op::Parameter(_) | Op::PointerAdd => {
                match (self.fixed_address(value, |size| Argument::Operand(0, size)), instruction.op) {
                    (Some(instruction), _) => self.rematerialize(instruction),
                    (None, Op::Symbol(symbol)) => {
                        self.far_address(sancc_mc::target_of(symbol), !self.is_direct(symbol))
                    }
                    (None, Op::Slot(slot)) => self.overaligned_slot(slot),
                    (None, _) => VReg::new(self.register_number(value), class),
                }
            }
            _ => VReg::new(self.register_number(value), class),
        }
    }

    /// Where a constant of more than 128 bits is, unless it is zero.
    pub(super) fn wide_constant(&mut self, value: Value) -> Option<Address> {
        let bytes = self.source.pooled_bytes(value).filter(|bytes| bytes.len() > 16 && !self.source.is_zero(value))?;
        Some(self.bytes_address(bytes.into()))
    }

    pub(super) fn vector_constant(&mut self, ty: Type, bits: u128) -> VReg {
        match bits {
            0 => self.zero_vector(),
            u128::MAX => self.vector_from_nothing(Code::Pcmpeqd_xmm_xmmm128),
            _ => {
                let address = self.constant_address(bits, ty.natural_alignment() as u8);
                self.load_from(ty, address)
            }
        }
    }

    /// The low and high halves of an `i128`.
    pub(super) fn pair(&mut self, value: Value) -> [VReg; 2] {
        match self.source.constant_bits(value) {
            Some(bits) => [self.number(bits as u64), self.number((bits >> 64) as u64)],
            None if self.get(value).op == Op::Undefined => [self.undefined(RegClass::Int); 2],
            None => {
                let first = self.register_number(value);
                [first, first + 1].map(|number| VReg::new(number, RegClass::Int))
            }
        }
    }

    #[inline]
    pub(super) fn define(&mut self, value: Value, register: VReg) {
        if self.registers[value] != NO_REGISTER {
            self.aliases[self.registers[value] as usize] = register.vreg() as u32;
        }
    }

    pub(super) fn define_pair(&mut self, value: Value, pair: [VReg; 2]) {
        let first = self.register_number(value);
        self.aliases[first..first + 2].copy_from_slice(&pair.map(|half| half.vreg() as u32));
    }

    /// A constant as an instruction on its type can hold it.
    #[inline]
    pub(super) fn immediate(&self, value: Value) -> Option<i64> {
        let number = self.source.signed_constant(value)?;
        if self.ty(value) == Type::I1 { Some(-number) } else { i32::try_from(number).ok().map(i64::from) }
    }

    /// Whether the value is a load that the current instruction can do itself.
    #[inline]
    pub(super) fn is_foldable_load(&self, value: Value) -> bool {
        let (instruction, facts) = (self.get(value), &self.facts[value]);
        matches!(instruction.op, Op::Load(_))
            && facts.uses == 1
            && facts.epoch == self.facts[self.current].epoch
            && instruction.is_plain_access()
    }

    /// Whether the value has no other user, and computing it here does not move it into a loop.
    #[inline]
    pub(super) fn is_foldable(&self, value: Value) -> bool {
        self.facts[value].uses == 1 && self.is_nearby(value)
    }

    #[inline]
    pub(super) fn is_nearby(&self, value: Value) -> bool {
        let (home, here) = (self.get(value).block, self.get(self.current).block);
        home == here
            || self.order.frequencies.as_ref().is_some_and(|known| known.loops.of(home) == known.loops.of(here))
    }

    /// A register, or memory that holds just the value's own bytes.
    #[inline]
    pub(super) fn register_or_memory(&mut self, value: Value) -> Source {
        if self.is_foldable_load(value) {
            Source::Memory(self.address(self.get(value).operands[0]))
        } else {
            Source::Register(self.register(value))
        }
    }

    /// An integer as the second argument of an instruction of the given size.
    #[inline]
    pub(super) fn source_for(&mut self, value: Value, size: Size) -> Source {
        match self.immediate(value) {
            Some(number) => Source::Immediate(number),
            None if Size::of(self.ty(value)) == size => self.register_or_memory(value),
            None => Source::Register(self.register(value)),
        }
    }

    /// An integer of at most 64 bits, extended to at least `size`, which is `Long` or `Quad`.
    pub(super) fn extended(&mut self, value: Value, is_signed: bool, size: Size) -> VReg {
        let ty = self.ty(value);
        let from = Size::of(ty);
        if let Op::Constant(Bits(bits)) = self.get(value).op {
            let bits = if is_signed { ty.signed(bits.into()) as u64 } else { bits };
            return self.number(if size == Size::Quad { bits } else { bits & 0xffff_ffff });
        }
        if from >= size || (!is_signed && self.facts[value].is_zero_extended) {
            return self.register(value);
        }
        let source = self.register_or_memory(value).part(from);
        if !is_signed || ty == Type::I1 {
            let extended = self.produce(codes::ZERO_EXTEND[from], Size::Long, source);
            return if is_signed { self.modify(codes::NEGATE[size], size, extended, &[]) } else { extended };
        }
        let codes = if size == Size::Quad { codes::SIGN_EXTEND_TO_QUAD } else { codes::SIGN_EXTEND_TO_LONG };
        self.produce(codes[from], size, source)
    }

    /// Orders the operands of a commutative operation: first the one whose register may be overwritten.
    pub(super) fn commuted(&self, left: Value, right: Value) -> (Value, Value) {
        let rank = |value: Value| match self.get(value).op {
            Op::Constant(_) if self.immediate(value).is_some() || self.ty(value).is_float() => 4,
            Op::PooledConstant(_) if self.ty(value).is_vector() && !self.source.is_zero(value) => 4,
            _ if self.is_foldable_load(value) => 3,
            // What a later instruction asked for lives on, as does whatever comes from outside a loop.
            op if !op.is_floating() && (self.registers[value] != NO_REGISTER || !self.is_nearby(value)) => 2,
            Op::Parameter(_) if self.registers[value] != NO_REGISTER => 2,
            Op::Phi => 0,
            _ => 1,
        };
        if rank(left) > rank(right) { (right, left) } else { (left, right) }
    }
}
