//! The state for lowering one function; its entry and exit; blocks and unreachable code.

use crate::abi::{Convention, Transfer};
use crate::*;
use std::collections::BTreeSet;

/// A block that runs cleanups and returns, with the phis of the results.
type SharedReturn = (ir::Block, SmallVec<[Value; 2]>);

/// Returns, or jumps to one label, that end more locals than this share the code for it, which keeps its size linear.
pub const MOST_REPEATED_CLEANUPS: usize = 8;

/// The value of an expression.
#[derive(Clone, Copy)]
pub enum Operand {
    Void,
    Scalar(Value),
    Complex(Value, Value),
    /// A record, or a vector that no register holds. It is not to be written to.
    Memory(Place),
}

impl Operand {
    #[inline]
    pub fn scalar(self) -> Value {
        if let Self::Scalar(value) = self { value } else { unreachable!("the type is that of a scalar") }
    }
}

/// What must happen when a local's scope is left.
#[derive(Clone, Copy)]
pub enum Cleanup<'a> {
    EndLifetime(Value),
    RestoreStack(Value),
    /// With its record, if unwinding must make the call too.
    Call(&'a Expr<'a>, Option<Value>),
}

pub struct Lowering<'f, 'l, 'a> {
    pub shared: &'f mut Shared<'l, 'a>,
    pub unit: &'l Unit<'a>,
    pub types: &'l Types<'a>,
    pub ir: ir::Builder<'f>,
    pub source: &'a Function<'a>,
    pub id: GlobalId,
    pub sanitizers: Sanitizers,
    pub features: sancc_options::Features,
    pub lacks_floats: bool,
    /// Code that cannot be reached goes to this block, which is never laid out.
    nowhere: ir::Block,
    /// The address of each local, once it has been needed.
    locals: Vec<Value>,
    labels: Vec<ir::Block>,
    pub cleanups: Vec<(LocalId, Cleanup<'a>)>,
    pub has_cleanup_calls: bool,
    /// The blocks that run the cleanups from a given one down, and go to a given label.
    pub shared_cleanups: FxHashMap<(LabelId, LocalId, usize), ir::Block>,
    /// The same for returns.
    shared_returns: FxHashMap<(LocalId, usize), SharedReturn>,
    pub result: Transfer,
    /// The block that all returns go through, their results, and the slots that are in scope at any of them.
    exit: ir::Block,
    returned: SmallVec<[Vec<Value>; 2]>,
    live_at_exit: BTreeSet<u32>,
    /// The block that all computed gotos go through, and their targets.
    pub dispatch: Option<(ir::Block, Vec<Value>)>,
    pub nonnull_parameters: Vec<Value>,
    pub bound: Operand,
    /// Takes the place of `bound` where that is made of halves, and is not to be rounded.
    pub promoted_bound: Option<halves::Promoted>,
    pub old_value: Operand,
    pub has_alias_tags: bool,
    /// Whether the module is for BPF, and describes the types that relocations name.
    pub has_relocations: bool,
    /// Within `__builtin_preserve_access_index`.
    pub relocates_every_record: bool,
    pub calls_itself: bool,
    pub may_have_unreachable_blocks: bool,
    pub debug: debug::Cursor<'a>,
    pub counting: Option<counters::Counting>,
    /// The place in the source that is being lowered.
    pub location: Location,
}

pub fn lower<'a>(
    shared: &mut Shared<'_, 'a>,
    id: GlobalId,
    symbol: SymbolId,
    source: &'a Function<'a>,
) -> Option<ir::Function> {
    let (unit, global) = (shared.unit, &shared.unit[id]);
    let ty = unit.types.function(global.ty)?;
    let arriving: SmallVec<[Type; 8]> = source.parameters.iter().map(|parameter| parameter.1).collect();
    let (features, named) =
        (shared.module.symbols.attributes(symbol).features, ty.is_variadic.then_some(arriving.len()));
    // A clone has more features than its callers know of.
    let convention = Convention::new(&unit.types, ty, &arriving, named, shared.features_of(global).vector_bits());
    let mut function = ir::Function::new(symbol, convention.signature.clone());
    // Most functions then never grow them. What is spare goes back at the end, for the next one.
    function.values.reserve(400);
    function.blocks.reserve(48);
    let (entry, nowhere, exit) = (function.entry(), function.create_block(), function.create_block());
    let mut lowering = Lowering {
        unit,
        types: &unit.types,
        ir: ir::Builder::new(&mut function, entry),
        source,
        id,
        sanitizers: shared.sanitizers_of(global),
        features,
        lacks_floats: shared
            .module
            .symbols
            .attributes(symbol)
            .code
            .has(sancc_options::CodeFlags::GENERAL_REGISTERS_ONLY),
        nowhere,
        locals: vec![Value::NONE; source.locals.len()],
        labels: vec![ir::Block::NONE; source.labels.len()],
        cleanups: Vec::new(),
        has_cleanup_calls: false,
        shared_cleanups: FxHashMap::default(),
        shared_returns: FxHashMap::default(),
        result: convention.result.clone(),
        exit,
        returned: smallvec::smallvec![Vec::new(); convention.signature.results.len()],
        live_at_exit: BTreeSet::new(),
        dispatch: None,
        nonnull_parameters: Vec::new(),
        bound: Operand::Void,
        promoted_bound: None,
        old_value: Operand::Void,
        has_alias_tags: shared.language.strict_aliasing && shared.codegen.optimization.optimizes(),
        has_relocations: shared.module.has_btf(),
        relocates_every_record: false,
        calls_itself: false,
        may_have_unreachable_blocks: false,
        debug: debug::Cursor::default(),
        counting: shared.counting_of(id),
        location: global.location,
        shared,
    };
    lowering.body(&convention, ty.result);
    if source.has_strict_floats {
        lowering.make_floats_strict();
    } else if !source.liberties.is_empty() {
        lowering.give_liberties();
    }
    lowering.apply_profile();
    // Such a body calls the real function under another name; inlined, it would recurse for ever.
    if lowering.calls_itself && shared.module.symbols[symbol].linkage == ir::Linkage::AvailableExternally {
        shared.module.symbols[symbol].linkage = ir::Linkage::External;
        return None;
    }
    function.place = Some(sancc_support::Place { column: 0, ..shared.place(global.location) });
    function.release_spare_memory();
    Some(function)
}

impl Lowering<'_, '_, '_> {
    fn body(&mut self, convention: &Convention, result: Type) {
        let (source, global) = (self.source, &self.unit[self.id]);
        let addressed: Vec<LabelId> =
            source.labels.clone().map(LabelId).filter(|&id| self.unit[id].is_address_taken).collect();
        for &id in &addressed {
            let block = self.label_block(id);
            self.shared.labels.insert(id, (self.ir.symbol, self.ir.labels.push(block)));
        }
        self.enter_function_scope();
        self.declare_statics();
        if !global.attributes.has(Attribute::NAKED) {
            self.receive_parameters(convention);
        } else if self.has_relocations {
            self.describe_naked_parameters();
        }
        self.count_block(0);
        self.call_hook("enter");
        for length in source.prologue {
            self.discard(length);
        }
        self.statements(source.body.statements);
        self.locate(source.body.close);
        if global.attributes.has(Attribute::NAKED) {
            self.unreachable();
        }
        // C17 5.1.2.2.3.
        let is_main = self.shared.context.names.bytes(global.name) == b"main" && self.types.same(result, Type::INT);
        let signature = self.ir.signature.clone();
        let results: SmallVec<[Value; 2]> = signature
            .results
            .iter()
            .map(|it| if is_main { self.ir.integer(it.ty, 0) } else { self.ir.undefined(it.ty) })
            .collect();
        self.leave_function(&results);

        // A label in an operand that is never evaluated has an address, but no code.
        for &id in &addressed {
            let block = self.label_block(id);
            if self.ir[block].instructions.is_empty() {
                self.start_label(block);
                self.unreachable();
            }
        }
        if let Some((block, targets)) = self.dispatch.take()
            && !targets.is_empty()
        {
            self.start(block);
            let address = self.ir.add_phi(block, ir::Type::Pointer, &targets);
            let successors: Vec<_> = addressed.iter().map(|&id| self.label_block(id)).collect();
            if successors.is_empty() {
                self.unreachable()
            } else {
                self.terminate(ir::Op::IndirectJump(ir::CasesId::NONE), &[address], &successors);
            }
        }
        self.start(self.exit);
        if self.is_live() {
            let incoming = std::mem::take(&mut self.returned);
            let results: SmallVec<[Value; 2]> = incoming
                .iter()
                .zip(&signature.results)
                .map(|(values, result)| self.merged(result.ty, values))
                .collect();

            for slot in std::mem::take(&mut self.live_at_exit) {
                self.ir.intrinsic(Intrinsic::LifetimeEnd, ir::Type::Void, &[Value(slot)]);
            }
            self.call_hook("exit");
            self.ir.ret(&results);
        }
        if self.may_have_unreachable_blocks {
            self.ir.remove_unreachable_blocks();
        }
    }

    fn receive_parameters(&mut self, convention: &Convention) {
        let mut next = usize::from(matches!(convention.result, Transfer::Memory));
        for (index, (&(id, arriving), transfer)) in
            self.source.parameters.iter().zip(&convention.parameters).enumerate()
        {
            let (first, ty) = (next, self.unit[id].ty);
            next += if let Transfer::Pieces(pieces) = transfer { pieces.len() } else { 1 };
            let values: SmallVec<[Value; 2]> = (first..next).map(|index| self.ir.parameter(index)).collect();
            self.note_nullability_of_parameter(&values, ty);
            if ty.has(Qualifiers::RESTRICT) && self.ir[values[0]].ty == ir::Type::Pointer {
                std::sync::Arc::make_mut(&mut self.ir.signature).parameters[first].no_alias = true;
            }
            // The sanitizers guard only slots, so for them an argument in memory is copied to one.
            if matches!(transfer, Transfer::Memory)
                && self.types.same(ty, arriving)
                && self.sanitizers.is_empty()
                && self.unit[id].alignment <= abi::stack_alignment(self.types, ty)
            {
                self.set_local(id, values[0]);
            } else {
                let place = Place { is_atomic: false, ..self.local(id) };
                let value =
                    self.receive(transfer, &values, arriving, Some(place).filter(|_| self.types.record(ty).is_some()));
                let value = self.convert(value, arriving, ty);
                self.store(place, value, ty);
            }
            self.describe_local(id, index as u32 + 1);
        }
    }

    pub fn leave_function(&mut self, results: &[Value]) {
        let is_shared = self.has_cleanup_calls && self.cleanups.len() > MOST_REPEATED_CLEANUPS && self.is_live();
        let mut results = SmallVec::<[Value; 2]>::from_slice(results);
        for index in (0..self.cleanups.len()).rev() {
            if is_shared && !self.share_return(index, &mut results) {
                return;
            }
            match self.cleanups[index].1 {
                // An earlier return has listed this slot, and so all those before it.
                Cleanup::EndLifetime(slot) if !self.live_at_exit.insert(slot.0) && !self.has_cleanup_calls => break,
                // A cleanup function must find the locals that were declared after its own dead.
                Cleanup::EndLifetime(slot) if self.has_cleanup_calls && self.is_live() => {
                    self.ir.intrinsic(Intrinsic::LifetimeEnd, ir::Type::Void, &[slot]);
                }
                Cleanup::Call(call, record) => self.run_cleanup(call, record),
                _ => {}
            }
        }
        if self.is_live() {
            self.returned.iter_mut().zip(results).for_each(|(values, value)| values.push(value));
        }
        self.jump(self.exit);
    }

    /// Goes to the block that returns run the cleanups from `index` down in, whose phis then stand for the results.
    /// Says whether that block is new, and so has yet to be filled.
    fn share_return(&mut self, index: usize, results: &mut [Value]) -> bool {
        if !self.is_live() {
            return false;
        }
        let key = (self.cleanups[index].0, index);
        if let Some((block, phis)) = self.shared_returns.get(&key).cloned() {
            phis.iter().zip(results).for_each(|(&phi, result)| self.ir[phi].operands.push(*result));
            self.jump(block);
            return false;
        }
        let block = self.ir.create_block();
        self.start_label(block);
        for result in results.iter_mut() {
            let ty = self.ir[*result].ty;
            *result = self.ir.add_phi(block, ty, &[*result]);
        }
        self.shared_returns.insert(key, (block, SmallVec::from_slice(results)));
        true
    }

    pub fn set_local(&mut self, id: LocalId, address: Value) {
        self.locals[(id.0 - self.source.locals.start) as usize] = address;
    }

    #[inline]
    pub fn local(&mut self, id: LocalId) -> Place {
        let (index, local) = ((id.0 - self.source.locals.start) as usize, &self.unit[id]);
        if self.locals[index].is_none() {
            let size = self.types.size(local.ty);
            let origin = (!self.sanitizers.is_empty()).then(|| {
                let name = if local.name.is_empty() { "temporary".into() } else { self.shared.name(local.name).into() };
                (name, self.shared.context.sources.position(local.location).line)
            });
            let holds_array = self.holds_array(local.ty);
            self.locals[index] = self.ir.add_slot(ir::Slot {
                size,
                alignment: local.alignment.max(self.types.least_variable_alignment(local.ty)),
                holds_array,
                origin,
            });
        }
        self.place_at(self.locals[index], local.ty, local.alignment)
    }

    pub fn temporary(&mut self, ty: Type) -> Place {
        let alignment = self.types.alignment(ty).max(self.types.alignment(self.types.canonical(ty)));
        let slot = ir::Slot { holds_array: self.holds_array(ty), ..ir::Slot::new(self.types.size(ty), alignment) };
        Place::plain(self.ir.add_slot(slot), alignment)
    }

    fn holds_array(&self, ty: Type) -> bool {
        self.types.is_array(ty) || self.types.record(ty).is_some_and(|record| record.holds_array)
    }

    pub fn label_block(&mut self, id: LabelId) -> ir::Block {
        let block = &mut self.labels[(id.0 - self.source.labels.start) as usize];
        if block.is_none() {
            *block = self.ir.create_block();
        }
        *block
    }

    /// Goes on at a label if anything has jumped there, without making a block otherwise.
    pub fn join_at(&mut self, id: LabelId) {
        let block = self.labels[(id.0 - self.source.labels.start) as usize];
        if block.is_some() {
            self.start(block);
        }
    }

    #[inline]
    pub fn is_live(&self) -> bool {
        self.ir.block != self.nowhere
    }

    /// Ends the current block, if it can be reached. What follows cannot.
    #[inline]
    pub fn terminate(&mut self, op: ir::Op, operands: &[Value], successors: &[ir::Block]) -> Option<Value> {
        let terminator = self.is_live().then(|| self.ir.terminate(op, operands, successors));
        self.ir.block = self.nowhere;
        terminator
    }

    pub fn jump(&mut self, target: ir::Block) {
        self.terminate(ir::Op::Jump, &[], &[target]);
    }

    /// Whether the sanitizer is on for the file. `sanitizers` leaves out those that the function is exempt from.
    pub fn is_sanitized_by(&self, sanitizer: Sanitizers) -> bool {
        self.shared.codegen.sanitizers.enabled.contains(sanitizer)
    }

    pub fn unreachable(&mut self) {
        self.terminate(ir::Op::Unreachable, &[], &[]);
    }

    pub fn branch(&mut self, condition: Value, if_true: ir::Block, if_false: ir::Block, weights: Weights) {
        if let Some(truth) = self.ir.constant_bits(condition) {
            return self.jump(if truth != 0 { if_true } else { if_false });
        }
        self.terminate(ir::Op::Branch(weights), &[condition], &[if_true, if_false]);
    }

    /// Falls into a block that no later code jumps to.
    pub fn start(&mut self, block: ir::Block) {
        self.jump(block);
        if !self.ir[block].predecessors.is_empty() {
            self.ir.start_block(block);
        }
    }

    /// Falls into a block that later code may jump to.
    pub fn start_label(&mut self, block: ir::Block) {
        self.may_have_unreachable_blocks |= !self.is_live() && self.ir[block].predecessors.is_empty();
        self.jump(block);
        self.ir.start_block(block);
    }

    /// One value out of those that the current block's predecessors bring, in their order.
    pub fn merged(&mut self, ty: ir::Type, values: &[Value]) -> Value {
        match values {
            [] => self.ir.undefined(ty),
            [first, rest @ ..] if rest.iter().all(|value| value == first) => *first,
            _ => {
                let block = self.ir.block;
                self.ir.add_phi(block, ty, values)
            }
        }
    }

    /// Gives what `then` makes if `condition` holds, else what `otherwise` makes.
    pub fn choose(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let [first, second, end] = [(); 3].map(|()| self.ir.create_block());
        self.branch(condition, first, second, Weights::UNKNOWN);
        self.start(first);
        let value = then(self);
        let mut values: SmallVec<[Value; 2]> = self.is_live().then_some(value).into_iter().collect();
        self.jump(end);
        self.start(second);
        values.extend(Some(otherwise(self)).filter(|_| self.is_live()));
        self.start(end);
        self.merged(self.ir[value].ty, &values)
    }

    pub fn ir_type(&self, ty: Type) -> ir::Type {
        self.value_type(ty).expect("the type is that of a scalar")
    }

    #[inline]
    pub fn word(&mut self, number: u64) -> Value {
        self.ir.constant(ir::Type::I64, number.into())
    }
}
