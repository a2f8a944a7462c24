//! Reads what the text spells as a call: calls, checks, intrinsics and inline assembly.

use super::body::Body;
use super::*;
use sancc_options::operations::{Effect, TargetOp};
use std::sync::Arc;

impl Body<'_, '_, '_> {
    fn arguments(&mut self) -> Parsed<(Vec<Parameter>, Vec<Value>)> {
        self.expect("(")?;
        let arguments = self.list(")", |body| {
            let ty = body.parser.ty()?;
            Ok((body.parser.parameter_attributes(ty)?, body.value(ty)?))
        })?;
        Ok(arguments.into_iter().unzip())
    }

    pub(super) fn call(&mut self, has_labels: bool) -> Parsed<Value> {
        let mut signature = self.parser.results()?;
        if self.eat("asm") {
            return self.assembly(&signature, has_labels);
        }
        if self.eat("(") {
            let named =
                self.list(")", |body| if body.eat("...") { Ok(false) } else { body.parser.ty().map(|_| true) })?;
            signature.variadic_from = named.iter().position(|is_named| !is_named).map(|count| count as u32);
        }
        let reserved = if let Token::Named(b'@', name) = self.parser.cursor.token {
            Some(name).filter(|name| is_reserved(name))
        } else {
            None
        };
        let callee = if reserved.is_some() {
            self.parser.cursor.named(b'@').map(|_| Value::NONE)?
        } else {
            self.value(Type::Pointer)?
        };
        if let Some(name) = reserved.and_then(|name| name.strip_prefix(STRICT_PREFIX)) {
            return self.strict(name, signature.result_type());
        }
        let (parameters, arguments) = self.arguments()?;
        if self.parser.cursor.token == Token::Text("sancc-check") {
            return self.check(&arguments);
        }
        if let Some(name) = reserved {
            return self.intrinsic(name, signature.result_type(), arguments);
        }
        let call = self.builder.call(&Arc::new(Signature { parameters, ..signature }), callee, &arguments);
        Ok(if self.eat("nobuiltin") { self.builder.flagged(call, Flags::NO_BUILTIN) } else { call })
    }

    /// `name` is what follows `STRICT_PREFIX`. Whatever the call says of the environment, the strictest reading is right.
    fn strict(&mut self, name: &str, ty: Type) -> Parsed<Value> {
        let (mut operands, mut predicate) = (Vec::new(), None);
        self.expect("(")?;
        self.list(")", |body| {
            if body.eat("metadata") {
                body.expect("!")?;
                predicate = predicate.or(FloatPredicate::from_keyword(body.parser.cursor.quoted()?));
            } else {
                operands.push(body.typed()?);
            }
            Ok(())
        })?;
        let word = name.split('.').next().unwrap_or(name);
        let op = match (word, predicate) {
            ("fcmp" | "fcmps", Some(predicate)) => Some(StrictOp::Compare { predicate, signals: word == "fcmps" }),
            ("sqrt", _) => Some(StrictOp::SquareRoot),
            _ => BinaryOp::from_keyword(word).map(StrictOp::Binary).or(CastOp::from_keyword(word).map(StrictOp::Cast)),
        };
        let Some(op) = op else {
            return self.parser.cursor.error(format!("@{STRICT_PREFIX}{} is not supported", name.escape_debug()));
        };
        Ok(self.builder.emit(Op::Strict(op), ty, &operands))
    }

    fn check(&mut self, arguments: &[Value]) -> Parsed<Value> {
        self.parser.cursor.advance();
        self.expect("=")?;
        let tag = self.parser.cursor.string()?;
        let words: Vec<&str> = tag.split(' ').collect();
        let read = || {
            let [kind, verb, size, alignment, rest @ ..] = &words[..] else { return None };
            let alignment_log2 = alignment.parse::<u32>().ok()?.checked_ilog2()? as u8;
            let (is_write, recovers) = (*verb == "store", rest == ["recover"]);
            let check = Check {
                kind: CheckKind::from_keyword(kind)?,
                is_write,
                recovers,
                alignment_log2,
                size: size.parse().ok()?,
            };
            Some((check, *arguments.first()?))
        };
        let Some((check, operand)) = read() else {
            return self.parser.cursor.expected("a check's description before this");
        };
        Ok(self.builder.emit(Op::Check(check), Type::Void, &[operand]))
    }

    fn intrinsic(&mut self, name: &str, ty: Type, mut arguments: Vec<Value>) -> Parsed<Value> {
        use Intrinsic::*;
        let is_named = |intrinsic: &&Intrinsic| {
            let rest = name.strip_prefix("llvm.").and_then(|rest| rest.strip_prefix(intrinsic.keyword()));
            // Only types may follow: `llvm.memcpy.element.unordered.atomic` is something else.
            let is_type = |part: &str| part.ends_with(|last: char| last.is_ascii_digit());
            rest.is_some_and(|rest| {
                rest.is_empty() || rest.strip_prefix('.').is_some_and(|types| types.split('.').all(is_type))
            })
        };
        let Some(&intrinsic) = Intrinsic::ALL.iter().find(is_named) else {
            return self.parser.cursor.error(format!("@{} is not supported", name.escape_debug()));
        };
        let mut flags = Flags::empty();
        match (intrinsic, &arguments[..]) {
            (RotateLeft | RotateRight, [high, low, _]) if high == low => _ = arguments.remove(0),
            (LifetimeStart | LifetimeEnd, [_, _]) => _ = arguments.remove(0),
            (ObjectSize, [_, _, _, _]) => _ = arguments.remove(2),
            (CountLeadingZeros | CountTrailingZeros, &[_, zero_is_poison])
                if self.builder.constant_bits(zero_is_poison) == Some(1) =>
            {
                _ = arguments.pop()
            }
            (Prefetch, [_, _, _, _]) => _ = arguments.pop(),
            (MemoryCopy | MemoryMove | MemorySet, &[_, _, _, is_volatile]) => {
                flags.set(Flags::VOLATILE, self.builder.constant_bits(is_volatile) == Some(1));
                arguments.pop();
            }
            _ => {}
        }
        let value =
            self.builder.intrinsic(intrinsic, if intrinsic.is_overflow_test() { Type::I1 } else { ty }, &arguments);
        Ok(self.builder.flagged(value, flags))
    }

    fn assembly(&mut self, signature: &Signature, has_labels: bool) -> Parsed<Value> {
        let mut assembly = InlineAssembly { is_volatile: self.eat("sideeffect"), ..InlineAssembly::default() };
        let is_intel = self.eat("inteldialect");
        assembly.template = self.parser.cursor.string()?;
        self.expect(",")?;
        let mut types = signature.results.iter().map(|result| result.ty);
        for constraint in self.parser.cursor.string()?.split(',').filter(|each| !each.is_empty() && *each != "!i") {
            if let Some(output) = constraint.strip_prefix('=') {
                let Some(ty) = types.next() else { return self.parser.cursor.error("an output has no type") };
                let constraint = output.trim_start_matches('&').to_owned();
                assembly.outputs.push(AssemblyOutput { constraint, ty, early_clobber: output.starts_with('&') });
            } else if let Some(clobber) = constraint.strip_prefix('~') {
                assembly.clobbers.push(clobber.trim_matches(['{', '}']).to_owned());
            } else {
                assembly.inputs.push(constraint.to_owned());
            }
        }
        let (ty, (_, arguments)) = (assembly.result_type(), self.arguments()?);
        if self.parser.cursor.token == Token::Text(crate::text::OPERATION_ATTRIBUTE) && !has_labels {
            self.parser.cursor.advance();
            self.expect("=")?;
            let name = self.parser.cursor.string()?;
            let Some(op) = TargetOp::named(&name) else {
                return self.refuse(format!("the target operation '{}' is unknown", name.escape_debug()));
            };
            let value = self.builder.emit(Op::Target(op), ty, &arguments);
            self.builder[value].flags.set(Flags::VOLATILE, assembly.is_volatile && op.row().effect == Effect::Rounds);
            return Ok(value);
        }
        if is_intel {
            return self.refuse("assembly in Intel's syntax is not supported");
        }
        let id = self.builder.assemblies.push(assembly);
        if !has_labels {
            return Ok(self.builder.emit(Op::Assembly(id), ty, &arguments));
        }
        self.expect("to")?;
        let mut targets = vec![self.label()?];
        self.expect("[")?;
        targets.extend(self.list("]", Self::label)?);
        Ok(self.builder.terminate(Op::AssemblyGoto(id), &arguments, &targets))
    }
}
