//! What the C library's functions need set, what they set, and the fresh blocks that they give.

use super::super::Shadower;
use crate::library_spans::{Moment, Span, argument, format_of, when};
use crate::runtime::{allocation, product};
use sancc_ir::named_types::{I32, I64, Pointer};
use sancc_ir::{Access, Builder, Function, Op, Predicate, Value};
use sancc_options::library::Format;
use sancc_options::library::ranges::Role;

/// These touch no memory of the program's, or lowering has seen to its shadow.
const HARMLESS: [&str; 6] = ["__msan_", "__asan_", "__lsan_", "__sanitizer_", "__ubsan_", "__atomic_load"];

impl Shadower<'_> {
    fn is_aligned_allocation(&self, function: &Function, call: Value) -> bool {
        let types = function[call].operands[1..].iter().map(|&operand| function[operand].ty);
        function.callee(call).is_some_and(|callee| self.symbols[callee].name == "posix_memalign")
            && types.eq([Pointer, I64, I64])
            && function[call].ty == I32
    }

    pub(super) fn is_described(&self, function: &Function, call: Value) -> bool {
        let name = function.callee(call).map_or("", |callee| &self.symbols[callee].name);
        self.hosting().host.spans.row(function, call).is_some()
            || allocation(function, call, self.symbols).is_some()
            || self.is_aligned_allocation(function, call)
            || HARMLESS.iter().any(|start| name.starts_with(start))
    }

    fn visit_spans(&self, builder: &mut Builder, call: Value, moment: Moment) {
        let (entries, recovers) = (self.entries(), builder.integer(I32, self.runtime.recovers.into()));
        let is_wanted = |_, role: Role| match role {
            Role::Writes => true,
            Role::IsCopiedTo | Role::Copies(_) | Role::Compares(0) => false,
            _ => self.is_checked,
        };
        self.hosting().host.spans.for_each(builder, (call, moment), self.symbols, is_wanted, |builder, span| {
            let Span { address, size, role } = span;
            match role {
                Role::Writes => self.define(builder, address, size),
                Role::Compares(other) => {
                    entries.compare.call(builder, &[address, argument(builder, call, other), size, recovers]);
                }
                Role::Sends => _ = entries.send.call(builder, &[address, size, recovers]),
                _ => _ = entries.inspect.call(builder, &[address, size, recovers]),
            }
        });
    }

    pub(super) fn before_library_call(&self, builder: &mut Builder, call: Value) {
        if let Some((_, "realloc" | "reallocarray")) =
            allocation(builder, call, self.symbols).filter(|_| self.is_checked)
        {
            self.entries().moving.call(builder, &[argument(builder, call, 0)]);
        }
        self.visit_spans(builder, call, Moment::Before);
    }

    pub(super) fn after_library_call(&self, builder: &mut Builder, call: Value) {
        self.visit_spans(builder, call, Moment::After);
        let (entries, row) = (self.entries(), self.hosting().host.spans.row(builder, call).copied());
        for touch in row.iter().flat_map(|row| row.touches) {
            if let Role::Copies(to) = touch.role {
                let size = builder.binary_with_constant(
                    sancc_ir::BinaryOp::Multiply,
                    argument(builder, call, 2),
                    touch.unit.into(),
                );
                entries
                    .copied
                    .call(builder, &[argument(builder, call, to), argument(builder, call, touch.pointer), size]);
            }
        }
        if let Some(Format::Scan(index)) = row.and_then(|row| row.format) {
            self.after_scan(builder, call, index);
        }
        if self.is_aligned_allocation(builder, call) {
            let has_succeeded = builder.compare_with_constant(Predicate::Equal, call, 0);
            when(builder, has_succeeded, |builder| {
                let (place, size) = (argument(builder, call, 0), builder.integer(I64, 8));
                self.define(builder, place, size);
                if self.is_checked {
                    let block = builder.load(Pointer, place, Access::aligned(1));
                    entries.fresh.call(builder, &[block, argument(builder, call, 2)]);
                }
            });
        }
        if let Some((sizes, name)) =
            allocation(builder, call, self.symbols).filter(|it| self.is_checked && it.1 != "calloc")
        {
            let size = product(builder, &sizes);
            (if name.starts_with("realloc") { &entries.moved } else { &entries.fresh }).call(builder, &[call, size]);
        }
    }

    /// The result counts the arguments that are set, unless a `%n` is among them.
    fn after_scan(&self, builder: &mut Builder, call: Value, format: u8) {
        let is_in_order = format_of(builder, call, format, self.symbols).is_some_and(|text| {
            let conversion = |part: &[u8]| part.iter().copied().find(|byte| !b"0123456789*hljztLm".contains(byte));
            text.split(|&byte| byte == b'%').skip(1).all(|part| !matches!(conversion(part), Some(b'n' | b'$')))
        });
        for (position, target) in (0..).zip(builder[call].operands.clone().into_iter().skip(usize::from(format) + 2)) {
            let earlier = if is_in_order { position } else { -1 };
            let is_set = builder.compare_with_constant(Predicate::SignedGreater, call, earlier);
            when(builder, is_set, |builder| self.hand_over(builder, &[target]));
        }
    }

    /// Libraries let their users choose an allocator, which is `malloc` for most.
    pub(super) fn after_indirect_call(&self, builder: &mut Builder, call: Value, arguments: &[Value]) {
        let callee = builder[call].operands[0];
        if let (&[size], true) = (arguments, self.is_checked)
            && builder[call].ty == Pointer
            && builder[size].ty == I64
            && !matches!(builder[callee].op, Op::Symbol(_))
            && !self.symbols[self.hosting().host.malloc].is_emitted()
        {
            let malloc = builder.symbol_address(self.hosting().host.malloc);
            let is_malloc = builder.compare(Predicate::Equal, callee, malloc);
            when(builder, is_malloc, |builder| _ = self.entries().fresh.call(builder, &[call, size]));
        }
    }
}
