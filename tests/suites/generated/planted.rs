//! Plants one bug in each of many random programs, and requires that what `-O0` reports, every pipeline reports.
//!
//! A seed's programs share a file, and the first argument chooses one. With `--nocapture` it prints clang's score too.

use sancc_tests::{CLANG, Checked, Random, Sandbox, sancc};

const PROGRAMS: usize = 50;

struct Buffer {
    name: String,
    length: usize,
    is_on_heap: bool,
}

struct Program<'r> {
    random: &'r mut Random,
    number: usize,
    element: &'static str,
    buffers: Vec<Buffer>,
    outside: String,
    body: String,
}

impl Program<'_> {
    fn add_buffer(&mut self, is_on_heap: bool) {
        let (name, length, element) =
            (format!("b{}_{}", self.number, self.buffers.len()), 2 + self.random.below(14), self.element);
        match self.random.below(3) {
            _ if is_on_heap => self.body += &format!("{element} *{name} = calloc({length}, sizeof *{name});\n"),
            0 => self.outside += &format!("static {element} {name}[{length}];\n"),
            _ => self.body += &format!("{element} {name}[{length}] = {{one}};\n"),
        }
        self.buffers.push(Buffer { name, length, is_on_heap });
    }

    /// A statement that touches the elements up to `last`, in one of the ways that programs do.
    fn touch(&mut self, name: &str, last: isize) -> String {
        let (number, hidden) = (self.number, self.random.pick(&["", " * one"]));
        match self.random.below(if last < 0 { 5 } else { 9 }) {
            0 => format!("{name}[{last}{hidden}] = sum;"),
            1 => format!("sum += {name}[{last}{hidden}];"),
            2 => format!("{{ long unused = {name}[{last}{hidden}]; }}"),
            3 => format!("put{number}({name}, {last}{hidden}, sum);"),
            4 => format!("{}get{number}({name}, {last}{hidden});", self.random.pick(&["", "sum ^= "])),
            5 => format!("for (int i = 0; i <= {last}{hidden}; i++) {name}[i] = i;"),
            6 => format!("for (int i = {last}{hidden}; i >= 0; i--) sum += {name}[i] & 3;"),
            7 => format!("memset({name}, 1, ({last}{hidden} + 1) * sizeof *{name});"),
            _ => format!("{{ long copy[20]; memcpy(copy, {name}, ({last}{hidden} + 1) * sizeof *{name}); }}"),
        }
    }

    fn add_sound_statements(&mut self) {
        for _ in 0..self.random.below(5) {
            let Buffer { name, length, .. } = &self.buffers[self.random.below(self.buffers.len())];
            let (name, last) = (name.clone(), self.random.below(*length));
            let statement = self.touch(&name, last as isize);
            self.body += &format!("{}{statement}\n", self.random.pick(&["", "", "if (one) ", "if (sum & 1) "]));
        }
    }

    fn address_bug(&mut self) -> String {
        let Buffer { name, length, is_on_heap } = &self.buffers[self.random.below(self.buffers.len())];
        let (name, length, is_on_heap) = (name.clone(), *length as isize, *is_on_heap);
        match self.random.below(6) {
            0 if is_on_heap => format!("free({name}); {} {name} = calloc({length}, 8);", self.touch(&name, length - 1)),
            1 if is_on_heap => format!("if (one) free({name});"),
            2 if is_on_heap => self.touch(&name, -1),
            3 => format!(
                "{1} *gone; {{ {1} inner[4] = {{one}}; gone = inner; }} {0}",
                self.touch("gone", 2),
                self.element
            ),
            _ => self.touch(&name, length),
        }
    }

    fn memory_bug(&mut self) -> String {
        let (element, number) = (self.element, self.number);
        let (source, value) = match self.random.below(4) {
            0 => (format!("{element} unset; if (!one) unset = 1;"), "unset"),
            1 => (format!("{element} cells[3]; cells[0] = cells[2] = one;"), "cells[1]"),
            2 => (format!("{element} *fresh = malloc(32); fresh[0] = 0;"), "fresh[one]"),
            _ => (
                format!("struct {{ {element} set, unset; }} first, second; first.set = 1; second = first;"),
                "second.unset",
            ),
        };
        let value = self.random.pick(&["#", "(# + 1)", "(# & 1)", "(# >> 1)", "-#"]).replace('#', value);
        let usage = match self.random.below(4) {
            0 => format!("if ({value}) sum++;"),
            1 => format!("for (int i = 0; i < 2 && {value} > i; i++) {{}}"),
            2 => format!("switch ({value}) {{ case 1: puts(\"one\"); }}"),
            _ => format!("put{number}({}, 0, {value});", self.buffers[0].name),
        };
        format!("{source} {usage}")
    }

    fn text(mut self, sanitizer: &str) -> String {
        for _ in 0..2 + self.random.below(3) {
            let is_on_heap = self.random.below(2) == 0;
            self.add_buffer(is_on_heap);
        }
        self.add_sound_statements();
        let bug = if sanitizer == "memory" { self.memory_bug() } else { self.address_bug() };
        self.body += &format!("{{ {bug} }}\n");
        self.add_sound_statements();
        let ending = self.random.pick(&["", "printf(\"%lu\\n\", sum);"]);
        let Self { number, element, outside, body, .. } = &self;
        let releases: String = self
            .buffers
            .iter()
            .filter(|buffer| buffer.is_on_heap)
            .map(|buffer| format!("free({}); ", buffer.name))
            .collect();
        format!(
            "{outside}static void put{number}({element} *cells, int index, long value) {{ cells[index] = value; }}
            static long get{number}({element} *cells, int index) {{ return cells[index]; }}
            static void program{number}(int one) {{ unsigned long sum = 0;\n{body}{releases}{ending} }}\n"
        )
    }
}

pub fn check(seed: u64) -> Checked {
    let (mut random, sanitizer) = (Random(seed), if seed % 4 == 1 { "memory" } else { "address" });
    let mut source = String::from("#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n");
    for number in 0..PROGRAMS {
        let element = random.pick(&["char", "short", "int", "long"]);
        source += &Program {
            random: &mut random,
            number,
            element,
            buffers: Vec::new(),
            outside: String::new(),
            body: String::new(),
        }
        .text(sanitizer);
    }
    let table: String = (0..PROGRAMS).map(|number| format!("program{number}, ")).collect();
    let sandbox = Sandbox::default();
    sandbox.write("planted.c", format!("{source}void (*programs[])(int) = {{{table}}};\nint main(int argc, char **argv) {{ programs[atoi(argv[1])](argc - 1); }}\n"));

    // Which programs draw a report.
    let reported = |compiler: &str, flags: &str| -> Checked<Vec<bool>> {
        let script = format!(
            "{compiler} {flags} -w -fsanitize={sanitizer} planted.c; export ASAN_OPTIONS=symbolize=0:detect_leaks=0 MSAN_OPTIONS=symbolize=0
            for number in $(seq 0 {}); do [[ $(timeout 5 ./a.out $number 2>&1) == *Sanitizer:* ]] && echo -n y || echo -n n; done",
            PROGRAMS - 1
        );
        Ok(sandbox.shell(&script).succeeded()?.stdout.chars().map(|mark| mark == 'y').collect())
    };
    let unoptimized = reported(sancc(), "-O0")?;
    let lost =
        |others: Vec<bool>| (0..PROGRAMS).filter(|&number| unoptimized[number] && !others[number]).collect::<Vec<_>>();
    let found = unoptimized.iter().filter(|&&is_reported| is_reported).count();
    println!(
        "{sanitizer}: -O0 reports {found} of {PROGRAMS}; {CLANG} -O2 loses {}",
        lost(reported(CLANG, "-O2")?).len()
    );
    if found * 10 < PROGRAMS * 9 {
        return Err(format!("-O0 reports only {found} of {PROGRAMS} bugs"));
    }
    for flags in ["-O2 -verify-each", ["-O2 -flto=thin", "-O3 -flto", "-O1"][seed as usize % 3]] {
        if let Some(number) = lost(reported(sancc(), flags)?).first() {
            let listing =
                source.split("static void ").find(|function| function.starts_with(&format!("program{number}(")));
            return Err(format!("{flags} loses the bug in {}", listing.unwrap_or_default()));
        }
    }
    Ok(())
}
