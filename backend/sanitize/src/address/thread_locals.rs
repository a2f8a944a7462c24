//! Puts a redzone after each thread-local variable.
//!
//! No code of the program's runs as a thread starts, so whoever takes a variable's address poisons its redzone if that is
//! not done yet. The runtime clears it as the thread ends. Old runtimes, such as gcc 12's, fail to, and so get redzones only
//! while the program has one thread.

use super::frame::GRANULE;
use super::objects::GLOBAL_REDZONE;
use super::shadow_of;
use crate::rewrite::for_each_function;
use crate::runtime::declare_variable;
use rustc_hash::FxHashMap;
use sancc_ir::{
    Access, Attribute, Block, Builder, Flags, Function, Intrinsic, Linkage, Module, Op, Predicate, Signature, Symbol,
    SymbolId, Type, Value,
};
use sancc_passes::analysis::{for_each_escape, underlying_object};

const REDZONE: u64 = 32;

/// Another module's definition, without redzones, could take the place of one that is not local to its library.
pub fn can_guard(symbol: &Symbol) -> bool {
    let is_plain = symbol.variable().is_some_and(|it| it.thread_local.is_some() && !it.no_sanitize && it.size() > 0);
    is_plain
        && symbol.is_emitted()
        && symbol.has_exact_definition()
        && symbol.section.is_none()
        && (symbol.is_dso_local || symbol.linkage.is_local())
}

pub fn protect(module: &mut Module, shadow_offset: u64) {
    let guarded = module.symbols.iter().filter(|(_, symbol)| can_guard(symbol));
    let sizes: FxHashMap<SymbolId, u64> =
        guarded.filter_map(|(id, symbol)| Some((id, symbol.variable()?.size()))).collect();
    if sizes.is_empty() {
        return;
    }
    for (&id, &size) in &sizes {
        let symbol = &mut module.symbols[id];
        symbol.alignment = symbol.alignment.max(GRANULE as u32);
        let variable = symbol.variable_mut().expect("it is a variable");
        variable.declared_size = size;
        variable.data.get_or_insert_default().push_zeros(size.next_multiple_of(GRANULE) - size + REDZONE);
    }
    // The function came with LLVM 17 and gcc 14, after the fix. The variable is glibc's.
    let (first_new, signature) = (module.symbols.iter().count(), Signature::simple(Type::Pointer, &[Type::Pointer]));
    let signs = [
        module.symbols.declare_function("__sanitizer_get_allocated_begin", signature, Attribute::empty()),
        declare_variable(module, "__libc_single_threaded", None),
    ];
    for sign in signs.into_iter().filter(|sign| sign.0 as usize >= first_new) {
        module.symbols[sign].linkage = Linkage::Weak;
    }
    for_each_function(module, |function, attributes, _| {
        let size_of = |function: &Function, value: Value| match function[value].op {
            Op::Intrinsic(Intrinsic::ThreadLocalAddress) => match function[function.operand(value, 0)].op {
                Op::Symbol(symbol) => sizes.get(&symbol).copied(),
                _ => None,
            },
            _ => None,
        };
        let takes_address =
            |&block: &Block| function[block].instructions.iter().any(|&it| size_of(function, it).is_some());
        let blocks: Vec<Block> = function.layout.iter().copied().filter(takes_address).collect();
        if blocks.is_empty() || !attributes.has(Attribute::SANITIZE_ADDRESS) {
            return;
        }
        let mut is_at_risk = function.values.side_table(false);
        for_each_escape(function, |object| is_at_risk[object] = true);
        let is_doubtful = |&value: &Value| {
            matches!(function[value].op, Op::Check(_)) || function[value].flags.contains(Flags::OBSERVED)
        };
        for value in function.instructions().filter(is_doubtful) {
            function[value].operands.iter().for_each(|&it| is_at_risk[underlying_object(function, it)] = true);
        }
        function.rewrite_blocks(&blocks, |builder, value| {
            builder.keep(value);
            if let Some(size) = size_of(builder, value).filter(|_| is_at_risk[value]) {
                poison_once(builder, value, size, shadow_offset, signs);
            }
        });
    });
}

/// Goes on in a block that is reached if the redzone will be cleared or is never given back, and else jumps to `otherwise`.
fn go_on_if_safe(builder: &mut Builder, signs: [SymbolId; 2], otherwise: Block) {
    let [is_old, has_flag, safe] = [0; 3].map(|_| builder.create_block());
    let [recent, flag] = signs.map(|sign| builder.symbol_address(sign));
    for (address, if_there, if_missing) in [(recent, safe, is_old), (flag, has_flag, otherwise)] {
        let is_there = builder.compare_with_constant(Predicate::NotEqual, address, 0);
        builder.branch(is_there, if_there, if_missing);
        builder.start_block(if address == recent { is_old } else { has_flag });
    }
    let threads = builder.load(Type::I8, flag, Access::aligned(1));
    let is_alone = builder.compare_with_constant(Predicate::NotEqual, threads, 0);
    builder.branch(is_alone, safe, otherwise);
    builder.start_block(safe);
}

fn poison_once(builder: &mut Builder, variable: Value, size: u64, shadow_offset: u64, signs: [SymbolId; 2]) {
    builder.flags = Flags::NO_SANITIZE;
    let address = builder.reinterpret(variable, Type::I64);
    let start = shadow_of(builder, address, shadow_offset);
    let redzone = builder.offset(start, size.div_ceil(GRANULE) as i64);
    let shadow = builder.load(Type::I32, redzone, Access::aligned(1));
    let is_bare = builder.compare_with_constant(Predicate::Equal, shadow, 0);
    builder.rarely(is_bare, |builder| {
        let done = builder.create_block();
        go_on_if_safe(builder, signs, done);
        builder.flags |= Flags::VOLATILE;
        let poison = builder.constant(Type::I32, u32::from_le_bytes([GLOBAL_REDZONE; 4]).into());
        builder.store(redzone, poison, Access::aligned(1));
        if !size.is_multiple_of(GRANULE) {
            let good = builder.constant(Type::I8, (size % GRANULE).into());
            builder.flags = Flags::NO_SANITIZE;
            let last = builder.offset(redzone, -1);
            let store = builder.store(last, good, Access::aligned(1));
            builder.flagged(store, Flags::VOLATILE);
        }
        builder.flags = Flags::NO_SANITIZE;
        builder.jump(done);
        builder.start_block(done);
    });
    builder.flags = Flags::empty();
}
