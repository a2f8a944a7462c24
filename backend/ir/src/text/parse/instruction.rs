//! Reads one instruction, from its name to its last operand.

use super::body::Body;
use super::forms::Form;
use super::values::{Meaning, Operand, Parts};
use super::*;
use smallvec::smallvec;

/// Promises that the IR has no flag for. To drop one is always right.
const DROPPED_FLAGS: [&str; 5] = ["disjoint", "nneg", "nusw", "samesign", "weak"];

impl Body<'_, '_, '_> {
    pub(super) fn operation(&mut self) -> Parsed<Meaning> {
        if self.has_cleanups && self.parser.cursor.eat_verbatim(unwinding::LIST_ADDRESS) {
            return Ok(Meaning::Parts(smallvec![self.builder.intrinsic(Intrinsic::CleanupList, Type::Pointer, &[])]));
        }
        let mut flags = Flags::empty();
        flags.set(Flags::TAIL, self.eat("tail"));
        flags.set(Flags::MUST_TAIL, self.eat("musttail"));
        self.eat("notail");
        let (start, position) = (self.parser.cursor.offset(), self.position());
        let word = self.parser.cursor.word("an instruction", Some)?;
        let is_atomic = self.eat("atomic");
        let mut liberties = sancc_options::Liberties::empty();
        let mut flag = |word: &str| {
            if let Some(entry) = crate::text::LIBERTY_WORDS.iter().find(|entry| entry.1 == word) {
                liberties |= entry.0;
                return Some(Flags::empty());
            }
            let own = FLAG_WORDS.iter().find(|entry| entry.1 == word).map(|entry| entry.0);
            own.or(DROPPED_FLAGS.contains(&word).then(Flags::empty))
        };
        while let Some(flag) = self.parser.cursor.try_word(&mut flag) {
            flags |= flag;
        }
        let meaning = match word {
            "load" | "store" => Meaning::Parts(self.access(word == "load", is_atomic)?),
            "call" | "callbr" => self.call(word == "callbr")?,
            "invoke" if self.has_cleanups => {
                let call = self.call(false)?;
                self.expect("to label")?;
                self.continuation = Some(self.parser.cursor.named(b'%')?);
                if !self.parser.cursor.eat_verbatim(unwinding::UNWIND_EDGE) {
                    return self.parser.cursor.expected(unwinding::UNWIND_EDGE);
                }
                call
            }
            "br" | "switch" | "indirectbr" | "ret" | "unreachable" => {
                self.terminator(word).map(|_| Meaning::nothing())?
            }
            "atomicrmw" | "cmpxchg" | "fence" => self.atomic(word)?,
            _ => match self.computation(word)? {
                Some(parts) => Meaning::Parts(parts),
                None => return Cursor::at(self.parser.source, start).expected("an instruction that is supported"),
            },
        };
        if BinaryOp::from_keyword(word).is_none() {
            flags -= Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
        } else if !matches!(&meaning, Meaning::Parts(parts) if parts.len() == 1) {
            // What is promised of a wide integer need not be true of its words.
            flags = Flags::empty();
        }
        self.flag_since(position, flags);
        if !liberties.is_empty() {
            for value in self.made_since(position) {
                if self.builder[value].can_take_liberties() {
                    self.builder[value].liberties = liberties;
                }
            }
        }
        Ok(meaning)
    }

    /// Where one instruction of the text has made several, each gets only the flags that are true of it.
    pub(super) fn flag_since(&mut self, position: (Block, usize), flags: Flags) {
        let made = self.made_since(position);
        for &value in &made {
            let instruction = &mut self.builder[value];
            instruction.flags |= match instruction.op {
                _ if made.len() == 1 => flags,
                Op::Load(_) | Op::Store(_) => flags & Flags::VOLATILE,
                Op::Call(_) => flags & (Flags::TAIL | Flags::MUST_TAIL),
                Op::PointerAdd => flags & Flags::IN_BOUNDS,
                _ => Flags::empty(),
            };
        }
    }

    fn computation(&mut self, word: &str) -> Parsed<Option<Parts>> {
        let truths = |like: &Form| {
            if let Form::Vector(_, count) = *like { Form::Vector(Type::I1, count) } else { Form::Scalar(Type::I1) }
        };
        let parts = match word {
            "icmp" => {
                let (predicate, sides) =
                    (self.parser.cursor.word("a predicate", Predicate::from_keyword)?, self.two_of_a_type()?);
                if sides[0].form.is_wide() {
                    return Ok(Some(smallvec![self.wide_comparison(predicate, &sides)]));
                }
                let bits = sides[0].form.bits();
                self.at_once_or_by_lane(&truths(&sides[0].form), &sides, |body, sides| {
                    Ok(body.comparison(predicate, bits, sides[0], sides[1]))
                })?
            }
            "fcmp" => {
                let (predicate, sides) =
                    (self.parser.cursor.word("a predicate", FloatPredicate::from_keyword)?, self.two_of_a_type()?);
                self.at_once_or_by_lane(&truths(&sides[0].form), &sides, |body, sides| {
                    Ok(body.builder.float_compare(predicate, sides[0], sides[1]))
                })?
            }
            "fneg" => {
                let operand = self.operand()?;
                self.at_once_or_by_lane(&operand.form.clone(), &[operand], |body, only| {
                    Ok(body.builder.emit(Op::FloatNegate, body.builder[only[0]].ty, only))
                })?
            }
            "frem" => {
                let sides = self.two_of_a_type()?;
                self.lane_by_lane(&sides[0].form, &sides, |body, sides| {
                    body.library_call("fmod", body.builder[sides[0]].ty, sides)
                        .map_or_else(|| body.refuse_operands("frem"), Ok)
                })?
            }
            "select" => self.selection()?,
            // What is read from a volatile object is one value, whatever was stored.
            "freeze" => {
                let operand = self.operand()?;
                self.through_memory(&operand, &operand.form, Flags::VOLATILE)?
            }
            "phi" => self.phi()?,
            "alloca" => smallvec![self.allocation()?],
            "getelementptr" => smallvec![self.element_address()?],
            "extractvalue" => self.extraction()?,
            "insertvalue" => self.insertion()?,
            "extractelement" => smallvec![self.lane_extraction()?],
            "insertelement" => self.lane_insertion()?,
            "shufflevector" => self.shuffle()?,
            _ => match (BinaryOp::from_keyword(word), CastOp::from_keyword(word)) {
                (Some(op), _) => {
                    let sides = self.two_of_a_type()?;
                    if sides[0].form.is_wide() {
                        return self.wide_arithmetic(op, &sides).map(Some);
                    }
                    let bits = sides[0].form.bits();
                    self.at_once_or_by_lane(&sides[0].form, &sides, |body, sides| {
                        Ok(body.arithmetic(op, bits, sides[0], sides[1]))
                    })?
                }
                (_, Some(op)) => {
                    let operand = self.operand()?;
                    self.expect("to")?;
                    self.parser.form().and_then(|to| self.conversion(op, operand, &to))?
                }
                _ => return Ok(None),
            },
        };
        Ok(Some(parts))
    }

    fn selection(&mut self) -> Parsed<Parts> {
        let operands = self.operands()?;
        let [condition, Operand { form, parts }, other] = &operands;
        if *form != other.form {
            return self.refuse_operands("select");
        }
        if let Form::Vector(..) = condition.form {
            let select = |body: &mut Self, all: &[Value]| Ok(body.builder.select(all[0], all[1], all[2]));
            return match form {
                Form::Vector(Type::I1, _) => self.lane_by_lane(form, &operands, select),
                _ => self.at_once_or_by_lane(form, &operands, select),
            };
        }
        let condition = self.single(condition)?;
        Ok(parts.iter().zip(&other.parts).map(|(&left, &right)| self.builder.select(condition, left, right)).collect())
    }

    fn phi(&mut self) -> Parsed<Parts> {
        let (form, first) = (self.parser.form()?, self.phis.len());
        let phis: Parts = self.part_types(&form)?.into_iter().map(|ty| self.builder.emit(Op::Phi, ty, &[])).collect();
        self.phis.extend(phis.iter().map(|&phi| (phi, FxHashMap::default(), self.statement_offset)));
        while self.eat("[") {
            let operand = self.operand_of(form.clone())?;
            self.expect(",")?;
            let block = self.parser.cursor.named(b'%').map(|name| self.block(name.into()))?;
            self.expect("]")?;
            for ((_, incoming, _), part) in self.phis[first..].iter_mut().zip(operand.parts) {
                incoming.insert(block, part);
            }
            if self.parser.cursor.peek() == Token::Punctuation(b'[') {
                self.expect(",")?;
            }
        }
        Ok(phis)
    }

    fn terminator(&mut self, word: &str) -> Parsed<Value> {
        match word {
            "unreachable" => return Ok(self.builder.unreachable()),
            "br" if self.parser.cursor.token == Token::Word("label") => {
                return self.label().map(|target| self.builder.jump(target));
            }
            "ret" => {
                let (form, mut results) = (self.parser.form()?, Vec::new());
                if form != Form::VOID {
                    let operand = self.operand_of(form)?;
                    self.send(&operand, self.result_passing, &mut results)?;
                }
                return Ok(self.builder.ret(&results));
            }
            _ => {}
        }
        let whole = self.operand()?;
        let operand = self.single(&whole)?;
        self.expect(",")?;
        if word == "indirectbr" {
            self.expect("[")?;
            return self
                .list("]", Self::label)
                .map(|targets| self.builder.terminate(Op::IndirectJump(crate::CasesId::NONE), &[operand], &targets));
        }
        let first = self.label()?;
        if word == "br" {
            self.expect(",")?;
            return self.label().map(|second| self.builder.branch(operand, first, second));
        }
        self.expect("[")?;
        // Only white space stands between the cases.
        let cases = self.sequence("]", |body, _| {
            let (form, number) = body.parser.typed_number(0)?;
            let Some(case) = number.plain().filter(|_| form == whole.form) else {
                return body.refuse_operands("switch");
            };
            body.expect(",")?;
            Ok((case as u64, body.label()?))
        })?;
        Ok(self.builder.switch(operand, first, &cases))
    }
}
