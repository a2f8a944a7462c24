//! The driver's own messages, and the exit status that goes with them.

use crate::invocation::Invocation;
use std::io::Write;
use std::sync::Mutex;

pub const INTERNAL_ERROR_STATUS: u8 = 70;

pub enum Failure {
    Message(String),
    /// The diagnostics have been printed already.
    Reported,
}

impl<Text: Into<String>> From<Text> for Failure {
    fn from(text: Text) -> Self {
        Self::Message(text.into())
    }
}

/// Writes to stderr. If that is closed, there is nobody to tell.
pub fn print(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Names and values come from files and arguments, and must not be able to drive the terminal.
pub fn printable(text: &str) -> String {
    let shown = |character: char| match character {
        '\n' | '\t' => character.to_string(),
        _ if character.is_control() => format!("<U+{:04X}>", u32::from(character)),
        _ => character.to_string(),
    };
    text.chars().map(shown).collect()
}

/// Prints the failure, and gives the exit status.
pub fn failure(failure: Failure) -> u8 {
    if let Failure::Message(text) = failure {
        print(&format!("sancc: error: {}\n", printable(&text)));
    }
    1
}

pub fn warning(invocation: &Invocation, text: &str) {
    if !invocation.frontend.diagnostics.suppress_warnings {
        print(&format!("sancc: warning: {}\n", printable(text)));
    }
}

static ACTIVITY: Mutex<String> = Mutex::new(String::new());

/// Records what the compiler is doing, for the report of an internal error.
pub fn set_activity(activity: String) {
    if let Ok(mut current) = ACTIVITY.lock() {
        *current = activity;
    }
}

pub fn catch_internal_errors() {
    let with_backtrace = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let activity = ACTIVITY.lock().map(|activity| activity.clone()).unwrap_or_default();
        print(&format!("sancc: internal error while {}. This is a fault in sancc.\n", printable(&activity)));
        with_backtrace(panic);
    }));
}
