//! What the back ends share. A machine's crate gives a `BackEnd`, and `compile_module` does the rest.

pub mod assemble;
mod module;
pub mod prepare;
mod template;

pub use module::{BackEnd, CodeMemo, CodeStage, Compiled, Form, Options, compile_module, place_of};
pub use template::fill_template;
