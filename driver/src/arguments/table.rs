//! The one table of options. `-f`, `-m` and `-W` are one option each, with tables of their own.

use super::floating_point::Model;
use super::invocation::{Item, Query, SavedIn, Stage};
use super::state::{Applied, Listed, State};
use super::values::{number, text};
use super::{cache, code, darwin, debug, features, ignored, machine};
use crate::linker::argument::Argument;
use crate::options::LANGUAGES;
use crate::system::quoting::quote_for_make;
use sancc_options::{Machine, MacroOption, OptimizationLevel, Standard};
use sancc_support::{Result, error};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `-c`
    Flag,
    /// `-O2`
    Joined,
    /// `-Xlinker x`
    Separate,
    /// `-Idir` or `-I dir`
    Either,
    /// `--sysroot=dir` or `--sysroot dir`
    Long,
}

pub struct Specification {
    pub spelling: &'static str,
    pub aliases: &'static [&'static str],
    pub shape: Shape,
    pub value_name: &'static str,
    /// If there are any, the value must be one of them.
    pub choices: &'static [&'static str],
    /// An option without help is left out of `--help`.
    pub help: &'static str,
    pub apply: fn(&mut State, &OsStr) -> Applied,
}

impl Specification {
    pub fn long_name(&self) -> &'static str {
        self.spelling.trim_matches(['-', '='])
    }

    /// The option as one word, unless it concerns only the preprocessor, the linker or where files go.
    pub fn for_reproducer(&self, value: &OsStr) -> Option<OsString> {
        let word = |separator: &str| OsString::from_iter([self.spelling.as_ref(), separator.as_ref(), value]);
        match (self.spelling, self.shape) {
            ("--target", _) => Some(word("=")),
            ("-c" | "-Wl," | "-Wp," | "-M" | "-MM" | "-MD" | "-MMD" | "-Xclang", _) => None,
            ("-fcache-dir=" | "-fcache-policy=", _) => None,
            ("-save-temps" | "-MG" | "-H" | "--embed-dir=", _) => None,
            (_, Shape::Flag | Shape::Joined) => Some(word("")),
            _ => None,
        }
    }

    /// The words that give the option this value.
    pub fn words(&self, value: &OsStr) -> Vec<OsString> {
        match self.shape {
            Shape::Flag | Shape::Joined => vec![OsString::from_iter([self.spelling.as_ref(), value])],
            _ => vec![self.spelling.into(), value.into()],
        }
    }

    const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn among(self, choices: &'static [&'static str]) -> Self {
        Self { choices, ..self }
    }
}

/// `option!(Shape "-x" "VALUE", "help", |state, value| effect)`. The effect may use `?`.
macro_rules! option {
    (Flag $spelling:literal, $help:literal, |$state:pat_param| $effect:expr) => {
        option!(Flag $spelling "", $help, |$state, _| $effect)
    };
    ($shape:ident $spelling:literal $value_name:literal, $help:literal, |$state:pat_param, $value:pat_param| $effect:expr) => {
        Specification {
            spelling: $spelling,
            aliases: &[],
            shape: Shape::$shape,
            value_name: $value_name,
            choices: &[],
            help: $help,
            apply: |$state, $value| {
                $effect;
                Ok(())
            },
        }
    };
}

/// An option that goes to Darwin's linker as it is.
macro_rules! for_darwin {
    (Flag $spelling:literal) => {
        option!(Flag $spelling, "", |state| darwin::pass(state, $spelling, &[]))
    };
    (Separate $spelling:literal) => {
        option!(Separate $spelling "VALUE", "", |state, value| darwin::pass(state, $spelling, &[value]))
    };
    (Joined $spelling:literal) => {
        option!(Joined $spelling "NAME", "", |state, name| darwin::pass_joined(state, $spelling, name))
    };
}

#[rustfmt::skip]
const STANDARDS: &[&str] = &[
    "c89", "c90", "c99", "c9x", "c11", "c1x", "c17", "c18", "c23", "c2x",
    "gnu89", "gnu90", "gnu99", "gnu9x", "gnu11", "gnu1x", "gnu17", "gnu18", "gnu23", "gnu2x",
    "iso9899:1990", "iso9899:199409", "iso9899:1999", "iso9899:2011", "iso9899:2017", "iso9899:2018",
];

const TRUTHS: &[&str] = &["0", "1", "false", "true"];

/// clang's ways to reach its inner options. sancc has one level, so what follows is read as any other argument.
pub const FORWARDERS: &[&str] = &["-Xclang", "-mllvm"];

/// What is forwarded cannot be meant for the driver, so `-Xclang -load` is not `-l oad`.
pub const NEVER_FORWARDED: &[&str] = &["-B", "-L", "-T", "-l", "-o", "-u"];

/// The starts of clang's flags that sancc lacks, and would otherwise read as a shorter flag with a value.
#[rustfmt::skip]
pub const LONGER_FLAGS: &[&str] = &[
    "-I-", "-ObjC", "-isystem-after", "-lazy_framework", "-lazy_library", "-objc-isystem", "-objcmt-", "-objcxx-isystem",
    "-object-file-name", "-offload-",
];

#[rustfmt::skip]
pub const OPTIONS: &[Specification] = &[
    option!(Flag "-E", "Only preprocess", |state| state.stop_after(Stage::Preprocess)),
    option!(Flag "-fsyntax-only", "Only check the source", |state| state.stop_after(Stage::CheckSyntax)),
    option!(Flag "-S", "Write AT&T assembly", |state| state.stop_after(Stage::Assembly)),
    option!(Flag "-c", "Write an object file", |state| state.stop_after(Stage::Object)),
    option!(Flag "-emit-llvm", "With -S, write LLVM IR", |state| state.invocation.emit_ir = true),
    option!(Either "-o" "FILE", "Name the output; - is standard output",
        |state, path| state.invocation.output = Some(path.into())),
    option!(Either "-x" "LANGUAGE", "Set the language of the inputs that follow",
        |state, name| state.language = LANGUAGES.iter().find(|entry| entry.1 == name).map(|entry| entry.0))
        .among(&["c", "c-header", "cpp-output", "assembler", "assembler-with-cpp", "ir", "none"]),
    option!(Joined "-fcache-dir=" "DIR", "Keep each function's code there, and compile only those that change", |state, path| {
        state.cache_directory = Some(path.into())
    }),
    option!(Joined "-fcache-policy=" "POLICY", "Limit that cache, as --thinlto-cache-policy= does the link's", |state, policy| {
        state.cache_policy = Some(cache::policy(&policy.to_string_lossy())?)
    }),
    option!(Joined "-save-temps" "[=obj]", "Keep the preprocessed text, the assembly and the object", |state, place| {
        state.invocation.saved_temporaries = Some(if place == "=obj" { SavedIn::OutputFolder } else { SavedIn::WorkingFolder })
    }).or(&["--save-temps"]).among(&["", "=cwd", "=obj"]),
    option!(Either "-MJ" "FILE", "Write an entry of a compilation database",
        |state, path| state.invocation.database = Some(path.into())),

    option!(Either "-D" "NAME[=VALUE]", "Define a macro",
        |state, value| state.invocation.frontend.preprocessor.macros.push(MacroOption::Define(value.as_bytes().into()))),
    option!(Either "-U" "NAME", "Undefine a macro",
        |state, name| state.invocation.frontend.preprocessor.macros.push(MacroOption::Undefine(text(name)?.into()))),
    option!(Either "-I" "DIR", "Search DIR for headers",
        |state, path| state.invocation.frontend.preprocessor.include_directories.push(path.into())),
    option!(Either "-iquote" "DIR", "Search DIR for quoted headers",
        |state, path| state.invocation.frontend.preprocessor.quote_directories.push(path.into())),
    option!(Either "-isystem" "DIR", "Search DIR for system headers",
        |state, path| state.invocation.frontend.preprocessor.system_directories.push(path.into())),
    option!(Either "-idirafter" "DIR", "Search DIR last", |state, path| state.late_include_directories.push(path.into())),
    option!(Either "-iprefix" "PREFIX", "", |state, prefix| state.include_prefix = prefix.into()),
    option!(Either "-iwithprefix" "DIR", "", |state, path| state.late_include_directories.push(prefixed(state, path))),
    option!(Either "-iwithprefixbefore" "DIR", "", |state, path| state.prefixed_include_directories.push(prefixed(state, path))),
    option!(Either "-isysroot" "DIR", "Find headers under DIR, and for Darwin libraries too",
        |state, path| state.invocation.toolchain.header_root = Some(path.into())),
    option!(Either "-iwithsysroot" "DIR", "", |state, path| {
        state.invocation.frontend.preprocessor.system_directories.push(OsString::from_iter(["=".as_ref(), path]).into())
    }),
    option!(Long "--system-header-prefix" "PREFIX", "",
        |state, start| state.invocation.frontend.preprocessor.system_prefixes.push((start.as_bytes().into(), true))),
    option!(Long "--no-system-header-prefix" "PREFIX", "",
        |state, start| state.invocation.frontend.preprocessor.system_prefixes.push((start.as_bytes().into(), false))),
    option!(Joined "--embed-dir=" "DIR", "Search DIR for the files of #embed",
        |state, path| state.invocation.frontend.preprocessor.embed_directories.push(path.into())),
    option!(Either "-imacros" "FILE", "Read FILE for its macros alone",
        |state, path| state.invocation.frontend.preprocessor.macro_files.push(includable(path)?)),
    option!(Either "-include" "FILE", "Include FILE before the source", |state, path| force_include(state, path)?),
    option!(Separate "-include-pch" "FILE", "Include a precompiled header", |state, path| force_include(state, path)?),
    option!(Flag "-nostdinc", "Search no standard folder for headers", |state| {
        state.invocation.toolchain.no_library_includes = true;
        state.invocation.toolchain.no_builtin_includes = true;
    }),
    option!(Flag "-nostdlibinc", "", |state| state.invocation.toolchain.no_library_includes = true),
    option!(Flag "-nobuiltininc", "", |state| state.invocation.toolchain.no_builtin_includes = true),
    option!(Flag "-P", "With -E, print no line markers",
        |state| state.invocation.frontend.preprocessor.omit_line_markers = true),
    option!(Flag "-dM", "With -E, list the macros", |state| state.invocation.frontend.preprocessor.list_macros = true),
    option!(Flag "-dD", "With -E, keep the macros' definitions",
        |state| state.invocation.frontend.preprocessor.kept.definitions = true),
    option!(Flag "-dN", "As -dD, with only the names", |state| state.invocation.frontend.preprocessor.kept.macro_names = true),
    option!(Flag "-dI", "With -E, keep the #include lines", |state| state.invocation.frontend.preprocessor.kept.includes = true),
    option!(Flag "-C", "With -E, keep comments", |state| state.invocation.frontend.preprocessor.kept.comments = true),
    option!(Flag "-CC", "As -C, with those in macros", |state| {
        state.invocation.frontend.preprocessor.kept.comments = true;
        state.invocation.frontend.preprocessor.kept.macro_comments = true;
    }),
    option!(Flag "-traditional-cpp", "With -E, keep blanks and //, for text that is not C",
        |state| state.invocation.frontend.preprocessor.traditional = true).or(&["-traditional"]),
    option!(Flag "-H", "List the headers as they are read", |state| state.invocation.frontend.preprocessor.traces_headers = true),
    option!(Flag "-trigraphs", "", |state| state.invocation.frontend.preprocessor.trigraphs = Some(true)),
    option!(Joined "-Wp," "OPTIONS", "Pass options to the preprocessor",
        |state, list| state.preprocessor_words.extend(split_at_commas(list).map(OsStr::to_owned))),
    option!(Separate "-Xpreprocessor" "OPTION", "", |state, word| state.preprocessor_words.push(word.into())),
    option!(Flag "-undef", "Predefine only the standard's macros",
        |state| state.invocation.frontend.preprocessor.standard_macros_only = true),
    option!(Flag "-fdebug-macro", "", |state| state.wants_debug_macros = true),
    option!(Flag "-fno-debug-macro", "", |state| state.wants_debug_macros = false),

    option!(Flag "-M", "Print a make rule of the headers used", |state| {
        state.printed_rule.get_or_insert(Listed::All);
        dependency_stage(state);
    }),
    option!(Flag "-MM", "As -M, without system headers", |state| {
        state.printed_rule = Some(Listed::Own);
        dependency_stage(state);
    }),
    option!(Flag "-MD", "Write that rule to a .d file while compiling", |state| state.written_rule.get_or_insert(Listed::All)),
    option!(Flag "-MMD", "As -MD, without system headers", |state| state.written_rule = Some(Listed::Own)),
    option!(Flag "-MG", "With -M or -MM, list a missing header and go on",
        |state| state.invocation.frontend.preprocessor.allows_missing_headers = true),
    option!(Flag "-MP", "Add an empty rule for each header", |state| state.invocation.dependencies.phony_targets = true),
    option!(Either "-MF" "FILE", "Write the rule to FILE",
        |state, path| state.invocation.dependencies.file = Some(path.into())),
    option!(Either "-MT" "TARGET", "Name the rule's target",
        |state, name| state.invocation.dependencies.targets.push(name.as_bytes().into())),
    option!(Either "-MQ" "TARGET", "As -MT, quoted for make",
        |state, name| state.invocation.dependencies.targets.push(quote_for_make(name))),

    option!(Joined "-std=" "STANDARD", "Choose the dialect, c89 to c23 or gnu89 to gnu23; the default is gnu17",
        |state, name| standard(state, text(name)?)).or(&["--std="]).among(STANDARDS),
    option!(Flag "-ansi", "The same as -std=c89", |state| standard(state, "c89")),
    option!(Joined "-W" "WARNING", "Turn a warning on, or with no- off; -Werror makes warnings errors",
        |state, name| warning(state, if name.is_empty() { "extra" } else { text(name)? })),
    option!(Flag "-w", "Print no warnings", |state| state.invocation.frontend.diagnostics.suppress_warnings = true),
    option!(Flag "-pedantic", "Warn of extensions, except as a -Wno- flag says",
        |state| state.invocation.frontend.diagnostics.pedantic = true).or(&["--pedantic"]),
    option!(Flag "-no-pedantic", "", |state| state.invocation.frontend.diagnostics.pedantic = false).or(&["--no-pedantic"]),
    option!(Flag "-pedantic-errors", "Refuse extensions",
        |state| state.invocation.frontend.diagnostics.pedantic_errors = true),

    option!(Joined "-O" "LEVEL", "Optimize: 0, 1, 2, 3, s, z or g", |state, level| {
        state.invocation.codegen.optimization = optimization(text(level)?)?;
        if level == "fast" && state.is_fastest {
            state.floating_point.set_model(Model::Fast);
        }
    }),
    option!(Joined "-g" "[KIND]", "Add debug information: -g, -gline-tables-only, -gdwarf-4, -g0",
        |state, kind| debug::apply(state, text(kind)?)?),
    option!(Joined "-f" "FEATURE", "See the features below", |state, name| features::apply(state, name)?),
    option!(Joined "-m" "FEATURE", "Choose instructions: -march=, -msse4.2, -mno-red-zone and so on",
        |state, name| machine_flag(state, text(name)?)?),
    option!(Long "--target" "TRIPLE", "x86_64-linux-gnu, x86_64-apple-macosN, or for IR only bpfel", |state, name| {
        state.invocation.codegen.target.machine = Machine::from_triple(text(name)?)?;
        state.darwin.has_version_in_triple = darwin::has_version(text(name)?);
    }).or(&["-target"]),
    option!(Flag "-mms-bitfields", "Lay out structs as Microsoft's compiler does",
        |state| state.invocation.frontend.language.microsoft_layout = true),
    option!(Flag "-mno-ms-bitfields", "", |state| state.invocation.frontend.language.microsoft_layout = false),
    option!(Separate "-ftrapv-handler" "FUNCTION", "",
        |state, name| state.invocation.frontend.language.overflow_handler = Some(text(name)?.into())),
    option!(Flag "-pthread", "Build and link for POSIX threads", |state| state.invocation.frontend.language.threads = true),
    option!(Flag "-pg", "Build and link for gprof", |state| {
        state.code.profiles = true;
        state.invocation.link.is_profiled = true;
    }),
    option!(Flag "-coverage", "Build and link for gcov; also --coverage", |state| state.covers_lines = true),
    option!(Flag "-no-pthread", "", |state| state.invocation.frontend.language.threads = false),

    option!(Joined "-passes=" "PIPELINE", "Run these passes in place of the default pipeline",
        |state, list| state.invocation.codegen.passes.custom_pipeline = Some(text(list)?.into())),
    option!(Joined "-passes-ep-" "POINT=PIPELINE", "Add passes at an extension point", |state, value| {
        let (point, list) = text(value)?.split_once('=').ok_or("-passes-ep- needs POINT=PIPELINE")?;
        state.invocation.codegen.passes.extensions.push((point.into(), list.into()));
    }),
    option!(Flag "-print-pipeline-passes", "Print the pipeline and compile nothing",
        |state| state.invocation.queries.push(Query::Pipeline)),
    option!(Joined "-print-after=" "PASSES", "Print the IR after these passes",
        |state, list| state.invocation.codegen.passes.print_after.extend(text(list)?.split(',').map(String::from))),
    option!(Flag "-print-changed", "Print the IR after each pass that changes it",
        |state| state.invocation.codegen.passes.print_changed = true),
    option!(Flag "-verify-each", "Verify the IR after each pass, and check register allocation",
        |state| state.invocation.codegen.passes.verify_each = true),
    option!(Joined "-opt-bisect-limit=" "N", "Run only the first N optional passes", |state, limit| {
        let limit: i64 = number(text(limit)?)?;
        state.invocation.codegen.passes.bisect_limit = Some(usize::try_from(limit).unwrap_or(usize::MAX));
    }),
    option!(Joined "-Rpass=" "REGEX", "Report what these passes did",
        |state, pattern| state.invocation.codegen.passes.remarks = Some(text(pattern)?.into())),
    option!(Joined "-Rpass-missed=" "REGEX", "Report what these passes could not do",
        |state, pattern| state.invocation.codegen.passes.missed_remarks = Some(text(pattern)?.into())),
    option!(Joined "-Rpass-analysis=" "REGEX", "Report why these passes left something undone",
        |state, pattern| state.invocation.codegen.passes.analysis_remarks = Some(text(pattern)?.into())),
    option!(Flag "-disable-llvm-passes", "Run no pass: show the IR as lowered",
        |state| state.invocation.codegen.passes.disable_all = true),
    option!(Joined "-asan-mapping-offset=" "OFFSET", "Set where shadow memory starts", |state, offset| {
        let offset = text(offset)?;
        let hexadecimal = offset.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        state.invocation.codegen.sanitizers.shadow_offset = Some(hexadecimal.map_or_else(|| number(offset), Ok)?);
    }),
    option!(Joined "-asan-globals=" "0|1", "Say whether globals get redzones",
        |state, value| state.invocation.codegen.sanitizers.no_global_redzones = super::sanitizers::is_off(value)).among(TRUTHS),
    option!(Joined "-sanitizer-coverage-prune-blocks=" "0|1", "Say whether blocks that others imply go uncounted",
        |state, value| state.counts_every_block = super::sanitizers::is_off(value)).among(TRUTHS),
    option!(Joined "-asan-stack=" "0|1", "Say whether locals get redzones",
        |state, value| state.invocation.codegen.sanitizers.no_stack_redzones = super::sanitizers::is_off(value)).among(TRUTHS),
    option!(Flag "-fno-sanitize-ignorelist", "Forget the ignore lists named so far", |state| state.ignore_lists.clear())
        .or(&["-fno-sanitize-blacklist"]),
    option!(Flag "-Xclang", "", |_| {}).or(FORWARDERS),
    option!(Flag "-integrated-as", "", |state| state.invocation.external_assembler = false),
    option!(Flag "-no-integrated-as", "", |state| state.invocation.external_assembler = true),
    option!(Flag "-Qy", "", |state| state.invocation.codegen.no_ident = false),
    option!(Flag "-Qn", "", |state| state.invocation.codegen.no_ident = true),
    option!(Flag "-Qunused-arguments", "", |state| warning(state, "no-unused-command-line-argument")),
    option!(Long "--param" "NAME=VALUE", "", |state, setting| parameter(state, text(setting)?)?),
    option!(Joined "-Wa," "OPTIONS", "Pass --noexecstack, --fatal-warnings, --no-warn, --defsym or -I to the assembler",
        |state, list| state.assembler_words.extend(split_at_commas(list).map(OsStr::to_owned))),
    option!(Separate "-Xassembler" "OPTION", "", |state, word| state.assembler_words.push(word.into())),
    option!(Long "--config" "FILE", "Read options from FILE before all others", |_, _| {}),

    option!(Either "-l" "LIBRARY", "Link with a library",
        |state, name| state.invocation.items.push(Item::Linker(Argument::Library(name.into())))),
    option!(Either "-L" "DIR", "Search DIR for libraries",
        |state, path| state.invocation.link.search_directories.push(path.into())),
    option!(Joined "-Wl," "OPTIONS", "Pass options to the linker",
        |state, list| split_at_commas(list).for_each(|option| state.add_linker_argument(option))),
    option!(Separate "-Xlinker" "OPTION", "Pass one option to the linker", |state, option| state.add_linker_argument(option)),
    option!(Either "-u" "SYMBOL", "", |state, name| linker_pair(state, "-u", name)),
    option!(Separate "-e" "SYMBOL", "", |state, name| linker_pair(state, "-e", name)),
    option!(Separate "-z" "KEYWORD", "", |state, name| linker_pair(state, "-z", name)),
    option!(Either "-T" "SCRIPT", "", |state, value| script_or_address(state, value)),
    option!(Separate "-rpath" "DIR", "", |state, path| linker_pair(state, "-rpath", path)),
    option!(Flag "-t", "", |state| state.add_linker_argument("-t")),
    option!(Flag "-s", "Strip the output", |state| state.add_linker_argument("-s")),
    option!(Flag "-rdynamic", "Export all of an executable's symbols", |state| state.add_linker_argument("--export-dynamic")),
    option!(Flag "-shared", "Link a shared library", |state| state.invocation.link.is_shared = true).or(&["--shared"]),
    option!(Flag "-static", "Link statically", |state| state.invocation.link.is_static = true).or(&["--static"]),
    option!(Flag "-static-pie", "Link statically, position independent", |state| state.invocation.link.is_static_pie = true),
    option!(Flag "-pie", "", |state| state.invocation.link.no_pie = false),
    option!(Flag "-no-pie", "Link at a fixed address", |state| state.invocation.link.no_pie = true),
    option!(Flag "-r", "Link objects into one object", |state| state.invocation.link.is_relocatable = true),
    option!(Flag "-nostartfiles", "Link no start-up files", |state| state.invocation.link.no_start_files = true),
    option!(Flag "-nodefaultlibs", "Link no default libraries", |state| state.invocation.link.no_default_libraries = true),
    option!(Flag "-nostdlib", "Both of those", |state| {
        state.invocation.link.no_start_files = true;
        state.invocation.link.no_default_libraries = true;
    }),
    option!(Flag "-nolibc", "", |state| state.invocation.link.no_c_library = true),
    option!(Flag "-static-libgcc", "", |state| state.invocation.link.static_libgcc = true),
    option!(Flag "-shared-libgcc", "", |state| {
        state.invocation.link.static_libgcc = false;
        state.invocation.link.shared_libgcc = true;
    }),
    option!(Joined "-rtlib=" "LIBRARY", "", |_, _| {}).or(&["--rtlib="]).among(&["libgcc", "platform"]),
    option!(Joined "-unwindlib=" "LIBRARY", "", |_, _| {}).or(&["--unwindlib="]).among(&["libgcc", "platform"]),
    option!(Flag "-shared-libasan", "Link the sanitizer's runtime dynamically",
        |state| state.invocation.link.shared_sanitizer_runtime = true).or(&["-shared-libsan"]),
    option!(Flag "-static-libasan", "", |state| state.invocation.link.shared_sanitizer_runtime = false).or(&["-static-libsan"]),
    option!(Long "--ld-path" "FILE", "", |state, path| state.invocation.toolchain.linker = Some(path.into())),
    option!(Either "-B" "DIR", "Search DIR for the linker and start-up files",
        |state, path| state.invocation.toolchain.program_prefixes.push(path.into())),
    option!(Long "--sysroot" "DIR", "Find headers and libraries under DIR",
        |state, path| state.invocation.toolchain.sysroot = Some(path.into())),
    option!(Long "--gcc-toolchain" "DIR", "Take libgcc from the GCC installed under DIR",
        |state, path| state.invocation.toolchain.gcc_prefix = Some(path.into())),
    option!(Joined "--gcc-install-dir=" "DIR", "", |state, path| state.invocation.toolchain.gcc_directory = Some(path.into())),

    option!(Separate "-arch" "NAME", "", |state, _| darwin::note(state, "-arch")).among(&["x86_64"]),
    option!(Joined "-mmacos-version-min=" "VERSION", "For Darwin: the oldest macOS to run on",
        |state, version| darwin::set_oldest_system(state, text(version)?)?).or(&["-mmacosx-version-min="]),
    option!(Either "-F" "DIR", "Search DIR for frameworks", |state, path| darwin::search_frameworks(state, path, false)),
    option!(Either "-iframework" "DIR", "", |state, path| darwin::search_frameworks(state, path, true)),
    option!(Separate "-framework" "NAME", "For Darwin: link with a framework", |state, name| darwin::pass(state, "-framework", &[name])),
    option!(Flag "-dynamiclib", "For Darwin: link a dynamic library", |state| {
        darwin::note(state, "-dynamiclib");
        state.invocation.link.is_shared = true;
    }),
    option!(Flag "-bundle", "For Darwin: link a plug-in", |state| {
        darwin::note(state, "-bundle");
        state.invocation.link.is_bundle = true;
    }),
    option!(Separate "-install_name" "PATH", "For Darwin: where programs are to find the library",
        |state, path| darwin::pass(state, "-install_name", &[path])),
    for_darwin!(Separate "-weak_framework"), for_darwin!(Separate "-weak_library"), for_darwin!(Separate "-bundle_loader"),
    for_darwin!(Separate "-current_version"), for_darwin!(Separate "-compatibility_version"),
    for_darwin!(Separate "-exported_symbols_list"), for_darwin!(Separate "-unexported_symbols_list"),
    for_darwin!(Separate "-undefined"), for_darwin!(Separate "-force_load"), for_darwin!(Separate "-filelist"),
    for_darwin!(Flag "-all_load"), for_darwin!(Flag "-dead_strip"), for_darwin!(Flag "-flat_namespace"),
    for_darwin!(Flag "-twolevel_namespace"), for_darwin!(Flag "-headerpad_max_install_names"),
    for_darwin!(Separate "-reexport_library"), for_darwin!(Separate "-reexport_framework"), for_darwin!(Separate "-umbrella"),
    for_darwin!(Separate "-pagezero_size"), for_darwin!(Joined "-weak-l"), for_darwin!(Joined "-reexport-l"),
    // On x86-64 these say what holds anyway.
    option!(Flag "-dynamic", "", |state| darwin::note(state, "-dynamic")),
    option!(Flag "-single_module", "", |state| darwin::note(state, "-single_module")),

    option!(Flag "-v", "Print the search paths and the linker's command", |state| state.invocation.verbose = true)
        .or(&["--verbose"]),
    option!(Flag "-###", "Print the jobs and run none", |state| state.invocation.dry_run = true),
    option!(Flag "--version", "Print the version", |state| state.invocation.queries.push(Query::Version)),
    option!(Flag "--help", "Print this help", |state| state.invocation.queries.push(Query::Help)).or(&["-help"]),
    option!(Flag "--print-manual-page", "Print the manual page", |state| state.invocation.queries.push(Query::ManualPage)),
    option!(Joined "--print-completions=" "SHELL", "Print completions for bash, zsh or fish",
        |state, shell| state.invocation.queries.push(Query::Completions(text(shell)?.into()))).among(&["bash", "zsh", "fish"]),
    option!(Flag "-dumpmachine", "Print the target", |state| state.invocation.queries.push(Query::DumpMachine))
        .or(&["-print-target-triple", "--print-target-triple", "-print-effective-triple", "--print-effective-triple"]),
    option!(Flag "-dumpversion", "", |state| state.invocation.queries.push(Query::DumpVersion)),
    option!(Flag "-print-multiarch", "", |state| state.invocation.queries.push(Query::Multiarch)).or(&["--print-multiarch"]),
    option!(Flag "-print-search-dirs", "Print where programs and libraries are searched for",
        |state| state.invocation.queries.push(Query::SearchDirectories)).or(&["--print-search-dirs"]),
    option!(Joined "-print-prog-name=" "NAME", "Print a program's path",
        |state, name| state.invocation.queries.push(Query::ProgramName(name.into()))).or(&["--print-prog-name="]),
    option!(Joined "-print-file-name=" "NAME", "Print a library's path",
        |state, name| state.invocation.queries.push(Query::FileName(name.into()))).or(&["--print-file-name="]),
    option!(Flag "-print-runtime-dir", "Print the folder of compiler-rt's libraries",
        |state| state.invocation.queries.push(Query::RuntimeDirectory)).or(&["--print-runtime-dir"]),
    option!(Flag "-print-resource-dir", "", |state| state.invocation.queries.push(Query::ResourceDirectory))
        .or(&["--print-resource-dir"]),
    option!(Flag "-print-libgcc-file-name", "", |state| state.invocation.queries.push(Query::FileName("libgcc.a".into())))
        .or(&["--print-libgcc-file-name"]),
    option!(Flag "-print-multi-directory", "", |state| state.invocation.queries.push(Query::LibraryVariant))
        .or(&["--print-multi-directory"]),
    option!(Flag "-print-multi-lib", "", |state| state.invocation.queries.push(Query::LibraryVariants)).or(&["--print-multi-lib"]),
];

fn split_at_commas(list: &OsStr) -> impl Iterator<Item = &OsStr> {
    list.as_bytes().split(|&byte| byte == b',').filter(|part| !part.is_empty()).map(OsStr::from_bytes)
}

fn linker_pair(state: &mut State, option: &str, value: &OsStr) {
    state.add_linker_argument(option);
    state.add_linker_argument(value);
}

fn warning(state: &mut State, name: &str) {
    state.invocation.frontend.diagnostics.warning_flags.push(name.into());
}

fn machine_flag(state: &mut State, name: &str) -> Applied {
    if code::apply_machine_flag(state, name)? {
        return Ok(());
    }
    let outcome = machine::apply(&mut state.instructions, &mut state.invocation.codegen, name);
    outcome.or_else(|error| if ignored::accept(state, &format!("-m{name}")) { Ok(()) } else { Err(error) })
}

fn prefixed(state: &State, path: &OsStr) -> PathBuf {
    OsString::from_iter([&state.include_prefix, path]).into()
}

/// The name goes into an `#include` line, which has no escapes: with a quote, it needs angle brackets.
fn includable(path: &OsStr) -> Result<PathBuf> {
    let has = |bytes: &[u8]| path.as_bytes().iter().any(|byte| bytes.contains(byte));
    if has(b"\r\n") || (has(b"\"") && has(b">")) {
        return Err(error!("'{}' cannot be included, as no #include could name it", path.display()));
    }
    let absolute = has(b"\"").then(|| std::path::absolute(path).ok().filter(|path| path.exists())).flatten();
    Ok(absolute.unwrap_or_else(|| path.into()))
}

fn force_include(state: &mut State, path: &OsStr) -> Applied {
    let path = includable(path)?;
    // A precompiled header is text that includes its source, which CMake then names as well.
    let includes = &mut state.invocation.frontend.preprocessor.forced_includes;
    let is_precompiled =
        |last: &PathBuf| last.extension().is_some_and(|end| end == "pch") && last.with_extension("") == path;
    if !includes.last().is_some_and(is_precompiled) {
        includes.push(path);
    }
    Ok(())
}

fn dependency_stage(state: &mut State) {
    state.stop_after(Stage::Preprocess);
    state.invocation.frontend.diagnostics.suppress_warnings = true;
}

/// A number after `-Ttext` and its kin is an address, not the end of a script's name.
fn script_or_address(state: &mut State, value: &OsStr) {
    let places = ["text=", "data=", "bss=", "text-segment=", "rodata-segment=", "ldata-segment="];
    match places.iter().any(|place| value.as_bytes().starts_with(place.as_bytes())) {
        true => state.add_linker_argument(OsString::from_iter(["-T".as_ref(), value])),
        false => linker_pair(state, "-T", value),
    }
}

/// Of gcc's parameters, clang reads only this one.
fn parameter(state: &mut State, setting: &str) -> Applied {
    if let Some(size) = setting.strip_prefix("ssp-buffer-size=") {
        state.smallest_guarded_buffer = Some(number(size)?);
    }
    Ok(())
}

fn standard(state: &mut State, name: &str) {
    let language = &mut state.invocation.frontend.language;
    language.gnu_extensions = name.starts_with("gnu");
    language.amendment_1 = name.ends_with("199409");
    language.standard = match &name[name.len() - 2..] {
        "89" | "90" | "09" => Standard::C89,
        "99" | "9x" => Standard::C99,
        "11" | "1x" => Standard::C11,
        "17" | "18" => Standard::C17,
        _ => Standard::C23,
    };
}

fn optimization(level: &str) -> Result<OptimizationLevel> {
    Ok(match level {
        "0" => OptimizationLevel::O0,
        "" | "1" => OptimizationLevel::O1,
        "2" => OptimizationLevel::O2,
        "s" => OptimizationLevel::Os,
        "z" => OptimizationLevel::Oz,
        "g" => OptimizationLevel::Og,
        _ if level == "fast" || level.parse::<u32>().is_ok() => OptimizationLevel::O3,
        _ => return Err(error!("invalid optimization level '-O{level}'")),
    })
}
