//! The function cache: what it spares, what it survives, and that no output shows it.

mod compare;
mod edits;
mod folder;
mod program;
mod real_code;
mod spared;
