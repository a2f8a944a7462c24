//! One module of an LTO object, and its summary, to and from their stored form.

use crate::summary::{Summary, SymbolSummary};
use sancc_ir::{Data, Function, Module, SourcePath, SymbolId, verify_body, verify_module, verify_outline};
use sancc_options::{LtoMode, OptimizationLevel};
use sancc_store::{Identity, StoredFunction, StoredModule, wire};
use sancc_support::{Error, Result, error};
use std::sync::OnceLock;

pub(crate) struct Header {
    pub mode: LtoMode,
    pub level: OptimizationLevel,
    pub summary: Summary,
}

/// The module itself stays encoded until a back end needs it.
pub struct Unit {
    /// How messages name it.
    pub name: String,
    pub(crate) identity: Identity,
    pub(crate) header: Header,
    stored: StoredModule,
    /// Whether the whole module has passed the verifier.
    is_verified: OnceLock<()>,
    outline: OnceLock<Result<Module>>,
}

impl Unit {
    pub(crate) fn encode(Header { mode, level, summary }: &Header, module: &Module) -> Result<(Identity, Vec<u8>)> {
        let header = wire::Header { mode: (*mode).into(), level: (*level).into(), summary: store_summary(summary) };
        Ok(sancc_store::write_unit(&header, &StoredModule::new(module)?))
    }

    /// Takes one unit off the front of `bytes`.
    pub(crate) fn decode(name: &str, bytes: &mut &[u8]) -> Result<Self> {
        let sancc_store::Unit { identity, header, module } = sancc_store::read_unit(bytes)?;
        let summary = load_summary(header.summary)?;
        if !summary.is_sound() {
            return Err("its summary is malformed".into());
        }
        Ok(Self {
            name: name.into(),
            identity,
            header: Header { mode: header.mode.into(), level: header.level.into(), summary },
            stored: module,
            is_verified: OnceLock::new(),
            outline: OnceLock::new(),
        })
    }

    /// The names that other objects can refer to.
    pub fn defined_names(&self) -> impl Iterator<Item = &str> {
        let symbols = self.header.summary.symbols.as_slice().iter();
        symbols.filter(|symbol| symbol.is_defined && !symbol.linkage.is_local()).map(|symbol| &*symbol.name)
    }

    /// Only then can code move between the two, as a module is instrumented in one way.
    pub(crate) fn awaits_the_same_as(&self, other: &Self) -> bool {
        self.header.summary.awaited_instrumentation == other.header.summary.awaited_instrumentation
    }

    pub fn is_thin(&self) -> bool {
        self.header.mode == LtoMode::Thin
    }

    pub(crate) fn module(&self) -> Result<Module> {
        let module = self.stored.load().map_err(|problem| self.unreadable(problem))?;
        verify_module(&module).map_err(|problem| self.unreadable(problem))?;
        self.is_verified.get_or_init(|| ());
        Ok(module)
    }

    /// The module as its importers need it, with no bodies and no data. It is decoded once for them all.
    pub(crate) fn outline(&self) -> Result<&Module> {
        let load = || {
            let mut module = self.stored.load_outline()?;
            for id in module.symbols.keys() {
                if let Some(data) = module.symbols[id].variable_mut().and_then(|variable| variable.data.as_mut()) {
                    *data = Data::zeros(data.size());
                }
            }
            if self.is_verified.get().is_none() {
                verify_outline(&module)?;
            }
            Ok(module)
        };
        self.outline.get_or_init(load).as_ref().map_err(|problem| self.unreadable(problem.clone()))
    }

    /// Decodes just the bodies of these symbols, which are sorted.
    pub(crate) fn functions(&self, symbols: &[SymbolId]) -> Result<Vec<Function>> {
        let outline = self.outline()?;
        let is_wanted = |stored: &&StoredFunction| {
            stored.symbol().is_some_and(|symbol| symbols.binary_search(&SymbolId(symbol)).is_ok())
        };
        let load = |stored: &StoredFunction| {
            let function = stored.load()?;
            if self.is_verified.get().is_none() {
                verify_body(&function, outline)?;
            }
            Ok(function)
        };
        let functions: Result<_> = self.stored.functions.iter().filter(is_wanted).map(load).collect();
        functions.map_err(|problem| self.unreadable(problem))
    }

    fn unreadable(&self, problem: Error) -> Error {
        error!("cannot read '{}': {}", self.name, problem.message())
    }
}

pub(crate) fn store_symbols(symbols: &[SymbolId]) -> Vec<u32> {
    symbols.iter().map(|symbol| symbol.0).collect()
}

pub(crate) fn load_symbols(numbers: Vec<u32>) -> Vec<SymbolId> {
    numbers.into_iter().map(SymbolId).collect()
}

fn store_summary(summary: &Summary) -> wire::Summary<'_> {
    let Summary {
        source_name,
        instrumented_by,
        symbols,
        awaited_instrumentation,
        assembly_words,
        parameter_uses,
        hot_calls,
    } = summary;
    wire::Summary {
        source_name: wire::Bytes::new(source_name),
        instrumented_by: instrumented_by.iter().map(String::as_str).collect(),
        symbols: symbols.as_slice().iter().map(store_symbol_summary).collect(),
        awaited_instrumentation,
        assembly_words: assembly_words.iter().map(String::as_str).collect(),
        parameter_uses: parameter_uses.iter().map(|(id, uses)| (id.0, uses.iter().map(Into::into).collect())).collect(),
        hot_calls: hot_calls.iter().map(|(caller, callee)| (caller.0, callee.0)).collect(),
    }
}

fn load_summary(summary: wire::Summary) -> Result<Summary> {
    let wire::Summary {
        source_name,
        instrumented_by,
        symbols,
        awaited_instrumentation,
        assembly_words,
        parameter_uses,
        hot_calls,
    } = summary;
    Ok(Summary {
        source_name: SourcePath(source_name.to_vec()),
        instrumented_by: instrumented_by.into_iter().map(String::from).collect(),
        symbols: symbols.into_iter().map(load_symbol_summary).collect::<Result<_, _>>()?,
        awaited_instrumentation: awaited_instrumentation.into(),
        assembly_words: assembly_words.into_iter().map(String::from).collect(),
        parameter_uses: parameter_uses
            .into_iter()
            .map(|(id, uses)| (SymbolId(id), uses.into_iter().map(Into::into).collect()))
            .collect(),
        hot_calls: hot_calls.into_iter().map(|(caller, callee)| (SymbolId(caller), SymbolId(callee))).collect(),
    })
}

fn store_symbol_summary(symbol: &SymbolSummary) -> wire::SymbolSummary<'_> {
    let &SymbolSummary {
        ref name,
        linkage,
        is_defined,
        is_root,
        is_pinned,
        inlinable_size,
        effects,
        ref calls,
        ref references,
    } = symbol;
    let (linkage, effects) = (linkage.into(), effects.into());
    let (calls, references) = (store_symbols(calls), store_symbols(references));
    wire::SymbolSummary { name, linkage, is_defined, is_root, is_pinned, inlinable_size, effects, calls, references }
}

fn load_symbol_summary(symbol: wire::SymbolSummary) -> Result<SymbolSummary> {
    let wire::SymbolSummary {
        name,
        linkage,
        is_defined,
        is_root,
        is_pinned,
        inlinable_size,
        effects,
        calls,
        references,
    } = symbol;
    let (name, linkage, effects) = (name.into(), linkage.into(), effects.try_into()?);
    let (calls, references) = (load_symbols(calls), load_symbols(references));
    Ok(SymbolSummary { name, linkage, is_defined, is_root, is_pinned, inlinable_size, effects, calls, references })
}
