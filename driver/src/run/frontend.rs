//! Runs the front end's stages on one input.

use super::proved_faults;
use crate::options::{Language, Source};
use crate::system::files;
use sancc_lower::{Follower, Refusals};
use sancc_options::{CodeGenOptions, FrameSeverities, FrontendOptions};
use sancc_pipeline::{Stream, Streamed};
pub use sancc_preprocess::Dependency;
use sancc_preprocess::Preprocessor;
use sancc_source::{Context, Severity, Warning};
use sancc_support::fault::Suspect;
use sancc_support::{Error, Result, error, timing};
use std::io::Write;
use std::path::{Path, PathBuf};

pub struct Input {
    path: PathBuf,
    language: Language,
    contents: Vec<u8>,
}

impl Input {
    pub fn new(source: &Source, contents: Vec<u8>) -> Self {
        let path = if source.path.as_os_str() == "-" { "<stdin>".into() } else { source.path.clone() };
        Self { path, language: source.language, contents }
    }
}

pub enum Goal {
    Preprocess,
    CheckSyntax,
    Lower,
    /// As `Lower`, for an object and nothing else, so that functions can be encoded as they come.
    LowerForObject,
}

#[allow(clippy::large_enum_variant)]
pub enum Product {
    Text(Vec<u8>),
    Nothing,
    Module(Lowered),
}

pub struct Lowered {
    pub module: sancc_ir::Module,
    /// What pragmas make of `-Wframe-larger-than`.
    pub frames: FrameSeverities,
    pub streamed: Option<Streamed>,
}

/// Prints its diagnostics.
pub fn run(
    input: Input,
    goal: Goal,
    frontend: &FrontendOptions,
    codegen: &CodeGenOptions,
) -> Result<(Product, Vec<Dependency>)> {
    translate(input, goal, frontend, codegen, &mut std::io::stderr())
}

/// As `run`, for an input whose diagnostics have been printed before.
pub fn repeat(input: Input, goal: Goal, frontend: &FrontendOptions, codegen: &CodeGenOptions) -> Option<Product> {
    translate(input, goal, frontend, codegen, &mut std::io::sink()).ok().map(|(product, _)| product)
}

fn translate(
    mut input: Input,
    goal: Goal,
    frontend: &FrontendOptions,
    codegen: &CodeGenOptions,
    diagnostics: &mut dyn Write,
) -> Result<(Product, Vec<Dependency>)> {
    let frontend = &mut frontend.clone();
    frontend.preprocessor.assembly = input.language == Language::AssemblyWithPreprocessor;
    frontend.preprocessor.preprocessed = input.language == Language::Preprocessed;
    frontend.preprocessor.is_header = input.language == Language::Header;
    let arena = bumpalo::Bump::new();
    let mut context = Context::new(&arena, &frontend.diagnostics);
    let _preprocessing = Suspect(|| "the preprocessor".into());
    let mut preprocessor = Preprocessor::new(&mut context, frontend, codegen, sancc_sema::CAPABILITIES);
    let (stream, mut product) = timing::phase("preprocess", || match goal {
        Goal::Preprocess => (None, Product::Text(preprocessor.print(&input.path, &mut input.contents))),
        _ => (Some(preprocessor.tokenize(&input.path, &mut input.contents)), Product::Nothing),
    });
    // There is nowhere to report a failure to write to stderr.
    let _ = diagnostics.write_all(preprocessor.header_trace());
    let mut dependencies = preprocessor.into_dependencies();
    let profile = codegen.profile.used.as_ref().filter(|_| matches!(goal, Goal::Lower | Goal::LowerForObject));
    dependencies.extend(profile.map(|path| Dependency::on(path)));
    dependencies.iter().for_each(|file| files::protect_known(&file.path, file.identity));
    let _analysis = Suspect(|| "the parser or semantic analysis".into());
    let libraries = stream.as_ref().map(|stream| dependent_libraries(&stream.libraries)).unwrap_or_default();
    let mut unit = stream.map(|stream| {
        timing::phase("parse and check", || {
            let passes = sancc_pipeline::passes_that_can_be_disabled;
            sancc_sema::analyze(&mut context, &stream, &frontend.language, &codegen.target, passes)
        })
    });
    if let (Some(path), Some(unit), false) = (profile, &mut unit, context.diagnostics.has_errors()) {
        let taken = unit.take_profile(&read_profile(path)?, &mut context, &input.path);
        taken.map_err(|problem| error!("cannot use the profile '{}': {problem}", path.display()))?;
    }
    // SARIF is one document, so it waits for what lowering has to say.
    if !frontend.diagnostics.sarif {
        let _ = diagnostics.write_all(context.render_diagnostics().as_bytes());
        context.diagnostics.forget_printed();
    }
    if let (Goal::Lower | Goal::LowerForObject, Some(unit), false) = (&goal, unit, context.diagnostics.has_errors()) {
        let _lowering = Suspect(|| "lowering".into());
        let lower = |context: &_, codegen: &_, follower: Follower| {
            sancc_lower::lower(&unit, context, &input.path, &frontend.language, codegen, follower)
        };
        let stream = Stream::new(codegen).filter(|_| matches!(goal, Goal::LowerForObject));
        match timing::phase("lower", || lower_into(stream, |follower| lower(&context, codegen, follower))) {
            Ok((mut module, streamed)) => {
                let again = |context: &_, codegen: &_| lower(context, codegen, &mut |_, _| ()).ok();
                proved_faults::report(&module, &mut context, codegen, again)?;
                module.assembly += &libraries;
                let frames = codegen.frame_limit.as_ref().map(|_| frame_severities(&unit, &context));
                product = Product::Module(Lowered { module, frames: frames.unwrap_or_default(), streamed });
            }
            Err(refusals) => refusals.into_iter().for_each(|(location, message)| context.error(location, message)),
        }
    }
    let _ = diagnostics.write_all(context.render_diagnostics().as_bytes());
    if context.diagnostics.has_errors() {
        return Err(Error::reported());
    }
    Ok((product, dependencies))
}

/// Starts again without the stream, if that turns out not to suit the file.
fn lower_into(
    stream: Option<Stream>,
    lower: impl Fn(Follower) -> std::result::Result<sancc_ir::Module, Refusals>,
) -> std::result::Result<(sancc_ir::Module, Option<Streamed>), Refusals> {
    if let Some(mut stream) = stream {
        let mut module = lower(&mut |module, is_promised| stream.take_functions(module, is_promised))?;
        if let Some(streamed) = stream.finish(&mut module) {
            return Ok((module, Some(streamed)));
        }
    }
    Ok((lower(&mut |_, _| ())?, None))
}

fn frame_severities(unit: &sancc_sema::Unit, context: &Context) -> FrameSeverities {
    let functions =
        unit.globals.iter().filter(|global| matches!(global.definition, sancc_sema::Definition::Function(_)));
    let entry = |global: &sancc_sema::Global| {
        let severity = context.diagnostics.severity(Warning::FrameLargerThan, global.location, &context.sources);
        (context.names.text(global.label.unwrap_or(global.name)).into_owned(), severity.map(|it| it >= Severity::Error))
    };
    functions.map(entry).collect()
}

/// gcc needs no step between training and use, so its users leave out the merge.
fn read_profile(path: &Path) -> Result<Vec<u8>> {
    let folder = path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
    let is_raw = |entry: std::fs::DirEntry| entry.path().extension().is_some_and(|extension| extension == "profraw");
    if !path.exists() && folder.read_dir().into_iter().flatten().flatten().any(is_raw) {
        let (path, raw) = (path.display(), folder.join("*.profraw"));
        return Err(error!(
            "there is no profile '{path}'; run 'llvm-profdata merge {} -o {path}' first",
            raw.display()
        ));
    }
    files::read(path)
}

/// The assembly that names these libraries to a linker that reads `SHT_LLVM_DEPENDENT_LIBRARIES`, as lld does.
fn dependent_libraries(names: &[Vec<u8>]) -> String {
    let entry = |name: &Vec<u8>| {
        let bytes: String = name.iter().map(|byte| format!("{byte},")).collect();
        format!("\n.pushsection .deplibs,\"MS\",@0x6fff4c04,1\n.byte {bytes}0\n.popsection\n")
    };
    names.iter().map(entry).collect()
}
