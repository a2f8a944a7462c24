//! The address sanitizer's check.
//!
//! In line there is only a test of shadow memory for zero, which needs one scratch register. What follows when it is
//! not zero comes after the function's blocks. A function with checks counts as making calls, so its stack is
//! aligned and nothing of it is in the red zone.

use super::instruction::quad;
use super::*;
use crate::helpers;
use crate::tracking::{Fact, Place};
use iced_x86::OpKind;
use regalloc2::PReg;
use sancc_ir::Check;
use sancc_options::CodeModel;

const GRANULE: u32 = 8;

/// One test of shadow memory, for `size` bytes at `offset` within the access.
#[derive(Clone, Copy)]
struct Probe {
    offset: i32,
    size: u32,
    failed: Label,
    passed: Label,
}

pub struct SlowPath {
    check: Check,
    address: Memory,
    scratch: PReg,
    location: LocationId,
    /// For a check that is made only out of line: where it starts, and where it goes back to.
    detour: Option<[Label; 2]>,
    probes: [Option<Probe>; 2],
    whereabouts: Vec<Fact>,
}

impl Emitter<'_> {
    pub(super) fn check(&mut self, check: Check, instruction: &Instruction) {
        if check.size == 0 {
            return;
        }
        let scratch = instruction.arguments[0].register().expect("the scratch is a register");
        let mut whereabouts = self.whereabouts();
        whereabouts.retain(|fact| !fact.is_in(mask(scratch)));
        let (address, location) = (instruction.memory, instruction.location);
        let mut path = SlowPath { check, address, scratch, location, detour: None, probes: [None; 2], whereabouts };
        if let word @ Argument::Register(_, size) = instruction.arguments[1] {
            let start = self.new_label();
            self.plain(codes::TEST[size], &[word, word]);
            self.jump(Some(Condition::NotEqual), start);
            path.detour = Some([start, self.here()]);
        } else if !check.is_regular()
            && check.size <= 7 * GRANULE
            && self.goals.optimize
            && self.module.settings.shadow_offset.is_none()
        {
            // One test covers every granule that it might reach.
            let start = self.new_label();
            self.test_shadow(&path, 0, (check.size + GRANULE - 1).next_power_of_two());
            self.jump(Some(Condition::NotEqual), start);
            path.detour = Some([start, self.here()]);
        } else {
            self.probe(&mut path);
        }
        self.slow_paths.push(path);
    }

    /// Compares with zero the shadow of so many bytes, from the granule of this offset in the access on.
    fn test_shadow(&mut self, path: &SlowPath, offset: i32, size: u32) {
        self.load_address(path.scratch, path.address, offset);
        self.shift(Code::Shr_rm64_imm8, path.scratch, 3);
        let shadow = self.shadow_at(path.scratch);
        let granules = [Size::Byte, Size::Word, Size::Long, Size::Quad][size.div_ceil(GRANULE).ilog2() as usize];
        let (code, kind) = codes::COMPARE.with_immediate(granules, 0);
        self.with_memory(code, &[Argument::Memory, Argument::Immediate(kind)], shadow);
    }

    fn probe(&mut self, path: &mut SlowPath) {
        let check = path.check;
        // Of any other access, all that is in the first granule is tested, and the last byte. Of a long one, up to eight granules.
        let ends = if check.is_regular() {
            [Some((0, check.size)), None]
        } else {
            let first = if check.size >= 16 { 1 << check.size.min(64).ilog2() } else { check.size.min(GRANULE) };
            [Some((0, first)), Some((check.size as i32 - 1, 1))]
        };
        path.probes = ends.map(|end| {
            let ((offset, size), failed) = (end?, self.new_label());
            self.test_shadow(path, offset, size);
            match path.detour {
                Some([_, back]) if check.is_regular() || offset > 0 => {
                    self.jump(Some(Condition::Equal), back);
                    // The first probe's failure comes next.
                    if offset > 0 {
                        self.jump(None, failed);
                    }
                    Some(Probe { offset, size, failed, passed: back })
                }
                _ => {
                    self.jump(Some(Condition::NotEqual), failed);
                    Some(Probe { offset, size, failed, passed: self.here() })
                }
            }
        });
    }

    fn shift(&mut self, code: Code, register: PReg, count: i64) {
        self.put(&Instruction::new(code, &[quad(register), Argument::Immediate(OpKind::Immediate8)]).with(count));
    }

    fn load_address(&mut self, register: PReg, mut address: Memory, offset: i32) {
        address.displacement = address.displacement.wrapping_add(offset);
        match address.base.register() {
            Some(base) if address == Memory::based(base, 0) && base == register => {}
            Some(base) if address == Memory::based(base, 0) => {
                self.plain(Code::Mov_r64_rm64, &[quad(register), quad(base)])
            }
            _ => self.with_memory(Code::Lea_r64_m, &[quad(register), Argument::Memory], address),
        }
    }

    fn shadow_offset(&self) -> u64 {
        self.module.settings.shadow_offset.unwrap_or(ir::DEFAULT_SHADOW_OFFSET)
    }

    fn shadow_displacement(&self) -> Option<i32> {
        i32::try_from(self.shadow_offset() as i64).ok()
    }

    /// The shadow of the granule whose number is in the register.
    fn shadow_at(&mut self, register: PReg) -> Memory {
        if self.shadow_displacement().is_none() {
            let offset = self.code.labels.push(LocalLabel::Constant(self.shadow_offset().to_le_bytes().into()));
            let offset = Memory::anchored(Anchor::Target(Target::Label(offset), Modifier::None), 0);
            self.with_memory(Code::Add_r64_rm64, &[quad(register), Argument::Memory], offset);
        }
        Memory::based(register, self.shadow_displacement().unwrap_or(0))
    }

    pub(super) fn emit_slow_paths(&mut self) {
        for mut path in std::mem::take(&mut self.slow_paths) {
            self.locate(path.location);
            self.show_variables(&path.whereabouts, false);
            if let Some([start, _]) = path.detour {
                self.place(start);
                self.probe(&mut path);
            }
            let report = self.new_label();
            let mut done = report;
            for (index, probe) in path.probes.into_iter().flatten().enumerate() {
                if index > 0 {
                    self.jump(None, report);
                }
                self.place(probe.failed);
                if probe.size < GRANULE {
                    self.test_partial_granule(&path, probe);
                }
                done = probe.passed;
            }
            self.place(report);
            if self.can_save_registers(path.check) {
                self.report_through_thunk(&mut path);
                continue;
            }
            path.whereabouts.retain(|fact| !fact.is_in(CALLER_SAVED));
            self.show_variables(&path.whereabouts, false);
            if path.check.recovers {
                self.report_and_resume(&path, done);
            } else {
                self.load_address(RDI, path.address, 0);
                self.report(path.check);
            }
        }
        if self.function.calls_out_of_line() {
            self.plain(Code::Ud2, &[]);
        }
    }

    /// The thunk moves the stack pointer for good, and reaches the runtime by a plain jump.
    fn can_save_registers(&self, check: Check) -> bool {
        check.is_regular()
            && !check.recovers
            && self.frame.has_pointer
            && self.module.settings.layout.model != CodeModel::Large
            && !self.attributes.code.has(CodeFlags::NO_SSE)
    }

    /// A debugger that stops in the report then finds the variables that were in any register.
    fn report_through_thunk(&mut self, path: &mut SlowPath) {
        let is_changed = path.address != Memory::based(RDI, 0);
        let is_kept = is_changed && path.scratch != RDI && self.function.held & mask(RDI) != 0;
        if is_kept {
            self.plain(Code::Mov_r64_rm64, &[quad(path.scratch), quad(RDI)]);
        }
        self.load_address(RDI, path.address, 0);
        path.whereabouts.retain_mut(|fact| match fact.place() {
            Place::Register(RDI) if is_changed => {
                *fact = fact.moved_to(Place::Register(path.scratch));
                is_kept
            }
            Place::Register(register) => {
                mask(register) & CALLEE_SAVED != 0 || helpers::saved_offset(register).is_some()
            }
            _ => true,
        });
        self.show_variables(&path.whereabouts, true);
        let access = if path.check.is_write { "store" } else { "load" };
        self.call_named(&format!("{}{access}{}", helpers::REPORT, path.check.size));
    }

    /// A positive shadow byte is the count of the granule's bytes that may be touched.
    fn test_partial_granule(&mut self, path: &SlowPath, probe: Probe) {
        let (scratch, byte) = (path.scratch, Argument::Register(path.scratch, Size::Byte));
        let kept = Memory::anchored(Anchor::Slot(self.function.check_slot.expect("a check reserves it")), 0);
        let shadow = Memory::based(scratch, self.shadow_displacement().unwrap_or(0));
        self.with_memory(Code::Mov_r8_rm8, &[byte, Argument::Memory], shadow);
        self.with_memory(Code::Mov_rm8_r8, &[Argument::Memory, byte], kept);
        self.load_address(scratch, path.address, probe.offset);
        self.with_number(&codes::AND, scratch, Size::Long, (GRANULE - 1).into());
        if probe.size > 1 {
            self.with_number(&codes::ADD, scratch, Size::Long, (probe.size - 1).into());
        }
        self.with_memory(Code::Cmp_r8_rm8, &[byte, Argument::Memory], kept);
        self.jump(Some(Condition::Less), probe.passed);
    }

    /// Calls the report function; the address is in its place already.
    fn report(&mut self, check: Check) {
        const SIZES: [&str; 5] = ["1", "2", "4", "8", "16"];
        let size = if check.is_regular() { SIZES[check.size.trailing_zeros() as usize] } else { "_n" };
        if !check.is_regular() {
            self.put(&Instruction::constant(|size| Argument::Register(RSI, size), check.size.into()));
        }
        let (access, recovery) =
            (if check.is_write { "store" } else { "load" }, if check.recovers { "_noabort" } else { "" });
        // A report names the bug after the granule at its address. This function finds the first byte that is at fault.
        let is_long = !check.is_regular() && check.size > GRANULE;
        let (start, size) = if is_long { ("__asan_", "N") } else { ("__asan_report_", size) };
        self.call_named(&[start, access, size, recovery].concat());
    }

    fn report_and_resume(&mut self, path: &SlowPath, resume: Label) {
        // The scratch register carries the address past the move of the stack pointer.
        self.load_address(path.scratch, path.address, 0);
        let live = self.function.held & CALLER_SAVED & !mask(path.scratch);
        let step = self.function.vector_size.max(16);
        let room = step * live.count_ones();
        let each_register = |emitter: &mut Self, is_saving: bool| {
            for (register, index) in members(live).zip(0..) {
                let (size, [_, load, store]) = emitter.function.moves(register.class());
                let mut arguments = [Argument::Register(register, size), Argument::Memory];
                arguments.rotate_left(is_saving.into());
                let place = Memory::based(RSP, step as i32 * index);
                emitter.with_memory(if is_saving { store } else { load }, &arguments, place);
            }
        };
        self.with_number(&codes::SUBTRACT, RSP, Size::Quad, room.into());
        self.note_depth(self.frame.depth + room);
        each_register(self, true);
        self.load_address(RDI, Memory::based(path.scratch, 0), 0);
        self.report(path.check);
        each_register(self, false);
        self.with_number(&codes::ADD, RSP, Size::Quad, room.into());
        self.note_depth(self.frame.depth);
        self.jump(None, resume);
    }
}
