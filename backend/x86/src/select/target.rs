//! Target operations. The row says where each operand and result goes.

use super::Selector;
use super::address::Address;
use super::build::{Part, byte_immediate};
use crate::machine::{Condition, Kind, LOW_VECTORS, Mask, RAX, RBX, RCX, RDX, Size, mask, predicate, vector, vex};
use iced_x86::Code;
use regalloc2::{Operand, PReg, RegClass, VReg};
use sancc_ir::{Op, Type, Value};
use sancc_options::Features;
use sancc_options::operations::{Place, Register, Slot, TargetOp};

fn physical(register: Register) -> PReg {
    match register {
        Register::Ax => RAX,
        Register::Cx => RCX,
        Register::Dx => RDX,
        Register::Bx => RBX,
        Register::Xmm0 | Register::Vectors => vector(0),
    }
}

fn size_of(slot: &Slot) -> Size {
    match (slot.place, slot.register_bits) {
        (Place::Predicate, _) => Size::Predicate,
        (_, 32) => Size::Long,
        (_, 128..) => Size::of_vector(slot.register_bits.into()),
        _ => Size::of(Type::from(slot.kind)),
    }
}

/// One use of a row.
struct Use<'u> {
    op: TargetOp,
    operands: &'u [Value],
    clobbers: Mask,
}

impl Use<'_> {
    fn position(&self, wanted: Place) -> Option<usize> {
        self.op.row().position(|place| place == wanted)
    }

    /// A gather or a scatter clears its mask as it goes.
    fn destroys(&self, index: usize) -> bool {
        self.position(Place::Indices).is_some() && self.op.row().lane_chooser() == Some(index)
    }
}

impl Selector<'_> {
    pub(super) fn target_operation(&mut self, value: Value, op: TargetOp) {
        let (row, operands) = (op.row(), &self.get(value).operands[..]);
        let clobbers =
            row.clobber.map_or(0, |it| if it == Register::Vectors { LOW_VECTORS } else { mask(physical(it)) });
        let mut this = Use { op, operands, clobbers };
        let result_for = |slot: &Slot| match slot.place {
            Place::Predicate => self.predicate_of(value),
            _ => self.fresh(size_of(slot).class()),
        };
        let results: Vec<VReg> = row.results().iter().map(result_for).collect();
        let mut parts = Vec::new();
        for number in row.named() {
            let (slot, size) = (&row.slots()[number], size_of(&row.slots()[number]));
            parts.push(match (results.get(number), slot.place) {
                (Some(&result), Place::Over(index)) => {
                    Part::Modify { result, input: self.register(operands[usize::from(index)]), size }
                }
                (Some(&result), _) => Part::Define(result, size),
                (None, _) => self.named_operand(&mut this, number - results.len()),
            });
        }
        parts.extend(row.immediate.map(byte_immediate));
        for (slot, &result) in row.results().iter().zip(&results) {
            if let Place::In(register) = slot.place {
                parts.push(Part::Implicit(Operand::reg_fixed_def(result, physical(register))));
            }
        }
        parts.extend((0..operands.len()).filter_map(|index| self.unnamed_operand(&mut this, index)));
        self.emit(row.code, &parts);
        self.last_instruction().clobbers = this.clobbers;

        for (index, (slot, mut result)) in row.results().iter().zip(results).enumerate() {
            if let Place::Flag(condition) = slot.place {
                let byte = self.set(Condition::named(condition.suffix()).expect("a row's condition has a name"));
                result = self.produce(Code::Movzx_r32_rm8, Size::Long, Part::Use(byte, Size::Byte));
            } else if slot.place == Place::Predicate {
                result = self.move_from_predicate(result);
            }
            let number = self.register_number(value) + 2 * index;
            self.aliases[number] = result.vreg() as u32;
        }
    }

    fn named_operand(&mut self, this: &mut Use, index: usize) -> Part {
        let (slot, operand) = (&this.op.row().operands()[index], this.operands[index]);
        match (slot.place, this.position(Place::Indices).zip(this.position(Place::Scale))) {
            (Place::Address, Some((indices, scale))) => {
                let factor = self.constant_operand_of(this, scale);
                if !matches!(factor, 1 | 2 | 4 | 8) {
                    self.fail(format!("argument {} of '{}' must be 1, 2, 4 or 8", scale + 1, this.op.name()));
                }
                let (base, offsets) = (self.register(operand), self.own_register(this, indices));
                let size = size_of(&this.op.row().operands()[indices]);
                Part::Scattered(Address::indexed(base, offsets, factor), size)
            }
            (Place::Address, None) => Part::Memory(self.address(operand)),
            (Place::Constant | Place::Count, _) => {
                let byte = self.constant_operand_of(this, index);
                let high = this.position(Place::HighConstant).map(|high| self.constant_operand_of(this, high));
                byte_immediate(high.map_or(byte, |high| byte & 3 | high << 2))
            }
            (Place::Predicate, _) => Part::Use(self.predicate(operand), Size::Predicate),
            (Place::RegisterOrMemory, _) => self.float_source(operand),
            _ if this.destroys(index) => {
                this.clobbers |= mask(vector(15));
                Part::Constrained(Operand::reg_fixed_use(self.own_register(this, index), vector(15)), size_of(slot))
            }
            _ => Part::Use(self.register(operand), size_of(slot)),
        }
    }

    fn unnamed_operand(&mut self, this: &mut Use, index: usize) -> Option<Part> {
        let (row, operand) = (this.op.row(), this.operands[index]);
        Some(match row.operands()[index].place {
            Place::In(_) if self.goals.features.contains(Features::AVX) && vex::added_operands(row.code) == 2 => {
                Part::Use(self.register(operand), Size::Vector)
            }
            Place::In(register) => {
                Part::Implicit(Operand::reg_fixed_use(self.own_register(this, index), physical(register)))
            }
            Place::WriteMask { zeroes } if this.destroys(index) => {
                this.clobbers |= mask(predicate(7));
                Part::WriteMask { mask: Operand::reg_fixed_use(self.predicate(operand), predicate(7)), zeroes }
            }
            Place::WriteMask { zeroes } => Part::WriteMask { mask: Operand::reg_use(self.predicate(operand)), zeroes },
            Place::Rounding => {
                let rounding = row.rounding_of(self.constant_operand_of(this, index));
                if rounding.is_none() {
                    self.fail(format!("argument {} of '{}' is no valid rounding mode", index + 1, this.op.name()));
                }
                Part::Rounding(rounding?)
            }
            _ => return None,
        })
    }

    /// For an operand that may share its register with no other. Casts can make one register of two values.
    fn own_register(&mut self, this: &Use, index: usize) -> VReg {
        let class = |value: Value| Size::of(self.ty(value)).class();
        let alike = this.operands.iter().filter(|&&other| class(other) == class(this.operands[index])).count();
        let input = self.register(this.operands[index]);
        if alike > 1 { self.copy(input) } else { input }
    }

    fn constant_operand_of(&mut self, this: &Use, index: usize) -> u8 {
        let place = this.op.row().operands()[index].place;
        let byte = self.source.constant_bits(this.operands[index]).and_then(|bits| place.immediate(bits as u32));
        if byte.is_none() {
            self.fail(format!("argument {} of '{}' must be a constant", index + 1, this.op.name()));
        }
        byte.unwrap_or(1)
    }

    /// Where an instruction leaves the mask that it gives.
    fn predicate_of(&mut self, value: Value) -> VReg {
        self.predicates.get(&value).copied().unwrap_or_else(|| {
            let register = self.fresh(RegClass::Vector);
            self.predicates.insert(value, register);
            register
        })
    }

    /// A mask, in one of the registers for masks.
    fn predicate(&mut self, value: Value) -> VReg {
        let general = self.register(value);
        match self.get(value).op {
            Op::Target(op) if op.row().results()[0].place == Place::Predicate => self.predicate_of(value),
            _ => self.move_to_predicate(general),
        }
    }

    pub(super) fn move_to_predicate(&mut self, general: VReg) -> VReg {
        let (code, size) = if self.machine.has_long_masks {
            (Code::VEX_Kmovq_kr_r64, Size::Quad)
        } else {
            (Code::VEX_Kmovw_kr_r32, Size::Long)
        };
        self.produce(code, Size::Predicate, Part::Use(general, size))
    }

    pub(super) fn move_from_predicate(&mut self, predicate: VReg) -> VReg {
        let (code, size) = if self.machine.has_long_masks {
            (Code::VEX_Kmovq_r64_kr, Size::Quad)
        } else {
            (Code::VEX_Kmovw_r32_kr, Size::Long)
        };
        let result = self.produce(code, size, Part::Use(predicate, Size::Predicate));
        self.last_instruction().kind = Kind::Removable;
        result
    }
}
