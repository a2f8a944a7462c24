//! Passing over a system header's unused prototypes loses no error and no suggestion.

use sancc_tests::{Checked, Random, Sandbox, seeds};

const TYPES: &str = "typedef int Count; typedef void Nothing; typedef int Row[2]; typedef int Action(int);
    struct known; union other; int variable; typedef int Gone __attribute__((unavailable));\n";

const PROTOTYPES: [&str; 5] = [
    "extern unsigned long int NAME ( const char * __restrict text , Count count , ... ) ;",
    "extern struct known * NAME ( void ) __attribute__ ( ( __nothrow__ , __leaf__ ) ) ;",
    "__extension__ extern long long NAME ( Row row , Action * action , long double ) ;",
    "extern Nothing NAME ( char * const * text , short count ) __attribute__ ( ( __nonnull__ ( 1 ) ) ) ;",
    "extern Count NAME ( signed char , float count , Nothing * ) __attribute__ ( ( __const__ ) ) ;",
];

const STRAYS: &str = "void|Nothing|Row|Action|Count|Gone|long|short|char|double|unsigned|signed|struct other|union known\
    |*|__restrict|const|...|,|(|)|text|count|variable|unknown|static|extern|0|3|__nonnull__|;";

#[test]
fn a_mistake_is_an_error_whether_or_not_the_function_is_mentioned() -> Checked {
    let (strays, mut errors) = (Vec::from_iter(STRAYS.split('|')), 0);
    for seed in seeds(150, 3000) {
        let mut random = Random(seed);
        let mut words = Vec::from_iter(random.pick(&PROTOTYPES).split(' '));
        let (position, stray) = (random.below(words.len()), random.pick(&strays));
        match random.below(4) {
            0 => _ = words.remove(position),
            1 => words.insert(position, stray),
            _ => words[position] = stray,
        }
        let header = format!("{TYPES}{}\n", words.join(" "));
        let source = "#include <own.h>\nvoid last(void) { int MENTION; }\n";
        let sandbox = Sandbox::with_files(&[("own.h", &header), ("a.c", source)]);
        let [unused, mentioned] = ["other_name", "NAME"].map(|name| {
            let arguments =
                ["-isystem", ".", "-fsyntax-only", "-fno-caret-diagnostics", "a.c", &format!("-DMENTION={name}")];
            let outcome = sandbox.run(sancc_tests::sancc(), arguments);
            (outcome.status, outcome.stderr.replace("other_name", "NAME"))
        });
        assert_eq!(unused, mentioned, "{header}");
        errors += usize::from(unused.0 != 0);
    }
    assert!(errors > 50);
    Ok(())
}

#[test]
fn a_misspelling_is_still_told_the_right_name() -> Checked {
    let source = "#include <unistd.h>\nint main(void) { void *address = getpgrq; return getppig(); }\n";
    let script = "fails $CC -c a.c 2> errors; grep -o \"did you mean '[a-z]*'\" errors";
    Sandbox::with_files(&[("a.c", source)]).expect(script, "did you mean 'getpgrp'\ndid you mean 'getppid'\n")
}
