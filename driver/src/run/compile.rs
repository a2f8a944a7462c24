//! Carries out one compilation.

use super::cache::functions::{Phase, with_function_cache};
use super::frontend::{self, Goal, Input, Lowered, Product};
use super::{assembler, coverage, dependencies, dictionary, link, reproducer, timing};
use crate::options::Language;
use crate::plan::data::{Compilation, Destination, Settings, Task};
use crate::system::files::{self, Scratch};
use crate::system::quoting::command_text;
use crate::system::report;
use sancc_ir::{Attribute, Function, Module};
use sancc_options::{DebugLevel, FrameSeverities, LtoMode, map_path_prefix};
use sancc_pipeline::{Compiled, Output, Streamed};
use sancc_support::{Error, Place, Result, error};
use std::borrow::Cow;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Gives the output's path.
pub fn run(compilation: &Compilation, settings: &Settings, scratch: &mut Scratch) -> Result<PathBuf> {
    let source = &compilation.source;
    timing::start(&settings.timing);
    let destination = match &compilation.destination {
        Destination::Nowhere => "-".into(),
        Destination::File(path) => path.clone(),
        Destination::Temporary(name) => scratch.path(name)?,
    };
    if settings.dry_run {
        let (input, output) = (source.path.as_os_str(), destination.as_os_str());
        let words = ["sancc".as_ref(), "-x".as_ref(), source.language.name().as_ref(), input, "-o".as_ref(), output];
        report::print(&format!(" (in-process)\n{}", command_text(words, true)));
        return Ok(destination);
    }
    let mut job = Job { compilation, settings, scratch, headers: Vec::new(), frames: FrameSeverities::new() };
    reproducer::guard_compilation(source, settings, || match job.output()? {
        Some(contents) if compilation.destination != Destination::Nowhere => files::write(&destination, &contents),
        _ => Ok(()),
    })
    .inspect_err(|_| files::remove_stale(&destination))?;
    timing::finish(&settings.timing, &compilation.traced_as)?;
    Ok(destination)
}

struct Job<'p> {
    compilation: &'p Compilation,
    settings: &'p Settings,
    scratch: &'p mut Scratch,
    /// Those that the front end has read.
    headers: Vec<frontend::Dependency>,
    frames: FrameSeverities,
}

impl Job<'_> {
    /// The output's contents, unless there is to be none.
    fn output(&mut self) -> Result<Option<Vec<u8>>> {
        let source = &self.compilation.source;
        let contents = files::read(&source.path)?;
        match (&self.compilation.task, source.language) {
            (Task::OnlyRead, _) => Ok(None),
            (Task::Preprocess, _) => self.preprocess(contents),
            (Task::Check, Language::Ir) => self.read_ir(&contents).map(|_| None),
            (Task::Check, Language::AssemblyWithPreprocessor) => self.preprocess(contents).map(|_| None),
            (Task::Check, _) => self.translate(contents, Goal::CheckSyntax).map(|_| None),
            (Task::Precompile, _) => self.precompile(contents).map(Some),
            (Task::Assemble, Language::Assembly) => self.assemble(&contents).map(Some),
            (Task::Assemble, _) => self.preprocess(contents)?.map(|text| self.assemble(&text)).transpose(),
            (&Task::Compile(output), Language::Ir) => self.compile_ir(&contents, output).map(Some),
            (&Task::Compile(output), _) => self.compile(contents, output),
            (Task::CompileWithIndex(index), _) => {
                link::distributed_back_end(&source.path, &contents, index, self.settings).map(Some)
            }
        }
    }

    /// Runs the front end, and writes the dependency rule.
    fn translate(&mut self, contents: Vec<u8>, goal: Goal) -> Result<Product> {
        let (settings, source) = (self.settings, &self.compilation.source);
        let (product, headers) =
            frontend::run(Input::new(source, contents), goal, &settings.frontend, &settings.codegen)?;
        self.headers = headers;

        let Some(rule) = &self.compilation.rule else { return Ok(product) };
        let text = dependencies::rule(&settings.dependencies, &rule.target, &source.path, &self.headers);
        let Some(file) = &rule.file else { return Ok(Product::Text(text)) };
        files::write(file, &text)?;
        Ok(if settings.dependencies.replaces_output { Product::Nothing } else { product })
    }

    fn preprocess(&mut self, contents: Vec<u8>) -> Result<Option<Vec<u8>>> {
        match self.translate(contents, Goal::Preprocess)? {
            Product::Text(text) => Ok(Some(text)),
            _ => Ok(None),
        }
    }

    fn compile(&mut self, contents: Vec<u8>, output: Output) -> Result<Option<Vec<u8>>> {
        if let Some(path) = &self.compilation.saved.preprocessed
            && let Some(text) = self.preprocess(contents.clone())?
        {
            files::write(path, &text)?;
        }
        let settings = self.settings;
        let needs_bodies = self.compilation.saved.assembly.is_some()
            || settings.assembler.is_some()
            || settings.dictionary.is_some()
            || settings.cache.directory.is_some();
        let goal = if output == Output::Object && !needs_bodies { Goal::LowerForObject } else { Goal::Lower };
        let Product::Module(Lowered { module, frames, streamed }) = self.translate(contents, goal)? else {
            return Ok(None);
        };
        self.frames = frames;
        let result = self.finish(module, streamed, output);
        result.map(Some).map_err(|error| self.pinpoint(&error, output).unwrap_or(error))
    }

    /// Without `-g` the back end knows only where each function and assembly statement is, since more would slow
    /// every compilation. So one that fails elsewhere is done again with debug information, for the exact place.
    fn pinpoint(&self, error: &Error, output: Output) -> Option<Error> {
        let source = &self.compilation.source;
        let is_vague = error.place().is_some_and(|place| place.column == 0);
        // A pipe has nothing more to give.
        let can_read_again = (source.path.is_file() || source.path.as_os_str() == "-")
            && self.headers.iter().all(|header| header.path.metadata().ok().is_none_or(|file| file.is_file()));
        if !is_vague || !can_read_again || self.settings.codegen.debug.level == DebugLevel::Full {
            return None;
        }
        let mut codegen = self.settings.codegen.clone();
        codegen.debug.level = DebugLevel::Full;
        let input = Input::new(source, files::read(&source.path).ok()?);
        let Product::Module(Lowered { module, .. }) =
            frontend::repeat(input, Goal::Lower, &self.settings.frontend, &codegen)?
        else {
            return None;
        };
        let again = sancc_pipeline::compile(module, &codegen, output, None, &mut String::new()).err()?;
        (again.message() == error.message() && again.place().is_some()).then_some(again)
    }

    /// A precompiled header is text that includes its source, after any `-include`: reading C is fast enough.
    fn precompile(&mut self, contents: Vec<u8>) -> Result<Vec<u8>> {
        self.translate(contents, Goal::CheckSyntax)?;
        let include = |path: &PathBuf| {
            let path = std::path::absolute(path).ok().filter(|path| path.exists()).unwrap_or_else(|| path.clone());
            sancc_preprocess::include_directive(&path)
        };
        let forced = &self.settings.frontend.preprocessor.forced_includes;
        Ok(forced.iter().chain([&self.compilation.source.path]).flat_map(include).collect())
    }

    fn name(&self) -> &[u8] {
        self.compilation.source.path.as_os_str().as_bytes()
    }

    fn assemble(&mut self, text: &[u8]) -> Result<Vec<u8>> {
        let saved = &self.compilation.saved;
        if let Some(path) = &saved.preprocessed {
            files::write(path, text)?;
        }
        let object = self.assemble_elsewhere(text).unwrap_or_else(|| self.assemble_here(text))?;
        if let Some(path) = &saved.object {
            files::write(path, &object)?;
        }
        Ok(object)
    }

    /// Gives nothing unless GNU as was asked for.
    fn assemble_elsewhere(&mut self, text: &[u8]) -> Option<Result<Vec<u8>>> {
        let (program, source) = (self.settings.assembler.as_ref()?, &self.compilation.source);
        let input = match source.language {
            Language::Assembly if source.path.is_file() => Ok(source.path.clone()),
            _ => self.scratch.write(&source.path.with_extension("s"), text),
        };
        Some(input.and_then(|input| assembler::run(program, &input, self.settings.verbose, self.scratch)))
    }

    fn assemble_here(&self, text: &[u8]) -> Result<Vec<u8>> {
        let assemble = || sancc_pipeline::assemble(text, self.name(), &self.settings.codegen);
        let assembled = sancc_support::timing::phase("assemble", assemble);
        report::print(&assembled.warnings);
        if !assembled.printed.is_empty() {
            files::write(Path::new("-"), assembled.printed.as_bytes())?;
        }
        assembled.object
    }

    fn read_ir(&self, contents: &[u8]) -> Result<Module> {
        let name = self.compilation.source.path.display();
        let text = std::str::from_utf8(contents)
            .map_err(|_| error!("'{name}' is not IR text; sancc does not read LLVM bitcode"))?;
        // Otherwise a comment would run to the end of a file whose lines end in bare carriage returns.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let machine = self.settings.codegen.target.machine;
        let mut module = sancc_ir::parse_file(text.trim_start_matches('\u{feff}'), self.name(), machine)?;
        match (machine.is_darwin(), module.settings.machine.is_darwin()) {
            // As in clang, the command's version of the system holds.
            (true, true) => module.settings.machine = machine,
            (true, false) => {
                return Err(error!("'{name}' is IR for {}, not for Darwin", module.settings.machine.triple()));
            }
            (false, _) => {}
        }
        Ok(module)
    }

    fn compile_ir(&mut self, contents: &[u8], output: Output) -> Result<Vec<u8>> {
        let (module, codegen, name) =
            (self.read_ir(contents)?, &self.settings.codegen, self.compilation.source.path.display());
        if codegen.profile.counts_regions && !module.functions.is_empty() && !module.has_region_counters() {
            return Err(error!("'{name}' is IR, which has no regions to count"));
        }
        let is_profiled = |function: &Function| module.symbols.attributes(function.symbol).has(Attribute::PROFILED);
        if codegen.profile.used.is_some()
            && codegen.optimization.optimizes()
            && !module.functions.is_empty()
            && !module.functions.iter().any(is_profiled)
        {
            return Err(error!("'{name}' is IR, which a profile cannot be matched with"));
        }
        self.finish(module, None, output)
    }

    fn cover_lines(&self, module: &mut Module) -> Result<()> {
        let (Some(notes_file), codegen) = (&self.compilation.coverage_notes, &self.settings.codegen) else {
            return Ok(());
        };
        if !module.debug.is_enabled() {
            return Err(error!("'{}' has no lines for gcov to count", self.compilation.source.path.display()));
        }
        let data_file = notes_file.with_extension("gcda");
        match sancc_pipeline::cover_lines(module, codegen, data_file.as_os_str().as_bytes()) {
            Some(notes) if codegen.gcov.writes_notes => files::write(notes_file, &notes),
            _ => Ok(()),
        }
    }

    fn finish(&mut self, mut module: Module, streamed: Option<Streamed>, output: Output) -> Result<Vec<u8>> {
        if let Some(path) = &self.settings.dictionary {
            dictionary::add(path, &sancc_pipeline::dictionary(&module, &self.settings.codegen)?)?;
        }
        self.cover_lines(&mut module)?;
        coverage::add_runtime(&mut module, &self.settings.codegen);
        super::fake_frames::add_runtime(&mut module, &self.settings.codegen);
        let generate = |module: Module, output: Output| {
            let (mut log, mut codegen) = (String::new(), Cow::Borrowed(&self.settings.codegen));
            if let (Some(path), Output::Object) = (&self.compilation.split_debug, output) {
                let name = map_path_prefix(&codegen.debug.prefix_map, path.as_os_str().as_bytes());
                codegen.to_mut().debug.split_file = Some(name);
            }
            if !self.frames.is_empty()
                && let Some(limit) = &mut codegen.to_mut().frame_limit
            {
                limit.of_functions = self.frames.clone();
            }
            let options = (self.settings, &*codegen);
            let result = match &streamed {
                Some(streamed) => sancc_pipeline::compile_rest(module, streamed, &codegen, &mut log),
                None => with_function_cache(self.name(), Phase::Compilation, options, &mut log, |cache, log| {
                    sancc_pipeline::compile(module, &codegen, output, cache, log)
                }),
            };
            report::print(&log);
            let Compiled { bytes, stack_usage, split_debug } =
                result.map_err(|error| error.at(Place::new(self.name(), 0, 0)))?;
            for side_file in
                [(&self.compilation.stack_usage, stack_usage), (&self.compilation.split_debug, split_debug)]
            {
                if let (Some(path), Some(contents)) = side_file {
                    files::write(path, &contents)?;
                }
            }
            Result::<_>::Ok(bytes)
        };
        let saved = &self.compilation.saved;
        if let Some(path) = &saved.assembly {
            files::write(path, &generate(module.clone(), Output::Assembly)?)?;
        }
        let is_assembled =
            output == Output::Object && self.settings.assembler.is_some() && self.settings.codegen.lto == LtoMode::None;
        let mut contents = generate(module, if is_assembled { Output::Assembly } else { output })?;
        if is_assembled && let Some(object) = self.assemble_elsewhere(&contents) {
            contents = object?;
        }
        if let Some(path) = &saved.object {
            files::write(path, &contents)?;
        }
        Ok(contents)
    }
}
