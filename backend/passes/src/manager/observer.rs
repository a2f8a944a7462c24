//! Watches passes run: tracing, printing, verifying, bisecting, and choosing remarks.

use super::{Changed, Memo, ModulePass, Pass};
use regex_lite::Regex;
use sancc_ir::{Function, Module, Symbols, print_function, print_module, verify_function, verify_module};
use sancc_options::PassOptions;
use sancc_support::{Result, error};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Observer {
    options: PassOptions,
    remarks: [Option<Regex>; 3],
    optional_runs: AtomicUsize,
    /// What may spare a function its passes.
    pub memo: Option<Arc<dyn Memo>>,
}

impl Observer {
    pub fn new(options: &PassOptions) -> Result<Self> {
        let compile = |pattern: &Option<String>| {
            pattern
                .as_ref()
                .map(|text| Regex::new(text).map_err(|error| error!("invalid remark pattern '{text}': {error}")))
                .transpose()
        };
        let remarks =
            [compile(&options.remarks)?, compile(&options.missed_remarks)?, compile(&options.analysis_remarks)?];
        Ok(Self { options: options.clone(), remarks, optional_runs: AtomicUsize::new(0), memo: None })
    }

    pub(super) fn is_bisecting(&self) -> bool {
        self.options.bisect_limit.is_some()
    }

    pub(super) fn warns_of_failures(&self) -> bool {
        self.options.warns_of_failures
    }

    pub(super) fn wanted_remarks<Run: ?Sized>(&self, pass: &Pass<Run>) -> [bool; 3] {
        self.remarks
            .each_ref()
            .map(|pattern| pattern.as_ref().is_some_and(|pattern| pattern.is_match(pass.base_name())))
    }

    /// Says whether the pass is to run.
    pub(super) fn before<Run: ?Sized>(&self, pass: &Pass<Run>, subject: &str, log: &mut String) -> bool {
        if let Some(limit) = self.options.bisect_limit.filter(|_| !pass.is_required) {
            let number = self.optional_runs.fetch_add(1, Ordering::Relaxed) + 1;
            let verdict = if number > limit { "NOT running" } else { "running" };
            *log += &format!("BISECT: {verdict} pass ({number}) {pass} on {subject}\n");
            if number > limit {
                return false;
            }
        }
        if self.options.trace {
            *log += &format!("Running pass: {pass} on {subject}\n");
        }
        true
    }

    /// Says whether the IR is to be printed after the pass.
    fn after<Run: ?Sized>(&self, pass: &Pass<Run>, changed: bool) -> bool {
        (changed && self.options.print_changed) || self.options.print_after.iter().any(|name| name == pass.base_name())
    }

    pub(super) fn after_function<Run: ?Sized>(
        &self,
        pass: &Pass<Run>,
        changed: Changed,
        function: &Function,
        symbols: &Symbols,
        log: &mut String,
    ) {
        if self.after(pass, changed != Changed::Nothing) {
            *log += &format!(
                "; *** IR Dump After {pass} on {} ***\n{}",
                symbols[function.symbol].name,
                print_function(function, symbols)
            );
        }
        if self.options.verify_each {
            expect_valid(verify_function(function, symbols), &pass.name);
        }
    }

    pub(super) fn run_on_module(&self, pass: &ModulePass, module: &mut Module, log: &mut String) {
        if !self.before(pass, "[module]", log) {
            return;
        }
        let before = self.options.print_changed.then(|| print_module(module));
        let _suspect = sancc_support::fault::Suspect(|| format!("the pass '{pass}'"));
        sancc_support::timing::step(&pass.name, "", || (pass.run)(module));
        if self.after(pass, before.is_some_and(|before| before != print_module(module))) {
            *log += &format!("; *** IR Dump After {pass} on [module] ***\n{}", print_module(module));
        }
        if self.options.verify_each {
            expect_valid(verify_module(module), &pass.name);
        }
    }
}

/// A pass that breaks the IR is a fault of the compiler, not of its input.
fn expect_valid(verdict: Result<()>, pass: &str) {
    if let Err(error) = verdict {
        panic!("invalid IR after {pass}: {error}\n{}", error.notes().join("\n"));
    }
}
