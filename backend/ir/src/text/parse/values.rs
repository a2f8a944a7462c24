//! Names and operands. One value of the text may be several of the IR's, its *parts*.
//!
//! A name that is used before its definition gets placeholders, which are replaced later.

use super::body::Body;
use super::constants::{Literal, Number};
use super::forms::Form;
use super::*;
use smallvec::{SmallVec, smallvec};

pub type Parts = SmallVec<[Value; 2]>;

#[derive(Clone)]
pub struct Operand {
    pub form: Form,
    pub parts: Parts,
}

/// Of a value or a block. One that the text leaves unnamed has the next number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name<'t> {
    Number(u32),
    Text(&'t str),
}

impl<'t> From<&'t str> for Name<'t> {
    fn from(text: &'t str) -> Self {
        text.parse().map_or(Self::Text(text), Self::Number)
    }
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "%{number}"),
            Self::Text(text) => write!(formatter, "%{}", text.escape_debug()),
        }
    }
}

/// What a name stands for.
#[derive(Clone)]
pub enum Meaning {
    Parts(Parts),
    /// A tuple, or the pair that `cmpxchg` or a test for overflow gives. Only the parts that are used get computed.
    ResultOf(Value),
}

impl Meaning {
    pub fn nothing() -> Self {
        Self::Parts(Parts::new())
    }
}

impl<'t> Body<'_, 't, '_> {
    pub(super) fn carrier(&self, form: &Form) -> Option<Type> {
        form.carrier(self.vector_bits)
    }

    /// For each part, its offset and its form.
    pub(super) fn leaves(&self, form: &Form) -> Parsed<Vec<(u64, Form)>> {
        let leaves = form.leaves(|leaf| self.carrier(leaf).is_some());
        leaves.map_or_else(|| self.refuse("a value of so large a type is not supported"), Ok)
    }

    pub(super) fn part_types(&self, form: &Form) -> Parsed<SmallVec<[Type; 2]>> {
        match self.carrier(form) {
            Some(only) => Ok(smallvec![only]),
            None => Ok(self.leaves(form)?.iter().filter_map(|leaf| self.carrier(&leaf.1)).collect()),
        }
    }

    /// The type of a value that must not be split.
    pub(super) fn single_type(&self, form: &Form) -> Parsed<Type> {
        self.carrier(form).map_or_else(|| self.refuse("a value of this type is not supported here"), Ok)
    }

    pub(super) fn single(&self, operand: &Operand) -> Parsed<Value> {
        self.single_type(&operand.form).map(|_| operand.parts[0])
    }

    pub(super) fn give_name(&mut self, text: Option<&'t str>) -> Name<'t> {
        let name = text.map_or(Name::Number(self.next_number), Name::from);
        if let Name::Number(number) = name {
            self.next_number = number.wrapping_add(1);
        }
        name
    }

    pub(super) fn define(&mut self, text: Option<&'t str>, mut meaning: Meaning) -> Parsed<()> {
        let name = self.give_name(text);
        if let Some(placeholders) = self.placeholders.remove(&name) {
            let parts = self.all_parts(&meaning);
            let suits = |(&placeholder, &part): (&Value, &Value)| {
                placeholder != self.builder.resolve(part) && self.builder[placeholder].ty == self.builder[part].ty
            };
            if parts.len() != placeholders.len() || !placeholders.iter().zip(&parts).all(suits) {
                return self.refuse(format!("{name} was used with another type"));
            }
            for (placeholder, &part) in placeholders.into_iter().zip(&parts) {
                if self.builder.resolve(part) == placeholder {
                    return self.refuse(format!("{name} is made of itself"));
                }
                self.builder.replace(placeholder, part);
            }
            meaning = Meaning::Parts(parts);
        }
        match self.meanings.insert(name, meaning) {
            Some(_) => self.refuse(format!("{name} is defined twice")),
            None => Ok(()),
        }
    }

    /// Reads a value whose type has been read.
    pub(super) fn meaning(&mut self, form: &Form) -> Parsed<Meaning> {
        if *form == Form::VOID {
            return self.parser.cursor.error("a value cannot be void");
        }
        let types = self.part_types(form)?;
        let Some(name) = self.parser.cursor.named_if(b'%').map(Name::from) else {
            let (literal, mut parts) = (self.parser.literal(form, 0)?, Parts::new());
            return self.constant_parts(&literal, form, &mut parts).map(|()| Meaning::Parts(parts));
        };
        let meaning = self.meanings.get(&name).cloned().unwrap_or_else(|| {
            let placeholder = |&ty: &Type| self.builder.values.push(Instruction::new(Op::Removed, ty, &[]));
            let placeholders = || types.iter().map(placeholder).collect();
            Meaning::Parts(self.placeholders.entry(name).or_insert_with(placeholders).clone())
        });
        if self.types_of(&meaning)[..] != types[..] {
            return self.refuse("a value has another type than it is given here");
        }
        Ok(meaning)
    }

    pub(super) fn operand_of(&mut self, form: Form) -> Parsed<Operand> {
        self.meaning(&form).map(|meaning| Operand { parts: self.all_parts(&meaning), form })
    }

    /// A type, and then a value.
    pub(super) fn operand(&mut self) -> Parsed<Operand> {
        self.parser.form().and_then(|form| self.operand_of(form))
    }

    /// So many, with commas between them.
    pub(super) fn operands<const COUNT: usize>(&mut self) -> Parsed<[Operand; COUNT]> {
        let mut operands = std::array::from_fn(|_| Operand { form: Form::VOID, parts: Parts::new() });
        for (index, operand) in operands.iter_mut().enumerate() {
            if index > 0 {
                self.expect(",")?;
            }
            *operand = self.operand()?;
        }
        Ok(operands)
    }

    /// As `operand`, for one that has a type of the IR.
    pub(super) fn typed(&mut self) -> Parsed<Value> {
        let operand = self.operand()?;
        self.single(&operand)
    }

    /// Two values that share a type.
    pub(super) fn two_of_a_type(&mut self) -> Parsed<[Operand; 2]> {
        let left = self.operand()?;
        self.expect(",")?;
        self.operand_of(left.form.clone()).map(|right| [left, right])
    }

    fn constant_parts(&mut self, literal: &Literal, form: &Form, parts: &mut Parts) -> Parsed<()> {
        match (literal, self.carrier(form)) {
            // The unused bits of an odd integer are zero even so.
            (Literal::Undefined, Some(ty)) if !matches!(form, Form::Odd(_)) => parts.push(self.builder.undefined(ty)),
            (Literal::Undefined | Literal::Zero, Some(ty)) => parts.push(self.builder.constant(ty, 0)),
            (Literal::Undefined | Literal::Zero, None) => {
                self.leaves(form)?.iter().try_for_each(|leaf| self.constant_parts(literal, &leaf.1, parts))?
            }
            (Literal::Bytes(bytes), _) => {
                parts.extend(bytes.iter().map(|&byte| self.builder.constant(Type::I8, byte.into())))
            }
            (Literal::Number(number), _) => parts.push(self.number(*number, form)?),
            (Literal::Members(lanes), Some(ty)) => {
                let bits = |lane: &Literal| if let Literal::Number(number) = lane { number.plain() } else { Some(0) };
                let Some(lanes) = lanes.iter().map(bits).collect::<Option<Vec<u128>>>() else {
                    return self.refuse("an address in a constant vector is not supported");
                };
                parts.push(self.builder.constant_of_lanes(ty, lanes));
            }
            (Literal::Members(members), None) => {
                for (member, (_, form)) in members.iter().zip((0..).map_while(|index| form.member(index))) {
                    self.constant_parts(member, &form, parts)?;
                }
            }
        }
        Ok(())
    }

    /// What an expression needs computed goes to the start of the function, since a phi may be what uses it.
    fn number(&mut self, number: Number, form: &Form) -> Parsed<Value> {
        let (ty, (block, start)) = (self.single_type(form)?, self.position());
        let Some(plus) = number.plus else {
            let constant = number.plain().map(|bits| self.builder.constant(ty, bits));
            return constant.map_or_else(|| self.refuse("a negated address is not supported"), Ok);
        };
        let base = self.address(plus)?;
        let mut value = self.builder.offset(base, number.bits as i64);
        if let Some(minus) = number.minus {
            let pair = [value, self.address(minus)?].map(|address| self.builder.reinterpret(address, Type::I64));
            value = self.builder.binary(BinaryOp::Subtract, pair[0], pair[1]);
        }
        if ty.is_integer() {
            let word = self.builder.reinterpret(value, Type::I64);
            value = self.fitted(word, ty, form.bits(), false);
        } else {
            value = self.builder.reinterpret(value, ty);
        }
        self.hoisted.extend(self.builder[block].instructions.drain(start..));
        Ok(value)
    }

    fn address(&mut self, address: Address) -> Parsed<Value> {
        match address {
            Address::Symbol(symbol) => Ok(self.builder.symbol_address(symbol)),
            Address::Label(function, label) if function == self.builder.symbol => Ok(self.builder.label_address(label)),
            Address::Label(..) => self.refuse("the address of another function's block is not supported"),
        }
    }
}
