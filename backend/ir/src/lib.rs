//! The intermediate representation: SSA in dense arrays, each function owning its own.
//!
//! `docs/ir.md` gives the meaning of each construct.

mod assembly;
mod attributes;
mod builder;
mod compact;
mod complaints;
mod data;
mod debug;
mod dominators;
mod edges;
mod entity;
mod function;
mod instruction;
mod intrinsic;
mod loops;
mod module;
mod path;
mod reach;
mod signature;
mod text;
mod types;
mod verify;
mod verify_tables;

pub use assembly::*;
pub use attributes::*;
pub use builder::*;
pub use data::*;
pub use debug::*;
pub use dominators::*;
pub use entity::*;
pub use function::*;
pub use instruction::*;
pub use intrinsic::*;
pub use loops::*;
pub use module::*;
pub use path::*;
pub use reach::*;
pub use sancc_support::{Entity, EntityVec, ShortList};
pub use signature::*;
pub use text::{parse_file, parse_module, print_function, print_module};
pub use types::*;
pub use verify::{verify_body, verify_function, verify_module, verify_outline};
