//! What the small generators share: templates, random builds, and the comparison with another compiler's output.
//!
//! Their programs include no header and are built in only two ways each, so that thousands of seeds take minutes.

use sancc_tests::{Checked, Outcome, Random, Sandbox};

/// For every command: 4 GB of memory, 20 seconds of processor time and no large file. A program gets one second.
const LIMITS: &str = "ulimit -v 4000000 -t 20 -f 100000 -c 0";
/// The quickest way to link.
pub const LINK: &str = "-fuse-ld=gold -no-pie";
pub const GCC: &str = "gcc -pipe -fno-pie -fno-asynchronous-unwind-tables -Wno-psabi";

/// Declares `mix`, which adds to a checksum and gives some of its bits, and `report`, which prints and clears it.
pub const CHECKSUM: &str = r#"int printf(const char *, ...);
static unsigned long sum;
__attribute__((noinline)) static unsigned mix(unsigned long x) {
    sum = (sum ^ x) * 0x100000001b3 + (sum >> 29) + 1;
    return sum >> 40 & 7;
}
__attribute__((noinline)) static void report(const char *name) { printf("%s %lx\n", name, sum); sum = 0; }
"#;

/// Replaces each `$` and the letter after it, from left to right.
pub fn expand(template: &str, mut fill: impl FnMut(char) -> String) -> String {
    let (mut text, mut characters) = (String::new(), template.chars());
    while let Some(character) = characters.next() {
        match character {
            '$' => text += &fill(characters.next().expect("a letter follows")),
            _ => text.push(character),
        }
    }
    text
}

/// Replaces each `$` and its letter by one of that letter's templates, and so on within that.
pub fn derive(random: &mut Random, template: &str, rules: fn(char) -> &'static [&'static str]) -> String {
    expand(template, |letter| {
        let choice = random.pick(rules(letter));
        derive(random, choice, rules)
    })
}

pub fn random_level(random: &mut Random) -> String {
    random
        .pick(&["-O0", "-O0 -g", "-O1", "-O2", "-O2", "-O2", "-O2 -g", "-O3", "-O3 -fPIC", "-Os", "-Oz", "-Og -g"])
        .into()
}

/// Flags that run the optimizer's passes in any order, each of which must keep the program's meaning.
pub fn random_pipeline(random: &mut Random) -> String {
    const PASSES: &str = "sroa sroa instcombine instcombine simplifycfg simplifycfg jump-threading jump-threading gvn \
        gvn sccp dce dse sink restore-offsets if-convert libcalls lower-expect licm loop-rotate loop-unroll loop-unroll<300> indvars \
        loop(loop-rotate,licm,loop-unroll) cgscc(inline) cgscc(inline<200>,function(sroa,gvn),function-effects) \
        loop-vectorize loop(loop-rotate,loop-vectorize) loop(loop-rotate,loop-deletion) loop(loop-rotate,loop-idiom) \
        loop(loop-rotate,loop-carry) unread-blocks loop-unswitch loop-reduce loop-promote loop-exit-values loop-unroll-partly slp-vectorizer \
        function-effects globalopt globaldce library-effects";
    let known: Vec<&str> = PASSES.split(' ').collect();
    // Until locals are promoted, most passes find little to do.
    let mut passes = Vec::from_iter(random.percent(85).then_some("sroa"));
    passes.extend((0..2 + random.below(14)).map(|_| random.pick(&known)));
    passes.extend(random.percent(30).then_some("tail-calls"));
    format!("-O2{} '-passes={}'", random.pick(&["", "", " -g"]), passes.join(","))
}

/// A generated program, in a sandbox as `program.c`.
pub struct Program {
    sandbox: Sandbox,
    name: String,
    source: String,
    pub link_flags: &'static str,
    /// For every compiler.
    pub flags: &'static str,
}

impl Program {
    pub fn new(generator: &str, seed: u64, source: String) -> Self {
        let sandbox = Sandbox::default();
        sandbox.write("program.c", &source);
        Self { sandbox, name: format!("{generator}-{seed}.c"), source, link_flags: LINK, flags: "" }
    }

    pub fn shell(&self, script: &str) -> Outcome {
        self.sandbox.shell(&format!("{LIMITS}; {script}"))
    }

    /// Leaves the source of a program that failed where it outlasts the test.
    pub fn keep_if_failed(&self, result: Checked) -> Checked {
        result.map_err(|problem| {
            let path = format!("{}/{}", env!("CARGO_TARGET_TMPDIR"), self.name);
            std::fs::write(&path, &self.source).expect("the folder is writable");
            format!("{problem}\nthe program is in {path}")
        })
    }

    fn output(&self, compiler: &str) -> Checked<Outcome> {
        self.shell(&format!(
            "{compiler} -w -fwrapv {} {} program.c -o program; ulimit -t 1; exec ./program",
            self.flags, self.link_flags
        ))
        .succeeded()
    }

    /// Builds the program at a random level and with a random pipeline. It must print each line on which the reference
    /// compilers agree. Any after the first is asked only if a line differs.
    pub fn compare(&self, random: &mut Random, references: &[&str]) -> Checked {
        let mut expected: Vec<String> = Vec::new();
        let result = [random_level(random), random_pipeline(random)].iter().try_for_each(|flags| {
            let ours = self.output(&format!("$CC {flags} -verify-each"))?;
            let mut wrong: Vec<usize> = (0..=ours.stdout.lines().count()).collect();
            for (index, reference) in references.iter().enumerate() {
                if index == expected.len() {
                    expected.push(self.output(reference)?.stdout);
                }
                wrong.retain(|&line| {
                    let [ours, theirs, first] =
                        [&ours.stdout, &expected[index], &expected[0]].map(|text| text.lines().nth(line));
                    ours != theirs && theirs == first
                });
                if wrong.is_empty() {
                    return ours.require(|ours| !ours.stdout.is_empty(), "the program printed nothing").map(drop);
                }
            }
            let [found, wanted] =
                [&ours.stdout, &expected[0]].map(|text| text.lines().nth(wrong[0]).unwrap_or_default());
            Err(format!("with {flags} the program prints\n{found}\nand not\n{wanted}"))
        });
        self.keep_if_failed(result)
    }
}
