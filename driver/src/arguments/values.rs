//! Reads the values of options.

use sancc_support::{Error, Result, error};
use std::ffi::OsStr;

pub fn with_suggestion(message: String, suggestion: Option<String>) -> Error {
    match suggestion {
        Some(suggestion) => error!("{message}; did you mean '{suggestion}'?"),
        None => message.into(),
    }
}

pub fn text(value: &OsStr) -> Result<&str> {
    value.to_str().ok_or_else(|| error!("'{}' is not valid UTF-8", value.display()))
}

pub fn number<T: std::str::FromStr>(value: &str) -> Result<T> {
    value.parse().map_err(|_| error!("'{value}' is not a valid number here"))
}
