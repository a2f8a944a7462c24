//! The directives for sections, symbols and data.

use super::cursor::{is_word_byte, parse_number, shown};
use super::*;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// Up to this size a fill is written out, which lets distances across it be known at once.
const SMALL_FILL: u64 = 256;
const LARGEST_PATTERN: u64 = 1 << 28;
const LARGEST_ALIGNMENT_LOG2: u32 = 31;

/// Reads the file that is named next. Gives its name as messages show it, and its contents.
pub fn read_file(cursor: &mut Cursor) -> Result<(String, Vec<u8>)> {
    let path = OsString::from_vec(cursor.string()?);
    let unreadable = |reason: &dyn std::fmt::Display| format!("cannot read '{}': {reason}", shown(path.as_bytes()));
    if !std::fs::metadata(&path).map_err(|error| unreadable(&error))?.is_file() {
        return Err(unreadable(&"it is not a regular file"));
    }
    let contents = std::fs::read(&path).map_err(|error| unreadable(&error))?;
    Ok((path.display().to_string(), contents))
}

impl Assembler {
    pub(super) fn directive(&mut self, name: &str, cursor: &mut Cursor) -> Result<()> {
        match name {
            ".text" | ".data" | ".bss" | ".subsection" => {
                let whole = if name == ".subsection" { self.section } else { self.object.plain_section(name) };
                let number = if cursor.is_at_end() { 0 } else { self.constant_of(cursor)? };
                self.previous = std::mem::replace(&mut self.section, self.object.subsection(whole, number));
            }
            ".section" | ".pushsection" => {
                self.section_stack.extend((name == ".pushsection").then_some((self.section, self.previous)));
                let section = self.named_section(cursor)?;
                self.previous = std::mem::replace(&mut self.section, section);
            }
            ".popsection" => (self.section, self.previous) = self.section_stack.pop().ok_or("no section was pushed")?,
            ".previous" => std::mem::swap(&mut self.section, &mut self.previous),

            ".globl" | ".global" => self.each_symbol(cursor, |symbol| {
                symbol.binding = if symbol.binding == Binding::Weak { Binding::Weak } else { Binding::Global };
                symbol.is_declared = true;
            })?,
            ".weak" => self.each_symbol(cursor, |symbol| symbol.binding = Binding::Weak)?,
            ".local" => self.each_symbol(cursor, |symbol| symbol.binding = Binding::Local)?,
            ".hidden" => self.each_symbol(cursor, |symbol| symbol.visibility = Visibility::Hidden)?,
            ".protected" => self.each_symbol(cursor, |symbol| symbol.visibility = Visibility::Protected)?,
            ".internal" => self.each_symbol(cursor, |symbol| symbol.visibility = Visibility::Internal)?,
            ".type" => self.symbol_type(cursor)?,
            ".size" => {
                let symbol = self.symbol_and_comma(cursor)?;
                self.object.symbols[symbol].size = Some(self.sum(cursor)?);
            }
            ".comm" | ".lcomm" => self.common(cursor, name == ".lcomm")?,
            ".set" | ".equ" | ".equiv" | ".eqv" => {
                let symbol = cursor.name()?;
                cursor.expect(b',')?;
                self.assign(&symbol, cursor, matches!(name, ".set" | ".equ"))?;
            }
            ".weakref" => {
                let (alias, target) = (self.symbol_and_comma(cursor)?, self.object.symbol(&cursor.name()?));
                self.define(alias, Definition::Equal(Box::new(Expression::of(Target::Symbol(target)))))?;
                // It is no alias: what mentions it names the target.
                self.object.symbols[alias].name.clear();
                self.weak_references.push(target);
            }
            ".symver" => {
                let symbol = self.symbol_and_comma(cursor)?;
                let name = cursor.name_of(|byte| is_word_byte(byte) || byte == b'@')?;
                let renames = (cursor.eat(b',') && cursor.keyword() == "remove") || name.contains("@@@");
                self.versions.push((symbol, name, renames));
            }

            ".byte" => self.values(cursor, 1)?,
            ".short" | ".word" | ".hword" | ".value" | ".2byte" => self.values(cursor, 2)?,
            ".long" | ".int" | ".4byte" => self.values(cursor, 4)?,
            ".quad" | ".8byte" => self.values(cursor, 8)?,
            ".octa" | ".float" | ".single" | ".double" => self.list(cursor, |assembler, cursor| {
                let word = cursor.take_while(|byte| is_word_byte(byte) || matches!(byte, b'+' | b'-'));
                let text = String::from_utf8_lossy(word);
                let bytes = match name {
                    ".octa" => parse_number(word).map(|number| number.to_le_bytes().to_vec()),
                    ".double" => text.parse().ok().map(|number: f64| number.to_le_bytes().to_vec()),
                    _ => text.parse().ok().map(|number: f32| number.to_le_bytes().to_vec()),
                };
                assembler.out().bytes.extend(bytes.ok_or_else(|| format!("'{}' is not a number", shown(word)))?);
                Ok(())
            })?,
            ".ascii" | ".asciz" | ".string" => self.list(cursor, |assembler, cursor| {
                assembler.out().bytes.extend(cursor.string()?);
                while cursor.peek() == Some(b'"') {
                    assembler.out().bytes.extend(cursor.string()?);
                }
                assembler.out().bytes.extend((name != ".ascii").then_some(0));
                Ok(())
            })?,
            ".uleb128" | ".sleb128" => self.list(cursor, |assembler, cursor| {
                let (value, is_signed, origin) = (assembler.sum(cursor)?, name == ".sleb128", assembler.origin);
                match value.as_number() {
                    Some(number) if is_signed => assembler.out().signed_leb128(number),
                    Some(number) => assembler.out().unsigned_leb128(number as u64),
                    None => assembler.out().stretch(StretchKind::Leb128 { value: Box::new(value), is_signed, origin }),
                }
                Ok(())
            })?,
            ".zero" | ".skip" | ".space" => {
                let count = self.sum(cursor)?;
                self.space(Expression::Sum(count), cursor, false)?;
            }
            ".org" => self.advance_to(cursor)?,
            ".fill" => self.fill(cursor)?,
            ".nops" => {
                let count = self.constant_of::<u16>(cursor)?;
                write_no_ops(&mut self.out().bytes, count.into());
            }
            ".incbin" => {
                let (_, bytes) = read_file(cursor)?;
                let (skipped, count) = (self.optional(cursor)?.unwrap_or(0) as usize, self.optional(cursor)?);
                let part =
                    bytes.get(skipped..).and_then(|rest| rest.get(..count.map_or(rest.len(), |count| count as usize)));
                self.out().bytes.extend_from_slice(part.ok_or("the range is not within the file")?);
            }
            ".align" | ".balign" | ".p2align" => self.align(cursor, name == ".p2align")?,

            ".purgem" => drop(self.macros.remove(&cursor.keyword())),
            ".error" => return Err(shown(&cursor.string().unwrap_or_else(|_| b"'.error' was reached".to_vec()))),
            ".err" | ".abort" => return Err(format!("'{name}' was reached")),
            ".att_syntax" if cursor.keyword() != "noprefix" => self.is_intel = false,
            ".intel_syntax" => {
                cursor.keyword();
                self.is_intel = true;
            }
            ".altmacro" | ".noaltmacro" => self.has_alternate_macros = name == ".altmacro",
            ".reloc" => self.relocation(cursor)?,
            // None of these changes the object's meaning.
            ".ident" | ".addrsig" | ".addrsig_sym" | ".extern" | ".arch" | ".code64" | ".warning" | ".print" => {
                cursor.take_rest();
            }
            ".file" => self.file(cursor)?,
            ".loc" => self.line_row(cursor)?,
            _ if name.starts_with(".cfi_") => self.frame_directive(&name[".cfi_".len()..], cursor)?,
            _ => return Err(format!("the directive '{}' is not supported", shown(name.as_bytes()))),
        }
        Ok(())
    }

    pub(super) fn list(
        &mut self,
        cursor: &mut Cursor,
        mut item: impl FnMut(&mut Self, &mut Cursor) -> Result<()>,
    ) -> Result<()> {
        while !cursor.is_at_end() {
            item(self, cursor)?;
            if !cursor.eat(b',') {
                break;
            }
        }
        Ok(())
    }

    /// A further argument, which may be left empty.
    fn optional(&mut self, cursor: &mut Cursor) -> Result<Option<i64>> {
        (cursor.eat(b',') && !matches!(cursor.peek(), None | Some(b','))).then(|| self.constant(cursor)).transpose()
    }

    fn named_section(&mut self, cursor: &mut Cursor) -> Result<SectionId> {
        let mut key = SectionKey::named(cursor.name_of(|byte| byte != b',' && !byte.is_ascii_whitespace())?);
        let mut kind = SectionKind::conventional(&key.name).unwrap_or(SectionKind::bits(SectionFlags(0)));
        let mut ahead = *cursor;
        if ahead.eat(b',') && ahead.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            *cursor = ahead;
            key.subsection = self.constant_of(cursor)?;
        }
        let letters = if cursor.eat(b',') { cursor.string()? } else { Vec::new() };
        for letter in &letters {
            kind.flags |= match letter {
                b'a' => SHF_ALLOC,
                b'w' => SHF_WRITE,
                b'x' => SHF_EXECINSTR,
                b'M' => SHF_MERGE,
                b'S' => SHF_STRINGS,
                b'T' => SHF_TLS,
                b'R' => SHF_GNU_RETAIN,
                b'e' => SHF_EXCLUDE,
                b'G' | b'o' => continue,
                b'?' => {
                    key.group = self.object.sections[self.section].key.group;
                    continue;
                }
                _ => return Err(format!("unknown section flag '{}'", shown(&[*letter]))),
            };
        }
        if cursor.eat(b',') {
            let _ = cursor.eat(b'@') || cursor.eat(b'%');
            kind.ty = match cursor.name()?.as_str() {
                "progbits" => SHT_PROGBITS,
                "nobits" => SHT_NOBITS,
                "note" => SHT_NOTE,
                "init_array" => SHT_INIT_ARRAY,
                "fini_array" => SHT_FINI_ARRAY,
                "preinit_array" => SHT_PREINIT_ARRAY,
                "unwind" => SHT_X86_64_UNWIND,
                other => return Err(format!("unknown section type '{}'", shown(other.as_bytes()))),
            };
        }
        if letters.contains(&b'M') {
            cursor.expect(b',')?;
            kind.entry_size = self.constant_of(cursor)?;
        }
        if letters.contains(&b'o') {
            cursor.expect(b',')?;
            key.linked_to = self.object.symbol(&cursor.name()?);
        }
        if letters.contains(&b'G') {
            cursor.expect(b',')?;
            key.group = Some(Group { signature: self.object.symbol(&cursor.name()?), is_comdat: false });
        }
        while cursor.eat(b',') {
            match (cursor.keyword().as_str(), &mut key.group) {
                ("comdat", Some(group)) => group.is_comdat = true,
                ("unique", _) if cursor.eat(b',') => key.unique = Some(self.constant_of(cursor)?),
                _ => return Err("expected 'comdat' or 'unique'".to_owned()),
            }
        }
        Ok(self.object.section(key, kind))
    }

    fn each_symbol(&mut self, cursor: &mut Cursor, change: impl Fn(&mut Symbol)) -> Result<()> {
        self.list(cursor, |assembler, cursor| {
            let symbol = assembler.object.symbol(&cursor.name()?);
            change(&mut assembler.object.symbols[symbol]);
            Ok(())
        })
    }

    fn symbol_and_comma(&mut self, cursor: &mut Cursor) -> Result<SymbolId> {
        let symbol = self.object.symbol(&cursor.name()?);
        cursor.expect(b',').map(|()| symbol)
    }

    fn symbol_type(&mut self, cursor: &mut Cursor) -> Result<()> {
        let symbol = self.object.symbol(&cursor.name()?);
        cursor.eat(b',');
        let _ = cursor.eat(b'@') || cursor.eat(b'%');
        self.object.symbols[symbol].ty = match cursor.name()?.as_str() {
            "function" | "STT_FUNC" => SymbolType::Function,
            "object" | "STT_OBJECT" | "common" | "STT_COMMON" => SymbolType::Data,
            "tls_object" | "STT_TLS" => SymbolType::ThreadLocal,
            "gnu_indirect_function" | "STT_GNU_IFUNC" => SymbolType::Indirect,
            "notype" | "STT_NOTYPE" => SymbolType::None,
            other => return Err(format!("unknown symbol type '{}'", shown(other.as_bytes()))),
        };
        Ok(())
    }

    fn common(&mut self, cursor: &mut Cursor, is_local: bool) -> Result<()> {
        let symbol = self.symbol_and_comma(cursor)?;
        let size: u64 = self.constant_of(cursor)?;
        let alignment = self.optional(cursor)?.map_or(Ok(size.clamp(1, 16).next_power_of_two()), checked_alignment)?;
        self.object.symbols[symbol].ty = SymbolType::Data;
        if !is_local && self.object.symbols[symbol].binding != Binding::Local {
            if let Definition::Common { size: earlier_size, alignment: earlier } =
                &mut self.object.symbols[symbol].definition
                && *earlier_size == size
            {
                *earlier = alignment.max(*earlier);
                return Ok(());
            }
            return self.define(symbol, Definition::Common { size, alignment });
        }
        let section = self.object.plain_section(".bss");
        self.object.align(section, alignment);
        let start = self.object.here(section);
        self.object.contents(section).fill(size, 0);
        self.object.symbols[symbol].size = Some(Sum::number(size as i64));
        self.define(symbol, Definition::At(start))
    }

    pub(super) fn assign(&mut self, name: &str, cursor: &mut Cursor, may_change: bool) -> Result<()> {
        if name == "." {
            return self.advance_to(cursor);
        }
        if let Some(register) = self.register(cursor)? {
            self.register_names.insert(name.to_owned(), register);
            return Ok(());
        }
        self.register_names.remove(name);
        let value = self.sum(cursor)?;
        let mut symbol = self.object.symbol(name);
        // What has referred to the symbol so far keeps the old value, which loses the name.
        if may_change && matches!(self.object.symbols[symbol].definition, Definition::Equal(_)) {
            let old = &mut self.object.symbols[symbol];
            let blank = Symbol { definition: std::mem::take(&mut old.definition), ..Symbol::default() };
            let attributes = std::mem::replace(old, blank);
            symbol = self.object.new_symbol(name);
            self.object.symbols[symbol] = attributes;
        }
        self.define(symbol, Definition::Equal(Box::new(Expression::Sum(value))))
    }

    fn relocation(&mut self, cursor: &mut Cursor) -> Result<()> {
        let mut place = self.sum(cursor)?;
        place.plus = place.plus.or_else(|| Some(self.section_start()));
        cursor.expect(b',')?;
        let name = cursor.name()?;
        let ty =
            relocation_named(&name).ok_or_else(|| format!("unknown relocation type '{}'", shown(name.as_bytes())))?;
        let value = if cursor.eat(b',') { self.sum(cursor)? } else { Sum::number(0) };
        self.object.stated_relocations.push(StatedRelocation { place, ty, value, origin: self.origin });
        Ok(())
    }

    fn section_start(&mut self) -> Target {
        Target::Label(self.object.labels.push(Place { section: self.section, position: Position::default() }))
    }

    fn values(&mut self, cursor: &mut Cursor, size: u8) -> Result<()> {
        self.list(cursor, |assembler, cursor| {
            let (reference, origin) = (assembler.reference(cursor)?, assembler.origin);
            match reference.value.as_number() {
                Some(number) if size == 8 || matches!(number >> (8 * size), 0 | -1) => {
                    assembler.out().number(number as u64, size)
                }
                _ => assembler.out().modified_value(reference.value, size, reference.modifier, origin),
            }
            Ok(())
        })
    }

    fn fill_with(&mut self, count: u64, byte: u8) {
        let out = self.out();
        if count <= SMALL_FILL {
            out.bytes.resize(out.bytes.len() + count as usize, byte)
        } else {
            out.fill(count, byte)
        }
    }

    fn space(&mut self, count: Expression, cursor: &mut Cursor, is_exact: bool) -> Result<()> {
        let byte = self.optional(cursor)?.unwrap_or(0) as u8;
        match count {
            Expression::Sum(Sum { plus: None, minus: None, addend }) => self.fill_with(addend.max(0) as u64, byte),
            _ => {
                let (count, origin) = (self.object.symbol_for(count), self.origin);
                self.out().stretch(StretchKind::Space { count, byte, is_exact, origin });
            }
        }
        Ok(())
    }

    fn advance_to(&mut self, cursor: &mut Cursor) -> Result<()> {
        let mut target = self.sum(cursor)?;
        if target.as_number().is_some() {
            target.plus = Some(self.section_start());
        }
        let operands = [Expression::Sum(target), Expression::of(Target::Label(self.here()))];
        self.space(Expression::Binary(Operator::Subtract, Box::new(operands)), cursor, true)
    }

    fn fill(&mut self, cursor: &mut Cursor) -> Result<()> {
        let count = self.sum(cursor)?;
        let size = self.optional(cursor)?.unwrap_or(1).clamp(0, 8);
        if size == 1 {
            return self.space(Expression::Sum(count), cursor, false);
        }
        let count = count.as_number().ok_or("expected a constant expression")?.max(0) as u64;
        let (value, total) = (self.optional(cursor)?.unwrap_or(0) as u32, count.saturating_mul(size as u64));
        match value {
            _ if value == 0 || total == 0 => self.fill_with(total, 0),
            _ if total > LARGEST_PATTERN => {
                return Err(format!("a repeated pattern is larger than {} MiB", LARGEST_PATTERN >> 20));
            }
            _ => (0..count).for_each(|_| self.out().number(value.into(), size as u8)),
        }
        Ok(())
    }

    fn align(&mut self, cursor: &mut Cursor, is_logarithm: bool) -> Result<()> {
        let given = self.constant(cursor)?;
        let alignment = checked_alignment(if is_logarithm { 1 << given.clamp(0, 62) } else { given })?;
        let (fill, limit) = (self.optional(cursor)?, self.optional(cursor)?);
        let limit = limit.and_then(|limit| u32::try_from(limit).ok()).filter(|&limit| limit > 0).unwrap_or(u32::MAX);
        self.object.align_with(self.section, alignment, fill.map(|byte| byte as u8), limit);
        Ok(())
    }
}

fn checked_alignment(bytes: i64) -> Result<u64> {
    let is_valid = |bytes: &u64| bytes.is_power_of_two() && bytes.ilog2() <= LARGEST_ALIGNMENT_LOG2;
    let bytes = u64::try_from(bytes).ok().map(|bytes| bytes.max(1)).filter(is_valid);
    bytes.ok_or_else(|| format!("an alignment must be a power of two up to 2^{LARGEST_ALIGNMENT_LOG2}"))
}
