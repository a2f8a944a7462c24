//! What sancc stores: the units of LTO objects, and the indices of distributed builds.
//!
//! The bytes follow the types in `wire`, never the IR's. `convert` goes between the two, `record` makes each function
//! independent of its module, and `format2` brings the files of that format to today's wire types.
//! `docs/lto.md` says how to change the format.

mod convert;
mod format2;
mod frame;
mod record;
#[cfg(test)]
mod tests;
pub mod wire;

pub use frame::{Identity, VERSION};
pub use record::{Placement, Record, StoredFunction, StoredModule};

use frame::{INDEX_MAGIC, UNIT_MAGIC};
use sancc_support::{Error, Result, error};
use serde::{Deserialize, Serialize};

/// One module of an LTO object.
pub struct Unit<'a> {
    /// The checksum of its bytes as they were written, in whichever format.
    pub identity: Identity,
    pub header: wire::Header<'a>,
    pub module: StoredModule,
}

pub fn write_unit(header: &wire::Header, module: &StoredModule) -> (Identity, Vec<u8>) {
    frame::seal(UNIT_MAGIC, &encode(&(header, module)))
}

/// Takes one unit off the front of `bytes`.
pub fn read_unit<'a>(bytes: &mut &'a [u8]) -> Result<Unit<'a>> {
    let frame = frame::open(UNIT_MAGIC, bytes)?;
    let (header, module) = match frame.version {
        2 => format2::unit(frame.payload)?,
        _ => decode(frame.payload)?,
    };
    Ok(Unit { identity: frame.checksum, header, module })
}

pub fn write_index(index: &wire::Index) -> Vec<u8> {
    frame::seal(INDEX_MAGIC, &encode(index)).1
}

pub fn read_index(mut bytes: &[u8]) -> Result<wire::Index<'_>> {
    let frame = frame::open(INDEX_MAGIC, &mut bytes)?;
    match frame.version {
        2 => format2::index(frame.payload),
        _ => decode(frame.payload),
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("writing to memory cannot fail")
}

fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|error| match error {
        // The wire types' one complaint.
        postcard::Error::SerdeDeCustom => unknown("a code"),
        _ => error!("its contents cannot be read ({error}); it may be from a newer sancc"),
    })
}

#[cold]
fn unknown(what: &str) -> Error {
    error!("it has {what} that this sancc does not know; it is damaged, or from a newer sancc")
}

#[cold]
fn malformed() -> Error {
    "it is damaged: a function's tables do not fit together".into()
}

/// Converts a list. Unlike `collect`, it allocates once.
#[inline]
fn try_map<T, U>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    mut convert: impl FnMut(T) -> Result<U>,
) -> Result<Vec<U>> {
    let items = items.into_iter();
    let mut converted = Vec::with_capacity(items.len());
    for item in items {
        converted.push(convert(item)?);
    }
    Ok(converted)
}
