//! Builds an object from an IR module: gives its symbols their sections, and adds its data and functions.

use crate::dwarf::{self, PlacedFunction};
use crate::*;
use rustc_hash::FxHashMap;
use sancc_ir::{self as ir, Linkage, SymbolKind};
use sancc_options::{CodeGenOptions, RelocationModel};
use sancc_support::{Result, error};

const DEFAULT_PRIORITY: u16 = 65535;

/// Adds inline assembly to a section. The frame that has no end yet is that of the function around it.
pub type Assemble<'a> = dyn FnMut(&mut Object, SectionId, InlineText) -> Result<()> + 'a;

/// An IR symbol and the object's symbol for it have the same number.
pub fn target_of(symbol: ir::SymbolId) -> Target {
    Target::Symbol(SymbolId(symbol.0))
}

/// A symbol's name in the object file.
pub fn linked_name(symbol: &ir::Symbol) -> std::borrow::Cow<'_, str> {
    if symbol.linkage == Linkage::Private { format!(".L.{}", symbol.name).into() } else { symbol.name.as_str().into() }
}

pub struct ModuleWriter<'m> {
    pub object: Object,
    module: &'m ir::Module,
    constants: FxHashMap<(u128, u8), Label>,
    functions: Vec<PlacedFunction>,
    needs_unwind_tables: bool,
}

impl<'m> ModuleWriter<'m> {
    pub fn new(module: &'m ir::Module) -> Self {
        let mut object = Object::default();
        object.source_name = module.source_name.clone();
        object.plain_section(".text");
        for (_, symbol) in module.symbols.iter() {
            let id = object.new_symbol(&linked_name(symbol));
            let declared = &mut object.symbols[id];
            declared.binding = match symbol.linkage {
                Linkage::Weak => Binding::Weak,
                Linkage::External | Linkage::Common if symbol.is_defined() => Binding::Global,
                _ => Binding::Unstated,
            };
            declared.visibility = match symbol.visibility {
                _ if symbol.linkage.is_local() => Visibility::Default,
                sancc_options::Visibility::Default => Visibility::Default,
                sancc_options::Visibility::Protected => Visibility::Protected,
                sancc_options::Visibility::Hidden => Visibility::Hidden,
            };
            declared.ty = match &symbol.kind {
                SymbolKind::Variable(variable) if variable.thread_local.is_some() => SymbolType::ThreadLocal,
                _ if !symbol.is_emitted() => SymbolType::None,
                SymbolKind::Function(_) => SymbolType::Function,
                SymbolKind::Variable(_) | SymbolKind::OffsetAlias(..) => SymbolType::Data,
                SymbolKind::Indirect(_) => SymbolType::Indirect,
                SymbolKind::Alias(_) if is_indirect(&module.symbols, symbol) => SymbolType::Indirect,
                SymbolKind::Alias(_) => SymbolType::None,
            };
        }
        if module.debug.is_enabled() && !module.debug.files.is_empty() {
            let files = module.debug.files.as_slice();
            object.lines.version = module.debug.dwarf_version.clamp(4, 5);
            object.lines.directory = module.debug.directory.clone();
            object.lines.files = files[..1].iter().chain(files).cloned().collect();
        }
        Self { object, module, constants: FxHashMap::default(), functions: Vec::new(), needs_unwind_tables: false }
    }

    /// The section for a definition. `family` is the usual one for its kind, such as `.data`.
    fn section_for(&mut self, id: ir::SymbolId, family: &str, is_split: bool, mut kind: SectionKind) -> SectionId {
        let symbol = &self.module.symbols[id];
        let associated = symbol.variable().map(|variable| variable.associated).filter(|other| other.is_some());
        let stands_alone = is_split || symbol.comdat.is_some() || symbol.is_retained || associated.is_some();
        let name = match &symbol.section {
            Some(name) => name.clone(),
            None if stands_alone => format!("{family}.{}", symbol.name),
            None => family.to_owned(),
        };
        if symbol.is_retained {
            kind.flags |= SHF_GNU_RETAIN;
        }
        let key = SectionKey {
            name,
            group: self.group_of(id),
            linked_to: associated.map_or(SymbolId::NONE, |other| SymbolId(other.0)),
            unique: (symbol.is_retained && symbol.section.is_some()).then_some(id.0),
            subsection: 0,
        };
        let section = self.object.section(key, kind);
        // A named section may hold constants and variables alike.
        self.object.sections[section].kind.flags |= kind.flags;
        section
    }

    fn group_of(&self, id: ir::SymbolId) -> Option<Group> {
        let comdat = self.module.symbols[id].comdat?;
        Some(Group { signature: SymbolId(comdat.key.0), is_comdat: comdat.deduplicate })
    }

    fn define(&mut self, id: SymbolId, definition: Definition) -> Result<()> {
        let symbol = &mut self.object.symbols[id];
        if symbol.is_defined() {
            return Err(error!("symbol '{}' is already defined", symbol.name));
        }
        symbol.definition = definition;
        Ok(())
    }

    pub fn add_function(&mut self, code: FunctionCode, assemble: &mut Assemble) -> Result<()> {
        let symbol = &self.module.symbols[code.symbol];
        let attributes = self.module.symbols.attributes(code.symbol);
        let is_split = self.module.settings.function_sections;
        let family = if attributes.has(ir::Attribute::COLD) { ".text.unlikely" } else { ".text" };
        let section = self.section_for(code.symbol, family, is_split, SectionKind::bits(SHF_ALLOC | SHF_EXECINSTR));
        let alignment = u64::from(code.alignment.max(symbol.alignment));
        self.object.align(section, alignment);
        if let Some(prefix) = attributes.prefix {
            self.object.contents(section).fill(alignment.saturating_sub(8), 0x90);
            self.object.contents(section).number(prefix, 8);
        }
        let start = self.object.here(section);
        let id = SymbolId(code.symbol.0);
        self.define(id, Definition::At(start)).map_err(|error| error.at(code.place))?;

        let first = self.object.labels.len() as u32;
        let global = |label: Label| Label(first + label.0);
        self.object.labels.cover(Label((first + code.labels.len() as u32) - 1), Place::default());
        let targets: Vec<Target> = (code.labels.iter())
            .map(|(label, local)| match local {
                LocalLabel::Named(name) => Target::Symbol(self.object.symbol(name)),
                &LocalLabel::Constant { bits, size } => Target::Label(self.constant(bits, size)),
                _ => Target::Label(global(label)),
            })
            .collect();
        for (name, label) in &code.exported {
            let symbol = self.object.symbol(name);
            self.define(symbol, Definition::At(global(*label)))?;
        }
        let frame = self.object.frames.len();
        self.object.frames.push(Frame { start, ..Frame::default() });
        let mut starts = Vec::with_capacity(code.pieces.len());
        for piece in code.pieces {
            starts.push(self.object.contents(section).position());
            self.object.contents(section).append(piece.contents, |target| match target {
                Target::Label(label) => targets[label.0 as usize],
                symbol => symbol,
            });
            if let Some(text) = piece.assembly {
                assemble(&mut self.object, section, text)?;
            }
        }
        let end = self.object.here(section);
        self.object.symbols[id].size = Some(Sum::distance(start, end));

        for (label, local) in code.labels.iter() {
            match local {
                &LocalLabel::At { piece, position } => {
                    self.object.labels[global(label)] =
                        Place { section, position: position.after(starts[piece as usize]) };
                }
                LocalLabel::JumpTable(entries) => {
                    let group = self.group_of(code.symbol);
                    let is_apart = is_split || group.is_some();
                    let name = if is_apart { format!(".rodata.{}", symbol.name) } else { ".rodata".to_owned() };
                    let key = SectionKey { group, ..SectionKey::named(name) };
                    let tables = self.object.section(key, SectionKind::bits(SHF_ALLOC));
                    self.object.align(tables, 4);
                    self.object.place(global(label), tables);
                    for &entry in entries {
                        self.object.contents(tables).value(Sum::distance(global(label), global(entry)), 4);
                    }
                }
                _ => {}
            }
        }
        let (index, frame) = (frame, &mut self.object.frames[frame]);
        let has_own_rules = !frame.rules.is_empty();
        frame.end = end;
        frame.rules.splice(..0, code.frame_rules.into_iter().map(|(label, rule)| (global(label), rule)));
        if has_own_rules {
            frame.rules.sort_by_key(|rule| self.object.labels[rule.0].position);
        }
        // Inline assembly that has rules of its own needs a frame to put them in.
        match attributes.has(ir::Attribute::NO_UNWIND_TABLE) && !has_own_rules {
            true if self.object.lines.files.is_empty() => drop(self.object.frames.remove(index)),
            is_exempt => self.needs_unwind_tables |= !is_exempt,
        }
        if code.debug.scope.is_some() && !self.object.lines.files.is_empty() {
            let mut debug = code.debug;
            debug.rows.iter_mut().for_each(|row| row.0 = global(row.0));
            for range in debug.variables.iter_mut().filter_map(|variable| variable.range.as_mut()) {
                *range = (global(range.0), global(range.1));
            }
            let function = PlacedFunction { symbol: code.symbol, start, end, debug };
            function.add_line_rows(&self.module.debug, &mut self.object.lines.rows);
            self.functions.push(function);
        }
        Ok(())
    }

    fn constant(&mut self, bits: u128, size: u8) -> Label {
        *self.constants.entry((bits, size)).or_insert_with(|| {
            let kind = SectionKind { entry_size: size.into(), ..SectionKind::bits(SHF_ALLOC | SHF_MERGE) };
            let section = self.object.section(SectionKey::named(format!(".rodata.cst{size}")), kind);
            self.object.align(section, size.into());
            let label = self.object.here(section);
            self.object.contents(section).bytes.extend_from_slice(&bits.to_le_bytes()[..size.into()]);
            label
        })
    }

    fn variable_section(&mut self, id: ir::SymbolId, variable: &ir::Variable, data: &ir::Data) -> SectionId {
        let symbol = &self.module.symbols[id];
        let is_plain = symbol.section.is_none() && symbol.comdat.is_none() && !symbol.is_retained;
        if is_plain && variable.is_mergeable && variable.is_constant && symbol.linkage.is_local() && is_string(data) {
            let kind = SectionKind { entry_size: 1, ..SectionKind::bits(SHF_ALLOC | SHF_MERGE | SHF_STRINGS) };
            return self.object.section(SectionKey::named(format!(".rodata.str1.{}", symbol.alignment.max(1))), kind);
        }
        let is_static = self.module.settings.relocation_model == RelocationModel::Static;
        let family = match (variable.usual_section(is_static).expect("it has data"), &symbol.section) {
            (".bss", Some(_)) => ".data",
            (".tbss", Some(_)) => ".tdata",
            (family, _) => family,
        };
        let mut kind = SectionKind::conventional(family).expect("a conventional name");
        if let Some(named) = symbol.section.as_deref().and_then(SectionKind::conventional) {
            kind = SectionKind { flags: kind.flags | named.flags, ..named };
        }
        self.section_for(id, family, self.module.settings.data_sections, kind)
    }

    fn add_variable(&mut self, id: ir::SymbolId, variable: &ir::Variable, data: &ir::Data) -> Result<()> {
        let symbol = &self.module.symbols[id];
        let (size, alignment) = (data.size(), u64::from(symbol.alignment.max(1)));
        if symbol.linkage == Linkage::Common && variable.thread_local.is_none() {
            return self.define(SymbolId(id.0), Definition::Common { size: size.max(1), alignment });
        }
        let section = self.variable_section(id, variable, data);
        self.object.align(section, alignment);
        let start = self.object.here(section);
        self.define(SymbolId(id.0), Definition::At(start))?;
        self.object.symbols[SymbolId(id.0)].size = Some(Sum::number(size as i64));
        // An empty object takes a byte, so that its address is its own.
        let holds_only_zeros = self.object.sections[section].kind.ty == SHT_NOBITS;
        if holds_only_zeros && !data.is_all_zero() {
            let section = &self.object.sections[section].key.name;
            return Err(error!("'{}' has an initializer, but section '{section}' can hold only zeros", symbol.name));
        }
        if (size == 0 && symbol.section.is_none()) || holds_only_zeros {
            self.object.contents(section).fill(size.max(1), 0);
            return Ok(());
        }
        for piece in data.pieces() {
            match *piece {
                ir::Piece::Bytes(ref bytes) => self.object.contents(section).bytes.extend_from_slice(bytes),
                ir::Piece::Zeros(count) => self.object.contents(section).fill(count, 0),
                ir::Piece::Address { target, addend } => {
                    let value = Sum::of(self.address(target), addend);
                    self.object.contents(section).value(value, 8);
                }
                ir::Piece::Difference { plus, minus, addend, size } => {
                    let value = Sum { plus: Some(self.address(plus)), minus: Some(self.address(minus)), addend };
                    self.object.contents(section).value(value, size);
                }
            }
        }
        Ok(())
    }

    fn address(&mut self, address: ir::Address) -> Target {
        match address {
            ir::Address::Label(function, label) if self.module.symbols[function].is_emitted() => {
                Target::Symbol(self.object.symbol(&label_name(function, label)))
            }
            _ => target_of(address.symbol()),
        }
    }

    fn add_initializers(&mut self, family: &str, initializers: &[ir::Initializer]) {
        for initializer in initializers {
            let name = match initializer.priority {
                DEFAULT_PRIORITY => family.to_owned(),
                priority => format!("{family}.{priority:05}"),
            };
            let key = SectionKey { group: self.group_of(initializer.function), ..SectionKey::named(name) };
            let section = self.object.section(key, SectionKind::conventional(family).expect("a conventional name"));
            self.object.align(section, 8);
            self.object.contents(section).value(Sum::of(target_of(initializer.function), 0), 8);
        }
    }

    /// Tells the linker which parts of control-flow enforcement the code is fit for.
    fn add_protection_note(&mut self) {
        use ::object::elf::{GNU_PROPERTY_X86_FEATURE_1_AND, NT_GNU_PROPERTY_TYPE_0};
        let settings = &self.module.settings;
        let features = u32::from(settings.branch_protection) | u32::from(settings.return_protection) << 1;
        if features != 0 {
            let kind = SectionKind { ty: SHT_NOTE, ..SectionKind::bits(SHF_ALLOC) };
            let section = self.object.section(SectionKey::named(".note.gnu.property"), kind);
            self.object.align(section, 8);
            let owner = u32::from_le_bytes(*b"GNU\0");
            let words = [4, 16, NT_GNU_PROPERTY_TYPE_0.0, owner, GNU_PROPERTY_X86_FEATURE_1_AND.0, 4, features, 0];
            self.object.contents(section).bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
        }
    }

    /// Adds everything but the functions.
    pub fn finish(mut self, options: &CodeGenOptions) -> Result<Object> {
        let module = self.module;
        // A variable that names one of the usual sections is the first in it, as a sanitizer's guard must be.
        let emitted = |is_named: bool| {
            module.symbols.iter().filter(move |(_, it)| it.is_emitted() && it.section.is_some() == is_named)
        };
        for (id, symbol) in emitted(true).chain(emitted(false)) {
            match &symbol.kind {
                SymbolKind::Variable(variable @ ir::Variable { data: Some(data), .. }) => {
                    self.add_variable(id, variable, data).map_err(|error| error.at(place_of(module, variable)))?;
                }
                &SymbolKind::OffsetAlias(other, offset) => {
                    let value = Expression::Sum(Sum::of(target_of(other), offset));
                    self.define(SymbolId(id.0), Definition::Equal(Box::new(value)))?;
                }
                &SymbolKind::Alias(other) | &SymbolKind::Indirect(other) => {
                    self.define(SymbolId(id.0), Definition::Equal(Box::new(Expression::of(target_of(other)))))?;
                }
                _ => {}
            }
        }
        self.add_initializers(".init_array", &module.constructors);
        self.add_initializers(".fini_array", &module.destructors);
        self.add_protection_note();
        if !self.object.lines.files.is_empty() {
            dwarf::add_unit(&mut self.object, module, &self.functions, &options.debug);
            if !self.needs_unwind_tables && !self.functions.is_empty() {
                self.object.frame_sections = FrameSections { for_unwinder: false, for_debugger: true };
            }
        }
        if !options.no_ident {
            self.object.add_comment(dwarf::PRODUCER.as_bytes());
        }
        self.object.plain_section(".note.GNU-stack");
        Ok(self.object)
    }
}

/// Only debug information knows it.
fn place_of(module: &ir::Module, variable: &ir::Variable) -> Option<sancc_support::Place> {
    let described = module.debug.variables.get(variable.debug)?;
    Some(sancc_support::Place::new(&module.debug.files[described.file], described.line, 0))
}

/// Whether the symbol is an `ifunc`, or another name for one.
fn is_indirect<'m>(symbols: &'m ir::Symbols, mut symbol: &'m ir::Symbol) -> bool {
    while let SymbolKind::Alias(original) = symbol.kind {
        symbol = &symbols[original];
    }
    matches!(symbol.kind, SymbolKind::Indirect(_))
}

/// Whether the data ends in its only zero byte.
fn is_string(data: &ir::Data) -> bool {
    match data.pieces() {
        [ir::Piece::Bytes(bytes)] => bytes.split_last().is_some_and(|(&last, rest)| last == 0 && !rest.contains(&0)),
        _ => false,
    }
}
