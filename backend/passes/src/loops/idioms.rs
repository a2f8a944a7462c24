//! Turns the stores of a loop that fill or copy a range into one `memset`, `memcpy` or `memmove` before it.

use super::{before_terminator, delete};
use crate::analysis::{Aliases, Effects, Expander, Induction, Place, Recurrence, SimpleLoop, Sum};
use crate::{Changed, Context};
use sancc_ir::{Attribute, Flags, Function, Intrinsic, LoopId, Op, Type, Value};

crate::register_pass!("loop-idiom", Optional, Loop(run));

const MOST_ACCESSES: usize = 32;

enum Source {
    Byte(u8),
    Variable(Value),
    Memory(Recurrence),
}

struct Idiom {
    store: Value,
    intrinsic: Intrinsic,
    destination: Recurrence,
    source: Source,
    /// What one round writes.
    size: Sum,
}

fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    let Some(shape) = SimpleLoop::innermost(function, id, context) else { return Changed::Nothing };
    let Some(accesses) = plain_accesses(function, &shape, context) else { return Changed::Nothing };
    let mut induction = Induction::new(shape.clone());
    let Some(rounds) = induction.rounds(function).filter(|rounds| rounds.assumptions == 0) else {
        return Changed::Nothing;
    };
    let mut finder = Finder { function, induction, accesses: &accesses, context };
    let idioms: Vec<Idiom> = accesses.iter().filter_map(|&access| finder.idiom(access)).collect();
    if idioms.is_empty() {
        return Changed::Nothing;
    }
    before_terminator(function, shape.preheader, |builder| {
        let mut expander = Expander::new(Some(shape.clone()));
        let last = expander.last_round(builder, &rounds);
        let last = Expander::sum_of(builder, last);
        for Idiom { store, intrinsic, destination, source, size } in idioms {
            context.remark(builder, store, || format!("made a {} of a loop's stores", intrinsic.keyword()));
            let goes_up = destination.step().as_ref() == Some(&size);
            let lowest = |range: &Recurrence| {
                if goes_up { range.start().clone() } else { range.start().minus(&size.times(&last)) }
            };
            let source = match source {
                Source::Byte(byte) => builder.constant(Type::I8, byte.into()),
                Source::Variable(byte) => expander.value(builder, byte),
                Source::Memory(range) => expander.pointer(builder, &lowest(&range)),
            };
            let (to, length) = (expander.pointer(builder, &lowest(&destination)), size.times(&last.offset(1)));
            let length = expander.integer(builder, &length);
            let call = builder.intrinsic(intrinsic, Type::Void, &[to, source, length]);
            builder[call].location = builder[store].location;
            builder.remove(store);
        }
    });
    delete::delete(function, &shape, context).max(Changed::Instructions)
}

/// Nothing unless some of them write, and the loop does nothing else.
fn plain_accesses(function: &Function, shape: &SimpleLoop, context: &Context) -> Option<Vec<Value>> {
    let mut accesses = Vec::new();
    for value in shape.instructions(function) {
        let effects = Effects::of(function, value, context.symbols);
        if effects.reads || effects.writes || effects.is_observable {
            let is_plain = !effects.is_observable && !function[value].flags.contains(Flags::NO_SANITIZE);
            Place::of(function, value).filter(|_| is_plain && accesses.len() < MOST_ACCESSES)?;
            accesses.push(value);
        }
    }
    // The library's own functions must not call themselves, and the runtimes check a call whoever makes it.
    // They also take the byte of a fill to be set.
    let may_call = !context.has(Attribute::NO_BUILTINS)
        && !context.surroundings.settings.machine.record().is_verified
        && (!context.surroundings.is_instrumented
            || context.has(Attribute::SANITIZERS) && context.may_fold_undefined())
        && !matches!(&*context.symbols[function.symbol].name, "memset" | "memcpy" | "memmove" | "bzero" | "bcopy");
    let writes = accesses.iter().any(|&value| function[value].ty == Type::Void);
    (may_call && writes && shape.leaves_only_at_latch(function)).then_some(accesses)
}

struct Finder<'a, 'm> {
    function: &'a Function,
    induction: Induction,
    accesses: &'a [Value],
    context: &'a mut Context<'m>,
}

impl Finder<'_, '_> {
    fn exact(&mut self, value: Value) -> Option<Recurrence> {
        self.induction.recurrence(self.function, value).filter(|found| found.assumptions == 0)
    }

    fn idiom(&mut self, store: Value) -> Option<Idiom> {
        let function = self.function;
        let size = match function[store].op {
            _ if !self.induction.shape.runs_every_round(function[store].block) => return None,
            Op::Store(_) => Sum::number(64, function.accessed_type(store).size().into()),
            Op::Intrinsic(Intrinsic::MemorySet | Intrinsic::MemoryCopy) => {
                self.exact(function.operand(store, 2)).filter(Recurrence::is_fixed)?.start().clone()
            }
            _ => return None,
        };
        let (destination, stored) = (self.exact(function.operand(store, 0))?, function.operand(store, 1));
        let step = destination.step().filter(|step| *step == size || step.scaled(-1) == size)?;
        let reader = match function[store].op {
            Op::Intrinsic(Intrinsic::MemoryCopy) => Some((store, stored)),
            Op::Store(_) if matches!(function[stored].op, Op::Load(_)) && self.accesses.contains(&stored) => {
                Some((stored, function.operand(stored, 0)))
            }
            _ => None,
        };
        let Some((reader, address)) = reader else {
            let source = self.byte_of(stored)?;
            let is_alone = self.is_undisturbed(store, store);
            return is_alone.then_some(Idiom { store, intrinsic: Intrinsic::MemorySet, destination, source, size });
        };
        let source = self.exact(address).filter(|source| source.step().as_ref() == Some(&step))?;
        let (written, read) = (Place::of(function, store)?, Place::read_by(function, reader)?);
        let intrinsic = match source.start().minus(destination.start()).as_constant() {
            // Each element is read before it is overwritten, and nothing else wants to see it.
            Some(ahead) if ahead.signum() == step.as_constant()?.signum() && self.is_only_use(reader, store) => {
                Intrinsic::MemoryMove
            }
            _ if !may_meet(function, &self.context.aliases(function), &written, &read) => Intrinsic::MemoryCopy,
            _ => return None,
        };
        self.is_undisturbed(store, reader).then_some(Idiom {
            store,
            intrinsic,
            destination,
            source: Source::Memory(source),
            size,
        })
    }

    fn is_only_use(&mut self, load: Value, store: Value) -> bool {
        let function = self.function;
        let uses = |user: Value| user != store && function[user].operands.contains(&load);
        self.context.values_leaving_loops(function).get(load) != Some(&true)
            && !self.induction.shape.instructions(function).any(uses)
    }

    fn byte_of(&mut self, value: Value) -> Option<Source> {
        let (function, ty) = (self.function, self.function[value].ty);
        match function.constant_bits(value) {
            Some(bits) => (bits == (u128::MAX / 255 * (bits & 0xff)) & ty.mask()).then_some(Source::Byte(bits as u8)),
            None => (ty == Type::I8 && self.induction.is_fixed(function, value)).then_some(Source::Variable(value)),
        }
    }

    /// Whether the loop's other accesses keep away from what `store` writes, and its writes from what `reader` reads.
    fn is_undisturbed(&mut self, store: Value, reader: Value) -> bool {
        let (function, aliases) = (self.function, self.context.aliases(self.function));
        let meet = |left: Option<Place>, right: Option<Place>| {
            left.zip(right).is_none_or(|(left, right)| may_meet(function, &aliases, &left, &right))
        };
        let (written, read) = (Place::of(function, store), Place::read_by(function, reader));
        self.accesses.iter().filter(|&&other| other != store && other != reader).all(|&other| {
            let (own, is_write) = (Place::of(function, other), function[other].ty == Type::Void);
            !(meet(written, own) || meet(written, Place::read_by(function, other)) || (is_write && meet(read, own)))
        })
    }
}

/// In any two rounds, so offsets tell nothing.
fn may_meet(function: &Function, aliases: &Aliases, left: &Place, right: &Place) -> bool {
    left.tag.may_alias(right.tag) && !aliases.are_distinct(function, left.object, right.object)
}
