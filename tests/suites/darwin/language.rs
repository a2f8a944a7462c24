//! Darwin's C: macros, types, calls, attributes and Apple's headers.

use crate::{expect, refused};
use sancc_tests::{Checked, is_full_run};

#[test]
fn the_macros_that_tell_darwin_apart_are_those_of_clang() -> Checked {
    // sancc has no blocks, and so does not announce them. `__weak` means nothing in C.
    let script = "differences() {
            { $1 -dM -E -xc /dev/null; $1 $flags -dM -E -xc /dev/null; } | sed 's/ *$//' | sort | uniq -u |
                grep -vE '__(BLOCKS__|block|weak)|(FAST|LEAST)64_C_SUFFIX'
        }
        for flags in --target=x86_64-apple-{macos13,macosx10.9.5,macos10.15,darwin19,darwin22} \\
            '--target=x86_64-apple-darwin -mmacosx-version-min=12.3 -arch x86_64' \\
            '--target=x86_64-apple-macos -mmacos-version-min=14 -march=nocona -fno-pic -fno-stack-protector'; do
            differences $CC > ours; differences clang-19 > theirs; diff ours theirs; grep -oP 'OS_X_VERSION_MIN_REQUIRED__ \\K.*' ours
        done | xargs
        MACOSX_DEPLOYMENT_TARGET=12.4 $CC --target=x86_64-apple-darwin20 -dumpmachine; $CC --target=x86_64-apple-darwin -dumpmachine
        cc -mmacos-version-min=12 -c -xc /dev/null 2>&1";
    let overridden =
        "sancc: warning: the target's version, 13.0.0, overrides -mmacos-version-min=12.0.0 [-Woverriding-option]";
    let triples = "x86_64-apple-macosx12.4.0\nx86_64-apple-macosx11.0.0";
    expect(&[], script, &format!("130000 1095 101500 101500 130000 120300 140000\n{triples}\n{overridden}\n"))
}

#[test]
fn types_and_calls_are_those_of_clang() -> Checked {
    let text = r#"#include <stdarg.h>
        #include <stdint.h>
        #include <stdio.h>
        typedef long long narrow __attribute__((vector_size(8)));
        typedef float wide __attribute__((vector_size(32)));
        union mixed { long double real; long whole; };
        union mixed pass(narrow, union mixed, double, ...);
        #ifdef CALLEE
        union mixed pass(narrow first, union mixed second, double third, ...) {
            va_list list; va_start(list, third);
            second.real += first[0] + third + va_arg(list, narrow)[0] + va_arg(list, union mixed).real;
            return second;
        }
        #else
        int main(void) {
            union mixed sum = pass((narrow){1}, (union mixed){20}, 300, (narrow){4000}, (union mixed){50000});
            printf("%.0Lf %zu %zu %d\n", sum.real, _Alignof(wide), sizeof(struct { char c; wide w; }), _Generic(INT64_C(1), int64_t: 1));
        }
        #endif"#;
    let script = "cc -DCALLEE -c a.c -o callee.o; clang a.c callee.o; run a.out; clang -DCALLEE -c a.c -o callee.o; cc a.c callee.o; run a.out
        echo '#include <stdint.h>
            _Static_assert(_Generic(INT64_C(1), int64_t: 1) && _Generic(UINT64_MAX, unsigned long long: 1) && WINT_MIN < 0, \"\");
            _Static_assert(_Alignof(float __attribute__((vector_size(64)))) == 32, \"\");' | cc -ffreestanding -mavx -fsyntax-only -xc -";
    expect(&[("a.c", text)], script, "54321 16 48 1\n54321 16 48 1\n")
}

#[test]
fn apples_headers_compile_without_a_word() -> Checked {
    let usual = "assert.h complex.h copyfile.h ctype.h dirent.h dispatch/dispatch.h dlfcn.h errno.h fenv.h float.h inttypes.h \
        libkern/OSAtomic.h libkern/OSByteOrder.h libproc.h limits.h mach/mach.h mach-o/dyld.h malloc/malloc.h math.h netdb.h \
        os/lock.h pthread.h setjmp.h signal.h simd/simd.h spawn.h stdatomic.h stddef.h stdio.h stdlib.h string.h sys/event.h \
        sys/mount.h sys/stat.h sys/sysctl.h tgmath.h unistd.h wchar.h xpc/xpc.h CommonCrypto/CommonDigest.h TargetConditionals.h";
    let together = "for flags in '-O2 -Wall' '-std=c11 -D_FORTIFY_SOURCE=0 --target=x86_64-apple-macos10.13'; do
        printf '#include <%s>\n' $usual | cc $flags -c -xc - -o a.o 2>&1; done";
    // Those of Objective-C's runtime have blocks.
    let each = "for header in $(cd $SDKROOT/usr/include; find . -name '*.h' -not -path './objc/*'); do
            echo \"#include <$header>\" > a.c; if clang -fsyntax-only -Werror a.c 2> log; then cc -fsyntax-only a.c 2>&1; fi
        done";
    expect(&[], &format!("usual='{usual}'; {together}; {}; test -s a.o", if is_full_run() { each } else { "true" }), "")
}

const AVAILABILITY: &str = r#"#define ON(...) __attribute__((availability(__VA_ARGS__)))
    void old(void) ON(macos, introduced=10.4), newer(void) ON(macos, introduced=13.1) ON(ios, unavailable);
    void fading(void) ON(macosx, introduced=10_5, deprecated=10_14_4, message="use old");
    void lasting(void) ON(macos, introduced=10.5, deprecated=100000), gone(void) ON(macos, obsoleted=13.0);
    void absent(void) ON(macos, unavailable), demanding(void) ON(macos, strict, introduced=14);
    enum { PLAIN, LATE ON(macos, introduced=14) };
    _Pragma("clang attribute push(ON(macos, introduced=14), apply_to = any(record, function, variable, field))")
    void grouped(void); extern int variable;
    _Pragma("clang attribute pop")
    void defined_here(void) __attribute__((weak_import)); void defined_here(void) { old(); lasting(); }
    ON(macos, introduced=14) void itself_new(void) { newer(); }
    void guarded(void) { if (__builtin_available(iOS 17, macOS 14, *)) grouped(); }
    void use(void) {
        newer();
        fading();
        variable = 1;
        if (__builtin_available(macos 13.1, *)) grouped();
        (void)LATE;
    #ifdef WRONG
        gone();
        absent();
        demanding();
    #endif
    }"#;

#[test]
fn availability_has_clangs_effects() -> Checked {
    let script = r"lines() { $1 -DWRONG -fsyntax-only a.c 2> $1.log || grep -oP '^a.c:\K\d+(?=:\d+: (warning|error))|: \K(warning|error)|\[-W.*' $1.log | xargs | sed -E 's/ ([0-9])/\n\1/g' | sort; }
        weak() { $1 -w -c a.c -o $1.o; llvm-nm-19 -m $1.o | grep -oP 'weak external _\K[a-z].*' | xargs; }
        diff <(lines cc) <(lines clang); diff <(weak cc) <(weak clang); weak cc; lines cc | grep -oP '\d+' | xargs
        $CC -DWRONG -Werror -c a.c; nm a.o | matches -c ' w '";
    expect(&[("a.c", AVAILABILITY)], script, "grouped newer variable\n14 15 16 17 18 20 21 22\n0\n")
}

#[test]
fn a_program_asks_the_system_for_its_version() -> Checked {
    let text = r#"int printf(const char *, ...);
        int main(void) {
            printf("%d%d%d%d\n", __builtin_available(macos 12, *), __builtin_available(macos 13.2.1, *),
                   __builtin_available(ios 9, macos 14, *), __builtin_available(ios 99, *));
        }"#;
    let script = "for level in -O0 -O2; do cc -verify-each $level a.c; for system in 0x0d0200 0x0d0201 0x0e0000; do MACOS=$system run a.out; done; done | xargs";
    expect(&[("a.c", text)], script, "1001 1101 1111 1001 1101 1111\n")
}

#[test]
fn each_thread_has_its_own_variables() -> Checked {
    let text = r#"#include <pthread.h>
        #include <stdio.h>
        extern _Thread_local long elsewhere;
        static _Thread_local _Alignas(64) char zeros[100];
        __attribute__((tls_model("local-exec"))) _Thread_local double real = 1.5;
        static double mix(double a, long b, double c) { elsewhere += b; real += a; return a + c + ++zeros[99] + real + elsewhere + b; }
        static void *work(void *unused) { printf("%g %d\n", mix(1, 2, 3), (int)((long)zeros % 64)); return 0; }
        int main(void) { pthread_t thread; work(0); work(0); pthread_create(&thread, 0, work, 0); pthread_join(thread, 0); }"#;
    let script = "cc -dynamiclib b.c -o b.dylib; for flags in '-O0 b.dylib' '-O2 -fno-inline b.c' '-O2 -flto=thin b.c'; do cc a.c $flags; run a.out | xargs; done";
    expect(&[("a.c", text), ("b.c", "_Thread_local long elsewhere = 10;")], script, &"21.5 0 25.5 0 21.5 0\n".repeat(3))
}

#[test]
fn constructors_and_destructors_run_in_the_order_of_linux() -> Checked {
    let entry = |(kind, priority): (&str, &str)| {
        format!(
            "__attribute__(({kind}({priority}))) static void NAME(__LINE__)(void) {{ printf(\"%d \", __LINE__); }}\n"
        )
    };
    let entries =
        ["300", "65535", "200", "300", "65535"].into_iter().flat_map(|it| [("destructor", it), ("constructor", it)]);
    let text = "int printf(const char *, ...);\n#define JOIN(line) f##line\n#define NAME(line) JOIN(line)\n".to_owned()
        + &String::from_iter(entries.map(entry))
        + "int main(void) { printf(\"main \"); }";
    let script = "$CC a.c; ./a.out > linux; for flags in -O0 '-O2 -flto' --target=x86_64-apple-macos11; do cc $flags a.c -dead_strip; run a.out | cmp - linux; done; cat linux";
    expect(&[("a.c", &text)], script, "9 5 11 7 13 main 12 6 10 4 8 ")
}

#[test]
fn hardened_code_runs_and_a_smashed_stack_is_caught() -> Checked {
    let text = "__attribute__((noinline)) void fill(volatile char *bytes, int count) { while (count--) bytes[count] = 1; }
        void (*volatile indirect)(volatile char *, int) = fill; void *buffer[5];
        __attribute__((noinline)) void jump(void) { __builtin_longjmp(buffer, 1); }
        int main(int count, char **words) { char bytes[16]; if (!__builtin_setjmp(buffer)) jump(); indirect(bytes, 16 * count); }";
    let script = "for flags in -O0 '-O2 -mretpoline -fno-plt -fcf-protection -fstack-clash-protection'; do
            cc $flags -S a.c; clang a.s; run a.out; cc $flags a.c; run a.out; (run a.out 2 3 4 2> log || grep -c 'stack smashing' log) 2> /dev/null
        done";
    expect(&[("a.c", text)], script, "1\n1\n")
}

#[test]
fn what_darwin_lacks_is_refused() -> Checked {
    let flags = "-fsanitize=address -fsanitize=undefined -fsanitize=fuzzer-no-link -fsanitize-coverage=trace-pc --coverage -pg \
        -mcmodel=large -fsemantic-interposition -fpatchable-function-entry=2 -mtls-dialect=gnu2 -gz -fno-integrated-as \
        -ffat-lto-objects -gsplit-dwarf -static -r -fvisibility=protected -Wl,--thinlto-index-only";
    let script = format!(
        "for flag in {flags}; do fails cc -gdwarf-5 -c -xc /dev/null $flag 2>&1 | grep -c 'is not supported on'; done | uniq"
    );
    expect(&[], &script, "1\n")?;
    let cases = [
        ("int a; extern int b __attribute__((alias(\"a\")));", "a.c:1:19: error: aliases are not supported on Darwin"),
        ("int f(void) __attribute__((ifunc(\"r\")));", "the 'ifunc' attribute is not supported on Darwin"),
        ("__attribute__((section(\".mine\"))) int a;", "a.c:1:16: error: a Mach-O section is named with its segment"),
        ("__attribute__((section(\"__DATA,__a,odd\"))) int a;", "the section type 'odd' is not supported"),
        ("__attribute__((section(\"__DATA,__bss\"))) int a = 1;", "can hold only zeros"),
        ("__float128 a;", "'__float128' is not supported"),
        ("void *f(void) { return __builtin_thread_pointer(); }", "__builtin_thread_pointer"),
        ("void f(void) __attribute__((availability(macos, introduced=x)));", "expected a platform and its versions"),
    ];
    cases.into_iter().try_for_each(|(text, message)| refused(&[("a.c", text)], "cc -c a.c", message))?;
    refused(&[], "$CC -framework Foundation", "'-framework' is for Darwin")?;
    refused(&[], "cc -arch arm64", "invalid value 'arm64' for '-arch'")?;
    refused(&[], "$CC --target=arm64-apple-macos13", "is not supported")?;
    refused(&[], "cc -mmacos-version-min=13.x", "'13.x' is not a version of macOS")
}
