//! The one type of error, for all that is not a diagnostic of the C front end.

use crate::Place;
use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input, the command line or the system is at fault.
    Refused,
    /// As `Refused`, but diagnostics have said why, and nothing is left to print.
    Reported,
    /// The compiler is at fault. Only `fault::catch` makes one: code that finds such a fault panics.
    Fault,
}

/// It is boxed, so that a `Result` costs little while all goes well.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Parts {
    kind: ErrorKind,
    place: Option<Place>,
    message: String,
    notes: Vec<String>,
}

/// Makes an error from a format string.
#[macro_export]
macro_rules! error {
    ($($format:tt)*) => { $crate::Error::from(format!($($format)*)) };
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Parts { kind, place: None, message, notes: Vec::new() }))
    }

    pub fn reported() -> Self {
        Self::new(ErrorKind::Reported, String::new())
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// Gives it a place, unless it has one: the code that is nearest to a problem knows best where it is.
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.0.place = self.0.place.or(place.into());
        self
    }

    /// Puts words such as "in function 'f'" before the message.
    pub fn within(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub fn without_notes(mut self) -> Self {
        self.0.notes.clear();
        self
    }

    /// Its lines, in the form that editors read. `severity` is "error" or "warning".
    pub fn render(&self, severity: &str) -> String {
        let place = self.place().map_or("sancc".to_owned(), Place::to_string);
        let notes: String = self.notes().iter().map(|note| format!("{place}: note: {note}\n")).collect();
        format!("{place}: {severity}: {}\n{notes}", self.message())
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::new(ErrorKind::Refused, message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.place() {
            Some(place) => write!(formatter, "{place}: {}", self.message()),
            None => formatter.write_str(self.message()),
        }
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_place_stays() {
        let error = error!("no {}", "room").at(None).at(Place::new(b"a.c", 3, 5)).at(Place::new(b"a.c", 1, 0));
        let error = error.within("in 'f'").with_note("see above");
        assert_eq!(error.render("error"), "a.c:3:5: error: in 'f': no room\na.c:3:5: note: see above\n");
        assert_eq!(Error::from("no input").render("warning"), "sancc: warning: no input\n");
    }
}
