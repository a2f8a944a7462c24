//! Cuts a piece that got no register into smaller ones.
//!
//! Within each block the piece falls into *runs*, between which no register could hold it. A run is in a register at
//! its block's start if the value arrives in one (or nearly always does, the other edges loading it) and is still
//! needed. Runs that edges join in this way make a new piece.

use super::*;
use regalloc2::Function as _;

/// At most this share of the traffic into a block may need a load on its edge.
const RARE_EDGES: f32 = 0.3;
/// And, unless the block heads a loop, at most so many edges.
const MOST_LOADING_EDGES: usize = 2;

/// Once the function has been walked `walks` times over, a piece of more than `length` instructions is only cut into
/// blocks. Those that matter most have come first.
struct Patience {
    walks: usize,
    length: usize,
}

const PATIENCE: Patience = Patience { walks: 48, length: 1000 };
/// Checks leave hundreds of values live through a loop, and a load costs little beside them.
const PATIENCE_WITH_CHECKS: Patience = Patience { walks: 4, length: 300 };

#[derive(Clone, Copy)]
struct Run {
    block: u32,
    /// The virtual register that is live at the block's start.
    value: u32,
    references: Span,
    /// Whether it reaches back to its block's start, and on to its end.
    from_entry: bool,
    to_exit: bool,
    /// Whether it is in a register at each.
    is_held_in: bool,
    is_held_out: bool,
    parent: u32,
}

#[derive(Default)]
pub(super) struct Splitter {
    runs: Vec<Run>,
    /// For each block, its runs that touch its start and its end, or `NONE`.
    ends: Vec<[u32; 2]>,
    /// The instructions of all the pieces that have been split.
    followed: usize,
}

impl Splitter {
    /// Appends the parts to the allocator's pieces.
    pub fn split(&mut self, allocator: &mut Allocator, id: usize) -> Option<()> {
        let piece = &allocator.pieces[id];
        let length: usize = piece.ranges.iter().map(|range| (range.end - range.start) as usize / 4 + 8).sum();
        let patience = if allocator.function.check_slot.is_some() { PATIENCE_WITH_CHECKS } else { PATIENCE };
        let is_weary =
            self.followed > patience.walks * allocator.function.instructions.len() && length > patience.length;
        let stage = match piece.stage {
            Stage::Whole | Stage::Regions if is_weary => Stage::Blocks,
            Stage::Whole => Stage::Regions,
            Stage::Regions => Stage::Loops,
            Stage::Loops => Stage::Blocks,
            Stage::Blocks => Stage::Instructions,
            Stage::Instructions => return None,
        };
        self.ends.resize(allocator.function.blocks.len(), [NONE; 2]);
        allocator.budget.spend(length)?;
        self.followed += length;
        self.find_runs(allocator, piece, stage);
        if stage <= Stage::Loops {
            self.flow(allocator, stage)?;
        }
        self.make_pieces(allocator, id, stage);
        for run in self.runs.drain(..) {
            self.ends[run.block as usize] = [NONE; 2];
        }
        Some(())
    }

    fn find_runs(&mut self, allocator: &Allocator, piece: &Piece, stage: Stage) {
        let function = allocator.function;
        let (occupancy, wanted) = (&allocator.occupancy, class_mask(piece.class) & function.allocatable());
        let is_barred = |start: Position, end: Position| {
            stage == Stage::Instructions
                || occupancy.is_ever_full(start, end, wanted)
                || (stage > Stage::Regions && occupancy.is_ever_reserved(start, end, wanted & CALLER_SAVED))
        };
        let mut next = piece.references.start;
        let mut index = 0;
        while let Some(range) = piece.ranges.get(index) {
            // Ranges that touch are one stretch of life.
            let count = 1 + piece.ranges[index..].windows(2).take_while(|pair| pair[0].end == pair[1].start).count();
            let (mut at, end, mut current) = (range.start, piece.ranges[index + count - 1].end, index);
            while at < end {
                if stage > Stage::Loops {
                    // Only a block that refers to the value makes a piece.
                    let rest = &allocator.references[next as usize..piece.references.end as usize];
                    let Some(first) = rest.first().filter(|each| each.start < end) else { break };
                    let block = allocator.block_of[first.start as usize / 4] as usize;
                    at = at.max(position(function.blocks[block].instructions.start, BEFORE));
                }
                let block = allocator.block_of[at as usize / 4];
                let span = function.blocks[block as usize].instructions;
                let (block_start, block_end) = (position(span.start, BEFORE), position(span.end, BEFORE));
                current += piece.ranges[current..].iter().take_while(|each| each.end <= at).count();
                let value = piece.ranges[current].value;
                let empty = |at: u32| Run {
                    block,
                    value,
                    references: Span { start: at, end: at },
                    from_entry: false,
                    to_exit: false,
                    is_held_in: false,
                    is_held_out: false,
                    parent: NONE,
                };
                let mut run = Run { from_entry: at == block_start, ..empty(next) };
                let mut covered = at;
                let limit = end.min(block_end);
                while let Some(reference) = allocator.references[..piece.references.end as usize]
                    .get(next as usize)
                    .filter(|each| each.start < limit)
                {
                    let is_same_instruction = run.references.end > run.references.start
                        && (reference.start < covered
                            || (reference.start == covered && reference.is_definition && stage < Stage::Instructions));
                    if !is_same_instruction && is_barred(at.min(reference.start), reference.end) {
                        self.add(std::mem::replace(&mut run, empty(next)));
                    }
                    next += 1;
                    (at, covered, run.references.end) = (reference.start, covered.max(reference.end), next);
                }
                run.to_exit = limit == block_end && !is_barred(at, block_end);
                self.add(run);
                at = limit;
            }
            index += count;
        }
    }

    fn add(&mut self, run: Run) {
        if run.references.end > run.references.start || (run.from_entry && run.to_exit) {
            let number = self.runs.len() as u32;
            for (end, touches) in self.ends[run.block as usize].iter_mut().zip([run.from_entry, run.to_exit]) {
                *end = if touches { number } else { *end };
            }
            self.runs.push(Run { parent: number, ..run });
        }
    }

    /// The run from which an edge brings the value, if this stage lets a piece cross the edge.
    fn source(&self, function: &Function, from: BlockId, to: u32, stage: Stage) -> Option<usize> {
        let run = self.ends[from.index()][1];
        let is_crossable =
            stage == Stage::Regions || function.blocks[from.index()].in_loop == function.blocks[to as usize].in_loop;
        (run != NONE && is_crossable).then_some(run as usize)
    }

    /// Whether enough of the edges into a run's block bring the value in a register.
    fn arrives_held(&self, allocator: &Allocator, run: &Run, stage: Stage) -> bool {
        let function = allocator.function;
        let predecessors = function.block_preds(BlockId::new(run.block as usize));
        let is_parameter = allocator.parameter_of[run.value as usize] == run.block;
        let (mut total, mut missing, mut count) = (0.0, 0.0, 0);
        for &from in predecessors {
            let frequency = function.blocks[from.index()].frequency;
            let is_moved_anyway = is_parameter && allocator.is_fed_from_outside(from, run.value);
            total += frequency;
            if !is_moved_anyway
                && self.source(function, from, run.block, stage).is_none_or(|source| !self.runs[source].is_held_out)
            {
                (missing, count) = (missing + frequency, count + 1);
            }
        }
        let is_few = count <= MOST_LOADING_EDGES || function.blocks[run.block as usize].is_loop_header;
        count < predecessors.len() && missing <= RARE_EDGES * total && is_few
    }

    fn flow(&mut self, allocator: &mut Allocator, stage: Stage) -> Option<()> {
        let function = allocator.function;
        let predecessors = |run: &Run| function.block_preds(BlockId::new(run.block as usize));
        let has_references = |run: &Run| run.references.end > run.references.start;
        // Forward, from the hope that it is held everywhere.
        self.runs.iter_mut().for_each(|run| (run.is_held_in, run.is_held_out) = (run.from_entry, run.to_exit));
        allocator.budget.spend(8 * self.runs.len())?;
        let mut pending = Vec::new();
        for next in 0..self.runs.len() {
            pending.push(next);
            while let Some(index) = pending.pop() {
                let run = self.runs[index];
                if !run.is_held_in || self.arrives_held(allocator, &run, stage) {
                    continue;
                }
                self.runs[index].is_held_in = false;
                if run.is_held_out && !has_references(&run) {
                    self.runs[index].is_held_out = false;
                    let successors = function.successors(BlockId::new(run.block as usize)).iter();
                    let seen = successors.map(|to| self.ends[to.index()][0] as usize).filter(|&seen| seen <= next);
                    for seen in seen {
                        allocator.budget.spend(predecessors(&self.runs[seen]).len())?;
                        pending.push(seen);
                    }
                }
            }
        }
        // Backward, from the references.
        let available: Vec<(bool, bool)> = self.runs.iter().map(|run| (run.is_held_in, run.is_held_out)).collect();
        self.runs
            .iter_mut()
            .for_each(|run| (run.is_held_in, run.is_held_out) = (run.is_held_in && has_references(run), false));
        let mut pending: Vec<usize> = (0..self.runs.len()).filter(|&index| self.runs[index].is_held_in).collect();
        while let Some(index) = pending.pop() {
            let run = self.runs[index];
            for &from in predecessors(&run) {
                let Some(source) = self.source(function, from, run.block, stage).filter(|&source| available[source].1)
                else {
                    continue;
                };
                self.runs[source].is_held_out = true;
                let roots = (self.root(source), self.root(index));
                self.runs[roots.0.max(roots.1)].parent = roots.0.min(roots.1) as u32;
                if available[source].0 && !std::mem::replace(&mut self.runs[source].is_held_in, true) {
                    pending.push(source);
                }
            }
        }
        Some(())
    }

    fn root(&mut self, mut run: usize) -> usize {
        while self.runs[run].parent as usize != run {
            self.runs[run].parent = self.runs[self.runs[run].parent as usize].parent;
            run = self.runs[run].parent as usize;
        }
        run
    }

    fn make_pieces(&mut self, allocator: &mut Allocator, id: usize, stage: Stage) {
        let function = allocator.function;
        let is_used = |run: &Run| run.is_held_in || run.is_held_out || run.references.end > run.references.start;
        let mut order: Vec<(usize, usize)> =
            (0..self.runs.len()).filter(|&run| is_used(&self.runs[run])).map(|run| (0, run)).collect();
        order.iter_mut().for_each(|(root, run)| *root = self.root(*run));
        order.sort_unstable();
        for group in order.chunk_by(|left, right| left.0 == right.0) {
            let mut piece = Piece::new(allocator.pieces[id].variable, allocator.pieces[id].class, stage, Ranges::new());
            let (first_reference, first_load) = (allocator.references.len(), allocator.loads.len());
            for run in group.iter().map(|entry| self.runs[entry.1]) {
                let span = function.blocks[run.block as usize].instructions;
                let mut own = run.references.range();
                // A value that a two-address instruction is about to overwrite goes straight from the slot.
                while !run.is_held_in && own.len() > 1 && allocator.is_last_move(own.start, own.start + 1) {
                    own.start += 1;
                }
                let references = &allocator.references[own.clone()];
                let end = if run.is_held_out {
                    position(span.end, BEFORE)
                } else {
                    references.iter().map(|each| each.end).max().unwrap_or(0)
                };
                let (start, value) = match references.first() {
                    _ if run.is_held_in => (position(span.start, BEFORE), run.value),
                    Some(first) if first.is_definition => (first.start, first.value),
                    Some(first) => (position(first.start / 4, EARLY), first.value),
                    None => continue,
                };
                if start >= end {
                    continue;
                }
                if run.is_held_in && allocator.parameter_of[value as usize] != run.block {
                    let is_missing = |from: &&BlockId| {
                        self.source(function, **from, run.block, stage)
                            .is_none_or(|source| !self.runs[source].is_held_out)
                    };
                    let missing = function.block_preds(BlockId::new(run.block as usize)).iter().filter(is_missing);
                    allocator
                        .loads
                        .extend(missing.map(|from| (function.blocks[from.index()].instructions.end - 1, value)));
                } else if !run.is_held_in && !references[0].is_definition {
                    allocator.loads.push((start / 4, value));
                }
                piece.ranges.push(Range { start, end, value });
                // What is read before the load is no reference of the piece.
                own.start += references.iter().take_while(|each| each.start < start).count();
                allocator.references.extend_from_within(own);
            }
            piece.references = Span::new(first_reference, allocator.references.len());
            piece.loads = Span::new(first_load, allocator.loads.len());
            let references = &allocator.references[first_reference..];
            let saves_a_load = references.len() > 1 || (references.len() == 1 && piece.ranges.len() > 1);
            let is_worthwhile =
                references.iter().any(|each| each.needs_register) || (saves_a_load && stage < Stage::Instructions);
            if is_worthwhile {
                allocator.pieces.push(piece);
            }
        }
    }
}

impl Allocator<'_> {
    /// Whether a reference only feeds a move, and the next one gives the variable a new value.
    fn is_last_move(&self, reference: usize, next: usize) -> bool {
        let (reference, next) = (&self.references[reference], &self.references[next]);
        !reference.is_definition && !reference.needs_register && next.is_definition
    }

    /// Whether the edge from a block gives a parameter the value of another variable.
    fn is_fed_from_outside(&self, from: BlockId, parameter: u32) -> bool {
        let parameters = self.function.block_params(self.function.successors(from)[0]);
        let arguments = &self.function.block_values[self.function.blocks[from.index()].arguments.range()];
        let index = parameters.iter().take(64).position(|each| each.vreg() == parameter as usize);
        index.is_some_and(|index| self.variable_of[arguments[index].vreg()] != self.variable_of[parameter as usize])
    }
}
