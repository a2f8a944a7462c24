//! Reports a name that means nothing, with the nearest one that does or the header that declares it.

use super::{Entity, Namespace, headers};
use crate::Sema;
use crate::syntax::Name;
use sancc_source::{Symbol, Warning};

impl Sema<'_, '_> {
    /// The candidate that is closest to `wrong`, if any is close enough.
    fn nearest(&mut self, wrong: Symbol, candidates: impl FnOnce(&Self) -> Vec<Symbol>) -> Option<String> {
        const MOST_SUGGESTIONS: u32 = 50;
        let wrong = self.name(wrong);
        self.scopes.suggestions_made += 1;
        if self.scopes.suggestions_made > MOST_SUGGESTIONS || wrong.len() > 100 {
            return None;
        }
        let reach = wrong.len() / 3;
        let names = candidates(self).into_iter().map(|name| self.name(name));
        let near = names.filter(|name| name.len().abs_diff(wrong.len()) <= reach && !name.is_empty());
        let distance =
            |name: &str| if name.eq_ignore_ascii_case(&wrong) { 0 } else { strsim::osa_distance(name, &wrong) };
        let (distance, name) = near.map(|name| (distance(&name), name)).min()?;
        (distance <= reach).then(|| name.into_owned())
    }

    fn fix_name(&mut self, name: Name, replacement: &str) {
        self.context.fix(&[(self.context.name_span(name.symbol, name.location), replacement)]);
    }

    /// Reports an error about `name`, and offers the nearest of the candidates in its place.
    #[cold]
    pub(crate) fn report_misspelt(
        &mut self,
        name: Name,
        message: String,
        candidates: impl FnOnce(&Self) -> Vec<Symbol>,
    ) {
        let (nearest, errors) = (self.nearest(name.symbol, candidates), self.context.diagnostics.error_count());
        let question = nearest.as_ref().map_or_else(String::new, |nearest| format!("; did you mean '{nearest}'?"));
        self.error(name.location, message + &question);
        if self.context.diagnostics.error_count() > errors {
            self.underline_name(name);
            nearest.inspect(|nearest| self.fix_name(name, nearest));
        }
    }

    /// Says whether the name is one of the standard library's.
    fn note_header(&mut self, name: Name) -> bool {
        let spelling = self.name(name.symbol);
        let Some(header) = headers::header_of(&spelling) else { return false };
        self.context.note(name.location, format!("'{spelling}' is in <{header}>; add '#include <{header}>'"));
        true
    }

    fn visible_names(&self, functions_fit: bool, fits: impl Fn(Entity) -> bool) -> Vec<Symbol> {
        let declared = self.scopes.visible(Namespace::Ordinary).filter(|entry| fits(entry.1)).map(|entry| entry.0);
        declared.chain(if functions_fit { self.scopes.passed_over.clone() } else { Vec::new() }).collect()
    }

    /// Reports a name that means nothing, unless that is the result of an earlier error.
    pub(crate) fn report_undeclared(&mut self, symbol: Symbol, location: sancc_source::Location, wants_type: bool) {
        if self.scopes.doubtful.get(symbol) {
            return;
        }
        let (name, spelling) = (Name { symbol, location }, self.name(symbol));
        let what = if wants_type { "unknown type name" } else { "use of undeclared identifier" };
        self.report_misspelt(name, format!("{what} '{spelling}'"), |sema| match headers::header_of(&spelling) {
            Some(_) => Vec::new(),
            None => sema.visible_names(!wants_type, |entity| matches!(entity, Entity::Type(_)) == wants_type),
        });
        self.note_header(name);
    }

    /// For a call that declares its function.
    #[cold]
    pub(crate) fn report_undeclared_function(&mut self, warning: Warning, name: Name) {
        if !self.context.warns(warning, name.location) {
            return;
        }
        let message = "call to undeclared function '{}'; C99 and later do not support implicit function declarations";
        self.warn_of_name(warning, name, message);
        let functions = |sema: &Self| {
            sema.visible_names(true, |entity| {
                matches!(entity, Entity::Global(id) if !sema.unit[id].is_implicit && sema.unit.types.function(sema.unit[id].ty).is_some())
            })
        };
        if !self.note_header(name)
            && let Some(nearest) = self.nearest(name.symbol, functions)
        {
            self.context.note(name.location, format!("did you mean '{nearest}'?"));
            self.fix_name(name, &nearest);
        }
    }
}
