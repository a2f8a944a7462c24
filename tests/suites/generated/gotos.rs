//! Tiny functions made of flags and `goto`. Labels stand inside conditionals and loops, so that cycles have several
//! entries, and flags decide branches on only some paths.

use crate::compare::{CHECKSUM, GCC, Program, expand};
use sancc_tests::{Checked, Random};

const FUNCTIONS: usize = 10;

const MAIN: &str = r#"int main(void) {
    for (int f = 0; f < sizeof all / sizeof *all; f++) {
        for (int n = 0; n < 16; n++) {
            fuel = 6, g = n % 3, cells[0] = cells[1] = n & 1;
            int result = all[f](n & 3, n >> 2, &cells[n >> 1 & 1]);
            mix(result + 100 * g + 1000 * fuel + 10000 * cells[0] + 100000 * cells[1]);
        }
        printf("f%d", f), report("");
    }
}"#;

const CONDITIONS: &[&str] =
    &["$v", "$v", "!$v", "$v $o $w", "$v $o $w", "$v $o $w", "mix($n) & 3", "$v $o $w && $v $o $w"];
const VALUES: &[&str] = &["0", "1", "1", "2", "2", "a", "x", "*p", "(y + 1) & 3", "mix($v) & 3", "$v ? $n : $v"];
const PLAIN: &[&str] = &["$t = $e;", "mix($n); $t = $e;", "if ($c) goto $l;", "if ($c) goto $l;", "$f", "$f"];
const NESTING: &[&str] = &[
    "if ($c) { $s }",
    "if ($c) { $s }",
    "if ($c) { $s $s }",
    "$f if (x) { $s }",
    "$f if (x) { $s }",
    "if ($c) { $s } else { $s }",
    "while ($c) { if (fuel-- == 0) return y; $s }",
    "for (i = 0; i < 3; i++) { if (fuel-- == 0) return i; $s }",
    "switch ($v) { case 0: $s case 2: $s break; default: $s }",
];

/// Short cycles with two entries, one of which a flag may close. `@` is the cycle's own label.
const RETRIES: &[&str] = &[
    "if ($c) goto @; if ($c) { $m x = $k; } else { $m x = $k; } if (x) { @: if (fuel-- == 0) return y; $m } if ($c) goto @;",
    "if ($c) { $m x = $k; } else { $m x = $k; } if (x) { @: if (fuel-- == 0) return y; $m } $m if (mix($n)) goto @;",
    "if ($c) goto @; x = $c ? $k : $k; do { if (x) { @: if (fuel-- == 0) return y; $m } x = 1; } while ($c);",
    "while (fuel > 3 && fuel--) { if ($c) goto @_back; @: y += *p; if (y & 4) { @_back: if (fuel-- == 0) return y; $t = $e; goto @; } }",
];

struct Generator {
    random: Random,
    label_count: usize,
    placed: usize,
    retries: usize,
}

impl Generator {
    fn one_of(&mut self, templates: &[&str], depth: u32) -> String {
        expand(self.random.pick(templates), |letter| match letter {
            'c' => self.one_of(CONDITIONS, depth),
            'e' => self.one_of(VALUES, depth),
            'f' => self.one_of(&["if ($c) { $m x = $e; } else { $m x = $e; }", "if ($c) { $m $t = $e; }"], depth),
            'k' => self.random.pick(&["0", "1", "1", "2", "2", "3"]).into(),
            'l' => format!("l{}", self.random.below(self.label_count)),
            'm' => self.one_of(&["", "mix($n);"], depth),
            'n' => self.random.below(9).to_string(),
            'o' => self.random.pick(&["==", "!=", "<", ">"]).into(),
            's' => self.statement(depth - 1),
            't' => self.random.pick(&["x", "x", "x", "y", "g", "*p", "cells[0]"]).into(),
            'v' => self.random.pick(&["a", "b", "x", "x", "x", "y", "g", "*p", "i"]).into(),
            _ => self.random.pick(&["0", "1", "2", "a", "y"]).into(),
        })
    }

    /// Every cycle passes a label or a loop's head, and so runs out of fuel.
    fn label(&mut self) -> String {
        self.placed += 1;
        format!("l{}: if (fuel-- == 0) return x; ", self.placed - 1)
    }

    fn statement(&mut self, depth: u32) -> String {
        let is_labelled = self.placed < self.label_count && self.random.percent(if depth < 2 { 50 } else { 15 });
        let label = if is_labelled { self.label() } else { String::new() };
        if self.random.percent(12) {
            self.retries += 1;
            return label + &self.one_of(RETRIES, depth).replace('@', &format!("retry{}", self.retries));
        }
        let templates = if depth > 0 && self.random.percent(20 * depth as usize) { NESTING } else { PLAIN };
        label + &self.one_of(templates, depth)
    }

    fn function(&mut self, number: usize) -> String {
        (self.label_count, self.placed) = (1 + self.random.below(3), 0);
        let mut body: String = (0..2 + self.random.below(4)).map(|_| self.statement(2) + "\n").collect();
        while self.placed < self.label_count {
            body += &self.label();
        }
        format!("int f{number}(int a, int b, int *p) {{ int x = 0, y = b, i = 0;\n{body}return x + 4 * y; }}\n")
    }
}

pub fn check(seed: u64) -> Checked {
    let mut generator = Generator { random: Random(seed), label_count: 0, placed: 0, retries: 0 };
    let functions: String = (0..FUNCTIONS).map(|number| generator.function(number)).collect();
    let names: String = (0..FUNCTIONS).map(|number| format!("f{number}, ")).collect();
    let table = format!("int (*volatile all[])(int, int, int *) = {{{names}}};");
    let source = format!("{CHECKSUM}int fuel, g, cells[2];\n{functions}{table}\n{MAIN}\n");
    Program::new("gotos", seed, source).compare(&mut generator.random, &[GCC])
}
