//! Tells this very build of the compiler from all others.

use crate::system::files;
use object::Endianness;
use object::read::elf::{FileHeader, ProgramHeader};
use object::read::{ReadCache, ReadRef};
use sancc_support::{Result, error};
use std::fs::File;
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_128;

/// Unlike the program's path, this still leads to what is running after a new release has been installed.
const OWN_FILE: &str = "/proc/self/exe";

/// A hash of the program. The linker has usually left one, which spares reading all of it for each compilation.
pub fn compiler_identity() -> Result<u128> {
    static IDENTITY: OnceLock<Result<u128>> = OnceLock::new();
    let find = || {
        let explain = |error| error!("cannot read '{OWN_FILE}', which a cache needs: {}", files::describe(&error));
        match build_id(&ReadCache::new(File::open(OWN_FILE).map_err(explain)?)) {
            Some(id) => Ok(xxh3_128(id)),
            None => Ok(xxh3_128(&std::fs::read(OWN_FILE).map_err(explain)?)),
        }
    };
    IDENTITY.get_or_init(find).clone()
}

fn build_id<'f>(file: impl ReadRef<'f>) -> Option<&'f [u8]> {
    let header = object::elf::FileHeader64::<Endianness>::parse(file).ok()?;
    let endian = header.endian().ok()?;
    let segments = header.program_headers(endian, file).ok()?;
    let mut notes = segments.iter().filter_map(|segment| segment.notes(endian, file).ok()?).flatten().flatten();
    let note = notes.find(|note| note.name() == b"GNU" && note.n_type(endian) == object::elf::NT_GNU_BUILD_ID)?;
    Some(note.desc())
}
