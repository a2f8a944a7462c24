//! The driver's own options that pass unchanged from the arguments, through the plan, to the run.

use sancc_options::OptimizationLevel;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone)]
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
    /// The sanitizers' lists and the files of `-fdepfile-entry=`, on which the output depends too.
    pub lists: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub struct TimingOptions {
    pub reports: bool,
    /// A file or a folder; if empty, the trace goes beside the output.
    pub trace: Option<PathBuf>,
    pub granularity: Option<u64>,
}

/// What becomes of the input of a compilation in which sancc fails.
#[derive(Default)]
pub struct ReproducerOptions {
    pub is_unwanted: bool,
    /// In place of the temporary folder.
    pub folder: Option<PathBuf>,
}

/// The linker options that are meant for us, in lld's spelling.
#[derive(Default)]
pub struct LtoOptions {
    pub cache: Option<PathBuf>,
    pub policy: CachePolicy,
    pub level: Option<OptimizationLevel>,
    pub jobs: Option<usize>,
    /// Where to list the objects of a distributed build, if anywhere.
    pub index_only: Option<Option<PathBuf>>,
    pub emits_imports: bool,
    /// `-object_path_lto`: where the native objects stay, for the sake of their debug information.
    pub object_path: Option<PathBuf>,
}

/// The function cache's.
#[derive(Default)]
pub struct CacheOptions {
    /// There is no cache without one.
    pub directory: Option<PathBuf>,
    pub policy: CachePolicy,
}

/// `--thinlto-cache-policy=` and `-fcache-policy=`, in lld's spelling.
#[derive(Clone, Copy)]
pub struct CachePolicy {
    /// For the function cache. A link can afford to prune each time.
    pub prune_interval: Duration,
    pub prune_after: Duration,
    pub maximum_bytes: u64,
    /// Of the space that the cache has or could get. Zero means no limit.
    pub maximum_percentage: u64,
    pub maximum_files: u64,
}

impl Default for CachePolicy {
    fn default() -> Self {
        Self {
            prune_interval: Duration::from_secs(20 * 60),
            prune_after: Duration::from_secs(7 * 24 * 3600),
            maximum_bytes: u64::MAX,
            maximum_percentage: 75,
            maximum_files: 1_000_000,
        }
    }
}
