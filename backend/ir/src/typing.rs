//! Whether an instruction's operands and result have the types that its row in the table asks for.

use crate::{Function, Instruction, Intrinsic, Op, Parameter, Signature, StrictOp, Type};
use smallvec::SmallVec;

/// A set of types, which may depend on those of the first operand and the result.
#[derive(Clone, Copy)]
pub enum Class {
    Is(Type),
    /// A constant of this type.
    Fixed(Type),
    /// The type of some value.
    Any,
    Nothing,
    LikeResult,
    LikeFirst,
    LaneOfFirst,
    Integer,
    /// An integer of at most 64 bits.
    Word,
    /// An integer of more than 8 bits.
    SeveralBytes,
    IntegerOrMask,
    Float,
    Vector,
    /// A scalar or a vector of that kind.
    Integers,
    Floats,
    /// `Integers`, but no mask.
    Numbers,
    /// `Numbers`, or a pointer.
    IntegersOrPointer,
    Storable,
    Atomic,
    /// What comparing two of the first operand gives.
    Truths,
    MaskOfResult,
    /// A vector of the result's lanes. A mask has as many of them too.
    LanesOfResult,
    /// Than the first operand, with as many lanes of the same kind.
    Narrower,
    Wider,
    /// As large as the first operand. Neither is a pointer.
    SameBits,
    /// A constant with a byte for each lane of the result.
    Picks,
    /// A table of the function says. Among the operands it stands for all of them.
    Listed,
}

impl Class {
    fn holds(self, ty: Type, first: Type, result: Type) -> bool {
        let is_number = ty.lane().is_integer() && !ty.is_mask();
        let is_alike = ty.lane_count() == first.lane_count()
            && if first.lane().is_float() { ty.lane().is_float() } else { ty.lane().is_integer() };
        match self {
            Self::Is(only) | Self::Fixed(only) => ty == only,
            Self::Any => ty.bits() > 0,
            Self::Nothing => false,
            Self::LikeResult => ty == result,
            Self::LikeFirst => ty == first,
            Self::LaneOfFirst => ty == first.lane(),
            Self::Integer => ty.is_integer(),
            Self::Word => ty.is_integer() && ty.bits() <= 64,
            Self::SeveralBytes => ty.is_integer() && ty.bits() > 8,
            Self::IntegerOrMask => ty.is_integer() || ty.is_mask(),
            Self::Float => ty.is_float(),
            Self::Vector => ty.is_vector(),
            Self::Integers => ty.lane().is_integer(),
            Self::Floats => ty.lane().is_float(),
            Self::Numbers => is_number,
            Self::IntegersOrPointer => is_number || ty == Type::Pointer,
            Self::Storable => ty.lane().bits() >= 8,
            Self::Atomic => !ty.is_vector() && (8..=64).contains(&ty.bits()),
            Self::Truths => ty == first.comparison_result(),
            Self::MaskOfResult => ty.is_mask() && ty == result.comparison_result(),
            Self::LanesOfResult => ty.is_vector() && ty.lane() == result.lane() && (ty == result || !ty.is_mask()),
            Self::Narrower => is_alike && ty.bits() < first.bits(),
            Self::Wider => is_alike && ty.bits() > first.bits(),
            Self::SameBits => ty.bits() == first.bits() && ty != Type::Pointer && first != Type::Pointer,
            Self::Picks => Some(ty) == Type::vector(Type::I8, result.lane_count()),
            Self::Listed => true,
        }
    }
}

pub fn is_well_typed(function: &Function, instruction: &Instruction) -> bool {
    let mut types = SmallVec::<[Type; 8]>::new();
    instruction.operands.iter().for_each(|&operand| types.push(function[operand].ty));
    let (first, (operands, result)) = (types.first().copied().unwrap_or(Type::Void), instruction.op.typing());
    let suits = |(index, &class): (usize, &Class)| {
        let is_constant = matches!(function[instruction.operands[index]].op, Op::Constant(_) | Op::PooledConstant(_));
        class.holds(types[index], first, instruction.ty)
            && (is_constant || !matches!(class, Class::Fixed(_) | Class::Picks))
    };
    let operands_suit = match operands {
        [Class::Listed] => types.iter().all(|ty| ty.bits() > 0),
        _ => operands.len() == types.len() && operands.iter().enumerate().all(suits),
    };
    operands_suit && result.holds(instruction.ty, first, instruction.ty) && suits_details(function, instruction, &types)
}

/// What depends on the operation's own fields, or on the function's tables.
fn suits_details(function: &Function, instruction: &Instruction, types: &[Type]) -> bool {
    let ty = instruction.ty;
    let are_types_of = |parameters: &[Parameter], types: &[Type]| parameters.iter().map(|each| &each.ty).eq(types);
    match instruction.op {
        Op::Strict(StrictOp::Compare { .. }) => ty == Type::I1,
        Op::Strict(strict) => StrictOp::of(strict.plain()).is_some(),
        Op::DebugAddress(_) if types.first() != Some(&Type::Pointer) => false,
        Op::DebugAddress(_) | Op::DebugValue(_) => match instruction.operands[..] {
            [_, offset] => types[1] == Type::I64 && function.signed_constant(offset).is_some(),
            _ => types.len() == 1,
        },
        Op::Phi => {
            types.len() == function[instruction.block].predecessors.len() && types.iter().all(|&each| each == ty)
        }
        Op::ExtractLane(lane) | Op::InsertLane(lane) => u32::from(lane) < types[0].lane_count(),
        Op::Call(signature) => {
            let signature = &function.signatures[signature];
            matches!(types, [Type::Pointer, arguments @ ..] if are_types_of(&signature.parameters, arguments))
                && ty == signature.result_type()
                && is_valid(signature)
        }
        Op::Return => are_types_of(&function.signature.results, types) && is_valid(&function.signature),
        Op::Extract(index) => {
            let tuple = instruction.operands[0];
            function.tuple_types(tuple).get(index as usize) == Some(&ty) && function[tuple].block == instruction.block
        }
        Op::Assembly(id) | Op::AssemblyGoto(id) => {
            let statement = &function.assemblies[id];
            let mut all = statement.outputs.iter().map(|output| &output.ty).chain(types);
            ty == statement.result_type() && types.len() == statement.inputs.len() && !all.any(|each| each.is_mask())
        }
        Op::Target(op) => {
            let wanted = op.row().operands().iter().map(|slot| Type::from(slot.kind));
            ty == crate::target_result_type(op) && wanted.eq(types.iter().copied())
        }
        Op::Check(check) => types[0] == Type::Pointer || !check.kind.watches_memory(),
        Op::Intrinsic(Intrinsic::Tainted) => types[1] == types[2] && (ty == Type::I1 || ty == types[1]),
        op if op.is_report() => function.read_report(instruction).is_some(),
        op => !op.is_floating(),
    }
}

fn is_valid(signature: &Signature) -> bool {
    let travels = |&Parameter { ty, .. }: &Parameter| ty.bits() > 0 && ty != Type::I128 && !ty.is_mask();
    signature.results.len() <= 2 && signature.parameters.iter().chain(&signature.results).all(travels)
}
