//! Random function signatures, with the caller and the callee built by different compilers. Each compiler builds the
//! whole program, whose callers reach the other's callees: directly, through pointers and as tail calls.

use crate::compare::{GCC, LINK, Program, random_level, random_pipeline};
use sancc_tests::{Checked, Random};

const FUNCTIONS: usize = 5;

const PRELUDE: &str = r#"int printf(const char *, ...);
#ifdef BY_GCC
#define OWN(name) gcc_##name
#define OTHER(name) sancc_##name
#else
#define OWN(name) sancc_##name
#define OTHER(name) gcc_##name
#endif
void check(int holds, int line, int value);
#define CHECK(value, holds) check(holds, __LINE__, value);
#define EACH(do) do(0) do(1) do(2) do(3) do(4) do(5) do(6) do(7) do(8) do(9) do(10) do(11) do(12)
static volatile int one = 1;
#define HOLD(n) long whole##n = one + n; double real##n = one * n;
#define HELD(n) CHECK(100 + n, whole##n == 1 + n && real##n == n)
#define SPOIL(n) __asm__ volatile("pcmpeqb %%xmm" #n ", %%xmm" #n : : : "xmm" #n);
#define SPOIL_GENERAL(name) __asm__ volatile("mov $-1, %%" name : : : name);
#define SPOIL_SOME EACH(SPOIL) SPOIL_GENERAL("rsi") SPOIL_GENERAL("rbx") SPOIL_GENERAL("rdx") SPOIL_GENERAL("r9") SPOIL_GENERAL("r13")
"#;

/// gcc's `va_arg` overlooks that its own callers pass most sizes by reference.
const NEXT_OF_MICROSOFT: &str = r#"#ifdef BY_GCC
#define NEXT(list, T) (sizeof(T) <= 8 && __builtin_popcount(sizeof(T)) == 1 ? *(T *)((list += 8) - 8) : **(T **)((list += 8) - 8))
#else
#define NEXT __builtin_va_arg
#endif
"#;

const MAIN: &str = r#"#ifdef BY_GCC
void check(int holds, int line, int value) { if (!holds) printf("line %d: value %d\n", line, value); }
void sancc_calls(void);
int main(void) { gcc_calls(); printf("half\n"); sancc_calls(); printf("done\n"); }
#endif
"#;

/// These keep their type as variable arguments.
const WIDE: &[&str] = &[
    "int",
    "int",
    "long",
    "double",
    "double",
    "void *",
    "long double",
    "__int128",
    "__float128",
    "_Float16",
    "_Complex _Float16",
    "_Complex float",
    "_Complex double",
    "_Complex long double",
    "_Complex int",
    "_Complex char",
];
const NARROW: &[&str] = &["char", "unsigned char", "short", "unsigned short", "float", "float", "_Float16", "_Bool"];
const LANES: [(&str, usize); 7] =
    [("_Float16", 2), ("char", 1), ("short", 2), ("int", 4), ("long", 8), ("float", 4), ("double", 8)];

#[derive(Clone)]
struct CType {
    name: String,
    /// The way to each scalar in it that holds a value, and that scalar's type.
    leaves: Vec<(String, &'static str)>,
}

struct Generator {
    random: Random,
    declarations: String,
    count: usize,
    /// The attribute of the callees, if any.
    convention: &'static str,
}

impl Generator {
    fn vector(&mut self) -> CType {
        let (lane, lane_size) = self.random.pick(&LANES);
        let size = self.random.pick(&[2, 4, 8, 8, 16, 16, 16, 32, 64]).max(lane_size);
        self.count += 1;
        let name = format!("v{}", self.count);
        self.declarations += &format!("typedef {lane} {name} __attribute__((vector_size({size})));\n");
        CType {
            name,
            leaves: [0, size / lane_size - 1]
                .into_iter()
                .skip(usize::from(size == lane_size))
                .map(|index| (format!("[{index}]"), lane))
                .collect(),
        }
    }

    fn scalar(&mut self, allows_narrow: bool) -> CType {
        if self.random.below(9) == 0 {
            return self.vector();
        }
        let name =
            if allows_narrow && self.random.percent(60) { self.random.pick(NARROW) } else { self.random.pick(WIDE) };
        CType { name: name.into(), leaves: vec![(String::new(), name)] }
    }

    fn attribute(&mut self, choices: &[&str], chance: usize) -> String {
        if self.random.percent(chance) {
            format!(" __attribute__(({}))", self.random.pick(choices))
        } else {
            String::new()
        }
    }

    fn record(&mut self, depth: u32) -> CType {
        let is_union = self.random.below(5) == 0;
        let (mut body, mut leaves) = (String::new(), Vec::new());
        for index in 0..self.random.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4]) {
            let member =
                if depth > 0 && self.random.below(5) == 0 { self.record(depth - 1) } else { self.scalar(true) };
            let within = |path: String| {
                member.leaves.iter().map(|(rest, ty)| (format!("{path}{rest}"), *ty)).collect::<Vec<_>>()
            };
            let own = match self.random.below(7) {
                0 => {
                    let (base, widest) =
                        self.random.pick(&[("unsigned", 32), ("unsigned long", 64), ("unsigned char", 8)]);
                    let unnamed = self.random.pick(&["", "", "int : 0; ", "int : 7; "]);
                    body += &format!("{unnamed}{base} m{index} : {}; ", 7 + self.random.below(widest - 6));
                    vec![(format!(".m{index}"), "unsigned")]
                }
                1 | 2 => {
                    let length: usize = self.random.pick(&[0, 0, 1, 2, 2, 3, 3, 40]);
                    body += &format!("{} m{index}[{length}]; ", member.name);
                    let ends = (0..length).filter(|&element| element == 0 || element == length - 1);
                    ends.flat_map(|element| within(format!(".m{index}[{element}]"))).collect()
                }
                _ => {
                    body += &format!("{} m{index}{}; ", member.name, self.attribute(&["packed", "aligned(8)"], 10));
                    within(format!(".m{index}"))
                }
            };
            if !is_union || leaves.len() < own.len() {
                leaves.retain(|_| !is_union);
                leaves.extend(own);
            }
        }
        self.count += 1;
        let name = format!("{} r{}", if is_union { "union" } else { "struct" }, self.count);
        let attribute = self.attribute(&["packed", "packed", "packed", "aligned(16)", "aligned(32)"], 25);
        self.declarations += &format!("{name} {{ {body}}}{attribute};\n");
        CType { name, leaves }
    }

    /// One that travels in one or two registers, if so many are left.
    fn plain_record(&mut self) -> CType {
        let members =
            (0..1 + self.random.below(2)).map(|index| (format!(".m{index}"), self.random.pick(&["double", "long"])));
        let leaves: Vec<(String, &'static str)> = members.collect();
        let body: String = leaves.iter().map(|(path, ty)| format!("{ty} {}; ", &path[1..])).collect();
        self.count += 1;
        self.declarations += &format!("struct r{} {{ {body}}};\n", self.count);
        CType { name: format!("struct r{}", self.count), leaves }
    }

    fn scalar_or_plain_record(&mut self, allows_narrow: bool, wide: &[&'static str]) -> CType {
        let names = if allows_narrow && self.random.percent(30) { NARROW } else { wide };
        let name = self.random.pick(names);
        if self.random.percent(25) {
            self.plain_record()
        } else {
            CType { name: name.into(), leaves: vec![(String::new(), name)] }
        }
    }

    fn any(&mut self, allows_narrow: bool) -> CType {
        // clang, which alone has these conventions, departs from the psABI on rarer types.
        if self.convention.starts_with("preserve") {
            return self.scalar_or_plain_record(allows_narrow, &WIDE[..7]);
        }
        if self.random.below(2) == 0 { self.record(2) } else { self.scalar(allows_narrow) }
    }

    /// Statements that give a variable its value, and statements that check it.
    fn value(&mut self, ty: &CType, name: &str) -> (String, String) {
        let (mut set, mut check) = (format!("{} {name}; ", ty.name), String::new());
        for (index, (path, leaf)) in ty.leaves.iter().enumerate().step_by(1 + ty.leaves.len() / 5) {
            let number = 1 + self.random.below(120);
            let value = match *leaf {
                "__int128" => format!("((__int128){number} << 70 | {number})"),
                "char" | "short" | "int" | "long" => format!("-{number}"),
                _ if leaf.starts_with("_Complex") => format!("({number} + {number}i)"),
                _ => format!("({leaf}){number}"),
            };
            set += &format!("{name}{path} = {value}; ");
            check += &format!("CHECK({index}, {name}{path} == {value}) ");
        }
        (set + "\n", check + "\n")
    }

    /// The callee, and the function that calls it.
    fn function(&mut self, number: usize) -> String {
        let (convention, has_most_registers) = (self.convention, self.convention == "preserve_none");
        let count = self.random.pick(&[0, 1, 2, 3, 4, 7, 12]) * (1 + usize::from(has_most_registers));
        let named = if count > 1 && !has_most_registers && self.random.below(3) == 0 {
            1 + self.random.below(count - 1)
        } else {
            count
        };
        let (mut parameters, mut arguments, mut sending, mut receiving) =
            (Vec::new(), Vec::new(), String::new(), String::new());
        // A long list may start by taking all but the last registers of one class.
        let (filler, filled) = self.random.pick(&[("double", 6), ("double", 7), ("long", 4), ("long", 5), ("", 0)]);
        for index in 0..count {
            let ty = match index {
                // `NEXT` goes by size, which is not all that gcc's callers do.
                _ if convention == "ms_abi" && index >= named => self.scalar_or_plain_record(false, WIDE),
                _ if count < 12 || index > filled => self.any(index + 1 < named || named == count),
                _ if index == filled => self.plain_record(),
                _ => CType { name: filler.into(), leaves: vec![(String::new(), filler)] },
            };
            let name = format!("a{index}");
            let (set, check) = self.value(&ty, &name);
            if index == named {
                let family = if convention == "ms_abi" { "ms_va" } else { "va" };
                receiving += &format!("__builtin_{family}_list list; __builtin_{family}_start(list, a{}); ", named - 1);
                parameters.push("...".into());
            }
            if index < named {
                parameters.push(format!("{} {name}", ty.name));
            } else {
                receiving += &format!("{0} {name} = NEXT(list, {0}); ", ty.name);
            }
            (sending, receiving) = (sending + &set, receiving + &check);
            arguments.push(name);
        }
        let result = self.any(true);
        let (set, check) = self.value(&result, "result");
        let (ty, arguments) = (result.name, arguments.join(", "));
        let parameters = if count == 0 { "void".into() } else { parameters.join(", ") };
        let callee = self.random.pick(&["OTHER(f#)", "pointer#"]).replace('#', &number.to_string());
        let (attribute, spoil, call) = match convention {
            "" => (String::new(), "", format!("return {callee}({arguments});")),
            _ => (
                format!("__attribute__(({convention})) "),
                "SPOIL_SOME ",
                format!("EACH(HOLD) {ty} result = {callee}({arguments}); EACH(HELD) return result;"),
            ),
        };
        format!(
            "{attribute}{ty} OWN(f{number})({parameters}) {{\n{receiving}{spoil}{set}return result; }}\n\
             __typeof__(OWN(f{number})) OTHER(f{number});\n\
             static __typeof__(OWN(f{number})) *volatile pointer{number} = OTHER(f{number});\n\
             __attribute__((noinline)) static {ty} pass{number}(void) {{\n{sending}{call} }}\n\
             static void call{number}(void) {{ {ty} result = pass{number}(); {check}}}\n"
        )
    }
}

pub fn check(seed: u64) -> Checked {
    check_with("signatures", seed, "")
}

/// Here the caller also holds many values across the call, and the callee overwrites many registers.
pub fn check_conventions(seed: u64) -> Checked {
    let conventions = ["ms_abi", "preserve_none", "ms_abi", "preserve_most", "preserve_all"];
    check_with("conventions", seed, conventions[seed as usize % conventions.len()])
}

fn check_with(name: &str, seed: u64, convention: &'static str) -> Checked {
    let declarations =
        if convention == "ms_abi" { NEXT_OF_MICROSOFT } else { "#define NEXT __builtin_va_arg\n" }.into();
    let mut generator = Generator { random: Random(seed), declarations, count: 0, convention };
    let functions: String = (0..FUNCTIONS).map(|number| generator.function(number)).collect();
    let calls: String = (0..FUNCTIONS).map(|number| format!("call{number}(); ")).collect();
    let source = format!("{PRELUDE}{}{functions}void OWN(calls)(void) {{ {calls}}}\n{MAIN}", generator.declarations);
    let (program, random) = (Program::new(name, seed, source), &mut generator.random);
    let flags = if random.percent(75) { random_level(random) } else { random_pipeline(random) };
    let peer = match convention {
        "" => GCC.into(),
        "ms_abi" => format!("{GCC} -O1"),
        _ => "clang-19 -O1 -fno-pie".into(),
    };
    let script = format!(
        "{peer} -w -DBY_GCC -c program.c; $CC {flags} -w -verify-each {LINK} program.c program.o -o program; ulimit -t 1; ./program"
    );
    let outcome = program.shell(&script).require(|outcome| outcome.stdout == "half\ndone\n", "values were lost");
    program.keep_if_failed(outcome.map(drop))
}
