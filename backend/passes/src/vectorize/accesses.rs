//! The loads and stores of a loop, and which of them can be made as one.

use super::Attempt;
use super::graph::lane_of;
use crate::analysis::{Aliases, Effects, Induction, Place, Rounds, SimpleLoop, size_of_object};
use crate::loops::Stream;
use crate::scalar::math;
use sancc_ir::{Block, Flags, Function, Op, Symbols, Type, Value};

const PAGE: u64 = 4096;

const MOST_ACCESSES: usize = 48;

/// A bit for each of the loop's blocks, in order.
pub type BlockSet = u64;

pub struct Touch {
    pub instruction: Value,
    pub stream: Stream,
    pub ty: Type,
    pub is_store: bool,
    pub block: Block,
}

/// In the order of the program.
pub struct Accesses {
    pub all: Vec<Touch>,
    shape: SimpleLoop,
}

/// Refuses a loop that does anything but compute, load and store.
pub fn find_accesses(function: &Function, shape: &SimpleLoop, symbols: &Symbols) -> Attempt<Vec<Value>> {
    let mut accesses = Vec::new();
    for value in shape.instructions(function) {
        let (instruction, effects) = (&function[value], Effects::of(function, value, symbols));
        match instruction.op {
            Op::Check(_) => return Err("it has a sanitizer's check that cannot be made before it"),
            op if op.is_report() => return Err("it has a sanitizer's check that cannot be made before it"),
            Op::Call(_) => return Err("it makes a call"),
            Op::Switch(_) | Op::IndirectJump(_) | Op::AssemblyGoto(_) => return Err("it has a switch"),
            _ if instruction.flags.contains(Flags::NO_SANITIZE) && effects.writes => {
                return Err("it counts for coverage");
            }
            _ if instruction.ty.is_vector() && !math::is_part_of_instruction(function, value) => {
                return Err("it has vectors already");
            }
            Op::Load(_) | Op::Store(_) if instruction.is_plain_access() && !effects.is_observable => {
                accesses.push(value)
            }
            _ if effects.reads || effects.writes || effects.is_observable => {
                return Err("it has an operation that must stay in order, such as a volatile access");
            }
            _ => {}
        }
    }
    if accesses.len() > MOST_ACCESSES { Err("it has too many accesses") } else { Ok(accesses) }
}

impl Accesses {
    pub fn new(function: &Function, instructions: &[Value], induction: &mut Induction) -> Attempt<Self> {
        let touch = |&instruction: &Value| {
            let stream =
                Stream::of(function, instruction, induction).ok_or("an address does not move by a constant step")?;
            let ty = lane_of(function.accessed_type(instruction)).ok_or("its elements are too wide")?;
            let (is_store, block) = (function[instruction].ty == Type::Void, function[instruction].block);
            Ok(Touch { instruction, stream, ty, is_store, block })
        };
        Ok(Self { all: instructions.iter().map(touch).collect::<Attempt<_>>()?, shape: induction.shape.clone() })
    }

    fn bit_of(&self, block: Block) -> BlockSet {
        self.shape.blocks().iter().position(|&each| each == block).map_or(0, |index| 1 << index)
    }

    /// The blocks that a round can go on to from those given, which are among them, without passing a barrier.
    fn reached(&self, function: &Function, mut reached: BlockSet, barriers: BlockSet) -> BlockSet {
        for (&block, index) in self.shape.blocks().iter().zip(0..) {
            if (reached & !barriers) >> index & 1 == 1 && block != self.shape.latch {
                function[block].successors.iter().for_each(|&next| reached |= self.bit_of(next));
            }
        }
        reached & !barriers
    }

    /// Whether every round makes one of these accesses.
    pub fn is_certain<'t>(&self, function: &Function, touches: impl Iterator<Item = &'t Touch>) -> bool {
        let barriers = touches.fold(0, |set, touch| set | self.bit_of(touch.block));
        self.reached(function, 1, barriers) & self.bit_of(self.shape.latch) == 0
    }

    /// Whether the load can be made in every round, whatever its condition.
    pub fn can_always_load(&self, function: &Function, load: &Touch, rounds: &Rounds, symbols: &Symbols) -> bool {
        let is_within_object = || {
            let Stream { start, step, size, object, .. } = &load.stream;
            let (room, last) = (size_of_object(function, *object, symbols)?, i128::from(rounds.constant_last()?));
            let ends = [0, last].map(|round| i128::from(start.constant) + round * i128::from(*step));
            let is_direct = start.terms.len() == 1 && start.base(function) == Some(*object);
            // A program may protect some pages of a larger one.
            Some(
                is_direct
                    && room < PAGE
                    && ends.iter().all(|&offset| offset >= 0 && offset + i128::from(*size) <= room.into()),
            )
        };
        self.is_certain(function, self.all.iter().filter(|other| other.stream.covers(&load.stream)))
            || is_within_object() == Some(true)
            || Place::of(function, load.instruction)
                .is_some_and(|place| place.base == place.object && place.is_in_bounds(function, symbols))
    }

    /// Whether these stores can all wait for the last of them, as far as one round can tell.
    pub fn can_delay(&self, function: &Function, aliases: &Aliases, members: &[usize]) -> bool {
        members.iter().all(|&member| {
            let store = &self.all[member];
            let after = self.reached(function, self.bit_of(store.block), 0);
            let passed = (member + 1..members[members.len() - 1]).filter(|index| !members.contains(index));
            passed.map(|index| &self.all[index]).all(|other| {
                let is_apart = store
                    .stream
                    .distance_to(&other.stream)
                    .is_some_and(|distance| distance >= store.stream.size || -distance >= other.stream.size);
                let is_elsewhere = !other.is_store && after & self.bit_of(other.block) == 0;
                // Between rounds the two keep their order only if the other is a load, or out of reach.
                !store.stream.may_meet(&other.stream, function, aliases)
                    || is_elsewhere
                    || (is_apart && !other.is_store)
            })
        })
    }
}
