//! The plan: plain data, with every path and every choice of tool settled.

use crate::linker::argument::Argument;
use crate::linker::stand_ins::Flavor;
use crate::linker::words::Dialect;
use crate::options::{CacheOptions, DependencyOptions, LtoOptions, ReproducerOptions, Source, TimingOptions};
use sancc_options::{CodeGenOptions, FrontendOptions};
use sancc_pipeline::Output;
use sancc_support::Error;
use std::ffi::OsString;
use std::path::PathBuf;

pub struct Plan {
    /// For standard error, before all else.
    pub preface: String,
    pub work: Work,
}

pub enum Work {
    /// Text for standard output.
    Answer(Vec<u8>),
    Build(Box<Build>),
    Refusal(Error),
}

pub struct Build {
    pub settings: Settings,
    /// The files that the command names and that no output may replace.
    pub inputs: Vec<PathBuf>,
    /// The outputs that the command names. They are checked against the inputs before any work.
    pub outputs: Vec<PathBuf>,
    pub compilations: Vec<Compilation>,
    pub link: Option<Link>,
    /// The file of `-MJ`, and its text.
    pub database: Option<(PathBuf, String)>,
}

/// The program of `-fno-integrated-as`, with the arguments that come before its files.
pub struct Assembler {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

/// What all the jobs of a build share.
pub struct Settings {
    pub frontend: FrontendOptions,
    pub codegen: CodeGenOptions,
    pub dependencies: DependencyOptions,
    /// The fuzzer's dictionary, which each compilation adds to.
    pub dictionary: Option<PathBuf>,
    pub cache: CacheOptions,
    pub lto: LtoOptions,
    pub timing: TimingOptions,
    pub assembler: Option<Assembler>,
    pub reproducers: ReproducerOptions,
    pub thread_limit: Option<usize>,
    pub verbose: bool,
    /// Print the jobs and run none.
    pub dry_run: bool,
    /// The options that still matter once the source is preprocessed, for the report of an internal error.
    pub reproducing_options: Vec<OsString>,
}

pub struct Compilation {
    pub source: Source,
    pub task: Task,
    pub destination: Destination,
    pub rule: Option<Rule>,
    pub saved: Temporaries,
    /// The files of `-gsplit-dwarf` and `-fstack-usage`.
    pub split_debug: Option<PathBuf>,
    pub stack_usage: Option<PathBuf>,
    /// The notes of gcov, by an absolute path. The counts go beside them.
    pub coverage_notes: Option<PathBuf>,
    /// The output that a time trace is named after.
    pub traced_as: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    /// The source is already past the stage that was asked for.
    OnlyRead,
    Preprocess,
    Check,
    Precompile,
    Assemble,
    Compile(Output),
    /// One back end of a distributed ThinLTO build, with this index.
    CompileWithIndex(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Nowhere,
    /// `-` is standard output.
    File(PathBuf),
    /// A temporary file for the link, whose name ends in this one.
    Temporary(PathBuf),
}

/// A make rule that lists the headers.
pub struct Rule {
    /// Unless the options name others.
    pub target: PathBuf,
    /// Without one, the rule goes where the output would.
    pub file: Option<PathBuf>,
}

/// The files of `-save-temps`.
#[derive(Default)]
pub struct Temporaries {
    pub preprocessed: Option<PathBuf>,
    pub assembly: Option<PathBuf>,
    pub object: Option<PathBuf>,
}

pub struct Link {
    pub inputs: Vec<LinkInput>,
    pub output: PathBuf,
    pub linker: Linker,
    /// Unless the user has chosen.
    pub choice: Option<LinkerChoice>,
    /// `dsymutil`, if the debug information is in objects that will not outlast the link.
    pub debug_linker: Option<PathBuf>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum LinkInput {
    Given(Argument),
    /// The object of the compilation at this position.
    Compiled(usize),
}

/// Whether another linker may stand in for `ld`, as far as the command tells. The inputs have their say too.
pub enum LinkerChoice {
    /// Why not.
    OnlyLd(String),
    /// Those that are installed, the fastest first.
    Faster(Vec<(Flavor, PathBuf)>),
}

/// A small runtime that sancc has as C, and compiles for the link.
#[derive(Clone)]
pub struct Carried {
    pub name: &'static str,
    pub text: String,
    /// Whether it comes before the other runtimes, and not after the user's inputs.
    pub goes_first: bool,
    /// Libraries that are loaded later may use what it defines.
    pub is_exported: bool,
}

/// The linker and its own arguments. LTO runs it twice, with other inputs and outputs.
#[derive(Clone)]
pub struct Linker {
    pub program: PathBuf,
    pub dialect: Dialect,
    pub before_output: Vec<OsString>,
    pub before_inputs: Vec<OsString>,
    /// They follow `before_inputs`.
    pub runtimes: Vec<OsString>,
    pub after_inputs: Vec<OsString>,
    pub carried: Vec<Carried>,
    /// Those of `-L` and `LIBRARY_PATH`.
    pub own_directories: Vec<PathBuf>,
    pub system_directories: Vec<PathBuf>,
    pub sysroot: Option<PathBuf>,
    pub is_static: bool,
    pub is_shared: bool,
    pub is_relocatable: bool,
}
