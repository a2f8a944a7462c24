//! How a failed check reaches the UBSan runtime: the branch, the call or the trap, and the data that a handler reads.

use crate::*;
use ir::Failure;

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

/// The data, if there is any, and then words.
fn handler_signature(count: usize) -> ir::Signature {
    let types = [ir::Type::Pointer].into_iter().chain(std::iter::repeat(ir::Type::I64));
    ir::Signature::simple(ir::Type::Void, &Vec::from_iter(types.take(count)))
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

    fn file_name(&mut self, file: &[u8]) -> SymbolId {
        let path = self.mapped_path(file);
        let path = stripped(&path, self.codegen.sanitizers.stripped_path_components);
        self.string(self.context.arena.alloc_slice_copy(&[path, &[0]].concat()), 1)
    }

    /// The data is writable, because the runtime marks a place as reported.
    pub fn handler_data(&mut self, details: &[Detail]) -> SymbolId {
        let mut data = ir::Data::default();
        for &detail in details {
            match detail {
                Detail::Type(ty) => data.push_address(self.type_descriptor(ty), 0),
                Detail::Place(location) => {
                    let position = self.context.sources.position(location);
                    let known = self.reported_file.filter(|known| known.0 == position.file);
                    let name = known.map_or_else(|| self.file_name(position.file), |known| known.1);
                    self.reported_file = Some((position.file, name));
                    data.push_address(name, 0);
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
        self.report(kind, handler, details, values, |this| Failure::When(fails(this)));
    }

    /// As `check`, for any kind of test.
    pub fn report(
        &mut self,
        kind: Sanitizers,
        handler: Handler,
        details: &[Detail],
        values: &[Value],
        failure: impl FnOnce(&mut Self) -> Failure,
    ) {
        if self.sanitizers.intersects(kind) && self.is_live() {
            let outer = std::mem::replace(&mut self.ir.flags, Flags::NO_SANITIZE);
            let failure = failure(self);
            self.report_failure(kind, handler, details, values, failure);
            self.ir.flags = outer;
        }
    }

    fn report_failure(
        &mut self,
        kind: Sanitizers,
        handler: Handler,
        details: &[Detail],
        values: &[Value],
        failure: Failure,
    ) {
        let options = &self.shared.codegen.sanitizers;
        let known = if let Failure::When(condition) = failure { self.ir.constant_bits(condition) } else { None };
        if known == Some(0) {
            return;
        }
        let (traps, is_final) = (options.trap.intersects(kind), kind == Sanitizers::UNREACHABLE);
        let recovers = options.recover.intersects(kind) && !is_final;
        let suffix = if recovers || is_final { "" } else { "_abort" };
        let is_chosen_late = handler == function_types::HANDLER && !options.minimal_runtime;
        // A wide value is stored for the handler, which is not to be done unless the check fails.
        let are_words = values.iter().all(|&value| self.ir[value].ty.bits() <= 64);
        if known.is_none() && are_words && !traps && !is_chosen_late && !self.types.target.is_verified {
            let (handler, arguments) = self.handler_call(handler, suffix, details, values, Self::value_bits);
            let handler = self.ir.symbol_address(handler);
            return self.ir.add_report(&ir::Report { failure, handler, arguments, recovers });
        }
        let (condition, [report, next]) = (self.ir.fails(failure), [(); 2].map(|()| self.ir.create_block()));
        // A report that shares a block with a call outlives the promise that the call does not return.
        if known.is_none() {
            self.branch(condition, report, next, Weights::UNLIKELY);
            self.start(report);
        }
        if traps {
            let number = self.ir.integer(ir::Type::I8, handler.1.into());
            self.ir.intrinsic(Intrinsic::CheckTrap, ir::Type::Void, &[number]);
        } else if is_chosen_late {
            let callee = self.value_handle(values[0]);
            self.report_function_type(details, callee, suffix);
        } else {
            let (handler, arguments) = self.handler_call(handler, suffix, details, values, Self::value_handle);
            let (handler, signature) = (self.ir.symbol_address(handler), handler_signature(arguments.len()));
            self.ir.call(&signature.into(), handler, &arguments);
        }
        if traps || !recovers {
            self.unreachable();
        }
        self.start(next);
    }

    /// Declares the handler, and gives it with its arguments.
    fn handler_call(
        &mut self,
        (name, _): Handler,
        suffix: &'static str,
        details: &[Detail],
        values: &[Value],
        convert: fn(&mut Self, Value) -> Value,
    ) -> (SymbolId, SmallVec<[Value; 6]>) {
        let (mut arguments, is_minimal) = (SmallVec::new(), self.shared.codegen.sanitizers.minimal_runtime);
        if !is_minimal {
            let data = self.shared.handler_data(&[&[Detail::Place(self.location)], details].concat());
            arguments.push(self.ir.symbol_address(data));
            arguments.extend(values.iter().map(|&value| convert(self, value)));
        }
        let symbols = &mut self.shared.module.symbols;
        let declare = || {
            let name = if is_minimal { format!("{}_minimal", name.trim_end_matches("_v1")) } else { name.into() };
            let name = format!("__ubsan_handle_{name}{suffix}");
            let symbol = symbols.declare_function(&name, handler_signature(arguments.len()), ir::Attribute::COLD);
            // As a cold call of instrumentation, it is known to free nothing.
            symbols[symbol].function_mut().into_iter().for_each(|it| it.attributes.flags |= ir::Attribute::COLD);
            symbol
        };
        (*self.shared.handlers.entry((name, suffix)).or_insert_with(declare), arguments)
    }

    /// A pointer, or an integer with the bits of any other value that fits a word.
    fn value_bits(&mut self, value: Value) -> Value {
        match self.ir[value].ty {
            ty if ty == ir::Type::Pointer || ty.is_integer() => value,
            ty => self.reinterpret_scalar(value, integer_type(ty.size().into())),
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
