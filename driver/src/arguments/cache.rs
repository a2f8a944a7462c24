//! The options of the caches.

use super::state::{Applied, State};
use crate::options::CachePolicy;
use sancc_support::{Result, error};
use std::time::Duration;

/// Takes from the environment what the command line has not said of the function cache.
pub fn finish(state: &mut State) -> Applied {
    let directory = state.cache_directory.take().or_else(|| std::env::var_os("SANCC_CACHE_DIR"));
    let Some(directory) = directory.filter(|path| !path.is_empty()) else { return Ok(()) };
    state.invocation.cache.directory = Some(directory.into());
    state.invocation.cache.policy = match (state.cache_policy, std::env::var_os("SANCC_CACHE_POLICY")) {
        (Some(policy), _) => policy,
        (None, text) => {
            policy(&text.unwrap_or_default().to_string_lossy()).map_err(|error| error.within("SANCC_CACHE_POLICY"))?
        }
    };
    Ok(())
}

pub fn policy(text: &str) -> Result<CachePolicy> {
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
            "prune_interval" => policy.prune_interval = Duration::from_secs(seconds()?),
            _ => {
                return Err(error!(
                    "unsupported cache policy '{setting}'; use prune_interval, prune_after, cache_size, cache_size_bytes or cache_size_files"
                ));
            }
        }
    }
    Ok(policy)
}
