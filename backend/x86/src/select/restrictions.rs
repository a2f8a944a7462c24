//! What a function's options deny it: registers, an aligned stack, and nearness to what it refers to.

use super::Selector;
use super::address::Address;
use crate::machine::{Anchor, Instruction, Kind, Memory, Size};
use iced_x86::Code;
use regalloc2::{Operand, RegClass, VReg};
use sancc_ir::{self as ir, Attribute, SymbolKind, Type};
use sancc_mc::{Modifier, Target};
use sancc_options::{CodeFlags, CodeModel, RelocationModel};

/// Whether the function may find its stack less aligned than its frame needs.
pub fn must_realign(source: &ir::Function, attributes: &ir::Attributes) -> bool {
    let needs_alignment =
        || !attributes.code.has(CodeFlags::NO_SSE2) || source.slots.as_slice().iter().any(|slot| slot.alignment >= 16);
    let is_short = attributes.code.stack_alignment.is_some_and(|size| size < 16) && !attributes.has(Attribute::NAKED);
    attributes.has(Attribute::REALIGN_STACK) || (is_short && needs_alignment())
}

impl Selector<'_> {
    /// Whether copies and fills may pass through vector registers.
    #[inline]
    pub(super) fn may_borrow_vectors(&self) -> bool {
        !self.attributes.code.has(CodeFlags::NO_SSE2 | CodeFlags::NO_IMPLICIT_VECTORS)
    }

    /// Refuses a function that computes with registers that it may not touch.
    pub(super) fn check_registers(&mut self) {
        let (code, machine) = (&self.attributes.code, &self.machine);
        if code.has(CodeFlags::NO_SSE2) {
            let is_vector = |operand: &Operand| operand.class() != RegClass::Int;
            let mut instructions = machine.instructions.iter();
            let users =
                instructions.by_ref().filter(|each| machine.operands[each.operands.range()].iter().any(is_vector));
            if let Some(location) =
                users.map(|each| each.location).reduce(|first, next| if first.is_some() { first } else { next })
            {
                self.location = location;
                self.fail("floating-point and vector values are not supported with SSE turned off");
            }
        }
        if code.has(CodeFlags::NO_X87) || code.zeroing.is_some() {
            let is_x87 = |value: &ir::Value| self.ty(*value) == Type::F80 && self.get(*value).op != ir::Op::Undefined;
            let uses_one = |value: &ir::Value| {
                !self.get(*value).op.is_debug() && (is_x87(value) || self.get(*value).operands.iter().any(is_x87))
            };
            let user = self.source.instructions().find(uses_one);
            self.machine.uses_x87 = user.is_some();
            if let Some(value) = user.filter(|_| code.has(CodeFlags::NO_X87)) {
                self.location = self.get(value).location;
                self.fail("'long double' is not supported with the x87 turned off");
            }
        }
    }

    /// Whether 32 bits may fail to reach the symbol.
    #[inline]
    pub(super) fn is_far(&self, id: ir::SymbolId) -> bool {
        let settings = &self.module.settings;
        match settings.layout.model {
            CodeModel::Small => false,
            // A kernel has no GOT, and null is not near its code.
            CodeModel::Kernel => {
                settings.relocation_model == RelocationModel::Static && self.module.symbols[id].is_weak_declaration()
            }
            CodeModel::Medium => match &self.module.symbols[id].kind {
                SymbolKind::Variable(variable) => {
                    let is_of_unknown_size = variable.data.is_none() && variable.size() == 0;
                    is_of_unknown_size || settings.layout.is_large(variable.size())
                }
                SymbolKind::Alias(original) | SymbolKind::OffsetAlias(original, _) => self.is_far(*original),
                _ => false,
            },
            CodeModel::Large => true,
        }
    }

    pub(super) fn far_address(&mut self, target: Target, through_got: bool) -> VReg {
        let (start, result, scratch) =
            (self.machine.operands.len(), self.fresh(RegClass::Int), self.fresh(RegClass::Int));
        let arguments = [Operand::reg_def(result), Operand::reg_temp(scratch)]
            .map(|operand| self.add_operand(start, operand, Size::Quad));
        let anchor = Anchor::Target(target, if through_got { Modifier::Got } else { Modifier::None });
        let instruction = Instruction::new(Code::INVALID, &arguments).at(Memory::anchored(anchor, 0));
        self.push(start, Instruction { kind: Kind::FarAddress, ..instruction });
        result
    }

    /// Where read-only data of the function's own is.
    #[inline]
    pub(super) fn own_data(&mut self, target: Target) -> Address {
        if self.module.settings.layout.model == CodeModel::Large {
            return Address::based(self.far_address(target, false));
        }
        Address::anchored(Anchor::Target(target, Modifier::None))
    }
}
