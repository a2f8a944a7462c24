//! The driver's own messages, and the exit status that goes with them.

use crate::invocation::Invocation;
use sancc_source::{Diagnostics, Severity, Warning};
use std::io::Write;

pub enum Failure {
    Message(String),
    /// The diagnostics have been printed already.
    Reported,
    /// A fault in sancc, which has been reported.
    Internal,
}

impl<Text: Into<String>> From<Text> for Failure {
    fn from(text: Text) -> Self {
        Self::Message(text.into())
    }
}

pub fn print(text: &str) {
    print_bytes(text.as_bytes());
}

/// Writes to stderr. Names and values come from files and arguments, and must not be able to drive the terminal.
pub fn print_bytes(text: &[u8]) {
    let lines: Vec<String> = text.split(|&byte| byte == b'\n').map(sancc_source::printable).collect();
    // If it is closed, there is nobody to tell.
    let _ = std::io::stderr().write_all(lines.join("\n").as_bytes());
}

/// Prints the failure, and gives the exit status.
pub fn failure(failure: Failure) -> u8 {
    match failure {
        Failure::Message(text) => print(&format!("sancc: error: {text}\n")),
        Failure::Reported => {}
        Failure::Internal => return crate::fault::STATUS,
    }
    1
}

/// Warns of an argument that has no use in this run, as far as the `-W` flags let it.
pub fn unused(invocation: &Invocation, text: &str) -> Result<(), Failure> {
    let options = &invocation.frontend.diagnostics;
    match Diagnostics::new(options).severity_on_command_line(Warning::UnusedCommandLineArgument) {
        Some(Severity::Warning) => print(&format!("sancc: warning: {text}\n")),
        Some(_) => return Err(format!("{text} [-Werror,-Wunused-command-line-argument]").into()),
        None => {}
    }
    Ok(())
}
