//! `-Wframe-larger-than=`.

use super::values::number;
use sancc_options::{DiagnosticOptions, FrameLimit, FrameSeverities};
use sancc_source::{Diagnostics, Severity, Warning};
use sancc_support::Result;

pub fn limit(options: &DiagnosticOptions) -> Result<Option<FrameLimit>> {
    let flags = options.warning_flags.iter().map(|flag| flag.trim_start_matches("error="));
    // Without a number, `-Werror=frame-larger-than=` only names the warning.
    let Some(bytes) = flags.filter_map(|flag| flag.strip_prefix("frame-larger-than=")).rfind(|it| !it.is_empty())
    else {
        return Ok(None);
    };
    let severity = Diagnostics::new(options).severity_on_command_line(Warning::FrameLargerThan);
    let is_error = severity.map(|severity| severity >= Severity::Error);
    Ok(Some(FrameLimit { bytes: number(bytes)?, is_error, of_functions: FrameSeverities::new() }))
}
