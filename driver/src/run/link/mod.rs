//! Carries out the link: makes LTO objects native, and runs the linker.

mod back_ends;
mod carried;
mod choice;
mod darwin_trial;
mod distributed;
mod inputs;
mod lto;
mod process;
mod staging;
mod trial;

pub use distributed::distributed_back_end;

use super::reproducer;
use crate::linker::argument::Argument;
use crate::linker::search::Search;
use crate::linker::words::{self, Dialect};
use crate::plan::data::{Link, Linker, Settings};
use crate::system::files::{self, Scratch};
use crate::system::quoting::command_text;
use crate::system::{report, signals};
use choice::StandIn;
use sancc_options::LtoMode;
use sancc_support::{Result, error};
use staging::Staging;
use std::path::Path;
use std::process::{Output, Stdio};

/// Refuses a link that would write over a file that it reads, whoever names that file.
fn protect_inputs(linker: &Linker, arguments: &[Argument], output: &Path) -> Result<()> {
    let given = words::parse(arguments, linker.dialect);
    let outputs: Vec<&Path> = words::report_paths(&given).chain([output]).filter(|path| path.is_file()).collect();
    if outputs.is_empty() {
        return Ok(());
    }
    let whole: Vec<Argument> =
        process::command(linker, arguments, output).get_args().map(|word| Argument::Other(word.into())).collect();
    let words = words::parse(&whole, linker.dialect);
    let found = match linker.dialect {
        Dialect::Gnu => Search::new(Vec::new(), linker.sysroot.as_deref(), false, &words).files(&words),
        Dialect::Apple => process::search(linker, &words).files(&words),
    };
    found.paths.iter().for_each(|path| files::protect(path));
    outputs.into_iter().try_for_each(files::refuse_input)
}

pub fn run(link: &Link, arguments: &[Argument], settings: &Settings, scratch: &mut Scratch) -> Result<()> {
    let (linker, output) = (&link.linker, &link.output);
    protect_inputs(linker, arguments, output)?;
    let linker = &carried::add(linker, scratch)?;
    let choose = |arguments: &[Argument]| Some(choice::stand_in(linker, link.choice.as_ref()?, arguments));
    let announce = |chosen: Option<Result<StandIn, String>>| {
        let chosen = chosen?.map(|stand_in| stand_in.linker);
        // With a path, CMake would take this line for the linker's command.
        if settings.verbose {
            report::print(&match &chosen {
                Ok(faster) => format!(
                    "Linker: {}, the fastest that suits this link\n",
                    faster.program.file_name().unwrap_or_default().display()
                ),
                Err(reason) => format!("Linker: ld, since {reason}\n"),
            });
        }
        chosen.ok()
    };
    if settings.dry_run {
        print_command(announce(choose(arguments)).as_ref().unwrap_or(linker), arguments, output, true);
        return Ok(());
    }
    let work = || {
        // Without `-flto` the inputs are most likely native, and the reading that the choice takes will show it.
        let asks_for_lto = settings.codegen.lto != LtoMode::None || settings.lto.index_only.is_some();
        let (mut chosen, mut arguments) = (if asks_for_lto { None } else { choose(arguments) }, arguments.to_vec());
        if !matches!(chosen, Some(Ok(StandIn { may_have_units: false, .. }))) {
            let Some(native) = lto::make_native(linker, &arguments, settings, scratch)? else { return Ok(()) };
            if asks_for_lto || native != arguments {
                (chosen, arguments) = (choose(&native), native);
            }
        }
        if let Some(faster) = announce(chosen) {
            if settings.verbose {
                print_command(&faster, &arguments, output, false);
            }
            match link_native(&faster, &arguments, output, Messages::AreFailure, scratch) {
                Ok(()) => return Ok(()),
                Err(error) if settings.verbose => report::print(&format!("Linker: ld, since {}\n", error.message())),
                Err(_) => {}
            }
        }
        if settings.verbose {
            print_command(linker, &arguments, output, false);
        }
        link_native(linker, &arguments, output, Messages::AreShown, scratch)?;
        match &link.debug_linker {
            Some(program) if output.is_file() => {
                process::gather_debug_information(program, output, settings.verbose, scratch)
            }
            _ => Ok(()),
        }
    };
    reproducer::guard_link(linker, arguments, settings, work).inspect_err(|_| files::remove_stale(output))
}

fn print_command(linker: &Linker, arguments: &[Argument], output: &Path, quote_all: bool) {
    let command = process::command(linker, arguments, output);
    report::print(&command_text(std::iter::once(command.get_program()).chain(command.get_args()), quote_all));
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Messages {
    AreShown,
    /// A stand-in that has anything to say leaves the link to ld.
    AreFailure,
}

fn link_native(
    linker: &Linker,
    arguments: &[Argument],
    output: &Path,
    messages: Messages,
    scratch: &mut Scratch,
) -> Result<()> {
    if files::is_replaceable(output) {
        signals::unfinished().add(output);
    } else if output.is_symlink() {
        // A linker would put a file in the place of the link, which may be `/dev/stdout`.
        let finished = scratch.path(output)?;
        produce(linker, arguments, &finished, messages, scratch)?;
        return files::write(output, &files::read(&finished)?);
    }
    let result = produce(linker, arguments, output, messages, scratch);
    signals::unfinished().forget(output);
    result
}

fn produce(
    linker: &Linker,
    arguments: &[Argument],
    output: &Path,
    messages: Messages,
    scratch: &mut Scratch,
) -> Result<()> {
    let is_staged = staging::is_needed(&linker.program, output);
    let staging = if is_staged { Staging::new(output) } else { Ok(None) };
    let staging =
        staging.map_err(|error| format!("cannot write '{}': {}", output.display(), files::describe(&error)))?;
    let command = process::command(linker, arguments, &staging.as_ref().map_or(output.to_owned(), Staging::path));
    // Its messages quote names from the source, so they are made safe, unless they were asked for in color.
    let is_colorful = command.get_args().any(|word| word.as_encoded_bytes().starts_with(b"--color-diagnostics"));
    let stream = if is_colorful { Stdio::inherit } else { Stdio::piped };
    let Output { status, stderr, .. } = process::run(&command, [Stdio::inherit, stream], scratch)?;
    if messages == Messages::AreFailure && !(status.success() && stderr.is_empty()) {
        let first_line = stderr.split(|&byte| byte == b'\n').next().unwrap_or_default();
        return Err(error!("the other linker objected ({status}): {}", first_line.escape_ascii()));
    }
    report::print_bytes(&staging.as_ref().map(|staging| staging.conceal(&stderr)).unwrap_or(stderr));
    if !status.success() {
        return Err(error!("the linker failed ({status}); -v shows its command"));
    }
    staging.map_or(Ok(()), |staging| staging.finish(&words::parse(arguments, linker.dialect)))
}
