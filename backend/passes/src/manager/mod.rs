//! The pass managers, which nest as module, call graph, function and loop.
//!
//! A function pass changes only its function, so functions run in parallel, with the same result for any number of
//! threads.

mod call_graph;
mod context;
mod memo;
mod observer;

pub use call_graph::Callees;
pub use context::{Context, Surroundings};
pub use memo::{Memo, Outcome, PassStage};
pub use observer::Observer;
use sancc_support::parallel;

use rustc_hash::FxBuildHasher;
use sancc_ir::{Function, LoopId, Module};
use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

/// How much a pass did, which tells the manager what analyses still hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Changed {
    Nothing,
    /// Blocks and edges are as they were.
    Instructions,
    ControlFlow,
}

impl Changed {
    pub fn instructions_if(changed: bool) -> Self {
        if changed { Self::Instructions } else { Self::Nothing }
    }

    pub fn control_flow_if(changed: bool) -> Self {
        if changed { Self::ControlFlow } else { Self::Nothing }
    }
}

pub struct Pass<Run: ?Sized> {
    pub name: String,
    /// A required pass runs whatever the function's attributes and the bisection limit say.
    pub is_required: bool,
    name_hash: u64,
    run: Arc<Run>,
}

pub type ModulePass = Pass<dyn Fn(&mut Module) + Send + Sync>;
pub type CallGraphPass = Pass<dyn Fn(&mut Function, &Callees, &mut Context) -> Changed + Send + Sync>;
pub type FunctionPass = Pass<dyn Fn(&mut Function, &mut Context) -> Changed + Send + Sync>;
pub type LoopPass = Pass<dyn Fn(&mut Function, LoopId, &mut Context) -> Changed + Send + Sync>;

impl<Run: ?Sized> Clone for Pass<Run> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), run: self.run.clone(), ..*self }
    }
}

impl<Run: ?Sized> Pass<Run> {
    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// The name without its `<parameter>`.
    fn base_name(&self) -> &str {
        self.name.split('<').next().unwrap_or_default()
    }
}

pub fn module_pass(name: &str, run: impl Fn(&mut Module) + Send + Sync + 'static) -> ModulePass {
    Pass { name: name.into(), is_required: false, name_hash: FxBuildHasher.hash_one(name), run: Arc::new(run) }
}

pub fn call_graph_pass(
    name: &str,
    run: impl Fn(&mut Function, &Callees, &mut Context) -> Changed + Send + Sync + 'static,
) -> CallGraphPass {
    Pass { name: name.into(), is_required: false, name_hash: FxBuildHasher.hash_one(name), run: Arc::new(run) }
}

pub fn function_pass(
    name: &str,
    run: impl Fn(&mut Function, &mut Context) -> Changed + Send + Sync + 'static,
) -> FunctionPass {
    Pass { name: name.into(), is_required: false, name_hash: FxBuildHasher.hash_one(name), run: Arc::new(run) }
}

pub fn loop_pass(
    name: &str,
    run: impl Fn(&mut Function, LoopId, &mut Context) -> Changed + Send + Sync + 'static,
) -> LoopPass {
    Pass { name: name.into(), is_required: false, name_hash: FxBuildHasher.hash_one(name), run: Arc::new(run) }
}

#[derive(Clone)]
pub enum ModuleStep {
    Pass(ModulePass),
    CallGraph(CallGraphPassManager),
    Functions(FunctionPassManager),
}

#[derive(Clone)]
pub enum CallGraphStep {
    Pass(CallGraphPass),
    Functions(FunctionPassManager),
}

#[derive(Clone)]
pub enum FunctionStep {
    Pass(FunctionPass),
    Loops(LoopPassManager),
}

#[derive(Clone)]
pub struct PassManager<Step> {
    pub steps: Vec<Step>,
}

pub type ModulePassManager = PassManager<ModuleStep>;
pub type CallGraphPassManager = PassManager<CallGraphStep>;
pub type FunctionPassManager = PassManager<FunctionStep>;
pub type LoopPassManager = PassManager<LoopPass>;

impl<Step> Default for PassManager<Step> {
    fn default() -> Self {
        Self { steps: Vec::new() }
    }
}

impl<Step> PassManager<Step> {
    /// Adds a pass of this manager's kind, or a manager of a narrower kind through its adaptor.
    pub fn add(&mut self, step: impl Into<Step>) -> &mut Self {
        self.steps.push(step.into());
        self
    }

    pub fn of(steps: impl IntoIterator<Item = impl Into<Step>>) -> Self {
        Self { steps: steps.into_iter().map(Into::into).collect() }
    }
}

/// Gives each kind of step its conversions and its text, as `-print-pipeline-passes` shows it.
macro_rules! steps {
    ($step:ident: $pass:ident $(, $variant:ident($manager:ident) = $word:literal)*) => {
        impl From<$pass> for $step {
            fn from(pass: $pass) -> Self {
                Self::Pass(pass)
            }
        }

        $(impl From<$manager> for $step {
            fn from(manager: $manager) -> Self {
                Self::$variant(manager)
            }
        })*

        impl fmt::Display for $step {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                match self {
                    Self::Pass(pass) => pass.fmt(formatter),
                    $(Self::$variant(manager) => write!(formatter, "{}({manager})", $word),)*
                }
            }
        }
    };
}

steps!(ModuleStep: ModulePass, CallGraph(CallGraphPassManager) = "cgscc", Functions(FunctionPassManager) = "function");
steps!(CallGraphStep: CallGraphPass, Functions(FunctionPassManager) = "function");
steps!(FunctionStep: FunctionPass, Loops(LoopPassManager) = "loop");

impl<Run: ?Sized> fmt::Display for Pass<Run> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl<Step: fmt::Display> fmt::Display for PassManager<Step> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.steps.iter().map(Step::to_string).collect::<Vec<_>>().join(","))
    }
}

impl ModulePassManager {
    /// Runs the pipeline, and gives what the observer has to say.
    pub fn run(&self, module: &mut Module, observer: &Observer) -> String {
        let mut log = String::new();
        for step in &self.steps {
            match step {
                ModuleStep::Pass(pass) => observer.run_on_module(pass, module, &mut log),
                ModuleStep::CallGraph(manager) => manager.run(module, observer, &mut log),
                ModuleStep::Functions(manager) => manager.run_on_all(module, observer, &mut log),
            }
        }
        log
    }
}

impl FunctionPassManager {
    fn run_on_all(&self, module: &mut Module, observer: &Observer, log: &mut String) {
        let mut functions = std::mem::take(&mut module.functions);
        let surroundings =
            Surroundings { settings: &module.settings, is_instrumented: !module.instrumented_by.is_empty() };
        let passes = |function: &mut Function| {
            let mut context = Context::new(function, &module.symbols, &module.debug, surroundings, observer);
            self.run(function, &mut context);
            Outcome { log: context.log, ..Outcome::default() }
        };
        log.extend(match observer.stage(self, false, module) {
            Some(stage) => observer.for_each(&mut functions, |function| stage.run(function, None, &passes).log),
            None => observer.for_each(&mut functions, |function| passes(function).log),
        });
        module.functions = functions;
    }

    fn run(&self, function: &mut Function, context: &mut Context) {
        for step in &self.steps {
            match step {
                FunctionStep::Pass(pass) => context.run(pass, function, &*pass.run),
                FunctionStep::Loops(manager) => {
                    for pass in &manager.steps {
                        context.run(pass, function, |function, context| run_on_loops(pass, function, context));
                    }
                }
            }
        }
    }
}

/// Each depth costs a round over the function, so loops that lie deeper than this are left as they are.
const DEEPEST_LOOP_NEST: u32 = 64;

/// Runs a pass on the deepest loops first. Loops of one depth are disjoint, so they share one set of analyses
/// and one repair of the SSA form, which keeps the cost linear in the function's size for each depth.
fn run_on_loops(pass: &LoopPass, function: &mut Function, context: &mut Context) -> Changed {
    let mut changed = Changed::Nothing;
    let deepest = context.loops(function).all.iter().map(|(_, each)| each.depth).max().unwrap_or(0);
    for depth in (1..=deepest.min(DEEPEST_LOOP_NEST)).rev() {
        if crate::loops::add_preheaders(function, context) {
            changed = Changed::ControlFlow;
        }
        let loops = context.loops(function);
        let at_depth = loops.all.iter().filter(|(_, each)| each.depth == depth);
        let round = at_depth.map(|(id, _)| (pass.run)(function, id, context)).max().unwrap_or(Changed::Nothing);
        context.settle(function, round);
        changed = changed.max(round);
    }
    changed
}

impl Observer {
    /// Bisection counts passes in order, so it keeps to one thread.
    fn for_each<R: Send>(&self, functions: &mut [Function], work: impl Fn(&mut Function) -> R + Sync + Send) -> Vec<R> {
        if self.is_bisecting() { functions.iter_mut().map(work).collect() } else { parallel::map(functions, work) }
    }
}
