//! Finds the value that a load would read, for `gvn`.
//!
//! The search goes backwards from the load through the instructions that touch memory, on every path, within a
//! budget. Where paths give different values it adds phis. If just one edge into the load's block lacks the value,
//! the load moves onto that edge, which also carries values around loops.

use crate::Context;
use crate::analysis::{Aliases, Effects, Place, UNKNOWN_SIZE};
use sancc_ir::*;
use smallvec::SmallVec;

/// The blocks and memory operations that one search may look at.
const BUDGET: i32 = 160;

#[derive(Clone, Copy)]
struct Event {
    instruction: Value,
    /// `None` for a write to anywhere that is exposed.
    place: Option<Place>,
    writes: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Found {
    Value(Value),
    Clobbered,
    Nothing,
}

pub struct Memory<'m> {
    symbols: &'m Symbols,
    aliases: std::rc::Rc<Aliases<'m>>,
    may_move_loads: bool,
    events: Vec<Event>,
    /// Each block's part of `events`.
    ranges: EntityVec<Block, std::ops::Range<u32>>,
    /// The block being visited, the first of its events that is still ahead, and whether execution is sure to get there.
    current: (Block, u32, bool),
    /// The loads that were moved to the end of each block.
    moved: EntityVec<Block, SmallVec<[Value; 2]>>,
    /// For each block, the number of the last search that reached it, and what that found at its end.
    visits: EntityVec<Block, (u32, Found)>,
    search: u32,
    budget: i32,
}

impl<'m> Memory<'m> {
    pub fn new(function: &Function, context: &mut Context<'m>) -> Self {
        let (mut events, mut ranges) = (Vec::new(), function.blocks.side_table(0..0));
        for &block in &function.layout {
            let start = events.len() as u32;
            for &instruction in &function[block].instructions {
                let writes = Effects::of(function, instruction, context.symbols).writes;
                if writes || matches!(function[instruction].op, Op::Load(_)) {
                    events.push(Event { instruction, place: Place::of(function, instruction), writes });
                }
            }
            ranges[block] = start..events.len() as u32;
        }
        Self {
            symbols: context.symbols,
            aliases: context.aliases(function),
            may_move_loads: !context.favors_size(),
            events,
            ranges,
            current: (Block::NONE, 0, true),
            moved: function.blocks.side_table(SmallVec::new()),
            visits: function.blocks.side_table((0, Found::Nothing)),
            search: 0,
            budget: 0,
        }
    }

    /// Steps past the events of instructions that are gone, and gives the index of the next.
    fn advance_to(&mut self, function: &Function, block: Block) -> u32 {
        if self.current.0 != block {
            self.current = (block, self.ranges[block].start, true);
        }
        while self.current.1 < self.ranges[block].end
            && function[self.events[self.current.1 as usize].instruction].block != block
        {
            self.current.1 += 1;
        }
        self.current.1
    }

    /// Takes note of an instruction that stays. A store of the value that is there already is removed after all.
    pub fn note(&mut self, function: &mut Function, value: Value) -> bool {
        let (op, block) = (function[value].op, function[value].block);
        if op.is_pure() || op == Op::Phi {
            return false;
        }
        let index = self.advance_to(function, block);
        self.current.2 &= !Effects::of(function, value, self.symbols).is_observable;
        if index == self.ranges[block].end || self.events[index as usize].instruction != value {
            return false;
        }
        self.current.1 += 1;
        let place = Place::of(function, value);
        self.events[index as usize].place = place;
        if let (Op::Store(_), Some(place)) = (op, place)
            && function[value].is_plain_access()
        {
            // Types tell a read from a write, but never two writes apart.
            let (stored, place) = (function[value].operands[1], Place { tag: AliasTag::ANY, ..place });
            self.budget = 16;
            // Writing back is a fault in memory that is read-only.
            if matches!(function[stored].op, Op::Load(_))
                && !self.symbols.attributes(function.symbol).has(Attribute::MAY_REPORT)
                && self.scan(function, self.ranges[block].start..index, &place, function[stored].ty)
                    == Found::Value(stored)
            {
                function.remove(value);
                return true;
            }
        }
        false
    }

    fn scan(&mut self, function: &mut Function, range: std::ops::Range<u32>, place: &Place, ty: Type) -> Found {
        for event in self.events[range.start as usize..range.end as usize].iter().rev() {
            self.budget -= 1;
            let Some(other) = &event.place else {
                if self.budget < 0 || self.aliases.is_exposed(function, place) {
                    return Found::Clobbered;
                }
                continue;
            };
            if other.covers(place)
                && other.size != UNKNOWN_SIZE
                && let Some(value) = contents(function, event.instruction, other, place, ty)
            {
                return Found::Value(value);
            }
            if self.budget < 0 || (event.writes && self.aliases.may_alias(function, other, place)) {
                return Found::Clobbered;
            }
        }
        Found::Nothing
    }

    pub fn forward(&mut self, function: &mut Function, load: Value) -> Option<Value> {
        let (block, ty) = (function[load].block, function[load].ty);
        let place = Place::of(function, load).filter(|_| function[load].is_plain_access())?;
        let index = self.advance_to(function, block);
        // A load that was moved here has no event of its own.
        if let Some(event) = self.events.get_mut(index as usize).filter(|event| event.instruction == load) {
            event.place = Some(place);
        }
        self.budget = BUDGET;
        match self.scan(function, self.ranges[block].start..index, &place, ty) {
            Found::Value(value) => return Some(value),
            Found::Nothing if function[place.base].block != block && block != function.entry() => {}
            _ => return None,
        }

        let predecessors = function[block].predecessors.clone();
        self.budget = BUDGET;
        if !self.is_available(function, block, &predecessors, &place, ty) {
            if !self.may_move_loads || !self.current.2 || !(2..=4).contains(&predecessors.len()) {
                return None;
            }
            self.budget = BUDGET;
            let mut lacking =
                predecessors.iter().filter(|&&each| !self.is_available(function, block, &[each], &place, ty));
            let (Some(&edge), None) = (lacking.next(), lacking.next()) else { return None };
            let others: Blocks = predecessors.iter().copied().filter(|&each| each != edge).collect();
            self.budget = BUDGET;
            if function[function.terminator(edge)].op != Op::Jump
                || !self.is_available(function, block, &others, &place, ty)
            {
                return None;
            }
            self.visits[edge] = (self.search, Found::Value(self.load_at_end(function, edge, load, &place)));
        }
        let value = self.value_at_start(function, block, ty, &mut Vec::new());
        Some(value)
    }

    fn load_at_end(&mut self, function: &mut Function, block: Block, load: Value, place: &Place) -> Value {
        let mut address = place.base;
        if place.offset != 0 {
            let operands = [address, function.integer(Type::I64, place.offset)];
            address =
                function.insert_before_terminator(block, Instruction::new(Op::PointerAdd, Type::Pointer, &operands));
        }
        let copy = function.insert_before_terminator(
            block,
            Instruction { operands: Operands::from_slice(&[address]), ..function[load].clone() },
        );
        self.moved[block].push(copy);
        copy
    }

    /// Whether every path back from the ends of `from` finds the value, or comes to the start of `home`.
    fn is_available(&mut self, function: &mut Function, home: Block, from: &[Block], place: &Place, ty: Type) -> bool {
        self.search += 1;
        let mut pending = SmallVec::<[Block; 16]>::from_slice(from);
        while let Some(block) = pending.pop() {
            self.budget -= 1;
            if self.visits[block].0 == self.search {
                continue;
            }
            let is_same = |&&load: &&Value| {
                function[load].ty == ty
                    && function[load].block == block
                    && function.base_and_offset(function[load].operands[0]) == (place.base, place.offset)
            };
            let found = match self.moved[block].iter().find(is_same) {
                Some(&load) => Found::Value(load),
                None => self.scan(function, self.ranges[block].clone(), place, ty),
            };
            self.visits[block] = (self.search, found);
            match found {
                Found::Value(_) => {}
                Found::Nothing if block == home => {}
                // Above the base's definition, the same name would mean another address.
                Found::Nothing
                    if self.budget > 0 && block != function.entry() && block != function[place.base].block =>
                {
                    pending.extend_from_slice(&function[block].predecessors);
                }
                _ => return false,
            }
        }
        true
    }

    fn value_at_end(&self, function: &mut Function, block: Block, ty: Type, phis: &mut Vec<(Block, Value)>) -> Value {
        match self.visits[block].1 {
            Found::Value(value) => function.resolve(value),
            _ => self.value_at_start(function, block, ty, phis),
        }
    }

    fn value_at_start(&self, function: &mut Function, block: Block, ty: Type, phis: &mut Vec<(Block, Value)>) -> Value {
        if let [only] = function[block].predecessors[..] {
            return self.value_at_end(function, only, ty, phis);
        }
        if let Some(&(_, known)) = phis.iter().find(|entry| entry.0 == block) {
            return function.resolve(known);
        }
        let phi = function.values.push(Instruction::new(Op::Phi, ty, &[]));
        phis.push((block, phi));
        let incoming: Operands = function[block]
            .predecessors
            .clone()
            .into_iter()
            .map(|each| self.value_at_end(function, each, ty, phis))
            .collect();
        let mut others = incoming.iter().map(|&value| function.resolve(value)).filter(|&value| value != phi);
        match others.next().filter(|&first| others.all(|other| other == first)) {
            Some(only) => function.replace(phi, only),
            None => {
                (function[phi].operands, function[phi].block) = (incoming, block);
                function[block].instructions.insert(0, phi);
            }
        }
        function.resolve(phi)
    }
}

/// What `place` holds just after `instruction`, whose own place `whole` covers it.
fn contents(function: &mut Function, instruction: Value, whole: &Place, place: &Place, ty: Type) -> Option<Value> {
    // Instrumentation's own load gives a value without its shadow.
    let is_unwatched =
        function[instruction].flags.contains(Flags::NO_SANITIZE) && function[instruction].ty != Type::Void;
    if function[instruction].flags.contains(Flags::VOLATILE) || is_unwatched {
        return None;
    }
    let value = match function[instruction].op {
        Op::Load(_) | Op::ReplacedBy(_) => function.resolve(instruction),
        Op::Store(_) => function.operand(instruction, 1),
        Op::Intrinsic(Intrinsic::MemorySet) => {
            let byte = function.constant_bits(function.operand(instruction, 1))?;
            return Some(function.constant(ty, u128::MAX / 255 * byte));
        }
        _ => return None,
    };
    if function[value].ty == ty {
        return Some(value);
    }
    let bits = function.constant_bits(value)?;
    Some(function.constant(ty, bits >> (8 * (place.offset - whole.offset))))
}
