//! Chooses the sanitizer runtimes to link: compiler-rt's where they are installed, else GCC's.

use super::data::Carried;
use super::runtime_arguments::Runtimes;
use super::toolchain::{INSTALL_COMPILER_RT, Toolchain};
use super::{fuzzers, own_sanitizers};
use crate::arguments::invocation::{Fuzzer, Invocation};
use sancc_options::Sanitizers;
use sancc_support::{Error, Result, error};
use std::ffi::OsString;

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

fn add_symbolizer_finder(runtimes: &mut Runtimes, runtime: &str, is_archive: bool) {
    /// `FlagParser::ParseString`, since LLVM 9. A runtime without it is left to find its own symbolizer.
    const PARSE: &str = "_ZN11__sanitizer10FlagParser11ParseStringEPKcS2_";
    // Those whose default options the runtime asks for, in that order.
    let parts: &[&str] = match runtime {
        "asan" => &["asan", "ubsan", "lsan"],
        "hwasan" | "hwasan_aliases" => &["hwasan", "ubsan"],
        "ubsan_standalone" => &["ubsan"],
        "lsan" => &["lsan"],
        other => &[other, "ubsan"],
    };
    let hooks: String =
        parts.iter().enumerate().map(|(index, part)| format!(" EACH({index}, __{part}_default_options)")).collect();
    let way = if is_archive { format!("PARSE \"{PARSE}\"") } else { format!("HOOKS(EACH){hooks}") };
    let text = format!("#define {way}\n{}", include_str!("../../runtime/find_symbolizer.c"));
    runtimes.carried.push(Carried { name: "find_symbolizer", text, goes_first: is_archive, is_exported: false });
    runtimes.before.extend(is_archive.then(|| format!("--wrap={PARSE}").into()));
}

pub fn find(invocation: &Invocation, toolchain: &Toolchain) -> Result<Runtimes> {
    let (options, link) = (&invocation.codegen.sanitizers, &invocation.link);
    let mut runtimes = Runtimes::default();
    let main = main_runtime(invocation);
    let reports_undefined = (options.enabled - options.trap).intersects(Sanitizers::LANGUAGE_CHECKS);
    let is_libfuzzer = link.fuzzer == Fuzzer::Llvm;
    let has_fuzzer = is_libfuzzer && options.enabled.contains(Sanitizers::FUZZER);
    let has_safe_stack = options.enabled.contains(Sanitizers::SAFE_STACK);
    if !link.is_shared {
        own_sanitizers::add(&mut runtimes, options);
    }
    let needs_standalone = (reports_undefined
        || own_sanitizers::reports_bounds(options)
        || (is_libfuzzer && !options.coverage.is_empty()))
        && matches!(main, None | Some(("lsan", _)));
    let standalone =
        if options.minimal_runtime { ("ubsan_minimal", None) } else { ("ubsan_standalone", Some("ubsan")) };
    let wanted: Vec<_> = main.into_iter().chain(needs_standalone.then_some(standalone)).collect();
    if link.no_sanitizer_runtime || (wanted.is_empty() && !has_safe_stack && is_libfuzzer) {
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
    match link.fuzzer {
        Fuzzer::Llvm => {}
        Fuzzer::Afl => fuzzers::afl(invocation, toolchain, &mut runtimes)?,
        Fuzzer::Honggfuzz => {
            let intercepts = matches!(main, Some(("asan" | "msan" | "tsan", _)));
            fuzzers::honggfuzz(invocation, toolchain, intercepts, &mut runtimes)?
        }
    }
    // GCC's runtimes read the debug information themselves.
    if let Some(&(name, _)) = wanted.first().filter(|_| !link.is_shared && !options.minimal_runtime)
        && own(name, "a").is_some()
    {
        add_symbolizer_finder(&mut runtimes, name, !link.shared_sanitizer_runtime);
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
