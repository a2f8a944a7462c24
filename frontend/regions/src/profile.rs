//! Reads the indexed profiles that `llvm-profdata merge` writes: a header, a summary, and a hash table of names.

use crate::hash;
use std::ops::RangeInclusive;

const MAGIC: &[u8] = b"\xfflprofi\x81";
const RAW_MAGIC: &[u8] = b"\x81rforpl\xff";
const GCOV_MAGIC: &[u8] = b"adcg";
/// From the first whose counters are numbered as here, to that of LLVM 21.
const VERSIONS: RangeInclusive<u32> = 7..=13;
/// Among the flags in the upper half of the version.
const COUNTS_IR: u64 = 1 << 56;
const ONLY_MARKS_WHAT_RAN: u64 = 1 << 60 | 1 << 61;
/// The blocks that make up so many millionths of all counts are hot.
const HOT_SHARE: u64 = 990_000;

const DAMAGED: &str = "it is damaged or cut short";

pub struct Profile<'p> {
    bytes: &'p [u8],
    version: u32,
    buckets: Reader<'p>,
    /// What runs this often is hot.
    pub hot_count: u64,
    /// clang's `-fprofile-generate` made some of it, and counts other things.
    pub counts_ir: bool,
}

pub enum Entry {
    Counts(Vec<u64>),
    /// The function has changed since.
    Stale,
    Missing,
}

#[derive(Clone, Copy)]
struct Reader<'p>(&'p [u8]);

type Read<T> = Result<T, &'static str>;

impl<'p> Reader<'p> {
    fn take(&mut self, length: u64) -> Read<&'p [u8]> {
        self.0.split_off(..length as usize).ok_or(DAMAGED)
    }

    fn words(&mut self, count: u64) -> Read<Reader<'p>> {
        self.take(count.saturating_mul(8)).map(Reader)
    }

    fn array<const LENGTH: usize>(&mut self) -> Read<[u8; LENGTH]> {
        self.take(LENGTH as u64)?.try_into().map_err(|_| DAMAGED)
    }

    fn word(&mut self) -> Read<u64> {
        self.array().map(u64::from_le_bytes)
    }

    fn at(bytes: &'p [u8], offset: u64) -> Read<Self> {
        bytes.get(offset as usize..).map(Reader).ok_or(DAMAGED)
    }
}

impl<'p> Profile<'p> {
    /// An error says what is wrong with "it".
    pub fn new(bytes: &'p [u8]) -> Read<Self> {
        let Some(mut header) = bytes.strip_prefix(MAGIC).map(Reader) else {
            return Err(match () {
                _ if bytes.is_empty() => "it is empty",
                _ if bytes.starts_with(RAW_MAGIC) => "it is a raw profile; run 'llvm-profdata merge' on it first",
                _ if bytes.starts_with(GCOV_MAGIC) => "it has gcov's counts; train a build with '-fprofile-generate'",
                _ => "it is not an indexed profile, as 'llvm-profdata merge' writes",
            });
        };
        let flags = header.word()?;
        let version = flags as u32;
        if !VERSIONS.contains(&version) {
            return Err("its version is too old or too new");
        } else if flags & ONLY_MARKS_WHAT_RAN != 0 {
            return Err("it says what has run, but not how often");
        }
        header.words(2)?;
        let mut table = Reader::at(bytes, header.word()?)?;
        let (bucket_count, _) = (table.word()?, table.word()?);
        if !bucket_count.is_power_of_two() {
            return Err(DAMAGED);
        }
        // Each of these versions added the offset of a part that is of no use here.
        header.words([8, 9, 10, 12].into_iter().filter(|&since| version >= since).count() as u64)?;

        let (field_count, share_count, mut hot_count) = (header.word()?, header.word()?, u64::MAX);
        header.words(field_count)?;
        for _ in 0..share_count {
            let (share, least_count, _) = (header.word()?, header.word()?, header.word()?);
            if share <= HOT_SHARE {
                hot_count = hot_count.min(least_count.max(1));
            }
        }
        Ok(Self { bytes, version, buckets: table.words(bucket_count)?, hot_count, counts_ir: flags & COUNTS_IR != 0 })
    }

    pub fn find(&self, name: &[u8], flow_hash: u64, counter_count: u32) -> Read<Entry> {
        let name_hash = hash::of_bytes(name);
        let index = name_hash % (self.buckets.0.len() as u64 / 8);
        let offset = Reader::at(self.buckets.0, 8 * index)?.word()?;
        if offset == 0 {
            return Ok(Entry::Missing);
        }
        let mut bucket = Reader::at(self.bytes, offset)?;
        for _ in 0..u16::from_le_bytes(bucket.array()?) {
            let (key_hash, key_length, length) = (bucket.word()?, bucket.word()?, bucket.word()?);
            let (key, records) = (bucket.take(key_length)?, bucket.take(length)?);
            if key_hash != hash::of_bytes(key) {
                return Err(DAMAGED);
            } else if key == name {
                return self.choose(Reader(records), flow_hash, counter_count);
            }
        }
        Ok(Entry::Missing)
    }

    /// One name may have a record for each of several functions.
    fn choose(&self, mut records: Reader, flow_hash: u64, counter_count: u32) -> Read<Entry> {
        while !records.0.is_empty() {
            let (own_hash, count) = (records.word()?, records.word()?);
            let mut counts = records.words(count)?;
            if (own_hash, count) == (flow_hash, counter_count.into()) {
                return (0..count).map(|_| counts.word()).collect::<Read<_>>().map(Entry::Counts);
            }
            if self.version >= 11 {
                let bitmap_length = records.word()?;
                records.words(bitmap_length)?;
            }
            // The size of the profile of values counts itself.
            let values_size = u32::from_le_bytes(records.array()?);
            records.take(values_size.checked_sub(4).ok_or(DAMAGED)?.into())?;
        }
        Ok(Entry::Stale)
    }
}
