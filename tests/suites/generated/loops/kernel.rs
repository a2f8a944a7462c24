//! Writes a random loop over three arrays. Each access is on a line of its own, and nothing in it is undefined.

use sancc_tests::Random;

const INTEGERS: [(&str, u32); 8] = [
    ("unsigned char", 8),
    ("signed char", 8),
    ("unsigned short", 16),
    ("short", 16),
    ("unsigned", 32),
    ("int", 32),
    ("unsigned long", 64),
    ("long", 64),
];

/// Each has `i` take values from 0 to `n - 1`. `@` is the counter's type.
const HEADS: [(&str, &str); 16] = [
    ("for (@ i = 0; i < n; i++) {", "}"),
    ("for (int i = 0; i < n; i++) {", "}"),
    ("for (long i = 0; i < n; i++) {", "}"),
    ("for (@ i = 0; i != n; i++) {", "}"),
    ("for (int i = 0; i <= n - 1; i++) {", "}"),
    ("for (int i = n - 1; i >= 0; i--) {", "}"),
    ("for (@ i = n; i-- > 0;) {", "}"),
    ("for (@ i = n & 1; i < n; i += 2) {", "}"),
    ("for (long i = n - 1; i > -1; i -= 3) {", "}"),
    ("for (unsigned j = 1; j <= (unsigned)n; j++) { unsigned i = j - 1;", "}"),
    ("for (unsigned j = -5u; j != (unsigned)n - 5u; j++) { unsigned i = j + 5;", "}"),
    ("for (unsigned short j = 65500 + k, left = n; left; left--, j++) { int i = (unsigned short)(j - 65500 - k);", "}"),
    ("for (int *p = table, *end = table + n; p < end; p++) { long i = p - table;", "}"),
    ("@ i = 0; if (n > 0) do {", "} while (++i < n);"),
    ("limit = n; for (@ i = 0; i < limit; i++) {", "}"),
    ("for (@ left = n, i = 0; left--; i++) {", "}"),
];

const PRAGMAS: [&str; 8] = [
    "unroll",
    "unroll 3",
    "GCC unroll 8",
    "clang loop vectorize(enable)",
    "clang loop vectorize_width(2) interleave_count(2)",
    "clang loop vectorize_width(8)",
    "clang loop vectorize_width(32)",
    "clang loop vectorize(enable) interleave_count(1)",
];

pub struct Array {
    pub ty: &'static str,
    /// 0 for floats.
    bits: u32,
    pub stride: usize,
    is_reversed: bool,
    /// The least and the greatest offset that is used.
    pub offsets: (usize, usize),
}

pub struct Kernel<'r> {
    random: &'r mut Random,
    pub arrays: Vec<Array>,
    pub is_restricted: bool,
    /// It has no loop, and needs this many elements.
    pub fixed_count: Option<usize>,
    declarations: String,
    results: Vec<String>,
}

/// An expression, and how many bits its value needs besides a sign.
type Integer = (String, u32);

impl<'r> Kernel<'r> {
    pub fn new(random: &'r mut Random) -> Self {
        let pick = |random: &mut Random| {
            if random.percent(25) { (random.pick(&["float", "double"]), 0) } else { random.pick(&INTEGERS) }
        };
        let (usual, is_mixed, is_strided) = (pick(random), random.percent(50), random.percent(25));
        let array = |_| {
            let (ty, bits) = if is_mixed { pick(random) } else { usual };
            let stride = if is_strided { random.pick(&[1, 2, 2, 3, 4]) } else { 1 };
            Array { ty, bits, stride, is_reversed: random.percent(8), offsets: (usize::MAX, 0) }
        };
        let arrays = (0..3).map(array).collect();
        let (is_restricted, fixed_count) =
            (random.percent(25), random.percent(25).then(|| random.pick(&[2, 3, 4, 8, 9, 16, 40, 64])));
        Self { random, arrays, is_restricted, fixed_count, declarations: String::new(), results: Vec::new() }
    }

    fn element_at(&mut self, index: usize, offset: usize) -> String {
        let array = &mut self.arrays[index];
        array.offsets = (array.offsets.0.min(offset), array.offsets.1.max(offset));
        format!(
            "\n{}[{} * {} + {offset}]\n",
            ["a", "b", "c"][index],
            if array.is_reversed { "(n - 1 - i)" } else { "i" },
            array.stride
        )
    }

    fn element(&mut self, index: usize) -> String {
        let offset = if self.random.percent(12) {
            self.random.pick(&[1, 2, 4, 5, 8, 17])
        } else {
            self.random.below(self.arrays[index].stride)
        };
        self.element_at(index, offset)
    }

    /// The element of the first round, whichever round this is.
    fn first_element(&mut self, index: usize) -> String {
        self.element_at(index, 0);
        format!("\n{}[0]\n", ["a", "b", "c"][index])
    }

    fn source(&mut self) -> usize {
        self.random.pick(&[1, 1, 1, 2, 2, 0])
    }

    fn cast(&mut self, text: &str) -> Integer {
        let (ty, bits) = self.random.pick(&INTEGERS);
        (format!("({ty})({text})"), bits)
    }

    fn leaf(&mut self) -> Integer {
        let index = self.source();
        match (self.random.below(24), self.arrays[index].bits) {
            (0..3, _) => (self.random.pick(&["1", "3", "7", "100", "127", "128", "255"]).into(), 8),
            (3, _) => (self.random.pick(&["k", "(unsigned char)k", "(k & 15)"]).into(), 9),
            (4, _) => ("(int)i".into(), 10),
            (5, 1..) => (self.first_element(index), self.arrays[index].bits),
            (6, 1..) if self.arrays[index].stride == 1 && !self.arrays[index].is_reversed => {
                self.element_at(index, 0);
                (format!("(i + 1 < n ? \n{}[i + 1]\n : 3)", ["a", "b", "c"][index]), self.arrays[index].bits)
            }
            (7, _) if self.random.percent(30) => ("table[(unsigned char)(i + k)]".into(), 10),
            (_, 0) => (format!("({})WHOLE({})", self.random.pick(&["int", "short"]), self.element(index)), 12),
            (_, bits) => (self.element(index), bits),
        }
    }

    fn integer(&mut self, depth: u32) -> Integer {
        if depth == 0 || self.random.percent(15) {
            return self.leaf();
        }
        let ((left, left_bits), (right, right_bits)) = (self.integer(depth - 1), self.integer(depth - 1));
        let most = left_bits.max(right_bits);
        // Where `int` might overflow, the arithmetic is unsigned.
        let safely = |op: &str, bits: u32| match (bits, most) {
            (..31, _) => (format!("({left} {op} {right})"), bits),
            (_, ..=32) => (format!("((unsigned){left} {op} (unsigned){right})"), 32),
            _ => (format!("((unsigned long){left} {op} (unsigned long){right})"), 64),
        };
        let limits =
            self.random.pick(&[(0, 255), (-128, 127), (0, 65535), (-32768, 32767), (1, 254), (0, 256), (-3, 100)]);
        let text = match self.random.below(26) {
            22..25 if most < 30 => {
                format!("CLAMP({left} {} {right}, {}, {})", self.random.pick(&["+", "-"]), limits.0, limits.1)
            }
            25 if left_bits + right_bits <= 32 && most <= 16 => {
                return (
                    format!(
                        "(({})((unsigned){left} * {right}) >> {})",
                        self.random.pick(&["int", "unsigned"]),
                        self.random.pick(&[16, 16, 20])
                    ),
                    32,
                );
            }
            0..3 => return safely(self.random.pick(&["+", "+", "-"]), most + 1),
            3..5 => return safely("*", left_bits + right_bits),
            5..7 => format!("({left} {} {right})", self.random.pick(&["&", "|", "^"])),
            7..9 => return (format!("({left} >> {})", self.random.pick(&[1, 1, 2, 7, 8, 15, 16, 17, 31])), left_bits),
            9 => {
                return (format!("((unsigned){left} << {})", self.random.pick(&["1", "4", "8", "24", "(k & 31)"])), 32);
            }
            10 => return (format!("({left} >> ({} & 15))", self.random.pick(&["k", &right])), left_bits),
            11 => {
                let divisor = self.random.pick(&[2, 3, 7, 10, 16, 255, 1000, 65537, -3, -8]);
                format!("({left} {} {divisor})", self.random.pick(&["/", "/", "%"]))
            }
            12..14 => return self.cast(&left),
            14 => format!("{}({left}, {right})", self.random.pick(&["LEAST", "MOST", "LEAST_OR_SAME"])),
            15 => format!("{}({left}, {}, {})", self.random.pick(&["CLAMP", "CLAMP_DOWN"]), limits.0, limits.1),
            16 => {
                format!("{}({left}, {})", self.random.pick(&["LEAST", "MOST"]), self.random.pick(&[limits.0, limits.1]))
            }
            17 if most < 30 => return (format!("ABSOLUTE({left} - {right})"), most + 1),
            18 if most < 30 => return (format!("(({left} + {right} + 1) >> 1)"), most + 1),
            19 => {
                let builtin = self.random.pick(&[
                    "__builtin_popcount",
                    "__builtin_popcountl",
                    "__builtin_bswap16",
                    "__builtin_bswap32",
                    "ROTATE",
                    "SWAP",
                ]);
                return (format!("{builtin}({left})"), 32);
            }
            20 => return (self.condition(depth - 1), 1),
            _ => format!("({} ? {left} : {right})", self.condition(depth - 1)),
        };
        // A negative number may have met an unsigned one.
        (text, if most < 32 { most.max(17) } else { most })
    }

    fn float(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.percent(20) {
            let index = self.source();
            return match self.random.below(10) {
                0 => self.random.pick(&["0.5f", "3.0f", "-0.0f", "0.1", "(float)k", "(float)(int)i"]).into(),
                _ if self.arrays[index].bits == 0 => self.element(index),
                _ => format!("({}){}", self.random.pick(&["float", "double"]), self.integer(depth.min(1)).0),
            };
        }
        let (left, right) = (self.float(depth - 1), self.float(depth - 1));
        match self.random.below(10) {
            0 => format!("{}({left}, {right})", self.random.pick(&["LEAST", "MOST", "LEAST_OR_SAME"])),
            1 => format!("({} ? {left} : {right})", self.condition(depth - 1)),
            2 => format!(
                "{}({left})",
                self.random.pick(&[
                    "-",
                    "(float)",
                    "__builtin_fabsf",
                    "__builtin_floor",
                    "__builtin_roundf",
                    "__builtin_sqrt"
                ])
            ),
            _ => format!("({left} {} {right})", self.random.pick(&["+", "+", "-", "*", "*", "/"])),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let op = self.random.pick(&["<", ">", "<=", ">=", "==", "!="]);
        match self.random.below(12) {
            0 => format!("(k {op} 3)"),
            1 if depth > 0 => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.random.pick(&["&&", "||", "&"]),
                self.condition(depth - 1)
            ),
            2..5 if self.arrays[1].bits == 0 => format!("({} {op} {})", self.float(depth), self.float(0)),
            _ => format!("({} {op} {})", self.integer(depth).0, self.integer(0).0),
        }
    }

    fn value_for(&mut self, index: usize) -> String {
        let depth = self.random.below(4) as u32;
        if self.arrays[index].bits == 0 { self.float(depth) } else { self.integer(depth).0 }
    }

    fn variable(&mut self, ty: &str) -> String {
        let name = format!("v{}", self.results.len());
        self.declarations += &format!("{ty} {name} = {};\n", self.random.pick(&["0", "1", "k", "-1"]));
        self.results.push(format!("{}({name})", if ty == "double" { "of_float" } else { "" }));
        name
    }

    fn store(&mut self, index: usize) -> String {
        let value = self.value_for(index);
        format!("{{ __auto_type value = {value}; {} = value; }}\n", self.element(index))
    }

    fn gathering(&mut self) -> String {
        let depth = self.random.below(3) as u32;
        let ((ty, _), (term, _)) = (self.random.pick(&INTEGERS), self.integer(depth));
        let unsigned = self.random.pick(&[
            "unsigned",
            "unsigned",
            "unsigned long",
            "unsigned long",
            "unsigned short",
            "unsigned char",
        ]);
        match self.random.below(12) {
            0..4 => format!(
                "{} {}= (unsigned){term};\n",
                self.variable(unsigned),
                self.random.pick(&["+", "+", "+", "-", "^", "|", "&", "*"])
            ),
            4 => format!("{} += {term};\n", self.variable("unsigned long")),
            5 => format!(
                "if ({}) {} += {};\n",
                self.condition(depth),
                self.variable(unsigned),
                self.random.pick(&["1u", "3u"])
            ),
            6..8 => format!(
                "{{ {ty} own = {term}; if (own {} {name}) {name} = own; }}\n",
                self.random.pick(&["<", ">", ">="]),
                name = self.variable(ty)
            ),
            8 => format!(
                "if ({}) {} = {};\n",
                self.condition(depth),
                self.variable(ty),
                self.random.pick(&["5", "k", "i"])
            ),
            9 => format!("{} = {term};\n", self.variable(ty)),
            10 => format!("{} += {};\n", self.variable("double"), self.float(depth)),
            _ => format!(
                "{} += {};\n",
                self.variable(unsigned),
                self.random.pick(&["3u", "1ul * i", "1ul * i * i + k", "(i + 2u) * (k - 1u * i)"])
            ),
        }
    }

    fn statement(&mut self) -> String {
        let index = self.random.pick(&[0, 0, 0, 0, 2]);
        match self.random.below(35) {
            0..8 => self.store(index),
            8..11 => (0..self.arrays[index].stride)
                .map(|offset| {
                    format!(
                        "{{ __auto_type value = {}; {} = value; }}\n",
                        self.value_for(index),
                        self.element_at(index, offset)
                    )
                })
                .collect(),
            11..13 => format!("if ({}) {}", self.condition(1), self.store(index)),
            13..15 => format!("if ({}) {} else {}", self.condition(1), self.store(index), self.store(index)),
            15 => format!(
                "if ({}) {} else if ({}) {}",
                self.condition(0),
                self.store(0),
                self.condition(0),
                self.store(index)
            ),
            16 => format!("{} = {};\n", self.element(index), self.random.pick(&["0", "0", "(unsigned char)k", "1"])),
            17 if self.arrays[0].ty == self.arrays[1].ty => {
                let source = self.random.pick(&[0, 1]);
                format!("{} = {};\n", self.element(0), self.element(source))
            }
            18 if self.arrays[0].bits > 0 => {
                let (name, current) = (self.variable(self.arrays[0].ty), self.integer(1).0);
                format!("{{ __auto_type now = {current}; {} = now ^ {name}; {name} = now; }}\n", self.element(0))
            }
            19 if self.arrays[2].bits > 0 => {
                format!("{{ unsigned long own = {}; {} += own; }}\n", self.integer(1).0, self.first_element(2))
            }
            20 => format!(
                "if ({} && {}) {};\n",
                self.condition(0),
                self.condition(0),
                self.random.pick(&["break", "continue"])
            ),
            21 if self.arrays[1].bits == 8 => {
                let mut shifts = vec![0, 8, 16, 24][..self.random.pick(&[2, 3, 4, 4])].to_vec();
                if self.random.percent(50) {
                    shifts.reverse();
                }
                let parts = shifts
                    .iter()
                    .enumerate()
                    .map(|(at, shift)| format!("(unsigned)(unsigned char){} << {shift}", self.element_at(1, at)));
                let word = parts.collect::<Vec<_>>().join(" | ");
                format!("{name} = {name} * 3 + ({word});\n", name = self.variable("unsigned"))
            }
            22 if self.arrays[0].bits > 0 => {
                let (value, bits, is_reversed) =
                    (self.integer(1).0, self.arrays[0].bits.min(16), self.random.percent(50));
                let piece = |at: usize| {
                    format!(
                        "{} = whole >> {};",
                        self.element_at(0, at),
                        bits as usize * if is_reversed { 3 - at } else { at }
                    )
                };
                let pieces: String = (0..4).map(piece).collect();
                format!("{{ unsigned long whole = {value} * 0x9e3779b97f4a7c15ul; {pieces} }}\n")
            }
            23 | 24 => format!("{} = {};\n", self.first_element(2), self.value_for(2)),
            25 => format!(
                "{{ __auto_type own = {}; if ({place} < own) {place} = own; }}\n",
                self.value_for(2),
                place = self.first_element(2)
            ),
            _ => self.gathering(),
        }
    }

    pub fn text(&mut self, name: &str) -> String {
        // Many a random loop cannot be vectorized, so some are made to be.
        let is_plain = self.random.percent(40);
        let body: String = match is_plain {
            true if self.random.percent(70) => self.store(0),
            true => self.gathering(),
            false => (0..self.random.pick(&[1, 1, 1, 2, 2, 3])).map(|_| self.statement()).collect(),
        };
        let (head, end) = self.random.pick(&HEADS);
        let head = head.replace('@', self.random.pick(&["int", "int", "unsigned", "long", "unsigned long", "short"]));
        let pragma = if self.random.percent(if is_plain { 60 } else { 20 }) && head.starts_with("for") {
            format!("#pragma {}\n", self.random.pick(&PRAGMAS[if is_plain { 3 } else { 0 }..]))
        } else {
            String::new()
        };
        let code = match self.fixed_count {
            Some(count @ ..=8) => {
                (0..count).map(|round| format!("do {{ enum {{ i = {round} }}; {body} }} while (0);\n")).collect()
            }
            _ => format!("{pragma}{head}\n{body}{end}\n"),
        };
        let count = self.fixed_count.map_or("count".into(), |count| count.to_string());
        let qualifier = if self.is_restricted { "restrict" } else { "" };
        let parameters =
            self.arrays.iter().zip(["a", "b", "c"]).map(|(array, name)| format!("{} *{qualifier} {name}, ", array.ty));
        let result = self.results.iter().fold("1ul".to_owned(), |all, result| format!("({all}) * 31 + {result}"));
        format!(
            "__attribute__((noinline)) static unsigned long {name}({}int count, int k) {{\nconst {} n = {count};\n{}{code}return {result};\n}}\n",
            parameters.collect::<String>(),
            self.random.pick(&["int", "long"]),
            self.declarations,
        )
    }
}
