//! The flags that shape machine code, other than by its instruction set.

use super::state::{Applied, CodeChoices, State};
use super::values::{number, text};
use sancc_options::{
    CodeFlags, CodeGenOptions, CodeModel, CodeOptions, Features, RelocationModel, Zeroing, register_switch,
};
use sancc_support::{Result, error};
use std::ffi::OsStr;

/// For `--help`.
pub const MACHINE_FLAGS: &str = "-mcmodel= -mlarge-data-threshold= -mno-sse -mno-sse2 -mno-80387 -mgeneral-regs-only \
    -mno-implicit-float -mno-red-zone -mstackrealign -mstack-alignment= -mstack-protector-guard= \
    -mstack-protector-guard-reg= -mstack-protector-guard-offset= -mretpoline -mretpoline-external-thunk \
    -mindirect-branch-cs-prefix -mfunction-return= -mharden-sls= -mfentry -mtls-dialect=";

/// Takes what follows `-m`, and says whether that needs no other table.
pub fn apply_machine_flag(state: &mut State, name: &str) -> Result<bool> {
    let (choices, codegen) = (&mut state.code, &mut state.invocation.codegen);
    let code = &mut codegen.code;
    if let Some((flags, on)) = register_switch(name) {
        code.flags.set(flags, on);
        codegen.target.lacks_mmx |= name == "general-regs-only";
        if on && flags.contains(CodeFlags::NO_SSE2) {
            state.instructions.turn_off(Features::of_vectors());
        }
        return Ok(name != "sse4" && Features::named(name).is_none());
    }
    let (base, on) = name.strip_prefix("no-").map_or((name, true), |base| (base, false));
    let invalid = || error!("unsupported value in '-m{name}'");
    match name.split_once('=').unwrap_or((base, "")) {
        ("implicit-float", "") => code.flags.set(CodeFlags::NO_IMPLICIT_VECTORS, !on),
        ("stackrealign", "") => codegen.realigns_stack = on,
        ("retpoline", "") => code.flags.set(CodeFlags::RETPOLINE, on),
        ("retpoline-external-thunk", "") => code.flags.set(CodeFlags::EXTERNAL_THUNKS, on),
        ("indirect-branch-cs-prefix", "") if on => code.flags |= CodeFlags::PREFIXED_THUNK_CALLS,
        ("fentry", "") if on => choices.profiles_before_prologue = true,
        ("cmodel", model) => codegen.layout.model = CodeModel::named(model).ok_or_else(invalid)?,
        ("large-data-threshold", size) => codegen.layout.large_data_threshold = number(size)?,
        ("stack-alignment", size) => match number::<u16>(size)? {
            0 | 16 => code.stack_alignment = None,
            size if size.is_power_of_two() => code.stack_alignment = Some(size),
            _ => return Err(invalid()),
        },
        ("stack-protector-guard", kind @ ("tls" | "global")) => {
            code.flags.set(CodeFlags::GUARD_IN_VARIABLE, kind == "global")
        }
        ("stack-protector-guard-reg", segment @ ("fs" | "gs")) => choices.is_guard_in_gs = Some(segment == "gs"),
        ("stack-protector-guard-offset", offset) => code.guard_offset = Some(number(offset)?),
        ("function-return", kind @ ("keep" | "thunk-extern")) => {
            code.flags.set(CodeFlags::RETURN_THUNK, kind != "keep")
        }
        ("harden-sls", kind @ ("none" | "all" | "return" | "indirect-jmp")) => {
            code.flags.set(CodeFlags::TRAP_AFTER_RETURN, matches!(kind, "all" | "return"));
            code.flags.set(CodeFlags::TRAP_AFTER_JUMP, matches!(kind, "all" | "indirect-jmp"));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

pub fn set(state: &mut State, flags: CodeFlags, on: bool) {
    state.invocation.codegen.code.flags.set(flags, on);
}

pub fn align_loops(state: &mut State, size: &OsStr) -> Applied {
    state.invocation.codegen.code.loop_alignment = match number::<u16>(text(size)?)? {
        0 => None,
        size if size.is_power_of_two() => Some(size),
        _ => return Err("the alignment must be a power of 2".into()),
    };
    Ok(())
}

pub fn zero_registers(state: &mut State, choice: &OsStr) -> Applied {
    let zeroing =
        Zeroing::named(text(choice)?).ok_or("the choices are skip, and used or all with -gpr, -arg or both")?;
    state.invocation.codegen.code.zeroing = zeroing;
    Ok(())
}

pub fn leave_room_for_patches(state: &mut State, counts: &OsStr) -> Applied {
    let (count, before) = text(counts)?.split_once(',').unwrap_or((text(counts)?, "0"));
    let room = CodeOptions::room_for_patches(number(count)?, number(before)?);
    state.invocation.codegen.code.patch_room = room.ok_or("the second number may not exceed the first")?;
    Ok(())
}

/// Follows the choice of features and of the relocation model.
pub fn finish(choices: &CodeChoices, codegen: &mut CodeGenOptions) {
    let flags = &mut codegen.code.flags;
    if choices.profiles {
        *flags |= if choices.profiles_before_prologue { CodeFlags::CALLS_FENTRY } else { CodeFlags::CALLS_MCOUNT };
    }
    if flags.contains(CodeFlags::EXTERNAL_THUNKS) {
        *flags |= CodeFlags::RETPOLINE;
    }
    if flags.contains(CodeFlags::NO_SSE2) {
        codegen.target.features -= Features::of_vectors();
    }
    if codegen.relocation_model != RelocationModel::Pic {
        *flags -= CodeFlags::INTERPOSABLE;
    }
    flags.set(CodeFlags::GUARD_IN_GS, choices.is_guard_in_gs.unwrap_or(codegen.layout.model == CodeModel::Kernel));
    flags.set(CodeFlags::DATA_THROUGH_GOT, codegen.direct_external_data == Some(false));
}
