//! A function's IR attributes, from the source's and from the flags.

use crate::*;
use ir::Attribute as Ir;
use sancc_options::{CodeFlags, CodeOptions, EntityKind, FunctionHooks, OptimizationLevel, StackProtector};

impl Shared<'_, '_> {
    /// The sanitizers that a function or variable is spared, by its attributes or by an ignore list.
    pub fn exemptions_of(&self, global: &Global, kind: EntityKind) -> Sanitizers {
        let (list, own) = (&self.codegen.lists.ignored, global.attributes.rare().no_sanitize);
        if list.is_empty() {
            return own;
        }
        let file = String::from_utf8_lossy(self.context.sources.position(global.location).file);
        own | list.sections_naming(kind, &self.name(global.name)) | list.sections_naming(EntityKind::Source, &file)
    }

    /// The sanitizers that apply to a function.
    pub fn sanitizers_of(&self, global: &Global) -> Sanitizers {
        let mut excluded = self.exemptions_of(global, EntityKind::Function);
        for pair in
            [Sanitizers::ADDRESS | Sanitizers::KERNEL_ADDRESS, Sanitizers::HWADDRESS | Sanitizers::KERNEL_HWADDRESS]
        {
            if excluded.intersects(pair) {
                excluded |= pair;
            }
        }
        // Such a function reads past its objects on purpose.
        if excluded.contains(Sanitizers::ADDRESS) {
            excluded |= Sanitizers::OBJECT_BOUNDS;
        }
        if global.attributes.has(Attribute::DISABLE_SANITIZER_INSTRUMENTATION | Attribute::NAKED) {
            Sanitizers::empty()
        } else {
            self.codegen.sanitizers.enabled - excluded
        }
    }

    /// `alloc_size`, with positions among the IR's parameters.
    fn allocation_size(&self, global: &Global) -> Option<Ir> {
        let (rare, types) = (global.attributes.rare(), &self.unit.types);
        let function =
            types.function(global.ty).filter(|_| !rare.allocation_size.is_empty() && rare.passed_sizes.is_empty())?;
        let position = |&index: &usize| {
            function.parameters.get(index).filter(|&&ty| types.is_integer(ty) && types.size(ty) <= 8)?;
            Some(
                abi::Convention::new(
                    types,
                    function,
                    &function.parameters[..index],
                    None,
                    self.features_of(global).vector_bits(),
                )
                .signature
                .parameters
                .len(),
            )
        };
        let positions: Vec<usize> = rare.allocation_size.iter().map(position).collect::<Option<_>>()?;
        Ir::with_allocation_size(&positions).filter(|_| types.is_pointer(function.result))
    }

    fn code_options(&self, global: &Global) -> CodeOptions {
        let mut code = global.attributes.rare().code.applied_to(self.codegen.code);
        if global.attributes.has(Attribute::NO_INSTRUMENT_FUNCTION | Attribute::NAKED) {
            code.flags -= CodeFlags::CALLS_MCOUNT | CodeFlags::CALLS_FENTRY;
        }
        if global.is_inline_only || global.attributes.has(Attribute::ALWAYS_INLINE) {
            code.flags -= CodeFlags::INTERPOSABLE;
        }
        code
    }

    pub fn function_attributes(&self, global: &Global, is_defined: bool) -> ir::Attributes {
        let has = |attribute: Attribute| global.attributes.has(attribute);
        let gather = |table: &[(bool, Ir)]| {
            table.iter().filter(|entry| entry.0).fold(Ir::empty(), |flags, entry| flags | entry.1)
        };
        let pure = Ir::WRITES_NO_MEMORY | Ir::WILL_RETURN | Ir::NO_FREE;
        let may_be_pure = !has(Attribute::NORETURN)
            && self.unit.types.function(global.ty).is_some_and(|function| {
                // Under the others, a scalar too may travel by reference.
                function.abi == sancc_options::Abi::Usual
                    && value_type(&self.unit.types, function.result).is_some()
                    && function.parameters.iter().all(|&ty| value_type(&self.unit.types, ty).is_some())
            });
        let declared = gather(&[
            (has(Attribute::NORETURN), Ir::NO_RETURN),
            (has(Attribute::RETURNS_TWICE), Ir::RETURNS_TWICE),
            (has(Attribute::COLD), Ir::COLD),
            (has(Attribute::PURE) && may_be_pure, pure),
            (has(Attribute::CONST) && may_be_pure, pure | Ir::READS_NO_MEMORY),
        ]);
        let declared = declared | self.allocation_size(global).unwrap_or_default();
        if !is_defined {
            let code = CodeOptions { flags: self.codegen.code.flags & CodeFlags::UNWINDS, ..CodeOptions::NONE };
            return ir::Attributes { code, ..declared.into() };
        }
        let (codegen, rare, sanitizers) = (self.codegen, global.attributes.rare(), self.sanitizers_of(global));
        let is_always_inlined =
            has(Attribute::ALWAYS_INLINE) && !has(Attribute::NOINLINE | Attribute::OPTNONE | Attribute::NAKED);
        let is_unoptimized = !is_always_inlined && (has(Attribute::OPTNONE) || !codegen.optimization.optimizes());
        let protector = if has(Attribute::NO_STACK_PROTECTOR | Attribute::NAKED) {
            StackProtector::None
        } else {
            codegen.hardening.stack_protector
        };
        let (intents, hooks, code) = (codegen.intents, self.hooks_of(global), self.code_options(global));
        let flags = declared
            | gather(&[
                (is_always_inlined, Ir::ALWAYS_INLINE),
                (is_unoptimized, Ir::OPTIMIZE_NONE | Ir::NO_INLINE),
                (
                    !is_always_inlined && (has(Attribute::NOINLINE | Attribute::NAKED) || codegen.no_inlining),
                    Ir::NO_INLINE,
                ),
                (codegen.inlines_only_declared && !is_always_inlined && !global.is_inline, Ir::NO_INLINE),
                (global.is_inline && !is_unoptimized, Ir::INLINE_HINT),
                (
                    !is_unoptimized
                        && (codegen.optimization.favors_size() || has(Attribute::MINSIZE | Attribute::COLD)),
                    Ir::OPTIMIZE_FOR_SIZE,
                ),
                (
                    !is_unoptimized && (codegen.optimization == OptimizationLevel::Oz || has(Attribute::MINSIZE)),
                    Ir::MINIMIZE_SIZE,
                ),
                (has(Attribute::NAKED), Ir::NAKED),
                (has(Attribute::FLATTEN), Ir::FLATTEN),
                (
                    (has(Attribute::FORCE_ALIGN_ARG_POINTER) || codegen.realigns_stack) && !has(Attribute::NAKED),
                    Ir::REALIGN_STACK,
                ),
                (matches!(global.definition, Definition::Function(body) if body.has_strict_floats), Ir::STRICT_FLOAT),
                (has(Attribute::NO_BUILTIN) || !self.language.builtins || self.language.freestanding, Ir::NO_BUILTINS),
                (sanitizers.intersects(Sanitizers::ADDRESS | Sanitizers::KERNEL_ADDRESS), Ir::SANITIZE_ADDRESS),
                (sanitizers.intersects(Sanitizers::HWADDRESS | Sanitizers::KERNEL_HWADDRESS), Ir::SANITIZE_HWADDRESS),
                (sanitizers.contains(Sanitizers::MEMORY), Ir::SANITIZE_MEMORY),
                (sanitizers.contains(Sanitizers::THREAD), Ir::SANITIZE_THREAD),
                (sanitizers.contains(Sanitizers::LOCAL_BOUNDS), Ir::SANITIZE_BOUNDS),
                (sanitizers.contains(Sanitizers::OBJECT_BOUNDS), Ir::SANITIZE_OBJECT_BOUNDS),
                (sanitizers.contains(Sanitizers::SAFE_STACK), Ir::SAFE_STACK),
                (rare.no_coverage || rare.no_sanitize.contains(Sanitizers::FUZZER), Ir::NO_SANITIZE_COVERAGE),
                (has(Attribute::DISABLE_SANITIZER_INSTRUMENTATION | Attribute::NAKED), Ir::NO_INSTRUMENTATION),
                (intents.optimize_for_fuzzing || has(Attribute::OPTIMIZE_FOR_FUZZING), Ir::OPTIMIZE_FOR_FUZZING),
                (intents.no_simplify_cfg || has(Attribute::NO_SIMPLIFY_CFG), Ir::NO_SIMPLIFY_CFG),
                (
                    intents.no_speculative_code_motion || has(Attribute::NO_SPECULATIVE_CODE_MOTION),
                    Ir::NO_SPECULATIVE_CODE_MOTION,
                ),
                (
                    intents.refine_value_range_with_original_variable
                        || has(Attribute::REFINE_VALUE_RANGE_WITH_ORIGINAL_VAR),
                    Ir::REFINE_VALUE_RANGE_WITH_ORIGINAL_VARIABLE,
                ),
                (codegen.keep_frame_pointer, Ir::FRAME_POINTER),
                (codegen.no_red_zone, Ir::NO_RED_ZONE),
                (codegen.null_pointer_is_valid, Ir::NULL_POINTER_IS_VALID),
                (hooks == FunctionHooks::AfterInlining, Ir::HOOK_AT_ENTRY | Ir::HOOK_AT_EXIT),
                (hooks == FunctionHooks::BareEntry, Ir::BARE_HOOK_AT_ENTRY),
                (codegen.no_plt, Ir::NO_PLT),
                (codegen.tls_descriptors, Ir::TLS_DESCRIPTORS),
                (codegen.no_unwind_tables, Ir::NO_UNWIND_TABLE),
                (codegen.no_tail_calls || has(Attribute::DISABLE_TAIL_CALLS), Ir::NO_TAIL_CALLS),
                (protector == StackProtector::Basic, Ir::STACK_PROTECTOR),
                (protector == StackProtector::Strong, Ir::STACK_PROTECTOR_STRONG),
                (protector == StackProtector::All, Ir::STACK_PROTECTOR_ALL),
                (codegen.hardening.stack_clash_protection, Ir::PROBE_STACK),
            ]);
        let mut disabled_passes: Vec<String> = rare.disabled_passes.iter().map(|&pass| pass.into()).collect();
        let has_hints = matches!(global.definition, Definition::Function(body) if body.has_loop_hints);
        disabled_passes.extend(crate::loop_hints::disabled_loop_passes(codegen, has_hints).map(String::from));
        if codegen.gcov.is_enabled() && global.attributes.has(Attribute::NO_PROFILE_INSTRUMENT_FUNCTION) {
            disabled_passes.push(sancc_options::GcovOptions::PASS.into());
        }
        disabled_passes.sort();
        disabled_passes.dedup();
        // The function sanitizer looks for its bytes just before the entry.
        let has_room_for_prefix = code.patch_room.is_none_or(|room| room[0] == 0);
        ir::Attributes {
            code,
            // The checks and counters that lowering puts in a function are effects, whatever the source promises.
            flags: if sanitizers.intersects(Sanitizers::LANGUAGE_CHECKS)
                || hooks == FunctionHooks::BeforeInlining
                || codegen.profile.counts_regions
            {
                flags - Ir::EFFECTS
            } else {
                flags
            },
            disabled_passes,
            features: self.features_of(global),
            prefix: if sanitizers.contains(Sanitizers::FUNCTION) && has_room_for_prefix {
                self.type_prefix(global)
            } else {
                None
            },
        }
    }
}
