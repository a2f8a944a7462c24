//! The machine-code layer: the one path from compiled or assembled code to an object file or to assembly text.
//!
//! An `Object` is a set of sections, each a run of fixed bytes with *stretches* between them, whose sizes are known
//! only after layout: branches, alignment, LEB128 numbers. Everything that names a position does so by a label,
//! so unwind rows, line rows and debug information are built once and serve both forms of output.

mod contents;
mod dwarf;
mod elf;
mod expression;
mod function;
mod layout;
mod lines;
mod module;
mod object;
mod origins;
mod text;
mod unwind;

pub use contents::*;
pub use elf::{GOT_SYMBOL, relocation_named, write_no_ops};
pub use expression::*;
pub use function::*;
pub use lines::*;
pub use module::*;
pub use object::*;
pub use origins::{Embedding, Origin, Origins};
pub use text::quoted_name;
pub use unwind::*;
