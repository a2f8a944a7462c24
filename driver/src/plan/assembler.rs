//! The command of GNU as, for `-fno-integrated-as`.

use super::data::Assembler;
use super::toolchain::Toolchain;
use crate::arguments::invocation::Invocation;
use crate::linker::argument::joined;
use sancc_options::DebugLevel;
use sancc_support::Result;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

pub fn plan(invocation: &Invocation, toolchain: &Toolchain) -> Result<Assembler> {
    let (codegen, mut arguments) = (&invocation.codegen, vec![OsString::from("--64")]);
    arguments.extend(codegen.assembler.include_directories.iter().map(|directory| joined("-I", directory)));
    if codegen.debug.level != DebugLevel::None {
        arguments.push(format!("--gdwarf-{}", codegen.debug.dwarf_version).into());
        for (old, new) in &codegen.debug.prefix_map {
            arguments.push(OsString::from_vec([b"--debug-prefix-map=", &old[..], b"=", new].concat()));
        }
        arguments.extend(codegen.debug.is_compressed.then(|| "--compress-debug-sections=zlib".into()));
    }
    arguments.extend(invocation.assembler_words.iter().cloned());
    Ok(Assembler { program: toolchain.assembler()?, arguments })
}
