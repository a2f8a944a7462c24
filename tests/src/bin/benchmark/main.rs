//! Measures sancc beside other compilers, in one run, and prints tables. It asserts nothing.
//!
//! Usage: `tests/benchmark [SECTION] [--programs=sqlite,lua] [--compilers=sancc,gcc] [--chart=FILE.svg] ["FLAGS"...]`

mod bugs;
mod chart;
mod compiling;
mod function_order;
mod fuzzing;
mod loops;
mod lto;
mod measure;
mod profile;
mod programs;
mod rebuild;
mod release;
mod thorough;
mod turn;

use sancc_tests::Checked;
use sancc_tests::programs::{PROGRAMS, Program};

type Section = fn(&Choices) -> Checked;

/// The first is the default.
const SECTIONS: [(&str, Section); 16] = [
    ("programs", programs::run),
    ("loops", loops::run),
    ("compile", compiling::compare_flags),
    ("release", release::run),
    ("function-order", function_order::run),
    ("start-up", compiling::compare_start_up),
    ("threads", compiling::compare_threads),
    ("growth", compiling::compare_sizes),
    ("bugs", bugs::run),
    ("thorough", thorough::run),
    ("fuzzing", fuzzing::run),
    ("turn", turn::run),
    ("profile", profile::run),
    ("rebuild", rebuild::run),
    ("lto", lto::run),
    ("lto-phases", lto::compare_phases),
];

/// What the command line narrows a section to.
pub struct Choices {
    arguments: Vec<String>,
}

impl Choices {
    pub fn value(&self, option: &str) -> Option<&str> {
        self.arguments.iter().find_map(|argument| argument.strip_prefix(option))
    }

    pub fn has(&self, option: &str, name: &str) -> bool {
        self.value(option).is_none_or(|list| list.split(',').any(|each| each == name))
    }

    pub fn has_compiler(&self, compiler: &str) -> bool {
        self.has("--compilers=", measure::short_name(compiler))
    }

    pub fn programs(&self) -> impl Iterator<Item = &'static Program> {
        PROGRAMS.iter().filter(|program| self.has("--programs=", program.name))
    }

    /// The sets of flags that were given, or else the section's own.
    pub fn flags_or<'c>(&'c self, defaults: &[&'c str]) -> Vec<&'c str> {
        let given: Vec<&str> =
            self.arguments.iter().map(String::as_str).filter(|argument| !argument.starts_with("--")).collect();
        if given.is_empty() { defaults.to_vec() } else { given }
    }
}

fn main() -> Checked {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let names_section = arguments.first().is_some_and(|first| !first.starts_with('-'));
    let name = if names_section { arguments.remove(0) } else { SECTIONS[0].0.into() };
    let (_, section) = SECTIONS.iter().find(|section| section.0 == name).ok_or_else(|| {
        format!("there is no section '{name}'; there are {}", SECTIONS.map(|section| section.0).join(", "))
    })?;
    section(&Choices { arguments })
}
