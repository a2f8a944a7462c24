//! The IR's kinds of index, and its enums that the text form spells as words.

use sancc_support::entities;

entities! {
    /// An instruction, or the value that it computes.
    Value;
    Block;
    /// A fixed-size local in a function's frame.
    SlotId;
    /// A name for a block that outlives the renumbering of blocks, so that data can refer to it.
    Label;
    SignatureId;
    /// The case values of one `switch`.
    CasesId;
    AssemblyId;
    LocationId;
    SymbolId;
    FileId;
    ScopeId;
    VariableId;
    DebugTypeId;
    LoopId;
}

/// Declares a plain enum along with the words that the text form uses for it.
macro_rules! keywords {
    ($(#[$attribute:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$note])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            pub fn from_keyword(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|candidate| candidate.keyword() == word)
            }
        }
    };
}
pub(crate) use keywords;
