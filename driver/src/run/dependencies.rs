//! Writes the make rule that lists the files which a compilation read.

use super::frontend::Dependency;
use crate::options::DependencyOptions;
use crate::system::quoting::quote_for_make;
use std::collections::HashSet;
use std::path::Path;

pub fn rule(options: &DependencyOptions, default_target: &Path, source: &Path, headers: &[Dependency]) -> Vec<u8> {
    let mut seen = HashSet::from([source]);
    let wanted = headers.iter().filter(|header| !(header.is_system && options.omit_system_headers));
    let paths = wanted.map(|header| &header.path).chain(&options.lists).filter(|path| seen.insert(path));
    let headers: Vec<Vec<u8>> =
        paths.map(|path| quote_for_make(path.strip_prefix(".").unwrap_or(path).as_os_str())).collect();

    let mut text = if options.targets.is_empty() {
        quote_for_make(default_target.as_os_str())
    } else {
        options.targets.join(&b' ')
    };
    text.push(b':');
    if source.as_os_str() != "-" {
        text.push(b' ');
        text.extend(quote_for_make(source.as_os_str()));
    }
    for header in &headers {
        text.extend([b" \\\n  ", &header[..]].concat());
    }
    text.push(b'\n');
    for header in headers.iter().filter(|_| options.phony_targets) {
        text.extend([b"\n", &header[..], b":\n"].concat());
    }
    text
}
