//! The two steps of a distributed ThinLTO build: the thin link's indices, and a back end that works from one.

use super::back_ends::run_back_ends;
use super::inputs::{InputKind, LtoInput};
use crate::plan::data::Settings;
use crate::system::files;
use sancc_lto::{Index, Plan, Unit};
use sancc_support::{Result, error};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Writes an index beside each input. `origins` gives each unit's input.
pub fn write_indices(
    inputs: &[LtoInput],
    units: &[Unit],
    origins: &[usize],
    plans: &[Plan],
    list: Option<&Path>,
    emits_imports: bool,
) -> Result<()> {
    let is_lone = |position: usize| {
        let is_shared = origins.get(position + 1) == Some(&origins[position]);
        matches!(inputs[origins[position]].kind, InputKind::Object) && !is_shared
    };
    if let Some(position) = (0..units.len()).find(|&position| !units[position].is_thin() || !is_lone(position)) {
        return Err(error!(
            "'{}' cannot join a distributed build, which takes only separate -flto=thin objects",
            units[position].name
        ));
    }
    let path_of_unit = |position: usize| inputs[origins[position]].path.as_os_str().as_bytes().to_vec();
    let mut listed = Vec::new();
    for (number, input) in inputs.iter().enumerate() {
        let index = match origins.binary_search(&number) {
            Ok(position) => Index::new(position, &plans[position], units, path_of_unit),
            // A build cannot know beforehand which files have assembly, so these get a back end too.
            Err(_) if matches!(input.kind, InputKind::Native) => Index::default(),
            Err(_) => continue,
        };
        let beside = |ending: &str| PathBuf::from(OsString::from_iter([input.path.as_os_str(), ending.as_ref()]));
        files::write(&beside(".thinlto.bc"), &index.encode())?;
        if emits_imports {
            files::write(&beside(".imports"), &lines(index.objects.iter().skip(1).map(|object| &object.0[..])))?;
        }
        listed.push(input.path.as_os_str().as_bytes());
    }
    list.map_or(Ok(()), |list| files::write(list, &lines(listed.into_iter())))
}

fn lines<'p>(paths: impl Iterator<Item = &'p [u8]>) -> Vec<u8> {
    paths.flat_map(|path| path.iter().chain(b"\n")).copied().collect()
}

/// One back end of a distributed build: `sancc -x ir X.o -fthinlto-index=X.o.thinlto.bc -c`.
pub fn distributed_back_end(path: &Path, object: &[u8], index_path: &Path, settings: &Settings) -> Result<Vec<u8>> {
    let index = Index::decode(&files::read(index_path)?)
        .map_err(|error| error.within(format_args!("cannot read '{}'", index_path.display())))?;
    let mismatch =
        |path: &Path| error!("'{}' is not the object that '{}' was made for", path.display(), index_path.display());
    if index.objects.is_empty() {
        let is_native = sancc_lto::embedded_stub(&path.display().to_string(), object)?.is_some_and(<[u8]>::is_empty);
        return if is_native { Ok(object.to_vec()) } else { Err(mismatch(path)) };
    }
    let mut units = Vec::new();
    for (position, (listed, _)) in index.objects.iter().enumerate() {
        let path = if position == 0 { path } else { Path::new(OsStr::from_bytes(listed)) };
        let bytes = if position == 0 { object.to_vec() } else { files::read(path)? };
        let name = path.display().to_string();
        let stub = sancc_lto::embedded_stub(&name, &bytes)?.unwrap_or(&bytes);
        let unit = sancc_lto::read_units(&name, stub)?.into_iter().find(|unit| index.expects(position, unit));
        units.push(unit.ok_or_else(|| mismatch(path))?);
    }
    let objects = run_back_ends(&units, std::slice::from_ref(&index.plan), settings)?;
    Ok(objects.into_iter().flat_map(|(_, object)| object).collect())
}
