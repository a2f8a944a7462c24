//! Reads a function's body: its blocks, and the statements in them.

use super::signature::Prototype;
use super::values::{Meaning, Name, Parts};
use super::*;
use smallvec::SmallVec;

pub(super) struct Body<'p, 't, 'f> {
    pub parser: &'p mut Parser<'t>,
    pub builder: Builder<'f>,
    /// The width of the function's vector registers.
    pub vector_bits: u32,
    pub result_passing: Passing,
    pub meanings: FxHashMap<Name<'t>, Meaning>,
    pub placeholders: FxHashMap<Name<'t>, Parts>,
    pub next_number: u32,
    /// The instructions of constant expressions, which are in no block yet.
    pub hoisted: Vec<Value>,
    blocks: FxHashMap<Name<'t>, Block>,
    /// Each phi with its incoming values and its offset in the text, kept until all predecessors are known.
    pub phis: Vec<(Value, FxHashMap<Block, Value>, usize)>,
    /// Where the instruction being read starts in the text.
    pub statement_offset: usize,
    pub locations: FxHashMap<u32, LocationId>,
    pub has_cleanups: bool,
    /// The name under which the block goes on after the `invoke` that was just read.
    pub continuation: Option<&'t str>,
}

impl<'t> Parser<'t> {
    pub(super) fn body(
        &mut self,
        function: &mut Function,
        prototype: &Prototype,
        names: Vec<Option<&'t str>>,
        has_cleanups: bool,
    ) -> Parsed<()> {
        let (entry, statement_offset) = (function.entry(), self.cursor.offset());
        self.cursor.expect("{")?;
        let mut body = Body {
            vector_bits: self.module.symbols.attributes(function.symbol).features.vector_bits(),
            result_passing: prototype.result.attributes.passing,
            statement_offset,
            parser: self,
            builder: Builder::new(function, entry),
            meanings: FxHashMap::default(),
            placeholders: FxHashMap::default(),
            next_number: 0,
            hoisted: Vec::new(),
            blocks: FxHashMap::default(),
            phis: Vec::new(),
            locations: FxHashMap::default(),
            has_cleanups,
            continuation: None,
        };
        let mut arrived = (0..).map(Value);
        for (name, parameter) in names.into_iter().zip(&prototype.parameters) {
            let parts = body.receive(&parameter.form, &mut arrived)?;
            body.define(name, Meaning::Parts(parts))?;
        }
        let name = body.block_name();
        let name = body.give_name(name);
        body.blocks.insert(name, entry);
        if has_cleanups && !body.parser.cursor.eat_verbatim(unwinding::EMPTY_LIST) {
            return body.parser.cursor.error("unwinding is supported only as sancc prints it");
        }
        while !body.parser.cursor.eat("}") {
            if has_cleanups && body.parser.cursor.eat_verbatim(unwinding::LANDING_PAD) {
                continue;
            }
            let (name, continuation) = (body.block_name(), body.continuation.take());
            match name {
                _ if continuation.is_some() && name == continuation => {}
                _ if continuation.is_some() => return body.parser.cursor.expected("the block that 'invoke' goes to"),
                None if !body.builder.is_terminated(body.builder.block) => body.statement()?,
                _ => {
                    let name = body.give_name(name);
                    let block = body.block(name);
                    if !body.builder[block].instructions.is_empty() {
                        return body.parser.cursor.error_before(format!("{name} is defined twice"));
                    }
                    body.builder.start_block(block);
                }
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

    /// Whether a comma is next that no attachment follows.
    pub(super) fn has_further_operand(&self) -> bool {
        let cursor = &self.parser.cursor;
        cursor.token == Token::Punctuation(b',') && !matches!(cursor.peek(), Token::Named(b'!', _))
    }

    /// An error at the start of the instruction, since the cursor may be on the next line by now.
    pub(super) fn refuse<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Cursor::at(self.parser.source, self.statement_offset).error(message)
    }

    pub(super) fn refuse_operands<T>(&self, keyword: &str) -> Parsed<T> {
        self.refuse(format!("invalid IR: wrong operands or type for '{keyword}'"))
    }

    /// Where the next instruction will go.
    pub(super) fn position(&self) -> (Block, usize) {
        (self.builder.block, self.builder[self.builder.block].instructions.len())
    }

    pub(super) fn made_since(&self, (block, start): (Block, usize)) -> SmallVec<[Value; 4]> {
        self.builder[block].instructions[start..].into()
    }

    fn finish(mut self) -> Parsed<()> {
        if let Some(name) = self.placeholders.keys().min() {
            return self.parser.cursor.error_before(format!("the function does not define {name}"));
        }
        if self.builder.layout.len() != self.builder.blocks.len() {
            return self.parser.cursor.error_before("the function lacks a block that it names, or has one twice");
        }
        for (phi, incoming, offset) in std::mem::take(&mut self.phis) {
            let predecessors = &self.builder[self.builder[phi].block].predecessors;
            let operands: Operands = predecessors.iter().filter_map(|block| incoming.get(block).copied()).collect();
            if operands.len() != predecessors.len() || operands.len() != incoming.len() {
                return Cursor::at(self.parser.source, offset).error("a phi must name just its block's predecessors");
            }
            self.builder[phi].operands = operands;
        }
        let entry = self.builder.entry();
        self.hoisted.iter().for_each(|&value| self.builder[value].block = entry);
        self.builder[entry].instructions.splice(..0, self.hoisted);
        self.builder.commit();
        self.parser.block_names.insert(self.builder.symbol, self.blocks);
        Ok(())
    }

    fn block_name(&mut self) -> Option<&'t str> {
        let cursor = &mut self.parser.cursor;
        let (Token::Word(name) | Token::Text(name)) = cursor.token else { return None };
        (cursor.peek() == Token::Punctuation(b':'))
            .then_some(name)
            .inspect(|_| _ = [cursor.advance(), cursor.advance()])
    }

    pub(super) fn block(&mut self, name: Name<'t>) -> Block {
        let name = match name {
            Name::Text(text) if self.has_cleanups => Name::Text(text.split_once('.').map_or(text, |(whole, _)| whole)),
            _ => name,
        };
        *self.blocks.entry(name).or_insert_with(|| self.builder.create_block())
    }

    pub(super) fn label(&mut self) -> Parsed<Block> {
        self.expect("label")?;
        self.parser.cursor.named(b'%').map(|name| self.block(name.into()))
    }

    fn statement(&mut self) -> Parsed<()> {
        self.statement_offset = self.parser.cursor.offset();
        if let Some(kind) = self.parser.cursor.named_if(b'#') {
            return self.debug_record(kind);
        }
        let (name, position) = (self.parser.cursor.named_if(b'%'), self.position());
        if name.is_some() {
            self.expect("=")?;
        }
        let (is_allocation, meaning) = (self.parser.cursor.token == Token::Word("alloca"), self.operation()?);
        let mut made = self.made_since(position);
        let is_wrong = |own: &&Instruction| own.op != Op::Phi && !crate::typing::is_well_typed(&self.builder, own);
        if let Some(wrong) = made.iter().map(|&value| &self.builder[value]).find(is_wrong) {
            return self.refuse_operands(wrong.op.keyword());
        }
        if let (true, Meaning::Parts(room)) = (is_allocation, &meaning) {
            made.push(room[0]);
        }
        self.attachments(&made)?;
        if name.is_none() && self.types_of(&meaning).is_empty() { Ok(()) } else { self.define(name, meaning) }
    }
}
