//! Lowers the typed tree to IR. A function or an object is lowered only once something that is kept refers to it.

mod abi;
mod arithmetic;
mod assembly;
mod assembly_goto;
mod atomics;
mod attributes;
mod bounds;
mod btf;
mod builtins;
mod bulk_alignment;
mod calls;
mod checks;
mod clones;
mod composite;
mod compositions;
mod counters;
mod debug;
mod expressions;
mod floats;
mod function;
mod function_hooks;
mod function_types;
mod globals;
mod half_conversions;
mod halves;
mod handlers;
mod initializers;
mod lanes;
mod loop_hints;
mod machine;
mod nullability;
mod object_bounds;
mod places;
mod profile;
mod relocations;
mod spaces;
mod statements;
mod target_operations;
mod trapping;
mod unwinding;
mod wide_atomics;
mod wide_bit_fields;
mod wide_conversions;
mod wide_integers;
mod wide_vectors;
mod words;

use bounds::Usage;
use function::{Lowering, Operand};
use ir::{BinaryOp, CastOp, Flags, Intrinsic, Predicate, SymbolId, Value, Weights};
use places::Place;
use rustc_hash::{FxHashMap, FxHashSet};
use sancc_ir as ir;
use sancc_options::{CodeGenOptions, LanguageOptions, Sanitizers, map_path_prefix};
use sancc_sema::*;
use sancc_source::{Context, Location, Symbol};
use smallvec::SmallVec;
use std::path::Path;
use std::rc::Rc;

/// What is wrong only with a function that is emitted, such as an intrinsic that its features do not allow.
pub type Refusals = Vec<(Location, String)>;

/// Sees the module whenever it has gained a function, with a test of whether a symbol is going to be defined. It may take
/// the bodies of functions away.
pub type Follower<'f> = &'f mut dyn FnMut(&mut ir::Module, &dyn Fn(SymbolId) -> bool);

/// The unit must be free of errors.
pub fn lower<'a>(
    unit: &Unit<'a>,
    context: &Context<'a>,
    path: impl AsRef<Path>,
    language: &LanguageOptions,
    codegen: &CodeGenOptions,
    follower: Follower,
) -> Result<ir::Module, Refusals> {
    let name = path.as_ref().as_os_str().as_encoded_bytes();
    let module = ir::Module {
        source_name: ir::SourcePath(map_path_prefix(&codegen.debug.prefix_map, name)),
        settings: ir::Settings::new(codegen),
        assembly: unit.assembly.clone(),
        ..Default::default()
    };
    let mut shared = Shared {
        unit,
        context,
        language,
        codegen,
        module,
        symbols: vec![SymbolId::NONE; unit.globals.len()],
        reserved: FxHashMap::default(),
        claimed: FxHashSet::default(),
        pending: Vec::new(),
        inline_copies: FxHashMap::default(),
        strings: FxHashMap::default(),
        conventions: FxHashMap::default(),
        labels: FxHashMap::default(),
        type_descriptors: FxHashMap::default(),
        handlers: FxHashMap::default(),
        reported_file: None,
        unequal_type_info: None,
        refusals: Vec::new(),
        debug: debug::Tables::default(),
        counters: counters::Arrays::default(),
    };
    shared.start_debug_info(name);
    shared.module.assembly_places =
        unit.assembly_locations.iter().map(|&(line, at)| (line, shared.place(at))).collect();
    shared.reserve_ordered_variables();
    for id in (0..unit.globals.len() as u32).map(GlobalId) {
        if shared.is_root(id) {
            shared.symbol(id);
        }
    }
    let mut orders = Vec::new();
    shared.lower_pending(&mut orders, follower);
    if !shared.refusals.is_empty() {
        shared.refusals.sort();
        return Err(shared.refusals);
    }
    if codegen.profile.counts_regions {
        shared.describe_counters(path.as_ref());
    }
    if codegen.gcov.is_enabled() {
        shared.lower_unused(&mut orders);
    }
    let mut module = shared.module;
    module.functions.sort_by_cached_key(|function| orders.get(function.symbol.0 as usize).copied().unwrap_or(0));
    for initializers in [&mut module.constructors, &mut module.destructors] {
        initializers.sort_by_key(|initializer| orders.get(initializer.function.0 as usize));
    }
    Ok(module)
}

/// What all functions of the module have in common.
struct Shared<'l, 'a> {
    unit: &'l Unit<'a>,
    context: &'l Context<'a>,
    language: &'l LanguageOptions,
    codegen: &'l CodeGenOptions,
    module: ir::Module,
    /// For each global, once it has been mentioned.
    symbols: Vec<SymbolId>,
    /// Places in the table of symbols that are kept for variables whose order matters.
    reserved: FxHashMap<GlobalId, SymbolId>,
    /// The symbols that have a definition, since asm labels can give several globals one symbol.
    claimed: FxHashSet<SymbolId>,
    pending: Vec<(GlobalId, SymbolId)>,
    inline_copies: FxHashMap<GlobalId, SymbolId>,
    strings: FxHashMap<(&'l [u8], u8), SymbolId>,
    /// By the function's type and the width of the vector registers.
    conventions: FxHashMap<(Type, u32), Rc<abi::Convention>>,
    /// The labels whose address is taken.
    labels: FxHashMap<LabelId, (SymbolId, ir::Label)>,
    type_descriptors: FxHashMap<Type, SymbolId>,
    /// UBSan's, by name and suffix.
    handlers: FxHashMap<(&'static str, &'static str), SymbolId>,
    /// The file of the latest check, and the string that names it.
    reported_file: Option<(&'l [u8], SymbolId)>,
    unequal_type_info: Option<SymbolId>,
    refusals: Refusals,
    debug: debug::Tables<'a>,
    counters: counters::Arrays,
}

impl Shared<'_, '_> {
    /// Also notes each function's place in the source, by its symbol.
    fn lower_pending(&mut self, orders: &mut Vec<u32>, follower: Follower) {
        while let Some((id, symbol)) = self.pending.pop() {
            let Definition::Function(body) = self.unit[id].definition else {
                self.define(id, symbol);
                continue;
            };
            let (clones, only) = match self.has_clones(id) {
                true => (self.lower_clones(id, symbol, body), None),
                false => (Vec::new(), function::lower(self, id, symbol, body)),
            };
            for function in clones.into_iter().chain(only) {
                orders.resize(orders.len().max(function.symbol.0 as usize + 1), 0);
                orders[function.symbol.0 as usize] = self.unit[id].order;
                self.module.define(function);
                if self.refusals.is_empty() {
                    follower(&mut self.module, &|symbol| self.claimed.contains(&symbol));
                }
            }
        }
    }

    /// gcov lists the static functions that nothing calls, unless they are inline. They are dropped again once they are in
    /// its notes, so their refusals do not matter.
    fn lower_unused(&mut self, orders: &mut Vec<u32>) {
        self.counters.is_complete = true;
        for id in (0..self.unit.globals.len() as u32).map(GlobalId) {
            let global = &self.unit[id];
            if matches!(global.definition, Definition::Function(_))
                && !global.is_external
                && !global.is_inline
                && !self.context.sources.is_in_system_header(global.location)
            {
                self.symbol(id);
            }
        }
        self.lower_pending(orders, &mut |_, _| ());
    }

    fn name(&self, symbol: Symbol) -> String {
        self.context.names.text(symbol).into_owned()
    }
}

/// The IR's type for values of a C type, unless they are complex or live in memory. So do wide vectors, without AVX.
#[inline]
fn value_type(types: &Types, ty: Type) -> Option<ir::Type> {
    Some(match types.kind(ty) {
        TypeKind::Pointer(_) | TypeKind::Nullptr => ir::Type::Pointer,
        TypeKind::Float(FloatKind::Single) => ir::Type::F32,
        TypeKind::Float(FloatKind::Double) => ir::Type::F64,
        TypeKind::Float(FloatKind::Extended) => ir::Type::F80,
        TypeKind::Float(FloatKind::Quad) => ir::Type::F128,
        // It is the bits that are held. `halves` does the arithmetic.
        TypeKind::Float(FloatKind::Half | FloatKind::Brain) => ir::Type::I16,
        TypeKind::Vector(_, count) if !count.is_power_of_two() => return None,
        TypeKind::Vector(lane, _) if types.size(ty) == 16 => ir::Type::vector_in(value_type(types, lane)?, 128)?,
        _ => integer_type(types.integer(ty)?.size()),
    })
}

/// The narrowest integer type that holds so many bytes.
#[inline]
fn integer_type(bytes: u64) -> ir::Type {
    match bytes {
        0 | 1 => ir::Type::I8,
        2 => ir::Type::I16,
        3 | 4 => ir::Type::I32,
        5..=8 => ir::Type::I64,
        _ => ir::Type::I128,
    }
}
