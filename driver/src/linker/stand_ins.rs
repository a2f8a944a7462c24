//! Knows where mold or lld would quietly make another program than GNU ld does.
//!
//! What they refuse or warn of needs no rule here: such a link is done again with ld.

use super::search::Found;
use super::words::{Meaning, Word};
use object::read::archive::ArchiveFile;
use object::read::elf::{Dyn, ElfFile64, SectionHeader};
use object::{Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, ReadCache, ReadRef, elf};
use sancc_lto::{FAT_MARKER_SYMBOL, MARKER_SYMBOL};
use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    Mold,
    Lld,
}

impl Flavor {
    /// What brings it in line with ld.
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::Mold => &[],
            Self::Lld => &["--warn-backrefs", "-z", "nostart-stop-gc"],
        }
    }
}

/// Those that all three linkers read alike.
#[rustfmt::skip]
const COMMON_OPTIONS: [&str; 33] = [
    "(", ")", "Bdynamic", "Bstatic", "E", "S", "as-needed", "build-id", "compress-debug-sections", "disable-new-dtags",
    "enable-new-dtags", "end-group", "export-dynamic", "fatal-warnings", "gc-sections", "hash-style", "library",
    "library-path", "no-as-needed", "no-gc-sections", "no-undefined", "no-whole-archive", "optimize", "pop-state",
    "push-state", "rpath", "s", "soname", "start-group", "strip-all", "strip-debug", "undefined", "whole-archive",
];
const COMMON_KEYWORDS: [&str; 7] = ["defs", "lazy", "nodelete", "noexecstack", "norelro", "now", "relro"];

/// A library's stand-in, such as glibc's `libm.so`, has no other commands.
const LISTING_COMMANDS: [&[u8]; 4] = [b"AS_NEEDED", b"GROUP", b"INPUT", b"OUTPUT_FORMAT"];

/// The C library's parts and the compiler's, which lack nothing and ask nothing of a program.
#[rustfmt::skip]
const BASE_LIBRARIES: [&str; 12] = [
    "ld-linux-x86-64", "libanl", "libatomic", "libc", "libdl", "libgcc_s", "libm", "libmvec", "libpthread", "libresolv",
    "librt", "libstdc++",
];

/// The linkers put the segments in different orders.
const LAYOUT_SYMBOLS: [&[u8]; 8] =
    [b"__bss_start", b"__etext", b"_edata", b"_end", b"_etext", b"edata", b"end", b"etext"];

/// Instrumentation's tables, and the constructors that only register them, may be in any order.
const UNORDERED_SECTIONS: [&[u8]; 5] = [b"__llvm_", b"__sancov_", b"asan_globals", b"hwasan_globals", b"llvm_"];
const FIRST_PRIORITY_OF_PROGRAMS: u32 = 101;

pub struct Fit {
    pub flavors: &'static [Flavor],
    /// If not, the inputs need not be read again in search of LTO units.
    pub may_have_units: bool,
}

/// Gives the flavors that the link's options and files allow, or why it needs ld.
pub fn fit_for(words: &[Word], found: &Found, is_shared: bool) -> Result<Fit, String> {
    let has = |wanted: &str| words.iter().any(|word| word.value_of(wanted).is_some());
    for word in words {
        match word.meaning {
            Meaning::Option("z", keyword) if COMMON_KEYWORDS.iter().any(|&known| keyword == known) => {}
            Meaning::Option("z", keyword) => return Err(format!("the option '-z {}' is given", keyword.display())),
            Meaning::Option(name, _) if !COMMON_OPTIONS.contains(&name) => {
                return Err(format!("the option '{name}' is given"));
            }
            _ => {}
        }
    }
    if has("rpath") && !has("enable-new-dtags") && !has("disable-new-dtags") {
        return Err("which tag -rpath makes is settled when ld is built".into());
    }
    let tokens = &found.script_tokens;
    let is_command = |pair: &[Vec<u8>]| pair[1] == b"(" && !LISTING_COMMANDS.contains(&&pair[0][..]);
    if tokens.windows(2).any(is_command) || tokens.iter().any(|token| token == b"{" || token == b"=") {
        return Err("an input is a linker script".into());
    }

    let mut inputs = Inputs::default();
    for path in &found.paths {
        inputs.add(path).map_err(|reason| format!("'{}' {reason}", path.display()))?;
    }
    // ld reads such a library too, for what it defines and for what it wants of the program.
    if let Some(name) = inputs.needed.iter().find(|&name| !inputs.libraries.contains(name)) {
        return Err(format!("a library needs '{}', which is not linked", name.escape_ascii()));
    }
    if !inputs.libraries.is_empty() && has("as-needed") {
        return Err("ld alone keeps a library that only another one needs, under --as-needed".into());
    }
    // mold says nothing if a library lacks a symbol, and takes a symbol from an archive wherever that stands. It also
    // leaves a weak reference null for good, and exports no bounds of sections.
    let is_exporting = is_shared || has("export-dynamic") || has("E");
    let is_plain = inputs.libraries.is_empty() && !inputs.has_order && !inputs.has_weak_reference && !is_exporting;
    let flavors = if is_plain { &[Flavor::Mold, Flavor::Lld][..] } else { &[Flavor::Lld] };
    Ok(Fit { flavors, may_have_units: inputs.may_have_units })
}

#[derive(Default)]
struct Inputs {
    /// The names of the shared libraries, and of those that they need, but for the base ones.
    libraries: HashSet<Vec<u8>>,
    needed: Vec<Vec<u8>>,
    /// The symbols of the archives.
    offered: HashSet<Vec<u8>>,
    has_archive: bool,
    has_base_library: bool,
    /// Whether an archive comes before an object or after another library.
    has_order: bool,
    has_weak_reference: bool,
    /// Whether an archive so far has a weak definition. lld takes one for a later reference without a word.
    offers_weak: bool,
    may_have_units: bool,
}

fn is_base_library(name: &[u8]) -> bool {
    let stem = name.split(|&byte| byte == b'.').next().unwrap_or_default();
    BASE_LIBRARIES.iter().any(|base| base.as_bytes() == stem)
}

/// All copies of these are alike.
fn is_helper(symbol: &[u8]) -> bool {
    [&b"__sancc_"[..], b"__llvm_", b"DW.ref.", b"___asan_globals_registered"]
        .iter()
        .any(|start| symbol.starts_with(start))
}

const UNREADABLE: &str = "is of a kind that only ld may know";

impl Inputs {
    fn add(&mut self, path: &Path) -> Result<(), String> {
        let name = path.file_name().unwrap_or_default().as_bytes();
        let Ok(file) = std::fs::File::open(path) else { return Ok(()) };
        let data = &ReadCache::new(file);
        if self.offers_weak && !is_base_library(name) && name != b"libc_nonshared.a" {
            return Err("follows an archive with a weak definition".into());
        }
        match data.read_bytes_at(0, 7).unwrap_or_default() {
            // glibc keeps empty archives for the parts that it has merged.
            b"!<arch>" if data.len() == Ok(8) || name == b"libc_nonshared.a" => Ok(()),
            b"!<arch>" => self.add_archive(data),
            b"!<thin>" => Err("is a thin archive".into()),
            [0x7f, b'E', b'L', b'F', ..] => {
                let file = ElfFile64::<Endianness, _>::parse(data).map_err(|_| UNREADABLE)?;
                if file.kind() == ObjectKind::Dynamic {
                    return self.add_library(name, &file).map_err(|_| UNREADABLE.into());
                }
                self.has_order |= self.has_archive;
                self.add_object(&file).map(drop)
            }
            magic => {
                self.may_have_units |= sancc_lto::is_llvm_bitcode(magic) || sancc_lto::macho::is_object(magic);
                Ok(())
            }
        }
    }

    fn add_archive(&mut self, data: &ReadCache<std::fs::File>) -> Result<(), String> {
        self.has_order |= std::mem::replace(&mut self.has_archive, true) || self.has_base_library;
        let archive = ArchiveFile::parse(data).map_err(|_| UNREADABLE)?;
        // Each linker has its own order of looking for members, and of placing those that it takes.
        for symbol in archive.symbols().ok().flatten().ok_or("has no index")?.flatten() {
            if !self.offered.insert(symbol.name().to_vec()) && !is_helper(symbol.name()) {
                return Err(format!(
                    "has '{}', which another member of an archive has too",
                    symbol.name().escape_ascii()
                ));
            }
        }
        let mut ordered = 0;
        for member in archive.members() {
            let (offset, size) = member.map_err(|_| UNREADABLE)?.file_range();
            let object = ElfFile64::parse(data.range(offset, size)).map_err(|_| UNREADABLE)?;
            ordered += usize::from(self.add_object(&object)?);
            let mut weak = object.symbols().filter(|symbol| symbol.is_weak() && !symbol.is_undefined());
            self.offers_weak |= weak.any(|symbol| !symbol.name_bytes().is_ok_and(is_helper));
        }
        if ordered > 1 { Err("has several members with constructors or other lists".into()) } else { Ok(()) }
    }

    /// Says whether its place among the objects may matter.
    fn add_object<'d>(&mut self, file: &ElfFile64<'d, Endianness, impl ReadRef<'d>>) -> Result<bool, String> {
        let (mut has_plain_stack, mut is_ordered) = (false, false);
        for section in file.sections() {
            let name = section.name_bytes().map_err(|_| UNREADABLE)?;
            let is_executable = section.elf_section_header().sh_flags(file.endian()).contains(elf::SHF_EXECINSTR);
            has_plain_stack |= name == b".note.GNU-stack" && !is_executable;
            is_ordered |= is_list(name);
            // Only ld runs the old kind of constructors, warns for an object, and takes no hints of libraries.
            let starts: [&[u8]; 5] = [b".ctors", b".dtors", b".gnu.warning", b".gnu.lto_", b".deplibs"];
            if starts.iter().any(|start| name.starts_with(start)) {
                return Err(format!("has the section '{}'", name.escape_ascii()));
            }
        }
        for symbol in file.symbols() {
            let name = symbol.name_bytes().map_err(|_| UNREADABLE)?;
            self.may_have_units |= name == MARKER_SYMBOL.as_bytes() || name == FAT_MARKER_SYMBOL.as_bytes();
            if !symbol.is_undefined() && !symbol.is_common() {
                continue;
            }
            // Only ld lets a library's or an archive's definition replace a common symbol.
            if (symbol.is_common() && !is_helper(name)) || LAYOUT_SYMBOLS.contains(&name) {
                return Err(format!(
                    "has the {} symbol '{}'",
                    if symbol.is_common() { "common" } else { "linker's" },
                    name.escape_ascii()
                ));
            }
            self.has_weak_reference |= symbol.is_weak() && symbol.elf_symbol().st_visibility() == elf::STV_DEFAULT;
        }
        if has_plain_stack { Ok(is_ordered) } else { Err("may need an executable stack".into()) }
    }

    fn add_library<'d>(
        &mut self,
        file_name: &[u8],
        file: &ElfFile64<'d, Endianness, impl ReadRef<'d>>,
    ) -> object::Result<()> {
        let (endian, data, sections) = (file.endian(), file.data(), file.elf_section_table());
        let (mut name, mut needed) = (file_name, Vec::new());
        if let Some((entries, link)) = sections.dynamic(endian, data)? {
            let strings = sections.strings(endian, data, link)?;
            for entry in entries {
                match entry.d_tag(endian) {
                    elf::DT_SONAME => name = entry.string(endian, strings)?,
                    elf::DT_NEEDED => needed.push(entry.string(endian, strings)?),
                    _ => {}
                }
            }
        }
        self.has_base_library |= is_base_library(name);
        if !is_base_library(name) {
            self.libraries.insert(name.to_vec());
            self.needed.extend(needed.into_iter().filter(|name| !is_base_library(name)).map(<[u8]>::to_vec));
        }
        Ok(())
    }
}

/// Whether the program or its loader walks through the section.
fn is_list(section: &[u8]) -> bool {
    let name = str::from_utf8(section).unwrap_or_default();
    match [".init_array", ".fini_array", ".preinit_array"].iter().find_map(|start| name.strip_prefix(start)) {
        Some(priority) => {
            priority.trim_start_matches('.').parse().ok().is_none_or(|own: u32| own >= FIRST_PRIORITY_OF_PROGRAMS)
        }
        None => {
            !name.is_empty()
                && !name.contains('.')
                && !UNORDERED_SECTIONS.iter().any(|start| section.starts_with(start))
        }
    }
}
