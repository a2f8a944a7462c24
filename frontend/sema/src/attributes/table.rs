//! Every attribute that sancc knows: what is done with it, and how it may be spelt.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// It sets the flag of its name.
    Flag,
    /// It has arguments, or another name.
    Special,
    /// No correct program can tell it from its absence.
    Hint,
    /// It speaks only to clang's analyses of locks and of ownership, and headers use it wherever they see `__clang__`.
    Annotation,
    /// To ignore it would change what the program does.
    Refused,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Spellings: u8 {
        /// `__attribute__((name))`.
        const KEYWORD = 1;
        /// `[[name]]`.
        const STANDARD = 2;
        const GNU = 4;
        const CLANG = 8;
        const SANCC = 16;
    }
}

impl Spellings {
    /// Of `[[vendor::name]]`.
    pub fn of_vendor(vendor: &str) -> Self {
        match vendor {
            "" => Self::STANDARD,
            "gnu" => Self::GNU,
            "clang" | "_Clang" => Self::CLANG,
            "sancc" => Self::SANCC,
            _ => Self::empty(),
        }
    }
}

macro_rules! table {
    ($($treatment:ident $($spelling:ident)+: $($name:literal)+;)*) => {
        /// The name is without underscores around it.
        pub fn look_up(name: &str) -> Option<(Treatment, Spellings)> {
            match name {
                $($($name)|+ => Some((Treatment::$treatment, $(Spellings::$spelling)|+)),)*
                _ => None,
            }
        }

        #[cfg(test)]
        const NAMES: &[&str] = &[$($($name,)+)*];
    };
}

table! {
    Flag KEYWORD GNU: "cold" "common" "const" "flatten" "force_align_arg_pointer" "gnu_inline" "malloc" "may_alias" "ms_struct" "no_instrument_function"
        "hot" "naked" "no_profile_instrument_function"
        "nocommon" "nodebug" "packed" "pure" "retain" "returns_nonnull" "returns_twice" "transparent_union" "unused" "used"
        "warn_unused_result" "weak";
    Flag KEYWORD CLANG: "disable_sanitizer_instrumentation" "disable_tail_calls" "minsize" "musttail" "no_builtin" "optnone"
        "overloadable" "uninitialized";
    Flag KEYWORD GNU CLANG: "always_inline" "no_stack_protector" "noinline";
    Flag KEYWORD STANDARD GNU: "noreturn";
    Flag KEYWORD STANDARD GNU CLANG: "fallthrough";
    Flag KEYWORD GNU CLANG SANCC: "no_simplify_cfg" "no_speculative_code_motion" "optimize_for_fuzzing"
        "refine_value_range_with_original_var";

    Special KEYWORD GNU: "alias" "aligned" "alloc_align" "alloc_size" "assume_aligned" "cleanup" "constructor" "destructor"
        "error" "format" "ifunc" "mode" "no_address_safety_analysis" "no_sanitize_address" "no_sanitize_thread" "nonnull"
        "section" "selectany" "target" "target_clones" "tls_model" "function_return" "patchable_function_entry" "zero_call_used_regs"
        "vector_size" "visibility" "warning" "weakref";
    Special KEYWORD CLANG: "address_space" "availability" "counted_by" "no_sanitize_memory" "pass_dynamic_object_size" "pass_object_size" "unavailable"
        "weak_import";
    Flag KEYWORD CLANG: "preserve_access_index" "preserve_static_offset";
    Special KEYWORD CLANG: "btf_decl_tag" "btf_type_tag";
    Special KEYWORD GNU: "format_arg" "sentinel";
    Special KEYWORD CLANG: "enum_extensibility" "flag_enum";
    Special KEYWORD GNU: "ms_abi" "sysv_abi";
    Special KEYWORD CLANG: "preserve_all" "preserve_most" "preserve_none";
    Special KEYWORD GNU CLANG: "no_sanitize";
    Special KEYWORD: "diagnose_if" "enable_if" "ext_vector_type";
    Special STANDARD: "_Noreturn" "maybe_unused" "nodiscard";
    Special KEYWORD STANDARD GNU: "deprecated";
    Special KEYWORD GNU CLANG SANCC: "disable_passes";

    Hint KEYWORD GNU: "artificial" "cdecl" "fastcall" "leaf" "thiscall"
        "no_split_stack" "nothrow" "regparm" "stdcall" "warn_unused";
    Hint KEYWORD CLANG: "align_value" "analyzer_noreturn" "annotate" "min_vector_width"
        "noduplicate" "noescape" "nomerge";

    Annotation KEYWORD CLANG: "acquire_capability" "acquire_shared_capability" "acquired_after" "acquired_before"
        "assert_capability" "assert_exclusive_lock" "assert_shared_capability" "assert_shared_lock" "capability"
        "exclusive_lock_function" "exclusive_locks_required" "exclusive_trylock_function" "guarded_by" "guarded_var"
        "lock_returned" "lockable" "locks_excluded" "no_thread_safety_analysis" "ownership_holds" "ownership_returns"
        "ownership_takes" "pt_guarded_by" "pt_guarded_var" "release_capability" "release_generic_capability"
        "release_shared_capability" "requires_capability" "requires_shared_capability" "scoped_lockable" "shared_capability"
        "shared_lock_function" "shared_locks_required" "shared_trylock_function" "try_acquire_capability"
        "try_acquire_shared_capability" "unlock_function";

    Refused KEYWORD GNU: "interrupt"  "no_caller_saved_registers"
        "regcall"  "target_version";
    Refused KEYWORD CLANG: "cpu_dispatch" "cpu_specific"  "intel_ocl_bicc" "internal_linkage"
        "matrix_type" "speculative_load_hardening" "swiftasynccall"
        "swiftcall" "vectorcall";
}

/// For `__has_attribute`, and with a vendor and `::` in front for `__has_c_attribute`.
pub(crate) fn is_known(name: &str, target: &sancc_options::TargetRecord) -> bool {
    if let Some(name) = name.strip_prefix("__declspec::") {
        return super::microsoft::declspec_meaning(name).is_some_and(|name| is_known(name, target));
    }
    let (spelling, name) =
        name.split_once("::").map_or((Spellings::KEYWORD, name), |(vendor, name)| (Spellings::of_vendor(vendor), name));
    look_up_for(name, target)
        .is_some_and(|(treatment, spellings)| treatment != Treatment::Refused && spellings.intersects(spelling))
}

pub fn look_up_for(name: &str, target: &sancc_options::TargetRecord) -> Option<(Treatment, Spellings)> {
    look_up(name).filter(|_| target.is_verified || !super::bpf::is_bpf_only(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    fn treated(treatments: &[Treatment]) -> BTreeSet<&'static str> {
        NAMES.iter().copied().filter(|name| treatments.contains(&look_up(name).unwrap().0)).collect()
    }

    #[test]
    fn each_flag_has_a_constant() {
        assert!(treated(&[Treatment::Flag]).iter().all(|name| crate::attributes::flag_named(name).is_some()));
    }

    #[test]
    fn the_manual_lists_the_table() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/attributes.md")).unwrap();
        let listed = |heading: &str| -> BTreeSet<&str> {
            let section = manual.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
            let first_cells = section.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
            first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
        };
        assert_eq!(listed("With an effect"), treated(&[Treatment::Flag, Treatment::Special]));
        assert_eq!(listed("Ignored"), treated(&[Treatment::Hint, Treatment::Annotation]));
        assert_eq!(listed("Refused"), treated(&[Treatment::Refused]));
    }
}
