//! Runs the link-time back ends, in parallel and through the cache.

use crate::plan::data::Settings;
use crate::run::cache::functions::{Phase, with_function_cache};
use crate::run::cache::{Folder, compiler_identity};
use crate::system::report;
use sancc_lto::{Plan, Unit};
use sancc_options::CodeGenOptions;
use sancc_support::{Error, Result};
use std::io::{Read, Write};
use xxhash_rust::xxh3::xxh3_128;

const PREFIX: &str = "sancc-lto-";

/// Gives each native object, with the name of the first unit in it.
pub fn run_back_ends(units: &[Unit], plans: &[Plan], settings: &Settings) -> Result<Vec<(String, Vec<u8>)>> {
    let options = &settings.lto;
    let config = sancc_pipeline::lto_config(&settings.codegen, options.level, None)?;
    let cache = options.cache.as_deref().map(|directory| Folder::open(directory, PREFIX)).transpose()?;
    let compiler = if cache.is_some() { configuration(settings)? } else { String::new() };
    let outcomes = sancc_support::parallel::map_jobs(&mut sancc_lto::jobs(units, plans), |job| {
        let (name, mut log) = (&units[job.members[0].0].name, String::new());
        let object = job.prepare(&config).and_then(|prepared| {
            let key = cache.as_ref().map(|_| prepared.cache_key(&compiler)).transpose()?;
            let compile = || {
                log.extend(settings.verbose.then(|| format!("LTO back end for {name}\n")));
                let source = prepared.source_name().to_vec();
                with_function_cache(&source, Phase::Link, (settings, &settings.codegen), &mut log, |functions, log| {
                    match functions {
                        Some(_) => prepared
                            .compile(&sancc_pipeline::lto_config(&settings.codegen, options.level, functions)?, log),
                        None => prepared.compile(&config, log),
                    }
                })
            };
            match cache.as_ref().zip(key) {
                Some((cache, key)) => get_or_make(cache, &key, compile),
                None => compile(),
            }
        });
        (log, object.map(|object| (name.clone(), object)).map_err(|error| in_unit(error, name)))
    });
    cache.inspect(|cache| cache.prune(options.policy));
    outcomes.iter().for_each(|(log, _)| report::print(log));
    outcomes.into_iter().map(|(_, object)| object).collect()
}

/// An entry of the ThinLTO cache is a native object and a checksum. One that fails it is rebuilt.
fn get_or_make(cache: &Folder, key: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let mut entry = Vec::new();
    if cache.use_entry(key).is_some_and(|mut file| file.read_to_end(&mut entry).is_ok())
        && let Some((object, checksum)) = entry.split_last_chunk()
        && xxh3_128(object).to_le_bytes() == *checksum
    {
        return Ok(object.to_vec());
    }
    let object = make()?;
    cache.write(key, |file| file.write_all(&object).and_then(|()| file.write_all(&xxh3_128(&object).to_le_bytes())));
    Ok(object)
}

fn in_unit(error: Error, name: &str) -> Error {
    match error.place() {
        Some(_) => error.with_note(format!("while making the code for '{name}'")),
        None => error.within(name),
    }
}

/// This very build of the compiler, and the options that steer its back ends.
fn configuration(settings: &Settings) -> Result<String> {
    let CodeGenOptions { passes, assembler, no_ident, debug, .. } = &settings.codegen;
    let debug = (debug.is_compressed, debug.keep_unused_types, &debug.recorded_arguments);
    Ok(format!("{:x} {passes:?} {assembler:?} {no_ident} {debug:?}", compiler_identity()?))
}
