//! Floats in vector registers: `float`, `double`, their vectors, and `fp128` through libgcc.

use super::*;
use Code::*;
use sancc_ir::{FloatPredicate, StrictOp};

/// Picks among the codes for `float`, `double` and their vectors.
pub fn by_type(ty: Type, codes: [Code; 4]) -> Code {
    codes[usize::from(ty.lane() == Type::F64) + 2 * usize::from(ty.is_vector())]
}

impl Selector<'_> {
    /// A float or a vector as the second argument of an instruction on its type.
    pub(super) fn float_source(&mut self, value: Value) -> Part {
        let (instruction, size) = (self.get(value), Size::of(self.ty(value)));
        if let Some(address) = self.wide_constant(value) {
            return Part::Memory(address);
        }
        // Most vectors are loaded as one type and used as another.
        if instruction.op == Op::Cast(CastOp::Bitcast)
            && instruction.ty.is_vector()
            && self.ty(instruction.operands[0]).is_vector()
            && self.facts[value].uses == 1
            && self.is_nearby(value)
        {
            return self.float_source(instruction.operands[0]);
        }
        // Without VEX, a packed instruction faults on memory that is not aligned.
        let must_align = instruction.ty.is_vector() && !self.goals.features.contains(Features::AVX);
        match self.source.constant_bits(value) {
            Some(bits @ 1..) => Part::Memory(self.constant_address(bits, instruction.ty.natural_alignment() as u8)),
            _ if matches!(instruction.op, Op::Load(access) if must_align && access.alignment() < 16) => {
                Part::UseAnywhere(self.register(value), size)
            }
            _ => self.register_or_memory(value).part(size),
        }
    }

    /// It is selected whether or not its value is used, and no user folds it.
    pub(super) fn strict(&mut self, value: Value, op: StrictOp) {
        let (ty, operands) = (self.ty(value), &self.get(value).operands);
        let result = match op {
            StrictOp::Cast(op) => return self.cast(value, op, operands[0]),
            StrictOp::Compare { predicate, signals } => {
                let condition = self.compare_floats(predicate, operands[0], operands[1], signals);
                self.set(condition)
            }
            _ if ty == Type::F80 => return self.x87_arithmetic(value),
            StrictOp::Binary(op) => self.float_binary(op, operands[0], operands[1]),
            StrictOp::SquareRoot => self.square_root(operands[0]),
        };
        self.define(value, result);
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> VReg {
        let ty = self.ty(left);
        let (name, codes) = match op {
            BinaryOp::FloatAdd => {
                ("__addtf3", [Addss_xmm_xmmm32, Addsd_xmm_xmmm64, Addps_xmm_xmmm128, Addpd_xmm_xmmm128])
            }
            BinaryOp::FloatSubtract => {
                ("__subtf3", [Subss_xmm_xmmm32, Subsd_xmm_xmmm64, Subps_xmm_xmmm128, Subpd_xmm_xmmm128])
            }
            BinaryOp::FloatMultiply => {
                ("__multf3", [Mulss_xmm_xmmm32, Mulsd_xmm_xmmm64, Mulps_xmm_xmmm128, Mulpd_xmm_xmmm128])
            }
            _ => ("__divtf3", [Divss_xmm_xmmm32, Divsd_xmm_xmmm64, Divps_xmm_xmmm128, Divpd_xmm_xmmm128]),
        };
        if ty == Type::F128 {
            return self.call_runtime(name, &[left, right], ty)[0];
        }
        let (left, right) = if op.is_commutative() { self.commuted(left, right) } else { (left, right) };
        let (left, right) = (self.register(left), self.float_source(right));
        self.modify(by_type(ty, codes), Size::of(ty), left, &[right])
    }

    /// Combines a float with the mask of its sign bits, or of all its other bits.
    pub(super) fn change_sign(&mut self, code: Code, value: Value, is_inverted: bool) -> VReg {
        let (lane, size) = (self.ty(value).lane(), Size::of(self.ty(value)));
        let count = self.ty(value).lane_count().min(128 / lane.bits());
        let signs = (0..count).fold(0, |signs, index| signs | 1 << ((index + 1) * lane.bits() - 1));
        let mask = self.constant_address(if is_inverted { !signs } else { signs }, size.bytes() as u8);
        let input = self.register(value);
        self.modify(code, size, input, &[Part::Memory(mask)])
    }

    pub(super) fn copy_sign(&mut self, magnitude: Value, sign: Value) -> VReg {
        let size = Size::of(self.ty(sign));
        let magnitude = self.change_sign(Andps_xmm_xmmm128, magnitude, true);
        let sign = self.change_sign(Andps_xmm_xmmm128, sign, false);
        self.modify(Orps_xmm_xmmm128, size, magnitude, &[Part::Use(sign, size)])
    }

    pub(super) fn square_root(&mut self, value: Value) -> VReg {
        if self.ty(value) == Type::F128 {
            return self.call_runtime("sqrtf128", &[value], Type::F128)[0];
        }
        let code =
            by_type(self.ty(value), [Sqrtss_xmm_xmmm32, Sqrtsd_xmm_xmmm64, Sqrtps_xmm_xmmm128, Sqrtpd_xmm_xmmm128]);
        self.in_place(code, value)
    }

    /// A scalar instruction keeps the rest of its destination, and so should not wait for some other register.
    fn in_place(&mut self, code: Code, value: Value) -> VReg {
        let (input, size) = (self.register(value), Size::of(self.ty(value)));
        self.modify(code, size, input, &[Part::Physical(Argument::Operand(0, size))])
    }

    /// `a < b ? a : b` and `a > b ? a : b` are just what the processor's minimum and maximum compute.
    pub(super) fn float_extreme(&mut self, test: Value, if_true: Value, if_false: Value) -> Option<VReg> {
        let (test, ty) = (self.get(test), self.ty(if_true));
        let predicate = match test.op {
            _ if !matches!(ty, Type::F32 | Type::F64) => return None,
            Op::FloatCompare(predicate) if test.operands[..] == [if_true, if_false] => predicate,
            Op::FloatCompare(predicate) if test.operands[..] == [if_false, if_true] => predicate.swapped(),
            _ => return None,
        };
        let codes = match predicate {
            FloatPredicate::Less => [Minss_xmm_xmmm32, Minsd_xmm_xmmm64],
            FloatPredicate::Greater => [Maxss_xmm_xmmm32, Maxsd_xmm_xmmm64],
            _ => return None,
        };
        let (left, right) = (self.register(if_true), self.float_source(if_false));
        Some(self.modify(codes[usize::from(ty == Type::F64)], Size::Vector, left, &[right]))
    }

    pub(super) fn float_compare(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Condition {
        self.compare_floats(predicate, left, right, false)
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, left: Value, right: Value, signals: bool) -> Condition {
        use FloatPredicate::*;
        if self.ty(left) == Type::F128 {
            return self.compare_by_call(predicate, left, right);
        }
        // An unordered result sets the zero, parity and carry flags.
        let condition = match predicate {
            Less | LessOrEqual | UnorderedOrGreater | UnorderedOrGreaterOrEqual => {
                return self.compare_floats(predicate.swapped(), right, left, signals);
            }
            Equal => Condition::EqualAndNoParity,
            NotEqual => Condition::NotEqualOrParity,
            Greater => Condition::Above,
            GreaterOrEqual => Condition::AboveOrEqual,
            UnorderedOrLess => Condition::Below,
            UnorderedOrLessOrEqual => Condition::BelowOrEqual,
            LessOrGreater => Condition::NotEqual,
            UnorderedOrEqual => Condition::Equal,
            Ordered => Condition::NoParity,
            Unordered => Condition::Parity,
        };
        if self.ty(left) == Type::F80 {
            self.x87_compare(left, right, signals);
        } else {
            let codes =
                if signals { [Comiss_xmm_xmmm32, Comisd_xmm_xmmm64] } else { [Ucomiss_xmm_xmmm32, Ucomisd_xmm_xmmm64] };
            let code = codes[usize::from(self.ty(left) == Type::F64)];
            let (left, right) = (self.register(left), self.float_source(right));
            self.emit(code, &[Part::Use(left, Size::Vector), right]);
        }
        condition
    }

    fn compare_by_call(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Condition {
        use FloatPredicate::*;
        let (name, condition) = match predicate {
            Equal => ("__eqtf2", Condition::Equal),
            Greater => ("__gttf2", Condition::Greater),
            GreaterOrEqual => ("__getf2", Condition::GreaterOrEqual),
            Less => ("__lttf2", Condition::Less),
            LessOrEqual => ("__letf2", Condition::LessOrEqual),
            Ordered => ("__unordtf2", Condition::Equal),
            LessOrGreater => {
                let [less, greater] = [Less, Greater].map(|half| {
                    let condition = self.compare_by_call(half, left, right);
                    self.set(condition)
                });
                self.arithmetic(&codes::OR, Size::Byte, less, Source::Register(greater));
                return Condition::NotEqual;
            }
            _ => return self.compare_by_call(predicate.inverse(), left, right).inverse(),
        };
        let order = self.call_runtime(name, &[left, right], Type::I32)[0];
        self.test_register(order, Size::Long);
        condition
    }

    /// A conversion among `float`, `double` and integers. An unsigned integer has fewer than 64 bits.
    pub(super) fn convert(&mut self, op: CastOp, value: Value, to: Type) -> VReg {
        let from = self.ty(value);
        let is_signed = matches!(op, CastOp::SignedToFloat | CastOp::FloatToSigned);
        let size_for =
            |integer: Type| if integer.bits() + u32::from(!is_signed) > 32 { Size::Quad } else { Size::Long };
        let index = |float: Type, size: Size| usize::from(float == Type::F64) + 2 * usize::from(size == Size::Quad);
        match op {
            CastOp::FloatExtend => self.in_place(Cvtss2sd_xmm_xmmm32, value),
            CastOp::FloatTruncate => self.in_place(Cvtsd2ss_xmm_xmmm64, value),
            CastOp::SignedToFloat | CastOp::UnsignedToFloat => {
                let size = size_for(from);
                let code =
                    [Cvtsi2ss_xmm_rm32, Cvtsi2sd_xmm_rm32, Cvtsi2ss_xmm_rm64, Cvtsi2sd_xmm_rm64][index(to, size)];
                let (integer, cleared) = (self.extended(value, is_signed, size), self.zero_vector());
                self.modify(code, Size::Vector, cleared, &[Part::UseAnywhere(integer, size)])
            }
            _ => {
                let size = size_for(to);
                let codes = [Cvttss2si_r32_xmmm32, Cvttsd2si_r32_xmmm64, Cvttss2si_r64_xmmm32, Cvttsd2si_r64_xmmm64];
                let source = self.float_source(value);
                let integer = self.produce(codes[index(from, size)], size, source);
                if to == Type::I1 {
                    self.arithmetic(&codes::AND, Size::Long, integer, Source::Immediate(1))
                } else {
                    integer
                }
            }
        }
    }

    /// A conversion to or from `fp128` or `i128`.
    pub(super) fn convert_by_call(&mut self, value: Value, op: CastOp, operand: Value) {
        let mode = |ty: Type| match ty {
            Type::F32 => "sf",
            Type::F64 => "df",
            Type::F80 => "xf",
            Type::F128 => "tf",
            Type::I128 => "ti",
            _ => "di",
        };
        let (from, to) = (mode(self.ty(operand)), mode(self.ty(value)));
        let name = match op {
            CastOp::FloatExtend => format!("__extend{from}{to}2"),
            CastOp::FloatTruncate => format!("__trunc{from}{to}2"),
            CastOp::FloatToSigned => format!("__fix{from}{to}"),
            CastOp::FloatToUnsigned => format!("__fixuns{from}{to}"),
            CastOp::SignedToFloat => format!("__float{from}{to}"),
            _ => format!("__floatun{from}{to}"),
        };
        let argument = match from {
            "di" => {
                call::Argument::Register(self.extended(operand, op == CastOp::SignedToFloat, Size::Quad), Type::I64)
            }
            _ => call::Argument::Value(operand),
        };
        let result = self.call_runtime_with(name.into(), &[argument], self.ty(value));
        match self.ty(value) {
            Type::F80 => self.x87_pop(value),
            Type::I128 => self.define_pair(value, result),
            _ => self.define(value, result[0]),
        }
    }

    pub(super) fn bitcast(&mut self, value: Value, operand: Value) {
        let (from, to) = (self.ty(operand), self.ty(value));
        if from == Type::F80 {
            self.x87_push(operand);
            return self.x87_pop(value);
        }
        let result = match (Size::of(from), Size::of(to)) {
            (Size::Quad, Size::Quad) if from == Type::I128 => {
                let pair = self.pair(operand);
                return self.define_pair(value, pair);
            }
            (Size::Vector, _) if to == Type::I128 => {
                let vector = self.register(operand);
                let high = self.vector_modify(Punpckhqdq_xmm_xmmm128, vector, vector);
                let pair = [vector, high].map(|half| self.move_to_general(half, Size::Quad));
                return self.define_pair(value, pair);
            }
            (_, Size::Vector) if from == Type::I128 => {
                let [low, high] = self.pair(operand).map(|half| self.move_to_vector(half, Size::Quad));
                self.vector_modify(Punpcklqdq_xmm_xmmm128, low, high)
            }
            (old, new) if old == new => self.register(operand),
            _ if self.is_foldable_load(operand) => {
                let address = self.address(self.get(operand).operands[0]);
                self.load_from(to, address)
            }
            (Size::Vector, size) => {
                let input = self.register(operand);
                self.move_to_general(input, size)
            }
            (size, _) => {
                let input = self.register(operand);
                self.move_to_vector(input, size)
            }
        };
        self.define(value, result);
    }

    pub(super) fn move_to_general(&mut self, vector: VReg, size: Size) -> VReg {
        self.produce(
            if size == Size::Quad { Movq_rm64_xmm } else { Movd_rm32_xmm },
            size,
            Part::Use(vector, Size::Vector),
        )
    }

    pub(super) fn move_to_vector(&mut self, general: VReg, size: Size) -> VReg {
        self.produce(
            if size == Size::Quad { Movq_xmm_rm64 } else { Movd_xmm_rm32 },
            Size::Vector,
            Part::UseAnywhere(general, size),
        )
    }

    pub(super) fn vector_modify(&mut self, code: Code, left: VReg, right: VReg) -> VReg {
        self.modify(code, Size::Vector, left, &[Part::Use(right, Size::Vector)])
    }
}
