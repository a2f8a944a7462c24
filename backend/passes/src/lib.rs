//! Pass managers, the `PassBuilder` that fills them, and the analyses and optimizations that they run.

pub mod analysis;
mod builder;
mod duplicate;
pub mod fold;
mod fold_vectors;
mod instcombine;
pub mod loops;
mod manager;
mod module;
mod parse;
mod records;
mod registry;
mod scalar;
mod simplify;
mod ssa;
mod vectorize;

pub use builder::*;
pub use manager::*;
pub use module::global_dce::{drop_definitions, run as drop_unreachable};
use registry::register_pass;
