//! A sanitizer's report. In line are its tests; the call of its handler comes after the function's blocks.

use super::Emitter;
use super::instruction::quad;
use super::transfer::Way;
use crate::machine::{
    Anchor, Argument, CALLER_SAVED, Condition, Instruction, Kind, Memory, R11, Report, Size, VECTORS, members,
};
use crate::tracking::{Fact, Place};
use iced_x86::Code;
use regalloc2::PReg;
use sancc_ir::LocationId;
use sancc_mc::Label;
use smallvec::SmallVec;

pub struct Detour {
    report: Report,
    start: Label,
    back: Label,
    location: LocationId,
    whereabouts: Vec<Fact>,
}

impl Emitter<'_> {
    pub(super) fn test_for_report(&mut self, instruction: &Instruction) {
        let (report, start) = (self.function.reports[instruction.immediate as usize], self.new_label());
        match report.on_flags {
            Some(condition @ Condition::EqualAndNoParity) => {
                let passed = self.new_label();
                self.branch(condition, start, passed);
                self.place(passed);
            }
            Some(condition) => self.branch(condition, start, start),
            None => {}
        }
        for test in &self.function.setup_instructions[report.tests.range()] {
            let Kind::Branch(condition) = test.kind else { unreachable!("a test has its condition") };
            self.put(test);
            self.jump(Some(condition), start);
        }
        let (back, whereabouts) = (if report.recovers { self.here() } else { start }, self.whereabouts());
        self.detours.push(Detour { report, start, back, location: instruction.location, whereabouts });
    }

    pub(super) fn emit_detours(&mut self) {
        for Detour { report, start, back, location, mut whereabouts } in std::mem::take(&mut self.detours) {
            let saved = self.saved_places(&report);
            self.locate(location);
            self.show_variables(&whereabouts, false);
            self.place(start);
            self.move_saved(&saved, true);
            for fact in whereabouts.iter_mut().filter(|fact| fact.is_in(CALLER_SAVED)) {
                if let Some(&(_, offset)) = saved.iter().find(|each| fact.is_at(Place::Register(each.0))) {
                    *fact = fact.moved_to(Place::Saved(offset));
                }
            }
            whereabouts.retain(|fact| !fact.is_in(CALLER_SAVED));
            self.show_variables(&whereabouts, false);
            self.pass_arguments(&report);
            self.go_to(report.handler, Way::Call, R11);
            if report.recovers {
                self.move_saved(&saved, false);
                self.jump(None, back);
            }
        }
    }

    /// Each register with its offset in the slot. The vectors come first, since the slot's start is aligned.
    fn saved_places(&self, report: &Report) -> SmallVec<[(PReg, u32); 16]> {
        let (in_order, mut end) = (members(report.saved & VECTORS).chain(members(report.saved & !VECTORS)), 0);
        let place = |register: PReg| {
            let next = end + self.function.saved_size(register);
            (register, std::mem::replace(&mut end, next))
        };
        in_order.map(place).collect()
    }

    fn move_saved(&mut self, saved: &[(PReg, u32)], is_saving: bool) {
        for &(register, offset) in saved {
            let (size, [_, load, store]) = self.function.moves(register.class());
            let mut arguments = [Argument::Register(register, size), Argument::Memory];
            arguments.rotate_left(is_saving.into());
            let place = Memory::anchored(Anchor::Slot(self.function.report_slot), offset as i32);
            self.with_memory(if is_saving { store } else { load }, &arguments, place);
        }
    }

    /// All the moves happen as if at once.
    fn pass_arguments(&mut self, report: &Report) {
        let mut pending =
            SmallVec::<[Instruction; 6]>::from_slice(&self.function.setup_instructions[report.arguments.range()]);
        let register = |step: &Instruction, index: usize| step.arguments[index].register();
        while !pending.is_empty() {
            let is_free = |&index: &usize| {
                let reads_it =
                    |other: usize| other != index && register(&pending[other], 1) == register(&pending[index], 0);
                !(0..pending.len()).any(reads_it)
            };
            if let Some(index) = (0..pending.len()).find(is_free) {
                let step = pending.remove(index);
                if !matches!(step.arguments, [Argument::Register(_, Size::Quad), source, _] if source == step.arguments[0])
                {
                    self.put(&step);
                }
                continue;
            }
            // What is left is cycles, in which each register is read by one move.
            let [to, from] = [0, 1].map(|index| register(&pending[0], index).expect("it is in a cycle"));
            self.plain(Code::Xchg_rm64_r64, &[quad(to), quad(from)]);
            for step in &mut pending {
                if let Argument::Register(source, _) = &mut step.arguments[1] {
                    *source = if *source == to {
                        from
                    } else if *source == from {
                        to
                    } else {
                        *source
                    };
                }
            }
        }
    }
}
