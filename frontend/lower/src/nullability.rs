//! `-fsanitize=nullability`: a pointer whose type is marked `_Nonnull` gets no null.

use crate::handlers::Detail;
use crate::{Lowering, Operand, checks};
use sancc_ir::{BinaryOp, Value};
use sancc_options::Sanitizers;
use sancc_sema::Type;
use sancc_source::Location;

/// How the runtime numbers this among the kinds of access.
const NONNULL_BINDING: u8 = 10;

impl Lowering<'_, '_, '_> {
    /// Where a type is marked, if the check is on.
    #[inline]
    fn nonnull_mark(&self, kind: Sanitizers, ty: Type) -> Option<Location> {
        if self.sanitizers.contains(kind) && self.types.is_pointer(ty) { self.types.nonnull_mark(ty) } else { None }
    }

    #[inline]
    pub fn check_nullability_of_assignment(&mut self, value: Operand, target: Type) {
        if self.nonnull_mark(Sanitizers::NULLABILITY_ASSIGN, target).is_some() {
            let (pointer, details) =
                (value.scalar(), [Detail::Type(target), Detail::Byte(0), Detail::Byte(NONNULL_BINDING)]);
            self.check(Sanitizers::NULLABILITY_ASSIGN, checks::TYPE_MISMATCH, &details, &[pointer], |this| {
                this.is_zero(pointer)
            });
        }
    }

    #[inline]
    pub fn check_nullability_of_argument(&mut self, value: Operand, parameter: Type, index: usize, argument: Location) {
        if let Some(mark) = self.nonnull_mark(Sanitizers::NULLABILITY_ARG, parameter) {
            self.locate(argument);
            let details = [Detail::Place(mark), Detail::Word(index as u32 + 1)];
            self.check(Sanitizers::NULLABILITY_ARG, ("nullability_arg", 14), &details, &[], |this| {
                this.is_zero(value.scalar())
            });
        }
    }

    /// As in clang, a function that was given a forbidden null may return one.
    #[inline]
    pub fn note_nullability_of_parameter(&mut self, values: &[Value], ty: Type) {
        if self.nonnull_mark(Sanitizers::NULLABILITY_RETURN, ty).is_some() {
            self.nonnull_parameters.push(values[0]);
        }
    }

    #[inline]
    pub fn check_nullability_of_result(&mut self, value: Operand) {
        if self.sanitizers.contains(Sanitizers::NULLABILITY_RETURN)
            && let Some(function) = self.types.function(self.unit[self.id].ty)
            && let Some(mark) = self.nonnull_mark(Sanitizers::NULLABILITY_RETURN, function.result)
        {
            self.check_result(Sanitizers::NULLABILITY_RETURN, ("nullability_return_v1", 15), mark, |this| {
                let is_null = this.is_zero(value.scalar());
                this.nonnull_parameters.clone().into_iter().fold(is_null, |is_wrong, parameter| {
                    let is_allowed = this.is_nonzero(Operand::Scalar(parameter));
                    this.ir.binary(BinaryOp::And, is_wrong, is_allowed)
                })
            });
        }
    }
}
