//! Tells debug information where each variable is.

use super::Emitter;
use crate::helpers;
use crate::machine::{Anchor, BlockId, CALLEE_SAVED, FrameVariable, Function, Memory, RSP, dwarf_number, mask};
use crate::tracking::{Fact, Follower, Origin, Place, Subject, Tracking};
use sancc_mc::{Label, LocalLabel, Position, VariableLocation, VariableOperand, VariablePlace};

/// A piece of the function, and a position in it.
type Point = (u32, Position);

/// A subject's meaning and place from some point on.
#[derive(Clone, Copy)]
struct Stay {
    subject: u32,
    fact: Fact,
    /// Whether the place is a register that a report's thunk has saved.
    is_saved: bool,
    start: Point,
}

/// What is known of one subject.
#[derive(Clone, Copy)]
struct State {
    /// Where it is, if `round` is the latest, and whether that is saved.
    place: (Fact, bool),
    round: u32,
    /// How lasting that place is, while it is one of several candidates.
    merit: u8,
}

/// Turns the facts at each instruction into ranges of code.
pub struct Locator<'f> {
    tracking: &'f Tracking,
    follower: Follower<'f>,
    open: Vec<Stay>,
    closed: Vec<(Stay, Point)>,
    states: Vec<State>,
    /// The facts that may give their subjects new places, while those are chosen.
    candidates: Vec<(u32, Fact)>,
    /// How many times the places have been chosen.
    round: u32,
    /// The instruction in hand.
    index: u32,
}

impl<'f> Locator<'f> {
    pub fn new(function: &'f Function) -> Option<Box<Self>> {
        let tracking = Some(&function.tracking).filter(|tracking| !tracking.is_empty())?;
        let states =
            vec![State { place: (Fact::new(0, Place::Anywhere), false), round: 0, merit: 0 }; tracking.subjects.len()];
        let (follower, open, closed) = (Follower::new(function, tracking), Vec::new(), Vec::new());
        Some(Box::new(Self { tracking, follower, open, closed, states, candidates: Vec::new(), round: 1, index: 0 }))
    }

    /// The subject that a fact gives a place to, if that is in scope.
    #[inline]
    fn subject_of(&self, fact: Fact) -> Option<u32> {
        let subject = self.tracking.subject_of(fact);
        (*self.tracking.last_in_scope.get(subject as usize)? >= self.index && !fact.is_awaited()).then_some(subject)
    }

    /// From here on each subject is in the most lasting of its places, unless it can stay where it is.
    fn show(&mut self, point: Point, facts: &[Fact], has_saved: bool) {
        let saved = if has_saved { !CALLEE_SAVED } else { 0 };
        self.round += 1;
        let (round, mut staying) = (self.round, 0);
        for &fact in facts {
            let Some(subject) = self.subject_of(fact) else { continue };
            let state = &mut self.states[subject as usize];
            if state.round == round - 1 && state.place == (fact, fact.is_in(saved)) {
                (state.round, state.merit, staying) = (round, u8::MAX, staying + 1);
            } else if state.round != round {
                self.candidates.push((subject, fact));
            }
        }
        if staying < self.open.len() {
            let ended = self.open.extract_if(.., |stay| self.states[stay.subject as usize].round != round);
            self.closed.extend(ended.filter(|stay| stay.start < point).map(|stay| (stay, point)));
        }
        let first_new = self.open.len();
        for (subject, fact) in self.candidates.drain(..) {
            let merit = match fact.place() {
                Place::Register(register) => 1 + u8::from(mask(register) & CALLEE_SAVED != 0),
                _ => 3,
            };
            let (state, place) = (&mut self.states[subject as usize], (fact, fact.is_in(saved)));
            if state.round != round {
                self.open.push(Stay { subject, fact, is_saved: place.1, start: point });
            } else if state.merit >= merit {
                continue;
            }
            *state = State { place, round, merit };
        }
        for stay in &mut self.open[first_new..] {
            (stay.fact, stay.is_saved) = self.states[stay.subject as usize].place;
        }
    }
}

impl Emitter<'_> {
    fn point(&self) -> Point {
        (self.code.pieces.len() as u32, self.out.position())
    }

    pub(super) fn follow_into(&mut self, block: BlockId) {
        self.locator.iter_mut().for_each(|locator| locator.follower.enter(block));
    }

    /// The code of this instruction comes next.
    #[inline]
    pub(super) fn follow_to(&mut self, index: usize) {
        let point = self.point();
        let Some(locator) = &mut self.locator else { return };
        locator.index = index as u32;
        locator.follower.reach(index as u32);
        if std::mem::take(&mut locator.follower.has_changed) {
            let facts = std::mem::take(&mut locator.follower.facts);
            locator.show(point, &facts, false);
            locator.follower.facts = facts;
        }
    }

    #[inline]
    pub(super) fn follow_past(&mut self, index: usize) {
        self.locator.iter_mut().for_each(|locator| locator.follower.pass(index as u32));
    }

    /// Where the variables are now, for code that is emitted later.
    pub(super) fn whereabouts(&self) -> Vec<Fact> {
        let Some(locator) = &self.locator else { return Vec::new() };
        let mut facts = locator.follower.facts.clone();
        facts.retain(|&fact| locator.subject_of(fact).is_some());
        facts
    }

    /// With `has_saved`, the registers that a call may change are where a report's thunk puts them.
    pub(super) fn show_variables(&mut self, facts: &[Fact], has_saved: bool) {
        let point = self.point();
        if let Some(locator) = &mut self.locator {
            locator.index = 0;
            locator.show(point, facts, has_saved);
        }
    }

    pub(super) fn locate_variables(&mut self) {
        for &FrameVariable { variable, inlined_at, memory, alignment, is_indirect } in &self.function.variables {
            let offset = self.frame.offset(&memory).into();
            let place = if is_indirect {
                VariablePlace::At(VariableOperand::InFrame(offset), 0)
            } else {
                VariablePlace::Frame { offset, alignment }
            };
            self.code.debug.variables.push(VariableLocation { variable, inlined_at, place, range: None });
        }
        let Some(locator) = self.locator.take() else { return };
        let mut latest: Option<(Point, Label)> = None;
        for (stay, end) in locator.closed {
            let mut label_at = |point: Point| {
                let at = LocalLabel::At { piece: point.0, position: point.1 };
                latest.filter(|latest| latest.0 == point).map_or_else(|| self.code.labels.push(at), |latest| latest.1)
            };
            let range = (label_at(stay.start), label_at(end));
            latest = Some((end, range.1));
            let (meaning, operand) =
                (locator.tracking.meanings[stay.fact.holder() as usize], self.operand(locator.tracking, stay));
            let mut add = |(variable, inlined_at), place: VariablePlace| {
                self.code.debug.variables.push(VariableLocation { variable, inlined_at, place, range: Some(range) })
            };
            match &locator.tracking.subjects[stay.subject as usize] {
                &Subject::Variable(key) => add(key, VariablePlace::Value(operand, meaning.steps)),
                Subject::Base(variables) => {
                    variables.iter().for_each(|&(key, offset)| add(key, VariablePlace::At(operand, offset)))
                }
            }
        }
    }

    fn operand(&self, tracking: &Tracking, Stay { fact, is_saved, .. }: Stay) -> VariableOperand {
        let in_frame = |anchor: Anchor, offset: i32| {
            VariableOperand::InFrame(self.frame.offset(&Memory::anchored(anchor, offset)).into())
        };
        match (tracking.meanings[fact.holder() as usize].origin, fact.place()) {
            (Origin::Constant(number), _) => VariableOperand::Constant(number),
            (Origin::AddressOf(memory), _) => VariableOperand::FrameAddress(self.frame.offset(&memory).into()),
            (_, Place::Register(register)) if is_saved => VariableOperand::Behind(
                dwarf_number(RSP),
                helpers::saved_offset(register).expect("only those are shown"),
            ),
            (_, Place::Register(register)) => VariableOperand::Register(dwarf_number(register)),
            (_, Place::Spill(slot)) => in_frame(Anchor::Spill(slot), 0),
            (_, Place::Saved(offset)) => in_frame(Anchor::Slot(self.function.report_slot), offset as i32),
            (_, Place::Incoming(offset)) => in_frame(Anchor::Incoming, offset),
            (_, Place::Anywhere | Place::Awaited(_)) => unreachable!("what is held has a place"),
        }
    }
}
