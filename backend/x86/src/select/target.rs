//! Target operations. The row says where each operand and result goes.

use super::Selector;
use super::build::{Part, byte_immediate};
use crate::machine::{Condition, RAX, RCX, RDX, Size, mask, vector};
use iced_x86::Code;
use regalloc2::{Operand, PReg, VReg};
use sancc_ir::{Type, Value};
use sancc_options::operations::{Place, Register, Slot, TargetOp};

fn physical(register: Register) -> PReg {
    match register {
        Register::Ax => RAX,
        Register::Cx => RCX,
        Register::Dx => RDX,
        Register::Xmm0 => vector(0),
    }
}

fn size_of(slot: &Slot) -> Size {
    Size::of(Type::from(slot.kind))
}

impl Selector<'_> {
    pub(super) fn target_operation(&mut self, value: Value, op: TargetOp) {
        let (row, operands) = (op.row(), &self.get(value).operands[..]);
        let is_tied = row.results().iter().any(|slot| slot.place == Place::First);
        let (mut parts, mut results): (Vec<Part>, Vec<VReg>) = (Vec::new(), Vec::new());
        for slot in row.results() {
            let (size, result) = (size_of(slot), self.fresh(size_of(slot).class()));
            results.push(result);
            parts.push(match slot.place {
                Place::First => Part::Modify { result, input: self.register(operands[0]), size },
                Place::In(register) => Part::Implicit(Operand::reg_fixed_def(result, physical(register))),
                Place::Flag(_) => continue,
                _ => Part::Define(result, size),
            });
        }
        for (index, (slot, &operand)) in row.operands().iter().zip(operands).enumerate().skip(is_tied.into()) {
            parts.push(match slot.place {
                Place::In(register) => {
                    // Its value may be another operand too, which needs a register of its own.
                    let is_repeated = operands.iter().filter(|&&other| other == operand).count() > 1;
                    let input = self.register(operand);
                    let input = if is_repeated { self.copy(input) } else { input };
                    Part::Implicit(Operand::reg_fixed_use(input, physical(register)))
                }
                Place::Address => Part::Memory(self.address(operand)),
                Place::Constant | Place::Count => {
                    let byte = self.source.constant_bits(operand).and_then(|bits| slot.place.immediate(bits as u32));
                    if byte.is_none() {
                        self.fail(format!("argument {} of '{}' must be a constant", index + 1, op.name()));
                    }
                    byte_immediate(byte.unwrap_or(0))
                }
                Place::RegisterOrMemory => self.float_source(operand),
                _ => Part::Use(self.register(operand), size_of(slot)),
            });
        }
        parts.extend(row.immediate.map(byte_immediate));
        self.emit(row.code, &parts);
        self.last_instruction().clobbers = row.clobber.map_or(0, |register| mask(physical(register)));

        for (index, (slot, mut result)) in row.results().iter().zip(results).enumerate() {
            if let Place::Flag(condition) = slot.place {
                let byte = self.set(Condition::named(condition.suffix()).expect("a row's condition has a name"));
                result = self.produce(Code::Movzx_r32_rm8, Size::Long, Part::Use(byte, Size::Byte));
            }
            let number = self.register_number(value) + 2 * index;
            self.aliases[number] = result.vreg() as u32;
        }
    }
}
