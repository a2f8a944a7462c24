//! Calls to and from code that may not be instrumented.
//!
//! A caller knows its own kind by the callee's first instruction. Any other may write to all that it is handed, and gives a
//! result that is set. A callee takes the arguments' shadows only if they are addressed to it.

use super::super::calls::{CHANNEL_SIZE, offsets, position};
use super::super::propagate::any;
use super::super::{Shadow, Shadower};
use super::sources::PASSED;
use crate::runtime::thread_local_address;
use sancc_ir::named_types::{I32, I64, Pointer};
use sancc_ir::{
    Access, Attribute, Builder, Flags, Op, Operands, Parameter, Passing, Predicate, Signature, Slot, TRACKING_MARK,
    Value,
};

/// The shadows, and four words of the runtime's.
const LIST_RECORD_SIZE: u64 = CHANNEL_SIZE + 32;

/// Whether a callee keeps track of unset values.
enum Kind {
    Own,
    /// The table says all that it does.
    Library,
    /// The `i1` is true if it does not.
    Unknown(Value),
}

fn has_shadow(parameter: &Parameter) -> bool {
    !parameter.no_undefined || matches!(parameter.passing, Passing::ByValue { .. })
}

impl Shadower<'_> {
    /// Gives the record of the variable arguments, if there are any.
    pub(super) fn receive_hosted(&mut self, builder: &mut Builder, is_variadic: bool) -> Option<Value> {
        let (signature, own) = (builder.signature.clone(), builder.symbol);
        let takes_shadows = self.is_checked && signature.parameters.iter().any(has_shadow);
        if !is_variadic && !takes_shadows {
            return None;
        }
        let (own, nobody) = (builder.symbol_address(own), builder.constant(Pointer, 0));
        let list = is_variadic.then(|| builder.add_slot(Slot::new(LIST_RECORD_SIZE, 8)));
        if let Some(list) = list {
            self.entries().receive_list.call(builder, &[list, own]);
        }
        let place = thread_local_address(builder, self.entries().addressee);
        let addressee = builder.load(Pointer, place, Access::aligned(8));
        let is_sent = builder.compare(Predicate::Equal, addressee, own);
        let received = builder.constant(Pointer, 1);
        builder.store(place, received, Access::aligned(8));
        for (index, (parameter, offset)) in signature.parameters.iter().zip(offsets(&signature.parameters)).enumerate()
        {
            let (value, Some(offset)) = (builder.parameter(index), offset.filter(|_| self.is_checked)) else {
                continue;
            };
            if let Passing::ByValue { size, .. } = parameter.passing {
                builder.rarely(is_sent, |builder| {
                    let from = position(builder, self.runtime.parameters.shadows, offset);
                    let to = self.runtime.shadow_address(builder, value);
                    builder.copy_memory(to, from, size);
                    let [size, key] = [size, PASSED.into()].map(|number| builder.constant(I32, number.into()));
                    self.entries().stored.call(builder, &[value, size, key, nobody]);
                });
            } else {
                let (sent, clean) = (
                    self.receive(builder, self.runtime.parameters, offset, parameter.ty),
                    self.clean(builder, parameter.ty),
                );
                self.shadows[value] = Some(Shadow { bits: builder.select(is_sent, sent.bits, clean.bits), ..clean });
            }
        }
        list
    }

    /// The runtime has seen each load of unset bits, but must be told of a variable in registers.
    pub(super) fn note_passed(&self, builder: &mut Builder, value: Value) {
        let shadow = self.shadow(builder, value);
        if !builder.is_zero(shadow.origin) {
            let is_unset = any(builder, shadow.bits);
            builder.rarely(is_unset, |builder| {
                let key = self.hosting().sources.key(builder, value);
                self.entries().passed.call(builder, &[key, shadow.origin]);
            });
        }
    }

    fn send_arguments(&self, builder: &mut Builder, callee: Value, signature: &Signature, arguments: &[Value]) {
        let mut may_be_unset = false;
        for (parameter, &argument) in signature.parameters.iter().zip(arguments).filter(|pair| has_shadow(pair.0)) {
            if let Passing::ByValue { size, .. } = parameter.passing {
                let [size, key] = [size, PASSED.into()].map(|number| builder.constant(I32, number.into()));
                self.entries().loaded.call(builder, &[argument, size, key]);
                may_be_unset = true;
            } else {
                let bits = self.shadow(builder, argument).bits;
                may_be_unset |= !builder.is_zero(bits);
                self.note_passed(builder, argument);
            }
        }
        if !may_be_unset || !self.is_checked {
            return;
        }
        let place = thread_local_address(builder, self.entries().addressee);
        builder.store(place, callee, Access::aligned(8));
        let placed = signature.parameters.iter().zip(offsets(&signature.parameters));
        for ((parameter, offset), &argument) in placed.zip(arguments) {
            if let Some(offset) = offset {
                self.send(builder, self.runtime.parameters, offset, parameter, argument);
            }
        }
        if let Some(named) = signature.variadic_from {
            let channel = position(builder, self.runtime.variadic.shadows, 0);
            builder.fill_memory(channel, 0, CHANNEL_SIZE);
            self.send_variadic(builder, signature, arguments, named as usize);
        }
    }

    /// A pointer may travel as a number.
    pub(super) fn hand_over(&self, builder: &mut Builder, values: &[Value]) {
        for &value in values {
            let is_constant = builder.constant_bits(value).is_some()
                || super::reads_constant(builder, value, self.symbols)
                || matches!(builder[value].op, Op::Symbol(symbol) if self.symbols[symbol].function().is_some());
            if [Pointer, I64].contains(&builder[value].ty) && !is_constant {
                let pointer = builder.reinterpret(value, Pointer);
                self.entries().hand.call(builder, &[pointer]);
            }
        }
    }

    pub(super) fn hand_to_assembly(&self, builder: &mut Builder, statement: Value) {
        let (Op::Assembly(id) | Op::AssemblyGoto(id)) = builder[statement].op else { return };
        let assembly = &builder.assemblies[id];
        if !assembly.template.trim().is_empty() && assembly.clobbers.iter().any(|name| name == "memory") {
            let inputs = builder[statement].operands.clone();
            self.hand_over(builder, &inputs);
        }
    }

    fn kind_of_callee(&self, builder: &mut Builder, call: Value, arguments: &[Value]) -> Kind {
        if let Some(id) = builder.callee(call) {
            let is_exempt = self.symbols.attributes(id).has(Attribute::NO_INSTRUMENTATION | Attribute::NAKED);
            let symbol = &self.symbols[id];
            if symbol.function().is_some() && symbol.is_emitted() && symbol.has_exact_definition() && !is_exempt {
                return Kind::Own;
            }
        }
        if self.is_described(builder, call) {
            return Kind::Library;
        }
        let start = builder.offset(builder[call].operands[0], self.hosting().host.mark_offset);
        let first = builder.load(I32, start, Access::aligned(1));
        let is_foreign =
            builder.compare_with_constant(Predicate::NotEqual, first, u32::from_le_bytes(TRACKING_MARK).into());
        builder.rarely(is_foreign, |builder| self.hand_over(builder, arguments));
        Kind::Unknown(is_foreign)
    }

    pub(super) fn call_hosted(&mut self, builder: &mut Builder, call: Value) {
        let Op::Call(signature) = builder[call].op else { return };
        let (signature, callee) = (builder.signatures[signature].clone(), builder[call].operands[0]);
        let (arguments, attributes) =
            (Operands::from_slice(&builder[call].operands[1..]), builder.callee_attributes(call, self.symbols));
        let kind = self.kind_of_callee(builder, call, &arguments);
        match kind {
            Kind::Library => self.before_library_call(builder, call),
            _ => self.send_arguments(builder, callee, &signature, &arguments),
        }
        if attributes.contains(Attribute::NO_RETURN) && !matches!(kind, Kind::Own) {
            let ends_thread =
                builder.callee(call).is_some_and(|id| ["pthread_exit", "thrd_exit"].contains(&&*self.symbols[id].name));
            (if ends_thread { &self.entries().ending_thread } else { &self.entries().leaving }).call(builder, &[]);
        }
        builder[call].flags -= Flags::TAIL;
        builder.keep(call);
        let mut shadows = Vec::new();
        for (result, offset) in signature.results.iter().zip(offsets(&signature.results)) {
            let clean = self.clean(builder, result.ty);
            let Some(offset) = offset.filter(|_| self.is_checked && !matches!(kind, Kind::Library)) else {
                shadows.push(clean);
                continue;
            };
            let sent = self.receive(builder, self.runtime.result, offset, result.ty);
            shadows.push(match kind {
                Kind::Unknown(is_foreign) => {
                    Shadow { bits: builder.select(is_foreign, clean.bits, sent.bits), ..clean }
                }
                _ => sent,
            });
        }
        match shadows[..] {
            [] => {}
            [only] => self.shadows[call] = Some(only),
            _ => self.tuple = shadows,
        }
        match kind {
            _ if builder[call].flags.contains(Flags::MUST_TAIL) => {}
            _ if attributes.contains(Attribute::RETURNS_TWICE) => _ = self.entries().landed.call(builder, &[]),
            Kind::Library => self.after_library_call(builder, call),
            _ => self.after_indirect_call(builder, call, &arguments),
        }
    }
}
