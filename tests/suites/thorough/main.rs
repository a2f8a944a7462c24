//! The sanitizers that only sancc has, beside code that is not instrumented and as a build meets them.

mod builds;
mod foreign;
mod library;
