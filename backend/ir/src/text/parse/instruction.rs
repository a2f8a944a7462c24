//! Reads one instruction, from its name to its last operand.

use super::body::Body;
use super::*;

impl Body<'_, '_, '_> {
    pub(super) fn operation(&mut self) -> Parsed<Value> {
        if self.has_cleanups && self.parser.cursor.eat_verbatim(unwinding::LIST_ADDRESS) {
            return Ok(self.builder.intrinsic(Intrinsic::CleanupList, Type::Pointer, &[]));
        }
        let mut flags = Flags::empty();
        flags.set(Flags::TAIL, self.eat("tail"));
        flags.set(Flags::MUST_TAIL, self.eat("musttail"));
        let start = self.parser.cursor.offset();
        let word = self.parser.cursor.word("an instruction", Some)?;
        let is_atomic = self.eat("atomic");
        while let Some((flag, _)) = self.parser.cursor.try_word(|word| FLAG_WORDS.iter().find(|entry| entry.1 == word))
        {
            flags |= *flag;
        }
        let value = match word {
            "load" | "store" => self.access(word == "load", is_atomic)?,
            "alloca" => self.allocation()?,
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
            "br" | "switch" | "indirectbr" | "ret" | "unreachable" => self.terminator(word)?,
            "atomicrmw" | "cmpxchg" | "fence" => self.atomic(word)?,
            _ => match self.computation(word)? {
                Some(value) => value,
                None => return Cursor::at(self.parser.source, start).expected("an instruction"),
            },
        };
        Ok(self.builder.flagged(value, flags))
    }

    fn computation(&mut self, word: &str) -> Parsed<Option<Value>> {
        let value = match word {
            "icmp" => {
                let predicate = self.parser.cursor.word("a predicate", Predicate::from_keyword)?;
                self.two_of_a_type().map(|(left, right)| self.builder.compare(predicate, left, right))?
            }
            "fcmp" => {
                let predicate = self.parser.cursor.word("a predicate", FloatPredicate::from_keyword)?;
                self.two_of_a_type().map(|(left, right)| self.builder.float_compare(predicate, left, right))?
            }
            "fneg" => self.typed().map(|value| self.builder.emit(Op::FloatNegate, self.builder[value].ty, &[value]))?,
            "select" => self.operands().map(|[condition, left, right]| self.builder.select(condition, left, right))?,
            "getelementptr" => {
                self.expect("i8 ,")?;
                self.operands().map(|[base, offset]| self.builder.pointer_add(base, offset))?
            }
            "phi" => self.phi()?,
            "extractelement" => {
                let (vector, lane) = (self.typed()?, self.lane()?);
                self.builder.emit(Op::ExtractLane(lane), self.builder[vector].ty.lane(), &[vector])
            }
            "insertelement" => {
                let (operands, lane) = (self.operands::<2>()?, self.lane()?);
                self.builder.emit(Op::InsertLane(lane), self.builder[operands[0]].ty, &operands)
            }
            "shufflevector" => {
                let [left, right] = self.operands()?;
                self.expect(", <")?;
                self.parser.cursor.number::<u8>()?;
                self.expect("x i32 > <")?;
                let lanes =
                    self.list(">", |body| body.expect("i32").and_then(|()| body.parser.cursor.number::<u8>()))?;
                let from = self.builder[left].ty;
                let are_its_own = lanes.iter().all(|&lane| u32::from(lane) < 2 * from.lane_count());
                match Type::vector(from.lane(), lanes.len() as u32) {
                    Some(ty) if ty.bits() < 128 => return self.refuse("a vector must have at least 128 bits"),
                    Some(ty) if from.is_vector() && are_its_own => self.builder.shuffle_into(ty, left, right, lanes),
                    _ => return self.refuse("a shuffle must pick, from its two vectors, the lanes of a vector"),
                }
            }
            _ => match (BinaryOp::from_keyword(word), CastOp::from_keyword(word)) {
                (Some(op), _) => self.two_of_a_type().map(|(left, right)| self.builder.binary(op, left, right))?,
                (_, Some(op)) => {
                    let value = self.typed()?;
                    self.expect("to")?;
                    self.parser.ty().map(|ty| self.builder.cast(op, value, ty))?
                }
                _ => return Ok(None),
            },
        };
        Ok(Some(value))
    }

    fn lane(&mut self) -> Parsed<u8> {
        self.expect(", i32")?;
        self.parser.cursor.number()
    }

    fn phi(&mut self) -> Parsed<Value> {
        let ty = self.parser.ty()?;
        let mut incoming = FxHashMap::default();
        while self.eat("[") {
            let value = self.value(ty)?;
            self.expect(",")?;
            let block = self.parser.cursor.named(b'%').map(|name| self.block(name))?;
            self.expect("]")?;
            incoming.insert(block, value);
            if self.parser.cursor.peek() == Token::Punctuation(b'[') {
                self.expect(",")?;
            }
        }
        let phi = self.builder.emit(Op::Phi, ty, &[]);
        self.phis.push((phi, incoming));
        Ok(phi)
    }

    fn alignment_or(&mut self, default: u32) -> Parsed<u32> {
        if self.parser.cursor.peek() != Token::Word("align") {
            return Ok(default);
        }
        self.expect(", align")?;
        self.parser.cursor.alignment()
    }

    fn access(&mut self, is_load: bool, is_atomic: bool) -> Parsed<Value> {
        let ty = self.parser.ty()?;
        let stored = if is_load { None } else { Some(self.value(ty)?) };
        self.expect(",")?;
        let address = self.typed()?;
        let ordering = if is_atomic { self.ordering()? } else { Ordering::NotAtomic };
        let access = Access { ordering, ..Access::aligned(self.alignment_or(ty.natural_alignment())?) };
        Ok(match stored {
            Some(value) => self.builder.store(address, value, access),
            None => self.builder.load(ty, address, access),
        })
    }

    fn allocation(&mut self) -> Parsed<Value> {
        let holds_array = self.parser.cursor.token == Token::Punctuation(b'[');
        let size = self.parser.size_of_type()?;
        if size == 1
            && self.parser.cursor.token == Token::Punctuation(b',')
            && self.parser.cursor.peek() == Token::Word("i64")
        {
            self.expect(",")?;
            let (count, alignment) = (self.typed()?, self.alignment_or(16)?);
            return Ok(self.builder.emit(Op::DynamicAlloca(alignment), Type::Pointer, &[count]));
        }
        let alignment = self.alignment_or(size.min(16).next_power_of_two() as u32)?;
        Ok(self.builder.add_slot(Slot { size, alignment, holds_array, origin: None }))
    }

    fn atomic(&mut self, word: &str) -> Parsed<Value> {
        Ok(match word {
            "atomicrmw" => {
                let op = self.parser.cursor.word("an atomic operation", AtomicOp::from_keyword)?;
                let (operands, ordering) = (self.operands::<2>()?, self.ordering()?);
                self.builder.emit(Op::AtomicUpdate(op, ordering), self.builder[operands[1]].ty, &operands)
            }
            "cmpxchg" => {
                let (operands, success, failure) = (self.operands::<3>()?, self.ordering()?, self.ordering()?);
                self.builder.emit(Op::CompareExchange(success, failure), self.builder[operands[1]].ty, &operands)
            }
            _ => {
                let is_signal = self.eat("syncscope");
                if is_signal {
                    self.expect("(")?;
                    if self.parser.cursor.string()? != "singlethread" {
                        return self.refuse("the only scope that is supported is \"singlethread\"");
                    }
                    self.expect(")")?;
                }
                self.ordering().map(|ordering| self.builder.emit(Op::Fence(ordering, is_signal), Type::Void, &[]))?
            }
        })
    }

    fn terminator(&mut self, word: &str) -> Parsed<Value> {
        match word {
            "unreachable" => return Ok(self.builder.unreachable()),
            "br" if self.parser.cursor.token == Token::Word("label") => {
                return self.label().map(|target| self.builder.jump(target));
            }
            "ret" => {
                let results = match self.parser.result_types()?[..] {
                    [ty] => vec![self.value(ty)?],
                    _ => Vec::new(),
                };
                return Ok(self.builder.ret(&results));
            }
            _ => {}
        }
        let operand = self.typed()?;
        self.expect(",")?;
        if word == "indirectbr" {
            self.expect("[")?;
            return self
                .list("]", Self::label)
                .map(|targets| self.builder.terminate(Op::IndirectJump, &[operand], &targets));
        }
        let first = self.label()?;
        if word == "br" {
            self.expect(",")?;
            return self.label().map(|second| self.builder.branch(operand, first, second));
        }
        self.expect("[")?;
        let ty = self.builder[operand].ty;
        // Only white space stands between the cases.
        let cases = self.sequence("]", |body, _| {
            body.expect(ty.keyword())?;
            let case = body.parser.constant(ty)? as u64;
            body.expect(",")?;
            Ok((case, body.label()?))
        })?;
        Ok(self.builder.switch(operand, first, &cases))
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        self.parser.cursor.word("an ordering", Ordering::from_keyword)
    }
}
