//! The driver's own messages, and the exit status that goes with them.

use crate::invocation::Invocation;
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

pub fn warning(invocation: &Invocation, text: &str) {
    if !invocation.frontend.diagnostics.suppress_warnings {
        print(&format!("sancc: warning: {text}\n"));
    }
}
