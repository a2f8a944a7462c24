//! Straight-line vectorizing: adjacent stores of values that are computed alike become one store.
//!
//! The new store stands where the last of the stores did, so the others move down to there. Its value is computed where
//! the last of theirs was, so the loads move down to there.

use super::emitter::Emitter;
use super::graph::{Graph, Kind, Location, NodeId, lane_of};
use super::registers::Registers;
use super::widths::Widths;
use super::{Abilities, cost};
use crate::analysis::{Aliases, Effects, Expander, Place, Sum, Term};
use crate::{Changed, Context};
use sancc_ir::{
    Access, AliasTag, Attribute, BinaryOp, Block, Builder, CastOp, EntityVec, Flags, Function, Intrinsic, Op, Symbols,
    Type, Value,
};
use sancc_options::Features;

crate::register_pass!("slp-vectorizer", Optional, Function(run));

const DEPTH_LIMIT: u32 = 12;
/// How many instructions an access may move past.
const FARTHEST_MOVE: usize = 256;

/// A store's base, offset and position, and the store.
type Seed = (Value, i64, usize, Value);

fn run(function: &mut Function, context: &mut Context) -> Changed {
    let Ok(abilities) = Abilities::of(context) else { return Changed::Nothing };
    // A report must find each access at its own line.
    if context.has(Attribute::MAY_REPORT) || !context.may_speculate() {
        return Changed::Nothing;
    }
    let (mut seeds, mut uses, mut changed, mut may_repeat) = (Vec::<Seed>::new(), None, false, false);
    for block in function.layout.clone() {
        seeds.clear();
        for (position, &value) in function[block].instructions.iter().enumerate() {
            if matches!(function[value].op, Op::Store(_))
                && function[value].is_plain_access()
                && !function[value].flags.contains(Flags::NO_SANITIZE)
            {
                let (base, offset) = function.base_and_offset(function[value].operands[0]);
                seeds.push((base, offset, position, value));
            }
        }
        if seeds.len() < 2 {
            continue;
        }
        seeds.sort_unstable();
        let lane = |seed: &Seed| lane_of(function.accessed_type(seed.3));
        let follows = |left: &Seed, right: &Seed| {
            left.0 == right.0
                && lane(left)
                    .is_some_and(|ty| Some(ty) == lane(right) && left.1.checked_add(ty.size().into()) == Some(right.1))
        };
        let runs: Vec<&[Seed]> = seeds.chunk_by(follows).filter(|run| run.len() > 1).collect();
        if runs.is_empty() {
            continue;
        }
        let (aliases, uses) = (context.aliases(function), uses.get_or_insert_with(|| function.use_counts()));
        let mut packer =
            Packer { function, symbols: context.symbols, aliases: &aliases, uses, abilities, block, made: Vec::new() };
        runs.into_iter().for_each(|run| packer.pack_run(run));
        let made = std::mem::take(&mut packer.made);
        changed |= !made.is_empty();
        may_repeat |= made.iter().filter(|packed| packed.computation.1.len() > 2).count() > 1;
        splice(function, block, made, context);
    }
    // Each group has loaded and spread its own operands.
    if may_repeat {
        context.settle(function, Changed::Instructions);
        return crate::scalar::gvn::run(function, context).max(Changed::Instructions);
    }
    Changed::instructions_if(changed)
}

/// The new code for some stores.
struct Packed {
    position: usize,
    code: Vec<Value>,
    /// Where the code for the stored value goes, and that code.
    computation: (usize, Vec<Value>),
    stores: Vec<Value>,
}

fn splice(function: &mut Function, block: Block, made: Vec<Packed>, context: &mut Context) {
    let (mut pieces, mut replaced) = (Vec::new(), Vec::new());
    for Packed { position, code, computation, stores } in made {
        context.remark(function, stores[0], || format!("joined {} stores", stores.len()));
        // At one position, loads come before stores.
        pieces.extend([((computation.0, false), computation.1), ((position, true), code)]);
        replaced.extend(stores);
    }
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.0));
    for ((position, _), code) in pieces {
        code.iter().for_each(|&value| function[value].block = block);
        function[block].instructions.splice(position..position, code);
    }
    replaced.into_iter().for_each(|store| function.remove(store));
}

/// The number that a value is some of the bits of, and the lowest of those.
fn piece_of(function: &Function, value: Value) -> Option<(Value, u32)> {
    let wide = (function[value].op == Op::Cast(CastOp::Truncate)).then(|| function.operand(value, 0))?;
    if !matches!(function[wide].op, Op::Binary(BinaryOp::LogicalShiftRight | BinaryOp::ArithmeticShiftRight)) {
        return Some((wide, 0));
    }
    let spare = function[wide].ty.bits() - function[value].ty.bits();
    let count = function.constant_bits(function.operand(wide, 1)).filter(|&count| count <= spare.into());
    Some(count.map_or((wide, 0), |count| (function.operand(wide, 0), count as u32)))
}

struct Packer<'p> {
    function: &'p mut Function,
    symbols: &'p Symbols,
    aliases: &'p Aliases<'p>,
    uses: &'p EntityVec<Value, u32>,
    abilities: Abilities,
    block: Block,
    made: Vec<Packed>,
}

/// The graph for one group of stores.
struct Tree {
    graph: Graph,
    stores: Vec<Value>,
    /// That of the last instruction before the computation.
    position: usize,
    /// What the scalar code that it replaces costs. An instruction with other users counts in part.
    saved: f32,
    /// How many of the new instructions compute the value.
    computing: usize,
}

impl Packer<'_> {
    fn pack_run(&mut self, mut run: &[Seed]) {
        let register_bits = if self.abilities.features.contains(Features::AVX2) { 256 } else { 128 };
        while let [first, _, ..] = run {
            let most =
                (register_bits / self.function.accessed_type(first.3).bits() as usize).min(1 << run.len().ilog2());
            let mut counts = (1..=most.ilog2()).rev().map(|exponent| 1 << exponent);
            let packed = counts.find_map(|count| self.pack(&run[..count], register_bits as u32));
            run = &run[packed.as_ref().map_or(1, |packed| packed.stores.len())..];
            self.made.extend(packed);
        }
    }

    /// Whether an access can move down to a position. The group's own stores follow it there.
    fn can_sink(&self, access: Value, position: usize, stores: &[Value]) -> bool {
        let (function, is_store) = (&*self.function, self.function[access].ty == Type::Void);
        let Some(place) = Place::of(function, access) else { return false };
        // Stores that were joined earlier now happen at their new place.
        let passed = function[self.block].instructions[..=position]
            .iter()
            .rev()
            .filter(|&&value| !function[value].op.is_debug());
        for &other in passed.take(FARTHEST_MOVE) {
            if other == access {
                return true;
            }
            let joined = self.made.iter().find(|packed| function[self.block].instructions[packed.position] == other);
            let effects = Effects::of(function, other, self.symbols);
            let meets = |other: Option<Place>| {
                other.map_or_else(
                    || self.aliases.is_exposed(function, &place),
                    |other| self.aliases.may_alias(function, &place, &other),
                )
            };
            let is_in_way = match joined {
                Some(packed) => packed
                    .code
                    .iter()
                    .any(|&value| matches!(function[value].op, Op::Store(_)) && meets(Place::of(function, value))),
                None if stores.contains(&other) => false,
                None => {
                    (is_store && (effects.is_observable || (effects.reads && meets(Place::read_by(function, other)))))
                        || (effects.writes && meets(Place::of(function, other)))
                }
            };
            if is_in_way {
                return false;
            }
        }
        false
    }

    fn location(&self, accesses: &[Value]) -> Location {
        let (function, first) = (&*self.function, accesses[0]);
        let access_of = |value: Value| match function[value].op {
            Op::Load(access) | Op::Store(access) => access,
            _ => unreachable!("it is an access"),
        };
        let ((base, offset), own) = (function.base_and_offset(function[first].operands[0]), access_of(first));
        let is_alike = accesses.iter().all(|&each| access_of(each).tag.class == own.tag.class);
        let tag = if is_alike { AliasTag { member: 0, ..own.tag } } else { AliasTag::ANY };
        let (start, step) =
            (Sum::of(64, Term::Value(base)).offset(offset), function.accessed_type(first).size().into());
        Location { start, step, access: Access { tag, ..own }, source: function[first].location }
    }

    fn pack(&mut self, seeds: &[Seed], bits: u32) -> Option<Packed> {
        let stores: Vec<Value> = seeds.iter().map(|seed| seed.3).collect();
        let position = seeds.iter().map(|seed| seed.2).max()?;
        if !stores.iter().all(|&store| self.can_sink(store, position, &stores)) {
            return None;
        }
        let (values, location): (Vec<Value>, _) =
            (stores.iter().map(|&store| self.function.operand(store, 1)).collect(), self.location(&stores));
        let (first, scratch) = (self.function.values.next_key(), self.function.create_block());
        let before = &self.function[self.block].instructions[..position];
        let last_value = before.iter().rev().take(FARTHEST_MOVE).position(|value| values.contains(value));
        let computed_at = last_value.map_or(position, |distance| position - distance);
        let computed_at = computed_at.max(self.function.first_after_phis(self.block));
        let (graph, saved) = (Graph::new(self.abilities), stores.len() as f32);
        let mut tree = Tree { graph, saved, stores, position: computed_at.saturating_sub(1), computing: 0 };
        let pays = self.join_scalars(&values, &location, scratch).is_some()
            || self.emit(&mut tree, &values, &location, bits, scratch) == Some(true);
        let mut computation = std::mem::take(&mut self.function[scratch].instructions);
        let code = computation.split_off(tree.computing);
        self.function.blocks.truncate(scratch);
        if !pays {
            self.function.forget_values_from(first);
        }
        pays.then_some(Packed { position, code, computation: (computed_at, computation), stores: tree.stores })
    }

    /// Up to eight bytes need no vector if they are constants, or the pieces of one number.
    fn join_scalars(&mut self, values: &[Value], location: &Location, scratch: Block) -> Option<()> {
        let bits = 8 * location.step as u32;
        let ty = Type::integer(bits * values.len() as u32).filter(|ty| ty.bits() <= 64)?;
        let constant =
            values.iter().rev().try_fold(0, |whole, &value| Some(whole << bits | self.function.constant_bits(value)?));
        let pieces: Option<Vec<(Value, u32)>> = values.iter().map(|&value| piece_of(self.function, value)).collect();
        let mut builder = Builder::new(self.function, scratch);
        builder.location = location.source;
        let whole = match (constant, pieces) {
            (Some(constant), _) => builder.constant(ty, constant),
            (_, pieces) => {
                let pieces = pieces?;
                let ascends = |low: (Value, u32), high: (Value, u32)| high == (low.0, low.1 + bits);
                let is_reversed = bits == 8 && pieces.windows(2).all(|pair| ascends(pair[1], pair[0]));
                (is_reversed || pieces.windows(2).all(|pair| ascends(pair[0], pair[1]))).then_some(())?;
                let (number, lowest) = pieces[if is_reversed { pieces.len() - 1 } else { 0 }];
                let lowered = builder.shifted(BinaryOp::LogicalShiftRight, number, lowest);
                let whole = builder.resize(lowered, ty, false);
                if is_reversed { builder.intrinsic(Intrinsic::ByteSwap, ty, &[whole]) } else { whole }
            }
        };
        let address = Expander::new(None).pointer(&mut builder, &location.start);
        builder.store(address, whole, location.access);
        Some(())
    }

    /// Says whether the code pays.
    fn emit(
        &mut self,
        tree: &mut Tree,
        values: &[Value],
        location: &Location,
        bits: u32,
        scratch: Block,
    ) -> Option<bool> {
        let root = self.bundle(tree, values, DEPTH_LIMIT)?;
        let are_zeros = tree.graph[root].kind == Kind::Constant(0);
        if matches!(tree.graph[root].kind, Kind::Scalars(_) | Kind::Uniform(_) | Kind::Constant(_))
            && !are_zeros
            && values.len() < 4
        {
            return None;
        }
        let (widths, mut builder) = (Widths::new(&tree.graph, [root]), Builder::new(self.function, scratch));
        builder.location = location.source;
        let registers =
            Registers { builder: &mut builder, abilities: self.abilities, count: values.len() as u32, bits };
        let mut emitter = Emitter::new(registers, &tree.graph, &widths, Expander::new(None), scratch);
        let parts = emitter.whole(root).ok()?;
        tree.computing = emitter.registers.builder[scratch].instructions.len();
        emitter.store(location, parts, None).ok()?;
        let cost = cost::of_block(self.function, scratch, std::iter::empty(), self.abilities.features);
        Some(cost as f32 + 1.0 <= tree.saved)
    }

    /// The node that has these values in its lanes.
    fn bundle(&self, tree: &mut Tree, values: &[Value], depth: u32) -> Option<NodeId> {
        let (function, first) = (&*self.function, &self.function[values[0]]);
        let ty = lane_of(first.ty)?;
        if values.iter().all(|&value| value == values[0]) {
            return tree.graph.uniform(function, values[0]);
        }
        let is_alike = |&value: &Value| {
            let own = &function[value];
            let is_load = matches!((own.op, first.op), (Op::Load(_), Op::Load(_))) && own.is_plain_access();
            own.block == self.block
                && (is_load || (own.op == first.op && own.op.is_pure() && own.liberties == first.liberties))
        };
        let share = |&value: &Value| {
            let users = self.uses.get(value).map_or(f32::INFINITY, |&count| count.max(1) as f32);
            cost::of_scalar(function, value, self.abilities.features) as f32 / users
        };
        let spared: f32 = values.iter().map(share).sum();
        let before = tree.saved;
        let joined = (depth > 0 && values.iter().all(is_alike)).then(|| match first.op {
            Op::Load(_) => self.adjacent_loads(tree, values),
            // What stays for another user's sake keeps its operands, too.
            _ if values.iter().any(|&value| self.uses.get(value) != Some(&1)) => None,
            _ => self.operation(tree, values, depth),
        });
        match joined.flatten() {
            Some(node) => {
                tree.saved += spared;
                Some(node)
            }
            None => {
                tree.saved = before;
                (ty != Type::I1).then(|| tree.graph.add(Kind::Scalars(values.to_vec()), ty, &[], None))
            }
        }
    }

    fn adjacent_loads(&self, tree: &mut Tree, loads: &[Value]) -> Option<NodeId> {
        let (function, location) = (&*self.function, self.location(loads));
        let (base, offset) = function.base_and_offset(function[loads[0]].operands[0]);
        let is_in_place = |(&load, index): (&Value, i64)| {
            function.base_and_offset(function[load].operands[0]) == (base, offset.wrapping_add(index * location.step))
                && self.can_sink(load, tree.position, &tree.stores)
        };
        loads
            .iter()
            .zip(0..)
            .all(is_in_place)
            .then(|| tree.graph.load(lane_of(function[loads[0]].ty).unwrap_or(Type::I64), location.clone(), None))
    }

    fn operation(&self, tree: &mut Tree, values: &[Value], depth: u32) -> Option<NodeId> {
        let (function, first) = (&*self.function, &self.function[values[0]]);
        let mut operands = Vec::new();
        for index in 0..first.operands.len() {
            let lanes: Vec<Value> = values.iter().map(|&value| function.operand(value, index)).collect();
            if lanes.iter().any(|&lane| function[lane].ty != function[lanes[0]].ty) {
                return None;
            }
            operands.push(self.bundle(tree, &lanes, depth - 1)?);
        }
        tree.graph.translate(first, &operands).ok()
    }
}
