//! What the thin link reads and writes. The fields are those of their namesakes in `sancc-lto`.

use super::{Attribute, ByteBuf, Bytes, Linkage, LtoMode, OptimizationLevel, coded};
use crate::Identity;
use serde::{Deserialize, Serialize};

/// It comes before a unit's module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header<'a> {
    pub mode: LtoMode,
    pub level: OptimizationLevel,
    #[serde(borrow)]
    pub summary: Summary<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary<'a> {
    #[serde(borrow)]
    pub source_name: &'a Bytes,
    pub instrumented_by: Vec<&'a str>,
    pub symbols: Vec<SymbolSummary<'a>>,
    pub awaited_instrumentation: &'a str,
    pub assembly_words: Vec<&'a str>,
    pub parameter_uses: Vec<(u32, Vec<ParameterUse>)>,
    pub hot_calls: Vec<(u32, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SymbolSummary<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub is_defined: bool,
    pub is_root: bool,
    pub is_pinned: bool,
    pub inlinable_size: Option<u32>,
    pub effects: Attribute,
    pub calls: Vec<u32>,
    pub references: Vec<u32>,
}

coded! {
    #[derive(Copy)]
    Reach { 0 => Nothing, 1 => Anywhere, 2 => Range { start: i64, end: i64 } }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParameterUse {
    pub direct: Reach,
    pub passed: Vec<PassedPointer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassedPointer {
    pub callee: u32,
    pub parameter: u32,
    pub offsets: Reach,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Index<'a> {
    pub objects: Vec<(ByteBuf, Identity)>,
    #[serde(borrow)]
    pub plan: Plan<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan<'a> {
    pub suffix: &'a str,
    pub is_merged: bool,
    pub interposable: Vec<u32>,
    pub promoted: Vec<u32>,
    pub internalized: Vec<u32>,
    pub dropped: Vec<u32>,
    pub effects: Vec<(u32, Attribute)>,
    pub imports: Vec<Import<'a>>,
    pub reaches: Vec<(&'a str, Vec<Reach>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import<'a> {
    pub unit: usize,
    pub suffix: &'a str,
    pub functions: Vec<u32>,
}
