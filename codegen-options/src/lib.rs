//! What a compilation was asked to do, as plain data that the driver fills in and every stage reads.

mod abi;
mod bpf;
mod code;
mod codegen;
mod entity_list;
mod language;
mod liberties;
pub mod library;
mod loops;
pub mod operations;
mod passes;
mod processors;
mod profile;
mod sanitizers;
mod target;
mod targets;

pub use abi::Abi;
pub use bpf::BpfVersion;
pub use code::*;
pub use codegen::*;
pub use entity_list::*;
pub use language::*;
pub use liberties::Liberties;
pub use loops::{LoopHints, LoopOptions, Wish};
pub use passes::*;
pub use processors::*;
pub use profile::*;
pub use sanitizers::*;
pub use target::*;
pub use target_lexicon::{Architecture, BinaryFormat};
pub use targets::{
    Abilities, CallingConvention, LongDouble, Machine, MachoSection, MacosVersion, SymbolRules, TargetRecord,
    TypeLayouts, VaList,
};
