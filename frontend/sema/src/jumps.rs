//! Labels, and what a jump may not skip (C17 6.8.1, 6.8.6.1).

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct FunctionState {
    pub id: GlobalId,
    pub result: Type,
    pub parameters: smallvec::SmallVec<[LocalId; 8]>,
    /// Counts declarations and labels.
    pub position: u32,
    pub innermost_local: Option<LocalId>,
    /// The position of the latest named label, and of the start of the innermost block.
    pub last_label: u32,
    pub block_start: u32,
    /// The compound literals of the blocks that are open, each with its position.
    pub literals: Vec<(LocalId, u32)>,
    pub names: FxHashMap<Symbol, LabelId>,
    /// What the names in `__label__` declarations meant before.
    pub hidden_names: Vec<(Symbol, Option<LabelId>)>,
    pub labels_defined: u32,
    pub has_loop_hints: bool,
    pub computed_goto: Option<Location>,
    jumps: Vec<(LabelId, u32, Location)>,
    /// The labels that have been placed, less those in statement expressions that have ended.
    pub placed_labels: Vec<LabelId>,
    /// For the latter, the positions that the innermost such expression covers.
    pub enclosed_labels: FxHashMap<LabelId, std::ops::Range<u32>>,
    pub break_label: Option<LabelId>,
    pub continue_label: Option<LabelId>,
    pub switches: Vec<statements::OpenSwitch>,
    /// Each pointer parameter whose size is passed, with what that size says, and the local that holds it.
    pub passed_sizes: Vec<(LocalId, SizeQuery, LocalId)>,
}

impl FunctionState {
    pub fn new(id: GlobalId, result: Type) -> Self {
        Self {
            id,
            result,
            parameters: Default::default(),
            position: 1,
            innermost_local: None,
            last_label: 0,
            block_start: 0,
            literals: Vec::new(),
            names: FxHashMap::default(),
            hidden_names: Vec::new(),
            labels_defined: 0,
            has_loop_hints: false,
            computed_goto: None,
            jumps: Vec::new(),
            placed_labels: Vec::new(),
            enclosed_labels: FxHashMap::default(),
            break_label: None,
            continue_label: None,
            switches: Vec::new(),
            passed_sizes: Vec::new(),
        }
    }
}

impl<'a> Sema<'_, 'a> {
    pub(crate) fn state(&mut self) -> &mut FunctionState {
        self.function.as_mut().expect("statements stand in a function")
    }

    pub(crate) fn tick(&mut self) -> u32 {
        self.state().position += 1;
        self.state().position
    }

    pub(crate) fn bring_into_scope(&mut self, id: LocalId) {
        let (position, state) = (self.tick(), self.state());
        let (outer, is_bypassed) = (state.innermost_local.replace(id), state.last_label > state.block_start);
        self.unit[id] = Local { outer, is_bypassed, scope: (position, u32::MAX), ..self.unit[id] };
    }

    /// After a label, a jump back could evaluate the literal again while it lives.
    pub(crate) fn note_literal(&mut self, id: LocalId) {
        if self.language.ends_literals && self.function.as_ref().is_some_and(|it| it.last_label <= it.block_start) {
            let position = self.tick();
            self.state().literals.push((id, position));
        }
    }

    /// Ends here the scope of the literals from this one on, and says whether there are any.
    pub(crate) fn end_literals(&mut self, first: usize) -> bool {
        let (own, end) = (self.state().literals.split_off(first), self.state().position + 1);
        own.iter().for_each(|&(id, start)| self.unit[id].scope = (start, end));
        !own.is_empty()
    }

    /// Runs `body` in a block. The names have a scope of their own unless the caller has made it.
    pub(crate) fn in_block<T>(&mut self, has_scope: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        let (start, state) = (self.tick(), self.state());
        let saved = (std::mem::replace(&mut state.block_start, start), state.innermost_local, state.hidden_names.len());
        if has_scope {
            self.scopes.enter();
        }
        let literals = self.state().literals.len();
        let result = body(self);
        self.state().literals.truncate(literals);
        if has_scope {
            self.scopes.leave();
        }
        let end = self.tick();
        while let Some(id) = self.state().innermost_local.filter(|&id| Some(id) != saved.1) {
            self.unit[id].scope.1 = end;
            self.state().innermost_local = self.unit[id].outer;
        }
        let state = self.state();
        state.block_start = saved.0;
        for (name, old) in state.hidden_names.drain(saved.2..).rev() {
            match old {
                Some(old) => state.names.insert(name, old),
                None => state.names.remove(&name),
            };
        }
        result
    }

    pub(crate) fn new_label(&mut self, name: Symbol, location: Location) -> LabelId {
        self.unit.labels.push(Label { name, location, ..Label::default() });
        LabelId(self.unit.labels.len() as u32 - 1)
    }

    pub(crate) fn label_named(&mut self, name: syntax::Name) -> LabelId {
        let id =
            self.state().names.get(&name.symbol).copied().unwrap_or_else(|| self.new_label(name.symbol, name.location));
        self.state().names.insert(name.symbol, id);
        id
    }

    pub(crate) fn place_label(&mut self, id: LabelId) {
        self.state().placed_labels.push(id);
        (self.unit[id].position, self.unit[id].innermost_local) = (self.tick(), self.state().innermost_local);
    }

    pub(crate) fn jump_to(&mut self, id: LabelId, from: u32, location: Location) {
        self.unit[id].is_used = true;
        self.state().jumps.push((id, from, location));
    }

    pub(crate) fn label_address(&mut self, name: syntax::Name) -> Expr<'a> {
        if self.function.is_none() {
            return self.invalid(name.location, "use of address-of-label extension outside of a function body");
        }
        let id = self.label_named(name);
        (self.unit[id].is_used, self.unit[id].is_address_taken) = (true, true);
        Expr { kind: ExprKind::LabelAddress(id), ty: Type::VOID_POINTER, location: name.location }
    }

    pub(crate) fn finish_jumps(&mut self, first_label: u32) {
        if let Some(location) = self.state().computed_goto
            && !self.unit.labels[first_label as usize..].iter().any(|label| label.is_address_taken)
        {
            self.error(location, "indirect goto in function with no address-of-label expressions");
        }
        let mut seen = FxHashSet::default();
        for id in (first_label..self.unit.labels.len() as u32).map(LabelId) {
            let label = self.unit[id];
            let name = syntax::Name { symbol: label.name, location: label.location };
            if label.position == 0 && label.is_used {
                self.report_misspelt(name, format!("use of undeclared label '{}'", self.name(label.name)), |sema| {
                    let placed = sema.unit.labels[first_label as usize..].iter().filter(|label| label.position != 0);
                    placed.map(|label| label.name).collect()
                });
            } else if !label.is_used && !label.name.is_empty() && !self.context.diagnostics.is_unsound() {
                self.warn_of_name(Warning::UnusedLabel, name, "unused label '{}'");
            }
            // A computed goto may come from anywhere.
            let mut next = label.innermost_local.filter(|_| label.is_address_taken);
            while let Some(local) = next.filter(|&local| seen.insert(local)) {
                (self.unit[local].is_bypassed, next) = (true, self.unit[local].outer);
            }
        }
        // For each local, the last forward jump that was followed outwards from it. A later one enters no more.
        let mut followed = FxHashMap::default();
        for (id, from, location) in std::mem::take(&mut self.state().jumps) {
            let label = self.unit[id];
            if self.state().enclosed_labels.get(&id).is_some_and(|range| !range.contains(&from)) {
                self.error(location, "cannot jump into a statement expression");
            }
            let mut next = label.innermost_local;
            while let Some(entered) = next.filter(|&local| !self.unit[local].is_in_scope_at(from)) {
                let local = self.unit[entered];
                if from < local.scope.0 && followed.insert(entered, from).is_some_and(|earlier| earlier <= from) {
                    break;
                }
                (self.unit[entered].is_bypassed, next) = (true, local.outer);
                if local.cleanup.is_some() || self.unit.types.is_variably_modified(local.ty) {
                    self.error(
                        location,
                        "cannot jump into the scope of a variable with a variable length or a cleanup",
                    );
                    self.context.note(local.location, "jump bypasses this declaration");
                }
            }
        }
    }
}
