//! Applies a resolved initializer at compile time, giving the bytes and relocations of a static object.

use crate::*;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub struct StaticData<'a> {
    /// More than that of the type if a flexible array member is initialized.
    pub size: u64,
    /// The rest is zero.
    pub bytes: &'a [u8],
    /// In order of offset.
    pub relocations: &'a [Relocation<'a>],
}

#[derive(Clone, Copy)]
pub struct Relocation<'a> {
    pub offset: u64,
    pub size: u64,
    /// An address or a difference of labels.
    pub value: Constant<'a>,
}

impl<'a> StaticData<'a> {
    pub(crate) fn relocations_over(&self, offset: u64, size: u64) -> &'a [Relocation<'a>] {
        let rest = &self.relocations[self.relocations.partition_point(|it| it.offset + it.size <= offset)..];
        &rest[..rest.partition_point(|it| it.offset < offset + size)]
    }

    pub(crate) fn bytes_at(&self, offset: u64, size: u64) -> &'a [u8] {
        let rest = self.bytes.get(offset as usize..).unwrap_or_default();
        &rest[..rest.len().min(size as usize)]
    }

    /// An address, or the zero-extended bits of at most 16 bytes.
    pub(crate) fn read(&self, offset: u64, size: u64) -> Option<Constant<'a>> {
        match self.relocations_over(offset, size) {
            [] => Some(Constant::Integer(
                self.bytes_at(offset, size).iter().rev().fold(0, |bits, &byte| bits << 8 | i128::from(byte)),
            )),
            [only] if (only.offset, only.size) == (offset, size) => Some(only.value),
            _ => None,
        }
    }
}

struct Image<'u, 'a> {
    unit: &'u Unit<'a>,
    bytes: Vec<u8>,
    relocations: BTreeMap<u64, Relocation<'a>>,
}

enum Failure {
    NotConstant(Location),
    TooLarge,
}

impl<'a> Image<'_, 'a> {
    /// The bytes of a range, with any address that was in it gone.
    fn claim(&mut self, offset: u64, size: u64) -> Result<&mut [u8], Failure> {
        let end = offset.checked_add(size).filter(|&end| end <= limits::INITIALIZED_SIZE).ok_or(Failure::TooLarge)?;
        if end as usize > self.bytes.len() {
            self.bytes.resize(end as usize, 0);
        }
        while let Some((&start, last)) = self.relocations.range(..end).next_back()
            && start + last.size > offset
        {
            self.relocations.remove(&start);
        }
        Ok(&mut self.bytes[offset as usize..end as usize])
    }

    fn clear(&mut self, offset: u64, size: u64) -> Result<(), Failure> {
        let size = size.min((self.bytes.len() as u64).saturating_sub(offset));
        if size > 0 {
            self.claim(offset, size)?.fill(0);
        }
        Ok(())
    }

    /// Sets a range to `bytes` and then zeros, with relocations whose offsets count from `from`.
    fn copy(
        &mut self,
        offset: u64,
        size: u64,
        bytes: &[u8],
        relocations: &[Relocation<'a>],
        from: u64,
    ) -> Result<(), Failure> {
        self.clear(offset, size)?;
        self.claim(offset, bytes.len() as u64)?.copy_from_slice(bytes);
        let moved = relocations.iter().map(|it| Relocation { offset: it.offset + offset - from, ..*it });
        self.relocations.extend(moved.map(|it| (it.offset, it)));
        Ok(())
    }

    fn apply(&mut self, origin: u64, initializer: &Initializer<'a>) -> Result<(), Failure> {
        for entry in initializer.entries {
            let offset = origin + entry.offset;
            match entry.value {
                EntryValue::Bytes(bytes, _) => self.claim(offset, bytes.len() as u64)?.copy_from_slice(bytes),
                EntryValue::Zeros(size) => self.clear(offset, size)?,
                EntryValue::Expression(value, None) => self.write(offset, value)?,
                EntryValue::Expression(value, Some(bits)) => {
                    let value =
                        self.unit.evaluator(true, true).bytes(value).ok_or(Failure::NotConstant(value.location))?;
                    let bytes = self.claim(offset, bits.size.into())?;
                    for bit in 0..bits.width as usize {
                        let at = bit + usize::from(bits.shift);
                        bytes[at / 8] =
                            bytes[at / 8] & !(1 << (at % 8)) | (value[bit / 8] >> (bit % 8) & 1) << (at % 8);
                    }
                }
                EntryValue::Repeat { from, size, stride, count } => {
                    let from = origin + from;
                    let bytes: Vec<u8> = self.bytes.iter().skip(from as usize).take(size as usize).copied().collect();
                    let relocations: Vec<_> = self.relocations.range(from..from + size).map(|entry| *entry.1).collect();
                    (0..count)
                        .try_for_each(|index| self.copy(offset + index * stride, size, &bytes, &relocations, from))?;
                }
            }
        }
        Ok(())
    }

    fn write(&mut self, offset: u64, expression: &Expr<'a>) -> Result<(), Failure> {
        let (types, mut evaluator) = (&self.unit.types, self.unit.evaluator(true, true));
        let (size, not_constant) = (types.size(expression.ty), Failure::NotConstant(expression.location));
        match expression.kind {
            _ if types.is_scalar(expression.ty) => {
                self.write_constant(offset, size, evaluator.value(expression).ok_or(not_constant)?)
            }
            ExprKind::Load(&Expr { kind: ExprKind::CompoundLiteral(_, initializer), .. }) => {
                self.clear(offset, size)?;
                self.apply(offset, initializer)
            }
            ExprKind::Load(place) => {
                let (data, from) = evaluator.stored_data(place).ok_or(not_constant)?;
                self.copy(offset, size, data.bytes_at(from, size), data.relocations_over(from, size), from)
            }
            ExprKind::Reinterpret(operand) => self.write(offset, operand),
            ExprKind::Conditional([condition, then, otherwise]) => {
                self.write(offset, if evaluator.truth(condition).ok_or(not_constant)? { then } else { otherwise })
            }
            _ => {
                let bytes = evaluator.bytes(expression).ok_or(not_constant)?;
                self.claim(offset, size)?.copy_from_slice(&bytes);
                Ok(())
            }
        }
    }

    fn write_constant(&mut self, offset: u64, size: u64, value: Constant<'a>) -> Result<(), Failure> {
        if let Constant::Wide(bytes) = value {
            self.claim(offset, size)?.copy_from_slice(bytes);
            return Ok(());
        }
        if let Constant::Complex(real, imaginary) = value {
            self.write_constant(offset, size / 2, Constant::Integer(real))?;
            return self.write_constant(offset + size / 2, size / 2, Constant::Integer(imaginary));
        }
        self.claim(offset, size)?.copy_from_slice(&value.bits().unwrap_or(0).to_le_bytes()[..size as usize]);
        if value.bits().is_none() {
            self.relocations.insert(offset, Relocation { offset, size, value });
        }
        Ok(())
    }
}

impl<'a> Unit<'a> {
    /// What the initializer gives, if all of it is constant.
    pub(crate) fn constant_data(&self, ty: Type, initializer: &Initializer<'a>) -> Option<StaticData<'a>> {
        let (mut image, arena) =
            (Image { unit: self, bytes: Vec::new(), relocations: BTreeMap::new() }, self.types.arena);
        image.apply(0, initializer).ok()?;
        let relocations = arena.alloc_slice_fill_iter(image.relocations.into_values());
        Some(StaticData { size: self.types.size(ty), bytes: arena.alloc_slice_copy(&image.bytes), relocations })
    }
}

impl<'a> Sema<'_, 'a> {
    pub(crate) fn static_data(
        &mut self,
        ty: Type,
        initializer: &Initializer<'a>,
        location: Location,
    ) -> &'a StaticData<'a> {
        // As in gcc, the elements come on top of all of the type, though they may start in its padding.
        let size = self.unit.types.size(ty) + initializer.flexible_size;
        if size > limits::OBJECT_SIZE {
            self.error(location, format!("object is too large; the limit is {} bytes", limits::OBJECT_SIZE));
        }
        if let [Entry { offset: 0, value: EntryValue::Bytes(bytes, _) }] = *initializer.entries {
            return self.keep(StaticData { size, bytes, relocations: &[] });
        }
        let mut image = Image { unit: &self.unit, bytes: Vec::new(), relocations: BTreeMap::new() };
        let result = image.apply(0, initializer);
        let relocations = self.context.arena.alloc_slice_fill_iter(image.relocations.into_values());
        let data = self.keep(StaticData { size, bytes: self.keep_all(&image.bytes), relocations });
        match result {
            Err(Failure::NotConstant(location)) => {
                self.error(location, "initializer element is not a compile-time constant")
            }
            Err(Failure::TooLarge) => self
                .error(location, format!("initialized data exceeds the limit of {} bytes", limits::INITIALIZED_SIZE)),
            Ok(()) => {}
        }
        data
    }
}
