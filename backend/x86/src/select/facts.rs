//! What one forward sweep learns of a function, for the backward one to use.

use super::*;

const MOST_PHI_ROUNDS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct ValueFacts {
    pub uses: u32,
    /// Two instructions of one epoch are in one block, with no write to memory between them.
    pub epoch: u32,
    /// Whether its register's bits above its type are zero.
    pub is_zero_extended: bool,
    pub feeds_phi: bool,
}

pub struct Facts {
    values: EntityVec<Value, ValueFacts>,
    pub instruction_count: usize,
    pub moves_stack_pointer: bool,
    pub may_need_frame_pointer: bool,
    pub returning_twice: Vec<ir::SymbolId>,
    pub vector_size: u32,
}

impl std::ops::Index<Value> for Facts {
    type Output = ValueFacts;

    #[inline]
    fn index(&self, value: Value) -> &ValueFacts {
        &self.values[value]
    }
}

impl Facts {
    pub fn new(function: &ir::Function, symbols: &ir::Symbols, order: &Order, goals: Goals) -> Self {
        let mut facts = Self {
            values: function.values.side_table(ValueFacts::default()),
            instruction_count: 0,
            moves_stack_pointer: false,
            may_need_frame_pointer: function
                .signatures
                .as_slice()
                .iter()
                .flat_map(|signature| &signature.parameters)
                .any(|parameter| {
                    parameter.ty.bits() > 128
                        || matches!(parameter.passing, ir::Passing::ByValue { alignment: 17.., .. })
                }),
            returning_twice: Vec::new(),
            vector_size: function.values.as_slice().iter().map(vector_size).max().unwrap_or(0),
        };
        let mut epoch = 0;
        let mut narrow_phis = Vec::new();
        for &block in &order.blocks {
            epoch += 1;
            facts.instruction_count += function[block].instructions.len();
            for &value in &function[block].instructions {
                let instruction = &function[value];
                if instruction.op.is_debug() {
                    continue;
                }
                for &operand in &instruction.operands {
                    facts.values[operand].uses += 1;
                }
                facts.values[value].epoch = epoch;
                facts.values[value].is_zero_extended = clears_upper_bits(function, instruction);
                match instruction.op {
                    Op::Phi => {
                        instruction.operands.iter().for_each(|&operand| facts.values[operand].feeds_phi = true);
                        if goals.optimize && instruction.ty.bits() < 64 {
                            narrow_phis.push(value);
                        }
                    }
                    Op::DynamicAlloca(_) | Op::Intrinsic(Intrinsic::StackRestore) => facts.moves_stack_pointer = true,
                    Op::Intrinsic(Intrinsic::FrameAddress | Intrinsic::ReturnAddress) => {
                        facts.may_need_frame_pointer = true
                    }
                    Op::Call(_) => {
                        let returns_twice =
                            |&callee: &ir::SymbolId| symbols.attributes(callee).has(Attribute::RETURNS_TWICE);
                        facts.returning_twice.extend(function.callee(value).filter(returns_twice));
                    }
                    _ => {}
                }
                let is_quiet = match instruction.op {
                    Op::Load(_) => instruction.is_plain_access(),
                    Op::Check(_) => true,
                    op @ Op::Target(_) => !op.has(ir::Traits::WRITES),
                    op => op.is_pure(),
                };
                epoch += u32::from(!is_quiet);
            }
        }
        facts.extend_through_phis(function, narrow_phis);
        facts
    }

    /// Assumes that every phi is zero-extended, then gives up on each that has an operand that is not.
    fn extend_through_phis(&mut self, function: &ir::Function, mut phis: Vec<Value>) {
        phis.iter().for_each(|&phi| self.values[phi].is_zero_extended = true);
        for _ in 0..MOST_PHI_ROUNDS {
            let count = phis.len();
            phis.retain(|&phi| {
                let is_clean = |&operand: &Value| {
                    self[operand].is_zero_extended || matches!(function[operand].op, Op::Constant(_))
                };
                self.values[phi].is_zero_extended = function[phi].operands.iter().all(is_clean);
                self[phi].is_zero_extended
            });
            if phis.len() == count {
                return;
            }
        }
        phis.iter().for_each(|&phi| self.values[phi].is_zero_extended = false);
    }
}

/// How much of a vector register it fills, if that is over eight bytes.
#[inline]
fn vector_size(instruction: &ir::Instruction) -> u32 {
    match instruction.ty {
        Type::Tuple | Type::F80 => 16,
        ty if ty.bits() > 64 && ty != Type::I128 => ty.size(),
        _ => 0,
    }
}

/// Selection keeps the promises made here.
#[inline]
fn clears_upper_bits(function: &ir::Function, instruction: &ir::Instruction) -> bool {
    match instruction.op {
        Op::Load(_) | Op::Cast(CastOp::ZeroExtend) => true,
        Op::Binary(_) | Op::Select | Op::Cast(CastOp::SignExtend) if instruction.ty == Type::I32 => true,
        Op::Binary(BinaryOp::LogicalShiftRight) => true,
        Op::Binary(BinaryOp::And) => matches!(function[instruction.operands[1]].op, Op::Constant(_)),
        _ => false,
    }
}

/// Whether the address of a local is used other than to load and store at constant offsets.
pub fn leaks_a_slot(function: &ir::Function) -> bool {
    function.instructions().any(|value| {
        let instruction = &function[value];
        let harmless = match instruction.op {
            Op::Load(_) | Op::Store(_) | Op::Check(_) => 1,
            Op::PointerAdd if function.signed_constant(instruction.operands[1]).is_some() => 1,
            op if op.is_debug() || op.is_lifetime_marker() => 1,
            _ => 0,
        };
        let is_local = |&operand: &Value| matches!(function[function.base_and_offset(operand).0].op, Op::Slot(_));
        instruction.operands[harmless..].iter().any(is_local)
    })
}
