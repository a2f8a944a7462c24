//! Emits one instruction, expanding those that stand for several.

use super::transfer::Way;
use super::*;
use crate::encode::Reference;
use iced_x86::{OpKind, Register, RoundingControl};
use regalloc2::PReg;
use sancc_mc::Sum;
use sancc_options::Features;
use sancc_options::operations::Rounding;

pub fn quad(register: PReg) -> Argument {
    Argument::Register(register, Size::Quad)
}

/// A shorter code for an instruction whose first argument is the accumulator.
fn accumulator_form(code: Code, size: Size) -> Option<Code> {
    let families = [&codes::COMPARE, &codes::AND, &codes::ADD, &codes::OR, &codes::XOR, &codes::SUBTRACT];
    let forms = families.map(|family| (family.immediate, family.accumulator));
    let mut forms = forms.into_iter().chain([(codes::TEST_IMMEDIATE, codes::TEST_ACCUMULATOR)]);
    forms.find(|form| form.0[size] == code).map(|form| form.1[size])
}

fn extend(native: &mut iced_x86::Instruction, extension: Extension, immediate: i64) {
    match extension.fourth {
        Argument::Register(register, size) => native.set_op3_register(sized(register, size)),
        Argument::Immediate(kind) => {
            native.set_op3_kind(kind);
            native.set_immediate_i64(3, immediate);
        }
        _ => {}
    }
    if let Argument::Register(register, size) = extension.mask {
        native.set_op_mask(sized(register, size));
        native.set_zeroing_masking(extension.zeroes);
    }
    match extension.rounding {
        Rounding::Current => {}
        Rounding::Quiet => native.set_suppress_all_exceptions(true),
        Rounding::Nearest => native.set_rounding_control(RoundingControl::RoundToNearest),
        Rounding::Down => native.set_rounding_control(RoundingControl::RoundDown),
        Rounding::Up => native.set_rounding_control(RoundingControl::RoundUp),
        Rounding::TowardZero => native.set_rounding_control(RoundingControl::RoundTowardZero),
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, instruction: &Instruction) {
        if matches!(instruction.kind, Kind::Nothing | Kind::Unreachable) {
            return;
        }
        self.locate(instruction.location);
        if instruction.code == Code::VEX_Vzeroupper && !matches!(instruction.kind, Kind::Plain) {
            self.plain(Code::VEX_Vzeroupper, &[]);
        }
        match instruction.kind {
            Kind::Call => {
                self.call_or_jump(instruction, Way::Call);
                // The second return is an indirect jump.
                if self.function.returns_twice(instruction) {
                    self.landing_pad();
                }
            }
            Kind::TailCall if self.is_bare => self.call_or_jump(instruction, Way::Jump),
            Kind::TailCall => self.leave(|emitter| emitter.call_or_jump(instruction, Way::Jump)),
            Kind::Return => self.return_to_caller(),
            Kind::Report => self.test_for_report(instruction),
            Kind::Check(check) => self.check(check, instruction),
            Kind::Allocate => self.allocate(instruction),
            Kind::IndirectJump if self.attributes.code.has(CodeFlags::RETPOLINE) => self.go_through(R11, Way::Jump),
            Kind::IndirectJump | Kind::TableJump => {
                self.put(instruction);
                self.stop_speculation_after(Way::Jump);
            }
            Kind::FarAddress => {
                let Anchor::Target(target, modifier) = instruction.memory.anchor else {
                    unreachable!("it has a target")
                };
                let registers =
                    [0, 1].map(|index| instruction.arguments[index].register().expect("both are registers"));
                self.far_address(registers, target, modifier != Modifier::None);
            }
            Kind::ThreadLocalCall => self.thread_local_call(instruction.memory),
            Kind::Assembly | Kind::AssemblyGoto => self.statement(instruction),
            Kind::CopyIf(condition) => {
                let (copy, done) = (self.new_label(), self.new_label());
                self.branch(condition.inverse(), done, copy);
                self.place(copy);
                self.put(instruction);
                self.place(done);
            }
            _ => self.put(instruction),
        }
    }

    /// A direct call or jump.
    pub(super) fn transfer(&mut self, code: Code, target: Target) {
        if let Output::Bytes(_) = self.output {
            let reference = Reference { value: Sum::of(target, 0), modifier: Modifier::Plt };
            return everyday::encode_transfer(&mut self.out, code, reference);
        }
        let mut native = iced_x86::Instruction::default();
        native.set_code(code);
        native.set_op0_kind(OpKind::NearBranch64);
        let is_local =
            matches!(target, Target::Symbol(symbol) if self.module.symbols[ir::SymbolId(symbol.0)].linkage.is_local());
        let modifier =
            if is_local || self.module.settings.machine.is_darwin() { Modifier::None } else { Modifier::Plt };
        self.put_native(&native, Some(Reference { value: Sum::of(target, 0), modifier }));
    }

    pub(super) fn may_be_in_library(&self, target: Target) -> bool {
        match target {
            Target::Symbol(symbol) => !crate::binds_locally(self.module, &self.module.symbols[ir::SymbolId(symbol.0)]),
            Target::Label(label) => matches!(self.code.labels[label], LocalLabel::Named(_)),
        }
    }

    /// Leaves the variable's offset from the thread pointer in `rax`.
    fn call_descriptor(&mut self, entry: Memory, variable: Target) {
        self.with_memory(Code::Lea_r64_m, &[quad(RAX), Argument::Memory], entry);
        if let Output::Text(_) = self.output {
            return self.out.text(format!("callq\t*\0{}(%rax)", Modifier::TlsDescriptorCall.suffix()), Some(variable));
        }
        self.out.mark_descriptor_call(Sum::of(variable, 0), 0);
        self.with_memory(Code::Call_rm64, &[Argument::Memory], Memory { base: quad(RAX), ..Memory::NONE });
    }

    fn thread_local_call(&mut self, entry: Memory) {
        if let Anchor::Target(variable, Modifier::TlsDescriptor) = entry.anchor {
            return self.call_descriptor(entry, variable);
        }
        if let Anchor::Target(_, Modifier::TlsVariablePointer) = entry.anchor {
            self.with_memory(Code::Mov_r64_rm64, &[quad(RDI), Argument::Memory], entry);
            return self.with_memory(Code::Call_rm64, &[Argument::Memory], Memory::based(RDI, 0));
        }
        // Linkers rewrite the general-dynamic sequence in place, and so it is padded to sixteen bytes.
        let is_padded = matches!(entry.anchor, Anchor::Target(_, Modifier::TlsGeneralDynamic));
        self.out.bytes.extend(is_padded.then_some(0x66));
        self.put(&Instruction::new(Code::Lea_r64_m, &[quad(RDI), Argument::Memory]).at(entry));
        if is_padded {
            // A call through the GOT is a byte longer.
            let padding = &[0x66, 0x66, 0x48][usize::from(self.attributes.has(ir::Attribute::NO_PLT))..];
            self.out.bytes.extend_from_slice(padding);
        }
        let function = self.named("__tls_get_addr");
        self.go_nearby(function, Way::Call);
    }

    pub(super) fn plain(&mut self, code: Code, arguments: &[Argument]) {
        self.put(&Instruction::new(code, arguments));
    }

    pub(super) fn with_memory(&mut self, code: Code, arguments: &[Argument], memory: Memory) {
        self.put(&Instruction::new(code, arguments).at(memory));
    }

    pub(super) fn with_number(&mut self, family: &codes::Family, register: PReg, size: Size, number: i64) {
        let (code, kind) = family.with_immediate(size, number);
        self.put(
            &Instruction::new(code, &[Argument::Register(register, size), Argument::Immediate(kind)]).with(number),
        );
    }

    /// Emits an instruction that is just what its code says.
    #[inline]
    pub(super) fn put(&mut self, instruction: &Instruction) {
        if self.goals.features.contains(Features::AVX)
            && let Some(converted) = vex::converted(instruction)
        {
            return self.put_unconverted(&converted);
        }
        self.put_unconverted(instruction);
    }

    fn put_unconverted(&mut self, instruction: &Instruction) {
        let code = match instruction.arguments {
            [
                Argument::Register(RAX, size @ (Size::Byte | Size::Word | Size::Long | Size::Quad)),
                Argument::Immediate(_),
                _,
            ] => accumulator_form(instruction.code, size).unwrap_or(instruction.code),
            _ => instruction.code,
        };
        let has_prefix = matches!(instruction.kind, Kind::Extended(_) | Kind::InGs | Kind::Locked | Kind::Repeated)
            || (matches!(instruction.kind, Kind::TableJump) && self.module.settings.branch_protection);
        if let (Output::Bytes(_), false) = (&self.output, has_prefix) {
            let (memory, before) =
                (self.frame.resolve(instruction.memory), (self.out.bytes.len(), self.out.fixups.len()));
            if everyday::encode(&mut self.out, code, &instruction.arguments, &memory, instruction.immediate).is_some() {
                if cfg!(debug_assertions) {
                    self.check_everyday(instruction, code, before);
                }
                return;
            }
        }
        self.put_any(instruction, code);
    }

    /// Encodes the last instruction again, by the general encoder. It started after so many bytes and fixups.
    fn check_everyday(&mut self, instruction: &Instruction, code: Code, (bytes, fixups): (usize, usize)) {
        let first = (self.out.bytes.split_off(bytes), self.out.fixups.split_off(fixups));
        self.put_any(instruction, code);
        let essence = |fixup: &sancc_mc::Fixup| (fixup.position, fixup.size, fixup.field, fixup.modifier, fixup.value);
        assert_eq!(first.0, self.out.bytes[bytes..], "{instruction:?}");
        assert!(first.1.iter().map(essence).eq(self.out.fixups[fixups..].iter().map(essence)), "{instruction:?}");
    }

    #[inline(never)]
    fn put_any(&mut self, instruction: &Instruction, code: Code) {
        let mut native = iced_x86::Instruction::default();
        native.set_code(code);
        let mut reference = None;
        for (argument, index) in instruction.arguments.iter().zip(0..) {
            match *argument {
                Argument::Register(register, size) => native.set_op_register(index, sized(register, size)),
                Argument::Stack(depth) => native.set_op_register(index, Register::ST0 + u32::from(depth)),
                Argument::Mmx(number) => native.set_op_register(index, Register::MM0 + u32::from(number)),
                Argument::Memory => {
                    native.set_op_kind(index, OpKind::Memory);
                    reference = self.set_memory(&mut native, instruction.memory);
                }
                Argument::Immediate(kind) => {
                    native.set_op_kind(index, kind);
                    native.set_immediate_i64(index, instruction.immediate);
                }
                Argument::None | Argument::Operand(..) => break,
            }
        }
        match instruction.kind {
            Kind::Extended(extension) => extend(&mut native, extension, instruction.immediate),
            Kind::InGs => native.set_segment_prefix(Register::GS),
            Kind::Locked => native.set_has_lock_prefix(true),
            Kind::Repeated => {
                native.set_has_rep_prefix(true);
                native.set_op0_kind(OpKind::MemoryESRDI);
                native.set_op1_kind(OpKind::MemorySegRSI);
            }
            // The `notrack` prefix: a jump table's targets need no landing pads.
            Kind::TableJump if self.module.settings.branch_protection => native.set_segment_prefix(Register::DS),
            _ => {}
        }
        self.put_native(&native, reference);
    }

    #[inline]
    fn set_memory(&self, native: &mut iced_x86::Instruction, memory: Memory) -> Option<Reference> {
        let memory = self.frame.resolve(memory);
        let register = |argument: Argument| match argument {
            Argument::Register(register, size) => sized(register, size),
            _ => Register::None,
        };
        let (mut base, mut index) = (register(memory.base), register(memory.index));
        // These two bases need a displacement even when it is zero.
        if matches!(base, Register::RBP | Register::R13) && index.is_gpr() && memory.scale == 1 {
            (base, index) = (index, base);
        }
        native.set_memory_base(base);
        native.set_memory_index(index);
        native.set_memory_index_scale(memory.scale.into());
        if memory.is_thread_local {
            native.set_segment_prefix(Register::FS);
        }
        let Anchor::Target(target, modifier) = memory.anchor else {
            native.set_memory_displacement64(memory.displacement as u64);
            native.set_memory_displ_size(if base == Register::None { 8 } else { u32::from(memory.displacement != 0) });
            return None;
        };
        if !matches!(modifier, Modifier::TlsOffset | Modifier::TlsModuleOffset) {
            native.set_memory_base(Register::RIP);
        }
        native.set_memory_displ_size(8);
        Some(Reference { value: Sum::of(target, memory.displacement.into()), modifier })
    }

    #[inline]
    fn put_native(&mut self, native: &iced_x86::Instruction, reference: Option<Reference>) {
        let encoding = match &mut self.output {
            Output::Bytes(encoding) => encoding,
            Output::Text(printing) => return printing.print(&mut self.out, *native, reference),
        };
        match (encoding.encode(&mut self.out, native), reference) {
            (Ok(_), None) => {}
            (Ok(length), Some(reference)) => {
                encoding.refer_in_displacement(&mut self.out, native, length, reference, 0)
            }
            (Err(error), _) => panic!("cannot encode {:?}: {error}", native.code()),
        }
    }
}
