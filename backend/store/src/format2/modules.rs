//! Migrates a module's symbols and debug information.

use super::choices::FEATURES;
use super::functions::{body, signature};
use super::link::reaches;
use super::optional;
use super::types::{
    Address, Attributes, Comdat, DebugInfo, DebugMember, DebugType, DebugVariable, Initializer, Machine, Module, Piece,
    Scope, ScopeKind, Settings, Symbol, SymbolKind, Variable,
};
use crate::record::Recorder;
use crate::{StoredModule, try_map, unknown, wire};
use sancc_support::Result;

pub fn module(module: Module) -> Result<StoredModule> {
    let initializer = |Initializer { priority, function }| wire::Initializer { priority, function };
    let outline = wire::Outline {
        source_name: module.source_name,
        settings: settings(module.settings),
        symbols: try_map(module.symbols, symbol)?,
        constructors: module.constructors.into_iter().map(initializer).collect(),
        destructors: module.destructors.into_iter().map(initializer).collect(),
        assembly: module.assembly,
        debug: debug_info(module.debug),
        instrumented_by: module.instrumented_by,
        awaited_instrumentation: module.awaited_instrumentation,
        foreign_reaches: module.foreign_reaches.into_iter().map(|(symbol, all)| (symbol, reaches(all))).collect(),
    };
    let mut recorder = Recorder::new(&outline);
    for function in module.functions {
        recorder.add(body(function)?, wire::Places::default())?;
    }
    Ok(recorder.finish())
}

fn settings(settings: Settings) -> wire::Settings {
    let triple = match settings.machine {
        Machine::X86_64Linux => "x86_64-pc-linux-gnu",
        Machine::Bpf => "bpfel",
    };
    wire::Settings {
        triple: triple.into(),
        relocation_model: settings.relocation_model.into(),
        function_sections: settings.function_sections,
        data_sections: settings.data_sections,
        branch_protection: settings.branch_protection,
        return_protection: settings.return_protection,
        shadow_offset: settings.shadow_offset,
        code_model: "small".into(),
        large_data_threshold: 65535,
        has_no_bss: false,
    }
}

fn symbol(symbol: Symbol<'_>) -> Result<wire::Symbol<'_>> {
    let kind = match symbol.kind {
        SymbolKind::Function { signature: ty, attributes: own, is_defined } => {
            wire::SymbolKind::Function { signature: signature(ty), attributes: attributes(own)?, is_defined }
        }
        SymbolKind::Variable(old) => wire::SymbolKind::Variable(variable(old)),
        SymbolKind::Alias(target) => wire::SymbolKind::Alias(target),
        SymbolKind::Indirect(resolver) => wire::SymbolKind::Indirect(resolver),
        SymbolKind::OffsetAlias(target, offset) => wire::SymbolKind::OffsetAlias(target, offset),
    };
    Ok(wire::Symbol {
        name: symbol.name,
        kind,
        linkage: symbol.linkage.into(),
        visibility: symbol.visibility.into(),
        is_dso_local: symbol.is_dso_local,
        is_used: symbol.is_used,
        is_retained: symbol.is_retained,
        alignment: symbol.alignment,
        section: symbol.section,
        comdat: symbol.comdat.map(|Comdat { key, deduplicate }| wire::Comdat { key, deduplicate }),
    })
}

fn attributes(attributes: Attributes<'_>) -> Result<wire::Attributes<'_>> {
    let Attributes { flags, disabled_passes, features, prefix } = attributes;
    if features >> FEATURES.len() != 0 {
        return Err(unknown("a target feature"));
    }
    let names = FEATURES.iter().enumerate().filter(|(bit, _)| features >> bit & 1 != 0).map(|(_, &name)| name);
    let features = Vec::from_iter(names).join(",");
    Ok(wire::Attributes {
        flags: flags.migrate()?,
        allocation_size: Vec::new(),
        disabled_passes,
        features,
        prefix,
        code: Vec::new(),
    })
}

fn variable(variable: Variable<'_>) -> wire::Variable<'_> {
    wire::Variable {
        data: variable.data.map(|pieces| pieces.into_iter().map(piece).collect()),
        declared_size: variable.declared_size,
        is_constant: variable.is_constant,
        is_mergeable: variable.is_mergeable,
        thread_local: variable.thread_local.map(Into::into),
        no_sanitize: variable.no_sanitize,
        associated: optional(variable.associated),
        debug: optional(variable.debug),
    }
}

fn piece(piece: Piece<'_>) -> wire::Piece<'_> {
    let address = |address| match address {
        Address::Symbol(symbol) => wire::Address::Symbol(symbol),
        Address::Label(function, label) => wire::Address::Label(function, label),
    };
    match piece {
        Piece::Bytes(bytes) => wire::Piece::Bytes(bytes),
        Piece::Zeros(count) => wire::Piece::Zeros(count),
        Piece::Address { target, addend } => wire::Piece::Address { target: address(target), addend },
        Piece::Difference { plus, minus, addend, size } => {
            wire::Piece::Difference { plus: address(plus), minus: address(minus), addend, size }
        }
    }
}

fn debug_info(debug: DebugInfo<'_>) -> wire::DebugInfo<'_> {
    let variable = |DebugVariable { name, scope, file, line, ty, parameter }| wire::DebugVariable {
        name,
        scope: optional(scope),
        file: optional(file),
        line,
        ty: optional(ty),
        parameter,
    };
    wire::DebugInfo {
        level: debug.level.into(),
        dwarf_version: debug.dwarf_version,
        is_optimized: debug.is_optimized,
        directory: debug.directory,
        files: debug.files,
        scopes: debug.scopes.into_iter().map(scope).collect(),
        variables: debug.variables.into_iter().map(variable).collect(),
        types: debug.types.into_iter().map(debug_type).collect(),
    }
}

fn scope(Scope { kind, parent, file, line }: Scope<'_>) -> wire::Scope<'_> {
    let kind = match kind {
        ScopeKind::Function { name, ty, is_local } => wire::ScopeKind::Function { name, ty: optional(ty), is_local },
        ScopeKind::Block { column } => wire::ScopeKind::Block { column },
        ScopeKind::File => wire::ScopeKind::File,
    };
    wire::Scope { kind, parent: optional(parent), file, line }
}

fn debug_type(ty: DebugType<'_>) -> wire::DebugType<'_> {
    let member = |DebugMember { name, ty, bit_offset, bit_size }| wire::DebugMember {
        name,
        ty: optional(ty),
        bit_offset,
        bit_size,
    };
    match ty {
        DebugType::Basic { name, size, encoding } => wire::DebugType::Basic { name, size, encoding: encoding.into() },
        DebugType::Derived { kind, base } => wire::DebugType::Derived { kind: kind.into(), base: optional(base) },
        DebugType::Typedef { name, file, line, base } => {
            wire::DebugType::Typedef { name, file: optional(file), line, base: optional(base) }
        }
        DebugType::Array { element, count, is_vector } => {
            wire::DebugType::Array { element: optional(element), count, is_vector }
        }
        DebugType::Record { is_union, name, file, line, size, members } => {
            let members = members.into_iter().map(member).collect();
            wire::DebugType::Record { is_union, name, file: optional(file), line, size, members }
        }
        DebugType::Enum { name, file, line, base, size, enumerators } => {
            wire::DebugType::Enum { name, file: optional(file), line, base: optional(base), size, enumerators }
        }
        DebugType::Function { result, parameters, is_variadic } => {
            let parameters = parameters.into_iter().map(optional).collect();
            wire::DebugType::Function { result: optional(result), parameters, is_variadic }
        }
    }
}
