//! Runs the link-time back ends, in parallel and through the cache.

use super::cache::Cache;
use crate::plan::data::Settings;
use crate::system::{files, report};
use sancc_lto::{Plan, Unit};
use sancc_options::CodeGenOptions;
use sancc_support::{Error, Result};

/// Gives each native object, with the name of the first unit in it.
pub fn run_back_ends(units: &[Unit], plans: &[Plan], settings: &Settings) -> Result<Vec<(String, Vec<u8>)>> {
    let options = &settings.lto;
    let config = sancc_pipeline::lto_config(&settings.codegen, options.level)?;
    let cache = options.cache.as_deref().map(Cache::open).transpose()?;
    let compiler = if cache.is_some() { compiler_identity(settings)? } else { String::new() };
    let outcomes = sancc_support::parallel::map_jobs(&mut sancc_lto::jobs(units, plans), |job| {
        let (name, mut log) = (&units[job.members[0].0].name, String::new());
        let object = job.prepare(&config).and_then(|prepared| {
            let key = cache.as_ref().map(|_| prepared.cache_key(&compiler)).transpose()?;
            let compile = || {
                log.extend(settings.verbose.then(|| format!("LTO back end for {name}\n")));
                prepared.compile(&config, &mut log)
            };
            match cache.as_ref().zip(key) {
                Some((cache, key)) => cache.get_or_make(&key, compile),
                None => compile(),
            }
        });
        (log, object.map(|object| (name.clone(), object)).map_err(|error| in_unit(error, name)))
    });
    cache.inspect(|cache| cache.prune(options.policy));
    outcomes.iter().for_each(|(log, _)| report::print(log));
    outcomes.into_iter().map(|(_, object)| object).collect()
}

fn in_unit(error: Error, name: &str) -> Error {
    match error.place() {
        Some(_) => error.with_note(format!("while making the code for '{name}'")),
        None => error.within(name),
    }
}

/// This very build of the compiler, and the options that steer its back ends.
fn compiler_identity(settings: &Settings) -> Result<String> {
    let own = files::read(&std::env::current_exe().map_err(|error| files::describe(&error))?)?;
    let CodeGenOptions { passes, assembler, no_ident, debug, .. } = &settings.codegen;
    let debug = (debug.is_compressed, debug.keep_unused_types, &debug.recorded_arguments);
    Ok(format!("{:x} {passes:?} {assembler:?} {no_ident} {debug:?}", xxhash_rust::xxh3::xxh3_128(&own)))
}
