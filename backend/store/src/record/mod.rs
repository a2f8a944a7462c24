//! A module as an outline and a record for each function.
//!
//! A record's bytes depend on its function alone. It numbers what it refers to by first use, describes each such thing
//! in tables of its own, and counts lines from the first of their function. What ties it to one module is kept beside
//! it, in a `Placement`.

mod digests;
mod recorder;

pub(crate) use recorder::Recorder;

use crate::wire::{Body, ByteBuf, Op, Places, References};
use crate::{Identity, decode, encode, malformed};
use sancc_support::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// Its parts stay encoded until each is needed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredModule {
    /// A `wire::Outline`.
    pub(crate) outline: ByteBuf,
    pub functions: Vec<StoredFunction>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredFunction {
    pub record: Record,
    pub placement: Placement,
    pub places: Places,
}

/// A `wire::Body`, and then its `wire::References`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record(ByteBuf);

/// Which of a module's symbols, scopes and variables a record's references stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    /// The function's own comes first.
    symbols: Vec<u32>,
    /// Each with the line that its locations count from.
    scopes: Vec<(u32, u32)>,
    variables: Vec<u32>,
    first_slot_line: u32,
}

impl StoredModule {
    /// A hash of all in the module that decides its code, together with `context`.
    pub fn hash_with(&self, context: &str) -> u128 {
        let functions = Vec::from_iter(self.functions.iter().map(|each| (each.record.hash(), &each.placement)));
        xxh3_128(&encode(&(context, &self.outline, functions)))
    }
}

impl Record {
    pub fn hash(&self) -> Identity {
        xxh3_128(&self.0).to_le_bytes()
    }

    pub fn contents(&self) -> Result<(Body<'_>, References<'_>)> {
        decode(&self.0)
    }
}

impl StoredFunction {
    /// The number of its symbol in the module.
    pub fn symbol(&self) -> Option<u32> {
        self.placement.symbols.first().copied()
    }

    /// The body, with its module's numbers and lines.
    pub(crate) fn placed_body(&self) -> Result<Body<'_>> {
        let mut body: Body = decode(&self.record.0)?;
        self.placement.apply(&mut body).ok_or_else(malformed)?;
        Ok(body)
    }
}

impl Placement {
    fn apply(&self, body: &mut Body) -> Option<()> {
        if body.symbol != 0 {
            return None;
        }
        body.symbol = *self.symbols.first()?;
        for instruction in &mut body.values {
            match &mut instruction.op {
                Op::Symbol(symbol) => *symbol = *self.symbols.get(*symbol as usize)?,
                Op::DebugAddress(variable) | Op::DebugValue(variable) => {
                    *variable = *self.variables.get(*variable as usize)?
                }
                _ => {}
            }
        }
        if let Some(scope) = &mut body.scope {
            *scope = self.scopes.get(*scope as usize)?.0;
        }
        for location in &mut body.locations {
            let &(scope, first_line) = self.scopes.get(location.scope as usize)?;
            location.scope = scope;
            location.line = location.line.map(|line| line.wrapping_add(first_line));
        }
        for (_, line) in body.slots.iter_mut().filter_map(|slot| slot.origin.as_mut()) {
            *line = line.wrapping_add(self.first_slot_line);
        }
        Some(())
    }
}
