//! What a stage may read of a symbol, as a hash. Each struct is taken apart in full, so a new field must be placed here.

use sancc_ir::{Address, Data, EntityVec, FunctionSymbol, Module, Piece, Symbol, SymbolId, SymbolKind, Variable};
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_128;

/// Gathers small parts, and hashes them at once.
pub struct Digest(Vec<u8>);

impl Default for Digest {
    fn default() -> Self {
        Self(Vec::with_capacity(512))
    }
}

impl Digest {
    #[inline]
    pub fn add(&mut self, part: impl Hash) {
        part.hash(self);
    }

    pub fn finish_wide(&self) -> u128 {
        xxh3_128(&self.0)
    }
}

impl Hasher for Digest {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.finish_wide() as u64
    }
}

/// Who reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// They know each variable's size, and what a constant holds.
    Passes,
    /// It knows only whether a variable is large. So the lines in a sanitizer's data are nothing to it.
    BackEnd,
}

pub struct Facts<'m> {
    module: &'m Module,
    view: View,
    known: EntityVec<SymbolId, OnceLock<SymbolFacts>>,
}

pub struct SymbolFacts {
    pub digest: u128,
    /// The symbols that a stage can get to from this one. The digest has only their places.
    pub leads_to: Vec<SymbolId>,
}

impl<'m> Facts<'m> {
    pub fn new(module: &'m Module, view: View) -> Self {
        Self { module, view, known: module.symbols.keys().map(|_| OnceLock::new()).collect() }
    }

    #[inline]
    pub fn of(&self, id: SymbolId) -> &SymbolFacts {
        self.known[id].get_or_init(|| {
            let (mut digest, mut leads_to) = (Digest::default(), Vec::new());
            self.add_symbol(id, self.view, &mut digest, &mut leads_to);
            SymbolFacts { digest: digest.finish_wide(), leads_to }
        })
    }

    fn add_symbol(&self, id: SymbolId, view: View, digest: &mut Digest, leads_to: &mut Vec<SymbolId>) {
        let symbol = &self.module.symbols[id];
        let Symbol { name, kind, linkage, visibility, is_dso_local, is_used, is_retained, alignment, section, comdat } =
            symbol;
        // The names of literals and of local statics have numbers in them. Only inline assembly spells them out.
        let is_nameless = linkage.is_local() && matches!(kind, SymbolKind::Variable(_) | SymbolKind::OffsetAlias(..));
        digest.add((if is_nameless { "" } else { name }, linkage, *visibility as u8, is_dso_local, is_used));
        digest.add((is_retained, alignment, section, comdat.map(|group| group.deduplicate)));
        digest.add(std::mem::discriminant(kind));
        match kind {
            SymbolKind::Function(FunctionSymbol { signature, attributes, is_defined }) => {
                digest.add((signature, attributes, is_defined));
            }
            SymbolKind::Variable(variable) => self.add_variable(variable, view, digest, leads_to),
            SymbolKind::Alias(target) | SymbolKind::Indirect(target) => leads_to.push(*target),
            // To passes it is an unknown object, and the back end asks only how far away it is.
            SymbolKind::OffsetAlias(target, _) => self.add_symbol(*target, View::BackEnd, digest, leads_to),
        }
    }

    fn add_variable(&self, variable: &Variable, view: View, digest: &mut Digest, leads_to: &mut Vec<SymbolId>) {
        let Variable {
            data,
            declared_size,
            is_constant,
            is_mergeable,
            thread_local,
            no_sanitize,
            associated,
            relocation,
            debug: _,
        } = variable;
        let size = variable.size();
        digest.add((data.is_some(), is_constant, is_mergeable, thread_local, no_sanitize, associated.is_some()));
        digest.add(relocation.as_ref().map(|relocation| format!("{relocation:?}")));
        digest.add((size == 0, self.module.settings.layout.is_large(size)));
        if view == View::Passes {
            digest.add((size, declared_size));
            if let (Some(data), true) = (data, is_constant) {
                add_data(data, digest);
                leads_to.extend(data.addresses().map(Address::symbol));
            }
        }
    }
}

fn add_data(data: &Data, digest: &mut Digest) {
    let label = |address: &Address| match address {
        Address::Symbol(_) => None,
        Address::Label(_, label) => Some(*label),
    };
    for piece in data.pieces() {
        digest.add(std::mem::discriminant(piece));
        match piece {
            Piece::Bytes(bytes) => digest.add(bytes),
            Piece::Zeros(count) => digest.add(count),
            Piece::Address { target, addend } => digest.add((label(target), addend)),
            Piece::Difference { plus, minus, addend, size } => digest.add((label(plus), label(minus), addend, size)),
        }
    }
}
