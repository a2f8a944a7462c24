//! Hands what one round stores to the next round's load in a register, as in `a[i] = a[i - 1] + b[i]`.

use super::{Stream, before_terminator, hints_of};
use crate::analysis::{Aliases, Effects, Expander, Induction, Place, SimpleLoop};
use crate::{Changed, Context};
use rustc_hash::FxHashMap;
use sancc_ir::{Block, Function, LoopId, Op, Operands, Symbols, Value};
use sancc_options::LoopHints;

crate::register_pass!("loop-carry", Optional, Loop(run));

/// Each takes a register.
const MOST_CARRIED: usize = 4;
const LONGEST_LOOP: usize = 200;

/// For each block that a search came through, the last access in it that has the value. Without one, its predecessors do.
type Sources = FxHashMap<Block, Option<Value>>;

fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    if !context.may_speculate() || context.favors_size() {
        return Changed::Nothing;
    }
    let Some(shape) = SimpleLoop::innermost(function, id, context) else { return Changed::Nothing };
    let loads = candidates(function, &shape, context.symbols);
    if loads.is_empty() || hints_of(function, &shape) == LoopHints::FINISHED {
        return Changed::Nothing;
    }
    let (aliases, mut induction) = (context.aliases(function), Induction::new(shape.clone()));
    induction.rounds(function);
    let mut search = Search { function, symbols: context.symbols, aliases: &aliases, induction };
    let plans: Vec<_> = loads.into_iter().filter_map(|load| search.plan(load)).take(MOST_CARRIED).collect();
    for (load, stream, sources) in &plans {
        context.remark(function, *load, || "carried a stored value to the next round".into());
        carry(function, &shape, *load, stream, sources);
    }
    Changed::instructions_if(!plans.is_empty())
}

/// The loads that the first round is sure to make, from an object that the loop stores to at another address.
fn candidates(function: &Function, shape: &SimpleLoop, symbols: &Symbols) -> Vec<Value> {
    if shape.instructions(function).nth(LONGEST_LOOP).is_some() {
        return Vec::new();
    }
    let stores = shape.instructions(function).filter(|&value| matches!(function[value].op, Op::Store(_)));
    let written: Vec<Place> = stores.filter_map(|store| Place::of(function, store)).collect();
    let is_beside_store = |place: Place| {
        shape.defines(function, place.base)
            && written.iter().any(|other| other.object == place.object && !other.covers(&place))
    };
    let header = function[shape.header].instructions.iter().copied();
    header
        .take_while(|&value| !written.is_empty() && !Effects::of(function, value, symbols).is_observable)
        .filter(|&value| matches!(function[value].op, Op::Load(_)) && function[value].is_plain_access())
        .filter(|&load| Place::of(function, load).is_some_and(is_beside_store))
        .collect()
}

struct Search<'s> {
    function: &'s Function,
    symbols: &'s Symbols,
    aliases: &'s Aliases<'s>,
    induction: Induction,
}

impl Search<'_> {
    fn stream(&mut self, access: Value) -> Option<Stream> {
        let is_plain =
            matches!(self.function[access].op, Op::Load(_) | Op::Store(_)) && self.function[access].is_plain_access();
        let stream = is_plain.then(|| Stream::of(self.function, access, &mut self.induction))??;
        (stream.assumptions == 0).then_some(stream)
    }

    /// Whether an instruction may change the bytes that the stream has in the same round.
    fn may_change(&mut self, value: Value, wanted: &Stream) -> bool {
        if !Effects::of(self.function, value, self.symbols).writes {
            return false;
        }
        let Some(place) = Place::of(self.function, value) else { return true };
        match self.stream(value).and_then(|own| wanted.distance_to(&own)) {
            Some(distance) => distance < wanted.size && -distance < place.size,
            None => {
                place.tag.may_alias(wanted.tag)
                    && !self.aliases.are_distinct(self.function, place.object, wanted.object)
            }
        }
    }

    fn plan(&mut self, load: Value) -> Option<(Value, Stream, Sources)> {
        let (function, header) = (self.function, self.induction.shape.header);
        let stream = self.stream(load).filter(|stream| stream.step != 0)?;
        let mut earlier = function[header].instructions.iter().take_while(|&&value| value != load);
        if earlier.any(|&value| self.may_change(value, &stream)) {
            return None;
        }
        let wanted = Stream { start: stream.start.offset(stream.step), ..stream.clone() };
        let (mut sources, mut pending) = (Sources::default(), vec![self.induction.shape.latch]);
        while let Some(block) = pending.pop() {
            if sources.contains_key(&block) {
                continue;
            }
            let mut source = None;
            for &value in function[block].instructions.iter().rev() {
                let is_there = self.stream(value).is_some_and(|own| wanted.distance_to(&own) == Some(0));
                if is_there && function.accessed_type(value) == function[load].ty {
                    source = Some(value);
                    break;
                }
                if self.may_change(value, &wanted) {
                    return None;
                }
            }
            match source {
                None if block == header => return None,
                None => pending.extend_from_slice(&function[block].predecessors),
                Some(_) => {}
            }
            sources.insert(block, source);
        }
        // To load again what was only loaded is as quick, and takes no register.
        let waits = sources.values().flatten().any(|&source| matches!(function[source].op, Op::Store(_)));
        waits.then_some((load, stream, sources))
    }
}

fn carry(function: &mut Function, shape: &SimpleLoop, load: Value, stream: &Stream, sources: &Sources) {
    let (ty, mut at_end) = (function[load].ty, FxHashMap::<Block, Value>::default());
    for &block in shape.blocks() {
        let value = match sources.get(&block) {
            None => continue,
            Some(&Some(store)) if matches!(function[store].op, Op::Store(_)) => function.operand(store, 1),
            Some(&Some(other_load)) => function.resolve(other_load),
            Some(None) => {
                let incoming: Vec<Value> = function[block].predecessors.iter().map(|from| at_end[from]).collect();
                let is_one = incoming.iter().all(|&each| each == incoming[0]);
                if is_one { incoming[0] } else { function.add_phi(block, ty, &incoming) }
            }
        };
        at_end.insert(block, value);
    }
    let first = before_terminator(function, shape.preheader, |builder| {
        let address = Expander::new(Some(shape.clone())).pointer(builder, &stream.start);
        builder.location = builder[load].location;
        builder.emit(builder[load].op, ty, &[address])
    });
    let phi = function.add_phi(shape.header, ty, &[]);
    function[phi].operands = Operands::from_slice(&shape.incoming(first, at_end[&shape.latch]));
    function.replace(load, phi);
}
