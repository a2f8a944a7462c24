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
            _ if file.is_dir() => found.extend(modules(&file, &format!("{path}::{name}"))),
            "main" | "allocator" => {}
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
