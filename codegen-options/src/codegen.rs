//! Options that shape the IR, the pipeline and the machine code.

use crate::{CodeOptions, Layout, PassOptions, PrefixMap, ProfileOptions, SanitizerLists, SanitizerOptions, Target};
use std::path::PathBuf;

/// For each function by name: whether a large frame is an error, or nothing if it draws no message.
pub type FrameSeverities = std::collections::BTreeMap<String, Option<bool>>;

/// `-Wframe-larger-than=`.
#[derive(Clone, Debug)]
pub struct FrameLimit {
    pub bytes: u64,
    /// As in `of_functions`, for those that are not listed.
    pub is_error: Option<bool>,
    pub of_functions: FrameSeverities,
}

#[derive(Clone, Debug, Default)]
pub struct CodeGenOptions {
    pub target: Target,
    pub optimization: OptimizationLevel,
    pub lto: LtoMode,
    /// `-ffat-lto-objects`: an LTO object has native code too.
    pub fat_lto_objects: bool,
    pub sanitizers: SanitizerOptions,
    pub lists: SanitizerLists,
    pub passes: PassOptions,
    pub intents: Intents,
    pub debug: DebugOptions,
    pub relocation_model: RelocationModel,
    pub default_visibility: Visibility,
    pub keep_frame_pointer: bool,
    /// For every function, but as its attributes say.
    pub code: CodeOptions,
    pub layout: Layout,
    /// `-mstackrealign`.
    pub realigns_stack: bool,
    /// `-fstack-usage`.
    pub reports_stack_usage: bool,
    pub frame_limit: Option<FrameLimit>,
    /// `-fno-optimize-sibling-calls`.
    pub no_tail_calls: bool,
    /// `-fno-inline`: only `always_inline` functions are inlined.
    pub no_inlining: bool,
    /// `-fno-inline-functions`: only functions that are declared `inline` are inlined.
    pub inlines_only_declared: bool,
    pub no_red_zone: bool,
    pub loops: crate::LoopOptions,
    /// `-fno-delete-null-pointer-checks`: an object may be at address 0.
    pub null_pointer_is_valid: bool,
    pub function_hooks: FunctionHooks,
    pub gcov: GcovOptions,
    pub profile: ProfileOptions,
    /// `-fno-plt`: a function that may be in another library is called through its entry in the GOT.
    pub no_plt: bool,
    /// `-mtls-dialect=gnu2`.
    pub tls_descriptors: bool,
    /// `-fno-asynchronous-unwind-tables`: only debug information describes the frames.
    pub no_unwind_tables: bool,
    /// For the variables that have no `tls_model` attribute, and spelled as that is.
    pub tls_model: Option<&'static str>,
    /// `-falign-functions=`, in bytes.
    pub function_alignment: u32,
    /// Whether a variable that is only declared is reached without the GOT, unless the relocation model is to say.
    pub direct_external_data: Option<bool>,
    /// `-frecord-command-line`: the text for the object to hold.
    pub recorded_command: Option<String>,
    pub function_sections: bool,
    pub data_sections: bool,
    pub hardening: Hardening,
    /// `-fpic` or `-fpie` in lower case, which only macros show.
    pub is_small_pic: bool,
    /// `-fno-ident`: the object does not name its compiler.
    pub no_ident: bool,
    pub assembler: AssemblerOptions,
}

#[derive(Clone, Debug, Default)]
pub struct AssemblerOptions {
    pub no_executable_stack: bool,
    pub warnings: AssemblerWarnings,
    /// What the compiler's own flags ask of the warnings of inline assembly. `warnings` overrules it.
    pub inline_warnings: AssemblerWarnings,
    /// For `.include` and `.incbin`, after the working folder.
    pub include_directories: Vec<PathBuf>,
    /// `--defsym`: each name and its value.
    pub symbols: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AssemblerWarnings {
    #[default]
    Shown,
    Hidden,
    Fatal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OptimizationLevel {
    #[default]
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
    Og,
}

impl OptimizationLevel {
    pub fn optimizes(self) -> bool {
        self != Self::O0
    }

    pub fn favors_size(self) -> bool {
        matches!(self, Self::Os | Self::Oz)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LtoMode {
    #[default]
    None,
    Thin,
    Full,
}

/// `-finstrument-functions` and its kin: which functions report their entries and exits to a profiler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FunctionHooks {
    #[default]
    None,
    BeforeInlining,
    AfterInlining,
    /// After inlining, and only entries, with no arguments.
    BareEntry,
}

/// Line coverage. `--coverage` asks for both the counts and the notes.
#[derive(Clone, Copy, Debug)]
pub struct GcovOptions {
    /// `-fprofile-arcs`.
    pub counts_arcs: bool,
    /// `-ftest-coverage`.
    pub writes_notes: bool,
    /// The format of the files, as gcc 9 and later spell their release: `B22*` is 12.2.
    pub version: [u8; 4],
}

impl Default for GcovOptions {
    fn default() -> Self {
        Self { counts_arcs: false, writes_notes: false, version: *b"B22*" }
    }
}

impl GcovOptions {
    /// The name among a function's disabled passes that exempts it.
    pub const PASS: &str = "gcov";

    pub fn is_enabled(self) -> bool {
        self.counts_arcs || self.writes_notes
    }
}

/// What every function of the file asks of the optimizer. Each becomes a function attribute.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intents {
    pub optimize_for_fuzzing: bool,
    pub no_simplify_cfg: bool,
    pub no_speculative_code_motion: bool,
    pub refine_value_range_with_original_variable: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugLevel {
    #[default]
    None,
    LineTables,
    Full,
}

impl DebugLevel {
    pub fn fuller(self, other: Self) -> Self {
        match (self, other) {
            (Self::Full, _) | (_, Self::Full) => Self::Full,
            (Self::LineTables, _) | (_, Self::LineTables) => Self::LineTables,
            (Self::None, Self::None) => Self::None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct DebugOptions {
    pub level: DebugLevel,
    pub dwarf_version: u8,
    pub compilation_directory: Vec<u8>,
    pub prefix_map: PrefixMap,
    /// `-fno-eliminate-unused-debug-types`.
    pub keep_unused_types: bool,
    /// `-gsplit-dwarf`: the name of the file that gets all but the lines and the addresses.
    pub split_file: Option<Vec<u8>>,
    /// `-gno-column-info`.
    pub omits_columns: bool,
    /// `-gz`.
    pub is_compressed: bool,
    /// `-grecord-gcc-switches`: the arguments to name after the producer.
    pub recorded_arguments: Option<String>,
}

impl Default for DebugOptions {
    fn default() -> Self {
        Self {
            level: DebugLevel::None,
            dwarf_version: 5,
            compilation_directory: Vec::new(),
            prefix_map: Vec::new(),
            keep_unused_types: false,
            split_file: None,
            omits_columns: false,
            is_compressed: false,
            recorded_arguments: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RelocationModel {
    /// For an executable at a fixed address.
    Static,
    /// Position independent, for an executable.
    #[default]
    Pie,
    /// Position independent, for a shared library too.
    Pic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
}

impl Visibility {
    /// What a linker gives a symbol that is declared with both.
    pub fn stricter(self, other: Self) -> Self {
        match (self, other) {
            (Self::Hidden, _) | (_, Self::Hidden) => Self::Hidden,
            (Self::Protected, _) | (_, Self::Protected) => Self::Protected,
            (Self::Default, Self::Default) => Self::Default,
        }
    }

    /// Looks up a visibility as the attribute and the pragma spell it.
    pub fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"default" => Some(Self::Default),
            b"protected" => Some(Self::Protected),
            b"hidden" | b"internal" => Some(Self::Hidden),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Hardening {
    pub stack_protector: StackProtector,
    pub stack_clash_protection: bool,
    /// `-fcf-protection=branch`: indirect branches land on `endbr64`.
    pub branch_protection: bool,
    /// `-fcf-protection=return`: the object is marked as fit for a shadow stack.
    pub return_protection: bool,
    pub automatic_initialization: AutomaticInitialization,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackProtector {
    #[default]
    None,
    Basic,
    Strong,
    All,
}

/// `-ftrivial-auto-var-init=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AutomaticInitialization {
    #[default]
    Uninitialized,
    Zero,
    Pattern,
}
