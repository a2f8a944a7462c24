//! The calling conventions that a function's type may ask for in place of the target's own.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Abi {
    #[default]
    Usual,
    Microsoft,
    /// The callee preserves every general register but `r11`.
    PreserveMost,
    /// And the vector registers.
    PreserveAll,
    /// It preserves only `rbp`, and takes up to twelve integers in registers.
    PreserveNone,
}

impl Abi {
    pub const ALL: [Self; 5] =
        [Self::Usual, Self::Microsoft, Self::PreserveMost, Self::PreserveAll, Self::PreserveNone];

    pub fn attribute(self) -> &'static str {
        ["sysv_abi", "ms_abi", "preserve_most", "preserve_all", "preserve_none"][self as usize]
    }

    /// In LLVM's text.
    pub fn keyword(self) -> &'static str {
        ["ccc", "win64cc", "preserve_mostcc", "preserve_allcc", "preserve_nonecc"][self as usize]
    }
}
