//! A sanitizer's report: one machine instruction, which holds its tests and its handler's arguments.
//!
//! The arguments may be anywhere, and the call clobbers nothing, so to the allocator it is no call at all.

use super::*;
use sancc_ir::Failure;
use smallvec::SmallVec;

/// Each may need two registers at once.
const MOST_TESTS: usize = 4;

/// The parts of a report, whose arguments count in one list of operands.
#[derive(Default)]
struct Parts {
    operands: SmallVec<[Operand; 12]>,
    steps: SmallVec<[Instruction; 8]>,
}

impl Selector<'_> {
    pub(super) fn report(&mut self, value: Value) {
        let report = self.source.report(value).expect("the verifier has read it");
        let Op::Symbol(handler) = self.get(report.handler).op else { unreachable!("a handler is a symbol") };
        let mut parts = Parts::default();
        for (&argument, register) in report.arguments.iter().zip(INTEGER_ARGUMENTS) {
            self.pass_to_handler(&mut parts, argument, register);
        }
        let argument_count = parts.steps.len();
        let on_flags = match report.failure {
            Failure::When(condition) => Some(self.test_alternatives(&mut parts, condition)),
            Failure::Unless(pointer, demands) => {
                let pointer = self.register(pointer);
                if demands.is_not_null {
                    self.test_register(pointer, Size::Quad);
                    self.take_test(&mut parts, Condition::Equal);
                }
                if demands.alignment_log2 > 0 {
                    let (code, size, kind) = match demands.alignment_log2 {
                        ..8 => (Code::Test_rm8_imm8, Size::Byte, OpKind::Immediate8),
                        _ => (Code::Test_rm32_imm32, Size::Long, OpKind::Immediate32),
                    };
                    self.emit(
                        code,
                        &[Part::Use(pointer, size), Part::Immediate((1 << demands.alignment_log2) - 1, kind)],
                    );
                    self.take_test(&mut parts, Condition::NotEqual);
                }
                if parts.steps.len() == argument_count {
                    return;
                }
                None
            }
        };
        let (first, machine) = (self.machine.setup_instructions.len(), &mut self.machine);
        machine.setup_instructions.extend_from_slice(&parts.steps);
        machine.reports.push(machine::Report {
            handler: sancc_mc::target_of(handler),
            arguments: Span::new(first, first + argument_count),
            tests: Span::new(first + argument_count, first + parts.steps.len()),
            on_flags,
            recovers: report.recovers,
            saved: 0,
        });
        machine.makes_calls = true;
        let (start, number) = (machine.operands.len(), machine.reports.len() as i64 - 1);
        machine.operands.extend_from_slice(&parts.operands);
        self.push(start, Instruction { kind: Kind::Report, ..Instruction::new(Code::INVALID, &[]) }.with(number));
    }

    fn pass_to_handler(&mut self, parts: &mut Parts, value: Value, register: PReg) {
        let destination = |size: Size| Argument::Register(register, size);
        let direct = match self.get(value).op {
            Op::Constant(Bits(bits)) => Some(Instruction::constant(destination, bits)),
            _ if self.ty(value) == Type::Pointer => self.fixed_address(value, destination),
            _ => None,
        };
        let step = direct.unwrap_or_else(|| {
            let size = Size::of(self.ty(value));
            let source = Argument::Operand(parts.operands.len() as u8, size);
            parts.operands.push(Operand::any_use(self.register(value)));
            match size {
                Size::Quad => Instruction::new(Code::Mov_r64_rm64, &[destination(size), source]),
                _ => Instruction::new(codes::ZERO_EXTEND[size], &[destination(Size::Long), source]),
            }
        });
        parts.steps.push(step);
    }

    /// Each side of an `or` gets a jump of its own, which costs less than making bytes of them. The last is left in the flags.
    fn test_alternatives(&mut self, parts: &mut Parts, condition: Value) -> Condition {
        let mut tests = SmallVec::<[Value; MOST_TESTS]>::from_slice(&[condition]);
        while tests.len() < MOST_TESTS
            && let Some((index, (left, right))) =
                (0..tests.len()).find_map(|index| Some((index, self.as_binary(tests[index], BinaryOp::Or)?)))
        {
            tests[index] = left;
            tests.push(right);
        }
        tests.sort_by_key(|&test| matches!(self.get(test).op, Op::Intrinsic(_) | Op::FloatCompare(_)));
        let last = tests.pop().expect("there is one");
        for test in tests {
            let mut condition = self.condition(test);
            let code = self.last_instruction().code.mnemonic();
            if !matches!(code, iced_x86::Mnemonic::Cmp | iced_x86::Mnemonic::Test | iced_x86::Mnemonic::Bt) {
                let byte = self.set(condition);
                self.test_register(byte, Size::Byte);
                condition = Condition::NotEqual;
            }
            self.take_test(parts, condition);
        }
        self.condition(last)
    }

    /// Moves the instruction just emitted, which only sets the flags, into the report.
    fn take_test(&mut self, parts: &mut Parts, condition: Condition) {
        let mut test = self.machine.instructions.pop().expect("one was just emitted");
        for argument in test.arguments.iter_mut().chain([&mut test.memory.base, &mut test.memory.index]) {
            if let Argument::Operand(index, _) = argument {
                *index += parts.operands.len() as u8;
            }
        }
        parts.operands.extend(self.machine.operands.drain(test.operands.range()));
        parts.steps.push(Instruction { kind: Kind::Branch(condition), ..test });
    }
}
