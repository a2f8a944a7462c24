//! Messages that are to be shown only if optimization leaves their place in the program, as the `error` and `warning`
//! attributes ask.
//!
//! Each is a statement with the assembler's `.error` or `.warning`, so it survives storing and importing, and a dump
//! means the same to LLVM.

use crate::{InlineAssembly, Module, Op};
use sancc_support::{Error, Result};

impl InlineAssembly {
    pub fn complaint(text: &str, is_error: bool) -> Self {
        let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " ").replace('$', "$$");
        let template = format!("{}{escaped}\"", directive(is_error));
        Self { template, is_volatile: true, ..Self::default() }
    }

    /// The text, and whether it is an error.
    fn as_complaint(&self) -> Option<(String, bool)> {
        [true, false].into_iter().find_map(|is_error| {
            let escaped = self.template.strip_prefix(directive(is_error))?.strip_suffix('"')?;
            Some((escaped.replace("$$", "$").replace("\\\"", "\"").replace("\\\\", "\\"), is_error))
        })
    }
}

fn directive(is_error: bool) -> &'static str {
    if is_error { "/* of a call */ .error \"" } else { "/* of a call */ .warning \"" }
}

impl Module {
    /// Removes the complaints from the code that is to be emitted. Their lines go to `log`.
    pub fn take_complaints(&mut self, log: &mut String) -> Result<()> {
        let (mut lines, mut has_error) = (Vec::new(), false);
        for function in self.functions.iter_mut().filter(|function| self.symbols[function.symbol].is_emitted()) {
            if function.assemblies.iter().all(|(_, statement)| statement.as_complaint().is_none()) {
                continue;
            }
            for value in function.instructions().collect::<Vec<_>>() {
                let Op::Assembly(id) = function[value].op else { continue };
                let Some((text, is_error)) = function.assemblies[id].as_complaint() else { continue };
                has_error |= is_error;
                lines.extend(Some(text + "\n").filter(|line| !lines.contains(line)));
                function.remove(value);
            }
            function.commit();
        }
        *log += &lines.concat();
        if has_error { Err(Error::reported()) } else { Ok(()) }
    }
}
