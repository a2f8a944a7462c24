//! Joins virtual registers into variables, so that the moves between them vanish.

use super::liveness::Liveness;
use super::*;
use rustc_hash::FxHashMap;

/// A variable with so many ranges takes in new ones so many at a time, since each merge moves what it has.
const BATCH: usize = 256;

fn root(parents: &mut [u32], mut value: u32) -> u32 {
    while parents[value as usize] != value {
        parents[value as usize] = parents[parents[value as usize] as usize];
        value = parents[value as usize];
    }
    value
}

fn overlap(few: &[Range], many: &[Range]) -> bool {
    few.iter().any(|range| {
        many.get(many.partition_point(|other| other.end <= range.start)).is_some_and(|next| next.start < range.end)
    })
}

/// Merges from the end, so that only what comes after the first new range is moved. Gives how much that was.
fn merge(few: &[Range], many: &mut Ranges) -> usize {
    let (count, mut unmoved) = (many.len(), many.len());
    many.extend_from_slice(few);
    for (index, range) in few.iter().enumerate().rev() {
        let before = many[..unmoved].partition_point(|other| other.start < range.start);
        many.copy_within(before..unmoved, before + index + 1);
        many[before + index] = *range;
        unmoved = before;
    }
    count - unmoved
}

pub(super) fn gather(function: &Function, liveness: Liveness, mut budget: Budget) -> Option<Allocator<'_>> {
    let Liveness { mut ranges, classes, mut references, mut ties, block_of, parameter_of, occupancy } = liveness;
    let mut parents: Vec<u32> = (0..function.register_count as u32).collect();
    ties.reverse();
    ties.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mut batches: FxHashMap<usize, Ranges> = FxHashMap::default();
    for &(_, first, second) in &ties {
        let mut pair = [first, second].map(|value| root(&mut parents, value) as usize);
        pair.sort_unstable_by_key(|&value| ranges[value].len());
        let [small, large] = pair;
        if small == large {
            continue;
        }
        if ranges[small].len() >= BATCH {
            budget.spend(merge(&batches.remove(&small).unwrap_or_default(), &mut ranges[small]) / 16)?;
        }
        budget.spend(ranges[small].len())?;
        let batch = (ranges[large].len() >= BATCH).then(|| batches.entry(large).or_default());
        if overlap(&ranges[small], &ranges[large]) || batch.as_ref().is_some_and(|batch| overlap(&ranges[small], batch))
        {
            continue;
        }
        let mut joining = std::mem::take(&mut ranges[small]);
        if let Some(batch) = batch {
            merge(&joining, batch);
            joining = if batch.len() >= BATCH { std::mem::take(batch) } else { Ranges::new() };
        }
        budget.spend(merge(&joining, &mut ranges[large]) / 16)?;
        parents[small] = large as u32;
    }
    for (value, batch) in batches {
        merge(&batch, &mut ranges[value]);
    }

    let mut pieces = Vec::with_capacity(function.register_count);
    let mut variable_of = vec![NONE; function.register_count];
    for (value, ranges) in ranges.into_iter().enumerate().filter(|entry| !entry.1.is_empty()) {
        variable_of[value] = pieces.len() as u32;
        pieces.push(Piece::new(variable_of[value], classes[value], Stage::Whole, ranges));
    }
    for value in 0..function.register_count {
        variable_of[value] = variable_of[root(&mut parents, value as u32) as usize];
    }

    // A phi's move within one variable is no move. One between variables is noted as a wish of the parameter too.
    let is_phi = |reference: &Reference| {
        reference.partner != NONE && parameter_of[reference.partner as usize] != NONE && !reference.is_definition
    };
    references.retain(|reference| {
        !is_phi(reference) || variable_of[reference.value as usize] != variable_of[reference.partner as usize]
    });
    let mut wishes = Vec::new();
    for reference in &references {
        pieces[variable_of[reference.value as usize] as usize].references.end += 1;
        if is_phi(reference) {
            wishes.push((
                variable_of[reference.partner as usize],
                variable_of[reference.value as usize],
                reference.frequency,
            ));
        }
    }
    wishes.sort_by_key(|wish| wish.0);
    let mut next = 0;
    for piece in &mut pieces {
        let count = piece.references.end;
        piece.references = Span { start: next, end: next };
        next += count;
    }
    let mut sorted = references.clone();
    for reference in references.iter().rev() {
        let span = &mut pieces[variable_of[reference.value as usize] as usize].references;
        sorted[span.end as usize] = *reference;
        span.end += 1;
    }
    let (variable_count, references, loads) = (pieces.len(), sorted, Vec::new());
    Some(Allocator {
        function,
        block_of,
        parameter_of,
        variable_of,
        variable_count,
        pieces,
        references,
        wishes,
        loads,
        occupancy,
        calls: rare_calls::find(function),
        used: 0,
        budget,
    })
}

impl Piece {
    pub fn new(variable: u32, class: RegClass, stage: Stage, ranges: Ranges) -> Self {
        let (references, loads) = Default::default();
        Self { variable, class, stage, ranges, references, loads, priority: 0.0, register: None, may_evict: false }
    }
}
