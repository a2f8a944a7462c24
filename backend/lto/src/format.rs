//! The stored forms of a module and of an index: a frame with a version and a checksum, around `postcard` data.
//!
//! The data's layout is that of the Rust types. Adding a variant at the end of an enum, or a flag, keeps it; any
//! other change to a stored type needs a new `VERSION`, and a reader for the old one.
//!
//! Version 1 lacks the last three fields of a `Summary`, the last two of a `Module` and the last of a `Plan`.

use crate::Plan;
use crate::summary::Summary;
use crate::thin_link::IMPORT_LIMIT;
use sancc_ir::{Data, Function, Module};
use sancc_options::{LtoMode, OptimizationLevel};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_128;

const VERSION: u32 = 2;
const UNIT_MAGIC: &[u8; 8] = b"SANCCLTO";
const INDEX_MAGIC: &[u8; 8] = b"SANCCIDX";

pub type Identity = [u8; 16];

fn frame(magic: &[u8; 8], payload: &[u8]) -> Vec<u8> {
    let length = payload.len() as u64;
    [magic, &VERSION.to_le_bytes()[..], &length.to_le_bytes(), &xxh3_128(payload).to_le_bytes(), payload].concat()
}

struct Frame<'b> {
    version: u64,
    checksum: Identity,
    payload: &'b [u8],
}

impl Frame<'_> {
    /// `tail` is the end of the payload. Each field that version 1 lacks there is a list, which a zero makes empty.
    fn completed(&self, tail: &[u8], later_fields: usize) -> Vec<u8> {
        [tail, &vec![0; if self.version == 1 { later_fields } else { 0 }]].concat()
    }
}

/// Takes one frame off the front of `bytes`.
fn unframe<'b>(magic: &[u8; 8], bytes: &mut &'b [u8]) -> Result<Frame<'b>, String> {
    let mut take = |length: usize| bytes.split_off(..length).ok_or("it is truncated");
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    if take(8)? != magic {
        return Err("it is damaged, or was not written by sancc".into());
    }
    let version = number(take(4)?);
    if version > VERSION.into() {
        return Err(format!("it has format version {version}, from a newer sancc; this one reads up to {VERSION}"));
    }
    let length = number(take(8)?) as usize;
    let (stored, payload) = (take(16)?, take(length)?);
    let checksum = xxh3_128(payload).to_le_bytes();
    if stored == checksum {
        Ok(Frame { version, checksum, payload })
    } else {
        Err("it is damaged: its checksum is wrong".into())
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("writing to memory cannot fail")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), String> {
    postcard::take_from_bytes(bytes)
        .map_err(|error| format!("its contents cannot be read ({error}); it may be from a newer sancc"))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub mode: LtoMode,
    pub level: OptimizationLevel,
    pub summary: Summary,
}

/// One module of an LTO object. The module itself stays encoded until a back end needs it.
pub struct Unit {
    /// How messages name it.
    pub name: String,
    pub(crate) identity: Identity,
    pub(crate) header: Header,
    encoded_module: Vec<u8>,
    /// The verifier's, reached when the module is first decoded.
    verdict: OnceLock<Result<(), String>>,
    import_source: OnceLock<Result<Module, String>>,
}

impl Unit {
    pub(crate) fn encode(header: &Header, module: &Module) -> (Identity, Vec<u8>) {
        let payload = [encode(header), encode(module)].concat();
        (xxh3_128(&payload).to_le_bytes(), frame(UNIT_MAGIC, &payload))
    }

    pub(crate) fn decode(name: &str, bytes: &mut &[u8]) -> Result<Self, String> {
        let frame = unframe(UNIT_MAGIC, bytes)?;
        let (header, module): (Header, _) = if frame.version == 1 {
            let ((mode, level, source_name, instrumented_by, symbols), module) = decode(frame.payload)?;
            let summary = Summary { source_name, instrumented_by, symbols, ..Summary::default() };
            (Header { mode, level, summary }, module)
        } else {
            decode(frame.payload)?
        };
        if !header.summary.is_sound() {
            return Err("its summary is malformed".into());
        }
        Ok(Self {
            name: name.into(),
            identity: frame.checksum,
            header,
            encoded_module: frame.completed(module, 2),
            verdict: OnceLock::new(),
            import_source: OnceLock::new(),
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

    /// The module as its importers need it. Many may, so it is decoded once for them all, and kept without its bulk.
    /// Its own back end decodes it apart, so that no whole module waits in memory.
    pub(crate) fn import_source(&self) -> Result<&Module, String> {
        let reduce = |mut module: Module| {
            let summaries = &self.header.summary.symbols;
            let size = |function: &Function| summaries.get(function.symbol)?.inlinable_size;
            module.functions.retain(|function| size(function).is_some_and(|size| size <= IMPORT_LIMIT));
            for id in module.symbols.keys() {
                if let Some(data) = module.symbols[id].variable_mut().and_then(|variable| variable.data.as_mut()) {
                    *data = Data::zeros(data.size());
                }
            }
            module
        };
        self.import_source.get_or_init(|| self.module().map(reduce)).as_ref().map_err(String::clone)
    }

    pub(crate) fn module(&self) -> Result<Module, String> {
        decode(&self.encoded_module)
            .and_then(|(module, _)| {
                self.verdict.get_or_init(|| sancc_ir::verify_module(&module)).clone().map(|()| module)
            })
            .map_err(|problem| format!("cannot read '{}': {problem}", self.name))
    }
}

/// All that a distributed back end needs to know of the thin link.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The path and identity of the back end's own object, and then of each that it imports from.
    /// There are none if its own is native already.
    pub objects: Vec<(Vec<u8>, Identity)>,
    /// Its imports are numbered as in `objects`.
    pub plan: Plan,
}

impl Index {
    /// `path` gives the path of the unit at a position.
    pub fn new(own: usize, plan: &Plan, units: &[Unit], path: impl Fn(usize) -> Vec<u8>) -> Self {
        let positions = std::iter::once(own).chain(plan.imports.iter().map(|import| import.unit));
        let objects = positions.map(|position| (path(position), units[position].identity)).collect();
        let mut plan = plan.clone();
        plan.imports.iter_mut().zip(1..).for_each(|(import, position)| import.unit = position);
        Self { objects, plan }
    }

    pub fn encode(&self) -> Vec<u8> {
        frame(INDEX_MAGIC, &encode(self))
    }

    pub fn decode(mut bytes: &[u8]) -> Result<Self, String> {
        let frame = unframe(INDEX_MAGIC, &mut bytes)?;
        let index: Self = decode(&frame.completed(frame.payload, 1))?.0;
        let is_sound = index.plan.imports.iter().all(|import| import.unit < index.objects.len());
        if is_sound { Ok(index) } else { Err("it is malformed".into()) }
    }

    /// Whether a unit is the one that the thin link saw as object number `position`.
    pub fn expects(&self, position: usize, unit: &Unit) -> bool {
        self.objects[position].1 == unit.identity
    }
}
