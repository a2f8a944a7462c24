//! Excerpts, and fixes in each of their forms.

use regex_lite::Regex;
use sancc_tests::{Checked, Sandbox};
use serde_json::Value;

/// Each line lacks one punctuator.
const BROKEN: &str = "\u{feff}int table[3;
struct point { int x, y; }
int sum(int a int b);
enum color { RED GREEN };
#line 100
int f(int a) {
\tint b = /* \u{4e16}\u{754c} */ a\r
\tb = (a + 1;
\tif (a > b { b++; }
\tb = a ? 1 2;
\tswitch (a) { case 1 b = 2; }
\tfor (b = 0; b < a b++) {}
\treturn f(table[a);
}
";

/// Each is a start and an end, as a line and a column, and the new text.
fn apply(mut edits: Vec<([usize; 4], String)>, offset: impl Fn(&str, usize, usize) -> usize) -> Checked {
    assert_eq!(edits.len(), 11, "{edits:?}");
    edits.sort();
    let mut text = BROKEN.to_owned();
    for ([line, column, end_line, end_column], new) in edits.into_iter().rev() {
        let at = |line: usize, column: usize| {
            let start: usize = BROKEN.split_inclusive('\n').take(line - 1).map(str::len).sum();
            start + offset(&BROKEN[start..], line, column - 1)
        };
        text.replace_range(at(line, column)..at(end_line, end_column), &new);
    }
    Sandbox::with_files(&[("a.c", &text)]).expect("$CC -fsyntax-only a.c 2>&1", "")
}

#[test]
fn the_parseable_fixes_mend_the_file() -> Checked {
    let outcome = Sandbox::with_files(&[("a.c", BROKEN)]).shell("$CC -fsyntax-only -fdiagnostics-parseable-fixits a.c");
    let pattern = Regex::new(r#"(?m)^fix-it:"a\.c":\{(\d+):(\d+)-(\d+):(\d+)\}:"(.*)"$"#).unwrap();
    let edits = pattern.captures_iter(&outcome.stderr);
    let edits = edits.map(|edit| ([1, 2, 3, 4].map(|index| edit[index].parse().unwrap()), edit[5].to_owned()));
    apply(edits.collect(), |_, _, bytes| bytes)
}

#[test]
fn the_fixes_in_sarif_mend_the_file() -> Checked {
    let outcome = Sandbox::with_files(&[("a.c", BROKEN)]).shell("$CC -c -fdiagnostics-format=sarif a.c");
    let document: Value = serde_json::from_str(&outcome.stderr).map_err(|error| error.to_string())?;
    let results = document["runs"][0]["results"].as_array().unwrap().iter();
    let edits = results.filter_map(|result| result.pointer("/fixes/0/artifactChanges/0/replacements/0")).map(|edit| {
        let ends = ["startLine", "startColumn", "endLine", "endColumn"];
        let ends = ends.map(|name| edit["deletedRegion"][name].as_u64().unwrap() as usize);
        (ends, edit["insertedContent"]["text"].as_str().unwrap().to_owned())
    });
    // SARIF does not count a byte order mark.
    apply(edits.collect(), |text, line, count| text.char_indices().nth(count + usize::from(line == 1)).unwrap().0)
}

#[test]
fn a_fix_is_shown_under_the_excerpt() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", "int a\nint b;")]);
    let excerpt = "a.c:1:6: error: expected ';' at end of declaration\n    1 │ int a\n      │      ^\n";
    sandbox.expect("fails $CC -c a.c 2>&1", &format!("{excerpt}  fix │ int a;\n"))?;
    sandbox.expect("fails $CC -c a.c -fno-diagnostics-fixit-info 2>&1", excerpt)
}
