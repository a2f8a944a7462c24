//! Finding, reading, entering and leaving files.

use crate::lexer::Lexer;
use crate::token::TokenKind;
use crate::{Preprocessor, Token, headers};
use rustc_hash::FxHashMap;
use sancc_options::{PreprocessorOptions, Standard};
use sancc_source::{Location, Symbol, Text, Warning, limits};
use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) const COMMAND_LINE: &[u8] = b"<command line>";

struct Directory {
    /// Absent for the built-in headers.
    path: Option<PathBuf>,
    is_system: bool,
    holds_frameworks: bool,
}

/// A file, however many paths lead to it.
#[derive(Default)]
struct KnownFile<'a> {
    text: Option<Rc<Text<'a>>>,
    /// These are as they were when the file was found.
    size: u64,
    identity: Option<(u64, u64)>,
    /// While this macro is defined, the file has no effect.
    guard: Option<Symbol>,
    is_once_only: bool,
    /// Whether it is among the dependencies as the project's own, whatever included it first.
    is_listed_as_own: bool,
}

/// A file that the result depends on.
pub struct Dependency {
    pub path: PathBuf,
    pub is_system: bool,
    /// Its device and inode, if it has been looked up.
    pub identity: Option<(u64, u64)>,
}

impl Dependency {
    /// One of the project's own.
    pub fn on(path: &Path) -> Self {
        Self { path: path.to_owned(), is_system: false, identity: None }
    }
}

/// The result of a search.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub path: &'a [u8],
    file: usize,
    /// Where `#include_next` goes on searching.
    next_directory: Option<usize>,
    pub is_system: bool,
    pub builtin_text: Option<&'static str>,
}

pub(crate) struct OpenFile<'a> {
    header: Header<'a>,
    includer: Lexer<'a>,
    pub first_token: Location,
    pub outer_conditionals: usize,
    outer_packing: u32,
}

#[derive(Default)]
pub(crate) struct Includes<'a> {
    directories: Vec<Directory>,
    first_angled: usize,
    files: Vec<KnownFile<'a>>,
    by_path: FxHashMap<&'a [u8], Option<usize>>,
    by_inode: FxHashMap<(u64, u64), usize>,
    pub dependencies: Vec<Dependency>,
    /// What `-H` prints.
    pub trace: Vec<u8>,
}

impl Includes<'_> {
    pub fn new(options: &PreprocessorOptions) -> Self {
        let identity = |path: &PathBuf| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
        let directory = |path: &PathBuf, is_system: bool| Directory {
            path: Some(path.clone()),
            is_system,
            holds_frameworks: false,
        };
        let mut directories: Vec<_> = options.quote_directories.iter().map(|path| directory(path, false)).collect();
        let first_angled = directories.len();
        // A directory is searched once, and `-I` does not move a system directory forward.
        let system: Vec<_> =
            options.system_directories.iter().chain(&options.standard_directories).map(identity).collect();
        let mut seen = vec![None];
        let mut add = |paths: &[PathBuf], is_system: bool, directories: &mut Vec<Directory>| {
            for path in paths {
                let identity = identity(path);
                if !seen.contains(&identity) && (is_system || !system.contains(&identity)) {
                    seen.push(identity);
                    directories.push(directory(path, is_system));
                }
            }
        };
        add(&options.include_directories, false, &mut directories);
        let frameworks = |is_system: bool| {
            let chosen = options.framework_directories.iter().filter(move |entry| entry.1 == is_system);
            chosen.map(move |entry| Directory { holds_frameworks: true, ..directory(&entry.0, is_system) })
        };
        directories.extend(frameworks(false));
        add(&options.system_directories, true, &mut directories);
        if options.builtin_headers {
            directories.push(Directory { path: None, is_system: true, holds_frameworks: false });
        }
        add(&options.standard_directories, true, &mut directories);
        directories.extend(frameworks(true));
        Self { directories, first_angled, ..Self::default() }
    }

    fn add_file(&mut self) -> usize {
        self.files.push(KnownFile::default());
        self.files.len() - 1
    }

    fn identify(&mut self, path: &Path) -> Option<usize> {
        let metadata = path.metadata().ok().filter(|metadata| !metadata.is_dir())?;
        let inode = (metadata.dev(), metadata.ino());
        let file = self.by_inode.get(&inode).copied().unwrap_or_else(|| self.add_file());
        self.by_inode.insert(inode, file);
        (self.files[file].size, self.files[file].identity) = (metadata.len(), Some(inode));
        Some(file)
    }
}

pub(crate) fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

impl<'a> Preprocessor<'_, 'a> {
    fn probe(&mut self, path: &[u8], builtin_text: Option<&'static str>, is_system: bool) -> Option<Header<'a>> {
        let (path, file) = match self.includes.by_path.get_key_value(path) {
            Some((&path, &file)) => (path, file),
            None => {
                let path = &*self.context.arena.alloc_slice_copy(path);
                let file = match builtin_text {
                    Some(_) => Some(self.includes.add_file()),
                    None => self.includes.identify(as_path(path)),
                };
                self.includes.by_path.insert(path, file);
                (path, file)
            }
        };
        Some(Header { path, file: file?, next_directory: None, is_system, builtin_text })
    }

    pub(crate) fn find_header(&mut self, name: &[u8], is_angled: bool, is_next: bool) -> Option<Header<'a>> {
        let current = self.files.last()?.header;
        if name.starts_with(b"/") {
            return self.probe(name, None, false);
        }
        let resumed = current.next_directory.filter(|_| is_next);
        if !is_angled && resumed.is_none() && current.builtin_text.is_none() {
            let directory = as_path(current.path).parent().unwrap_or(Path::new(""));
            let path = directory.join(as_path(name));
            let found = self.probe(path.as_os_str().as_bytes(), None, current.is_system);
            if let Some(header) = found.filter(|header| !is_next || header.file != current.file) {
                return Some(Header { next_directory: current.next_directory, ..header });
            }
        }
        let first = resumed.unwrap_or(if is_angled { self.includes.first_angled } else { 0 });
        let found = (first..self.includes.directories.len()).find_map(|index| {
            let directory = &self.includes.directories[index];
            let is_system = directory.is_system || current.is_system;
            let header = match &directory.path {
                Some(path) if directory.holds_frameworks => self.probe_framework(&path.clone(), name, is_system),
                Some(path) => self.probe(path.join(as_path(name)).as_os_str().as_bytes(), None, is_system),
                // Tools that read line markers know that a name in angle brackets is no file.
                None => self.probe(&[b"<sancc/", name, b">"].concat(), Some(headers::named(name)?), true),
            };
            Some(Header { next_directory: Some(index + 1), ..header? })
        });
        // A framework may have frameworks within it, which only its own headers see.
        found.or_else(|| {
            let is_framework = |path: &&Path| path.extension().is_some_and(|extension| extension == "framework");
            let umbrella = as_path(current.path).ancestors().filter(is_framework).last()?;
            self.probe_framework(&umbrella.join("Frameworks"), name, current.is_system)
        })
    }

    /// `Name/file.h` is a header of `Name.framework`.
    fn probe_framework(&mut self, directory: &Path, name: &[u8], is_system: bool) -> Option<Header<'a>> {
        let (framework, file) = name.split_at(memchr::memchr(b'/', name)?);
        let start = directory.join(as_path(framework));
        [&b".framework/Headers"[..], b".framework/PrivateHeaders"]
            .into_iter()
            .find_map(|folder| self.probe(&[start.as_os_str().as_bytes(), folder, file].concat(), None, is_system))
    }

    /// The folders of `--embed-dir=` come after those of headers.
    pub(crate) fn find_resource(&mut self, name: &[u8], is_angled: bool) -> Option<Header<'a>> {
        self.find_header(name, is_angled, false).or_else(|| {
            let mut directories = self.options.preprocessor.embed_directories.iter();
            directories.find_map(|path| self.probe(path.join(as_path(name)).as_os_str().as_bytes(), None, false))
        })
    }

    /// Reads a header name, written out or made by macros. Says whether it had angle brackets.
    pub(crate) fn header_name(&mut self) -> Option<(Vec<u8>, bool)> {
        if self.pending.is_empty()
            && let Some((name, is_angled)) = self.lexer.header_name(self.context)
        {
            return Some((name.to_vec(), is_angled));
        }
        let mut token = self.next_expanded();
        if let (TokenKind::String, [b'"', name @ .., b'"']) = (token.kind, self.spelling(token)) {
            return Some((name.to_vec(), false));
        }
        if token.kind == TokenKind::Less {
            let mut parts = Vec::new();
            loop {
                token = self.next_expanded();
                match token.kind {
                    TokenKind::Greater => return Some((self.join(&parts), true)),
                    TokenKind::LineEnd | TokenKind::End => break,
                    _ => parts.push(token),
                }
            }
        }
        self.pending.push(token);
        self.context.error(token.location, "expected \"FILENAME\" or <FILENAME>");
        None
    }

    pub(crate) fn include(&mut self, directive: Token, is_next: bool) -> Option<Header<'a>> {
        let location = Lexer::clone(&self.lexer).next(self.context).location;
        let (name, is_angled) = self.header_name()?;
        // Macros that expand to nothing may follow.
        let next = self.next_expanded();
        self.pending.push(next);
        self.expect_line_end(&self.text(directive));
        self.print_include(directive, &name, is_angled);
        if is_next {
            self.check_next_search(directive.location);
        }
        let mut header = self.find_header(&name, is_angled, is_next);
        let mut prefixes = self.options.preprocessor.system_prefixes.iter();
        if let (Some(header), Some(prefix)) = (&mut header, prefixes.rfind(|prefix| name.starts_with(&prefix.0))) {
            header.is_system = prefix.1 || header.builtin_text.is_some();
        }
        match header {
            // It may not be read again, since it has a guard or its text is at hand.
            Some(header) if !header.is_system => {
                if !std::mem::replace(&mut self.includes.files[header.file].is_listed_as_own, true) {
                    self.add_dependency(header);
                }
            }
            Some(_) => {}
            None if self.options.preprocessor.allows_missing_headers => {
                self.includes.dependencies.push(Dependency::on(as_path(&name)));
            }
            None => self.abandon(location, format!("'{}' file not found", String::from_utf8_lossy(&name))),
        }
        header
    }

    /// Reads at most `limit` bytes, which lets `#embed` take the start of a device.
    pub(crate) fn read_file(
        &mut self,
        header: Header<'a>,
        limit: Option<u64>,
        location: Location,
    ) -> Option<&'a mut [u8]> {
        let path = as_path(header.path);
        let limit = limit.unwrap_or(u64::MAX).min(limits::SOURCE_BYTES.into());
        let arena = self.context.arena;
        let read = |file: std::fs::File| {
            // With a byte to spare, the first read that falls short of a plain file's size has found its end.
            let size = self.includes.files[header.file].size.min(limit) as usize;
            let (mut file, buffer) = (file.take(limit), arena.alloc_slice_fill_copy(size + 1, 0u8));
            let length = file.read(buffer)?;
            if length == size && size > 0 {
                return Ok(&mut buffer[..length]);
            }
            let mut all = buffer[..length].to_vec();
            file.read_to_end(&mut all)?;
            Ok::<_, std::io::Error>(arena.alloc_slice_copy(&all))
        };
        match std::fs::File::open(path).and_then(read) {
            Ok(bytes) if bytes.len() < limits::SOURCE_BYTES as usize => {
                self.add_dependency(header);
                return Some(bytes);
            }
            Ok(_) => self.abandon_for_size(location),
            Err(error) => self.abandon(location, format!("cannot read '{}': {error}", path.display())),
        }
        None
    }

    fn abandon_for_size(&mut self, location: Location) {
        self.abandon(location, format!("source text exceeds the limit of {} bytes", limits::SOURCE_BYTES));
    }

    fn normalize(&mut self, path: &[u8], bytes: &'a mut [u8], location: Location) -> Option<Rc<Text<'a>>> {
        let language = &self.options.language;
        let by_default = !language.gnu_extensions && language.standard < Standard::C23;
        let trigraphs = self.options.preprocessor.trigraphs.unwrap_or(by_default);
        let text = Text::normalize(bytes, trigraphs && !self.options.preprocessor.preprocessed).map_err(|encoding| {
            let path = as_path(path).display();
            self.abandon(
                location,
                format!("'{path}' is encoded in {encoding}, which is not supported; save it as UTF-8"),
            );
        });
        text.ok().map(Rc::new)
    }

    pub(crate) fn enter_header(&mut self, header: Header<'a>, location: Location) {
        let known = &self.includes.files[header.file];
        let is_skipped = known.is_once_only || known.guard.is_some_and(|guard| self.definition(guard).is_some());
        let options = &self.options.preprocessor;
        if options.traces_headers && (!is_skipped || options.traces_skipped_headers) {
            self.trace_header(header);
        }
        if is_skipped {
            return;
        }
        let known = &self.includes.files[header.file];
        if self.files.len() > limits::INCLUDE_DEPTH {
            return self
                .abandon(location, format!("#include is nested deeper than the limit of {}", limits::INCLUDE_DEPTH));
        }
        if self.context.sources.file_count() > limits::INCLUSIONS {
            return self.abandon(location, format!("more files are included than the limit of {}", limits::INCLUSIONS));
        }
        let text = known.text.clone().or_else(|| match header.builtin_text {
            Some(text) => self.normalize(header.path, self.context.arena.alloc_slice_copy(text.as_bytes()), location),
            None => {
                self.read_file(header, None, location).and_then(|bytes| self.normalize(header.path, bytes, location))
            }
        });
        if let Some(text) = text {
            self.includes.files[header.file].text = Some(text.clone());
            self.enter(header, text, location);
        }
    }

    /// As in clang, what the command line includes is left out. So is a built-in header, which is no file.
    fn trace_header(&mut self, header: Header) {
        if header.builtin_text.is_none() && self.files.get(1).is_none_or(|file| file.header.path != COMMAND_LINE) {
            let depth = self.files.iter().filter(|file| file.header.builtin_text.is_none()).count();
            self.includes.trace.extend([&b".".repeat(depth)[..], b" ", header.path, b"\n"].concat());
        }
    }

    pub(crate) fn enter_main_file(&mut self, path: &Path, contents: &'a mut [u8]) {
        let file = self.includes.identify(path);
        if file.is_some() {
            self.includes.dependencies.push(Dependency::on(path));
        }
        let file = file.unwrap_or_else(|| self.includes.add_file());
        let path = self.context.arena.alloc_slice_copy(path.as_os_str().as_bytes());
        if let Some(text) = self.normalize(path, contents, Location::NONE) {
            self.includes.files[file].text = Some(text.clone());
            self.enter(
                Header { path, file, next_directory: None, is_system: false, builtin_text: None },
                text,
                Location::NONE,
            );
        }
    }

    pub(crate) fn enter_generated_file(&mut self, path: &'static [u8], text: Vec<u8>, is_system: bool) {
        let header =
            Header { path, file: self.includes.add_file(), next_directory: None, is_system, builtin_text: None };
        let text = Rc::new(Text::plain(self.context.arena.alloc_slice_copy(&text)));
        self.enter(header, text, Location::NONE);
    }

    fn enter(&mut self, header: Header<'a>, text: Rc<Text<'a>>, included_at: Location) {
        let bytes = text.bytes;
        self.expect_tokens_of(bytes);
        let is_system = header.is_system || self.context.sources.is_in_system_header(included_at);
        let is_checked = header.path != COMMAND_LINE
            && (!is_system || (included_at != Location::NONE && self.context.diagnostics.shows_system_headers()));
        let Some(start) = self.context.sources.add_file(header.path, text.clone(), included_at, is_system) else {
            return self.abandon_for_size(included_at);
        };
        let includer = std::mem::replace(&mut self.lexer, Lexer::new(bytes, start, self.dialect));
        if is_checked {
            self.lexer.check(&text, self.context);
        }
        let first_token = Lexer::clone(&self.lexer).next(self.context).location;
        self.files.push(OpenFile {
            header,
            includer,
            first_token,
            outer_conditionals: self.conditionals.len(),
            outer_packing: self.pragmas.packing.limit,
        });
        self.print_file_change(included_at, if self.files.len() > 1 { " 1" } else { "" });
    }

    /// Goes back to the including file, if there is one.
    #[cold]
    pub(crate) fn leave_file(&mut self) -> bool {
        self.lexer.report_oddities(self.context);
        if self.files.len() == 1 && !self.context.diagnostics.is_stopped() {
            self.report_unused_macros();
            self.report_open_packing();
        }
        let Some(file) = self.files.last() else { return false };
        for conditional in self.conditionals.split_off(file.outer_conditionals.min(self.conditionals.len())) {
            self.context.error(conditional.location, "unterminated conditional directive");
        }
        if self.files.len() == 1 || self.context.diagnostics.is_stopped() {
            return false;
        }
        if file.outer_packing != self.pragmas.packing.limit {
            let directive = self.context.sources.file(file.first_token).included_at;
            if directive != Location::NONE {
                self.context.warn(Warning::PragmaPack, directive, "this file leaves '#pragma pack' changed");
            }
        }
        self.lexer = file.includer;
        self.files.pop();
        self.print_file_change(Location::NONE, " 2");
        true
    }

    /// Called at the `#endif` of an `#ifndef` that opened the file.
    pub(crate) fn note_guard_end(&mut self, guard: Symbol) {
        let mut ahead = self.lexer;
        ahead.in_directive = false;
        if let (TokenKind::End, Some(file)) = (ahead.next(self.context).kind, self.files.last()) {
            let is_first_time = self.includes.files[file.header.file].guard.replace(guard).is_none();
            if is_first_time && self.definition(guard).is_none() {
                self.check_guard(guard);
            }
        }
    }

    /// `#include_next` and `__has_include_next` go on from where the current file was found.
    pub(crate) fn check_next_search(&mut self, location: Location) {
        if self.is_outside_headers() {
            let message = "outside a header, the search for the next one starts from the beginning";
            self.context.warn(Warning::IncludeNextOutsideHeader, location, message);
        } else if self.files.len() > 1 && self.files.last().is_some_and(|file| file.header.next_directory.is_none()) {
            let message = "this file was not found by the search path, so the search starts from the beginning";
            self.context.warn(Warning::IncludeNextAbsolutePath, location, message);
        }
    }

    pub(crate) fn has_read(&self, header: Header) -> bool {
        self.includes.files[header.file].text.is_some()
    }

    /// `__has_include`. The result depends on the file, though it is not read.
    pub(crate) fn has_header(&mut self, name: &[u8], is_angled: bool, is_next: bool) -> bool {
        let header = self.find_header(name, is_angled, is_next);
        header.inspect(|&header| self.add_dependency(header)).is_some()
    }

    pub(crate) fn add_dependency(&mut self, header: Header) {
        if header.builtin_text.is_none() {
            let (path, identity) = (as_path(header.path).to_owned(), self.includes.files[header.file].identity);
            self.includes.dependencies.push(Dependency { path, is_system: header.is_system, identity });
        }
    }

    /// When the file that is being read was last changed.
    pub(crate) fn modification_time(&self) -> Option<i64> {
        as_path(self.files.last()?.header.path).metadata().ok().map(|metadata| metadata.mtime())
    }

    pub(crate) fn mark_once_only(&mut self) {
        if let Some(file) = self.files.last() {
            self.includes.files[file.header.file].is_once_only = true;
        }
    }

    pub(crate) fn main_file_path(&self) -> &'a [u8] {
        self.files.first().map_or(b"", |file| file.header.path)
    }
}
