//! Calls, indirect jumps and returns, as hardening and the code model would have them; and addresses that are far away.

use super::Emitter;
use super::Output;
use super::instruction::quad;
use crate::machine::{Anchor, Argument, Instruction, Memory, R10, R11, RBX, Size, sized};
use iced_x86::Code;
use regalloc2::PReg;
use sancc_ir::{self as ir, SymbolKind};
use sancc_mc::{Modifier, Sum, Target};
use sancc_options::{CodeFlags, CodeModel, RelocationModel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Call,
    Jump,
}

impl Way {
    fn direct(self) -> Code {
        if self == Self::Call { Code::Call_rel32_64 } else { Code::Jmp_rel32_64 }
    }

    fn indirect(self) -> Code {
        if self == Self::Call { Code::Call_rm64 } else { Code::Jmp_rm64 }
    }
}

fn name_of(register: PReg) -> String {
    format!("{:?}", sized(register, Size::Quad)).to_ascii_lowercase()
}

impl Emitter<'_> {
    /// The instruction's third argument, if it has one, is the register to use in place of `r11`.
    #[inline]
    pub(super) fn call_or_jump(&mut self, instruction: &Instruction, way: Way) {
        match (instruction.arguments[0].register(), instruction.memory.anchor) {
            (Some(register), _) => self.go_through(register, way),
            (None, Anchor::Target(target, _)) => {
                self.go_to(target, way, instruction.arguments[2].register().unwrap_or(R11))
            }
            _ => unreachable!("a direct call has a target"),
        }
    }

    pub(super) fn call_named(&mut self, name: &str) {
        let target = self.named(name);
        self.go_to(target, Way::Call, R11);
    }

    #[inline]
    pub(super) fn go_to(&mut self, target: Target, way: Way, scratch: PReg) {
        if self.module.settings.layout.model == CodeModel::Large {
            let is_indirect = matches!(target, Target::Symbol(symbol)
                if matches!(self.module.symbols[ir::SymbolId(symbol.0)].kind, SymbolKind::Indirect(_)));
            let through_got = is_indirect || self.may_be_in_library(target);
            self.far_address([scratch, if scratch == R10 { RBX } else { R10 }], target, through_got);
        } else if self.attributes.code.has(CodeFlags::RETPOLINE) && self.bypasses_plt(target) {
            let entry = Memory::anchored(Anchor::Target(target, Modifier::GotPcRelative), 0);
            self.with_memory(Code::Mov_r64_rm64, &[quad(scratch), Argument::Memory], entry);
        } else {
            return self.go_nearby(target, way);
        }
        self.go_through(scratch, way);
    }

    #[inline]
    fn bypasses_plt(&self, target: Target) -> bool {
        self.attributes.has(ir::Attribute::NO_PLT) && self.may_be_in_library(target)
    }

    /// In one instruction.
    #[inline]
    pub(super) fn go_nearby(&mut self, target: Target, way: Way) {
        if !self.bypasses_plt(target) {
            return self.transfer(way.direct(), target);
        }
        let entry = Memory::anchored(Anchor::Target(target, Modifier::GotPcRelative), 0);
        self.with_memory(way.indirect(), &[Argument::Memory], entry);
        self.stop_speculation_after(way);
    }

    /// Unless it is `r10`, the register gives way to `r11` under a retpoline, which must then be free.
    pub(super) fn go_through(&mut self, mut register: PReg, way: Way) {
        let code = self.attributes.code;
        if !code.has(CodeFlags::RETPOLINE) {
            self.plain(way.indirect(), &[quad(register)]);
            return self.stop_speculation_after(way);
        }
        if register != R10 && register != R11 {
            self.plain(Code::Mov_r64_rm64, &[quad(R11), quad(register)]);
            register = R11;
        }
        let family =
            if code.has(CodeFlags::EXTERNAL_THUNKS) { "__x86_indirect_thunk_" } else { crate::helpers::RETPOLINE };
        let thunk = self.named(&format!("{family}{}", name_of(register)));
        // With it, a kernel can put `lfence; call *%r11` in the same bytes.
        self.out.bytes.extend(code.has(CodeFlags::PREFIXED_THUNK_CALLS).then_some(0x2e));
        self.transfer(way.direct(), thunk);
    }

    pub(super) fn stop_speculation_after(&mut self, way: Way) {
        if way == Way::Jump && self.attributes.code.has(CodeFlags::TRAP_AFTER_JUMP) {
            self.plain(Code::Int3, &[]);
        }
    }

    pub(super) fn go_back(&mut self) {
        if self.attributes.code.has(CodeFlags::RETURN_THUNK) {
            let thunk = self.named("__x86_return_thunk");
            return self.transfer(Code::Jmp_rel32_64, thunk);
        }
        self.plain(Code::Retnq, &[]);
        if self.attributes.code.has(CodeFlags::TRAP_AFTER_RETURN) {
            self.plain(Code::Int3, &[]);
        }
    }

    /// Puts an address in the first register, however far away it is, and leaves the flags alone.
    pub(super) fn far_address(&mut self, [result, scratch]: [PReg; 2], target: Target, through_got: bool) {
        if self.module.settings.relocation_model == RelocationModel::Static {
            return self.move_wide(result, Sum::of(target, 0), Modifier::None);
        }
        let (here, sum) = (Target::Label(self.here()), Memory { index: quad(result), ..Memory::based(scratch, 0) });
        let own_address = Memory::anchored(Anchor::Target(here, Modifier::None), 0);
        self.with_memory(Code::Lea_r64_m, &[quad(scratch), Argument::Memory], own_address);
        let first = if through_got { self.named(sancc_mc::elf::GOT_SYMBOL) } else { target };
        self.move_wide(result, Sum { minus: Some(here), ..Sum::of(first, 0) }, Modifier::None);
        self.with_memory(Code::Lea_r64_m, &[quad(if through_got { scratch } else { result }), Argument::Memory], sum);
        if through_got {
            self.move_wide(result, Sum::of(target, 0), Modifier::Got);
            self.with_memory(Code::Mov_r64_rm64, &[quad(result), Argument::Memory], sum);
        }
    }

    fn move_wide(&mut self, register: PReg, value: Sum, modifier: Modifier) {
        if let Output::Text(_) = self.output {
            let minus = value.minus.map(|base| format!("-{}", self.spell_target(base, Modifier::None, 0)));
            let line =
                format!("movabsq\t$\0{}{}, %{}", modifier.suffix(), minus.unwrap_or_default(), name_of(register));
            return self.out.text(line, value.plus);
        }
        let number = register.hw_enc() as u8;
        self.out.bytes.extend([0x48 | number >> 3, 0xb8 | number & 7]);
        self.out.modified_value(value, 8, modifier, 0);
    }
}
