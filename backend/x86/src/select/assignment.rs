//! Where each argument of a call travels.

use crate::machine::{
    self, INTEGER_ARGUMENTS, MICROSOFT_ARGUMENTS, Mask, Size, VECTOR_ARGUMENT_COUNT, integer_arguments, mask,
};
use regalloc2::{PReg, RegClass};
use sancc_ir::{Parameter, Passing, Type};
use sancc_options::Abi;
use smallvec::SmallVec;

pub const LARGEST_ARGUMENT_AREA: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Location {
    Register(PReg),
    Pair([PReg; 2]),
    Stack(u64),
}

#[derive(Default)]
pub struct Assignment {
    pub locations: SmallVec<[Location; 8]>,
    /// The general registers.
    pub taken: Mask,
    pub vectors: usize,
    pub stack_size: u64,
    pub stack_alignment: u32,
}

impl Assignment {
    pub fn new(parameters: &[Parameter], abi: Abi) -> Self {
        if abi == Abi::Microsoft {
            return Self::by_position(parameters);
        }
        let mut assignment = Self::default();
        for parameter in parameters {
            // Under `preserve_none`, clang still gives a narrow integer one of the usual registers.
            let location = assignment
                .next(parameter, if parameter.ty.bits() < 32 { &INTEGER_ARGUMENTS } else { integer_arguments(abi) });
            assignment.locations.push(location);
        }
        assignment
    }

    /// Those that travel in registers have their room on the stack too.
    fn by_position(parameters: &[Parameter]) -> Self {
        let place = |(index, parameter): (usize, &Parameter)| match MICROSOFT_ARGUMENTS.get(index) {
            Some(_) if Size::of(parameter.ty).is_vector() => Location::Register(machine::vector(index)),
            Some(&register) => Location::Register(register),
            None => Location::Stack(8 * index as u64),
        };
        let stack_size = 8 * parameters.len().max(MICROSOFT_ARGUMENTS.len()) as u64;
        Self { locations: parameters.iter().enumerate().map(place).collect(), stack_size, ..Self::default() }
    }

    fn next(&mut self, parameter: &Parameter, registers: &[PReg]) -> Location {
        let class = Size::of(parameter.ty).class();
        let mut free = registers.iter().copied().filter(|&register| self.taken & mask(register) == 0);
        let (size, alignment) = match (parameter.passing, parameter.ty, [free.next(), free.next()]) {
            (Passing::ByValue { size, alignment }, ..) => (size, alignment),
            (_, Type::I128, [Some(low), Some(high)]) => {
                self.taken |= mask(low) | mask(high);
                return Location::Pair([low, high]);
            }
            (_, Type::I128 | Type::F80, _) => (16, 16),
            (_, _, [Some(register), _]) if class == RegClass::Int => {
                self.taken |= mask(register);
                return Location::Register(register);
            }
            _ if class == RegClass::Float && self.vectors < VECTOR_ARGUMENT_COUNT => {
                self.vectors += 1;
                return Location::Register(machine::vector(self.vectors - 1));
            }
            (_, ty, _) => (ty.size().into(), ty.size()),
        };
        let offset = self.stack_size.next_multiple_of(alignment.max(8).into());
        self.stack_size = offset + size.min(LARGEST_ARGUMENT_AREA).next_multiple_of(8);
        self.stack_alignment = self.stack_alignment.max(alignment);
        Location::Stack(offset)
    }
}
