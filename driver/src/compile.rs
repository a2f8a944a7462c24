//! Takes one source file as far as the invocation asks.

use crate::files::{self, Scratch};
use crate::frontend::{self, Goal, Input, Product};
use crate::invocation::{Invocation, Language, Source, Stage};
use crate::report::{self, Failure};
use crate::{dependencies, fault, link};
use sancc_ir::Module;
use sancc_pipeline::Output;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Gives the object for the linker, if there is to be a link.
pub fn source(source: &Source, invocation: &Invocation, scratch: &mut Scratch) -> Result<Option<PathBuf>, Failure> {
    let job = Job { source, invocation };
    invocation.timing.start();
    let is_linked = invocation.stage == Stage::Link && source.language != Language::Header;
    let destination = if is_linked { scratch.path(&job.named_with("o"))? } else { job.destination() };
    if invocation.dry_run {
        let language = source.language.name();
        let words = [
            "sancc".as_ref(),
            "-x".as_ref(),
            language.as_ref(),
            source.path.as_os_str(),
            "-o".as_ref(),
            destination.as_os_str(),
        ];
        report::print(&format!(" (in-process)\n{}", link::command_text(words, true)));
    } else {
        let result = fault::guard(fault::Work::Compiling(source), invocation, || job.run())
            .and_then(|contents| Ok(contents.map_or(Ok(()), |contents| files::write(&destination, &contents))?));
        if result.is_err() && invocation.stage != Stage::CheckSyntax {
            files::remove_stale(&destination);
        }
        result?;
        let has_own_name = !is_linked && destination.as_os_str() != "-";
        invocation.timing.finish(&if has_own_name { destination.clone() } else { job.named_with("o") })?;
    }
    Ok(is_linked.then_some(destination))
}

struct Job<'i> {
    source: &'i Source,
    invocation: &'i Invocation,
}

impl Job<'_> {
    /// The source's name in the current folder, with another extension.
    fn named_with(&self, extension: &str) -> PathBuf {
        Path::new(self.source.path.file_name().unwrap_or_default()).with_extension(extension)
    }

    fn destination(&self) -> PathBuf {
        self.invocation.output.clone().unwrap_or_else(|| match self.invocation.stage {
            Stage::Preprocess | Stage::CheckSyntax => "-".into(),
            _ if self.source.language == Language::Header => {
                OsString::from_iter([self.source.path.as_os_str(), ".gch".as_ref()]).into()
            }
            Stage::Assembly => self.named_with(if self.invocation.emit_ir { "ll" } else { "s" }),
            Stage::Object | Stage::Link => self.named_with("o"),
        })
    }

    /// The output's contents, unless there is to be none.
    fn run(&self) -> Result<Option<Vec<u8>>, Failure> {
        let (stage, contents) = (self.invocation.stage, files::read(&self.source.path)?);
        match self.source.language {
            Language::Assembly | Language::Ir if stage == Stage::Preprocess => Ok(None),
            Language::Assembly => self.assemble(&contents),
            Language::Ir => {
                if let Some(index) = &self.invocation.thin_index {
                    if stage < Stage::Object {
                        return Err("-fthinlto-index= makes only objects; use -c".into());
                    }
                    return Ok(Some(link::distributed_back_end(&self.source.path, &contents, index, self.invocation)?));
                }
                let module = self.read_ir(&contents)?;
                if stage == Stage::CheckSyntax { Ok(None) } else { self.finish(module) }
            }
            Language::AssemblyWithPreprocessor => match self.translate(contents, Goal::Preprocess)? {
                Product::Text(text) if stage <= Stage::Assembly => Ok((stage != Stage::CheckSyntax).then_some(text)),
                Product::Text(text) => self.assemble(&text),
                _ => Ok(None),
            },
            Language::Header if stage > Stage::CheckSyntax => self.precompile(contents).map(Some),
            Language::C | Language::Header | Language::Preprocessed => {
                let goal = match stage {
                    Stage::Preprocess => Goal::Preprocess,
                    Stage::CheckSyntax => Goal::CheckSyntax,
                    _ => Goal::Lower,
                };
                if self.invocation.save_temporaries
                    && stage >= Stage::Assembly
                    && self.source.language == Language::C
                    && let Product::Text(text) = self.translate(contents.clone(), Goal::Preprocess)?
                {
                    files::write(&self.named_with("i"), &text)?;
                }
                match self.translate(contents, goal)? {
                    Product::Text(text) => Ok(Some(text)),
                    Product::Nothing => Ok(None),
                    Product::Module(module) => self.finish(module),
                }
            }
        }
    }

    /// Runs the front end, and writes the dependency rule.
    fn translate(&self, contents: Vec<u8>, goal: Goal) -> Result<Product, Failure> {
        let (invocation, source) = (self.invocation, self.source);
        let mut options = invocation.frontend.clone();
        options.preprocessor.assembly = source.language == Language::AssemblyWithPreprocessor;
        options.preprocessor.preprocessed = source.language == Language::Preprocessed;
        let path = if source.path.as_os_str() == "-" { "<stdin>".into() } else { source.path.clone() };
        let (product, headers) =
            frontend::run(Input { path, contents }, goal, &options, &invocation.codegen).ok_or(Failure::Reported)?;

        let wanted = &invocation.dependencies;
        if !wanted.enabled {
            return Ok(product);
        }
        let output = invocation.output.clone().filter(|_| !wanted.replaces_output);
        let rule = dependencies::rule(wanted, &output.unwrap_or_else(|| self.named_with("o")), &source.path, &headers);
        match (&wanted.file, &invocation.output) {
            (None, _) if wanted.replaces_output => return Ok(Product::Text(rule)),
            (Some(file), _) => files::write(file, &rule)?,
            (None, Some(output)) => files::write(&output.with_extension("d"), &rule)?,
            (None, None) => files::write(&self.named_with("d"), &rule)?,
        }
        Ok(if wanted.replaces_output { Product::Nothing } else { product })
    }

    /// A precompiled header is text that includes its source, after any `-include`: reading C is fast enough.
    fn precompile(&self, contents: Vec<u8>) -> Result<Vec<u8>, Failure> {
        self.translate(contents, Goal::CheckSyntax)?;
        let include = |path: &PathBuf| {
            let path = std::path::absolute(path).ok().filter(|path| path.exists()).unwrap_or_else(|| path.clone());
            sancc_preprocess::include_directive(&path)
        };
        let forced = &self.invocation.frontend.preprocessor.forced_includes;
        Ok(forced.iter().chain([&self.source.path]).flat_map(include).collect())
    }

    fn assemble(&self, text: &[u8]) -> Result<Option<Vec<u8>>, Failure> {
        if self.invocation.stage < Stage::Object {
            return Ok(None);
        }
        let assemble =
            || sancc_pipeline::assemble(text, self.source.path.as_os_str().as_bytes(), &self.invocation.codegen);
        let assembled = sancc_support::timing::phase("assemble", assemble);
        report::print(&assembled.warnings);
        if !assembled.printed.is_empty() {
            files::write(Path::new("-"), assembled.printed.as_bytes())?;
        }
        assembled.object.map(Some).map_err(|diagnostics| located(&diagnostics))
    }

    fn read_ir(&self, contents: &[u8]) -> Result<Module, Failure> {
        let name = self.source.path.display();
        let text = std::str::from_utf8(contents)
            .map_err(|_| format!("'{name}' is not IR text; sancc does not read LLVM bitcode"))?;
        // Otherwise a comment would run to the end of a file whose lines end in bare carriage returns.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        sancc_ir::parse_module(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let excerpt: String = text.lines().nth(error.line - 1).unwrap_or_default().chars().take(200).collect();
            located(&format!("{name}:{}:{}: error: {}\n{excerpt}", error.line, error.column, error.message))
        })
    }

    fn finish(&self, module: Module) -> Result<Option<Vec<u8>>, Failure> {
        let invocation = self.invocation;
        let generate = |module: Module, output: Output| {
            let mut log = String::new();
            let result = sancc_pipeline::compile(module, &invocation.codegen, output, &mut log);
            report::print(&log);
            result.map_err(|problem| match problem.contains(" error: ") {
                true => located(&problem),
                false => format!("{}: {problem}", self.source.path.display()).into(),
            })
        };
        if invocation.stage == Stage::Assembly {
            return generate(module, if invocation.emit_ir { Output::IrText } else { Output::Assembly }).map(Some);
        }
        if invocation.save_temporaries {
            files::write(&self.named_with("s"), &generate(module.clone(), Output::Assembly)?)?;
        }
        let object = generate(module, Output::Object)?;
        if invocation.save_temporaries && invocation.stage == Stage::Link {
            files::write(&self.named_with("o"), &object)?;
        }
        Ok(Some(object))
    }
}

/// Prints an error that names its own place.
fn located(diagnostics: &str) -> Failure {
    report::print(&format!("{}\n", diagnostics.trim_end()));
    Failure::Reported
}
