//! Loops for the vectorizer and its kin: their results, and under a sanitizer their first reports.

mod closed_forms;
mod kernel;

pub use closed_forms::check as check_closed_forms;

use crate::compare::{GCC, Program, random_pipeline};
use kernel::Kernel;
use sancc_tests::{Checked, Random, Sandbox};

const KERNELS: usize = 40;
const FEATURES: [&str; 6] = ["", "-mavx2", "", "-msse4.2", "-mavx2 -mfma", "-mavx"];

fn source(random: &mut Random) -> String {
    let (mut functions, mut table) = (String::new(), String::new());
    for number in 0..KERNELS {
        let mut kernel = Kernel::new(random);
        functions += &kernel.text(&format!("kernel{number}"));
        let is_like_first = |index: &usize| !kernel.is_restricted && kernel.arrays[*index].ty == kernel.arrays[0].ty;
        let may_overlap: u32 = (0..3).filter(is_like_first).map(|index| 1 << index).sum();
        let arrays = kernel.arrays.iter().map(|array| {
            let (is_float, (lowest, highest)) = (u8::from(["float", "double"].contains(&array.ty)), array.offsets);
            format!("{{sizeof({}), {is_float}, {}, {}, {highest}}}, ", array.ty, array.stride, lowest.min(highest))
        });
        let (count, arrays) = (kernel.fixed_count.unwrap_or(0), arrays.collect::<String>());
        table += &format!("{{(void *)kernel{number}, {may_overlap}, {count}, {{{arrays}}}}},\n");
    }
    include_str!("harness.c")
        .replace("#include \"kernels.h\"", &format!("{functions}static Kernel kernels[] = {{\n{table}}};"))
}

/// Each build prints what gcc's does without optimization, and the usual one vectorizes some of the loops.
pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let program = Program::new("loops", seed, source(&mut random));
    let output = |compiler: &str| {
        program
            .shell(&format!("{compiler} -w {} program.c -lm -o program; exec ./program", program.link_flags))
            .succeeded()
    };
    let features = FEATURES[seed as usize % FEATURES.len()];
    let others = [
        "-O3 -g",
        "-O2 -fwrapv -fno-strict-aliasing",
        "-O2 -fno-math-errno",
        "-O1 -fvectorize -funroll-loops",
        "-Os",
        &random_pipeline(&mut random),
    ];
    let other = format!("{} {}", random.pick(&others), random.pick(&FEATURES));
    program.keep_if_failed(output(GCC).and_then(|expected| {
        for flags in [format!("-O2 {features} -Rpass=loop-vectorize"), other] {
            let found = output(&format!("$CC {flags} -verify-each"))?;
            if let Some((ours, theirs)) =
                found.stdout.lines().zip(expected.stdout.lines()).find(|pair| pair.0 != pair.1)
            {
                return Err(format!("with {flags} the program prints {ours}, and not {theirs}"));
            }
            found.require(
                |found| found.stderr.contains("vectorized") || !flags.contains("-Rpass"),
                "no loop was vectorized",
            )?;
        }
        Ok(())
    }))
}

/// With bad elements in the first, a middle and the last round, each run makes the report that it does without
/// optimization: the same access, at the same address and line.
pub fn check_reports(seed: u64) -> Checked {
    let mut random = Random(seed);
    let source = source(&mut random);
    let (program, sandbox) =
        (Program::new("loop-reports", seed, source.clone()), Sandbox::with_files(&[("program.c", &source)]));
    let accesses =
        ["load", "store"].map(|verb| [1, 2, 4, 8].map(|size| format!(",--wrap=__asan_report_{verb}{size}")).concat());
    let sanitizer = match seed % 3 {
        2 => "memory -Wl,--wrap=__msan_warning_with_origin_noreturn".to_owned(),
        _ => format!(
            "{} -Wl{}",
            random.pick(&["address", "address", "address,signed-integer-overflow"]),
            accesses.concat()
        ),
    };
    let reports = |flags: &str| -> Checked<Vec<String>> {
        let build = format!("$CC -w -g -DPLANT -verify-each -no-pie {flags} -fsanitize={sanitizer} program.c -lm");
        let printed = sandbox.shell(&format!("{build}; ./a.out >printed; cat printed")).succeeded()?.stdout;
        let places = sandbox.shell("grep -o '0x.*' printed | addr2line -s | cut -d' ' -f1").succeeded()?.stdout;
        let mut places = places.lines();
        let placed = |line: &str| {
            line.split_once("0x")
                .map_or(line.to_owned(), |(report, _)| format!("{report}{}", places.next().unwrap_or("?")))
        };
        Ok(printed.lines().map(placed).collect())
    };
    let level = random.pick(&[
        "-O2",
        "-O2",
        "-O1",
        "-O3 -flto",
        "-O2 -flto=thin",
        "-O2 -flto=thin -fsanitize-lto-phase=postlink",
    ]);
    let flags = format!("{level} {}", random.pick(&FEATURES));
    program.keep_if_failed(reports("-O0").and_then(|expected| {
        let found = reports(&flags)?;
        if expected.iter().filter(|line| line.contains("program.c")).count() < KERNELS {
            return Err("hardly any bug is reported".into());
        }
        match (0..expected.len()).find(|&index| found.get(index) != Some(&expected[index])) {
            Some(index) => Err(format!(
                "with {flags} -fsanitize={sanitizer}, a run gives {:?}, and not {}",
                found.get(index),
                expected[index]
            )),
            None => Ok(()),
        }
    }))
}
