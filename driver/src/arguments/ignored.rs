//! The flags that change nothing, by reason. A list is one string, which costs no relocation at start-up.
//!
//! `[no-]` stands for both forms. A name that ends in `=` takes any value.

use super::state::State;

pub const GROUPS: &[(&str, &str)] = &[
    (
        "What sancc does anyway",
        "-pipe -emit-pch -canonical-prefixes -no-canonical-prefixes -cpp-precomp -no-cpp-precomp --no-default-config \
        --start-no-unused-arguments --end-no-unused-arguments -ibuiltininc -f[no-]integrated-cc1 -f[no-]temp-file \
        -fintegrated-objemitter -fpch-preprocess -f[no-]pch-validate-input-files-content -frandom-seed= -fautolink \
        -fsigned-bitfields -fextended-identifiers -fgnu-inline-asm -fheinous-gnu-extensions -fuse-init-array \
        -f[no-]double-square-bracket-attributes -finput-charset=UTF-8 -finput-charset=utf-8 -fexec-charset=UTF-8 \
        -fexec-charset=utf-8 -ffp-eval-method=source -fdenormal-fp-math=ieee -fno-signaling-math \
        -fcomplex-arithmetic=full -f[no-]protect-parens \
        -funique-section-names -fdwarf-exceptions -f[no-]dwarf2-cfi-asm -fshow-source-location -fno-finite-loops \
        -fstruct-path-tbaa -f[no-]file-reproducible -fsanitize-thread-atomics \
        -fsanitize-thread-func-entry-exit -fsanitize-thread-memory-access -fsanitize-address-destructor=global \
        -gdwarf32 -ginline-line-tables -mieee-fp -mfancy-math-387 -mlittle-endian -mlong-double-80 -mglibc \
        -mtls-direct-seg-refs -m[no-]stack-arg-probe -mstack-probe-size=4096 -mno-daz-ftz -mno-soft-float -mno-rtd",
    ),
    (
        "Turns off what sancc never does",
        "-fno-blocks -fno-asm-blocks -fno-borland-extensions -fno-ms-compatibility -fno-ms-volatile -fno-fixed-point \
        -fno-pascal-strings -fno-raw-string-literals -fno-modules -fno-implicit-modules -fno-implicit-module-maps \
        -fno-openmp -fno-non-call-exceptions -fno-emulated-tls -fno-split-stack -fno-stack-size-section -fno-jmc \
        -fno-keep-static-consts -fno-keep-persistent-storage-variables -fno-directives-only -fno-rewrite-includes \
        -fno-minimize-whitespace -fno-keep-system-includes -fno-force-dwarf-frame -fno-save-optimization-record \
        -fno-unique-internal-linkage-names -fno-basic-block-address-map -fbasic-block-sections=none \
        -fno-separate-named-sections -fno-xray-instrument -fno-memory-profile -fno-rtlib-add-rpath \
        -fno-debug-info-for-profiling -fno-sanitize-stats -fno-sanitize-cfi-cross-dso -fno-sanitize-stable-abi \
        -fno-sanitize-address-outline-instrumentation -gno-embed-source -gno-pubnames -gno-gnu-pubnames -gno-modules \
        -mno-speculative-load-hardening -mno-lvi-cfi -mno-lvi-hardening -mno-seses -mno-iamcu",
    ),
    (
        "Gives leave that sancc does not take",
        "-f[no-]cx-limited-range \
        -f[no-]cx-fortran-rules -fcomplex-arithmetic=basic -fcomplex-arithmetic=improved \
        -fcomplex-arithmetic=promoted -f[no-]merge-all-constants -ffinite-loops -f[no-]pointer-tbaa -f[no-]addrsig \
        -fstrict-float-cast-overflow \
        -f[no-]fine-grained-bitfield-accesses -fbinutils-version= -f[no-]openmp-simd \
        -f[no-]sanitize-address-globals-dead-stripping -m[no-]skip-rax-setup",
    ),
    (
        "Tunes only speed or size",
        "-fforce-addr \
        -fsched-interblock -f[no-]split-machine-functions -f[no-]global-isel -f[no-]split-lto-unit \
        -f[no-]verify-intermediate-code -f[no-]debug-types-section -f[no-]debug-ranges-base-address \
        -f[no-]eliminate-unused-debug-symbols -f[no-]split-dwarf-inlining -f[no-]var-tracking -malign-functions= \
        -malign-jumps= -malign-loops= -m[no-]inline-all-stringops -m[no-]relax-all -m[no-]outline \
        -mbranches-within-32B-boundaries -mpad-max-prefix-size= -mno-gather -mno-scatter \
        -inline-threshold= -inlinehint-threshold= -unroll-threshold=",
    ),
    (
        "Shapes only messages, comments or names",
        "-fmessage-length= -ftabstop= -fmacro-backtrace-limit= -fcaret-diagnostics-max-lines= -fansi-escape-codes \
        -f[no-]diagnostics-show-line-numbers -fdiagnostics-show-location= \
        -f[no-]diagnostics-show-note-include-stack -fdiagnostics-show-category= -f[no-]spell-checking \
        -fspell-checking-limit= -fcomment-block-commands= -fparse-all-comments -fretain-comments-from-system-headers \
        -f[no-]verbose-asm -f[no-]preserve-as-comments -f[no-]dwarf-directory-asm -f[no-]discard-value-names",
    ),
    (
        "Sets a limit that is fixed in sancc",
        "-fbracket-depth= -fconstexpr-depth= -fconstexpr-steps= -fconstexpr-backtrace-limit=",
    ),
    (
        "Concerns only C++",
        "-stdlib= --stdlib= -nostdinc++ -nostdlib++ -static-libstdc++ -f[no-]rtti -f[no-]rtti-data -f[no-]permissive \
        -f[no-]cxx-exceptions -f[no-]threadsafe-statics -f[no-]use-cxa-atexit -f[no-]access-control -f[no-]check-new \
        -f[no-]sized-deallocation -f[no-]aligned-allocation -f[no-]aligned-new -f[no-]assume-sane-operator-new \
        -f[no-]elide-constructors -f[no-]operator-names -f[no-]char8_t -f[no-]coroutines -f[no-]strict-enums \
        -f[no-]strict-return -f[no-]strict-vtable-pointers -f[no-]c++-static-destructors -f[no-]implicit-templates \
        -f[no-]delayed-template-parsing -f[no-]complete-member-pointers -fno-whole-program-vtables -fno-elide-type \
        -ftemplate-depth= -ftemplate-backtrace-limit= -fdiagnostics-show-template-tree -fshow-overloads= \
        -f[no-]visibility-inlines-hidden -f[no-]pch-instantiate-templates -f[no-]standalone-debug \
        -f[no-]limit-debug-info -f[no-]sanitize-memory-use-after-dtor -f[no-]sanitize-link-c++-runtime \
        -f[no-]sanitize-address-poison-custom-array-cookie -g[no-]simple-template-names -g[no-]template-alias \
        -g[no-]omit-unreferenced-methods -m[no-]constructor-aliases",
    ),
    (FOR_GCC, GCC_FLAGS),
];

const FOR_GCC: &str = "Steers gcc's optimizer, and draws -Wignored-optimization-argument as in clang";

const GCC_FLAGS: &str = "-f[no-]align-jumps -falign-jumps= -f[no-]align-labels -falign-labels= -f[no-]align-loops \
    -f[no-]branch-count-reg -f[no-]caller-saves -f[no-]default-inline -f[no-]defer-pop -f[no-]devirtualize \
    -f[no-]devirtualize-speculatively -f[no-]expensive-optimizations -f[no-]float-store -f[no-]gcse \
    -f[no-]gcse-after-reload -f[no-]gcse-las -f[no-]gcse-sm -f[no-]inline-functions-called-once -f[no-]inline-limit \
    -finline-limit= -f[no-]inline-small-functions -f[no-]ipa-cp -f[no-]ivopts -f[no-]keep-inline-functions \
    -f[no-]merge-constants -f[no-]modulo-sched -f[no-]modulo-sched-allow-regmoves -f[no-]peel-loops \
    -f[no-]prefetch-loop-arrays -f[no-]profile-correction -f[no-]profile-values -f[no-]rename-registers \
    -f[no-]reorder-blocks -f[no-]schedule-insns -f[no-]schedule-insns2 -f[no-]signaling-nans \
    -f[no-]single-precision-constant -f[no-]strength-reduce -f[no-]tracer -f[no-]tree-dce -f[no-]tree-ter \
    -f[no-]tree-vrp -f[no-]unit-at-a-time -f[no-]unroll-all-loops -f[no-]unsafe-loop-optimizations \
    -f[no-]unswitch-loops -f[no-]use-linker-plugin -f[no-]variable-expansion-in-unroller -f[no-]vect-cost-model \
    -f[no-]web -f[no-]whole-program";

fn matches(pattern: &str, flag: &str) -> bool {
    match pattern.split_once("[no-]") {
        Some((start, name)) => {
            flag.strip_prefix(start).is_some_and(|rest| rest.strip_prefix("no-").unwrap_or(rest) == name)
        }
        None if pattern.ends_with('=') => flag.starts_with(pattern),
        None => flag == pattern,
    }
}

/// Whether the flag, which no other table has, is one to ignore.
pub fn accept(state: &mut State, flag: &str) -> bool {
    let group = GROUPS.iter().find(|group| group.1.split(' ').any(|pattern| matches(pattern, flag)));
    if group.is_some_and(|group| group.0 == FOR_GCC) {
        state.invocation.ignored_optimizations.push(flag.to_owned());
    }
    group.is_some()
}
