//! The fat LTO object: native code that any linker takes, with a whole stub in a section that linkers drop.
//!
//! The section starts with a hash of the code and the symbols. If `ld -r` or `objcopy` has changed those, the stub no
//! longer stands for the object, which then counts as native. After the stub comes a seal, which tells damage from
//! such a change: those tools copy the section as it is, and lay the file out anew. The first objects had no seal.

use object::read::elf::FileHeader;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionFlags, elf};
use sancc_ir::Module;
use sancc_support::{Result, error};
use xxhash_rust::xxh3::xxh3_128;

const SECTION: &str = ".sancc.fat";

/// A seal is the object's `Outline`, a hash of the section so far, the length of that, and these bytes.
const SEAL_MAGIC: &[u8; 8] = b"SANCCFAT";
const OUTLINE_SIZE: usize = 32;
const CHECKSUM_SIZE: usize = 32;
const SEAL_SIZE: usize = OUTLINE_SIZE + CHECKSUM_SIZE;

/// A hash of the section headers, and one of all the bytes around our section.
type Outline = [[u8; 16]; 2];

/// Every fat object defines it, so an archive's index tells whether any member is one.
pub const FAT_MARKER_SYMBOL: &str = "__sancc_fat_lto_object";

/// An empty `stub` marks an object that was compiled for LTO but cannot take part.
pub fn write_fat_object(
    mut module: Module,
    stub: &[u8],
    generate_code: impl FnOnce(Module) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    module.assembly += &format!(
        "\n.pushsection {SECTION},\"e\"\n.weak {0}\n.hidden {0}\n{0}:\n.zero {1}\n.size {0}, {1}\n.popsection\n",
        FAT_MARKER_SYMBOL,
        16 + stub.len() + SEAL_SIZE
    );
    let mut bytes = generate_code(module)?;
    let file = object::File::parse(&bytes[..]).map_err(|error| error.to_string())?;
    let range = file.section_by_name(SECTION).and_then(|section| section.file_range());
    let (start, size) = range.ok_or("the object lacks its LTO section")?;
    let outline = outline(&bytes, (start, size)).ok_or("the object has no section headers")?;
    let mut contents = [&fingerprint(&file)[..], stub, outline.as_flattened()].concat();
    contents.extend(checksum(&contents));
    bytes[..(start + size) as usize][(start + size) as usize - contents.len()..].copy_from_slice(&contents);
    Ok(bytes)
}

/// The marker's size says so apart from the section, so that wiping out a seal does not hide the damage.
fn is_sealed(file: &object::File) -> bool {
    file.symbol_by_name(FAT_MARKER_SYMBOL).is_some_and(|marker| {
        let section = marker.section_index().and_then(|index| file.section_by_index(index).ok());
        section.is_some_and(|section| section.size() == marker.size())
    })
}

fn checksum(contents: &[u8]) -> Vec<u8> {
    [&xxh3_128(contents).to_le_bytes()[..], &(contents.len() as u64).to_le_bytes(), SEAL_MAGIC].concat()
}

fn outline(bytes: &[u8], (start, size): (u64, u64)) -> Option<Outline> {
    let headers = elf::FileHeader64::<LittleEndian>::parse(bytes).ok()?.e_shoff(LittleEndian);
    let (before, after) = (bytes.get(..start as usize)?, bytes.get(start.checked_add(size)? as usize..)?);
    Some([xxh3_128(bytes.get(headers as usize..)?), xxh3_128(before) ^ xxh3_128(after)].map(u128::to_le_bytes))
}

/// The stub in a fat object, if it still stands for the code.
pub fn embedded_stub<'b>(name: &str, bytes: &'b [u8]) -> Result<Option<&'b [u8]>> {
    let Ok(file) = object::File::parse(bytes) else { return Ok(None) };
    let Some(section) = file.section_by_name(SECTION) else { return Ok(None) };
    let damaged = || error!("cannot read '{name}': it is a damaged LTO object; compile it again");
    let whole = section.data().map_err(|_| damaged())?;
    let mut contents = whole;
    if whole.ends_with(SEAL_MAGIC) || is_sealed(&file) {
        let (sealed, written) = unseal(whole).ok_or_else(damaged)?;
        let found = section.file_range().and_then(|range| outline(bytes, range)).ok_or_else(damaged)?;
        if written.starts_with(&found[0]) && written != found.as_flattened() {
            return Err(damaged());
        }
        contents = sealed;
    }
    let (stored, stub) = contents.split_first_chunk().ok_or_else(damaged)?;
    // `ld -r` puts the sections of several objects one after the other.
    if *stored != fingerprint(&file) || whole.len() > contents.len() + SEAL_SIZE {
        return Ok(None);
    }
    if stub.is_empty() || is_whole_stub(stub) { Ok(Some(stub)) } else { Err(damaged()) }
}

/// What the last seal covers, and its outline, if they are intact.
fn unseal(section: &[u8]) -> Option<(&[u8], &[u8; OUTLINE_SIZE])> {
    let (before, stored) = section.split_last_chunk::<CHECKSUM_SIZE>()?;
    let length = u64::from_le_bytes(*stored[16..].first_chunk()?);
    let contents = &before[before.len().checked_sub(length.try_into().ok()?)?..];
    if checksum(contents) == stored { contents.split_last_chunk() } else { None }
}

/// A stub ends with its section headers.
fn is_whole_stub(stub: &[u8]) -> bool {
    let end = |header: &elf::FileHeader64<LittleEndian>| {
        let table_size = u64::from(header.e_shnum(LittleEndian)) * u64::from(header.e_shentsize(LittleEndian));
        header.e_shoff(LittleEndian).checked_add(table_size)
    };
    elf::FileHeader64::parse(stub).is_ok_and(|header| end(header) == Some(stub.len() as u64))
}

/// A sum, since `strip -g` may change the order.
fn fingerprint(file: &object::File) -> [u8; 16] {
    let is_loaded = |flags| matches!(flags, SectionFlags::Elf { sh_flags, .. } if sh_flags.0 & elf::SHF_ALLOC.0 != 0);
    let sections = file.sections().filter(|section| is_loaded(section.flags()) && section.size() > 0).map(|section| {
        xxh3_128(section.name_bytes().unwrap_or_default()) ^ xxh3_128(section.data().unwrap_or_default())
    });
    let symbols = file.symbols().filter(|symbol| symbol.is_global()).map(|symbol| {
        xxh3_128(symbol.name_bytes().unwrap_or_default()).wrapping_mul(if symbol.is_weak() { 3 } else { 1 })
    });
    sections.chain(symbols).fold(0, u128::wrapping_add).to_le_bytes()
}
