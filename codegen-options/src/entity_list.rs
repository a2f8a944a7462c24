//! Ignore lists and allow lists, in clang's format: lines such as `fun:parse_*`, under headings such as `[address]`.

use crate::Sanitizers;
use glob::Pattern;
use regex_lite::Regex;
use sancc_support::{Result, error};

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
    entries: Vec<(Sanitizers, EntityKind, Matcher)>,
}

#[derive(Clone, Debug)]
enum Matcher {
    Globs(Vec<Pattern>),
    Expression(Regex),
}

/// The first line of a list whose patterns are regular expressions.
const FIRST_VERSION: &str = "#!special-case-list-v1";

impl Matcher {
    fn new(text: &str, is_expression: bool) -> Result<Self> {
        if !is_expression {
            return patterns(text).map(Self::Globs);
        }
        // As in clang, every star stands for any text.
        let whole = format!("^({})$", text.replace('*', ".*"));
        Regex::new(&whole).map(Self::Expression).map_err(|error| error.to_string().into())
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Globs(patterns) => patterns.iter().any(|pattern| pattern.matches(name)),
            Self::Expression(expression) => expression.is_match(name),
        }
    }
}

/// As in clang.
const MOST_ALTERNATIVES: usize = 1024;

/// Puts one of clang's patterns in the `glob` crate's terms, which lack `{a,b}` and backslashes.
fn patterns(text: &str) -> Result<Vec<Pattern>> {
    let mut spellings = vec![String::new()];
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let choices = match character {
            '\\' => Pattern::escape(&String::from_iter(characters.next())),
            '{' => {
                let (choices, rest) = characters.as_str().split_once('}').ok_or("'{' has no '}'")?;
                characters = rest.chars();
                choices.to_owned()
            }
            _ => character.to_string(),
        };
        if character != '{' {
            spellings.iter_mut().for_each(|spelling| spelling.push_str(&choices));
        } else if spellings.len() * choices.split(',').count() <= MOST_ALTERNATIVES {
            let extended = |choice: &str| Vec::from_iter(spellings.iter().map(|start| format!("{start}{choice}")));
            spellings = choices.split(',').flat_map(extended).collect();
        } else {
            return Err(error!("it has more alternatives than the limit of {MOST_ALTERNATIVES}"));
        }
    }
    let compile = |spelling: &String| {
        // Here one star matches across folders, so two mean no more than one.
        let kept = spelling.char_indices().filter(|&(at, each)| each != '*' || !spelling[..at].ends_with('*'));
        Pattern::new(&String::from_iter(kept.map(|(_, each)| each))).map_err(|error| error.msg.into())
    };
    spellings.iter().map(compile).collect()
}

/// The sanitizers that a heading names, one by one or by their groups. `FUZZER` stands for coverage.
fn sections_matching(heading: &Matcher) -> Sanitizers {
    let named = Sanitizers::names().chain([("coverage".into(), Sanitizers::FUZZER), ("all".into(), Sanitizers::all())]);
    named.filter(|(name, _)| heading.matches(name)).map(|(_, set)| set).collect()
}

impl EntityList {
    /// Adds the entries of one file. An error comes with its line's number.
    pub fn add(&mut self, text: &str) -> Result<()> {
        let mut section = Sanitizers::all();
        let has_expressions = text.lines().next().is_some_and(|line| line.trim_end() == FIRST_VERSION);
        for (number, line) in
            (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        {
            let compile = |text: &str| {
                Matcher::new(text, has_expressions)
                    .map_err(|error| error.within(format_args!("line {number}: invalid pattern")))
            };
            if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                section = Sanitizers::empty();
                let names = if has_expressions {
                    vec![heading]
                } else {
                    heading.trim_matches(['{', '}']).split([',', '|']).collect()
                };
                for name in names {
                    section |= sections_matching(&compile(name)?);
                }
                continue;
            }
            let (kind, pattern) = match line.split_once(':') {
                // A category or a type concerns only C++.
                Some((kind, pattern)) if kind == "type" || pattern.contains('=') => continue,
                Some(("src" | "mainfile", pattern)) => (EntityKind::Source, pattern),
                Some(("fun", pattern)) => (EntityKind::Function, pattern),
                Some(("global", pattern)) => (EntityKind::Global, pattern),
                _ => {
                    return Err(error!(
                        "line {number}: expected 'src:', 'fun:' or 'global:' and a pattern, or a [section]"
                    ));
                }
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
