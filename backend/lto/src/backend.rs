//! A link-time back end: builds one module from the plans, and runs it through the post-link pipeline.

use crate::unit::Unit;
use crate::{Plan, mover};
use sancc_ir::{Attribute, Linkage, Module, SymbolId};
use sancc_options::{OptimizationLevel, Visibility};
use sancc_passes::{Observer, PassBuilder, drop_definitions};
use sancc_store::StoredModule;
use sancc_support::Result;

pub type PassBuilderHook<'c> = Box<dyn Fn(&mut PassBuilder, &Module) -> Result<()> + Sync + 'c>;
pub type PreCodegenHook<'c> = Box<dyn Fn(&mut Module, &Observer, &mut String) -> Result<()> + Sync + 'c>;
pub type CodeGenerator<'c> = Box<dyn Fn(Module, OptimizationLevel, &mut String) -> Result<Vec<u8>> + Sync + 'c>;

/// How the back ends are to run, and how others extend them.
pub struct Config<'c> {
    /// Overrides the level that each module was compiled at.
    pub level: Option<OptimizationLevel>,
    /// Runs in place of the post-link pipeline.
    pub custom_pipeline: Option<String>,
    pub observer: Observer,
    /// May register callbacks before the pipeline for a module is built.
    pub pass_builder_hook: PassBuilderHook<'c>,
    /// Sees each module after its pipeline, whichever that was, and may add to the log.
    pub pre_codegen_hook: PreCodegenHook<'c>,
    pub generate_code: CodeGenerator<'c>,
}

/// The work that makes one native object: one thin unit, or the units of full LTO that await the same instrumentation.
pub struct Job<'u> {
    units: &'u [Unit],
    /// Each member's position among the units, and its plan.
    pub members: Vec<(usize, &'u Plan)>,
}

/// The plans are those of the first units.
pub fn jobs<'u>(units: &'u [Unit], plans: &'u [Plan]) -> Vec<Job<'u>> {
    let (mut merged, mut apart) = (Vec::<Job>::new(), Vec::new());
    for member @ (position, plan) in plans.iter().enumerate() {
        let awaits_the_same = |job: &&mut Job| units[job.members[0].0].awaits_the_same_as(&units[position]);
        match merged.iter_mut().find(awaits_the_same).filter(|_| plan.is_merged) {
            Some(job) => job.members.push(member),
            None if plan.is_merged => merged.push(Job { units, members: vec![member] }),
            None => apart.push(Job { units, members: vec![member] }),
        }
    }
    merged.into_iter().chain(apart).collect()
}

/// A job's module, complete with its imports, before any pass has run.
pub struct Prepared {
    module: Module,
    level: OptimizationLevel,
    /// These pass for weak while the optimizer runs, which keeps it from relying on their definitions.
    interposable: Vec<SymbolId>,
}

impl Job<'_> {
    pub fn prepare(&self, config: &Config) -> Result<Prepared> {
        let mut merged: Option<Module> = None;
        let (mut internalized, mut interposable) = (Vec::new(), Vec::new());
        for &(position, plan) in &self.members {
            let mut module = self.units[position].module()?;
            let named = [&plan.promoted, &plan.internalized, &plan.interposable].into_iter().flatten();
            if named
                .chain(plan.effects.iter().map(|entry| &entry.0))
                .any(|&id| module.symbols.table().get(id).is_none())
            {
                return Err("an LTO plan names a symbol that is not there".into());
            }
            drop_definitions(&mut module, |id, _| plan.dropped.binary_search(&id).is_ok());
            plan.promoted.iter().for_each(|&id| mover::promote(&mut module, id, &plan.suffix));
            internalized.extend(plan.internalized.iter().map(|&id| module.symbols[id].name.clone()));
            interposable.extend(plan.interposable.iter().map(|&id| module.symbols[id].name.clone()));
            for &(id, effects) in &plan.effects {
                if let Some(function) = module.symbols[id].function_mut() {
                    function.attributes.flags |= effects;
                }
            }
            for import in &plan.imports {
                let source = &self.units[import.unit];
                mover::import(&mut module, source.outline()?, source.functions(&import.functions)?, &import.suffix);
            }
            match &mut merged {
                Some(merged) => mover::merge(merged, module),
                None => merged = Some(module),
            }
        }
        let mut module = merged.ok_or("an LTO job has no module")?;
        for name in internalized {
            let id = module.symbols.find(&name).ok_or("an LTO plan names a symbol that is not there")?;
            let symbol = &mut module.symbols[id];
            (symbol.linkage, symbol.visibility, symbol.is_dso_local) = (Linkage::Internal, Visibility::Default, true);
        }
        let interposable: Vec<SymbolId> = interposable.iter().filter_map(|name| module.symbols.find(name)).collect();
        for &id in &interposable {
            module.symbols[id].linkage = Linkage::Weak;
            if let Some(function) = module.symbols[id].function_mut() {
                function.attributes.flags -= Attribute::EFFECTS | Attribute::NO_RETURN;
            }
        }
        for (name, reaches) in self.members.iter().flat_map(|(_, plan)| &plan.reaches) {
            let declared = module.symbols.find(name).filter(|&id| !module.symbols[id].is_emitted());
            module.foreign_reaches.extend(declared.map(|id| (id, reaches.clone())));
        }
        // Functions carry their own wishes for size or for no optimization, so the highest level serves them all.
        let rank = |level: &OptimizationLevel| match level {
            OptimizationLevel::O0 => 0,
            OptimizationLevel::Og => 1,
            OptimizationLevel::O1 => 2,
            OptimizationLevel::Os | OptimizationLevel::Oz => 3,
            OptimizationLevel::O2 => 4,
            OptimizationLevel::O3 => 5,
        };
        let own_level = self.members.iter().map(|&(position, _)| self.units[position].header.level).max_by_key(rank);
        Ok(Prepared { module, interposable, level: config.level.or(own_level).unwrap_or_default() })
    }
}

impl Prepared {
    /// That of the first unit.
    pub fn source_name(&self) -> &[u8] {
        &self.module.source_name
    }

    /// A hash of everything that decides the object, given one of the compiler and its options.
    pub fn cache_key(&self, compiler: &str) -> Result<String> {
        let context = format!("{:?} {:?} {compiler}", self.level, self.interposable);
        Ok(format!("{:032x}", StoredModule::new(&self.module)?.hash_with(&context)))
    }

    /// Gives the native object. What the observer has to say goes to `log`.
    pub fn compile(mut self, config: &Config, log: &mut String) -> Result<Vec<u8>> {
        let mut builder = PassBuilder::default();
        (config.pass_builder_hook)(&mut builder, &self.module)?;
        let pipeline = match &config.custom_pipeline {
            Some(text) => builder.parse_pipeline(text)?,
            None => builder.post_link_pipeline(self.level),
        };
        *log += &pipeline.run(&mut self.module, &config.observer);
        self.interposable.iter().for_each(|&id| self.module.symbols[id].linkage = Linkage::External);
        (config.pre_codegen_hook)(&mut self.module, &config.observer, log)?;
        (config.generate_code)(self.module, self.level, log)
    }
}
