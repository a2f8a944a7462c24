//! The lists after `-fsanitize=` and its kin, what they imply, and which cannot go together.

use super::state::{Applied, State};
use super::values::text;
use sancc_options::{Coverage, EntityList, SanitizerLists, Sanitizers};
use sancc_support::{Result, error};
use std::ffi::OsStr;

const RECOVERING_BY_DEFAULT: Sanitizers =
    Sanitizers::LANGUAGE_CHECKS.union(Sanitizers::KERNEL_ADDRESS).union(Sanitizers::KERNEL_HWADDRESS);

/// clang has these and sancc does not. They are never on, so a flag that turns them off or tunes them has its effect.
#[rustfmt::skip]
const LACKING: &[&str] = &[
    "cfi", "cfi-cast-strict", "cfi-derived-cast", "cfi-icall", "cfi-mfcall", "cfi-nvcall", "cfi-unrelated-cast",
    "cfi-vcall", "dataflow", "implicit-bitfield-conversion", "kcfi", "kernel-memory", "memtag", "memtag-globals",
    "memtag-heap", "memtag-stack", "numerical", "objc-cast", "scudo", "shadow-call-stack",
];

fn words(names: &OsStr) -> Result<impl Iterator<Item = &str>> {
    Ok(text(names)?.split(',').filter(|name| !name.is_empty()))
}

fn lookup(name: &str) -> Result<Sanitizers> {
    Sanitizers::named(name).ok_or_else(|| error!("unknown or unsupported sanitizer '{name}'"))
}

/// The list of a flag that turns nothing on.
pub fn list(names: &OsStr) -> Result<Sanitizers> {
    words(names)?.filter(|name| !LACKING.contains(name)).map(lookup).collect()
}

pub fn coverage(names: &OsStr) -> Result<Coverage> {
    text(names)?
        .split(',')
        .map(|name| {
            Coverage::named(name)
                .filter(|&mode| mode != Coverage::AFL)
                .ok_or_else(|| error!("unknown or unsupported mode '{name}'"))
        })
        .collect()
}

pub fn enable(state: &mut State, names: &OsStr) -> Applied {
    for name in words(names)? {
        let set = lookup(name)?;
        if set.is_all() {
            return Err("not all sanitizers can be on at once".into());
        }
        state.names_signed_overflow |=
            set.contains(Sanitizers::SIGNED_INTEGER_OVERFLOW) && !set.contains(Sanitizers::UNDEFINED);
        state.invocation.codegen.sanitizers.enabled |= set;
    }
    Ok(())
}

pub fn disable(state: &mut State, names: &OsStr) -> Applied {
    let set = list(names)?;
    state.names_signed_overflow &= !set.contains(Sanitizers::SIGNED_INTEGER_OVERFLOW);
    state.invocation.codegen.sanitizers.enabled -= set;
    Ok(())
}

pub fn cover(state: &mut State, modes: Coverage, on: bool) {
    state.invocation.codegen.sanitizers.coverage.set(modes, on);
    state.no_coverage.set(modes, !on);
}

pub fn add_ignore_list(state: &mut State, path: &OsStr) -> Applied {
    state.ignore_lists.push(path.into());
    Ok(())
}

pub fn read_list(state: &mut State, path: &OsStr, pick: fn(&mut SanitizerLists) -> &mut EntityList) -> Applied {
    state.invocation.dependencies.lists.push(path.into());
    let list = pick(&mut state.invocation.codegen.lists);
    let contents = crate::system::files::read_text(path.as_ref())?;
    list.add(&String::from_utf8_lossy(&contents))
}

/// The value of one of LLVM's switches, as in `-asan-stack=0`.
pub fn is_off(value: &OsStr) -> bool {
    value == "0" || value == "false"
}

pub fn recover(state: &mut State, set: Sanitizers, on: bool) {
    state.invocation.codegen.sanitizers.recover.set(set, on);
    state.no_recovery.set(set, !on);
}

pub fn trap(state: &mut State, set: Sanitizers, on: bool) {
    state.invocation.codegen.sanitizers.trap.set(set & (Sanitizers::LANGUAGE_CHECKS | Sanitizers::OBJECT_BOUNDS), on);
}

pub fn finish(state: &mut State) -> Applied {
    for path in std::mem::take(&mut state.ignore_lists) {
        read_list(state, path.as_os_str(), |lists| &mut lists.ignored)
            .map_err(|error| error.within(format_args!("in '-fsanitize-ignorelist={}'", path.display())))?;
    }
    super::fuzzers::finish(state);
    let options = &mut state.invocation.codegen.sanitizers;
    let mut exclusive = options.enabled & Sanitizers::EXCLUSIVE;
    if exclusive.contains(Sanitizers::ADDRESS_AND_MEMORY) {
        exclusive -= Sanitizers::MEMORY;
        if options.shadow_offset.is_some() || options.no_stack_redzones {
            return Err("'-fsanitize=address,memory' needs ASan's usual shadow, and its redzones around locals".into());
        }
    }
    let has_leak_checker = Sanitizers::ADDRESS | Sanitizers::HWADDRESS;
    let clashing = exclusive
        | if exclusive.intersects(has_leak_checker) { Sanitizers::empty() } else { options.enabled & Sanitizers::LEAK };
    if let [first, second, ..] = clashing.iter().collect::<Vec<_>>()[..] {
        return Err(error!(
            "'-fsanitize={}' cannot be used with '-fsanitize={}'",
            first.first_name(),
            second.first_name()
        ));
    }
    let needs_dynamic_linker =
        options.enabled & (has_leak_checker | Sanitizers::MEMORY | Sanitizers::THREAD | Sanitizers::LEAK);
    if !needs_dynamic_linker.is_empty() && state.invocation.link.has_no_dynamic_linker() {
        return Err(error!("'-fsanitize={}' cannot be used with '-static'", needs_dynamic_linker.first_name()));
    }

    let pairs = options.enabled & (Sanitizers::POINTER_COMPARE | Sanitizers::POINTER_SUBTRACT);
    if !pairs.is_empty() && !options.enabled.intersects(Sanitizers::ADDRESS | Sanitizers::KERNEL_ADDRESS) {
        return Err(error!("'-fsanitize={}' needs '-fsanitize=address'", pairs.first_name()));
    }
    let needs_full_runtime = options.enabled
        & ((Sanitizers::EXCLUSIVE | Sanitizers::LEAK | Sanitizers::FUZZER) - Sanitizers::SAFE_STACK)
        | ((options.enabled - options.trap) & Sanitizers::OBJECT_BOUNDS);
    if options.minimal_runtime && !needs_full_runtime.is_empty() {
        return Err(error!(
            "'-fsanitize={}' cannot be used with '-fsanitize-minimal-runtime'",
            needs_full_runtime.first_name()
        ));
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

    if state.counts_every_block && !options.coverage.is_empty() {
        options.coverage |= Coverage::NO_PRUNE;
    }
    if !options.coverage.is_empty() && !options.coverage.intersects(Coverage::FUNC | Coverage::BB) {
        options.coverage |= Coverage::EDGE;
    }
    Ok(())
}
