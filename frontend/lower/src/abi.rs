//! Classifies arguments and results as the System V x86-64 psABI says (section 3.2.3).

use crate::*;
use ir::{Parameter, Passing};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    None,
    Integer,
    Pointer,
    Float,
    Sse,
    SseUp,
    X87,
    X87Up,
    Memory,
}

/// How one value travels.
#[derive(Clone)]
pub enum Transfer {
    /// As the IR value that it is anyway.
    Direct(ir::Type),
    /// In registers: the offset and type of each piece. An empty struct has none.
    Pieces(SmallVec<[(u64, ir::Type); 2]>),
    Memory,
}

pub struct Convention {
    pub result: Transfer,
    pub parameters: Vec<Transfer>,
    pub signature: Arc<ir::Signature>,
}

type Seen = rustc_hash::FxHashMap<(Type, u64), [Class; 2]>;

fn merge(old: Class, new: Class) -> Class {
    use Class::*;
    match (old, new) {
        (None, other) => other,
        _ if old == new && old != Float => old,
        (Memory, _) | (_, Memory) => Memory,
        (Integer | Pointer, _) | (_, Integer | Pointer) => Integer,
        (X87 | X87Up, _) | (_, X87 | X87Up) => Memory,
        _ => Sse,
    }
}

/// `seen` holds the unions met so far, with their offsets: unions of unions would otherwise take exponential time.
fn mark(types: &Types, ty: Type, offset: u64, classes: &mut [Class; 2], seen: &mut Seen) {
    let size = types.size(ty);
    let pair = match types.kind(ty) {
        TypeKind::Array(_, Length::Unknown) => return,
        // As gcc has it, something empty counts only inside an eightbyte, where an array stands for its element.
        _ if size == 0 && offset.is_multiple_of(8) => return,
        TypeKind::Array(element, _) => return mark_array(types, element, size, offset, classes, seen),
        TypeKind::Complex(part) => {
            return [0, size / 2].into_iter().for_each(|at| mark(types, part, offset + at, classes, seen));
        }
        TypeKind::Record(id) => {
            let known = seen.get(&(ty, offset)).copied();
            let mut own = known.unwrap_or([Class::None; 2]);
            for field in types.records[id as usize].fields.iter().take_while(|_| known.is_none()) {
                let Some(bits) = field.bits else {
                    mark(types, field.ty, offset + field.offset, &mut own, seen);
                    continue;
                };
                let first = (offset + field.offset) * 8 + u64::from(bits.shift);
                // gcc takes a union's bit-field, and one that fills a whole aligned integer, for that integer.
                let unit = u64::from(bits.width).next_power_of_two().max(8);
                let fills_unit = u64::from(bits.width) == unit
                    && (first - offset * 8).is_multiple_of(unit)
                    && u64::from(types.alignment(ty)) * 8 >= unit;
                if (types.records[id as usize].is_union || fills_unit) && !first.is_multiple_of(unit) {
                    own[0] = Class::Memory;
                }
                let width = u64::from(bits.width).max(types.records[id as usize].is_union.into());
                for word in (first / 64..(first + width).div_ceil(64)).filter(|&word| width > 0 && word < 2) {
                    own[word as usize] = merge(own[word as usize], Class::Integer);
                }
            }
            // The clean-up after merging applies to each nested record, before another member can hide its result.
            if own[1] == Class::X87Up && own[0] != Class::X87 {
                own[0] = Class::Memory;
            }
            if types.records[id as usize].is_union {
                seen.insert((ty, offset), own);
            }
            for (class, new) in classes.iter_mut().zip(own).filter(|(_, new)| *new != Class::None) {
                *class = merge(*class, new);
            }
            return;
        }
        _ if !offset.is_multiple_of(size.min(types.alignment(types.canonical(ty)).into())) => [Class::Memory; 2],
        TypeKind::Float(FloatKind::Extended) => [Class::X87, Class::X87Up],
        TypeKind::Float(FloatKind::Single) if offset.is_multiple_of(8) => [Class::Float; 2],
        TypeKind::Vector(lane, 1) if types.float(lane).is_some() => [Class::Memory; 2],
        TypeKind::Vector(..) if size < 8 => [Class::Integer; 2],
        TypeKind::Float(_) | TypeKind::Vector(..) => [Class::Sse, Class::SseUp],
        TypeKind::Pointer(_) => [Class::Pointer; 2],
        _ => [Class::Integer; 2],
    };
    for (class, new) in classes[(offset / 8) as usize..].iter_mut().zip(pair).take(size.div_ceil(8) as usize) {
        *class = merge(*class, new);
    }
}

/// Like gcc, looks only at the first element, and repeats its classes.
fn mark_array(types: &Types, element: Type, size: u64, offset: u64, classes: &mut [Class; 2], seen: &mut Seen) {
    let start = if size == 0 { offset % 8 } else { offset };
    let words = |size: u64| (offset % 8 + size).div_ceil(8) as usize;
    let mut own = [Class::None; 2];
    if words(types.size(element)) > 2 {
        own[0] = Class::Memory;
    } else {
        mark(types, element, start, &mut own, seen);
    }
    if own.contains(&Class::Memory) {
        classes[0] = Class::Memory;
        return;
    }
    let repeated = own[(start / 8) as usize..][..words(types.size(element))].iter().cycle();
    let covered = classes[(offset / 8) as usize..].iter_mut().zip(repeated).take(words(size));
    for (word, (class, &new)) in covered.enumerate().filter(|(_, (_, new))| **new != Class::None) {
        let holds_two_floats = new == Class::Float && offset % 8 + size > 8 * word as u64 + 4;
        *class = merge(*class, if holds_two_floats { Class::Sse } else { new });
    }
}

/// Without regard to how many registers are left.
pub fn classify(types: &Types, ty: Type, is_result: bool) -> Transfer {
    if let Some(direct) = value_type(types, ty).filter(|&direct| direct != ir::Type::I128) {
        return Transfer::Direct(direct);
    }
    let size = if types.is_void(ty) { 0 } else { types.size(ty) };
    if is_result && size == 32 && types.is_complex(ty) && types.float(types.element(ty)) == Some(FloatKind::Extended) {
        return Transfer::Pieces([(0, ir::Type::F80), (16, ir::Type::F80)].into());
    }
    let mut classes = [Class::None; 2];
    match size {
        0 => {}
        1..=16 => mark(types, ty, 0, &mut classes, &mut Seen::default()),
        _ => return Transfer::Memory,
    }
    let piece = |(class, offset): (Class, u64)| {
        Some((
            offset,
            match class {
                Class::None => return None,
                Class::Integer => integer_type((size - offset).min(8)),
                Class::Pointer => ir::Type::Pointer,
                Class::Float => ir::Type::F32,
                _ if size - offset <= 4 => ir::Type::F32,
                _ => ir::Type::F64,
            },
        ))
    };
    Transfer::Pieces(match classes {
        [Class::X87, Class::X87Up] if is_result => smallvec::smallvec![(0, ir::Type::F80)],
        [Class::Sse, Class::SseUp] => smallvec::smallvec![(0, ir::Type::I64x2)],
        _ if classes.iter().any(|class| matches!(class, Class::Memory | Class::X87 | Class::X87Up)) => {
            return Transfer::Memory;
        }
        _ => classes.into_iter().zip([0, 8]).filter_map(piece).collect(),
    })
}

impl Transfer {
    /// How many integer registers and how many SSE registers it takes.
    pub fn registers(&self) -> (u32, u32) {
        let of = |ty: ir::Type| {
            if ty.is_integer() || ty == ir::Type::Pointer { (1, 0) } else { (0, u32::from(ty != ir::Type::F80)) }
        };
        match self {
            Self::Direct(ty) => of(*ty),
            Self::Pieces(pieces) => {
                pieces.iter().map(|piece| of(piece.1)).fold((0, 0), |sum, each| (sum.0 + each.0, sum.1 + each.1))
            }
            Self::Memory => (0, 0),
        }
    }

    fn describe(&self, types: &Types, ty: Type, output: &mut impl Extend<Parameter>) {
        match *self {
            Self::Direct(direct) => {
                let passing = match direct {
                    ir::Type::I8 | ir::Type::I16 => {
                        if types.is_signed(ty) {
                            Passing::SignExtended
                        } else {
                            Passing::ZeroExtended
                        }
                    }
                    _ => Passing::Direct,
                };
                output.extend([Parameter { ty: direct, passing, no_alias: false, no_undefined: !direct.is_vector() }]);
            }
            Self::Pieces(ref pieces) => output.extend(
                pieces
                    .iter()
                    .map(|piece| Parameter { no_undefined: types.is_integer(ty), ..Parameter::direct(piece.1) }),
            ),
            Self::Memory => output.extend([Parameter {
                passing: Passing::ByValue { size: types.size(ty), alignment: stack_alignment(types, ty) },
                ..Parameter::direct(ir::Type::Pointer)
            }]),
        }
    }
}

/// Of an argument on the stack. A typedef's `aligned` does not count.
pub fn stack_alignment(types: &Types, ty: Type) -> u32 {
    types.alignment(types.canonical(ty)).max(8)
}

impl Convention {
    /// `named` is the number of named parameters, if the function is variadic.
    pub fn new(types: &Types, result_type: Type, parameter_types: &[Type], named: Option<usize>) -> Self {
        let (mut signature, result, mut free) =
            (ir::Signature::default(), classify(types, result_type, true), (6u32, 8u32));
        if let Transfer::Memory = result {
            let passing =
                Passing::StructReturn { size: types.size(result_type), alignment: types.alignment(result_type) };
            signature.parameters.push(Parameter { passing, ..Parameter::direct(ir::Type::Pointer) });
            free.0 -= 1;
        } else {
            result.describe(types, result_type, &mut signature.results);
            // C lets a function end without a value if its caller uses none.
            signature.results.iter_mut().for_each(|result| result.no_undefined = false);
        }
        let mut parameters = Vec::with_capacity(parameter_types.len());
        for (index, &ty) in parameter_types.iter().enumerate() {
            if named == Some(index) {
                signature.variadic_from = Some(signature.parameters.len() as u32);
            }
            let mut transfer = classify(types, ty, false);
            let needed = transfer.registers();
            if needed.0 <= free.0 && needed.1 <= free.1 {
                free = (free.0 - needed.0, free.1 - needed.1);
            } else if let Transfer::Pieces(_) = transfer {
                transfer = Transfer::Memory;
            }
            transfer.describe(types, ty, &mut signature.parameters);
            parameters.push(transfer);
        }
        signature.variadic_from = signature.variadic_from.or(named.map(|_| signature.parameters.len() as u32));
        Self { result, parameters, signature: Arc::new(signature) }
    }
}

impl Shared<'_, '_> {
    /// Of a function type, for calls that pass just its parameters.
    pub fn convention(&mut self, ty: Type) -> Rc<Convention> {
        let types = &self.unit.types;
        self.conventions
            .entry(types.canonical(ty))
            .or_insert_with(|| {
                let function = types.function(ty).expect("only functions have conventions");
                Rc::new(Convention::new(
                    types,
                    function.result,
                    function.parameters,
                    (function.is_variadic || !function.has_prototype).then_some(function.parameters.len()),
                ))
            })
            .clone()
    }
}
