//! The `-g` options.

use super::state::{Applied, State};
use sancc_options::DebugLevel;
use sancc_support::error;

/// Each says what holds anyway.
pub const IGNORED: [&str; 2] = ["column-info", "no-split-dwarf"];

pub fn apply(state: &mut State, kind: &str) -> Applied {
    let debug = &mut state.invocation.codegen.debug;
    match kind.strip_prefix("gdb").unwrap_or(kind) {
        "0" => debug.level = DebugLevel::None,
        "1" | "line-tables-only" | "mlt" => debug.level = DebugLevel::LineTables,
        "" | "2" | "3" | "dwarf" | "lldb" => debug.level = DebugLevel::Full,
        "dwarf-4" | "dwarf-5" => {
            debug.dwarf_version = if kind.ends_with('4') { 4 } else { 5 };
            debug.level = DebugLevel::Full;
        }
        "z" | "z=zlib" | "z=none" => debug.is_compressed = kind != "z=none",
        "record-gcc-switches" | "record-command-line" => state.records_options = true,
        "no-record-gcc-switches" | "no-record-command-line" => state.records_options = false,
        _ if IGNORED.contains(&kind) => {}
        _ => return Err(error!("unknown argument '-g{kind}'")),
    }
    Ok(())
}

pub fn finish(state: &mut State) -> Applied {
    let debug = &mut state.invocation.codegen.debug;
    if state.wants_debug_macros && debug.level == DebugLevel::Full {
        return Err("'-fdebug-macro' is not supported: sancc's debug information does not describe macros".into());
    }
    // The folders of a prefix map are just what it is to keep out of the output.
    let options = state.invocation.reproducing_options.iter().map(|option| option.to_string_lossy());
    let options = options.filter(|option| !option.contains("-prefix-map=") && !option.contains("-compilation-dir="));
    debug.recorded_arguments = state.records_options.then(|| Vec::from_iter(options).join(" "));
    Ok(())
}
