//! Gives the options the target's defaults, and refuses what its back end cannot take.

use super::invocation::{Invocation, Stage};
use sancc_options::{Abilities, RelocationModel, Sanitizers};
use sancc_support::{Result, error};

pub fn settle(invocation: &mut Invocation, relocation_model: Option<RelocationModel>) -> Result<()> {
    let codegen = &mut invocation.codegen;
    let record = codegen.target.record();
    let (triple, can) = (record.triple, |ability: Abilities| record.abilities.contains(ability));
    codegen.relocation_model = relocation_model.unwrap_or(record.usual_relocation_model);
    codegen.no_unwind_tables |= !can(Abilities::UNWIND_TABLES);
    codegen.intents.no_speculative_code_motion |= record.is_verified;
    codegen.intents.refine_value_range_with_original_variable |= record.is_verified;

    if let Some(feature) = (codegen.target.features - record.features).names().next() {
        return Err(error!("the target '{triple}' has no '{feature}'"));
    }
    let needing_support = codegen.sanitizers.enabled - Sanitizers::LANGUAGE_CHECKS;
    if !needing_support.is_empty() && !can(Abilities::SANITIZERS) {
        return Err(error!("'-fsanitize={}' is not supported on the target '{triple}'", needing_support.first_name()));
    }
    let makes_code = invocation.stage >= Stage::Assembly && !invocation.emit_ir && invocation.queries.is_empty();
    if makes_code && !can(Abilities::MACHINE_CODE) {
        return Err(error!("sancc makes no machine code for {triple}; use -S -emit-llvm, and give the result to llc"));
    }
    Ok(())
}
