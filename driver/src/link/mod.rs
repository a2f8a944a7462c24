//! Builds the linker's command line, and runs it.

mod archive;
mod cache;
mod distributed;
mod inputs;
mod lto;
mod runtimes;
mod script;
mod search;
mod staging;
mod trial;
mod words;

pub use distributed::distributed_back_end;
pub use lto::LtoOptions;
pub use words::named_files;

use crate::arguments::{expand_response_files, response_file_of};
use crate::fault::{self, Work};
use crate::files::{self, Scratch};
use crate::invocation::{Invocation, Item};
use crate::report::{self, Failure};
use crate::signals;
use crate::toolchain::Toolchain;
use search::Search;
use staging::Staging;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use words::{Meaning, Word};

/// One of the user's arguments for the linker. Their order matters.
#[derive(Clone)]
pub enum Argument {
    File(PathBuf),
    /// What follows `-l`.
    Library(OsString),
    Other(OsString),
}

impl Argument {
    pub fn text(&self) -> &OsStr {
        match self {
            Self::File(path) => path.as_os_str(),
            Self::Library(text) | Self::Other(text) => text,
        }
    }
}

/// Spells out the linker's response files, and takes from its options those that are the driver's business.
pub fn settle_arguments(invocation: &mut Invocation) -> Result<(), String> {
    for item in std::mem::take(&mut invocation.items) {
        let Item::Linker(Argument::Other(text)) = item else {
            invocation.items.push(item);
            continue;
        };
        for word in expand_response_files(std::iter::once(text))? {
            if !invocation.link.lto.take(&word)? {
                invocation.items.push(Item::Linker(Argument::Other(word)));
            }
        }
    }
    Ok(())
}

/// Refuses a link that would write over a file that it reads, whoever names that file.
fn protect_inputs(linker: &Linker, arguments: &[Argument], output: &Path) -> Result<(), String> {
    let given = words::parse(arguments);
    let outputs: Vec<&Path> = staging::report_paths(&given).chain([output]).filter(|path| path.is_file()).collect();
    if outputs.is_empty() {
        return Ok(());
    }
    let whole: Vec<Argument> =
        linker.command(arguments, output)?.get_args().map(|word| Argument::Other(word.into())).collect();
    let words = words::parse(&whole);
    let found = Search::new(Vec::new(), linker.toolchain.sysroot(), false, &words).files(&words);
    found.paths.iter().for_each(|path| files::protect(path));
    outputs.into_iter().try_for_each(files::refuse_input)
}

pub fn link(
    arguments: &[Argument],
    invocation: &Invocation,
    toolchain: &Toolchain,
    scratch: &mut Scratch,
) -> Result<(), Failure> {
    let linker = Linker { invocation, toolchain };
    // The linker's own `-o` comes after the driver's, and so overrides it.
    let own_output = words::parse(arguments).iter().rev().find_map(|word| word.value_of("output")).map(Path::new);
    let output = own_output.or(invocation.output.as_deref()).unwrap_or(Path::new("a.out"));
    let arguments = &words::without(arguments, |meaning| matches!(meaning, Meaning::Option("output", _)));
    protect_inputs(&linker, arguments, output)?;
    let native = match invocation.dry_run {
        true => Ok(Some(arguments.to_vec())),
        false => fault::guard(Work::Linking(arguments), invocation, || lto::make_native(&linker, arguments, scratch)),
    };
    let Some(arguments) = native.inspect_err(|_| files::remove_stale(output))? else { return Ok(()) };
    let command = linker.command(&arguments, output)?;
    if invocation.verbose || invocation.dry_run {
        report::print(&command_text(
            std::iter::once(command.get_program()).chain(command.get_args()),
            invocation.dry_run,
        ));
    }
    if invocation.dry_run {
        return Ok(());
    }
    if files::is_replaceable(output) {
        signals::unfinished().add(output);
    } else if output.is_symlink() {
        // A linker would put a file in the place of the link, which may be `/dev/stdout`.
        let finished = scratch.path(output)?;
        produce(&linker, &arguments, &finished, scratch)?;
        return Ok(files::write(output, &files::read(&finished)?)?);
    }
    let result = produce(&linker, &arguments, output, scratch);
    signals::unfinished().forget(output);
    Ok(result.inspect_err(|_| files::remove_stale(output))?)
}

fn produce(linker: &Linker, arguments: &[Argument], output: &Path, scratch: &mut Scratch) -> Result<(), String> {
    let is_staged = staging::is_needed(&linker.toolchain.linker()?, output);
    let staging = if is_staged { Staging::new(output) } else { Ok(None) };
    let staging =
        staging.map_err(|error| format!("cannot write '{}': {}", output.display(), files::describe(&error)))?;
    let command = linker.command(arguments, &staging.as_ref().map_or(output.to_owned(), Staging::path))?;
    // Its messages quote names from the source, so they are made safe, unless they were asked for in color.
    let is_colorful = command.get_args().any(|word| word.as_encoded_bytes().starts_with(b"--color-diagnostics"));
    let messages = if is_colorful { Stdio::inherit } else { Stdio::piped };
    let Output { status, stderr, .. } = run(&command, [Stdio::inherit, messages], scratch)?;
    report::print_bytes(&staging.as_ref().map(|staging| staging.conceal(&stderr)).unwrap_or(stderr));
    if !status.success() {
        return Err(format!("the linker failed ({status}); -v shows its command"));
    }
    staging.map_or(Ok(()), |staging| staging.finish(&words::parse(arguments)))
}

/// `streams` are its standard output and error. A command that is too long for the system goes in a response file.
fn run(command: &Command, streams: [fn() -> Stdio; 2], scratch: &mut Scratch) -> Result<Output, String> {
    let (program, [stdout, stderr]) = (command.get_program(), streams);
    let start = |words: &[&OsStr]| signals::run(Command::new(program).args(words).stdout(stdout()).stderr(stderr()));
    let mut outcome = start(&Vec::from_iter(command.get_args()));
    if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::ArgumentListTooLong) {
        let list = scratch.write(Path::new("arguments"), &response_file_of(command.get_args()))?;
        outcome = start(&[&joined("@", list)]);
    }
    outcome.map_err(|error| format!("cannot run '{}': {}", program.display(), files::describe(&error)))
}

/// A command on one line, in the form that CMake and libtool read.
pub fn command_text<'w>(words: impl IntoIterator<Item = &'w OsStr>, quote_all: bool) -> String {
    let quoted = |word: &OsStr| {
        let word = word.to_string_lossy();
        let escaped = word.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$");
        if quote_all || escaped != word || word.contains(' ') { format!(" \"{escaped}\"") } else { format!(" {word}") }
    };
    words.into_iter().map(quoted).collect::<String>() + "\n"
}

struct Linker<'i> {
    invocation: &'i Invocation,
    toolchain: &'i Toolchain,
}

impl Linker<'_> {
    fn start_file(&self, name: &str) -> Result<PathBuf, String> {
        let package = if name.starts_with("crtbegin") || name.starts_with("crtend") { "gcc" } else { "libc6-dev" };
        self.toolchain.file(name).ok_or_else(|| format!("cannot find {name}; install the {package} package"))
    }

    fn search_directories(&self) -> Vec<PathBuf> {
        [self.invocation.link.search_directories.clone(), self.toolchain.library_directories()].concat()
    }

    fn search(&self, words: &[Word]) -> Search<'_> {
        let is_static = self.invocation.link.has_no_dynamic_linker();
        Search::new(self.search_directories(), self.toolchain.sysroot(), is_static, words)
    }

    fn command(&self, arguments: &[Argument], output: &Path) -> Result<Command, String> {
        let options = &self.invocation.link;
        let is_static = options.has_no_dynamic_linker();
        let (mode, entry, begin, end): (&[&str], _, _, _) = match options {
            _ if options.is_relocatable => (&["-r"], None, "", ""),
            _ if options.is_shared => (&["-shared"], None, "crtbeginS.o", "crtendS.o"),
            _ if options.is_static_pie => {
                (&["-static", "-pie", "--no-dynamic-linker", "-z", "text"], Some("rcrt1.o"), "crtbeginS.o", "crtendS.o")
            }
            _ if options.is_static => (&["-static"], Some("crt1.o"), "crtbeginT.o", "crtend.o"),
            _ if options.no_pie => (&[], Some("crt1.o"), "crtbegin.o", "crtend.o"),
            _ => (&["-pie"], Some("Scrt1.o"), "crtbeginS.o", "crtendS.o"),
        };
        let has_start_files = !options.no_start_files && !options.is_relocatable;
        let has_libraries = !options.no_default_libraries && !options.is_relocatable;
        let runtimes = if has_libraries {
            runtimes::find(self.invocation, self.toolchain)?
        } else {
            runtimes::Runtimes::default()
        };

        let mut command = Command::new(self.toolchain.linker()?);
        command
            .args(self.toolchain.sysroot().map(|root| joined("--sysroot=", root)))
            .args(["-m", "elf_x86_64"])
            .args(mode);
        if !options.is_relocatable {
            command.args(["--hash-style=gnu", "--build-id", "--eh-frame-hdr", "-z", "relro"]);
        }
        if entry.is_some() && !is_static {
            command.args(["-dynamic-linker", "/lib64/ld-linux-x86-64.so.2"]);
        }
        if self.invocation.codegen.debug.is_compressed {
            command.arg("--compress-debug-sections=zlib");
        }
        command.arg("-o").arg(output);
        for name in entry.into_iter().chain(["crti.o", begin]).filter(|_| has_start_files) {
            command.arg(self.start_file(name)?);
        }
        command.args(self.search_directories().iter().map(|directory| joined("-L", directory))).args(runtimes.before);
        command.args(arguments.iter().map(|argument| match argument {
            // The linker would take these names for an option and a response file.
            Argument::File(path) if matches!(path.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]) => {
                joined("./", path)
            }
            Argument::File(path) => path.into(),
            Argument::Library(name) => joined("-l", name),
            Argument::Other(text) => text.clone(),
        }));
        if has_libraries {
            let support: &[&str] = if is_static || options.static_libgcc {
                &["-lgcc", "-lgcc_eh"]
            } else if options.shared_libgcc {
                &["-lgcc_s", "-lgcc"]
            } else {
                &["-lgcc", "--as-needed", "-lgcc_s", "--no-as-needed"]
            };
            command.args(runtimes.after).args(is_static.then_some("--start-group")).args(support);
            command.args(self.invocation.frontend.language.threads.then_some("-lpthread")).arg("-lc");
            command.args(if is_static { &["--end-group"] } else { support });
        }
        for name in [end, "crtn.o"].into_iter().filter(|_| has_start_files) {
            command.arg(self.start_file(name)?);
        }
        Ok(command)
    }
}

fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([option.as_ref(), value.as_ref()])
}
