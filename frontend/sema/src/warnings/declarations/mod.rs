//! Warnings about declarations, a file for each family.

mod attributes;
mod builtins;
mod folding;
mod keywords;
mod library;
mod linkage;
mod prototypes;
mod specifiers;
mod tags;
mod unused;

pub(crate) use attributes::Subject;

use crate::scope::{Entity, Namespace};
use crate::syntax::Name;
use crate::{GlobalId, Sema, Type};
use prototypes::Bound;
use rustc_hash::FxHashMap;
use sancc_preprocess::TokenKind;
use sancc_source::{Location, Warning};

#[derive(Default)]
pub(crate) struct State {
    /// The parameters of the current declaration that are written as arrays, each with its name's location.
    pub array_parameters: Vec<(Location, Type)>,
    /// Those of each function's latest declaration, by index.
    bounds: FxHashMap<GlobalId, Vec<(usize, Bound, Location)>>,
    /// The functions whose latest declaration has no prototype, and where that is.
    without_prototype: FxHashMap<GlobalId, Location>,
    /// The tentative definitions that no `extern` declaration came before.
    undeclared_variables: FxHashMap<GlobalId, Location>,
    /// Of the current function.
    unused_typedefs: Vec<Name>,
    pub last_parameter: Option<crate::LocalId>,
    pub is_in_external_inline: bool,
    /// This is an operand of `sizeof` or its kin, which need no definition of what they name.
    pub wants_only_type: bool,
    /// The position of the last external declaration to ask whether it is in a system header, and the answer.
    is_in_system_header: Option<(u32, bool)>,
    /// Where `token_at` last ended.
    last_found: usize,
}

impl Sema<'_, '_> {
    /// Most declarations are, and the checks that look names up pass them over.
    #[inline]
    fn is_system_declaration(&mut self) -> bool {
        if let Some((position, answer)) = self.declaration_warnings.is_in_system_header
            && position == self.position
        {
            return answer;
        }
        let answer = self.context.sources.is_in_system_header(self.tokens[self.position as usize].location);
        self.declaration_warnings.is_in_system_header = Some((self.position, answer));
        answer
    }

    /// Warns at a name and underlines it. `message` has `{}` for the name.
    #[inline]
    pub(crate) fn warn_of_name(&mut self, warning: Warning, name: Name, message: &str) {
        if self.context.warns(warning, name.location) {
            self.warn(warning, name.location, message.replacen("{}", &self.name(name.symbol), 1));
            self.underline_name(name);
        } else {
            // The notes that follow must be dropped.
            self.warn(warning, name.location, "");
        }
    }

    #[cold]
    pub(crate) fn underline_name(&mut self, name: Name) {
        if !name.symbol.is_empty() {
            self.context.underline(self.context.name_span(name.symbol, name.location), "");
        }
    }

    /// The index of a token of the current declaration. One warning is near the last, so the search spreads from there.
    #[cold]
    pub(crate) fn token_at(&mut self, location: Location) -> Option<usize> {
        let first = self.position as usize;
        let middle = self.declaration_warnings.last_found.max(first);
        let distances = 0..(self.tokens.len() - middle).max(middle - first + 1);
        let found = distances
            .flat_map(|distance| [middle + distance, middle.saturating_sub(distance).max(first)])
            .find(|&index| self.tokens.get(index).is_some_and(|token| token.location == location))?;
        self.declaration_warnings.last_found = found;
        Some(found)
    }

    /// Gives the last message the fix of deleting the token with this index, if it is of this kind.
    fn fix_by_removing(&mut self, index: usize, kind: TokenKind) {
        if self.tokens[index].kind == kind {
            let span = self.token_span(index as u32, index as u32);
            self.context.underline(span, "");
            self.context.fix(&[(span, "")]);
        }
    }

    /// Before `name` is bound. `hides` says which kinds of outer declaration count.
    #[inline]
    fn check_hiding(&mut self, name: Name, hides: impl FnOnce(&Self, Entity) -> bool) {
        if !self.context.diagnostics.may_warn(Warning::Shadow) || name.symbol.is_empty() {
            return;
        }
        let outer = self.scopes.find(Namespace::Ordinary, name.symbol);
        if outer.depth < self.scopes.depth() && outer.location != Location::NONE && hides(self, outer.entity) {
            self.warn_of_name(Warning::Shadow, name, "declaration of '{}' shadows an outer one");
            self.note_earlier(name, outer.location);
        }
    }

    pub(crate) fn check_shadowing(&mut self, name: Name) {
        self.check_hiding(name, |sema, outer| match outer {
            Entity::Global(id) => sema.unit.types.function(sema.unit[id].ty).is_none(),
            _ => matches!(outer, Entity::Local(_)),
        });
    }

    pub(crate) fn check_shadowing_by_typedef(&mut self, name: Name) {
        self.check_hiding(name, |_, outer| matches!(outer, Entity::Type(_)));
    }

    pub(crate) fn check_shadowing_by_enumerator(&mut self, name: Name) {
        self.check_hiding(name, |_, outer| {
            matches!(outer, Entity::Local(_) | Entity::Global(_) | Entity::Enumerator(..))
        });
    }
}
