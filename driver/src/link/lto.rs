//! Turns a link's LTO objects into native ones: a trial link, the thin link, and the back ends.
//! Also the two steps of a distributed build, which run those apart.

use super::cache::{Cache, Policy};
use super::inputs::{self, InputKind, LtoInput};
use super::{Argument, Linker, cannot_run};
use crate::files::{self, Scratch};
use crate::invocation::Invocation;
use crate::report::{self, Failure};
use sancc_lto::{Index, Plan, Resolution, Unit};
use sancc_options::OptimizationLevel;
use std::ffi::{OsStr, OsString};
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
    arguments: Vec<Argument>,
    scratch: &mut Scratch,
) -> Result<Option<Vec<Argument>>, Failure> {
    let (invocation, options) = (linker.invocation, &linker.invocation.link.lto);
    let is_static = invocation.link.is_static || invocation.link.is_static_pie;
    let mut inputs = inputs::scan(&arguments, &linker.search_directories(), is_static)?;
    if inputs.is_empty() && options.index_only.is_none() {
        return Ok(Some(arguments));
    }
    let mut resolution = trial_link(linker, &arguments, scratch)?;
    let (mut units, mut origins) = (Vec::new(), Vec::new());
    for (index, input) in inputs.iter_mut().enumerate() {
        units.extend(std::mem::take(&mut input.units).into_iter().filter(|unit| resolution.claim(unit)));
        origins.resize(units.len(), index);
    }
    if resolution.has_unclaimed() {
        return Err(
            "the linker took an LTO object that the command line does not name, as through a script; name it".into()
        );
    }
    let plans = sancc_lto::thin_link(&units, &resolution);
    if let Some(list) = &options.index_only {
        let origins: Vec<&LtoInput> = origins.into_iter().map(|index| &inputs[index]).collect();
        write_indices(&units, &plans, &origins, list.as_deref(), options.emits_imports)?;
        return Ok(None);
    }

    let mut objects = Vec::new();
    for (name, object) in run_back_ends(&units, &plans, invocation)? {
        objects.push(Argument::File(scratch.write(Path::new(&format!("{name}.lto.o")), &object)?));
    }
    // Importing moves references between modules, so all go where the first stood: before any archive that they need.
    let mut inputs = inputs.into_iter().peekable();
    let mut native = Vec::new();
    for (position, argument) in arguments.into_iter().enumerate() {
        let input = inputs.next_if(|input| input.position == position);
        if input.is_some() {
            native.append(&mut objects);
        }
        match input.map(|input| input.kind) {
            None | Some(InputKind::Archive) => native.push(argument),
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

/// Links the stubs with the user's own arguments, so that the linker answers by its own rules.
fn trial_link(linker: &Linker, arguments: &[Argument], scratch: &mut Scratch) -> Result<Resolution, Failure> {
    let mut trial = vec![Argument::File(scratch.write(Path::new("guard.o"), &sancc_lto::trial_helper()?)?)];
    let mut remaining = arguments.iter();
    while let Some(argument) = remaining.next() {
        let text = if let Argument::Other(text) = argument { text.to_string_lossy() } else { "".into() };
        // These would write files, hide what we must read, or refuse what only dead code needs.
        match text.strip_prefix('-').map(|option| {
            option.trim_start_matches('-').split_once('=').unwrap_or((option.trim_start_matches('-'), ""))
        }) {
            Some(("Map" | "dependency-file", "")) => _ = remaining.next(),
            Some((
                "Map" | "dependency-file" | "M" | "print-map" | "s" | "strip-all" | "x" | "discard-all" | "icf",
                _,
            )) => {}
            Some(("no-undefined" | "fatal-warnings" | "gc-sections", _)) => {}
            Some(("zdefs", _)) => {}
            Some(("z", "")) if matches!(remaining.as_slice(), [Argument::Other(keyword), ..] if keyword == "defs") => {
                _ = remaining.next()
            }
            _ => trial.push(argument.clone()),
        }
    }
    let is_partial = linker.invocation.link.is_relocatable;
    let extra: &[&str] = if is_partial { &[] } else { &["--emit-relocs", "--unresolved-symbols=ignore-all"] };
    trial.extend(extra.iter().map(|option| Argument::Other(option.into())));

    let output = scratch.path(Path::new("trial"))?;
    let mut command = linker.command(&trial, &output)?;
    let outcome = command.output().map_err(|error| cannot_run(&command, &error))?;
    if !outcome.status.success() {
        report::print(&String::from_utf8_lossy(&outcome.stderr));
        return Err(format!("the linker failed ({})", outcome.status).into());
    }
    let mut resolution = Resolution::read(&files::read(&output)?, linker.invocation.link.is_shared)?;
    keep_named_symbols(&mut resolution, arguments);
    Ok(resolution)
}

/// A symbol that an option or a script names shows no reference. Keeping every word of them is safe, and costs little.
fn keep_named_symbols(resolution: &mut Resolution, arguments: &[Argument]) {
    let mut previous = String::new();
    for argument in arguments {
        let (text, script) = match argument {
            Argument::Other(text) => {
                let text = text.to_string_lossy().into_owned();
                let attached = text.strip_prefix("--script=").or(text.strip_prefix("-T")).map(PathBuf::from);
                (text.clone(), attached.or(matches!(&*previous, "-T" | "--script").then(|| text.into())))
            }
            Argument::File(path) => (
                String::new(),
                Some(path.clone()).filter(|path| path.extension().is_some_and(|end| end == "ld" || end == "lds")),
            ),
            Argument::Library(_) => continue,
        };
        let script = script.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
        let attached_name = text.strip_prefix("-u").or(text.strip_prefix("-e"));
        let is_separator = |character: char| !character.is_alphanumeric() && !"_$".contains(character);
        text.split(is_separator)
            .chain(script.split(is_separator))
            .chain(attached_name)
            .for_each(|word| resolution.keep(word));
        let wrapped = text
            .trim_start_matches('-')
            .strip_prefix("wrap=")
            .or(matches!(&*previous, "--wrap" | "-wrap").then_some(&text));
        wrapped.into_iter().for_each(|name| resolution.wrap(name));
        previous = text;
    }
}

/// Gives each native object, with the name of the first unit in it.
fn run_back_ends(units: &[Unit], plans: &[Plan], invocation: &Invocation) -> Result<Vec<(String, Vec<u8>)>, String> {
    report::set_activity("optimizing at link time".into());
    let options = &invocation.link.lto;
    let config = sancc_pipeline::lto_config(&invocation.codegen, options.level)?;
    let cache = options.cache.as_deref().map(Cache::open).transpose()?;
    let compiler = if cache.is_some() { compiler_identity(invocation)? } else { String::new() };
    let outcomes = sancc_ir::parallel::map_if(true, &mut sancc_lto::jobs(units, plans), |job| {
        let (name, mut log) = (&units[job.members[0].0].name, String::new());
        let object = job.prepare(&config).and_then(|prepared| {
            let key = cache.as_ref().map(|cache| (cache, prepared.cache_key(&compiler)));
            let compile = || {
                log.extend(invocation.verbose.then(|| format!("LTO back end for {name}\n")));
                prepared.compile(&config, &mut log)
            };
            match key {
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
    Ok(format!("{:x} {:?}", xxhash_rust::xxh3::xxh3_128(&own), invocation.codegen.passes))
}

fn write_indices(
    units: &[Unit],
    plans: &[Plan],
    origins: &[&LtoInput],
    list: Option<&Path>,
    emits_imports: bool,
) -> Result<(), String> {
    let is_lone = |position: usize| {
        matches!(origins[position].kind, InputKind::Object)
            && origins.iter().filter(|other| other.path == origins[position].path).count() == 1
    };
    if let Some(position) = (0..units.len()).find(|&position| !units[position].is_thin() || !is_lone(position)) {
        return Err(format!(
            "'{}' cannot join a distributed build, which takes only separate -flto=thin objects",
            units[position].name
        ));
    }
    let path = |position: usize| origins[position].path.as_os_str().as_bytes().to_vec();
    let lines = |positions: &mut dyn Iterator<Item = usize>| {
        positions.flat_map(|position| [path(position), vec![b'\n']].concat()).collect::<Vec<u8>>()
    };
    for (position, plan) in plans.iter().enumerate() {
        let beside =
            |ending: &str| PathBuf::from(OsString::from_iter([origins[position].path.as_os_str(), ending.as_ref()]));
        files::write(&beside(".thinlto.bc"), &Index::new(position, plan, units, path).encode())?;
        if emits_imports {
            files::write(&beside(".imports"), &lines(&mut plan.imports.iter().map(|import| import.unit)))?;
        }
    }
    list.map_or(Ok(()), |list| files::write(list, &lines(&mut (0..units.len()))))
}

/// One back end of a distributed build: `sancc -x ir X.o -fthinlto-index=X.o.thinlto.bc -c`.
pub fn distributed_back_end(
    path: &Path,
    object: &[u8],
    index_path: &Path,
    invocation: &Invocation,
) -> Result<Vec<u8>, String> {
    let index = Index::decode(&files::read(index_path)?)
        .map_err(|problem| format!("cannot read '{}': {problem}", index_path.display()))?;
    let mut units = Vec::new();
    for (position, (listed, _)) in index.objects.iter().enumerate() {
        let path = if position == 0 { path } else { Path::new(OsStr::from_bytes(listed)) };
        let bytes = if position == 0 { object.to_vec() } else { files::read(path)? };
        let unit = sancc_lto::read_units(&path.display().to_string(), &bytes)?
            .into_iter()
            .find(|unit| index.expects(position, unit));
        units.push(unit.ok_or_else(|| {
            format!("'{}' is not the object that '{}' was made for", path.display(), index_path.display())
        })?);
    }
    let objects = run_back_ends(&units, std::slice::from_ref(&index.plan), invocation)?;
    Ok(objects.into_iter().flat_map(|(_, object)| object).collect())
}
