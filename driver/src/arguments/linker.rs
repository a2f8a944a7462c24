//! The linker's options that are the driver's business.

use super::invocation::{Invocation, Item};
use super::response;
use crate::linker::argument::Argument;
use crate::options::{CachePolicy, LtoOptions};
use sancc_options::OptimizationLevel;
use sancc_support::{Result, error};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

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
        ("thinlto-cache-policy", Some(text)) => options.policy = cache_policy(&text.to_string_lossy())?,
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

fn cache_policy(text: &str) -> Result<CachePolicy> {
    let mut policy = CachePolicy::default();
    for setting in text.split(':').filter(|setting| !setting.is_empty()) {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let scaled = |units: &[(&str, u64)]| {
            let amount = units.iter().find_map(|(unit, factor)| {
                value.to_lowercase().strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(*factor)
            });
            amount.ok_or_else(|| error!("invalid value in the cache policy '{setting}'"))
        };
        let seconds = || scaled(&[("s", 1), ("m", 60), ("h", 3600)]);
        let unless_zero = |limit: u64| if limit == 0 { u64::MAX } else { limit };
        match key {
            "prune_after" => policy.prune_after = Duration::from_secs(unless_zero(seconds()?)),
            "cache_size_bytes" => {
                policy.maximum_bytes = unless_zero(scaled(&[("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30), ("", 1)])?)
            }
            "cache_size" => {
                let percentage = Some(scaled(&[("%", 1)])?).filter(|&percentage| percentage <= 100);
                policy.maximum_percentage = percentage.ok_or("the cache policy's cache_size is over 100%")?
            }
            "cache_size_files" => policy.maximum_files = unless_zero(scaled(&[("", 1)])?),
            // Pruning is cheap enough to do after every link.
            "prune_interval" => _ = seconds()?,
            _ => {
                return Err(error!(
                    "unsupported cache policy '{setting}'; use prune_after, cache_size, cache_size_bytes or cache_size_files"
                ));
            }
        }
    }
    Ok(policy)
}
