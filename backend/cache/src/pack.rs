//! The files that hold a module's entries.
//!
//! A pack is the entries end to end, a row for each, their count, and a checksum of the rows. A row has its entry's
//! checksum, so damage costs only what it touches. A module has two packs, so that an edit need not write all entries
//! again: the small one takes what is new, until it is worth merging into the large one.

use rustc_hash::FxHashSet;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use xxhash_rust::xxh3::xxh3_64;

/// A key, a checksum and a length.
const ROW_SIZE: usize = 32;
const TRAILER_SIZE: usize = 16;

/// The small pack may have this fraction of the large one's bytes.
const SMALL_SHARE: usize = 8;

pub struct Packs {
    small: Pack,
    large: Pack,
    added: Mutex<Vec<(Row, Vec<u8>)>>,
}

/// What to write for the next compilation.
pub enum Update {
    Nothing,
    Small(Vec<u8>),
    /// It replaces both.
    Large(Vec<u8>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Row {
    key: u128,
    checksum: u64,
    length: usize,
}

#[derive(Default)]
struct Pack {
    file: Option<File>,
    /// The latest to be made or used come first.
    entries: Vec<Entry>,
    /// Each key with its entry's position, sorted. Entries share a key if only the callees differed.
    by_key: Vec<(u128, usize)>,
}

struct Entry {
    row: Row,
    offset: u64,
    is_used: AtomicBool,
}

impl Pack {
    /// Fails for a file that is no pack.
    fn open(file: File) -> Option<Self> {
        let number = |bytes: &[u8]| bytes.first_chunk().copied().map(u64::from_le_bytes);
        let (mut trailer, rows_end) =
            ([0; TRAILER_SIZE], file.metadata().ok()?.len().checked_sub(TRAILER_SIZE as u64)?);
        file.read_exact_at(&mut trailer, rows_end).ok()?;
        let rows_start = rows_end.checked_sub(number(&trailer)?.checked_mul(ROW_SIZE as u64)?)?;
        let mut rows = vec![0; (rows_end - rows_start) as usize];
        file.read_exact_at(&mut rows, rows_start).ok()?;
        if xxh3_64(&rows) != number(&trailer[8..])? {
            return None;
        }
        let (mut entries, mut offset) = (Vec::with_capacity(rows.len() / ROW_SIZE), 0u64);
        for row in rows.chunks_exact(ROW_SIZE) {
            let (key, checksum, length) = (*row.first_chunk()?, number(&row[16..])?, number(&row[24..])?);
            let row = Row { key: u128::from_le_bytes(key), checksum, length: length as usize };
            entries.push(Entry { row, offset, is_used: AtomicBool::new(false) });
            offset = offset.checked_add(length)?;
        }
        let mut by_key = Vec::from_iter(entries.iter().map(|entry| entry.row.key).zip(0..));
        by_key.sort_unstable();
        (offset == rows_start).then_some(Self { file: Some(file), entries, by_key })
    }

    fn with_key(&self, key: u128) -> impl Iterator<Item = &Entry> {
        let from_first = &self.by_key[self.by_key.partition_point(|each| each.0 < key)..];
        from_first.iter().take_while(move |each| each.0 == key).map(|each| &self.entries[each.1])
    }

    /// Fills `bytes`, which has the entry's length, and says whether they are sound.
    fn read(&self, entry: &Entry, bytes: &mut [u8]) -> bool {
        self.file.as_ref().is_some_and(|file| file.read_exact_at(bytes, entry.offset).is_ok())
            && xxh3_64(bytes) == entry.row.checksum
    }

    fn size(&self) -> usize {
        self.entries.iter().map(|entry| entry.row.length).sum()
    }
}

impl Packs {
    /// A file that is missing or is no pack counts as an empty one.
    pub fn open(small: Option<File>, large: Option<File>) -> Self {
        let open = |file: Option<File>| file.and_then(Pack::open).unwrap_or_default();
        Self { small: open(small), large: open(large), added: Mutex::default() }
    }

    /// The first sound entry with this key that `holds`, read into `room`.
    pub(crate) fn find<'r>(
        &self,
        key: u128,
        room: &'r mut Vec<u8>,
        mut holds: impl FnMut(&[u8]) -> bool,
    ) -> Option<&'r [u8]> {
        for pack in [&self.small, &self.large] {
            for entry in pack.with_key(key) {
                let length = entry.row.length;
                room.resize(length.max(room.len()), 0);
                if pack.read(entry, &mut room[..length]) && holds(&room[..length]) {
                    entry.is_used.store(true, Ordering::Relaxed);
                    return Some(&room[..length]);
                }
            }
        }
        None
    }

    pub(crate) fn add(&self, key: u128, entry: Vec<u8>) {
        let row = Row { key, checksum: xxh3_64(&entry), length: entry.len() };
        self.added.lock().unwrap_or_else(PoisonError::into_inner).push((row, entry));
    }

    pub fn take_update(&self) -> Update {
        let added = std::mem::take(&mut *self.added.lock().unwrap_or_else(PoisonError::into_inner));
        if added.is_empty() {
            return Update::Nothing;
        }
        let added_size: usize = added.iter().map(|(row, _)| row.length).sum();
        let stays_small = (added_size + self.small.size()) * SMALL_SHARE <= self.large.size();
        let packs = if stays_small { &[&self.small][..] } else { &[&self.small, &self.large] };
        let mut new = NewPack::default();
        new.bytes.reserve(added_size + added.len() * ROW_SIZE + TRAILER_SIZE);
        for (row, entry) in added {
            new.add(row, |bytes| {
                bytes.copy_from_slice(&entry);
                true
            });
        }
        let old = packs.iter().flat_map(|&pack| pack.entries.iter().map(move |entry| (pack, entry)));
        let (used, unused): (Vec<_>, Vec<_>) = old.partition(|(_, entry)| entry.is_used.load(Ordering::Relaxed));
        used.into_iter().for_each(|(pack, entry)| new.add(entry.row, |bytes| pack.read(entry, bytes)));
        // The rest serve whoever undoes an edit, or builds the file with other macros too.
        let limit = if stays_small { usize::MAX } else { 2 * new.bytes.len() };
        for (pack, entry) in unused {
            if new.bytes.len() + entry.row.length <= limit {
                new.add(entry.row, |bytes| pack.read(entry, bytes));
            }
        }
        if stays_small { Update::Small(new.finish()) } else { Update::Large(new.finish()) }
    }
}

#[derive(Default)]
struct NewPack {
    bytes: Vec<u8>,
    rows: Vec<u8>,
    present: FxHashSet<Row>,
}

impl NewPack {
    /// `fill` says whether it could.
    fn add(&mut self, row: Row, fill: impl FnOnce(&mut [u8]) -> bool) {
        let start = self.bytes.len();
        self.bytes.resize(start + row.length, 0);
        if fill(&mut self.bytes[start..]) && self.present.insert(row) {
            self.rows.extend(row.key.to_le_bytes());
            self.rows.extend([row.checksum, row.length as u64].map(u64::to_le_bytes).as_flattened());
        } else {
            self.bytes.truncate(start);
        }
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.rows);
        self.bytes.extend([self.present.len() as u64, xxh3_64(&self.rows)].map(u64::to_le_bytes).as_flattened());
        self.bytes
    }
}
