//! Inlining, bottom-up: a callee has been simplified before its callers weigh it.

use super::inline_cost::{self, Site};
use crate::{Callees, Changed, Context};
use sancc_ir::*;

crate::register_pass!("share-protections", Required, Module(share_protections));
crate::register_pass!(
    "always-inline",
    Required,
    CallGraph(|function, callees, context| run(function, callees, context, None))
);
crate::register_pass!(
    "inline",
    Optional,
    CallGraphWithLimit(
        |function, callees, context, limit| run(function, callees, context, Some(limit)),
        USUAL_SIZE_LIMIT
    )
);

const USUAL_SIZE_LIMIT: u32 = 30;

/// Past this many instructions a caller takes only what it must, which bounds the growth from chains of calls.
const CALLER_LIMIT: usize = 30_000;

/// `always_inline` functions that each call the last one twice would otherwise fill memory.
const FORCED_CALLER_LIMIT: usize = 2_000_000;

/// How many times a function pointer that inlining reveals may lead to more inlining.
const DEPTH_LIMIT: u32 = 8;

/// Gives the callers of `always_inline` functions the protections that those ask for, since they cannot refuse them.
pub fn share_protections(module: &mut Module) {
    let is_asking = |attributes: &Attributes| {
        attributes.has(Attribute::ALWAYS_INLINE)
            && (attributes.has(Attribute::PROTECTIONS) || !attributes.disabled_passes.is_empty())
    };
    let mut changed = module.symbols.keys().any(|id| is_asking(module.symbols.attributes(id)));
    while std::mem::take(&mut changed) {
        for function in &module.functions {
            let mut joined = module.symbols.attributes(function.symbol).clone();
            function.for_each_reference(|target| {
                let theirs = module.symbols.attributes(target);
                if is_asking(theirs) {
                    joined.flags |= theirs.flags & Attribute::PROTECTIONS;
                    joined.disabled_passes.extend(theirs.disabled_passes.iter().cloned());
                }
            });
            joined.disabled_passes.sort();
            joined.disabled_passes.dedup();
            if let Some(symbol) = module.symbols[function.symbol].function_mut() {
                changed |= symbol.attributes != joined;
                symbol.attributes = joined;
            }
        }
    }
}

/// With no `base_limit`, inlines only what is marked `always_inline`.
pub fn run(function: &mut Function, callees: &Callees, context: &mut Context, base_limit: Option<u32>) -> Changed {
    let symbols = context.symbols;
    let flattens = context.has(Attribute::FLATTEN);
    let is_forced = |callee: SymbolId| flattens || symbols.attributes(callee).has(Attribute::ALWAYS_INLINE);
    let is_allowed = |callee: SymbolId| base_limit.is_some() || is_forced(callee);
    if !function.finished_callees.keys().copied().any(is_allowed) {
        return Changed::Nothing;
    }
    let is_candidate = |&call: &Value| {
        function.callee(call).is_some_and(|callee| is_allowed(callee) && callees.body(function, callee).is_some())
    };
    let calls: Vec<Value> = function.instructions().filter(is_candidate).collect();
    if calls.is_empty() {
        return Changed::Nothing;
    }
    let loops = base_limit.map(|_| context.loops(function));
    let describe = |call: Value| {
        let (block, callee) = (function[call].block, function.callee(call).unwrap_or_default());
        let is_sole_call = symbols[callee].linkage.is_local() && callees.is_used_once_by(callee, function.symbol);
        (
            call,
            Site {
                is_in_loop: loops.as_ref().is_some_and(|loops| loops.depth(block) > 0),
                is_cold: match context.has(Attribute::PROFILED) {
                    true => function[call].flags.contains(Flags::COLD_CALL),
                    false => is_cold(function, block),
                },
                is_hot: function[call].flags.contains(Flags::HOT_CALL),
                is_sole_call,
            },
            0,
        )
    };
    // Taking the last call first keeps short the part of a block that each split has to move.
    let mut pending: Vec<(Value, Site, u32)> = calls.into_iter().map(describe).collect();
    let (mut placements, mut size) = (Vec::new(), instruction_count(function));
    while let Some((call, site, depth)) = pending.pop() {
        let Some(callee) = function.callee(call).and_then(|callee| callees.body(function, callee)) else { continue };
        let is_worthwhile = || match base_limit {
            _ if is_forced(callee.symbol) => size < FORCED_CALLER_LIMIT,
            Some(base) if size < CALLER_LIMIT => {
                inline_cost::fits(function, call, callee, inline_cost::limit(&site, callee, base, context))
            }
            Some(_) => inline_cost::fits(function, call, callee, 0),
            None => false,
        };
        let obstacle = inline_cost::obstacle(function, call, callee, context)
            .or_else(|| (!is_worthwhile()).then_some("it is too large"))
            .or_else(|| {
                inline_cost::needs_own_frame(function, callee, symbols).then_some("it needs a frame of its own")
            });
        let (name, own_name) = (&symbols[callee.symbol].name, &symbols[function.symbol].name);
        if let Some(reason) = obstacle {
            context.remark_missed(function, call, || format!("'{name}' not inlined into '{own_name}': {reason}"));
            continue;
        }
        context.remark(function, call, || format!("'{name}' inlined into '{own_name}'"));
        size += instruction_count(callee);
        let first_copy = function.values.len();
        let revealed = Copier::new(function, callee, call).inline(call, &mut placements);
        drop_unwanted_checks(function, first_copy, symbols.attributes(callee.symbol).flags - context.attributes.flags);
        pending.extend(
            revealed
                .into_iter()
                .filter(|_| depth < DEPTH_LIMIT)
                .map(|call| (call, Site { is_sole_call: false, ..site }, depth + 1)),
        );
    }
    if placements.is_empty() {
        return Changed::Nothing;
    }
    // A later split of one block goes in front of an earlier one.
    placements.reverse();
    function.place_blocks(&placements);
    Changed::ControlFlow
}

/// Debug records do not count, so that `-g` does not change what is inlined.
fn instruction_count(function: &Function) -> usize {
    function.instructions().filter(|&value| !function[value].op.is_debug()).count()
}

/// An `always_inline` callee comes with its checks. Those of the sanitizers that the caller is exempt from must go.
fn drop_unwanted_checks(function: &mut Function, first_copy: usize, exempt_from: Attribute) {
    for value in (first_copy..function.values.len())
        .map(Value::from_index)
        .take_while(|_| exempt_from.intersects(Attribute::SANITIZERS))
    {
        match function[value].op {
            Op::Check(check) if exempt_from.intersects(check.kind.attribute()) => function.remove(value),
            Op::Intrinsic(_) if exempt_from.intersects(Attribute::WATCHES_COPIES) => {
                function[value].flags -= Flags::OBSERVED
            }
            _ => {}
        }
    }
}

fn is_cold(function: &Function, block: Block) -> bool {
    let is_avoided_by = |&from: &Block| {
        let index = usize::from(function[from].successors[0] != block);
        matches!(function[function.terminator(from)].op, Op::Branch(_))
            && function.edge_weights(from, index).is_rarely_true()
    };
    function[function.terminator(block)].op == Op::Unreachable
        || (block != function.entry() && function[block].predecessors.iter().all(is_avoided_by))
}

/// Copies a callee's body into its caller.
struct Copier<'c> {
    caller: &'c mut Function,
    callee: &'c Function,
    values: EntityVec<Value, Value>,
    locations: EntityVec<LocationId, LocationId>,
    /// This inlining's own copy of the call's location, which tells it from others on the same line.
    call_location: LocationId,
}

impl<'c> Copier<'c> {
    fn new(caller: &'c mut Function, callee: &'c Function, call: Value) -> Self {
        let call_location = caller
            .locations
            .get(caller[call].location)
            .copied()
            .map_or(LocationId::NONE, |location| caller.locations.push(location));
        Self {
            caller,
            callee,
            values: callee.values.side_table(Value::NONE),
            locations: callee.locations.side_table(LocationId::NONE),
            call_location,
        }
    }

    /// Gives the calls through a parameter that are now direct.
    fn inline(mut self, call: Value, placements: &mut Vec<(Block, Block)>) -> Vec<Value> {
        let (callee, head, location) = (self.callee, self.caller[call].block, self.caller[call].location);
        let position =
            self.caller[head].instructions.iter().rposition(|&value| value == call).expect("it is in its block");
        let tail = self.caller.split_block(head, position + 1);
        self.caller[head].instructions.pop();
        let first_new = self.caller.layout.len();
        let mut blocks = callee.blocks.side_table(Block::NONE);
        callee.layout.iter().for_each(|&block| blocks[block] = self.caller.add_block());
        self.caller.layout.push(tail);
        placements.extend(self.caller.layout[first_new..].iter().rev().map(|&block| (block, head)));

        let cleanups = self.enter(call, head, blocks[callee.entry()]);
        let (returns, revealed) = self.copy_blocks(&blocks);
        let mut results = Vec::new();
        for (index, result) in callee.signature.results.iter().enumerate() {
            let incoming: Operands = returns.iter().map(|&exit| self.caller[exit].operands[index]).collect();
            results.push(if let [only] = incoming[..] {
                only
            } else {
                self.caller.add_phi(tail, result.ty, &incoming)
            });
        }
        for exit in returns {
            let block = self.caller[exit].block;
            (self.caller[exit].op, self.caller[exit].operands) = (Op::Jump, Operands::new());
            self.caller[block].successors.push(tail);
            self.caller[tail].predecessors.push(block);
        }
        for (intrinsic, operand) in cleanups {
            let cleanup =
                Instruction { location, ..Instruction::new(Op::Intrinsic(intrinsic), Type::Void, &[operand]) };
            self.caller.insert(tail, self.caller.first_after_phis(tail), cleanup);
        }
        for value in self.caller[tail].instructions.clone().into_iter().filter(|_| results.len() > 1) {
            if let Op::Extract(index) = self.caller[value].op
                && self.caller[value].operands[0] == call
            {
                self.caller.replace(value, results[index as usize]);
            }
        }
        if let [only] = results[..] {
            self.caller.replace(call, only)
        } else {
            self.caller.remove(call)
        }
        revealed
    }

    /// Binds the parameters, and starts the lives of the callee's locals. Gives what must be undone on return.
    fn enter(&mut self, call: Value, head: Block, entry: Block) -> Vec<(Intrinsic, Value)> {
        let callee = self.callee;
        let (mut is_marked, mut has_alloca) = (callee.values.side_table(false), false);
        for instruction in callee.instructions().map(|value| &callee[value]) {
            has_alloca |= matches!(instruction.op, Op::DynamicAlloca(_));
            if instruction.op.is_lifetime_marker() {
                is_marked[instruction.operands[0]] = true;
            }
        }
        let mut builder = Builder::new(self.caller, head);
        builder.location = builder[call].location;
        let mut cleanups = Vec::from_iter(
            has_alloca.then(|| (Intrinsic::StackRestore, builder.intrinsic(Intrinsic::StackSave, Type::Pointer, &[]))),
        );
        let mut start_life = |builder: &mut Builder, slot: Value| {
            builder.intrinsic(Intrinsic::LifetimeStart, Type::Void, &[slot]);
            cleanups.push((Intrinsic::LifetimeEnd, slot));
        };
        for (value, instruction) in callee.values.iter() {
            match instruction.op {
                Op::Parameter(index) => {
                    let argument = builder.operand(call, index as usize + 1);
                    self.values[value] = argument;
                    if let Passing::ByValue { size, alignment } = callee.signature.parameters[index as usize].passing {
                        self.values[value] = builder.add_slot(Slot::new(size, alignment));
                        start_life(&mut builder, self.values[value]);
                        builder.copy_memory(self.values[value], argument, size);
                    }
                }
                Op::Slot(slot) => {
                    self.values[value] = builder.add_slot(callee.slots[slot].clone());
                    if !is_marked[value] {
                        start_life(&mut builder, self.values[value]);
                    }
                }
                _ => {}
            }
        }
        builder.jump(entry);
        cleanups
    }

    /// Gives the copied returns, and the calls through a parameter.
    fn copy_blocks(&mut self, blocks: &EntityVec<Block, Block>) -> (Vec<Value>, Vec<Value>) {
        let callee = self.callee;
        let keeps_records = self.call_location.is_some();
        let is_copied = |&value: &Value| keeps_records || !callee[value].op.is_debug();
        for value in callee.instructions().filter(is_copied) {
            self.values[value] = self.caller.values.push(Instruction::new(Op::Removed, callee[value].ty, &[]));
        }
        let (mut returns, mut revealed) = (Vec::new(), Vec::new());
        for &source in &callee.layout {
            let block = blocks[source];
            self.caller[block].successors = callee[source].successors.iter().map(|&each| blocks[each]).collect();
            self.caller[block].predecessors.extend(callee[source].predecessors.iter().map(|&each| blocks[each]));
            for value in callee[source].instructions.iter().copied().filter(is_copied) {
                let (original, copy) = (&callee[value], self.values[value]);
                let op = match original.op {
                    Op::Call(signature) => Op::Call(self.caller.add_signature(&callee.signatures[signature])),
                    Op::Switch(cases) => Op::Switch(self.caller.cases.push(callee.cases[cases].clone())),
                    Op::Assembly(id) => Op::Assembly(self.caller.assemblies.push(callee.assemblies[id].clone())),
                    Op::AssemblyGoto(id) => {
                        Op::AssemblyGoto(self.caller.assemblies.push(callee.assemblies[id].clone()))
                    }
                    op => op,
                };
                // What only a debug record names stays unknown, so that `-g` proves nothing more.
                for &operand in original.operands.iter().filter(|_| !op.is_debug()) {
                    if let Op::Symbol(symbol) = callee[operand].op {
                        self.caller.finished_callees.extend(callee.finished_callees.get_key_value(&symbol));
                    }
                }
                let operands = original.operands.iter().map(|&operand| self.value(operand)).collect();
                let location = self.location(original.location);
                self.caller[copy] = Instruction {
                    op,
                    ty: original.ty,
                    flags: original.flags - Flags::TAIL,
                    liberties: original.liberties,
                    block,
                    location,
                    operands,
                };
                self.caller[block].instructions.push(copy);
                match op {
                    Op::Return => returns.push(copy),
                    Op::Call(_) if matches!(callee[original.operands[0]].op, Op::Parameter(_)) => revealed.push(copy),
                    _ => {}
                }
            }
        }
        (returns, revealed)
    }

    fn value(&mut self, value: Value) -> Value {
        if self.values[value].is_none() {
            let Instruction { op, ty, .. } = self.callee[value];
            self.values[value] = match self.callee.pooled_bytes(value) {
                Some(bytes) => self.caller.pooled_constant(ty, bytes),
                None => self.caller.floating_value(op, ty),
            };
        }
        self.values[value]
    }

    fn location(&mut self, id: LocationId) -> LocationId {
        if id.is_none() || self.call_location.is_none() {
            return self.call_location;
        }
        if self.locations[id].is_none() {
            let original = self.callee.locations[id];
            let inlined_at = self.location(original.inlined_at);
            self.locations[id] = self.caller.locations.push(Location { inlined_at, ..original });
        }
        self.locations[id]
    }
}
