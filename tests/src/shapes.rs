//! The shapes that generated code has, at any size. Each program exits with 0 only if it computed the right answer.

pub struct Shape {
    pub name: &'static str,
    /// The size at which the benchmark measures it, and compares it with a tenth of that.
    pub size: usize,
    pub source: fn(usize) -> String,
}

pub const SHAPES: [Shape; 10] = [
    Shape { name: "functions", size: 100_000, source: functions },
    Shape { name: "statements", size: 100_000, source: statements },
    Shape { name: "locals", size: 10_000, source: locals },
    Shape { name: "switch cases", size: 50_000, source: switch_cases },
    Shape { name: "goto handlers", size: 2_000, source: goto_handlers },
    Shape { name: "initializer bytes", size: 20_000_000, source: initializer_bytes },
    Shape { name: "else-if arms", size: 20_000, source: else_if_arms },
    Shape { name: "macro calls", size: 20_000, source: macro_calls },
    Shape { name: "cleanups", size: 2_000, source: cleanups },
    Shape { name: "jumps to one exit", size: 2_000, source: jumps_to_one_exit },
];

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// `call` works on `cells`, which start as their own indices.
fn program(definitions: &str, call: &str, expected: u32) -> String {
    format!(
        "{definitions}\nunsigned cells[64];\n\
         int main(void) {{ for (int i = 0; i < 64; i++) cells[i] = i; return {call} != {expected}u; }}\n"
    )
}

/// Each calls an earlier one, so that the call graph is a tree.
fn functions(count: usize) -> String {
    let definitions = repeated(count, |index| match index {
        0 => "unsigned f0(unsigned *p, int n) { return n; }\n".into(),
        _ => format!(
            "unsigned f{index}(unsigned *p, int n) {{ return n < 0 ? {index} : f{}(p, n + 1) + p[{}]; }}\n",
            index / 2,
            index % 64
        ),
    });
    let path = std::iter::successors(Some(count - 1), |index| Some(index / 2)).take_while(|&index| index > 0);
    program(&definitions, &format!("f{}(cells, 0)", count - 1), path.map(|index| index as u32 % 64 + 1).sum())
}

fn statements(count: usize) -> String {
    let body = repeated(count, |index| match index % 4 {
        0 => format!("a = a * 3 + p[{}];\n", index % 61),
        1 => format!("p[{}] ^= a >> 3;\n", index % 59),
        2 => format!("if (a & {}) b += a;\n", 1 << (index % 7)),
        _ => "n += b & 3;\n".into(),
    });
    let (mut cells, mut a, mut b, mut n): ([u32; 64], u32, u32, u32) =
        (std::array::from_fn(|index| index as u32), 1, 2, 0);
    for index in 0..count {
        match index % 4 {
            0 => a = a.wrapping_mul(3).wrapping_add(cells[index % 61]),
            1 => cells[index % 59] ^= a >> 3,
            2 => b = b.wrapping_add(if a & 1 << (index % 7) != 0 { a } else { 0 }),
            _ => n += b & 3,
        }
    }
    let function = format!("unsigned f(unsigned *p, unsigned a, unsigned b) {{ int n = 0;\n{body}return a ^ b ^ n; }}");
    program(&function, "f(cells, 1, 2)", a ^ b ^ n)
}

/// All are live across a call, and one in eight has its address taken.
fn locals(count: usize) -> String {
    let declarations = repeated(count, |index| {
        let escape = if index % 8 == 0 { format!(" touch(&v{index});") } else { String::new() };
        format!("unsigned v{index} = p[{}] + {index};{escape}\n", index % 64)
    });
    let sum = repeated(count, |index| format!("sum = sum * 3 + v{index};\n"));
    let value = |index: u32| index % 64 + index + u32::from(index.is_multiple_of(8));
    let definitions = format!(
        "__attribute__((noinline)) void touch(unsigned *p) {{ ++*p; }}\n\
         unsigned f(unsigned *p) {{\n{declarations}unsigned sum = 0; touch(p);\n{sum}return sum; }}"
    );
    program(
        &definitions,
        "f(cells)",
        (0..count as u32).fold(0, |sum: u32, index| sum.wrapping_mul(3).wrapping_add(value(index))),
    )
}

fn switch_cases(count: usize) -> String {
    let cases = repeated(count, |index| {
        format!("case {}: r = p[{}] + {index}; break;\n", index + index / 100 * 999, index % 64)
    });
    let function = format!("unsigned f(unsigned *p, int n) {{ unsigned r = 0; switch (n) {{\n{cases}}} return r; }}");
    program(&function, "f(cells, cells[50] + 1099)", 150 % 64 + 150)
}

fn goto_handlers(count: usize) -> String {
    let table = repeated(count, |index| format!("&&h{index}, "));
    let handlers = repeated(count - 1, |index| {
        format!(
            "h{}: a += p[{}]; b ^= a + {index}; if (b == 1) p[63] = a; goto *table[*code++];\n",
            index + 1,
            index % 64
        )
    });
    let function = format!(
        "unsigned f(unsigned *p, const short *code) {{ static void *const table[] = {{{table}}};\n\
         unsigned a = 0, b = 0; goto *table[*code++];\n{handlers}h0: return a + b; }}"
    );
    program(&function, "f(cells, (short[]){3, 6, 0})", 7 + (4 ^ 12))
}

fn initializer_bytes(count: usize) -> String {
    let byte = |index: usize| (index * 37 + index / 251) % 256;
    let mut text = String::from("const unsigned char data[] = {\n");
    let spellings: Vec<String> = (0..256).map(|byte| format!("{byte},")).collect();
    text.extend(
        (0..count).flat_map(|index| [spellings[byte(index)].as_str(), if index % 32 == 31 { "\n" } else { "" }]),
    );
    program(&(text + "};"), "data[sizeof data - cells[1]]", byte(count - 1) as u32)
}

fn else_if_arms(count: usize) -> String {
    let arms = repeated(count, |index| format!("if (n < {} && p[{}]) r = n * {index};\nelse ", index * 3, index % 64));
    let function = format!("unsigned f(unsigned *p, int n) {{ unsigned r;\n{arms}r = 0; return r; }}");
    program(&function, "f(cells, cells[20])", 20 * 7)
}

fn macro_calls(count: usize) -> String {
    let macros = "#define JOIN(a, b) a##b\n#define NAME(n) JOIN(entry, n)\n#define TWICE(x) ((x) + (x))\n\
        #define EIGHT(x) TWICE(TWICE(TWICE(x)))\n#define FIRST(a, ...) a\n\
        #define ENTRY(n, ...) enum { NAME(n) = EIGHT(FIRST(__VA_ARGS__)) + sizeof #n };\n";
    let calls = repeated(count, |index| format!("ENTRY({index}, EIGHT({index}), unused, (more, unused))\n"));
    program(&(macros.to_owned() + &calls), "entry12", 64 * 12 + 3)
}

/// Each is followed by an early return. The order of the cleanups shows in the answer.
fn cleanups(count: usize) -> String {
    let steps = repeated(count, |index| {
        format!(
            "unsigned v{index} __attribute__((cleanup(release))) = {index}; if (n == v{index}) return p[{}];\n",
            index % 64
        )
    });
    let definitions = format!(
        "unsigned trace; __attribute__((noinline)) void release(unsigned *p) {{ trace = trace * 3 + *p; }}\n\
         unsigned f(unsigned *p, unsigned n) {{\n{steps}return 0; }}\n\
         unsigned g(unsigned *p, unsigned n) {{ unsigned result = f(p, n); return result + trace; }}"
    );
    let stop = count as u32 / 2;
    let trace = (0..=stop).rev().fold(0, |trace: u32, value| trace.wrapping_mul(3).wrapping_add(value));
    program(&definitions, &format!("g(cells, cells[1] * {stop})"), trace.wrapping_add(stop % 64))
}

/// Each step sets a variable of its own, and all are read at the exit.
fn jumps_to_one_exit(count: usize) -> String {
    let declarations = repeated(count, |index| format!("unsigned v{index} = 0;\n"));
    let steps = repeated(count, |index| format!("v{index} = step(); if (v{index} > n) goto out;\n"));
    let sum = repeated(count, |index| format!("sum += v{index};\n"));
    let definitions = format!(
        "unsigned steps; __attribute__((noinline)) unsigned step(void) {{ return ++steps; }}\n\
         unsigned f(unsigned n) {{ unsigned sum = 0;\n{declarations}{steps}sum = 1; out:\n{sum}return sum; }}"
    );
    let stop = count as u32 / 2;
    program(&definitions, &format!("f(cells[1] * {stop})"), (1..=stop + 1).sum())
}
