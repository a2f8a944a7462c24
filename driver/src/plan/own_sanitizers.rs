//! The runtimes of the sanitizers that only sancc has. They report through the runtime that owns the process.

use super::data::Carried;
use super::runtime_arguments::Runtimes;
use sancc_options::{SanitizerOptions, Sanitizers};

const UNSET: [&str; 5] = [
    include_str!("../../runtime/unset/shadow.c"),
    include_str!("../../runtime/unset/origins.c"),
    include_str!("../../runtime/unset/lives.c"),
    include_str!("../../runtime/unset/arguments.c"),
    include_str!("../../runtime/unset/interface.c"),
];

pub fn reports_bounds(options: &SanitizerOptions) -> bool {
    (options.enabled - options.trap).contains(Sanitizers::OBJECT_BOUNDS)
}

/// For a program. A shared library uses those of the program that loads it.
pub fn add(runtimes: &mut Runtimes, options: &SanitizerOptions) {
    let mut parts = Vec::from_iter(reports_bounds(options).then_some(include_str!("../../runtime/object_bounds.c")));
    if options.enabled.contains(Sanitizers::ADDRESS_AND_MEMORY) {
        parts.extend(UNSET);
    }
    if !parts.is_empty() {
        let text = [include_str!("../../runtime/report.c"), &parts.concat()].concat();
        runtimes.carried.push(Carried { name: "sanitizers", text, goes_first: true, is_exported: true });
    }
}
