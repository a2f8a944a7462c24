//! Each target's types, macros and calling convention, beside clang's.

use sancc_tests::{Checked, Sandbox};

const TARGETS: &str = "x86_64-linux-gnu bpfel";

#[test]
fn the_macros_that_tell_targets_apart_are_those_of_clang() -> Checked {
    // What sancc lacks on every target, it does not announce.
    let script = "differences() {
            for target in x86_64-linux-gnu bpfel; do $1 --target=$target -dM -E -xc /dev/null; done |
                sed 's/ *$//' | sort | uniq -u | grep -vE '__(seg_|MMX|BITINT_MAX|BPF_FEATURE_ADDR)'
        }
        differences $CC > ours; differences clang-19 > theirs; diff ours theirs; grep -c __LDBL_MANT_DIG__ ours";
    Sandbox::default().expect(script, "2\n")
}

#[test]
fn types_have_the_layouts_of_clang() -> Checked {
    let types = [
        "long double",
        "_Complex long double",
        "__int128",
        "va_list",
        "max_align_t",
        "wchar_t",
        "struct { char c; long double d; }",
        "struct __attribute__((aligned)) { char c; }",
        "_Atomic struct { int a, b; }",
        "_Atomic struct { long a, b; }",
        "_Atomic _Complex double",
    ];
    let others = [
        "_Generic(1.0 + 1.0L, long double: 1, double: 2)",
        "_Generic(1.0L + 1.0, long double: 1, double: 2)",
        "1.0L + 0x1p-60L == 1.0L",
        "(__WINT_TYPE__)-1 < 0",
        "_Generic((va_list *)0, void **: 1, default: 2)",
    ];
    let facts = types.iter().flat_map(|ty| [format!("sizeof({ty})"), format!("_Alignof({ty})")]);
    let facts = facts.chain(others.map(String::from)).enumerate();
    let text: String = facts.map(|(number, fact)| format!("long fact{number} = 100 + ({fact});\n")).collect();
    let sandbox = Sandbox::with_files(&[("a.c", &format!("#include <stdarg.h>\n#include <stddef.h>\n{text}"))]);
    sandbox.write("b.c", "char large[64] = {1};");
    let script = format!(
        "facts() {{
            $1 --target=$target -S -emit-llvm a.c -o - | llc-19 | grep -oP '^fact.*:|quad\\s+\\d+'
            $1 --target=$target -S -emit-llvm b.c -o - | grep -o 'align [0-9]*'
        }}
        for target in {TARGETS}; do facts $CC > ours; facts clang-19 > theirs; diff ours theirs; grep -c quad ours; done"
    );
    sandbox.expect(&script, "27\n27\n")
}

#[test]
fn bpf_calls_are_those_of_clang() -> Checked {
    let text = "struct none {}; struct three { char c[3]; }; struct mixed { int a; float b; };
        struct twelve { int a[3]; }; struct pair { double a, b; }; struct large { long a[3]; };
        void small(struct none, struct three, struct mixed, _Complex float, signed char, unsigned short, long double);
        void wide(struct twelve, struct pair, _Complex double, struct large);
        struct none nothing(void); struct three some(void); _Complex float complex(void); signed char narrow(void);
        void *all[] = {small, wide, nothing, some, complex, narrow};
        double pass(_Complex double z) { wide((struct twelve){}, (struct pair){}, z, (struct large){}); return __imag__ z; }";
    // The same registers hold an `i24` as an `i32`, and an array of two as two arguments.
    let script = r"signatures() {
            $1 --target=bpfel -w -verify-each -S -emit-llvm a.c -o - | opt-19 -S | grep -P '^declare.* @(?!llvm)' |
                sed -E 's/ (dso_local|noundef|dead_on_unwind|writable|#[0-9]+)//g; s/(sret|byval)\([^)]*\)/\1/
                        s/i24/i32/; s/\[2 x i64\]/i64, i64/g' | sort
        }
        clang() { clang-19 ${@/-verify-each}; }
        signatures $CC > ours; signatures clang > theirs; diff ours theirs; wc -l < ours";
    Sandbox::with_files(&[("a.c", text)]).expect(script, "6\n")
}

#[test]
fn a_bpf_list_of_arguments_is_a_pointer() -> Checked {
    let text = "#include <stdarg.h>
        long sum(va_list list) {
            va_list copy; va_copy(copy, list);
            long first = va_arg(copy, int), second = va_arg(copy, long), again = va_arg(list, int);
            va_end(copy); return 100 * first + 10 * second + again;
        }";
    let main = "long sum(void *); int main(void) { return sum((long[]){1, 2}); }";
    // Its IR runs here too, once it no longer names the target.
    let script = "$CC --target=bpfel -verify-each -S -emit-llvm a.c -o - | grep -v ^target > a.ll
        $CC a.ll main.c; ./a.out || echo $?";
    Sandbox::with_files(&[("a.c", text), ("main.c", main)]).expect(script, "121\n")
}

#[test]
fn what_a_target_lacks_is_refused() -> Checked {
    let cases = [
        ("", "__float128 x;", "'__float128' is not supported on the target 'bpfel'"),
        ("", "double x = 1.0q;", "'__float128' is not supported"),
        ("", "typedef float x __attribute__((mode(XF)));", "machine mode 'XF'"),
        ("", "_Thread_local int x;", "thread-local storage is not supported"),
        ("", "int f(void) { return __builtin_va_arg((void *)0, int); }", "expected an object of type 'va_list'"),
        ("", "long f(void) { return __builtin_ia32_readeflags_u64(); }", "__builtin_ia32_readeflags_u64"),
        ("", "long f(void) { return __builtin_ia32_rdtsc(); }", "__builtin_ia32_rdtsc"),
        ("", "#if !__has_builtin(__builtin_cpu_is) && __has_builtin(__builtin_trap)\n#error absent\n#endif", "absent"),
        ("-mpopcnt", "", "the target 'bpfel' has no 'popcnt'"),
        ("-fsanitize=address", "", "'-fsanitize=address' is not supported on the target 'bpfel'"),
    ];
    cases.into_iter().try_for_each(|(flags, text, message)| {
        let sandbox = Sandbox::with_files(&[("a.c", text)]);
        sandbox.shell(&format!("$CC --target=bpfel {flags} -S -emit-llvm a.c")).refused(message).map(drop)
    })
}
