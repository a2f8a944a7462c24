//! Makes records of bodies that have their module's numbers. Those of format 2 come here unchecked.

use super::digests::Digests;
use super::{Placement, Record, StoredFunction, StoredModule};
use crate::wire::{
    Body, ByteBuf, Linkage, Op, Outline, Places, References, ScopeKind, ScopeReference, ScopeReferenceKind, SymbolKind,
    SymbolReference, VariableReference,
};
use crate::{encode, malformed};
use sancc_support::Result;

pub struct Recorder<'o> {
    outline: &'o Outline<'o>,
    digests: Digests<'o>,
    functions: Vec<StoredFunction>,

    // The rest concerns the function at hand.
    references: References<'o>,
    placement: Placement,
    /// The record's number for each of the module's entries that it has met.
    symbols: Vec<Option<u32>>,
    scopes: Vec<Option<u32>>,
    variables: Vec<Option<u32>>,
    /// The file and first line of the function around each of the record's scopes.
    starts: Vec<(u32, u32)>,
    buffer: Vec<u8>,
}

/// Line 0 stands for no line, wherever its function is.
fn relative(line: u32, first_line: u32) -> Option<u32> {
    (line != 0).then(|| line.wrapping_sub(first_line))
}

/// The line that those in `file` count from. Text from another file does not move with the function.
fn first_line(file: u32, (function_file, function_line): (u32, u32)) -> u32 {
    if file == function_file { function_line } else { 0 }
}

impl<'o> Recorder<'o> {
    pub fn new(outline: &'o Outline<'o>) -> Self {
        Self {
            outline,
            digests: Digests::new(outline),
            functions: Vec::new(),
            references: References::default(),
            placement: Placement::default(),
            symbols: vec![None; outline.symbols.len()],
            scopes: vec![None; outline.debug.scopes.len()],
            variables: vec![None; outline.debug.variables.len()],
            starts: Vec::new(),
            buffer: Vec::new(),
        }
    }

    pub fn add(&mut self, mut body: Body, places: Places) -> Result<()> {
        self.renumber(&mut body).ok_or_else(malformed)?;
        let (references, placement) = (std::mem::take(&mut self.references), std::mem::take(&mut self.placement));
        placement.symbols.iter().for_each(|&symbol| self.symbols[symbol as usize] = None);
        placement.scopes.iter().for_each(|&(scope, _)| self.scopes[scope as usize] = None);
        placement.variables.iter().for_each(|&variable| self.variables[variable as usize] = None);
        self.starts.clear();
        self.buffer.clear();
        self.buffer = postcard::to_extend(&(body, references), std::mem::take(&mut self.buffer))
            .expect("writing to memory cannot fail");
        self.functions.push(StoredFunction { record: Record(ByteBuf::from(self.buffer.clone())), placement, places });
        Ok(())
    }

    pub fn finish(self) -> StoredModule {
        StoredModule { outline: ByteBuf::from(encode(self.outline)), functions: self.functions }
    }

    fn renumber(&mut self, body: &mut Body) -> Option<()> {
        if let SymbolKind::Function { attributes, .. } = &self.outline.symbols.get(body.symbol as usize)?.kind {
            self.references.attributes = Some(attributes.clone());
        }
        body.symbol = self.symbol(body.symbol)?;
        if let Some(scope) = &mut body.scope {
            *scope = self.scope(*scope)?;
        }
        for instruction in &mut body.values {
            match &mut instruction.op {
                Op::Symbol(symbol) => *symbol = self.symbol(*symbol)?,
                Op::DebugAddress(variable) | Op::DebugValue(variable) => *variable = self.variable(*variable)?,
                _ => {}
            }
        }
        for location in &mut body.locations {
            location.scope = self.scope(location.scope)?;
            let (_, first_line) = self.placement.scopes[location.scope as usize];
            location.line = location.line.and_then(|line| relative(line, first_line));
        }
        self.placement.first_slot_line = body.slots.iter().find_map(|slot| slot.origin).map_or(0, |(_, line)| line);
        for (_, line) in body.slots.iter_mut().filter_map(|slot| slot.origin.as_mut()) {
            *line = line.wrapping_sub(self.placement.first_slot_line);
        }
        Some(())
    }

    fn symbol(&mut self, id: u32) -> Option<u32> {
        if let Some(known) = *self.symbols.get(id as usize)? {
            return Some(known);
        }
        let symbol = &self.outline.symbols[id as usize];
        self.references.symbols.push(match symbol.kind {
            SymbolKind::Variable(_) if symbol.linkage == Linkage::Private => {
                SymbolReference::Unnamed(self.digests.of_variable(id))
            }
            _ => SymbolReference::Named(symbol.name),
        });
        self.symbols[id as usize] = Some(self.placement.symbols.len() as u32);
        self.placement.symbols.push(id);
        self.symbols[id as usize]
    }

    fn file(&mut self, id: u32) -> Option<u32> {
        let (path, files) = (*self.outline.debug.files.get(id as usize)?, &mut self.references.files);
        let known = files.iter().position(|&known| std::ptr::eq(known, path));
        Some(known.unwrap_or_else(|| {
            files.push(path);
            files.len() - 1
        }) as u32)
    }

    #[inline]
    fn scope(&mut self, id: u32) -> Option<u32> {
        self.scopes.get(id as usize)?.or_else(|| self.add_scope(id))
    }

    fn add_scope(&mut self, id: u32) -> Option<u32> {
        let scope = &self.outline.debug.scopes[id as usize];
        let parent = match scope.parent {
            Some(parent) if parent >= id => return None,
            Some(parent) => Some(self.scope(parent)?),
            None => None,
        };
        let start = parent.map_or((scope.file, scope.line), |parent| self.starts[parent as usize]);
        let first_line = first_line(scope.file, start);
        let kind = match scope.kind {
            ScopeKind::Function { name, ty, is_local } => {
                ScopeReferenceKind::Function { name, type_digest: self.digests.of_type(ty), is_local }
            }
            ScopeKind::Block { column } => ScopeReferenceKind::Block { column },
            ScopeKind::File => ScopeReferenceKind::File,
        };
        let file = self.file(scope.file)?;
        self.references.scopes.push(ScopeReference { kind, parent, file, line: relative(scope.line, first_line) });
        self.starts.push(start);
        self.scopes[id as usize] = Some(self.placement.scopes.len() as u32);
        self.placement.scopes.push((id, first_line));
        self.scopes[id as usize]
    }

    fn variable(&mut self, id: u32) -> Option<u32> {
        if let Some(known) = *self.variables.get(id as usize)? {
            return Some(known);
        }
        let variable = &self.outline.debug.variables[id as usize];
        let (mut scope, mut file, mut line) = (None, None, None);
        if let Some(id) = variable.scope {
            scope = Some(self.scope(id)?);
        }
        if let Some(id) = variable.file {
            file = Some(self.file(id)?);
            line = scope.and_then(|scope| relative(variable.line, first_line(id, self.starts[scope as usize])));
        }
        let (name, type_digest, parameter) = (variable.name, self.digests.of_type(variable.ty), variable.parameter);
        self.references.variables.push(VariableReference { name, scope, file, line, type_digest, parameter });
        self.variables[id as usize] = Some(self.placement.variables.len() as u32);
        self.placement.variables.push(id);
        self.variables[id as usize]
    }
}
