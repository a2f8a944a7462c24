//! A sanitizer's test and the call that reports its failure, as one instruction.
//!
//! As a branch and a call, each would be two more blocks for every pass to walk, and the register allocator would split
//! the ranges that cross it. The back end makes the call out of line.

use crate::{
    BinaryOp, Block, Builder, Flags, Function, Instruction, Intrinsic, Op, Predicate, Signature, Symbols, Traits, Type,
    Value,
};
use smallvec::SmallVec;
use std::sync::Arc;

/// As many as the usual convention passes in registers.
const MOST_ARGUMENTS: usize = 6;

/// What a pointer must be like for an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demands {
    pub is_not_null: bool,
    pub alignment_log2: u8,
    /// The bytes that must be left in its object, if the optimizer comes to know that.
    pub room: u64,
}

impl Demands {
    pub const NONE: Self = Self { is_not_null: false, alignment_log2: 0, room: 0 };

    pub fn to_bits(self) -> u64 {
        self.room.min(u64::MAX >> 8) << 8 | u64::from(self.alignment_log2) << 1 | u64::from(self.is_not_null)
    }

    fn from_bits(bits: u64) -> Self {
        Self { is_not_null: bits & 1 == 1, alignment_log2: bits as u8 >> 1 & 31, room: bits >> 8 }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Failure {
    When(Value),
    Unless(Value, Demands),
}

#[derive(Clone, Debug)]
pub struct Report {
    pub failure: Failure,
    /// A symbol's address.
    pub handler: Value,
    /// Pointers, and integers that go zero-extended.
    pub arguments: SmallVec<[Value; MOST_ARGUMENTS]>,
    /// Whether the handler returns.
    pub recovers: bool,
}

impl Op {
    #[inline]
    pub fn is_report(self) -> bool {
        matches!(self, Op::Intrinsic(intrinsic) if intrinsic.traits().contains(Traits::REPORT))
    }
}

impl Function {
    #[inline]
    pub fn report(&self, value: Value) -> Option<Report> {
        self[value].op.is_report().then(|| self.read_report(&self[value])).flatten()
    }

    /// Gives nothing for one that is malformed.
    pub(crate) fn read_report(&self, instruction: &Instruction) -> Option<Report> {
        let mut operands = instruction.operands.iter().map(|&operand| self.resolve(operand));
        let (Op::Intrinsic(intrinsic), subject, handler) = (instruction.op, operands.next()?, operands.next()?) else {
            return None;
        };
        let (failure, arguments): (_, SmallVec<_>) = match (intrinsic, self[subject].ty) {
            (Intrinsic::ReportIf | Intrinsic::AbortIf, Type::I1) => (Failure::When(subject), operands.collect()),
            (Intrinsic::ReportBadPointer | Intrinsic::AbortOnBadPointer, Type::Pointer) => {
                let demands = Demands::from_bits(self.signed_constant(operands.next()?)? as u64);
                (Failure::Unless(subject, demands), operands.flat_map(|data| [data, subject]).collect())
            }
            _ => return None,
        };
        let is_word = |&argument: &Value| matches!(self[argument].ty, ty if ty == Type::Pointer || (ty.is_integer() && ty.bits() <= 64));
        let recovers = matches!(intrinsic, Intrinsic::ReportIf | Intrinsic::ReportBadPointer);
        (matches!(self[handler].op, Op::Symbol(_))
            && arguments.len() <= MOST_ARGUMENTS
            && arguments.iter().all(is_word))
        .then_some(Report { failure, handler, arguments, recovers })
    }

    /// Gives a report another test, handler or arguments.
    pub fn set_report(&mut self, value: Value, report: &Report) {
        let (intrinsic, leading, arguments): (_, &[Value], _) = match (report.failure, report.recovers) {
            (Failure::When(condition), recovers) => {
                let intrinsic = if recovers { Intrinsic::ReportIf } else { Intrinsic::AbortIf };
                (intrinsic, &[condition, report.handler], &report.arguments[..])
            }
            (Failure::Unless(pointer, demands), recovers) => {
                let intrinsic = if recovers { Intrinsic::ReportBadPointer } else { Intrinsic::AbortOnBadPointer };
                let demands = self.constant(Type::I64, demands.to_bits().into());
                (intrinsic, &[pointer, report.handler, demands], &report.arguments[..report.arguments.len().min(1)])
            }
        };
        let operands: SmallVec<[Value; 8]> = leading.iter().chain(arguments).copied().collect();
        (self[value].op, self[value].operands) = (Op::Intrinsic(intrinsic), crate::Operands::from_slice(&operands));
    }

    /// Makes each report a branch and a call, as LLVM's IR would have it.
    pub fn spell_out_reports(&mut self, symbols: &Symbols) {
        let has_any = |&block: &Block| self[block].instructions.iter().any(|&value| self[value].op.is_report());
        let blocks: Vec<Block> = self.layout.iter().copied().filter(has_any).collect();
        self.rewrite_blocks(&blocks, |builder, value| {
            let Some(report) = builder.report(value) else { return builder.keep(value) };
            builder.remove(value);
            builder.flags = Flags::NO_SANITIZE;
            let condition = builder.fails(report.failure);
            builder.rarely(condition, |builder| builder.call_handler(&report, symbols));
            builder.flags = Flags::empty();
        });
    }
}

impl Builder<'_> {
    /// The arguments of a test of a pointer are none, or some data and that pointer.
    pub fn add_report(&mut self, report: &Report) {
        let value = self.intrinsic(Intrinsic::ReportIf, Type::Void, &[]);
        self.flagged(value, Flags::NO_SANITIZE);
        self.set_report(value, report);
    }

    /// The condition, in plain operations.
    pub fn fails(&mut self, failure: Failure) -> Value {
        let (pointer, demands) = match failure {
            Failure::When(condition) => return condition,
            Failure::Unless(pointer, demands) => (pointer, demands),
        };
        let (mut failures, no) = (SmallVec::<[Value; 3]>::new(), self.boolean(false));
        if demands.is_not_null {
            failures.push(self.compare_with_constant(Predicate::Equal, pointer, 0));
        }
        if demands.alignment_log2 > 0 {
            let number = self.reinterpret(pointer, Type::I64);
            let excess = self.narrowed(number, demands.alignment_log2.into(), false);
            failures.push(self.compare_with_constant(Predicate::NotEqual, excess, 0));
        }
        if demands.room > 0 {
            let room = self.intrinsic(Intrinsic::ObjectSize, Type::I64, &[pointer, no, no]);
            failures.push(self.compare_with_constant(Predicate::UnsignedLess, room, demands.room as i64));
        }
        failures.into_iter().reduce(|any, failure| self.binary(BinaryOp::Or, any, failure)).unwrap_or(no)
    }

    fn call_handler(&mut self, report: &Report, symbols: &Symbols) {
        let Op::Symbol(handler) = self[report.handler].op else { unreachable!("a handler is a symbol") };
        let declared = symbols[handler].function().map_or(&[][..], |function| &function.signature.parameters);
        let mut types = SmallVec::<[Type; MOST_ARGUMENTS]>::new();
        let mut arguments = report.arguments.clone();
        for (index, argument) in arguments.iter_mut().enumerate() {
            let ty =
                declared.get(index).map(|parameter| parameter.ty).filter(|ty| [Type::Pointer, Type::I32].contains(ty));
            types.push(ty.unwrap_or(Type::I64));
            if self[*argument].ty != types[index] {
                let number = if self[*argument].ty == Type::Pointer {
                    self.reinterpret(*argument, Type::I64)
                } else {
                    *argument
                };
                let number = self.resize(number, if ty == Some(Type::I32) { Type::I32 } else { Type::I64 }, false);
                *argument = self.reinterpret(number, types[index]);
            }
        }
        self.call(&Arc::new(Signature::simple(Type::Void, &types)), report.handler, &arguments);
        if !report.recovers {
            self.unreachable();
        }
    }
}
