//! Threads that work on what another is still making. Each has a state of its own, and so has the maker, which does a job
//! itself when they are all behind.

use super::{stack_size, thread_count};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::thread::JoinHandle;

/// How many jobs may wait for each.
const BACKLOG: usize = 2;

pub struct Helpers<State, Job> {
    others: Vec<(SyncSender<Job>, JoinHandle<State>)>,
    own: State,
    work: fn(&mut State, Job),
}

impl<State: Send + 'static, Job: Send + 'static> Helpers<State, Job> {
    /// Starts at most `limit`, and none if there is to be only one thread.
    pub fn start(limit: usize, new_state: impl Fn() -> State, work: fn(&mut State, Job)) -> Self {
        let start = |_: usize| {
            let ((sender, jobs), mut state) = (sync_channel(BACKLOG), new_state());
            let thread = std::thread::Builder::new().stack_size(stack_size()).spawn(move || {
                jobs.into_iter().for_each(|job| work(&mut state, job));
                state
            });
            Some((sender, thread.ok()?))
        };
        Self { others: (1..thread_count()).take(limit).filter_map(start).collect(), own: new_state(), work }
    }

    pub fn give(&mut self, mut job: Job) {
        for (sender, _) in &self.others {
            let Err(TrySendError::Full(refused) | TrySendError::Disconnected(refused)) = sender.try_send(job) else {
                return;
            };
            job = refused;
        }
        (self.work)(&mut self.own, job);
    }

    /// Waits for the jobs to be done, and passes on any panic.
    pub fn finish(self) -> Vec<State> {
        let threads = Vec::from_iter(self.others.into_iter().map(|(_, thread)| thread));
        let join = |thread: JoinHandle<State>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        threads.into_iter().map(join).chain([self.own]).collect()
    }
}
