//! The files that hold a module's entries.
//!
//! A pack is the entries end to end, a row for each, their count, and a checksum of the rows. A row has its entry's
//! checksum, so damage costs only what it touches. A module has two packs, so that an edit need not write all entries
//! again: the small one takes what is new, until it is worth merging into the large one.

use rustc_hash::FxHashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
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
pub struct Update<'p> {
    /// It is the large pack, and the small one is to go. Otherwise it is the small one.
    pub is_merge: bool,
    added: Vec<(Row, Vec<u8>)>,
    packs: &'p Packs,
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

    /// The entry's bytes, at the start of `room`, if they are sound.
    fn read<'r>(&self, entry: &Entry, room: &'r mut Vec<u8>) -> Option<&'r [u8]> {
        room.resize(entry.row.length.max(room.len()), 0);
        let bytes = &mut room[..entry.row.length];
        self.file.as_ref()?.read_exact_at(bytes, entry.offset).ok()?;
        (xxh3_64(bytes) == entry.row.checksum).then_some(bytes)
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
                if pack.read(entry, room).is_some_and(&mut holds) {
                    entry.is_used.store(true, Ordering::Relaxed);
                    return Some(&room[..entry.row.length]);
                }
            }
        }
        None
    }

    pub(crate) fn add(&self, key: u128, entry: Vec<u8>) {
        let row = Row { key, checksum: xxh3_64(&entry), length: entry.len() };
        self.added.lock().unwrap_or_else(PoisonError::into_inner).push((row, entry));
    }

    /// Gives nothing if nothing is new.
    pub fn take_update(&self) -> Option<Update<'_>> {
        let added = std::mem::take(&mut *self.added.lock().unwrap_or_else(PoisonError::into_inner));
        let added_size: usize = added.iter().map(|(row, _)| row.length).sum();
        let is_merge = (added_size + self.small.size()) * SMALL_SHARE > self.large.size();
        (!added.is_empty()).then_some(Update { is_merge, added, packs: self })
    }
}

impl Update<'_> {
    pub fn write(&self, file: &mut File) -> io::Result<()> {
        let file = BufWriter::with_capacity(1 << 18, file);
        let mut new = NewPack { file, size: 0, rows: Vec::new(), present: FxHashSet::default(), room: Vec::new() };
        self.added.iter().try_for_each(|(row, bytes)| new.add(*row, bytes))?;
        let packs = [&self.packs.small].into_iter().chain(self.is_merge.then_some(&self.packs.large));
        let old = packs.flat_map(|pack| pack.entries.iter().map(move |entry| (pack, entry)));
        let (used, unused): (Vec<_>, Vec<_>) = old.partition(|(_, entry)| entry.is_used.load(Ordering::Relaxed));
        used.into_iter().try_for_each(|(pack, entry)| new.copy(pack, entry))?;
        // The rest serve whoever undoes an edit, or builds the file with other macros too.
        let limit = if self.is_merge { 2 * new.size } else { usize::MAX };
        for (pack, entry) in unused {
            if new.size + entry.row.length <= limit {
                new.copy(pack, entry)?;
            }
        }
        new.finish()
    }
}

struct NewPack<'f> {
    file: BufWriter<&'f mut File>,
    /// Of the entries so far.
    size: usize,
    rows: Vec<u8>,
    present: FxHashSet<Row>,
    room: Vec<u8>,
}

impl NewPack<'_> {
    fn add(&mut self, row: Row, bytes: &[u8]) -> io::Result<()> {
        if !self.present.insert(row) {
            return Ok(());
        }
        self.size += bytes.len();
        self.rows.extend(row.key.to_le_bytes());
        self.rows.extend([row.checksum, row.length as u64].map(u64::to_le_bytes).as_flattened());
        self.file.write_all(bytes)
    }

    /// Leaves a damaged entry out.
    fn copy(&mut self, pack: &Pack, entry: &Entry) -> io::Result<()> {
        let mut room = std::mem::take(&mut self.room);
        let result = pack.read(entry, &mut room).map_or(Ok(()), |bytes| self.add(entry.row, bytes));
        self.room = room;
        result
    }

    fn finish(mut self) -> io::Result<()> {
        let trailer = [self.present.len() as u64, xxh3_64(&self.rows)].map(u64::to_le_bytes);
        self.file.write_all(&self.rows)?;
        self.file.write_all(trailer.as_flattened())?;
        self.file.flush()
    }
}
