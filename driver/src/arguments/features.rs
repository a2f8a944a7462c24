//! The `-f` options. Each has its effect, is listed as harmless to ignore, or is refused.

use super::code;
use super::floating_point::Model;
use super::ignored;
use super::invocation::Fuzzer;
use super::profile;
use super::sanitizers::{self, read_list};
use super::state::{Applied, State};
use super::values::{number, text, with_suggestion};
use sancc_options::CodeFlags;
use sancc_options::Liberties;
use sancc_options::{AutomaticInitialization, LtoMode, LtoPhase, RelocationModel, StackProtector, Visibility};
use sancc_options::{FlexibleArrays, FunctionHooks, VectorConversions};
use sancc_support::{Result, error};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

type Switch = (&'static str, fn(&mut State, bool));
type Setting = (&'static str, fn(&mut State, &OsStr) -> Applied);

/// `-fNAME` and `-fno-NAME`.
#[rustfmt::skip]
const SWITCHES: &[Switch] = &[
    ("PIC", |state, on| relocation_model(state, on, RelocationModel::Pic, false)),
    ("PIE", |state, on| relocation_model(state, on, RelocationModel::Pie, false)),
    ("pic", |state, on| relocation_model(state, on, RelocationModel::Pic, true)),
    ("pie", |state, on| relocation_model(state, on, RelocationModel::Pie, true)),
    ("align-functions", |state, _| state.invocation.codegen.function_alignment = 0),
    ("approx-func", |state, on| state.floating_point.allow(Liberties::ACCURACY, on)),
    ("asm", |state, on| state.invocation.frontend.language.gnu_keywords = Some(on)),
    ("associative-math", |state, on| state.floating_point.allow(Liberties::ASSOCIATION, on)),
    ("asynchronous-unwind-tables", |state, on| state.no_asynchronous_unwind_tables = !on),
    ("builtin", |state, on| state.invocation.frontend.language.builtins = on),
    ("caret-diagnostics", |state, on| state.invocation.frontend.diagnostics.style.no_excerpt = !on),
    ("cf-protection", |state, on| control_flow_protection(state, on, on)),
    ("color-diagnostics", |state, on| state.color = Some(on)),
    ("common", |state, on| state.invocation.frontend.language.common_symbols = on),
    ("crash-diagnostics", |state, on| state.invocation.reproducers.is_unwanted = !on),
    ("coverage-mapping", |state, on| state.invocation.codegen.profile.maps_regions = on),
    ("coverage-mcdc", |state, on| state.covers_decisions = on),
    ("data-sections", |state, on| state.invocation.codegen.data_sections = on),
    ("debug-pass-manager", |state, on| state.invocation.codegen.passes.trace = on),
    ("declspec", |state, on| state.declspec = Some(on)),
    ("delete-null-pointer-checks", |state, on| state.invocation.codegen.null_pointer_is_valid = !on),
    ("diagnostics-absolute-paths", |state, on| state.invocation.frontend.diagnostics.style.absolute_paths = on),
    ("diagnostics-color", |state, on| state.color = Some(on)),
    ("diagnostics-fixit-info", |state, on| state.invocation.frontend.diagnostics.style.no_fix = !on),
    ("diagnostics-parseable-fixits", |state, on| state.invocation.frontend.diagnostics.style.parseable_fixes = on),
    ("diagnostics-show-option", |state, on| state.invocation.frontend.diagnostics.style.no_option_name = !on),
    ("digraphs", |state, on| state.invocation.frontend.preprocessor.digraphs = Some(on)),
    ("direct-access-external-data", |state, on| state.invocation.codegen.direct_external_data = Some(on)),
    ("dollars-in-identifiers", |state, on| state.invocation.frontend.preprocessor.dollars = Some(on)),
    ("eliminate-unused-debug-types", |state, on| state.invocation.codegen.debug.keep_unused_types = !on),
    ("exceptions", |state, on| code::set(state, CodeFlags::UNWINDS, on)),
    ("fast-math", |state, on| state.floating_point.set_model(if on { Model::Fast } else { Model::Precise })),
    ("fat-lto-objects", |state, on| state.invocation.codegen.fat_lto_objects = on),
    ("finite-math-only", |state, on| state.floating_point.allow(Liberties::INFINITIES_AND_NANS, on)),
    ("freestanding", |state, on| state.invocation.frontend.language.freestanding = on),
    ("function-sections", |state, on| state.invocation.codegen.function_sections = on),
    ("gnu-keywords", |state, on| state.invocation.frontend.language.gnu_keywords = Some(on)),
    ("gnu89-inline", |state, on| state.gnu89_inline = Some(on)),
    ("honor-infinities", |state, on| state.floating_point.allow(Liberties::INFINITIES, !on)),
    ("honor-nans", |state, on| state.floating_point.allow(Liberties::NANS, !on)),
    ("hosted", |state, on| state.invocation.frontend.language.freestanding = !on),
    ("ident", |state, on| state.invocation.codegen.no_ident = !on),
    ("inline", |state, on| state.invocation.codegen.no_inlining = !on),
    ("inline-functions", |state, on| state.invocation.codegen.inlines_only_declared = !on),
    ("instrument-function-entry-bare", |state, on| function_hooks(state, on, FunctionHooks::BareEntry)),
    ("instrument-functions", |state, on| function_hooks(state, on, FunctionHooks::BeforeInlining)),
    ("instrument-functions-after-inlining", |state, on| function_hooks(state, on, FunctionHooks::AfterInlining)),
    ("lax-vector-conversions", |state, on| {
        let kind = if on { VectorConversions::Integer } else { VectorConversions::None };
        state.invocation.frontend.language.vector_conversions = kind;
    }),
    ("inline-hint-functions", |state, on| state.invocation.codegen.inlines_only_declared = on),
    ("integrated-as", |state, on| state.invocation.external_assembler = !on),
    ("jump-tables", |state, on| code::set(state, CodeFlags::NO_JUMP_TABLES, !on)),
    ("lto", |state, on| state.invocation.codegen.lto = if on { LtoMode::Full } else { LtoMode::None }),
    ("math-errno", |state, on| state.floating_point.set_errno(on)),
    ("ms-extensions", |state, on| state.invocation.frontend.language.microsoft_extensions = on),
    ("omit-frame-pointer", |state, on| state.omit_frame_pointer = Some(on)),
    ("optimize-for-fuzzing", |state, on| state.optimize_for_fuzzing = Some(on)),
    ("optimize-sibling-calls", |state, on| state.invocation.codegen.no_tail_calls = !on),
    ("pack-struct", |state, on| state.invocation.frontend.language.pack_limit = on.into()),
    ("plt", |state, on| state.invocation.codegen.no_plt = !on),
    ("profile-arcs", |state, on| state.invocation.codegen.gcov.counts_arcs = on),
    ("profile-generate", |state, on| profile::generate(state, on, "".as_ref())),
    ("profile-instr-use", |state, on| profile::use_profile(state, on, "".as_ref())),
    ("profile-use", |state, on| profile::use_profile(state, on, "".as_ref())),
    ("profile-instr-generate", |state, on| profile::count_regions(state, on, b"")),
    ("reciprocal-math", |state, on| state.floating_point.allow(Liberties::DIVISION, on)),
    ("record-command-line", |state, on| state.records_command = on),
    ("record-gcc-switches", |state, on| state.records_command = on),
    ("refine-value-range-with-original-var",
        |state, on| state.invocation.codegen.intents.refine_value_range_with_original_variable = on),
    ("rounding-math", |state, on| state.floating_point.rounding = on),
    ("sanitize-address-use-after-scope", |state, on| state.invocation.codegen.sanitizers.no_use_after_scope = !on),
    ("sanitize-address-use-odr-indicator", |state, on| state.invocation.codegen.sanitizers.no_odr_indicators = !on),
    ("sanitize-hwaddress-experimental-aliasing", |state, on| state.invocation.codegen.sanitizers.hwaddress_aliasing = on),
    ("sanitize-link-runtime", |state, on| state.invocation.link.no_sanitizer_runtime = !on),
    ("sanitize-memory-param-retval", |state, on| state.invocation.codegen.sanitizers.allows_unset_arguments = !on),
    ("sanitize-memory-track-origins", |state, on| state.invocation.codegen.sanitizers.track_origins = 2 * u8::from(on)),
    ("sanitize-minimal-runtime", |state, on| state.invocation.codegen.sanitizers.minimal_runtime = on),
    ("sanitize-recover", |state, on| sanitizers::recover(state, sancc_options::Sanitizers::all(), on)),
    ("sanitize-trap", |state, on| sanitizers::trap(state, sancc_options::Sanitizers::all(), on)),
    ("sanitize-undefined-trap-on-error", |state, on| sanitizers::trap(state, sancc_options::Sanitizers::UNDEFINED, on)),
    ("semantic-interposition", |state, on| code::set(state, CodeFlags::INTERPOSABLE, on)),
    ("short-enums", |state, on| state.invocation.frontend.language.short_enums = on),
    ("short-wchar", |state, on| state.invocation.frontend.language.short_wchar = on),
    ("show-column", |state, on| state.invocation.frontend.diagnostics.style.no_column = !on),
    ("show-skipped-includes", |state, on| state.invocation.frontend.preprocessor.traces_skipped_headers = on),
    ("signed-char", |state, on| state.invocation.frontend.language.unsigned_char = !on),
    ("signed-zeros", |state, on| state.floating_point.allow(Liberties::SIGNED_ZEROS, !on)),
    ("simplify-cfg", |state, on| state.invocation.codegen.intents.no_simplify_cfg = !on),
    ("slp-vectorize", |state, on| state.invocation.codegen.loops.vectorizes_stores = Some(on)),
    ("speculative-code-motion", |state, on| state.invocation.codegen.intents.no_speculative_code_motion = !on),
    ("stack-check", |state, on| state.checks_stack = on),
    ("stack-clash-protection", |state, on| state.invocation.codegen.hardening.stack_clash_protection = on),
    ("stack-protector", |state, on| stack_protector(state, on, StackProtector::Basic)),
    ("stack-protector-all", |state, on| stack_protector(state, on, StackProtector::All)),
    ("stack-protector-strong", |state, on| stack_protector(state, on, StackProtector::Strong)),
    ("stack-usage", |state, on| state.invocation.codegen.reports_stack_usage = on),
    ("strict-aliasing", |state, on| state.invocation.frontend.language.strict_aliasing = on),
    ("strict-overflow", |state, on| state.no_strict_overflow = !on),
    ("test-coverage", |state, on| state.invocation.codegen.gcov.writes_notes = on),
    ("time-report", |state, on| state.invocation.timing.reports = on),
    ("time-trace", |state, on| state.invocation.timing.trace = on.then(Default::default)),
    ("trapping-math", |state, on| state.floating_point.exceptions = on),
    ("trapv", |state, on| state.invocation.frontend.language.trapping_arithmetic = on),
    ("tree-slp-vectorize", |state, on| state.invocation.codegen.loops.vectorizes_stores = Some(on)),
    ("tree-vectorize", |state, on| state.invocation.codegen.loops.vectorizes = Some(on)),
    ("trigraphs", |state, on| state.invocation.frontend.preprocessor.trigraphs = Some(on)),
    ("unroll-loops", |state, on| state.invocation.codegen.loops.unrolls = Some(on)),
    ("unsafe-math-optimizations", |state, on| state.floating_point.allow_unsafe_optimizations(on)),
    ("unsigned-char", |state, on| state.invocation.frontend.language.unsigned_char = on),
    ("unwind-tables", |state, on| state.unwind_tables = on),
    ("use-line-directives", |state, on| state.invocation.frontend.preprocessor.line_directives = on),
    ("vectorize", |state, on| state.invocation.codegen.loops.vectorizes = Some(on)),
    ("wrapv", |state, on| state.wrapping_arithmetic = Some(on)),
    ("zero-initialized-in-bss", |state, on| state.invocation.codegen.layout.has_no_bss = !on),
];

/// `-fNAME=VALUE`.
#[rustfmt::skip]
const SETTINGS: &[Setting] = &[
    ("align-functions=", |state, size| alignment(size).map(|size| state.invocation.codegen.function_alignment = size)),
    ("align-loops=", code::align_loops),
    ("cf-protection=", |state, value| {
        let choices = [("full", (true, true)), ("branch", (true, false)), ("return", (false, true)), ("none", (false, false))];
        choose(value, &choices).map(|(branches, returns)| control_flow_protection(state, branches, returns))
    }),
    ("crash-diagnostics-dir=", |state, path| {
        state.invocation.reproducers.folder = Some(path.into());
        Ok(())
    }),
    ("coverage-compilation-dir=", profile::compilation_directory),
    ("coverage-prefix-map=", |state, value| prefix_map(state, value, &[Paths::Coverage])),
    ("debug-compilation-dir=", compilation_directory),
    ("debug-default-version=", |state, value| {
        let version = choose(value, &[("2", 2), ("3", 3), ("4", 4), ("5", 5)]);
        version.map(|version| state.default_dwarf_version = Some(version))
    }),
    ("debug-prefix-map=", |state, value| prefix_map(state, value, &[Paths::Debug])),
    ("depfile-entry=", |state, path| {
        state.invocation.dependencies.lists.push(path.into());
        Ok(())
    }),
    ("diagnostics-color=", |state, value| {
        choose(value, &[("always", Some(true)), ("never", Some(false)), ("auto", None)]).map(|color| state.color = color)
    }),
    ("diagnostics-format=", |state, value| {
        let is_sarif = choose(value, &[("clang", false), ("text", false), ("sarif", true), ("SARIF", true)]);
        is_sarif.map(|is_sarif| state.invocation.frontend.diagnostics.sarif = is_sarif)
    }),
    ("error-limit=", error_limit),
    ("file-compilation-dir=",
        |state, path| compilation_directory(state, path).and(profile::compilation_directory(state, path))),
    ("excess-precision=", |state, value| {
        let is_off = choose(value, &[("standard", false), ("fast", false), ("16", true)]);
        is_off.map(|is_off| state.invocation.frontend.language.no_excess_precision = is_off)
    }),
    ("file-prefix-map=", |state, value| prefix_map(state, value, &[Paths::Debug, Paths::Macros, Paths::Coverage])),
    ("fp-contract=", |state, value| {
        let choices = ["off", "on", "fast", "fast-honor-pragmas"].map(|name| (name, Liberties::of_contraction(name.as_bytes())));
        choose(value, &choices).map(|allowed| state.floating_point.set_contraction(allowed.unwrap_or_default()))
    }),
    ("fp-exception-behavior=", |state, value| {
        let are_kept = choose(value, &[("ignore", false), ("maytrap", true), ("strict", true)]);
        are_kept.map(|are_kept| state.floating_point.exceptions = are_kept)
    }),
    ("fp-model=", |state, value| {
        let model = choose(value, &[("fast", Model::Fast), ("precise", Model::Precise), ("strict", Model::Strict)]);
        model.map(|model| state.floating_point.set_model(model))
    }),
    ("lax-vector-conversions=", |state, value| {
        let choices = [("none", VectorConversions::None), ("integer", VectorConversions::Integer), ("all", VectorConversions::All)];
        choose(value, &choices).map(|kind| state.invocation.frontend.language.vector_conversions = kind)
    }),
    ("fuzzer=", |state, value| {
        let choices = [("libfuzzer", Fuzzer::Llvm), ("afl", Fuzzer::Afl), ("honggfuzz", Fuzzer::Honggfuzz)];
        choose(value, &choices).map(|fuzzer| state.fuzzer = Some(fuzzer))
    }),
    ("fuzzer-dictionary=", |state, path| {
        state.invocation.dictionary = Some(Some(path).filter(|path| !path.is_empty()).ok_or("expected a file")?.into());
        Ok(())
    }),
    ("gnuc-version=", gnu_version),
    ("lto=", |state, value| {
        let choices = [("thin", LtoMode::Thin), ("full", LtoMode::Full), ("auto", LtoMode::Full), ("jobserver", LtoMode::Full)];
        choose(value, &choices).map(|mode| state.invocation.codegen.lto = mode)
    }),
    ("lto-jobs=", |state, count| jobs(state, count)),
    ("macro-prefix-map=", |state, value| prefix_map(state, value, &[Paths::Macros])),
    ("max-errors=", error_limit),
    ("no-builtin-",
        |state, name| text(name).map(|name| state.invocation.frontend.language.disabled_builtins.push(name.into()))),
    ("no-sanitize=", sanitizers::disable),
    ("no-sanitize-coverage=", |state, list| sanitizers::coverage(list).map(|set| sanitizers::cover(state, set, false))),
    ("no-sanitize-recover=", |state, list| sanitizers::list(list).map(|set| sanitizers::recover(state, set, false))),
    ("no-sanitize-trap=", |state, list| sanitizers::list(list).map(|set| sanitizers::trap(state, set, false))),
    ("pack-struct=", |state, value| {
        let limit = Some(number::<u32>(text(value)?)?).filter(|&limit| limit.count_ones() <= 1);
        state.pack_limit = Some(limit.ok_or("the alignment must be a power of 2")?);
        Ok(())
    }),
    ("patchable-function-entry=", code::leave_room_for_patches),
    ("sanitize=", sanitizers::enable),
    ("sanitize-address-use-after-return=", |state, value| {
        let is_off = choose(value, &[("never", true), ("runtime", false)]);
        is_off.map(|is_off| state.invocation.codegen.sanitizers.no_use_after_return = is_off)
    }),
    ("sanitize-blacklist=", sanitizers::add_ignore_list),
    ("profile-instr-generate=", |state, file| {
        profile::count_regions(state, true, file.as_bytes());
        Ok(())
    }),
    ("profile-generate=", |state, folder| {
        profile::generate(state, true, folder);
        Ok(())
    }),
    ("profile-instr-use=", use_profile),
    ("profile-use=", use_profile),
    ("profile-update=", |state, value| {
        let is_atomic = choose(value, &[("single", false), ("atomic", true), ("prefer-atomic", true)]);
        is_atomic.map(|is_atomic| state.invocation.codegen.profile.is_atomic = is_atomic)
    }),
    ("sanitize-coverage=", |state, list| sanitizers::coverage(list).map(|set| sanitizers::cover(state, set, true))),
    ("sanitize-coverage-allowlist=",
        |state, path| read_list(state, path, |lists| lists.coverage_allowed.get_or_insert_default())),
    ("sanitize-coverage-ignorelist=", |state, path| read_list(state, path, |lists| &mut lists.coverage_ignored)),
    ("sanitize-ignorelist=", sanitizers::add_ignore_list),
    ("sanitize-lto-phase=", |state, value| {
        let choices = [("prelink", LtoPhase::Prelink), ("postlink", LtoPhase::Postlink)];
        choose(value, &choices).map(|phase| state.invocation.codegen.sanitizers.lto_phase = phase)
    }),
    ("sanitize-memory-track-origins=", |state, value| {
        choose(value, &[("0", 0), ("1", 1), ("2", 2)]).map(|level| state.invocation.codegen.sanitizers.track_origins = level)
    }),
    ("sanitize-recover=", |state, list| sanitizers::list(list).map(|set| sanitizers::recover(state, set, true))),
    ("sanitize-runtime=", |state, value| {
        choose(value, &[("gcc", true), ("auto", false)]).map(|is_gcc| state.invocation.link.gcc_sanitizer_runtime = is_gcc)
    }),
    ("sanitize-trap=", |state, list| sanitizers::list(list).map(|set| sanitizers::trap(state, set, true))),
    ("sanitize-undefined-strip-path-components=", |state, count| {
        number(text(count)?).map(|count| state.invocation.codegen.sanitizers.stripped_path_components = count)
    }),
    ("strict-flex-arrays=", |state, value| {
        use FlexibleArrays::{Any, AtMostOneElement, NoElements, NoLength};
        let kind = choose(value, &[("0", Any), ("1", AtMostOneElement), ("2", NoElements), ("3", NoLength)]);
        kind.map(|kind| state.invocation.frontend.language.flexible_arrays = kind)
    }),
    ("thinlto-index=", |state, path| {
        state.invocation.thin_index = Some(path.into());
        Ok(())
    }),
    ("threads=", |state, count| jobs(state, count)),
    ("trapv-handler=",
        |state, name| text(name).map(|name| state.invocation.frontend.language.overflow_handler = Some(name.into()))),
    ("trivial-auto-var-init=", |state, value| {
        use AutomaticInitialization::{Pattern, Uninitialized, Zero};
        let kind = choose(value, &[("zero", Zero), ("pattern", Pattern), ("uninitialized", Uninitialized)]);
        kind.map(|kind| state.invocation.codegen.hardening.automatic_initialization = kind)
    }),
    ("use-ld=", |state, name| {
        let is_path = name.as_bytes().contains(&b'/') || name == "ld";
        let program = [OsStr::new(if is_path { "" } else { "ld." }), name].into_iter().collect();
        state.linker_flavor = (!name.is_empty()).then_some(program);
        Ok(())
    }),
    ("time-trace-granularity=",
        |state, length| number(text(length)?).map(|length| state.invocation.timing.granularity = Some(length))),
    ("time-trace=", |state, path| {
        state.invocation.timing.trace = Some(path.into());
        Ok(())
    }),
    ("tls-model=", |state, value| {
        let models = ["global-dynamic", "local-dynamic", "initial-exec", "local-exec"].map(|name| (name, name));
        choose(value, &models).map(|model| state.invocation.codegen.tls_model = Some(model))
    }),
    ("visibility=", |state, value| {
        use Visibility::{Default, Hidden, Protected};
        let choices = [("default", Default), ("hidden", Hidden), ("internal", Hidden), ("protected", Protected)];
        choose(value, &choices).map(|visibility| state.invocation.codegen.default_visibility = visibility)
    }),
    ("zero-call-used-regs=", code::zero_registers),
];

pub fn apply(state: &mut State, argument: &OsStr) -> Applied {
    let name = argument.to_string_lossy();
    let (base, on) = name.strip_prefix("no-").map_or((&*name, true), |base| (base, false));
    if let Some((_, switch)) = SWITCHES.iter().find(|switch| switch.0 == base) {
        switch(state, on);
        return Ok(());
    }
    if let Some((prefix, setting)) = SETTINGS.iter().find(|setting| name.starts_with(setting.0)) {
        let value = OsStr::from_bytes(&argument.as_bytes()[prefix.len()..]);
        return setting(state, value).map_err(|error| error.within(format_args!("in '-f{name}'")));
    }
    if ignored::accept(state, &format!("-f{name}")) {
        return Ok(());
    }
    let (typed, value) = name.find('=').map_or((&*name, ""), |equals| name.split_at(equals + 1));
    let switches = SWITCHES.iter().map(|switch| format!("{}{}", if on { "" } else { "no-" }, switch.0));
    let known = switches.chain(SETTINGS.iter().map(|setting| setting.0.to_owned()));
    let closest =
        known.map(|known| (strsim::damerau_levenshtein(typed, &known), known)).min().filter(|close| close.0 <= 2);
    Err(with_suggestion(
        format!("unknown or unsupported argument '-f{name}'"),
        closest.map(|(_, known)| format!("-f{known}{value}")),
    ))
}

pub fn switches() -> impl Iterator<Item = String> {
    SWITCHES.iter().map(|switch| format!("-f{}", switch.0))
}

pub fn settings() -> impl Iterator<Item = String> {
    SETTINGS.iter().map(|setting| format!("-f{}", setting.0))
}

/// The flags that have an effect.
pub fn spellings() -> impl Iterator<Item = String> {
    let switches = SWITCHES.iter().flat_map(|switch| [format!("-f{}", switch.0), format!("-fno-{}", switch.0)]);
    switches.chain(settings())
}

fn choose<T: Copy>(value: &OsStr, choices: &[(&str, T)]) -> Result<T> {
    let names = || choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", ");
    choices
        .iter()
        .find(|choice| choice.0 == value)
        .map(|choice| choice.1)
        .ok_or_else(|| error!("the choices are {}", names()))
}

/// Rounded up to a power of two.
fn alignment(size: &OsStr) -> Result<u32> {
    match number(text(size)?)? {
        size @ 0..=65536u32 => Ok(size.next_power_of_two()),
        _ => Err("the most is 65536".into()),
    }
}

fn compilation_directory(state: &mut State, path: &OsStr) -> Applied {
    state.invocation.codegen.debug.compilation_directory = path.as_bytes().into();
    Ok(())
}

fn use_profile(state: &mut State, path: &OsStr) -> Applied {
    profile::use_profile(state, true, path);
    Ok(())
}

fn error_limit(state: &mut State, limit: &OsStr) -> Applied {
    number(text(limit)?).map(|limit| state.invocation.frontend.diagnostics.error_limit = limit)
}

fn gnu_version(state: &mut State, value: &OsStr) -> Applied {
    let mut version = [0; 3];
    for (part, digits) in version.iter_mut().zip(text(value)?.splitn(3, '.')) {
        *part = number(digits)?;
    }
    state.invocation.frontend.preprocessor.gnu_version = Some(version);
    Ok(())
}

fn jobs(state: &mut State, count: &OsStr) -> Applied {
    state.invocation.jobs = Some(number(text(count)?)?).filter(|&count| count > 0);
    Ok(())
}

fn relocation_model(state: &mut State, on: bool, model: RelocationModel, is_small: bool) {
    state.invocation.codegen.is_small_pic = is_small;
    state.relocation_model = Some(if on { model } else { RelocationModel::Static });
}

fn function_hooks(state: &mut State, on: bool, kind: FunctionHooks) {
    state.invocation.codegen.function_hooks = if on { kind } else { FunctionHooks::None };
}

fn stack_protector(state: &mut State, on: bool, kind: StackProtector) {
    state.has_stack_protector_flag = true;
    state.invocation.codegen.hardening.stack_protector = if on { kind } else { StackProtector::None };
}

fn control_flow_protection(state: &mut State, branches: bool, returns: bool) {
    state.invocation.codegen.hardening.branch_protection = branches;
    state.invocation.codegen.hardening.return_protection = returns;
}

#[derive(PartialEq)]
enum Paths {
    Debug,
    Macros,
    Coverage,
}

fn prefix_map(state: &mut State, value: &OsStr, mapped: &[Paths]) -> Applied {
    let bytes = value.as_bytes();
    let equals = bytes.iter().position(|&byte| byte == b'=').ok_or("expected OLD=NEW")?;
    let entry =
        |paths: Paths| mapped.contains(&paths).then(|| (bytes[..equals].to_vec(), bytes[equals + 1..].to_vec()));
    state.invocation.codegen.debug.prefix_map.extend(entry(Paths::Debug));
    state.invocation.codegen.profile.prefix_map.extend(entry(Paths::Coverage));
    state.invocation.frontend.preprocessor.prefix_map.extend(entry(Paths::Macros));
    state.invocation.frontend.language.prefix_map.extend(entry(Paths::Macros));
    Ok(())
}
