//! The function cache: what a stage made of a function, under a hash of all that the stage could see of it.
//!
//! A stage is a call-graph walk, a run of function passes, or code generation. Module passes always run, and each stage
//! hashes its input anew, so a change goes no further than the first stage whose result it leaves alone.
//!
//! `flat` turns a function into bytes that hold none of the module's numbers or lines, and lists what those stood for.
//! `key` hashes the bytes with the `facts` of what is listed. `stage` finds and makes entries, which `pack` keeps.

mod facts;
mod flat;
mod key;
mod mentions;
mod pack;
mod scopes;
mod stage;

pub use pack::{Packs, Update};

use sancc_options::{CodeGenOptions, PassOptions};
use std::sync::{Mutex, PoisonError};
use xxhash_rust::xxh3::xxh3_128;

/// The cache, as one module's compilation uses it.
pub struct FunctionCache {
    configuration: u128,
    packs: Packs,
    tallies: Mutex<Vec<Tally>>,
}

/// What one stage had to do.
pub struct Tally {
    /// `simplified`, `optimized` or `encoded`.
    pub verb: &'static str,
    pub functions: usize,
    /// The names, sorted, of those that the cache did not have.
    pub missed: Vec<String>,
}

/// A hash of the compiler and of the options that its stages may read. Gives nothing if the options ask to see or to
/// check every pass run.
pub fn configuration(compiler: u128, options: &CodeGenOptions) -> Option<u128> {
    let PassOptions {
        trace,
        print_after,
        print_changed,
        verify_each,
        bisect_limit,
        disable_all: _,
        custom_pipeline: _,
        extensions: _,
        // A function of which a pass says anything is never kept.
        remarks: _,
        missed_remarks: _,
        analysis_remarks: _,
        warns_of_failures: _,
    } = &options.passes;
    if *trace || *print_changed || *verify_each || bisect_limit.is_some() || !print_after.is_empty() {
        return None;
    }
    // Only the front end, module passes and the object's writer read these, which often differ between two builds.
    let mut options = options.clone();
    (options.lists, options.frame_limit, options.recorded_command) = Default::default();
    (options.debug.compilation_directory, options.debug.split_file) = Default::default();
    (options.debug.recorded_arguments, options.profile.compilation_directory) = Default::default();
    (options.profile.used, options.assembler.include_directories) = Default::default();
    Some(xxh3_128(format!("{compiler} {options:?}").as_bytes()))
}

impl FunctionCache {
    pub fn new(configuration: u128, packs: Packs) -> Self {
        Self { configuration, packs, tallies: Mutex::default() }
    }

    pub fn packs(&self) -> &Packs {
        &self.packs
    }

    /// One for each stage that has run since the last call.
    pub fn take_tallies(&self) -> Vec<Tally> {
        std::mem::take(&mut self.tallies.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
