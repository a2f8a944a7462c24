//! Programs of vectors of 16, 32 and 64 bytes, with more of them alive than there are registers, under some of this
//! processor's extensions. gcc's build is the reference.

use crate::compare::{CHECKSUM, GCC, Program};
use sancc_tests::{Checked, Random};

const SIZES: [usize; 3] = [16, 32, 64];
/// Each lane's type and size. The first eight are integers.
const LANES: [(&str, usize); 10] = [
    ("unsigned char", 1),
    ("unsigned short", 2),
    ("unsigned", 4),
    ("unsigned long", 8),
    ("signed char", 1),
    ("short", 2),
    ("int", 4),
    ("long", 8),
    ("float", 4),
    ("double", 8),
];
const VARIABLES: usize = 7;

struct Writer<'r> {
    random: &'r mut Random,
    /// Only such vectors are worked on, but for the operands of shuffles.
    sizes: &'static [usize],
}

impl Writer<'_> {
    fn variable(&mut self, size: usize) -> String {
        format!("v{size}_{}", self.random.below(VARIABLES))
    }

    fn operand(&mut self, size: usize, lane: usize) -> String {
        let count = size / LANES[lane].1;
        let value = match self.random.below(10) {
            0 => format!("((T{size}_{lane}){{}} + {})", self.random.below(100)),
            1 => format!("(T{size}_{lane}){{{}}}", self.list(count, |writer| writer.random.below(100).to_string())),
            2 => format!("*(U{size} *)(bytes + {})", self.random.below(100)),
            _ => self.variable(size),
        };
        // Small whole numbers keep the order of a float's operands from showing.
        match lane {
            8.. => format!("__builtin_convertvector((T{size}_{})({value}) & 63, T{size}_{lane})", lane - 2),
            _ => format!("((T{size}_{lane}){value})"),
        }
    }

    fn list(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> String) -> String {
        Vec::from_iter((0..count).map(|_| item(self))).join(", ")
    }

    fn shuffle(&mut self, size: usize, lane: usize) -> String {
        let from = self.random.pick(&SIZES);
        let (count, total, group) = (size / LANES[lane].1, from / LANES[lane].1, 16 / LANES[lane].1);
        let (kind, run, among) = (self.random.below(4), 1 << self.random.below(6), total << self.random.below(2));
        let mut picks: Vec<usize> = Vec::new();
        for position in 0..count {
            picks.push(match kind {
                0 => position % run % total,
                1 => position % total / group * group + self.random.below(group),
                _ if position % run > 0 => (picks[position - 1] + 1) % among,
                _ => self.random.below(among) / run * run,
            });
        }
        let picks = Vec::from_iter(picks.iter().map(usize::to_string)).join(", ");
        format!("__builtin_shufflevector({}, {}, {picks})", self.operand(from, lane), self.operand(from, lane))
    }

    fn value(&mut self, size: usize) -> String {
        let lane = self.random.below(LANES.len());
        let (left, right, bits) = (self.operand(size, lane), self.operand(size, lane), 8 * LANES[lane].1);
        let shift = if lane < 4 && self.random.percent(50) { "<<" } else { ">>" };
        match self.random.below(12) {
            0 | 1 => format!("{left} {} {right}", self.random.pick(&["==", "!=", "<", "<=", ">", ">="])),
            2..=4 => self.shuffle(size, lane),
            5 => format!("bytes[{}] & 1 ? {left} : -{right}", self.random.below(100)),
            6 => format!("((T{size}_{lane}){{}} + ({})bytes[{}])", LANES[lane].0, self.random.below(100)),
            _ if lane >= 8 => format!("{left} {} ({right} + 1)", self.random.pick(&["+", "-", "*", "/"])),
            7 => format!("{left} {shift} {}", self.random.below(bits)),
            8 => format!("{left} {shift} ({right} & {})", bits - 1),
            9 if lane % 4 >= 2 => format!("{left} {} (({right} & 15) + 1)", self.random.pick(&["/", "%"])),
            _ => format!("{left} {} {right}", self.random.pick(&["+", "-", "*", "&", "|", "^", "& ~"])),
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        let (size, lane) = (self.random.pick(self.sizes), self.random.below(8));
        let (target, other) = (self.variable(size), self.variable(size));
        let [one, two] = [(); 2].map(|()| self.random.below(size / LANES[lane].1));
        match self.random.below(if depth < 2 { 16 } else { 14 }) {
            0 => format!(
                "{{ T{size}_{lane} t = (T{size}_{lane}){target}; t[{one}] += t[{two}]; {target} = (T{size}_3)t; }}"
            ),
            1 => {
                let (part, at) = (self.random.pick(&[1, 2, 4, 8, 16, size / 2]), self.random.pick(&[0, 1, 1]));
                let from = self.random.pick(&[0, size - part, 3.min(size - part)]);
                format!(
                    "__builtin_memmove((char *)&{target} + {}, (char *)&{other} + {from}, {part});",
                    at * (size - part)
                )
            }
            2 => format!("{target} += pass{size}(1.5, {other}, 3, {});", self.list(8, |writer| writer.variable(size))),
            3 => format!("{target} += wrap{size}((S{size}){{{other}}}, 2, {}).v;", self.variable(size)),
            4 => format!("mix(((T{size}_{lane}){target})[{one}]);"),
            5 => format!("{{ T{size}_3 t = {target}; {target} = {other}; {other} = t; }}"),
            14 => format!("for (int i = 0; i < 2 + bytes[0] % 2; i++) {{ {} }}", self.block(depth + 1)),
            15 => format!("if (bytes[{one}] & 2) {{ {} }}", self.block(depth + 1)),
            _ => format!("{target} += (T{size}_3)({});", self.value(size)),
        }
    }

    fn block(&mut self, depth: usize) -> String {
        Vec::from_iter((0..if depth == 0 { 14 } else { 4 }).map(|_| self.statement(depth))).join("\n")
    }

    fn function(&mut self, number: usize) -> String {
        let all = || SIZES.into_iter().flat_map(|size| (0..VARIABLES).map(move |index| (size, index)));
        let start: String = all()
            .map(|(size, at)| format!("T{size}_3 v{size}_{at} = *(U{size} *)(bytes + {});", 9 * at + size))
            .collect();
        let end: String = all().map(|(size, at)| format!("show{size}(v{size}_{at});")).collect();
        format!("static void f{number}(void) {{ {start}\n{}\n{end} report(\"f{number}\"); }}\n", self.block(0))
    }
}

fn declarations(size: usize) -> String {
    let types = LANES.iter().enumerate();
    let types: String = types
        .map(|(index, lane)| format!("typedef {} T{size}_{index} __attribute__((vector_size({size})));\n", lane.0))
        .collect();
    let text = "typedef V U# __attribute__((aligned(1), may_alias));
        typedef struct { V v; } S#;
        __attribute__((noinline)) static void show#(V v) { for (int i = 0; i < # / 8; i++) mix(v[i]); }
        __attribute__((noinline)) static V pass#(double x, V a, int n, V b, V c, V d, V e, V f, V g, V h, V i) {
            return (a + b * 3 + c * 5 + (d ^ e) - f + (g | h) + i * 7) + (unsigned long)(x * n);
        }
        __attribute__((noinline)) static S# wrap#(S# s, int n, ...) {
            __builtin_va_list list;
            __builtin_va_start(list, n);
            s.v -= __builtin_va_arg(list, V);
            __builtin_va_end(list);
            return s;
        }\n";
    types + &text.replace('V', "T#_3").replace('#', &size.to_string())
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let mut text = format!("{CHECKSUM}unsigned char bytes[200];\n{}", SIZES.map(declarations).concat());
    let choices: [(&str, &[usize]); 6] = [
        ("-march=native", &[16, 32, 64, 64]),
        ("-march=native -mno-avx512f", &[16, 32, 32]),
        ("-march=native -mno-avx512bw -mno-avx512vl -mno-avx512dq", &[16, 32, 64, 64]),
        ("-march=native -mno-avx2", &[16, 32, 32]),
        ("-march=native", &[16, 32, 64]),
        ("-march=native -mno-avx", &[16, 16, 16, 32]),
    ];
    let (flags, sizes) = choices[seed as usize % choices.len()];
    let mut writer = Writer { random: &mut random, sizes };
    text.extend((0..3).map(|number| writer.function(number)));
    text += "int main(void) { for (int i = 0; i < 200; i++) bytes[i] = i * i * 37 >> 2; f0(); f1(); f2(); }\n";
    let mut program = Program::new("vectors", seed, text);
    program.flags = flags;
    program.compare(&mut random, &[GCC])
}
