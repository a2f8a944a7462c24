//! Migrates summaries and indices.

use super::types::{Header, Import, Index, ParameterUse, PassedPointer, Reach, SymbolSummary};
use crate::{try_map, wire};
use sancc_support::Result;

pub fn header(Header { mode, level, summary }: Header<'_>) -> Result<wire::Header<'_>> {
    let uses = |(function, uses): (u32, Vec<ParameterUse>)| (function, uses.into_iter().map(parameter_use).collect());
    let summary = wire::Summary {
        source_name: summary.source_name,
        instrumented_by: summary.instrumented_by,
        symbols: try_map(summary.symbols, symbol)?,
        awaited_instrumentation: summary.awaited_instrumentation,
        assembly_words: summary.assembly_words,
        parameter_uses: summary.parameter_uses.into_iter().map(uses).collect(),
        hot_calls: Vec::new(),
    };
    Ok(wire::Header { mode: mode.into(), level: level.into(), summary })
}

fn symbol(symbol: SymbolSummary<'_>) -> Result<wire::SymbolSummary<'_>> {
    Ok(wire::SymbolSummary {
        name: symbol.name,
        linkage: symbol.linkage.into(),
        is_defined: symbol.is_defined,
        is_root: symbol.is_root,
        is_pinned: symbol.is_pinned,
        inlinable_size: symbol.inlinable_size,
        effects: symbol.effects.migrate()?,
        calls: symbol.calls,
        references: symbol.references,
    })
}

fn parameter_use(ParameterUse { direct, passed }: ParameterUse) -> wire::ParameterUse {
    let pointer = |PassedPointer { callee, parameter, offsets }| wire::PassedPointer {
        callee,
        parameter,
        offsets: reach(offsets),
    };
    wire::ParameterUse { direct: reach(direct), passed: passed.into_iter().map(pointer).collect() }
}

fn reach(Reach { start, end }: Reach) -> wire::Reach {
    const LIMIT: i64 = 1 << 56;
    if (start, end) == (LIMIT, -LIMIT) {
        wire::Reach::Nothing
    } else if (start, end) == (-LIMIT, LIMIT) {
        wire::Reach::Anywhere
    } else {
        wire::Reach::Range { start, end }
    }
}

pub fn reaches(all: Vec<Reach>) -> Vec<wire::Reach> {
    all.into_iter().map(reach).collect()
}

pub fn index(Index { objects, plan }: Index<'_>) -> Result<wire::Index<'_>> {
    let import = |Import { unit, suffix, functions }| wire::Import { unit, suffix, functions };
    let plan = wire::Plan {
        suffix: plan.suffix,
        is_merged: plan.is_merged,
        interposable: plan.interposable,
        promoted: plan.promoted,
        internalized: plan.internalized,
        dropped: plan.dropped,
        effects: try_map(plan.effects, |(symbol, effects)| Ok((symbol, effects.migrate()?)))?,
        imports: plan.imports.into_iter().map(import).collect(),
        reaches: plan.reaches.into_iter().map(|(name, all)| (name, reaches(all))).collect(),
    };
    Ok(wire::Index { objects, plan })
}
