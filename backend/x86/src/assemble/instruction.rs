//! Matches an instruction against iced-x86's tables, and emits the shortest form that fits.

use super::mnemonic::{self, Reading};
use super::operand::{MemoryOperand, Operand, Operands};
use super::*;
use crate::encode::Reference;
use crate::machine::Condition;
use iced_x86::{Code, EncodingKind, Instruction, Mnemonic, OpCodeInfo, OpCodeOperandKind as Kind, OpKind, Register};

#[rustfmt::skip]
const PREFIXES: [(&str, u8); 20] = [
    ("lock", 0xf0), ("rep", 0xf3), ("repe", 0xf3), ("repz", 0xf3), ("repne", 0xf2), ("repnz", 0xf2), ("bnd", 0xf2),
    ("xacquire", 0xf2), ("xrelease", 0xf3), ("notrack", 0x3e), ("data16", 0x66), ("addr32", 0x67), ("rex64", 0x48),
    ("rex.w", 0x48), ("cs", 0x2e), ("ds", 0x3e), ("es", 0x26), ("ss", 0x36), ("fs", 0x64), ("gs", 0x65),
];

/// What the mnemonic says beyond naming the operation.
#[derive(Clone, Copy)]
struct Demands {
    reading: Reading,
    is_absolute: bool,
    is_far: bool,
    encoding: Option<EncodingKind>,
}

#[derive(Clone, Copy)]
struct Match {
    instruction: Instruction,
    displacement: Option<Reference>,
    immediate: Option<Reference>,
}

/// Whether the kind of operand takes this register.
fn takes_register(kind: Kind, register: Register) -> bool {
    use Kind::*;
    match kind {
        r8_or_mem | r8_reg | r8_opcode => register.is_gpr8(),
        r16_or_mem | r16_reg | r16_reg_mem | r16_rm | r16_opcode => register.is_gpr16(),
        r32_or_mem | r32_or_mem_mpx | r32_reg | r32_reg_mem | r32_rm | r32_opcode | r32_vvvv => register.is_gpr32(),
        r64_or_mem | r64_or_mem_mpx | r64_reg | r64_reg_mem | r64_rm | r64_opcode | r64_vvvv => register.is_gpr64(),
        mm_or_mem | mm_reg | mm_rm => register.is_mm(),
        xmm_or_mem | xmm_reg | xmm_rm | xmm_vvvv | xmmp3_vvvv | xmm_is4 | xmm_is5 => register.is_xmm(),
        ymm_or_mem | ymm_reg | ymm_rm | ymm_vvvv | ymm_is4 | ymm_is5 => register.is_ymm(),
        zmm_or_mem | zmm_reg | zmm_rm | zmm_vvvv | zmmp3_vvvv => register.is_zmm(),
        k_or_mem | k_reg | kp1_reg | k_rm | k_vvvv => register.is_k(),
        bnd_or_mem_mpx | bnd_reg => register.is_bnd(),
        tmm_reg | tmm_rm | tmm_vvvv => register.is_tmm(),
        seg_reg => register.is_segment_register(),
        cr_reg => register.is_cr(),
        dr_reg => register.is_dr(),
        sti_opcode => register.is_st(),
        _ => {
            use Register::*;
            [(fs, FS), (gs, GS), (al, AL), (cl, CL), (ax, AX), (dx, DX), (eax, EAX), (rax, RAX), (st0, ST0)]
                .contains(&(kind, register))
        }
    }
}

/// The size of the register that the kind of operand takes in place of memory.
fn register_size(kind: Kind) -> Option<usize> {
    [Register::AL, Register::AX, Register::EAX, Register::RAX]
        .into_iter()
        .find(|&each| takes_register(kind, each))
        .map(Register::size)
}

fn takes_memory(kind: Kind) -> bool {
    // These kinds stand together in the table.
    (Kind::mem..=Kind::k_or_mem).contains(&kind) || kind == Kind::sibmem
}

/// The operand that a string instruction has whether it is written or not.
fn implied_memory(kind: Kind) -> Option<OpKind> {
    match kind {
        Kind::seg_rSI => Some(OpKind::MemorySegRSI),
        Kind::es_rDI => Some(OpKind::MemoryESRDI),
        Kind::seg_rDI => Some(OpKind::MemorySegRDI),
        Kind::seg_rBX_al => Some(OpKind::Memory),
        _ => None,
    }
}

impl Match {
    fn set_immediate(&mut self, index: u32, kind: Kind, reference: Reference, demands: Demands) -> Option<()> {
        let is_second =
            index > 0 && matches!(self.instruction.op_kind(index - 1), OpKind::Immediate8 | OpKind::Immediate16);
        // The width of the operation, and of the field.
        let (op_kind, width, field) = match kind {
            Kind::imm8 if is_second => (OpKind::Immediate8_2nd, 8, 8),
            Kind::imm8 | Kind::imm4_m2z => (OpKind::Immediate8, 8, 8),
            Kind::imm8_const_1 if reference.value.as_number() == Some(1) => (OpKind::Immediate8, 8, 8),
            Kind::imm8sex16 => (OpKind::Immediate8to16, 16, 8),
            Kind::imm8sex32 => (OpKind::Immediate8to32, 32, 8),
            Kind::imm8sex64 => (OpKind::Immediate8to64, 64, 8),
            Kind::imm16 => (OpKind::Immediate16, 16, 16),
            Kind::imm32 => (OpKind::Immediate32, 32, 32),
            Kind::imm32sex64 if !demands.is_absolute => (OpKind::Immediate32to64, 64, 32),
            Kind::imm64 => (OpKind::Immediate64, 64, 64),
            _ => return None,
        };
        let extend = |number: i64, bits: u32| number << (64 - bits) >> (64 - bits);
        let number = match reference.value.as_number() {
            Some(number) if width < 64 && !matches!(number >> width, 0 | -1) => return None,
            Some(number) => Some(extend(number, width)).filter(|&number| extend(number, field) == number)?,
            None if (field == 8 && width > 8) || self.immediate.replace(reference).is_some() => return None,
            None => 0,
        };
        self.instruction.set_op_kind(index, op_kind);
        self.instruction.set_immediate_i64(index, number);
        Some(())
    }

    fn set_memory(&mut self, index: u32, memory: MemoryOperand, is_offset: bool) {
        let instruction = &mut self.instruction;
        instruction.set_op_kind(index, OpKind::Memory);
        instruction.set_segment_prefix(memory.segment);
        instruction.set_memory_base(memory.base);
        instruction.set_memory_index(memory.index);
        instruction.set_memory_index_scale(if memory.index == Register::None { 1 } else { memory.scale });
        let full = if memory.base.size() == 4 || memory.index.is_gpr32() { 4 } else { 8 };
        match memory.displacement.value.as_number().filter(|_| !memory.base.is_ip()) {
            Some(number) => {
                instruction.set_memory_displacement64(number as u64);
                instruction.set_memory_displ_size(if is_offset || memory.base == Register::None {
                    full
                } else {
                    u32::from(number != 0)
                });
            }
            None => {
                instruction.set_memory_displ_size(full);
                self.displacement = Some(memory.displacement);
            }
        }
    }

    fn new(code: Code, operands: &Operands, list: &[Operand], demands: Demands) -> Option<Self> {
        let info = code.op_code();
        let mut found = Self { instruction: Instruction::default(), displacement: None, immediate: None };
        found.instruction.set_code(code);
        let is_string = info.op_kinds().iter().any(|&kind| implied_memory(kind).is_some() && kind != Kind::seg_rDI);
        let mut given = list.iter().copied();
        for (&kind, index) in info.op_kinds().iter().zip(0..) {
            if let Some(implied) = implied_memory(kind) {
                found.instruction.set_op_kind(index, implied);
                if kind == Kind::seg_rBX_al {
                    found.instruction.set_memory_base(Register::RBX);
                    found.instruction.set_memory_index(Register::AL);
                }
                if list
                    .iter()
                    .any(|operand| is_string && matches!(operand, Operand::Memory(memory) if !memory.base.is_gpr64()))
                {
                    return None;
                }
                match if is_string && !list.is_empty() { given.next() } else { None } {
                    Some(Operand::Memory(memory)) if kind != Kind::es_rDI && memory.segment != Register::DS => {
                        found.instruction.set_segment_prefix(memory.segment)
                    }
                    None | Some(Operand::Memory(_)) => {}
                    Some(_) => return None,
                }
                continue;
            }
            let implied = || {
                [Register::AL, Register::AX, Register::EAX, Register::RAX, Register::DX]
                    .into_iter()
                    .find(|&each| takes_register(kind, each))
            };
            match given.next().or_else(|| implied().filter(|_| is_string && list.is_empty()).map(Operand::Register))? {
                Operand::Register(register) if takes_register(kind, register) => {
                    found.instruction.set_op_register(index, register)
                }
                Operand::Register(_) => return None,
                Operand::Immediate(reference) => found.set_immediate(index, kind, reference, demands)?,
                Operand::Memory(memory) => {
                    let is_bare = memory.base == Register::None && memory.index == Register::None;
                    let is_branch = matches!(code.mnemonic(), Mnemonic::Call | Mnemonic::Jmp);
                    match kind {
                        Kind::br64_1 | Kind::br64_4 | Kind::xbegin_4 if is_bare && !operands.is_indirect => {
                            found.instruction.set_op_kind(index, OpKind::NearBranch64);
                            found.immediate = Some(memory.displacement);
                        }
                        _ if is_branch
                            && ((is_bare && !operands.is_indirect) || (kind == Kind::mem) != demands.is_far) =>
                        {
                            return None;
                        }
                        Kind::mem_offs if is_bare && demands.is_absolute => found.set_memory(index, memory, true),
                        _ if takes_memory(kind) && !demands.is_absolute => found.set_memory(index, memory, false),
                        _ => return None,
                    }
                }
            }
        }
        (given.next().is_none() && fits_suffix(info, list, demands.reading) && found.decorate(info, operands, demands))
            .then_some(found)
    }

    fn decorate(&mut self, info: &OpCodeInfo, operands: &Operands, demands: Demands) -> bool {
        let instruction = &mut self.instruction;
        instruction.set_op_mask(operands.mask);
        instruction.set_zeroing_masking(operands.zeroes);
        instruction.set_is_broadcast(operands.broadcast.is_some());
        instruction.set_rounding_control(operands.rounding);
        instruction.set_suppress_all_exceptions(operands.suppresses_exceptions);
        let is_decorated = instruction.has_op_mask()
            || operands.zeroes
            || operands.suppresses_exceptions
            || operands.rounding != Default::default();
        let fills_vector = |count: usize| {
            info.can_broadcast() && count * info.broadcast_memory_size().size() == info.memory_size().size()
        };
        // This form is the no-op, which leaves the upper half of the register alone.
        let is_no_op = info.code() == Code::Xchg_r32_EAX && instruction.op0_register() == Register::EAX;
        let size = if operands.broadcast.is_some() { info.broadcast_memory_size() } else { info.memory_size() }.size();
        operands.memory_size.is_none_or(|given| size == given || size == 0)
            && (!is_decorated || info.encoding() == EncodingKind::EVEX)
            && operands.broadcast.is_none_or(fills_vector)
            && demands.encoding.is_none_or(|encoding| encoding == info.encoding())
            && !is_no_op
    }
}

fn fits_suffix(info: &OpCodeInfo, list: &[Operand], reading: Reading) -> bool {
    let memory = list
        .iter()
        .position(|operand| matches!(operand, Operand::Memory(_)))
        .and_then(|index| info.op_kinds().get(index));
    let memory_size = memory.and_then(|&kind| register_size(kind));
    let sizes = || list.iter().map(Operand::register).filter(|register| register.is_gpr()).map(Register::size);
    if let Some(source) = reading.source_size {
        return memory_size.or(sizes().nth(1)) == Some(source)
            && reading.size.is_none_or(|size| sizes().next() == Some(size));
    }
    let is_x87 = matches!(info.op_code() >> 8, 0xd8..=0xdf)
        || (info.table() == iced_x86::OpCodeTableKind::Normal && matches!(info.op_code(), 0xd8..=0xdf));
    match (reading.size, memory_size) {
        (None, _) => true,
        (Some(size), _) if is_x87 || size > 8 => info.memory_size().size() == size,
        (Some(size), Some(memory_size)) => memory_size == size,
        (Some(size), None) if sizes().next().is_some() => sizes().any(|each| each == size),
        (Some(size), None) => matches!((info.operand_size(), size), (0, _) | (16, 2) | (32, 4) | (64, 8)),
    }
}

impl Assembler {
    pub(super) fn instruction(&mut self, cursor: &mut Cursor) -> Result<()> {
        let mut encoding = None;
        let name = loop {
            if cursor.eat(b'{') {
                encoding = match cursor.word() {
                    b"vex" | b"vex2" | b"vex3" => Some(EncodingKind::VEX),
                    b"evex" => Some(EncodingKind::EVEX),
                    other => return Err(format!("the prefix '{{{}}}' is not supported", cursor::shown(other))),
                };
                cursor.expect(b'}')?;
            }
            let name = cursor.keyword();
            let Some(&(_, byte)) = PREFIXES.iter().find(|prefix| prefix.0 == name) else { break name };
            self.out().bytes.push(byte);
            cursor.eat(b'/');
            if cursor.is_at_end() {
                return Ok(());
            }
        };
        if name.is_empty() || !name.is_ascii() {
            return Err(cursor.unexpected("an instruction"));
        }
        let mut operands = self.operands(cursor)?;
        if self.relaxable_jump(&name, &operands) {
            return Ok(());
        }
        // The short form of an exchange has the accumulator second.
        let is_short_exchange = name.starts_with("xchg")
            && matches!(
                operands.list[..],
                [Operand::Register(Register::AX | Register::EAX | Register::RAX), Operand::Register(_)]
            );
        if (name.starts_with("enter") && !self.is_intel) || is_short_exchange {
            operands.list.reverse();
        }
        let name = mnemonic::x87_name(&name, &operands, self.is_intel)
            .or_else(|| string_name(&name, &operands))
            .unwrap_or(name);
        let mut problem = format!("unknown instruction '{name}'");
        for reading in mnemonic::readings(&name) {
            let (is_absolute, is_far) =
                (name.starts_with("movabs"), name.starts_with("lcall") || name.starts_with("ljmp"));
            let demands = Demands { reading, is_absolute, is_far, encoding };
            let list: Vec<Operand> =
                operands.list.iter().copied().chain(reading.immediate.map(Operand::number)).collect();
            let varied = mnemonic::variations(reading.codes[0].mnemonic(), &list);
            for list in [list].into_iter().chain(varied) {
                if let Some(best) = self.shortest(&operands, &list, demands, &name)? {
                    return self.emit_match(best);
                }
            }
            problem = format!("invalid operands for '{name}'");
        }
        Err(problem)
    }

    /// Leaves the size of a direct jump to layout.
    fn relaxable_jump(&mut self, name: &str, operands: &Operands) -> bool {
        let condition = match name.strip_prefix('j') {
            Some("mp" | "mpq") => None,
            suffix => match suffix.and_then(Condition::named) {
                Some(condition) => Some(condition as u8),
                None => return false,
            },
        };
        let [Operand::Memory(MemoryOperand { base: Register::None, index: Register::None, displacement, .. })] =
            operands.list[..]
        else {
            return false;
        };
        if operands.is_indirect || !matches!(displacement.modifier, Modifier::None | Modifier::Plt) {
            return false;
        }
        let target = match displacement.value {
            Sum { plus: Some(target), minus: None, addend: 0 } => target,
            other => Target::Symbol(self.object.symbol_for(Expression::Sum(other))),
        };
        self.out().stretch(StretchKind::Branch { condition, target });
        true
    }

    fn shortest(
        &mut self,
        operands: &Operands,
        list: &[Operand],
        demands: Demands,
        name: &str,
    ) -> Result<Option<Match>> {
        let mut best: Option<((bool, bool, usize), Match)> = None;
        let mut memory_sizes = Vec::new();
        for found in demands.reading.codes.iter().filter_map(|&code| Match::new(code, operands, list, demands)) {
            self.trial.bytes.clear();
            let Ok(length) = self.encoding.encode(&mut self.trial, &found.instruction) else { continue };
            let info = found.instruction.op_code();
            memory_sizes.extend(
                found.instruction.op_kinds().any(|kind| kind == OpKind::Memory).then(|| info.memory_size().size()),
            );
            // A 16-bit form is never what is meant when another fits, and an AVX-512 one asks more of the processor.
            let is_avx512 = info.encoding() == EncodingKind::EVEX;
            let cost = (info.operand_size() == 16, is_avx512 != mnemonic::is_avx512_by_default(name), length);
            if best.is_none_or(|known| cost < known.0) {
                best = Some((cost, found));
            }
        }
        if memory_sizes.contains(&1) && memory_sizes.iter().any(|&size| size > 1) {
            return Err(format!("'{name}' needs a size suffix here"));
        }
        Ok(best.map(|best| best.1))
    }

    fn emit_match(&mut self, Match { instruction, displacement, immediate }: Match) -> Result<()> {
        let out = self.object.contents(self.section);
        let length = self.encoding.encode(out, &instruction)?;
        if let Some(reference) = displacement {
            self.encoding.refer_in_displacement(out, &instruction, length, reference, self.origin);
            // A plain number is the displacement itself, not a place to be reached.
            if let (Some(_), Some(fixup)) = (reference.value.as_number(), out.fixups.last_mut()) {
                (fixup.field, fixup.value) = (Field::SignExtended, reference.value);
            }
        }
        if let Some(mut reference) = immediate {
            if instruction.code() == Code::Call_rel32_64
                && reference.modifier == Modifier::None
                && reference.value.addend == 0
            {
                reference.modifier = Modifier::Plt;
            }
            self.encoding.refer_in_immediate(out, &instruction, length, reference, self.origin);
        }
        Ok(())
    }
}

/// A string instruction without a suffix takes its size from its register.
fn string_name(name: &str, operands: &Operands) -> Option<String> {
    let register = operands.list.iter().map(Operand::register).find(|register| register.is_gpr());
    let size = operands.memory_size.or(register.map(Register::size))?;
    let suffix = ["b", "w", "l", "q"].get(size.ilog2() as usize)?;
    (matches!(name, "stos" | "lods" | "scas") || (matches!(name, "movs" | "cmps") && register.is_none()))
        .then(|| format!("{name}{suffix}"))
}
