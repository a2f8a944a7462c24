//! Records which pass was at work when the compiler panicked, at no cost until it does.

use std::sync::OnceLock;

static PLACE: OnceLock<String> = OnceLock::new();

/// While one lives, a panic is put down to the place that its function describes. The innermost wins.
pub struct Suspect<Describe: Fn() -> String>(pub Describe);

impl<Describe: Fn() -> String> Drop for Suspect<Describe> {
    #[inline]
    fn drop(&mut self) {
        if std::thread::panicking() {
            PLACE.get_or_init(&self.0);
        }
    }
}

/// Known once the panic has unwound.
pub fn place() -> Option<&'static str> {
    PLACE.get().map(String::as_str)
}
