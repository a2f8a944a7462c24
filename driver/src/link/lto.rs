//! Turns a link's LTO objects into native ones: a trial link, the thin link, and the back ends.

use super::cache::{Cache, Policy};
use super::distributed::write_indices;
use super::inputs::{self, InputKind, LtoInput};
use super::words::{self, Meaning};
use super::{Argument, Linker, trial};
use crate::files::{self, Scratch};
use crate::invocation::Invocation;
use crate::report::{self, Failure};
use object::{Object, ObjectSymbol};
use sancc_lto::{IDENTITY_SECTION, Plan, Resolution, Unit};
use sancc_options::{CodeGenOptions, LtoMode, OptimizationLevel};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The linker options that are meant for us, in lld's spelling.
#[derive(Default)]
pub struct LtoOptions {
    cache: Option<PathBuf>,
    policy: Policy,
    level: Option<OptimizationLevel>,
    pub jobs: Option<usize>,
    /// Where to list the objects of a distributed build, if anywhere.
    index_only: Option<Option<PathBuf>>,
    emits_imports: bool,
}

impl LtoOptions {
    /// The option that chose the level, if one did.
    pub fn level_option(&self) -> Option<String> {
        self.level.map(|level| format!("-Wl,--lto-{level:?}"))
    }

    /// Says whether the argument was one of ours.
    pub fn take(&mut self, argument: &OsStr) -> Result<bool, String> {
        let Some(option) = argument.as_bytes().strip_prefix(b"--") else { return Ok(false) };
        let mut parts = option.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
        let (name, value) = (parts.next().and_then(OsStr::to_str).unwrap_or_default(), parts.next());
        match (name, value) {
            ("thinlto-cache-dir", Some(path)) => self.cache = Some(path.into()),
            ("thinlto-cache-policy", Some(text)) => self.policy = Policy::parse(&text.to_string_lossy())?,
            ("thinlto-jobs", Some(count)) => {
                self.jobs = count.to_str().and_then(|count| count.parse().ok()).filter(|&count| count > 0)
            }
            ("thinlto-index-only", list) => self.index_only = Some(list.map(PathBuf::from)),
            ("thinlto-emit-imports-files", None) => self.emits_imports = true,
            ("lto-O0", None) => self.level = Some(OptimizationLevel::O0),
            ("lto-O1", None) => self.level = Some(OptimizationLevel::O1),
            ("lto-O2", None) => self.level = Some(OptimizationLevel::O2),
            ("lto-O3", None) => self.level = Some(OptimizationLevel::O3),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// Gives the arguments for the final link, or `None` if there is to be none.
pub fn make_native(
    linker: &Linker,
    arguments: &[Argument],
    scratch: &mut Scratch,
) -> Result<Option<Vec<Argument>>, Failure> {
    let (invocation, options) = (linker.invocation, &linker.invocation.link.lto);
    // Each input becomes one argument, so that another can take its place.
    let one_for_each = |word: words::Word| match word.value_of("library") {
        Some(name) => vec![Argument::Library(name.into())],
        None => arguments[word.positions].to_vec(),
    };
    let mut arguments: Vec<Argument> = words::parse(arguments).into_iter().flat_map(one_for_each).collect();
    let words = words::parse(&arguments);
    let has_lazy_objects = words.iter().any(|word| matches!(word.meaning, Meaning::Option("start-lib", _)));
    let wants_fat = invocation.codegen.lto != LtoMode::None || options.index_only.is_some();
    let mut inputs = inputs::scan(&words, linker.search(&words), wants_fat)?;
    if options.index_only.is_none() {
        inputs.retain(|input| !input.units.is_empty());
        if inputs.is_empty() {
            return Ok(Some(arguments));
        }
    }
    for input in &mut inputs {
        if let Some(contents) = input.substitute.take() {
            arguments[input.position] = Argument::File(scratch.write(&input.path, &contents)?);
        }
    }

    // The back ends' code may need an archive member that the stubs did not show a need for. Then the link asks for
    // that by name, and starts over.
    let mut late_names = BTreeSet::<String>::new();
    let objects = loop {
        let mut resolution = trial::link(linker, &arguments, &late_names, scratch)?;
        let (units, origins) = take_claimed(&mut inputs, &mut resolution)?;
        let is_lost = |input: &&LtoInput| matches!(input.kind, InputKind::Object) && !input.units.is_empty();
        if let Some(lost) = inputs.iter().find(is_lost).filter(|_| !has_lazy_objects) {
            let name = lost.path.display();
            return Err(
                format!("the linker dropped the LTO object '{name}'; a script must keep {IDENTITY_SECTION}").into()
            );
        }
        let plans = sancc_lto::thin_link(&units, &resolution);
        if let Some(list) = &options.index_only {
            write_indices(&inputs, &units, &origins, &plans, list.as_deref(), options.emits_imports)?;
            return Ok(None);
        }
        let (objects, known) = (run_back_ends(&units, &plans, invocation)?, late_names.len());
        late_names.extend(names_left_behind(&objects, &inputs, &resolution));
        if late_names.len() == known {
            break objects;
        }
        units.into_iter().zip(origins).for_each(|(unit, origin)| inputs[origin].units.push(unit));
    };
    let write = |(name, object): &(String, Vec<u8>)| {
        scratch.write(Path::new(&format!("{name}.lto.o")), object).map(Argument::File)
    };
    let mut objects = objects.iter().map(write).collect::<Result<Vec<_>, _>>()?;

    // Importing moves references between modules, so all go where the first stood: before any archive that they need.
    let mut inputs = inputs.into_iter().peekable();
    let (mut native, mut is_lazy) = (Vec::new(), false);
    for (position, argument) in arguments.into_iter().enumerate() {
        let input = inputs.next_if(|input| input.position == position);
        if let Argument::Other(option) = &argument
            && let Some(name @ ("start-lib" | "end-lib")) = option.to_str().map(|text| text.trim_start_matches('-'))
        {
            is_lazy = name == "start-lib";
        }
        if input.is_some() && !objects.is_empty() {
            // The trial has taken them already, though inlining may have left no reference that would.
            native.extend(is_lazy.then(|| Argument::Other("--end-lib".into())));
            native.append(&mut objects);
            native.extend(is_lazy.then(|| Argument::Other("--start-lib".into())));
        }
        match input.map(|input| input.kind) {
            None | Some(InputKind::Archive | InputKind::Native) => native.push(argument),
            Some(InputKind::Object) => {}
            Some(InputKind::WholeArchive(members)) => {
                for (name, contents) in members {
                    native.push(Argument::File(scratch.write(&name, &contents)?));
                }
            }
        }
    }
    Ok(Some(native))
}

/// Moves out the units that the trial link took, and gives the position of each one's input.
fn take_claimed(inputs: &mut [LtoInput], resolution: &mut Resolution) -> Result<(Vec<Unit>, Vec<usize>), String> {
    let (mut units, mut origins) = (Vec::new(), Vec::new());
    for (index, input) in inputs.iter_mut().enumerate() {
        units.extend(input.units.extract_if(.., |unit| resolution.claim(unit)));
        origins.resize(units.len(), index);
    }
    if resolution.has_unclaimed() {
        return Err(
            "the linker took an LTO object that the command line does not name, as through a script; name it".into()
        );
    }
    Ok((units, origins))
}

/// The names that the native objects need and that only a unit which was not taken defines.
fn names_left_behind(objects: &[(String, Vec<u8>)], inputs: &[LtoInput], resolution: &Resolution) -> Vec<String> {
    let untaken = inputs.iter().flat_map(|input| &input.units).flat_map(Unit::defined_names);
    let offered: BTreeSet<&str> = untaken.filter(|name| !resolution.defines(name)).collect();
    let mut names = Vec::new();
    for file in objects.iter().filter(|_| !offered.is_empty()).flat_map(|(_, bytes)| object::File::parse(&bytes[..])) {
        let undefined = file.symbols().filter(|symbol| symbol.is_undefined() && !symbol.is_weak());
        names
            .extend(undefined.flat_map(|symbol| symbol.name()).filter(|name| offered.contains(name)).map(String::from));
    }
    names
}

/// Gives each native object, with the name of the first unit in it.
pub fn run_back_ends(
    units: &[Unit],
    plans: &[Plan],
    invocation: &Invocation,
) -> Result<Vec<(String, Vec<u8>)>, String> {
    let options = &invocation.link.lto;
    let config = sancc_pipeline::lto_config(&invocation.codegen, options.level)?;
    let cache = options.cache.as_deref().map(Cache::open).transpose()?;
    let compiler = if cache.is_some() { compiler_identity(invocation)? } else { String::new() };
    let outcomes = sancc_support::parallel::map_jobs(&mut sancc_lto::jobs(units, plans), |job| {
        let (name, mut log) = (&units[job.members[0].0].name, String::new());
        let object = job.prepare(&config).and_then(|prepared| {
            let key = cache.as_ref().map(|_| prepared.cache_key(&compiler)).transpose()?;
            let compile = || {
                log.extend(invocation.verbose.then(|| format!("LTO back end for {name}\n")));
                prepared.compile(&config, &mut log)
            };
            match cache.as_ref().zip(key) {
                Some((cache, key)) => cache.get_or_make(&key, compile),
                None => compile(),
            }
        });
        (log, object.map(|object| (name.clone(), object)).map_err(|problem| format!("{name}: {problem}")))
    });
    cache.inspect(|cache| cache.prune(options.policy));
    outcomes.iter().for_each(|(log, _)| report::print(log));
    outcomes.into_iter().map(|(_, object)| object).collect()
}

/// This very build of the compiler, and the options that steer its back ends.
fn compiler_identity(invocation: &Invocation) -> Result<String, String> {
    let own = files::read(&std::env::current_exe().map_err(|error| error.to_string())?)?;
    let CodeGenOptions { passes, assembler, no_ident, debug, .. } = &invocation.codegen;
    let debug = (debug.is_compressed, debug.keep_unused_types, &debug.recorded_arguments);
    Ok(format!("{:x} {passes:?} {assembler:?} {no_ident} {debug:?}", xxhash_rust::xxh3::xxh3_128(&own)))
}
