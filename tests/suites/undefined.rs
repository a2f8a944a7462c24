//! UBSan across files, compilers and runtimes, and the correct programs that it must leave alone.

use sancc_tests::{Checked, Random, Sandbox, is_full_run};

/// A shell function that runs a command, and prints how many reports it draws.
const REPORTS: &str = r#"reports() { ("$@" 2>&1 || true) | awk '/runtime error/ { n++ } END { print n + 0 }'; }"#;

const DECLARATIONS: &str = "#include <stdarg.h>\n#include <stdbool.h>\n#include <stdio.h>
    struct tagged { int a; }; union both { int a; }; enum color { RED }; struct hidden;
    typedef struct { int a; } First, Second; typedef union { int a; } *Early, Late; typedef enum { ONE } Choice;
    typedef float Floats __attribute__((vector_size(16))); typedef char Bytes __attribute__((vector_size(8)));\n";

#[rustfmt::skip]
const OBJECT_TYPES: &[&str] = &[
    "bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "unsigned long",
    "long long", "unsigned long long", "__int128", "unsigned __int128", "float", "double", "long double", "__float128",
    "_Complex float", "_Complex double", "_BitInt(7)", "unsigned _BitInt(70)", "struct tagged", "union both",
    "enum color", "struct hidden *", "First", "Second", "Early", "Late", "Choice", "Floats", "Bytes", "void *",
    "const void *", "FILE *", "va_list *", "size_t",
];

struct Types {
    random: Random,
    /// Whether to make the types that C++ lacks.
    is_only_c: bool,
}

impl Types {
    /// A type that a function can return.
    fn value(&mut self, depth: usize) -> String {
        let ty = match self.random.below(if depth == 0 { 1 } else { 8 }) {
            0..=2 => self.random.pick(OBJECT_TYPES).to_owned(),
            3 | 4 => format!("{} *", self.value(depth - 1)),
            5 => format!("__typeof__({} [{}]) *", self.value(depth - 1), self.random.pick(&["", "2", "2][3"])),
            6 if self.is_only_c && self.random.percent(20) => {
                format!("__typeof__(__typeof__({}) ()) *", self.value(depth - 1))
            }
            6 => format!("__typeof__(__typeof__({}) ({})) *", self.value(depth - 1), self.parameters(depth - 1, 3)),
            _ => format!("{} *__restrict", self.random.pick(OBJECT_TYPES)),
        };
        let may_be_atomic = self.is_only_c && OBJECT_TYPES[..16].contains(&&*ty);
        let atomic = if may_be_atomic && self.random.percent(20) { "_Atomic" } else { "" };
        format!("__typeof__({ty}) {atomic} {}", self.random.pick(&["", "", "", "const", "volatile", "const volatile"]))
    }

    fn parameters(&mut self, depth: usize, most: usize) -> String {
        let count = self.random.below(most + 1);
        let parameter = |_| match self.random.below(12) {
            0 => "va_list".to_owned(),
            1 => format!("{} [4]", self.value(depth)),
            2 if self.is_only_c => {
                format!("__typeof__({}) (*){}", self.value(0), self.random.pick(&["[n]", "[2][n]", "[n][2]"]))
            }
            _ => self.value(depth),
        };
        let list = Vec::from_iter((0..count).map(parameter)).join(", ");
        if count == 0 { "void".into() } else { list + self.random.pick(&["", "", "", ", ..."]) }
    }
}

#[test]
fn function_types_have_clangs_hashes() -> Checked {
    let count = if is_full_run() { 3000 } else { 300 };
    for (is_only_c, other) in [(true, "clang-19"), (false, "clang++-19 -x c++")] {
        let mut types = Types { random: Random(is_only_c.into()), is_only_c };
        let (mut source, mut prints) = (format!("{DECLARATIONS}int n;\n"), String::new());
        for index in 0..count {
            // The long lists need abbreviations of two digits.
            let (result, parameters) = (types.value(2), types.parameters(2, if index % 20 == 0 { 40 } else { 4 }));
            let head = format!("{result} f{index}({parameters})");
            source += &format!("{head}; {head} {{ __builtin_trap(); }}\n");
            prints += &format!("printf(\"f{index} %lx\\n\", ((long *)f{index})[-1]);\n");
        }
        let script = format!(
            "$CC -w -fsanitize=function -fsanitize-trap=all types.c -o ours; {other} -w -fsanitize=function -fsanitize-trap=all types.c -o theirs
            diff <(./ours) <(./theirs); ./ours | grep -c 'c105cafe$'"
        );
        Sandbox::with_files(&[("types.c", &format!("{source}int main(void) {{ {prints} }}"))])
            .expect(&script, &format!("{count}\n"))?;
    }
    Ok(())
}

#[test]
fn callbacks_cross_between_compilers() -> Checked {
    let header = "#ifdef __cplusplus\nextern \"C\" {\n#endif
        typedef struct { int a; } *Other, *Handle; typedef struct { int a; } Event;
        void each(void (*)(Event *, const char **), void (*)(Handle));\n#ifdef __cplusplus\n}\n#endif";
    let sandbox = Sandbox::with_files(&[
        ("each.h", header),
        (
            "each.c",
            "#include \"each.h\"\nvoid each(void (*on)(Event *, const char **), void (*end)(Handle)) { on(0, 0); end(0); }",
        ),
        (
            "main.c",
            "#include \"each.h\"
            typedef struct { int b; } *Own; void unrelated(Own own) {}
            static void on(Event *event, const char **names) {} static void wrong(Event *event, char **names) {}
            static void end(Handle handle) {}
            int main(int argc, char **argv) { each(argc > 1 ? (__typeof__(&on))wrong : on, end); }",
        ),
    ]);
    let script = format!(
        "{REPORTS}; for other in clang-19 'clang++-19 -x c++' $CC; do for split in 'each main' 'main each'; do set -- $split
            $other -w -fsanitize=undefined -c $1.c; $CC -fsanitize=undefined -c $2.c; $CC -fsanitize=undefined each.o main.o
            ./a.out; reports ./a.out; reports ./a.out wrong; done; done | xargs"
    );
    sandbox.expect(&script, "0 1 0 1 0 1 0 1 0 1 0 1\n")
}

#[test]
fn a_wrong_function_type_is_reported_by_every_runtime() -> Checked {
    let source = "static int right(void) { return 0; } static long wrong(void) { return 0; }
        int main(int argc, char **argv) { return (argc > 1 ? (int (*)(void))wrong : right)(); }";
    let script = r#"said() { ./a.out; if ./a.out wrong 2> log; then echo -n 'goes on: '; fi; sed -n 's/.*main.c:2:.* runtime error: \([a-z]* [a-z]*\).*/\1/p' log; }
        for flags in -O0 '-O2 -flto -no-pie -fno-pie' '-fsanitize=address -fno-sanitize-recover=all'; do
            $CC $flags -fsanitize=undefined -fsanitize-runtime=gcc main.c; said
        done
        $CC -fsanitize=undefined -c main.c; gcc -fsanitize=undefined main.o; said
        # As in compiler-rt 16 and before, which has the handler only for C++.
        handler=__ubsan_handle_function_type_mismatch
        objcopy -L $handler -L ${handler}_abort $($CC -print-file-name=libclang_rt.ubsan_standalone.a) older.a
        $CC main.o -Wl,--whole-archive older.a -Wl,--no-whole-archive; said"#;
    Sandbox::with_files(&[("main.c", source)])
        .expect(script, "goes on: call to\ngoes on: call to\ncall to\ngoes on: call to\ngoes on: control flow\n")
}

#[test]
fn a_function_that_returns_against_its_promise_is_reported() -> Checked {
    let sandbox = Sandbox::with_files(&[
        ("main.c", "_Noreturn void fail(void); int main(void) { fail(); }"),
        ("fail.c", "void fail(void) {}"),
        ("own.c", "__attribute__((noinline)) _Noreturn void fail(void) {}"),
    ]);
    let script = format!(
        "{REPORTS}; for flags in -O0 -O2 '-Os -fsanitize=address' '-O2 -flto=thin' '-O2 -flto'; do for file in fail.c own.c; do
            $CC -w $flags -fsanitize=undefined main.c $file; reports ./a.out; done; done | uniq -c | xargs"
    );
    sandbox.expect(&script, "10 1\n")
}

#[test]
fn what_wraps_by_request_is_reported_only_by_name() -> Checked {
    let source = "int main(int argc, char **argv) { int high = 2147483647, low = -high - 1;
        volatile int sink = high + argc; sink = low - argc; sink = high * (argc + 1); sink = -low; sink = high << argc;
        char *volatile far = argv[0] - (-1ul >> argc); if (argc > 1) sink = low / (1 - argc); }";
    let sandbox = Sandbox::with_files(&[("main.c", source)]);
    for (flags, count) in [
        ("-fsanitize=undefined", 6),
        ("-fsanitize=undefined -fwrapv", 0),
        ("-fno-strict-overflow -fsanitize=undefined", 0),
        ("-fwrapv -fsanitize=undefined -fsanitize=signed-integer-overflow", 4),
        ("-fwrapv -fsanitize=signed-integer-overflow -fno-sanitize=all -fsanitize=undefined", 0),
    ] {
        let script = format!("{REPORTS}; for cc in clang-19 $CC; do $cc {flags} main.c; reports ./a.out; done | uniq");
        sandbox.expect(&script, &format!("{count}\n"))?;
    }
    // This one still crashes.
    sandbox.expect(&format!("{REPORTS}; $CC -fwrapv -fsanitize=undefined main.c; reports ./a.out divide"), "1\n")
}

#[test]
fn a_struct_that_ends_in_an_array_may_be_allocated_short() -> Checked {
    let source = "#include <stddef.h>\n#include <stdlib.h>
        struct text { long length; char kind : 3; char bytes[LENGTH]; };
        struct note { long id; struct text text; };
        struct value { long tag; union { char bytes[64]; short number; }; };
        int main(void) {
            struct text *text = malloc(offsetof(struct text, bytes) + 2 - SHORT);
            struct note *note = malloc(offsetof(struct note, text.bytes) + 1);
            struct value *value = malloc(offsetof(struct value, bytes) + 2);
            text->length = text->kind = note->id = note->text.length = note->text.bytes[0] = value->number = 1;
            text->bytes[1] = value->bytes[1] = 0;
        }";
    let script = format!(
        "{REPORTS}; for length in '' 1 256; do for short in 0 1; do
            $CC -O2 -fsanitize=undefined -DLENGTH=$length -DSHORT=$short main.c; reports ./a.out; done; done | xargs"
    );
    Sandbox::with_files(&[("main.c", source)]).expect(&script, "0 1 0 1 0 1\n")
}

#[test]
fn wide_integers_and_halves_are_checked() -> Checked {
    // Each line with a comment has a fault, and no other has.
    let source = "typedef _BitInt(200) wide;
        volatile wide one = 1, most = ~((unsigned _BitInt(200))1 << 199), least = -((wide)1 << 198) * 2, sink;
        volatile unsigned _BitInt(130) natural; volatile int count = 199, small; volatile _Float16 half = 300;
        int main(void) {
            sink = most - one + one, sink = least + most, sink = least / one, sink = one << (count - 1), sink = most * -one;
            sink = -0x1p199 * count / count, natural = -0.5 * count / count, natural = most >> 69, small = one, small = half;
            sink = most + one; // +
            sink = least - one; // -
            sink = most * 2; // *
            sink = -least; // negation
            sink = least / -one; // division
            sink = one << count; // into the sign
            sink = one >> (count + 1); // too far
            sink = 0x1p199 * count / count; // too large
            natural = -1.0 * count; // negative
            small = most; // truncated
            natural = -count; // sign
            small = (char)half; // too large
            small = __builtin_clzg(natural ^ natural); // zero
            half = half / (_Float16)0; // zero
        }";
    let script = "for level in -O0 -O2; do
            $CC -w $level -fsanitize=undefined,implicit-conversion,float-divide-by-zero a.c; ./a.out 2> reports
            diff <(grep -oP '^a.c:\\K\\d+(?=:\\d+: runtime error)' reports) <(grep -n // a.c | cut -d: -f1)
        done";
    Sandbox::with_files(&[("a.c", source)]).expect(script, "")
}
