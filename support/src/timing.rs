//! Records where the compiler's time goes, on every thread, for whoever turns it on.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

/// A phase runs once on one thread, and may spread steps over several.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Phase,
    Step,
}

pub struct Event {
    pub name: String,
    /// The function that it worked on, if any.
    pub subject: String,
    pub thread: u32,
    /// From when recording began.
    pub start: Duration,
    pub length: Duration,
}

#[derive(Default)]
pub struct Record {
    pub events: Vec<Event>,
    pub totals: BTreeMap<(Kind, String), Duration>,
}

struct Recorder {
    start: Instant,
    shortest_event: Duration,
    record: Mutex<Record>,
}

static RECORDER: OnceLock<Recorder> = OnceLock::new();

/// Events shorter than `shortest_event` count only in the totals.
pub fn enable(shortest_event: Duration) {
    RECORDER.get_or_init(|| Recorder { start: Instant::now(), shortest_event, record: Mutex::default() });
}

/// What was recorded since the last call.
pub fn take() -> Record {
    RECORDER.get().and_then(|recorder| Some(std::mem::take(&mut *recorder.record.lock().ok()?))).unwrap_or_default()
}

#[inline]
pub fn phase<R>(name: &str, work: impl FnOnce() -> R) -> R {
    timed(Kind::Phase, name, "", work)
}

#[inline]
pub fn step<R>(name: &str, subject: &str, work: impl FnOnce() -> R) -> R {
    timed(Kind::Step, name, subject, work)
}

#[inline]
fn timed<R>(kind: Kind, name: &str, subject: &str, work: impl FnOnce() -> R) -> R {
    let started = RECORDER.get().map(|recorder| (recorder, Instant::now()));
    let result = work();
    if let Some((recorder, start)) = started {
        recorder.add(kind, name, subject, start);
    }
    result
}

impl Recorder {
    #[cold]
    fn add(&self, kind: Kind, name: &str, subject: &str, start: Instant) {
        static THREADS: AtomicU32 = AtomicU32::new(0);
        thread_local!(static THREAD: u32 = THREADS.fetch_add(1, Ordering::Relaxed));
        let length = start.elapsed();
        let Ok(mut record) = self.record.lock() else { return };
        *record.totals.entry((kind, name.to_owned())).or_default() += length;
        if length >= self.shortest_event {
            let (name, subject, thread) = (name.to_owned(), subject.to_owned(), THREAD.with(|number| *number));
            record.events.push(Event { name, subject, thread, start: start - self.start, length });
        }
    }
}
