//! A forward analysis of one flag for each slot, and its main use: which slots are certainly in scope at each point.

use sancc_ir::*;

/// The sets grow with blocks times slots. Past this many words, every flag counts as raised.
const SIZE_LIMIT: usize = 1 << 22;

/// Gives the slot whose flag an instruction raises or lowers, and which of the two it does.
type Event = fn(&Function, Value) -> Option<(Value, bool)>;

/// Every flag starts raised.
pub struct SlotFlags {
    event: Event,
    /// The bit of each slot that has any event.
    bits: EntityVec<Value, Option<usize>>,
    words: usize,
    /// For each block, the flags that may be raised at its start.
    at_start: Vec<u64>,
    current: Vec<u64>,
}

impl SlotFlags {
    #[inline]
    pub fn new(function: &Function, order: &[Block], event: Event) -> Self {
        let (mut bits, mut events, mut count) = (EntityVec::default(), Vec::new(), 0usize);
        for &block in order.iter().take_while(|_| !function.slots.is_empty()) {
            for &value in &function[block].instructions {
                if let Some((slot, _)) = event(function, value) {
                    bits.cover(slot, None);
                    let bit = *bits[slot].get_or_insert(count);
                    count += usize::from(bit == count);
                    events.push(value);
                }
            }
        }
        let words = Some(count.div_ceil(64)).filter(|words| words * function.blocks.len() <= SIZE_LIMIT).unwrap_or(0);
        let at_start = vec![0; words * function.blocks.len()];
        let mut flags = Self { event, bits, words, at_start, current: Vec::new() };
        flags.at_start[order[0].index() * words..][..words].fill(u64::MAX);
        let (mut changed, mut visited, mut round) = (words > 0, function.blocks.side_table(0), 0);
        while std::mem::take(&mut changed) {
            round += 1;
            let mut events = events.iter().copied().peekable();
            for &block in order {
                visited[block] = round;
                flags.enter(block);
                while let Some(value) = events.next_if(|&value| function[value].block == block) {
                    flags.step(function, value);
                }
                for &successor in &function[block].successors {
                    for (word, &incoming) in flags.at_start[successor.index() * words..].iter_mut().zip(&flags.current)
                    {
                        // A later block is still to come in this round.
                        changed |= incoming & !*word != 0 && visited[successor] == round;
                        *word |= incoming;
                    }
                }
            }
        }
        flags
    }

    pub fn enter(&mut self, block: Block) {
        self.current.clear();
        self.current.extend_from_slice(&self.at_start[block.index() * self.words..][..self.words]);
    }

    /// Moves past an instruction.
    pub fn step(&mut self, function: &Function, value: Value) {
        if self.words > 0
            && let Some((slot, is_raised)) = (self.event)(function, value)
            && let Some(&Some(bit)) = self.bits.get(slot)
            && let Some(word) = self.current.get_mut(bit / 64)
        {
            *word = *word & !(1 << (bit % 64)) | u64::from(is_raised) << (bit % 64);
        }
    }

    /// `None` for anything that has no event.
    pub fn may_be_raised(&self, object: Value) -> Option<bool> {
        let bit = self.bits.get(object).copied().flatten()?;
        Some(self.current.get(bit / 64).is_none_or(|word| word >> (bit % 64) & 1 == 1))
    }

    /// The flags of the slots that are out of scope.
    pub fn out_of_scope(function: &Function, order: &[Block]) -> Self {
        Self::new(function, order, |function, value| {
            let Instruction { op, ref operands, .. } = function[value];
            op.is_lifetime_marker().then(|| (operands[0], op == Op::Intrinsic(Intrinsic::LifetimeEnd)))
        })
    }
}

/// The slots whose life starts at a marker, and not with the function's.
pub fn marked_slots(function: &Function) -> EntityVec<Value, bool> {
    let mut is_marked = function.values.side_table(false);
    for marker in function.instructions().filter(|&value| function[value].op == Op::Intrinsic(Intrinsic::LifetimeStart))
    {
        is_marked[function[marker].operands[0]] = true;
    }
    is_marked
}
