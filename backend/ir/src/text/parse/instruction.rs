//! Reads a function's body. A value that is used before its definition gets a placeholder, replaced later.

use super::metadata::Node;
use super::*;
use std::sync::Arc;

struct Body<'p, 't, 'f> {
    parser: &'p mut Parser<'t>,
    builder: Builder<'f>,
    values: FxHashMap<&'t str, Value>,
    placeholders: FxHashMap<&'t str, Value>,
    blocks: FxHashMap<&'t str, Block>,
    /// Each phi with its incoming values, kept until all predecessors are known.
    phis: Vec<(Value, FxHashMap<Block, Value>)>,
    /// The parts of the pair that the next `ret` returns.
    pair: Vec<Value>,
    locations: FxHashMap<u32, LocationId>,
}

impl<'t> Parser<'t> {
    pub(super) fn body(&mut self, function: &mut Function, parameters: impl Iterator<Item = &'t str>) -> Parsed<()> {
        self.cursor.expect("{")?;
        let entry = function.entry();
        let mut body = Body {
            parser: self,
            builder: Builder::new(function, entry),
            values: parameters.zip((0..).map(Value)).collect(),
            placeholders: FxHashMap::default(),
            blocks: FxHashMap::default(),
            phis: Vec::new(),
            pair: Vec::new(),
            locations: FxHashMap::default(),
        };
        if let Some(name) = body.block_name() {
            body.blocks.insert(name, entry);
        }
        while !body.parser.cursor.eat("}") {
            match body.block_name() {
                Some(name) => {
                    let block = body.block(name);
                    body.builder.start_block(block);
                }
                None => body.statement()?,
            }
        }
        body.finish()
    }
}

impl<'t> Reader<'t> for Body<'_, 't, '_> {
    fn cursor(&mut self) -> &mut Cursor<'t> {
        &mut self.parser.cursor
    }
}

impl<'t> Body<'_, 't, '_> {
    fn expect(&mut self, texts: &str) -> Parsed<()> {
        self.parser.cursor.expect(texts)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.parser.cursor.eat(text)
    }

    fn finish(mut self) -> Parsed<()> {
        if let Some(name) = self.placeholders.keys().min() {
            return self
                .parser
                .cursor
                .error(format!("the function before this does not define %{}", name.escape_debug()));
        }
        if self.builder.layout.len() != self.builder.blocks.len() {
            return self.parser.cursor.error("the function before this lacks a block that it names, or has one twice");
        }
        for (phi, incoming) in std::mem::take(&mut self.phis) {
            let predecessors = self.builder[self.builder[phi].block].predecessors.iter();
            self.builder[phi].operands = predecessors.filter_map(|block| incoming.get(block).copied()).collect();
        }
        self.builder.commit();
        self.parser.block_names.insert(self.builder.symbol, self.blocks);
        Ok(())
    }

    fn block_name(&mut self) -> Option<&'t str> {
        let cursor = &mut self.parser.cursor;
        let is_label = matches!(cursor.token, Token::Word(_)) && cursor.peek() == Token::Punctuation(b':');
        cursor.try_word(|name| is_label.then_some(name)).inspect(|_| _ = cursor.advance())
    }

    fn block(&mut self, name: &'t str) -> Block {
        *self.blocks.entry(name).or_insert_with(|| self.builder.create_block())
    }

    fn label(&mut self) -> Parsed<Block> {
        self.expect("label")?;
        self.parser.cursor.named(b'%').map(|name| self.block(name))
    }

    fn value(&mut self, ty: Type) -> Parsed<Value> {
        if ty == Type::Void {
            return self.parser.cursor.error("a value cannot be void");
        }
        let value = match self.parser.cursor.token {
            Token::Named(b'%', name) => {
                self.parser.cursor.advance();
                let placeholder = || self.builder.values.push(Instruction::new(Op::Removed, ty, &[]));
                self.values
                    .get(name)
                    .copied()
                    .unwrap_or_else(|| *self.placeholders.entry(name).or_insert_with(placeholder))
            }
            Token::Named(b'@', _) | Token::Word("blockaddress") => match self.parser.address()? {
                Address::Symbol(symbol) => self.builder.symbol_address(symbol),
                Address::Label(function, label) if function == self.builder.symbol => self.builder.label_address(label),
                Address::Label(..) => {
                    return self.parser.cursor.error("the address of another function's block is not supported");
                }
            },
            Token::Word("undef" | "poison") => {
                self.parser.cursor.advance();
                self.builder.undefined(ty)
            }
            _ => self.parser.constant(ty).map(|bits| self.builder.constant(ty, bits))?,
        };
        if self.builder[value].ty == ty {
            Ok(value)
        } else {
            self.parser.cursor.error("the value before this has another type")
        }
    }

    fn typed(&mut self) -> Parsed<Value> {
        self.parser.ty().and_then(|ty| self.value(ty))
    }

    /// So many typed values, with commas between them.
    fn operands<const COUNT: usize>(&mut self) -> Parsed<[Value; COUNT]> {
        let mut operands = [Value::NONE; COUNT];
        for (index, operand) in operands.iter_mut().enumerate() {
            if index > 0 {
                self.expect(",")?;
            }
            *operand = self.typed()?;
        }
        Ok(operands)
    }

    /// Two values that share a type.
    fn two_of_a_type(&mut self) -> Parsed<(Value, Value)> {
        let left = self.typed()?;
        self.expect(",")?;
        Ok((left, self.value(self.builder[left].ty)?))
    }

    fn earlier_value(&mut self) -> Parsed<Value> {
        let name = self.parser.cursor.named(b'%')?;
        self.values.get(name).copied().map_or_else(|| self.parser.cursor.expected("a value defined just above"), Ok)
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        self.parser.cursor.word("an ordering", Ordering::from_keyword)
    }

    fn statement(&mut self) -> Parsed<()> {
        if self.builder.is_terminated(self.builder.block) {
            return self.parser.cursor.expected("a label");
        }
        if let Token::Named(b'#', kind) = self.parser.cursor.token {
            return self.debug_record(kind);
        }
        let name = self.parser.cursor.named_if(b'%');
        if name.is_some() {
            self.expect("=")?;
        }
        let value = self.operation()?;
        while self.eat(",") {
            self.attachment(value)?;
        }
        let Some(name) = name else { return Ok(()) };
        if self.values.insert(name, value).is_some() {
            return self.parser.cursor.error(format!("%{} is defined twice", name.escape_debug()));
        }
        match self.placeholders.remove(name) {
            Some(placeholder) if placeholder == value || self.builder[placeholder].ty != self.builder[value].ty => {
                return self.parser.cursor.error(format!("%{} was used with another type", name.escape_debug()));
            }
            Some(placeholder) => self.builder.replace(placeholder, value),
            None => {}
        }
        Ok(())
    }

    fn debug_record(&mut self, kind: &str) -> Parsed<()> {
        self.parser.cursor.advance();
        self.expect("(")?;
        let value = self.typed()?;
        self.expect(",")?;
        let nodes = self.parser.list(")", |parser| parser.node(0))?;
        let [variable, _, location] = &nodes[..] else {
            return self.parser.cursor.expected("a variable and a location");
        };
        let variable = self.parser.metadata.variable(variable);
        if variable.is_none() {
            return self.parser.cursor.expected("a variable");
        }
        let op = if kind == "dbg_declare" { Op::DebugAddress(variable) } else { Op::DebugValue(variable) };
        let record = self.builder.emit(op, Type::Void, &[value]);
        self.builder[record].location = self.location(location, 0)?;
        Ok(())
    }

    fn location(&mut self, node: &Node<'t>, depth: u32) -> Parsed<LocationId> {
        let &Node::Reference(number) = node else { return Ok(LocationId::NONE) };
        if let Some(&known) = self.locations.get(&number) {
            return Ok(known);
        }
        let metadata = &self.parser.metadata;
        let (line, column) = (metadata.number(node, "line") as u32, metadata.number(node, "column") as u32);
        let (scope, caller) =
            (metadata.scope(metadata.field(node, "scope")), metadata.field(node, "inlinedAt").clone());
        if scope.is_none() || depth > 4096 {
            return self.parser.cursor.expected("a location with a scope");
        }
        let inlined_at = self.location(&caller, depth + 1)?;
        let location = self.builder.locations.push(Location { line, column, scope, inlined_at });
        self.locations.insert(number, location);
        Ok(location)
    }

    fn attachment(&mut self, value: Value) -> Parsed<()> {
        let (kind, node) = (self.parser.cursor.named(b'!')?, self.parser.node(0)?);
        if kind == "dbg" {
            self.builder[value].location = self.location(&node, 0)?;
            return Ok(());
        }
        let instruction = &mut self.builder.function.values[value];
        match (kind, &mut instruction.op, self.parser.metadata.items(&node)) {
            ("tbaa", Op::Load(access) | Op::Store(access), [base, scalar, ..]) => {
                access.tag = self.parser.metadata.alias_tag(base, scalar)
            }
            ("prof", Op::Branch, [_, Node::Number(taken), Node::Number(other)]) => {
                instruction.flags |= if taken > other { Flags::LIKELY } else { Flags::UNLIKELY };
            }
            ("sancc.origin", Op::Slot(slot), [Node::Text(name), Node::Number(line)]) => {
                self.builder.function.slots[*slot].origin = Some((unescaped_string(name).into(), *line as u32));
            }
            _ => match FLAG_ATTACHMENTS.iter().find(|entry| entry.1 == kind) {
                Some((flag, _)) => instruction.flags |= *flag,
                None => return self.parser.cursor.expected("a known attachment before this"),
            },
        }
        Ok(())
    }

    fn operation(&mut self) -> Parsed<Value> {
        let mut flags = if self.eat("tail") { Flags::TAIL } else { Flags::empty() };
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
                let mask = self
                    .builder
                    .constant(Type::I128, lanes.iter().rev().fold(0, |mask, &lane| mask << 8 | u128::from(lane)));
                self.builder.emit(Op::Shuffle, self.builder[left].ty, &[left, right, mask])
            }
            "extractvalue" => {
                self.parser.result_types()?;
                let whole = self.earlier_value()?;
                self.expect(",")?;
                let index = self.parser.cursor.number()?;
                // Anything but a tuple stands for the one part of it that the IR has.
                if index < self.builder.tuple_types(whole).len() { self.builder.extract(whole, index) } else { whole }
            }
            "insertvalue" => {
                self.parser.result_types()?;
                self.parser.cursor.advance();
                self.expect(",")?;
                let part = self.typed()?;
                self.expect(if self.pair.is_empty() { ", 0" } else { ", 1" })?;
                self.pair.push(part);
                part
            }
            // A vector comparison has its wide result already.
            "sext" if self.eat("<") => {
                self.parser.cursor.number::<u8>()?;
                self.expect("x i1 >")?;
                let comparison = self.earlier_value()?;
                self.expect("to")?;
                self.parser.ty().map(|_| comparison)?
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
                    self.list(")", |body| body.expect("(").and_then(|()| body.parser.cursor.string()))?;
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
                    [] => Vec::new(),
                    [ty] => vec![self.value(ty)?],
                    _ => self.earlier_value().map(|_| std::mem::take(&mut self.pair))?,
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

    fn arguments(&mut self) -> Parsed<(Vec<Parameter>, Vec<Value>)> {
        self.expect("(")?;
        let arguments = self.list(")", |body| {
            let ty = body.parser.ty()?;
            Ok((body.parser.parameter_attributes(ty)?, body.value(ty)?))
        })?;
        Ok(arguments.into_iter().unzip())
    }

    fn call(&mut self, has_labels: bool) -> Parsed<Value> {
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
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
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
