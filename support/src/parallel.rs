//! Spreads work across threads. Results come in order, so they are the same for any thread count.

mod helpers;

pub use helpers::Helpers;

use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Below this many values in all, starting and waking threads costs more than it saves.
const WORTHWHILE_SIZE: usize = 6000;

/// Recursion follows the depth of dominator trees and of expressions, which generated code makes large.
static STACK_SIZE: AtomicUsize = AtomicUsize::new(256 << 20);

/// For a process that is short of address space.
pub fn shrink_stacks(divisor: u32) {
    STACK_SIZE.store(STACK_SIZE.load(Ordering::Relaxed) / divisor as usize, Ordering::Relaxed);
}

/// That of each thread that is started.
pub fn stack_size() -> usize {
    STACK_SIZE.load(Ordering::Relaxed)
}

static THREAD_SOURCE: OnceLock<fn() -> usize> = OnceLock::new();

/// Sets how to find the number of threads. It is asked once, when there is first enough work to share, and the
/// thread that has that work counts as one of them.
pub fn set_thread_source(source: fn() -> usize) {
    THREAD_SOURCE.get_or_init(|| source);
}

fn thread_count() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| THREAD_SOURCE.get().map_or(1, |source| source()))
}

fn pool() -> Option<&'static rayon::ThreadPool> {
    static POOL: OnceLock<Option<rayon::ThreadPool>> = OnceLock::new();
    let start = || {
        let threads = thread_count();
        let builder =
            rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().stack_size(stack_size());
        // Where threads cannot be had, one does the work.
        (threads > 1).then(|| builder.build().ok()).flatten()
    };
    POOL.get_or_init(start).as_ref()
}

/// The threads for tasks of these sizes, unless there is too little work, or nearly all of it is in one task.
fn pool_for(sizes: impl Iterator<Item = usize>) -> Option<&'static rayon::ThreadPool> {
    let (total, largest) = sizes.fold((0, 0), |(total, largest), size| (total + size, size.max(largest)));
    (total >= WORTHWHILE_SIZE && total - largest >= WORTHWHILE_SIZE / 8).then(pool).flatten()
}

/// An item whose cost can be told beforehand.
pub trait Workload {
    /// In values of the IR, or in what takes as long.
    fn workload(&self) -> usize;
}

impl<T: Workload> Workload for &T {
    fn workload(&self) -> usize {
        T::workload(self)
    }
}

impl<T: Workload> Workload for &mut T {
    fn workload(&self) -> usize {
        T::workload(self)
    }
}

pub fn map<T: Workload + Send, R: Send>(items: &mut [T], work: impl Fn(&mut T) -> R + Sync + Send) -> Vec<R> {
    map_on(pool_for(items.iter().map(T::workload)), items, T::workload, work)
}

/// As `map`, for work that only reads.
pub fn inspect<T: Workload + Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    map(&mut Vec::from_iter(items), |item| work(item))
}

/// As `map`, for items that are each worth a thread.
pub fn map_jobs<T: Send, R: Send>(jobs: &mut [T], work: impl Fn(&mut T) -> R + Sync + Send) -> Vec<R> {
    map_on((jobs.len() > 1).then(pool).flatten(), jobs, |_| 0, work)
}

fn map_on<T: Send, R: Send>(
    pool: Option<&rayon::ThreadPool>,
    items: &mut [T],
    size: impl Fn(&T) -> usize,
    work: impl Fn(&mut T) -> R + Sync + Send,
) -> Vec<R> {
    let Some(pool) = pool else { return items.iter_mut().map(work).collect() };
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let mut queue: Vec<(&mut T, &mut Option<R>)> = items.iter_mut().zip(&mut results).collect();
    // A large item that came last would leave the other threads idle. The small ones keep their order in memory.
    queue.sort_by_cached_key(|(item, _)| Reverse(size(item) / 1024));
    let batch = 1 + queue.len() / 4096;
    let run = |batch: &mut [(&mut T, &mut Option<R>)]| {
        batch.iter_mut().for_each(|(item, result)| **result = Some(work(item)));
    };
    pool.install(|| queue.chunks_mut(batch).par_bridge().for_each(run));
    results.into_iter().map(|result| result.expect("every item was taken")).collect()
}

/// One of a list of tasks.
pub struct Task {
    /// As a `Workload` counts it.
    pub size: usize,
    /// The tasks that must end before it starts. All are earlier in the list.
    pub needs: Vec<usize>,
}

/// Calls `work` with the position of each task, once the tasks that it needs are done.
pub fn run_tasks(tasks: &[Task], work: impl Fn(usize) + Sync) {
    let Some(pool) = pool_for(tasks.iter().map(|task| task.size)) else { return (0..tasks.len()).for_each(work) };
    let mut dependents = vec![Vec::new(); tasks.len()];
    let mut urgencies = vec![0; tasks.len()];
    for (position, task) in tasks.iter().enumerate().rev() {
        urgencies[position] += task.size;
        for &needed in &task.needs {
            dependents[needed].push(position);
            urgencies[needed] = urgencies[needed].max(urgencies[position]);
        }
    }
    let free = (0..tasks.len()).filter(|&position| tasks[position].needs.is_empty());
    let ready: BinaryHeap<_> = free.map(|position| (urgencies[position], Reverse(position))).collect();
    let workers = ready.len().min(pool.current_num_threads());
    let progress = Progress { ready, unmet: tasks.iter().map(|task| task.needs.len()).collect(), workers };
    let graph = Graph { dependents, urgencies, progress: Mutex::new(progress), work };
    pool.scope(|scope| (0..workers).for_each(|_| scope.spawn(|scope| graph.serve(scope))));
}

struct Graph<Work> {
    dependents: Vec<Vec<usize>>,
    /// The size of the longest chain that waits for each task. The most urgent goes first.
    urgencies: Vec<usize>,
    progress: Mutex<Progress>,
    work: Work,
}

struct Progress {
    ready: BinaryHeap<(usize, Reverse<usize>)>,
    /// How many of its needs each task still waits for.
    unmet: Vec<usize>,
    workers: usize,
}

impl<Work: Fn(usize) + Sync> Graph<Work> {
    /// Runs tasks until none is ready, and calls more workers when several are.
    fn serve<'s>(&'s self, scope: &rayon::Scope<'s>) {
        let mut finished = None;
        loop {
            let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
            for &dependent in finished.iter().flat_map(|&position: &usize| &self.dependents[position]) {
                progress.unmet[dependent] -= 1;
                if progress.unmet[dependent] == 0 {
                    progress.ready.push((self.urgencies[dependent], Reverse(dependent)));
                }
            }
            let Some((_, Reverse(position))) = progress.ready.pop() else { return progress.workers -= 1 };
            let helpers = progress.ready.len().min(rayon::current_num_threads() - progress.workers);
            progress.workers += helpers;
            drop(progress);
            (0..helpers).for_each(|_| scope.spawn(|scope| self.serve(scope)));
            (self.work)(position);
            finished = Some(position);
        }
    }
}
