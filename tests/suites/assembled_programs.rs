//! The real programs as tests of the assembler and of intrinsics.

use libtest_mimic::{Arguments, Trial};
use sancc_tests::programs::{LIBWEBP, PROGRAMS, Program, require_same, workload_output};
use sancc_tests::{CLANG, Checked, Sandbox, is_full_run, sancc};

/// A compiler's assembly text must make the same program, with the same source lines, through sancc and GNU as.
fn check_assembly(program: &Program, compiler: &str, flags: &str) -> Checked {
    let sandbox = Sandbox::default();
    let mut texts = Vec::new();
    for (index, source) in program.sources().iter().enumerate() {
        let (text, is_c) = (format!("{index}.s"), source.extension().is_some_and(|extension| extension == "c"));
        let mut arguments = program.compile_arguments(flags, source, &text);
        arguments.retain(|argument| argument != "-c");
        arguments.push(if is_c { "-S" } else { "-E" }.into());
        sandbox.run(compiler, arguments).succeeded()?;
        texts.push(text);
    }
    let objects: Vec<String> = texts.iter().map(|text| format!("{text}.o")).collect();
    let reference = if compiler == CLANG { CLANG } else { "gcc" };
    let mut results = Vec::new();
    for assembler in [reference, sancc()] {
        sandbox.shell(&format!("for text in *.s; do {assembler} -w -c $text -o $text.o; done")).succeeded()?;
        program.link(&sandbox, sancc(), "-O2", &objects)?;
        let printed = workload_output(&sandbox)?;
        let lines = "nm program | awk '$2 == \"T\" { print $1 }' | llvm-addr2line-19 -e program";
        results.push(printed + &sandbox.shell(lines).succeeded()?.stdout);
    }
    require_same(&results[0], &results[1])
}

fn check_libwebp() -> Checked {
    let expected = LIBWEBP.build_and_run(CLANG, "-O1")?;
    ["-O0", "-O2 -verify-each", "-O2 -msse4.1 -flto=thin -fsanitize=address", "-O2 -msse4.1 -fsanitize=memory"]
        .iter()
        .try_for_each(|flags| require_same(&expected, &LIBWEBP.build_and_run(sancc(), flags)?))
}

fn main() {
    let mut trials = Vec::new();
    let writers = [
        ("gcc", "gcc", ""),
        ("gcc in Intel syntax", "gcc", "-masm=intel"),
        ("clang", CLANG, ""),
        ("sancc", sancc(), ""),
    ];
    for program in &PROGRAMS {
        for (name, compiler, syntax) in writers {
            // zstd's inline assembly is in AT&T syntax alone.
            if (is_full_run() || program.name == "bzip2") && (syntax.is_empty() || program.name != "zstd") {
                trials.push(Trial::test(format!("{} as assembly from {name}", program.name), move || {
                    Ok(check_assembly(program, compiler, &format!("-O2 -g {syntax}"))?)
                }));
            }
        }
    }
    trials.extend(
        is_full_run().then(|| Trial::test("libwebp gives the bytes of clang's build", || Ok(check_libwebp()?))),
    );
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
