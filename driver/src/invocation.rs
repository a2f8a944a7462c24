//! What the command line asks for.

use crate::link;
use sancc_options::{CodeGenOptions, FrontendOptions};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Invocation {
    /// Sources and linker arguments, in order.
    pub items: Vec<Item>,
    pub stage: Stage,
    pub output: Option<PathBuf>,
    pub emit_ir: bool,
    pub queries: Vec<Query>,
    pub verbose: bool,
    /// `-###`: print the jobs and run none.
    pub dry_run: bool,
    pub save_temporaries: bool,
    pub jobs: Option<usize>,
    pub timing: crate::timing::TimingOptions,
    /// `-fthinlto-index=`.
    pub thin_index: Option<PathBuf>,
    /// The options that still matter once the source is preprocessed, for the report of an internal error.
    pub reproducing_options: Vec<OsString>,
    pub frontend: FrontendOptions,
    pub codegen: CodeGenOptions,
    pub dependencies: DependencyOptions,
    pub link: LinkOptions,
    pub toolchain: ToolchainOptions,
}

/// Where to stop. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Preprocess,
    CheckSyntax,
    Assembly,
    Object,
    #[default]
    Link,
}

pub enum Item {
    Source(Source),
    Linker(link::Argument),
}

impl Item {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Source(Source { path, .. }) | Self::Linker(link::Argument::File(path)) => Some(path),
            Self::Linker(_) => None,
        }
    }
}

pub struct Source {
    pub path: PathBuf,
    pub language: Language,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Header,
    Preprocessed,
    Assembly,
    AssemblyWithPreprocessor,
    Ir,
}

/// The name that `-x` knows each language by, and its file extension, in the enum's order.
pub const LANGUAGES: [(Language, &str, &str); 6] = [
    (Language::C, "c", "c"),
    (Language::Header, "c-header", "h"),
    (Language::Preprocessed, "cpp-output", "i"),
    (Language::Assembly, "assembler", "s"),
    (Language::AssemblyWithPreprocessor, "assembler-with-cpp", "S"),
    (Language::Ir, "ir", "ll"),
];

impl Language {
    pub fn name(self) -> &'static str {
        LANGUAGES[self as usize].1
    }

    pub fn extension(self) -> &'static str {
        LANGUAGES[self as usize].2
    }
}

pub enum Query {
    ManualPage,
    /// For this shell.
    Completions(String),
    Help,
    Pipeline,
    Version,
    DumpMachine,
    DumpVersion,
    SearchDirectories,
    RuntimeDirectory,
    ProgramName(OsString),
    FileName(OsString),
    Multiarch,
}

#[derive(Default)]
pub struct DependencyOptions {
    pub enabled: bool,
    /// `-M` or `-MM`: the rule takes the place of the preprocessed text.
    pub replaces_output: bool,
    pub omit_system_headers: bool,
    pub phony_targets: bool,
    pub file: Option<PathBuf>,
    /// Quoted for make already.
    pub targets: Vec<Vec<u8>>,
    /// The sanitizers' lists, on which the output depends too.
    pub lists: Vec<PathBuf>,
}

#[derive(Default)]
pub struct LinkOptions {
    pub is_shared: bool,
    pub is_static: bool,
    pub is_static_pie: bool,
    pub is_relocatable: bool,
    pub no_pie: bool,
    pub no_start_files: bool,
    pub no_default_libraries: bool,
    pub static_libgcc: bool,
    pub shared_libgcc: bool,
    pub shared_sanitizer_runtime: bool,
    /// `-fsanitize-runtime=gcc`: use GCC's runtimes even where compiler-rt is installed.
    pub gcc_sanitizer_runtime: bool,
    pub no_sanitizer_runtime: bool,
    pub search_directories: Vec<PathBuf>,
    pub lto: link::LtoOptions,
}

impl LinkOptions {
    pub fn has_no_dynamic_linker(&self) -> bool {
        self.is_static || self.is_static_pie
    }
}

#[derive(Clone, Default)]
pub struct ToolchainOptions {
    pub sysroot: Option<PathBuf>,
    pub gcc_prefix: Option<PathBuf>,
    /// `-B`.
    pub program_prefixes: Vec<PathBuf>,
    /// `-fuse-ld=` or `--ld-path=`.
    pub linker: Option<OsString>,
    pub no_library_includes: bool,
    pub no_builtin_includes: bool,
}
