//! One mistake gives one error: real files with a token deleted or put in.

use regex_lite::Regex;
use sancc_tests::programs::PROGRAMS;
use sancc_tests::{Checked, Random, Sandbox, sancc, seeds};
use std::ops::Range;

const INSERTED: &str = "( ) [ ] { } ; , : ? = * + . -> x 1 int if else return struct";

/// Those outside comments and directives.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let passed_over = r"(?s:/\*.*?\*/)|//.*|(?m:^[ \t]*#(?:\\\n|(?s:/\*.*?\*/)|.)*)";
    let token = r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S"#;
    let pattern = Regex::new(&format!("{passed_over}|({token})")).unwrap();
    pattern.captures_iter(text).filter_map(|found| Some(found.get(1)?.range())).collect()
}

#[test]
fn nearly_every_slip_of_one_token_gives_one_error() -> Checked {
    let mut files = Vec::new();
    for program in PROGRAMS.iter().filter(|program| ["lua", "zlib", "bzip2"].contains(&program.name)) {
        for path in program.sources() {
            let text = std::fs::read_to_string(&path).unwrap();
            files.push((tokens(&text), text, program.flags(), path));
        }
    }
    files.retain(|file| file.0.len() > 1000);
    let (sandbox, inserted) = (Sandbox::default(), Vec::from_iter(INSERTED.split(' ')));
    let (mut refused, mut noisy) = (0, Vec::new());
    for seed in seeds(300, 3000) {
        let mut random = Random(seed);
        let (tokens, text, flags, path) = &files[random.below(files.len())];
        let (mut token, mut text) = (tokens[random.below(tokens.len())].clone(), text.clone());
        let new = if random.percent(50) { "" } else { random.pick(&inserted) };
        if !new.is_empty() {
            token.end = token.start;
        }
        let (line, old) = (text[..token.start].matches('\n').count(), text[token.clone()].to_owned());
        text.replace_range(token, &format!("{new}{}", if new.is_empty() { "" } else { " " }));
        sandbox.write("a.c", &text);
        let words = ["-fsyntax-only", "-w", "-fno-caret-diagnostics", "a.c"].into_iter();
        let outcome = sandbox.run(sancc(), words.chain(flags.iter().map(String::as_str)));
        let outcome = outcome.require(|outcome| outcome.status <= 1, &format!("seed {seed} is a fault"))?;
        let errors = Vec::from_iter(outcome.stderr.lines().filter(|line| line.contains(" error: ")));
        // The other mistakes are grammatical, as a declaration under another name is.
        if errors.iter().any(|error| error.contains("error: expected ") || error.ends_with("to match")) {
            refused += 1;
            if errors.len() > 1 {
                let (place, changed) = (format!("{}:{}", path.display(), line + 1), text.lines().nth(line).unwrap());
                let shown = errors[..errors.len().min(3)].join("\n");
                noisy.push(format!(
                    "seed {seed}, {place}, '{old}' to '{new}', {} errors\n{changed}\n{shown}",
                    errors.len()
                ));
            }
        }
    }
    let summary = format!("{}\n{} of {refused} mistakes gave several errors", noisy.join("\n"), noisy.len());
    println!("{summary}");
    if refused > 0 && noisy.len() * 100 <= refused * 3 { Ok(()) } else { Err(summary) }
}

#[test]
fn an_error_names_what_is_missing_and_the_bracket_that_is_open() -> Checked {
    let cases = [
        ("int f(int a, int b) {\n  return f(a b);\n}", "a.c:2:13: error: expected ','\n"),
        ("int f(int a) {\n  return (a + 1;\n}", "a.c:2:16: error: expected ')'\na.c:2:10: note: to match this '('\n"),
        ("int a[2;", "a.c:1:8: error: expected ']'\na.c:1:6: note: to match this '['\n"),
        ("int a = 1 + ;", "a.c:1:13: error: expected expression before ';'\n"),
        (
            "void f(int a) {\n  while (a) {\n    a--;\n  a++;\n}\nvoid g(void) {\n  f(1);\n}",
            "a.c:4:3: error: expected '}' before 'a'\na.c:2:13: note: to match this '{'\n",
        ),
        (
            "int f(int a) {\n  while (a)\n    a--;\n  }\n  return a;\n}\nint g(void) {\n  return f(1);\n}",
            "a.c:4:3: error: this '}' has no '{' to match\n",
        ),
        (
            "typedef struct { int a; } , T;\nint a = sizeof((T *)0);",
            "a.c:1:27: error: expected identifier or '(' before ','\n",
        ),
    ];
    cases.into_iter().try_for_each(|(text, expected)| {
        Sandbox::with_files(&[("a.c", text)])
            .expect("fails $CC -fsyntax-only -fno-caret-diagnostics a.c 2>&1", expected)
    })
}
