//! The options after `-Wa,` and `-Xassembler`.

use super::state::Applied;
use super::values::text;
use sancc_options::{AssemblerOptions, AssemblerWarnings, DiagnosticOptions};
use sancc_support::{Result, error};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// The words come together, since an option's value may be in the next `-Wa,`.
pub fn apply(words: &[OsString], options: &mut AssemblerOptions) -> Applied {
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or_else(|| format!("argument to '-Wa,{}' is missing", word.display()));
        match word.as_bytes() {
            b"--64" => {}
            b"--noexecstack" => options.no_executable_stack = true,
            b"--fatal-warnings" => options.warnings = AssemblerWarnings::Fatal,
            b"-W" | b"--no-warn" => options.warnings = AssemblerWarnings::Hidden,
            b"--warn" => options.warnings = AssemblerWarnings::Shown,
            b"-I" => options.include_directories.push(value()?.into()),
            [b'-', b'I', directory @ ..] => options.include_directories.push(OsStr::from_bytes(directory).into()),
            b"-defsym" | b"--defsym" => options.symbols.push(symbol(text(value()?)?)?),
            _ => return Err(error!("unsupported assembler option '{}'", word.display())),
        }
    }
    Ok(())
}

fn symbol(definition: &str) -> Result<(String, String)> {
    let (name, value) = definition.split_once('=').ok_or("'-Wa,--defsym' needs NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

/// To clang, these are the warnings of `-Winline-asm`.
pub fn inline_warnings(options: &DiagnosticOptions) -> AssemblerWarnings {
    let last = |yes: &str, no: &str| options.last_of(yes, no);
    if !options.shows_by_default("inline-asm") {
        AssemblerWarnings::Hidden
    } else if last("error=inline-asm", "no-error=inline-asm").or(last("error", "no-error")) == Some(true) {
        AssemblerWarnings::Fatal
    } else {
        AssemblerWarnings::Shown
    }
}
