//! Adds words to a fuzzer's dictionary, in the form that libFuzzer, AFL++ and honggfuzz all read.

use crate::system::{files, signals};
use rustix::fs::{FlockOperation, flock};
use sancc_support::{Result, error};
use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

/// libFuzzer refuses an empty file.
const HEADING: &str = "# What the code compares with.\n";

fn line_of(word: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    format!("\"{}\"", String::from_iter(word.iter().map(spell)))
}

pub fn add(path: &Path, words: &BTreeSet<Vec<u8>>) -> Result<()> {
    files::refuse_input(path)?;
    append(path, words).map_err(|error| error!("cannot write '{}': {}", path.display(), files::describe(&error)))
}

/// The compilations of a parallel build share the file, and its user may have lines of their own in it.
fn append(path: &Path, words: &BTreeSet<Vec<u8>>) -> io::Result<()> {
    let (mut file, mut known) = (File::options().read(true).append(true).create(true).open(path)?, Vec::new());
    let is_file = file.metadata()?.is_file();
    if is_file {
        flock(&file, FlockOperation::LockExclusive)?;
        file.read_to_end(&mut known)?;
    }
    if known.contains(&0) {
        return Err(io::Error::other("it is no dictionary, or is not UTF-8"));
    }
    if known.windows(2).any(|pair| pair[0] == b'\r' && pair[1] != b'\n') {
        return Err(io::Error::other("its lines end in carriage returns, which the fuzzers do not read"));
    }
    let lines: HashSet<&[u8]> = known.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).collect();
    let mut text = String::from(match known.last() {
        None => HEADING,
        Some(b'\n') => "",
        Some(_) => "\n",
    });
    text.extend(
        words.iter().map(|word| line_of(word)).filter(|line| !lines.contains(line.as_bytes())).map(|line| line + "\n"),
    );
    // Half a line would make the fuzzers refuse it all.
    signals::without_interruption(|| {
        file.write_all(text.as_bytes()).inspect_err(|_| _ = file.set_len(known.len() as u64))
    })
}
