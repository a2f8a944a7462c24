//! The assembler, for AT&T and Intel syntax as GNU as reads them. It adds to the same kind of object as code generation
//! does, and so also takes a module's top-level and inline assembly. `docs/assembly.md` lists what it knows.

mod cursor;
mod debug;
mod directive;
mod expression;
mod form;
mod instruction;
mod intel;
mod macros;
mod mnemonic;
mod operand;
mod source;

use crate::encode::Encoding;
use cursor::Cursor;
use rustc_hash::FxHashMap;
use sancc_mc::*;
use source::{Sources, Statement};

type Result<T> = std::result::Result<T, String>;

/// The labels that `1b` and `1f` mean at present.
#[derive(Default)]
struct NumericLabels {
    last: Label,
    next: Label,
    /// The origin of the first reference to `next`.
    wanted_at: u32,
}

pub struct Assembler {
    object: Object,
    /// Whether the text is part of a compiled module, which has its own line table.
    is_embedded: bool,
    section: SectionId,
    previous: SectionId,
    section_stack: Vec<(SectionId, SectionId)>,
    sources: Sources,
    /// That of the statement in hand.
    origin: u32,
    numeric_labels: FxHashMap<u64, NumericLabels>,
    macros: FxHashMap<String, std::rc::Rc<macros::Macro>>,
    /// Whether `.altmacro` holds.
    has_alternate_macros: bool,
    is_intel: bool,
    /// The names that were set to registers.
    register_names: FxHashMap<String, iced_x86::Register>,
    invocations: u64,
    expanded_bytes: usize,
    /// The symbols that expressions have named.
    mentioned: Vec<SymbolId>,
    weak_references: Vec<SymbolId>,
    /// Each symbol with its versioned name, and whether it loses the plain one.
    versions: Vec<(SymbolId, String, bool)>,
    /// Indices into the object's frames: the one that the text has started, and that of the function around it.
    frame: Option<usize>,
    enclosing_frame: Option<usize>,
    view: i64,
    encoding: Encoding,
    trial: Contents,
}

/// Assembles a file. An error is complete text, `file:line:column: error: ...`.
pub fn assemble(source: &[u8], file_name: &str) -> Result<Vec<u8>> {
    let (mut assembler, mut object) = (Assembler::new(false), Object::default());
    let text = object.plain_section(".text");
    let assembled = assembler.add(&mut object, text, source, file_name).and_then(|()| assembler.finish(&mut object));
    assembled
        .and_then(|()| object.into_elf())
        .map_err(|error| format!("{}: error: {}", assembler.describe(error.origin), error.message))
}

pub const TOP_LEVEL: &str = "<top-level assembly>";

impl Assembler {
    pub fn new(is_embedded: bool) -> Self {
        Self {
            object: Object::default(),
            is_embedded,
            section: SectionId::NONE,
            previous: SectionId::NONE,
            section_stack: Vec::new(),
            sources: Sources::default(),
            origin: 0,
            numeric_labels: FxHashMap::default(),
            macros: FxHashMap::default(),
            has_alternate_macros: false,
            is_intel: false,
            register_names: FxHashMap::default(),
            invocations: 0,
            expanded_bytes: 0,
            mentioned: Vec::new(),
            weak_references: Vec::new(),
            versions: Vec::new(),
            frame: None,
            enclosing_frame: None,
            view: 0,
            encoding: Encoding::new(),
            trial: Contents::default(),
        }
    }

    /// Assembles text into an object, starting in the given section. Macros and numeric labels carry over.
    pub fn add(
        &mut self,
        object: &mut Object,
        section: SectionId,
        text: &[u8],
        name: &str,
    ) -> std::result::Result<(), Error> {
        (self.section, self.previous) = (section, section);
        self.enclosing_frame =
            object.frames.last().filter(|frame| frame.end.is_none()).map(|_| object.frames.len() - 1);
        let statements = self.sources.split(text, name);
        std::mem::swap(&mut self.object, object);
        let ending = self.run(&statements, 0);
        std::mem::swap(&mut self.object, object);
        let message = match ending {
            Ok(macros::Ending::ExitMacro) => "'.exitm' is outside any macro".to_owned(),
            Ok(_) => return Ok(()),
            Err(message) => message,
        };
        Err(Error { origin: self.origin, message })
    }

    /// Settles what had to wait until every definition was known.
    pub fn finish(&mut self, object: &mut Object) -> std::result::Result<(), Error> {
        let unplaced =
            self.numeric_labels.iter().filter(|entry| entry.1.next.is_some()).min_by_key(|entry| entry.1.wanted_at);
        if let Some((number, labels)) = unplaced {
            return Err(Error { origin: labels.wanted_at, message: format!("no label '{number}' comes after") });
        }
        if self.frame.is_some() {
            return Err(Error { origin: self.origin, message: "the last '.cfi_startproc' has not ended".to_owned() });
        }
        object.join_subsections();
        // A section's name stands for its start.
        for section in object.sections.keys().filter(|_| !self.is_embedded) {
            if let Some(id) =
                object.find_symbol(&object.sections[section].key.name).filter(|&id| !object.symbols[id].is_defined())
            {
                let start = object.labels.push(Place { section, position: Position::default() });
                object.symbols[id] = Symbol { definition: Definition::At(start), ..Symbol::default() };
            }
        }
        for &target in self.weak_references.iter().filter(|target| !self.mentioned.contains(target)) {
            let symbol = &mut object.symbols[target];
            if !symbol.is_defined() && symbol.binding == Binding::Unstated {
                symbol.binding = Binding::Weak;
            }
        }
        for (original, name, renames) in self.versions.drain(..) {
            let symbol = object.symbols[original].clone();
            let name = name.replace("@@@", if symbol.is_defined() { "@@" } else { "@" });
            if symbol.is_defined() && !renames {
                let definition = Definition::Equal(Box::new(Expression::of(Target::Symbol(original))));
                object.symbols.push(Symbol { name, definition, ..symbol });
            } else {
                object.symbols[original].name = name;
            }
        }
        Ok(())
    }

    fn describe(&self, origin: u32) -> String {
        self.sources.describe(origin)
    }

    /// The text of an error in a module, with the place in its assembly if it has one.
    pub fn explain(&self, error: Error) -> String {
        if error.origin == 0 { error.message } else { format!("{}: {}", self.describe(error.origin), error.message) }
    }

    fn out(&mut self) -> &mut Contents {
        self.object.contents(self.section)
    }

    fn here(&mut self) -> Label {
        self.object.here(self.section)
    }

    fn define(&mut self, id: SymbolId, definition: Definition) -> Result<()> {
        let symbol = &mut self.object.symbols[id];
        if symbol.is_defined() {
            return Err(format!("symbol '{}' is already defined", cursor::shown(symbol.name.as_bytes())));
        }
        symbol.definition = definition;
        Ok(())
    }

    /// Defines the labels that a statement starts with.
    fn labels(&mut self, cursor: &mut Cursor) -> Result<()> {
        loop {
            let mut ahead = *cursor;
            let Some(name) = ahead.name().ok().filter(|_| ahead.eat(b':')) else { return Ok(()) };
            *cursor = ahead;
            if let Some(number) = expression::numeric_label(name.as_bytes()) {
                let labels = self.numeric_labels.entry(number).or_default();
                labels.last =
                    if labels.next.is_some() { std::mem::take(&mut labels.next) } else { self.object.new_label() };
                self.object.place(labels.last, self.section);
            } else {
                let (symbol, label) = (self.object.symbol(&name), self.here());
                self.define(symbol, Definition::At(label))?;
            }
        }
    }

    fn statement(&mut self, mut cursor: Cursor) -> Result<()> {
        let mut ahead = cursor;
        match ahead.name() {
            Ok(name) if ahead.eat(b'=') => {
                cursor = ahead;
                self.assign(&name, &mut cursor, true)?;
            }
            Ok(name) if name.starts_with('.') => {
                cursor = ahead;
                self.directive(&name.to_ascii_lowercase(), &mut cursor)?;
            }
            _ => self.instruction(&mut cursor)?,
        }
        if cursor.is_at_end() { Ok(()) } else { Err(cursor.unexpected("the end of the statement")) }
    }
}
