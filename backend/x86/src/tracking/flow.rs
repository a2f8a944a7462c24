//! What each place holds at each instruction: all that it holds on every way there.

use super::extents::{self, Cycles, Extent};
use super::facts::remove_if;
use super::{Fact, Meaning, NO_SUBJECT, Origin, Place, Tracking};
use crate::machine::{Anchor, Argument, BlockId, Function, Instruction, Kind, Mask, mask};
use iced_x86::{Code, Mnemonic};
use regalloc2::Function as _;
use sancc_ir as ir;
use sancc_mc::Steps;

/// A copy adds no fact beyond so many, and a variable then takes the place of the newest.
const MOST_FACTS: usize = 256;
/// After so many rounds, a loop that has still not settled starts with no facts.
const MOST_ROUNDS: usize = 8;

/// Steps through the instructions of one block after another.
pub struct Follower<'f> {
    function: &'f Function,
    tracking: &'f Tracking,
    pub facts: Vec<Fact>,
    /// At least the registers that have facts.
    registers: Mask,
    next_record: usize,
    next_definition: usize,
    /// Whether a subject's places may have changed since this was last cleared.
    pub has_changed: bool,
}

impl<'f> Follower<'f> {
    pub fn new(function: &'f Function, tracking: &'f Tracking) -> Self {
        Self {
            function,
            tracking,
            facts: Vec::new(),
            registers: 0,
            next_record: 0,
            next_definition: 0,
            has_changed: false,
        }
    }

    pub fn enter(&mut self, block: BlockId) {
        self.start(block, self.tracking.at_entry[block.index()].as_deref().unwrap_or_default());
    }

    fn start(&mut self, block: BlockId, facts: &[Fact]) {
        let start = self.function.blocks[block.index()].instructions.start;
        self.next_record = self.tracking.records.partition_point(|record| record.instruction < start);
        self.next_definition = self.tracking.definitions.partition_point(|definition| definition.instruction < start);
        facts.clone_into(&mut self.facts);
        (self.registers, self.has_changed) = (Mask::MAX, true);
    }

    fn holder(&self, value: u32) -> u32 {
        self.tracking.meanings.len() as u32 + value
    }

    /// Gives the facts that hold while an instruction runs.
    pub fn reach(&mut self, index: u32) {
        let tracking = self.tracking;
        while let Some(record) = tracking.records.get(self.next_record).filter(|record| record.instruction <= index) {
            self.next_record += 1;
            self.has_changed = true;
            if self.facts.len() >= MOST_FACTS {
                let last_in_scope = |fact: Fact| tracking.last_in_scope.get(tracking.subject_of(fact) as usize);
                remove_if(&mut self.facts, |fact| last_in_scope(fact).is_some_and(|&last| last < index));
            }
            remove_if(&mut self.facts, |fact| tracking.subject_of(fact) == record.subject);
            self.facts.truncate(MOST_FACTS - 1);
            match (record.meaning, record.value) {
                (None, _) => {}
                (Some(meaning), None) => self.facts.push(Fact::new(meaning, Place::Anywhere)),
                (Some(meaning), Some(value)) => {
                    let (count, holder) = (self.facts.len(), self.holder(value));
                    for position in 0..count {
                        if self.facts[position].holder() == holder {
                            self.facts.push(self.facts[position].about(meaning));
                        }
                    }
                    if self.facts.len() == count {
                        self.facts.push(Fact::new(meaning, Place::Awaited(value)));
                    }
                }
            }
        }
        // A debugger asks about a call when it is under way, and the callee has had its way with these.
        let instruction = &self.function.instructions[index as usize];
        if instruction.kind == Kind::Call {
            self.overwrite(instruction.clobbers);
        }
    }

    /// Gives the facts that hold once it has run.
    pub fn pass(&mut self, index: u32) {
        let instruction = &self.function.instructions[index as usize];
        match (instruction.kind, moved_bytes(instruction)) {
            (Kind::Nothing, _) => {}
            (Kind::Call, _) if self.function.returns_twice(instruction) => {
                self.forget(|fact| matches!(fact.place(), Place::Register(_) | Place::Spill(_)))
            }
            (_, Some((from, to, size))) => self.copy(from, to, size),
            _ => {
                self.overwrite(instruction.clobbers);
                if let Some(slot @ Place::Spill(_)) = place_of(instruction, 0)
                    && !matches!(
                        instruction.code.mnemonic(),
                        Mnemonic::Cmp | Mnemonic::Test | Mnemonic::Call | Mnemonic::Jmp
                    )
                {
                    self.forget(|fact| fact.is_at(slot));
                }
                if let Some((register, number)) = loaded_constant(instruction) {
                    self.note_constant(register, number);
                }
            }
        }
        let definitions = &self.tracking.definitions;
        while let Some(definition) = definitions.get(self.next_definition).filter(|each| each.instruction <= index) {
            self.next_definition += 1;
            self.define_one(definition.value, definition.place);
        }
    }

    fn forget(&mut self, is_lost: impl Fn(Fact) -> bool) {
        let (meanings, mut has_changed) = (self.tracking.meanings.len() as u32, self.has_changed);
        remove_if(&mut self.facts, |fact| {
            has_changed |= is_lost(fact) & (fact.holder() < meanings);
            is_lost(fact)
        });
        self.has_changed = has_changed;
    }

    pub fn overwrite(&mut self, registers: Mask) {
        if self.registers & registers != 0 {
            self.forget(|fact| fact.is_in(registers));
            self.registers &= !registers;
        }
    }

    fn add(&mut self, holder: u32, place: Place) {
        if self.facts.len() < MOST_FACTS {
            self.facts.push(Fact::new(holder, place));
            self.has_changed |= (holder as usize) < self.tracking.meanings.len();
            if let Place::Register(register) = place {
                self.registers |= mask(register);
            }
        }
    }

    /// What needs no more than `size` bytes is then in both places.
    fn copy(&mut self, from: Place, to: Place, size: u8) {
        let tracking = self.tracking;
        let fits = |holder: u32| match tracking.meaning_sizes.get(holder as usize) {
            Some(&own) => own <= size,
            None => tracking.sizes[holder as usize - tracking.meanings.len()] <= size,
        };
        if from == to {
            self.has_changed = true;
            return self.facts.retain(|fact| !fact.is_at(to) || fits(fact.holder()));
        }
        match to {
            Place::Register(register) => self.overwrite(mask(register)),
            _ => self.forget(|fact| fact.is_at(to)),
        }
        if matches!(from, Place::Register(register) if self.registers & mask(register) == 0) {
            return;
        }
        for position in 0..self.facts.len() {
            let fact = self.facts[position];
            if fact.is_at(from) && fits(fact.holder()) {
                self.add(fact.holder(), to);
            }
        }
    }

    /// A variable that starts as a constant and changes in a loop is in the same register on both ways into that.
    fn note_constant(&mut self, register: Place, number: i64) {
        let tracking = self.tracking;
        for position in 0..self.facts.len() {
            let holder = self.facts[position].holder();
            if self.facts[position].is_at(Place::Anywhere)
                && let Meaning { subject, origin: Origin::Constant(own), steps } = tracking.meanings[holder as usize]
                && let Some(plain) = tracking.plain_meanings[subject as usize]
                && let size @ 1..=8 = tracking.meaning_sizes[holder as usize]
                && steps == Steps::default()
                && (own ^ number) << (64 - 8 * size) == 0
            {
                self.add(plain, register);
            }
        }
    }

    fn define_one(&mut self, value: u32, place: Place) {
        let holder = self.holder(value);
        let is_concerned = |fact: &Fact| (fact.holder() == holder) | fact.is_at(Place::Awaited(value));
        if self.facts.iter().any(is_concerned) { self.define(&[(value, place)]) } else { self.add(holder, place) }
    }

    /// These are all the places of some values, which are made at once.
    fn define(&mut self, places: &[(u32, Place)]) {
        let is_made = |value: u32| places.iter().any(|each| each.0 == value);
        let awaiting = self.facts.iter().filter(|fact| fact.is_awaited()).filter_map(|fact| match fact.place() {
            Place::Awaited(value) if is_made(value) => Some((fact.holder(), value)),
            _ => None,
        });
        let (awaiting, first_value) = (Vec::from_iter(awaiting), self.holder(0));
        self.has_changed |= !awaiting.is_empty();
        remove_if(&mut self.facts, |fact| match fact.holder().checked_sub(first_value) {
            Some(value) => is_made(value),
            None => !fact.is_awaited() && awaiting.iter().any(|each| each.0 == fact.holder()),
        });
        for &(value, place) in places {
            awaiting.iter().filter(|each| each.1 == value).for_each(|each| self.add(each.0, place));
            self.add(first_value + value, place);
        }
    }

    /// The parameters of the block that it jumps to are wherever their arguments are.
    fn pass_arguments(&mut self, block: BlockId) {
        let pairs = passed_values(self.function, block).filter(|pair| self.tracking.sizes[pair.1 as usize] > 0);
        let (mut places, mut parameters) = (Vec::new(), Vec::new());
        for (argument, parameter) in pairs.take(MOST_FACTS / 4) {
            let holder = self.holder(argument);
            let own = self.facts.iter().filter(|fact| fact.holder() == holder);
            places.extend(own.map(|fact| (parameter, fact.place())));
            parameters.push(self.holder(parameter));
        }
        if !parameters.is_empty() {
            remove_if(&mut self.facts, |fact| parameters.contains(&fact.holder()));
            self.define(&places);
        }
    }
}

fn place_of(instruction: &Instruction, index: usize) -> Option<Place> {
    match (instruction.arguments[index], instruction.memory.anchor) {
        (Argument::Register(register, _), _) => Some(Place::Register(register)),
        (Argument::Memory, Anchor::Spill(slot)) => Some(Place::Spill(slot)),
        _ => None,
    }
}

/// From where and to where an instruction moves something, and how many low bytes of it stay as they are.
fn moved_bytes(instruction: &Instruction) -> Option<(Place, Place, u8)> {
    use Code::*;
    let size = match (instruction.kind, instruction.code) {
        (Kind::Copy, _) => u8::MAX,
        (Kind::Plain, Cdqe) => {
            return Some((Place::Register(crate::machine::RAX), Place::Register(crate::machine::RAX), 4));
        }
        (Kind::Plain | Kind::Removable, Movsxd_r64_rm32 | Mov_r32_rm32) => 4,
        (Kind::Plain | Kind::Removable, Movzx_r32_rm16 | Movsx_r32_rm16 | Movsx_r64_rm16) => 2,
        (Kind::Plain | Kind::Removable, Movzx_r32_rm8 | Movsx_r32_rm8 | Movsx_r64_rm8) => 1,
        _ => return None,
    };
    Some((place_of(instruction, 1)?, place_of(instruction, 0)?, size))
}

fn loaded_constant(instruction: &Instruction) -> Option<(Place, i64)> {
    let number = match instruction.code {
        Code::Xor_r32_rm32 if instruction.arguments[0] == instruction.arguments[1] => 0,
        Code::Mov_r32_imm32 => (instruction.immediate as u32).into(),
        Code::Mov_rm64_imm32 | Code::Mov_r64_imm64 => instruction.immediate,
        _ => return None,
    };
    let is_number = instruction.kind == Kind::Removable && instruction.memory.anchor == Anchor::None;
    Some((place_of(instruction, 0).filter(|_| is_number)?, number))
}

/// Each argument of a block's jump, with the parameter that it becomes.
fn passed_values(function: &Function, block: BlockId) -> impl Iterator<Item = (u32, u32)> {
    let arguments = &function.block_values[function.blocks[block.index()].arguments.range()];
    let parameters = function.successors(block).first().map_or(&[][..], |&target| function.block_params(target));
    arguments.iter().zip(parameters).map(|(argument, parameter)| (argument.vreg() as u32, parameter.vreg() as u32))
}

/// A variable that wants a parameter wants its arguments too.
fn spread_sizes(function: &Function, sizes: &mut [u8]) {
    let mut sources = Vec::from_iter(function.block_ids().flat_map(|block| passed_values(function, block)));
    sources.sort_unstable_by_key(|pair| pair.1);
    let mut pending =
        Vec::from_iter(sources.iter().map(|pair| pair.1).filter(|&parameter| sizes[parameter as usize] > 0));
    pending.dedup();
    while let Some(parameter) = pending.pop() {
        let own = sources[sources.partition_point(|pair| pair.1 < parameter)..].iter();
        for &(argument, _) in own.take_while(|pair| pair.1 == parameter) {
            if sizes[argument as usize] < sizes[parameter as usize] {
                sizes[argument as usize] = sizes[parameter as usize];
                pending.push(argument);
            }
        }
    }
}

/// For each holder, the last instruction at which it is of use.
fn horizons(function: &Function, tracking: &Tracking, of_subjects: &[Extent]) -> Vec<u32> {
    let mut of_values = vec![Extent::EMPTY; tracking.sizes.len()];
    tracking.arrivals.iter().for_each(|arrival| of_values[arrival.0 as usize].include(0));
    tracking.definitions.iter().for_each(|each| of_values[each.value as usize].include(each.instruction));
    for record in &tracking.records {
        record.value.into_iter().for_each(|value| of_values[value as usize].include(record.instruction));
    }
    for block in function.block_ids() {
        for (argument, parameter) in passed_values(function, block).filter(|pair| tracking.sizes[pair.1 as usize] > 0) {
            of_values[argument as usize].include(function.blocks[block.index()].instructions.end - 1);
            of_values[parameter as usize]
                .include(function.blocks[function.successors(block)[0].index()].instructions.start);
        }
    }
    // A variable may get its value before the first instruction of its scope.
    let mut of_subjects = of_subjects.to_vec();
    for record in &tracking.records {
        let extent = &mut of_subjects[record.subject as usize];
        extent.first = extent.first.min(record.instruction.saturating_sub(1));
    }
    let cycles = Cycles::of(function);
    let of_meanings = tracking.meanings.iter().map(|meaning| of_subjects[meaning.subject as usize]);
    of_meanings
        .chain(of_values)
        .map(|extent| if extent == Extent::EMPTY { 0 } else { cycles.horizon(extent) })
        .collect()
}

/// A block starts with its facts in order, and adds only a few.
fn sort_latest(facts: &mut [Fact]) {
    for end in 1..facts.len() {
        if facts[end - 1] > facts[end] {
            let (fact, place) = (facts[end], facts[..end].partition_point(|earlier| *earlier < facts[end]));
            facts.copy_within(place..end, place + 1);
            facts[place] = fact;
        }
    }
}

/// Finds what holds as each block starts. A loop is first taken to keep everything, and facts only ever go.
pub fn settle(function: &mut Function, source: &ir::Function, debug: &ir::DebugInfo) {
    let mut tracking = std::mem::take(&mut function.tracking);
    spread_sizes(function, &mut tracking.sizes);
    tracking.definitions.retain(|definition| tracking.sizes[definition.value as usize] > 0);
    let of_subjects = extents::of_subjects(function, &tracking, source, debug);
    tracking.last_in_scope = of_subjects.iter().map(|extent| extent.last).collect();
    tracking.records.retain(|record| of_subjects[record.subject as usize] != Extent::EMPTY);
    tracking.holder_subjects = tracking.meanings.iter().map(|meaning| meaning.subject).chain([NO_SUBJECT]).collect();
    let horizons = horizons(function, &tracking, &of_subjects);

    let mut follower = Follower::new(function, &tracking);
    let mut at_entry: Vec<Option<Vec<Fact>>> = vec![None; function.blocks.len()];
    let arrivals = tracking.arrivals.iter().filter(|arrival| tracking.sizes[arrival.0 as usize] > 0);
    at_entry[0] =
        Some(arrivals.map(|&(value, place)| Fact::new(follower.holder(value), place)).take(MOST_FACTS / 2).collect());
    let mut is_due = vec![false; function.blocks.len()];
    is_due[0] = true;
    for round in 0.. {
        let mut goes_back = false;
        for block in function.block_ids() {
            if !std::mem::take(&mut is_due[block.index()]) {
                continue;
            }
            follower.start(block, at_entry[block.index()].as_deref().unwrap_or_default());
            for index in function.blocks[block.index()].instructions.range() {
                follower.reach(index as u32);
                follower.pass(index as u32);
            }
            follower.pass_arguments(block);
            sort_latest(&mut follower.facts);
            for &successor in function.successors(block) {
                let is_changed = match &mut at_entry[successor.index()] {
                    Some(known) => {
                        let (count, mut rest) = (known.len(), &follower.facts[..]);
                        if known[..] != *rest {
                            known.retain(|fact| {
                                rest = &rest[rest.iter().take_while(|&other| other < fact).count()..];
                                rest.first() == Some(fact)
                            });
                        }
                        known.len() < count
                    }
                    unknown => {
                        let start = function.blocks[successor.index()].instructions.start;
                        let wanted = follower.facts.iter().filter(|fact| horizons[fact.holder() as usize] >= start);
                        let known = unknown.insert(Vec::with_capacity(follower.facts.len()));
                        known.extend(wanted);
                        known.dedup();
                        true
                    }
                };
                is_due[successor.index()] |= is_changed;
                goes_back |= is_changed && successor <= block;
            }
        }
        if !goes_back {
            break;
        }
        for block in function.block_ids().filter(|_| round == MOST_ROUNDS) {
            if function.block_preds(block).iter().any(|&from| from >= block) {
                (at_entry[block.index()], is_due[block.index()]) = (Some(Vec::new()), true);
            }
        }
    }
    tracking.at_entry = at_entry;
    function.tracking = tracking;
}
