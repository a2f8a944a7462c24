//! Runs GNU as, for `-fno-integrated-as`.

use crate::plan::data::Assembler;
use crate::system::files::{self, Scratch};
use crate::system::quoting::command_text;
use crate::system::{report, signals};
use sancc_support::{Result, error};
use std::path::Path;
use std::process::{Command, Stdio};

/// Gives the object's contents.
pub fn run(assembler: &Assembler, input: &Path, is_verbose: bool, scratch: &mut Scratch) -> Result<Vec<u8>> {
    let (program, object) = (&assembler.program, scratch.path(Path::new("assembled.o"))?);
    let mut command = Command::new(program);
    // It would take such a name for an option or a response file.
    let is_misread = matches!(input.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]);
    command
        .args(&assembler.arguments)
        .arg("-o")
        .arg(&object)
        .arg(Path::new(if is_misread { "." } else { "" }).join(input));
    if is_verbose {
        report::print(&command_text([command.get_program()].into_iter().chain(command.get_args()), false));
    }
    let outcome = signals::run(command.stderr(Stdio::piped()))
        .map_err(|error| error!("cannot run '{}': {}", program.display(), files::describe(&error)))?;
    report::print_bytes(&outcome.stderr);
    if !outcome.status.success() {
        return Err(error!("the assembler '{}' failed", program.display()));
    }
    // After `--version` it has made none.
    if object.exists() { files::read(&object) } else { Ok(Vec::new()) }
}
