//! What surrounds the data of every format: a magic, the version, the length and a checksum.

use sancc_support::{Result, error};
use xxhash_rust::xxh3::xxh3_128;

/// The format that sancc writes.
pub const VERSION: u32 = 3;
const OLDEST_VERSION: u32 = 2;

pub const UNIT_MAGIC: &[u8; 8] = b"SANCCLTO";
pub const INDEX_MAGIC: &[u8; 8] = b"SANCCIDX";

pub type Identity = [u8; 16];

pub struct Frame<'a> {
    pub version: u32,
    pub checksum: Identity,
    pub payload: &'a [u8],
}

pub fn seal(magic: &[u8; 8], payload: &[u8]) -> (Identity, Vec<u8>) {
    let (length, checksum) = (payload.len() as u64, xxh3_128(payload).to_le_bytes());
    (checksum, [magic, &VERSION.to_le_bytes()[..], &length.to_le_bytes(), &checksum, payload].concat())
}

const TRUNCATED: &str = "it is truncated";

fn take<const LENGTH: usize>(bytes: &mut &[u8]) -> Result<[u8; LENGTH]> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(TRUNCATED)?;
    *bytes = rest;
    Ok(*taken)
}

/// Takes one frame off the front of `bytes`.
pub fn open<'a>(magic: &[u8; 8], bytes: &mut &'a [u8]) -> Result<Frame<'a>> {
    if take(bytes)? != *magic {
        return Err("it is damaged, or was not written by sancc".into());
    }
    let version = u32::from_le_bytes(take(bytes)?);
    if version > VERSION {
        return Err(error!("it has format version {version}, from a newer sancc; this one reads up to {VERSION}"));
    }
    if version < OLDEST_VERSION {
        return Err(error!("it has format version {version}, which no release of sancc wrote; compile it again"));
    }
    let (length, checksum) = (u64::from_le_bytes(take(bytes)?), take(bytes)?);
    let payload = usize::try_from(length).ok().and_then(|length| bytes.split_off(..length)).ok_or(TRUNCATED)?;
    if xxh3_128(payload).to_le_bytes() != checksum {
        return Err("it is damaged: its checksum is wrong".into());
    }
    Ok(Frame { version, checksum, payload })
}
