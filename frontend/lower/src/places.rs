//! Lvalues, and loads and stores through them.

use crate::spaces::Space;
use crate::*;
use ir::{AliasClass, AliasTag};

#[derive(Clone, Copy)]
pub struct Place {
    pub address: Value,
    pub alignment: u32,
    pub is_volatile: bool,
    pub is_atomic: bool,
    /// An access here may overlap one of any type, as in a union.
    pub may_alias: bool,
    /// See `AliasTag::member`.
    pub member: u32,
    pub bits: Option<BitField>,
    pub space: Space,
}

impl Place {
    pub fn plain(address: Value, alignment: u32) -> Self {
        Self {
            address,
            alignment,
            is_volatile: false,
            is_atomic: false,
            may_alias: true,
            member: 0,
            bits: None,
            space: Space::Memory,
        }
    }
}

/// The alignment that is left after moving by `offset`.
pub fn alignment_at(alignment: u32, offset: u64) -> u32 {
    1 << (u64::from(alignment) | offset).trailing_zeros()
}

impl<'a> Lowering<'_, '_, 'a> {
    #[inline]
    pub fn place_at(&self, address: Value, ty: Type, alignment: u32) -> Place {
        let may_alias = !self.has_alias_tags || self.types.may_alias(ty);
        Place {
            is_volatile: ty.has(Qualifiers::VOLATILE),
            is_atomic: ty.has(Qualifiers::ATOMIC),
            may_alias,
            space: Space::of(ty),
            ..Place::plain(address, alignment)
        }
    }

    #[inline]
    pub fn displaced(&mut self, place: Place, offset: u64) -> Place {
        let address = self.ir.offset(place.address, offset as i64);
        if offset != 0 && !self.shared.language.wrapping_arithmetic && place.space == Space::Memory {
            self.ir.flagged(address, Flags::IN_BOUNDS);
        }
        Place { address, alignment: alignment_at(place.alignment, offset), member: 0, ..place }
    }

    /// The place of an lvalue that is about to be read or written.
    #[inline]
    pub fn accessed_place(&mut self, expression: &Expr<'a>, is_write: bool) -> Place {
        if self.sanitizers.is_empty() {
            self.place(expression)
        } else {
            self.checked_place(expression, self.types.size(expression.ty), u8::from(is_write))
        }
    }

    /// Any other expression is given a temporary place.
    pub fn place(&mut self, expression: &Expr<'a>) -> Place {
        let ty = expression.ty;
        match expression.kind {
            ExprKind::Local(id) => self.local(id),
            _ if self.has_relocations
                && let Some(place) = self.relocated_place(expression) =>
            {
                place
            }
            ExprKind::Global(id) => {
                if let Some(register) = self.unit[id].register {
                    let nowhere = self.ir.constant(ir::Type::Pointer, 0);
                    return Place { space: Space::Register(register), ..Place::plain(nowhere, 8) };
                }
                let symbol = self.shared.symbol(id);
                let mut address = self.ir.symbol_address(symbol);
                if self.unit[id].is_thread_local {
                    address = self.ir.intrinsic(Intrinsic::ThreadLocalAddress, ir::Type::Pointer, &[address]);
                }
                self.place_at(address, ty, self.shared.module.symbols[symbol].alignment.min(self.types.alignment(ty)))
            }
            ExprKind::String(bytes) => {
                let alignment = self.types.alignment(ty);
                let symbol = self.shared.string(bytes, alignment as u8);
                Place::plain(self.ir.symbol_address(symbol), alignment)
            }
            ExprKind::Dereference(pointer) => self.pointed_place(pointer, ty, Usage::Address),
            ExprKind::Member(base, field) => {
                let outer = if self.sanitizers.is_empty() {
                    self.place(base)
                } else {
                    self.checked_place(base, self.size_for_member(base.ty, field), checks::MEMBER_ACCESS)
                };
                let record = self.types.record(base.ty).expect("a member has a record");
                let may_alias = outer.may_alias || record.is_union || self.types.may_alias(ty);
                let hash = || {
                    let bytes =
                        self.shared.context.names.bytes(record.tag).iter().copied().chain(field.offset.to_le_bytes());
                    checks::hash_bytes(bytes).max(1)
                };
                let member = if may_alias || record.tag.is_empty() { 0 } else { hash() };
                Place {
                    is_volatile: ty.has(Qualifiers::VOLATILE),
                    is_atomic: ty.has(Qualifiers::ATOMIC),
                    may_alias,
                    member,
                    bits: field.bits,
                    ..self.displaced(outer, field.offset)
                }
            }
            ExprKind::Part(base, is_imaginary) => {
                let outer = self.place(base);
                Place {
                    may_alias: true,
                    is_atomic: false,
                    ..self.displaced(outer, u64::from(is_imaginary) * self.types.size(ty))
                }
            }
            ExprKind::Lane(base, index) => {
                let (outer, lane, size) = (self.place(base), self.scalar(index), self.types.size(ty));
                if self.sanitizers.contains(Sanitizers::ARRAY_BOUNDS) {
                    self.locate(expression.location);
                    self.check_lane(base.ty, (lane, index.ty));
                }
                let offset = self.scaled(lane, size, Flags::empty());
                Place {
                    address: self.ir.pointer_add(outer.address, offset),
                    alignment: alignment_at(outer.alignment, size),
                    may_alias: true,
                    ..outer
                }
            }
            ExprKind::CompoundLiteral(id, initializer) => {
                let place = self.local(id);
                self.start_literal(id, place.address);
                self.initialize(place, ty, initializer, true);
                place
            }
            _ => {
                let value = self.value(expression);
                self.in_memory(value, ty)
            }
        }
    }

    /// An element of an array keeps what is known of the array, which may be packed or in a union.
    pub fn pointed_place(&mut self, pointer: &Expr<'a>, ty: Type, usage: Usage) -> Place {
        let (address, outer) = match pointer.kind {
            ExprKind::PointerAdd { pointer: &Expr { kind: ExprKind::Address(array), .. }, index, subtracts } => {
                let outer = match array.kind {
                    // The row of an element that is accessed must exist too.
                    ExprKind::Dereference(row) if usage == Usage::Access => self.pointed_place(row, array.ty, usage),
                    _ => self.place(array),
                };
                let count = self.scalar(index);
                self.locate(pointer.location);
                if self.sanitizers.contains(Sanitizers::ARRAY_BOUNDS) {
                    let position = if subtracts { self.negated(count) } else { count };
                    self.check_index((array, outer), (position, index.ty), usage);
                }
                let start = self.decayed(array, outer, ty);
                (self.advance(start, count, index.ty, ty, subtracts), outer)
            }
            ExprKind::Address(object) => {
                let outer = self.place(object);
                (outer.address, outer)
            }
            _ => {
                let address = self.scalar(pointer);
                return self.place_at(address, ty, self.types.alignment(ty));
            }
        };
        let place = self.place_at(address, ty, self.types.alignment(ty).min(outer.alignment));
        Place { may_alias: place.may_alias || outer.may_alias, ..place }
    }

    pub fn in_memory(&mut self, value: Operand, ty: Type) -> Place {
        if let Operand::Memory(place) = value {
            return place;
        }
        let place = self.temporary(ty);
        self.store(place, value, ty);
        place
    }

    #[inline]
    fn access(&self, place: Place, ty: ir::Type) -> ir::Access {
        let class = match ty {
            _ if place.may_alias => AliasClass::Any,
            ir::Type::I16 => AliasClass::Short,
            ir::Type::I32 => AliasClass::Int,
            ir::Type::I64 => AliasClass::Long,
            ir::Type::I128 => AliasClass::Int128,
            ir::Type::Pointer => AliasClass::Pointer,
            ir::Type::F32 => AliasClass::Float,
            ir::Type::F64 => AliasClass::Double,
            ir::Type::F80 => AliasClass::LongDouble,
            _ => AliasClass::Any,
        };
        ir::Access {
            tag: AliasTag { class, member: if class == AliasClass::Any { 0 } else { place.member } },
            ..ir::Access::aligned(place.alignment)
        }
    }

    #[inline]
    pub fn load_scalar(&mut self, place: Place, ty: ir::Type) -> Value {
        if place.space != Space::Memory {
            return self.load_from_space(place, ty);
        }
        let access = self.access(place, ty);
        let load = self.ir.load(ty, place.address, access);
        if place.is_volatile { self.ir.flagged(load, Flags::VOLATILE) } else { load }
    }

    #[inline]
    pub fn store_scalar(&mut self, place: Place, value: Value) {
        if place.space != Space::Memory {
            return self.store_to_space(place, value);
        }
        let access = self.access(place, self.ir[value].ty);
        let store = self.ir.store(place.address, value, access);
        if place.is_volatile {
            self.ir.flagged(store, Flags::VOLATILE);
        }
    }

    /// Reads exactly `size` bytes, at most 16, into the narrowest integer that holds them.
    pub fn load_bytes(&mut self, place: Place, size: u64) -> Value {
        let (place, first) = (Place { may_alias: true, ..place }, 1 << size.ilog2());
        let low = self.load_scalar(place, integer_type(first));
        if first == size {
            return low;
        }
        let rest = self.displaced(place, first);
        let high = self.load_bytes(rest, size - first);
        let [low, high] = [low, high].map(|part| self.ir.resize(part, integer_type(size), false));
        let high = self.ir.binary_with_constant(BinaryOp::ShiftLeft, high, 8 * first as i64);
        self.ir.binary(BinaryOp::Or, low, high)
    }

    pub fn store_bytes(&mut self, place: Place, value: Value, size: u64) {
        let (place, first) = (Place { may_alias: true, ..place }, 1 << size.ilog2());
        let low = self.ir.resize(value, integer_type(first), false);
        self.store_scalar(place, low);
        if first < size {
            let (rest, high) =
                (self.displaced(place, first), self.ir.shifted(BinaryOp::LogicalShiftRight, value, 8 * first as u32));
            self.store_bytes(rest, high, size - first);
        }
    }

    #[inline]
    pub fn load(&mut self, place: Place, ty: Type) -> Operand {
        if place.is_atomic {
            return self.atomic_load(place, ty, ir::Ordering::SequentiallyConsistent);
        }
        match (self.value_type(ty), place.bits) {
            (Some(scalar), None) => {
                let value = self.load_scalar(place, scalar);
                Operand::Scalar(self.normalized(value, ty))
            }
            (Some(scalar), Some(bits)) => {
                let unit = self.load_bit_field(place, bits);
                let value = self.ir.resize(unit, scalar, false);
                Operand::Scalar(self.ir.narrowed(value, bits.width, self.types.is_signed(ty)))
            }
            (None, Some(bits)) => self.load_wide_bit_field(place, bits, ty),
            (None, None) => self.load_composite(place, ty),
        }
    }

    fn load_composite(&mut self, place: Place, ty: Type) -> Operand {
        if self.types.is_void(ty) {
            return Operand::Void;
        }
        if !self.types.is_complex(ty) {
            return if place.space == Space::Memory {
                Operand::Memory(place)
            } else {
                self.copied_from_space(place, ty)
            };
        }
        let (place, part) = (Place { may_alias: true, ..place }, self.ir_type(self.types.element(ty)));
        let second = self.displaced(place, self.types.size(ty) / 2);
        Operand::Complex(self.load_scalar(place, part), self.load_scalar(second, part))
    }

    /// The field's bits at the low end, with anything above them.
    fn load_bit_field(&mut self, place: Place, bits: BitField) -> Value {
        let unit = self.load_bytes(place, u64::from(bits.size).min(16));
        let value = self.ir.shifted(BinaryOp::LogicalShiftRight, unit, bits.shift.into());
        if bits.size <= 16 {
            return value;
        }
        let last = self.displaced(place, 16);
        let high = self.load_bytes(last, 1);
        let high = self.ir.resize(high, ir::Type::I128, false);
        let high = self.ir.shifted(BinaryOp::ShiftLeft, high, 128 - u32::from(bits.shift));
        self.ir.binary(BinaryOp::Or, value, high)
    }

    fn store_bit_field(&mut self, place: Place, bits: BitField, value: Value) {
        if bits.size > 16 {
            let low = 64 - u32::from(bits.shift);
            self.store_bit_field(place, BitField { width: low, size: 8, ..bits }, value);
            let (rest, high) = (self.displaced(place, 8), self.ir.shifted(BinaryOp::LogicalShiftRight, value, low));
            return self.store_bit_field(
                rest,
                BitField { shift: 0, width: bits.width - low, size: bits.size - 8 },
                high,
            );
        }
        let (size, ty) = (u64::from(bits.size), integer_type(bits.size.into()));
        let mut unit = self.ir.resize(value, ty, false);
        if u64::from(bits.width) < 8 * size {
            let (old, kept) =
                (self.load_bytes(place, size), self.ir.constant(ty, !(u128::MAX >> (128 - bits.width) << bits.shift)));
            let (others, field) = (self.ir.binary(BinaryOp::And, old, kept), self.ir.narrowed(unit, bits.width, false));
            let field = self.ir.shifted(BinaryOp::ShiftLeft, field, bits.shift.into());
            unit = if self.ir.constant_bits(field) == Some(0) {
                others
            } else {
                self.ir.binary(BinaryOp::Or, others, field)
            };
        }
        self.store_bytes(place, unit, size);
    }

    #[inline]
    pub fn store(&mut self, place: Place, value: Operand, ty: Type) {
        match (value, place.bits) {
            _ if place.is_atomic => self.atomic_store(place, value, ty, ir::Ordering::SequentiallyConsistent),
            (Operand::Scalar(value), None) => self.store_scalar(place, value),
            (Operand::Scalar(value), Some(bits)) => self.store_bit_field(place, bits, value),
            (Operand::Memory(_), Some(bits)) => self.store_wide_bit_field(place, bits, value, ty),
            (Operand::Complex(real, imaginary), _) => {
                let place = Place { may_alias: true, ..place };
                let second = self.displaced(place, self.types.size(ty) / 2);
                self.store_scalar(place, real);
                self.store_scalar(second, imaginary);
            }
            (Operand::Memory(source), _) if place.space != Space::Memory => {
                self.copy_across_spaces(place, source, self.types.size(ty))
            }
            (Operand::Memory(source), _) if source.address != place.address && self.types.size(ty) > 0 => {
                let copy = self.ir.copy_memory(place.address, source.address, self.types.size(ty));
                self.promise_alignments(copy, [place.alignment, source.alignment]);
                if place.is_volatile
                    || source.is_volatile
                    || self.types.record(ty).is_some_and(|record| record.has_volatile_member)
                {
                    self.ir.flagged(copy, Flags::VOLATILE);
                }
            }
            _ => {}
        }
    }

    /// What reading the place would give after storing `value`.
    pub fn as_stored(&mut self, place: Place, value: Operand, ty: Type) -> Operand {
        match (value, place.bits) {
            (Operand::Scalar(value), Some(bits)) => {
                Operand::Scalar(self.ir.narrowed(value, bits.width, self.types.is_signed(ty)))
            }
            (Operand::Memory(_), Some(bits)) => {
                let number = self.words_of(value, ty);
                self.value_of_field(number, bits, ty)
            }
            (Operand::Memory(_), _) if !place.is_atomic && !place.is_volatile && place.space == Space::Memory => {
                Operand::Memory(place)
            }
            _ => value,
        }
    }
}
