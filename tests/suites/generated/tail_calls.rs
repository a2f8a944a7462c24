//! Functions of one random signature that hand their arguments, shuffled, to each other by `musttail`. The results are
//! those of gcc's plain calls, and the stack does not grow.

use crate::compare::{CHECKSUM, GCC, Program};
use sancc_tests::{Checked, Random};

const FUNCTIONS: usize = 3;

const PRELUDE: &str = r#"#ifdef __sancc__
#define TAIL __attribute__((musttail))
#define ABI(name) __attribute__((name))
#define STAYS_FLAT static void *frame; if (!frame) frame = __builtin_frame_address(0); mix(frame != __builtin_frame_address(0))
#else
#define TAIL
#define ABI(name)
#define STAYS_FLAT mix(0)
#endif
typedef struct { int a; double b; } Mixed;
typedef struct { long a, b; } Pair;
typedef struct { long a, rest[4]; } Large;
typedef struct { long a, rest[60]; } Huge;
typedef struct { char a, b, c; } Small;
"#;

/// A type, and whether it is a struct, whose number is then in its member `a`.
const TYPES: &[(&str, bool)] = &[
    ("char", false),
    ("unsigned short", false),
    ("int", false),
    ("long", false),
    ("float", false),
    ("double", false),
    ("long double", false),
    ("__int128", false),
    ("Mixed", true),
    ("Pair", true),
    ("Large", true),
    ("Huge", true),
    ("Small", true),
];

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let abi = random.pick(&["sysv_abi", "sysv_abi", "preserve_none", "ms_abi"]);
    let kinds: Vec<_> = (0..2 + random.below(3)).map(|_| random.pick(TYPES)).collect();
    let (result, parameters): (_, Vec<_>) =
        (random.pick(TYPES), (0..1 + random.below(14)).map(|_| random.pick(&kinds)).collect());
    let number = |index: usize| format!("p{index}{}", if parameters[index].1 { ".a" } else { "" });
    let list = |item: &mut dyn FnMut(usize) -> String| (0..parameters.len()).map(item).collect::<Vec<_>>().join(", ");
    let head = format!("(int count, {})", list(&mut |index| format!("{} p{index}", parameters[index].0)));
    let mut source = format!(
        "{CHECKSUM}{PRELUDE}typedef ABI({abi}) {} Step{head};\nStep f0, f1, f2;\nStep *const steps[] = {{f0, f1, f2}};\n",
        result.0
    );
    for function in 0..FUNCTIONS {
        let arguments = list(&mut |index| {
            let alike: Vec<usize> =
                (0..parameters.len()).filter(|&other| parameters[other] == parameters[index]).collect();
            match random.percent(75) {
                true => format!("p{}", random.pick(&alike)),
                false => format!(
                    "({}){{(long){} + count & 63}}",
                    parameters[index].0,
                    number(random.below(parameters.len()))
                ),
            }
        });
        source += &format!(
            "{} f{function}{head} {{\nSTAYS_FLAT;\n{};\nif (!count) return ({0}){{mix(1)}};\nTAIL return {}(count - 1, {arguments});\n}}\n",
            result.0,
            list(&mut |index| format!("mix({})", number(index))),
            random.pick(&["f0", "f1", "f2", "steps[mix(2) % 3]"]),
        );
    }
    let first = list(&mut |index| format!("({}){{{}}}", parameters[index].0, index + 1));
    source +=
        &format!("int main(void) {{ mix(f0(12, {first}){}); report(\"sum\"); }}\n", if result.1 { ".a" } else { "" });
    Program::new("tail_calls", seed, source).compare(&mut random, &[GCC])
}
