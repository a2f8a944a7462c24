//! Finds the LTO units among a link's objects and archives. For an archive without any, only its index is read.

use super::Argument;
use crate::files;
use object::read::archive::{ArchiveFile, ArchiveMember};
use object::{Object, ObjectSymbol, ReadCache, ReadRef};
use sancc_lto::{MARKER_SYMBOL, Unit};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// An argument that brings LTO units.
pub struct LtoInput {
    /// Its position among the arguments.
    pub position: usize,
    pub path: PathBuf,
    pub units: Vec<Unit>,
    pub kind: InputKind,
}

pub enum InputKind {
    Object,
    /// It stays in the final link for its native members. Nothing is left there to pull a stub in.
    Archive,
    /// The linker would take its stubs again, so its native members, listed here by name, take its place.
    WholeArchive(Vec<(PathBuf, Vec<u8>)>),
}

pub fn scan(arguments: &[Argument], search_directories: &[PathBuf], is_static: bool) -> Result<Vec<LtoInput>, String> {
    let others = arguments.iter().filter_map(|argument| {
        if let Argument::Other(text) = argument { text.as_bytes().strip_prefix(b"-L") } else { None }
    });
    let directories: Vec<&Path> = search_directories
        .iter()
        .map(PathBuf::as_path)
        .chain(others.map(|path| Path::new(OsStr::from_bytes(path))))
        .collect();
    let (mut is_whole, mut wants_static, mut saved) = (false, is_static, Vec::new());
    let mut inputs = Vec::new();
    for (position, argument) in arguments.iter().enumerate() {
        let path = match argument {
            Argument::File(path) => Some(path.clone()),
            Argument::Library(name) => find_library(name, &directories, wants_static),
            Argument::Other(text) if !text.as_bytes().starts_with(b"-") => Some(PathBuf::from(text))
                .filter(|path| path.extension().is_some_and(|extension| extension == "a" || extension == "o")),
            Argument::Other(text) => {
                match text.to_string_lossy().trim_start_matches('-') {
                    option @ ("whole-archive" | "no-whole-archive") => is_whole = option == "whole-archive",
                    "Bstatic" | "static" | "dn" => wants_static = true,
                    "Bdynamic" | "dy" => wants_static = false,
                    "push-state" => saved.push((is_whole, wants_static)),
                    "pop-state" => (is_whole, wants_static) = saved.pop().unwrap_or_default(),
                    _ => {}
                }
                text.as_bytes()
                    .strip_prefix(b"-l")
                    .and_then(|name| find_library(OsStr::from_bytes(name), &directories, wants_static))
            }
        };
        if let Some(path) = path.filter(|path| may_hold_units(path)) {
            let (units, kind) = read(&path, is_whole)?;
            inputs.extend((!units.is_empty()).then_some(LtoInput { position, path, units, kind }));
        }
    }
    Ok(inputs)
}

fn find_library(name: &OsStr, directories: &[&Path], wants_static: bool) -> Option<PathBuf> {
    let names: Vec<OsString> = match name.as_bytes().strip_prefix(b":") {
        Some(exact) => vec![OsStr::from_bytes(exact).into()],
        None => [".so", ".a"][usize::from(wants_static)..]
            .iter()
            .map(|ending| OsString::from_iter(["lib".as_ref(), name, ending.as_ref()]))
            .collect(),
    };
    directories.iter().flat_map(|directory| names.iter().map(|name| directory.join(name))).find(|path| path.is_file())
}

/// A file that cannot be read is left for the linker to complain of, unless it may be a damaged LTO object.
fn may_hold_units(path: &Path) -> bool {
    let Ok(file) = std::fs::File::open(path) else { return false };
    let data = &ReadCache::new(file);
    match data.read_bytes_at(0, 4).unwrap_or_default() {
        b"\x7fELF" => object::File::parse(data)
            .map_or(true, |file| file.symbols().any(|symbol| symbol.name() == Ok(MARKER_SYMBOL))),
        magic if sancc_lto::is_llvm_bitcode(magic) => true,
        _ => match ArchiveFile::parse(data).and_then(|archive| archive.symbols()) {
            Ok(Some(symbols)) => symbols.flatten().any(|symbol| symbol.name() == MARKER_SYMBOL.as_bytes()),
            without_index => without_index.is_ok(),
        },
    }
}

fn read(path: &Path, is_whole: bool) -> Result<(Vec<Unit>, InputKind), String> {
    let (bytes, name) = (files::read(path)?, path.display());
    let Ok(archive) = ArchiveFile::parse(&bytes[..]) else {
        return Ok((sancc_lto::read_units(&name.to_string(), &bytes)?, InputKind::Object));
    };
    let damaged = |error: object::Error| format!("cannot read '{name}': {error}");
    let contents = |member: &ArchiveMember| match member.is_thin() {
        true => files::read(&path.with_file_name(OsStr::from_bytes(member.name()))),
        false => member.data(&bytes[..]).map(<[u8]>::to_vec).map_err(damaged),
    };
    let (mut units, mut native) = (Vec::new(), Vec::new());
    for member in archive.members() {
        let member = member.map_err(damaged)?;
        let (contents, member_name) = (contents(&member)?, Path::new(OsStr::from_bytes(member.name())));
        if contents.starts_with(b"\x7fELF") || sancc_lto::is_llvm_bitcode(&contents) {
            let found = sancc_lto::read_units(&format!("{name}({})", member_name.display()), &contents)?;
            native.extend((found.is_empty() && is_whole).then(|| (member_name.to_owned(), contents)));
            units.extend(found);
        }
    }
    Ok((units, if is_whole { InputKind::WholeArchive(native) } else { InputKind::Archive }))
}
