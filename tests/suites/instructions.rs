//! Prints an example of every 64-bit instruction that iced-x86 encodes, and requires sancc to assemble it into
//! something that disassembles as iced-x86's own encoding does.

use iced_x86::{Code, Encoder, Formatter, GasFormatter, Instruction, OpCodeOperandKind, OpKind, Register};
use sancc_tests::{Checked, Sandbox};
use std::fmt::Write;

/// Each example is padded to this length, so that one that is misread cannot disturb the next.
const SPACING: usize = 32;

fn set_operand(instruction: &mut Instruction, index: u32, kind: OpCodeOperandKind, prefers_memory: bool) -> Option<()> {
    use Register::*;
    let name = format!("{kind:?}");
    let classes = [
        ("r8_", DL),
        ("r16_", DX),
        ("r32_", EDX),
        ("r64_", R9),
        ("mm_", MM1),
        ("xmmp3", XMM4),
        ("zmmp3", ZMM4),
        ("xmm_", XMM9),
        ("ymm_", YMM9),
        ("zmm_", ZMM17),
        ("kp1", K2),
        ("k_", K1),
        ("bnd_", BND0),
        ("tmm_", TMM1),
        ("seg_reg", FS),
        ("cr_", CR3),
        ("dr_", DR1),
        ("sti_", ST2),
    ];
    let fixed = [FS, GS, AL, CL, AX, DX, EAX, RAX, ST0]
        .into_iter()
        .find(|each| format!("{each:?}").eq_ignore_ascii_case(&name));
    let immediates = [
        ("imm8sex16", OpKind::Immediate8to16, 5),
        ("imm8sex32", OpKind::Immediate8to32, 5),
        ("imm8sex64", OpKind::Immediate8to64, 5),
        ("imm8_const_1", OpKind::Immediate8, 1),
        ("imm4", OpKind::Immediate8, 2),
        ("imm8", OpKind::Immediate8, 3),
        ("imm16", OpKind::Immediate16, 0x1234),
        ("imm32sex64", OpKind::Immediate32to64, 0x123456),
        ("imm32", OpKind::Immediate32, 0x123456),
        ("imm64", OpKind::Immediate64, 0x1234_5678_9abc),
    ];
    let implied =
        [("seg_rSI", OpKind::MemorySegRSI), ("es_rDI", OpKind::MemoryESRDI), ("seg_rDI", OpKind::MemorySegRDI)];
    if let Some(&(_, kind)) = implied.iter().find(|entry| entry.0 == name) {
        instruction.set_op_kind(index, kind);
    } else if let Some(&(_, kind, value)) = immediates.iter().find(|entry| name.starts_with(entry.0)) {
        let is_second = index > 0 && matches!(instruction.op_kind(index - 1), OpKind::Immediate8 | OpKind::Immediate16);
        instruction.set_op_kind(index, if is_second { OpKind::Immediate8_2nd } else { kind });
        instruction.set_immediate_i64(index, value);
    } else if name.starts_with("mem") || name == "sibmem" || (prefers_memory && name.contains("_or_mem")) {
        let vector_index = [('x', XMM3), ('y', YMM3), ('z', ZMM3)]
            .into_iter()
            .find(|entry| name.contains("vsib") && name.ends_with(entry.0));
        instruction.set_op_kind(index, OpKind::Memory);
        if name == "mem_offs" {
            instruction.set_memory_displacement64(0x1234_5678_9abc);
            instruction.set_memory_displ_size(8);
        } else {
            instruction.set_memory_base(RBX);
            instruction.set_memory_index(vector_index.map_or(RCX, |entry| entry.1));
        }
    } else {
        let class = classes.iter().find(|entry| name.starts_with(entry.0)).map(|entry| entry.1);
        let is_numbered =
            !name.contains('p') && !name.starts_with("seg") && !name.starts_with("cr") && !name.starts_with("r8");
        instruction.set_op_register(index, fixed.or(class.map(|first| first + if is_numbered { index } else { 0 }))?);
    }
    Some(())
}

/// Branches are left to the other tests.
fn example(code: Code, prefers_memory: bool) -> Option<(String, Vec<u8>)> {
    let (info, mut instruction) = (code.op_code(), Instruction::default());
    instruction.set_code(code);
    instruction.set_code_size(iced_x86::CodeSize::Code64);
    for (&kind, index) in info.op_kinds().iter().zip(0..) {
        set_operand(&mut instruction, index, kind, prefers_memory)?;
    }
    if info.can_use_op_mask_register() {
        instruction.set_op_mask(Register::K5);
    }
    instruction.set_is_broadcast(prefers_memory && info.can_broadcast());
    let (mut encoder, mut formatter, mut text) = (Encoder::new(64), GasFormatter::new(), String::new());
    encoder.encode(&instruction, 0).ok()?;
    formatter.format(&instruction, &mut text);
    if info.encoding() == iced_x86::EncodingKind::VEX && text.starts_with('v') {
        text.insert_str(0, "{vex} ");
    }
    Some((text, encoder.take_buffer()))
}

#[test]
fn every_instruction_assembles() -> Checked {
    let is_current = |code: &Code| {
        let info = code.op_code();
        // These two are assembled in their 32-bit forms, which do the same.
        let is_redundant = matches!(code, Code::EVEX_Vmovw_xmm_r64m16 | Code::EVEX_Vmovw_r64m16_xmm);
        let is_for_knights_corner = code.cpuid_features().contains(&iced_x86::CpuidFeature::KNC);
        !is_redundant && !is_for_knights_corner && info.is_instruction() && info.mode64() && !info.is_reserved_nop()
    };
    let mut examples: Vec<_> = Code::values()
        .filter(is_current)
        .flat_map(|code| [example(code, false), example(code, true)])
        .flatten()
        .collect();
    examples.sort();
    examples.dedup();
    assert!(examples.len() > 5000, "only {} examples", examples.len());
    let (mut text, mut bytes) = (String::new(), String::new());
    for (line, encoding) in &examples {
        let numbers: Vec<String> = encoding.iter().map(u8::to_string).collect();
        let _ = writeln!(text, "{line}; .balign {SPACING}, 0xcc");
        let _ = writeln!(bytes, ".byte {}; .balign {SPACING}, 0xcc", numbers.join(","));
    }
    let sandbox = Sandbox::default();
    sandbox.write("text.s", &text);
    sandbox.write("bytes.s", bytes);
    let disassemble = |name: &str| -> Checked<Vec<String>> {
        let script = format!("$CC -c {name}.s && llvm-objdump-19 -d --no-show-raw-insn {name}.o");
        let mut found = vec![String::new(); examples.len()];
        for (address, instruction) in
            sandbox.shell(&script).succeeded()?.stdout.lines().filter_map(|line| line.split_once(':'))
        {
            if let Ok(address) = usize::from_str_radix(address.trim(), 16) {
                found[address / SPACING] +=
                    &instruction.split('#').next().unwrap_or_default().trim().replace("int3", "");
            }
        }
        assert!(found.iter().filter(|text| text.is_empty()).count() < 10, "instructions are missing from {name}.o");
        Ok(found)
    };
    // Some examples are second encodings, or belong to processors that LLVM does not know.
    let pairs = examples.iter().zip(disassemble("bytes")?.into_iter().zip(disassemble("text")?));
    let wrong: Vec<_> =
        pairs.filter(|(_, (expected, found))| expected != found && !expected.contains("<unknown>")).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
    Ok(())
}
