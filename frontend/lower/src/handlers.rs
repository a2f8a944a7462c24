//! How a failed check reaches the UBSan runtime: the branch, the call or the trap, and the data that a handler reads.

use crate::*;

/// The runtime's routine, and the number that a trap carries.
pub type Handler = (&'static str, u8);

/// A field of the data that a handler gets after the place of the check.
#[derive(Clone, Copy)]
pub enum Detail {
    Type(Type),
    Place(Location),
    Byte(u8),
    Word(u32),
}

/// Drops so many components from the start, or for a negative count keeps so many at the end. As in clang, the root is
/// a component, and the file's name always stays.
fn stripped(path: &[u8], count: i32) -> &[u8] {
    let starts_component = |&at: &usize| at == 0 || (path[at - 1] == b'/' && path[at] != b'/');
    let mut starts = (0..path.len()).filter(starts_component);
    let start = match count.unsigned_abs() as usize {
        kept if count < 0 => starts.nth_back(kept - 1),
        dropped => starts.take(dropped + 1).last(),
    };
    &path[start.unwrap_or(0)..]
}

impl Shared<'_, '_> {
    pub fn runtime_data(&mut self, data: ir::Data, is_constant: bool) -> SymbolId {
        let variable = ir::Variable { data: Some(data), is_constant, no_sanitize: true, ..Default::default() };
        self.module.symbols.add(ir::Symbol::new_variable(".ubsan", ir::Linkage::Private, 8, variable))
    }

    fn type_descriptor(&mut self, ty: Type) -> SymbolId {
        if let Some(&symbol) = self.type_descriptors.get(&ty) {
            return symbol;
        }
        let (types, bits) = (&self.unit.types, 8 * self.unit.types.size(ty).min(16) as u16);
        let header = match types.float(ty) {
            _ if types.is_integer(ty) => [0, (bits.ilog2() as u16) << 1 | u16::from(types.is_signed(ty))],
            Some(_) => [1, bits],
            None => [0xffff, 0],
        };
        let bytes =
            [header.map(u16::to_le_bytes).as_flattened(), types.quoted(ty, &self.context.names).as_bytes(), &[0]]
                .concat();
        let symbol = self.runtime_data(ir::Data::bytes(&bytes), true);
        self.type_descriptors.insert(ty, symbol);
        symbol
    }

    /// The data is writable, because the runtime marks a place as reported.
    pub fn handler_data(&mut self, details: &[Detail]) -> SymbolId {
        let mut data = ir::Data::default();
        for &detail in details {
            match detail {
                Detail::Type(ty) => data.push_address(self.type_descriptor(ty), 0),
                Detail::Place(location) => {
                    let position = self.context.sources.position(location);
                    let path = self.mapped_path(position.file);
                    let path = stripped(&path, self.codegen.sanitizers.stripped_path_components);
                    let name = self.context.arena.alloc_slice_copy(&[path, &[0]].concat());
                    data.push_address(self.string(name, 1), 0);
                    data.push_bytes([position.line, position.column].map(u32::to_le_bytes).as_flattened());
                }
                Detail::Byte(byte) => data.push_bytes(&[byte]),
                Detail::Word(word) => data.push_bytes(&word.to_le_bytes()),
            }
        }
        data.push_zeros(data.size().next_multiple_of(8) - data.size());
        self.runtime_data(data, false)
    }
}

impl Lowering<'_, '_, '_> {
    /// Reports if the sanitizer is on and the condition that `fails` makes is true.
    pub fn check(
        &mut self,
        kind: Sanitizers,
        handler: Handler,
        details: &[Detail],
        values: &[Value],
        fails: impl FnOnce(&mut Self) -> Value,
    ) {
        if !self.sanitizers.intersects(kind) || !self.is_live() {
            return;
        }
        let outer = std::mem::replace(&mut self.ir.flags, Flags::NO_SANITIZE);
        let (condition, [report, next]) = (fails(self), [(); 2].map(|()| self.ir.create_block()));
        // A report that shares a block with a call outlives the promise that the call does not return.
        if self.ir.constant_bits(condition) != Some(1) {
            self.branch(condition, report, next, Weights::UNLIKELY);
            self.start(report);
        }
        let options = &self.shared.codegen.sanitizers;
        if options.trap.intersects(kind) {
            let number = self.ir.integer(ir::Type::I8, handler.1.into());
            self.ir.intrinsic(Intrinsic::CheckTrap, ir::Type::Void, &[number]);
            self.unreachable();
        } else if self.is_live() {
            let is_final = kind == Sanitizers::UNREACHABLE;
            let suffix = if options.recover.intersects(kind) || is_final { "" } else { "_abort" };
            if options.minimal_runtime {
                let name = handler.0.trim_end_matches("_v1");
                self.call_handler(&format!("{name}_minimal{suffix}"), &[]);
            } else if handler == function_types::HANDLER {
                let callee = self.value_handle(values[0]);
                self.report_function_type(details, callee, suffix);
            } else {
                let data = self.shared.handler_data(&[&[Detail::Place(self.location)], details].concat());
                let mut arguments = vec![self.ir.symbol_address(data)];
                arguments.extend(values.iter().map(|&value| self.value_handle(value)));
                self.call_handler(&format!("{}{suffix}", handler.0), &arguments);
            }
            if is_final || !suffix.is_empty() {
                self.unreachable();
            }
        }
        self.start(next);
        self.ir.flags = outer;
    }

    /// As a cold call of instrumentation, it is known to free nothing.
    fn call_handler(&mut self, name: &str, arguments: &[ir::Value]) {
        let call = self.call_runtime(&format!("__ubsan_handle_{name}"), &[], arguments);
        if let Some(handler) = self.ir.callee(call).and_then(|callee| self.shared.module.symbols[callee].function_mut())
        {
            handler.attributes.flags |= ir::Attribute::COLD;
        }
    }

    /// A value's bits if they fit a word, else its address.
    fn value_handle(&mut self, value: Value) -> Value {
        let ty = self.ir[value].ty;
        if ty.bits() <= 64 {
            let bits = self.reinterpret_scalar(value, integer_type(ty.size().into()));
            return self.ir.resize(bits, ir::Type::I64, false);
        }
        let slot = self.ir.add_slot(ir::Slot::new(16, 16));
        self.store_scalar(Place::plain(slot, 16), value);
        self.ir.reinterpret(slot, ir::Type::I64)
    }
}
