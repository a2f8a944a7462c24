//! Random function signatures, with the caller and the callee built by different compilers.

use sancc_tests::{Checked, Random, Sandbox, sancc};

const FUNCTIONS: usize = 60;

/// These keep their type as variable arguments.
const WIDE: [&str; 7] = ["int", "long", "double", "void *", "long double", "__int128", "_Complex double"];
const NARROW: [&str; 8] =
    ["char", "unsigned char", "short", "unsigned short", "float", "float", "_Bool", "_Complex float"];
const LANES: [(&str, usize); 6] = [("char", 1), ("short", 2), ("int", 4), ("long", 8), ("float", 4), ("double", 8)];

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
}

impl Generator {
    fn vector(&mut self) -> CType {
        let (lane, lane_size) = self.random.pick(&LANES);
        let size = self.random.pick(&[2, 4, 8, 8, 16, 16, 16, 32, 64]).max(lane_size);
        self.count += 1;
        let name = format!("v{}", self.count);
        self.declarations += &format!("typedef {lane} {name} __attribute__((vector_size({size})));\n");
        CType { name, leaves: (0..size / lane_size).map(|index| (format!("[{index}]"), lane)).collect() }
    }

    fn scalar(&mut self, allows_narrow: bool) -> CType {
        if self.random.below(7) == 0 {
            return self.vector();
        }
        let name = if allows_narrow && self.random.below(2) == 0 {
            self.random.pick(&NARROW)
        } else {
            self.random.pick(&WIDE)
        };
        CType { name: name.into(), leaves: vec![(String::new(), name)] }
    }

    fn record(&mut self, depth: u32) -> CType {
        let is_union = self.random.below(5) == 0;
        let (mut body, mut leaves) = (String::new(), Vec::new());
        for index in 0..1 + self.random.below(3) {
            let member =
                if depth > 0 && self.random.below(5) == 0 { self.record(depth - 1) } else { self.scalar(true) };
            let within = |path: String| {
                member.leaves.iter().map(|(rest, ty)| (format!("{path}{rest}"), *ty)).collect::<Vec<_>>()
            };
            let own = match self.random.below(7) {
                0 => {
                    body += &format!("unsigned m{index} : {}; ", 7 + self.random.below(25));
                    vec![(format!(".m{index}"), "unsigned")]
                }
                1 => {
                    let length = 1 + self.random.below(3);
                    body += &format!("{} m{index}[{length}]; ", member.name);
                    (0..length).flat_map(|element| within(format!(".m{index}[{element}]"))).collect()
                }
                _ => {
                    body += &format!("{} m{index}; ", member.name);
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
        let attribute = if self.random.below(12) == 0 { " __attribute__((packed))" } else { "" };
        self.declarations += &format!("{name} {{ {body}}}{attribute};\n");
        CType { name, leaves }
    }

    fn any(&mut self, allows_narrow: bool) -> CType {
        if self.random.below(2) == 0 { self.record(2) } else { self.scalar(allows_narrow) }
    }

    /// Statements that give a variable its value, and statements that check it.
    fn value(&mut self, ty: &CType, name: &str) -> (String, String) {
        let (mut set, mut check) = (format!("{} {name}; ", ty.name), String::new());
        for (path, leaf) in &ty.leaves {
            let number = 1 + self.random.below(120);
            let value = match *leaf {
                "__int128" => format!("((__int128){number} << 70 | {number})"),
                "char" | "short" | "int" | "long" => format!("-{number}"),
                _ if leaf.starts_with("_Complex") => format!("({number} + {number}.5i)"),
                _ => format!("({leaf}){number}"),
            };
            set += &format!("{name}{path} = {value}; ");
            check += &format!("if ({name}{path} != {value}) fail(__func__, \"{name}{path}\"); ");
        }
        (set, check)
    }

    /// The callee, and the function that calls it.
    fn function(&mut self, number: usize) -> (String, String) {
        let count = self.random.below(12);
        let named = if count > 1 && self.random.below(3) == 0 { 1 + self.random.below(count - 1) } else { count };
        let (mut parameters, mut arguments, mut sending, mut receiving) =
            (Vec::new(), Vec::new(), String::new(), String::new());
        for index in 0..count {
            let (ty, name) = (self.any(index + 1 < named || named == count), format!("a{index}"));
            let (set, check) = self.value(&ty, &name);
            if index == named {
                receiving += &format!("va_list list; va_start(list, a{}); ", named - 1);
                parameters.push("...".into());
            }
            if index < named {
                parameters.push(format!("{} {name}", ty.name));
            } else {
                receiving += &format!("{0} {name} = va_arg(list, {0}); ", ty.name);
            }
            (sending, receiving) = (sending + &set, receiving + &check);
            arguments.push(name);
        }
        let result = self.any(true);
        let (set, check) = self.value(&result, "result");
        let header =
            format!("{} f{number}({})", result.name, if count == 0 { "void".into() } else { parameters.join(", ") });
        let call = format!("{} result = f{number}({});", result.name, arguments.join(", "));
        (
            format!("{header} {{ {receiving}{set}return result; }}\n"),
            format!("{header};\nvoid call{number}(void) {{ {sending}{call} {check}}}\n"),
        )
    }
}

pub fn check(seed: u64) -> Checked {
    let mut generator = Generator { random: Random(seed), declarations: String::new(), count: 0 };
    let (callees, callers): (String, String) = (0..FUNCTIONS).map(|number| generator.function(number)).unzip();
    let shared = format!(
        "#include <stdarg.h>\n#include <stdio.h>\nvoid fail(const char *, const char *);\n{}",
        generator.declarations
    );
    let calls: String = (0..FUNCTIONS).map(|number| format!("call{number}(); ")).collect();
    let report = r#"void fail(const char *function, const char *value) { printf("%s: %s\n", function, value); }"#;
    let sandbox = Sandbox::default();
    sandbox.write("callee.c", shared.clone() + &callees);
    sandbox.write("caller.c", format!("{shared}{callers}{report}\nint main(void) {{ {calls}puts(\"done\"); }}\n"));
    sandbox.shell("for side in caller callee; do gcc -w -Wno-psabi -c $side.c -o gcc-$side.o; done").succeeded()?;
    for level in ["-O0", "-O2"] {
        for (ours, theirs) in [("caller", "callee"), ("callee", "caller")] {
            let script = format!("{} {level} -w -verify-each {ours}.c gcc-{theirs}.o -o program; ./program", sancc());
            sandbox.shell(&script).require(|outcome| outcome.stdout == "done\n", "values were lost")?;
        }
    }
    Ok(())
}
