//! What the command line asks for.

use crate::linker::argument::Argument;
use crate::options::{CacheOptions, DependencyOptions, LtoOptions, ReproducerOptions, Source, TimingOptions};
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
    pub saved_temporaries: Option<SavedIn>,
    /// `-fno-integrated-as`, and what `-Wa,` then passes on.
    pub external_assembler: bool,
    pub assembler_words: Vec<OsString>,
    /// `-gsplit-dwarf`.
    pub splits_debug: bool,
    pub cache: CacheOptions,
    /// `-ffuzzer-dictionary=`.
    pub dictionary: Option<PathBuf>,
    /// `-MJ`.
    pub database: Option<PathBuf>,
    /// The options, without the inputs and those that name outputs, if anything is to record them.
    pub recorded_options: Vec<OsString>,
    /// gcc's flags that draw a warning.
    pub ignored_optimizations: Vec<String>,
    /// What to say of a flag that another has overridden.
    pub overridden: Option<String>,
    pub reproducers: ReproducerOptions,
    pub jobs: Option<usize>,
    pub timing: TimingOptions,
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SavedIn {
    WorkingFolder,
    OutputFolder,
}

pub enum Item {
    Source(Source),
    Linker(Argument),
}

impl Item {
    pub fn source(&self) -> Option<&Source> {
        if let Self::Source(source) = self { Some(source) } else { None }
    }

    pub fn linker_argument(&self) -> Option<&Argument> {
        if let Self::Linker(argument) = self { Some(argument) } else { None }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Source(Source { path, .. }) | Self::Linker(Argument::File(path)) => Some(path),
            Self::Linker(_) => None,
        }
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
    ResourceDirectory,
    /// `-print-multi-directory` and `-print-multi-lib`.
    LibraryVariant,
    LibraryVariants,
    ProgramName(OsString),
    FileName(OsString),
    Multiarch,
}

#[derive(Default)]
pub struct LinkOptions {
    pub is_shared: bool,
    pub is_bundle: bool,
    pub is_static: bool,
    pub is_static_pie: bool,
    pub is_relocatable: bool,
    pub no_pie: bool,
    /// `-pg`.
    pub is_profiled: bool,
    pub no_start_files: bool,
    pub no_default_libraries: bool,
    pub no_c_library: bool,
    pub static_libgcc: bool,
    pub shared_libgcc: bool,
    pub shared_sanitizer_runtime: bool,
    /// `-fsanitize-runtime=gcc`: use GCC's runtimes even where compiler-rt is installed.
    pub gcc_sanitizer_runtime: bool,
    pub no_sanitizer_runtime: bool,
    pub fuzzer: Fuzzer,
    pub search_directories: Vec<PathBuf>,
    pub framework_directories: Vec<PathBuf>,
    pub lto: LtoOptions,
}

/// `-ffuzzer=`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Fuzzer {
    /// libFuzzer.
    #[default]
    Llvm,
    Afl,
    Honggfuzz,
}

impl LinkOptions {
    pub fn has_no_dynamic_linker(&self) -> bool {
        self.is_static || self.is_static_pie
    }
}

#[derive(Clone, Default)]
pub struct ToolchainOptions {
    pub sysroot: Option<PathBuf>,
    /// `-isysroot`.
    pub header_root: Option<PathBuf>,
    pub gcc_prefix: Option<PathBuf>,
    /// `--gcc-install-dir=`.
    pub gcc_directory: Option<PathBuf>,
    /// `-B`.
    pub program_prefixes: Vec<PathBuf>,
    /// `-fuse-ld=` or `--ld-path=`.
    pub linker: Option<OsString>,
    /// `AFL_PATH`.
    pub afl_directory: Option<PathBuf>,
    /// Whether the environment has settings that only GNU ld reads.
    pub has_linker_variables: bool,
    pub no_library_includes: bool,
    pub no_builtin_includes: bool,
}
