//! What each name means where we are: dense tables by symbol, with an undo log for leaving scopes.

mod headers;
mod unknown;

use crate::*;
use sancc_source::SparseSymbolTable;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Entity {
    #[default]
    None,
    Local(LocalId),
    Global(GlobalId),
    /// A typedef name or a tag.
    Type(Type),
    /// The enumeration, the index in it, and the constant's type.
    Enumerator(u32, u32, Type),
    /// Its declaration had an error, or it was reported as undeclared.
    Invalid,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Binding {
    pub entity: Entity,
    pub depth: u32,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub(crate) enum Namespace {
    Ordinary,
    Tag,
}

type Bindings = Vec<(Namespace, Symbol, Binding)>;

#[derive(Default)]
pub(crate) struct Scopes {
    tables: [SparseSymbolTable<Binding>; 2],
    undo: Bindings,
    marks: Vec<usize>,
    /// Names in text that was skipped after a syntax error, which may have declared them.
    pub doubtful: SymbolTable<bool>,
    /// The attributes of the declarations being checked. What is deprecated may use what is deprecated.
    pub enclosing_attributes: Attribute,
    /// The release that `if (__builtin_available(...))` has made sure of.
    pub checked_system: Option<sancc_options::MacosVersion>,
    /// The functions whose prototypes were passed over, which a misspelling may be meant for.
    pub passed_over: Vec<Symbol>,
    pub suggestions_made: u32,
}

impl Scopes {
    pub fn new(names: &sancc_source::Names) -> Self {
        Self { tables: [(); 2].map(|()| SparseSymbolTable::for_half_of(names)), ..Self::default() }
    }

    #[inline]
    pub fn depth(&self) -> u32 {
        self.marks.len() as u32
    }

    #[inline]
    pub fn find(&self, namespace: Namespace, name: Symbol) -> Binding {
        self.tables[namespace as usize].get(name)
    }

    #[inline]
    pub fn find_here(&self, namespace: Namespace, name: Symbol) -> Option<Binding> {
        Some(self.find(namespace, name)).filter(|binding| {
            !matches!(binding.entity, Entity::None | Entity::Invalid) && binding.depth == self.depth()
        })
    }

    #[inline]
    pub fn bind(&mut self, namespace: Namespace, name: Symbol, entity: Entity, location: Location) {
        if name.is_empty() {
            return;
        }
        let depth = self.depth();
        let old = self.tables[namespace as usize].set(name, Binding { entity, depth, location });
        if depth > 0 {
            self.undo.push((namespace, name, old));
        }
    }

    pub fn enter(&mut self) {
        self.marks.push(self.undo.len());
    }

    pub fn leave(&mut self) {
        let mark = self.marks.pop().unwrap_or(0);
        for (namespace, name, old) in self.undo.drain(mark..).rev() {
            self.tables[namespace as usize].set(name, old);
        }
    }

    /// The names that mean something here.
    pub fn visible(&self, namespace: Namespace) -> impl Iterator<Item = (Symbol, Entity)> {
        let all = self.tables[namespace as usize].iter().map(|(name, binding)| (name, binding.entity));
        all.filter(|entry| !matches!(entry.1, Entity::None | Entity::Invalid))
    }

    /// What the innermost scope declares, so that it can be entered again.
    pub fn innermost(&self) -> Bindings {
        let own = &self.undo[self.marks.last().copied().unwrap_or(0)..];
        own.iter().map(|&(namespace, name, _)| (namespace, name, self.find(namespace, name))).collect()
    }
}

impl Sema<'_, '_> {
    /// Reports a clash with an earlier declaration. `message` has `{}` for the name.
    pub(crate) fn report_clash(&mut self, message: &str, name: syntax::Name, earlier: Location) {
        self.context.error(name.location, message.replacen("{}", &self.name(name.symbol), 1));
        self.underline_name(name);
        self.note_earlier(name, earlier);
    }

    /// Points the last message at another declaration of `name`.
    pub(crate) fn note_earlier(&mut self, name: syntax::Name, location: Location) {
        if location != Location::NONE {
            self.context.note(location, "previous declaration is here");
            self.underline_name(syntax::Name { location, ..name });
        }
    }

    /// Checks the body or the initializer of a declaration that has these attributes.
    #[inline]
    pub(crate) fn within_declaration<T>(&mut self, attributes: Attribute, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.enclosing_attributes;
        self.scopes.enclosing_attributes |= attributes;
        let result = check(self);
        self.scopes.enclosing_attributes = outer;
        result
    }

    pub(crate) fn bind(&mut self, name: syntax::Name, entity: Entity) {
        self.scopes.bind(Namespace::Ordinary, name.symbol, entity, name.location);
    }

    /// Binds an ordinary name that may not be declared twice in one scope.
    pub(crate) fn bind_unique(&mut self, name: syntax::Name, entity: Entity) {
        if let Some(earlier) = self.scopes.find_here(Namespace::Ordinary, name.symbol) {
            self.report_clash("redefinition of '{}'", name, earlier.location);
        }
        self.bind(name, entity);
    }
}
