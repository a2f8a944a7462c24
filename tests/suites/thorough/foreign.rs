//! Code that is not instrumented writes to the program's memory, in each way that it can come by a pointer.

use sancc_tests::{Checked, Random, Sandbox, seeds};

const LIBRARY: &str = include_str!("plain_library.c");

const PRELUDE: &str = r#"#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define DECLARATIONS_ONLY
#include "plain.c"
static jmp_buf back;
static void expect(const unsigned char *bytes, long size, int first, int step) {
    for (long i = 0; i < size; i++) if (bytes[i] != (unsigned char)(first + i * step)) abort();
}
static void expect_flags(struct flags flags, const struct flags *same) { if (flags.first != same->first || same->second) abort(); }
// Each leaves unset memory below its caller.
__attribute__((noinline)) static struct flags litter(int depth, int jumps) {
    unsigned char own[3], grown[depth + 40];
    struct flags flags;
    flags.second = own[depth % 3] = grown[depth] = 1;
    if (depth) litter(depth - 1, jumps);
    else if (jumps) longjmp(back, 1);
    return flags;
}
static struct flags littering(void) { return litter(2, 0); }
"#;

fn trial(random: &mut Random) -> String {
    // Only a write that is long enough can be told from the pattern, if the pointer went by a global.
    let (writer, least) = random.pick(&[
        ("fill(to, size, first, step);", 1),
        ("fill_at((long)to, size, first, step);", 1),
        ("void (*volatile chosen)(unsigned char *, long, int, int) = fill; chosen(to, size, first, step);", 1),
        ("struct stream stream; stream.next = to; for (int i = 0; i < size; i++) advance(&stream, first + i * step);", 1),
        ("remember(to); fill_remembered(size, first, step);", 1),
        ("remembered = to; fill_remembered(size, first, step);", 2),
    ]);
    let (size, offset) = (least + random.pick(&[0, 0, 1, 3, 7, 30, 256, 300]), random.pick(&[0, 0, 1, 7, 13, 600]));
    let (start, end) = random.pick(&[
        ("unsigned char object[ROOM];", ""),
        ("unsigned char object[ROOM + (first & 1)];", ""),
        ("unsigned char *object = malloc(ROOM);", "free(object);"),
        ("unsigned char *object = realloc(malloc(1), ROOM);", "free(object);"),
        ("static unsigned char object[ROOM]; unsigned char unset[ROOM]; memcpy(object, unset, ROOM);", ""),
    ]);
    let reader = random.pick(&[
        "expect(to, size, first, step);",
        "if (to[size - 1] != (unsigned char)(first + (size - 1) * step)) abort();",
        "unsigned char copy[ROOM + 3]; memcpy(copy + 3, to, size); expect(copy + 3, size, first, step);",
        "memmove(to + 1, to, size); expect(to + 1, size, first, step);",
        "unsigned char copy[ROOM]; for (int i = 0; i < size; i++) copy[i] = to[i]; expect(copy, size, first, step);",
    ]);
    let callback = random.pick(&[
        "",
        "litter(first % 5, 0); call_back(expect, expect_flags, first);",
        "if (!setjmp(back)) litter(first % 5, 1); call_back(expect, expect_flags, first);",
        "if (after_calling(littering).first != 1) abort();",
    ]);
    let (room, step) = (offset + size + 1 + random.pick(&[0, 0, 9, 500]), random.pick(&[0, 1, 37]));
    format!(
        "enum {{ ROOM = {room}, size = {size}, step = {step} }}; {start} unsigned char *to = object + {offset}; {writer} {reader} {callback} {end}"
    )
}

#[test]
fn no_byte_that_plain_code_writes_is_taken_for_unset() -> Checked {
    for seed in seeds(3, 40) {
        let mut random = Random(seed);
        let trials: String = (0..60)
            .map(|number| format!("static void trial{number}(int first) {{ {} }}\n", trial(&mut random)))
            .collect();
        let calls: String = (0..60).map(|number| format!("trial{number}(first); ")).collect();
        let source =
            format!("{PRELUDE}{trials}int main(void) {{ for (int first = 0; first < 256; first++) {{ {calls} }} }}");
        let sandbox = Sandbox::with_files(&[("plain.c", LIBRARY), ("main.c", &source)]);
        let level = ["-O2", "-O0", "-O1 -fsanitize-address-use-after-return=never", "-O3 -fsanitize-runtime=gcc"]
            [seed as usize % 4];
        let script = format!(
            "gcc -O1 -c plain.c; $CC -w -g {level} -verify-each -fsanitize=thorough main.c plain.o; ./a.out 2>&1"
        );
        sandbox.expect(&script, "").map_err(|problem| format!("seed {seed}: {problem}\n{trials}"))?;
    }
    Ok(())
}

#[test]
fn the_systems_own_libraries_draw_no_report() -> Checked {
    let sandbox = Sandbox::with_files(&[("main.c", include_str!("system_libraries.c"))]);
    let script = "for flags in -O0 '-O2 -fsanitize-runtime=gcc'; do
        $CC -g $flags -fsanitize=thorough main.c -lz -lcrypto -lsqlite3; ./a.out 2>&1
        fails ./a.out bug 2>errors; grep -c \"allocation of 'unset'\" errors; done";
    sandbox.expect(script, "done\n1\ndone\n1\n")
}
