//! Line coverage in gcov's form: a counter on each arc of each function, and notes that give the arcs their lines.
//!
//! Every arc has a counter of its own. Inferring some from the others would be cheaper, but goes wrong as soon as a
//! call does not return, or returns twice.

mod files;
mod graph;

use crate::rewrite::for_each_function_without;
use crate::runtime::{RuntimeFunction, add_global, add_initializer, add_string};
use files::{Format, Layout};
use graph::Graph;
use sancc_ir::named_types::{I64, Pointer, Void};
use sancc_ir::{
    Access, AtomicOp, Attribute, BinaryOp, Builder, Data, Flags, Function, Linkage, Module, Op, Ordering, SymbolId,
    Value,
};
use sancc_options::{CodeGenOptions, Sanitizers};

const COUNTERS: &str = "gcov.counters";
const COUNTER_SIZE: u64 = 8;
pub(crate) const REGISTRAR: &str = "__sancc_add_arcs";

/// Adds the counters that the options ask for, which the program will write to `data_file`. Gives the notes, unless
/// the module is a dump that has its counters already.
pub fn run(module: &mut Module, options: &CodeGenOptions, data_file: &[u8]) -> Option<Vec<u8>> {
    if module.symbols.find(COUNTERS).is_some() {
        return None;
    }
    let graphs: Vec<Graph> = module.functions.iter().filter_map(|function| Graph::of(function, module)).collect();
    let format = Format::new(options.gcov.version);
    let (notes, stamp) = format.notes(&graphs, &module.debug.directory);
    if options.gcov.counts_arcs && !graphs.is_empty() {
        let is_atomic = options.profile.is_atomic || options.sanitizers.enabled.contains(Sanitizers::THREAD);
        instrument(module, &graphs, is_atomic, data_file, &format.layout(&graphs, stamp));
    }
    // Some static functions were lowered only to be listed, and what they name may be nowhere.
    sancc_passes::drop_unreachable(module);
    Some(notes)
}

fn instrument(module: &mut Module, graphs: &[Graph], is_atomic: bool, data_file: &[u8], layout: &Layout) {
    // The first counter is that of the runs.
    let (mut placed, mut size) = (module.symbols.table().side_table(None), COUNTER_SIZE);
    for graph in graphs {
        placed[graph.symbol] = Some((graph, size));
        size += graph.arcs.len() as u64 * COUNTER_SIZE;
    }
    let counters = add_global(module, COUNTERS, Linkage::Internal, 8, Data::zeros(size), false);
    for_each_function_without(Attribute::NAKED, module, |function, _, _| {
        if let Some((graph, start)) = placed[function.symbol] {
            count_arcs(function, graph, Counters { symbol: counters, start, is_atomic });
        }
    });
    register(module, layout, counters, size, data_file);
    crate::forget_effects(module);
}

/// One function's part of the module's array.
#[derive(Clone, Copy)]
struct Counters {
    symbol: SymbolId,
    start: u64,
    is_atomic: bool,
}

impl Counters {
    fn offset(self, function: &mut Function, arc: usize) -> Value {
        function.integer(I64, (self.start + arc as u64 * COUNTER_SIZE) as i64)
    }

    fn increment(self, builder: &mut Builder, offset: Value) {
        let (array, one) = (builder.symbol_address(self.symbol), builder.integer(I64, 1));
        let counter = builder.pointer_add(array, offset);
        if self.is_atomic {
            builder.emit(Op::AtomicUpdate(AtomicOp::Add, Ordering::Relaxed), I64, &[counter, one]);
        } else {
            let old = builder.load(I64, counter, Access::aligned(8));
            let new = builder.binary(BinaryOp::Add, old, one);
            builder.store(counter, new, Access::aligned(8));
        }
    }
}

/// An edge is counted where it arrives, and a phi tells which one did: those of a computed goto cannot be split.
fn count_arcs(function: &mut Function, graph: &Graph, counters: Counters) {
    let mut on_arrival = function.blocks.side_table(None);
    for (block, arcs) in &graph.arrivals {
        let offsets: Vec<Value> = arcs.iter().map(|&arc| counters.offset(function, arc)).collect();
        on_arrival[*block] =
            Some(if let [only] = offsets[..] { only } else { function.add_phi(*block, I64, &offsets) });
    }
    let mut ahead_of = function.values.side_table(None);
    for &(value, arc) in &graph.crossings {
        ahead_of[value] = Some(arc);
    }
    function.rewrite(|builder, value| {
        builder.flags = Flags::NO_SANITIZE;
        if builder[value].op != Op::Phi
            && let Some(offset) = on_arrival[builder[value].block].take()
        {
            counters.increment(builder, offset);
        }
        if let Some(arc) = ahead_of[value] {
            let offset = counters.offset(builder, arc);
            counters.increment(builder, offset);
        }
        builder.keep(value);
    });
}

/// Hands the runtime a record of the file's path, its layout, and the counters.
fn register(module: &mut Module, layout: &Layout, counters: SymbolId, size: u64, data_file: &[u8]) {
    let path = add_string(module, data_file);
    let pieces = Data::bytes(&Vec::from_iter(layout.words.iter().flat_map(|word| word.to_le_bytes())));
    let pieces = add_global(module, "gcov.layout", Linkage::Private, 4, pieces, true);
    let mut record = Data::zeros(8);
    [path, pieces, counters].into_iter().for_each(|symbol| record.push_address(symbol, 0));
    record.push_bytes([size / COUNTER_SIZE, layout.file_size].map(u64::to_le_bytes).as_flattened());
    let record = add_global(module, "gcov.file", Linkage::Private, 8, record, false);
    let registrar = RuntimeFunction::declare(module, REGISTRAR, Void, &[Pointer]);
    let constructor = add_initializer(module, "gcov.module_ctor", 0, false, |builder| {
        let record = builder.symbol_address(record);
        registrar.call(builder, &[record]);
    });
    module.constructors.push(constructor);
}
