//! A random program that can be edited. It is only compiled, and uses whatever could make a key miss something.

use sancc_tests::{Random, Sandbox};

const FUNCTIONS: usize = 12;

/// `@` is some function, `#` a digit, and `$` one of three macros, strings or variables.
const STATEMENTS: &[&str] = &[
    "x += @(s, x + #);",
    "x += @(s, #);",
    "if (x > #) return @(s, x - 1);",
    "x ^= @(s, x) + @(s, x);",
    "x += apply(@, s, x);",
    "x += handlers[#%2](s, x);",
    "x += outer.inner->run(s, x) + outer.inner->name[0];",
    "x += outer.inner->run == @;",
    "x += twice(x) + twice(x) + pure(x) + forced(x);",
    "x = x * LIMIT$ + #;",
    "x += numbers[#] + numbers[x & 7];",
    "x += strlen(text$) + (strcmp(text$, \"w#\") == 0);",
    "use(\"literal #\");",
    "x += \"abc#\"[3];",
    "x += setting$;",
    "global$ += x; x += global$;",
    "{ static int count = #; x += count++; }",
    "s->a += x; s->b = #; x += s->a;",
    "{ struct S copy = *s; copy.c[x & 3] = #; use(&copy); }",
    "{ char buffer[# + 1]; memset(buffer, x, sizeof buffer); use(buffer); }",
    "{ int unset; if (x & 1) unset = #; x += unset; }",
    "{ int sized[(x & 7) + 1]; use(sized); }",
    "for (int i = 0; i < x; i++) { int step = i * #; s->c[i & 3] += step; }",
    "for (int i = 0; i < 64; i++) table[i] += x;",
    "for (int i = 0; i < #; i++) x += helper(x, i);",
    "{ int t = #; if (x & 2) { t = helper(x, 1); } else if (x & 4) { t = same(same(t)); } x += t; }",
    "switch (x) { case 0: x = @(s, 1); break; case 1: x = #; break; case 2: use(s); case 3: x++; break; case 1#: x--; }",
    "x += (int)(x * #.5) + (int)((__int128)x * x >> 70);",
    "{ four v = {x, #, 2, 3}; v = v * v + 1; x += v[1] + v[x & 3]; }",
    "local += x;",
    "x += __LINE__;",
    "if (x == #) stop();",
    "if (x == 7#) noisy();",
    "x += weak ? weak(x) : other_name(s, x);",
    "__asm__(\"addl $#, %0\" : \"+r\"(x));",
    "__asm__ volatile(\"jmp .Lover%=\\n.Lover%=:\" ::: \"memory\");",
    "__asm__ volatile(\"incl %0\" : \"+m\"(global$));",
    "{ static int own; __asm__ volatile(\"incl %0\" : \"+m\"(own)); }",
    "{ __label__ out; __asm__ goto(\"jz %l0\" :::: out); x++; out:; }",
    "{ __label__ one, two; static void *const to[] = {&&one, &&two}; goto *to[x & 1]; one: x++; two:; }",
    "_Pragma(\"clang loop vectorize(enable)\") for (int i = 0; i < x; i++) use(s);",
    "\n#include \"part.h\"\n",
];

const QUALIFIERS: &[&str] = &[
    "",
    "",
    "static",
    "static",
    "static",
    "static inline",
    "static __attribute__((noinline))",
    "static __attribute__((cold))",
    "__attribute__((weak))",
    "__attribute__((visibility(\"hidden\")))",
    "static __attribute__((no_sanitize(\"address\")))",
    "__attribute__((flatten))",
];

/// The ways in which each thing in the header may be declared.
const DECLARATIONS: &[&[&str]] = &[
    &["#define LIMIT0 #"],
    &["#define LIMIT1 (x & #)", "#define LIMIT1 #"],
    &["#ifndef LIMIT2\n#define LIMIT2 #\n#endif"],
    &["", "struct Unused { int a[1#]; }; struct Unused unused;", "const char *first(void) { return \"first #\"; }"],
    &[
        "struct S { int a; long b; int c[4]; };",
        "struct S { long b; int a; int c[4]; };",
        "struct S { int a, b; short c[4]; char pad[1#]; };",
        "struct S { volatile int a; long b : 20; int c[4]; };",
    ],
    &["typedef int four __attribute__((vector_size(16)));", "typedef unsigned four __attribute__((vector_size(16)));"],
    &["static const int numbers[10] = {1, #, 3, #, 5, #, 7, #, 9, #};", "int numbers[10] = {#};"],
    &["static const char text0[] = \"w#\", *const text1 = \"w#\";\nstatic char text2[] = \"w#\";"],
    &["static int setting0 = #; const int setting1 = #;", "static int setting0; extern const int setting1;"],
    &["static int setting2 = #;", "static int setting2 = #; void set(int x) { setting2 = x; }"],
    &["int global0, global1; static int global2;", "extern int global0; static int global1; int global2 = #;"],
    &["int table[64];", "extern int table[];", "static int table[6#];"],
    &["_Thread_local int local;", "extern _Thread_local int local;", "static int local;"],
    &["int pure(int) __attribute__((const));", "int pure(int);", "static int pure(int x) { return x / 1#; }"],
    &["void stop(void);", "_Noreturn void stop(void);", "void stop(void) __attribute__((cold));"],
    &["void noisy(void);", "void noisy(void) __attribute__((warning(\"noise #\")));"],
    &["int weak(int);", "int weak(int) __attribute__((weak));"],
    &["void use(const void *); unsigned long strlen(const char *); int strcmp(const char *, const char *);"],
    &["void *memset(void *, int, unsigned long);"],
    &["static int same(int x) { int y = x; return y; }", "static int same(int x) {\n return x; }"],
    &["static int twice(int x) { return pure(x) + #; }", "static int twice(int x) { use(&x); return x; }"],
    &["static inline __attribute__((always_inline)) int forced(int x) { int a[2] = {x, #}; return twice(a[x & 1]); }"],
    &["static int helper(int x, int y) { int z = x; if (y) z = same(x + #); return z; }"],
    &["typedef int run(struct S *, int); static int apply(run *f, struct S *s, int x) { return f(s, x + #); }"],
];

/// These come after the prototypes.
const TABLES: &[&[&str]] = &[
    &["static run *const handlers[] = {@, @};", "run *handlers[] = {@, @};"],
    &["static const struct Inner { run *run; const char *name; const void *back; } inner = {@, \"#\", &inner};"],
    &["static const struct { const struct Inner *inner; } outer = {&inner};"],
    &[
        "run other_name;",
        "int named(struct S *s, int x) { return #; } run other_name __attribute__((alias(\"named\")));",
    ],
];

const FLAGS: &[&str] = &[
    "-DLIMIT2=5",
    "-fno-omit-frame-pointer",
    "-fno-strict-aliasing",
    "-fstack-protector-strong",
    "-fcf-protection",
    "-fno-builtin",
    "-fwrapv",
    "-mavx2",
    "-ffunction-sections",
    "-fsemantic-interposition",
    "-Rpass=inline",
    "-Wframe-larger-than=64",
    "-Wno-pass-failed",
    "-gline-tables-only",
    "-O1",
];

const SIZES_OF_GAP: [usize; 5] = [0, 1, 2, 9, 900];

struct Function {
    number: usize,
    qualifier: &'static str,
    statements: Vec<String>,
    lines_before: usize,
    /// Otherwise it is only declared.
    is_defined: bool,
}

pub struct Program {
    random: Random,
    declarations: Vec<String>,
    tables: Vec<String>,
    part: String,
    functions: Vec<Function>,
    /// Those that the lists leave out.
    ignored: Vec<usize>,
    pub flags: Vec<&'static str>,
}

fn fill(template: &str, random: &mut Random) -> String {
    let mut text = String::new();
    for (position, character) in template.char_indices() {
        let (before, after) = (&template[..position], &template[position + 1..]);
        match character {
            '@' => text += &format!("f{}", random.below(FUNCTIONS)),
            '#' if !after.starts_with(char::is_alphabetic) => text += &random.below(10).to_string(),
            '$' if before.ends_with(char::is_alphabetic) => text += &random.below(3).to_string(),
            _ => text.push(character),
        }
    }
    text
}

fn one_of(templates: &[&str], random: &mut Random) -> String {
    fill(random.pick(templates), random)
}

fn toggle<T: PartialEq>(list: &mut Vec<T>, item: T) {
    match list.iter().position(|each| *each == item) {
        Some(position) => drop(list.remove(position)),
        None => list.push(item),
    }
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let [declarations, tables] =
            [DECLARATIONS, TABLES].map(|all| all.iter().map(|ways| one_of(ways, &mut random)).collect());
        let function = |number: usize| Function {
            number,
            qualifier: random.pick(QUALIFIERS),
            statements: (0..1 + random.below(5)).map(|_| one_of(STATEMENTS, &mut random)).collect(),
            lines_before: 0,
            is_defined: true,
        };
        let functions = (0..FUNCTIONS).map(function).collect();
        Self { random, declarations, tables, part: "x++;".into(), functions, ignored: Vec::new(), flags: Vec::new() }
    }

    pub fn edit(&mut self) {
        let random = &mut self.random;
        let (chosen, other) = (random.below(FUNCTIONS), random.below(FUNCTIONS));
        let function = &mut self.functions[chosen];
        let position = random.below(function.statements.len());
        match random.below(20) {
            0..=2 => function.statements[position] = one_of(STATEMENTS, random),
            3 | 4 => function.statements.insert(position, one_of(STATEMENTS, random)),
            5 => function.statements[position] = random.pick(&["", "\n", "  /* moved */"]).into(),
            6 => function.lines_before = random.pick(&SIZES_OF_GAP),
            7 => function.qualifier = random.pick(QUALIFIERS),
            8 => function.is_defined = !function.is_defined,
            9 => self.functions.swap(chosen, other),
            10..=14 => {
                let index = random.below(DECLARATIONS.len());
                self.declarations[index] = "\n".repeat(random.below(2)) + &one_of(DECLARATIONS[index], random);
            }
            15 | 16 => {
                let index = random.below(TABLES.len());
                self.tables[index] = one_of(TABLES[index], random);
            }
            17 => self.part = one_of(&["x += #;", "\n{ int y = x; use(&y); }"], random),
            18 => toggle(&mut self.ignored, chosen),
            _ => toggle(&mut self.flags, random.pick(FLAGS)),
        }
    }

    /// Writes `a.c`, its headers, and the list `ignored`.
    pub fn write(&self, sandbox: &Sandbox) {
        let head = |function: &Function| {
            let qualifier = if function.is_defined { function.qualifier } else { "" };
            format!("{qualifier} int f{}(struct S *s, int x)", function.number)
        };
        let mut text = String::from("#include \"a.h\"\n");
        text.extend(self.functions.iter().map(|function| head(function) + ";\n"));
        text += &(self.tables.join("\n") + "\n");
        for function in self.functions.iter().filter(|function| function.is_defined) {
            let (gap, body) = ("\n".repeat(function.lines_before), function.statements.join("\n    "));
            text += &format!("{gap}{} {{\n    {body}\n    return x;\n}}\n", head(function));
        }
        text += "int start(struct S *s) { return f0(s, 1) + f1(s, 2) + f2(s, 3) + f3(s, s->a) + f4(s, s->a); }\n";
        sandbox.write("a.c", text);
        sandbox.write("a.h", self.declarations.join("\n") + "\n");
        sandbox.write("part.h", format!("{}\n", self.part));
        sandbox.write("ignored", String::from_iter(self.ignored.iter().map(|number| format!("fun:f{number}\n"))));
    }
}
