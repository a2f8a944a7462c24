//! The stored forms of a module and of an index: a frame with a version and a checksum, around `postcard` data.
//!
//! The data's layout is that of the Rust types. Adding a variant at the end of an enum, or a flag, keeps it; any
//! other change to a stored type needs a new `VERSION`, and a reader for the old one.

use crate::Plan;
use crate::summary::Summary;
use sancc_ir::Module;
use sancc_options::{LtoMode, OptimizationLevel};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

const VERSION: u32 = 1;
const UNIT_MAGIC: &[u8; 8] = b"SANCCLTO";
const INDEX_MAGIC: &[u8; 8] = b"SANCCIDX";

pub type Identity = [u8; 16];

fn frame(magic: &[u8; 8], payload: &[u8]) -> Vec<u8> {
    let length = payload.len() as u64;
    [magic, &VERSION.to_le_bytes()[..], &length.to_le_bytes(), &xxh3_128(payload).to_le_bytes(), payload].concat()
}

/// Takes one frame off the front of `bytes`, and gives its checksum and payload.
fn unframe<'b>(magic: &[u8; 8], bytes: &mut &'b [u8]) -> Result<(Identity, &'b [u8]), String> {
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
    let (checksum, payload) = (take(16)?, take(length)?);
    let identity = xxh3_128(payload).to_le_bytes();
    if checksum == identity { Ok((identity, payload)) } else { Err("it is damaged: its checksum is wrong".into()) }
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
}

impl Unit {
    pub(crate) fn encode(header: &Header, module: &Module) -> (Identity, Vec<u8>) {
        let payload = [encode(header), encode(module)].concat();
        (xxh3_128(&payload).to_le_bytes(), frame(UNIT_MAGIC, &payload))
    }

    pub(crate) fn decode(name: &str, bytes: &mut &[u8]) -> Result<Self, String> {
        let (identity, payload) = unframe(UNIT_MAGIC, bytes)?;
        let (header, encoded_module) = decode(payload)?;
        Ok(Self { name: name.into(), identity, header, encoded_module: encoded_module.to_vec() })
    }

    pub fn is_thin(&self) -> bool {
        self.header.mode == LtoMode::Thin
    }

    pub(crate) fn module(&self) -> Result<Module, String> {
        decode(&self.encoded_module)
            .map(|(module, _)| module)
            .map_err(|problem| format!("cannot read '{}': {problem}", self.name))
    }
}

/// All that a distributed back end needs to know of the thin link.
#[derive(Serialize, Deserialize)]
pub struct Index {
    /// The path and identity of the back end's own object, and then of each that it imports from.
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
        decode(unframe(INDEX_MAGIC, &mut bytes)?.1).map(|(index, _)| index)
    }

    /// Whether a unit is the one that the thin link saw as object number `position`.
    pub fn expects(&self, position: usize, unit: &Unit) -> bool {
        self.objects[position].1 == unit.identity
    }
}
