//! Random branches, loops and jumps that set and read locals, a statement a line.

use sancc_tests::Random;

struct Generator {
    random: Random,
    text: String,
}

impl Generator {
    fn local(&mut self) -> &'static str {
        self.random.pick(&["a", "b", "c"])
    }

    fn condition(&mut self) -> String {
        match self.random.below(12) {
            0 => self.random.pick(&["0", "1", "OFF", "ON"]).to_owned(),
            1 => format!("test() &&\n({} = test())", self.local()),
            2 => format!("test() ||\n{}", self.local()),
            _ => "test()".to_owned(),
        }
    }

    fn block(&mut self, head: &str, depth: u32, may_break: bool, tail: &str) {
        // Which line of a dead loop clang names depends on how it numbers its blocks.
        let before = if head.starts_with(['w', 'd', 'f']) { "test();\n" } else { "" };
        self.text += &format!("{before}{head} {{\n");
        self.statements(depth, may_break);
        self.text += &format!("}}{tail}\n");
    }

    fn statements(&mut self, depth: u32, may_break: bool) {
        for _ in 0..=self.random.below(3) {
            let (local, condition) = (self.local(), self.condition());
            match self.random.below(if depth == 0 { 10 } else { 17 }) {
                0..4 => self.text += &format!("{local} = test();\n"),
                4..7 => self.text += &format!("use({local});\n"),
                7 => self.text += "test();\n",
                8 if may_break => self.text += "break;\n",
                8 | 9 => {
                    self.text += self.random.pick(&["return 0;\n", "die();\n", "goto out;\n", "test();\n", "test();\n"])
                }
                10 | 11 => self.block(&format!("if ({condition})"), depth - 1, may_break, ""),
                12 => {
                    self.block(&format!("if ({condition})"), depth - 1, may_break, "");
                    self.block("else", depth - 1, may_break, "");
                }
                13 => self.block(&format!("while ({condition})"), depth - 1, true, ""),
                14 => self.block("do", depth - 1, true, &format!(" while ({condition});")),
                15 => self.block(&format!("for (; {condition};\ntest())"), depth - 1, true, ""),
                _ => {
                    self.text += "switch (test()) {\n";
                    for label in &["case 1:", "case 2:", "default:"][..=self.random.below(3)] {
                        self.text += &format!("{label}\n");
                        self.statements(depth - 1, true);
                    }
                    self.text += "}\n";
                }
            }
        }
    }
}

pub fn generate(seed: u64) -> String {
    let text = "#define OFF 0\n#define ON 1\nint test(void); void use(int); _Noreturn void die(void);\n".to_owned();
    let mut generator = Generator { random: Random(seed), text };
    for number in 0..120 {
        generator.text += &format!("int f{number}(void) {{\nint a, b, c;\n");
        generator.statements(2, false);
        generator.text += "out:\n";
        let (local, returns) = (generator.local(), generator.random.percent(70));
        generator.text += &format!("{}({local});\n}}\n", if returns { "return " } else { "use" });
    }
    generator.text
}
