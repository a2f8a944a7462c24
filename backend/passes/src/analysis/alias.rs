//! Alias analysis, from offsets, distinct objects, escape, `restrict` and the source's types.

use super::offsets_from_root;
use sancc_ir::*;

/// The bytes that an access touches.
#[derive(Clone, Copy)]
pub struct Place {
    /// The pointer, less its constant offset.
    pub base: Value,
    pub offset: i64,
    /// `UNKNOWN_SIZE` reaches to the end of the object.
    pub size: i64,
    /// What the pointer is derived from, whatever the offsets.
    pub object: Value,
    pub tag: AliasTag,
}

pub const UNKNOWN_SIZE: i64 = 1 << 60;

impl Place {
    pub fn new(function: &Function, pointer: Value, size: i64, tag: AliasTag) -> Self {
        let (base, offset) = function.base_and_offset(pointer);
        Self { base, offset, size, object: underlying_object(function, base), tag }
    }

    fn of_operand(function: &Function, value: Value, index: usize) -> Option<Self> {
        let instruction = &function[value];
        let (size, tag) = match instruction.op {
            Op::Load(access) | Op::Store(access) if access.ordering == Ordering::NotAtomic => {
                (function.accessed_type(value).size().into(), access.tag)
            }
            Op::Check(check) if check.kind.watches_memory() => (check.size.into(), AliasTag::ANY),
            Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => {
                let size = function
                    .signed_constant(function.operand(value, 2))
                    .filter(|size| (0..UNKNOWN_SIZE).contains(size));
                (size.unwrap_or(UNKNOWN_SIZE), AliasTag::ANY)
            }
            op if op.is_lifetime_marker() => (UNKNOWN_SIZE, AliasTag::ANY),
            _ => return None,
        };
        Some(Self::new(function, instruction.operands[index], size, tag))
    }

    /// What a load reads, a check tests, or anything else writes, if that is all in one place.
    pub fn of(function: &Function, value: Value) -> Option<Self> {
        Self::of_operand(function, value, 0)
    }

    /// What an instruction reads, if that is all in one place.
    pub fn read_by(function: &Function, value: Value) -> Option<Self> {
        let is_copy = matches!(function[value].op, Op::Intrinsic(Intrinsic::MemoryCopy | Intrinsic::MemoryMove));
        Self::of_operand(function, value, usize::from(is_copy))
    }

    fn end(&self) -> i64 {
        self.offset.saturating_add(self.size)
    }

    /// Whether the two are sure to share a byte.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.base == other.base && self.offset < other.end() && other.offset < self.end()
    }

    pub fn covers(&self, inner: &Self) -> bool {
        self.base == inner.base && self.offset <= inner.offset && inner.end() <= self.end()
    }

    /// Whether the place lies within its object, whatever value an index in it takes.
    pub fn is_in_bounds(&self, function: &Function, symbols: &Symbols) -> bool {
        let ((root, lowest, highest), offset) = (offsets_from_root(function, self.base), i128::from(self.offset));
        size_of_object(function, root, symbols)
            .is_some_and(|size| offset + lowest >= 0 && offset + highest + i128::from(self.size) <= size.into())
    }
}

/// The size of the local or global that `pointer` is the start of.
pub fn size_of_object(function: &Function, pointer: Value, symbols: &Symbols) -> Option<u64> {
    match function[pointer].op {
        Op::Slot(slot) => Some(function.slots[slot].size),
        Op::Symbol(symbol) if symbols[symbol].has_exact_definition() => symbols[symbol].variable().map(Variable::size),
        Op::Intrinsic(Intrinsic::ThreadLocalAddress) => size_of_object(function, function.operand(pointer, 0), symbols),
        Op::Parameter(index) => match function.signature.parameters[index as usize].passing {
            Passing::ByValue { size, .. } => Some(size),
            _ => None,
        },
        _ => None,
    }
}

/// Follows offsets back, and also the phi of a pointer that a loop steps along.
pub fn underlying_object(function: &Function, pointer: Value) -> Value {
    let strip = |mut pointer: Value| {
        while matches!(function[pointer].op, Op::PointerAdd) {
            pointer = function.operand(pointer, 0);
        }
        pointer
    };
    let mut object = strip(function.resolve(pointer));
    // Past the limit the answer is a phi, and `for_each_escape` then gives up on the object too.
    for _ in 0..64 {
        let (Op::Phi, &[first, second]) = (function[object].op, &function[object].operands[..]) else { break };
        match [first, second].map(|incoming| strip(function.resolve(incoming))) {
            [start, step] | [step, start] if step == object && start != object => object = start,
            _ => break,
        }
    }
    object
}

pub struct Aliases<'m> {
    symbols: &'m Symbols,
    /// The locals and `restrict` parameters that are reached only through pointers visibly derived from them.
    private: EntityVec<Value, bool>,
}

impl<'m> Aliases<'m> {
    pub fn new(function: &Function, symbols: &'m Symbols) -> Self {
        let mut private = EntityVec::default();
        // A call that ends in `longjmp` comes back by an edge that the graph lacks, with memory as it was at that call.
        let trusts_restrict = || !function.calls_returns_twice(symbols);
        let is_exclusive = |parameter: &Parameter| {
            (parameter.no_alias && trusts_restrict()) || matches!(parameter.passing, Passing::ByValue { .. })
        };
        if !function.slots.is_empty() || function.signature.parameters.iter().any(is_exclusive) {
            let is_candidate = |op: Op| match op {
                Op::Parameter(index) => is_exclusive(&function.signature.parameters[index as usize]),
                _ => matches!(op, Op::Slot(_)),
            };
            private = function.values.iter().map(|(_, instruction)| is_candidate(instruction.op)).collect();
            for_each_escape(function, |object| private[object] = false);
        }
        Self { symbols, private }
    }

    pub fn is_private(&self, object: Value) -> bool {
        self.private.get(object) == Some(&true)
    }

    pub fn is_constant(&self, function: &Function, object: Value) -> bool {
        matches!(function[object].op, Op::Symbol(symbol) if self.symbols[symbol].variable().is_some_and(|variable| variable.is_constant))
    }

    /// Whether a call, or anything else whose writes have no one place, may change the place.
    pub fn is_exposed(&self, function: &Function, place: &Place) -> bool {
        !self.is_private(place.object) && !self.is_constant(function, place.object)
    }

    pub fn may_alias(&self, function: &Function, left: &Place, right: &Place) -> bool {
        if left.base == right.base {
            return left.overlaps(right);
        }
        left.tag.may_alias(right.tag) && !self.are_distinct(function, left.object, right.object)
    }

    pub fn are_distinct(&self, function: &Function, left: Value, right: Value) -> bool {
        // An object that was replaced since its place was computed may now be the other one.
        let (left, right) = (function.resolve(left), function.resolve(right));
        if left == right || function[left].op == Op::PointerAdd || function[right].op == Op::PointerAdd {
            return false;
        }
        let is_fresh = |object: Value| match function[object].op {
            Op::Slot(_) | Op::DynamicAlloca(_) => true,
            Op::Call(signature) => function.signatures[signature].results.iter().any(|result| result.no_alias),
            _ => false,
        };
        let is_global = |object: Value| matches!(function[object].op, Op::Symbol(symbol) if self.symbols[symbol].variable().is_some());
        let is_older = |object: Value| matches!(function[object].op, Op::Parameter(_) | Op::Symbol(_));
        self.is_private(left)
            || self.is_private(right)
            || (is_fresh(left) && (is_fresh(right) || is_older(right)))
            || (is_fresh(right) && is_older(left))
            || (is_global(left) && is_global(right))
    }
}

/// Visits each object whose address goes somewhere that `underlying_object` cannot follow.
pub fn for_each_escape(function: &Function, mut escapes: impl FnMut(Value)) {
    for value in function.instructions() {
        let instruction = &function[value];
        let escaping = match instruction.op {
            // An atomic access has no `Place`, so it must count as reaching only what is exposed.
            Op::Load(access) | Op::Store(access) if access.ordering != Ordering::NotAtomic => &instruction.operands[..],
            Op::Load(_) | Op::PointerAdd | Op::Compare(_) | Op::Check(_) => continue,
            Op::Store(_) => &instruction.operands[1..],
            Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => continue,
            Op::Intrinsic(Intrinsic::MayBePoisoned | Intrinsic::Unset | Intrinsic::CheckBounds) => continue,
            op if op.is_debug() || op.is_lifetime_marker() => continue,
            Op::Phi
                if instruction.ty != Type::Pointer || function[underlying_object(function, value)].op != Op::Phi =>
            {
                continue;
            }
            _ => &instruction.operands[..],
        };
        for &operand in escaping.iter().filter(|&&operand| function[operand].ty == Type::Pointer) {
            escapes(underlying_object(function, operand));
        }
    }
}
