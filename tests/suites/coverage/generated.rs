//! Random control flow, spread over macros, has the regions, the branches and the counts that clang's build has.

use super::report::{SOURCE_BASED, exported};
use sancc_tests::{CLANG, Checked, Random, Sandbox, sancc, seeds};
use std::collections::BTreeSet;
use std::fmt::Write;

const HEAD: &str = "#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
static unsigned state = 1, fuel;
static int next(void) { state = state * 1103515245 + 12345; return state >> 16 & 3; }
#define SAME(x) x
#define TWICE(x) ((x) + (x))
#define EITHER(x, y) ((x) || (y))
#define WHEN(x) if (x)
#define OPEN {
#define CLOSE }
#define TWO 2
";

struct Generator {
    random: Random,
    macros: String,
    names: usize,
}

#[derive(Clone, Copy, Default)]
struct Within {
    a_loop: bool,
    a_switch: bool,
    a_macro: bool,
}

impl Generator {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.random.pick(&["next()", "next() > 1", "v & TWO", "v++ % 3", "!next()"]).into();
        }
        let [first, second, third] = [(); 3].map(|()| {
            let depth = self.random.below(depth as usize) as u32;
            self.expression(depth)
        });
        match self.random.below(12) {
            0 => format!("{first} && {second}"),
            1 => format!("{first} || {second}"),
            2 => format!("({first} ? {second} : {third})"),
            3 => format!("({first} ?: {second})"),
            4 => format!("!({first})"),
            5 => format!("SAME({first})"),
            6 => format!("(TWICE(next()) > ({first}))"),
            7 => format!("EITHER({first}, {second})"),
            8 => format!("({} {first})", self.random.pick(&["TWO &&", "0 ||", "TWO ? next() :", "0 ? next() :"])),
            9 => format!("({{ if ({first}) v++; {second}; }})"),
            10 => {
                let name = self.name("E");
                writeln!(self.macros, "#define {name} ({first})").unwrap();
                name
            }
            _ => format!("({first}) + ({second})"),
        }
    }

    fn statements(&mut self, depth: u32, within: Within) -> String {
        let gaps: &[&str] = match within.a_macro {
            true => &[" ", " /* a */ "],
            false => &["\n", "\n", " ", "\n\n", " // a\n", "\n/* a\n b */\n", "\n#if 0\nnone\n#endif\n"],
        };
        (0..=self.random.below(3)).map(|_| self.statement(depth, within) + self.random.pick(gaps)).collect()
    }

    fn body(&mut self, depth: u32, within: Within) -> String {
        let space = if within.a_macro { " " } else { self.random.pick(&[" ", "\n"]) };
        match self.random.below(8) {
            0 | 1 => format!("{space}{}", self.statement(0, within)),
            2 => format!("{space}OPEN {} CLOSE", self.statements(depth, within)),
            _ => format!("{space}{{{space}{}}}", self.statements(depth, within)),
        }
    }

    fn statement(&mut self, depth: u32, within: Within) -> String {
        let test = self.expression(2);
        if depth == 0 {
            return match self.random.below(12) {
                0 => format!("return {test};"),
                1 | 2 if within.a_loop || within.a_switch => "break;".into(),
                3 | 4 if within.a_loop => "continue;".into(),
                5 => "goto out;".into(),
                6 => "assert(fuel != -1);".into(),
                _ => format!("v += {test};"),
            };
        }
        let (depth, looping) = (depth - 1, Within { a_loop: true, ..within });
        match self.random.below(13) {
            0 | 1 => format!("if ({test}){}", self.body(depth, within)),
            2 => format!("WHEN({test}){}", self.body(depth, within)),
            3 => format!("if ({test}){} else{}", self.body(depth, within), self.body(depth, within)),
            4 => format!("if ({test}){} else if (next()){}", self.body(depth, within), self.body(depth, within)),
            5 => format!("while (++fuel < 200 && ({test})){}", self.body(depth, looping)),
            6 => format!("for (int i = 0; i < TWO; i += 1 + !!({test})){}", self.body(depth, looping)),
            7 => format!(
                "do{} while ({});",
                self.body(depth, looping),
                self.random.pick(&["0", "++fuel % 4 && fuel < 200"])
            ),
            8 => {
                let labels = ["case 0: ", "case 1: case TWO: ", "default: ", "case 3 ... 5: "];
                let chosen = Vec::from_iter(labels.into_iter().filter(|_| self.random.percent(70)));
                let inner = Within { a_switch: true, ..within };
                let cases: String =
                    chosen.iter().map(|label| format!("{label}{}", self.statements(depth, inner))).collect();
                format!("switch (next() + ({test})) {{ {cases}}}")
            }
            9 => {
                let (label, skipped) = (self.name("l"), self.statements(depth, within));
                format!("if ({test}) goto {label}; {skipped} {label}: {}", self.statement(0, within))
            }
            10 => {
                let (name, body) = (self.name("S"), self.statements(depth, Within { a_macro: true, ..within }));
                writeln!(self.macros, "#define {name}(v) {body}").unwrap();
                format!("{name}(v)")
            }
            11 => "if (fuel == -1) abort();".into(),
            _ => self.statement(0, within),
        }
    }
}

pub fn program(seed: u64) -> String {
    let mut generator = Generator { random: Random(seed), macros: HEAD.into(), names: 0 };
    let (mut functions, mut calls) = (String::new(), String::new());
    for number in 0..12 {
        let body = generator.statements(3, Within::default());
        writeln!(functions, "static int f{number}(int v) {{\n{body}out:\nreturn v;\n}}").unwrap();
        if number > 0 {
            write!(calls, "fuel = 0, printf(\"%d\\n\", f{number}(i)); ").unwrap();
        }
    }
    format!("{}{functions}int main(void) {{ for (int i = 0; i < 20; i++) {{ {calls}}} }}\n", generator.macros)
}

/// The first line whose count differs. Where a macro of statements jumps, clang may give its line the higher count of the
/// code around. Ours must still be at least how often the macro was reached.
fn differing_line<'a>(expected: &str, found: &'a str, pieces: &BTreeSet<String>) -> Option<&'a str> {
    let field = |line: &str, index: usize| line.split('|').nth(index)?.trim().parse::<u64>().ok();
    let is_too_high_in_clang = |theirs: &str, ours: &str| {
        let start = format!(" [{},", field(ours, 0)?);
        let expansion = pieces.iter().filter(|it| it.contains(&start)).find_map(|it| it.strip_suffix("] of kind 1"))?;
        let reached = expansion.rsplit(',').next()?.parse().ok()?;
        Some(ours.contains("(v)") && (reached..field(theirs, 1)?).contains(&field(ours, 1)?))
    };
    assert_eq!(expected.lines().count(), found.lines().count());
    let mut pairs = expected.lines().zip(found.lines());
    pairs.find(|&(theirs, ours)| theirs != ours && is_too_high_in_clang(theirs, ours) != Some(true)).map(|pair| pair.1)
}

fn check(seed: u64) -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("a.c", program(seed));
    let level = ["-O0", "-O2 -verify-each", "-O1 -g -flto=thin"][seed as usize % 3];
    let [expected, found] = [(CLANG, "-O0"), (sancc(), level)].map(|(compiler, level)| {
        sandbox.shell(&format!("{compiler} -w {level} {SOURCE_BASED} a.c -o program")).succeeded()?;
        let report = exported(&sandbox)?;
        let hashes = sandbox.shell("llvm-profdata-19 show -all-functions counts | grep -E ':$|Hash|Counters' | sort");
        let lines = sandbox.shell("llvm-cov-19 show program -instr-profile counts");
        Checked::Ok((report, hashes.succeeded()?.stdout, lines.succeeded()?.stdout))
    });
    let ((mut expected, expected_hashes, expected_lines), (found, hashes, lines)) = (expected?, found?);
    // Which lines ran is compared line by line.
    expected.totals[1][1] = found.totals[1][1];
    let difference = match expected.pieces.symmetric_difference(&found.pieces).next() {
        Some(piece) => format!("only {} has {piece}", if found.pieces.contains(piece) { "sancc" } else { "clang" }),
        None if expected.totals != found.totals => {
            format!("the totals are {:?}, not {:?}", found.totals, expected.totals)
        }
        None if expected_hashes != hashes => "the hashes or the numbers of counters differ".into(),
        None => match differing_line(&expected_lines, &lines, &found.pieces) {
            Some(line) => format!("clang has another count for {line}"),
            None => return Ok(()),
        },
    };
    let kept = format!("{}/regions-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&kept, program(seed)).unwrap();
    Err(format!("{kept} at {level}: {difference}"))
}

#[test]
fn random_programs_are_counted_as_by_clang() -> Checked {
    seeds(3, 60).try_for_each(check)
}
