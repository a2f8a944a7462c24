//! Runs commands in a temporary folder, under a time limit.

use crate::steps;
use std::ffi::OsStr;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use tempfile::TempDir;

pub const CLANG: &str = "clang-19";

/// Generous: it is there to end a hang, not to measure.
const TIME_LIMIT_SECONDS: &str = "300";

/// The status of a script in which a step before the last has failed.
pub const FAILED_STEP: i32 = 125;

pub type Checked<T = ()> = Result<T, String>;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in the workspace")
}

/// The compiler under test: `$SANCC`, or else a fresh build of this checkout.
pub fn sancc() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        std::env::var("SANCC").unwrap_or_else(|_| {
            let mut build = Command::new(env!("CARGO"));
            let built = build
                .args(["build", "-q", "-p", "sancc", "--message-format=json-render-diagnostics"])
                .current_dir(repository());
            let messages = built.stderr(Stdio::inherit()).output().expect("cargo runs").stdout;
            let messages = serde_json::Deserializer::from_slice(&messages).into_iter::<serde_json::Value>().flatten();
            messages
                .filter_map(|message| message["executable"].as_str().map(String::from))
                .last()
                .expect("sancc builds")
        })
    });
    &PATH
}

/// Whether `tests/run --full` asked for the slow tests too.
pub fn is_full_run() -> bool {
    std::env::var_os("SANCC_FULL_TESTS").is_some()
}

/// The seeds of a generated test: so many, unless `SANCC_SEEDS=FIRST..END` chooses others.
pub fn seeds(quick: u64, full: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("SANCC_SEEDS") else { return 0..if is_full_run() { full } else { quick } };
    let bounds = range.split_once("..").and_then(|(first, end)| first.parse().ok().zip(end.parse().ok()));
    bounds.map(|(first, end)| first..end).expect("SANCC_SEEDS has the form FIRST..END")
}

pub struct Outcome {
    pub command: String,
    /// As a shell reports it: 128 and the signal's number if there was one.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn fail<T>(&self, problem: &str) -> Checked<T> {
        let shown = |text: &str| text.chars().take(3000).collect::<String>();
        Err(format!(
            "{problem}\n$ {}\nstatus {}\n{}{}",
            self.command,
            self.status,
            shown(&self.stdout),
            shown(&self.stderr)
        ))
    }

    pub fn require(self, holds: impl FnOnce(&Self) -> bool, problem: &str) -> Checked<Self> {
        if holds(&self) { Ok(self) } else { self.fail(problem) }
    }

    pub fn succeeded(self) -> Checked<Self> {
        self.require(|outcome| outcome.status == 0, "the command failed")
    }

    /// Requires a plain refusal that says `text`.
    pub fn refused(self, text: &str) -> Checked<Self> {
        self.require(
            |outcome| outcome.status == 1 && outcome.stderr.contains(text),
            &format!("expected the error '{text}'"),
        )
    }
}

pub struct Sandbox {
    directory: TempDir,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self { directory: TempDir::with_prefix("sancc-test-").expect("a temporary folder") }
    }
}

impl Sandbox {
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::default();
        files.iter().for_each(|(name, text)| sandbox.write(name, format!("{text}\n")));
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().expect("a file has a folder")).expect("the sandbox is writable");
        std::fs::write(path, contents).expect("the sandbox is writable");
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Checked<Vec<u8>> {
        std::fs::read(self.path(&name)).map_err(|error| format!("{}: {error}", name.as_ref().display()))
    }

    pub fn run<Word: AsRef<OsStr>>(&self, program: &str, arguments: impl IntoIterator<Item = Word>) -> Outcome {
        let mut command = Command::new("timeout");
        command.args(["--signal=KILL", TIME_LIMIT_SECONDS, program]).args(arguments).current_dir(self.directory.path());
        // Otherwise the details of a fault in sancc would go only to its reproducer.
        command.env("RUST_BACKTRACE", "1");
        // Unpacking the C library's debug information, if that is installed, takes most of a report's time.
        command.env("LLVM_SYMBOLIZER_OPTS", "--debug-file-directory=/nonexistent");
        // A cache of the developer's own would change what is counted and timed.
        command.env_remove("SANCC_CACHE_DIR");
        let output = command.env_remove("CARGO_MAKEFLAGS").stdin(Stdio::null()).output().expect("timeout runs");
        Outcome {
            command: command.get_args().skip(2).map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" "),
            status: output.status.code().unwrap_or(128 + output.status.signal().unwrap_or(0)),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Requires that a shell command succeeds and prints just this.
    pub fn expect(&self, script: &str, stdout: &str) -> Checked {
        self.shell(script)
            .require(|outcome| outcome.status == 0 && outcome.stdout == stdout, &format!("expected {stdout:?}"))
            .map(drop)
    }

    /// Runs a bash script, in which `$CC` is sancc. The status is that of its last step, or else `FAILED_STEP`.
    pub fn shell(&self, script: &str) -> Outcome {
        let log = tempfile::NamedTempFile::with_prefix("sancc-test-").expect("a temporary file");
        let (compiler, checked) = (format!("CC={}", sancc()), format!("eval \"$2\"; {}", steps::with_checks(script)));
        let words = [&compiler, "bash", "-c", &checked, "bash"].map(OsStr::new);
        let mut outcome = self.run("env", words.into_iter().chain([log.path().as_ref(), steps::CHECKS.as_ref()]));
        outcome.command = script.to_owned();
        let failures = std::fs::read_to_string(log.path()).expect("the file is readable");
        if !failures.is_empty() {
            (outcome.status, outcome.stderr) = (FAILED_STEP, failures + &outcome.stderr);
        }
        outcome
    }
}
