//! Quick, seeded runs of the fuzz targets, the inputs that once broke them, and round trips of the IR.

use regex_lite::{Captures, Regex};
use sancc_fuzz::{TARGETS, modules};
use sancc_ir::{Module, parse_module, print_module};
use sancc_options::{CodeGenOptions, LtoMode, OptimizationLevel};
use sancc_tests::{Random, is_full_run, repository};
use std::collections::{HashMap, VecDeque};

/// As much stack as the driver gives the compiler.
fn with_large_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 30).spawn(work).unwrap().join().unwrap();
}

/// Changes a byte, or moves a word or a line, a few times over.
fn damage(input: &[u8], random: &mut Random) -> Vec<u8> {
    let separators = random.pick(&[&b" (),;["[..], b"\n", b"\0\x01"]);
    let mut parts: Vec<&[u8]> = input.split_inclusive(|byte| separators.contains(byte)).collect();
    for _ in 0..random.below(3) {
        let (to, from) = (random.below(parts.len()), random.below(parts.len()));
        parts[to] = parts[from];
    }
    let mut damaged = parts.concat();
    if damaged == input {
        damaged[random.below(input.len())] ^= 1 << random.below(8);
    }
    damaged
}

#[test]
fn damaged_input_never_panics() {
    with_large_stack(|| {
        let mut findings = Vec::new();
        for target in &TARGETS {
            let seeds: Vec<Vec<u8>> = (target.seeds)().into_iter().filter(|seed| !seed.is_empty()).collect();
            assert!(seeds.len() > 10, "{} has too few seeds", target.name);
            for (number, seed) in (0..if is_full_run() { 50_000 } else { 1000 }).zip(seeds.iter().cycle()) {
                let input = damage(seed, &mut Random(number));
                if std::panic::catch_unwind(|| (target.run)(&input)).is_err() {
                    let path = format!("{}/{}.{number}", env!("CARGO_TARGET_TMPDIR"), target.name);
                    std::fs::write(&path, input).unwrap();
                    findings.push(path);
                }
            }
        }
        assert!(findings.is_empty(), "these inputs cause a panic: {findings:#?}");
    });
}

#[test]
fn what_the_fuzzers_found_stays_fixed() {
    with_large_stack(|| {
        for entry in repository().join("tests/fuzz/findings").read_dir().unwrap().flatten() {
            let name = entry.file_name().into_string().unwrap();
            let target = TARGETS.iter().find(|target| name.starts_with(&format!("{}.", target.name))).unwrap();
            let input = std::fs::read(entry.path()).unwrap();
            assert!(std::panic::catch_unwind(|| (target.run)(&input)).is_ok(), "{name}");
        }
    });
}

/// The lines of a dump, with its metadata numbered in the order of first mention. Reading numbers it afresh, and leaves
/// out what nothing mentions.
fn renumbered(text: &str) -> Vec<String> {
    let (definition, mention) = (Regex::new(r"^!(\d+) = ").unwrap(), Regex::new(r"!(\d+)").unwrap());
    let nodes: HashMap<&str, &str> =
        text.lines().filter_map(|line| Some((definition.captures(line)?.extract::<1>().1[0], line))).collect();
    let mut pending: VecDeque<&str> = text.lines().filter(|line| !definition.is_match(line)).collect();
    let (mut numbers, mut lines) = (HashMap::new(), Vec::new());
    while let Some(line) = pending.pop_front() {
        let renumber = |found: &Captures| {
            let next = numbers.len();
            let number = numbers.entry(found[1].to_owned()).or_insert_with(|| {
                pending.extend(nodes.get(&found[1]));
                next
            });
            format!("!{number}")
        };
        lines.push(mention.replace_all(line, renumber).into_owned());
    }
    lines
}

#[test]
fn printed_ir_parses_to_the_same_ir() {
    let modules = modules();
    assert!(modules.len() > 100);
    for module in modules {
        let reread = |text: &str| print_module(&parse_module(text).unwrap_or_else(|error| panic!("{error:?}\n{text}")));
        let text = print_module(&module);
        let again = reread(&text);
        let (before, after) = (renumbered(&text), renumbered(&again));
        before.iter().zip(&after).for_each(|(before, after)| assert_eq!(before, after));
        assert_eq!(before.len(), after.len());
        assert_eq!(reread(&again), again);
    }
}

/// Stores a module in an LTO object, and gives its text as a back end that changes nothing sees it.
fn stored_and_loaded(module: Module) -> String {
    let object = sancc_lto::write_object(module, LtoMode::Thin, OptimizationLevel::O0).unwrap();
    let units = sancc_lto::read_units("a.o", &object).unwrap();
    let options = CodeGenOptions::default();
    let mut config = sancc_pipeline::lto_config(&options, None, None).unwrap();
    config.custom_pipeline = Some(String::new());
    config.pre_codegen_hook = Box::new(|_, _, _| Ok(()));
    config.generate_code = Box::new(|module, _, _| Ok(print_module(&module).into_bytes()));
    let plans = [sancc_lto::Plan::default()];
    let prepared = sancc_lto::jobs(&units, &plans)[0].prepare(&config).unwrap();
    String::from_utf8(prepared.compile(&config, &mut String::new()).unwrap()).unwrap()
}

#[test]
fn stored_ir_loads_as_the_same_ir() {
    for mut module in modules() {
        module.functions.iter_mut().for_each(sancc_ir::Function::compact);
        // The text form leaves some things out.
        let loaded = sancc_store::StoredModule::new(&module).unwrap().load().unwrap();
        for (loaded, function) in loaded.functions.iter().zip(&module.functions) {
            assert_eq!(format!("{:?}", loaded.values), format!("{:?}", function.values));
        }
        assert_eq!(format!("{:?}", loaded.symbols.table()), format!("{:?}", module.symbols.table()));
        assert_eq!(print_module(&module), stored_and_loaded(module));
    }
}
