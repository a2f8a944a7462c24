//! Passes shadows along with arguments and results, in the layout that clang's code and the runtime use.
//!
//! An argument marked `noundef` is checked by the caller and passes no shadow, but still takes its place in the array.

use super::*;
use sancc_options::Abi;

/// The size of each thread-local array. What does not fit counts as clean.
pub(super) const CHANNEL_SIZE: u64 = 800;

/// Variadic shadows mirror the register save area, and those of stack arguments follow it.
const INTEGER_REGISTERS_END: u64 = 48;
const VECTOR_REGISTERS_END: u64 = 176;

fn size_of(parameter: &Parameter) -> u64 {
    match parameter.passing {
        Passing::ByValue { size, .. } => size,
        _ => parameter.ty.natural_alignment().into(),
    }
}

/// Where each parameter's shadow goes, if it has one and that fits.
pub(super) fn offsets(parameters: &[Parameter]) -> Vec<Option<u64>> {
    let mut end = 0;
    let place = |parameter: &Parameter| {
        let start = end;
        end += size_of(parameter).next_multiple_of(8);
        let has_shadow = !parameter.no_undefined || matches!(parameter.passing, Passing::ByValue { .. });
        (has_shadow && end <= CHANNEL_SIZE).then_some(start)
    };
    parameters.iter().map(place).collect()
}

pub(super) fn position(builder: &mut Builder, array: SymbolId, offset: u64) -> Value {
    let start = thread_local_address(builder, array);
    builder.offset(start, offset as i64)
}

impl Shadower<'_> {
    pub(super) fn send(
        &self,
        builder: &mut Builder,
        channel: Channel,
        offset: u64,
        parameter: &Parameter,
        value: Value,
    ) {
        let to = position(builder, channel.shadows, offset);
        let origin = if let Passing::ByValue { size, .. } = parameter.passing {
            let from = self.runtime.shadow_address(builder, value);
            builder.copy_memory(to, from, size);
            None
        } else {
            let shadow = self.shadow(builder, value);
            store_bits(builder, parameter.ty, to, shadow.bits);
            Some(shadow.origin)
        };
        if let Some(origin) = origin.filter(|_| self.runtime.tracks_origins) {
            let to = position(builder, channel.origins, self.origin_offset(channel, offset));
            builder.store(to, origin, Access::aligned(4));
        }
    }

    pub(super) fn receive(&self, builder: &mut Builder, channel: Channel, offset: u64, ty: Type) -> Shadow {
        let from = position(builder, channel.shadows, offset);
        self.load(builder, ty, from, |builder| position(builder, channel.origins, self.origin_offset(channel, offset)))
    }

    /// A result has one origin, however many parts.
    fn origin_offset(&self, channel: Channel, offset: u64) -> u64 {
        if channel.origins == self.runtime.result.origins { 0 } else { offset }
    }

    pub(super) fn receive_arguments(&mut self, builder: &mut Builder, is_variadic: bool) {
        let signature = builder.signature.clone();
        for (index, (parameter, offset)) in signature.parameters.iter().zip(offsets(&signature.parameters)).enumerate()
        {
            let (value, offset) = (builder.parameter(index), offset.filter(|_| self.is_checked));
            match (parameter.passing, offset) {
                (Passing::ByValue { size, .. }, Some(offset)) => {
                    let (to, from) = (
                        self.runtime.shadow_address(builder, value),
                        position(builder, self.runtime.parameters.shadows, offset),
                    );
                    builder.copy_memory(to, from, size);
                }
                (Passing::ByValue { size, .. }, None) => {
                    let size = builder.constant(I64, size.into());
                    self.runtime.unpoison.call(builder, &[value, size]);
                }
                (_, Some(offset)) => {
                    self.shadows[value] = Some(self.receive(builder, self.runtime.parameters, offset, parameter.ty))
                }
                (_, None) => {}
            }
        }
        if is_variadic {
            let (copy, from) =
                (builder.add_slot(Slot::new(CHANNEL_SIZE, 8)), position(builder, self.runtime.variadic.shadows, 0));
            let size = thread_local_address(builder, self.runtime.overflow_size);
            self.saved_variadic = Some((copy, builder.load(I64, size, Access::aligned(8))));
            builder.copy_memory(copy, from, CHANNEL_SIZE);
        }
    }

    pub(super) fn send_results(&self, builder: &mut Builder, exit: Value) {
        let signature = builder.signature.clone();
        for (index, (result, offset)) in signature.results.iter().zip(offsets(&signature.results)).enumerate() {
            if let Some(offset) = offset {
                self.send(builder, self.runtime.result, offset, result, builder[exit].operands[index]);
            }
        }
    }

    pub(super) fn call(&mut self, builder: &mut Builder, call: Value, signature: &Signature) {
        let arguments = Operands::from_slice(&builder[call].operands[1..]);
        for ((parameter, offset), &argument) in
            signature.parameters.iter().zip(offsets(&signature.parameters)).zip(&arguments)
        {
            if let Some(offset) = offset {
                self.send(builder, self.runtime.parameters, offset, parameter, argument);
            }
        }
        if let Some(named) = signature.variadic_from {
            self.send_variadic(builder, signature, &arguments, named as usize);
        }
        // A callee that is not instrumented leaves the result's shadow as it finds it.
        let results: Vec<_> = signature.results.iter().zip(offsets(&signature.results)).collect();
        for &(result, offset) in &results {
            if let Some(offset) = offset {
                let zero = builder.constant(result.ty, 0);
                self.send(builder, self.runtime.result, offset, result, zero);
            }
        }
        builder[call].flags -= Flags::TAIL;
        builder.keep(call);
        let receive = |(result, offset): (&Parameter, Option<u64>)| match offset.filter(|_| self.is_checked) {
            Some(offset) => self.receive(builder, self.runtime.result, offset, result.ty),
            None => self.clean(builder, result.ty),
        };
        let shadows: Vec<Shadow> = results.into_iter().map(receive).collect();
        match shadows[..] {
            [] => {}
            [only] => self.shadows[call] = Some(only),
            _ => self.tuple = shadows,
        }
    }

    pub(super) fn send_variadic(
        &self,
        builder: &mut Builder,
        signature: &Signature,
        arguments: &[Value],
        named: usize,
    ) {
        let (mut integer, mut vector, mut stack, mut named_stack) = (0, INTEGER_REGISTERS_END, 0u64, 0);
        // Such a callee finds all its variable arguments in a row.
        if signature.abi == Abi::Microsoft {
            (integer, vector) = (INTEGER_REGISTERS_END, VECTOR_REGISTERS_END);
        }
        for (index, (parameter, &argument)) in signature.parameters.iter().zip(arguments).enumerate() {
            let (ty, size) = (parameter.ty, size_of(parameter).next_multiple_of(8));
            let alignment = if let Passing::ByValue { alignment, .. } = parameter.passing {
                Some(alignment)
            } else {
                (ty == Type::F80).then_some(16)
            };
            let is_vector = ty.is_float() || ty.is_vector();
            let take = |next: &mut u64, step: u64| std::mem::replace(next, *next + step);
            let offset = match alignment {
                None if is_vector && vector < VECTOR_REGISTERS_END => take(&mut vector, 16),
                None if !is_vector && integer < INTEGER_REGISTERS_END => take(&mut integer, 8),
                _ => {
                    stack = stack.next_multiple_of(alignment.unwrap_or(ty.natural_alignment()).max(8).into());
                    let offset = VECTOR_REGISTERS_END + take(&mut stack, size) - named_stack;
                    // `va_start` points past the named arguments on the stack.
                    named_stack = if index < named { stack } else { named_stack };
                    offset
                }
            };
            if index >= named && offset + size <= CHANNEL_SIZE {
                self.send(builder, self.runtime.variadic, offset, parameter, argument);
            }
        }
        let (to, size) = (
            thread_local_address(builder, self.runtime.overflow_size),
            builder.constant(I64, (stack - named_stack).into()),
        );
        builder.store(to, size, Access::aligned(8));
    }

    /// Gives the areas that a fresh `va_list` points to the shadows that were saved on entry.
    pub(super) fn start_variadic(&self, builder: &mut Builder, list: Value) {
        let Some((saved, stack_size)) = self.saved_variadic else { return };
        let own = self.runtime.shadow_address(builder, list);
        let read = |builder: &mut Builder, field: i64| {
            let field = builder.offset(list, field);
            builder.load(Pointer, field, Access::aligned(8))
        };
        let stack = if builder.signature.abi == Abi::Microsoft {
            builder.fill_memory(own, 0, 8);
            read(builder, 0)
        } else {
            builder.fill_memory(own, 0, 24);
            let registers = read(builder, 16);
            let to = self.runtime.shadow_address(builder, registers);
            builder.copy_memory(to, saved, VECTOR_REGISTERS_END);
            read(builder, 8)
        };

        self.runtime.unpoison.call(builder, &[stack, stack_size]);
        let room = builder.constant(I64, (CHANNEL_SIZE - VECTOR_REGISTERS_END).into());
        let fits = builder.compare(Predicate::UnsignedLess, stack_size, room);
        let operands = [
            self.runtime.shadow_address(builder, stack),
            builder.offset(saved, VECTOR_REGISTERS_END as i64),
            builder.select(fits, stack_size, room),
        ];
        builder.intrinsic(Intrinsic::MemoryCopy, Void, &operands);
    }
}
