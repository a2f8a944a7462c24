//! One function's machine code. It is built apart from the object, so that many can be built at once, and its
//! labels are its own until it is added.

use crate::*;
use sancc_ir::{self as ir, EntityVec};

#[derive(Clone, Debug)]
pub enum LocalLabel {
    /// A position in one of the function's pieces.
    At { piece: u32, position: Position },
    /// A symbol that the module need not know, such as a runtime's function.
    Named(std::borrow::Cow<'static, str>),
    /// Read-only bytes, a power of two of them from 4 to 64.
    Constant(Box<[u8]>),
    /// A table of 32-bit distances from its start to these labels.
    JumpTable(Vec<Label>),
}

/// Code, and the inline assembly that follows it.
#[derive(Debug, Default)]
pub struct Piece {
    pub contents: Contents,
    pub assembly: Option<InlineText>,
}

#[derive(Debug)]
pub struct InlineText {
    pub text: String,
    /// That of its `asm` statement.
    pub place: Option<sancc_support::Place>,
}

#[derive(Clone, Copy, Debug)]
pub struct VariableLocation {
    pub variable: ir::VariableId,
    pub inlined_at: ir::LocationId,
    pub place: VariablePlace,
    /// The code for which the place holds, if not for the variable's whole scope.
    pub range: Option<(Label, Label)>,
}

/// What debug information needs to know of a function.
#[derive(Debug, Default)]
pub struct FunctionDebug {
    pub scope: ir::ScopeId,
    pub locations: EntityVec<ir::LocationId, ir::Location>,
    /// Where the source location changes, in order. The prologue comes before the first.
    pub rows: Vec<(Label, ir::LocationId)>,
    pub variables: Vec<VariableLocation>,
}

#[derive(Debug, Default)]
pub struct FunctionCode {
    pub symbol: ir::SymbolId,
    pub place: Option<sancc_support::Place>,
    pub alignment: u32,
    /// The bytes at its entry that mark it as a target of indirect calls.
    pub landing_size: u8,
    /// Whether it has sanitizer checks, which may need helpers.
    pub has_checks: bool,
    /// The bytes of its frame, and whether that can grow.
    pub stack_usage: (u32, bool),
    pub pieces: Vec<Piece>,
    pub labels: EntityVec<Label, LocalLabel>,
    /// Labels that data or assembly text refers to by name.
    pub exported: Vec<(String, Label)>,
    pub frame_rules: Vec<(Label, FrameRule)>,
    pub landing: Option<Landing>,
    /// Each instruction that holds the number of an `ir::Relocation`, with that one's symbol, in order.
    pub relocated: Vec<(Label, ir::SymbolId)>,
    pub debug: FunctionDebug,
}

impl FunctionCode {
    /// All functions' code waits for the object at once.
    pub fn release_spare_memory(&mut self) {
        for Piece { contents, .. } in &mut self.pieces {
            contents.bytes.shrink_to_fit();
            contents.stretches.shrink_to_fit();
            contents.fixups.shrink_to_fit();
        }
        self.labels.release_spare_memory();
        self.debug.rows.shrink_to_fit();
        self.debug.variables.shrink_to_fit();
    }
}

/// Where a function takes over while unwinding leaves it.
#[derive(Debug, Default)]
pub struct Landing {
    pub pad: Label,
    /// The code that it stands for, in order.
    pub ranges: Vec<(Label, Label)>,
    /// A pointer to the routine that reads the table.
    pub personality: Label,
}

/// The name by which data refers to a function's label.
pub fn label_name(module: &ir::Module, function: ir::SymbolId, label: ir::Label) -> String {
    // A fuzzer's table names most blocks, which makes `format!` too slow.
    let prefix = module.settings.machine.record().symbols.temporary_prefix;
    [prefix, "label", itoa::Buffer::new().format(function.0), "_", itoa::Buffer::new().format(label.0)].concat()
}
