//! The C preprocessor: source files in, one flat list of tokens (or the text of `-E`) out.

mod attribute_pragma;
mod builtin_macros;
mod condition;
mod define;
mod directive_checks;
mod directives;
mod embed;
mod expand;
mod float_pragma;
mod headers;
mod include;
mod layout_pragma;
mod lexer;
pub mod literal;
mod loop_pragma;
mod macro_checks;
mod marks;
mod pragma;
mod predefined;
mod print;
mod tables;
mod token;
mod trace;

pub use attribute_pragma::AttributeSet;
pub use include::Dependency;
pub use loop_pragma::{Count, Counted, LoopRequest};
pub use pragma::{Pragma, PragmaKind, pragma_names};
pub use predefined::include_directive;
pub use tables::PlainNumber;
pub use token::{Token, TokenKind};
pub use trace::{Trace, TracedExpansion};

use define::Macro;
use include::{COMMAND_LINE, Includes, OpenFile};
use lexer::{Dialect, Lexer};
use rustc_hash::FxHashMap;
use sancc_options::{CodeGenOptions, FrontendOptions, Standard};
use sancc_source::{Context, Location, Symbol, SymbolTable, Warning};
use std::path::Path;
use token::flag;

/// What later stages support, so that `__has_builtin` and its kin tell the truth.
#[derive(Clone, Copy)]
pub struct Capabilities {
    pub has_builtin: fn(&str, &sancc_options::TargetRecord) -> bool,
    pub has_attribute: fn(&str, &sancc_options::TargetRecord) -> bool,
}

/// A translation unit after phase 4.
pub struct TokenStream {
    /// Ends with a token of kind `End`.
    pub tokens: Vec<Token>,
    pub pragmas: Vec<Pragma>,
    pub attribute_sets: Vec<AttributeSet>,
    /// The libraries that `#pragma comment(lib)` names.
    pub libraries: Vec<Vec<u8>>,
    /// Present under `-fcoverage-mapping`.
    pub trace: Option<Box<Trace>>,
}

#[derive(Clone, Copy, Default)]
struct MacroSlot<'a> {
    definition: Option<&'a Macro<'a>>,
    is_expanding: bool,
}

/// The identifiers that the preprocessor itself looks for.
struct Words {
    defined: Symbol,
    va_args: Symbol,
    va_opt: Symbol,
}

pub struct Preprocessor<'p, 'a> {
    context: &'p mut Context<'a>,
    options: &'p FrontendOptions,
    codegen: &'p CodeGenOptions,
    capabilities: Capabilities,
    dialect: Dialect,
    words: Words,
    lexer: Lexer<'a>,
    files: Vec<OpenFile<'a>>,
    includes: Includes<'a>,
    conditionals: Vec<directives::Conditional>,
    macros: SymbolTable<MacroSlot<'a>>,
    pushed_macros: FxHashMap<Symbol, Vec<Option<&'a Macro<'a>>>>,
    /// Tokens that are read before the lexer's, the next one last.
    pending: Vec<Token>,
    spare_buffers: Vec<Vec<Token>>,
    /// The spacing of a macro that expanded to nothing, which the next token inherits.
    carried_spacing: u8,
    argument_depth: u32,
    expanded_tokens: usize,
    /// The start of the outermost macro call under way, which gives its result a place under `-E`.
    call_start: Location,
    /// The end of the outermost macro call under way, which gives `__LINE__` its value.
    call_end: Location,
    counter: u32,
    pragmas: pragma::Pragmas,
    marks: marks::Marks,
    /// The tokens that have been handed on.
    output: Vec<Token>,
    open_braces: i32,
    /// Whether some warning about the calls of macros may be on.
    checks_calls: bool,
    /// Present under `-E`.
    printer: Option<print::Printer<'a>>,
    trace: Option<Box<Trace>>,
}

impl<'p, 'a> Preprocessor<'p, 'a> {
    pub fn new(
        context: &'p mut Context<'a>,
        options: &'p FrontendOptions,
        codegen: &'p CodeGenOptions,
        capabilities: Capabilities,
    ) -> Self {
        let dialect = Dialect::new(options);
        context.standard = options.language.standard;
        let words = Words {
            defined: context.names.intern(b"defined"),
            va_args: context.names.intern(b"__VA_ARGS__"),
            va_opt: context.names.intern(b"__VA_OPT__"),
        };
        Self {
            context,
            options,
            codegen,
            capabilities,
            dialect,
            words,
            lexer: Lexer::new(b"", Location::NONE, dialect),
            files: Vec::new(),
            includes: Includes::new(&options.preprocessor),
            conditionals: Vec::new(),
            macros: SymbolTable::default(),
            pushed_macros: FxHashMap::default(),
            pending: Vec::new(),
            spare_buffers: Vec::new(),
            carried_spacing: 0,
            argument_depth: 0,
            expanded_tokens: 0,
            call_start: Location::NONE,
            call_end: Location::NONE,
            counter: 0,
            pragmas: pragma::Pragmas::default(),
            marks: marks::Marks::default(),
            output: Vec::new(),
            open_braces: 0,
            checks_calls: false,
            printer: None,
            trace: None,
        }
    }

    /// Preprocesses a file for the parser.
    pub fn tokenize(&mut self, path: &Path, contents: &'a mut [u8]) -> TokenStream {
        let mut keywords = SymbolTable::<Option<TokenKind>>::default();
        for &(spelling, kind) in token::KEYWORDS {
            if token::is_keyword_in(spelling, &self.options.language) {
                keywords.set(self.context.names.intern(spelling.as_bytes()), Some(kind));
            }
        }
        self.trace = self.codegen.profile.maps_regions.then(Box::default);
        self.output.reserve(8192);
        self.expect_tokens_of(contents);
        self.start(path, contents);
        loop {
            if self.carried_spacing == 0 && self.trace.is_none() {
                self.take_plain_pending(&keywords);
            }
            if self.pending.is_empty() && self.carried_spacing == 0 && !self.marks.has_poison() {
                let kind_of = |word: Symbol| match self.macros.get(word).definition {
                    None => Some(keywords.get(word).unwrap_or(TokenKind::Identifier)),
                    Some(_) => None,
                };
                self.open_braces += self.lexer.take_plain_tokens(&mut self.context.names, &mut self.output, kind_of);
            }
            let mut token = self.next_expanded();
            if token.kind == TokenKind::LeftBrace
                && self.output.last().is_some_and(|last| last.kind == TokenKind::Assign)
            {
                token = self.read_table(token);
            }
            match token.kind {
                TokenKind::Identifier => token.kind = keywords.get(token.symbol).unwrap_or(token.kind),
                TokenKind::Stray => {
                    self.report_stray(token);
                    continue;
                }
                TokenKind::String | TokenKind::Character => self.check_encoding(token),
                TokenKind::End => {
                    if self.output.is_empty() && self.is_outside_headers() {
                        let message = "a file without a declaration is an extension";
                        self.context.warn(Warning::EmptyTranslationUnit, self.lexer.last_line_end(), message);
                    }
                    token.location = self.output.last().map_or(token.location, |last| last.location);
                    token.flags |= if self.open_braces == 0 { 0 } else { flag::UNEVEN_BRACES };
                    self.output.push(token);
                    break;
                }
                _ => {}
            }
            self.put_out(token);
        }
        self.context.diagnostics.set_governed_tokens(self.pragmas.governed_tokens(&self.output));
        self.report_open_attribute_pragma();
        let mut attribute_sets = std::mem::take(&mut self.pragmas.attributes.sets);
        for token in attribute_sets.iter_mut().flat_map(|set| set.tokens_mut()) {
            if token.kind == TokenKind::Identifier {
                token.kind = keywords.get(token.symbol).unwrap_or(token.kind);
            }
        }
        TokenStream {
            attribute_sets,
            tokens: std::mem::take(&mut self.output),
            pragmas: std::mem::take(&mut self.pragmas.list),
            libraries: std::mem::take(&mut self.pragmas.libraries),
            trace: self.trace.take(),
        }
    }

    /// Hands on what macros have given, up to the first token that needs more.
    #[inline]
    fn take_plain_pending(&mut self, keywords: &SymbolTable<Option<TokenKind>>) {
        use TokenKind::{Character, End, ExpansionEnd, Identifier, LeftBrace, RightBrace, Stray, String};
        while let Some(&token) = self.pending.last() {
            match token.kind {
                ExpansionEnd => self.set_expanding(token.symbol, false),
                Identifier if self.macros.get(token.symbol).definition.is_none() => {
                    self.output.push(Token { kind: keywords.get(token.symbol).unwrap_or(Identifier), ..token });
                }
                Identifier | LeftBrace | RightBrace | Stray | String | Character | End => return,
                _ => self.output.push(token),
            }
            self.pending.pop();
        }
    }

    #[inline]
    fn put_out(&mut self, token: Token) {
        if let Some(trace) = &mut self.trace {
            trace.put_out(token, self.output.len());
        }
        self.open_braces += token.nesting();
        self.output.push(token);
    }

    /// Makes room for a file's tokens, so that none is copied. Memory that stays unused costs nothing.
    fn expect_tokens_of(&mut self, text: &[u8]) {
        // A huge file may be mostly comments, or a table that gets packed.
        if self.printer.is_none() {
            self.output.reserve((text.len() / 4).min(1 << 22));
        }
    }

    /// The lines that `-H` asks for.
    pub fn header_trace(&self) -> &[u8] {
        &self.includes.trace
    }

    /// The files that were read. Built-in headers are left out.
    pub fn into_dependencies(self) -> Vec<Dependency> {
        self.includes.dependencies
    }

    fn start(&mut self, path: &Path, contents: &'a mut [u8]) {
        self.note_enabled_warnings();
        self.define_builtin_macros();
        self.enter_main_file(path, contents);
        let options = &self.options.preprocessor;
        if options.preprocessed {
            return;
        }
        self.enter_generated_file(COMMAND_LINE, predefined::command_line(options), false);
        let depth = self.files.len();
        self.enter_generated_file(b"<built-in>", predefined::macros(self.options, self.codegen), true);
        if !options.macro_files.is_empty() {
            // Their text is dropped, up to the token that follows them on the command line.
            while self.next_expanded().kind != TokenKind::End && self.files.len() > depth {}
        }
    }

    /// In a literal with a prefix bad UTF-8 is an error, which semantic analysis finds.
    fn check_encoding(&mut self, literal: Token) {
        let spelling = self.spelling(literal);
        if !spelling.is_ascii() && str::from_utf8(spelling).is_err() && matches!(spelling[0], b'"' | b'\'') {
            self.context.warn(Warning::InvalidSourceEncoding, literal.location, "this literal is not valid UTF-8");
        }
        if self.is_before(Standard::C99) && literal::escapes(spelling).any(|letter| matches!(letter, b'u' | b'U')) {
            self.context.warn(Warning::Unicode, literal.location, "universal character names came with C99");
        }
    }

    fn report_stray(&mut self, token: Token) {
        let spelling = token.spelling(&self.context.names);
        let message = match spelling.iter().find(|byte| matches!(byte, b'"' | b'\'')) {
            Some(&quote) => format!("missing terminating {} character", char::from(quote)),
            None if str::from_utf8(spelling).is_err() => "source file is not valid UTF-8".to_owned(),
            None => format!("unexpected character '{}'", String::from_utf8_lossy(spelling)),
        };
        self.context.error(token.location, message);
    }

    /// The next token of the file.
    #[inline]
    fn lex(&mut self) -> Token {
        let token = self.lexer.next(self.context);
        self.unless_poisoned(token)
    }

    /// The next token before macro expansion. Directives are carried out on the way.
    #[inline]
    fn next_unexpanded(&mut self) -> Token {
        loop {
            while let Some(token) = self.pending.pop() {
                if token.kind != TokenKind::ExpansionEnd {
                    return token;
                }
                self.set_expanding(token.symbol, false);
            }
            let token = self.lex();
            match token.kind {
                TokenKind::Hash if token.has(flag::LINE_START) => self.directive(token),
                TokenKind::End if self.leave_file() => {}
                _ => return token,
            }
        }
    }

    /// Reports an error and gives up on all remaining input.
    fn abandon(&mut self, location: Location, message: String) {
        self.context.fatal(location, message);
        self.stop_reading();
    }

    fn stop_reading(&mut self) {
        let in_directive = self.lexer.in_directive;
        self.lexer = Lexer::new(b"", self.lexer.location(), self.dialect);
        self.lexer.in_directive = in_directive;
        self.pending.retain(|token| token.kind == TokenKind::End);
    }

    fn take_buffer(&mut self) -> Vec<Token> {
        self.spare_buffers.pop().unwrap_or_default()
    }

    fn return_buffer(&mut self, mut buffer: Vec<Token>) {
        buffer.clear();
        self.spare_buffers.push(buffer);
    }

    fn spelling(&self, token: Token) -> &'a [u8] {
        token.spelling(&self.context.names)
    }

    fn text(&self, token: Token) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(self.spelling(token))
    }

    /// The tokens as written, with one space wherever there was any.
    fn join(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for &token in tokens {
            if token.has(flag::SPACING) && !text.is_empty() {
                text.push(b' ');
            }
            text.extend(self.spelling(token));
        }
        text
    }
}
