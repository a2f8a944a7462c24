//! Random arithmetic on every kind of number, an assignment a line.

use sancc_tests::Random;

const PRELUDE: &str = "enum level { LOW, HIGH = 7 } e; struct { int s : 5; unsigned u : 9; } f;
_Bool b; char c; unsigned char uc; short s; unsigned short us; int i; unsigned u; long l; unsigned long ul; float r; double d;\n";
const INTEGERS: [&str; 12] = ["b", "c", "uc", "s", "us", "i", "u", "l", "ul", "e", "f.s", "f.u"];
const CONSTANTS: [&str; 16] =
    ["0", "1", "2", "7", "127", "128", "255", "0xff", "256", "65535", "-1", "8u", "1L", "0x80000000", "HIGH", "'a'"];
const OPERATORS: [&str; 14] = ["+", "-", "*", "/", "%", "&", "|", "^", "<", ">=", "==", "!=", "&&", "||"];

fn integer(random: &mut Random, depth: u32) -> String {
    if depth == 0 || random.percent(20) {
        return if random.percent(70) { random.pick(&INTEGERS) } else { random.pick(&CONSTANTS) }.to_owned();
    }
    let [first, second] = [(); 2].map(|()| integer(random, depth - 1));
    match random.below(20) {
        0 => format!("{}({first})", random.pick(&["-", "~", "!"])),
        1 => format!("({}){first}", random.pick(&["char", "unsigned char", "int", "unsigned", "long"])),
        2 => format!("({} ? {first} : {second})", random.pick(&INTEGERS)),
        // An undefined shift of constants is a constant for some of clang's checks, and not for others.
        3 => format!("({first} >> {})", random.pick(&["1", "8", "24", "i"])),
        4 => format!("({} << {})", random.pick(&INTEGERS), random.pick(&["1", "8", "40", "-1", "i"])),
        5 => format!("({} << {})", random.pick(&["1", "2"]), random.pick(&INTEGERS)),
        _ => format!("({first} {} {second})", random.pick(&OPERATORS)),
    }
}

pub fn generate(seed: u64) -> String {
    let (mut random, mut text) = (Random(seed), PRELUDE.to_owned());
    for line in 0..600 {
        let depth = 1 + random.below(3) as u32;
        let mut value = integer(&mut random, depth);
        if random.percent(15) {
            value +=
                &format!(" {} {}", random.pick(&["+", "*", "<", "=="]), random.pick(&["r", "d", "0.5", "0.1", "2.f"]));
        }
        let target = if random.percent(85) { random.pick(&INTEGERS) } else { random.pick(&["r", "d"]) };
        text += &format!("void f{line}(void) {{ {target} {} {value}; }}\n", random.pick(&["=", "=", "=", "+="]));
    }
    text
}
