//! Fits written operands to one of the forms in iced-x86's tables.

use super::mnemonic::Reading;
use super::operand::{MemoryOperand, Operand, Operands};
use crate::encode::Reference;
use iced_x86::{Code, EncodingKind, Instruction, Mnemonic, OpCodeInfo, OpCodeOperandKind as Kind, OpKind, Register};

/// What the mnemonic says beyond naming the operation.
#[derive(Clone, Copy)]
pub struct Demands {
    pub reading: Reading,
    pub is_absolute: bool,
    pub is_far: bool,
    /// Whether `.code32` holds.
    pub is_32_bit: bool,
    pub encoding: Option<EncodingKind>,
}

#[derive(Clone, Copy)]
pub struct Match {
    pub instruction: Instruction,
    pub displacement: Option<Reference>,
    pub immediate: Option<Reference>,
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
            let segments = [(es, ES), (cs, CS), (ss, SS), (ds, DS), (fs, FS), (gs, GS)];
            let others = [(al, AL), (cl, CL), (ax, AX), (dx, DX), (eax, EAX), (rax, RAX), (st0, ST0)];
            segments.contains(&(kind, register)) || others.contains(&(kind, register))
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
fn implied_memory(kind: Kind, is_32_bit: bool) -> Option<OpKind> {
    match kind {
        Kind::seg_rSI => Some(if is_32_bit { OpKind::MemorySegESI } else { OpKind::MemorySegRSI }),
        Kind::es_rDI => Some(if is_32_bit { OpKind::MemoryESEDI } else { OpKind::MemoryESRDI }),
        Kind::seg_rDI => Some(if is_32_bit { OpKind::MemorySegEDI } else { OpKind::MemorySegRDI }),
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

    fn set_memory(&mut self, index: u32, memory: MemoryOperand, is_offset: bool, is_32_bit: bool) {
        let instruction = &mut self.instruction;
        instruction.set_op_kind(index, OpKind::Memory);
        instruction.set_segment_prefix(memory.segment);
        instruction.set_memory_base(memory.base);
        instruction.set_memory_index(memory.index);
        instruction.set_memory_index_scale(if memory.index == Register::None { 1 } else { memory.scale });
        let full = if is_32_bit || memory.base.size() == 4 || memory.index.is_gpr32() { 4 } else { 8 };
        match memory.displacement.value.as_number().filter(|_| !memory.base.is_ip()) {
            Some(number) => {
                // The upper half of the address is lost, so a constant of 32 bits may be written unsigned.
                let is_cut = (is_32_bit || instruction.code() == Code::Lea_r32_m) && u32::try_from(number).is_ok();
                instruction.set_memory_displacement64(if is_cut { number as i32 as u64 } else { number as u64 });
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

    pub fn new(code: Code, operands: &Operands, list: &[Operand], demands: Demands) -> Option<Self> {
        let (info, is_32_bit) = (code.op_code(), demands.is_32_bit);
        if !(if is_32_bit { info.mode32() } else { info.mode64() }) {
            return None;
        }
        let is_pointer = |register: Register| if is_32_bit { register.is_gpr32() } else { register.is_gpr64() };
        let mut found = Self { instruction: Instruction::default(), displacement: None, immediate: None };
        found.instruction.set_code(code);
        let is_string =
            info.op_kinds().iter().any(|&kind| implied_memory(kind, is_32_bit).is_some() && kind != Kind::seg_rDI);
        let mut given = list.iter().copied();
        for (&kind, index) in info.op_kinds().iter().zip(0..) {
            if let Some(implied) = implied_memory(kind, is_32_bit) {
                found.instruction.set_op_kind(index, implied);
                if kind == Kind::seg_rBX_al {
                    found.instruction.set_memory_base(if is_32_bit { Register::EBX } else { Register::RBX });
                    found.instruction.set_memory_index(Register::AL);
                }
                if list
                    .iter()
                    .any(|operand| is_string && matches!(operand, Operand::Memory(memory) if !is_pointer(memory.base)))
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
                        Kind::br64_1 | Kind::br64_4 | Kind::br32_1 | Kind::br32_4 | Kind::xbegin_4
                            if is_bare && !operands.is_indirect =>
                        {
                            let op_kind = if is_32_bit { OpKind::NearBranch32 } else { OpKind::NearBranch64 };
                            found.instruction.set_op_kind(index, op_kind);
                            found.immediate = Some(memory.displacement);
                        }
                        _ if is_branch
                            && ((is_bare && !operands.is_indirect) || (kind == Kind::mem) != demands.is_far) =>
                        {
                            return None;
                        }
                        _ if memory.base.is_gpr16() || memory.index.is_gpr16() => return None,
                        Kind::mem_offs if is_bare && demands.is_absolute => {
                            found.set_memory(index, memory, true, is_32_bit)
                        }
                        _ if takes_memory(kind) && !demands.is_absolute => {
                            found.set_memory(index, memory, false, is_32_bit)
                        }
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
            && (!operands.zeroes || instruction.has_op_mask())
            && operands.broadcast.is_none_or(fills_vector)
            && demands.encoding.is_none_or(|encoding| encoding == info.encoding())
            && !is_no_op
    }
}

pub fn is_x87(info: &OpCodeInfo) -> bool {
    matches!(info.op_code() >> 8, 0xd8..=0xdf)
        || (info.table() == iced_x86::OpCodeTableKind::Normal && matches!(info.op_code(), 0xd8..=0xdf))
}

fn fits_suffix(info: &OpCodeInfo, list: &[Operand], reading: Reading) -> bool {
    let memory = list
        .iter()
        .position(|operand| matches!(operand, Operand::Memory(_)))
        .and_then(|index| info.op_kinds().get(index));
    let memory_size = memory.and_then(|&kind| register_size(kind));
    // The register that names a port says nothing of the size.
    let is_port =
        |register: Register| matches!(info.mnemonic(), Mnemonic::In | Mnemonic::Out) && register == Register::DX;
    let registers = list.iter().map(Operand::register).filter(|&register| register.is_gpr() && !is_port(register));
    let sizes = || registers.clone().map(Register::size);
    if let Some(source) = reading.source_size {
        return memory_size.or(sizes().nth(1)) == Some(source)
            && reading.size.is_none_or(|size| sizes().next() == Some(size));
    }

    match (reading.size, memory_size) {
        (None, _) => true,
        (Some(size), _) if is_x87(info) || size > 8 => info.memory_size().size() == size,
        (Some(size), Some(memory_size)) => memory_size == size,
        (Some(size), None) if sizes().next().is_some() => sizes().any(|each| each == size),
        (Some(size), None) => matches!((info.operand_size(), size), (0, _) | (16, 2) | (32, 4) | (64, 8)),
    }
}
