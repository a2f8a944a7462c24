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

/// Writes to stderr. If that is closed, there is nobody to tell.
pub fn print(text: &str) {
    let _ = std::io::stderr().write_all(printable(text).as_bytes());
}

/// Names and values come from files and arguments, and must not be able to drive the terminal.
fn printable(text: &str) -> String {
    let shown = |character: char| match character {
        '\n' | '\t' => character.to_string(),
        _ if character.is_control() => format!("<U+{:04X}>", u32::from(character)),
        _ => character.to_string(),
    };
    text.chars().map(shown).collect()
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
