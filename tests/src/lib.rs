//! What the test suites and the benchmark share.

pub mod case;
pub mod programs;
mod sandbox;

pub use sandbox::*;
