//! x86-64 Linux with glibc.

use super::record::{Abilities, CallingConvention, LongDouble, SymbolRules, TargetRecord, TypeLayouts, VaList};
use crate::{Features, RelocationModel, Target};
use target_lexicon::{Architecture, BinaryFormat, Environment, OperatingSystem};

pub static RECORD: TargetRecord = TargetRecord {
    triple: "x86_64-pc-linux-gnu",
    accepts: |triple| {
        (triple.architecture, triple.operating_system) == (Architecture::X86_64, OperatingSystem::Linux)
            && matches!(triple.environment, Environment::Gnu | Environment::Unknown)
    },
    architecture: Architecture::X86_64,
    part_names: [&["x86_64", "amd64"], &["pc"], &["linux"], &["gnu"]],
    data_layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    types: TypeLayouts {
        long_double: LongDouble::X87,
        has_float128: true,
        has_halves: true,
        biggest_alignment: 16,
        widest_aligned_atomic: 16,
        large_array_alignment: 16,
        is_wint_signed: false,
        va_list: VaList::SystemV,
    },
    calling_convention: CallingConvention::SystemV,
    macros: include_str!("x86_64_linux.h"),
    optional_macros,
    features: Features::all(),
    symbols: SymbolRules { prefix: "", temporary_prefix: ".L" },
    object_format: BinaryFormat::Elf,
    usual_relocation_model: RelocationModel::Pie,
    abilities: Abilities::all(),
    is_verified: false,
};

fn optional_macros(target: &Target, gnu_extensions: bool) -> Vec<String> {
    let chosen = [
        (!target.lacks_mmx, "__MMX__"),
        (target.features.contains(Features::AVX512VL), "__EVEX256__"),
        (!target.lacks_fxsr, "__FXSR__"),
        (gnu_extensions, "linux"),
        (gnu_extensions, "unix"),
        (target.features.contains(Features::SAHF), "__LAHF_SAHF__"),
        (target.features.contains(Features::CX16), "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16"),
    ];
    let mut names: Vec<String> = chosen.into_iter().filter(|entry| entry.0).map(|entry| entry.1.to_owned()).collect();
    let processor = target.processor.unwrap_or("k8");
    if !processor.is_empty() {
        names.extend([format!("__{processor}"), format!("__{processor}__"), format!("__tune_{processor}__")]);
    }
    let features = target.features.difference(Features::CX16 | Features::SAHF);
    names.extend(features.iter_names().map(|(name, _)| format!("__{name}__")));
    names
}
