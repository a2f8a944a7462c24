//! Runs a stage on a function, or finds what it gave before.
//!
//! The key covers the function and what it mentions. Which callees' bodies matter is known only from running the passes,
//! so the entry lists those that they asked for, each with a hash, and holds only if all are still the same.

use crate::facts::{Digest, Facts, View};
use crate::flat::{Flat, Reader, Writer};
use crate::key::{Outline, Sight};
use crate::mentions::{Gathered, Mentions};
use crate::scopes::Scopes;
use crate::{FunctionCache, Tally};
use sancc_codegen::{CodeMemo, CodeStage, Options};
use sancc_ir::{Attribute, EntityVec, Function, Module, SymbolId};
use sancc_mc::FunctionCode;
use sancc_passes::{Callees, Memo, Outcome, PassStage};
use sancc_support::{Result, timing};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use xxhash_rust::xxh3::xxh3_128;

thread_local! {
    /// Room for the bytes of one function, which saves mapping new memory for each.
    static ROOM: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

struct Stage<'m> {
    cache: &'m FunctionCache,
    module: &'m Module,
    verb: &'static str,
    /// A hash of all that the stage's functions have in common.
    common: u128,
    facts: Facts<'m>,
    scopes: Scopes<'m>,
    /// What became of each function, for its callers. It stays empty for one that has no portable form.
    results: EntityVec<SymbolId, OnceLock<Outline>>,
    functions: AtomicUsize,
    missed: Mutex<Vec<String>>,
}

/// A function that is about to go through a stage.
struct Request<'s> {
    key: u128,
    symbol: SymbolId,
    outline: Outline,
    callees: Option<&'s Callees>,
}

/// Each callee that was asked for: its position among the symbols seen by then, and a hash of what it added.
type Trace = Vec<(u32, u128)>;

impl<'m> Stage<'m> {
    fn new(cache: &'m FunctionCache, module: &'m Module, verb: &'static str, view: View, work: &str) -> Self {
        let Module {
            settings,
            instrumented_by,
            awaited_instrumentation,
            // Each key has its part of these.
            functions: _,
            symbols,
            debug,
            // Only module passes and the object's writer read these.
            source_name: _,
            constructors: _,
            destructors: _,
            assembly: _,
            assembly_places: _,
            foreign_reaches: _,
        } = module;
        let (configuration, level) = (cache.configuration, debug.level);
        let common = format!(
            "{configuration} {verb} {work} {settings:?} {level:?} {instrumented_by:?} {awaited_instrumentation}"
        );
        Self {
            cache,
            module,
            verb,
            common: xxh3_128(common.as_bytes()),
            facts: Facts::new(module, view),
            scopes: Scopes::new(debug),
            results: symbols.keys().map(|_| OnceLock::new()).collect(),
            functions: AtomicUsize::new(0),
            missed: Mutex::default(),
        }
    }

    /// Calls `work` with the item's bytes and their outline, unless it has no portable form.
    fn flatten<R>(&self, item: &impl Flat, work: impl FnOnce(&[u8], Outline) -> R) -> Option<R> {
        let mut writer = Writer::new(ROOM.take(), self.module, &self.scopes);
        item.put(&mut writer);
        let (length, digest) = (writer.bytes().len(), xxh3_128(writer.bytes()));
        let (room, mentions) = writer.finish();
        let result = mentions.map(|mentions| work(&room[..length], Outline { digest, mentions }));
        ROOM.set(room);
        result
    }

    /// Also gives what has been seen so far. `add_more` may add to the key.
    fn request<'s>(
        &'s self,
        function: &Function,
        callees: Option<&'s Callees>,
        add_more: impl FnOnce(&Mentions, &mut Digest),
    ) -> Option<(Request<'s>, Sight<'s>)> {
        self.functions.fetch_add(1, Ordering::Relaxed);
        let (symbol, outline) = (function.symbol, self.flatten(function, |_, outline| outline)?);
        let (mut sight, mut key) = (Sight::new(&self.facts, &self.scopes, callees, symbol), Digest::default());
        key.add((self.common, sight.add(&outline)?));
        add_more(&outline.mentions, &mut key);
        Some((Request { key: key.finish_wide(), symbol, outline, callees }, sight))
    }

    /// What was seen of the function alone.
    fn first_sight<'s>(&'s self, request: &Request<'s>) -> Option<Sight<'s>> {
        let mut sight = Sight::new(&self.facts, &self.scopes, request.callees, request.symbol);
        sight.add(&request.outline).map(|_| sight)
    }

    /// `discard` is called once a result is certain, so that the result can have the input's memory.
    fn find<T: Flat>(&self, request: &Request, sight: Sight, discard: impl FnOnce()) -> Option<(T, Attribute)> {
        let (mut room, mut sight) = (ROOM.take(), Some(sight));
        let mut seen = None;
        let entry = self.cache.packs.find(request.key, &mut room, |entry| {
            let trace: Trace = Reader::new(entry, self.module, &self.scopes).take();
            let Some(mut sight) = sight.take().or_else(|| self.first_sight(request)) else { return false };
            let holds = trace.into_iter().all(|(position, digest)| {
                let callee = sight.seen.symbols.items[position as usize];
                self.results[callee].get().and_then(|outline| sight.add(outline)) == Some(digest)
            });
            seen = holds.then_some(sight.seen);
            holds
        });
        let found = entry.zip(seen).map(|(entry, Gathered { symbols, trees, lines, places })| {
            let mut reader = Reader::new(entry, self.module, &self.scopes);
            let (_, proved, digest): (Trace, _, _) = (reader.take(), reader.take(), reader.take());
            let positions: [Vec<u32>; 4] = reader.take();
            reader.mentions = Mentions {
                symbols: symbols.at(&positions[0]),
                trees: trees.at(&positions[1]),
                lines: lines.at(&positions[2]),
                places: places.at(&positions[3]),
            };
            discard();
            let result = reader.take();
            if request.callees.is_some() {
                _ = self.results[request.symbol].set(Outline { digest, mentions: reader.mentions });
            }
            (result, proved)
        });
        ROOM.set(room);
        found
    }

    /// Notes that a function has gone through the stage. Without a request there can be no entry.
    fn keep(&self, symbol: SymbolId, request: Option<Request>, result: &impl Flat, outcome: &Outcome) {
        self.flatten(result, |bytes, outline| {
            // Its messages have lines and names in them, so it must be compiled each time.
            if let Some(request) = request.filter(|_| outcome.log.is_empty())
                && let Some(head) = self.head(&request, &outline, outcome)
            {
                self.cache.packs.add(request.key, [&head[..], bytes].concat());
            }
            _ = self.results[symbol].set(outline);
        });
    }

    /// What comes before the result in its entry. Fails if the result mentions something that the key does not cover.
    fn head(&self, request: &Request, result: &Outline, outcome: &Outcome) -> Option<Vec<u8>> {
        let (mut sight, mut trace) = (self.first_sight(request)?, Trace::new());
        let mut asked = rustc_hash::FxHashSet::default();
        for callee in outcome.consulted.iter().filter(|&&callee| asked.insert(callee)) {
            trace.push((sight.seen.symbols.position(callee)?, sight.add(self.results[*callee].get()?)?));
        }
        let (seen, Mentions { symbols, trees, lines, places }) = (sight.seen, &result.mentions);
        let positions = [
            seen.symbols.positions(symbols)?,
            seen.trees.positions(trees)?,
            seen.lines.positions(lines)?,
            seen.places.positions(places)?,
        ];
        let mut writer = Writer::new(Vec::new(), self.module, &self.scopes);
        ((trace, outcome.proved), (result.digest, positions)).put(&mut writer);
        Some(writer.bytes().to_vec())
    }

    /// Counts a miss, and gives the function's name.
    fn miss(&self, symbol: SymbolId) -> &str {
        let name = &self.module.symbols[symbol].name;
        self.missed.lock().unwrap_or_else(PoisonError::into_inner).push(name.clone());
        name
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        let mut missed = std::mem::take(self.missed.get_mut().unwrap_or_else(PoisonError::into_inner));
        missed.sort_unstable();
        let tally = Tally { verb: self.verb, functions: *self.functions.get_mut(), missed };
        self.cache.tallies.lock().unwrap_or_else(PoisonError::into_inner).push(tally);
    }
}

impl Memo for FunctionCache {
    fn stage<'m>(&'m self, passes: &str, is_bottom_up: bool, module: &'m Module) -> Box<dyn PassStage + 'm> {
        Box::new(Stage::new(self, module, if is_bottom_up { "simplified" } else { "optimized" }, View::Passes, passes))
    }
}

impl PassStage for Stage<'_> {
    fn run(
        &self,
        function: &mut Function,
        callees: Option<&Callees>,
        passes: &dyn Fn(&mut Function) -> Outcome,
    ) -> Outcome {
        let (symbol, name) = (function.symbol, &self.module.symbols[function.symbol].name);
        let (request, sight) = timing::step("cache: hash", name, || self.request(function, callees, |_, _| ())).unzip();
        let fetch = || self.find(request.as_ref()?, sight?, || *function = Function::default());
        if let Some((result, proved)) = timing::step("cache: fetch", name, fetch) {
            *function = result;
            return Outcome { proved, ..Outcome::default() };
        }
        let outcome = passes(function);
        timing::step("cache: keep", self.miss(symbol), || self.keep(symbol, request, function, &outcome));
        outcome
    }
}

impl CodeMemo for FunctionCache {
    fn stage<'m>(&'m self, module: &'m Module, options: &Options) -> Box<dyn CodeStage + 'm> {
        let Options { optimize, codegen: _ } = options;
        Box::new(Stage::new(self, module, "encoded", View::BackEnd, &optimize.to_string()))
    }
}

impl CodeStage for Stage<'_> {
    fn run(&self, mut function: Function, compile: &dyn Fn(Function) -> Result<FunctionCode>) -> Result<FunctionCode> {
        let (symbol, name) = (function.symbol, &self.module.symbols[function.symbol].name);
        // The text of an assembly statement may get names, and a number that is made from the function's.
        let add_spellings = |mentions: &Mentions, key: &mut Digest| {
            let statements = function.assemblies.as_slice();
            if !statements.is_empty() {
                mentions.symbols.iter().for_each(|&id| key.add(&self.module.symbols[id].name));
                key.add(statements.iter().any(|statement| statement.template.contains(":uid")).then_some(symbol));
            }
        };
        let (request, sight) =
            timing::step("cache: hash", name, || self.request(&function, None, add_spellings)).unzip();
        let fetch = || self.find(request.as_ref()?, sight?, || function = Function::default());
        if let Some((code, _)) = timing::step("cache: fetch", name, fetch) {
            return Ok(code);
        }
        let code = compile(function)?;
        timing::step("cache: keep", self.miss(symbol), || self.keep(symbol, request, &code, &Outcome::default()));
        Ok(code)
    }
}
