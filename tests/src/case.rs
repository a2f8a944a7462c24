//! A test that is one source file, holding its flags and its expected result. `docs/testing.md` has the format.

use crate::{CLANG, Checked, Outcome, Sandbox, is_full_run, sancc};
use std::path::{Path, PathBuf};

/// A pipeline with this flag is a distributed one.
const INDEX_ONLY: &str = "-Wl,--thinlto-index-only";

pub struct Case {
    path: String,
    text: String,
    sandbox: Sandbox,
}

/// Every case under a folder, in order.
pub fn find(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    let is_case = |path: &PathBuf| {
        path.extension().is_some_and(|extension| ["c", "ll", "s", "S"].iter().any(|each| extension == *each))
    };
    entries
        .into_iter()
        .flat_map(|path| if path.is_dir() { find(&path) } else { Vec::from_iter(Some(path).filter(is_case)) })
        .collect()
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

impl Case {
    pub fn open(path: &Path) -> Checked<Self> {
        let text = String::from_utf8_lossy(&std::fs::read(path).map_err(|error| error.to_string())?).into_owned();
        Ok(Self { path: path.display().to_string(), text, sandbox: Sandbox::default() })
    }

    /// The values of the comment lines that start with `key:`.
    pub fn directives(&self, key: &str) -> Vec<&str> {
        let comments = self
            .text
            .lines()
            .filter_map(|line| ["// ", "; ", "# ", "/* "].iter().find_map(|start| line.strip_prefix(start)));
        comments
            .filter_map(|comment| comment.strip_prefix(key)?.strip_prefix(':'))
            .map(|value| value.trim_end_matches("*/").trim())
            .collect()
    }

    /// The flags, where `%S` is the case's folder.
    fn flags(&self) -> Vec<String> {
        let folder = Path::new(&self.path).parent().unwrap_or(Path::new(".")).display().to_string();
        words(&self.directives("flags").join(" ")).into_iter().map(|flag| flag.replace("%S", &folder)).collect()
    }

    pub fn check(&self) -> Checked {
        match self.directives("test")[..] {
            ["run"] => self.check_run(),
            ["diagnostics"] => self.check_diagnostics(),
            ["output"] => self.check_output(),
            ["report"] => self.check_report(),
            _ => Err("a case needs one line 'test: run', 'diagnostics', 'output' or 'report'".into()),
        }
    }

    /// Compiles each translation unit, and gives the names of the results.
    fn compile(&self, compiler: &str, flags: &str, extension: &str) -> Checked<Vec<String>> {
        let units = Some(self.directives("unit")).filter(|units| !units.is_empty()).unwrap_or(vec![""]);
        let compile = |(index, unit): (usize, &str)| {
            let name = format!("unit{index}.{extension}");
            let arguments =
                [words(flags), self.flags(), words(unit), vec![self.path.clone(), "-o".into(), name.clone()]];
            self.sandbox.run(compiler, arguments.concat()).succeeded().map(|_| name)
        };
        units.into_iter().enumerate().map(compile).collect()
    }

    fn link_and_run(&self, compiler: &str, flags: &str, inputs: &[String]) -> Checked<Outcome> {
        let link = |flags: &str, inputs: &[String]| {
            let arguments = [words(flags), inputs.to_vec(), self.flags(), words("-lm -o program")];
            self.sandbox.run(compiler, arguments.concat()).succeeded()
        };
        link(flags, inputs)?;
        if flags.contains(INDEX_ONLY) {
            let back_end = |input: &String| {
                let flags = format!("-verify-each -x ir -c -fthinlto-index={input}.thinlto.bc");
                self.objects_by(compiler, &flags, std::slice::from_ref(input))
            };
            link("", &inputs.iter().map(back_end).collect::<Checked<Vec<_>>>()?.concat())?;
        }
        Ok(self.sandbox.run("env", [words(&self.directives("environment").join(" ")), words("./program")].concat()))
    }

    fn expect_pass(&self, how: &str, level: &str, inputs: &[String]) -> Checked {
        let expected: String = self.directives("stdout").iter().map(|line| format!("{line}\n")).collect();
        let outcome = self.link_and_run(sancc(), &format!("{level} -verify-each"), inputs)?;
        let passes = |outcome: &Outcome| outcome.status == 0 && (expected.is_empty() || outcome.stdout == expected);
        outcome.require(passes, &format!("built {how} at {level}, the program failed")).map(drop)
    }

    /// Makes an object of each input with another tool.
    fn objects_by(&self, tool: &str, flags: &str, inputs: &[String]) -> Checked<Vec<String>> {
        let make = |input: &String| {
            let object = format!("{input}.o");
            self.sandbox.run(tool, words(&format!("{flags} {input} -o {object}"))).succeeded().map(|_| object)
        };
        inputs.iter().map(make).collect()
    }

    /// Both sancc and clang must build a working program from the IR dump.
    fn expect_dump_passes(&self, level: &str, flags: &str) -> Checked {
        let dumps = self.compile(sancc(), &format!("{level} {flags} -g -S -emit-llvm"), "ll")?;
        self.expect_pass("from its IR dump", level, &dumps)?;
        // clang only warns of bad debug information, and drops it.
        let flags = format!("{level} -c -fPIC -Werror -Wno-override-module -Wno-inline-asm");
        let objects = self.objects_by(CLANG, &flags, &dumps)?;
        match self.directives("not-by-clang")[..] {
            [] => self.expect_pass("by clang from its IR dump", level, &objects),
            _ => Ok(()),
        }
    }

    fn check_run(&self) -> Checked {
        let more_levels: &[&str] = if is_full_run() {
            &["-O1", "-O3 -g", "-Os", "-Oz", "-Og -g", "-O2 -flto", "-O2 -g -flto=thin"]
        } else {
            &[]
        };
        for level in ["-O0", "-O2"].iter().chain(more_levels) {
            self.expect_pass("directly", level, &self.compile(sancc(), &format!("{level} -verify-each -c"), "o")?)?;
        }
        if self.path.ends_with(".s") || self.path.ends_with(".S") {
            return Ok(());
        }
        for level in ["-O0", "-O2"] {
            let assembly = self.compile(sancc(), &format!("{level} -g -fno-lto -S"), "s")?;
            self.expect_pass("through GNU as", level, &self.objects_by("as", "", &assembly)?)?;
            self.expect_dump_passes(level, "")?;
        }
        Ok(())
    }

    fn check_diagnostics(&self) -> Checked {
        let arguments = [words("-ferror-limit=0 -c -o unit.o"), self.flags(), vec![self.path.clone()]];
        let outcome = self.sandbox.run(sancc(), arguments.concat());
        let mut found: Vec<(usize, &str)> = outcome
            .stderr
            .lines()
            .filter_map(|line| {
                let [number, _column, message] =
                    line.strip_prefix(&self.path)?.splitn(4, ':').skip(1).collect::<Vec<_>>()[..]
                else {
                    return None;
                };
                Some((number.parse().ok()?, message.trim()))
            })
            .collect();
        let mut expects_error = false;
        for (index, line) in self.text.lines().enumerate() {
            for comment in line.split("// ").skip(1) {
                let Some((kind @ ("error" | "warning" | "note"), text)) = comment.trim().split_once(": ") else {
                    continue;
                };
                expects_error |= kind == "error";
                let matches = |&(number, message): &(usize, &str)| {
                    number == index + 1 && message.starts_with(kind) && message.contains(text)
                };
                let Some(position) = found.iter().position(matches) else {
                    return outcome.fail(&format!("line {} lacks its {comment}", index + 1));
                };
                found.remove(position);
            }
        }
        if let Some((number, message)) = found.iter().find(|(_, message)| !message.starts_with("note")) {
            return outcome.fail(&format!("line {number} has an unexpected {message}"));
        }
        let has_output = self.sandbox.path("unit.o").exists();
        outcome
            .require(
                |outcome| outcome.status == i32::from(expects_error) && has_output != expects_error,
                "wrong status or output",
            )
            .map(drop)
    }

    /// Each `check:` line names a FileCheck prefix and adds flags; without one, the prefix is `CHECK`.
    fn check_output(&self) -> Checked {
        for run in Some(self.directives("check")).filter(|runs| !runs.is_empty()).unwrap_or(vec!["CHECK"]) {
            let (prefixes, flags) = run.split_once(' ').unwrap_or((run, ""));
            let arguments = [words("-verify-each -o -"), self.flags(), words(flags), vec![self.path.clone()]];
            let outcome = self.sandbox.run(sancc(), arguments.concat()).succeeded()?;
            self.sandbox.write("output", outcome.stdout + &outcome.stderr);
            self.sandbox
                .run("FileCheck-19", [&self.path, "--input-file=output", &format!("--check-prefixes={prefixes}")])
                .succeeded()?;
        }
        Ok(())
    }

    /// Builds the case with any compiler, runs it, and requires the report that it describes.
    pub fn expect_report(&self, compiler: &str, pipeline: &str) -> Checked {
        let outcome =
            self.link_and_run(compiler, pipeline, &self.compile(compiler, &format!("{pipeline} -g -w -c"), "o")?)?;
        let name = Path::new(&self.path).file_name().unwrap_or_default().display();
        let marked = self.text.lines().zip(1..).filter(|(line, _)| line.trim_end().ends_with("// bug"));
        let names_line = |number: usize| {
            let place = format!("{name}:{number}");
            outcome
                .stderr
                .match_indices(&place)
                .any(|(at, _)| !outcome.stderr[at + place.len()..].starts_with(|next: char| next.is_ascii_digit()))
        };
        let (texts, statuses) = (self.directives("report"), self.directives("status"));
        let is_reported = (!texts.is_empty() || !statuses.is_empty())
            && texts.iter().all(|text| outcome.stderr.contains(text))
            && statuses.iter().all(|status| *status == outcome.status.to_string())
            && marked.map(|(_, number)| number).all(names_line);
        if is_reported {
            Ok(())
        } else {
            outcome.fail(&format!("at {pipeline}, the bug was not reported as described"))
        }
    }

    fn check_report(&self) -> Checked {
        let (thin, postlink) = ("-O2 -flto=thin", "-O2 -flto=thin -fsanitize-lto-phase=postlink");
        let mut pipelines = Vec::from(["-O0", "-O2", thin, postlink].map(String::from));
        if is_full_run() {
            pipelines.extend(["-O1", "-O2 -flto", "-O2 -flto -fsanitize-lto-phase=postlink"].map(String::from));
            pipelines.extend([thin, postlink].map(|phase| format!("{phase} {INDEX_ONLY}")));
        }
        // Most of the time goes to linking the runtime, which lld does faster. A quick run gives ld an eighth of the
        // cases on each of its pipelines.
        let lot = Path::new(&self.path).file_name().unwrap_or_default().as_encoded_bytes().iter();
        let lot = lot.map(|&byte| usize::from(byte)).sum::<usize>() % 8;
        for pipeline in pipelines {
            let with_ld = ["-O0", thin].iter().position(|each| *each == pipeline);
            let linker = if with_ld.is_some_and(|each| is_full_run() || each == lot) { "bfd" } else { "lld-19" };
            // It also builds the twin in only one of the two phases.
            let has_twin = is_full_run() || pipeline != [postlink, thin][lot / 4];
            let pipeline = format!("{pipeline} -verify-each -fuse-ld={linker}");
            self.expect_report(sancc(), &pipeline)?;
            if has_twin {
                self.expect_clean_twin(&pipeline)?;
            }
        }
        let levels = ["-O0", "-O2", postlink];
        for level in if is_full_run() { &levels } else { &levels[lot % 3..][..1] } {
            self.check_under_thorough(level)?;
        }
        ["-O0", "-O2"]
            .into_iter()
            .filter(|_| is_full_run())
            .try_for_each(|level| self.expect_dump_passes(level, "-DFIXED"))
    }

    fn expect_clean_twin(&self, pipeline: &str) -> Checked {
        let twin = self.compile(sancc(), &format!("{pipeline} -g -DFIXED -c"), "o")?;
        let is_clean = |outcome: &Outcome| outcome.status == 0 && outcome.stderr.is_empty();
        let outcome = self.link_and_run(sancc(), pipeline, &twin)?;
        outcome.require(is_clean, &format!("at {pipeline}, the corrected twin failed")).map(drop)
    }

    /// The one build that has them all reports what each of its sanitizers does alone.
    fn check_under_thorough(&self, level: &str) -> Checked {
        let is_part = |flag: &String| {
            let mut names = flag.strip_prefix("-fsanitize=").into_iter().flat_map(|names| names.split(','));
            names.any(|name| ["address", "memory", "undefined", "object-bounds"].contains(&name))
        };
        if !self.flags().iter().any(is_part) {
            return Ok(());
        }
        let pipeline =
            format!("{level} -verify-each -fsanitize=thorough {}", self.directives("under-thorough").join(" "));
        self.expect_report(sancc(), &pipeline)?;
        self.expect_clean_twin(&pipeline)
    }
}
