//! `-fzero-call-used-regs`: clears registers as a function returns.

use super::Emitter;
use crate::machine::{Argument, GENERAL, Kind, LOW_VECTORS, Mask, PREDICATES, Size, VECTORS, mask, members};
use iced_x86::Code;
use sancc_ir::Type;
use sancc_options::{CodeFlags, Features, Zeroing};

const X87_DEPTH: usize = 8;

impl Emitter<'_> {
    /// Those that the function's own instructions name or write.
    fn used_registers(&self) -> Mask {
        let mut used = 0;
        for instruction in &self.function.instructions {
            let is_call = matches!(instruction.kind, Kind::Call | Kind::ThreadLocalCall);
            let named = instruction.arguments.into_iter().chain([instruction.memory.base, instruction.memory.index]);
            used |= named.filter_map(Argument::register).fold(0, |all, register| all | mask(register));
            used |= if is_call { self.function.fixed_registers(instruction) } else { instruction.clobbers };
        }
        used | if self.function.is_protected { mask(self.scratch()) } else { 0 }
    }

    pub(super) fn zero_registers(&mut self, zeroing: Zeroing) {
        let (code, roles) = (&self.attributes.code, self.function.roles);
        let existing = match () {
            () if zeroing.only_general || code.has(CodeFlags::NO_SSE) => GENERAL,
            () if self.goals.features.contains(Features::AVX512F) => GENERAL | VECTORS | PREDICATES,
            () => GENERAL | LOW_VECTORS,
        };
        let mut wanted = existing & roles.scratch;
        wanted &= if zeroing.only_used { self.used_registers() } else { Mask::MAX };
        wanted &= if zeroing.only_arguments { roles.arguments } else { Mask::MAX };
        for register in members(wanted) {
            let (code, size, count) = match mask(register) {
                own if own & GENERAL != 0 => (Code::Xor_r32_rm32, Size::Long, 2),
                own if own & LOW_VECTORS != 0 => (Code::Xorps_xmm_xmmm128, Size::Vector, 2),
                own if own & VECTORS != 0 => (Code::EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32, Size::Vector512, 3),
                _ => (Code::VEX_Kxorw_kr_kr_kr, Size::Predicate, 3),
            };
            self.plain(code, &[Argument::Register(register, size); 3][..count]);
        }
        let has_x87 = if zeroing.only_used { self.function.uses_x87 } else { !code.has(CodeFlags::NO_X87) };
        if has_x87 && !zeroing.only_general && !zeroing.only_arguments {
            let results = self.signature().results.iter().filter(|result| result.ty == Type::F80).count();
            (results..X87_DEPTH).for_each(|_| self.plain(Code::Fldz, &[]));
            (results..X87_DEPTH).for_each(|_| self.plain(Code::Fstp_sti, &[Argument::Stack(0)]));
        }
    }
}
