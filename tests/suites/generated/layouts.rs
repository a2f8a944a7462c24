//! Random structs and unions under each layout: their sizes, alignments, and the bytes that each member takes.

use crate::compare::Program;
use sancc_tests::{CLANG, Checked, Random};

const RECORDS: usize = 25;

const PRELUDE: &str = r#"int printf(const char *, ...);
typedef long loose __attribute__((aligned(2)));
enum kind { ONE = 1 };
static void show(void *object, unsigned long size) {
    for (unsigned char *byte = object; size--; *byte++ = 0) printf("%02x", *byte);
    printf("\n");
}
"#;

const INTEGERS: &[(&str, usize)] = &[
    ("char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("enum kind", 32),
    ("long", 64),
    ("__int128", 128),
    ("_Bool", 1),
    ("_BitInt(200)", 200),
];

fn attribute(random: &mut Random) -> &'static str {
    let choices = ["packed", "aligned(2)", "aligned(4)", "aligned(16)"];
    if random.percent(12) { random.pick(&choices) } else { "" }
}

/// The definition, and the statements that show it.
fn record(random: &mut Random, number: usize, flags: &str) -> (String, String) {
    let (mut members, mut uses) = (String::new(), String::new());

    let pack = random.pick(&["", "", "", "1", "2", "4", "8"]);
    let (keyword, layout) = (random.pick(&["struct", "struct", "struct", "union"]), random.pick(&["ms_struct", ""]));
    let (is_limited, is_microsoft) =
        (flags.contains("pack") || !pack.is_empty(), flags.contains("-mms") || !layout.is_empty());
    // clang loses track of a unit of 256 bits.
    let integers = &INTEGERS[..INTEGERS.len() - usize::from(is_microsoft)];
    let mut integer = random.pick(integers);
    for index in 0..1 + random.below(7) {
        if random.percent(55) {
            integer = random.pick(integers);
        }
        let (ty, bits) = integer;
        let width = 1 + random.below(bits) / random.pick(&[1, 4]);
        let (member, is_set) = match random.below(12) {
            // Under a limit, clang lets the unit after such a member overlap the one before it.
            0 if !(is_limited && is_microsoft) => (format!("{ty} : 0"), false),
            1 => (format!("{ty} : {width}"), false),
            2 if number > 0 => (format!("record{} m{index}", random.below(number)), false),
            2..5 => (format!("{} m{index}", random.pick(&[ty, "loose", "double"])), true),
            _ => (format!("{ty} m{index} : {width}"), true),
        };
        // Where a limit is less than what a bit-field asks for, sancc follows gcc.
        let own = Some(attribute(random))
            .filter(|&own| own == "packed" || !member.contains(':') || !is_limited || is_microsoft);
        members += &format!("    {member} __attribute__(({}));\n", own.unwrap_or_default());
        if is_set {
            uses += &format!("    v{number}.m{index} = -1, show(&v{number}, sizeof v{number});\n");
        }
    }

    let definition = format!(
        "#pragma pack({pack})\ntypedef {keyword} __attribute__(({layout}, {})) {{\n{members}}} record{number};\n\
         record{number} v{number};\n",
        attribute(random)
    );
    (definition, format!("    printf(\"{number}: %zu %zu\\n\", sizeof v{number}, _Alignof(record{number}));\n{uses}"))
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let flags = ["", "-mms-bitfields", "-fpack-struct", "-fpack-struct=4 -mms-bitfields"][seed as usize % 4];
    let (definitions, uses): (String, String) = (0..RECORDS).map(|number| record(&mut random, number, flags)).unzip();
    let mut program = Program::new("layouts", seed, format!("{PRELUDE}{definitions}int main(void) {{\n{uses}}}\n"));
    program.flags = flags;
    program.compare(&mut random, &[CLANG])
}
