//! Reads calls of LLVM's intrinsics. Those that the IR lacks become plain instructions, or calls of the C library.

use super::body::Body;
use super::forms::Form;
use super::values::{Meaning, Operand};
use super::*;
use std::sync::Arc;

/// They say something to an optimizer, or nothing on this target.
const DROPPED: [&str; 4] = ["assume", "donothing", "sideeffect", "va_end"];

/// LLVM numbers them from 32.
const PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

/// The C library has a function of the same name and meaning.
const MATHEMATICS: &str = "acos asin atan ceil cos cosh exp exp10 exp2 floor fma ldexp llrint llround log log10 log2 \
    lrint lround nearbyint pow rint round roundeven sin sinh tan tanh trunc";

/// Without the types at its end. Only types may follow: `memcpy.element.unordered.atomic` is no `memcpy`.
fn stem(mut name: &str) -> &str {
    while let Some((start, _)) =
        name.rsplit_once('.').filter(|(_, last)| last.ends_with(|end: char| end.is_ascii_digit()))
    {
        name = start;
    }
    name
}

impl Body<'_, '_, '_> {
    pub(super) fn intrinsic(&mut self, name: &str, result: &Form, arguments: Vec<Operand>) -> Parsed<Meaning> {
        let stem = stem(name.strip_prefix("llvm.").unwrap_or(name));
        let own = Intrinsic::from_keyword(stem.strip_suffix(".inline").unwrap_or(stem));
        let is_odd = arguments.iter().any(|argument| matches!(argument.form, Form::Odd(_)));
        let unsupported =
            |body: &Self| body.refuse::<()>(format!("@{} is not supported", name.escape_debug())).unwrap_err();
        let value = match (stem, own, &arguments[..]) {
            _ if DROPPED.contains(&stem) => {
                // Its operand bundles.
                self.parser.cursor.skip_brackets();
                return Ok(Meaning::nothing());
            }
            ("va_copy", _, [to, from]) => {
                let usual = self.parser.module.settings.machine.record().types.va_list.size();
                let size = if self.builder.signature.abi == sancc_options::Abi::Microsoft { 8 } else { usual };
                let (to, from) = (self.single(to)?, self.single(from)?);
                self.builder.copy_memory(to, from, size)
            }
            // With these two, LLVM hides a value and a comparison from its own optimizer.
            ("bpf.passthrough", _, [_, hidden]) => return Ok(Meaning::Parts(hidden.parts.clone())),
            ("bpf.compare", _, [number, left, right]) if !is_odd => {
                let [number, left, right] = [self.single(number)?, self.single(left)?, self.single(right)?];
                let word =
                    self.builder.constant_bits(number).and_then(|it| PREDICATES.get(it.checked_sub(32)? as usize));
                let predicate = word.and_then(|word| Predicate::from_keyword(word)).ok_or_else(|| unsupported(self))?;
                self.builder.compare(predicate, left, right)
            }
            ("x86.sse2.pmovmskb", _, [bytes]) if bytes.form == Form::Vector(Type::I8, 16) => {
                self.builder.vector_operation(128, "movemask_epi8", &bytes.parts)
            }
            (_, Some(test), _) if test.is_overflow_test() && !is_odd => {
                let operands = self.singles(&arguments)?;
                return Ok(Meaning::ResultOf(self.builder.intrinsic(test, Type::I1, &operands)));
            }
            (_, Some(test), [left, right]) if test.is_overflow_test() => {
                let operands = [self.single(left)?, self.single(right)?];
                return Ok(Meaning::Parts(self.odd_overflow(test, left.form.bits(), operands)[..].into()));
            }
            (_, _, [vector @ Operand { form: Form::Vector(ty, _), .. }])
                if let Some(word) = stem.strip_prefix("vector.reduce.") =>
            {
                let combine = |body: &mut Self, left: Value, right: Value| match BinaryOp::from_keyword(word) {
                    Some(op) => Some(body.builder.binary(op, left, right)),
                    None => body.expansion(word, *ty, ty.bits(), &[left, right]),
                };
                let lanes = self.lanes_of(vector);
                let all = lanes[1..].iter().try_fold(lanes[0], |all, &lane| combine(self, all, lane));
                all.ok_or_else(|| unsupported(self))?
            }
            (_, Some(own), _) if *result == Form::VOID => {
                return self.action(own, &arguments).map(|()| Meaning::nothing());
            }
            _ if matches!(result, Form::Composite(_)) || *result == Form::VOID => {
                return Err(unsupported(self));
            }
            _ => {
                let (lane, bits) = (result.lane(), arguments.first().map_or(0, |first| first.form.lane().bits()));
                let compute = |body: &mut Self, operands: &[Value]| {
                    let ty = match operands.first().map(|&first| body.builder[first].ty) {
                        Some(whole) if whole.is_vector() && matches!(result, Form::Vector(..)) => whole,
                        _ => body.single_type(&lane)?,
                    };
                    let value = body.expansion(stem, ty, bits, operands);
                    value
                        .or_else(|| body.own_function(own?, ty, operands).filter(|_| !is_odd))
                        .ok_or_else(|| unsupported(body))
                };
                let takes_vectors =
                    matches!(stem, "fabs" | "sqrt" | "copysign" | "fmuladd" | "tainted" | "is.constant");
                return match takes_vectors {
                    true => self.at_once_or_by_lane(result, &arguments, compute).map(Meaning::Parts),
                    false => self.lane_by_lane(result, &arguments, compute).map(Meaning::Parts),
                };
            }
        };
        Ok(self.result_of(value))
    }

    /// The result of odd integers, and whether it is not the true one.
    fn odd_overflow(&mut self, test: Intrinsic, bits: u32, operands: [Value; 2]) -> [Value; 2] {
        let widen = |body: &mut Self, value: Value| body.builder.narrowed(value, bits, test.keyword().starts_with('s'));
        let [left, right] = operands.map(|operand| widen(self, operand));
        let wide = self.builder.binary(test.tested_operation(), left, right);
        let result = self.builder.narrowed(wide, bits, false);
        let (again, overflows) = (widen(self, result), self.builder.intrinsic(test, Type::I1, &[left, right]));
        let differs = self.builder.compare(Predicate::NotEqual, again, wide);
        [result, self.builder.binary(BinaryOp::Or, differs, overflows)]
    }

    /// One of the IR's own that gives nothing.
    fn action(&mut self, intrinsic: Intrinsic, arguments: &[Operand]) -> Parsed<()> {
        use Intrinsic::*;
        let (mut operands, mut flags) = (self.singles(arguments)?, Flags::empty());
        match (intrinsic, &operands[..]) {
            (LifetimeStart | LifetimeEnd, &[_, room]) if matches!(self.builder[room].op, Op::DynamicAlloca(_)) => {
                return Ok(());
            }
            (LifetimeStart | LifetimeEnd, [_, _]) => _ = operands.remove(0),
            (Prefetch, [_, _, _, _]) => _ = operands.pop(),
            (MemoryCopy | MemoryMove | MemorySet, &[to, source, size, is_volatile]) => {
                flags.set(Flags::VOLATILE, self.builder.constant_bits(is_volatile) == Some(1));
                operands = vec![to, source, self.builder.resize(size, Type::I64, false)];
            }
            _ => {}
        }
        let value = self.builder.intrinsic(intrinsic, Type::Void, &operands);
        self.builder.flagged(value, flags);
        Ok(())
    }

    /// One of the IR's own that gives a value.
    fn own_function(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[Value]) -> Option<Value> {
        let operands = match (intrinsic, operands) {
            (Intrinsic::ObjectSize, &[pointer, is_minimum, _, is_dynamic]) => &[pointer, is_minimum, is_dynamic],
            _ => operands,
        };
        (!intrinsic.is_overflow_test()).then(|| self.builder.intrinsic(intrinsic, ty, operands))
    }

    /// `bits` are those of the first operand in the text.
    fn expansion(&mut self, stem: &str, ty: Type, bits: u32, operands: &[Value]) -> Option<Value> {
        let is_first_alike = operands.first().is_some_and(|&first| self.builder[first].ty == ty);
        Some(match (stem, operands) {
            ("load.relative", &[table, offset]) => {
                let offset = self.builder.resize(offset, Type::I64, true);
                let entry = self.builder.pointer_add(table, offset);
                let distance = self.builder.load(Type::I32, entry, Access::aligned(4));
                let distance = self.builder.resize(distance, Type::I64, true);
                self.builder.pointer_add(table, distance)
            }
            ("ptrmask", &[pointer, mask]) => {
                // The result is still based on the pointer.
                let address = self.builder.cast(CastOp::PointerToInteger, pointer, Type::I64);
                let masked = self.builder.binary(BinaryOp::And, address, mask);
                let step = self.builder.binary(BinaryOp::Subtract, masked, address);
                self.builder.pointer_add(pointer, step)
            }
            ("fmuladd", &[left, right, addend]) => {
                let product = self.builder.binary(BinaryOp::FloatMultiply, left, right);
                self.builder.binary(BinaryOp::FloatAdd, product, addend)
            }
            ("is.fpclass", &[number, classes]) => self.is_of_class(number, self.builder.constant_bits(classes)?)?,
            ("maxnum", _) => self.library_call("fmax", ty, operands)?,
            ("minnum", _) => self.library_call("fmin", ty, operands)?,
            _ if MATHEMATICS.split(' ').any(|name| name == stem) => self.library_call(stem, ty, operands)?,
            _ if ty.is_integer() && is_first_alike => self.integer_expansion(stem, ty, bits, operands)?,
            _ => return None,
        })
    }

    fn integer_expansion(&mut self, stem: &str, ty: Type, bits: u32, operands: &[Value]) -> Option<Value> {
        use {BinaryOp::*, Predicate::*};
        let [zero, ones, sign] =
            [0, u128::MAX >> (128 - bits), 1 << (bits - 1)].map(|each| self.builder.constant(ty, each));
        let mut choose = |predicate: Predicate, [left, right]: [Value; 2], if_true: Value, if_false: Value| {
            let holds = self.comparison(predicate, bits, left, right);
            self.builder.select(holds, if_true, if_false)
        };
        let spare = i64::from(ty.bits() - bits);
        Some(match (stem, operands) {
            ("smax", &[left, right]) => choose(SignedGreater, [left, right], left, right),
            ("smin", &[left, right]) => choose(SignedLess, [left, right], left, right),
            ("umax", &[left, right]) => choose(UnsignedGreater, [left, right], left, right),
            ("umin", &[left, right]) => choose(UnsignedLess, [left, right], left, right),
            ("abs", &[number, _]) => {
                let (negated, is_negative) =
                    (self.arithmetic(Subtract, bits, zero, number), self.comparison(SignedLess, bits, number, zero));
                self.builder.select(is_negative, negated, number)
            }
            ("uadd.sat", &[left, right]) => {
                let sum = self.arithmetic(Add, bits, left, right);
                let wraps = self.builder.compare(UnsignedLess, sum, left);
                self.builder.select(wraps, ones, sum)
            }
            ("usub.sat", &[left, right]) => {
                let (difference, wraps) =
                    (self.arithmetic(Subtract, bits, left, right), self.builder.compare(UnsignedLess, left, right));
                self.builder.select(wraps, zero, difference)
            }
            ("sadd.sat" | "ssub.sat", &[left, right]) => {
                let (op, shrinking) = if stem == "sadd.sat" { (Add, SignedLess) } else { (Subtract, SignedGreater) };
                let result = self.arithmetic(op, bits, left, right);
                let (shrinks, has_shrunk) =
                    (self.comparison(shrinking, bits, right, zero), self.comparison(SignedLess, bits, result, left));
                let (wraps, most) =
                    (self.builder.binary(Xor, shrinks, has_shrunk), self.builder.binary(Xor, ones, sign));
                let limit = self.builder.select(shrinks, sign, most);
                self.builder.select(wraps, limit, result)
            }
            ("ctlz" | "cttz", &[number, zero_is_poison]) => {
                let is_leading = stem == "ctlz";
                let intrinsic = if is_leading { Intrinsic::CountLeadingZeros } else { Intrinsic::CountTrailingZeros };
                let mut count = self.builder.intrinsic(intrinsic, ty, &[number]);
                if is_leading && spare > 0 {
                    count = self.builder.binary_with_constant(Subtract, count, spare);
                }
                if self.builder.constant_bits(zero_is_poison) == Some(1) {
                    return Some(count);
                }
                let (is_zero, all) = (self.builder.compare(Equal, number, zero), self.builder.integer(ty, bits.into()));
                self.builder.select(is_zero, all, count)
            }
            ("ctpop", &[number]) => self.builder.intrinsic(Intrinsic::CountOnes, ty, &[number]),
            ("bswap" | "bitreverse", &[number]) if spare > 0 => {
                let reversed = self.builder.intrinsic(Intrinsic::from_keyword(stem)?, ty, &[number]);
                self.builder.binary_with_constant(LogicalShiftRight, reversed, spare)
            }
            ("fshl" | "fshr", &[high, low, count]) if high == low && spare == 0 => {
                self.builder.intrinsic(Intrinsic::from_keyword(stem)?, ty, &[low, count])
            }
            ("fshl" | "fshr", &[high, low, count]) if bits > 1 => {
                // The far side goes in two steps, so that no shift is by the whole width.
                let (near, far) = if stem == "fshl" {
                    ((ShiftLeft, high), (LogicalShiftRight, low))
                } else {
                    ((LogicalShiftRight, low), (ShiftLeft, high))
                };
                let [one, last] = [1, bits - 1].map(|number| self.builder.integer(ty, number.into()));
                let count = self.builder.binary_with_constant(UnsignedRemainder, count, bits.into());
                let (rest, started) =
                    (self.builder.binary(Subtract, last, count), self.arithmetic(far.0, bits, far.1, one));
                let (near, far) =
                    (self.arithmetic(near.0, bits, near.1, count), self.arithmetic(far.0, bits, started, rest));
                self.builder.binary(Or, near, far)
            }
            _ => return None,
        })
    }

    /// The ten bits of `classes` stand for: a signalling and a quiet NaN, and then from minus infinity up the
    /// infinite, normal, subnormal and zero numbers of each sign. As integers, each is one range.
    fn is_of_class(&mut self, number: Value, classes: u128) -> Option<Value> {
        let own = self.builder[number].ty;
        // Only `x86_fp80` spells out the bit before the point.
        let (exponent_shift, leading_one) = match own {
            Type::F32 => (23, 0),
            Type::F64 => (52, 0),
            Type::F80 => (64, 1 << 63),
            Type::F128 => (112, 0),
            _ => return None,
        };
        let integer = Type::integer(own.bits()).map_or(Form::Odd(own.bits()), Form::Scalar);
        let pattern =
            self.reinterpreted(&Operand { form: Form::Scalar(own), parts: [number][..].into() }, &integer).ok()?[0];
        let (ty, sign, normal) = (self.builder[pattern].ty, 1u128 << (own.bits() - 1), 1u128 << exponent_shift);
        let infinity = sign - normal + leading_one;
        let starts = [0, 1, normal, infinity, infinity + 1, infinity + (normal - leading_one) / 2, sign];
        let mut answer = self.builder.boolean(false);
        for (base, positions) in [(0, [6, 7, 8, 9, 0, 1]), (sign, [5, 4, 3, 2, 0, 1])] {
            for (range, _) in starts.windows(2).zip(positions).filter(|&(_, position)| classes >> position & 1 != 0) {
                let [start, length] =
                    [base + range[0], range[1] - range[0]].map(|each| self.builder.constant(ty, each));
                let distance = self.builder.binary(BinaryOp::Subtract, pattern, start);
                let is_inside = self.builder.compare(Predicate::UnsignedLess, distance, length);
                answer = self.builder.binary(BinaryOp::Or, answer, is_inside);
            }
        }
        Some(answer)
    }

    /// Calls the function of `math.h` that suits the first operand.
    pub(super) fn library_call(&mut self, stem: &str, result: Type, operands: &[Value]) -> Option<Value> {
        let types: Vec<Type> = operands.iter().map(|&operand| self.builder[operand].ty).collect();
        let suffixes = [(Type::F32, "f"), (Type::F64, ""), (Type::F80, "l"), (Type::F128, "f128")];
        let (_, suffix) = suffixes.into_iter().find(|entry| Some(&entry.0) == types.first())?;
        let signature = Signature::simple(result, &types);
        let symbol = self.parser.module.symbols.declare_function(
            &[stem, suffix].concat(),
            signature.clone(),
            Attribute::empty(),
        );
        let callee = self.builder.symbol_address(symbol);
        Some(self.builder.call(&Arc::new(signature), callee, operands))
    }
}
