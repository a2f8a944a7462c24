//! Reads variables, aliases and function headers.

use super::metadata::Node;
use super::*;
use sancc_options::Visibility;
use std::sync::Arc;

impl Parser<'_> {
    /// Reads linkage and visibility into a symbol that has no name or kind yet. Also says whether it is a declaration.
    fn qualifiers(&mut self) -> (Symbol, bool) {
        let is_declaration = matches!(self.cursor.token, Token::Word("external" | "extern_weak"));
        let linkage = self.cursor.try_word(|word| Linkage::from_keyword(word.strip_prefix("extern_").unwrap_or(word)));
        let mut symbol = Symbol::new_variable("", linkage.unwrap_or(Linkage::External), 1, Variable::default());
        symbol.is_dso_local |= self.cursor.eat("dso_local");
        if self.cursor.eat("hidden") {
            symbol.visibility = Visibility::Hidden;
        } else if self.cursor.eat("protected") {
            symbol.visibility = Visibility::Protected;
        }
        (symbol, is_declaration)
    }

    /// Reads a section, comdat or alignment, if one is next.
    fn placement(&mut self, symbol: &mut Symbol) -> Parsed<bool> {
        if self.cursor.eat("section") {
            symbol.section = Some(self.cursor.string()?);
        } else if self.cursor.eat("align") {
            symbol.alignment = self.cursor.alignment()?;
        } else if self.cursor.eat("comdat") {
            self.cursor.expect("(")?;
            let name = self.cursor.named(b'$')?;
            symbol.comdat =
                Some(Comdat { key: self.symbol_named(name)?, deduplicate: self.comdats.get(name) == Some(&true) });
            self.cursor.expect(")")?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn fill_in(&mut self, id: SymbolId, symbol: Symbol) {
        let reserved = &mut self.module.symbols[id];
        let name = std::mem::take(&mut reserved.name);
        *reserved = Symbol { name, is_used: reserved.is_used, is_retained: reserved.is_retained, ..symbol };
    }

    pub(super) fn global(&mut self) -> Parsed<()> {
        let id = self.symbol()?;
        self.cursor.expect("=")?;
        let (mut symbol, is_declaration) = self.qualifiers();
        let mut variable = Variable::default();
        if self.cursor.eat("thread_local") {
            variable.thread_local = Some(TlsModel::GeneralDynamic);
            if self.cursor.eat("(") {
                variable.thread_local = Some(self.cursor.word("a TLS model", TlsModel::from_keyword)?);
                self.cursor.expect(")")?;
            }
        }
        variable.is_mergeable = self.cursor.eat("unnamed_addr");
        if let Token::Word(kind @ ("alias" | "ifunc")) = self.cursor.token {
            // An offset is read as a number of bytes.
            while !matches!(self.cursor.token, Token::Named(b'@', _) | Token::End) {
                if self.cursor.advance() == Token::Word("getelementptr") {
                    self.cursor.eat("inbounds");
                    self.cursor.expect("( i8 , ptr")?;
                }
            }
            let target = self.symbol()?;
            symbol.kind = match kind {
                "ifunc" => SymbolKind::Indirect(target),
                _ if self.cursor.peek() == Token::Word("i64") => SymbolKind::OffsetAlias(target, self.addend()?),
                _ => SymbolKind::Alias(target),
            };
            self.fill_in(id, symbol);
            return Ok(());
        }
        variable.is_constant = self.cursor.eat("constant");
        if !variable.is_constant {
            self.cursor.expect("global")?;
        }
        variable.declared_size = self.size_of_type()?;
        // Without an `align` of its own it has its type's, which is no more than this.
        symbol.alignment = 1 << variable.declared_size.trailing_zeros().min(if is_declaration { 0 } else { 4 });
        if !is_declaration {
            variable.data = Some(self.data(variable.declared_size)?);
        }
        while self.cursor.eat(",") {
            if self.cursor.eat("no_sanitize_address") {
                variable.no_sanitize = true;
            } else if !self.placement(&mut symbol)? {
                let (kind, node) = (self.cursor.named(b'!')?, self.node(0)?);
                match (kind, self.metadata.items(&node)) {
                    ("associated", [Node::Symbol(name)]) => variable.associated = self.symbol_named(name)?,
                    ("dbg", _) => variable.debug = self.metadata.variable(self.metadata.field(&node, "var")),
                    _ => return self.cursor.expected("a known attachment before this"),
                }
            }
        }
        self.fill_in(id, Symbol { kind: SymbolKind::Variable(variable), ..symbol });
        Ok(())
    }

    /// `llvm.global_ctors`, `llvm.used` and their like.
    pub(super) fn special_list(&mut self) -> Parsed<()> {
        let name = self.cursor.named(b'@')?;
        self.cursor.expect("= appending global [")?;
        self.cursor.number::<usize>()?;
        if let "llvm.used" | "llvm.compiler.used" = name {
            self.cursor.expect("x ptr ] [")?;
            for id in self.list("]", |parser| parser.cursor.expect("ptr").and_then(|()| parser.symbol()))? {
                let symbol = &mut self.module.symbols[id];
                *(if name == "llvm.used" { &mut symbol.is_retained } else { &mut symbol.is_used }) = true;
            }
            self.cursor.expect(", section")?;
            return self.cursor.string().map(drop);
        }
        self.cursor.expect("x { i32 , ptr , ptr } ] [")?;
        let initializers = self.list("]", |parser| {
            parser.cursor.expect("{ i32 , ptr , ptr } { i32")?;
            let priority = parser.cursor.number()?;
            parser.cursor.expect(", ptr")?;
            let function = parser.symbol()?;
            parser.cursor.expect(", ptr")?;
            parser.cursor.advance();
            parser.cursor.expect("}").map(|()| Initializer { priority, function })
        })?;
        *(if name == "llvm.global_dtors" { &mut self.module.destructors } else { &mut self.module.constructors }) =
            initializers;
        Ok(())
    }

    pub(super) fn function(&mut self) -> Parsed<()> {
        let is_definition = self.cursor.advance() == Token::Word("define");
        let (mut symbol, _) = self.qualifiers();
        let mut signature = self.results()?;
        let id = self.symbol()?;
        self.cursor.expect("(")?;
        let names = self.list(")", |parser| {
            if parser.cursor.eat("...") {
                signature.variadic_from = Some(signature.parameters.len() as u32);
                return Ok(None);
            }
            let ty = parser.ty()?;
            signature.parameters.push(parser.parameter_attributes(ty)?);
            is_definition.then(|| parser.cursor.named(b'%')).transpose()
        })?;
        let mut attributes = self.attributes()?;
        while self.placement(&mut symbol)? {}
        if self.cursor.eat("prefix") {
            self.cursor.expect("i64")?;
            attributes.prefix = Some(self.cursor.number::<i64>()? as u64);
        }
        let signature = Arc::new(signature);
        let kind = SymbolKind::Function(FunctionSymbol { signature: signature.clone(), attributes, is_defined: false });
        self.fill_in(id, Symbol { kind, ..symbol });
        if is_definition {
            let mut function = Function::new(id, signature);
            let (offset, place) = &mut self.last_definition;
            place.line += self.source[*offset..self.cursor.offset()].matches('\n').count() as u32;
            (*offset, function.place) = (self.cursor.offset(), Some(place.clone()));
            let has_cleanups = self.cursor.eat_verbatim(&format!("personality ptr @{}", unwinding::PERSONALITY));
            if self.cursor.token == Token::Named(b'!', "dbg") {
                self.cursor.advance();
                let node = self.node(0)?;
                function.scope = self.metadata.scope(&node);
            }
            self.body(&mut function, names.into_iter().flatten(), has_cleanups)?;
            self.module.define(function);
        }
        Ok(())
    }
}
