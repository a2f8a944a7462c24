//! Reads the values that the text has and the IR lacks: structs.

use super::body::Body;
use super::{Parsed, Token};
use crate::{BinaryOp, Instruction, Intrinsic, Op, Predicate, Type, Value};

/// What a name stands for when that is not one of the IR's values.
#[derive(Clone)]
pub(super) enum Aggregate {
    Parts(Vec<Value>),
    /// A tuple, or the pair that `cmpxchg` or a test for overflow gives, of which the IR has only one part.
    ResultOf(Value),
}

impl Aggregate {
    /// What the text means by an instruction's name, if that is more than its value.
    pub fn of(value: Value, instruction: &Instruction) -> Option<Self> {
        match instruction.op {
            Op::CompareExchange(..) => Some(Self::ResultOf(value)),
            Op::Intrinsic(intrinsic) if intrinsic.is_overflow_test() => Some(Self::ResultOf(value)),
            _ => None,
        }
    }
}

impl Body<'_, '_, '_> {
    /// Reads an instruction that takes an aggregate and gives none, if one is next.
    pub(super) fn use_of_aggregate(&mut self) -> Parsed<Option<Value>> {
        let cursor = &self.parser.cursor;
        let read = match cursor.token {
            Token::Word("extractvalue") => Self::extraction,
            Token::Word("ret") if cursor.peek() == Token::Punctuation(b'{') => Self::struct_return,
            _ => return Ok(None),
        };
        self.parser.cursor.advance();
        read(self).map(Some)
    }

    /// The rest of an `insertvalue`.
    pub(super) fn insertion(&mut self) -> Parsed<Aggregate> {
        let mut parts = self.all_parts()?;
        self.expect(",")?;
        let part = self.typed()?;
        let index = self.index(parts.len())?;
        if self.builder[parts[index]].ty != self.builder[part].ty {
            return self.refuse("the member has another type");
        }
        parts[index] = part;
        Ok(Aggregate::Parts(parts))
    }

    fn extraction(&mut self) -> Parsed<Value> {
        let (whole, count) = self.structure()?;
        let index = self.index(count)?;
        Ok(self.part(&whole, index))
    }

    fn struct_return(&mut self) -> Parsed<Value> {
        self.all_parts().map(|parts| self.builder.ret(&parts))
    }

    fn index(&mut self, count: usize) -> Parsed<usize> {
        self.expect(",")?;
        let index = self.parser.cursor.number()?;
        if index < count { Ok(index) } else { self.refuse(format!("the struct has no member {index}")) }
    }

    fn all_parts(&mut self) -> Parsed<Vec<Value>> {
        let (whole, count) = self.structure()?;
        Ok((0..count).map(|index| self.part(&whole, index)).collect())
    }

    /// Reads a struct with its type, and tells how many members it has.
    fn structure(&mut self) -> Parsed<(Aggregate, usize)> {
        let types = self.parser.result_types()?;
        let whole = match self.parser.cursor.token {
            Token::Named(b'%', name) => match self.aggregates.get(name).cloned() {
                Some(known) => self.parser.cursor.named(b'%').map(|_| known)?,
                None => match self.earlier_value()? {
                    tuple if self.builder[tuple].ty == Type::Tuple => Aggregate::ResultOf(tuple),
                    only => Aggregate::Parts(vec![only]),
                },
            },
            Token::Word("undef" | "poison") => {
                self.parser.cursor.advance();
                Aggregate::Parts(types.iter().map(|&ty| self.builder.undefined(ty)).collect())
            }
            Token::Word("zeroinitializer") => {
                self.parser.cursor.advance();
                Aggregate::Parts(types.iter().map(|&ty| self.builder.constant(ty, 0)).collect())
            }
            _ => {
                self.expect("{")?;
                Aggregate::Parts(super::Reader::list(self, "}", Self::typed)?)
            }
        };
        if self.member_types(&whole) != types {
            return self.refuse("the struct has another type");
        }
        Ok((whole, types.len()))
    }

    fn member_types(&self, whole: &Aggregate) -> Vec<Type> {
        match *whole {
            Aggregate::Parts(ref parts) => parts.iter().map(|&part| self.builder[part].ty).collect(),
            Aggregate::ResultOf(tuple) if self.builder[tuple].ty == Type::Tuple => {
                self.builder.tuple_types(tuple).to_vec()
            }
            Aggregate::ResultOf(value) => match self.builder[value].operands[..] {
                [.., _, last] => vec![self.builder[last].ty, Type::I1],
                _ => Vec::new(),
            },
        }
    }

    fn part(&mut self, whole: &Aggregate, index: usize) -> Value {
        let value = match *whole {
            Aggregate::Parts(ref parts) => return parts[index],
            Aggregate::ResultOf(value) => value,
        };
        let Instruction { op, block, operands, .. } = self.builder[value].clone();
        match (op, index) {
            (Op::CompareExchange(..), 0) | (Op::Intrinsic(_), 1) => value,
            (Op::CompareExchange(..), _) => self.builder.compare(Predicate::Equal, value, operands[1]),
            (Op::Intrinsic(test), _) => self.builder.binary(tested_operation(test), operands[0], operands[1]),
            _ if block == self.builder.block || !self.builder.is_terminated(block) => {
                self.builder.extract(value, index)
            }
            // A tuple is taken apart in its own block.
            _ => {
                let part =
                    Instruction::new(Op::Extract(index as u32), self.builder.tuple_types(value)[index], &[value]);
                self.builder.insert_before_terminator(block, part)
            }
        }
    }
}

fn tested_operation(test: Intrinsic) -> BinaryOp {
    match test {
        Intrinsic::SignedAddOverflows | Intrinsic::UnsignedAddOverflows => BinaryOp::Add,
        Intrinsic::SignedSubtractOverflows | Intrinsic::UnsignedSubtractOverflows => BinaryOp::Subtract,
        _ => BinaryOp::Multiply,
    }
}
