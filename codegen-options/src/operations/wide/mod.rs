//! The intrinsics of AVX and its successors. Each is made from its line of `rows.txt` when it is first named.

mod signature;
mod variant;

use super::{Composed, Row};
use rustc_hash::FxHashMap;
use std::sync::{LazyLock, OnceLock};
use variant::{Masking, Variant};

/// What a variant of a row comes to.
pub(super) enum Made {
    Operation(Row),
    Composition(Composed),
}

/// One position of a line's lists, with one of its lanes.
struct Entry {
    line: &'static str,
    position: usize,
    lane: char,
    made: OnceLock<Box<[OnceLock<Option<Made>>]>>,
}

struct Table {
    entries: Vec<Entry>,
    by_stem: FxHashMap<String, Vec<u16>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table { entries: Vec::new(), by_stem: FxHashMap::default() };
    for line in include_str!("rows.txt").lines().filter(|line| !line.starts_with(';')) {
        let mut columns = line.split_ascii_whitespace();
        let (Some(stem), Some(lanes)) = (columns.next(), columns.next()) else { continue };
        let list = line.split(['{', '}']).nth(1).unwrap_or_default();
        for position in 0..list.split(',').count() {
            for lane in filled(lanes, position, 'b').chars() {
                table.by_stem.entry(filled(stem, position, lane)).or_default().push(table.entries.len() as u16);
                table.entries.push(Entry { line, position, lane, made: OnceLock::new() });
            }
        }
    }
    table
});

fn lane_bits(lane: char) -> u8 {
    match lane {
        'b' => 8,
        'w' => 16,
        'd' | 'S' => 32,
        _ => 64,
    }
}

/// The text with one position of each list, and with the lane's bits and letter.
fn filled(text: &str, position: usize, lane: char) -> String {
    let mut result = String::with_capacity(text.len());
    for (index, part) in text.split(['{', '}']).enumerate() {
        let chosen = if index % 2 == 0 { Some(part) } else { part.split(',').nth(position) };
        for character in chosen.expect("a line's lists have one length").chars() {
            match character {
                '#' => result += ["8", "16", "32", "64"][lane_bits(lane).ilog2() as usize - 3],
                '@' => result.push(lane.to_ascii_lowercase()),
                _ => result.push(character),
            }
        }
    }
    result
}

impl Made {
    fn name(&self) -> &str {
        match self {
            Self::Operation(row) => row.name(),
            Self::Composition(composed) => &composed.name,
        }
    }
}

/// A number stands for an entry and a variant, which the entry may lack.
pub(super) fn made(number: u16) -> Option<&'static Made> {
    let (entry, variant) = (&TABLE.entries[usize::from(number / Variant::COUNT)], number % Variant::COUNT);
    let all = entry.made.get_or_init(|| (0..Variant::COUNT).map(|_| OnceLock::new()).collect());
    let make = || Variant::at(variant).make(&filled(entry.line, entry.position, entry.lane), entry.lane);
    all[usize::from(variant)].get_or_init(make).as_ref()
}

pub(super) fn number_of(name: &str) -> Option<u16> {
    let widths = [("_mm_", 128), ("_mm256_", 256), ("_mm512_", 512), ("", 128)];
    let (rest, width) = widths.into_iter().find_map(|(start, width)| Some((name.strip_prefix(start)?, width)))?;
    for (start, masking) in [("", Masking::None), ("mask_", Masking::Merges), ("maskz_", Masking::Zeroes)] {
        let Some(stem) = rest.strip_prefix(start) else { continue };
        for (stem, rounds) in [(stem, false), (&stem.replacen("_round", "", 1), true)] {
            let variant = Variant { width, masking, rounds }.index();
            let mut numbers = TABLE.by_stem.get(stem).into_iter().flatten().map(|at| at * Variant::COUNT + variant);
            if let Some(number) = numbers.find(|&number| made(number).is_some_and(|made| made.name() == name)) {
                return Some(number);
            }
        }
    }
    None
}

/// One for each name.
pub(super) fn numbers() -> impl Iterator<Item = u16> {
    let all = 0..TABLE.entries.len() as u16 * Variant::COUNT;
    all.filter(|&number| made(number).is_some_and(|made| number_of(made.name()) == Some(number)))
}
