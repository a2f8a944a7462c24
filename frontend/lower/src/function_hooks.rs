//! `-finstrument-functions`: a function tells the profiler when it starts and ends, even where it is inlined.

use crate::{Lowering, Shared};
use sancc_ir::{self as ir, Intrinsic};
use sancc_options::FunctionHooks;
use sancc_sema::{Attribute, Global};

impl Shared<'_, '_> {
    pub fn hooks_of(&self, global: &Global) -> FunctionHooks {
        // The intrinsics stand for instructions, and some can only be compiled where they are called.
        let is_exempt = self.codegen.function_hooks == FunctionHooks::None
            || global.attributes.has(Attribute::NO_INSTRUMENT_FUNCTION | Attribute::NAKED)
            || self.context.sources.position(global.location).file.starts_with(b"<sancc/");
        if is_exempt { FunctionHooks::None } else { self.codegen.function_hooks }
    }
}

impl Lowering<'_, '_, '_> {
    /// `event` is `enter` or `exit`.
    pub fn call_hook(&mut self, event: &str) {
        if self.shared.hooks_of(&self.unit[self.id]) == FunctionHooks::BeforeInlining {
            let (own, depth) = (self.ir.symbol, self.ir.integer(ir::Type::I32, 0));
            let caller = self.ir.intrinsic(Intrinsic::ReturnAddress, ir::Type::Pointer, &[depth]);
            let arguments = [self.ir.symbol_address(own), caller];
            self.call_runtime(&format!("__cyg_profile_func_{event}"), &[], &arguments);
        }
    }
}
