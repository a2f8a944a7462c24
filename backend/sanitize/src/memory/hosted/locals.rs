//! Makes locals unset as their lives start, and the whole frame set again as the function returns: the next code to use
//! that stack may not be instrumented.

use super::super::unset::used_while_unset;
use super::super::{Shadow, Shadower, shadow_type};
use crate::rewrite::slot_of;
use crate::runtime::add_global;
use rustc_hash::FxHashMap;
use sancc_ir::named_types::{I32, I64, Pointer};
use sancc_ir::{
    BinaryOp, Builder, Data, EntityVec, Flags, Function, Intrinsic, Linkage, Module, Op, Passing, Slot, SymbolId, Value,
};

/// The runtime keeps one origin for so many bytes.
const ORIGIN_GRANULE: u32 = 16;

/// One table for the module. Each entry has a word for the runtime, the variable's line, and its name.
pub struct Descriptions {
    table: SymbolId,
    offsets: FxHashMap<(String, u32), i64>,
}

fn entry_of(slot: Option<&Slot>) -> (String, u32) {
    slot.and_then(|slot| slot.origin.as_ref()).map_or(("temporary".into(), 0), |(name, line)| (name.to_string(), *line))
}

impl Descriptions {
    pub fn add(module: &mut Module) -> Self {
        let (mut bytes, mut offsets) = (Vec::new(), FxHashMap::default());
        let slots = module.functions.iter().flat_map(|function| function.slots.as_slice());
        for entry in slots.map(Some).chain([None]).map(entry_of) {
            offsets.entry(entry).or_insert_with_key(|(name, line)| {
                let start = bytes.len();
                bytes.extend([&[0; 4], &line.to_le_bytes(), name.as_bytes(), &[0]].concat());
                bytes.resize(bytes.len().next_multiple_of(4), 0);
                start as i64
            });
        }
        Self { table: add_global(module, ".unset.variables", Linkage::Private, 4, Data::bytes(&bytes), false), offsets }
    }

    /// That of a slot, or else of any other part of the stack.
    fn address(&self, builder: &mut Builder, object: Value) -> Value {
        let slot = matches!(builder[object].op, Op::Slot(_)).then(|| slot_of(builder, object));
        let (offset, table) = (self.offsets[&entry_of(slot)], builder.symbol_address(self.table));
        builder.offset(table, offset)
    }
}

pub struct Locals {
    /// The slots that are in use.
    slots: Vec<Value>,
    may_be_read_unset: EntityVec<Value, bool>,
    has_allocas: bool,
    may_handle_signals: bool,
    /// In a function with dynamic allocations, the stack pointer before any.
    top: Value,
    /// In a variadic function, the runtime's record of the arguments.
    pub list: Option<Value>,
}

/// Whether it has a handler's type, and makes calls. Those would change the shadows on their way in the interrupted code.
fn may_handle_signals(function: &Function) -> bool {
    let mut types = function.signature.parameters.iter().map(|parameter| parameter.ty);
    function.signature.results.is_empty()
        && types.next().is_none_or(|first| first == I32)
        && types.all(|ty| ty == Pointer)
        && function.instructions().any(|value| matches!(function[value].op, Op::Call(_)))
}

impl Locals {
    pub fn new(function: &mut Function, is_checked: bool) -> Self {
        let (mut slots, mut unwatched, mut has_allocas) = (Vec::new(), Vec::new(), false);
        for value in function.instructions() {
            let op = function[value].op;
            // Other instrumentation writes its own slots, and not their shadows.
            if matches!(op, Op::Store(_)) && function[value].flags.contains(Flags::NO_SANITIZE) {
                unwatched.push(function.base_and_offset(function[value].operands[0]).0);
            }
            has_allocas |= matches!(op, Op::DynamicAlloca(_));
            if !op.is_lifetime_marker() && !op.is_debug() && op != Op::Intrinsic(Intrinsic::Unset) {
                slots.extend(function[value].operands.iter().filter(|&&each| matches!(function[each].op, Op::Slot(_))));
            }
        }
        slots.sort_unstable();
        slots.dedup();
        unwatched.sort_unstable();
        let mut may_be_read_unset = function.values.side_table(false);
        if is_checked && !slots.is_empty() {
            let is_doubtful = used_while_unset(function);
            for &value in slots.iter().filter(|&&value| is_doubtful[value] && unwatched.binary_search(&value).is_err())
            {
                let Op::Slot(slot) = function[value].op else { continue };
                may_be_read_unset[value] = true;
                function.slots[slot].alignment = function.slots[slot].alignment.max(ORIGIN_GRANULE);
            }
        }
        let may_handle_signals = may_handle_signals(function);
        Self { slots, may_be_read_unset, has_allocas, may_handle_signals, top: Value::NONE, list: None }
    }
}

impl Shadower<'_> {
    fn locals(&mut self) -> &mut Locals {
        &mut self.hosting.as_mut().expect("the function is hosted").locals
    }

    pub(in crate::memory) fn enter_hosted(&mut self, builder: &mut Builder, unmarked: &[Value], is_variadic: bool) {
        self.locals().list = self.receive_hosted(builder, is_variadic);
        if self.locals().has_allocas {
            self.locals().top = builder.intrinsic(Intrinsic::StackSave, Pointer, &[]);
        }
        unmarked.iter().for_each(|&slot| self.start_slot(builder, slot));
    }

    fn start_slot(&self, builder: &mut Builder, slot: Value) {
        if self.hosting().locals.may_be_read_unset.get(slot) == Some(&true) {
            let size = slot_of(builder, slot).size;
            let size = builder.constant(I64, size.into());
            self.start_object(builder, slot, size);
        }
    }

    fn start_object(&self, builder: &mut Builder, object: Value, size: Value) {
        let description = self.hosting().host.descriptions.address(builder, object);
        self.entries().local.call(builder, &[object, size, description]);
    }

    pub(super) fn visit_local(&mut self, builder: &mut Builder, value: Value) -> bool {
        let first = builder[value].operands.first().copied().unwrap_or_default();
        match builder[value].op {
            Op::Intrinsic(Intrinsic::LifetimeStart) => {
                builder.keep(value);
                self.start_slot(builder, first);
            }
            Op::Intrinsic(Intrinsic::Unset) => {
                builder.keep(value);
                let origin = self.hosting().host.descriptions.address(builder, first);
                let ty = shadow_type(builder[value].ty);
                self.shadows[value] = self.is_checked.then(|| Shadow { bits: builder.constant(ty, u128::MAX), origin });
            }
            Op::DynamicAlloca(_) => {
                builder.keep(value);
                if self.is_checked {
                    self.start_object(builder, value, first);
                }
            }
            Op::Intrinsic(Intrinsic::StackRestore) => {
                self.define_stack_below(builder, first);
                builder.keep(value);
            }
            Op::Intrinsic(Intrinsic::VariadicStart) => {
                builder.keep(value);
                let is_in_a_row = builder.signature.abi == sancc_options::Abi::Microsoft;
                let arguments =
                    [self.locals().list.expect("it is variadic"), first, builder.integer(I32, is_in_a_row.into())];
                self.entries().start_list.call(builder, &arguments);
            }
            _ => return false,
        }
        true
    }

    fn define_stack_below(&self, builder: &mut Builder, top: Value) {
        let bottom = builder.intrinsic(Intrinsic::StackSave, Pointer, &[]);
        let [end, start] = [top, bottom].map(|pointer| builder.reinterpret(pointer, I64));
        let size = builder.binary(BinaryOp::Subtract, end, start);
        self.define(builder, bottom, size);
    }

    pub(super) fn leave_hosted(&mut self, builder: &mut Builder, exit: Value) {
        self.send_results(builder, exit);
        builder[exit].operands.clone().into_iter().for_each(|result| self.note_passed(builder, result));
        let locals = &self.hosting().locals;
        let mut objects: Vec<(Value, u64)> =
            locals.slots.iter().map(|&slot| (slot, slot_of(builder, slot).size)).collect();
        for (index, parameter) in builder.signature.parameters.iter().enumerate() {
            if let Passing::ByValue { size, .. } = parameter.passing {
                objects.push((builder.parameter(index), size));
            }
        }
        for (object, size) in objects {
            let size = builder.constant(I64, size.into());
            self.define(builder, object, size);
        }
        if locals.has_allocas {
            self.define_stack_below(builder, locals.top);
        }
        if let Some(list) = locals.list {
            self.entries().end_list.call(builder, &[list]);
        }
        if locals.may_handle_signals {
            self.entries().handled.call(builder, &[]);
        }
    }
}
