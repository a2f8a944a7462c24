//! Makes the stack, when leaks are looked for, hold the pointers that the source's variables do, and no others.
//!
//! The runtime takes any word of the stack or of a register for a pointer. Optimized code drops a variable after its
//! last use, which makes a false report, and leaves dead copies of it behind, which hide a true one.

use crate::rewrite::slot_of;
use sancc_ir::{
    Access, Attribute, Builder, EntityVec, Flags, Function, InlineAssembly, Instruction, Module, Op, SCRUBBED_STACK,
    Slot, SymbolId, Symbols, Type, Value,
};
use sancc_options::library::LibraryFunction;
use sancc_passes::analysis::{Place, for_each_escape};
use sancc_support::parallel;

/// At a call that may be `exit` in disguise, no more pointers than this are kept.
const MOST_KEPT_AT_CALL: usize = 16;

/// All that a call may change but `rdi`, which is about to hold the first argument.
const SCRATCH_REGISTERS: [&str; 8] = ["rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11"];

/// Runs before any optimization.
pub fn run(module: &mut Module) {
    let may_exit = functions_that_may_exit(module);
    let main = module.symbols.find("main");
    // Whatever `main` calls may end the program.
    let is_on_stack_at_exit = |id: SymbolId| may_exit[id] || Some(id) == main;
    let symbols = &module.symbols;
    parallel::map(&mut module.functions, |function| {
        let attributes = symbols.attributes(function.symbol);
        if attributes.has(Attribute::NAKED) {
            return;
        }
        if !attributes.has(Attribute::OPTIMIZE_NONE) && is_on_stack_at_exit(function.symbol) {
            keep_locals_in_memory(function);
        } else if !attributes.has(Attribute::OPTIMIZE_NONE) {
            keep_pointers_at_last_calls(function, symbols);
        }
        if may_exit[function.symbol] {
            scrub_before_exits(function, |callee| may_exit[callee] && !symbols[callee].is_defined());
        }
    });
    for function in module.functions.iter().filter(|function| is_on_stack_at_exit(function.symbol)) {
        let Some(symbol) = module.symbols[function.symbol].function_mut() else { continue };
        // Its variables are to go with its frame, and `rbp` is to hold none of them.
        let flags = &mut symbol.attributes.flags;
        *flags |= Attribute::SEEN_AT_EXIT | Attribute::FRAME_POINTER | Attribute::NO_TAIL_CALLS;
        flags.set(Attribute::NO_INLINE, !flags.contains(Attribute::ALWAYS_INLINE));
        flags.set(Attribute::SCRUB_STACK, Some(function.symbol) == main);
    }
}

/// The library's functions that may call `exit`, and those of the module that lead to one by direct calls.
fn functions_that_may_exit(module: &Module) -> EntityVec<SymbolId, bool> {
    let is_exit = |symbol: &sancc_ir::Symbol| {
        let signature = symbol.function().filter(|function| !function.is_defined).map(|function| &function.signature);
        signature
            .and_then(|it| sancc_passes::analysis::library_function(&symbol.name, it))
            .is_some_and(|row| row.may_exit)
    };
    let mut may_exit: EntityVec<SymbolId, bool> = module.symbols.iter().map(|(_, symbol)| is_exit(symbol)).collect();
    let mut pending: Vec<SymbolId> = may_exit.keys().filter(|&id| may_exit[id]).collect();
    let mut callers = module.symbols.table().side_table(Vec::new());
    for function in module.functions.iter().filter(|_| !pending.is_empty()) {
        for callee in function.instructions().filter_map(|call| function.callee(call)) {
            callers[callee].push(function.symbol);
        }
    }
    while let Some(callee) = pending.pop() {
        pending.extend(callers[callee].iter().filter(|&&caller| !std::mem::replace(&mut may_exit[caller], true)));
    }
    may_exit
}

fn escaped_slots(function: &Function) -> Vec<Value> {
    let mut slots = Vec::new();
    for_each_escape(function, |object| slots.extend(matches!(function[object].op, Op::Slot(_)).then_some(object)));
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Every write that may put a pointer in a local, or take one out of it, stays.
fn keep_locals_in_memory(function: &mut Function) {
    let written_slot = |function: &Function, value: Value| {
        let op = function[value].op;
        let writes = matches!(op, Op::Store(_)) || matches!(op, Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory());
        let object = writes.then(|| Place::of(function, value)).flatten()?.object;
        (matches!(function[object].op, Op::Slot(_)) && slot_of(function, object).size >= 8).then_some(object)
    };
    let writes: Vec<(Value, Value)> =
        function.instructions().filter_map(|value| Some((value, written_slot(function, value)?))).collect();
    let mut holds_pointer = function.values.side_table(false);
    for &(write, slot) in &writes {
        let stored = function[write].operands[1];
        // A number holds a pointer only by a cast.
        holds_pointer[slot] |=
            function[stored].ty == Type::Pointer || function[stored].op == Op::Cast(sancc_ir::CastOp::PointerToInteger);
    }
    writes
        .into_iter()
        .filter(|&(_, slot)| holds_pointer[slot])
        .for_each(|(write, _)| function[write].flags |= Flags::VOLATILE);

    // Inlining could bring a callee's writes to a local into sight, and let them go. Not if its address is stored.
    let escaped: Vec<Value> =
        escaped_slots(function).into_iter().filter(|&slot| slot_of(function, slot).size >= 8).collect();
    if !escaped.is_empty() {
        let anchor = function.add_slot(Slot::new(8, 8));
        for slot in escaped {
            let store = Instruction::new(Op::Store(Access::aligned(8)), Type::Void, &[anchor, slot]);
            function.insert(function.entry(), 0, Instruction { flags: Flags::VOLATILE, ..store });
        }
    }
}

/// A function of another file that never returns may well end in `exit`. Only its callers' error paths pay for that.
fn keep_pointers_at_last_calls(function: &mut Function, symbols: &Symbols) {
    let is_last = |function: &Function, call: Value| {
        function.callee(call).is_some_and(|callee| {
            let symbol = &symbols[callee];
            symbols.attributes(callee).has(Attribute::NO_RETURN)
                && !symbol.is_defined()
                && LibraryFunction::named(&symbol.name).is_none()
        })
    };
    let blocks: Vec<_> = function
        .layout
        .iter()
        .copied()
        .filter(|&block| function[block].instructions.iter().any(|&call| is_last(function, call)))
        .collect();
    if blocks.is_empty() {
        return;
    }
    let (escaped, mut places) = (escaped_slots(function), Vec::new());
    for value in function.instructions().filter(|&value| matches!(function[value].op, Op::Store(_))) {
        let (slot, offset) = function.base_and_offset(function[value].operands[0]);
        if function.accessed_type(value) == Type::Pointer
            && matches!(function[slot].op, Op::Slot(_))
            && (0..=slot_of(function, slot).size as i64 - 8).contains(&offset)
            && escaped.binary_search(&slot).is_err()
            && places.len() < MOST_KEPT_AT_CALL
            && !places.contains(&(slot, offset))
        {
            places.push((slot, offset));
        }
    }
    let copies = function.add_slot(Slot::new(8 * places.len() as u64, 8));
    function.rewrite_blocks(&blocks, |builder, value| {
        for (&(slot, offset), index) in places.iter().zip(0..).filter(|_| is_last(builder, value)).collect::<Vec<_>>() {
            let (place, copy) = (builder.offset(slot, offset), builder.offset(copies, 8 * index));
            let pointer = builder.load(Type::Pointer, place, Access::aligned(1));
            let store = builder.store(copy, pointer, Access::aligned(8));
            builder.flagged(pointer, Flags::NO_SANITIZE);
            builder.flagged(store, Flags::VOLATILE);
        }
        builder.keep(value);
    });
}

/// The frames of `exit` have gaps that show what was there, and it saves some scratch registers in them.
fn scrub_before_exits(function: &mut Function, is_exit: impl Fn(SymbolId) -> bool) {
    function.rewrite(|builder, value| {
        if builder.callee(value).is_some_and(&is_exit) {
            scrub(builder);
        }
        builder.keep(value);
    });
}

fn scrub(builder: &mut Builder) {
    let mut clobbers: Vec<String> = SCRATCH_REGISTERS.map(String::from).into();
    let mut template: String = clobbers.iter().map(|name| format!("xorq %{name}, %{name}\n")).collect();
    let vectors = (0..16).map(|number| format!("xmm{number}"));
    template.extend(vectors.clone().map(|name| format!("xorps %{name}, %{name}\n")));
    template += &format!("movq $$-{SCRUBBED_STACK}, %rcx\n1: movups %xmm0, (%rsp,%rcx)\naddq $$16, %rcx\njnz 1b");
    clobbers.extend(vectors);
    clobbers.push("flags".into());
    let statement =
        builder.assemblies.push(InlineAssembly { template, clobbers, is_volatile: true, ..Default::default() });
    let scrub = builder.emit(Op::Assembly(statement), Type::Void, &[]);
    builder.flagged(scrub, Flags::NO_SANITIZE);
}
