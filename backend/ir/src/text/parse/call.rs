//! Reads what the text spells as a call: calls, checks and strict operations. Others are handed on.

use super::body::Body;
use super::forms::Form;
use super::signature::{self, Declared};
use super::values::{Meaning, Operand};
use super::*;
use smallvec::smallvec;
use std::sync::Arc;

impl Body<'_, '_, '_> {
    pub(super) fn arguments(&mut self) -> Parsed<(Vec<Declared>, Vec<Operand>)> {
        self.expect("(")?;
        let arguments = self.list(")", |body| {
            let declared = body.parser.declared()?;
            body.operand_of(declared.form.clone()).map(|operand| (declared, operand))
        })?;
        Ok(arguments.into_iter().unzip())
    }

    pub(super) fn call(&mut self, has_labels: bool) -> Parsed<Meaning> {
        let mut prototype = self.parser.prototype_start()?;
        let result = prototype.result.form.clone();
        if self.eat("(") {
            let named =
                self.list(")", |body| if body.eat("...") { Ok(false) } else { body.parser.form().map(|_| true) })?;
            prototype.variadic_from = named.iter().position(|is_named| !is_named);
        }
        if self.eat("asm") {
            return self.assembly(&result, has_labels);
        }
        let (callee, reserved) = match self.parser.cursor.token {
            Token::Named(b'@', name) if self.parser.is_reserved(name) => {
                (Value::NONE, Some(self.parser.cursor.named(b'@')?))
            }
            _ => (self.operand_of(Form::Scalar(Type::Pointer))?.parts[0], None),
        };
        match reserved.and_then(|name| name.strip_prefix("llvm.")) {
            Some(name) if name.starts_with("dbg.") => return self.debug_call(name).map(|()| Meaning::nothing()),
            Some("experimental.noalias.scope.decl") => {
                self.parser.cursor.skip_parentheses();
                return self.parser.attributes(false).map(|_| Meaning::nothing());
            }
            _ => {}
        }
        if let Some(name) = reserved.and_then(|name| name.strip_prefix(STRICT_PREFIX)) {
            return self.strict(name, &result).map(|value| Meaning::Parts(smallvec![value]));
        }
        let ((parameters, arguments), group) = (self.arguments()?, self.parser.attributes(false)?);
        if let Some(description) = group.check {
            return self.check(&description, &arguments).map(|()| Meaning::nothing());
        }
        if let Some(description) = group.intrinsic {
            return self.tagged_intrinsic(&description, &result, &arguments).map(|value| self.result_of(value));
        }
        if let Some(name) = reserved {
            let (start, meaning) = (self.position(), self.intrinsic(name, &result, arguments)?);
            if self.parser.module.settings.machine.record().is_verified
                && let [to, from, ..] = &parameters[..]
                && let Some(&last) = self.made_since(start).last()
                && matches!(self.builder[last].op, Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory())
            {
                self.builder[last].flags |= Flags::of_bulk_alignments([to.alignment, from.alignment]);
            }
            return Ok(meaning);
        }
        prototype.parameters = parameters;
        let Some(signature) = prototype.signature() else { return self.refuse(signature::UNSUPPORTED) };
        let mut sent = Vec::new();
        for (argument, declared) in arguments.iter().zip(&prototype.parameters) {
            self.send(argument, declared.attributes.passing, &mut sent)?;
        }
        let call = self.builder.call(&Arc::new(signature), callee, &sent);
        self.builder[call].flags.set(Flags::NO_BUILTIN, group.is_no_builtin);
        match self.result_of(call) {
            meaning if signature::travels_unchanged(&result) => Ok(meaning),
            meaning => {
                let arrived = self.all_parts(&meaning);
                self.receive(&result, &mut arrived.into_iter()).map(Meaning::Parts)
            }
        }
    }

    /// For an instruction that may have any number of results.
    pub(super) fn result_of(&self, value: Value) -> Meaning {
        match self.builder[value].ty {
            Type::Void => Meaning::nothing(),
            Type::Tuple => Meaning::ResultOf(value),
            _ => Meaning::Parts(smallvec![value]),
        }
    }

    /// `name` follows `STRICT_PREFIX`. Whatever the call says of the environment, the strictest reading is right.
    fn strict(&mut self, name: &str, result: &Form) -> Parsed<Value> {
        let (mut operands, mut predicate) = (Vec::new(), None);
        self.expect("(")?;
        self.list(")", |body| {
            if body.eat("metadata") {
                body.expect("!")?;
                predicate = predicate.or(FloatPredicate::from_keyword(body.parser.cursor.quoted()?));
            } else {
                operands.push(body.operand()?);
            }
            Ok(())
        })?;
        self.parser.attributes(false)?;
        let word = name.split('.').next().unwrap_or(name);
        if let ("fmuladd", &[left, right, addend]) = (word, &self.singles(&operands)?[..]) {
            let [multiply, add] =
                [BinaryOp::FloatMultiply, BinaryOp::FloatAdd].map(|op| Op::Strict(StrictOp::Binary(op)));
            let ty = self.single_type(result)?;
            let product = self.builder.emit(multiply, ty, &[left, right]);
            return Ok(self.builder.emit(add, ty, &[product, addend]));
        }
        let op = match (word, predicate) {
            ("fcmp" | "fcmps", Some(predicate)) => Some(StrictOp::Compare { predicate, signals: word == "fcmps" }),
            ("sqrt", _) => Some(StrictOp::SquareRoot),
            _ => BinaryOp::from_keyword(word).map(StrictOp::Binary).or(CastOp::from_keyword(word).map(StrictOp::Cast)),
        };
        let is_odd =
            operands.iter().map(|operand| &operand.form).chain([result]).any(|form| matches!(form, Form::Odd(_)));
        let Some(op) = op.filter(|_| !is_odd) else {
            return self.refuse(format!("@{STRICT_PREFIX}{} is not supported", name.escape_debug()));
        };
        let (ty, operands) = (self.single_type(result)?, self.singles(&operands)?);
        Ok(self.builder.emit(Op::Strict(op), ty, &operands))
    }

    pub(super) fn singles(&self, operands: &[Operand]) -> Parsed<Vec<Value>> {
        operands.iter().map(|operand| self.single(operand)).collect()
    }

    fn tagged_intrinsic(&mut self, description: &str, result: &Form, arguments: &[Operand]) -> Parsed<Value> {
        let (mut words, mut operands) = (description.split(' '), self.singles(arguments)?);
        let intrinsic = words.next().and_then(Intrinsic::from_keyword);
        let numbers: Option<Vec<i64>> = words.map(|word| word.parse().ok()).collect();
        let (Some(intrinsic), Some(numbers)) = (intrinsic, numbers) else {
            return self.refuse("the intrinsic's description is malformed");
        };
        operands.extend(numbers.into_iter().map(|number| self.builder.integer(Type::I64, number)));
        let ty = if *result == Form::VOID { Type::Void } else { self.single_type(result)? };
        Ok(self.builder.intrinsic(intrinsic, ty, &operands))
    }

    fn check(&mut self, description: &str, arguments: &[Operand]) -> Parsed<()> {
        let words: Vec<&str> = description.split(' ').collect();
        let read = || {
            let [kind, verb, size, alignment, rest @ ..] = &words[..] else { return None };
            let alignment_log2 = alignment.parse::<u32>().ok()?.checked_ilog2()? as u8;
            let (is_write, recovers) = (*verb == "store", rest == ["recover"]);
            let kind = CheckKind::from_keyword(kind)?;
            Some((Check { kind, is_write, recovers, alignment_log2, size: size.parse().ok()? }, arguments.first()?))
        };
        let Some((check, operand)) = read() else { return self.refuse("the check's description is malformed") };
        let operand = self.single(operand)?;
        self.builder.emit(Op::Check(check), Type::Void, &[operand]);
        Ok(())
    }
}
