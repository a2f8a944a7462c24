//! Answers the questions that build systems ask of a compiler.

use crate::invocation::{Invocation, Item, Query};
use crate::toolchain::{INSTALL_COMPILER_RT, Toolchain};
use crate::{arguments, files, report};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

/// The version of clang that sancc stands in for. Meson takes the first number that it sees.
const CLANG_VERSION: &str = "19.1.0";

/// Says whether that was all there was to do.
pub fn answer(invocation: &Invocation, toolchain: &Toolchain) -> Result<bool, String> {
    let triple = invocation.codegen.target.machine.triple();
    let version = || {
        let own = env!("CARGO_PKG_VERSION");
        format!(
            "sancc, compatible with clang version {CLANG_VERSION} (sancc {own})\nTarget: {triple}\nThread model: posix"
        )
    };
    let joined = |paths: Vec<PathBuf>| Vec::from_iter(paths.iter().map(|path| path.as_os_str().as_bytes())).join(&b':');
    if let Some(query) = invocation.queries.first() {
        let text: Vec<u8> = match query {
            Query::Pipeline => sancc_pipeline::describe(&invocation.codegen)?.into(),
            Query::Help => arguments::help().into(),
            Query::ManualPage => arguments::manual_page().into(),
            Query::Completions(shell) => arguments::completions(shell).into(),
            Query::Version => version().into(),
            Query::DumpMachine => triple.into(),
            Query::DumpVersion => CLANG_VERSION.into(),
            Query::Multiarch => "x86_64-linux-gnu".into(),
            Query::SearchDirectories => {
                let (programs, libraries) =
                    (joined(toolchain.program_directories()), joined(toolchain.library_directories()));
                [&b"programs: ="[..], &programs, b"\nlibraries: =", &libraries].concat()
            }
            Query::ProgramName(name) => toolchain.program(name).map_or(name.clone(), Into::into).into_vec(),
            Query::FileName(name) => {
                let path = toolchain.file(name).or_else(|| toolchain.runtime_file(name.to_str()?));
                path.map_or(name.clone(), Into::into).into_vec()
            }
            Query::RuntimeDirectory => {
                let folder = toolchain.runtime_directories().into_iter().next();
                folder.ok_or(format!("cannot find compiler-rt; {INSTALL_COMPILER_RT}"))?.into_os_string().into_vec()
            }
        };
        files::write(Path::new("-"), &[text.trim_ascii_end(), b"\n"].concat())?;
        return Ok(true);
    }
    if invocation.verbose || invocation.dry_run {
        report::print(&(version() + "\n"));
    }
    if invocation.verbose && invocation.items.iter().any(|item| matches!(item, Item::Source(_))) {
        report::print(&include_search_list(invocation));
    }
    Ok(invocation.verbose && invocation.items.is_empty())
}

/// CMake and Meson read the folders between these markers.
fn include_search_list(invocation: &Invocation) -> String {
    let options = &invocation.frontend.preprocessor;
    let lines = |paths: &[PathBuf]| {
        paths.iter().filter(|path| path.is_dir()).map(|path| format!(" {}\n", path.display())).collect::<String>()
    };
    format!(
        "#include \"...\" search starts here:\n{}#include <...> search starts here:\n{}{}{}End of search list.\n",
        lines(&options.quote_directories),
        lines(&options.include_directories),
        lines(&options.system_directories),
        lines(&options.standard_directories),
    )
}
