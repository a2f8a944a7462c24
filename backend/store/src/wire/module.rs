//! All of a module but its functions' bodies.

use super::{Attribute, Bytes, DebugInfo, Linkage, Reach, RelocationModel, Signature, TlsModel, Visibility, coded};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline<'a> {
    #[serde(borrow)]
    pub source_name: &'a Bytes,
    pub settings: Settings,
    pub symbols: Vec<Symbol<'a>>,
    pub constructors: Vec<Initializer>,
    pub destructors: Vec<Initializer>,
    pub assembly: &'a str,
    pub debug: DebugInfo<'a>,
    pub instrumented_by: Vec<&'a str>,
    pub awaited_instrumentation: &'a str,
    pub foreign_reaches: Vec<(u32, Vec<Reach>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub triple: String,
    pub relocation_model: RelocationModel,
    pub function_sections: bool,
    pub data_sections: bool,
    pub branch_protection: bool,
    pub return_protection: bool,
    pub shadow_offset: Option<u64>,
    /// As `-mcmodel=` spells it.
    pub code_model: String,
    pub large_data_threshold: u64,
    pub has_no_bss: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Initializer {
    pub priority: u16,
    pub function: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub kind: SymbolKind<'a>,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub is_dso_local: bool,
    pub is_used: bool,
    pub is_retained: bool,
    pub alignment: u32,
    pub section: Option<&'a str>,
    pub comdat: Option<Comdat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comdat {
    pub key: u32,
    pub deduplicate: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attributes<'a> {
    pub flags: Attribute,
    /// The positions of the arguments whose product is the size of what the function allocates.
    pub allocation_size: Vec<u8>,
    #[serde(borrow)]
    pub disabled_passes: Vec<&'a str>,
    /// As the `target` attribute spells them, with commas between.
    pub features: String,
    pub prefix: Option<u64>,
    /// The options for its machine code, as the text form spells them.
    pub code: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable<'a> {
    #[serde(borrow)]
    pub data: Option<Vec<Piece<'a>>>,
    pub declared_size: u64,
    pub is_constant: bool,
    pub is_mergeable: bool,
    pub thread_local: Option<TlsModel>,
    pub no_sanitize: bool,
    pub associated: Option<u32>,
    pub debug: Option<u32>,
}

coded! {
    SymbolKind<'a> {
        0 => Function { signature: Signature, attributes: Attributes<'a>, is_defined: bool },
        1 => Variable(variable: Variable<'a>),
        2 => Alias(target: u32),
        3 => Indirect(resolver: u32),
        4 => OffsetAlias(target: u32, offset: i64),
    }

    Piece<'a> {
        0 => Bytes(bytes: &'a Bytes),
        1 => Zeros(count: u64),
        2 => Address { target: Address, addend: i64 },
        3 => Difference { plus: Address, minus: Address, addend: i64, size: u8 },
    }

    #[derive(Copy)]
    Address {
        0 => Symbol(symbol: u32),
        1 => Label(function: u32, label: u32),
    }
}
