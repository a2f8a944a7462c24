//! How large an object is: as a constant, or as code that works it out.

use super::{library_callee, size_of_object};
use rustc_hash::FxHashMap;
use sancc_ir::*;
use smallvec::SmallVec;

/// The most objects, phis and selects that one question looks at.
const MOST_ORIGINS: usize = 64;

/// The values whose product is the size of the block that `object` allocates, if it allocates one.
fn allocation_factors(function: &Function, object: Value, symbols: &Symbols) -> Option<SmallVec<[Value; 2]>> {
    if let Op::DynamicAlloca(_) = function[object].op {
        return Some([function.operand(object, 0)].into_iter().collect());
    }
    let positions: SmallVec<[u8; 2]> = match library_callee(function, object, symbols) {
        Some((_, row)) if !row.allocates.is_empty() => row.allocates.into(),
        _ => symbols.attributes(function.callee(object)?).flags.allocation_size().collect(),
    };
    let argument = |&position: &u8| {
        let value = function.resolve(*function[object].operands.get(usize::from(position) + 1)?);
        function[value].ty.is_integer().then_some(value)
    };
    positions.iter().map(argument).collect::<Option<SmallVec<_>>>().filter(|factors| !factors.is_empty())
}

pub fn is_allocation(function: &Function, value: Value, symbols: &Symbols) -> bool {
    allocation_factors(function, value, symbols).is_some()
}

pub fn constant_size(function: &Function, object: Value, symbols: &Symbols) -> Option<u64> {
    let Some(factors) = allocation_factors(function, object, symbols) else {
        return size_of_object(function, object, symbols);
    };
    factors.iter().try_fold(1u64, |size, &factor| size.checked_mul(function.constant_bits(factor)? as u64))
}

/// The pointers that a phi or a select chooses from.
fn choices(function: &Function, value: Value) -> Option<&[Value]> {
    match function[value].op {
        Op::Phi => Some(&function[value].operands),
        Op::Select => Some(&function[value].operands[1..]),
        _ => None,
    }
}

/// How many bytes there are from the pointer to the end of its object: at most, or else at least.
pub fn bytes_left(
    function: &Function,
    pointer: Value,
    wants_minimum: bool,
    symbols: &Symbols,
    depth: u32,
) -> Option<u64> {
    let (base, offset) = function.base_and_offset(pointer);
    let size = match choices(function, base) {
        Some(choices) if depth > 0 && offset >= 0 && choices.len() <= 8 => {
            let left = |&choice: &Value| bytes_left(function, choice, wants_minimum, symbols, depth - 1);
            let sizes: Vec<u64> = choices.iter().map(left).collect::<Option<_>>()?;
            *(if wants_minimum { sizes.iter().min() } else { sizes.iter().max() })?
        }
        _ => constant_size(function, base, symbols)?,
    };
    Some(size.saturating_sub(offset as u64))
}

/// Emits the size of the object that starts at `object`, if that is known.
pub fn emit_object_size(builder: &mut Builder, object: Value, symbols: &Symbols) -> Option<Value> {
    if let Some(size) = constant_size(builder, object, symbols) {
        return Some(builder.constant(Type::I64, size.into()));
    }
    let factors: SmallVec<[Value; 2]> = allocation_factors(builder, object, symbols)?
        .into_iter()
        .map(|factor| builder.resize(factor, Type::I64, false))
        .collect();
    factors.into_iter().reduce(|size, factor| builder.binary(BinaryOp::Multiply, size, factor))
}

/// Where a pointer is in its object, as two `i64`.
#[derive(Clone, Copy)]
struct Position {
    size: Value,
    offset: Value,
}

/// Follows pointers back to their objects, through phis and selects, and computes their positions beside them.
pub struct DynamicSizes<'m> {
    symbols: &'m Symbols,
    known: FxHashMap<Value, Position>,
}

fn without_offsets(function: &Function, pointer: Value) -> Value {
    let mut base = function.resolve(pointer);
    while function[base].op == Op::PointerAdd {
        base = function.operand(base, 0);
    }
    base
}

/// Lets `emit` add instructions just before `next`, in a block that is otherwise finished.
fn emit_before<T>(function: &mut Function, next: Value, emit: impl FnOnce(&mut Builder) -> T) -> T {
    let (block, location) = (function[next].block, function[next].location);
    let position = function[block].instructions.iter().position(|&value| value == next).expect("it is in its block");
    let rest = function[block].instructions.split_off(position);
    let result = emit(&mut Builder { location, ..Builder::new(function, block) });
    function[block].instructions.extend(rest);
    result
}

impl<'m> DynamicSizes<'m> {
    pub fn new(symbols: &'m Symbols) -> Self {
        Self { symbols, known: FxHashMap::default() }
    }

    /// The bytes from `pointer` to the end of its object, or 0 if it is outside, as computed just before `user`.
    pub fn bytes_left(&mut self, function: &mut Function, pointer: Value, user: Value) -> Option<Value> {
        if !self.has_known_origins(function, pointer) {
            return None;
        }
        let Position { size, offset } = self.position(function, pointer, user);
        Some(emit_before(function, user, |builder| {
            let (left, zero) = (builder.binary(BinaryOp::Subtract, size, offset), builder.integer(Type::I64, 0));
            let is_inside = builder.compare(Predicate::UnsignedLessOrEqual, offset, size);
            builder.select(is_inside, left, zero)
        }))
    }

    fn has_known_origins(&self, function: &Function, pointer: Value) -> bool {
        let (mut origins, mut next) = (vec![without_offsets(function, pointer)], 0);
        while let Some(&origin) = origins.get(next) {
            next += 1;
            let Some(choices) = choices(function, origin) else {
                if size_of_object(function, origin, self.symbols).is_none()
                    && allocation_factors(function, origin, self.symbols).is_none()
                {
                    return false;
                }
                continue;
            };
            for base in choices.iter().map(|&choice| without_offsets(function, choice)) {
                if origins.len() == MOST_ORIGINS {
                    return false;
                } else if !origins.contains(&base) {
                    origins.push(base);
                }
            }
        }
        true
    }

    fn position(&mut self, function: &mut Function, pointer: Value, user: Value) -> Position {
        let Position { size, mut offset } = self.position_of_origin(function, without_offsets(function, pointer), user);
        let mut step = function.resolve(pointer);
        emit_before(function, user, |builder| {
            while builder[step].op == Op::PointerAdd {
                offset = builder.binary(BinaryOp::Add, offset, builder.operand(step, 1));
                step = builder.operand(step, 0);
            }
        });
        Position { size, offset }
    }

    fn position_of_origin(&mut self, function: &mut Function, origin: Value, user: Value) -> Position {
        if let Some(&position) = self.known.get(&origin) {
            return position;
        }
        let Instruction { op, block, operands, .. } = function[origin].clone();
        match op {
            Op::Phi => {
                // A loop's phi leads back to itself, so its own are made first, and filled in afterwards.
                let [size, offset] = [(); 2].map(|()| function.add_phi(block, Type::I64, &[]));
                self.known.insert(origin, Position { size, offset });
                for (index, &incoming) in operands.iter().enumerate() {
                    let end = function.terminator(function[block].predecessors[index]);
                    let position = self.position(function, incoming, end);
                    function[size].operands.push(position.size);
                    function[offset].operands.push(position.offset);
                }
                Position { size, offset }
            }
            Op::Select => {
                let [first, second] = [1, 2].map(|index| self.position(function, operands[index], origin));
                let position = emit_before(function, origin, |builder| Position {
                    size: builder.select(operands[0], first.size, second.size),
                    offset: builder.select(operands[0], first.offset, second.offset),
                });
                *self.known.entry(origin).or_insert(position)
            }
            _ => emit_before(function, user, |builder| Position {
                size: emit_object_size(builder, origin, self.symbols).expect("the origins are known"),
                offset: builder.integer(Type::I64, 0),
            }),
        }
    }
}
