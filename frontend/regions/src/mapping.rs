//! Encodes a function's regions as its coverage mapping. There each stretch is a file of its own, and a region of the
//! stretch that calls or includes it says where it belongs.

use crate::counts::{Count, Counts};
use crate::flow::{Facts, Flow};
use crate::outline::Outline;
use crate::places::{Places, Point, Stretch, StretchId};
use crate::records::push_number;
use crate::regions::{Meaning, Region, Regions};
use crate::skipped;
use rustc_hash::{FxHashMap, FxHashSet};
use sancc_preprocess::{Token, Trace};
use sancc_source::{File, Location, Sources};
use std::collections::BTreeSet;

/// Both are empty for a function whose text is not the user's.
#[derive(Default)]
pub struct Mapping {
    pub counted: Vec<u8>,
    /// What stands for the function if it is not emitted: one region that never runs.
    pub unused: Vec<u8>,
}

/// What the mappings of a unit's functions share.
#[derive(Default)]
pub struct Mapper<'a> {
    /// The mappings number them from 1.
    pub files: Vec<&'a [u8]>,
    file_numbers: FxHashMap<&'a [u8], usize>,
    skipped: FxHashMap<Location, Vec<[u32; 2]>>,
}

#[derive(Clone, Copy)]
enum Content {
    Region(Meaning),
    /// With the number of the stretch.
    Expansion(usize),
    Skipped,
    /// One column that is skipped, to lie around an empty region.
    Cover,
}

impl Content {
    /// The order of entries that start together.
    fn rank(self) -> u8 {
        match self {
            Self::Region(Meaning::Code(_)) => 0,
            Self::Expansion(_) => 1,
            Self::Skipped | Self::Cover => 2,
            Self::Region(Meaning::Gap(_)) => 3,
            Self::Region(Meaning::Branch(..)) => 4,
        }
    }
}

/// From an offset to an offset.
type Entry = ([u32; 2], Content);

impl<'a> Mapper<'a> {
    pub fn map(
        &mut self,
        outline: &Outline,
        facts: &Facts,
        sources: &Sources<'a>,
        tokens: &[Token],
        trace: &Trace,
    ) -> Mapping {
        let mut places = Places::new(sources, tokens, trace);
        let whole = [places.start_of(outline.body.first), places.end_of(outline.body.last)];
        let whole = Regions::join(&places, whole, |_| {});
        let Some([start, end]) = whole.filter(|whole| !places[whole[0].stretch].is_system) else {
            return Mapping::default();
        };
        let never_run = vec![([start.offset, end.offset], Content::Region(Meaning::Code(Count::ZERO)))];
        let unused = self.encode(&places, &Counts::new(), vec![(start.stretch, never_run)]);

        let Flow { regions: Regions { places, closed, .. }, counts, .. } =
            Flow::of_function(&outline.body, places, facts);
        let mut stretches = by_stretch(&places, closed);
        for (stretch, entries) in stretches.iter_mut().filter(|(stretch, _)| !places[*stretch].is_macro) {
            let file = places[*stretch].file;
            let runs = self.skipped.entry(file.start).or_insert_with(|| skipped::runs(file, trace));
            let first = entries.iter().map(|entry| entry.0[0]).min().unwrap_or(0);
            let last = entries.iter().map(|entry| entry.0[1]).max().unwrap_or(0);
            let inside = runs[runs.partition_point(|run| run[0] < first)..].iter().take_while(|run| run[1] <= last);
            entries.extend(inside.map(|&run| (run, Content::Skipped)));
            cover_empty_regions(entries);
        }
        Mapping { counted: self.encode(&places, &counts, stretches), unused }
    }

    fn encode(&mut self, places: &Places<'_, 'a>, counts: &Counts, stretches: Vec<(StretchId, Vec<Entry>)>) -> Vec<u8> {
        let mut numbers = vec![stretches.len() as u64];
        for (stretch, _) in &stretches {
            let name = places[*stretch].file.name;
            numbers.push(*self.file_numbers.entry(name).or_insert_with(|| {
                self.files.push(name);
                self.files.len()
            }) as u64);
        }
        let counts = counts.encode();
        numbers.push(counts.expressions.len() as u64);
        numbers.extend(counts.expressions.as_flattened());
        for (stretch, mut entries) in stretches {
            entries.sort_by_key(|(range, content)| (range[0], content.rank()));
            numbers.push(entries.len() as u64);
            let mut previous_line = 0;
            for (range, content) in entries {
                let [(first_line, first_column), (last_line, mut last_column)] = lines(places[stretch].file, range);
                // A code that names no counter has room for the kind of region.
                match content {
                    Content::Region(Meaning::Code(count)) => numbers.push(counts.code(count)),
                    Content::Region(Meaning::Gap(count)) => {
                        numbers.push(counts.code(count));
                        last_column |= 1 << 31;
                    }
                    Content::Region(Meaning::Branch(if_true, if_false)) => {
                        numbers.extend([4 << 3, counts.code(if_true), counts.code(if_false)])
                    }
                    Content::Expansion(inner) => numbers.push((inner as u64) << 3 | 4),
                    Content::Skipped => numbers.push(2 << 3),
                    Content::Cover => {
                        numbers.push(2 << 3);
                        last_column += 1;
                    }
                }
                numbers.extend([first_line - previous_line, first_column, last_line - first_line, last_column]);
                previous_line = first_line;
            }
        }
        let mut bytes = Vec::new();
        numbers.into_iter().for_each(|number| push_number(&mut bytes, number));
        bytes
    }
}

/// A region that starts in a macro and ends with it leaves an empty part after the call. llvm-cov gives that the count
/// of the region around it, which goes on past the call, and so would show a line that never ran as run.
fn cover_empty_regions(entries: &mut Vec<Entry>) {
    let [mut empty, mut starts, mut ends_of_calls] = [const { BTreeSet::new() }; 3];
    for &([start, end], content) in entries.iter() {
        match content {
            Content::Region(Meaning::Code(_)) if start == end => _ = empty.insert(start),
            Content::Region(Meaning::Branch(..)) => {}
            _ => _ = starts.insert(start),
        }
        if matches!(content, Content::Expansion(_)) {
            ends_of_calls.insert(end);
        }
    }
    let exposed = empty.intersection(&ends_of_calls).filter(|offset| !starts.contains(offset));
    entries.extend(exposed.map(|&offset| ([offset; 2], Content::Cover)));
}

/// The stretches that have regions, the outermost first.
fn by_stretch(places: &Places, mut regions: Vec<Region>) -> Vec<(StretchId, Vec<Entry>)> {
    for region in &mut regions {
        if let Stretch { is_made: true, origin: Some(Point { stretch, .. }), .. } = places[region.start.stretch] {
            (region.start.stretch, region.end.stretch) = (stretch, stretch);
        }
    }
    // The text of a system header is not reported, so what its macros do is shown where the user's file calls them.
    for region in regions.iter_mut().filter(|region| places[region.start.stretch].is_system) {
        (region.start, region.end) = (places.in_file(region.start), places.in_file(region.end));
    }
    regions.retain(|region| !places[region.start.stretch].is_system && region.start.offset <= region.end.offset);

    let mut seen = FxHashSet::default();
    let mut order = Vec::from_iter(regions.iter().map(|region| region.start.stretch).filter(|&it| seen.insert(it)));
    order.sort_by_key(|&stretch| places[stretch].depth);
    let numbers: FxHashMap<StretchId, usize> = order.iter().copied().zip(0..).collect();
    let mut stretches = Vec::from_iter(order.iter().map(|&stretch| (stretch, Vec::new())));

    let mut calls = FxHashSet::<[Point; 2]>::default();
    for (inner, &stretch) in order.iter().enumerate() {
        let Some(start) = places[stretch].origin else { continue };
        let Some(&outer) = numbers.get(&start.stretch) else { continue };
        let end = places.past_token(start);
        calls.insert([start, end]);
        stretches[outer].1.push(([start.offset, end.offset], Content::Expansion(inner)));
    }
    // A region that is no more than a macro's name says nothing that the macro's own do not.
    for Region { start, end, meaning } in regions {
        if !calls.contains(&[start, end]) || matches!(meaning, Meaning::Branch(..)) {
            stretches[numbers[&start.stretch]].1.push(([start.offset, end.offset], Content::Region(meaning)));
        }
    }
    stretches
}

/// The line and column of both ends, in the file as it was saved.
fn lines(file: &File, [start, end]: [u32; 2]) -> [(u64, u64); 2] {
    let starts = file.text.line_starts();
    let place = |offset: u32, on_line_of: u32| {
        let line = starts.partition_point(|&start| start <= on_line_of);
        (line as u64, u64::from(offset - starts[line - 1]) + 1)
    };
    // Where a line is continued, its end and the start of the next have one offset.
    let ends_line = end > start && file.text.bytes[end as usize - 1] != b'\n';
    [place(start, start), place(end, end - u32::from(ends_line))]
}
