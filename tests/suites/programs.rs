//! Builds the real programs in several ways, and requires each to print what gcc's build prints.

use libtest_mimic::{Arguments, Trial};
use sancc_tests::programs::{PROGRAMS, require_same, workload_output};
use sancc_tests::{CLANG, Checked, Sandbox, is_full_run, sancc};
use std::sync::OnceLock;

const BUILDS: [&str; 3] = ["-O0", "-O2 -verify-each", "-O2 -g -flto=thin -fsanitize=address"];

const FULL_BUILDS: [&str; 17] = [
    "-O0 -fsanitize=thorough",
    "-O2 -flto=thin -fsanitize=thorough,fuzzer-no-link -fsanitize-lto-phase=postlink -verify-each",
    "-O2 -g -gsplit-dwarf -fexceptions -mcmodel=large -mretpoline -fzero-call-used-regs=all -mstackrealign -mno-implicit-float",
    "-O1 -g -verify-each",
    "-O3 -verify-each",
    "-Os -verify-each",
    "-Og -g -verify-each",
    "-O2 -g -flto -verify-each",
    "-O0 -fsanitize=address",
    "-O2 -fsanitize=address,fuzzer-no-link -verify-each",
    "-O2 -fsanitize=memory -verify-each",
    "-O2 -fsanitize=thread",
    "-O2 -fsanitize=safe-stack",
    "-O2 -flto=thin -fsanitize=address,fuzzer-no-link -fsanitize-lto-phase=postlink -verify-each",
    "-O2 -flto=thin -fsanitize=memory -fsanitize-memory-track-origins -fsanitize-lto-phase=postlink -verify-each",
    "-O2 -fsanitize=hwaddress -fsanitize-hwaddress-experimental-aliasing",
    "-O2 -fsanitize=undefined -verify-each",
];

fn compare(index: usize, found: String) -> Checked {
    static EXPECTED: [OnceLock<Checked<String>>; PROGRAMS.len()] = [const { OnceLock::new() }; PROGRAMS.len()];
    require_same(&EXPECTED[index].get_or_init(|| PROGRAMS[index].build_and_run("gcc", "-O0")).clone()?, &found)
}

/// The library as an archive and as a shared library, with LTO, on every linker.
fn check_libraries(index: usize, mode: &str) -> Checked {
    let (program, sandbox) = (&PROGRAMS[index], Sandbox::default());
    let objects = program.compile(&sandbox, sancc(), &format!("-O2 -fPIC {mode}"))?.join(" ");
    for linker in ["bfd", "gold", "lld-19", "mold"] {
        let flags = format!("-O2 {mode} -fuse-ld={linker}");
        sandbox
            .shell(&format!("ar rcs libstatic.a {objects}; $CC {flags} -shared {objects} -lm -o libshared.so"))
            .succeeded()?;
        for library in ["libstatic.a", "./libshared.so"] {
            program.link(&sandbox, sancc(), &flags, &[library.into()])?;
            compare(index, workload_output(&sandbox)?)?;
        }
    }
    Ok(())
}

/// clang compiles each C file to IR, and sancc takes it from there.
fn through_clangs_ir(index: usize, level: &str) -> Checked {
    let script = format!(
        r#"#!/bin/bash
        [[ ${{*: -1}} == *.c ]] || exec {0} "$@"
        object=$(sed 's/.* -o //; s/ .*//' <<< "$*")
        {CLANG} "$@" -S -emit-llvm -o unit.ll && exec {0} {level} -c unit.ll -o $object"#,
        sancc()
    );
    let (program, sandbox) = (&PROGRAMS[index], Sandbox::with_files(&[("cc", &script)]));
    sandbox.shell("chmod +x cc").succeeded()?;
    program.link(&sandbox, "./cc", level, &program.compile(&sandbox, "./cc", level)?)?;
    compare(index, workload_output(&sandbox)?)
}

fn main() {
    let mut trials = Vec::new();
    for (index, program) in PROGRAMS.iter().enumerate() {
        for flags in BUILDS.into_iter().chain(FULL_BUILDS.into_iter().filter(|_| is_full_run())) {
            trials.push(Trial::test(format!("{} {flags}", program.name), move || {
                Ok(compare(index, program.build_and_run(sancc(), flags)?)?)
            }));
        }
        for level in ["-O0", "-O1"].into_iter().filter(|_| is_full_run()) {
            trials.push(Trial::test(format!("{} from clang's IR at {level}", program.name), move || {
                Ok(through_clangs_ir(index, level)?)
            }));
        }
        for mode in ["-flto=thin", "-flto"].into_iter().filter(|_| is_full_run() || program.name == "zlib") {
            trials.push(Trial::test(format!("{} as libraries {mode}", program.name), move || {
                Ok(check_libraries(index, mode)?)
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
