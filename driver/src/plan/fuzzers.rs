//! Finds each fuzzer's own runtime, and says how it is linked.

use super::data::Carried;
use super::runtime_arguments::Runtimes;
use super::toolchain::Toolchain;
use crate::arguments::invocation::Invocation;
use crate::linker::argument::joined;
use sancc_options::Sanitizers;
use sancc_support::{Result, error};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The functions whose operands honggfuzz learns by standing in for them.
const WRAPPED_BY_HONGGFUZZ: [&str; 9] =
    ["bcmp", "memcmp", "memmem", "strcasecmp", "strcasestr", "strcmp", "strncasecmp", "strncmp", "strstr"];

/// The folder that a program on the path really is in.
fn home_of(program: &str, toolchain: &Toolchain) -> Option<PathBuf> {
    Some(toolchain.program(program.as_ref())?.canonicalize().ok()?.parent()?.to_owned())
}

pub fn afl(invocation: &Invocation, toolchain: &Toolchain, runtimes: &mut Runtimes) -> Result<()> {
    let text = include_str!("../../runtime/afl_comparisons.c").into();
    runtimes.carried.push(Carried { name: "afl_comparisons", text, goes_first: false, is_exported: false });
    // A shared library uses the runtime of the program that loads it.
    if invocation.link.is_shared {
        return Ok(());
    }
    // The runtime must be of the fuzzer's own release: in its build folder, or installed beside it.
    let beside = home_of("afl-fuzz", toolchain)
        .into_iter()
        .flat_map(|home| [home.join("../lib/afl"), home.join("../lib64/afl"), home]);
    let mut folders = invocation.toolchain.afl_directory.iter().cloned().chain(beside);
    let folder = folders.find(|folder| folder.join("afl-compiler-rt.o").is_file()).ok_or_else(|| {
        error!("cannot find afl-compiler-rt.o; install AFL++ (on Debian, the package afl++), or set AFL_PATH")
    })?;
    if invocation.codegen.sanitizers.enabled.contains(Sanitizers::FUZZER) {
        let driver = Some(folder.join("libAFLDriver.a")).filter(|path| path.is_file());
        runtimes.whole(&driver.ok_or_else(|| error!("cannot find libAFLDriver.a in '{}'", folder.display()))?);
    }
    runtimes.after.push(folder.join("afl-compiler-rt.o").into());
    if !invocation.link.has_no_dynamic_linker() {
        let patterns = ["__afl_*", "__cmplog_*", "__sanitizer_cov_*"];
        runtimes.after.extend(patterns.map(|pattern| joined("--export-dynamic-symbol=", pattern)));
    }
    Ok(())
}

/// A sanitizer that `intercepts` the library tells honggfuzz of comparisons itself, and must still check them.
pub fn honggfuzz(
    invocation: &Invocation,
    toolchain: &Toolchain,
    intercepts: bool,
    runtimes: &mut Runtimes,
) -> Result<()> {
    if invocation.link.is_shared {
        return Ok(());
    }
    let home = home_of("honggfuzz", toolchain);
    let find = |name: &str| {
        let in_build = home.iter().map(|home| home.join(name));
        let folders = invocation.link.search_directories.iter().cloned().chain(in_build);
        let file = Path::new(name).with_extension("a");
        folders.map(|folder| folder.join(&file)).find(|path| path.is_file()).or_else(|| toolchain.file(&file)).ok_or_else(|| {
            error!("cannot find {name}.a; put honggfuzz's build folder on the PATH, or name the library's folder with -L")
        })
    };
    let (main, common) = (find("libhfuzz")?, find("libhfcommon")?);
    // These bring in its callbacks, for which a sanitizer has weak ones that do nothing.
    runtimes.before.extend(["instrument", "memorycmp"].map(|part| joined("--undefined=LIBHFUZZ_module_", part)));
    if !intercepts {
        runtimes.before.extend(WRAPPED_BY_HONGGFUZZ.map(|name| joined("--wrap=", name)));
    }
    runtimes.after.extend([main, common].map(OsString::from));
    if !invocation.link.has_no_dynamic_linker() {
        runtimes.after.push("--export-dynamic-symbol=__sanitizer_cov_*".into());
    }
    Ok(())
}
