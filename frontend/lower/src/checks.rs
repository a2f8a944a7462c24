//! The checks of `-fsanitize=undefined` and its kin: when each one fails.

use crate::handlers::{Detail, Handler};
use crate::*;
use BinaryOperator as Op;

/// How the runtime numbers the kinds of access. A load is 0.
const LOAD: u8 = 0;
const STORE: u8 = 1;
pub const MEMBER_ACCESS: u8 = 3;

pub const TYPE_MISMATCH: Handler = ("type_mismatch_v1", 22);

/// Such a pointer is not null, and is as aligned as its object, which may be packed.
fn is_derived_from_object(pointer: &Expr) -> bool {
    matches!(
        pointer.kind,
        ExprKind::Address(_) | ExprKind::PointerAdd { pointer: Expr { kind: ExprKind::Address(_), .. }, .. }
    )
}

/// FNV-1a, which is the same in every build of the compiler.
pub fn hash_bytes(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Nothing for an operator that cannot overflow.
pub fn overflow_handler(operator: Op, is_negation: bool) -> Option<Handler> {
    Some(match operator {
        Op::Add => ("add_overflow", 0),
        Op::Subtract if is_negation => ("negate_overflow", 13),
        Op::Subtract => ("sub_overflow", 21),
        Op::Multiply => ("mul_overflow", 12),
        Op::Divide | Op::Remainder => ("divrem_overflow", 3),
        _ => return None,
    })
}

impl<'a> Lowering<'_, '_, 'a> {
    pub fn is_zero(&mut self, value: Value) -> Value {
        match self.ir.constant_bits(value) {
            Some(bits) => self.ir.boolean(bits == 0),
            None => self.ir.compare_with_constant(Predicate::Equal, value, 0),
        }
    }

    pub fn reach_unreachable(&mut self) {
        self.check(Sanitizers::UNREACHABLE, ("builtin_unreachable", 1), &[], &[], |this| this.ir.boolean(true));
        self.unreachable();
    }

    /// Says whether overflow is checked, in which case the operation may promise nothing.
    pub fn check_integer_operation(
        &mut self,
        operator: Op,
        left: Value,
        right: Value,
        ty: Type,
        is_negation: bool,
    ) -> bool {
        let (is_signed, details, values) = (self.types.is_signed(ty), [Detail::Type(ty)], [left, right]);
        let Some(handler) = overflow_handler(operator, is_negation) else { return false };
        if matches!(operator, Op::Divide | Op::Remainder) {
            let operand = self.ir[left].ty;
            self.check(Sanitizers::INTEGER_DIVIDE_BY_ZERO, handler, &details, &values, |this| this.is_zero(right));
            if is_signed && self.ir.constant_bits(right).is_none_or(|bits| bits == operand.mask()) {
                self.check(Sanitizers::SIGNED_INTEGER_OVERFLOW, handler, &details, &values, |this| {
                    let lowest =
                        this.ir.constant(operand, u128::MAX << (this.types.integer(ty).map_or(1, |it| it.bits) - 1));
                    let (is_lowest, is_minus_one) = (
                        this.ir.compare(Predicate::Equal, left, lowest),
                        this.ir.compare_with_constant(Predicate::Equal, right, -1),
                    );
                    this.ir.binary(BinaryOp::And, is_lowest, is_minus_one)
                });
            }
            return false;
        }
        if is_signed && self.shared.codegen.sanitizers.allows_signed_wrap {
            return false;
        }
        let kind = if is_signed { Sanitizers::SIGNED_INTEGER_OVERFLOW } else { Sanitizers::UNSIGNED_INTEGER_OVERFLOW };
        self.check(kind, handler, &details, &values[usize::from(is_negation)..], |this| {
            this.with_overflow_in(operator, left, right, ty).1
        });
        self.sanitizers.contains(kind)
    }

    pub fn check_float_division(&mut self, left: Value, right: Value, ty: Type) {
        self.check(
            Sanitizers::FLOAT_DIVIDE_BY_ZERO,
            ("divrem_overflow", 3),
            &[Detail::Type(ty)],
            &[left, right],
            |this| {
                let is_nonzero = this.is_nonzero(Operand::Scalar(right));
                this.inverted(is_nonzero)
            },
        );
    }

    pub fn check_shift(&mut self, operator: Op, (value, ty): (Value, Type), (count, count_type): (Value, Type)) {
        let Some(Integer { bits, is_signed, .. }) = self.types.integer(ty) else { return };
        let (handler, details, values) =
            (("shift_out_of_bounds", 20), [Detail::Type(ty), Detail::Type(count_type)], [value, count]);
        let is_too_far = |this: &mut Self| match this.ir.constant_bits(count) {
            Some(count) => this.ir.boolean(count >= bits.into()),
            None => this.ir.compare_with_constant(Predicate::UnsignedGreaterOrEqual, count, bits.into()),
        };
        self.check(Sanitizers::SHIFT_EXPONENT, handler, &details, &values, is_too_far);
        if operator == Op::ShiftLeft && !(is_signed && self.shared.language.wrapping_arithmetic) {
            self.check(
                if is_signed { Sanitizers::SHIFT_BASE } else { Sanitizers::UNSIGNED_SHIFT_BASE },
                handler,
                &details,
                &values,
                |this| {
                    let operand = this.ir[value].ty;
                    let (is_too_far, count, top, never) = (
                        is_too_far(this),
                        this.ir.resize(count, operand, false),
                        this.ir.integer(operand, i64::from(bits) - 1),
                        this.ir.boolean(false),
                    );
                    let room = this.ir.binary(BinaryOp::Subtract, top, count);
                    let lost = this.ir.binary(BinaryOp::LogicalShiftRight, value, room);
                    let loses_bits =
                        this.ir.compare_with_constant(Predicate::UnsignedGreater, lost, (!is_signed).into());
                    this.ir.select(is_too_far, never, loses_bits)
                },
            );
        }
    }

    pub fn check_float_conversion(&mut self, value: Value, from: Type, to: Type) {
        let Some((below, above)) =
            self.types.float(from).zip(self.types.integer(to)).map(|(kind, integer)| kind.conversion_bounds(integer))
        else {
            return;
        };
        self.check(
            Sanitizers::FLOAT_CAST_OVERFLOW,
            ("float_cast_overflow", 5),
            &[Detail::Type(from), Detail::Type(to)],
            &[value],
            |this| {
                let ty = this.ir[value].ty;
                let [below, above] = [below, above].map(|bits| this.ir.constant(ty, bits));
                let (is_low, is_high) = (
                    this.ir.float_compare(ir::FloatPredicate::UnorderedOrLessOrEqual, value, below),
                    this.ir.float_compare(ir::FloatPredicate::GreaterOrEqual, value, above),
                );
                this.ir.binary(BinaryOp::Or, is_low, is_high)
            },
        );
    }

    pub fn check_implicit_conversion(&mut self, value: Operand, from: Type, result: Operand, to: Type) {
        if self.is_either_wide(from, to) {
            return self.check_wide_conversion(value, from, result, to);
        }
        let Some((source, target)) =
            self.types.integer(from).zip(self.types.integer(to)).filter(|kinds| kinds.1.rank != Rank::Bool)
        else {
            return;
        };
        let (value, result, handler) = (value.scalar(), result.scalar(), ("implicit_conversion", 7));
        let details = |kind: u8| [Detail::Type(from), Detail::Type(to), Detail::Byte(kind)];
        let truncation = if source.is_signed || target.is_signed {
            (Sanitizers::IMPLICIT_SIGNED_INTEGER_TRUNCATION, 2)
        } else {
            (Sanitizers::IMPLICIT_UNSIGNED_INTEGER_TRUNCATION, 1)
        };
        if target.bits < source.bits {
            self.check(truncation.0, handler, &details(truncation.1), &[value, result], |this| {
                let restored = this.convert_scalar(result, to, from);
                this.ir.compare(Predicate::NotEqual, restored, value)
            });
        }
        let is_reported = target.bits < source.bits && source.is_signed && self.sanitizers.contains(truncation.0);
        if (source.is_signed || target.is_signed)
            && !(target.is_signed && target.bits >= source.bits + u8::from(!source.is_signed))
            && !is_reported
        {
            self.check(Sanitizers::IMPLICIT_INTEGER_SIGN_CHANGE, handler, &details(3), &[value, result], |this| {
                let [before, after] = [(value, source), (result, target)].map(|(value, kind)| {
                    if kind.is_signed {
                        this.ir.compare_with_constant(Predicate::SignedLess, value, 0)
                    } else {
                        this.ir.boolean(false)
                    }
                });
                this.ir.binary(BinaryOp::Xor, before, after)
            });
        }
    }

    pub fn check_bool(&mut self, value: Value, ty: Type) {
        self.check(Sanitizers::BOOL, ("load_invalid_value", 10), &[Detail::Type(ty)], &[value], |this| {
            this.ir.compare_with_constant(Predicate::UnsignedGreater, value, 1)
        });
    }

    pub fn check_bit_count(&mut self, value: Value, is_leading: bool) {
        self.check(Sanitizers::BUILTIN, ("invalid_builtin", 8), &[Detail::Byte(is_leading.into())], &[], |this| {
            this.is_zero(value)
        });
    }

    pub fn check_array_length(&mut self, length: Value, ty: Type) {
        let predicate = if self.types.is_signed(ty) { Predicate::SignedLessOrEqual } else { Predicate::Equal };
        self.check(Sanitizers::VLA_BOUND, ("vla_bound_not_positive", 24), &[Detail::Type(ty)], &[length], |this| {
            this.ir.compare_with_constant(predicate, length, 0)
        });
    }

    pub fn check_nonnull_argument(&mut self, pointer: Value, index: usize, argument: Location, declaration: Location) {
        self.locate(argument);
        self.check(
            Sanitizers::NONNULL_ATTRIBUTE,
            ("nonnull_arg", 16),
            &[Detail::Place(declaration), Detail::Word(index as u32 + 1)],
            &[],
            |this| this.is_zero(pointer),
        );
    }

    /// The pointers that `memcpy` and its kin take may not be null, even for no bytes (C17 7.24.1p2).
    pub fn check_memory_arguments(&mut self, pointers: &[Value], arguments: &[Expr<'a>]) {
        if self.sanitizers.contains(Sanitizers::NONNULL_ATTRIBUTE) {
            let call = self.location;
            for (index, (&pointer, argument)) in pointers.iter().zip(arguments).enumerate() {
                self.check_nonnull_argument(pointer, index, argument.location, call);
            }
            self.locate(call);
        }
    }

    /// A copy's pointers must suit the types that they had before they became `void *`.
    pub fn check_copy_alignment(&mut self, pointers: &[Value], arguments: &[Expr<'a>]) {
        for ((&address, argument), access) in pointers.iter().zip(arguments).zip([1, 0]) {
            let pointer = argument.without_implicit_conversions();
            if let Some(pointee) = self.types.pointee(pointer.ty).filter(|&pointee| self.types.is_complete(pointee))
                && !is_derived_from_object(pointer)
            {
                self.check_access(
                    Sanitizers::ALIGNMENT,
                    address,
                    (pointer.ty, 0),
                    self.types.alignment(pointee),
                    access,
                );
            }
        }
    }

    /// For a store that the source does not spell out.
    pub fn check_store(&mut self, address: Value, ty: Type, alignment: u32) {
        self.check_access(
            Sanitizers::NULL | Sanitizers::ALIGNMENT,
            address,
            (ty, self.types.size(ty)),
            alignment,
            STORE,
        );
    }

    pub fn check_load(&mut self, address: Value, ty: Type, alignment: u32) {
        self.check_access(
            Sanitizers::NULL | Sanitizers::ALIGNMENT,
            address,
            (ty, self.types.size(ty)),
            alignment,
            LOAD,
        );
    }

    /// Checks for those of `NULL`, `ALIGNMENT` and `OBJECT_SIZE` that are in `kinds`. The runtime tells from the
    /// address which has failed, so all that are reported alike share one branch.
    fn check_access(
        &mut self,
        mut kinds: Sanitizers,
        address: Value,
        (ty, size): (Type, u64),
        alignment: u32,
        access: u8,
    ) {
        kinds &= self.sanitizers;
        if alignment == 1 {
            kinds -= Sanitizers::ALIGNMENT;
        }
        let options = &self.shared.codegen.sanitizers;
        let details = [Detail::Type(ty), Detail::Byte(alignment.ilog2() as u8), Detail::Byte(access)];
        for group in
            [kinds & options.trap, (kinds & options.recover) - options.trap, kinds - options.trap - options.recover]
        {
            let demands = ir::Demands {
                is_not_null: group.contains(Sanitizers::NULL),
                alignment_log2: if group.contains(Sanitizers::ALIGNMENT) { alignment.ilog2() as u8 } else { 0 },
                room: if group.contains(Sanitizers::OBJECT_SIZE) { size } else { 0 },
            };
            if demands != ir::Demands::NONE {
                self.report(group, TYPE_MISMATCH, &details, &[address], |_| ir::Failure::Unless(address, demands));
            }
        }
    }

    /// `assume_aligned` and `alloc_align`. `asked` is the argument that the latter names.
    pub fn check_result_alignment(&mut self, callee: GlobalId, result: Value, ty: Type, asked: Option<Value>) {
        let (alignment, offset) = match (self.unit[callee].attributes.rare().result_alignment, asked) {
            (Some(ResultAlignment::Fixed { alignment, offset }), _) => (self.word(alignment.into()), offset),
            (_, Some(asked)) if self.ir.constant_bits(asked).is_none_or(u128::is_power_of_two) => {
                (self.ir.resize(asked, ir::Type::I64, false), 0)
            }
            _ => return,
        };
        let offset = self.word(offset as u64);
        self.check_assumed_alignment([result, alignment, offset], ty, self.unit[callee].location);
    }

    pub fn check_assumed_alignment(&mut self, values: [Value; 3], ty: Type, promise: Location) {
        let ([pointer, alignment, offset], details) = (values, [Detail::Place(promise), Detail::Type(ty)]);
        self.check(Sanitizers::ALIGNMENT, ("alignment_assumption", 23), &details, &values, |this| {
            let address = this.reinterpret_scalar(pointer, ir::Type::I64);
            let start = this.ir.binary(BinaryOp::Subtract, address, offset);
            let low_bits = this.ir.binary_with_constant(BinaryOp::Subtract, alignment, 1);
            let excess = this.ir.binary(BinaryOp::And, start, low_bits);
            this.is_nonzero(Operand::Scalar(excess))
        });
    }

    pub fn check_nonnull_result(&mut self, pointer: Value) {
        if self.sanitizers.contains(Sanitizers::RETURNS_NONNULL_ATTRIBUTE) {
            let promise = self.unit[self.id].location;
            self.check_result(Sanitizers::RETURNS_NONNULL_ATTRIBUTE, ("nonnull_return_v1", 17), promise, |this| {
                this.is_zero(pointer)
            });
        }
    }

    /// These handlers alone take the place of the promise first, and that of the `return` by address.
    pub fn check_result(
        &mut self,
        kind: Sanitizers,
        handler: Handler,
        promise: Location,
        fails: impl FnOnce(&mut Self) -> Value,
    ) {
        let statement = std::mem::replace(&mut self.location, promise);
        let place = self.shared.handler_data(&[Detail::Place(statement)]);
        let place = self.ir.symbol_address(place);
        self.check(kind, handler, &[], &[place], fails);
        self.location = statement;
    }

    /// Lets AddressSanitizer see whether two pointers that are ordered or subtracted are into one object.
    pub fn check_pointer_pair(&mut self, kind: Sanitizers, pointers: [Value; 2]) {
        if self.sanitizers.contains(kind)
            && self.sanitizers.intersects(Sanitizers::ADDRESS | Sanitizers::KERNEL_ADDRESS)
            && self.is_live()
        {
            let name = if kind == Sanitizers::POINTER_COMPARE { "__sanitizer_ptr_cmp" } else { "__sanitizer_ptr_sub" };
            self.call_runtime(name, &[], &pointers);
        }
    }

    /// `unsigned_direction` is present for an unsigned count, and says whether it is subtracted.
    pub fn check_pointer_overflow(
        &mut self,
        [base, result]: [Value; 2],
        bytes: Value,
        (count, element): (Value, Type),
        unsigned_direction: Option<bool>,
    ) {
        self.check(Sanitizers::POINTER_OVERFLOW, ("pointer_overflow", 19), &[], &[base, result], |this| {
            let size = this.size_of(element);
            let null_is_valid = this.shared.codegen.null_pointer_is_valid;
            let factors = [count, size].map(|factor| this.ir.signed_constant(factor));
            if let [Some(0..0x8000_0000), Some(0..0x8000_0000)] = factors
                && let Some(step) = this.ir.signed_constant(bytes)
                && !null_is_valid
            {
                // Going from null, to null or around leaves the pointer that should be higher within the step of null.
                let higher = if step > 0 { result } else { base };
                return this.ir.compare_with_constant(Predicate::UnsignedLessOrEqual, higher, step.abs());
            }
            let [before, after] = [base, result].map(|pointer| this.reinterpret_scalar(pointer, ir::Type::I64));
            let should_fall = match unsigned_direction {
                Some(subtracts) => this.ir.boolean(subtracts),
                None => this.ir.compare_with_constant(Predicate::SignedLess, bytes, 0),
            };
            let [rose, fell] = [Predicate::UnsignedGreater, Predicate::UnsignedLess]
                .map(|predicate| this.ir.compare(predicate, after, before));
            let (wraps, [was_null, is_null]) =
                (this.ir.select(should_fall, rose, fell), [before, after].map(|number| this.is_zero(number)));
            let has_null = this.ir.binary(BinaryOp::Or, was_null, is_null);
            let is_wrong = if null_is_valid { wraps } else { this.ir.binary(BinaryOp::Or, wraps, has_null) };
            if this.ir.constant_bits(size).is_some_and(|size| size <= 1) {
                return is_wrong;
            }
            // The count of bytes may itself have wrapped, and so look small.
            let (_, overflows) = this.with_overflow(Op::Multiply, count, size, true);
            this.ir.binary(BinaryOp::Or, is_wrong, overflows)
        });
    }

    /// The place of an lvalue, checked for null, alignment and `size` bytes if it is reached through a pointer.
    pub fn checked_place(&mut self, expression: &Expr<'a>, size: u64, access: u8) -> Place {
        let (ExprKind::Dereference(pointer), ty) = (expression.kind, expression.ty) else {
            return self.place(expression);
        };
        let place = self.pointed_place(pointer, ty, Usage::Access);
        self.locate(expression.location);
        if !self.sanitizers.is_empty() && !ty.has(Qualifiers::SEGMENT) {
            let mut kinds = Sanitizers::empty();
            kinds.set(Sanitizers::NULL | Sanitizers::ALIGNMENT, !is_derived_from_object(pointer) && !place.is_volatile);
            kinds.set(Sanitizers::OBJECT_SIZE, self.shared.codegen.optimization.optimizes() && !self.types.is_void(ty));
            self.check_access(kinds, place.address, (ty, size), place.alignment, access);
        }
        place
    }
}
