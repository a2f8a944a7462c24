//! Semantic analysis: checks the syntax tree, one external declaration at a time, and builds the typed tree.

mod assembly;
mod attributes;
mod builtins;
mod complex;
mod constant;
mod counters;
mod declarations;
mod expressions;
mod float;
mod initializer;
mod jumps;
mod loop_hints;
mod pragmas;
mod scope;
mod segments;
mod spans;
mod statements;
mod static_data;
mod tail_calls;
mod tree;
mod types;
mod unused_prototypes;
mod vector_constant;
mod warnings;
mod wide_constant;

pub use attributes::{Attribute, Attributes, TargetClone};
pub use builtins::{
    Alignment, AtomicUpdate, Builtin, FloatTest, KernelQuery, LANE_FUNCTIONS, LaneOperation, MachineBuiltin, SizeQuery,
    StringQuery,
};
pub use constant::{Base, Constant};
pub use counters::{CountedFunction, Counters, Site};
pub use declarations::PassedSize;
pub use segments::GlobalRegister;
pub use static_data::{Relocation, StaticData};
pub use tree::*;
pub use types::*;

use bumpalo::Bump;
use declarations::{CallCondition, Consequence};
use sancc_options::{LanguageOptions, Machine, Standard, Target};
use sancc_parse::Parser;
use sancc_parse::syntax::{self, ExternalDeclaration};
use sancc_preprocess::{Capabilities, PragmaKind, TokenStream};
use sancc_source::{Context, Location, Symbol, SymbolTable, Warning, limits};
use scope::{Entity, Namespace};

pub const CAPABILITIES: Capabilities =
    Capabilities { has_builtin: builtins::is_known, has_attribute: attributes::is_known };

/// Parses and checks a translation unit. The result is sound only if no error was reported.
pub fn analyze<'a>(
    context: &mut Context<'a>,
    stream: &TokenStream,
    language: &LanguageOptions,
    target: &Target,
    passes_that_can_be_disabled: fn() -> Vec<String>,
) -> Unit<'a> {
    let mut types = Types::new(context.arena, target.record(), language.unsigned_char);
    if types.target.types.aligns_vectors_to_registers {
        types.largest_vector_alignment = target.features.vector_bits() / 8;
    }
    types.flexible_arrays = language.flexible_arrays;
    types.has_compatible_tags = language.standard >= Standard::C23;
    types.expect_tokens(stream.tokens.len());
    let (scopes, linked) = (scope::Scopes::new(&context.names), SymbolTable::for_all(&context.names));
    let member_owners = SymbolTable::for_all(&context.names);
    let has_const_strings = context.diagnostics.severity_on_command_line(Warning::WriteStrings).is_some();
    let mut sema = Sema {
        unit: Unit {
            types,
            globals: Vec::new(),
            locals: Vec::new(),
            labels: Vec::new(),
            assembly: String::new(),
            assembly_locations: Vec::new(),
            tags: Default::default(),
            counters: Counters::default(),
            has_strict_floats: false,
        },
        context,
        language,
        machine: target.machine,
        passes_that_can_be_disabled,
        pragmas: pragmas::Pragmas::new(&stream.pragmas, language.liberties),
        pragma_attributes: Default::default(),
        position: 0,
        definitions: 0,
        assembly_lines: 0,
        shows_error_type: false.into(),
        scopes,
        linked,
        literals: Default::default(),
        member_owners,
        pending_members: Vec::new(),
        function: None,
        counting: None,
        pending_lengths: Vec::new(),
        pending_statements: Vec::new(),
        prototype: declarations::Prototype::None,
        extensions: 0,
        unevaluated: 0,
        inspection: Default::default(),
        bare_ellipsis: None,
        spare_names: Vec::new(),
        overloads: Default::default(),
        discouraged: Default::default(),
        declared_records: Default::default(),
        va_list: Type::ERROR,
        addressed: Location::NONE,
        underlined: 0,
        has_const_strings,
        has_conventions: false,
        declaration_warnings: Default::default(),
        tokens: &stream.tokens,
    };
    sema.start_inspecting();
    sema.warn_of_misplaced_loop_pragmas(&stream.tokens);
    let mut parser = Parser::new(&stream.tokens, &sema.predeclare_types());
    let mut syntax_arena = Bump::new();
    let are_headers_shown = sema.context.diagnostics.shows_system_headers();
    let mentions = unused_prototypes::Mentions::count(stream, &sema.context.names).filter(|_| !are_headers_shown);
    loop {
        if let Some(length) =
            mentions.as_ref().and_then(|mentions| sema.pass_over_prototype(parser.position(), mentions))
        {
            parser.pass_over(length);
            continue;
        }
        sema.position = parser.position();
        let mark = sema.context.diagnostics.mark();
        let declaration = parser.next(&syntax_arena, sema.context);
        sema.pragmas.enter_declaration(sema.position..parser.position());
        if let Some(set) = sema.pragmas.new_attribute_set {
            sema.enter_attribute_set(&stream.attribute_sets[set as usize]);
        }
        if let Some(location) = sema.pragmas.misplaced_attributes {
            sema.error(location, "'#pragma clang attribute' is not supported within a function or a declaration");
        }
        sema.check_keywords(sema.position..parser.position());
        sema.inspect_declaration(sema.position..parser.position());
        match declaration {
            _ if sema.context.diagnostics.is_stopped() => return sema.unit,
            Some(ExternalDeclaration::Declaration(declaration)) => sema.declaration(&declaration),
            Some(ExternalDeclaration::Function(definition)) => {
                let written = definition.specifiers.attributes.iter().chain(definition.declarator.attributes);
                if language.numbers_regions {
                    sema.start_counting(definition, stream, parser.position());
                }
                let id =
                    sema.within_declaration(sema.discouragement(written), |sema| sema.function_definition(definition));
                sema.finish_counting(id, stream);
            }
            Some(ExternalDeclaration::Asm(text)) => sema.top_level_assembly(&text),
            None => break,
        }
        sema.report_bare_ellipsis();
        sema.report_findings();
        if sema.context.diagnostics.mark() > mark + 1 {
            sema.context.diagnostics.sort_from(mark, &sema.context.sources);
        }
        sema.pending_lengths.clear();
        syntax_arena.reset();
    }
    sema.finish_unit();
    sema.unit
}

struct Sema<'s, 'a> {
    unit: Unit<'a>,
    context: &'s mut Context<'a>,
    language: &'s LanguageOptions,
    /// Only the back end knows them, and few files ask.
    passes_that_can_be_disabled: fn() -> Vec<String>,
    pragmas: pragmas::Pragmas<'s>,
    machine: Machine,
    /// A parameter list that is only `...`, which has not been reported yet.
    bare_ellipsis: Option<Location>,
    pragma_attributes: attributes::PragmaAttributes<'a>,
    /// The index of the current external declaration's first token.
    position: u32,
    /// How many globals have been defined.
    definitions: u32,
    scopes: scope::Scopes,
    /// Every name with linkage, whatever scope declared it.
    linked: SymbolTable<Option<GlobalId>>,
    /// The small integer literals met so far.
    literals: sancc_source::SparseSymbolTable<Option<(u32, Type)>>,
    /// For each name, the last record that has such a member. `__va_list_tag` is 0, and is not checked.
    member_owners: SymbolTable<u32>,
    /// The members of the records that are open.
    pending_members: Vec<MemberDeclaration<'a>>,
    function: Option<jumps::FunctionState>,
    counting: Option<Box<counters::Counting>>,
    /// Assignments to the lengths of variable arrays, which the construct being checked must run first.
    pending_lengths: Vec<Expr<'a>>,
    /// The statements of the blocks that are open.
    pending_statements: Vec<Statement<'a>>,
    prototype: declarations::Prototype,
    /// How many `__extension__`s enclose this place.
    extensions: u32,
    /// How many operands that never run enclose it. Warnings about what would happen at run time are off there.
    unevaluated: u32,
    inspection: warnings::Inspection<'a>,
    /// The enumerators and typedefs marked `unused`. A `switch` need not handle the one, nor a variable of the other be used.
    spare_names: Vec<Symbol>,
    /// For each name, its functions with their mangled names. The one that is not `overloadable` has none.
    overloads: rustc_hash::FxHashMap<Symbol, Vec<(GlobalId, Symbol)>>,
    /// The deprecated and unavailable names that are no globals, by where they were declared.
    discouraged: rustc_hash::FxHashMap<Location, Attributes<'a>>,
    /// The attributes of the records that are yet to be defined.
    declared_records: rustc_hash::FxHashMap<u32, Attributes<'a>>,
    /// How many lines of top-level assembly there are so far.
    assembly_lines: u32,
    /// Whether the message that is being put together shows a type that failed to resolve.
    shows_error_type: std::cell::Cell<bool>,
    /// What a `va_list` decays to.
    va_list: Type,
    /// The operator of what the last `&` applied to. `&*pointer` dereferences nothing.
    addressed: Location,
    /// How many messages there were when operands were last underlined.
    underlined: usize,
    /// `-Wwrite-strings` works by making string literals `const`.
    has_const_strings: bool,
    /// Whether any declaration so far has named a calling convention.
    has_conventions: bool,
    declaration_warnings: warnings::declarations::State,
    tokens: &'s [sancc_preprocess::Token],
}

impl<'a> Sema<'_, 'a> {
    #[inline]
    fn keep<T>(&self, value: T) -> &'a T {
        self.context.arena.alloc(value)
    }

    fn keep_all<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.context.arena.alloc_slice_copy(values)
    }

    fn name(&self, symbol: Symbol) -> std::borrow::Cow<'a, str> {
        self.context.names.text(symbol)
    }

    /// Spells a type for the next message.
    fn show(&self, ty: Type) -> String {
        self.shows_error_type.set(self.shows_error_type.get() || self.unit.types.involves_error(ty));
        self.unit.types.quoted(ty, &self.context.names)
    }

    /// Reports what the target lacks.
    #[cold]
    fn unsupported_here(&mut self, location: Location, what: &str) -> Expr<'a> {
        self.invalid(location, format!("{what} is not supported on the target '{}'", self.unit.types.target.triple))
    }

    fn is_at_least(&self, standard: Standard) -> bool {
        self.language.standard >= standard
    }

    #[cold]
    fn error(&mut self, location: Location, message: impl Into<String>) {
        // A type that failed to resolve has had its error.
        if !(self.shows_error_type.take() && self.context.diagnostics.has_errors()) {
            self.context.error(location, message);
        }
    }

    /// Reports an error, and gives an expression that draws no more of them.
    #[cold]
    fn invalid(&mut self, location: Location, message: impl Into<String>) -> Expr<'a> {
        self.error(location, message);
        Expr::invalid(location)
    }

    #[cold]
    fn warn(&mut self, warning: Warning, location: Location, message: impl Into<String>) {
        self.shows_error_type.set(false);
        self.context.warn(warning, location, message);
    }

    /// Notes the use of something that the chosen standard lacks.
    fn extension(&mut self, warning: Warning, location: Location, message: &str) {
        if self.extensions == 0 && self.context.diagnostics.may_warn(warning) {
            self.warn(warning, location, message);
        }
        self.shows_error_type.set(false);
    }

    /// Notes the use of `feature`, if it came with a later standard than the chosen one.
    fn feature_of(&mut self, standard: Standard, location: Location, feature: &str) {
        let (warning, name) = match standard {
            _ if self.is_at_least(standard) => return,
            Standard::C99 => (Warning::C99Extensions, "C99"),
            Standard::C23 => (Warning::C23PedanticExtensions, "C23"),
            _ => (Warning::C11Extensions, "C11"),
        };
        if self.context.diagnostics.may_warn(warning) {
            self.extension(warning, location, &format!("{feature} is a {name} extension"));
        }
    }

    fn unevaluated_if<T>(&mut self, never_runs: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        self.unevaluated += u32::from(never_runs);
        let result = body(self);
        self.unevaluated -= u32::from(never_runs);
        result
    }
}
