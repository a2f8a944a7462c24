//! Where a variable is, and the DWARF expression that says so.

use crate::Contents;
use gimli::constants::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariablePlace {
    /// Memory at this offset from the frame base, rounded down to the alignment.
    Frame { offset: i64, alignment: u32 },
    /// Memory at this offset from the address that an operand gives.
    At(VariableOperand, i32),
    /// The operand itself, or what the steps make of it.
    Value(VariableOperand, Steps),
}

/// Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableOperand {
    Register(u8),
    /// What is stored at this offset from a register.
    Behind(u8, i32),
    /// What is stored at this offset from the frame base.
    InFrame(i64),
    FrameAddress(i64),
    Constant(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Add(i32),
    Multiply(i32),
    And(i32),
    /// These two start from so many low bits.
    Widen {
        bits: u8,
        is_signed: bool,
    },
    ShiftRight {
        bits: u8,
        count: u8,
        is_signed: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Steps(pub [Option<Step>; 3]);

impl Steps {
    /// Fails if there is no room.
    pub fn prepend(&mut self, step: Step) -> Option<()> {
        let [first, second, None] = self.0 else { return None };
        self.0 = [Some(step), first, second];
        Some(())
    }
}

#[derive(Default)]
struct Expression(Contents);

impl Expression {
    fn plain(&mut self, operation: DwOp) {
        self.0.bytes.push(operation.0);
    }

    fn with(&mut self, operation: DwOp, number: i64) {
        self.plain(operation);
        self.0.signed_leb128(number);
    }

    fn combine(&mut self, operation: DwOp, number: i64) {
        self.with(DW_OP_consts, number);
        self.plain(operation);
    }

    fn based(&mut self, register: u8, offset: i32) {
        self.with(DwOp(DW_OP_breg0.0 + register), offset.into());
    }

    /// Leaves an operand on the stack, with an offset added.
    fn push(&mut self, operand: VariableOperand, offset: i32) {
        match operand {
            VariableOperand::Register(register) => return self.based(register, offset),
            VariableOperand::Behind(register, distance) => self.based(register, distance),
            VariableOperand::InFrame(distance) | VariableOperand::FrameAddress(distance) => {
                self.with(DW_OP_fbreg, distance)
            }
            VariableOperand::Constant(number) => self.with(DW_OP_consts, number),
        }
        if matches!(operand, VariableOperand::Behind(..) | VariableOperand::InFrame(_)) {
            self.plain(DW_OP_deref);
        }
        if offset != 0 {
            self.combine(DW_OP_plus, offset.into());
        }
    }

    fn apply(&mut self, step: Step) {
        let (bits, count, is_signed) = match step {
            Step::Add(number) => return self.combine(DW_OP_plus, number.into()),
            Step::Multiply(number) => return self.combine(DW_OP_mul, number.into()),
            Step::And(number) => return self.combine(DW_OP_and, number.into()),
            Step::Widen { bits, is_signed } => (bits, 0, is_signed),
            Step::ShiftRight { bits, count, is_signed } => (bits, count, is_signed),
        };
        let unused = 64 - i64::from(bits);
        if unused > 0 {
            self.combine(DW_OP_shl, unused);
        }
        self.combine(if is_signed { DW_OP_shra } else { DW_OP_shr }, unused + i64::from(count));
    }
}

impl VariablePlace {
    pub(crate) fn expression(self) -> Vec<u8> {
        let (mut out, none) = (Expression::default(), Steps::default());
        match self {
            Self::Frame { offset, alignment } => {
                out.with(DW_OP_fbreg, offset);
                if alignment > 1 {
                    out.combine(DW_OP_and, -i64::from(alignment));
                }
            }
            Self::At(operand, offset) => out.push(operand, offset),
            Self::Value(VariableOperand::Register(number @ ..32), steps) if steps == none => {
                out.plain(DwOp(DW_OP_reg0.0 + number))
            }
            Self::Value(VariableOperand::Register(number), steps) if steps == none => {
                out.plain(DW_OP_regx);
                out.0.unsigned_leb128(number.into());
            }
            Self::Value(VariableOperand::Behind(register, offset), steps) if steps == none => {
                out.based(register, offset)
            }
            Self::Value(VariableOperand::InFrame(offset), steps) if steps == none => out.with(DW_OP_fbreg, offset),
            Self::Value(operand, steps) => {
                out.push(operand, 0);
                steps.0.into_iter().flatten().for_each(|step| out.apply(step));
                out.plain(DW_OP_stack_value);
            }
        }
        out.0.bytes
    }
}
