//! Checks the optimizer's folding and rewriting rules against direct evaluation.
//!
//! Random expressions, in the shapes that the rules look for, are written as IR and evaluated here on edge values of
//! each width. The optimized functions must give the same results wherever the expression is defined.

use sancc_tests::{Checked, Random, Sandbox};

const FUNCTIONS: usize = 1200;
const SAMPLES: usize = 24;
const WIDTHS: [u32; 7] = [8, 16, 32, 32, 64, 64, 128];
const OPERATIONS: [&str; 18] = [
    "add", "add", "sub", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "shl", "lshr", "lshr", "ashr", "and",
    "and", "or", "xor",
];
const PREDICATES: [&str; 12] = ["eq", "ne", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// A value's name in the IR, its width, and what it is for each sample; `None` where that is undefined.
#[derive(Clone)]
struct Term {
    text: String,
    width: u32,
    values: Vec<Option<u128>>,
}

fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

fn signed(value: u128, width: u32) -> i128 {
    (value << (128 - width)) as i128 >> (128 - width)
}

fn edge(random: &mut Random, width: u32) -> u128 {
    let power = 1u128 << random.below(width as usize);
    let (half, small) = (1u128 << (width - 1), random.below(9) as u128);
    random.pick(&[
        0,
        1,
        u128::MAX,
        half,
        half - 1,
        power,
        power - 1,
        power.wrapping_neg(),
        small,
        small.wrapping_neg(),
        0x1234_5678_9abc_def1,
    ]) & mask(width)
}

fn evaluate(operation: &str, flag: &str, width: u32, left: u128, right: u128) -> Option<u128> {
    let (first, second) = (signed(left, width), signed(right, width));
    let count = (right < width.into()).then_some(right as u32);
    let divides = second != 0 && !(second == -1 && left == 1 << (width - 1));
    let (result, exact) = match operation {
        "add" => (left.wrapping_add(right), first.checked_add(second)),
        "sub" => (left.wrapping_sub(right), first.checked_sub(second)),
        "mul" => (left.wrapping_mul(right), first.checked_mul(second)),
        "shl" => (left << count?, Some(first << count?).filter(|shifted| shifted >> right == first)),
        "udiv" => (left.checked_div(right)?, None),
        "urem" => (left.checked_rem(right)?, None),
        "sdiv" => (divides.then(|| first / second)? as u128, (first % second == 0).then(|| first / second)),
        "srem" => (divides.then(|| first % second)? as u128, None),
        "lshr" => (left >> count?, None),
        "ashr" => ((first >> count?) as u128, Some(first >> count?).filter(|shifted| shifted << right == first)),
        "and" => (left & right, None),
        "or" => (left | right, None),
        _ => (left ^ right, None),
    };
    (flag.is_empty() || exact == Some(signed(result, width))).then_some(result & mask(width))
}

struct Function<'r> {
    random: &'r mut Random,
    body: String,
    terms: Vec<Term>,
    /// Many rules want the same constant twice.
    last_constant: u128,
}

impl Function<'_> {
    fn define(&mut self, instruction: String, width: u32, value: impl Fn(usize) -> Option<u128>) -> Term {
        let text = format!("%v{}", self.terms.len());
        self.body += &format!("  {text} = {instruction}\n");
        self.terms.push(Term { text, width, values: (0..SAMPLES).map(value).collect() });
        self.terms[self.terms.len() - 1].clone()
    }

    fn constant(value: u128, width: u32) -> Term {
        Term { text: signed(value, width).to_string(), width, values: vec![Some(value & mask(width)); SAMPLES] }
    }

    fn resize(&mut self, from: Term, width: u32) -> Term {
        let operation = if from.width > width { "trunc" } else { self.random.pick(&["zext", "sext"]) };
        let convert =
            |value: u128| mask(width) & if operation == "sext" { signed(value, from.width) as u128 } else { value };
        if from.width == width {
            from
        } else {
            self.define(format!("{operation} i{} {} to i{width}", from.width, from.text), width, |sample| {
                from.values[sample].map(convert)
            })
        }
    }

    fn binary(&mut self, operation: &str, flag: &str, left: &Term, right: &Term) -> Term {
        let (width, text) = (left.width, format!("{operation} {flag} i{} {}, {}", left.width, left.text, right.text));
        self.define(text, width, |sample| evaluate(operation, flag, width, left.values[sample]?, right.values[sample]?))
    }

    fn fresh_constant(&mut self, width: u32) -> Term {
        if self.random.below(3) != 0 {
            self.last_constant = edge(self.random, width);
        }
        Self::constant(self.last_constant, width)
    }

    fn operand(&mut self, width: u32, depth: u32) -> Term {
        if self.random.below(5) < 3 { self.fresh_constant(width) } else { self.term(width, depth) }
    }

    /// Shapes that rules look for, and that chance would seldom make.
    fn idiom(&mut self, width: u32, depth: u32) -> Term {
        let (x, y, zero) = (self.term(width, depth), self.term(width, 0), Self::constant(0, width));
        let [count, other] = [(); 2].map(|()| Self::constant(self.random.pick(&[1, 3, 3, 3, width - 1]).into(), width));
        let constant = self.fresh_constant(width);
        let chains: [&[(&str, &str, &Term)]; 12] = [
            &[("add", "", &y), ("sub", "", &y)],
            &[("sub", "", &y), ("add", "", &y)],
            &[("shl", "nsw", &count), ("ashr", "", &other)],
            &[("ashr", "exact", &count), ("shl", "", &other)],
            &[("sdiv", "exact", &constant), ("mul", "", &constant)],
            &[("add", "nsw", &constant), ("add", "nsw", &count)],
            &[("and", "", &constant), ("sdiv", "", &count)],
            &[("lshr", "", &count), ("and", "", &constant)],
            &[("ashr", "", &count), ("and", "", &other)],
            &[("xor", "", &y)],
            &[("sub", "", &y)],
            &[("and", "", &constant)],
        ];
        match self.random.below(chains.len() + 4).checked_sub(4) {
            Some(index) => chains[index]
                .iter()
                .fold(x, |left, (operation, flag, right)| self.binary(operation, flag, &left, right)),
            None if self.random.below(3) == 0 => {
                let (negated, operation) = (self.binary("sub", "", &zero, &y), self.random.pick(&["add", "sub"]));
                self.binary(operation, "", &x, &negated)
            }
            None if self.random.below(2) == 0 => {
                let narrow = [x, y].map(|term| self.resize(term, 16)).map(|term| self.resize(term, 64));
                let operation = self.random.pick(&["udiv", "urem", "sdiv", "srem", "or"]);
                self.binary(operation, "", &narrow[0], &narrow[1])
            }
            None => {
                let sides = self.random.pick(&[["ugt", "ult"], ["sgt", "slt"], ["sgt", "ult"]]);
                let [above, below] =
                    sides.map(|predicate| self.compare(predicate, &x, &y)).map(|test| self.resize(test, 32));
                let order = self.binary("sub", "", &above, &below);
                self.compare("eq", &order, &Self::constant(0, 32))
            }
        }
    }

    fn condition(&mut self, depth: u32) -> Term {
        let (width, predicate) = (self.random.pick(&WIDTHS), self.random.pick(&PREDICATES));
        let left = self.term(width, depth);
        let right = if self.random.below(4) == 0 { Self::constant(0, width) } else { self.operand(width, depth) };
        let test = self.compare(predicate, &left, &right);
        if self.random.below(6) == 0 { self.binary("xor", "", &test, &Self::constant(1, 1)) } else { test }
    }

    fn compare(&mut self, predicate: &str, left: &Term, right: &Term) -> Term {
        let width = left.width;
        let holds = |left: u128, right: u128| {
            let order = if predicate.starts_with('s') {
                signed(left, width).cmp(&signed(right, width))
            } else {
                left.cmp(&right)
            };
            let outcomes = [
                ("eq", order.is_eq()),
                ("ne", order.is_ne()),
                ("lt", order.is_lt()),
                ("le", order.is_le()),
                ("gt", order.is_gt()),
                ("ge", order.is_ge()),
            ];
            u128::from(outcomes.iter().any(|&(ending, outcome)| outcome && predicate.ends_with(ending)))
        };
        self.define(format!("icmp {predicate} i{width} {}, {}", left.text, right.text), 1, |sample| {
            Some(holds(left.values[sample]?, right.values[sample]?))
        })
    }

    fn term(&mut self, width: u32, depth: u32) -> Term {
        let inner = match if depth == 0 { 0 } else { self.random.below(17) } {
            0 => self.terms[self.random.below(self.terms.len())].clone(),
            1..=3 => {
                let other = self.random.pick(&WIDTHS);
                self.term(other, depth - 1)
            }
            4 => self.condition(depth - 1),
            7..=9 => self.idiom(width, depth - 1),
            5 => {
                let (test, left, right) =
                    (self.condition(depth - 1), self.operand(width, depth - 1), self.operand(width, depth - 1));
                let chosen =
                    |sample: usize| Some([right.values[sample]?, left.values[sample]?][test.values[sample]? as usize]);
                self.define(
                    format!("select i1 {}, i{width} {}, i{width} {}", test.text, left.text, right.text),
                    width,
                    chosen,
                )
            }
            6 => {
                let (value, count, top) =
                    (self.term(width, depth - 1), self.operand(width, 0), Self::constant((width - 1).into(), width));
                let (up, negated) =
                    (self.binary("and", "", &count, &top), self.binary("sub", "", &Self::constant(0, width), &count));
                let down = self.binary("and", "", &negated, &top);
                let (high, low) = (self.binary("shl", "", &value, &up), self.binary("lshr", "", &value, &down));
                let join = self.random.pick(&["or", "xor"]);
                self.binary(join, "", &high, &low)
            }
            _ => {
                let (operation, left) = (self.random.pick(&OPERATIONS), self.term(width, depth - 1));
                let count = self.random.pick(&[1, 1, 3, 3, 7, width / 2, width - 1]);
                let is_counted = operation.contains("sh") && self.random.below(8) != 0;
                let right =
                    if is_counted { Self::constant(count.into(), width) } else { self.operand(width, depth - 1) };
                let promise = match operation {
                    "add" | "sub" | "mul" | "shl" => "nsw",
                    "sdiv" | "ashr" => "exact",
                    _ => "",
                };
                let flag = self.random.pick(&[promise, "", ""]);
                if !is_counted && self.random.below(6) == 0 {
                    self.binary(operation, flag, &right, &left)
                } else {
                    self.binary(operation, flag, &left, &right)
                }
            }
        };
        self.resize(inner, width)
    }
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let (mut module, mut declarations, mut table) = (String::new(), String::new(), String::new());
    for number in 0..FUNCTIONS {
        let parameter = |text: &str, random: &mut Random| {
            let sample = |random: &mut Random| {
                let width = random.pick(&WIDTHS).min(64);
                Some(signed(edge(random, width), width) as u128 & mask(64))
            };
            Term { text: text.into(), width: 64, values: (0..SAMPLES).map(|_| sample(random)).collect() }
        };
        let terms = vec![parameter("%x", &mut random), parameter("%y", &mut random)];
        let mut function = Function { random: &mut random, body: String::new(), terms, last_constant: 2 };
        let result = if number % 3 == 0 {
            function.condition(3)
        } else {
            function.term(WIDTHS[number % 7], 3 + number as u32 % 2)
        };
        let result = function.resize(result, 64);
        module +=
            &format!("define i64 @f{number}(i64 %x, i64 %y) {{\n{}  ret i64 {}\n}}\n", function.body, result.text);
        declarations += &format!("word f{number}(word, word);\n");
        for sample in (0..SAMPLES).filter(|&sample| function.terms.iter().all(|term| term.values[sample].is_some())) {
            let [x, y, expected] =
                [&function.terms[0], &function.terms[1], &result].map(|term| term.values[sample].unwrap_or(0));
            table += &format!("{{{number}, f{number}, {x}u, {y}u, {expected}u}},\n");
        }
    }
    let main = r#"int main(void) {
        for (const struct sample *s = samples; s->function; s++)
            if (s->function(s->x, s->y) != s->expected) return printf("f%d(%lu, %lu) is not %lu\n", s->number, s->x, s->y, s->expected);
        puts("done");
    }"#;
    let types = "#include <stdio.h>\ntypedef unsigned long word;\nstruct sample { int number; word (*function)(word, word), x, y, expected; };";
    let sandbox = Sandbox::default();
    sandbox.write("expressions.ll", &module);
    sandbox.write(
        "main.c",
        format!("{types}\n{declarations}const struct sample samples[] = {{\n{table}{{0}}}};\n{main}\n"),
    );
    sandbox.shell("gcc -w -c main.c").succeeded()?;
    for flags in ["-O0", "-O2 -passes=dce", "-O2 -passes=instcombine", "-O2"] {
        let outcome = sandbox.shell(&format!("$CC {flags} -verify-each expressions.ll main.o -o program; ./program"));
        let culprit = format!("@{}(", outcome.stdout.split('(').next().unwrap_or_default());
        let listing = module.split("define").find(|function| function.contains(&culprit)).unwrap_or_default();
        outcome.require(|outcome| outcome.stdout == "done\n", &format!("a result changed in\n{listing}"))?;
    }
    Ok(())
}
