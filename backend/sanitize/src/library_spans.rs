//! Works out, at a call of the C library, the bytes that its row says it touches.

use crate::formats::{Shown, printed_strings, scanned_strings};
use crate::runtime::RuntimeFunction;
use BinaryOp::{Add, Multiply, Or, Subtract};
use rustc_hash::FxHashMap;
use sancc_ir::named_types::{F32, F64, F80, I8, I32, I64, Pointer, Void};
use sancc_ir::{
    Access, Attribute, BinaryOp, Builder, Flags, Function, Linkage, Module, Op, Passing, Predicate, Signature,
    SymbolId, Symbols, Type, Value,
};
use sancc_options::library::Format;
use sancc_options::library::ranges::{Ranges, Role, Size, Touch, ranges_of};
use sancc_passes::analysis::{constant_data, is_non_null};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
}

pub struct Span {
    pub address: Value,
    pub size: Value,
    pub role: Role,
}

/// The library's functions that a module names.
pub struct Spans {
    rows: FxHashMap<SymbolId, Ranges>,
    /// For elements of one byte and of four: the function that counts them, and whether it has been called.
    counters: Vec<(RuntimeFunction, AtomicBool)>,
}

pub fn agrees(prototype: &str, signature: &Signature) -> bool {
    let type_of = |letter: u8| match letter {
        b'v' => Void,
        b'i' => I32,
        b'l' => I64,
        b'f' => F32,
        b'd' => F64,
        b'D' => F80,
        _ => Pointer,
    };
    let letters = prototype.trim_end_matches('.').as_bytes();
    let named = signature.parameters.iter().take(if prototype.ends_with('.') { letters.len() - 1 } else { usize::MAX });
    let types = named.map(|each| if each.passing == Passing::Direct { each.ty } else { Void });
    [signature.result_type()].into_iter().chain(types).eq(letters.iter().copied().map(type_of))
}

pub fn argument(function: &Function, call: Value, index: u8) -> Value {
    function.operand(call, usize::from(index) + 1)
}

/// The text of a call's format, if that is a constant.
pub fn format_of(function: &Function, call: Value, index: u8, symbols: &Symbols) -> Option<Vec<u8>> {
    let (data, offset) = constant_data(function, argument(function, call, index), symbols)?;
    Some(data.bytes_from(offset).take_while(|&byte| byte != 0).collect())
}

/// Emits code that runs only if the condition holds.
pub fn when(builder: &mut Builder, condition: Value, body: impl FnOnce(&mut Builder)) {
    let (taken, next) = (builder.create_block(), builder.create_block());
    builder.branch(condition, taken, next);
    builder.start_block(taken);
    body(builder);
    builder.jump(next);
    builder.start_block(next);
}

impl Spans {
    pub fn new(module: &mut Module, is_wanted: impl Fn(&Ranges) -> bool) -> Self {
        let declared = module.symbols.iter().filter(|(_, symbol)| symbol.function().is_some() && !symbol.is_emitted());
        let rows: FxHashMap<SymbolId, Ranges> =
            declared.filter_map(|(id, symbol)| Some((id, ranges_of(&symbol.name).filter(&is_wanted)?))).collect();
        let counter = |unit: u8| {
            let mut names = (0..).map(|number| format!("__sancc_count_{unit}.{number}"));
            let name = names.find(|name| module.symbols.find(name).is_none()).unwrap_or_default();
            (RuntimeFunction::declare(module, &name, I64, &[Pointer, Pointer, I64]), AtomicBool::new(false))
        };
        let counters = [1, 4].into_iter().filter(|_| !rows.is_empty()).map(counter).collect();
        Self { rows, counters }
    }

    pub fn row(&self, function: &Function, call: Value) -> Option<&Ranges> {
        let Op::Call(signature) = function[call].op else { return None };
        let is_plain = !function[call].flags.intersects(Flags::NO_SANITIZE | Flags::MUST_TAIL);
        let row = self.rows.get(&function.callee(call)?)?;
        (is_plain && agrees(row.prototype, &function.signatures[signature])).then_some(row)
    }

    /// Emits the code for each span that `is_wanted` accepts and that is to be worked out at this moment, and what `visit`
    /// adds. A span is worked out before the call if it can be.
    pub fn for_each(
        &self,
        builder: &mut Builder,
        (call, moment): (Value, Moment),
        symbols: &Symbols,
        is_wanted: impl Fn(Value, Role) -> bool,
        mut visit: impl FnMut(&mut Builder, Span),
    ) {
        let Some(row) = self.row(builder, call) else { return };
        let mut touches = row.touches.to_vec();
        let is_pointer = |position: u8| {
            builder[call].operands.get(usize::from(position) + 1).is_some_and(|&it| builder[it].ty == Pointer)
        };
        let format = |index: u8| format_of(builder, call, index, symbols).unwrap_or_default();
        let mut add = |pointer: u8, role: Role, size: Size| {
            touches.extend(is_pointer(pointer).then_some(Touch { pointer, skip: 0, role, size, unit: 1 }));
        };
        match (row.format, moment) {
            (Some(Format::Print(index)), Moment::Before) => {
                for text in
                    printed_strings(&format(index), Shown::Whole).into_iter().map(|position| index + 1 + position)
                {
                    add(text, Role::Inspects, Size::String { text, limit: None });
                }
            }
            (Some(Format::Scan(index)), Moment::After) => {
                for position in scanned_strings(&format(index)) {
                    add(index + 1 + position, Role::Writes, Size::Scanned(position));
                }
            }
            _ => {}
        }
        let usual = std::mem::replace(&mut builder.flags, Flags::NO_SANITIZE);
        for touch in touches.into_iter().filter(|touch| touch.size.is_known_before() == (moment == Moment::Before)) {
            let address = argument(builder, call, touch.pointer);
            let is_literal = !touch.role.writes()
                && constant_data(builder, address, symbols).is_some_and(|(data, offset)| {
                    matches!(touch.size, Size::String { .. })
                        && data.bytes_from(offset).any(|byte| byte == 0)
                        && touch.unit == 1
                });
            if is_literal || builder.is_zero(address) || !is_wanted(address, touch.role) {
                continue;
            }
            let mut emit = |builder: &mut Builder| {
                let (address, size) = (builder.offset(address, touch.skip.into()), self.size(builder, call, touch));
                visit(builder, Span { address, size, role: touch.role });
            };
            match self.condition(builder, call, touch, symbols) {
                Some(condition) => when(builder, condition, emit),
                None => emit(builder),
            }
        }
        builder.flags = usual;
    }

    /// That the call touches anything there, unless it always does.
    fn condition(&self, builder: &mut Builder, call: Value, touch: Touch, symbols: &Symbols) -> Option<Value> {
        let address = argument(builder, call, touch.pointer);
        let is_given = (!is_non_null(builder, address, symbols))
            .then(|| builder.compare_with_constant(Predicate::NotEqual, address, 0));
        let may_fail = matches!(touch.size, Size::Filled(_) | Size::Left | Size::Result { .. });
        let success = if builder[call].ty == Pointer { Predicate::NotEqual } else { Predicate::SignedGreaterOrEqual };
        let has_succeeded = match touch.size {
            Size::Scanned(earlier) => {
                Some(builder.compare_with_constant(Predicate::SignedGreater, call, earlier.into()))
            }
            _ => may_fail.then(|| builder.compare_with_constant(success, call, 0)),
        };
        is_given.into_iter().chain(has_succeeded).reduce(|both, second| builder.binary(BinaryOp::And, both, second))
    }

    fn size(&self, builder: &mut Builder, call: Value, Touch { pointer, size, unit, .. }: Touch) -> Value {
        let number = |builder: &mut Builder, index: u8| builder.resize(argument(builder, call, index), I64, false);
        let most = |builder: &mut Builder, limit: Option<u8>| match limit {
            Some(index) => number(builder, index),
            None => builder.integer(I64, -1),
        };
        let count = |builder: &mut Builder, [text, other]: [u8; 2], limit: Option<u8>| {
            let (counter, is_called) = &self.counters[usize::from(unit > 1)];
            let arguments = [argument(builder, call, text), argument(builder, call, other), most(builder, limit)];
            is_called.store(true, Ordering::Relaxed);
            counter.call(builder, &arguments)
        };
        let elements = match size {
            Size::Fixed(size) | Size::Filled(size) => builder.integer(I64, size.into()),
            Size::Count(index) => number(builder, index),
            Size::Product(first, second) => {
                let [first, second] = [first, second].map(|index| number(builder, index));
                builder.binary(Multiply, first, second)
            }
            Size::String { text, limit } => count(builder, [text; 2], limit),
            Size::Common { other, limit } => count(builder, [pointer, other], limit),
            Size::Left | Size::Scanned(_) => count(builder, [pointer; 2], None),
            Size::Result { extra, limit } => {
                let result = builder.resize(call, I64, false);
                let (all, most) = (builder.binary_with_constant(Add, result, extra.into()), most(builder, limit));
                let fits = builder.compare(Predicate::UnsignedLess, all, most);
                builder.select(fits, all, most)
            }
            Size::Items(index) => {
                let each = number(builder, index);
                builder.binary(Multiply, call, each)
            }
            Size::Found { start, extra, limit } => {
                let [first, found] = [argument(builder, call, start), call].map(|it| builder.reinterpret(it, I64));
                let distance = builder.binary(Subtract, found, first);
                let distance = builder.shifted(BinaryOp::LogicalShiftRight, distance, unit.ilog2());
                let near = builder.binary_with_constant(Add, distance, extra.into());
                let (is_missing, before) = (builder.compare_with_constant(Predicate::Equal, call, 0), builder.block);
                let mut far = (before, near);
                when(builder, is_missing, |builder| {
                    let all = if limit.is_some() { most(builder, limit) } else { count(builder, [pointer; 2], None) };
                    far = (builder.block, all);
                });
                builder.phi(I64, &[(before, near), far])
            }
        };
        builder.shifted(BinaryOp::ShiftLeft, elements, unit.ilog2())
    }

    /// Defines the functions that the new code calls.
    pub fn finish(self, module: &mut Module) {
        for ((counter, is_called), element) in self.counters.into_iter().zip([I8, I32]) {
            if is_called.into_inner() {
                define_counter(module, counter.symbol, element);
            }
        }
    }
}

/// It counts up to a limit the elements that two strings share, and the one that ends that.
fn define_counter(module: &mut Module, symbol: SymbolId, element: Type) {
    module.symbols[symbol].linkage = Linkage::Internal;
    if let Some(own) = module.symbols[symbol].function_mut() {
        let flags = Attribute::NO_INSTRUMENTATION | Attribute::NO_SANITIZE_COVERAGE | Attribute::NO_INLINE;
        (own.is_defined, own.attributes) = (true, flags.into());
    }
    let mut function = Function::new(symbol, Arc::new(Signature::simple(I64, &[Pointer, Pointer, I64])));
    let entry = function.entry();
    let builder = &mut Builder::new(&mut function, entry);
    let ([test, body, at_limit, at_end], zero) = ([0; 4].map(|_| builder.create_block()), builder.integer(I64, 0));
    builder.jump(test);
    builder.start_block(test);
    let index = builder.add_phi(test, I64, &[zero]);
    let has_more = builder.compare(Predicate::NotEqual, index, builder.parameter(2));
    builder.branch(has_more, body, at_limit);
    builder.start_block(body);
    let offset = builder.shifted(BinaryOp::ShiftLeft, index, element.size().ilog2());
    let [own, other] = [0, 1].map(|position| {
        let address = builder.pointer_add(builder.parameter(position), offset);
        builder.load(element, address, Access::aligned(1))
    });
    let (differs, is_last) =
        (builder.compare(Predicate::NotEqual, own, other), builder.compare_with_constant(Predicate::Equal, own, 0));
    let (ends, next) = (builder.binary(Or, differs, is_last), builder.binary_with_constant(Add, index, 1));
    builder[index].operands.push(next);
    builder.branch(ends, at_end, test);
    for (block, count) in [(at_limit, index), (at_end, next)] {
        builder.start_block(block);
        builder.ret(&[count]);
    }
    module.functions.push(function);
}
