//! The option tables as `--help`, as a manual page, and as completions for a shell.

use super::table::{OPTIONS, Shape, Specification};
use super::{code, features, ignored, machine};
use sancc_source::Warning;

const SUMMARY: &str = "a C compiler for x86-64 Linux that stands in for clang";

const ENVIRONMENT: &[(&str, &str)] = &[
    ("CPATH, C_INCLUDE_PATH", "More folders of headers, and of system headers"),
    ("LIBRARY_PATH", "More folders of libraries"),
    ("MACOSX_DEPLOYMENT_TARGET, SDKROOT", "For Darwin, the defaults of -mmacos-version-min= and -isysroot"),
    ("SANCC_CACHE_DIR, SANCC_CACHE_POLICY", "The defaults of -fcache-dir= and -fcache-policy="),
    ("SOURCE_DATE_EPOCH", "The time that __DATE__ and __TIME__ give, in seconds since 1970"),
    ("TZ", "The time zone of __DATE__, __TIME__ and __TIMESTAMP__, unless SOURCE_DATE_EPOCH is set"),
    ("TMPDIR", "Where temporary files and reproducers go"),
    ("NO_COLOR", "If set, diagnostics are in color only on request"),
    ("MAKEFLAGS", "Names make's jobserver, which limits the threads"),
    ("RUST_BACKTRACE", "If 1, the details of a fault in sancc are printed, with a backtrace"),
];

const STATUSES: &[(&str, &str)] = &[("0", "Success"), ("1", "An error in the input"), ("70", "A fault in sancc")];

/// Each listed option as the user spells it, with what it does.
fn entries() -> impl Iterator<Item = (String, &'static str)> {
    let usage = |option: &Specification| {
        let gap = if matches!(option.shape, Shape::Flag | Shape::Joined) { "" } else { " " };
        format!("{}{gap}{}", option.spelling, option.value_name)
    };
    OPTIONS.iter().filter(|option| !option.help.is_empty()).map(move |option| (usage(option), option.help))
}

/// The flags that have tables of their own, and the pragmas, in groups with a title each.
fn sections() -> Vec<(String, Vec<String>)> {
    let effective = [
        ("Features that -fno- turns off", features::switches().collect()),
        ("Features that take a value", features::settings().collect()),
        ("Extensions that -mno- turns off", machine::extension_flags().collect()),
        ("Other flags for the machine", code::MACHINE_FLAGS.split(' ').map(String::from).collect()),
        ("Pragmas", sancc_preprocess::pragma_names().map(|name| format!("'{name}'")).collect()),
        ("Ignored. Says what holds of the machine anyway", machine::ignored_flags().collect()),
    ];
    let ignored = ignored::GROUPS.iter();
    let ignored = ignored.map(|(why, flags)| (format!("Ignored. {why}"), flags.split(' ').map(String::from).collect()));
    effective.into_iter().map(|(title, flags)| (title.to_owned(), flags)).chain(ignored).collect()
}

pub fn help() -> String {
    let mut text = format!("sancc: {SUMMARY}\n\nUsage: sancc [options] FILE...\n\n");
    text.extend(entries().map(|(usage, help)| format!("  {usage:<28} {help}\n")));
    for (title, flags) in sections() {
        text += &format!("\n{title}:\n");
        text.extend(flags.chunks(3).map(|row| format!("  {}\n", row.join(" "))));
    }
    text
}

pub fn page() -> String {
    let escape = |text: &str| format!("\\&{}", text.replace('\\', "\\e").replace('-', "\\-"));
    let item = |term: &str, meaning: &str| format!(".TP\n\\fB{}\\fR\n{}.\n", escape(term), escape(meaning));
    let items = |list: &[(&str, &str)]| list.iter().map(|(term, meaning)| item(term, meaning)).collect::<String>();
    let mut text = format!(".TH SANCC 1 \"\" \"sancc {}\"\n.nh\n.ad l\n", env!("CARGO_PKG_VERSION"));
    text +=
        &format!(".SH NAME\nsancc \\- {SUMMARY}\n.SH SYNOPSIS\n.B sancc\n.RI [ options ] \\ file ...\n.SH OPTIONS\n");
    text.extend(entries().map(|(usage, help)| item(&usage, help)));
    for (title, flags) in sections() {
        text += &format!(".SS {}\n", escape(&title));
        text.extend(flags.iter().map(|flag| escape(flag) + "\n"));
    }
    text + ".SH ENVIRONMENT\n" + &items(ENVIRONMENT) + ".SH EXIT STATUS\n" + &items(STATUSES)
}

/// Every option, and the values of those that have a fixed set.
pub fn spellings() -> Vec<String> {
    let with_values = |option: &'static Specification| {
        let choices = option.choices.iter().filter(|_| option.shape == Shape::Joined);
        choices.map(|choice| format!("{}{choice}", option.spelling)).chain([option.spelling.to_owned()])
    };
    let warnings =
        Warning::ALL.iter().map(|warning| warning.name()).filter(|name| !name.is_empty() && !name.starts_with('#'));
    let warnings =
        warnings.chain(["all", "extra", "error"]).flat_map(|name| [format!("-W{name}"), format!("-Wno-{name}")]);
    let sanitizers = sancc_options::Sanitizers::all().iter().map(|each| format!("-fsanitize={}", each.first_name()));
    let common =
        ["-fsanitize=undefined", "-flto=thin", "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og"].map(String::from);
    let options = OPTIONS.iter().flat_map(with_values);
    let mut words: Vec<String> = options
        .chain(features::spellings())
        .chain(machine::extension_flags())
        .chain(warnings)
        .chain(sanitizers)
        .chain(common)
        .collect();
    words.sort();
    words.dedup();
    words
}

pub fn completions(shell: &str) -> String {
    let words = spellings().join(" ");
    match shell {
        "zsh" => format!(
            "#compdef sancc\nlocal -a words=({})\nif [[ $PREFIX == -* ]]; then\n    \
             compadd -S '' -- ${{(M)words:#*[=,]}}\n    compadd -- ${{words:#*[=,]}}\nelse\n    _files\nfi\n",
            spellings().iter().map(|word| format!("'{word}'")).collect::<Vec<_>>().join(" ")
        ),
        "fish" => format!("complete -c sancc -n 'string match -q -- \"-*\" (commandline -ct)' -f -a '{words}'\n"),
        // bash splits words at `=`, and replaces only the last part.
        _ => format!(
            r#"_sancc() {{
    local line=${{COMP_LINE:0:COMP_POINT}}
    local word=${{line##* }}
    [[ $word == -* ]] || return 0
    mapfile -t COMPREPLY < <(compgen -W '{words}' -- "$word")
    [[ ${{COMPREPLY[*]}} != *[=,] ]] || compopt -o nospace 2> /dev/null
    [[ $word != *=* || $COMP_WORDBREAKS != *=* ]] || COMPREPLY=("${{COMPREPLY[@]#*=}}")
}}
complete -o default -F _sancc sancc
"#
        ),
    }
}
