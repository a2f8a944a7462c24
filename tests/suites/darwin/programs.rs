//! The real programs link against libSystem, and in the loader print what their builds for Linux print.

use crate::PRELUDE;
use sancc_tests::programs::{Program, require_same};
use sancc_tests::{Checked, Sandbox, is_full_run, sancc};

/// A quick run tries only the first few of the builds.
fn check(name: &str, quick_count: usize) -> Checked {
    const BUILDS: [&str; 5] = ["-O2 -flto=thin", "-O0", "-O2 -flto", "-O2 -g", "-Os -fomit-frame-pointer"];
    let program = Program::named(name);
    let expected = program.build_and_run("gcc", "-O0")?;
    for flags in BUILDS.into_iter().take(if is_full_run() { BUILDS.len() } else { quick_count }) {
        let sandbox =
            Sandbox::with_files(&[("cc", &format!("#!/bin/bash\nCC={}\n{}cc -dead_strip \"$@\"", sancc(), *PRELUDE))]);
        sandbox.shell("chmod +x cc").succeeded()?;
        program.link(&sandbox, "./cc", flags, &program.compile(&sandbox, "./cc", flags)?)?;
        require_same(&expected, &sandbox.shell(&format!("{}run program 1", *PRELUDE)).succeeded()?.stdout)?;
    }
    Ok(())
}

#[test]
fn zlib() -> Checked {
    check("zlib", 3)
}

#[test]
fn lua_and_in_a_full_run_sqlite() -> Checked {
    ["lua", "sqlite"][..1 + usize::from(is_full_run())].iter().try_for_each(|name| check(name, 1))
}
