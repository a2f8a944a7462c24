//! The shape of the source, where the crate graph does not enforce it.

use regex_lite::Regex;
use sancc_tests::repository;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The text of each module, by a path such as `crate::run::link`.
fn modules(folder: &Path, path: &str) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for file in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        match name {
            // These two are the binary's crate, whose unit tests cargo always runs.
            "main" | "allocator" if folder.ends_with("driver/src") => {}
            _ if file.is_dir() => found.extend(modules(&file, &format!("{path}::{name}"))),
            "mod" | "lib" => _ = found.insert(path.to_owned(), std::fs::read_to_string(&file).unwrap()),
            _ => _ = found.insert(format!("{path}::{name}"), std::fs::read_to_string(&file).unwrap()),
        }
    }
    found
}

/// The paths that a module's text names from `crate` or `super`, made absolute, and its own children.
fn named_paths(module: &str, text: &str) -> Vec<String> {
    let group = Regex::new(r"((?:\w+::)+)\{([^{}]*)\}").unwrap();
    let mut text = Regex::new("//.*").unwrap().replace_all(text, "").into_owned();
    while group.is_match(&text) {
        let spell_out = |parts: &regex_lite::Captures| {
            parts[2].split(',').map(|name| format!("{}{}", &parts[1], name.trim())).collect::<Vec<_>>().join(",")
        };
        text = group.replace_all(&text, spell_out).into_owned();
    }
    let absolute = |path: &str| {
        let mut parts: Vec<&str> = if path.starts_with("super") { module.split("::").collect() } else { Vec::new() };
        path.split("::").for_each(|part| if part == "super" { _ = parts.pop() } else { parts.push(part) });
        parts.join("::")
    };
    let (paths, children) = (Regex::new(r"\b(crate|super)(::\w+)+").unwrap(), Regex::new(r"\bmod (\w+);").unwrap());
    let children = children.captures_iter(&text).map(|child| format!("{module}::{}", &child[1]));
    paths.find_iter(&text).map(|path| absolute(path.as_str())).chain(children).collect()
}

type Imports = BTreeMap<String, BTreeSet<String>>;

fn imports(modules: &BTreeMap<String, String>) -> Imports {
    let owner = |mut path: String| {
        while !modules.contains_key(&path) {
            path.truncate(path.rfind("::").unwrap());
        }
        path
    };
    let of = |module: &str, text| named_paths(module, text).into_iter().map(owner).filter(|it| it != module).collect();
    modules.iter().map(|(module, text)| (module.clone(), of(module, text))).collect()
}

/// The modules that are in a circle, or import one that is.
fn circular(mut imports: Imports) -> Vec<String> {
    while let Some(leaf) = imports.keys().find(|it| imports[*it].iter().all(|used| !imports.contains_key(used))) {
        imports.remove(&leaf.clone());
    }
    imports.into_keys().collect()
}

#[test]
fn a_circle_is_found() {
    let texts = [
        ("crate", "mod a; mod b; mod c;"),
        ("crate::a", "use super::{b::{self, Thing}, c};"),
        ("crate::b", "fn f() { crate::a::g() }"),
        ("crate::c", "// crate::a"),
    ];
    let modules = texts.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
    assert_eq!(circular(imports(&modules)), ["crate", "crate::a", "crate::b"]);
}

#[test]
fn the_driver_has_no_import_circle() {
    assert_eq!(circular(imports(&modules(&repository().join("driver/src"), "crate"))), [""; 0]);
}

#[test]
fn the_steps_of_the_driver_do_not_look_back() {
    let may_use = |part: &str| match part {
        "system" | "options" | "linker" => &[][..],
        "arguments" => &["system", "options", "linker"],
        "plan" => &["options", "linker", "arguments"],
        "run" => &["system", "options", "linker", "plan::data"],
        _ => panic!("say what '{part}' may use"),
    };
    let imports = imports(&modules(&repository().join("driver/src"), "crate"));
    assert!(imports["crate::run"].contains("crate::plan::data"));
    for (module, used) in &imports {
        let Some(part) = module.split("::").nth(1) else { continue };
        // The plan holds nothing of the command line's.
        let allowed = if module == "crate::plan::data" { &["options", "linker"] } else { may_use(part) };
        for other in used {
            let is_within = |part: &&str| format!("{other}::").starts_with(&format!("crate::{part}::"));
            assert!(allowed.iter().chain([&part]).any(is_within), "{module} uses {other}");
        }
    }
}

/// The crates that each may use, besides `options` and `support`.
const CRATES: [(&str, &[&str]); 20] = [
    ("support", &[]),
    ("codegen-options", &[]),
    ("frontend/source", &[]),
    ("frontend/preprocess", &["source"]),
    ("frontend/parse", &["source", "preprocess"]),
    ("frontend/regions", &["source", "preprocess", "parse"]),
    ("frontend/sema", &["source", "preprocess", "parse", "regions"]),
    ("frontend/lower", &["source", "regions", "sema", "ir"]),
    ("backend/ir", &[]),
    ("backend/passes", &["ir"]),
    ("backend/sanitize", &["ir", "passes"]),
    ("backend/store", &["ir"]),
    ("backend/lto", &["ir", "passes", "store"]),
    ("backend/mc", &["ir"]),
    ("backend/codegen", &["ir", "mc"]),
    ("backend/bpf", &["ir", "mc", "codegen"]),
    ("backend/x86", &["ir", "mc", "codegen"]),
    ("backend/cache", &["ir", "passes", "mc", "codegen"]),
    ("backend/pipeline", &["ir", "passes", "sanitize", "lto", "codegen", "bpf", "x86", "cache", "mc"]),
    ("driver", &["source", "preprocess", "sema", "lower", "ir", "lto", "pipeline"]),
];

fn dependencies(folder: &str) -> Vec<String> {
    let manifest = std::fs::read_to_string(repository().join(folder).join("Cargo.toml")).unwrap();
    let section = manifest.lines().skip_while(|&line| line != "[dependencies]").skip(1);
    let lines = section.take_while(|line| !line.starts_with('['));
    lines.filter_map(|line| Some(line.split_once(['.', ' '])?.0.to_owned())).collect()
}

#[test]
fn each_crate_uses_only_what_it_may() {
    for part in ["frontend", "backend"] {
        for entry in repository().join(part).read_dir().unwrap() {
            let folder = format!("{part}/{}", entry.unwrap().file_name().display());
            assert!(CRATES.iter().any(|known| known.0 == folder), "say what '{folder}' may use");
        }
    }
    for (folder, allowed) in CRATES {
        for used in dependencies(folder).iter().filter_map(|name| name.strip_prefix("sancc-")) {
            assert!(allowed.contains(&used) || ["options", "support"].contains(&used), "{folder} uses {used}");
        }
    }
    let users = |library: &str| {
        let folders = CRATES.iter().map(|entry| entry.0);
        Vec::from_iter(folders.filter(|folder| dependencies(folder).iter().any(|name| name == library)))
    };
    assert_eq!(users("clap"), ["driver"]);
    assert_eq!([users("serde"), users("postcard")], [["backend/store"]; 2]);
    assert_eq!(users("iced-x86"), ["codegen-options", "backend/x86"]);
    assert_eq!(users("rayon"), ["support"]);
}

/// A crate without unit tests says so, which spares compiling it a second time.
#[test]
fn no_unit_test_is_left_unrun() {
    let tested = modules_with(r"#\[test\]");
    assert!(!tested.is_empty());
    for (folder, _) in CRATES {
        let manifest = std::fs::read_to_string(repository().join(folder).join("Cargo.toml")).unwrap();
        let has_tests = tested.iter().any(|module| module.split("::").next() == Some(folder));
        assert!(
            !(has_tests && manifest.contains("[lib]\ntest = false")),
            "remove 'test = false' from {folder}/Cargo.toml"
        );
    }
}

/// The modules whose code, comments aside, matches the pattern: `backend/lto::backend`, for one.
fn modules_with(pattern: &str) -> Vec<String> {
    let (pattern, comment) = (Regex::new(pattern).unwrap(), Regex::new("//.*").unwrap());
    let all = CRATES.iter().flat_map(|(folder, _)| modules(&repository().join(folder).join("src"), folder));
    all.filter(|(_, text)| pattern.is_match(&comment.replace_all(text, ""))).map(|(module, _)| module).collect()
}

#[test]
fn only_the_driver_reads_the_environment_and_only_it_starts_a_process() {
    let readers = modules_with(r"\benv::(args|var|\{|\*)");
    assert!(!readers.is_empty() && readers.iter().all(|module| module.starts_with("driver")), "{readers:?}");
    let starters = modules_with(r"\bprocess::(Command|\{[^}]*Command|\*)");
    assert_eq!(starters, ["driver::run::assembler", "driver::run::link::process", "driver::system::signals"]);
}

#[test]
fn no_pass_of_the_optimizer_names_a_sanitizer() {
    let naming = modules_with(r"::(NO_)?SANITIZE_|::SAFE_STACK|\bCheckKind::|\bSanitizers\b");
    assert!(naming.iter().any(|module| module.starts_with("backend/sanitize")));
    assert!(!naming.iter().any(|module| module.starts_with("backend/passes")), "{naming:?}");
}

/// `docs/cache.md` says what a key covers. Whoever adds to these lists must see that it still does.
#[test]
fn a_cached_stage_reads_no_line_address_or_symbol_that_its_key_lacks() {
    let staged = |pattern: &str| {
        let parts = ["backend/passes", "backend/x86", "backend/codegen::prepare"];
        let others = ["::assemble", "::manager", "::tests", "passes::module::global_", "passes::module::darwin"];
        let mut modules = modules_with(pattern);
        modules
            .retain(|it| parts.iter().any(|part| it.starts_with(part)) && !others.iter().any(|part| it.contains(part)));
        modules
    };
    assert_eq!(staged(r"\.line\b"), ["backend/x86::select::blocks"]);
    assert_eq!(staged(r"\bptr_eq\b|\bsymbols\.find\("), [""; 0]);
    assert_eq!(staged(r"\.data\.as_ref\(\)|\bdata: Some\("), ["backend/passes::analysis::library"]);
}

#[test]
fn only_the_callbacks_put_a_sanitizer_in_a_pipeline() {
    assert_eq!(modules_with(r"\bsancc_sanitize\b"), ["backend/pipeline::callbacks"]);
    let builders = modules_with(r"\bPassBuilder\b");
    assert!(!builders.iter().any(|module| module.starts_with("backend/sanitize")), "{builders:?}");
}

#[test]
fn each_rule_of_the_pipelines_has_a_test_named_after_it() {
    let manual = std::fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let mut tests: String = modules(&repository().join("tests/suites"), "suites").into_values().collect();
    for topic in repository().join("tests/cases").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let cases = topic.read_dir().into_iter().flatten().map(|case| case.unwrap().file_name());
        tests.extend(cases.map(|name| format!("fn {}\n", name.display())));
    }
    let rules = Vec::from_iter(manual.lines().filter_map(|line| line.split_once(". ")?.0.parse::<u32>().ok()));
    assert!(!rules.is_empty());
    for rule in rules {
        assert!(tests.contains(&format!("fn rule_{rule}_")), "rule {rule} has no test");
    }
}
