//! What the operating system gives: files, signals, threads, the clock and standard error. Knows no option.

pub mod clock;
pub mod files;
pub mod quoting;
pub mod report;
pub mod signals;
pub mod stack;
pub mod threads;
