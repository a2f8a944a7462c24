//! Ignore lists and allow lists, in clang's format: lines such as `fun:parse_*`, under headings such as `[address]`.

use crate::Sanitizers;
use glob::Pattern;

#[derive(Clone, Debug, Default)]
pub struct SanitizerLists {
    /// `-fsanitize-ignorelist=`.
    pub ignored: EntityList,
    /// With no such list, everything is allowed.
    pub coverage_allowed: Option<EntityList>,
    pub coverage_ignored: EntityList,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntityKind {
    Source,
    Function,
    Global,
}

#[derive(Clone, Debug, Default)]
pub struct EntityList {
    entries: Vec<(Sanitizers, EntityKind, Pattern)>,
}

impl EntityList {
    /// Adds the entries of one file. An error comes with its line's number.
    pub fn add(&mut self, text: &str) -> Result<(), (usize, String)> {
        let mut section = Sanitizers::all();
        for (number, line) in
            (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        {
            let compile = |text: &str| {
                // Here one star matches across folders, so two mean no more than one.
                let characters =
                    text.char_indices().filter(|&(at, character)| character != '*' || !text[..at].ends_with('*'));
                let text: String =
                    characters.map(|(_, character)| character).filter(|&character| character != '\\').collect();
                Pattern::new(&text).map_err(|error| (number, format!("invalid pattern: {}", error.msg)))
            };
            if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                section = Sanitizers::empty();
                for name in heading.trim_matches(['{', '}']).split([',', '|']) {
                    let pattern = compile(name)?;
                    section |= Sanitizers::named(name).unwrap_or_else(|| {
                        Sanitizers::all().iter().filter(|each| pattern.matches(&each.first_name())).collect()
                    });
                    section.set(Sanitizers::FUZZER, section.contains(Sanitizers::FUZZER) || name == "coverage");
                }
                continue;
            }
            let (kind, pattern) = match line.split_once(':') {
                // A category or a type concerns only C++.
                Some((kind, pattern)) if kind == "type" || pattern.contains('=') => continue,
                Some(("src" | "mainfile", pattern)) => (EntityKind::Source, pattern),
                Some(("fun", pattern)) => (EntityKind::Function, pattern),
                Some(("global", pattern)) => (EntityKind::Global, pattern),
                _ => return Err((number, "expected 'src:', 'fun:' or 'global:' and a pattern, or a [section]".into())),
            };
            self.entries.push((section, kind, compile(pattern.trim())?));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The sanitizers for which the list names this entity.
    pub fn sections_naming(&self, kind: EntityKind, name: &str) -> Sanitizers {
        self.entries.iter().filter(|entry| entry.1 == kind && entry.2.matches(name)).map(|entry| entry.0).collect()
    }
}

impl SanitizerLists {
    pub fn covers(&self, kind: EntityKind, name: &str) -> bool {
        let names = |list: &EntityList| list.sections_naming(kind, name).contains(Sanitizers::FUZZER);
        self.coverage_allowed.as_ref().is_none_or(names) && !names(&self.coverage_ignored)
    }
}
