//! What a pass may see besides its function: the module's symbols, and cached analyses.

use super::{Changed, Observer, Pass};
use crate::analysis::Aliases;
use crate::duplicate::Duplicates;
use sancc_ir::*;
use sancc_support::{fault, timing};
use std::rc::Rc;

const REMARK_FLAGS: [&str; 3] = ["-Rpass", "-Rpass-missed", "-Rpass-analysis"];

/// What a pass may know of the module as a whole.
#[derive(Clone, Copy)]
pub struct Surroundings<'m> {
    pub settings: &'m Settings,
    /// Some sanitizer's runtime is in the program, whether or not this function is checked.
    pub is_instrumented: bool,
}

pub struct Context<'m> {
    pub symbols: &'m Symbols,
    pub attributes: &'m Attributes,
    pub surroundings: Surroundings<'m>,
    /// Effects that a call-graph pass has proved. Callers see them once the function is finished.
    pub inferred: Attribute,
    /// Copies of instructions whose uses the manager will put right after the pass.
    pub duplicates: Duplicates,
    pub(crate) log: String,
    debug: &'m DebugInfo,
    observer: &'m Observer,
    dominators: Option<Rc<Dominators>>,
    loops: Option<Rc<Loops>>,
    aliases: Option<Rc<Aliases<'m>>>,
    leaving: Option<Rc<EntityVec<Value, bool>>>,
    /// Whether the running pass's remarks are wanted, for each of `REMARK_FLAGS`.
    wanted_remarks: [bool; 3],
    running: String,
    /// The passes that have found nothing to do since the function last changed.
    exhausted: Vec<u64>,
}

impl<'m> Context<'m> {
    pub(super) fn new(
        function: &Function,
        symbols: &'m Symbols,
        debug: &'m DebugInfo,
        surroundings: Surroundings<'m>,
        observer: &'m Observer,
    ) -> Self {
        Self {
            symbols,
            attributes: symbols.attributes(function.symbol),
            surroundings,
            leaving: None,
            inferred: Attribute::empty(),
            duplicates: Duplicates::default(),
            log: String::new(),
            debug,
            observer,
            dominators: None,
            loops: None,
            aliases: None,
            wanted_remarks: [false; 3],
            running: String::new(),
            exhausted: Vec::new(),
        }
    }

    pub fn has(&self, any_of: Attribute) -> bool {
        self.attributes.has(any_of)
    }

    pub fn favors_size(&self) -> bool {
        self.has(Attribute::OPTIMIZE_FOR_SIZE | Attribute::MINIMIZE_SIZE | Attribute::COLD)
    }

    /// Whether an operation may run where the source would not have run it.
    pub fn may_speculate(&self) -> bool {
        !self.has(Attribute::NO_SPECULATIVE_CODE_MOTION)
    }

    /// Whether an undefined value may be taken for any value that suits.
    pub fn may_fold_undefined(&self) -> bool {
        !self.has(Attribute::WATCHES_VALUES)
    }

    pub fn dominators(&mut self, function: &Function) -> Rc<Dominators> {
        self.dominators.get_or_insert_with(|| Rc::new(Dominators::new(function))).clone()
    }

    pub fn loops(&mut self, function: &Function) -> Rc<Loops> {
        let dominators = self.dominators(function);
        self.loops.get_or_insert_with(|| Rc::new(Loops::new(function, &dominators))).clone()
    }

    pub fn aliases(&mut self, function: &Function) -> Rc<Aliases<'m>> {
        self.aliases.get_or_insert_with(|| Rc::new(Aliases::new(function, self.symbols))).clone()
    }

    /// For each value, whether it is used outside the innermost loop around it.
    pub fn values_leaving_loops(&mut self, function: &Function) -> Rc<EntityVec<Value, bool>> {
        let loops = self.loops(function);
        self.leaving.get_or_insert_with(|| Rc::new(crate::analysis::values_leaving_loops(function, &loops))).clone()
    }

    /// Brings the function and the analyses up to date with a change. The manager calls it after each pass, and a
    /// pass may call it between steps of its own. It leaves no unreachable block behind a change of control flow.
    pub fn settle(&mut self, function: &mut Function, changed: Changed) {
        if changed != Changed::Nothing {
            (self.aliases, self.leaving) = (None, None);
        }
        if changed == Changed::ControlFlow {
            (self.dominators, self.loops) = (None, None);
            function.remove_unreachable_blocks();
        }
        if !self.duplicates.is_empty() {
            let dominators = self.dominators(function);
            std::mem::take(&mut self.duplicates).repair_uses(function, &dominators);
        }
        function.commit();
    }

    /// Removes unreachable blocks, which a pass that walks the dominator tree would not see.
    pub fn prune(&mut self, function: &mut Function) -> Changed {
        let changed = Changed::control_flow_if(self.dominators(function).preorder().len() < function.layout.len());
        self.settle(function, changed);
        changed
    }

    /// Renumbers the function, for a pass that leaves enough garbage to slow those that follow. Numbers break ties, so
    /// whether it does must not depend on debug records.
    pub fn compact(&mut self, function: &mut Function) {
        function.compact();
        (self.dominators, self.loops, self.aliases, self.leaving) = (None, None, None, None);
    }

    /// Reports, under `-Rpass=`, what the running pass did at an instruction.
    pub fn remark(&mut self, function: &Function, at: Value, text: impl FnOnce() -> String) {
        self.report(function, at, 0, text);
    }

    /// Reports, under `-Rpass-missed=` or `-Rpass-analysis=`, what the running pass left undone and why.
    pub fn remark_missed(&mut self, function: &Function, at: Value, text: impl FnOnce() -> String) {
        self.report(function, at, if self.wanted_remarks[1] { 1 } else { 2 }, text);
    }

    /// For what a pragma asked, and the running pass cannot do.
    pub fn warn_of_failure(&mut self, function: &Function, at: Value, text: &str) {
        if self.observer.warns_of_failures() {
            self.log += &format!("{}: warning: {text} [-Wpass-failed]\n", self.place_of(function, at));
        }
    }

    fn report(&mut self, function: &Function, at: Value, kind: usize, text: impl FnOnce() -> String) {
        if self.wanted_remarks[kind] {
            let place = self.place_of(function, at);
            self.log += &format!("{place}: remark: {} [{}={}]\n", text(), REMARK_FLAGS[kind], self.running);
        }
    }

    fn place_of(&self, function: &Function, at: Value) -> String {
        match function.locations.get(function[at].location) {
            Some(at) => format!("{}:{}:{}", self.debug.files[self.debug.scopes[at.scope].file], at.line, at.column),
            None => self.symbols[function.symbol].name.clone(),
        }
    }

    /// The one place where a function's wish to be spared a pass is enforced.
    pub(super) fn run<Run: ?Sized>(
        &mut self,
        pass: &Pass<Run>,
        function: &mut Function,
        run: impl FnOnce(&mut Function, &mut Self) -> Changed,
    ) {
        let is_refused = || {
            self.has(Attribute::OPTIMIZE_NONE)
                || (!self.attributes.disabled_passes.is_empty() && self.attributes.disables(pass.base_name()))
        };
        if !pass.is_required && (is_refused() || self.exhausted.contains(&pass.name_hash)) {
            return;
        }
        let (observer, symbols) = (self.observer, self.symbols);
        let name = &symbols[function.symbol].name;
        if !observer.before(pass, name, &mut self.log) {
            return;
        }
        self.wanted_remarks = observer.wanted_remarks(pass);
        if self.wanted_remarks != [false; 3] {
            self.running = pass.base_name().to_owned();
        }
        let _suspect = fault::Suspect(|| format!("the pass '{pass}' on '{name}'"));
        let changed = timing::step(&pass.name, name, || {
            let changed = run(function, self);
            self.settle(function, changed);
            changed
        });
        observer.after_function(pass, changed, function, symbols, &mut self.log);
        if changed == Changed::Nothing {
            self.exhausted.push(pass.name_hash);
        } else {
            self.exhausted.clear();
        }
    }
}
