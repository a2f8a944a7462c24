//! SanitizerCoverage: the counters, tables and callbacks that guide a fuzzer.
//!
//! A module has one array in each section, with an entry for each chosen block, so that counters and addresses
//! correspond one to one whatever the linker does. A function reaches its entries through an alias of its own, so that
//! its code does not depend on how many the others have.

use crate::afl::Afl;
use crate::rewrite::for_each_function;
use crate::runtime::*;
use sancc_ir::named_types::{I8, I16, I32, I64, Pointer, Void};
use sancc_ir::*;
use sancc_options::{Coverage, EntityKind, SanitizerLists};

/// Each kind of array: its mode, section, entry size, and the runtime's name for it.
const ARRAYS: [(Coverage, &str, u32, &str); 5] = [
    (Coverage::INLINE_8BIT_COUNTERS, "__sancov_cntrs", 1, "8bit_counters"),
    (Coverage::INLINE_BOOL_FLAG, "__sancov_bools", 1, "bool_flag"),
    (Coverage::TRACE_PC_GUARD, "__sancov_guards", 4, "trace_pc_guard"),
    (Coverage::PC_TABLE, "__sancov_pcs", 16, "pcs"),
    (Coverage::CONTROL_FLOW, "__sancov_cfs", 8, "cfs"),
];

/// How many of `ARRAYS` the code itself uses.
const COUNTING_ARRAYS: usize = 3;

#[derive(Clone, Default)]
struct Plan {
    /// The entry block first.
    blocks: Vec<Block>,
    /// The index of the function's first entry in the arrays.
    first: usize,
    /// For each of `ARRAYS` that the code uses: a symbol, and how far from it that entry is.
    starts: [Option<(SymbolId, i64)>; COUNTING_ARRAYS],
    /// Each switch, with its table of cases.
    switches: Vec<(Value, SymbolId)>,
}

struct Instrumenter {
    modes: Coverage,
    /// In the order of `ARRAYS`.
    arrays: [Option<SymbolId>; 5],
    lowest_stack: SymbolId,
    afl: Option<Afl>,
    trace_pc: RuntimeFunction,
    trace_guard: RuntimeFunction,
    trace_indirect: RuntimeFunction,
    trace_switch: RuntimeFunction,
    trace_index: RuntimeFunction,
    /// By size; for two variables, and for a constant and a variable.
    trace_comparison: [[RuntimeFunction; 2]; 4],
    trace_division: [RuntimeFunction; 2],
    /// By size; for a load, and for a store.
    trace_access: [[RuntimeFunction; 2]; 5],
}

/// Marks the functions that the lists leave out.
pub fn exempt(module: &mut Module, lists: &SanitizerLists) {
    let covers_source = lists.covers(EntityKind::Source, &module.source_name.to_string());
    for body in &module.functions {
        let symbol = &mut module.symbols[body.symbol];
        if !(covers_source && lists.covers(EntityKind::Function, &symbol.name))
            && let Some(function) = symbol.function_mut()
        {
            function.attributes.flags |= Attribute::NO_SANITIZE_COVERAGE;
        }
    }
}

/// A module that `awaits_link` gets no aliases, since the link's optimizer could not tell them from other objects.
pub fn run(module: &mut Module, modes: Coverage, lists: &SanitizerLists, awaits_link: bool) {
    exempt(module, lists);
    let chosen = for_each_function(module, |function, attributes, symbols| {
        let is_callback = symbols[function.symbol].name.starts_with("__sanitizer_");
        let is_wanted = !attributes.has(Attribute::NO_SANITIZE_COVERAGE) && !is_callback;
        if is_wanted { choose_blocks(function, modes) } else { Vec::new() }
    });
    let mut plans = module.symbols.table().side_table(Plan::default());
    let (mut addresses, mut flow) = (Data::default(), Data::default());
    let mut count = 0;
    for (position, blocks) in chosen.into_iter().enumerate().filter(|(_, blocks)| !blocks.is_empty()) {
        if modes.contains(Coverage::PC_TABLE) {
            add_addresses(&mut addresses, &mut module.functions[position], &blocks);
        }
        if modes.contains(Coverage::CONTROL_FLOW) {
            add_control_flow(&mut flow, &mut module.functions[position], &module.symbols);
        }
        let switches =
            if modes.contains(Coverage::TRACE_CMP) { add_switch_tables(module, position) } else { Vec::new() };
        let first = count;
        count += blocks.len();
        plans[module.functions[position].symbol] = Plan { blocks, first, switches, ..Plan::default() };
    }
    if count == 0 {
        return;
    }
    let instrumenter = Instrumenter::new(module, modes, count, addresses, flow);
    for position in 0..module.functions.len() {
        let function = module.functions[position].symbol;
        let plan = &mut plans[function];
        for (kind, array) in instrumenter.arrays.into_iter().enumerate().take(COUNTING_ARRAYS) {
            let (Some(array), false) = (array, plan.blocks.is_empty()) else { continue };
            let offset = plan.first as i64 * i64::from(ARRAYS[kind].2);
            plan.starts[kind] = Some(if awaits_link {
                (array, offset)
            } else {
                let name = format!(".sancov.part.{}", module.symbols.table().len());
                (module.symbols.add(Symbol::new(name, Linkage::Private, SymbolKind::OffsetAlias(array, offset))), 0)
            });
        }
    }
    for_each_function(module, |function, _, _| instrumenter.instrument(function, &plans[function.symbol]));
    register_arrays(module, modes);
}

fn choose_blocks(function: &mut Function, modes: Coverage) -> Vec<Block> {
    if modes.contains(Coverage::FUNC) && !modes.intersects(Coverage::BB | Coverage::EDGE) {
        return vec![function.entry()];
    }
    function.remove_unreachable_blocks();
    function.commit();
    if modes.contains(Coverage::EDGE) {
        let mut placements = Vec::new();
        for block in function.layout.clone() {
            let successors = function.distinct_successors(block);
            for &successor in successors.iter().filter(|_| successors.len() > 1) {
                if function[successor].predecessors.len() > 1 && function.can_redirect_from(block) {
                    placements.push((function.split_edge(block, successor), block));
                }
            }
        }
        function.place_blocks(&placements);
    }
    let dominators = Dominators::new(function);
    // A block need not count if the counters after it, or those before it, tell that it ran.
    let is_implied = |block: Block| {
        let BlockData { successors, predecessors, .. } = &function[block];
        let by_successors =
            !successors.is_empty() && successors.iter().all(|&next| next != block && dominators.parent(next) == block);
        by_successors
            || (predecessors.len() > 1 && predecessors.iter().all(|&from| function[from].successors.len() == 1))
    };
    let never_runs = |block: Block| operations(function, block).find(|&op| op != Op::Phi) == Some(Op::Unreachable);
    let is_chosen = |&block: &Block| {
        block == function.entry() || (!never_runs(block) && (modes.contains(Coverage::NO_PRUNE) || !is_implied(block)))
    };
    function.layout.iter().copied().filter(is_chosen).collect()
}

/// Debug records do not count, so that `-g` does not change what is covered.
fn operations(function: &Function, block: Block) -> impl Iterator<Item = Op> {
    function[block].instructions.iter().map(|&value| function[value].op).filter(|op| !op.is_debug())
}

fn add_address(table: &mut Data, function: &mut Function, block: Block) {
    let target = if block == function.entry() {
        Address::Symbol(function.symbol)
    } else {
        Address::Label(function.symbol, function.labels.push(block))
    };
    table.push(Piece::Address { target, addend: 0 });
}

fn add_addresses(table: &mut Data, function: &mut Function, blocks: &[Block]) {
    for &block in blocks {
        add_address(table, function, block);
        table.push_bytes(&u64::from(block == function.entry()).to_le_bytes());
    }
}

/// For each block: its address, its successors' and null, then its callees' and null. An unknown callee is -1.
fn add_control_flow(table: &mut Data, function: &mut Function, symbols: &Symbols) {
    for block in function.layout.clone() {
        add_address(table, function, block);
        for successor in function[block].successors.clone() {
            add_address(table, function, successor);
        }
        table.push_zeros(8);
        for &call in function[block].instructions.iter().filter(|&&value| matches!(function[value].op, Op::Call(_))) {
            match function.callee(call) {
                Some(callee) if symbols[callee].function().is_some() => table.push_address(callee, 0),
                _ => table.push_bytes(&[0xff; 8]),
            }
        }
        table.push_zeros(8);
    }
}

fn add_switch_tables(module: &mut Module, position: usize) -> Vec<(Value, SymbolId)> {
    let function = &module.functions[position];
    let table = |terminator: Value| {
        let Op::Switch(cases) = function[terminator].op else { return None };
        let mut words = function.cases[cases].values.clone();
        words.sort_unstable();
        words.splice(..0, [words.len() as u64, function[function[terminator].operands[0]].ty.bits().into()]);
        (words.len() > 2)
            .then(|| (terminator, Data::bytes(&words.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<u8>>())))
    };
    let tables: Vec<(Value, Data)> =
        function.layout.iter().filter_map(|&block| table(function.terminator(block))).collect();
    tables
        .into_iter()
        .map(|(switch, data)| (switch, add_global(module, ".sancov.switch", Linkage::Private, 8, data, true)))
        .collect()
}

fn register_arrays(module: &mut Module, modes: Coverage) {
    let present = || ARRAYS.iter().filter(|array| modes.contains(array.0));
    let Some((_, _, _, first_name)) = present().next() else { return };
    let registrations: Vec<_> = present()
        .map(|(_, section, _, name)| {
            (
                RuntimeFunction::declare(module, &format!("__sanitizer_cov_{name}_init"), Void, &[Pointer; 2]),
                section_bounds(module, section),
            )
        })
        .collect();
    let constructor = add_initializer(module, &format!("sancov.module_ctor_{first_name}"), 2, true, |builder| {
        for (register, bounds) in registrations {
            let bounds = bounds.map(|bound| builder.symbol_address(bound));
            register.call(builder, &bounds);
        }
    });
    module.constructors.push(constructor);
}

impl Instrumenter {
    fn new(module: &mut Module, modes: Coverage, count: usize, mut addresses: Data, mut flow: Data) -> Self {
        let arrays = ARRAYS.map(|(mode, section, size, _)| {
            modes.contains(mode).then(|| {
                let (data, is_table) = match mode {
                    Coverage::PC_TABLE => (std::mem::take(&mut addresses), true),
                    Coverage::CONTROL_FLOW => (std::mem::take(&mut flow), true),
                    _ => (Data::zeros(count as u64 * u64::from(size)), false),
                };
                let id = add_global(module, ".sancov.array", Linkage::Private, size.min(8), data, is_table);
                (module.symbols[id].section, module.symbols[id].is_retained) = (Some(section.into()), true);
                id
            })
        });
        let lowest_stack = declare_variable(module, "__sancov_lowest_stack", Some(TlsModel::InitialExec));
        let afl = modes.contains(Coverage::AFL).then(|| Afl::declare(module));
        let trace_access = [1, 2, 4, 8, 16].map(|size| {
            ["load", "store"].map(|kind| {
                RuntimeFunction::declare(module, &format!("__sanitizer_cov_{kind}{size}"), Void, &[Pointer])
            })
        });
        let mut declare = |name: &str, parameters: &[Type]| {
            RuntimeFunction::declare(module, &format!("__sanitizer_cov_trace_{name}"), Void, parameters)
        };
        Self {
            modes,
            arrays,
            lowest_stack,
            afl,
            trace_access,
            trace_pc: declare("pc", &[]),
            trace_guard: declare("pc_guard", &[Pointer]),
            trace_indirect: declare("pc_indir", &[Pointer]),
            trace_switch: declare("switch", &[I64, Pointer]),
            trace_index: declare("gep", &[I64]),
            trace_comparison: [I8, I16, I32, I64]
                .map(|ty| ["cmp", "const_cmp"].map(|kind| declare(&format!("{kind}{}", ty.size()), &[ty, ty]))),
            trace_division: [I32, I64].map(|ty| declare(&format!("div{}", ty.size()), &[ty])),
        }
    }

    fn instrument(&self, function: &mut Function, plan: &Plan) {
        if plan.blocks.is_empty() {
            return;
        }
        let mut index_of = function.blocks.side_table(None);
        plan.blocks.iter().zip(0..).for_each(|(&block, index)| index_of[block] = Some(index));
        let makes_calls = function.instructions().any(|value| matches!(function[value].op, Op::Call(_)));
        let loop_tests = self.loop_tests(function);
        function.rewrite(|builder, value| {
            builder.flags = Flags::NO_SANITIZE;
            let (block, op) = (builder[value].block, builder[value].op);
            if op != Op::Phi
                && !op.is_debug()
                && let Some(index) = index_of[block].take()
            {
                self.count(builder, plan, index);
                if index == 0 && makes_calls && self.modes.contains(Coverage::STACK_DEPTH) {
                    self.record_depth(builder);
                }
            }
            if !builder[value].flags.contains(Flags::NO_SANITIZE) && loop_tests.binary_search(&value).is_err() {
                self.trace(builder, value, plan);
            }
            builder.keep(value);
        });
    }

    /// The comparisons that only decide whether a loop goes round again. They would flood the fuzzer with counts.
    fn loop_tests(&self, function: &Function) -> Vec<Value> {
        if !self.modes.contains(Coverage::TRACE_CMP) || self.modes.contains(Coverage::NO_PRUNE) {
            return Vec::new();
        }
        let dominators = Dominators::new(function);
        let past_jump = |block: Block| {
            if operations(function, block).nth(1).is_none() {
                function[block].successors.first().copied().unwrap_or(block)
            } else {
                block
            }
        };
        let goes_back = |&&block: &&Block| {
            function[block].successors.iter().any(|&next| dominators.dominates(past_jump(next), block))
        };
        let branches = function.layout.iter().filter(goes_back).map(|&block| &function[function.terminator(block)]);
        let mut tests: Vec<Value> =
            branches.filter(|branch| matches!(branch.op, Op::Branch(_))).map(|branch| branch.operands[0]).collect();
        tests.sort_unstable();
        tests
    }

    fn count(&self, builder: &mut Builder, plan: &Plan, index: i64) {
        let entry = |builder: &mut Builder, kind: usize| {
            let (symbol, offset) = plan.starts[kind]?;
            let start = builder.symbol_address(symbol);
            Some(builder.offset(start, offset + index * i64::from(ARRAYS[kind].2)))
        };
        if let Some(counter) = entry(builder, 0) {
            let old = builder.load(I8, counter, Access::aligned(1));
            let new = builder.binary_with_constant(BinaryOp::Add, old, 1);
            builder.store(counter, new, Access::aligned(1));
        }
        if let Some(flag) = entry(builder, 1) {
            let set = builder.integer(I8, 1);
            builder.store(flag, set, Access::aligned(1));
        }
        if let Some(guard) = entry(builder, 2) {
            match &self.afl {
                Some(afl) => afl.count(builder, guard),
                None => _ = self.trace_guard.call(builder, &[guard]),
            }
        }
        if self.modes.contains(Coverage::TRACE_PC) {
            self.trace_pc.call(builder, &[]);
        }
    }

    fn record_depth(&self, builder: &mut Builder) {
        let (here, record) =
            (builder.intrinsic(Intrinsic::StackSave, Pointer, &[]), thread_local_address(builder, self.lowest_stack));
        let lowest = builder.load(Pointer, record, Access::aligned(8));
        let is_deeper = builder.compare(Predicate::UnsignedLess, here, lowest);
        builder.rarely(is_deeper, |builder| _ = builder.store(record, here, Access::aligned(8)));
    }

    /// As in clang, a `long double` has no callback.
    fn trace_access(&self, builder: &mut Builder, address: Value, ty: Type, is_store: bool) {
        if ty != Type::F80 {
            self.trace_access[ty.size().ilog2() as usize][usize::from(is_store)].call(builder, &[address]);
        }
    }

    fn trace(&self, builder: &mut Builder, value: Value, plan: &Plan) {
        let is_constant = |operand: Value| builder.constant_bits(operand).is_some();
        match (builder[value].op, &builder[value].operands[..]) {
            (Op::Compare(_), &[left, right])
                if self.modes.contains(Coverage::TRACE_CMP) && matches!(builder[left].ty, I8 | I16 | I32 | I64) =>
            {
                let (left, right) = if is_constant(right) { (right, left) } else { (left, right) };
                if !is_constant(right) {
                    self.trace_comparison[builder[left].ty.size().ilog2() as usize][usize::from(is_constant(left))]
                        .call(builder, &[left, right]);
                }
            }
            (Op::Switch(_), &[tested]) => {
                if let Some(&(_, table)) = plan.switches.iter().find(|entry| entry.0 == value) {
                    let arguments = [builder.resize(tested, I64, false), builder.symbol_address(table)];
                    self.trace_switch.call(builder, &arguments);
                }
            }
            (Op::Binary(BinaryOp::SignedDivide | BinaryOp::UnsignedDivide), &[_, divisor])
                if self.modes.contains(Coverage::TRACE_DIV) =>
            {
                if let Some(index) =
                    [I32, I64].iter().position(|&ty| ty == builder[divisor].ty && !is_constant(divisor))
                {
                    self.trace_division[index].call(builder, &[divisor]);
                }
            }
            (Op::Load(_), &[address, ..]) if self.modes.contains(Coverage::TRACE_LOADS) => {
                self.trace_access(builder, address, builder[value].ty, false)
            }
            (Op::Store(_), &[address, stored, ..]) if self.modes.contains(Coverage::TRACE_STORES) => {
                self.trace_access(builder, address, builder[stored].ty, true)
            }
            (Op::PointerAdd, &[_, offset]) if self.modes.contains(Coverage::TRACE_GEP) && !is_constant(offset) => {
                _ = self.trace_index.call(builder, &[offset])
            }
            (Op::Call(_), &[callee, ..])
                if self.modes.contains(Coverage::INDIRECT_CALLS) && builder.callee(value).is_none() =>
            {
                self.trace_indirect.call(builder, &[callee]);
            }
            (Op::Call(_), _) if self.modes.contains(Coverage::TRACE_CMP) => {
                self.afl.iter().for_each(|afl| afl.log_comparison(builder, value))
            }
            _ => {}
        }
    }
}
