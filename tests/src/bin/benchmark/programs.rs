//! Builds and runs the real programs in several ways in turn, and prints each figure as a ratio to the first way's.

use crate::measure::{ENOUGH_SECONDS, RUNS, measure, measure_builds, short_name, start_table, words};
use crate::{Choices, chart};
use sancc_tests::programs::Program;
use sancc_tests::{CLANG, Checked, Sandbox, sancc};

/// One way to build a program.
pub struct Contender<'c> {
    pub label: &'c str,
    pub compiler: &'c str,
    pub flags: &'c str,
}

pub struct Build {
    sandbox: Sandbox,
    /// CPU seconds to compile, peak megabytes, kilobytes of machine code, and CPU seconds to run.
    pub figures: [f64; 4],
}

fn build(program: &Program, &Contender { compiler, flags, .. }: &Contender) -> Checked<Build> {
    let sandbox = Sandbox::default();
    let sources = program.sources();
    let objects: Vec<String> = (0..sources.len()).map(|index| format!("{index}.o")).collect();
    // Under LTO the link does half of the compiling, and makes the code.
    let is_lto = flags.contains("-flto");
    let flags = &format!("{flags}{}", if is_lto && compiler == CLANG { " -fuse-ld=lld" } else { "" });
    let mut commands: Vec<Vec<String>> =
        sources.iter().zip(&objects).map(|(source, object)| program.compile_arguments(flags, source, object)).collect();
    if is_lto {
        commands.push(program.compile_arguments(flags, &program.workload(), "workload.o"));
        commands.push(words(&format!("{flags} workload.o {} -lm -o program", objects.join(" "))));
    }
    let [(seconds, megabytes)] = measure_builds(&sandbox, [compiler], &commands)?;
    if !is_lto {
        program.link(&sandbox, compiler, flags, &objects)?;
    }
    let sections = sandbox
        .shell(&format!("size -A {}", if is_lto { "program".into() } else { objects.join(" ") }))
        .succeeded()?
        .stdout;
    let code = sections
        .lines()
        .filter(|line| line.starts_with(".text"))
        .filter_map(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok());
    Ok(Build { sandbox, figures: [seconds, megabytes, code.sum::<f64>() / 1024.0, f64::MAX] })
}

pub fn build_and_run(program: &Program, contenders: &[Contender]) -> Checked<Vec<Build>> {
    let mut builds = contenders.iter().map(|contender| build(program, contender)).collect::<Checked<Vec<_>>>()?;
    // Sanitized code is several times slower, so less work takes as long.
    let is_sanitized = contenders[0].flags.contains("-fsanitize=");
    let scale = program.benchmark_scale.div_ceil(if is_sanitized { 5 } else { 1 }).to_string();
    let mut spent = 0.0;
    for _ in 0..RUNS {
        for Build { sandbox, figures } in &mut builds {
            let (seconds, _) = measure(sandbox, "./program", std::slice::from_ref(&scale))?;
            (figures[3], spent) = (figures[3].min(seconds), spent + seconds);
        }
        if spent > ENOUGH_SECONDS * builds.len() as f64 {
            break;
        }
    }
    Ok(builds)
}

pub fn compare(caption: &str, programs: impl Iterator<Item = &'static Program>, contenders: &[Contender]) -> Checked {
    tabulate(caption, programs, contenders).map(drop)
}

/// Gives each contender's geometric means of the seconds to compile and to run.
fn tabulate(
    caption: &str,
    programs: impl Iterator<Item = &'static Program>,
    contenders: &[Contender],
) -> Checked<Vec<(f64, f64)>> {
    start_table(
        &format!("{caption}; in parentheses, the ratio to {}", contenders[0].label),
        &["Program", "Build", "Compile, CPU s", "Peak memory, MB", "Code, KB", "Run, CPU s"],
    );
    let mut all = vec![Vec::<[f64; 4]>::new(); contenders.len()];
    let mut without_sqlite = vec![0.0; contenders.len()];
    for program in programs {
        let builds = build_and_run(program, contenders)?;
        for (index, (build, contender)) in builds.iter().zip(contenders).enumerate() {
            let ratio: [f64; 4] = std::array::from_fn(|column| build.figures[column] / builds[0].figures[column]);
            let cells = [0, 1, 2, 3]
                .map(|column| format!("{:.*} ({:.3})", [3, 0, 0, 3][column], build.figures[column], ratio[column]));
            println!("| {} | {} | {} |", program.name, contender.label, cells.join(" | "));
            all[index].push(build.figures);
            without_sqlite[index] += if program.name == "sqlite" { 0.0 } else { build.figures[0] };
        }
    }
    let mean = |index: usize, column: usize| {
        (all[index].iter().map(|figures| figures[column].ln()).sum::<f64>() / all[index].len() as f64).exp()
    };
    for (index, contender) in contenders.iter().enumerate().skip(1) {
        let cells = [0, 1, 2, 3].map(|column| format!("({:.3})", mean(index, column) / mean(0, column)));
        println!("| geometric mean | {} | {} |", contender.label, cells.join(" | "));
    }
    for (contender, sum) in contenders.iter().zip(&without_sqlite).skip(1).filter(|entry| *entry.1 > 0.0) {
        println!("| sum without sqlite | {} | {sum:.3} ({:.3}) | | | |", contender.label, sum / without_sqlite[0]);
    }
    Ok((0..contenders.len()).map(|index| (mean(index, 0), mean(index, 3))).collect())
}

pub fn run(choices: &Choices) -> Checked {
    let mut points = Vec::new();
    for flags in choices.flags_or(&["-O0", "-O2", "-O2 -g -fsanitize=address,fuzzer-no-link"]) {
        let can_take_flags = |compiler: &&str| match *compiler {
            "gcc" => !flags.contains("fuzzer") && !flags.contains("=thin") && !flags.contains("memory"),
            "tcc" => !flags.contains("-f"),
            _ => true,
        };
        let others = [sancc(), "gcc", "tcc"]
            .into_iter()
            .filter(can_take_flags)
            .filter(|compiler| choices.has_compiler(compiler));
        let contenders: Vec<Contender> = [CLANG]
            .into_iter()
            .chain(others)
            .map(|compiler| Contender { label: short_name(compiler), compiler, flags })
            .collect();
        let means = tabulate(&format!("`{flags}`"), choices.programs(), &contenders)?;
        for (contender, (compiling, running)) in contenders.iter().zip(means) {
            points.push(chart::Point { compiler: contender.label, flags, compiling, running });
        }
    }
    let write = |path: &str| std::fs::write(path, chart::draw(&points)).map_err(|error| format!("{path}: {error}"));
    choices.value("--chart=").map_or(Ok(()), write)
}
