//! Opens the function cache for a module, and writes back what is new.

use super::folder::{Folder, RECENT};
use super::identity::compiler_identity;
use crate::plan::data::Settings;
use sancc_options::CodeGenOptions;
use sancc_pipeline::cache::{FunctionCache, Packs, Tally, configuration};
use sancc_support::{Result, timing};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_128;

const PREFIX: &str = "sancc-functions-";

/// How many of the functions that a stage worked on `-v` names.
const MOST_NAMES: usize = 10;

#[derive(Clone, Copy, Debug)]
pub enum Phase {
    Compilation,
    Link,
}

/// Calls `work` with the cache for the module of this source, unless there is to be none. `work` is given `log` too.
pub fn with_function_cache<R>(
    source: &[u8],
    phase: Phase,
    (settings, codegen): (&Settings, &CodeGenOptions),
    log: &mut String,
    work: impl FnOnce(Option<&Arc<FunctionCache>>, &mut String) -> Result<R>,
) -> Result<R> {
    let Some(directory) = &settings.cache.directory else { return work(None, log) };
    let Some(configuration) = configuration(compiler_identity()?, codegen) else { return work(None, log) };
    let folder = Folder::open(directory, PREFIX)?;
    // The name only gathers entries that are likely to be used together. Their keys alone say what they are.
    let path = std::path::absolute(OsStr::from_bytes(source)).unwrap_or_default();
    let large = format!("{:032x}", xxh3_128(format!("{configuration} {phase:?} {path:?}").as_bytes()));
    let small = format!("{large}{RECENT}");
    let packs = timing::phase("open the cache", || Packs::open(folder.use_entry(&small), folder.use_entry(&large)));
    let cache = Arc::new(FunctionCache::new(configuration, packs));
    let result = work(Some(&cache), log);
    timing::phase("write the cache", || {
        if let Some(update) = cache.packs().take_update() {
            folder.write(if update.is_merge { &large } else { &small }, |file| update.write(file));
            if update.is_merge {
                folder.remove(&small);
            }
        }
        folder.prune_at_intervals(settings.cache.policy);
    });
    if settings.verbose {
        log.extend(cache.take_tallies().iter().map(|tally| describe(tally, source)));
    }
    result
}

fn describe(Tally { verb, functions, missed }: &Tally, source: &[u8]) -> String {
    let names = match missed.len() {
        1..=MOST_NAMES => format!(": {}", missed.join(" ")),
        _ => String::new(),
    };
    format!("function cache: {}: {verb} {} of {functions}{names}\n", String::from_utf8_lossy(source), missed.len())
}
