//! Attributes and library knowledge whose effects take more than one build to see.

use sancc_options::library::{LibraryFunction, Precision, plain_twin};
use sancc_tests::{CLANG, Checked, Sandbox};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cases");

#[test]
fn required_tail_calls_stay_jumps_under_the_sanitizers() -> Checked {
    let sanitizers = ["address", "memory", "thread", "undefined", "safe-stack", "fuzzer-no-link,address"];
    sanitizers.into_iter().zip(["-O0", "-O2"].into_iter().cycle()).try_for_each(|(sanitizer, level)| {
        let flags = format!("{level} -verify-each -fsanitize={sanitizer} -fuse-ld=lld-19");
        Sandbox::default().expect(&format!("$CC {flags} {CASES}/codegen/required_tail_calls.c\n./a.out 2>&1"), "")
    })
}

#[test]
fn a_call_of_an_error_function_is_judged_after_link_time_optimization() -> Checked {
    let sandbox = Sandbox::with_files(&[
        (
            "check.c",
            "__attribute__((error(\"too big\"))) void refused(void);
             void check(int size) { if (size > 9) refused(); }",
        ),
        ("main.c", "void check(int); void refused(void) {} int main(void) { check(SIZE); }"),
    ]);
    sandbox.expect("$CC -O2 -flto -DSIZE=1 main.c check.c", "")?;
    sandbox.shell("$CC -O2 -flto -DSIZE=10 main.c check.c").refused("check.c:2:51: error: call to 'refused'")?;
    sandbox.shell("$CC -S check.c").refused("too big")?;
    sandbox.expect("sed -i s/error/warning/ check.c; $CC -c check.c 2>&1 | grep -c 'warning: call to'", "1\n")?;
    sandbox.shell("$CC -Werror -c check.c").refused("error: call to 'refused' declared with 'warning'").map(drop)
}

/// With `count` at 8 each is correct, and at 9 each overflows. Beside it is the lowest level that sees that.
const OVERFLOWS: [(u8, &str); 9] = [
    (1, "char room[8]; memcpy(room, text, count); use(room);"),
    (1, "char room[8]; strcpy(room, text + sizeof text - count); use(room);"),
    (1, "char room[8]; snprintf(room, count, \"%d\", 1); use(room);"),
    (1, "char *room = malloc(8); memset(room, 0, count); use(room);"),
    (1, "char *room = take(2, 4); strncpy(room, text, count); use(room);"),
    (1, "char room[8]; if (read(0, room, count) < 0) return 1; use(room);"),
    (3, "char *room = malloc(eight); memset(room, 1, count); use(room);"),
    (3, "char room[eight * 2]; memmove(room + eight, text, count); use(room);"),
    (3, "char *room = eight ? take(eight, 1) : calloc(eight, 9); memcpy(room, text, count); use(room);"),
];

#[test]
fn fortified_functions_stop_just_the_overflows_that_their_level_sees() -> Checked {
    let cases: String =
        OVERFLOWS.iter().enumerate().map(|(index, case)| format!("case {index}: {{ {} break; }}\n", case.1)).collect();
    let program = format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>
         __attribute__((noinline)) void use(void *place) {{ __asm__ volatile(\"\" : : \"r\"(place) : \"memory\"); }}
         __attribute__((noinline, alloc_size(1, 2))) void *take(int count, int size) {{ return calloc(count, size); }}
         char text[] = \"a text of some length\";
         int main(int argc, char **argv) {{
             int eight = argc + 5, count = atoi(argv[2]);
             switch (atoi(argv[1])) {{ {cases} }}
         }}"
    );
    let sandbox = Sandbox::with_files(&[("main.c", &program)]);
    for (level, flags) in [(1, "-O1"), (2, "-Os"), (3, "-O2"), (3, "-O2 -flto=thin")] {
        sandbox.expect(&format!("$CC {flags} -verify-each -D_FORTIFY_SOURCE={level} main.c"), "")?;
        for (index, _) in OVERFLOWS.iter().enumerate().filter(|(_, case)| case.0 <= level) {
            sandbox.expect(&format!("./a.out {index} 8"), "")?;
            let stopped = sandbox.shell(&format!("./a.out {index} 9"));
            stopped.require(|it| it.stderr.contains("overflow detected"), &format!("level {level} missed it"))?;
        }
    }
    Ok(())
}

fn c_type(letter: u8, precision: Precision) -> String {
    let real = match precision {
        Precision::Float => "float",
        Precision::Double => "double",
        Precision::LongDouble => "long double",
    };
    let spellings = [
        ("v", "void"),
        ("i", "int"),
        ("u", "unsigned"),
        ("l", "long"),
        ("L", "size_t"),
        ("x", "long long"),
        ("pP", "void *"),
        ("sS", "char *"),
        ("I", "int *"),
        ("V", "va_list"),
        ("T", "T"),
        ("C", "_Complex T"),
        ("t", "T *"),
    ];
    spellings.iter().find(|entry| entry.0.as_bytes().contains(&letter)).unwrap().1.replace('T', real)
}

/// clang converts each argument to what the C library's header asks for, and any change of a value is an error.
#[test]
fn the_library_table_has_the_types_of_the_headers() -> Checked {
    let headers = [
        "alloca", "assert", "err", "error", "complex", "ctype", "malloc", "math", "setjmp", "stdarg", "stdio",
        "stdlib", "string", "strings", "ucontext", "unistd",
    ];
    let mut text: String = headers.iter().map(|header| format!("#include <{header}.h>\n")).collect();
    let is_declared = |name: &String| {
        plain_twin(name).is_none() && !["savectx", "__setjmp", "sigsetjmp", "__vfork"].contains(&&**name)
    };
    for name in LibraryFunction::names().filter(is_declared) {
        let row = LibraryFunction::named(&name).unwrap();
        let parameters: Vec<_> = row
            .parameters()
            .iter()
            .zip(0..)
            .map(|(&letter, index)| format!("{} p{index}", c_type(letter, row.precision)))
            .collect();
        let arguments: Vec<_> = (0..parameters.len()).map(|index| format!("p{index}")).collect();
        let (call, result) = (format!("({name})({})", arguments.join(", ")), c_type(row.result(), row.precision));
        text += &format!(
            "void test_{name}({}) {{ _Static_assert(__builtin_types_compatible_p(__typeof__({call}), {result}), \"\"); {call}; }}\n",
            parameters.join(", ")
        );
    }
    let flags = "-D_GNU_SOURCE -fsyntax-only -Werror -Wconversion -Wdouble-promotion -Wno-format-security -Wno-unused";
    Sandbox::with_files(&[("table.c", &text)]).expect(&format!("{CLANG} {flags} table.c"), "")
}

#[test]
fn the_library_table_says_what_the_runtimes_intercept() -> Checked {
    let sandbox = Sandbox::default();
    let runtimes = [
        format!("$({CLANG} -print-file-name=libclang_rt.asan-x86_64.so)"),
        "$(gcc -print-file-name=libasan.so)".to_owned(),
    ];
    for runtime in runtimes {
        let symbols = sandbox.shell(&format!("nm -D --defined-only {runtime}")).succeeded()?.stdout;
        for name in LibraryFunction::names().filter(|name| plain_twin(name).is_none()) {
            let (row, is_seen) =
                (LibraryFunction::named(&name).unwrap(), symbols.contains(&format!(" __interceptor_{name}\n")));
            if row.is_intercepted != is_seen && (row.is_intercepted || row.touches_memory()) {
                return Err(format!("the table is wrong about {name} in {runtime}"));
            }
        }
    }
    Ok(())
}

/// For each pair of parameter types and each argument, an assertion fails with the second function's result.
#[test]
fn overloads_are_chosen_as_by_clang() -> Checked {
    let parameters = "int,unsigned,long,char,_Bool,float,double,long double,_Complex double,char *,const char *,void *,\
        const void *,int *,...";
    let arguments = "1,0,1u,1L,(char)1,(_Bool)1,1.f,1.,(_Complex float)1,bits.three,(char *)1,(const char *)1,(void *)1,\
        (int *)1,(void *)0,callback";
    let parameters: Vec<&str> = parameters.split(',').collect();
    let mut source = String::from("struct { unsigned three : 3; } bits; void callback(void);\n");
    for (row, first) in parameters.iter().enumerate() {
        for (column, second) in parameters[..row].iter().enumerate() {
            let name = format!("__attribute__((overloadable)) f{row}_{column}");
            source += &format!("char {name}(int, {first}); short {name}(int, {second});\n");
            for argument in arguments.split(',') {
                source += &format!("_Static_assert(sizeof f{row}_{column}(0, {argument}) == 1, \"SECOND\");\n");
            }
        }
    }
    let script = r#"verdicts() { ($1 -fsyntax-only -w -ferror-limit=0 pairs.c 2>&1 || true) |
            sed -nE 's/^pairs.c:([0-9]+):.* error: .*SECOND.*/\1 second/p; s/^pairs.c:([0-9]+):.* error: .*/\1 refused/p' | uniq; }
        verdicts $CC > ours; verdicts clang-19 | diff ours -; cut -d ' ' -f 2 ours | sort -u"#;
    Sandbox::with_files(&[("pairs.c", &source)]).expect(script, "refused\nsecond\n")
}
