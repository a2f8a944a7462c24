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

const COMPARISON: &str = "int f(unsigned u, int i) {\n\treturn /* \u{4e16}\u{754c} */ u + 1 < i +\n\t\t22;\n}";

#[test]
fn ranges_are_underlined_past_tabs_and_wide_characters_and_over_lines() -> Checked {
    let expected = "    2 │     return /* \u{4e16}\u{754c} */ u + 1 < i +
      │                       ──┬── ^ ───
      │                         ╰────────── unsigned int
    3 │         22;
      │         ─┬
      │          ╰── int
";
    Sandbox::with_files(&[("a.c", COMPARISON)]).expect("$CC -c -Wsign-compare a.c 2>&1 | tail -n +2", expected)
}

#[test]
fn sarif_has_the_ranges() -> Checked {
    let outcome = Sandbox::with_files(&[("a.c", COMPARISON)]).shell("$CC -c -Wextra -fdiagnostics-format=sarif a.c");
    let document: Value = serde_json::from_str(&outcome.stderr).map_err(|error| error.to_string())?;
    let second = document.pointer("/runs/0/results/0/locations/0/annotations/1").map(ToString::to_string);
    let expected = r#"{"endColumn":5,"endLine":3,"message":{"text":"int"},"startColumn":26,"startLine":2}"#;
    assert_eq!(second.as_deref(), Some(expected));
    Ok(())
}

#[test]
fn a_long_line_is_cut_around_the_caret() -> Checked {
    let text =
        format!("int f(unsigned u, int i) {{ return u /* {0} */ + 1 < i /* {0} */ + 2; }}", "\u{e9}".repeat(5000));
    let outcome = Sandbox::with_files(&[("a.c", &text)]).shell("$CC -c -Wsign-compare a.c").succeeded()?;
    let column = |row: usize, sign: char| outcome.stderr.lines().nth(row)?.chars().position(|each| each == sign);
    assert!(column(1, '<').is_some() && column(1, '<') == column(2, '^'), "{}", outcome.stderr);
    assert!(outcome.stderr.lines().all(|line| line.chars().count() < 200), "{}", outcome.stderr);
    Ok(())
}
