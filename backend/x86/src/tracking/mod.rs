//! Follows the source's variables through optimized code, for debug information.
//!
//! Selection notes which value each variable gets, and allocation where each value is made. From there on the final
//! instructions tell the rest: a value stays where it is until that is overwritten, alive or not, and goes wherever it is
//! copied. Nothing here changes the code.

mod extents;
mod facts;
mod flow;

pub use facts::{Fact, Place};
pub use flow::{Follower, settle};

use crate::machine::{Memory, Span};
use regalloc2::PReg;
use sancc_ir::{LocationId, VariableId};
use sancc_mc::Steps;

/// A variable, in one inlined copy of its function.
pub type Key = (VariableId, LocationId);

#[derive(Debug)]
pub enum Subject {
    Variable(Key),
    /// An address, with the variables that lie at some offset from it wherever it is known.
    Base(Vec<(Key, i32)>),
}

/// How a subject's value comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub subject: u32,
    pub origin: Origin,
    pub steps: Steps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The low bytes of some place.
    Held,
    Constant(i64),
    AddressOf(Memory),
}

/// From an instruction on, a subject has a meaning, or else is unknown.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub instruction: u32,
    pub subject: u32,
    pub meaning: Option<u32>,
    /// The virtual register of a meaning that is `Held`.
    pub value: Option<u32>,
}

/// An instruction leaves a virtual register's value in a place.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    pub instruction: u32,
    pub value: u32,
    pub place: Place,
}

#[derive(Debug, Default)]
pub struct Tracking {
    pub subjects: Vec<Subject>,
    pub meanings: Vec<Meaning>,
    /// For each meaning, how many bytes of its place it needs.
    pub meaning_sizes: Vec<u8>,
    /// For each subject, its meaning of being just what a place holds.
    pub plain_meanings: Vec<Option<u32>>,
    /// This and the next are in the order of their instructions.
    pub records: Vec<Record>,
    pub definitions: Vec<Definition>,
    /// Where the parameters are on entry. One that the code never reads has a number of its own.
    pub arrivals: Vec<(u32, Place)>,
    /// For each virtual register, how many of its bytes some variable may want.
    pub sizes: Vec<u8>,
    /// For each subject, the last instruction that is in its scope.
    pub last_in_scope: Vec<u32>,
    /// That of each meaning, and then `NO_SUBJECT`. It is read for every fact, so it is apart from the meanings.
    holder_subjects: Vec<u32>,
    /// For each block, what holds as it starts.
    at_entry: Vec<Option<Vec<Fact>>>,
}

/// That of a fact about a virtual register.
pub const NO_SUBJECT: u32 = u32::MAX;

impl Tracking {
    pub fn with_values(count: usize) -> Self {
        Self { sizes: vec![0; count], ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    #[inline]
    pub fn subject_of(&self, fact: Fact) -> u32 {
        self.holder_subjects[(fact.holder() as usize).min(self.meanings.len())]
    }

    /// These instructions have been copied to the function's end, from `start` on.
    pub fn copy_instructions(&mut self, span: Span, start: u32) {
        let moved =
            |instruction: u32| (span.start..span.end).contains(&instruction).then(|| instruction - span.start + start);
        let records =
            self.records.iter().filter_map(|each| Some(Record { instruction: moved(each.instruction)?, ..*each }));
        self.records.extend(Vec::from_iter(records));
        let definitions = self.definitions.iter();
        let definitions =
            definitions.filter_map(|each| Some(Definition { instruction: moved(each.instruction)?, ..*each }));
        self.definitions.extend(Vec::from_iter(definitions));
    }

    pub fn rename_registers(&mut self, span: Span, renamed: impl Fn(PReg) -> PReg) {
        for definition in self.definitions.iter_mut().filter(|each| (span.start..span.end).contains(&each.instruction))
        {
            if let Place::Register(register) = &mut definition.place {
                *register = renamed(*register);
            }
        }
    }

    /// So many instructions have been put before this one.
    pub fn make_room(&mut self, position: u32, count: u32) {
        let records = self.records.iter_mut().map(|each| &mut each.instruction);
        let all = records.chain(self.definitions.iter_mut().map(|each| &mut each.instruction));
        all.filter(|instruction| **instruction >= position).for_each(|instruction| *instruction += count);
    }
}
