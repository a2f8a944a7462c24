//! Writes to standard error, and gives the exit status that goes with an error.

use sancc_support::{Error, ErrorKind};
use std::io::Write;

pub const FAULT_STATUS: u8 = 70;

pub fn print(text: &str) {
    print_bytes(text.as_bytes());
}

/// Writes to stderr. Names and values come from files and arguments, and must not be able to drive the terminal.
pub fn print_bytes(text: &[u8]) {
    let lines: Vec<String> = text.split(|&byte| byte == b'\n').map(sancc_source::printable).collect();
    // If it is closed, there is nobody to tell.
    let _ = std::io::stderr().write_all(lines.join("\n").as_bytes());
}

/// Prints the error, and gives the exit status.
pub fn error(error: &Error) -> u8 {
    match error.kind() {
        ErrorKind::Refused => print(&error.render("error")),
        ErrorKind::Reported => {}
        ErrorKind::Fault => {
            print(&format!("sancc: internal error {}. This is a fault in sancc.\n", error.message()));
            error.notes().iter().for_each(|note| print(&format!("sancc: note: {note}\n")));
            return FAULT_STATUS;
        }
    }
    1
}
