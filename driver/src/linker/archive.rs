//! Writes a GNU archive with a symbol index, for the link that takes a fat archive's stubs in place of its code.

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};
use sancc_support::{Result, error};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const MAGIC: &[u8] = b"!<arch>\n";
const HEADER_SIZE: usize = 60;

/// A member's name and contents.
pub type Member = (PathBuf, Vec<u8>);

fn push_member(archive: &mut Vec<u8>, name: &str, contents: &[u8]) {
    archive.extend(format!("{name:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, contents.len()).bytes());
    archive.extend_from_slice(contents);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}

pub fn write(members: &[Member]) -> Result<Vec<u8>> {
    let [mut body, mut long_names, mut symbol_names] = [const { Vec::<u8>::new() }; 3];
    let mut owners = Vec::new();
    for (name, contents) in members {
        let file = object::File::parse(&contents[..]).map_err(|error| error!("{}: {error}", name.display()))?;
        let symbols = file.symbols();
        for symbol in symbols.filter(|symbol| symbol.is_global() && !symbol.is_undefined()) {
            symbol_names.extend_from_slice(symbol.name_bytes().unwrap_or_default());
            symbol_names.push(0);
            owners.push(body.len());
        }
        push_member(&mut body, &format!("/{}", long_names.len()), contents);
        long_names.extend(name.file_name().unwrap_or_default().as_bytes());
        long_names.extend(b"/\n");
    }
    let table_sizes = [4 + 4 * owners.len() + symbol_names.len(), long_names.len()];
    let body_start = MAGIC.len() + table_sizes.iter().map(|size| HEADER_SIZE + size.next_multiple_of(2)).sum::<usize>();
    let mut index = Vec::new();
    for number in std::iter::once(owners.len()).chain(owners.iter().map(|offset| body_start + offset)) {
        index.extend(u32::try_from(number).map_err(|_| "a fat LTO archive may hold at most 4 GiB")?.to_be_bytes());
    }
    index.extend(symbol_names);

    let mut archive = MAGIC.to_vec();
    push_member(&mut archive, "/", &index);
    push_member(&mut archive, "//", &long_names);
    archive.extend(body);
    Ok(archive)
}

/// The files that a thin archive stands for.
pub fn thin_members(path: &Path) -> Vec<PathBuf> {
    let bytes = std::fs::read(path).unwrap_or_default();
    let members =
        ArchiveFile::parse(&bytes[..]).into_iter().flat_map(|archive| archive.members()).map_while(Result::ok);
    members.map(|member| path.with_file_name(OsStr::from_bytes(member.name()))).collect()
}
