//! Reads the command line into an `Invocation`.
//!
//! clap cannot read `-isystem` or `-Wl,x` as they stand. A first pass matches each argument against the table and
//! rewrites it to `--name=value`; clap validates the result and suggests spellings; and the options are then
//! applied in their original order.

mod assembler;
mod cache;
mod code;
mod darwin;
mod debug;
mod features;
mod floating_point;
mod frames;
mod fuzzers;
mod ignored;
pub mod invocation;
mod linker;
mod machine;
mod manual;
mod native;
mod profile;
mod response;
mod sanitizers;
mod state;
mod synonyms;
mod table;
mod target;
mod values;

pub use manual::{completions, help, page as manual_page, spellings};

use crate::system::quoting::command_text;
use clap::builder::PossibleValuesParser;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command, value_parser};
use invocation::{Invocation, Stage};
use sancc_options::{OptimizationLevel, Sanitizers, StackProtector, Standard};
use sancc_support::{Error, Result};
use state::{Applied, Listed, State};
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::os::unix::ffi::OsStrExt;
use table::{FORWARDERS, LONGER_FLAGS, NEVER_FORWARDED, OPTIONS, Shape, Specification};
use values::{number, text, with_suggestion};

const INPUTS: &str = "FILE";

pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Invocation> {
    let mut state = State::default();
    state.invocation.frontend.diagnostics.error_limit = 20;
    state.apply_all(response::with_configuration(response::expand(arguments)?)?, false)?;
    state.apply_preprocessor_words()?;
    state.finish()
}

fn command<'s>(options: impl Iterator<Item = &'s Specification>) -> Command {
    let argument = |option: &Specification| {
        let argument = Arg::new(option.spelling).long(option.long_name()).action(ArgAction::Append);
        match option.choices {
            [] => argument.value_parser(value_parser!(OsString)),
            choices => argument.value_parser(PossibleValuesParser::new(choices)),
        }
    };
    let inputs = Arg::new(INPUTS).long(INPUTS).action(ArgAction::Append).value_parser(value_parser!(OsString));
    Command::new("sancc").no_binary_name(true).disable_help_flag(true).args(options.map(argument)).arg(inputs)
}

/// The option that an argument starts with, and the rest of the argument.
fn recognize(argument: &OsStr, is_forwarded: bool) -> Option<(&'static Specification, &OsStr)> {
    let bytes = argument.as_bytes();
    if bytes == b"-object" || LONGER_FLAGS.iter().any(|start| bytes.starts_with(start.as_bytes())) {
        return None;
    }
    let candidates = OPTIONS.iter().filter(|option| !(is_forwarded && NEVER_FORWARDED.contains(&option.spelling)));
    let matches = candidates.filter_map(|option| {
        let rest = std::iter::once(&option.spelling)
            .chain(option.aliases)
            .find_map(|each| bytes.strip_prefix(each.as_bytes()))?;
        let rest = match (option.shape, rest) {
            (Shape::Long, [b'=', value @ ..]) => value,
            (Shape::Flag | Shape::Separate | Shape::Long, [_, ..]) => return None,
            _ => rest,
        };
        Some((option, OsStr::from_bytes(rest)))
    });
    matches.min_by_key(|(_, rest)| rest.len())
}

fn unknown_argument(argument: &OsStr) -> Error {
    let spelling = argument.to_string_lossy();
    let error = command(OPTIONS.iter()).try_get_matches_from([format!("--{}", spelling.trim_start_matches('-'))]).err();
    let suggestion = error.and_then(|error| Some(error.get(ContextKind::SuggestedArg)?.to_string()));
    let option =
        suggestion.and_then(|long| OPTIONS.iter().find(|option| long.strip_prefix("--") == Some(option.long_name())));
    with_suggestion(
        format!("unknown or unsupported argument '{spelling}'"),
        option.map(|option| option.spelling.to_owned()).filter(|close| close.len() > 3),
    )
}

fn describe(error: &clap::Error) -> String {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let rendered = context(ContextKind::InvalidArg);
    let option = OPTIONS.iter().find(|option| rendered.starts_with(&format!("--{} ", option.long_name())));
    match (error.kind(), option) {
        (ErrorKind::InvalidValue, Some(option)) => {
            let value = context(ContextKind::InvalidValue);
            format!("invalid value '{value}' for '{}'; the choices are {}", option.spelling, option.choices.join(", "))
        }
        (kind, _) => format!("invalid command line: {kind}"),
    }
}

impl State {
    fn apply_preprocessor_words(&mut self) -> Applied {
        let mut words = Vec::new();
        for word in std::mem::take(&mut self.preprocessor_words) {
            // Here, unlike on the command line, these two take the file's name.
            let names_file = words.last().is_some_and(|last| last == "-MD" || last == "-MMD");
            words.extend((names_file && !word.as_bytes().starts_with(b"-")).then(|| "-MF".into()));
            words.push(word);
        }
        if words.is_empty() { Ok(()) } else { self.apply_all(words, true) }
    }

    fn apply_all(&mut self, arguments: Vec<OsString>, are_forwarded: bool) -> Applied {
        let mut rewritten = Vec::new();
        let mut used: Vec<&Specification> = Vec::new();
        let mut arguments = arguments.into_iter();
        let (mut only_inputs, mut follows_forwarder) = (false, false);
        while let Some(argument) = arguments.next() {
            let is_forwarder = FORWARDERS.iter().any(|&forwarder| argument == forwarder);
            let is_forwarded = std::mem::replace(&mut follows_forwarder, is_forwarder) || are_forwarded;
            let (name, value) = if argument == "--" && !only_inputs {
                only_inputs = true;
                continue;
            } else if only_inputs || argument.len() < 2 || !argument.as_bytes().starts_with(b"-") {
                (INPUTS, argument)
            } else {
                let argument = synonyms::shorten(&argument, &mut arguments).unwrap_or(argument);
                let Some((option, rest)) = recognize(&argument, is_forwarded) else {
                    if ignored::accept(self, &argument.to_string_lossy()) {
                        continue;
                    }
                    return Err(unknown_argument(&argument));
                };
                if !used.iter().any(|known| known.spelling == option.spelling) {
                    used.push(option);
                }
                let is_next = rest.is_empty()
                    && !matches!(option.shape, Shape::Flag | Shape::Joined)
                    && !argument.as_bytes().ends_with(b"=");
                // `-Xclang -include -Xclang FILE` forwards an option and its value word by word.
                let is_forwarding =
                    |word: &OsString| is_forwarded && FORWARDERS.iter().any(|forwarder| word == forwarder);
                let value = if is_next { arguments.find(|word| !is_forwarding(word)) } else { Some(rest.to_owned()) };
                (option.long_name(), value.ok_or_else(|| format!("argument to '{}' is missing", option.spelling))?)
            };
            rewritten.push(OsString::from_iter([OsStr::new("--"), OsStr::new(name), OsStr::new("="), &value]));
        }

        // Setting up only the options in use saves most of clap's start-up time.
        let matches =
            command(used.iter().copied()).try_get_matches_from(rewritten).map_err(|error| describe(&error))?;
        let mut ordered = Vec::new();
        for option in used.into_iter().map(Some).chain([None]) {
            let id = option.map_or(INPUTS, |option| option.spelling);
            let occurrences =
                matches.indices_of(id).into_iter().flatten().zip(matches.get_raw(id).into_iter().flatten());
            ordered.extend(occurrences.map(|(index, value)| (index, option, value)));
        }
        ordered.sort_by_key(|entry| entry.0);
        // `-Ofast` stands for `-ffast-math` only if no other level follows.
        if let Some((.., level)) = ordered.iter().rfind(|entry| entry.1.is_some_and(|option| option.spelling == "-O")) {
            self.is_fastest = *level == "fast";
        }
        ordered.iter().try_for_each(|&(_, option, value)| match option {
            Some(option) => {
                self.invocation.reproducing_options.extend(option.for_reproducer(value));
                (option.apply)(self, value)
            }
            None => self.add_input(value.into()),
        })?;
        if !are_forwarded && (self.records_command || self.invocation.database.is_some()) {
            // An object is the same with a cache as without.
            let is_recorded = |name: &str| {
                !name.starts_with("-M") && !name.starts_with("-fcache-") && !["-o", "-x", "-Xclang"].contains(&name)
            };
            let options = ordered.iter().filter_map(|&(_, option, value)| Some((option?, value)));
            let recorded = options.filter(|(option, _)| is_recorded(option.spelling));
            self.invocation.recorded_options = recorded.flat_map(|(option, value)| option.words(value)).collect();
        }
        Ok(())
    }

    fn check_preprocessor_modes(&self) -> Applied {
        let options = &self.invocation.frontend.preprocessor;
        if options.allows_missing_headers && self.printed_rule.is_none() {
            return Err("'-MG' needs -M or -MM".into());
        }
        match (self.invocation.stage, options.kept.comments, options.traditional) {
            (Stage::Preprocess, ..) | (_, false, false) => Ok(()),
            (_, true, _) => Err("'-C' and '-CC' need -E".into()),
            (..) => Err("'-traditional-cpp' needs -E".into()),
        }
    }

    fn finish(mut self) -> Result<Invocation> {
        darwin::set_defaults(&mut self)?;
        sanitizers::finish(&mut self)?;
        debug::finish(&mut self)?;
        self.check_preprocessor_modes()?;
        if self.invocation.external_assembler {
            self.invocation.assembler_words = std::mem::take(&mut self.assembler_words);
        }
        if self.records_command {
            let words =
                [OsStr::new("sancc")].into_iter().chain(self.invocation.recorded_options.iter().map(AsRef::as_ref));
            self.invocation.codegen.recorded_command = Some(command_text(words, false).trim().to_owned());
        }
        cache::finish(&mut self)?;
        linker::settle(&mut self.invocation)?;
        let Invocation { frontend, codegen, stage, dependencies, toolchain, .. } = &mut self.invocation;
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
        let directories =
            |name: &str| variable(name).map_or_else(Vec::new, |list| std::env::split_paths(&list).collect());

        frontend.language.gnu89_inline = self.gnu89_inline.unwrap_or(frontend.language.standard == Standard::C89);
        frontend.language.declspec = self.declspec.unwrap_or(frontend.language.microsoft_extensions);
        frontend.language.pack_limit = self.pack_limit.unwrap_or(frontend.language.pack_limit);
        frontend.language.wrapping_arithmetic =
            self.wrapping_arithmetic.unwrap_or(self.no_strict_overflow) && !frontend.language.trapping_arithmetic;
        codegen.sanitizers.allows_signed_wrap = frontend.language.wrapping_arithmetic && !self.names_signed_overflow;
        self.floating_point.apply_to(&mut frontend.language);
        codegen.passes.warns_of_failures = frontend.diagnostics.shows_by_default("pass-failed");
        codegen.frame_limit = frames::limit(&frontend.diagnostics)?;
        codegen.assembler.inline_warnings = assembler::inline_warnings(&frontend.diagnostics);
        self.instructions.apply_to(&mut codegen.target);
        frontend.language.wide_atomics = codegen.target.features.contains(sancc_options::Features::CX16);
        codegen.no_unwind_tables = self.no_asynchronous_unwind_tables
            && !self.unwind_tables
            && !codegen.code.has(sancc_options::CodeFlags::UNWINDS);
        // The basic protector guards buffers of 8 bytes or more, and the strong one guards them all.
        if codegen.hardening.stack_protector == StackProtector::Basic
            && self.smallest_guarded_buffer.is_some_and(|size| size < 8)
        {
            codegen.hardening.stack_protector = StackProtector::Strong;
        }
        toolchain.linker = toolchain.linker.take().or(self.linker_flavor);
        if *stage == Stage::Link {
            toolchain.afl_directory = variable("AFL_PATH").map(Into::into);
            toolchain.has_linker_variables =
                ["LD_RUN_PATH", "GNUTARGET"].into_iter().any(|name| variable(name).is_some());
        }
        let rule = self.printed_rule.or(self.written_rule);
        dependencies.enabled = rule.is_some();
        dependencies.omit_system_headers = rule == Some(Listed::Own);
        dependencies.replaces_output = self.written_rule.is_none() && self.printed_rule.is_some();
        codegen.assembler.include_directories.clone_from(&frontend.preprocessor.include_directories);
        assembler::apply(&self.assembler_words, &mut codegen.assembler)?;
        codegen.hardening.stack_clash_protection |= self.checks_stack;
        frontend.preprocessor.include_directories.extend(self.prefixed_include_directories);
        frontend.preprocessor.include_directories.extend(directories("CPATH"));
        frontend.preprocessor.system_directories.extend(directories("C_INCLUDE_PATH"));
        frontend.preprocessor.standard_directories = self.late_include_directories;
        frontend.preprocessor.timestamp = match variable("SOURCE_DATE_EPOCH") {
            Some(seconds) => number(text(&seconds)?).map_err(|error| error.within("SOURCE_DATE_EPOCH"))?,
            None => {
                frontend.preprocessor.zone_offset = Some(crate::system::clock::zone_offset);
                std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64)
            }
        };
        let is_colorful = || {
            std::io::stderr().is_terminal()
                && variable("NO_COLOR").is_none()
                && variable("TERM").is_some_and(|name| name != "dumb")
        };
        frontend.diagnostics.color = self.color.unwrap_or_else(is_colorful);

        let enabled = codegen.sanitizers.enabled;
        frontend.language.ends_literals =
            enabled.contains(Sanitizers::ADDRESS) && !codegen.sanitizers.no_use_after_scope;
        // The runtimes walk frame pointers to record where memory was allocated.
        let records_stacks =
            enabled.intersects(Sanitizers::ADDRESS | Sanitizers::HWADDRESS | Sanitizers::MEMORY | Sanitizers::LEAK);
        codegen.keep_frame_pointer = !self
            .omit_frame_pointer
            .unwrap_or(codegen.optimization != OptimizationLevel::O0 && !records_stacks && !self.code.profiles);
        codegen.intents.optimize_for_fuzzing =
            self.optimize_for_fuzzing.unwrap_or(enabled.contains(Sanitizers::FUZZER_NO_LINK));
        if codegen.debug.compilation_directory.is_empty() {
            codegen.debug.compilation_directory =
                std::env::current_dir().unwrap_or_default().as_os_str().as_bytes().to_vec();
        }
        // An object that is made only to be linked at once needs no native code.
        codegen.fat_lto_objects &= *stage == Stage::Object;
        self.invocation.link.search_directories.extend(directories("LIBRARY_PATH"));

        let mut invocation = self.invocation;
        if invocation.emit_ir && invocation.stage > Stage::Assembly {
            return Err("-emit-llvm needs -S: sancc prints LLVM IR as text, but does not write bitcode".into());
        }
        target::settle(&mut invocation, self.relocation_model)?;
        code::finish(&self.code, &mut invocation.codegen);
        profile::finish(&mut invocation, self.covers_lines, self.covers_decisions)?;
        darwin::finish(&mut invocation)?;
        Ok(invocation)
    }
}
