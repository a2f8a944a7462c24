//! Picks the fastest linker that makes of these inputs what ld would.

use super::process;
use crate::linker::argument::Argument;
use crate::linker::{stand_ins, words};
use crate::plan::data::{Linker, LinkerChoice};
use std::ffi::OsString;

pub struct StandIn {
    pub linker: Linker,
    /// Whether an input may be for LTO, which changes the arguments.
    pub may_have_units: bool,
}

/// The stand-in for ld, or why there is none.
pub fn stand_in(linker: &Linker, choice: &LinkerChoice, arguments: &[Argument]) -> Result<StandIn, String> {
    let installed = match choice {
        LinkerChoice::OnlyLd(reason) => return Err(reason.clone()),
        LinkerChoice::Faster(installed) => installed,
    };
    let words = words::parse(arguments, linker.dialect);
    let fit = stand_ins::fit_for(&words, &process::search(linker, &words).files(&words), linker.is_shared)?;
    let (flavor, program) = (installed.iter().find(|each| fit.flavors.contains(&each.0)))
        .ok_or("mold could give another result, and lld is not installed")?;
    let mut faster = Linker { program: program.clone(), ..linker.clone() };
    faster.before_output.extend(flavor.options().iter().map(OsString::from));
    Ok(StandIn { linker: faster, may_have_units: fit.may_have_units })
}
