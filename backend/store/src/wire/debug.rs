//! A module's debug information.

use super::{Bytes, DebugLevel, Derivation, Encoding, coded};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DebugInfo<'a> {
    pub level: DebugLevel,
    pub dwarf_version: u8,
    pub is_optimized: bool,
    #[serde(borrow)]
    pub directory: &'a Bytes,
    pub files: Vec<&'a Bytes>,
    pub scopes: Vec<Scope<'a>>,
    pub variables: Vec<DebugVariable<'a>>,
    pub types: Vec<DebugType<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope<'a> {
    #[serde(borrow)]
    pub kind: ScopeKind<'a>,
    pub parent: Option<u32>,
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DebugVariable<'a> {
    pub name: &'a str,
    pub scope: Option<u32>,
    pub file: Option<u32>,
    pub line: u32,
    pub ty: Option<u32>,
    pub parameter: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DebugMember<'a> {
    pub name: &'a str,
    pub ty: Option<u32>,
    pub bit_offset: u64,
    pub bit_size: Option<u32>,
}

coded! {
    ScopeKind<'a> {
        0 => Function { name: &'a str, ty: Option<u32>, is_local: bool },
        1 => Block { column: u32 },
        2 => File,
    }

    DebugType<'a> {
        0 => Basic { name: &'a str, size: u64, encoding: Encoding },
        1 => Derived { kind: Derivation, base: Option<u32> },
        2 => Typedef { name: &'a str, file: Option<u32>, line: u32, base: Option<u32> },
        3 => Array { element: Option<u32>, count: Option<u64>, is_vector: bool },
        4 => Record {
            is_union: bool,
            name: &'a str,
            file: Option<u32>,
            line: u32,
            size: Option<u64>,
            members: Vec<DebugMember<'a>>,
        },
        5 => Enum {
            name: &'a str,
            file: Option<u32>,
            line: u32,
            base: Option<u32>,
            size: u64,
            enumerators: Vec<(&'a str, i128)>,
        },
        6 => Function { result: Option<u32>, parameters: Vec<Option<u32>>, is_variadic: bool },
        7 => VariableArray { element: Option<u32>, length: u32 },
    }
}
