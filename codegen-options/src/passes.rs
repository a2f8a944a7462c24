//! Options for seeing and steering the pipeline.

#[derive(Clone, Debug, Default)]
pub struct PassOptions {
    /// `-Xclang -disable-llvm-passes`.
    pub disable_all: bool,
    /// `-passes=`: runs in place of the default pipeline.
    pub custom_pipeline: Option<String>,
    /// `-passes-ep-NAME=`: the extension point's name, and the passes to add there.
    pub extensions: Vec<(String, String)>,
    /// `-fdebug-pass-manager`.
    pub trace: bool,
    pub print_after: Vec<String>,
    pub print_changed: bool,
    /// Runs the IR verifier after every pass, and the register allocator's checker.
    pub verify_each: bool,
    pub bisect_limit: Option<usize>,
    /// `-Rpass=`: a regular expression over pass names.
    pub remarks: Option<String>,
    /// `-Rpass-missed=`.
    pub missed_remarks: Option<String>,
    /// `-Rpass-analysis=`, which gives the same remarks, since each says why.
    pub analysis_remarks: Option<String>,
    /// `-Wpass-failed`: say when a loop is not treated as its pragma asks.
    pub warns_of_failures: bool,
}

impl PassOptions {
    /// Whether the level's own pipeline runs, with no one watching the functions go through it.
    pub fn are_usual(&self) -> bool {
        let is_steered = self.disable_all
            || self.custom_pipeline.is_some()
            || !self.extensions.is_empty()
            || self.bisect_limit.is_some();
        let is_watched = self.trace || !self.print_after.is_empty() || self.print_changed || self.verify_each;
        !is_steered && !is_watched
    }
}
