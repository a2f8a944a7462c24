//! Reads of a linker script what the driver needs: the files and the symbols that it names.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// A longer input is data, as under `-b binary`.
const LONGEST_SCRIPT: u64 = 1 << 24;

const PUNCTUATION: &[u8] = b"(){},;=";

pub enum Reference<'t> {
    File(&'t Path),
    Library(&'t OsStr),
    Directory(&'t Path),
}

/// The script's tokens, without comments and quotes. A file that cannot be read is left for the linker to complain of.
pub fn read(path: &Path) -> Vec<Vec<u8>> {
    let mut text = Vec::new();
    let _ = std::fs::File::open(path).and_then(|file| file.take(LONGEST_SCRIPT).read_to_end(&mut text));
    if text.contains(&0) { Vec::new() } else { tokens(&text) }
}

pub fn tokens(mut text: &[u8]) -> Vec<Vec<u8>> {
    let until = |text: &[u8], end: &[u8]| text.windows(end.len()).position(|each| each == end).unwrap_or(text.len());
    let mut tokens = Vec::new();
    loop {
        text = text.trim_ascii_start();
        let length = match text {
            [] => return tokens,
            [b'/', b'*', rest @ ..] => until(rest, b"*/") + 4,
            [b'#', rest @ ..] => until(rest, b"\n") + 1,
            [b'"', rest @ ..] => {
                let length = until(rest, b"\"");
                tokens.push(rest[..length].to_vec());
                length + 2
            }
            _ => {
                let ends = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'"' || PUNCTUATION.contains(byte);
                let length = text.iter().position(ends).unwrap_or(text.len()).max(1);
                tokens.push(text[..length].to_vec());
                length
            }
        };
        text = text.get(length..).unwrap_or_default();
    }
}

pub fn references(tokens: &[Vec<u8>]) -> Vec<Reference<'_>> {
    fn path(token: &[u8]) -> &Path {
        Path::new(OsStr::from_bytes(token))
    }
    let mut references = Vec::new();
    let mut tokens = tokens.iter().map(Vec::as_slice);
    while let Some(command) = tokens.next() {
        match command {
            b"INCLUDE" => references.extend(tokens.next().map(|name| Reference::File(path(name)))),
            b"SEARCH_DIR" => references.extend(tokens.nth(1).map(|name| Reference::Directory(path(name)))),
            b"INPUT" | b"GROUP" | b"STARTUP" => {
                let mut depth = 0;
                for token in tokens.by_ref() {
                    match token {
                        b"(" => depth += 1,
                        b")" if depth <= 1 => break,
                        b")" => depth -= 1,
                        b"," | b"=" | b"AS_NEEDED" => {}
                        [b'-', b'l', name @ ..] => references.push(Reference::Library(OsStr::from_bytes(name))),
                        name => references.push(Reference::File(path(name))),
                    }
                }
            }
            _ => {}
        }
    }
    references
}

/// With `INSERT`, a script only adds to the default one.
pub fn lays_out_everything(tokens: &[Vec<u8>]) -> bool {
    let has = |command: &[u8]| tokens.iter().any(|token| token == command);
    has(b"SECTIONS") && !has(b"INSERT")
}

/// The symbols that are given a value, whatever the objects define them as.
pub fn assigned_names(tokens: &[Vec<u8>]) -> impl Iterator<Item = &[u8]> {
    fn without_operator(token: &[u8]) -> Option<&[u8]> {
        token.iter().rposition(|byte| !b"+-*/<>&|^".contains(byte)).map(|last| &token[..=last])
    }
    let signs = (0..tokens.len()).filter(|&index| tokens[index] == b"=");
    signs.filter_map(|index| tokens[..index].iter().rev().take(2).find_map(|token| without_operator(token)))
}
