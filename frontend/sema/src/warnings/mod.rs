//! Warnings about code that is valid but probably wrong.
//!
//! Those about an expression need both what was written and what it means, since the typed tree folds constants and
//! drops parentheses. So `written` remembers the typed form of each node of the syntax tree, and `walk` goes down each
//! full expression once it has been checked. What the walk finds waits in `findings` until the declaration's end, when
//! `flow` knows which code can run.

mod bounds;
mod calls;
mod casts;
mod comparisons;
mod conditions;
mod conversions;
pub(crate) mod declarations;
mod discarded;
mod findings;
mod flow;
mod format;
mod grouping;
mod layout;
mod loops;
mod memory_functions;
mod operators;
mod ranges;
mod returns;
mod switches;
mod unsequenced;
mod walk;
mod written;

use crate::{Attribute, Entry, EntryValue, Expr, Function, GlobalId, Initializer, LocalId, Qualifiers, Sema, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use sancc_parse::syntax::{BaseType, Operand, Specifiers};
use sancc_source::{Level, Location, Warning};
use std::ops::Range;

/// An expression as the source has it.
type Written<'s> = sancc_parse::syntax::Expr<'s>;

#[derive(Default)]
pub(crate) struct Inspection<'a> {
    pub typed: written::TypedNodes<'a>,
    findings: Vec<findings::Finding>,
    /// Whether any warning at all could be shown.
    is_enabled: bool,
    finds_unreachable_code: bool,
    finds_mixed_enumerations: bool,
    finds_lossy_conversions: bool,
    /// The tokens of the external declaration, and whether it is to be inspected, once that has been asked.
    declaration: Range<u32>,
    is_wanted: Option<bool>,
    /// The location of the typed form of the full expression being walked, by which the flow graph knows it.
    anchor: Location,
    /// How many operands that a known condition passes over enclose this place of the walk.
    skipped: u32,
    /// The walk is in the operand of `sizeof` or its kin, where nothing is converted.
    is_measured: bool,
    /// The variables that the walk has seen assigned to or incremented.
    changed_names: Vec<sancc_source::Symbol>,
    /// The conditions whose truth follows from their form, as that of `x > 0 || x <= 0` does.
    decided: FxHashMap<Location, bool>,
    /// The constant conditions that another configuration may give another value.
    configured: FxHashSet<Location>,
    /// The parameters marked `nonnull` that the function has assigned to so far.
    changed_parameters: FxHashSet<LocalId>,
    /// For a local whose type is `typeof` an expression, that expression.
    models: FxHashMap<LocalId, Expr<'a>>,
    /// The text of each local array of constant characters.
    strings: FxHashMap<LocalId, &'a [u8]>,
    /// The statements that follow an empty one, which the typed tree does not keep.
    after_empty_statements: FxHashSet<Location>,
    /// The cases that name a constant of the switch's own enumeration, which may lie between its enumerators.
    named_cases: FxHashSet<Location>,
}

impl<'a> Sema<'_, 'a> {
    pub(crate) fn start_inspecting(&mut self) {
        let is_shown =
            |&warning: &Warning| warning.level() != Level::Error && self.context.diagnostics.may_warn(warning);
        self.inspection.is_enabled = Warning::ALL.iter().any(is_shown);
        let unreachable = [
            Warning::UnreachableCode,
            Warning::UnreachableCodeBreak,
            Warning::UnreachableCodeReturn,
            Warning::UnreachableCodeLoopIncrement,
        ];
        self.inspection.finds_unreachable_code = unreachable.into_iter().any(|warning| self.may_warn(warning));
        let lossy = [Warning::SignConversion, Warning::ImplicitIntConversion, Warning::Shorten64To32];
        self.inspection.finds_lossy_conversions = lossy.into_iter().any(|warning| self.may_warn(warning));
        let mixed = [Warning::EnumEnumConversion, Warning::AnonEnumEnumConversion, Warning::EnumFloatConversion];
        self.inspection.finds_mixed_enumerations = mixed.into_iter().any(|warning| self.may_warn(warning));
    }

    #[inline]
    pub(crate) fn inspect_declaration(&mut self, tokens: Range<u32>) {
        self.inspection.typed.restart_at(tokens.start);
        (self.inspection.declaration, self.inspection.is_wanted) = (tokens, None);
    }

    /// Whether a warning about the current declaration could be shown.
    #[inline]
    fn is_inspected(&mut self) -> bool {
        self.inspection.is_wanted.unwrap_or_else(|| self.decide_whether_to_inspect())
    }

    #[inline(never)]
    fn decide_whether_to_inspect(&mut self) -> bool {
        let Range { start, end } = self.inspection.declaration;
        let is_system = |index: u32| self.context.sources.is_in_system_header(self.tokens[index as usize].location);
        let is_hidden = || !self.context.diagnostics.shows_system_headers() && is_system(start) && is_system(end - 1);
        let is_wanted = self.inspection.is_enabled && !is_hidden();
        *self.inspection.is_wanted.insert(is_wanted)
    }

    #[inline]
    fn may_warn(&self, warning: Warning) -> bool {
        self.context.diagnostics.may_warn(warning)
    }

    /// Notes what later warnings need to know of a local's declaration.
    #[inline]
    pub(crate) fn note_local(&mut self, id: LocalId, specifiers: &Specifiers, initializer: Option<&Initializer<'a>>) {
        let ty = self.unit[id].ty;
        if let BaseType::Typeof { operand: Operand::Expression(model), .. } = specifiers.base
            && self.unit.types.same(self.typed(model).ty, ty)
        {
            self.inspection.models.insert(id, *self.typed(model));
        } else if ty.has(Qualifiers::CONST)
            && let Some([Entry { value: EntryValue::Bytes(text, 1), offset: 0 }]) = initializer.map(|it| it.entries)
        {
            self.inspection.strings.insert(id, text);
        }
    }

    pub(crate) fn check_function(&mut self, id: GlobalId, function: &Function<'a>, result: Type) {
        if !self.is_inspected() {
            return;
        }
        // A naked function reaches its parameters from assembly.
        if !self.unit[id].attributes.has(Attribute::NAKED) {
            self.check_unused_locals(function);
        }
        self.check_flow(id, function, result);
    }
}
