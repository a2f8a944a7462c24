//! The lists after `-fsanitize=` and its kin, what they imply, and which cannot go together.

use super::{Applied, State, text};
use sancc_options::{Coverage, Sanitizers};
use std::ffi::OsStr;

const RECOVERING_BY_DEFAULT: Sanitizers =
    Sanitizers::LANGUAGE_CHECKS.union(Sanitizers::KERNEL_ADDRESS).union(Sanitizers::KERNEL_HWADDRESS);

pub fn list(names: &OsStr) -> Result<Sanitizers, String> {
    let lookup =
        |name: &str| Sanitizers::named(name).ok_or_else(|| format!("unknown or unsupported sanitizer '{name}'"));
    text(names)?.split(',').filter(|name| !name.is_empty()).map(lookup).collect()
}

pub fn coverage(names: &OsStr) -> Result<Coverage, String> {
    text(names)?
        .split(',')
        .map(|name| Coverage::named(name).ok_or_else(|| format!("unknown or unsupported mode '{name}'")))
        .collect()
}

pub fn enable(state: &mut State, names: &OsStr) -> Applied {
    let set = list(names)?;
    if set.is_all() {
        return Err("not all sanitizers can be on at once".into());
    }
    state.invocation.codegen.sanitizers.enabled |= set;
    Ok(())
}

pub fn recover(state: &mut State, set: Sanitizers, on: bool) {
    state.invocation.codegen.sanitizers.recover.set(set, on);
    state.no_recovery.set(set, !on);
}

pub fn trap(state: &mut State, set: Sanitizers, on: bool) {
    state.invocation.codegen.sanitizers.trap.set(set & Sanitizers::LANGUAGE_CHECKS, on);
}

pub fn finish(state: &mut State) -> Applied {
    let options = &mut state.invocation.codegen.sanitizers;
    let exclusive = options.enabled & Sanitizers::EXCLUSIVE;
    let has_leak_checker = Sanitizers::ADDRESS | Sanitizers::HWADDRESS;
    let clashing = exclusive
        | if exclusive.intersects(has_leak_checker) { Sanitizers::empty() } else { options.enabled & Sanitizers::LEAK };
    if let [first, second, ..] = clashing.iter().collect::<Vec<_>>()[..] {
        return Err(format!(
            "'-fsanitize={}' cannot be used with '-fsanitize={}'",
            first.first_name(),
            second.first_name()
        ));
    }
    let needs_dynamic_linker =
        options.enabled & (has_leak_checker | Sanitizers::MEMORY | Sanitizers::THREAD | Sanitizers::LEAK);
    if !needs_dynamic_linker.is_empty() && state.invocation.link.has_no_dynamic_linker() {
        return Err(format!("'-fsanitize={}' cannot be used with '-static'", needs_dynamic_linker.first_name()));
    }

    if options.hwaddress_aliasing && options.enabled.contains(Sanitizers::KERNEL_HWADDRESS) {
        return Err("'-fsanitize=kernel-hwaddress' has no aliasing mode".into());
    }

    options.recover = (options.recover | (RECOVERING_BY_DEFAULT - state.no_recovery)) & options.enabled;
    options.recover -= Sanitizers::UNREACHABLE | Sanitizers::RETURN;
    options.trap &= options.enabled;
    options.recover -= options.trap;
    if options.enabled.contains(Sanitizers::KERNEL_ADDRESS) {
        options.shadow_offset.get_or_insert(0xdfff_fc00_0000_0000);
    }

    if options.enabled.contains(Sanitizers::FUZZER) {
        options.enabled |= Sanitizers::FUZZER_NO_LINK;
    }
    if options.enabled.contains(Sanitizers::FUZZER_NO_LINK) {
        options.coverage |= Coverage::INLINE_8BIT_COUNTERS | Coverage::PC_TABLE | Coverage::TRACE_CMP;
        options.coverage |= Coverage::INDIRECT_CALLS | Coverage::STACK_DEPTH;
    }
    if !options.coverage.is_empty() && !options.coverage.intersects(Coverage::FUNC | Coverage::BB) {
        options.coverage |= Coverage::EDGE;
    }
    Ok(())
}
