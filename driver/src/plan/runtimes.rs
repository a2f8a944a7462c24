//! Chooses the sanitizer runtimes to link: compiler-rt's where they are installed, else GCC's.

use super::toolchain::{INSTALL_COMPILER_RT, Toolchain};
use crate::arguments::invocation::Invocation;
use crate::linker::argument::joined;
use sancc_options::Sanitizers;
use sancc_support::{Error, Result, error};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Linker arguments to put before and after the user's.
#[derive(Default)]
pub struct Runtimes {
    pub before: Vec<OsString>,
    pub after: Vec<OsString>,
}

/// The runtime that owns the process, as compiler-rt and as GCC name it. Each includes what `undefined` needs,
/// save the leak checker's.
fn main_runtime(invocation: &Invocation) -> Option<(&'static str, Option<&'static str>)> {
    let options = &invocation.codegen.sanitizers;
    let candidates = [
        (Sanitizers::ADDRESS, "asan", Some("asan")),
        (Sanitizers::HWADDRESS, if options.hwaddress_aliasing { "hwasan_aliases" } else { "hwasan" }, None),
        (Sanitizers::MEMORY, "msan", None),
        (Sanitizers::THREAD, "tsan", Some("tsan")),
        (Sanitizers::LEAK, "lsan", Some("lsan")),
    ];
    candidates.into_iter().find(|candidate| options.enabled.contains(candidate.0)).map(|(_, own, gcc)| (own, gcc))
}

fn missing(name: &str) -> Error {
    error!("cannot find the '{name}' sanitizer runtime; {INSTALL_COMPILER_RT}")
}

/// What writes gcov's counts. Each shared library has a copy of its own.
pub fn profile(toolchain: &Toolchain) -> Result<PathBuf> {
    toolchain
        .compiler_rt("profile", "a")
        .ok_or_else(|| error!("cannot find the profile runtime; {INSTALL_COMPILER_RT}"))
}

/// libFuzzer is written in C++.
fn require_cxx_library(invocation: &Invocation, toolchain: &Toolchain) -> Result<()> {
    let is_found = |name: &str| {
        toolchain.file(name).is_some()
            || invocation.link.search_directories.iter().any(|folder| folder.join(name).exists())
    };
    if is_found("libstdc++.so") || is_found("libstdc++.a") {
        return Ok(());
    }
    let package = toolchain.gcc_version().map_or("g++".into(), |version| format!("libstdc++-{version}-dev"));
    Err(error!("cannot find libstdc++, which libFuzzer needs; install it (on Debian, the package {package})"))
}

pub fn find(invocation: &Invocation, toolchain: &Toolchain) -> Result<Runtimes> {
    let (options, link) = (&invocation.codegen.sanitizers, &invocation.link);
    let mut runtimes = Runtimes::default();
    let main = main_runtime(invocation);
    let reports_undefined = (options.enabled - options.trap).intersects(Sanitizers::LANGUAGE_CHECKS);
    let has_fuzzer = options.enabled.contains(Sanitizers::FUZZER);
    let has_safe_stack = options.enabled.contains(Sanitizers::SAFE_STACK);
    let needs_standalone =
        (reports_undefined || !options.coverage.is_empty()) && matches!(main, None | Some(("lsan", _)));
    let standalone =
        if options.minimal_runtime { ("ubsan_minimal", None) } else { ("ubsan_standalone", Some("ubsan")) };
    let wanted: Vec<_> = main.into_iter().chain(needs_standalone.then_some(standalone)).collect();
    if link.no_sanitizer_runtime || (wanted.is_empty() && !has_safe_stack) {
        return Ok(runtimes);
    }

    let own =
        |name: &str, extension: &str| toolchain.compiler_rt(name, extension).filter(|_| !link.gcc_sanitizer_runtime);
    let required = |name: &str| own(name, "a").ok_or_else(|| missing(name));
    if has_fuzzer && !link.is_shared {
        runtimes.whole(&required("fuzzer")?);
        if main.is_none() {
            runtimes.whole(&required("fuzzer_interceptors")?);
        }
        require_cxx_library(invocation, toolchain)?;
        runtimes.after.push("-lstdc++".into());
    }
    for (name, gcc_name) in wanted {
        match own(name, if link.shared_sanitizer_runtime { "so" } else { "a" }) {
            Some(library) if link.shared_sanitizer_runtime => {
                runtimes.shared(library, own(&format!("{name}-preinit"), "a").filter(|_| !link.is_shared))
            }
            // A shared library uses the runtime of the program that loads it.
            Some(_) if link.is_shared => {}
            Some(archive) => runtimes.whole_and_exported(&archive),
            None => {
                let gcc_name = gcc_name.ok_or_else(|| missing(name))?;
                let library = toolchain.file(format!("lib{gcc_name}.so")).ok_or_else(|| missing(name))?;
                runtimes.before.extend(
                    toolchain.file(format!("lib{gcc_name}_preinit.o")).filter(|_| !link.is_shared).map(OsString::from),
                );
                runtimes.before.push(library.into());
                if reports_undefined && !needs_standalone {
                    runtimes.before.push("-lubsan".into());
                }
            }
        }
        // It holds the out-of-line checks that clang's objects may call.
        if let Some(archive) = own("asan_static", "a").filter(|_| name == "asan") {
            runtimes.whole(&archive);
        }
    }
    if has_safe_stack && !link.is_shared {
        runtimes.before.extend([
            "-u".into(),
            "__safestack_init".into(),
            required("safestack")?.into(),
            "--export-dynamic".into(),
        ]);
    }
    if !link.is_shared {
        runtimes.after.extend(["--no-as-needed", "-lpthread", "-lrt", "-lm", "-ldl", "-lresolv"].map(OsString::from));
    }
    Ok(runtimes)
}

impl Runtimes {
    fn whole(&mut self, archive: &Path) {
        self.before.extend(["--whole-archive".into(), archive.into(), "--no-whole-archive".into()]);
    }

    /// Shared libraries that are loaded later must find the runtime in the executable.
    fn whole_and_exported(&mut self, archive: &Path) {
        self.whole(archive);
        let list = archive.with_extension("a.syms");
        self.before.push(if list.is_file() { joined("--dynamic-list=", list) } else { "--export-dynamic".into() });
    }

    fn shared(&mut self, library: PathBuf, early_start: Option<PathBuf>) {
        self.before.extend(library.parent().map(|folder| joined("-rpath=", folder)));
        self.before.push(library.into());
        if let Some(archive) = early_start {
            self.whole(&archive);
        }
    }
}
