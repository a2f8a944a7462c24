//! Tells this very build of the compiler from all others.

use crate::system::files;
use object::Endianness;
use object::read::elf::{FileHeader, ProgramHeader};
use object::read::{ReadCache, ReadRef};
use sancc_support::{Result, error};
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_128;

/// A hash of the program. The linker has usually left one, which spares reading all of it for each compilation.
pub fn compiler_identity() -> Result<u128> {
    static IDENTITY: OnceLock<io::Result<u128>> = OnceLock::new();
    let find = || {
        let path = own_file()?;
        match build_id(&ReadCache::new(File::open(&path)?)) {
            Some(id) => Ok(xxh3_128(id)),
            None => Ok(xxh3_128(&std::fs::read(&path)?)),
        }
    };
    let explain = |error| error!("a cache needs to read sancc's own file, through /proc: {}", files::describe(error));
    IDENTITY.get_or_init(find).as_ref().copied().map_err(explain)
}

/// The file that this code was mapped from.
fn own_file() -> io::Result<PathBuf> {
    let (maps, address) = (std::fs::read("/proc/self/maps")?, own_file as fn() -> _ as usize);
    let path_if_own = |line: &[u8]| {
        let (start, rest) = line.utf8_chunks().next()?.valid().split_once('-')?;
        let [start, end] = [start, rest.split_once(' ')?.0].map(|number| usize::from_str_radix(number, 16).ok());
        let path = &line[line.iter().position(|&byte| byte == b'/')?..];
        (start?..end?).contains(&address).then(|| PathBuf::from(OsStr::from_bytes(path)))
    };
    let mapped = maps.split(|&byte| byte == b'\n').find_map(path_if_own).ok_or(io::ErrorKind::NotFound)?;
    // The link leads to what is running even after a new release is installed, but to the loader if that was the command.
    let link = PathBuf::from("/proc/self/exe");
    Ok(if link.read_link()? == mapped { link } else { mapped })
}

fn build_id<'f>(file: impl ReadRef<'f>) -> Option<&'f [u8]> {
    let header = object::elf::FileHeader64::<Endianness>::parse(file).ok()?;
    let endian = header.endian().ok()?;
    let segments = header.program_headers(endian, file).ok()?;
    let mut notes = segments.iter().filter_map(|segment| segment.notes(endian, file).ok()?).flatten().flatten();
    let note = notes.find(|note| note.name() == b"GNU" && note.n_type(endian) == object::elf::NT_GNU_BUILD_ID)?;
    Some(note.desc())
}
