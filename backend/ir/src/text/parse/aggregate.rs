//! Reads the values that the text has and the IR lacks: structs and arrays.

use super::body::Body;
use super::forms::Form;
use super::values::{Meaning, Parts};
use super::*;
use smallvec::SmallVec;
use std::ops::Range;

impl Body<'_, '_, '_> {
    /// The rest of an `insertvalue`.
    pub(super) fn insertion(&mut self) -> Parsed<Parts> {
        let [mut whole, member] = self.operands()?;
        let (range, form) = self.member_path(whole.form)?;
        if form != member.form {
            return self.refuse("the member has another type");
        }
        whole.parts[range].copy_from_slice(&member.parts);
        Ok(whole.parts)
    }

    /// The rest of an `extractvalue`.
    pub(super) fn extraction(&mut self) -> Parsed<Parts> {
        let form = self.parser.form()?;
        let whole = self.meaning(&form)?;
        Ok(self.member_path(form)?.0.map(|index| self.part(&whole, index)).collect())
    }

    /// Reads indices. Gives which of the whole's parts are the member's, and its form.
    fn member_path(&mut self, mut form: Form) -> Parsed<(Range<usize>, Form)> {
        let mut start = 0;
        loop {
            self.expect(",")?;
            let index = self.parser.cursor.number()?;
            let Some((_, member)) = form.member(index).filter(|_| matches!(form, Form::Composite(_))) else {
                return self.refuse(format!("the struct has no member {index}"));
            };
            for (_, earlier) in (0..index).filter_map(|index| form.member(index)) {
                start += self.part_types(&earlier)?.len();
            }
            form = member;
            if !self.has_further_operand() {
                return Ok((start..start + self.part_types(&form)?.len(), form));
            }
        }
    }

    pub(super) fn types_of(&self, meaning: &Meaning) -> SmallVec<[Type; 4]> {
        match *meaning {
            Meaning::Parts(ref parts) => parts.iter().map(|&part| self.builder[part].ty).collect(),
            Meaning::ResultOf(tuple) if self.builder[tuple].ty == Type::Tuple => self.builder.tuple_types(tuple),
            Meaning::ResultOf(value) => match self.builder[value].operands[..] {
                [.., _, last] => [self.builder[last].ty, Type::I1].into_iter().collect(),
                _ => SmallVec::new(),
            },
        }
    }

    pub(super) fn all_parts(&mut self, meaning: &Meaning) -> Parts {
        (0..self.types_of(meaning).len()).map(|index| self.part(meaning, index)).collect()
    }

    fn part(&mut self, whole: &Meaning, index: usize) -> Value {
        let value = match *whole {
            Meaning::Parts(ref parts) => return parts[index],
            Meaning::ResultOf(value) => value,
        };
        let (Instruction { op, block, operands, .. }, ty) = (self.builder[value].clone(), self.types_of(whole)[index]);
        let (op, operands) = match (op, index) {
            (Op::CompareExchange(..), 0) | (Op::Intrinsic(_), 1) => return value,
            (Op::CompareExchange(..), _) => (Op::Compare(Predicate::Equal), &[value, operands[1]][..]),
            (Op::Intrinsic(test), _) => (Op::Binary(test.tested_operation()), &operands[..]),
            _ => (Op::Extract(index as u32), &[value][..]),
        };
        // A tuple is taken apart in its own block, and nothing may come before a phi.
        let is_for_phi =
            self.builder[self.builder.block].instructions.iter().all(|&each| self.builder[each].op == Op::Phi);
        if self.builder.is_terminated(block) && (is_for_phi || matches!(op, Op::Extract(_))) {
            return self.builder.insert_before_terminator(block, Instruction::new(op, ty, operands));
        }
        self.builder.emit(op, ty, operands)
    }
}
