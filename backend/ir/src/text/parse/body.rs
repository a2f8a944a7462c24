//! Reads a function's body. A value that is used before its definition gets a placeholder, replaced later.

use super::aggregate::Aggregate;
use super::metadata::Node;
use super::*;

pub(super) struct Body<'p, 't, 'f> {
    pub parser: &'p mut Parser<'t>,
    pub builder: Builder<'f>,
    values: FxHashMap<&'t str, Value>,
    pub aggregates: FxHashMap<&'t str, Aggregate>,
    placeholders: FxHashMap<&'t str, Value>,
    blocks: FxHashMap<&'t str, Block>,
    /// Each phi with its incoming values, kept until all predecessors are known.
    pub phis: Vec<(Value, FxHashMap<Block, Value>)>,
    /// Where the instruction being read starts in the text, and where each phi does.
    statement_offset: usize,
    phi_offsets: Vec<usize>,
    locations: FxHashMap<u32, LocationId>,
    pub has_cleanups: bool,
    /// The name under which the block goes on after the `invoke` that was just read.
    pub continuation: Option<&'t str>,
}

impl<'t> Parser<'t> {
    pub(super) fn body(
        &mut self,
        function: &mut Function,
        parameters: impl Iterator<Item = &'t str>,
        has_cleanups: bool,
    ) -> Parsed<()> {
        self.cursor.expect("{")?;
        let entry = function.entry();
        let mut body = Body {
            statement_offset: self.cursor.offset(),
            parser: self,
            builder: Builder::new(function, entry),
            values: FxHashMap::default(),
            aggregates: FxHashMap::default(),
            phi_offsets: Vec::new(),
            placeholders: FxHashMap::default(),
            blocks: FxHashMap::default(),
            phis: Vec::new(),
            locations: FxHashMap::default(),
            has_cleanups,
            continuation: None,
        };
        for (name, parameter) in parameters.zip((0..).map(Value)) {
            body.define(name, parameter)?;
        }
        if let Some(name) = body.block_name() {
            body.blocks.insert(name, entry);
        }
        if has_cleanups && !body.parser.cursor.eat_verbatim(unwinding::EMPTY_LIST) {
            return body.parser.cursor.expected("a list of cleanups");
        }
        while !body.parser.cursor.eat("}") {
            if has_cleanups && body.parser.cursor.eat_verbatim(unwinding::LANDING_PAD) {
                continue;
            }
            let (name, continuation) = (body.block_name(), body.continuation.take());
            match name {
                _ if continuation.is_some() && name == continuation => {}
                _ if continuation.is_some() => return body.parser.cursor.expected("the block that 'invoke' goes to"),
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
    pub(super) fn expect(&mut self, texts: &str) -> Parsed<()> {
        self.parser.cursor.expect(texts)
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.parser.cursor.eat(text)
    }

    /// An error at the start of the instruction, since the cursor may be on the next line by now.
    pub(super) fn refuse<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Cursor::at(self.parser.source, self.statement_offset).error(message)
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
        for ((phi, incoming), &offset) in std::mem::take(&mut self.phis).into_iter().zip(&self.phi_offsets) {
            let predecessors = &self.builder[self.builder[phi].block].predecessors;
            let operands: Operands = predecessors.iter().filter_map(|block| incoming.get(block).copied()).collect();
            if operands.len() != predecessors.len() || operands.len() != incoming.len() {
                return Cursor::at(self.parser.source, offset).error("a phi must name just its block's predecessors");
            }
            self.builder[phi].operands = operands;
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

    pub(super) fn block(&mut self, name: &'t str) -> Block {
        let name = name.split_once('.').filter(|_| self.has_cleanups).map_or(name, |(whole, _)| whole);
        *self.blocks.entry(name).or_insert_with(|| self.builder.create_block())
    }

    pub(super) fn label(&mut self) -> Parsed<Block> {
        self.expect("label")?;
        self.parser.cursor.named(b'%').map(|name| self.block(name))
    }

    pub(super) fn value(&mut self, ty: Type) -> Parsed<Value> {
        if ty == Type::Void {
            return self.parser.cursor.error("a value cannot be void");
        }
        let value = match self.parser.cursor.token {
            Token::Named(b'%', name) if self.aggregates.contains_key(name) => {
                return self.parser.cursor.error("a struct is not supported here");
            }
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
            Token::Punctuation(b'<') if ty.is_vector() => {
                self.parser.cursor.advance();
                let lanes = self.list(">", |body| {
                    body.expect(ty.lane().keyword())?;
                    body.parser.constant(ty.lane())
                })?;
                if lanes.len() != ty.lane_count() as usize {
                    return self.refuse("a vector has another number of lanes than its type");
                }
                self.builder.constant_of_lanes(ty, lanes)
            }
            token if ty.is_vector() && token != Token::Word("zeroinitializer") => {
                return self.parser.cursor.expected("a vector");
            }
            _ => self.parser.constant(ty).map(|bits| self.builder.constant(ty, bits))?,
        };
        if self.builder[value].ty == ty {
            Ok(value)
        } else {
            self.refuse("a value has another type than it is given here")
        }
    }

    pub(super) fn typed(&mut self) -> Parsed<Value> {
        self.parser.ty().and_then(|ty| self.value(ty))
    }

    /// So many typed values, with commas between them.
    pub(super) fn operands<const COUNT: usize>(&mut self) -> Parsed<[Value; COUNT]> {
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
    pub(super) fn two_of_a_type(&mut self) -> Parsed<(Value, Value)> {
        let left = self.typed()?;
        self.expect(",")?;
        Ok((left, self.value(self.builder[left].ty)?))
    }

    pub(super) fn earlier_value(&mut self) -> Parsed<Value> {
        let name = self.parser.cursor.named(b'%')?;
        self.values.get(name).copied().map_or_else(|| self.parser.cursor.expected("a value defined just above"), Ok)
    }

    fn statement(&mut self) -> Parsed<()> {
        self.statement_offset = self.parser.cursor.offset();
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
        if self.eat("insertvalue") {
            let aggregate = self.insertion()?;
            self.skip_attachments()?;
            return name.map_or(Ok(()), |name| self.define_aggregate(name, aggregate));
        }
        let first_new = self.builder.values.len();
        if let Some(value) = self.use_of_aggregate()? {
            if value.index() >= first_new && !self.builder[value].op.is_floating() {
                self.attachments(value)?;
            }
            self.skip_attachments()?;
            return name.map_or(Ok(()), |name| self.define(name, value));
        }
        let value = self.operation()?;
        match self.builder[value].op {
            Op::Phi => self.phi_offsets.push(self.statement_offset),
            // Elsewhere each run of it would give new memory.
            Op::Slot(_) if self.builder.block != self.builder.entry() => {
                return self.refuse("an alloca of fixed size must be in the entry block");
            }
            op if !op.is_floating() && !crate::typing::is_well_typed(&self.builder, &self.builder[value]) => {
                return self.refuse(format!("invalid IR: wrong operands or type for '{}'", op.keyword()));
            }
            _ => {}
        }
        self.attachments(value)?;
        match (name, Aggregate::of(value, &self.builder[value])) {
            (Some(name), Some(aggregate)) => self.define_aggregate(name, aggregate),
            (Some(name), None) => self.define(name, value),
            (None, _) => Ok(()),
        }
    }

    fn attachments(&mut self, value: Value) -> Parsed<()> {
        while self.eat(",") {
            self.attachment(value)?;
        }
        Ok(())
    }

    /// What makes no instruction has no use for a location.
    fn skip_attachments(&mut self) -> Parsed<()> {
        while self.eat(",") {
            self.parser.cursor.named(b'!')?;
            self.parser.node(0)?;
        }
        Ok(())
    }

    fn require_new(&self, name: &str) -> Parsed<()> {
        if self.values.contains_key(name) || self.aggregates.contains_key(name) {
            return self.refuse(format!("%{} is defined twice", name.escape_debug()));
        }
        Ok(())
    }

    fn define_aggregate(&mut self, name: &'t str, aggregate: Aggregate) -> Parsed<()> {
        self.require_new(name)?;
        if self.placeholders.contains_key(name) {
            return self.refuse(format!("%{} was used with another type", name.escape_debug()));
        }
        self.aggregates.insert(name, aggregate);
        Ok(())
    }

    fn define(&mut self, name: &'t str, value: Value) -> Parsed<()> {
        self.require_new(name)?;
        self.values.insert(name, value);
        match self.placeholders.remove(name) {
            Some(placeholder)
                if placeholder == self.builder.resolve(value)
                    || self.builder[placeholder].ty != self.builder[value].ty =>
            {
                return self.refuse(format!("%{} was used with another type", name.escape_debug()));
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
            ("prof", Op::Branch(weights), [_, Node::Number(if_true), Node::Number(if_false)]) => {
                *weights = Weights { if_true: *if_true as u32, if_false: *if_false as u32 };
            }
            ("prof", Op::Switch(cases), [_, weights @ ..]) => {
                let number = |node: &Node| if let Node::Number(weight) = node { Some(*weight as u32) } else { None };
                self.builder.function.cases[*cases].weights = weights.iter().filter_map(number).collect();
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
}
