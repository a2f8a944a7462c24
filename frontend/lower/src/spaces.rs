//! Objects that are not in ordinary memory: those in a segment, and the register variables of file scope.
//!
//! Each access is an assembly statement, so no pass and no sanitizer can take its address for an ordinary one.

use crate::function::{Lowering, Operand};
use crate::integer_type;
use crate::places::Place;
use sancc_ir::{self as ir, BinaryOp, Flags, Intrinsic, Predicate, Value, Weights};
use sancc_sema::{GlobalRegister, Qualifiers, Type};

const LARGEST_UNROLLED_COPY: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Memory,
    Fs,
    Gs,
    Register(GlobalRegister),
}

impl Space {
    #[inline]
    pub fn of(ty: Type) -> Self {
        match ty.has(Qualifiers::SEGMENT) {
            false => Self::Memory,
            true if ty.has(Qualifiers::FS) => Self::Fs,
            true => Self::Gs,
        }
    }

    /// The text for an object whose address is this operand.
    fn spelling(self, operand: usize) -> String {
        match self {
            Self::Memory => format!("(${operand})"),
            Self::Fs => format!("%fs:(${operand})"),
            Self::Gs => format!("%gs:(${operand})"),
            Self::Register(GlobalRegister::StackPointer) => "%rsp".to_owned(),
            Self::Register(GlobalRegister::FramePointer) => "%rbp".to_owned(),
        }
    }
}

fn is_word(ty: ir::Type) -> bool {
    ty == ir::Type::Pointer || ty == integer_type(ty.size().min(8).into())
}

impl Lowering<'_, '_, '_> {
    fn access_by_assembly(&mut self, template: String, ty: ir::Type, inputs: &[Value]) -> Value {
        let output = ir::AssemblyOutput { constraint: "r".to_owned(), ty, early_clobber: false };
        let id = self.add_assembly(ir::InlineAssembly {
            template,
            outputs: Vec::from_iter((ty != ir::Type::Void).then_some(output)),
            inputs: vec!["r".to_owned(); inputs.len()],
            // The same object may have an ordinary address too, as a thread's variables do.
            clobbers: vec!["memory".to_owned()],
            is_volatile: true,
            ..Default::default()
        });
        let statement = self.ir.emit(ir::Op::Assembly(id), ty, inputs);
        self.ir.flagged(statement, Flags::NO_SANITIZE)
    }

    fn room_for(&mut self, ty: ir::Type) -> Place {
        let alignment = ty.natural_alignment();
        Place::plain(self.ir.add_slot(ir::Slot::new(ty.size().max(alignment).into(), alignment)), alignment)
    }

    #[cold]
    pub fn load_from_space(&mut self, place: Place, ty: ir::Type) -> Value {
        if place.space == Space::Register(GlobalRegister::FramePointer) {
            let depth = self.ir.integer(ir::Type::I32, 0);
            let frame = self.ir.intrinsic(Intrinsic::FrameAddress, ir::Type::Pointer, &[depth]);
            return self.ir.reinterpret(frame, ty);
        }
        if is_word(ty) {
            return self.access_by_assembly(format!("mov {}, $0", place.space.spelling(1)), ty, &[place.address]);
        }
        let copy = self.room_for(ty);
        self.copy_across_spaces(copy, place, ty.size().into());
        self.load_scalar(copy, ty)
    }

    #[cold]
    pub fn store_to_space(&mut self, place: Place, value: Value) {
        let ty = self.ir[value].ty;
        if is_word(ty) {
            let template = format!("mov $1, {}", place.space.spelling(0));
            self.access_by_assembly(template, ir::Type::Void, &[place.address, value]);
            return;
        }
        let copy = self.room_for(ty);
        self.store_scalar(copy, value);
        self.copy_across_spaces(place, copy, ty.size().into());
    }

    /// A value that lives in memory is always in the ordinary kind.
    #[cold]
    pub fn copied_from_space(&mut self, place: Place, ty: Type) -> Operand {
        let copy = self.temporary(ty);
        self.copy_across_spaces(copy, place, self.types.size(ty));
        Operand::Memory(copy)
    }

    pub fn copy_across_spaces(&mut self, to: Place, from: Place, size: u64) {
        let mut done = if size > LARGEST_UNROLLED_COPY { size / 8 * 8 } else { 0 };
        if done > 0 {
            let (counter, zero) = (self.room_for(ir::Type::I64), self.word(0));
            let [again, end] = [(); 2].map(|()| self.ir.create_block());
            self.store_scalar(counter, zero);
            self.start_label(again);
            let offset = self.load_scalar(counter, ir::Type::I64);
            self.copy_word(to, from, offset, 8);
            let next = self.ir.binary_with_constant(BinaryOp::Add, offset, 8);
            self.store_scalar(counter, next);
            let has_more = self.ir.compare_with_constant(Predicate::NotEqual, next, done as i64);
            self.branch(has_more, again, end, Weights::UNKNOWN);
            self.start(end);
        }
        while done < size {
            let (offset, length) = (self.word(done), 1 << (size - done).min(8).ilog2());
            self.copy_word(to, from, offset, length);
            done += length;
        }
    }

    fn copy_word(&mut self, to: Place, from: Place, offset: Value, length: u64) {
        let [to, from] = [to, from]
            .map(|whole| Place { space: whole.space, ..Place::plain(self.ir.pointer_add(whole.address, offset), 1) });
        let word = self.load_scalar(from, integer_type(length));
        self.store_scalar(to, word);
    }
}
