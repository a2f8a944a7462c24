//! Vectors. What cannot be done to all lanes at once has been split already, as has all that moves the lanes of a wide one.

use super::build::byte_immediate;
use super::float::by_type;
use super::*;
use Code::*;
use sancc_ir::FloatPredicate;

/// For each byte of a result, which byte of two joined vectors it is.
type Picks = [u8; 16];

const UNPACK: [[Code; 4]; 2] = [
    [Punpcklbw_xmm_xmmm128, Punpcklwd_xmm_xmmm128, Punpckldq_xmm_xmmm128, Punpcklqdq_xmm_xmmm128],
    [Punpckhbw_xmm_xmmm128, Punpckhwd_xmm_xmmm128, Punpckhdq_xmm_xmmm128, Punpckhqdq_xmm_xmmm128],
];

fn splat(lane: Type, bits: u128) -> u128 {
    bits * (u128::MAX / lane.mask())
}

/// The constant that every lane has.
fn splat_constant(function: &ir::Function, value: Value) -> Option<u128> {
    let mut lanes = function.constant_lanes(value)?;
    lanes.next().filter(|&first| lanes.all(|lane| lane == first))
}

/// Whether a binary operation or a comparison of vectors can be selected whole.
pub fn has_vector_form(function: &ir::Function, value: Value, features: Features) -> bool {
    let instruction = &function[value];
    let lane = instruction.ty.lane();
    match instruction.op {
        Op::Binary(op) if op.is_shift() => {
            let exists = lane != Type::I8 && (lane, op) != (Type::I64, BinaryOp::ArithmeticShiftRight);
            exists && splat_constant(function, instruction.operands[1]).is_some()
        }
        Op::Binary(BinaryOp::Multiply) => matches!(lane, Type::I16 | Type::I32),
        Op::Binary(op) => !op.is_division(),
        _ => lane != Type::I64 || features.contains(Features::SSE4_2),
    }
}

/// The picks in units of `width` bytes, if they move such units whole.
fn in_units(picks: Picks, width: usize) -> Option<Vec<u8>> {
    let is_whole =
        |unit: &[u8]| usize::from(unit[0]) % width == 0 && unit.windows(2).all(|pair| pair[1] == pair[0] + 1);
    picks.chunks(width).map(|unit| is_whole(unit).then_some(unit[0] / width as u8)).collect()
}

fn selector(units: &[u8]) -> Part {
    byte_immediate(units.iter().rev().fold(0, |bits, unit| bits << 2 | unit & 3))
}

impl Selector<'_> {
    pub(super) fn vector_operation(&mut self, value: Value) -> VReg {
        let instruction = self.get(value);
        let (left, right) = (instruction.operands[0], instruction.operands[1]);
        match instruction.op {
            Op::Binary(op) => self.vector_binary(op, left, right),
            Op::Compare(predicate) => self.vector_compare(predicate, left, right),
            Op::FloatCompare(predicate) => self.vector_float_compare(predicate, left, right),
            Op::InsertLane(lane) => self.insert_lane(left, right, lane),
            // Such a shuffle only takes the same register at another width.
            _ if instruction.ty.bits() > 128 || self.ty(left).bits() > 128 => self.register(left),
            _ => {
                let width = instruction.ty.lane().size() as u8;
                let lanes = self.source.constant_bits(instruction.operands[2]).unwrap_or(0).to_le_bytes();
                let picks = std::array::from_fn(|byte| {
                    (lanes[byte / usize::from(width)] % (32 / width)) * width + byte as u8 % width
                });
                let first = self.register(left);
                let is_unary = right == left || self.get(right).op == Op::Undefined;
                let second = if is_unary { first } else { self.register(right) };
                self.shuffle(first, second, picks)
            }
        }
    }

    fn packed(&mut self, code: Code, left: Value, right: Value) -> VReg {
        let (size, left, right) = (Size::of(self.ty(left)), self.register(left), self.float_source(right));
        self.modify(code, size, left, &[right])
    }

    fn with_constant(&mut self, code: Code, size: Size, vector: VReg, bits: u128) -> VReg {
        let constant = self.constant_address(bits, size.bytes() as u8);
        self.modify(code, size, vector, &[Part::Memory(constant)])
    }

    fn permute(&mut self, code: Code, vector: VReg, units: &[u8]) -> VReg {
        if units.iter().map(|unit| unit & 3).eq(0..4) {
            return vector;
        }
        self.produce_with(code, Size::Vector, Part::UseAnywhere(vector, Size::Vector), selector(units))
    }

    fn vector_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> VReg {
        let lane = Size::of(self.ty(left).lane()) as usize;
        if op == BinaryOp::And
            && let Some((inverted, ones)) = self.as_binary(left, BinaryOp::Xor)
            && splat_constant(self.source, ones) == Some(self.ty(left).lane().mask())
        {
            return self.packed(Pandn_xmm_xmmm128, inverted, right);
        }
        let code = match op {
            BinaryOp::Add => [Paddb_xmm_xmmm128, Paddw_xmm_xmmm128, Paddd_xmm_xmmm128, Paddq_xmm_xmmm128][lane],
            BinaryOp::Subtract => [Psubb_xmm_xmmm128, Psubw_xmm_xmmm128, Psubd_xmm_xmmm128, Psubq_xmm_xmmm128][lane],
            BinaryOp::And => Pand_xmm_xmmm128,
            BinaryOp::Or => Por_xmm_xmmm128,
            BinaryOp::Xor => Pxor_xmm_xmmm128,
            BinaryOp::Multiply if self.ty(left).lane() == Type::I16 => Pmullw_xmm_xmmm128,
            BinaryOp::Multiply if self.goals.features.contains(Features::SSE4_1) => Pmulld_xmm_xmmm128,
            BinaryOp::Multiply => {
                let even = [self.register(left), self.register(right)];
                let odd = even.map(|factor| self.permute(Pshufd_xmm_xmmm128_imm8, factor, &[1, 1, 3, 3]));
                let [even, odd] = [even, odd].map(|[left, right]| {
                    let products = self.vector_modify(Pmuludq_xmm_xmmm128, left, right);
                    self.permute(Pshufd_xmm_xmmm128_imm8, products, &[0, 2, 0, 2])
                });
                return self.vector_modify(Punpckldq_xmm_xmmm128, even, odd);
            }
            _ => {
                let codes = match op {
                    BinaryOp::ShiftLeft => [Psllw_xmm_imm8, Pslld_xmm_imm8, Psllq_xmm_imm8],
                    BinaryOp::LogicalShiftRight => [Psrlw_xmm_imm8, Psrld_xmm_imm8, Psrlq_xmm_imm8],
                    _ => [Psraw_xmm_imm8, Psrad_xmm_imm8, INVALID],
                };
                let (input, count) = (self.register(left), splat_constant(self.source, right).unwrap_or(0));
                return self.modify(
                    codes[lane - 1],
                    Size::of(self.ty(left)),
                    input,
                    &[byte_immediate(count.min(255) as u8)],
                );
            }
        };
        let (left, right) = if op.is_commutative() { self.commuted(left, right) } else { (left, right) };
        self.packed(code, left, right)
    }

    fn vector_compare(&mut self, predicate: Predicate, left: Value, right: Value) -> VReg {
        use Predicate::*;
        let (ty, size) = (self.ty(left).lane(), Size::of(self.ty(left)));
        let lane = Size::of(ty) as usize;
        let greater = [Pcmpgtb_xmm_xmmm128, Pcmpgtw_xmm_xmmm128, Pcmpgtd_xmm_xmmm128, Pcmpgtq_xmm_xmmm128][lane];
        match predicate {
            Equal => self.packed(
                [Pcmpeqb_xmm_xmmm128, Pcmpeqw_xmm_xmmm128, Pcmpeqd_xmm_xmmm128, Pcmpeqq_xmm_xmmm128][lane],
                left,
                right,
            ),
            SignedGreater => self.packed(greater, left, right),
            UnsignedGreater => {
                let [left, right] = [left, right].map(|operand| {
                    let operand = self.register(operand);
                    self.with_constant(Pxor_xmm_xmmm128, size, operand, splat(ty, 1 << (ty.bits() - 1)))
                });
                self.modify(greater, size, left, &[Part::Use(right, size)])
            }
            SignedLess | UnsignedLess => self.vector_compare(predicate.swapped(), right, left),
            _ => {
                let opposite = self.vector_compare(predicate.inverse(), left, right);
                self.with_constant(Pxor_xmm_xmmm128, size, opposite, u128::MAX)
            }
        }
    }

    fn vector_float_compare(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> VReg {
        use FloatPredicate::*;
        let size = Size::of(self.ty(left));
        let direct =
            [Equal, Less, LessOrEqual, Unordered, NotEqual, UnorderedOrGreaterOrEqual, UnorderedOrGreater, Ordered];
        if let Some(number) = direct.iter().position(|&each| each == predicate) {
            let code = by_type(self.ty(left), [INVALID, INVALID, Cmpps_xmm_xmmm128_imm8, Cmppd_xmm_xmmm128_imm8]);
            let (left, right) = (self.register(left), self.float_source(right));
            return self.modify(code, size, left, &[right, byte_immediate(number as u8)]);
        }
        let (code, halves) = match predicate {
            LessOrGreater => (Andps_xmm_xmmm128, [NotEqual, Ordered]),
            UnorderedOrEqual => (Orps_xmm_xmmm128, [Equal, Unordered]),
            _ => return self.vector_float_compare(predicate.swapped(), right, left),
        };
        let [first, second] = halves.map(|half| self.vector_float_compare(half, left, right));
        self.modify(code, size, first, &[Part::Use(second, size)])
    }

    fn extract_word(&mut self, vector: VReg, word: u8) -> VReg {
        self.produce_with(Pextrw_r32_xmm_imm8, Size::Long, Part::Use(vector, Size::Vector), byte_immediate(word))
    }

    fn insert_word(&mut self, vector: VReg, number: VReg, word: u8) -> VReg {
        self.modify(
            Pinsrw_xmm_r32m16_imm8,
            Size::Vector,
            vector,
            &[Part::Use(number, Size::Long), byte_immediate(word)],
        )
    }

    pub(super) fn extract_lane(&mut self, vector: Value, lane: u8) -> VReg {
        let ty = self.ty(vector).lane();
        let vector = self.register(vector);
        let single = match ty {
            Type::I8 => Some(Pextrb_r32m8_xmm_imm8),
            Type::I32 if lane > 0 => Some(Pextrd_rm32_xmm_imm8),
            Type::I64 if lane > 0 => Some(Pextrq_rm64_xmm_imm8),
            _ => None,
        };
        if let Some(code) = single.filter(|_| self.goals.features.contains(Features::SSE4_1)) {
            return self.produce_with(
                code,
                Size::of(ty).widened(),
                Part::Use(vector, Size::Vector),
                byte_immediate(lane),
            );
        }
        let lowered = match ty {
            Type::I16 => return self.extract_word(vector, lane),
            Type::I8 => {
                let word = self.extract_word(vector, lane / 2);
                return if lane.is_multiple_of(2) {
                    word
                } else {
                    self.shift_by(&codes::SHIFT_RIGHT, Size::Long, word, 8)
                };
            }
            _ if lane == 0 => vector,
            _ if ty.bits() == 32 => self.permute(Pshufd_xmm_xmmm128_imm8, vector, &[lane; 4]),
            _ => self.permute(Pshufd_xmm_xmmm128_imm8, vector, &[2, 3, 2, 3]),
        };
        if ty.is_float() { lowered } else { self.move_to_general(lowered, Size::of(ty)) }
    }

    fn insert_lane(&mut self, vector: Value, scalar: Value, lane: u8) -> VReg {
        let ty = self.ty(scalar);
        let is_alone = lane == 0 && self.get(vector).op == Op::Undefined;
        let mut part = self.register(scalar);
        if lane == 0 && matches!(ty, Type::I32 | Type::I64) && self.source.is_zero(vector) {
            return self.move_to_vector(part, Size::of(ty));
        }
        if ty.is_integer() && !is_alone && self.goals.features.contains(Features::SSE4_1) {
            let codes = [Pinsrb_xmm_r32m8_imm8, Pinsrw_xmm_r32m16_imm8, Pinsrd_xmm_rm32_imm8, Pinsrq_xmm_rm64_imm8];
            let (vector, rest) =
                (self.register(vector), [Part::Use(part, Size::of(ty).widened()), byte_immediate(lane)]);
            return self.modify(codes[Size::of(ty) as usize], Size::Vector, vector, &rest);
        }
        if ty.is_integer() && (is_alone || ty.bits() >= 32) {
            part = self.move_to_vector(part, Size::of(ty).widened());
        }
        if is_alone {
            return part;
        }
        let vector = self.register(vector);
        match ty {
            Type::I16 => self.insert_word(vector, part, lane),
            Type::I8 => {
                let old = self.extract_word(vector, lane / 2);
                let mut new = self.extended(scalar, false, Size::Long);
                if lane % 2 == 1 {
                    new = self.shift_by(&codes::SHIFT_LEFT, Size::Long, new, 8);
                }
                let kept = self.arithmetic(
                    &codes::AND,
                    Size::Long,
                    old,
                    Source::Immediate([0xff00, 0xff][usize::from(lane % 2)]),
                );
                let word = self.arithmetic(&codes::OR, Size::Long, kept, Source::Register(new));
                self.insert_word(vector, word, lane / 2)
            }
            _ => {
                let width = ty.size() as u8;
                let pick = |byte: u8| if byte / width == lane { 16 + byte % width } else { byte };
                self.shuffle(vector, part, std::array::from_fn(|byte| pick(byte as u8)))
            }
        }
    }

    fn shuffle(&mut self, first: VReg, second: VReg, picks: Picks) -> VReg {
        let sources = [first, second];
        if first == second || picks.iter().all(|pick| pick / 16 == picks[0] / 16) {
            return self.rearrange(sources[usize::from(picks[0] / 16)], picks.map(|pick| pick % 16));
        }
        let (first, second, picks) =
            if picks[0] < 16 { (first, second, picks) } else { (second, first, picks.map(|pick| pick ^ 16)) };
        if let Some(code) = unpack_code(picks, 31) {
            return self.vector_modify(code, first, second);
        }
        if let Some(units) = in_units(picks, 4) {
            let source = |unit: u8| if unit < 4 { first } else { second };
            let mut pick = |low: VReg, high: VReg, units: &[u8]| {
                self.modify(
                    Shufps_xmm_xmmm128_imm8,
                    Size::Vector,
                    low,
                    &[Part::Use(high, Size::Vector), selector(units)],
                )
            };
            // Each half of `shufps` draws on one register, so a mixed half is gathered first.
            let [(low, [a, b]), (high, [c, d])] = [[units[0], units[1]], [units[2], units[3]]].map(|[one, other]| {
                if one / 4 == other / 4 {
                    (source(one), [one, other])
                } else {
                    (pick(source(one), source(other), &[one, one, other, other]), [0, 2])
                }
            });
            return pick(low, high, &[a, b, c, d]);
        }
        let [first, second] = match picks.windows(2).all(|pair| pair[1] == pair[0] + 1) {
            true => [(Psrldq_xmm_imm8, first, picks[0]), (Pslldq_xmm_imm8, second, 16 - picks[0])]
                .map(|(code, source, count)| self.modify(code, Size::Vector, source, &[byte_immediate(count)])),
            false => [(first, 0), (second, 1)].map(|(source, number)| {
                let is_own = |byte: usize| picks[byte] / 16 == number;
                let own = self.rearrange(
                    source,
                    std::array::from_fn(|byte| if is_own(byte) { picks[byte] % 16 } else { byte as u8 }),
                );
                let mask = std::array::from_fn(|byte| if is_own(byte) { 0xff } else { 0 });
                self.with_constant(Pand_xmm_xmmm128, Size::Vector, own, u128::from_le_bytes(mask))
            }),
        };
        self.vector_modify(Por_xmm_xmmm128, first, second)
    }

    /// A shuffle of one vector.
    fn rearrange(&mut self, vector: VReg, picks: Picks) -> VReg {
        if let Some(units) = in_units(picks, 4) {
            return self.permute(Pshufd_xmm_xmmm128_imm8, vector, &units);
        }
        if let Some(code) = unpack_code(picks, 15) {
            return self.vector_modify(code, vector, vector);
        }
        let words = in_units(picks, 2);
        if let Some(words) =
            words.as_ref().filter(|words| words.chunks(4).all(|half| half.iter().all(|word| word / 4 == half[0] / 4)))
        {
            let [low, high] = [words[0] / 4 * 2, words[4] / 4 * 2];
            let halves = self.permute(Pshufd_xmm_xmmm128_imm8, vector, &[low, low + 1, high, high + 1]);
            let half_done = self.permute(Pshuflw_xmm_xmmm128_imm8, halves, &words[..4]);
            return self.permute(Pshufhw_xmm_xmmm128_imm8, half_done, &words[4..]);
        }
        if self.goals.features.contains(Features::SSSE3) {
            return self.with_constant(Pshufb_xmm_xmmm128, Size::Vector, vector, u128::from_le_bytes(picks));
        }
        if picks == [picks[0]; 16] {
            let doubled = self.vector_modify(UNPACK[usize::from(picks[0] / 8)][0], vector, vector);
            return self.rearrange(doubled, std::array::from_fn(|byte| picks[0] % 8 * 2 + byte as u8 % 2));
        }
        let scratch = self.scratch();
        self.store_register(Type::I8x16, scratch, vector);
        (0..8).fold(vector, |result, word| {
            let [low, high] = [0, 1].map(|byte| i32::from(picks[2 * usize::from(word) + byte]));
            let number = if high == low + 1 {
                self.load_from(Type::I16, scratch.plus(low))
            } else {
                let high = self.load_from(Type::I8, scratch.plus(high));
                let raised = self.shift_by(&codes::SHIFT_LEFT, Size::Long, high, 8);
                self.arithmetic(&codes::OR, Size::Byte, raised, Source::Memory(scratch.plus(low)))
            };
            self.insert_word(result, number, word)
        })
    }
}

/// The instruction that interleaves two vectors so. With a mask of 15 the two are one.
fn unpack_code(picks: Picks, mask: u8) -> Option<Code> {
    let forms = (0..2).flat_map(|half| (0..4).map(move |log2| (half, log2)));
    let fits = |&(half, log2): &(u8, u8)| {
        let expected =
            |byte: u8| (8 * half + (byte >> (log2 + 1) << log2) + byte % (1 << log2) + 16 * (byte >> log2 & 1)) & mask;
        (0..16).map(expected).eq(picks)
    };
    forms.into_iter().find(fits).map(|(half, log2)| UNPACK[usize::from(half)][usize::from(log2)])
}
