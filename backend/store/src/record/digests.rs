//! Names that hold in any module, for the things that have only a number: debug types and private variables.
//!
//! Neither kind looks further than a fixed depth, so a cycle ends, and the order of asking does not matter.

use crate::wire::{Address, DebugType, Linkage, Outline, Piece, SymbolKind};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

/// How many steps of derivation a type's digest follows. It never follows a record's members to their types.
const TYPE_DEPTH: usize = 8;

/// How many private variables in a row a digest follows, as from a check's data to the name of its file.
const VARIABLE_DEPTH: usize = 3;

pub struct Digests<'o> {
    outline: &'o Outline<'o>,
    /// For each depth that is left, 0 until it is worked out.
    types: Vec<[u64; TYPE_DEPTH]>,
    variables: Vec<[u64; VARIABLE_DEPTH]>,
    buffer: Vec<u8>,
}

impl<'o> Digests<'o> {
    pub fn new(outline: &'o Outline<'o>) -> Self {
        let types = vec![[0; TYPE_DEPTH]; outline.debug.types.len()];
        Self { outline, types, variables: vec![[0; VARIABLE_DEPTH]; outline.symbols.len()], buffer: Vec::new() }
    }

    pub fn of_type(&mut self, ty: Option<u32>) -> u64 {
        self.ty(ty, TYPE_DEPTH)
    }

    pub fn of_variable(&mut self, symbol: u32) -> u64 {
        self.symbol(symbol, VARIABLE_DEPTH)
    }

    fn digest(&mut self, parts: impl Serialize) -> u64 {
        self.buffer.clear();
        self.buffer =
            postcard::to_extend(&parts, std::mem::take(&mut self.buffer)).expect("writing to memory cannot fail");
        xxh3_64(&self.buffer)
    }

    /// Where the type is declared makes no difference.
    fn ty(&mut self, id: Option<u32>, depth: usize) -> u64 {
        let (Some(id), Some(depth)) = (id, depth.checked_sub(1)) else { return 0 };
        let Some(ty) = self.outline.debug.types.get(id as usize) else { return 0 };
        if self.types[id as usize][depth] != 0 {
            return self.types[id as usize][depth];
        }
        let digest = match ty {
            DebugType::Basic { .. } => self.digest(ty),
            DebugType::Derived { kind, base } => {
                let base = self.ty(*base, depth);
                self.digest((1u8, kind, base))
            }
            DebugType::Typedef { name, base, .. } => {
                let base = self.ty(*base, depth);
                self.digest((2u8, name, base))
            }
            DebugType::Array { element, count, is_vector } => {
                let element = self.ty(*element, depth);
                self.digest((3u8, element, count, is_vector))
            }
            DebugType::VariableArray { element, length } => {
                let name = self.outline.debug.variables.get(*length as usize).map(|variable| variable.name);
                let element = self.ty(*element, depth);
                self.digest((7u8, element, name))
            }
            // Whether a module sees a tagged record complete depends on more than the function.
            DebugType::Record { is_union, name, .. } if !name.is_empty() => self.digest((4u8, is_union, name)),
            DebugType::Record { is_union, name, size, members, .. } => {
                let members = Vec::from_iter(members.iter().map(|member| (member.name, member.bit_offset)));
                self.digest((4u8, is_union, name, size, members))
            }
            DebugType::Enum { name, size, enumerators, .. } => self.digest((5u8, name, size, enumerators.first())),
            DebugType::Function { result, parameters, is_variadic } => {
                let parts = Vec::from_iter(parameters.iter().chain([result]).map(|&part| self.ty(part, depth)));
                self.digest((6u8, parts, is_variadic))
            }
        };
        self.types[id as usize][depth] = digest;
        digest
    }

    fn symbol(&mut self, id: u32, depth: usize) -> u64 {
        let Some(symbol) = self.outline.symbols.get(id as usize) else { return 0 };
        let (SymbolKind::Variable(variable), Linkage::Private) = (&symbol.kind, symbol.linkage) else {
            return xxh3_64(symbol.name.as_bytes());
        };
        let Some(depth) = depth.checked_sub(1) else { return 0 };
        if self.variables[id as usize][depth] != 0 {
            return self.variables[id as usize][depth];
        }
        let mut digest = self.digest((symbol.alignment, symbol.section, variable.is_constant, variable.thread_local));
        for piece in variable.data.iter().flatten() {
            digest = match *piece {
                Piece::Bytes(_) | Piece::Zeros(_) => self.digest((digest, piece)),
                Piece::Address { target, addend } => {
                    let target = self.address(target, depth);
                    self.digest((digest, 2u8, target, addend))
                }
                Piece::Difference { plus, minus, addend, size } => {
                    let ends = [plus, minus].map(|end| self.address(end, depth));
                    self.digest((digest, 3u8, ends, addend, size))
                }
            };
        }
        self.variables[id as usize][depth] = digest;
        digest
    }

    fn address(&mut self, address: Address, depth: usize) -> (u64, Option<u32>) {
        match address {
            Address::Symbol(symbol) => (self.symbol(symbol, depth), None),
            Address::Label(function, label) => (self.symbol(function, depth), Some(label)),
        }
    }
}
