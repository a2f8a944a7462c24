//! Spreads work over functions across threads. Results come in order, so they are the same for any thread count.

use crate::Function;
use rayon::prelude::*;
use std::borrow::Borrow;
use std::sync::OnceLock;

/// Below this many values in all, starting and waking threads costs more than it saves.
const WORTHWHILE_SIZE: usize = 6000;

/// Recursion follows the depth of dominator trees and of expressions, which generated code makes large.
const STACK_SIZE: usize = 256 << 20;

static THREAD_SOURCE: OnceLock<fn() -> usize> = OnceLock::new();

/// Sets how to find the number of threads. It is asked once, when there is first enough work to share.
pub fn set_thread_source(source: fn() -> usize) {
    THREAD_SOURCE.get_or_init(|| source);
}

fn pool() -> Option<&'static rayon::ThreadPool> {
    static POOL: OnceLock<Option<rayon::ThreadPool>> = OnceLock::new();
    let start = || {
        let threads = THREAD_SOURCE.get().map_or(1, |source| source());
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE);
        // Where threads cannot be had, one does the work.
        (threads > 1).then(|| builder.build().ok()).flatten()
    };
    POOL.get_or_init(start).as_ref()
}

pub fn map<F, R>(functions: &mut [F], work: impl Fn(&mut F) -> R + Sync + Send) -> Vec<R>
where
    F: Borrow<Function> + Send,
    R: Send,
{
    let size: usize = functions.iter().map(|function| function.borrow().values.len()).sum();
    map_if(size >= WORTHWHILE_SIZE, functions, work)
}

/// As `map`, for any kind of item, with the caller's word on whether there is enough work.
pub fn map_if<T: Send, R: Send>(worthwhile: bool, items: &mut [T], work: impl Fn(&mut T) -> R + Sync + Send) -> Vec<R> {
    match (worthwhile && items.len() > 1).then(pool).flatten() {
        // Small pieces, since sizes vary too much for halving to balance the load.
        Some(pool) => pool.install(|| items.par_iter_mut().with_max_len(4).map(work).collect()),
        None => items.iter_mut().map(work).collect(),
    }
}
