//! Tokens and keywords.

use sancc_options::{LanguageOptions, Standard};
use sancc_source::{Location, Names, Symbol};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub(crate) flags: u8,
    /// The index of the macro parameter, for tokens that stand for one. In an argument, see `Trace`.
    pub(crate) parameter: u16,
    /// The spelling, except for punctuators.
    pub symbol: Symbol,
    pub location: Location,
}

pub(crate) mod flag {
    pub const SPACE_BEFORE: u8 = 1;
    pub const LINE_START: u8 = 2;
    /// A macro's name that was met during its own expansion (C17 6.10.3.4p2).
    pub const NO_EXPAND: u8 = 4;
    pub const DIGRAPH: u8 = 8;
    /// In a macro's body: `##` follows.
    pub const PASTE_AFTER: u8 = 16;
    /// In a macro's body: `#` precedes.
    pub const STRINGIZE: u8 = 32;
    /// It comes of `#`, of `##`, or of a macro such as `__LINE__`.
    pub const MADE: u8 = 64;
    /// On the end: the file has more braces of one kind than of the other.
    pub const UNEVEN_BRACES: u8 = 128;
    pub const SPACING: u8 = SPACE_BEFORE | LINE_START;
}

impl Token {
    #[inline]
    pub(crate) fn new(kind: TokenKind, symbol: Symbol, location: Location) -> Self {
        Self { kind, flags: 0, parameter: 0, symbol, location }
    }

    #[inline]
    pub(crate) fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub fn punctuator(kind: TokenKind, location: Location) -> Self {
        Self::new(kind, Symbol::EMPTY, location)
    }

    pub fn follows_uneven_braces(self) -> bool {
        self.has(flag::UNEVEN_BRACES)
    }

    /// How it changes the depth of braces.
    #[inline]
    pub fn nesting(self) -> i32 {
        i32::from(self.kind == TokenKind::LeftBrace) - i32::from(self.kind == TokenKind::RightBrace)
    }

    pub fn starts_line(self) -> bool {
        self.has(flag::LINE_START)
    }

    /// Whether no file spells it.
    pub fn is_made(self) -> bool {
        self.has(flag::MADE)
    }

    pub fn spelling<'a>(self, names: &Names<'a>) -> &'a [u8] {
        if !self.symbol.is_empty() {
            return names.bytes(self.symbol);
        }
        match self.kind {
            kind if !self.has(flag::DIGRAPH) => kind.spelling().as_bytes(),
            TokenKind::LeftBracket => b"<:",
            TokenKind::RightBracket => b":>",
            TokenKind::LeftBrace => b"<%",
            TokenKind::RightBrace => b"%>",
            TokenKind::Hash => b"%:",
            _ => b"%:%:",
        }
    }
}

macro_rules! token_kinds {
    (punctuators { $($punctuator:ident $text:literal)* } keywords { $($keyword:ident $($spelling:literal)+)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum TokenKind {
            #[default]
            End,
            Identifier,
            Number,
            /// Many items of an initializer, packed. See `Token::unpack`.
            Numbers,
            Character,
            String,
            /// A character that belongs to no token, or an unterminated literal.
            Stray,
            /// Made only for `-E`, and only on request.
            Comment,
            /// The end of a directive's line.
            LineEnd,
            /// A pragma that `-E` passes on.
            Pragma,
            Parameter,
            /// `__VA_OPT__(`; the token's parameter counts the tokens that it governs.
            OptionalGroup,
            /// What an empty argument leaves for `##`.
            Placemarker,
            /// Marks where the macro named by the token may be expanded again.
            ExpansionEnd,
            $($punctuator,)*
            $($keyword,)*
        }

        impl TokenKind {
            /// The usual spelling of a punctuator or a keyword.
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$punctuator => $text,)*
                    $(Self::$keyword => [$($spelling),+][0],)*
                    _ => "",
                }
            }

            pub fn is_keyword(self) -> bool {
                matches!(self, $(Self::$keyword)|*)
            }
        }

        pub(crate) const KEYWORDS: &[(&str, TokenKind)] = &[$($(($spelling, TokenKind::$keyword),)+)*];
    };
}

token_kinds! {
    punctuators {
        LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
        Dot "." Arrow "->" Ellipsis "..." Comma "," Colon ":" Semicolon ";" Question "?" Hash "#" HashHash "##"
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Ampersand "&" Pipe "|" Caret "^" Tilde "~" Bang "!"
        PlusPlus "++" MinusMinus "--" ShiftLeft "<<" ShiftRight ">>" AndAnd "&&" OrOr "||"
        Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" NotEqual "!="
        Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
        AmpersandAssign "&=" PipeAssign "|=" CaretAssign "^=" ShiftLeftAssign "<<=" ShiftRightAssign ">>="
    }
    keywords {
        Break "break" Case "case" Continue "continue" Default "default" Do "do" Else "else" For "for" Goto "goto"
        If "if" Return "return" Switch "switch" While "while" Asm "asm" "__asm" "__asm__" Label "__label__"
        Auto "auto" Extern "extern" Register "register" Static "static" Typedef "typedef" Constexpr "constexpr"
        ThreadLocal "_Thread_local" "thread_local" "__thread"
        Inline "inline" "__inline" "__inline__" "_inline" ForceInline "__forceinline" Noreturn "_Noreturn" Alignas "_Alignas" "alignas"
        Const "const" "__const" "__const__" Volatile "volatile" "__volatile" "__volatile__"
        Restrict "restrict" "__restrict" "__restrict__" Atomic "_Atomic"
        Nonnull "_Nonnull"
        Nullability "_Nullable" "_Null_unspecified" "__ptr64" "__sptr" "__uptr" "__w64" Unaligned "__unaligned"
        SegmentFs "__seg_fs" SegmentGs "__seg_gs"
        Void "void" Bool "_Bool" "bool" Char "char" "__int8" "_int8" Short "short" "__int16" "_int16" Int "int" "__int32" "_int32"
        Int64 "__int64" "_int64" Long "long" Float "float" Double "double"
        Signed "signed" "__signed" "__signed__" Unsigned "unsigned" Int128 "__int128" Float128 "__float128"
        BitInt "_BitInt" Complex "_Complex" "__complex" "__complex__" AutoType "__auto_type"
        Float16 "_Float16" StoredFloat16 "__fp16" BFloat16 "__bf16" UnsupportedType "_Decimal32" "_Decimal64" "_Decimal128" "_Imaginary"
        Struct "struct" Union "union" Enum "enum" Typeof "typeof" "__typeof" "__typeof__"
        TypeofUnqual "typeof_unqual" "__typeof_unqual" "__typeof_unqual__"
        Declspec "__declspec" "_declspec"
        Convention "__cdecl" "__stdcall" "__fastcall" "__thiscall" "__vectorcall" "__regcall" "_cdecl" "_stdcall" "_fastcall"
        Attribute "__attribute__" "__attribute" Extension "__extension__" StaticAssert "_Static_assert" "static_assert"
        Sizeof "sizeof" Alignof "_Alignof" "alignof" GnuAlignof "__alignof__" "__alignof" "_alignof" "__builtin_alignof" Generic "_Generic" VectorElements "__builtin_vectorelements"
        Real "__real__" "__real" Imaginary "__imag__" "__imag" True "true" False "false" Nullptr "nullptr"
        FunctionName "__func__" "__FUNCTION__" "__PRETTY_FUNCTION__"
        VaArg "__builtin_va_arg" Offsetof "__builtin_offsetof" TypesCompatible "__builtin_types_compatible_p"
        ChooseExpression "__builtin_choose_expr" ConvertVector "__builtin_convertvector" BitCast "__builtin_bit_cast"
        Available "__builtin_available"
    }
}

pub(crate) fn is_keyword_in(spelling: &str, language: &LanguageOptions) -> bool {
    let has_gnu_keywords = language.gnu_keywords.unwrap_or(language.gnu_extensions);
    match spelling {
        "asm" => has_gnu_keywords,
        "__declspec" => language.declspec,
        "_inline" | "__forceinline" | "__ptr64" | "__sptr" | "__uptr" | "__w64" | "__unaligned" | "__int8"
        | "_int8" | "__int16" | "_int16" | "__int32" | "_int32" | "__int64" | "_int64" | "_declspec" | "_cdecl"
        | "_stdcall" | "_fastcall" | "_alignof" | "__builtin_alignof" => language.microsoft_extensions,
        "inline" => has_gnu_keywords || language.standard >= Standard::C99,
        "restrict" => language.standard >= Standard::C99,
        "typeof" => has_gnu_keywords || language.standard >= Standard::C23,
        "alignas" | "alignof" | "bool" | "constexpr" | "false" | "nullptr" | "static_assert" | "thread_local"
        | "true" | "typeof_unqual" => language.standard >= Standard::C23,
        _ => true,
    }
}
