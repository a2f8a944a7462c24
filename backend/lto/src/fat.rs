//! The fat LTO object: native code that any linker takes, with a whole stub in a section that linkers drop.
//!
//! The section starts with a hash of the code and the symbols. If `ld -r` or `objcopy` has changed those, the stub no
//! longer stands for the object, which then counts as native.

use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, elf};
use sancc_ir::Module;
use xxhash_rust::xxh3::xxh3_128;

const SECTION: &str = ".sancc.fat";

/// Every fat object defines it, so an archive's index tells whether any member is one.
pub const FAT_MARKER_SYMBOL: &str = "__sancc_fat_lto_object";

/// An empty `stub` marks an object that was compiled for LTO but cannot take part.
pub fn write_fat_object(
    mut module: Module,
    stub: &[u8],
    generate_code: impl FnOnce(Module) -> Result<Vec<u8>, String>,
) -> Result<Vec<u8>, String> {
    module.assembly += &format!(
        "\n.pushsection {SECTION},\"e\"\n.weak {0}\n.hidden {0}\n{0}:\n.zero {1}\n.popsection\n",
        FAT_MARKER_SYMBOL,
        16 + stub.len()
    );
    let mut bytes = generate_code(module)?;
    let file = object::File::parse(&bytes[..]).map_err(|error| error.to_string())?;
    let range = file.section_by_name(SECTION).and_then(|section| section.file_range());
    let (start, size) = range.ok_or("the object lacks its LTO section")?;
    let contents = [&fingerprint(&file)[..], stub].concat();
    bytes[..(start + size) as usize][(start + size) as usize - contents.len()..].copy_from_slice(&contents);
    Ok(bytes)
}

/// The stub in a fat object, if it still stands for the code.
pub fn embedded_stub(bytes: &[u8]) -> Option<&[u8]> {
    let file = object::File::parse(bytes).ok()?;
    let (stored, stub) = file.section_by_name(SECTION)?.data().ok()?.split_first_chunk()?;
    (*stored == fingerprint(&file)).then_some(stub)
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
