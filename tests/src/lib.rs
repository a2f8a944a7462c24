//! What the test suites and the benchmark share.

pub mod case;
mod sandbox;

pub use sandbox::*;
