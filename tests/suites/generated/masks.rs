//! Writes IR that makes and uses masks in every way, across a switch whose edges have weights, and compares with clang.

use sancc_tests::{CLANG, Checked, Random, Sandbox};

const FUNCTIONS: usize = 6;
const STEPS: usize = 24;

const MAIN: &str = r#"#include <stdio.h>
typedef unsigned char Bytes __attribute__((vector_size(64)));
extern void (*functions[])(Bytes *, Bytes *, int);
int main(void) {
    unsigned state = 1;
    for (int number = 0; functions[number]; number++)
        for (int round = 0; round < 12; round++) {
            Bytes in[2], out = {};
            for (int byte = 0; byte < 128; byte++) in[byte / 64][byte % 64] = (state = state * 69069 + 1) >> 24 & (round % 2 ? 255 : 1);
            functions[number](in, &out, round % 4);
            for (int byte = 0; byte < 64; byte++) printf("%02x%c", out[byte], byte < 63 ? ' ' : '\n');
        }
}"#;

struct Writer<'r> {
    random: &'r mut Random,
    count: usize,
    lane_bits: usize,
    /// The types of vectors, of their floating twins and of their masks.
    types: [String; 3],
    vectors: Vec<String>,
    masks: Vec<String>,
    text: String,
}

impl Writer<'_> {
    fn define(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.text.len());
        self.text += &format!("  {name} = {instruction}\n");
        name
    }

    fn vector(&mut self) -> String {
        self.vectors[self.random.below(self.vectors.len())].clone()
    }

    fn mask(&mut self) -> String {
        if self.masks.is_empty() || self.random.below(8) == 0 {
            let lanes: Vec<&str> = (0..self.count).map(|_| self.random.pick(&["i1 true", "i1 false"])).collect();
            return format!("<{}>", lanes.join(", "));
        }
        self.masks[self.masks.len() - 1 - self.random.below(self.masks.len().min(4))].clone()
    }

    fn step(&mut self) {
        let ([vector, floats, mask], count) = (self.types.clone(), self.count);
        let (left, right, first, second) = (self.vector(), self.vector(), self.mask(), self.mask());
        let made = match self.random.below(9) {
            // Masks of one type then come from lanes of two sizes.
            1 if self.lane_bits > 8 && count * self.lane_bits > 128 => {
                let [all, narrow] = [2 * count, count].map(|count| format!("<{count} x i{}>", self.lane_bits / 2));
                let [left, right] = [left, right].map(|each| {
                    let halves = self.define(format!("bitcast {vector} {each} to {all}"));
                    let picks = Vec::from_iter((0..count).map(|lane| format!("i32 {}", 2 * lane))).join(", ");
                    self.define(format!("shufflevector {all} {halves}, {all} {halves}, <{count} x i32> <{picks}>"))
                });
                format!("icmp ult {narrow} {left}, {right}")
            }
            0 if self.lane_bits >= 32 => {
                let [left, right] =
                    [left, right].map(|each| self.define(format!("bitcast {vector} {each} to {floats}")));
                format!(
                    "fcmp {} {floats} {left}, {right}",
                    self.random.pick(&["oeq", "ult", "one", "uno", "oge", "ueq"])
                )
            }
            0 | 1 => {
                format!("icmp {} {vector} {left}, {right}", self.random.pick(&["eq", "ne", "ult", "sge", "sgt", "ule"]))
            }
            2 => format!("{} {mask} {first}, {second}", self.random.pick(&["and", "or", "xor"])),
            3 => {
                let [from, to] = [0; 2].map(|_| self.random.below(count));
                let truth = self.define(format!("extractelement {mask} {first}, i32 {from}"));
                match self.random.below(2) {
                    0 => format!("insertelement {mask} {second}, i1 {truth}, i32 {to}"),
                    _ => format!("select i1 {truth}, {mask} {first}, {mask} {second}"),
                }
            }
            4 => {
                let picks: Vec<String> = (0..count).map(|_| format!("i32 {}", self.random.below(2 * count))).collect();
                format!("shufflevector {mask} {first}, {mask} {second}, <{count} x i32> <{}>", picks.join(", "))
            }
            5 if count >= 8 => {
                let bits = self.define(format!("bitcast {mask} {first} to i{count}"));
                let product = self.define(format!("mul i{count} {bits}, 37"));
                format!("bitcast i{count} {product} to {mask}")
            }
            5 | 6 => {
                let chosen = self.define(format!("select {mask} {first}, {vector} {left}, {vector} {right}"));
                return self.vectors.push(chosen);
            }
            _ => {
                let lanes = self.define(format!("sext {mask} {first} to {vector}"));
                let sum = self.define(format!("add {vector} {left}, {lanes}"));
                return self.vectors.push(sum);
            }
        };
        let made = self.define(made);
        self.masks.push(made);
    }

    fn function(mut self, number: usize) -> String {
        let [vector, _, mask] = self.types.clone();
        let second = self.define("getelementptr i8, ptr %in, i64 64".into());
        self.vectors = ["%in", &second].map(|address| self.define(format!("load {vector}, ptr {address}"))).into();
        (0..STEPS).for_each(|_| self.step());
        let incoming: Vec<String> = (0..4).map(|way| format!("[ {}, %way{way} ]", self.mask())).collect();
        self.text += &format!(
            "  switch i32 %way, label %way0 [ i32 1, label %way1 i32 2, label %way2 i32 3, label %way3 ], !prof !{number}\n"
        );
        (0..4).for_each(|way| self.text += &format!("way{way}:\n  br label %join\n"));
        self.text += "join:\n";
        let joined = self.define(format!("phi {mask} {}", incoming.join(", ")));
        self.masks.push(joined);
        (0..STEPS).for_each(|_| self.step());
        let mut sum = self.vector();
        for each in self.masks.clone() {
            let (lanes, doubled) = (
                self.define(format!("sext {mask} {each} to {vector}")),
                self.define(format!("add {vector} {sum}, {sum}")),
            );
            let tripled = self.define(format!("add {vector} {doubled}, {sum}"));
            sum = self.define(format!("add {vector} {tripled}, {lanes}"));
        }
        let weights: String = (0..4).map(|_| format!(", i32 {}", self.random.pick(&[0, 1, 1, 9, 5000]))).collect();
        format!(
            "define void @f{number}(ptr %in, ptr %out, i32 %way) #0 {{\nentry:\n{}  store {vector} {sum}, ptr %out\n  ret void\n}}
            !{number} = !{{!\"branch_weights\"{weights}}}\n",
            self.text
        )
    }
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let choices = [
        ("+sse2", 128, true),
        ("+avx", 256, is_x86_feature_detected!("avx")),
        ("+avx2", 256, is_x86_feature_detected!("avx2")),
        ("+avx512f,+evex512", 512, is_x86_feature_detected!("avx512f")),
        ("+avx512bw,+evex512", 512, is_x86_feature_detected!("avx512bw")),
    ];
    let runnable = Vec::from_iter(choices.into_iter().filter(|choice| choice.2));
    let (features, widest, _) = runnable[seed as usize % runnable.len()];
    let mut function = |number: usize| {
        let lane_bits = random.pick(&[8, 16, 32, 64]);
        let count = random.pick(&[128, widest, widest]) / lane_bits;
        let integer = format!("i{lane_bits}");
        let lanes = [integer.as_str(), if lane_bits == 64 { "double" } else { "float" }, "i1"];
        let types = lanes.map(|lane| format!("<{count} x {lane}>"));
        Writer {
            random: &mut random,
            count,
            lane_bits,
            types,
            vectors: Vec::new(),
            masks: Vec::new(),
            text: String::new(),
        }
        .function(number)
    };
    let mut module: String = (0..FUNCTIONS).map(&mut function).collect();
    module += &format!("attributes #0 = {{ \"target-features\"=\"{features}\" }}\n");
    let names: Vec<String> = (0..FUNCTIONS).map(|number| format!("f{number}")).collect();
    let table = format!("void {}(void); void *functions[] = {{{}, 0}};", names.join("(void), "), names.join(", "));
    let sandbox = Sandbox::with_files(&[("masks.ll", &module), ("main.c", MAIN), ("table.c", &table)]);
    // With AVX-512, clang 19 never finishes some of these.
    let script = format!(
        "$CC -c main.c table.c; sed 's/{features}/+sse2/' masks.ll > plain.ll; {CLANG} -w plain.ll main.o table.o; ./a.out > expected
        $CC -O2 -S -emit-llvm masks.ll -o again.ll
        for arguments in '-O0 masks.ll' '-O2 masks.ll' '-O1 -msse4.2 -flto=thin again.ll'; do
            $CC -verify-each $arguments main.o table.o; ./a.out | diff expected -
        done"
    );
    sandbox.expect(&script, "").map_err(|problem| format!("{problem}\n{module}"))
}
