//! What the options have said so far.

use super::invocation::{Fuzzer, Invocation, Item, Stage};
use super::{floating_point, machine};
use crate::linker::argument::Argument;
use crate::options::{LANGUAGES, Language, Source};
use sancc_options::{MacosVersion, RelocationModel, Sanitizers};
use sancc_support::{Result, error};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// The invocation so far, and the choices whose defaults depend on options that may yet come.
#[derive(Default)]
pub struct State {
    pub invocation: Invocation,
    /// An empty one turns off what the environment asks for.
    pub cache_directory: Option<OsString>,
    pub cache_policy: Option<crate::options::CachePolicy>,
    pub language: Option<Language>,
    pub late_include_directories: Vec<PathBuf>,
    /// `-iprefix`, and the folders of `-iwithprefixbefore`, which follow those of `-I`.
    pub include_prefix: OsString,
    pub prefixed_include_directories: Vec<PathBuf>,
    pub omit_frame_pointer: Option<bool>,
    /// `-sanitizer-coverage-prune-blocks=0`.
    pub counts_every_block: bool,
    pub fuzzer: Option<Fuzzer>,
    pub optimize_for_fuzzing: Option<bool>,
    pub relocation_model: Option<RelocationModel>,
    pub gnu89_inline: Option<bool>,
    pub wrapping_arithmetic: Option<bool>,
    pub no_strict_overflow: bool,
    /// `-fdeclspec`, which `-fms-extensions` implies.
    pub declspec: Option<bool>,
    /// `-fpack-struct=`, which overrules the flags without a value wherever they stand.
    pub pack_limit: Option<u32>,
    pub instructions: machine::Choices,
    pub code: CodeChoices,
    pub darwin: DarwinChoices,
    /// Whether a flag has said, so that the target's default does not hold.
    pub has_stack_protector_flag: bool,
    /// `-fdebug-default-version=`.
    pub default_dwarf_version: Option<u8>,
    pub floating_point: floating_point::Choices,
    /// Whether the last `-O` is `-Ofast`.
    pub is_fastest: bool,
    pub color: Option<bool>,
    pub no_recovery: Sanitizers,
    /// Whether `signed-integer-overflow` was turned on other than by `undefined`.
    pub names_signed_overflow: bool,
    /// `--coverage`, which `-fno-profile-arcs` does not undo.
    pub covers_lines: bool,
    /// `-fcoverage-mcdc`.
    pub covers_decisions: bool,
    /// What `-fno-sanitize-coverage=` took away, and so `fuzzer` does not bring back.
    pub no_coverage: sancc_options::Coverage,
    /// They are read last, since `-fno-sanitize-ignorelist` takes back those before it.
    pub ignore_lists: Vec<PathBuf>,
    pub no_asynchronous_unwind_tables: bool,
    pub unwind_tables: bool,
    /// `-fstack-check`.
    pub checks_stack: bool,
    pub records_options: bool,
    /// `-frecord-command-line`.
    pub records_command: bool,
    pub wants_debug_macros: bool,
    /// `-gdwarf-N`, which overrides `-fdebug-default-version=`.
    pub dwarf_version: Option<u8>,
    pub wants_strict_dwarf: bool,
    /// `--param ssp-buffer-size=`.
    pub smallest_guarded_buffer: Option<u32>,
    /// `-fuse-ld=`, which `--ld-path=` overrides.
    pub linker_flavor: Option<OsString>,
    /// `-M` or `-MM`, and `-MD` or `-MMD`.
    pub printed_rule: Option<Listed>,
    pub written_rule: Option<Listed>,
    /// What `-Wp,` and `-Wa,` pass on. As in clang, it comes after all other options.
    pub preprocessor_words: Vec<OsString>,
    pub assembler_words: Vec<OsString>,
}

/// Which headers a make rule lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    All,
    Own,
}

pub type Applied = Result<()>;

impl State {
    pub fn add_input(&mut self, path: PathBuf) -> Applied {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        let by_name = if path.as_os_str() == "-" {
            Some(Language::C)
        } else {
            LANGUAGES.iter().find(|entry| entry.2 == extension).map(|entry| entry.0)
        };
        let item = match self.language.or(by_name) {
            Some(language) => Item::Source(Source { path, language }),
            None if ["cc", "cpp", "cxx", "c++", "C", "m", "mm"].contains(&extension) => {
                return Err(error!("'{}' is not C, and sancc compiles only C", path.display()));
            }
            None => Item::Linker(Argument::File(path)),
        };
        self.invocation.items.push(item);
        Ok(())
    }

    pub fn add_linker_argument(&mut self, argument: impl Into<OsString>) {
        self.invocation.items.push(Item::Linker(Argument::Other(argument.into())));
    }

    pub fn stop_after(&mut self, stage: Stage) {
        self.invocation.stage = self.invocation.stage.min(stage);
    }
}

/// The choices for machine code whose meaning depends on other flags.
#[derive(Default)]
pub struct CodeChoices {
    /// `-pg`, and `-mfentry`.
    pub profiles: bool,
    pub profiles_before_prologue: bool,
    pub is_guard_in_gs: Option<bool>,
}

#[derive(Default)]
pub struct DarwinChoices {
    /// The first flag that no other target has.
    pub own_flag: Option<&'static str>,
    /// `-mmacos-version-min=`.
    pub oldest_system: Option<MacosVersion>,
    /// Whether the triple is `macosN`, which overrules that flag. `darwinN` does not.
    pub has_version_in_triple: bool,
}
