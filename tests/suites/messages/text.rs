//! Warnings about text that no case file can hold, or that take several files.

use regex_lite::Regex;
use sancc_tests::{CLANG, Checked, Sandbox, sancc};

const HEADERS: [(&str, &str); 4] = [
    ("packs.h", "#pragma pack(1)"),
    ("once.h", "#pragma once\n#pragma pack(push, 1)\n#pragma pack(pop)"),
    ("next.h", "#include_next <limits.h>"),
    ("other.h", "#ifndef SHAPES_H\n#define NOTHING_LIKE_IT\n#endif"),
];

/// Flags, a file, and the lines and names of its warnings.
const CASES: [(&str, &[u8], &str); 18] = [
    ("", b"int a = \\ \n1;\n/* \\ \n */\n#if 0\n\\ \n\n#endif\n", "1 backslash-newline-escape"),
    ("", b"int a;\0\n/* \0 */\n", "1 null-character"),
    ("", b"char a[] = \"\xe9\", b[] = \"\xc3\xa9\";\n", "1 invalid-source-encoding"),
    ("", b"#include \"packs.h\"\n#include \"once.h\"\n#include \"other.h\"\n", "1 pragma-pack"),
    ("", b"#include \"next.h\"\n", "1 include-next-absolute-path"),
    ("", b"int a; /* *\\\n/\n", "1 comment"),
    ("", b"#line 010\n", "1 "),
    ("-x c-header -pedantic", b"#pragma once\n", ""),
    ("-Wall", b"int a;\n// more \\\nint b;\n", "2 comment"),
    ("-std=c99", b"int a\\\n;\r\nint b??(1];\n/* ??( */\n", "3 trigraphs"),
    ("-std=c89 -pedantic", b"int a; // one\n// two\n", "1 comment"),
    ("-pedantic", b"int a;\nint b;", "2 newline-eof"),
    ("-pedantic", b"int a; /* \xe9 */\n", "1 invalid-utf8"),
    ("-pedantic", b"\n#define A\n", "2 empty-translation-unit"),
    ("-pedantic", b"# 7 \"b.c\"\nint a;\n", "1 gnu-line-marker"),
    ("-pedantic", b"#line 0\nint a;\n", "1 gnu-zero-line-directive"),
    ("-pedantic -I.", b"#include <next.h>\nint a;\n", "1 gnu-include-next"),
    ("-pedantic", b"#import \"once.h\"\nint a;\n", "1 import-preprocessor-directive-pedantic"),
];

#[test]
fn odd_text_draws_the_warnings_that_clang_gives() -> Checked {
    let sandbox = Sandbox::with_files(&HEADERS);
    let pattern = Regex::new(r"(?m)^\S+:(\d+):\d+: warning: .*?(?: \[-W(\S+)\])?$").unwrap();
    for (flags, text, expected) in CASES {
        sandbox.write("a.c", text);
        for compiler in [CLANG, sancc()] {
            let outcome =
                sandbox.run(compiler, flags.split_whitespace().chain(["-fsyntax-only", "a.c"])).succeeded()?;
            let found = pattern.captures_iter(&outcome.stderr);
            let found =
                Vec::from_iter(found.map(|it| format!("{} {}", &it[1], it.get(2).map_or("", |name| name.as_str()))));
            outcome.require(
                |_| found.join(", ") == expected,
                &format!("expected '{expected}' for {}", text.escape_ascii()),
            )?;
        }
    }
    Ok(())
}
