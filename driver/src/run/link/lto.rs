//! Turns a link's LTO objects into native ones: a trial link, the thin link, and the back ends.

use super::back_ends::run_back_ends;
use super::distributed::write_indices;
use super::inputs::{self, InputKind, LtoInput};
use super::{process, trial};
use crate::linker::argument::Argument;
use crate::linker::words::{self, Meaning};
use crate::plan::data::{Linker, Settings};
use crate::system::files::Scratch;
use object::{Object, ObjectSymbol};
use sancc_lto::{IDENTITY_SECTION, Resolution, Unit};
use sancc_options::LtoMode;
use sancc_support::{Result, error};
use std::collections::BTreeSet;
use std::path::Path;

/// Gives the arguments for the final link, or `None` if there is to be none.
pub fn make_native(
    linker: &Linker,
    arguments: &[Argument],
    settings: &Settings,
    scratch: &mut Scratch,
) -> Result<Option<Vec<Argument>>> {
    let options = &settings.lto;
    // Each input becomes one argument, so that another can take its place.
    let one_for_each = |word: words::Word| match word.value_of("library") {
        Some(name) => vec![Argument::Library(name.into())],
        None => arguments[word.positions].to_vec(),
    };
    let mut arguments: Vec<Argument> = words::parse(arguments).into_iter().flat_map(one_for_each).collect();
    let words = words::parse(&arguments);
    let has_lazy_objects = words.iter().any(|word| matches!(word.meaning, Meaning::Option("start-lib", _)));
    let wants_fat = settings.codegen.lto != LtoMode::None || options.index_only.is_some();
    let mut inputs = inputs::scan(&words, process::search(linker, &words), wants_fat)?;
    if options.index_only.is_none() {
        inputs.retain(|input| !input.units.is_empty());
        if inputs.is_empty() {
            return Ok(Some(arguments));
        }
    }
    for input in &mut inputs {
        if let Some(contents) = input.substitute.take() {
            arguments[input.position] = Argument::File(scratch.write(&input.path, &contents)?);
        }
    }

    // The back ends' code may need an archive member that the stubs did not show a need for. Then the link asks for
    // that by name, and starts over.
    let mut late_names = BTreeSet::<String>::new();
    let objects = loop {
        let mut resolution = trial::link(linker, &arguments, &late_names, scratch)?;
        let (units, origins) = take_claimed(&mut inputs, &mut resolution)?;
        let is_lost = |input: &&LtoInput| matches!(input.kind, InputKind::Object) && !input.units.is_empty();
        if let Some(lost) = inputs.iter().find(is_lost).filter(|_| !has_lazy_objects) {
            let name = lost.path.display();
            return Err(error!("the linker dropped the LTO object '{name}'; a script must keep {IDENTITY_SECTION}"));
        }
        let plans = sancc_lto::thin_link(&units, &resolution);
        if let Some(list) = &options.index_only {
            write_indices(&inputs, &units, &origins, &plans, list.as_deref(), options.emits_imports)?;
            return Ok(None);
        }
        let (objects, known) = (run_back_ends(&units, &plans, settings)?, late_names.len());
        late_names.extend(names_left_behind(&objects, &inputs, &resolution));
        if late_names.len() == known {
            break objects;
        }
        units.into_iter().zip(origins).for_each(|(unit, origin)| inputs[origin].units.push(unit));
    };
    let write = |(name, object): &(String, Vec<u8>)| {
        scratch.write(Path::new(&format!("{name}.lto.o")), object).map(Argument::File)
    };
    let mut objects = objects.iter().map(write).collect::<Result<Vec<_>>>()?;

    // Importing moves references between modules, so all go where the first stood: before any archive that they need.
    let mut inputs = inputs.into_iter().peekable();
    let (mut native, mut is_lazy) = (Vec::new(), false);
    for (position, argument) in arguments.into_iter().enumerate() {
        let input = inputs.next_if(|input| input.position == position);
        if let Argument::Other(option) = &argument
            && let Some(name @ ("start-lib" | "end-lib")) = option.to_str().map(|text| text.trim_start_matches('-'))
        {
            is_lazy = name == "start-lib";
        }
        if input.is_some() && !objects.is_empty() {
            // The trial has taken them already, though inlining may have left no reference that would.
            native.extend(is_lazy.then(|| Argument::Other("--end-lib".into())));
            native.append(&mut objects);
            native.extend(is_lazy.then(|| Argument::Other("--start-lib".into())));
        }
        match input.map(|input| input.kind) {
            None | Some(InputKind::Archive | InputKind::Native) => native.push(argument),
            Some(InputKind::Object) => {}
            Some(InputKind::WholeArchive(members)) => {
                for (name, contents) in members {
                    native.push(Argument::File(scratch.write(&name, &contents)?));
                }
            }
        }
    }
    Ok(Some(native))
}

/// Moves out the units that the trial link took, and gives the position of each one's input.
fn take_claimed(inputs: &mut [LtoInput], resolution: &mut Resolution) -> Result<(Vec<Unit>, Vec<usize>)> {
    let (mut units, mut origins) = (Vec::new(), Vec::new());
    for (index, input) in inputs.iter_mut().enumerate() {
        units.extend(input.units.extract_if(.., |unit| resolution.claim(unit)));
        origins.resize(units.len(), index);
    }
    if resolution.has_unclaimed() {
        return Err(
            "the linker took an LTO object that the command line does not name, as through a script; name it".into()
        );
    }
    Ok((units, origins))
}

/// The names that the native objects need and that only a unit which was not taken defines.
fn names_left_behind(objects: &[(String, Vec<u8>)], inputs: &[LtoInput], resolution: &Resolution) -> Vec<String> {
    let untaken = inputs.iter().flat_map(|input| &input.units).flat_map(Unit::defined_names);
    let offered: BTreeSet<&str> = untaken.filter(|name| !resolution.defines(name)).collect();
    let mut names = Vec::new();
    for file in objects.iter().filter(|_| !offered.is_empty()).flat_map(|(_, bytes)| object::File::parse(&bytes[..])) {
        let undefined = file.symbols().filter(|symbol| symbol.is_undefined() && !symbol.is_weak());
        names
            .extend(undefined.flat_map(|symbol| symbol.name()).filter(|name| offered.contains(name)).map(String::from));
    }
    names
}
