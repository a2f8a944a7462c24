//! `-ftime-report` and `-ftime-trace`.

use crate::options::TimingOptions;
use crate::system::{files, report};
use sancc_support::timing::{self, Kind, Record};
use sancc_support::{Result, error};
use serde_json::json;
use std::path::Path;
use std::time::Duration;

/// In microseconds, as in clang.
const USUAL_GRANULARITY: u64 = 500;

pub fn start(options: &TimingOptions) {
    let shortest = Duration::from_micros(options.granularity.unwrap_or(USUAL_GRANULARITY));
    if options.reports || options.trace.is_some() {
        timing::enable(if options.trace.is_some() { shortest } else { Duration::MAX });
    }
}

/// Tells of the work since the last call, which made `output`.
pub fn finish(options: &TimingOptions, output: &Path) -> Result<()> {
    let record = timing::take();
    if options.reports {
        report::print(&summary(&record));
    }
    let Some(given) = options.trace.as_ref().filter(|_| !record.totals.is_empty()) else { return Ok(()) };
    let beside = output.with_extension("json");
    let path = match given {
        _ if given.as_os_str().is_empty() => beside,
        _ if given.is_dir() => given.join(beside.file_name().unwrap_or_default()),
        _ => given.clone(),
    };
    if path == output {
        return Err(error!("the time trace would replace the output '{}'", output.display()));
    }
    files::write(&path, trace(&record).as_bytes())
}

fn summary(record: &Record) -> String {
    let mut text = String::new();
    for (kind, title) in [(Kind::Phase, "Phases"), (Kind::Step, "Passes and steps within them, summed over threads")] {
        let mut rows: Vec<_> = record.totals.iter().filter(|entry| entry.0.0 == kind).collect();
        rows.sort_by_key(|entry| std::cmp::Reverse(entry.1));
        text.extend((!rows.is_empty()).then(|| format!("{title}:\n")));
        text.extend(
            rows.into_iter().map(|((_, name), time)| format!("{:10.1} ms  {name}\n", time.as_secs_f64() * 1e3)),
        );
    }
    text
}

/// In the Trace Event Format, which Chrome and Perfetto read. Each total has a row of its own, after the threads'.
fn trace(record: &Record) -> String {
    let event = |name: &str, subject: &str, row: u32, start: Duration, length: Duration| {
        let (start, length) = (start.as_micros() as u64, length.as_micros() as u64);
        json!({"ph": "X", "pid": 1, "tid": row, "ts": start, "dur": length, "name": name, "args": {"detail": subject}})
    };
    let first_free_row = record.events.iter().map(|each| each.thread + 1).max().unwrap_or(0);
    let totals = record.totals.iter().zip(first_free_row..);
    let totals = totals.map(|(((_, name), &time), row)| event(&format!("Total {name}"), "", row, Duration::ZERO, time));
    let events =
        record.events.iter().map(|each| event(&each.name, &each.subject, each.thread, each.start, each.length));
    json!({"traceEvents": events.chain(totals).collect::<Vec<_>>()}).to_string()
}
