//! Options for the front end: the dialect, the preprocessor and diagnostics.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct FrontendOptions {
    pub language: LanguageOptions,
    pub preprocessor: PreprocessorOptions,
    pub diagnostics: DiagnosticOptions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C99,
    C11,
    #[default]
    C17,
    C23,
}

#[derive(Clone, Debug)]
pub struct LanguageOptions {
    pub standard: Standard,
    /// `-std=gnu17` as opposed to `-std=c17`.
    pub gnu_extensions: bool,
    /// `-std=iso9899:199409`: C89 with digraphs.
    pub amendment_1: bool,
    pub gnu89_inline: bool,
    /// Each function's control flow is given counters, for coverage or for a profile.
    pub numbers_regions: bool,
    /// `-fasm` or `-fno-asm`: whether `asm`, `typeof` and `inline` are keywords, unless the dialect is to say.
    pub gnu_keywords: Option<bool>,
    pub freestanding: bool,
    /// Whether library functions such as `memcpy` are known by name.
    pub builtins: bool,
    /// The names given to `-fno-builtin-NAME`.
    pub disabled_builtins: Vec<String>,
    pub unsigned_char: bool,
    /// `-mcx16`: atomic operations on 16 bytes need no lock.
    pub wide_atomics: bool,
    pub short_enums: bool,
    /// `-fexcess-precision=16`: each operation on 16-bit floats is rounded, and not only the last of an expression.
    pub no_excess_precision: bool,
    /// `-fshort-wchar`: `wchar_t` is `unsigned short`.
    pub short_wchar: bool,
    /// `-fpack-struct=`: the largest alignment of a member where no pragma sets one, or 0 for no limit.
    pub pack_limit: u32,
    /// `-mms-bitfields`: every struct is `ms_struct`.
    pub microsoft_layout: bool,
    pub microsoft_extensions: bool,
    /// Whether `__declspec` is a keyword.
    pub declspec: bool,
    pub flexible_arrays: FlexibleArrays,
    pub vector_conversions: VectorConversions,
    /// `-ftrapv`: signed addition, subtraction and multiplication trap when they overflow.
    pub trapping_arithmetic: bool,
    /// `-ftrapv-handler=`: the function to call in place of the trap.
    pub overflow_handler: Option<String>,
    /// `-fwrapv`: signed arithmetic and pointer arithmetic wrap.
    pub wrapping_arithmetic: bool,
    pub strict_aliasing: bool,
    /// A compound literal's life ends with its block, for ASan to see. Otherwise it lasts as long as its function.
    pub ends_literals: bool,
    /// `-fcommon`: tentative definitions become common symbols.
    pub common_symbols: bool,
    pub math_errno: bool,
    /// `-ffast-math` as a whole, which only a macro shows.
    pub fast_math: bool,
    pub liberties: crate::Liberties,
    /// `-frounding-math`: the program may change the rounding mode.
    pub rounding_math: bool,
    /// `-ftrapping-math`: the program may test the exception flags, or unmask the exceptions.
    pub floating_point_exceptions: bool,
    /// `-pthread`.
    pub threads: bool,
    /// For `__builtin_FILE`.
    pub prefix_map: PrefixMap,
}

impl Default for LanguageOptions {
    fn default() -> Self {
        Self {
            standard: Standard::default(),
            gnu_extensions: true,
            amendment_1: false,
            gnu89_inline: false,
            numbers_regions: false,
            gnu_keywords: None,
            freestanding: false,
            builtins: true,
            disabled_builtins: Vec::new(),
            unsigned_char: false,
            wide_atomics: false,
            short_enums: false,
            no_excess_precision: false,
            short_wchar: false,
            pack_limit: 0,
            microsoft_layout: false,
            microsoft_extensions: false,
            declspec: false,
            flexible_arrays: FlexibleArrays::default(),
            vector_conversions: VectorConversions::default(),
            trapping_arithmetic: false,
            overflow_handler: None,
            wrapping_arithmetic: false,
            strict_aliasing: true,
            ends_literals: false,
            common_symbols: false,
            math_errno: true,
            fast_math: false,
            liberties: crate::Liberties::empty(),
            rounding_math: false,
            floating_point_exceptions: false,
            threads: false,
            prefix_map: PrefixMap::new(),
        }
    }
}

/// `-fstrict-flex-arrays=`: which arrays at the end of a struct may be longer than their types say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FlexibleArrays {
    #[default]
    Any,
    AtMostOneElement,
    NoElements,
    NoLength,
}

/// `-flax-vector-conversions=`: which vectors of one size stand for each other without a cast.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VectorConversions {
    None,
    Integer,
    #[default]
    All,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// The text after `-D`: `NAME`, `NAME=VALUE` or `NAME(x)=VALUE`.
    Define(Vec<u8>),
    Undefine(String),
}

/// The include directories are searched in the order of the fields.
#[derive(Clone, Debug, Default)]
pub struct PreprocessorOptions {
    /// `-iquote`.
    pub quote_directories: Vec<PathBuf>,
    /// `-I`.
    pub include_directories: Vec<PathBuf>,
    /// `-isystem`.
    pub system_directories: Vec<PathBuf>,
    /// Whether the headers embedded in the compiler are searched.
    pub builtin_headers: bool,
    /// The C library's directories, then those of `-idirafter`.
    pub standard_directories: Vec<PathBuf>,
    pub macros: Vec<MacroOption>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// `-imacros`: read before those, for their macros alone.
    pub macro_files: Vec<PathBuf>,
    /// `-F` and its kin: folders of frameworks, each with whether it is the system's.
    pub framework_directories: Vec<(PathBuf, bool)>,
    /// `--embed-dir=`.
    pub embed_directories: Vec<PathBuf>,
    /// `--system-header-prefix=` and its opposite: whether headers whose names start so are the system's.
    pub system_prefixes: Vec<(Vec<u8>, bool)>,
    /// `-MG`: a header that cannot be found is only a dependency.
    pub allows_missing_headers: bool,
    /// `-H`, and `-fshow-skipped-includes`.
    pub traces_headers: bool,
    pub traces_skipped_headers: bool,
    pub kept: KeptText,
    /// `-traditional-cpp`: the text need not be C, so its blanks and its `//` stay.
    pub traditional: bool,
    /// `-fuse-line-directives`: a line marker is spelled `#line`.
    pub line_directives: bool,
    /// Whether they are read, unless the standard is to say.
    pub trigraphs: Option<bool>,
    pub digraphs: Option<bool>,
    /// `-fgnuc-version=`: the version of GCC to claim. All zeros claim none.
    pub gnu_version: Option<[u32; 3]>,
    /// `-P`: `-E` prints no line markers.
    pub omit_line_markers: bool,
    /// `-dM`: `-E` prints the macros in place of the text.
    pub list_macros: bool,
    /// The input is an assembly file, where `#` may start a comment and quotes need not pair.
    pub assembly: bool,
    /// The input has been preprocessed already (`.i`).
    pub preprocessed: bool,
    /// The main file is a header.
    pub is_header: bool,
    /// Seconds since 1970, for `__DATE__` and `__TIME__`.
    pub timestamp: i64,
    /// Gives the local time's distance from UTC at a moment. Without it, every time is `timestamp`, in UTC.
    pub zone_offset: Option<fn(i64) -> i64>,
    /// `-undef`: only the standard's macros are predefined.
    pub standard_macros_only: bool,
    /// `-fdollars-in-identifiers`, which is the default except in assembly.
    pub dollars: Option<bool>,
    /// For `__FILE__`.
    pub prefix_map: PrefixMap,
}

/// What `-E` prints that it would otherwise drop.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeptText {
    /// `-C`, and `-CC` for those in macros.
    pub comments: bool,
    pub macro_comments: bool,
    /// `-dD`, or `-dN` without the bodies.
    pub definitions: bool,
    pub macro_names: bool,
    /// `-dI`.
    pub includes: bool,
}

#[derive(Clone, Debug, Default)]
pub struct DiagnosticOptions {
    /// What follows each `-W`, in order: `all`, `no-unused`, `error`, `error=format`.
    pub warning_flags: Vec<String>,
    /// `-w`.
    pub suppress_warnings: bool,
    pub pedantic: bool,
    pub pedantic_errors: bool,
    pub color: bool,
    /// `-fdiagnostics-format=sarif`.
    pub sarif: bool,
    pub style: DiagnosticStyle,
    /// Stop after this many errors; 0 means never.
    pub error_limit: usize,
}

impl DiagnosticOptions {
    /// Which of two `-W` flags comes last, if either is given.
    pub fn last_of(&self, yes: &str, no: &str) -> Option<bool> {
        self.warning_flags.iter().rfind(|flag| *flag == yes || *flag == no).map(|flag| flag == yes)
    }

    /// For a warning of the back end, which is in no group and heeds no pragma.
    pub fn shows_by_default(&self, name: &str) -> bool {
        !self.suppress_warnings
            && (self.warning_flags.is_empty() || self.last_of(name, &format!("no-{name}")) != Some(false))
    }
}

/// What a diagnostic in text leaves out or adds.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiagnosticStyle {
    pub no_column: bool,
    pub no_excerpt: bool,
    pub no_fix: bool,
    pub parseable_fixes: bool,
    pub no_option_name: bool,
    pub absolute_paths: bool,
}

impl LanguageOptions {
    pub fn uses_gnu89_inline(&self) -> bool {
        self.gnu89_inline || self.standard == Standard::C89
    }
}

impl PreprocessorOptions {
    /// The path as `__FILE__` shows it.
    pub fn map_path(&self, path: &[u8]) -> Vec<u8> {
        map_path_prefix(&self.prefix_map, path)
    }
}

/// Replacements of a path's prefix, as old and new bytes.
pub type PrefixMap = Vec<(Vec<u8>, Vec<u8>)>;

/// Applies the last replacement whose prefix `path` has.
pub fn map_path_prefix<Bytes: AsRef<[u8]>>(map: &[(Bytes, Bytes)], path: &[u8]) -> Vec<u8> {
    let replace = |(old, new): &(Bytes, Bytes)| Some([new.as_ref(), path.strip_prefix(old.as_ref())?].concat());
    map.iter().rev().find_map(replace).unwrap_or_else(|| path.to_vec())
}
