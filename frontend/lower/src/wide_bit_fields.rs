//! Bit-fields of `_BitInt` types beyond 128 bits. Their bytes are worked on in a copy.

use crate::words::Words;
use crate::{Lowering, Operand, Place};
use sancc_ir::{BinaryOp, Flags};
use sancc_sema::{BinaryOperator as Op, BitField, Type, WideInteger};

impl Lowering<'_, '_, '_> {
    fn copy_of_unit(&mut self, place: Place, bits: BitField) -> Words {
        let copy = self
            .map_words(WideInteger { bits: (8 * bits.size).next_multiple_of(64), is_signed: false }, |this, _| {
                this.word(0)
            });
        self.move_unit(copy.place, place, bits);
        copy
    }

    fn move_unit(&mut self, to: Place, from: Place, bits: BitField) {
        let copy = self.ir.copy_memory(to.address, from.address, bits.size.into());
        if to.is_volatile || from.is_volatile {
            self.ir.flagged(copy, Flags::VOLATILE);
        }
    }

    /// Extends the low bits of a number.
    pub fn value_of_field(&mut self, number: Words, bits: BitField, ty: Type) -> Operand {
        let field = WideInteger { bits: bits.width, is_signed: self.types.is_signed(ty) };
        self.integer_from_words(Words { ty: field, ..number }, ty)
    }

    pub fn load_wide_bit_field(&mut self, place: Place, bits: BitField, ty: Type) -> Operand {
        let (unit, shift) = (self.copy_of_unit(place, bits), self.word(bits.shift.into()));
        let lowered = self.shifted_words(Op::ShiftRight, unit, shift);
        self.value_of_field(lowered, bits, ty)
    }

    pub fn store_wide_bit_field(&mut self, place: Place, bits: BitField, value: Operand, ty: Type) {
        let (unit, shift) = (self.copy_of_unit(place, bits), self.word(bits.shift.into()));
        let field = WideInteger { bits: bits.width, is_signed: false };
        let numbers =
            [Words { ty: field, ..self.words_of(value, ty) }, self.map_words(field, |this, _| this.word(u64::MAX))];
        let [new, mask] = numbers.map(|number| {
            let number = self.resized_words(number, unit.ty);
            self.shifted_words(Op::ShiftLeft, number, shift)
        });
        let merged = self.map_words(unit.ty, |this, index| {
            let [old, new, mask] = [unit, new, mask].map(|number| this.word_at(number, index));
            let kept = this.inverted(mask);
            let others = this.ir.binary(BinaryOp::And, old, kept);
            this.ir.binary(BinaryOp::Or, others, new)
        });
        self.move_unit(place, merged.place, bits);
    }
}
