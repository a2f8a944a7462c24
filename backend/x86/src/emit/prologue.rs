//! Building and tearing down the frame, with its unwind rules, canary and probes.

use super::instruction::quad;
use super::*;
use crate::select::Assignment;
use iced_x86::OpKind;
use regalloc2::PReg;
use sancc_options::{CodeModel, RelocationModel};

const PAGE: u32 = 4096;
/// Where in a thread's segment the C library keeps the canary.
const CANARY_OFFSET: i32 = 0x28;
/// With more pops than this, returns jump to one epilogue.
const LONGEST_COPIED_EPILOGUE: usize = 2;
const LARGEST_UNROLLED_CLEARING: i32 = 64;

impl Emitter<'_> {
    pub(super) fn prologue(&mut self) {
        let frame = self.frame;
        self.is_bare = false;
        if let (Abi::Microsoft, Some(named)) = (self.signature().abi, self.signature().variadic_from) {
            for (&register, index) in MICROSOFT_ARGUMENTS.iter().zip(1..).skip(named as usize) {
                self.with_memory(
                    Code::Mov_rm64_r64,
                    &[Argument::Memory, quad(register)],
                    Memory::based(RSP, 8 * index),
                );
            }
        }
        if let Some(incoming) = self.realigned_arguments() {
            self.realign(&incoming);
        }
        let mut depth = 8;
        if frame.has_pointer {
            depth += 8;
            self.plain(Code::Push_r64, &[quad(RBP)]);
            self.rule(FrameRule::BaseOffset(depth));
            self.rule(FrameRule::Saved { register: dwarf_number(RBP), offset: -depth });
            self.plain(Code::Mov_rm64_r64, &[quad(RBP), quad(RSP)]);
            self.rule(FrameRule::BaseRegister(dwarf_number(RBP)));
        }
        for &register in &frame.saved {
            depth += 8;
            self.plain(Code::Push_r64, &[quad(register)]);
            self.note_depth(depth as u32);
            self.rule(FrameRule::Saved { register: dwarf_number(register), offset: -depth });
        }
        match frame.adjustment {
            0 => {}
            8 => self.plain(Code::Push_r64, &[quad(RAX)]),
            size if size >= PAGE && self.attributes.has(Attribute::PROBE_STACK) => self.lower_with_probes(depth as u32),
            size => self.with_number(&codes::SUBTRACT, RSP, Size::Quad, size.into()),
        }
        if frame.adjustment > 0 {
            self.note_depth(frame.depth);
        }
        if self.function.is_seen_at_exit {
            self.clear_frame();
        }
        if self.function.outgoing_alignment > 16 {
            self.with_number(&codes::AND, RSP, Size::Quad, -i64::from(self.function.outgoing_alignment));
        }
        for &(register, offset) in &frame.saved_vectors {
            let arguments = [Argument::Memory, self.preserved_part(register)];
            self.with_memory(Code::Movups_xmmm128_xmm, &arguments, Memory::anchored(Anchor::Incoming, offset));
            self.rule(FrameRule::Saved { register: dwarf_number(register), offset });
        }
        if let Some(area) = self.function.save_area {
            self.save_argument_registers(area);
        }
        if self.function.is_protected {
            self.with_canary(Code::Mov_r64_rm64);
            self.with_memory(Code::Mov_rm64_r64, &[Argument::Memory, quad(self.scratch())], self.canary_copy());
        }
    }

    /// Restates the unwind rules where bare code and framed code meet. Such a function has no frame pointer.
    pub(super) fn describe_frame(&mut self, is_bare: bool) {
        if std::mem::replace(&mut self.is_bare, is_bare) == is_bare {
            return;
        }
        self.note_depth(if is_bare { 8 } else { self.frame.depth });
        for (register, count) in self.frame.saved.iter().map(|&each| dwarf_number(each)).zip(2..) {
            self.rule(if is_bare {
                FrameRule::Restored(register)
            } else {
                FrameRule::Saved { register, offset: -8 * count }
            });
        }
    }

    fn preserved_part(&self, register: PReg) -> Argument {
        Argument::Register(register, Size::of_vector(8 * self.function.preserved_vector_size))
    }

    /// Wipes what earlier calls left where the locals now are. Deeper than `SCRUBBED_STACK`, few calls have been.
    fn clear_frame(&mut self) {
        let (top, size) = (self.frame.adjustment as i32, ir::SCRUBBED_STACK.min(self.frame.adjustment as i32));
        let zero = [Argument::Memory, Argument::Immediate(OpKind::Immediate32to64)];
        if size <= LARGEST_UNROLLED_CLEARING {
            for offset in (0..size).step_by(8) {
                self.with_memory(Code::Mov_rm64_imm32, &zero, Memory::based(RSP, offset));
            }
            return;
        }
        self.plain(Code::Xor_r32_rm32, &[Argument::Register(self.scratch(), Size::Long); 2]);
        self.with_number(&codes::SUBTRACT, self.scratch(), Size::Quad, size.into());
        let again = self.here();
        self.with_memory(
            Code::Mov_rm64_imm32,
            &zero,
            Memory { index: quad(self.scratch()), ..Memory::based(RSP, top) },
        );
        self.with_number(&codes::ADD, self.scratch(), Size::Quad, 8);
        self.jump(Some(Condition::NotEqual), again);
    }

    /// Where the arguments are, if the function realigns its stack.
    fn realigned_arguments(&self) -> Option<Assignment> {
        self.function.realigns_stack.then(|| Assignment::new(&self.signature().parameters, self.signature().abi))
    }

    /// Builds what an aligned call would have left: the arguments and the return address, below the caller's stack
    /// pointer. The rest of the function then needs to know nothing of it.
    fn realign(&mut self, incoming: &Assignment) {
        let (size, alignment) =
            (incoming.stack_size as i32, incoming.stack_alignment.max(self.function.stack_alignment) as i32);
        self.with_memory(Code::Lea_r64_m, &[quad(self.scratch()), Argument::Memory], Memory::based(RSP, 8));
        self.rule(FrameRule::Base { register: dwarf_number(self.scratch()), offset: 0 });
        self.with_number(&codes::AND, RSP, Size::Quad, (-alignment).into());
        self.with_number(&codes::SUBTRACT, RSP, Size::Quad, (-(size + 8)).rem_euclid(alignment).into());
        self.plain(Code::Push_r64, &[quad(self.scratch())]);
        for offset in (-8..size).step_by(8).rev() {
            self.with_memory(Code::Push_rm64, &[Argument::Memory], Memory::based(self.scratch(), offset));
        }
        self.rule(FrameRule::Base { register: dwarf_number(RSP), offset: 8 });
        self.rule(FrameRule::Saved { register: dwarf_number(RSP), offset: size });
    }

    /// Goes back to the caller's stack.
    fn undo_realignment(&mut self, incoming: &Assignment) {
        let saved = Memory::based(RSP, 8 + incoming.stack_size as i32);
        self.with_memory(Code::Mov_r64_rm64, &[quad(self.scratch()), Argument::Memory], saved);
        self.with_memory(Code::Lea_r64_m, &[quad(RSP), Argument::Memory], Memory::based(self.scratch(), -8));
        self.rule(FrameRule::Restored(dwarf_number(RSP)));
    }

    fn is_guard_in_variable(&self) -> bool {
        self.attributes.code.has(CodeFlags::GUARD_IN_VARIABLE) || self.module.settings.machine.is_darwin()
    }

    /// An instruction with the scratch register and the guard. For a guard in a variable, it must only load it.
    fn with_canary(&mut self, code: Code) {
        let (options, settings) = (self.attributes.code, &self.module.settings);
        let mut instruction = Instruction::new(code, &[quad(self.scratch()), Argument::Memory]);
        if self.is_guard_in_variable() {
            let is_direct =
                settings.relocation_model == RelocationModel::Static && settings.layout.model != CodeModel::Large;
            let modifier = if is_direct { Modifier::None } else { Modifier::GotPcRelative };
            instruction.memory = Memory::anchored(Anchor::Target(self.named("__stack_chk_guard"), modifier), 0);
            if !is_direct {
                self.put(&instruction);
                instruction.memory = Memory::based(self.scratch(), 0);
            }
        } else {
            instruction.memory.displacement = options.guard_offset.unwrap_or(CANARY_OFFSET);
            instruction.memory.is_thread_local = !options.has(CodeFlags::GUARD_IN_GS);
            instruction.kind = if options.has(CodeFlags::GUARD_IN_GS) { Kind::InGs } else { Kind::Plain };
        }
        self.put(&instruction);
    }

    /// A register that holds nothing on entry or on the way out.
    pub(super) fn scratch(&self) -> PReg {
        if self.signature().abi == Abi::PreserveNone { RBX } else { R11 }
    }

    fn canary_copy(&self) -> Memory {
        Memory::anchored(Anchor::Incoming, self.frame.canary)
    }

    /// Tells the unwinder how far the stack pointer is from the frame base, if it goes by that.
    pub(super) fn note_depth(&mut self, depth: u32) {
        if !self.frame.has_pointer {
            self.rule(FrameRule::BaseOffset(depth as i32));
        }
    }

    fn touch_stack(&mut self) {
        let arguments = [Argument::Memory, Argument::Immediate(OpKind::Immediate8to64)];
        self.with_memory(Code::Or_rm64_imm8, &arguments, Memory::based(RSP, 0));
    }

    /// Makes room for the locals a page at a time, so that no guard page is stepped over.
    fn lower_with_probes(&mut self, depth: u32) {
        let whole = self.frame.adjustment / PAGE * PAGE;
        self.with_memory(
            Code::Lea_r64_m,
            &[quad(self.scratch()), Argument::Memory],
            Memory::based(RSP, -(whole as i32)),
        );
        if !self.frame.has_pointer {
            self.rule(FrameRule::Base { register: dwarf_number(self.scratch()), offset: (depth + whole) as i32 });
        }
        let again = self.here();
        self.with_number(&codes::SUBTRACT, RSP, Size::Quad, PAGE.into());
        self.touch_stack();
        self.plain(Code::Cmp_r64_rm64, &[quad(RSP), quad(self.scratch())]);
        self.jump(Some(Condition::NotEqual), again);
        if !self.frame.has_pointer {
            self.rule(FrameRule::BaseRegister(dwarf_number(RSP)));
        }
        self.with_number(&codes::SUBTRACT, RSP, Size::Quad, (self.frame.adjustment - whole).into());
    }

    fn save_argument_registers(&mut self, area: RegisterSaveArea) {
        let place = |offset: usize| Memory::anchored(Anchor::Slot(area.slot), offset as i32);
        for (index, &register) in INTEGER_ARGUMENTS.iter().enumerate().skip(area.named_integers) {
            self.with_memory(Code::Mov_rm64_r64, &[Argument::Memory, quad(register)], place(8 * index));
        }
        if self.attributes.code.has(CodeFlags::NO_SSE2) {
            return;
        }
        let done = self.new_label();
        self.plain(Code::Test_rm8_r8, &[Argument::Register(RAX, Size::Byte); 2]);
        self.jump(Some(Condition::Equal), done);
        for index in area.named_vectors..VECTOR_ARGUMENT_COUNT {
            let arguments = [Argument::Memory, Argument::Register(vector(index), Size::Vector)];
            self.with_memory(Code::Movaps_xmmm128_xmm, &arguments, place(8 * INTEGER_ARGUMENTS.len() + 16 * index));
        }
        self.place(done);
    }

    pub(super) fn return_to_caller(&mut self) {
        if self.attributes.has(Attribute::NAKED) {
            return self.plain(Code::Ud2, &[]);
        }
        if self.is_bare {
            return self.go_back();
        }
        match self.epilogue {
            Some(epilogue) if self.function.is_protected || self.frame.saved.len() > LONGEST_COPIED_EPILOGUE => {
                return self.jump(None, epilogue);
            }
            _ => self.epilogue = Some(self.here()),
        }
        self.leave(|emitter| {
            if emitter.attributes.has(Attribute::SCRUB_STACK) && emitter.signature().abi == Abi::Usual {
                emitter.scrub();
            }
            if let Some(zeroing) = emitter.attributes.code.zeroing {
                emitter.zero_registers(zeroing);
            }
            emitter.go_back();
        });
    }

    /// Leaves nothing of the function's work but an integer result.
    fn scrub(&mut self) {
        let has_vectors = !self.attributes.code.has(CodeFlags::NO_SSE2);
        for register in members(CALLER_SAVED & if has_vectors { BASIC } else { GENERAL } & !mask(RAX)) {
            let (code, size) = if mask(register) & GENERAL == 0 {
                (Code::Xorps_xmm_xmmm128, Size::Vector)
            } else {
                (Code::Xor_r32_rm32, Size::Long)
            };
            self.plain(code, &[Argument::Register(register, size); 2]);
        }
        self.with_number(&codes::SUBTRACT, RCX, Size::Quad, ir::SCRUBBED_STACK.into());
        let (again, next) = (self.here(), Memory { index: quad(RCX), scale: 1, ..Memory::based(RSP, 0) });
        let (code, zero, step) = match has_vectors {
            true => (Code::Movups_xmmm128_xmm, Argument::Register(vector(0), Size::Vector), 16),
            false => (Code::Mov_rm64_r64, quad(RDX), 8),
        };
        self.with_memory(code, &[Argument::Memory, zero], next);
        self.with_number(&codes::ADD, RCX, Size::Quad, step);
        self.jump(Some(Condition::NotEqual), again);
    }

    pub(super) fn emit_canary_failure(&mut self) {
        if let Some(failure) = self.canary_failure {
            self.place(failure);
            self.call_named("__stack_chk_fail");
            self.plain(Code::Ud2, &[]);
        }
    }

    /// Tears down the frame, then lets `depart` emit the way out.
    pub(super) fn leave(&mut self, depart: impl FnOnce(&mut Self)) {
        self.set_frame_whole(false);
        self.tear_down(depart);
        self.set_frame_whole(true);
    }

    fn tear_down(&mut self, depart: impl FnOnce(&mut Self)) {
        let frame = self.frame;
        if self.function.is_protected {
            if self.is_guard_in_variable() {
                self.with_canary(Code::Mov_r64_rm64);
                self.with_memory(Code::Sub_r64_rm64, &[quad(self.scratch()), Argument::Memory], self.canary_copy());
            } else {
                self.with_memory(Code::Mov_r64_rm64, &[quad(self.scratch()), Argument::Memory], self.canary_copy());
                self.with_canary(Code::Sub_r64_rm64);
            }
            let failure = self.canary_failure.unwrap_or_else(|| self.new_label());
            self.canary_failure = Some(failure);
            self.jump(Some(Condition::NotEqual), failure);
        }
        for &(register, offset) in &frame.saved_vectors {
            let arguments = [self.preserved_part(register), Argument::Memory];
            self.with_memory(Code::Movups_xmm_xmmm128, &arguments, Memory::anchored(Anchor::Incoming, offset));
        }
        let realigned = self.realigned_arguments();
        if frame.depth == 8 && realigned.is_none() {
            return depart(self);
        }
        self.rule(FrameRule::RememberState);
        let is_moved = self.function.moves_stack_pointer || self.function.outgoing_alignment > 16;
        let mut depth = frame.depth - frame.adjustment;
        let uses_leave = frame.has_pointer && frame.saved.is_empty() && (is_moved || frame.adjustment > 0);
        match frame.adjustment {
            _ if uses_leave => {}
            _ if is_moved => {
                self.with_memory(
                    Code::Lea_r64_m,
                    &[quad(RSP), Argument::Memory],
                    Memory::based(RBP, 16 - depth as i32),
                );
            }
            0 => {}
            size => {
                self.with_number(&codes::ADD, RSP, Size::Quad, size.into());
                self.note_depth(depth);
            }
        }
        for &register in frame.saved.iter().rev() {
            depth -= 8;
            self.plain(Code::Pop_r64, &[quad(register)]);
            self.note_depth(depth);
        }
        if frame.has_pointer {
            if uses_leave {
                self.plain(Code::Leaveq, &[])
            } else {
                self.plain(Code::Pop_r64, &[quad(RBP)])
            }
            self.rule(FrameRule::Base { register: dwarf_number(RSP), offset: 8 });
        }
        if let Some(incoming) = realigned {
            self.undo_realignment(&incoming);
        }
        depart(self);
        self.rule(FrameRule::RestoreState);
    }

    /// Carves an object out of the stack, above the outgoing arguments. Its register holds the size, then the address.
    pub(super) fn allocate(&mut self, instruction: &Instruction) {
        let register: PReg = instruction.arguments[0].register().expect("the size is in a register");
        let alignment =
            instruction.immediate.max(self.function.outgoing_alignment.max(self.function.stack_alignment).into());
        let reserved = (self.function.outgoing_size as i64 + alignment - 1) & -alignment;
        if reserved > 0 {
            self.with_number(&codes::ADD, register, Size::Quad, reserved);
        }
        self.plain(Code::Neg_rm64, &[quad(register)]);
        self.plain(Code::Add_r64_rm64, &[quad(register), quad(RSP)]);
        self.with_number(&codes::AND, register, Size::Quad, -alignment);
        if self.attributes.has(Attribute::PROBE_STACK) {
            let again = self.here();
            self.touch_stack();
            self.with_number(&codes::SUBTRACT, RSP, Size::Quad, PAGE.into());
            self.plain(Code::Cmp_r64_rm64, &[quad(RSP), quad(register)]);
            self.jump(Some(Condition::Above), again);
        }
        self.plain(Code::Mov_r64_rm64, &[quad(RSP), quad(register)]);
        if self.attributes.has(Attribute::PROBE_STACK) {
            self.touch_stack();
        }
        if reserved > 0 {
            self.with_number(&codes::ADD, register, Size::Quad, reserved);
        }
    }
}
