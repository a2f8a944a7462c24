//! Locations, and the tables that turn one into a file, a line and a chain of macro expansions.
//!
//! Every inclusion of a file and every macro expansion takes a range of numbers, so a location is 32 bits.

pub use crate::normalize::Text;
use crate::{Symbol, limits};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location(u32);

const IN_EXPANSION: u32 = 1 << 31;
const IN_ARGUMENT: u32 = 1 << 30;
const OFFSET: u32 = IN_ARGUMENT - 1;

impl Location {
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn advanced(self, bytes: u32) -> Self {
        Self(self.0 + bytes)
    }

    /// The number of bytes from `earlier`, which is in the same file.
    #[inline]
    pub fn distance_from(self, earlier: Self) -> u32 {
        self.0 - earlier.0
    }

    /// Marks a token as having been passed to a macro.
    #[inline]
    pub fn as_argument(self) -> Self {
        Self(self.0 | IN_ARGUMENT)
    }

    /// Whether the token came from the body or an argument of a macro.
    pub fn is_in_macro(self) -> bool {
        self.0 > OFFSET
    }

    pub fn is_argument(self) -> bool {
        self.0 & IN_ARGUMENT != 0
    }

    pub fn is_in_macro_body(self) -> bool {
        self.0 & IN_EXPANSION != 0
    }
}

/// One inclusion of a file.
pub struct File<'a> {
    pub name: &'a [u8],
    pub text: Rc<Text<'a>>,
    pub start: Location,
    pub included_at: Location,
    pub is_system: bool,
    pub overrides: Vec<LineOverride<'a>>,
}

/// The effect of `#line`, a line marker or `#pragma GCC system_header` on the rest of a file.
#[derive(Clone, Copy)]
pub struct LineOverride<'a> {
    pub from: Location,
    pub name: &'a [u8],
    /// The number of the line that holds `from`.
    pub line: u32,
    pub is_system: bool,
}

#[derive(Clone, Copy)]
struct Expansion {
    start: u32,
    body: Location,
    call: Location,
    name: Symbol,
}

/// One step outwards from a token of a macro's body.
pub struct ExpansionStep {
    pub name: Symbol,
    pub spelling: Location,
    pub call: Location,
}

/// A place as the user knows it.
#[derive(Clone, Copy, Default)]
pub struct Position<'a> {
    pub file: &'a [u8],
    pub line: u32,
    pub column: u32,
    pub is_system: bool,
}

#[derive(Default)]
pub struct Sources<'a> {
    files: Vec<File<'a>>,
    expansions: Vec<Expansion>,
    used_by_files: u32,
    used_by_expansions: u32,
    // Queries come nearly in order, so each search starts from the last answer.
    last_file: Cell<usize>,
    last_line: Cell<usize>,
    last_expansion: Cell<usize>,
}

/// The index of the last item whose key is at most `target`.
#[inline]
fn search<T>(items: &[T], hint: &Cell<usize>, target: u32, key: impl Fn(&T) -> u32) -> usize {
    let mut index = hint.get();
    if items.get(index).is_some_and(|item| key(item) <= target) {
        for _ in 0..4 {
            if items.get(index + 1).is_none_or(|next| key(next) > target) {
                hint.set(index);
                return index;
            }
            index += 1;
        }
    }
    hint.set(items.partition_point(|item| key(item) <= target).saturating_sub(1));
    hint.get()
}

impl<'a> Sources<'a> {
    /// Returns the location of the first byte, or nothing if there is too much source text.
    pub fn add_file(
        &mut self,
        name: &'a [u8],
        text: Rc<Text<'a>>,
        included_at: Location,
        is_system: bool,
    ) -> Option<Location> {
        let start = Location(self.used_by_files + 1);
        let end = u32::try_from(text.bytes.len()).ok()?.checked_add(start.0)?;
        if end >= limits::SOURCE_BYTES {
            return None;
        }
        self.used_by_files = end;
        self.files.push(File { name, text, start, included_at, is_system, overrides: Vec::new() });
        Some(start)
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub fn add_override(&mut self, entry: LineOverride<'a>) {
        let index = self.file_index(entry.from);
        self.files[index].overrides.push(entry);
    }

    /// Takes `length` locations that stand for the macro text at `body`, if any are left.
    #[inline]
    pub fn add_expansion(&mut self, name: Symbol, body: Location, length: u32, call: Location) -> Option<Location> {
        let start = self.used_by_expansions;
        if start + length >= OFFSET {
            return None;
        }
        self.used_by_expansions += length;
        self.expansions.push(Expansion { start, body, call, name });
        Some(Location(start | IN_EXPANSION))
    }

    pub fn expansion_step(&self, location: Location) -> Option<ExpansionStep> {
        location.is_in_macro_body().then(|| {
            let offset = location.0 & OFFSET;
            let entry = self.expansions[search(&self.expansions, &self.last_expansion, offset, |entry| entry.start)];
            ExpansionStep { name: entry.name, spelling: entry.body.advanced(offset - entry.start), call: entry.call }
        })
    }

    /// The place in a file whose expansion gave this token.
    #[inline]
    pub fn file_location(&self, mut location: Location) -> Location {
        while let Some(step) = self.expansion_step(location) {
            location = step.call;
        }
        Location(location.0 & OFFSET)
    }

    fn file_index(&self, location: Location) -> usize {
        search(&self.files, &self.last_file, location.0, |file| file.start.0)
    }

    pub fn file(&self, location: Location) -> &File<'a> {
        &self.files[self.file_index(self.file_location(location))]
    }

    pub fn position(&self, location: Location) -> Position<'a> {
        let location = self.file_location(location);
        if location == Location::NONE {
            return Position::default();
        }
        let file = &self.files[self.file_index(location)];
        let starts = file.text.line_starts();
        let offset = location.distance_from(file.start);
        let index = search(starts, &self.last_line, offset, |&start| start);
        let column = offset - starts[index] + 1;
        match file.override_at(location) {
            None => Position { file: file.name, line: index as u32 + 1, column, is_system: file.is_system },
            Some(entry) => {
                let first = starts.partition_point(|&start| start <= entry.from.distance_from(file.start)) - 1;
                let line = entry.line.wrapping_add((index - first) as u32);
                Position { file: entry.name, line, column, is_system: entry.is_system }
            }
        }
    }

    /// The start of the first line that `position` knows by this name and number. It is slow.
    pub fn find_line(&self, name: &[u8], line: u32) -> Option<Location> {
        let files = self.files.iter().filter(|file| file.name == name || !file.overrides.is_empty());
        let mut starts = files.flat_map(|file| file.text.line_starts().iter().map(|&start| file.start.advanced(start)));
        starts.find(|&start| {
            let position = self.position(start);
            (position.line, position.file) == (line, name)
        })
    }

    /// The place in the file as it was saved, whatever `#line` says.
    pub(crate) fn saved_position(&self, location: Location) -> Position<'a> {
        let (location, file) = (self.file_location(location), self.file(location));
        let (starts, offset) = (file.text.line_starts(), location.distance_from(file.start));
        let index = search(starts, &self.last_line, offset, |&start| start);
        Position {
            file: file.name,
            line: index as u32 + 1,
            column: offset - starts[index] + 1,
            is_system: file.is_system,
        }
    }

    /// From the start of the line that holds `location` to the start of the next.
    pub(crate) fn line_range(&self, location: Location) -> std::ops::Range<Location> {
        let (file, line) = (self.file(location), self.saved_position(location).line as usize);
        let starts = file.text.line_starts();
        let end = starts.get(line).copied().unwrap_or(file.text.bytes.len() as u32);
        file.start.advanced(starts[line - 1])..file.start.advanced(end)
    }

    /// The text of the line that holds `location`.
    pub fn line_text(&self, location: Location) -> &'a [u8] {
        let file = self.file(location);
        let starts = file.text.line_starts();
        let index = search(starts, &self.last_line, self.file_location(location).distance_from(file.start), |&at| at);
        let end = starts.get(index + 1).map_or(file.text.bytes.len(), |&next| next as usize);
        file.text.bytes[starts[index] as usize..end].trim_ascii_end()
    }

    pub fn is_in_system_header(&self, location: Location) -> bool {
        let location = self.file_location(location);
        location != Location::NONE && {
            let file = self.file(location);
            file.override_at(location).map_or(file.is_system, |entry| entry.is_system)
        }
    }

    /// Whether the token was written in the body of a macro that a system header defines.
    pub fn is_in_system_macro(&self, location: Location) -> bool {
        self.expansion_step(location).is_some_and(|step| self.is_in_system_header(step.spelling))
    }

    /// The same for a header that the compiler carries, whose macros are not written as other compilers' are.
    pub fn is_in_built_in_macro(&self, location: Location) -> bool {
        self.expansion_step(location).is_some_and(|step| self.file(step.spelling).name.starts_with(b"<sancc/"))
    }

    pub fn is_in_main_file(&self, location: Location) -> bool {
        self.file(location).included_at == Location::NONE && !self.is_in_system_header(location)
    }
}

impl<'a> File<'a> {
    /// The predefined macros, or those of the command line.
    pub fn is_generated(&self) -> bool {
        self.included_at == Location::NONE && self.start != Location(1)
    }

    fn override_at(&self, location: Location) -> Option<&LineOverride<'a>> {
        self.overrides[..self.overrides.partition_point(|entry| entry.from <= location)].last()
    }
}
