//! The few definitions that compiled code needs and no library has. Each is a group, so the linker keeps one.

use sancc_ir::Module;
use sancc_mc::{FunctionCode, LocalLabel};
use sancc_options::CodeFlags;
use std::collections::BTreeSet;

/// The name of a register follows. It is clang's, so that objects of both compilers share the thunk.
pub const RETPOLINE: &str = "__llvm_retpoline_";

#[derive(Default)]
pub struct Helpers {
    retpolines: BTreeSet<String>,
}

impl Helpers {
    pub fn note_needs_of(&mut self, code: &FunctionCode, module: &Module) {
        if module.symbols.attributes(code.symbol).code.has(CodeFlags::RETPOLINE) {
            self.retpolines.extend(code.labels.as_slice().iter().filter_map(|label| match label {
                LocalLabel::Named(name) => name.strip_prefix(RETPOLINE).map(String::from),
                _ => None,
            }));
        }
    }

    pub fn assembly(&self) -> String {
        let retpoline = |register: &String| {
            let body = format!("call 2f\n1:\tpause\n\tlfence\n\tjmp 1b\n2:\tmovq %{register}, (%rsp)\n\tret");
            shared_definition(&format!("{RETPOLINE}{register}"), (".text", "ax", "function"), &body)
        };
        self.retpolines.iter().map(retpoline).collect()
    }
}

fn shared_definition(name: &str, (family, flags, kind): (&str, &str, &str), body: &str) -> String {
    format!(
        "\n\t.pushsection {family}.{name},\"{flags}G\",@progbits,{name},comdat\n\t.weak {name}\n\t.hidden {name}\n\
        \t.type {name},@{kind}\n\t.p2align 3\n{name}:\n\t{body}\n\t.size {name}, .-{name}\n\t.popsection\n"
    )
}
