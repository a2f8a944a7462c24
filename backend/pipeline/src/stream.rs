//! Takes unoptimized functions to machine code while lowering goes on, so that a large file's IR never exists at once.
//!
//! A function that no pass would change leaves the module as soon as it is lowered, and a stand-in that mentions the same
//! symbols takes its place. Lowering still adds symbols meanwhile, so the back end reads outlines of them as they will be.
//! In the end each outline is held against its symbol, which makes the object the same as it would be without this.

use rustc_hash::FxHashMap;
use sancc_codegen::{BackEnd, CodeMemo, CodeStage, Form, Options};
use sancc_ir::{
    Access, Attribute, Builder, Data, Entity, Flags, Function, Module, Scope, Signature, SourcePath, Symbol, SymbolId,
    SymbolKind, Type, Variable,
};
use sancc_mc::FunctionCode;
use sancc_options::{Architecture, CodeGenOptions, LtoMode};
use sancc_support::Result;
use sancc_support::fault::Suspect;
use sancc_support::parallel::Helpers;
use std::sync::{Arc, Mutex, PoisonError};

/// In values. A batch's IR is still in the cache when it is encoded, and a file with no more than one is left alone.
const BATCH_SIZE: usize = 6000;

/// Lowering cannot keep more of them busy.
const MOST_HELPERS: usize = 3;

/// These ask for work on a function before it is encoded.
const UNFINISHED: Attribute = Attribute::ALWAYS_INLINE
    .union(Attribute::FLATTEN)
    .union(Attribute::HOOK_AT_ENTRY)
    .union(Attribute::HOOK_AT_EXIT)
    .union(Attribute::BARE_HOOK_AT_ENTRY);

/// What a module has gained since the last batch.
struct News {
    symbols: Vec<Symbol>,
    files: Vec<SourcePath>,
    scopes: Vec<Scope>,
}

struct Batch {
    /// All that there has been, in order.
    news: Vec<Arc<News>>,
    functions: Vec<Function>,
}

struct Encoded {
    /// What the function mentioned, its own symbol first.
    symbols: Vec<SymbolId>,
    code: Result<FunctionCode>,
}

/// One thread's share of the work.
struct Encoder {
    outline: Module,
    news_read: usize,
    options: Arc<CodeGenOptions>,
    encoded: Vec<Encoded>,
}

pub struct Stream<'o> {
    options: &'o CodeGenOptions,
    news: Vec<Arc<News>>,
    /// How many symbols, files and scopes the news have told of.
    told: [usize; 3],
    /// The module's functions before this one have been considered, and those after it have so many values.
    first_waiting: usize,
    waiting_size: usize,
    helpers: Option<Helpers<Encoder, Batch>>,
}

/// The code of the functions that stand-ins have replaced.
#[derive(Default)]
pub struct Streamed(FxHashMap<SymbolId, Mutex<Option<Result<FunctionCode>>>>);

impl<'o> Stream<'o> {
    /// Gives nothing unless the options ask only for an unoptimized object.
    pub fn new(options: &'o CodeGenOptions) -> Option<Self> {
        let machine = options.target.machine;
        let is_plain = !options.optimization.optimizes()
            && options.lto == LtoMode::None
            && options.sanitizers.enabled.is_empty()
            && options.sanitizers.coverage.is_empty()
            && !options.gcov.is_enabled()
            && !options.profile.counts_regions
            && options.passes.are_usual()
            && machine.record().architecture == Architecture::X86_64
            && !machine.is_darwin();
        is_plain.then(|| Self {
            options,
            news: Vec::new(),
            told: [0; 3],
            first_waiting: 0,
            waiting_size: 0,
            helpers: None,
        })
    }

    /// To be called whenever the module has gained a function. `is_promised` says which symbols will get a definition.
    pub fn take_functions(&mut self, module: &mut Module, is_promised: &dyn Fn(SymbolId) -> bool) {
        self.waiting_size += module.functions.last().map_or(0, |function| function.values.len());
        if self.waiting_size < BATCH_SIZE {
            return;
        }
        let symbols = &module.symbols;
        let is_ready = |function: &&mut Function| {
            let own = symbols.attributes(function.symbol);
            own.has(Attribute::OPTIMIZE_NONE)
                && !own.has(UNFINISHED)
                && function.assemblies.is_empty()
                && !function.symbols_made().any(|id| symbols.attributes(id).has(Attribute::ALWAYS_INLINE))
        };
        let leave_empty = |function: &mut Function| {
            let empty = Function { symbol: function.symbol, ..Function::default() };
            std::mem::replace(function, empty)
        };
        let functions =
            Vec::from_iter(module.functions[self.first_waiting..].iter_mut().filter(is_ready).map(leave_empty));
        (self.first_waiting, self.waiting_size) = (module.functions.len(), 0);
        if functions.is_empty() {
            return;
        }
        self.gather_news(module, is_promised);
        let start = || {
            let options = Arc::new(self.options.clone());
            let encoder = || {
                let outline = Module { settings: module.settings.clone(), ..Module::default() };
                Encoder { outline, news_read: 0, options: options.clone(), encoded: Vec::new() }
            };
            Helpers::start(MOST_HELPERS, encoder, Encoder::encode)
        };
        self.helpers.get_or_insert_with(start).give(Batch { news: self.news.clone(), functions });
    }

    fn gather_news(&mut self, module: &Module, is_promised: &dyn Fn(SymbolId) -> bool) {
        let (table, debug, [symbols, files, scopes]) = (module.symbols.table(), &module.debug, self.told);
        let outline_of = |id: SymbolId| outline(&table[id], is_promised(id));
        self.news.push(Arc::new(News {
            symbols: (symbols..table.len()).map(SymbolId::from_index).map(outline_of).collect(),
            files: debug.files.as_slice()[files..].to_vec(),
            scopes: debug.scopes.as_slice()[scopes..].to_vec(),
        }));
        self.told = [table.len(), debug.files.len(), debug.scopes.len()];
    }

    /// Puts the stand-ins in the module. Gives nothing if some code rests on an outline that has turned out wrong, as an
    /// alias's does, or if a function that is gone must be inlined: the module is then of no use.
    pub fn finish(self, module: &mut Module) -> Option<Streamed> {
        let Some(helpers) = self.helpers else { return Some(Streamed::default()) };
        let encoded = Vec::from_iter(helpers.finish().into_iter().flat_map(|encoder| encoder.encoded));
        let outlines = self.news.iter().flat_map(|news| &news.symbols).zip(module.symbols.iter());
        let is_right = Vec::from_iter(outlines.map(|(outline, (_, symbol))| is_outline_of(outline, symbol)));
        if module.functions.iter().any(|function| module.symbols.attributes(function.symbol).has(Attribute::FLATTEN))
            || !encoded.iter().flat_map(|each| &each.symbols).all(|id| is_right[id.index()])
        {
            return None;
        }
        let mut encoded = FxHashMap::from_iter(encoded.into_iter().map(|each| (each.symbols[0], each)));
        let (mut streamed, signature) = (Streamed::default(), Arc::<Signature>::default());
        for function in &mut module.functions {
            if let Some(Encoded { symbols, code }) = encoded.remove(&function.symbol) {
                *function = stand_in(&symbols, &signature);
                streamed.0.insert(function.symbol, Mutex::new(Some(code)));
            }
        }
        Some(streamed)
    }
}

/// The symbol as it will be once it is defined, without its contents.
fn outline(symbol: &Symbol, is_promised: bool) -> Symbol {
    let is_defined = is_promised || symbol.is_defined();
    let kind = match &symbol.kind {
        SymbolKind::Function(function) => {
            SymbolKind::Function(sancc_ir::FunctionSymbol { is_defined, ..function.clone() })
        }
        SymbolKind::Variable(variable) => SymbolKind::Variable(Variable {
            data: is_defined.then(|| Data::zeros(variable.size())),
            relocation: None,
            ..*variable
        }),
        other => other.clone(),
    };
    Symbol { name: symbol.name.clone(), kind, section: symbol.section.clone(), ..*symbol }
}

fn is_outline_of(outline: &Symbol, symbol: &Symbol) -> bool {
    let Symbol {
        name,
        kind,
        linkage,
        visibility,
        is_dso_local,
        is_used: _,
        is_retained: _,
        alignment,
        section,
        comdat,
    } = outline;
    let is_same_kind = match (kind, &symbol.kind) {
        (SymbolKind::Function(early), SymbolKind::Function(late)) => early.attributes == late.attributes,
        (SymbolKind::Variable(early), SymbolKind::Variable(late)) => {
            (early.size(), early.is_constant, early.thread_local) == (late.size(), late.is_constant, late.thread_local)
        }
        (SymbolKind::Alias(_), SymbolKind::Alias(_)) | (SymbolKind::Indirect(_), SymbolKind::Indirect(_)) => true,
        _ => false,
    };
    is_same_kind
        && outline.is_defined() == symbol.is_defined()
        && (name, section, comdat) == (&symbol.name, &symbol.section, &symbol.comdat)
        && (*linkage, *visibility, *is_dso_local, *alignment)
            == (symbol.linkage, symbol.visibility, symbol.is_dso_local, symbol.alignment)
}

/// A body for the first of the symbols, which keeps the others alive.
fn stand_in(symbols: &[SymbolId], signature: &Arc<Signature>) -> Function {
    let mut function = Function::new(symbols[0], signature.clone());
    let entry = function.entry();
    function.values.reserve(2 * symbols.len());
    let mut builder = Builder { flags: Flags::VOLATILE, ..Builder::new(&mut function, entry) };
    for &symbol in &symbols[1..] {
        let address = builder.values.push(sancc_ir::Instruction::new(sancc_ir::Op::Symbol(symbol), Type::Pointer, &[]));
        builder.load(Type::I8, address, Access::aligned(1));
    }
    builder.unreachable();
    function
}

impl Encoder {
    fn encode(&mut self, batch: Batch) {
        let module = &mut self.outline;
        for news in &batch.news[std::mem::replace(&mut self.news_read, batch.news.len())..] {
            news.symbols.iter().for_each(|symbol| module.symbols.add_unlisted(symbol.clone()));
            news.files.iter().for_each(|file| _ = module.debug.files.push(file.clone()));
            news.scopes.iter().for_each(|scope| _ = module.debug.scopes.push(scope.clone()));
        }
        let (back_end, options): (&BackEnd, _) =
            (&sancc_x86::BACK_END, Options { optimize: false, codegen: &self.options });
        for function in batch.functions {
            let (id, place) = (function.symbol, function.place.clone());
            if let Some(symbol) = module.symbols[id].function_mut() {
                symbol.signature = function.signature.clone();
            }
            let symbols = Vec::from_iter([id].into_iter().chain(function.symbols_used()));
            let _suspect = Suspect(|| format!("code generation for '{}'", module.symbols[id].name));
            let code = (back_end.compile_function)(module, function, &options, Form::Object);
            self.encoded.push(Encoded { symbols, code: code.map_err(|error| error.at(place)) });
        }
    }
}

impl CodeMemo for Streamed {
    fn stage<'m>(&'m self, _: &'m Module, _: &Options) -> Box<dyn CodeStage + 'm> {
        Box::new(self)
    }
}

impl CodeStage for &Streamed {
    fn run(&self, function: Function, compile: &dyn Fn(Function) -> Result<FunctionCode>) -> Result<FunctionCode> {
        let code =
            self.0.get(&function.symbol).and_then(|code| code.lock().unwrap_or_else(PoisonError::into_inner).take());
        code.unwrap_or_else(|| compile(function))
    }
}
