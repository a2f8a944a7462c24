//! The table of the bytes that the C library's functions touch, against the library, the runtimes and real calls.

use sancc_options::library::ranges::{NAMES, ranges_of};
use sancc_tests::{Checked, Sandbox};

#[test]
fn each_row_has_the_librarys_prototype_and_knows_who_intercepts_it() -> Checked {
    let headers = "dirent fcntl pthread stdio stdlib string strings sys/epoll sys/random sys/resource sys/socket sys/stat sys/time time unistd wchar";
    let includes: String = headers.split(' ').map(|name| format!("#include <{name}.h>\n")).collect();
    // Headers give these as other names' labels, or have them only in later releases.
    let is_declared = |name: &&&str| !name.starts_with("__isoc") && !name.contains("lcpy") && !name.contains("lcat");
    let uses: String = NAMES.iter().filter(is_declared).map(|name| format!("(void *){name}, ")).collect();
    let sandbox =
        Sandbox::with_files(&[("all.c", &format!("#define _GNU_SOURCE\n{includes}void *all[] = {{{uses}}};"))]);
    let declarations = sandbox.shell("clang-19 -w -S -emit-llvm all.c -o - | grep ^declare").succeeded()?.stdout;
    let script =
        "nm $($CC -print-file-name=libclang_rt.asan.a) 2>/dev/null | sed -n 's/.* __interceptor_//p' | sort -u >own
        nm -D $(gcc -print-file-name=libasan.so) | sed -n 's/.* __interceptor_//p' | sort -u | comm -12 - own";
    let intercepted = sandbox.shell(script).succeeded()?.stdout;
    let letter = |word: &str| {
        let types = [
            ("void", 'v'),
            ("i32", 'i'),
            ("i64", 'l'),
            ("ptr", 'p'),
            ("float", 'f'),
            ("double", 'd'),
            ("x86_fp80", 'D'),
        ];
        types.iter().chain(&[("...", '.')]).find(|entry| entry.0 == word).map(|entry| entry.1)
    };
    let mut compared = 0;
    for &name in NAMES {
        let row = ranges_of(name).ok_or(name)?;
        assert!(!row.is_intercepted || intercepted.lines().any(|line| line == name), "{name} is not intercepted");
        if let Some(line) = declarations.lines().find(|line| line.contains(&format!("@{name}("))) {
            assert_eq!(
                line.split([' ', ',', '(', ')']).filter_map(letter).collect::<String>(),
                row.prototype,
                "{name}"
            );
            compared += 1;
        }
    }
    assert!(compared + 20 > NAMES.len(), "only {compared} were compared");
    Ok(())
}

/// Each call touches just so many bytes of `p`, which holds a string that fills it unless the call writes.
const CALLS: [(usize, &str); 36] = [
    (3, r#"memccpy(p, "ab:cd", ':', 5)"#),
    (5, r#"memccpy(p, "abcde", ':', 5)"#),
    (4, "memccpy(spare, text(p, 4), 0, 9)"),
    (6, "explicit_bzero(p, 6)"),
    (5, r#"strftime(p, 20, "%Y", &(struct tm){0})"#),
    (3, r#"strcoll(text(p, 3), "aaa")"#),
    (4, "rawmemchr(text(p, 4), 0)"),
    (12, r#"wcscpy(p, L"ab")"#),
    (12, r#"wcpcpy(p, L"ab")"#),
    (20, r#"wcsncpy(p, L"ab", 5)"#),
    (8, r#"wmemcpy(p, L"ab", 2)"#),
    (8, "wmemmove(spare, wide(p, 2), 2)"),
    (12, "wmemset(p, 1, 3)"),
    (8, r#"wmemcmp(wide(p, 2), L"a", 2)"#),
    (8, "wmemchr(wide(p, 2), 0, 9)"),
    (12, r#"wcscmp(wide(p, 3), L"aaa")"#),
    (8, r#"wcsncmp(wide(p, 2), L"aaa", 2)"#),
    (12, "wcschr(wide(p, 3), 'b')"),
    (12, "wcsrchr(wide(p, 3), 'a')"),
    (12, r#"wcsstr(wide(p, 3), L"b")"#),
    (12, r#"wcsspn(wide(p, 3), L"a")"#),
    (16, r#"swprintf(p, 9, L"%d", 123)"#),
    (20, r#"wcsftime(p, 9, L"%Y", &(struct tm){0})"#),
    (8, r#"strtod("1", p)"#),
    (4, r#"fgets_unlocked(p, 9, fmemopen("ab\ncd", 5, "r"))"#),
    (4, r#"fread_unlocked(p, 2, 9, fmemopen("abcd", 4, "r"))"#),
    (6, "fwrite_unlocked(text(p, 6), 2, 3, stdout)"),
    (5, r#"dprintf(1, "%d%s", 1, text(p, 5))"#),
    (3, "getenv(text(p, 3))"),
    (3, "open(text(p, 3), O_RDONLY)"),
    (8, "pipe(p)"),
    (7, "getentropy(p, 7)"),
    // The last four take a pointer to a struct, which has no member's bounds.
    (144, "fstat(1, p)"),
    (16, "gettimeofday(p, 0)"),
    (16, "getrlimit(RLIMIT_CORE, p)"),
    (40, "pthread_mutex_init(p, 0)"),
];

const CALLER: &str = r#"#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include <wchar.h>
static wchar_t spare[20];
static volatile long kept;
#define UNCHECKED __attribute__((no_sanitize("address"), noinline)) static void
UNCHECKED write_text(volatile char *to, int size) { for (int i = 0; i < size; i++) to[i] = i + 1 < size ? 'a' : 0; }
UNCHECKED write_wide(volatile wchar_t *to, int size) { for (int i = 0; i < size; i++) to[i] = i + 1 < size ? 'a' : 0; }
#define text(to, size) (write_text(to, size), to)
#define wide(to, size) (write_wide(to, size), to)
"#;

#[test]
fn a_call_that_just_fits_is_silent_and_one_byte_less_is_reported() -> Checked {
    let case = |(number, (size, call)): (usize, (usize, &str))| {
        let call = if call.starts_with("explicit") { call.to_owned() } else { format!("kept = (long){call}") };
        format!("case {number}: {{ PLACE({size}); {call}; break; }}\n")
    };
    let cases: String = CALLS.into_iter().enumerate().map(case).collect();
    let source = format!(
        "{CALLER}int main(int argc, char **argv) {{ switch (atoi(argv[1])) {{\n#line 100\n{cases}}} _exit(0); }}"
    );
    let sandbox = Sandbox::with_files(&[("calls.c", &source)]);
    for (flags, place) in [
        ("-O2 -D_FORTIFY_SOURCE=2 -fsanitize=address", "void *p = malloc(size - LESS)"),
        ("-O0 -fsanitize=thorough -fsanitize-runtime=gcc", "void *p = malloc(size - LESS)"),
        (
            "-O1 -fsanitize=object-bounds",
            "struct { _Alignas(8) char own[size - LESS], next[9]; } both; void *p = both.own",
        ),
    ] {
        let last = CALLS.len() - if place.contains("malloc") { 1 } else { 5 };
        let script = format!(
            r##"for less in 0 1; do $CC -w -g -no-pie -verify-each {flags} '-DPLACE(size)={place}' -DLESS=$less calls.c -o less$less; done
            export {{A,UB}}SAN_OPTIONS=symbolize=0
            for number in $(seq 0 {last}); do
                ./less0 $number 2>&1 >/dev/null; if ./less1 $number >/dev/null 2>errors; then echo 0; fi
                awk '$1 == "#0" && !seen++ {{ print $2 }}' errors
            done >places; addr2line -s -i -e less1 <places | sed -n 's/ .*//; s/calls.c://p'"##
        );
        sandbox.expect(&script, &(100..=100 + last).map(|line| format!("{line}\n")).collect::<String>())?;
    }
    Ok(())
}
