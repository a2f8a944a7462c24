//! Hands what flags and pragmas ask of loops on to the optimizer.

use crate::{Lowering, ir};
use sancc_options::{CodeGenOptions, LoopHints, OptimizationLevel, Wish};

/// The passes that flags turn off for a function. Where it has pragmas, which overrule the flags, hints do that instead.
pub fn disabled_loop_passes(codegen: &CodeGenOptions, has_hints: bool) -> impl Iterator<Item = &'static str> {
    let (loops, is_off) = (codegen.loops, |choice: Option<bool>| choice == Some(false));
    let passes = [
        ("loop-unroll", is_off(loops.unrolls) && !has_hints),
        ("loop-unroll-partly", is_off(loops.unrolls) && !has_hints),
        ("loop-vectorize", is_off(loops.vectorizes) && !has_hints),
        ("slp-vectorizer", is_off(loops.vectorizes_stores)),
    ];
    passes.into_iter().filter_map(|(name, is_disabled)| is_disabled.then_some(name))
}

impl Lowering<'_, '_, '_> {
    /// At the start of a loop's body.
    pub fn hint_loop(&mut self, mut hints: LoopHints) {
        let codegen = self.shared.codegen;
        if !codegen.optimization.optimizes() || !self.is_live() {
            return;
        }
        let level_tries = matches!(codegen.optimization, OptimizationLevel::O2 | OptimizationLevel::O3);
        for (wish, flag) in
            [(&mut hints.vectorize, codegen.loops.vectorizes), (&mut hints.unroll, codegen.loops.unrolls)]
        {
            *wish = match (*wish, flag) {
                (Wish::None, Some(true)) if !level_tries => Wish::WhereItPays,
                (Wish::None, Some(false)) if self.source.has_loop_hints => Wish::Never,
                (own, _) => own,
            };
        }
        if hints != LoopHints::default() {
            let number = self.ir.constant(ir::Type::I64, hints.to_number().into());
            self.ir.intrinsic(ir::Intrinsic::LoopHints, ir::Type::Void, &[number]);
        }
    }
}
