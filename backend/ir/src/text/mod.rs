//! The text form, a subset of LLVM IR. This file holds the spellings that the printer and the parser share.
//!
//! What LLVM has no word for travels as `sancc.*` metadata, which LLVM carries along and ignores.

mod parse;
mod print;
mod unwinding;

pub use parse::{parse_file, parse_module};
pub use print::{print_function, print_module};

use crate::{Attribute, CastOp, Flags, StrictOp};
use sancc_options::{CodeModel, Liberties};

/// Raised when a dump needs a reader that knows more. A reader takes every version up to its own.
const VERSION: i128 = 1;

/// The memory effects, which LLVM spells together, are not here.
const ATTRIBUTE_WORDS: &[(Attribute, &str)] = &[
    (Attribute::ALWAYS_INLINE, "alwaysinline"),
    (Attribute::COLD, "cold"),
    (Attribute::NO_INSTRUMENTATION, "disable_sanitizer_instrumentation"),
    (Attribute::INLINE_HINT, "inlinehint"),
    (Attribute::MINIMIZE_SIZE, "minsize"),
    (Attribute::NAKED, "naked"),
    (Attribute::NO_FREE, "nofree"),
    (Attribute::NO_INLINE, "noinline"),
    (Attribute::NO_RED_ZONE, "noredzone"),
    (Attribute::NO_RETURN, "noreturn"),
    (Attribute::NO_SANITIZE_COVERAGE, "nosanitize_coverage"),
    (Attribute::NULL_POINTER_IS_VALID, "null_pointer_is_valid"),
    (Attribute::OPTIMIZE_FOR_FUZZING, "optforfuzzing"),
    (Attribute::OPTIMIZE_NONE, "optnone"),
    (Attribute::OPTIMIZE_FOR_SIZE, "optsize"),
    (Attribute::RETURNS_TWICE, "returns_twice"),
    (Attribute::SAFE_STACK, "safestack"),
    (Attribute::SANITIZE_ADDRESS, "sanitize_address"),
    (Attribute::SANITIZE_HWADDRESS, "sanitize_hwaddress"),
    (Attribute::SANITIZE_MEMORY, "sanitize_memory"),
    (Attribute::SANITIZE_THREAD, "sanitize_thread"),
    (Attribute::STACK_PROTECTOR, "ssp"),
    (Attribute::STACK_PROTECTOR_ALL, "sspreq"),
    (Attribute::STACK_PROTECTOR_STRONG, "sspstrong"),
    (Attribute::STRICT_FLOAT, "strictfp"),
    (Attribute::WILL_RETURN, "willreturn"),
    (Attribute::SCRUB_STACK, r#""scrub-stack""#),
    (Attribute::SEEN_AT_EXIT, r#""seen-at-exit""#),
    (Attribute::FLATTEN, r#""flatten""#),
    (Attribute::HOOK_AT_ENTRY, r#""instrument-function-entry-inlined"="__cyg_profile_func_enter""#),
    (Attribute::HOOK_AT_EXIT, r#""instrument-function-exit-inlined"="__cyg_profile_func_exit""#),
    (Attribute::BARE_HOOK_AT_ENTRY, r#""instrument-function-entry-inlined"="__cyg_profile_func_enter_bare""#),
    (Attribute::REALIGN_STACK, r#""stackrealign""#),
    (Attribute::NO_TAIL_CALLS, r#""disable-tail-calls"="true""#),
    (Attribute::FRAME_POINTER, r#""frame-pointer"="all""#),
    (Attribute::NO_BUILTINS, r#""no-builtins""#),
    (Attribute::NO_PLT, r#""no-plt""#),
    (Attribute::NO_UNWIND_TABLE, r#""no-unwind-table""#),
    (Attribute::TLS_DESCRIPTORS, r#""tls-dialect"="gnu2""#),
    (Attribute::PROFILED, r#""sancc-profiled""#),
    (Attribute::NO_SIMPLIFY_CFG, r#""no-simplify-cfg""#),
    (Attribute::NO_SPECULATIVE_CODE_MOTION, r#""no-speculative-code-motion""#),
    (Attribute::PROBE_STACK, r#""probe-stack"="inline-asm""#),
    (Attribute::REFINE_VALUE_RANGE_WITH_ORIGINAL_VARIABLE, r#""refine-value-range-with-original-var""#),
    (Attribute::SANITIZE_BOUNDS, r#""sanitize-local-bounds""#),
    (Attribute::SANITIZE_OBJECT_BOUNDS, r#""sanitize-object-bounds""#),
];

const MEMORY_EFFECTS: &[(Attribute, &str)] = &[
    (Attribute::READS_NO_MEMORY.union(Attribute::WRITES_NO_MEMORY), "none"),
    (Attribute::WRITES_NO_MEMORY, "read"),
    (Attribute::READS_NO_MEMORY, "write"),
];

/// The flags that follow an operation's name.
const FLAG_WORDS: &[(Flags, &str)] = &[
    (Flags::NO_UNSIGNED_WRAP, "nuw"),
    (Flags::NO_SIGNED_WRAP, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::IN_BOUNDS, "inbounds"),
    (Flags::VOLATILE, "volatile"),
];

const LIBERTY_WORDS: &[(Liberties, &str)] = &[
    (Liberties::FAST, "fast"),
    (Liberties::ASSOCIATION, "reassoc"),
    (Liberties::NANS, "nnan"),
    (Liberties::INFINITIES, "ninf"),
    (Liberties::SIGNED_ZEROS, "nsz"),
    (Liberties::DIVISION, "arcp"),
    (Liberties::CONTRACTION, "contract"),
    (Liberties::ACCURACY, "afn"),
];

/// The flags that are empty metadata attachments.
const FLAG_ATTACHMENTS: &[(Flags, &str)] = &[
    (Flags::NO_SANITIZE, "nosanitize"),
    (Flags::OBSERVED, "sancc.observed"),
    (Flags::HOT_CALL, "sancc.hot"),
    (Flags::COLD_CALL, "sancc.cold"),
];

/// LLVM's numbers, in the module flag "Code Model".
const CODE_MODELS: [(CodeModel, u8); 4] =
    [(CodeModel::Small, 1), (CodeModel::Kernel, 2), (CodeModel::Medium, 3), (CodeModel::Large, 4)];

const OPERATION_ATTRIBUTE: &str = "sancc-operation";
/// On a call that stands for an intrinsic which LLVM lacks, so that the dump still runs.
const INTRINSIC_ATTRIBUTE: &str = "sancc-intrinsic";

/// The attachment that gives a relocation its type.
const RELOCATED_TYPE: &str = "llvm.preserve.access.index";

const DECLARATION_TAG: &str = "btf_decl_tag";
const TYPE_TAG: &str = "btf_type_tag";

const STRICT_PREFIX: &str = "llvm.experimental.constrained.";

/// The word after `STRICT_PREFIX`, and whether the intrinsic takes a rounding mode.
fn strict_spelling(op: StrictOp) -> (&'static str, bool) {
    match op {
        StrictOp::Binary(op) => (op.keyword(), true),
        StrictOp::Cast(op) => {
            (op.keyword(), !matches!(op, CastOp::FloatExtend | CastOp::FloatToSigned | CastOp::FloatToUnsigned))
        }
        StrictOp::Compare { signals, .. } => (if signals { "fcmps" } else { "fcmp" }, false),
        StrictOp::SquareRoot => ("sqrt", true),
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-')
}

/// LLVM writes a `float` as the `double` of the same value. Hardware conversion would make a signalling NaN quiet.
fn widen_float(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        return u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29;
    }
    f64::from(value).to_bits()
}

fn narrow_float(bits: u64) -> u32 {
    let value = f64::from_bits(bits);
    if value.is_nan() {
        return ((bits >> 63) as u32) << 31 | 0xff << 23 | (bits >> 29) as u32 & 0x7f_ffff;
    }
    (value as f32).to_bits()
}
