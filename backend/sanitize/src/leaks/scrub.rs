//! Clears what a callee would copy out of the registers, or show of the stack below.

use super::callees::Callees;
use sancc_ir::{Attribute, Builder, Flags, Function, InlineAssembly, Op, SCRUBBED_STACK, Symbols, Type, Value};

/// All that a call may change but `rdi`, which is about to hold the first argument.
const SCRATCH_REGISTERS: [&str; 8] = ["rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11"];
/// All but `rbp`, which `setjmp` stores in disguise.
const PRESERVED_REGISTERS: [&str; 5] = ["rbx", "r12", "r13", "r14", "r15"];

pub fn before_calls(function: &mut Function, callees: &Callees, symbols: &Symbols) {
    let scrub_for = |function: &Function, call: Value| -> Option<fn(&mut Builder)> {
        match function.callee(call)? {
            callee if callees.may_exit[callee] && !symbols[callee].is_defined() => Some(before_exit),
            callee if symbols.attributes(callee).has(Attribute::RETURNS_TWICE) => Some(before_set_jump),
            _ => None,
        }
    };
    if function.instructions().any(|call| scrub_for(function, call).is_some()) {
        function.rewrite(|builder, value| {
            if let Some(scrub) = scrub_for(builder, value) {
                scrub(builder);
            }
            builder.keep(value);
        });
    }
}

/// The buffer may outlive the callers whose pointers are in the preserved registers.
fn before_set_jump(builder: &mut Builder) {
    clear(builder, PRESERVED_REGISTERS.map(String::from).into(), "");
}

/// The frames of `exit` have gaps that show what was there, and it saves some scratch registers in them.
fn before_exit(builder: &mut Builder) {
    let registers = SCRATCH_REGISTERS.map(String::from).into_iter().chain((0..16).map(|number| format!("xmm{number}")));
    let stack = format!("movq $$-{SCRUBBED_STACK}, %rcx\n1: movups %xmm0, (%rsp,%rcx)\naddq $$16, %rcx\njnz 1b");
    clear(builder, registers.collect(), &stack);
}

fn clear(builder: &mut Builder, mut registers: Vec<String>, afterwards: &str) {
    let line = |name: &String| format!("{} %{name}, %{name}\n", if name.starts_with("xmm") { "xorps" } else { "xorq" });
    let template = registers.iter().map(line).collect::<String>() + afterwards;
    registers.push("flags".into());
    let statement = InlineAssembly { template, clobbers: registers, is_volatile: true, ..Default::default() };
    let statement = builder.assemblies.push(statement);
    let scrub = builder.emit(Op::Assembly(statement), Type::Void, &[]);
    builder.flagged(scrub, Flags::NO_SANITIZE);
}
