//! Prints an object as assembly text for GNU as.

use crate::*;
use rustc_hash::FxHashMap;
use sancc_ir::EntityVec;
use std::borrow::Cow;
use std::fmt::Write;

/// Something to print at a position in a section.
enum Event<'o> {
    Symbol(SymbolId),
    Label(Label),
    Size(SymbolId),
    FrameStart(&'o Frame),
    Rule(&'o FrameRule),
    FrameEnd,
    Row(&'o LineRow),
    Fixup(&'o Fixup),
}

type Events<'o> = EntityVec<SectionId, Vec<(Position, Event<'o>)>>;

/// A symbol's name as assembly text must spell it.
pub fn quoted_name(name: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 0x80..);
    if name.bytes().all(is_plain) && !name.starts_with(|first: char| first.is_ascii_digit()) {
        return name.into();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")).into()
}

pub(crate) fn quoted_bytes(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => text.extend(['\\', byte.into()]),
            b'\n' => text.push_str("\\n"),
            b' '..=b'~' => text.push(byte.into()),
            _ => text.extend([
                '\\',
                char::from(b'0' + (byte >> 6)),
                (b'0' + (byte >> 3 & 7)).into(),
                (b'0' + (byte & 7)).into(),
            ]),
        }
    }
    text + "\""
}

macro_rules! line {
    ($printer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $printer.text.push_str(&line);
        $printer.text.push('\n');
    }};
}

struct Printer<'o> {
    object: &'o Object,
    text: String,
}

impl Object {
    pub fn into_text(mut self) -> Vec<u8> {
        self.format.prepare_text(&mut self);
        // The text is in LLVM's syntax.
        if self.machine.elf.number == ::object::elf::EM_BPF {
            self.lines.respell_first_file();
        }
        let mut printer = Printer { object: &self, text: String::new() };
        printer.print_files();
        if !self.frame_sections.for_unwinder {
            line!(printer, "\t.cfi_sections\t.debug_frame");
        }
        if !self.preamble.is_empty() {
            line!(printer, "\t.text\n{}", self.preamble);
        }
        let (mut is_mentioned, mut events) = self.events();
        for (id, section) in self.sections.iter() {
            events[id].sort_by_key(|event| event.0);
            printer.print_section(section, &events[id]);
        }
        // Assembly that is printed as written names its symbols only in words.
        let has_attributes =
            |symbol: &Symbol| symbol.binding == Binding::Weak || symbol.visibility != Visibility::Default;
        let doubtful =
            self.symbols.iter().filter(|&(id, it)| !is_mentioned[id] && !it.is_defined() && has_attributes(it));
        let doubtful: FxHashMap<&str, SymbolId> = doubtful.map(|(id, symbol)| (symbol.name.as_str(), id)).collect();
        if !doubtful.is_empty() {
            let words =
                printer.text.split(|each: char| each.is_ascii() && !each.is_alphanumeric() && !"_.$".contains(each));
            words.filter_map(|word| doubtful.get(word.trim_start_matches('$'))).for_each(|&id| is_mentioned[id] = true);
        }
        for (id, symbol) in self.symbols.iter() {
            let name = quoted_name(&symbol.name);
            match &symbol.definition {
                Definition::Undefined if is_mentioned[id] => printer.print_attributes(symbol),
                Definition::Common { size, alignment } => {
                    printer.print_attributes(symbol);
                    printer.text += &self.format.print_common(&name, *size, *alignment);
                }
                Definition::Equal(expression) => {
                    printer.print_attributes(symbol);
                    if let Expression::Sum(sum) = **expression {
                        line!(printer, "\t.set\t{name}, {}", printer.sum(sum, Modifier::None));
                    }
                }
                _ => {}
            }
        }
        printer.text.into_bytes()
    }

    /// Which symbols are referred to, and what to print in each section.
    fn events(&self) -> (EntityVec<SymbolId, bool>, Events<'_>) {
        let mut events: Events = self.sections.keys().map(|_| Vec::new()).collect();
        let mut is_mentioned = self.symbols.side_table(false);
        let mut is_referred_to = self.labels.side_table(false);
        let mut mention = |target: Option<Target>| match target {
            Some(Target::Symbol(symbol)) => is_mentioned[symbol] = true,
            Some(Target::Label(label)) => is_referred_to[label] = true,
            None => {}
        };
        for (_, section) in self.sections.iter() {
            for fixup in &section.contents.fixups {
                [fixup.value.plus, fixup.value.minus].into_iter().for_each(&mut mention);
            }
            for stretch in &section.contents.stretches {
                match &stretch.kind {
                    StretchKind::Branch { target, .. } => mention(Some(*target)),
                    StretchKind::Text { target, .. } => mention(*target),
                    StretchKind::Leb128 { value, .. } => [value.plus, value.minus].into_iter().for_each(&mut mention),
                    StretchKind::Range(labels) => labels.iter().for_each(|&label| mention(Some(Target::Label(label)))),
                    _ => {}
                }
            }
        }
        for (_, symbol) in self.symbols.iter() {
            if let Definition::Equal(expression) = &symbol.definition
                && let Expression::Sum(Sum { plus, minus: minus @ Some(_), .. }) = **expression
            {
                [plus, minus].into_iter().for_each(&mut mention);
            }
        }
        for frame in &self.frames {
            [frame.common.personality, frame.language_data].into_iter().for_each(|it| mention(it.map(|it| it.1)));
        }
        let mut add =
            |label: Label, event| events[self.labels[label].section].push((self.labels[label].position, event));
        for (id, symbol) in self.symbols.iter() {
            if let Some(Sum { plus: Some(Target::Label(end)), .. }) = symbol.size {
                add(end, Event::Size(id));
            }
        }
        for (id, symbol) in self.symbols.iter() {
            if let Definition::At(label) = symbol.definition {
                add(label, Event::Symbol(id));
            }
        }
        self.labels.keys().filter(|&label| is_referred_to[label]).for_each(|label| add(label, Event::Label(label)));
        for frame in &self.frames {
            add(frame.start, Event::FrameStart(frame));
            frame.rules.iter().for_each(|(label, rule)| add(*label, Event::Rule(rule)));
            add(frame.end, Event::FrameEnd);
        }
        self.lines.rows.iter().for_each(|row| add(row.label, Event::Row(row)));
        for (id, section) in self.sections.iter() {
            events[id].extend(section.contents.fixups.iter().map(|fixup| (fixup.position, Event::Fixup(fixup))));
        }
        (is_mentioned, events)
    }
}

impl<'o> Printer<'o> {
    fn name(&self, target: Target) -> Cow<'o, str> {
        match target {
            Target::Symbol(symbol) => quoted_name(&self.object.symbols[symbol].name),
            Target::Label(label) => format!("{}L{}", self.object.symbol_rules.temporary_prefix, label.0).into(),
        }
    }

    fn sum(&self, sum: Sum, modifier: Modifier) -> String {
        let mut text = sum.plus.map_or("0".into(), |plus| self.name(plus)).into_owned() + modifier.suffix();
        if let Some(minus) = sum.minus {
            text = format!("{text}-{}", self.name(minus));
        }
        if sum.addend != 0 {
            let _ = write!(text, "{:+}", sum.addend);
        }
        text
    }

    fn print_files(&mut self) {
        line!(self, "\t.file\t{}", quoted_bytes(&self.object.source_name));
        let table = &self.object.lines;
        for (number, file) in table.files.iter().enumerate() {
            let file = quoted_bytes(file);
            match number {
                0 if table.version < 5 => {}
                0 => line!(self, "\t.file\t0 {} {file}", quoted_bytes(&table.directory)),
                _ => line!(self, "\t.file\t{number} {file}"),
            }
        }
    }

    fn print_attributes(&mut self, symbol: &Symbol) {
        self.text += &self.object.format.print_attributes(symbol);
    }

    fn print_section(&mut self, section: &Section, events: &[(Position, Event)]) {
        let format = self.object.format;
        if let Some(lines) = format.print_special_section(section).filter(|_| events.is_empty()) {
            return self.text.push_str(&lines);
        }
        self.text += &format.print_header(self.object, section);
        let contents = &section.contents;
        let mut at = Position::default();
        let mut advance = |printer: &mut Self, to: Position, skipped: u32| {
            for stretch in &contents.stretches[at.stretches as usize..to.stretches as usize] {
                printer.print_bytes(&contents.bytes[at.offset as usize..stretch.offset as usize]);
                at.offset = stretch.offset;
                printer.print_stretch(&stretch.kind);
            }
            printer.print_bytes(&contents.bytes[at.offset as usize..to.offset as usize]);
            at = Position { offset: to.offset + skipped, ..to };
        };
        for (position, event) in events {
            advance(self, *position, if let Event::Fixup(fixup) = event { fixup.size.into() } else { 0 });
            self.print_event(event);
        }
        advance(self, contents.position(), 0);
    }

    fn print_bytes(&mut self, bytes: &[u8]) {
        let is_text = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
        match bytes {
            [] => {}
            [text @ .., 0] if !text.is_empty() && text.iter().all(is_text) => {
                line!(self, "\t.asciz\t{}", quoted_bytes(text));
            }
            _ => {
                for row in bytes.chunks(16) {
                    line!(self, "\t.byte\t{}", row.iter().map(u8::to_string).collect::<Vec<_>>().join(","));
                }
            }
        }
    }

    fn print_stretch(&mut self, kind: &StretchKind) {
        match kind {
            StretchKind::Branch { condition, target, .. } => {
                line!(self, "\t{}\t{}", (self.object.machine.branches.mnemonic)(*condition), self.name(*target));
            }
            StretchKind::Align { log2, limit: u32::MAX, .. } => line!(self, "\t.p2align\t{log2}"),
            StretchKind::Align { log2, limit, .. } => line!(self, "\t.p2align\t{log2},,{limit}"),
            StretchKind::Fill { count, byte: 0 } => line!(self, "\t.zero\t{count}"),
            StretchKind::Fill { count, byte } => line!(self, "\t.skip\t{count},{byte}"),
            StretchKind::Space { count, byte, .. } => {
                line!(self, "\t.skip\t{},{byte}", self.name(Target::Symbol(*count)))
            }
            StretchKind::Leb128 { value, is_signed, .. } => {
                line!(self, "\t.{}leb128\t{}", if *is_signed { 's' } else { 'u' }, self.sum(**value, Modifier::None));
            }
            &StretchKind::Range(labels) => {
                for distance in range_distances(labels) {
                    line!(self, "\t.uleb128\t{}", self.sum(distance, Modifier::None));
                }
            }
            StretchKind::Text { line, target: None } => line!(self, "\t{line}"),
            StretchKind::Text { line, target: Some(target) } => {
                line!(self, "\t{}", line.replace('\0', &self.name(*target)))
            }
        }
    }

    fn print_event(&mut self, event: &Event) {
        match *event {
            Event::Symbol(symbol) => {
                self.print_attributes(&self.object.symbols[symbol]);
                line!(self, "{}:", self.name(Target::Symbol(symbol)));
            }
            Event::Label(label) => line!(self, "{}:", self.name(Target::Label(label))),
            Event::Size(symbol) => {
                self.text += &self.object.format.print_function_end(&self.name(Target::Symbol(symbol)))
            }
            Event::FrameStart(frame) => {
                line!(self, "\t.cfi_startproc");
                for (name, pointer) in [("personality", frame.common.personality), ("lsda", frame.language_data)] {
                    if let Some((encoding, target)) = pointer {
                        line!(self, "\t.cfi_{name} {encoding}, {}", self.name(target));
                    }
                }
            }
            Event::FrameEnd => line!(self, "\t.cfi_endproc"),
            Event::Rule(rule) => line!(self, "\t.cfi_{}", spell_rule(rule)),
            Event::Row(row) => {
                let prologue = if row.ends_prologue { " prologue_end" } else { "" };
                let is_statement = u8::from(row.is_statement);
                line!(self, "\t.loc\t{} {} {}{prologue} is_stmt {is_statement}", row.file, row.line, row.column);
            }
            Event::Fixup(fixup) => {
                let directive = ["byte", "short", "long", "quad"][fixup.size.trailing_zeros() as usize];
                line!(self, "\t.{directive}\t{}", self.sum(fixup.value, fixup.modifier));
            }
        }
    }
}

fn spell_rule(rule: &FrameRule) -> String {
    match rule {
        FrameRule::Base { register, offset } => format!("def_cfa {register}, {offset}"),
        FrameRule::BaseRegister(register) => format!("def_cfa_register {register}"),
        FrameRule::BaseOffset(offset) => format!("def_cfa_offset {offset}"),
        FrameRule::Saved { register, offset } => format!("offset {register}, {offset}"),
        FrameRule::AdjustBaseOffset(change) => format!("adjust_cfa_offset {change}"),
        FrameRule::SavedFromBaseRegister { register, offset } => format!("rel_offset {register}, {offset}"),
        FrameRule::Restored(register) => format!("restore {register}"),
        FrameRule::Undefined(register) => format!("undefined {register}"),
        FrameRule::SameValue(register) => format!("same_value {register}"),
        FrameRule::InRegister { register, holder } => format!("register {register}, {holder}"),
        FrameRule::RememberState => "remember_state".to_owned(),
        FrameRule::RestoreState => "restore_state".to_owned(),
        FrameRule::Escape(byte) => format!("escape {byte}"),
    }
}
