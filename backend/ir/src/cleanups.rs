//! What must run when unwinding leaves a function.
//!
//! Each frame has a list of records, the innermost first: the next record, a function, and its argument. The accesses
//! are volatile and the argument escapes, so the passes need to know nothing of unwinding, and it has no edges.

use crate::{Access, Builder, Flags, Function, Intrinsic, Op, Slot, Type, Value};

/// Where a record has its function, and its argument.
pub const CLEANUP_FIELDS: [i32; 2] = [8, 16];

impl Function {
    pub fn has_cleanups(&self) -> bool {
        self.instructions().any(|value| self[value].op == Op::Intrinsic(Intrinsic::CleanupList))
    }
}

impl Builder<'_> {
    /// Gives the record. The function takes a pointer, by the usual convention.
    pub fn push_cleanup(&mut self, function: Value, argument: Value) -> Value {
        let (record, next) = (self.add_slot(Slot::new(24, 8)), self.innermost_cleanup());
        self.write_for_unwinder(record, next);
        for (offset, value) in CLEANUP_FIELDS.into_iter().zip([function, argument]) {
            let field = self.offset(record, offset.into());
            self.write_for_unwinder(field, value);
        }
        self.set_innermost_cleanup(record);
        record
    }

    pub fn pop_cleanup(&mut self, record: Value) {
        let next = self.read_as_unwinder(record);
        self.set_innermost_cleanup(next);
    }

    pub fn innermost_cleanup(&mut self) -> Value {
        let list = self.intrinsic(Intrinsic::CleanupList, Type::Pointer, &[]);
        self.read_as_unwinder(list)
    }

    pub fn set_innermost_cleanup(&mut self, record: Value) {
        let list = self.intrinsic(Intrinsic::CleanupList, Type::Pointer, &[]);
        self.write_for_unwinder(list, record);
    }

    fn read_as_unwinder(&mut self, address: Value) -> Value {
        let load = self.load(Type::Pointer, address, Access::aligned(8));
        self.flagged(load, Flags::VOLATILE | Flags::NO_SANITIZE)
    }

    fn write_for_unwinder(&mut self, address: Value, value: Value) {
        let store = self.store(address, value, Access::aligned(8));
        self.flagged(store, Flags::VOLATILE | Flags::NO_SANITIZE);
    }
}
