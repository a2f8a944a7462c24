//! The linker's options that are the driver's business.

use super::invocation::{Invocation, Item};
use super::{cache, response};
use crate::linker::argument::Argument;
use crate::options::LtoOptions;
use sancc_options::OptimizationLevel;
use sancc_support::Result;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// Spells out the linker's response files, and takes from its options those that are the driver's business.
pub fn settle(invocation: &mut Invocation) -> Result<()> {
    for item in std::mem::take(&mut invocation.items) {
        let Item::Linker(Argument::Other(text)) = item else {
            invocation.items.push(item);
            continue;
        };
        for word in response::expand(std::iter::once(text))? {
            if !take(&mut invocation.link.lto, &word)? {
                invocation.items.push(Item::Linker(Argument::Other(word)));
            }
        }
    }
    Ok(())
}

/// Says whether the argument was one of ours.
fn take(options: &mut LtoOptions, argument: &OsStr) -> Result<bool> {
    let Some(option) = argument.as_bytes().strip_prefix(b"--") else { return Ok(false) };
    let mut parts = option.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    let (name, value) = (parts.next().and_then(OsStr::to_str).unwrap_or_default(), parts.next());
    match (name, value) {
        ("thinlto-cache-dir", Some(path)) => options.cache = Some(path.into()),
        ("thinlto-cache-policy", Some(text)) => options.policy = cache::policy(&text.to_string_lossy())?,
        ("thinlto-jobs", Some(count)) => {
            options.jobs = count.to_str().and_then(|count| count.parse().ok()).filter(|&count| count > 0)
        }
        ("thinlto-index-only", list) => options.index_only = Some(list.map(PathBuf::from)),
        ("thinlto-emit-imports-files", None) => options.emits_imports = true,
        ("lto-O0", None) => options.level = Some(OptimizationLevel::O0),
        ("lto-O1", None) => options.level = Some(OptimizationLevel::O1),
        ("lto-O2", None) => options.level = Some(OptimizationLevel::O2),
        ("lto-O3", None) => options.level = Some(OptimizationLevel::O3),
        _ => return Ok(false),
    }
    Ok(true)
}
