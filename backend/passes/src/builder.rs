//! Builds the pipelines. Whoever wants passes of its own in them registers a callback at an extension point, once,
//! and that registration serves every pipeline.

use crate::parse::{ParsedStep, parse_elements, parse_steps};
pub use crate::registry::AnyPass;
use crate::registry::{standard_pass, standard_passes};
use crate::*;
use sancc_options::OptimizationLevel;
use sancc_support::{Result, error};

/// The callbacks at one extension point. Each adds passes to the manager that it is given.
pub struct ExtensionPoint<Step> {
    callbacks: Vec<Callback<Step>>,
}

type Callback<Step> = Box<dyn Fn(&mut PassManager<Step>, OptimizationLevel) + Send + Sync>;

impl<Step> Default for ExtensionPoint<Step> {
    fn default() -> Self {
        Self { callbacks: Vec::new() }
    }
}

impl<Step> ExtensionPoint<Step> {
    pub fn register(&mut self, callback: impl Fn(&mut PassManager<Step>, OptimizationLevel) + Send + Sync + 'static) {
        self.callbacks.push(Box::new(callback));
    }

    fn register_passes(&mut self, passes: PassManager<Step>)
    where
        Step: Clone + Send + Sync + 'static,
    {
        self.register(move |manager, _| manager.steps.extend(passes.steps.iter().cloned()));
    }

    fn passes(&self, level: OptimizationLevel) -> PassManager<Step> {
        let mut manager = PassManager::default();
        self.callbacks.iter().for_each(|callback| callback(&mut manager, level));
        manager
    }
}

#[derive(Default)]
pub struct PassBuilder {
    /// Before any optimization. Not in the post-link pipeline, whose modules have been through it.
    pub pipeline_start: ExtensionPoint<ModuleStep>,
    /// After the rounds of `instcombine` that follow inlining and value numbering.
    pub peephole: ExtensionPoint<FunctionStep>,
    /// After rotation and invariant motion, before unrolling.
    pub late_loop_optimizations: ExtensionPoint<LoopPass>,
    pub loop_optimizer_end: ExtensionPoint<LoopPass>,
    /// Near the end of each function's simplification.
    pub scalar_optimizer_late: ExtensionPoint<FunctionStep>,
    /// After each function's simplification, before its callers see it.
    pub call_graph_optimizer_late: ExtensionPoint<CallGraphStep>,
    /// After all inlining and the last invariant motion, just before loops are vectorized.
    pub vectorizer_start: ExtensionPoint<FunctionStep>,
    pub optimizer_last: ExtensionPoint<ModuleStep>,
    /// Passes from other crates, for pipelines written as text.
    named_passes: Vec<AnyPass>,
}

impl<Step: ParsedStep> PassManager<Step> {
    /// Appends standard passes, given as text.
    pub fn then(mut self, text: &str) -> Self {
        let parsed = parse_elements(text).and_then(|elements| parse_steps(&elements, &standard_pass));
        self.steps.extend(parsed.expect("the built-in pipelines are well formed").steps);
        self
    }

    fn then_if(self, condition: bool, text: &str) -> Self {
        if condition { self.then(text) } else { self }
    }

    fn then_all(mut self, other: Self) -> Self {
        self.steps.extend(other.steps);
        self
    }

    /// Appends a narrower manager through its adaptor, unless it is empty.
    fn then_nested<Inner>(mut self, inner: PassManager<Inner>) -> Self
    where
        PassManager<Inner>: Into<Step>,
    {
        if !inner.steps.is_empty() {
            self.add(inner);
        }
        self
    }
}

impl PassBuilder {
    /// Always-inline, then the callbacks.
    pub fn o0_pipeline(&self) -> ModulePassManager {
        let level = OptimizationLevel::O0;
        let loops = self.late_loop_optimizations.passes(level).then_all(self.loop_optimizer_end.passes(level));
        let functions =
            self.peephole.passes(level).then_nested(loops).then_all(self.scalar_optimizer_late.passes(level));
        self.pipeline_start
            .passes(level)
            .then("share-protections,always-inline,drop-copies,globaldce")
            .then_nested(self.call_graph_optimizer_late.passes(level))
            .then_nested(functions.then_all(self.vectorizer_start.passes(level)))
            .then_all(self.optimizer_last.passes(level))
    }

    /// For a module that is compiled alone, and before full LTO.
    pub fn per_module_pipeline(&self, level: OptimizationLevel) -> ModulePassManager {
        self.pipeline_start.passes(level).then_all(self.post_link_pipeline(level))
    }

    /// Stops after simplification, since importing will bring more to inline.
    pub fn thin_lto_prelink_pipeline(&self, level: OptimizationLevel) -> ModulePassManager {
        self.pipeline_start
            .passes(level)
            .then_all(self.simplification(level))
            .then_all(self.optimizer_last.passes(level))
    }

    pub fn post_link_pipeline(&self, level: OptimizationLevel) -> ModulePassManager {
        if !level.optimizes() {
            return ModulePassManager::default()
                .then("drop-copies,globaldce")
                .then_all(self.optimizer_last.passes(level));
        }
        self.simplification(level)
            .then_nested(self.optimization(level))
            .then("globaldce")
            .then_all(self.optimizer_last.passes(level))
    }

    /// Makes each function small and plain, and inlines, bottom-up.
    fn simplification(&self, level: OptimizationLevel) -> ModulePassManager {
        let inliner = match level {
            OptimizationLevel::Og => "",
            OptimizationLevel::O1 => "inline<15>",
            OptimizationLevel::O3 => "inline<50>",
            OptimizationLevel::Os => "inline<4>",
            OptimizationLevel::Oz => "inline<0>",
            _ => "inline",
        };
        let bottom_up = CallGraphPassManager::default()
            .then("function(lower-expect,sroa),always-inline")
            .then(inliner)
            .then_nested(self.function_simplification(level))
            .then("function-effects")
            .then_all(self.call_graph_optimizer_late.passes(level));
        ModulePassManager::default()
            .then("share-protections,library-effects,globalopt")
            .then_nested(bottom_up)
            .then("drop-copies,globaldce")
    }

    fn function_simplification(&self, level: OptimizationLevel) -> FunctionPassManager {
        let is_thorough = !matches!(level, OptimizationLevel::O1 | OptimizationLevel::Og);
        let unroller = match level {
            OptimizationLevel::O2 => "loop-unroll",
            OptimizationLevel::O3 => "loop-unroll<300>",
            OptimizationLevel::Og => "",
            _ => "loop-unroll<0>",
        };
        let loops = LoopPassManager::default()
            .then_if(level != OptimizationLevel::Og, "loop-rotate,licm")
            .then_if(is_thorough, "loop-promote")
            .then_all(self.late_loop_optimizations.passes(level))
            .then(unroller)
            .then_all(self.loop_optimizer_end.passes(level));
        FunctionPassManager::default()
            .then("libcalls")
            .then_all(self.peephole.passes(level))
            .then("sroa,instcombine,simplifycfg")
            .then_if(is_thorough, "jump-threading,simplifycfg")
            .then_nested(loops)
            .then_if(is_thorough, "sccp")
            .then_if(level != OptimizationLevel::Og, "gvn")
            .then_if(is_thorough, "jump-threading")
            .then("instcombine")
            .then_all(self.peephole.passes(level))
            .then_if(level != OptimizationLevel::Og, "sroa,dse")
            .then_all(self.scalar_optimizer_late.passes(level))
            .then("simplifycfg")
    }

    /// Prepares for code generation, in ways that would hinder further simplification.
    fn optimization(&self, level: OptimizationLevel) -> FunctionPassManager {
        let start = FunctionPassManager::default().then("lower-constant-queries,libcalls");
        if level == OptimizationLevel::Og {
            let end = "unmet-loop-hints,restore-offsets,instcombine,simplifycfg";
            return start.then_all(self.vectorizer_start.passes(level)).then(end);
        }
        // Where a level does not try by itself, the limit of 0 leaves what flags and pragmas ask for.
        let (unswitcher, vectorizer, unroller) = match level {
            OptimizationLevel::O2 => ("loop(loop-unswitch)", "loop-vectorize", "loop-unroll-partly"),
            OptimizationLevel::O3 => ("loop(loop-unswitch<100>)", "loop-vectorize", "loop-unroll-partly<64>"),
            _ => ("", "loop-vectorize<0>", "loop-unroll-partly<0>"),
        };
        let is_thorough = level != OptimizationLevel::O1;
        start
            .then_if(is_thorough, "unread-blocks")
            .then("loop(licm)")
            .then(unswitcher)
            .then_all(self.vectorizer_start.passes(level))
            .then_if(is_thorough, "loop(loop-idiom,loop-deletion)")
            .then(&format!("loop({vectorizer}),if-convert"))
            .then_if(is_thorough, "slp-vectorizer,loop(loop-carry,loop-exit-values,loop-reduce)")
            .then(&format!("loop(indvars,{unroller}),unmet-loop-hints"))
            .then("math-instructions,restore-offsets,instcombine,simplifycfg,sink,tail-calls")
    }

    /// Lets pipelines written as text name a pass from another crate.
    pub fn name_pass(&mut self, pass: AnyPass) {
        self.named_passes.push(pass);
    }

    /// The names, sorted, of the passes that a function can ask to be spared.
    pub fn passes_that_can_be_disabled(&self) -> Vec<String> {
        let passes = standard_passes().chain(self.named_passes.iter().cloned());
        let mut names: Vec<String> = passes.filter(AnyPass::can_be_disabled).map(|pass| pass.name().into()).collect();
        names.sort();
        names
    }

    pub fn parse_pipeline(&self, text: &str) -> Result<ModulePassManager> {
        self.parse(text)
    }

    fn parse<Step: ParsedStep>(&self, text: &str) -> Result<PassManager<Step>> {
        let lookup = |name: &str| {
            standard_pass(name).or_else(|| self.named_passes.iter().find(|pass| pass.name() == name).cloned())
        };
        parse_steps(&parse_elements(text)?, &lookup)
    }

    /// Registers passes, given as text, at the extension point that `opt` knows by this name.
    pub fn extend_from_text(&mut self, point: &str, text: &str) -> Result<()> {
        match point {
            "pipeline-start" => self.parse(text).map(|passes| self.pipeline_start.register_passes(passes)),
            "peephole" => self.parse(text).map(|passes| self.peephole.register_passes(passes)),
            "late-loop-optimizations" => {
                self.parse(text).map(|passes| self.late_loop_optimizations.register_passes(passes))
            }
            "loop-optimizer-end" => self.parse(text).map(|passes| self.loop_optimizer_end.register_passes(passes)),
            "scalar-optimizer-late" => {
                self.parse(text).map(|passes| self.scalar_optimizer_late.register_passes(passes))
            }
            "cgscc-optimizer-late" => {
                self.parse(text).map(|passes| self.call_graph_optimizer_late.register_passes(passes))
            }
            "vectorizer-start" => self.parse(text).map(|passes| self.vectorizer_start.register_passes(passes)),
            "optimizer-last" => self.parse(text).map(|passes| self.optimizer_last.register_passes(passes)),
            _ => Err(error!("unknown extension point '{point}'")),
        }
    }
}
