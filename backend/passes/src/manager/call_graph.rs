//! Walks a module's functions bottom-up.
//!
//! A depth-first walk of the references breaks each cycle at its back edge. A function starts once those that it
//! refers to by the other edges are finished. It sees the bodies and the effects of just those, and of those that the
//! code it inlines could see, however many others have ended meanwhile: the result does not depend on the threads.

use super::{CallGraphPassManager, CallGraphStep, Context, Observer, Outcome};
use sancc_ir::*;
use sancc_support::parallel::{self, Task};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// What a call-graph pass may know of the other functions.
pub struct Callees {
    /// In the module's order.
    finished: Vec<OnceLock<Finished>>,
    /// Each function's position in the module.
    positions: EntityVec<SymbolId, usize>,
    /// How many times the module mentioned each symbol when the walk began.
    references: EntityVec<SymbolId, u32>,
    /// The last function to mention each.
    last_user: EntityVec<SymbolId, SymbolId>,
    /// For each function, the bodies that its passes have asked for. There are no lists unless a memo needs them.
    consulted: Vec<Mutex<Vec<SymbolId>>>,
}

struct Finished {
    function: Function,
    proved: Attribute,
    log: String,
}

impl Callees {
    /// The body of a function that was finished before `caller`.
    pub fn body(&self, caller: &Function, symbol: SymbolId) -> Option<&Function> {
        caller.finished_callees.get(&symbol)?;
        if let Some(mut consulted) = self.consulted_by(caller) {
            consulted.push(symbol);
        }
        Some(&self.finished[self.positions[symbol]].get()?.function)
    }

    fn consulted_by(&self, caller: &Function) -> Option<MutexGuard<'_, Vec<SymbolId>>> {
        Some(self.consulted.get(self.positions[caller.symbol])?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Whether the module defines `symbol` as a function, and its one mention was in `user` when the walk began.
    pub fn is_used_once_by(&self, symbol: SymbolId, user: SymbolId) -> bool {
        self.references[symbol] == 1 && self.last_user[symbol] == user && self.positions[symbol] != usize::MAX
    }

    /// Also gives, for each function, the positions of those that it refers to.
    fn new(module: &Module, follows_calls: bool) -> (Self, Vec<Vec<usize>>) {
        let table = module.symbols.table();
        let (mut positions, mut references, mut last_user) =
            (table.side_table(usize::MAX), table.side_table(0), table.side_table(SymbolId::NONE));
        for (position, function) in module.functions.iter().enumerate() {
            positions[function.symbol] = position;
        }
        table.iter().for_each(|(_, symbol)| symbol.for_each_reference(|target| references[target] += 1));
        let mut edges = vec![Vec::new(); module.functions.len()];
        let all_targets = if follows_calls { module.references() } else { Vec::new() };
        for ((function, targets), edges) in module.functions.iter().zip(all_targets).zip(&mut edges) {
            for target in targets {
                references[target] += 1;
                let is_first = std::mem::replace(&mut last_user[target], function.symbol) != function.symbol;
                edges.extend(Some(positions[target]).filter(|&position| is_first && position != usize::MAX));
            }
        }
        let finished = edges.iter().map(|_| OnceLock::new()).collect();
        (Self { finished, positions, references, last_user, consulted: Vec::new() }, edges)
    }
}

/// The functions' positions with callees first, and a task for each.
fn bottom_up(module: &Module, edges: &[Vec<usize>]) -> (Vec<usize>, Vec<Task>) {
    let mut visited = vec![false; edges.len()];
    let mut task_of: Vec<Option<usize>> = vec![None; edges.len()];
    let (mut order, mut tasks) = (Vec::with_capacity(edges.len()), Vec::with_capacity(edges.len()));
    // Starting from the exported functions leaves the back edges where recursion really turns back.
    let is_local = |position: &usize| module.symbols[module.functions[*position].symbol].linkage.is_local();
    let (local, exported): (Vec<usize>, Vec<usize>) = (0..edges.len()).partition(is_local);
    let mut stack = Vec::new();
    for root in exported.into_iter().chain(local) {
        stack.extend((!std::mem::replace(&mut visited[root], true)).then_some((root, 0)));
        while let Some((position, next)) = stack.pop() {
            if let Some(&callee) = edges[position].get(next) {
                stack.push((position, next + 1));
                stack.extend((!std::mem::replace(&mut visited[callee], true)).then_some((callee, 0)));
                continue;
            }
            let needs = edges[position].iter().filter_map(|&callee| task_of[callee]).collect();
            task_of[position] = Some(tasks.len());
            tasks.push(Task { size: module.functions[position].values.len(), needs });
            order.push(position);
        }
    }
    (order, tasks)
}

impl CallGraphPassManager {
    pub(super) fn run(&self, module: &mut Module, observer: &Observer, log: &mut String) {
        // At `-O0` most modules have nothing to inline, and then who calls whom does not matter.
        let only_forces = matches!(&self.steps[..], [CallGraphStep::Pass(pass)] if pass.name == "always-inline");
        let is_forced =
            |it: &Function| module.symbols.attributes(it.symbol).has(Attribute::ALWAYS_INLINE | Attribute::FLATTEN);
        let (mut callees, edges) = Callees::new(module, !only_forces || module.functions.iter().any(is_forced));
        let (order, tasks) = bottom_up(module, &edges);
        let waiting: Vec<Mutex<Function>> = std::mem::take(&mut module.functions).into_iter().map(Mutex::new).collect();
        let stage = observer.stage(self, true, module);
        if stage.is_some() {
            callees.consulted.resize_with(waiting.len(), Mutex::default);
        }
        let passes = |function: &mut Function| self.finish(function, module, &callees, observer);
        let work = |task: usize| {
            let mut function =
                std::mem::take(&mut *waiting[order[task]].lock().unwrap_or_else(PoisonError::into_inner));
            let needed = tasks[task].needs.iter().filter_map(|&needed| callees.finished[order[needed]].get());
            function.finished_callees = needed.map(|callee| (callee.function.symbol, callee.proved)).collect();
            let Outcome { proved, log, .. } = match &stage {
                Some(stage) => stage.run(&mut function, Some(&callees), &passes),
                None => passes(&mut function),
            };
            callees.finished[order[task]].get_or_init(|| Finished { function, proved, log });
        };
        if observer.is_bisecting() {
            (0..tasks.len()).for_each(work)
        } else {
            parallel::run_tasks(&tasks, work)
        }
        drop((waiting, stage));

        log.extend(order.iter().filter_map(|&position| Some(callees.finished[position].get()?.log.as_str())));
        let put_back = |finished: OnceLock<Finished>| {
            let Finished { mut function, proved, .. } = finished.into_inner().expect("every task has run");
            function.finished_callees = Default::default();
            if let Some(symbol) = module.symbols[function.symbol].function_mut() {
                symbol.attributes.flags |= proved;
            }
            function
        };
        module.functions = callees.finished.into_iter().map(put_back).collect();
    }

    fn finish(&self, function: &mut Function, module: &Module, callees: &Callees, observer: &Observer) -> Outcome {
        let surroundings =
            super::Surroundings { settings: &module.settings, is_instrumented: !module.instrumented_by.is_empty() };
        let mut context = Context::new(function, &module.symbols, &module.debug, surroundings, observer);
        for step in &self.steps {
            match step {
                CallGraphStep::Pass(pass) => {
                    context.run(pass, function, |function, context| (pass.run)(function, callees, context))
                }
                CallGraphStep::Functions(manager) => manager.run(function, &mut context),
            }
        }
        // Callers weigh the frame, and copy the slots, so none may be left unused.
        if !context.has(Attribute::OPTIMIZE_NONE) {
            function.compact();
        }
        let proved = context.inferred & (Attribute::EFFECTS | Attribute::NO_RETURN);
        let consulted = callees.consulted_by(function).map(|mut list| std::mem::take(&mut *list));
        Outcome { proved, log: context.log, consulted: consulted.unwrap_or_default() }
    }
}
