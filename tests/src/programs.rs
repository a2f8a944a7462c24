//! The real programs: where their sources are, and how each is built with its workload.

use crate::{Checked, Outcome, Sandbox, repository};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

pub struct Program {
    /// Its workload is `tests/programs/NAME.c`.
    pub name: &'static str,
    package: &'static str,
    folder: &'static str,
    /// Files in the folder, or folders in it whose every C and assembly file is meant.
    files: &'static [&'static str],
    definitions: &'static [&'static str],
    /// The workload's argument in the benchmark. The tests use 1.
    pub benchmark_scale: u32,
}

pub const PROGRAMS: [Program; 5] = [
    Program {
        name: "sqlite",
        package: "libsqlite3-sys",
        folder: "sqlite3",
        files: &["sqlite3.c"],
        definitions: &[],
        benchmark_scale: 12,
    },
    Program {
        name: "lua",
        package: "lua-src",
        folder: "lua-5.4.9",
        files: &["."],
        definitions: &["-DLUA_USE_LINUX"],
        benchmark_scale: 30,
    },
    Program {
        name: "zlib",
        package: "libz-sys",
        folder: "src/zlib",
        files: &["."],
        definitions: &["-DHAVE_UNISTD_H"],
        benchmark_scale: 12,
    },
    Program {
        name: "bzip2",
        package: "bzip2-sys",
        folder: "bzip2-1.0.8",
        files: &["blocksort.c", "bzlib.c", "compress.c", "crctable.c", "decompress.c", "huffman.c", "randtable.c"],
        definitions: &[],
        benchmark_scale: 16,
    },
    Program {
        name: "zstd",
        package: "zstd-sys",
        folder: "zstd/lib",
        files: &["common", "compress", "decompress"],
        definitions: &[],
        benchmark_scale: 12,
    },
];

/// Mostly intrinsics, and too many files for every build that the others get.
pub const LIBWEBP: Program = Program {
    name: "libwebp",
    package: "libwebp-sys",
    folder: "vendor",
    files: &["sharpyuv", "src/dec", "src/dsp", "src/enc", "src/utils"],
    definitions: &[],
    benchmark_scale: 4,
};

static METADATA: LazyLock<serde_json::Value> = LazyLock::new(|| {
    let mut command = Command::new(env!("CARGO"));
    let output = command
        .args(["metadata", "--locked", "--format-version=1"])
        .current_dir(repository().join("tests/programs"))
        .output();
    let output = output.expect("cargo runs");
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("cargo metadata: {}", String::from_utf8_lossy(&output.stderr)))
});

/// Where cargo has unpacked a package that `tests/programs/Cargo.toml` names.
pub fn package_folder(name: &str) -> PathBuf {
    let package = METADATA["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
    let manifest =
        package.and_then(|package| package["manifest_path"].as_str()).expect("the manifest names the package");
    PathBuf::from(manifest).with_file_name("")
}

impl Program {
    pub fn named(name: &str) -> &'static Self {
        PROGRAMS.iter().find(|program| program.name == name).expect("a real program's name")
    }

    pub fn folder(&self) -> PathBuf {
        package_folder(self.package).join(self.folder)
    }

    /// The library's own sources.
    pub fn sources(&self) -> Vec<PathBuf> {
        let mut sources = Vec::new();
        for name in self.files {
            let path: PathBuf = self.folder().join(name).components().collect();
            match path.read_dir() {
                Ok(entries) => sources.extend(entries.flatten().map(|entry| entry.path())),
                Err(_) => sources.push(path),
            }
        }
        sources.retain(|path| path.extension().is_some_and(|extension| extension == "c" || extension == "S"));
        sources.sort();
        sources
    }

    pub fn workload(&self) -> PathBuf {
        repository().join(format!("tests/programs/{}.c", self.name))
    }

    /// Those that the preprocessor needs.
    pub fn flags(&self) -> Vec<String> {
        self.definitions.iter().map(|&word| word.into()).chain([format!("-I{}", self.folder().display())]).collect()
    }

    /// The arguments that compile one file to `object`.
    pub fn compile_arguments(&self, flags: &str, source: &std::path::Path, object: &str) -> Vec<String> {
        let words = flags
            .split_whitespace()
            .chain(self.definitions.iter().copied())
            .chain(["-w", "-c", "-o", object])
            .map(String::from);
        words.chain([format!("-I{}", self.folder().display()), source.display().to_string()]).collect()
    }

    /// Compiles the library, and gives its objects.
    pub fn compile(&self, sandbox: &Sandbox, compiler: &str, flags: &str) -> Checked<Vec<String>> {
        let compile = |(index, source): (usize, &PathBuf)| {
            let object = format!("{index}.o");
            sandbox.run(compiler, self.compile_arguments(flags, source, &object)).succeeded().map(|_| object)
        };
        self.sources().iter().enumerate().map(compile).collect()
    }

    pub fn build_and_run(&self, compiler: &str, flags: &str) -> Checked<String> {
        let sandbox = Sandbox::default();
        self.link(&sandbox, compiler, flags, &self.compile(&sandbox, compiler, flags)?)?;
        workload_output(&sandbox)
    }

    /// Links the workload with the library, in whatever form, into `./program`.
    pub fn link(&self, sandbox: &Sandbox, compiler: &str, flags: &str, library: &[String]) -> Checked {
        sandbox.run(compiler, self.compile_arguments(flags, &self.workload(), "workload.o")).succeeded()?;
        let inputs = ["workload.o"].into_iter().chain(library.iter().map(String::as_str));
        sandbox
            .run(compiler, flags.split_whitespace().chain(inputs).chain(["-lm", "-ldl", "-lpthread", "-o", "program"]))
            .succeeded()
            .map(drop)
    }
}

/// What the `./program` that `Program::link` made prints at the tests' scale.
pub fn workload_output(sandbox: &Sandbox) -> Checked<String> {
    let is_clean = |outcome: &Outcome| outcome.status == 0 && outcome.stderr.is_empty() && !outcome.stdout.is_empty();
    Ok(sandbox.run("./program", ["1"]).require(is_clean, "the workload failed")?.stdout)
}

pub fn require_same(reference: &str, found: &str) -> Checked {
    if reference == found {
        Ok(())
    } else {
        Err(format!("the reference prints\n{reference}\nbut this build prints\n{found}"))
    }
}
