//! The thin link: from the summaries alone, decides what is live, what each module imports, and what becomes local.

use crate::Resolution;
use crate::mover::promoted_name;
use crate::summary::SymbolSummary;
use crate::unit::Unit;
use rustc_hash::{FxHashMap, FxHashSet};
use sancc_ir::{Attribute, EntityVec, Linkage, ParameterUse, Reach, SymbolId};
use sancc_passes::analysis::solve_reaches;
use std::collections::{BTreeMap, BTreeSet};
use xxhash_rust::xxh3::xxh3_64;

/// The size up to which a callee is imported. It shrinks for the callees of what is imported.
const IMPORT_LIMIT: u32 = 70;
/// How much larger it may be where a profile shows the call to be hot. The inliner takes about so much there.
const HOT_FACTOR: u32 = 7;

/// What a back end does to its module before it optimizes.
#[derive(Clone, Default)]
pub struct Plan {
    /// Ends the names of the module's locals when other modules come to use them. Edits do not change it.
    pub(crate) suffix: String,
    /// Whether the module becomes part of the one module of full LTO.
    pub(crate) is_merged: bool,
    /// The definitions that merging must not let the optimizer rely on, since a caller may reach another.
    pub(crate) interposable: Vec<SymbolId>,
    pub(crate) promoted: Vec<SymbolId>,
    pub(crate) internalized: Vec<SymbolId>,
    /// The definitions that are dead, or that another overrides.
    pub(crate) dropped: Vec<SymbolId>,
    /// What is known of functions that other modules define.
    pub(crate) effects: Vec<(SymbolId, Attribute)>,
    pub imports: Vec<Import>,
    /// How far the callees in other modules reach from each argument. An import's callees have only a name here.
    pub(crate) reaches: Vec<(String, Vec<Reach>)>,
}

#[derive(Clone)]
pub struct Import {
    pub unit: usize,
    pub(crate) suffix: String,
    pub(crate) functions: Vec<SymbolId>,
}

/// A symbol of a unit.
type Place = (usize, SymbolId);

struct Link<'u> {
    units: &'u [Unit],
    resolution: &'u Resolution,
    prevailing: FxHashMap<&'u str, Place>,
    is_live: Vec<EntityVec<SymbolId, bool>>,
    is_merged: Vec<bool>,
    assembly_words: FxHashSet<&'u str>,
}

pub fn thin_link(units: &[Unit], resolution: &Resolution) -> Vec<Plan> {
    let is_live = units.iter().map(|unit| unit.header.summary.symbols.side_table(false)).collect();
    let is_merged = units.iter().map(|unit| can_merge(unit, resolution)).collect();
    let assembly_words =
        units.iter().flat_map(|unit| &unit.header.summary.assembly_words).map(String::as_str).collect();
    let mut link = Link { units, resolution, prevailing: FxHashMap::default(), is_live, is_merged, assembly_words };
    link.choose_definitions();
    link.mark_live();

    let mut seen = FxHashMap::<&[u8], u32>::default();
    let suffix = |unit: &'_ Unit, repeats: u32| {
        format!(".sancc.{:x}", xxh3_64(&[format!("{repeats} ").as_bytes(), &unit.header.summary.source_name].concat()))
    };
    let suffixes: Vec<String> = units
        .iter()
        .map(|unit| {
            suffix(unit, *seen.entry(&unit.header.summary.source_name).and_modify(|count| *count += 1).or_default())
        })
        .collect();
    let imports: Vec<Vec<Place>> = (0..units.len()).map(|unit| link.choose_imports(unit)).collect();
    let exported = link.exported(&imports);
    let reaches = link.reaches();
    let plan = |(unit, imports): (usize, &Vec<Place>)| {
        let mut plan = link.plan(unit, &exported);
        plan.reaches = link.foreign_reaches(unit, imports, &reaches, &suffixes);
        let import = |group: &[Place]| Import {
            unit: group[0].0,
            suffix: suffixes[group[0].0].clone(),
            functions: group.iter().map(|place| place.1).collect(),
        };
        (plan.suffix, plan.imports) =
            (suffixes[unit].clone(), imports.chunk_by(|left, right| left.0 == right.0).map(import).collect());
        plan
    };
    imports.iter().enumerate().map(plan).collect()
}

/// Whether the unit can become part of the one module of full LTO, in which a name has only one meaning.
fn can_merge(unit: &Unit, resolution: &Resolution) -> bool {
    let needs_own_object = |symbol: &SymbolSummary| {
        if symbol.linkage.is_local() {
            // Merging may rename a local, and one of the library's names would take the other units' copies.
            return unit.header.summary.is_named_by_assembly(symbol) || is_bulk_function(&symbol.name);
        }
        // An alias may still need an overridden definition, and the linker wraps only references between objects.
        let outlives_overriding =
            resolution.may_override(symbol.linkage) && symbol.is_pinned && !resolution.chose(unit, &symbol.name);
        symbol.is_defined && (outlives_overriding || resolution.wrapped.contains(&symbol.name))
    };
    !unit.is_thin() && !unit.header.summary.symbols.as_slice().iter().any(needs_own_object)
}

/// Code generation calls these for copies and fills.
fn is_bulk_function(name: &str) -> bool {
    matches!(name, "memcpy" | "memmove" | "memset")
}

impl<'u> Link<'u> {
    fn symbol(&self, (unit, id): Place) -> &'u SymbolSummary {
        &self.units[unit].header.summary.symbols[id]
    }

    fn places(&self, unit: usize) -> impl Iterator<Item = Place> + use<> {
        self.units[unit].header.summary.symbols.keys().map(move |id| (unit, id))
    }

    fn all_places(&self) -> Vec<Place> {
        (0..self.units.len()).flat_map(|unit| self.places(unit)).collect()
    }

    fn choose_definitions(&mut self) {
        for place in self.all_places() {
            let symbol = self.symbol(place);
            let prevails = match self.resolution.may_override(symbol.linkage) {
                true => self.resolution.chose(&self.units[place.0], &symbol.name),
                false => symbol.linkage == Linkage::External,
            };
            if symbol.is_defined && prevails {
                self.prevailing.entry(&symbol.name).or_insert(place);
            }
        }
    }

    /// The definition that a symbol stands for, if some unit has it.
    fn definition(&self, place: Place) -> Option<Place> {
        let symbol = self.symbol(place);
        if symbol.linkage.is_local() { Some(place) } else { self.prevailing.get(&*symbol.name).copied() }
    }

    fn is_needed_outside(&self, symbol: &SymbolSummary) -> bool {
        let name = &*symbol.name;
        // Instrumentation and code generation add calls of their own after the link.
        let may_be_called_late = name.starts_with("__") || is_bulk_function(name);
        let is_named = self.resolution.needed.contains(name) || self.assembly_words.contains(name);
        !symbol.linkage.is_local() && (self.resolution.is_partial || symbol.is_pinned || is_named || may_be_called_late)
    }

    /// Whether a call of this definition's name is sure to reach it.
    fn is_final(&self, symbol: &SymbolSummary) -> bool {
        symbol.linkage.is_local()
            || (symbol.linkage == Linkage::External && !self.resolution.interposable.contains(&symbol.name))
    }

    fn mark_live(&mut self) {
        let mut pending = self.all_places();
        pending.retain(|&place| {
            let symbol = self.symbol(place);
            let stays = symbol.is_pinned || self.definition(place) == Some(place);
            symbol.is_defined && (symbol.is_root || (stays && self.is_needed_outside(symbol)))
        });
        while let Some(place) = pending.pop() {
            if !std::mem::replace(&mut self.is_live[place.0][place.1], true) {
                pending.extend(self.symbol(place).references.iter().filter_map(|&id| self.definition((place.0, id))));
            }
        }
    }

    /// In order of unit and symbol.
    fn choose_imports(&self, importer: usize) -> Vec<Place> {
        let own = &self.units[importer];
        let can_import_from = |unit: &Unit| {
            let optimize = own.header.level.optimizes() && unit.header.level.optimizes();
            own.is_thin()
                && unit.is_thin()
                && optimize
                && own.header.summary.instrumented_by == unit.header.summary.instrumented_by
                && own.awaits_the_same_as(unit)
        };
        let mut pending: Vec<(Place, u32)> = self
            .places(importer)
            .filter(|place| self.is_live[importer][place.1])
            .map(|place| (place, IMPORT_LIMIT))
            .collect();
        let mut chosen = BTreeMap::<Place, u32>::new();
        while let Some((caller, limit)) = pending.pop() {
            for &id in &self.symbol(caller).calls {
                let Some(callee) = self.definition((caller.0, id)) else { continue };
                let is_hot = self.units[caller.0].header.summary.hot_calls.contains(&(caller.1, id));
                let largest = if is_hot { HOT_FACTOR * limit } else { limit };
                let symbol = self.symbol(callee);
                let can_be_named = |&id: &SymbolId| {
                    Some(self.symbol((callee.0, id)))
                        .is_none_or(|target| !(target.linkage.is_local() && target.is_pinned))
                };
                let is_wanted = callee.0 != importer
                    && symbol.inlinable_size.is_some_and(|size| size <= largest)
                    && chosen.get(&callee).is_none_or(|&earlier| earlier < limit);
                if is_wanted
                    && self.is_final(symbol)
                    && can_import_from(&self.units[callee.0])
                    && symbol.references.iter().chain([&callee.1]).all(can_be_named)
                {
                    chosen.insert(callee, limit);
                    pending.push((callee, limit * 7 / 10));
                }
            }
        }
        chosen.into_keys().collect()
    }

    fn share_object(&self, first: usize, second: usize) -> bool {
        first == second
            || (self.is_merged[first]
                && self.is_merged[second]
                && self.units[first].awaits_the_same_as(&self.units[second]))
    }

    fn final_definition(&self, place: Place) -> Option<Place> {
        self.definition(place).filter(|&definition| self.is_final(self.symbol(definition)))
    }

    /// How far each function reaches from its arguments, through callees in any module.
    fn reaches(&self) -> FxHashMap<Place, Vec<Reach>> {
        let mut functions: Vec<(Place, &[ParameterUse])> = Vec::new();
        for (position, unit) in self.units.iter().enumerate() {
            functions.extend(unit.header.summary.parameter_uses.iter().map(|(id, uses)| ((position, *id), &uses[..])));
        }
        solve_reaches(&functions, |(unit, _), callee| self.final_definition((unit, callee)))
    }

    /// The part of `reaches` that concerns what a unit calls, itself or through its imports.
    fn foreign_reaches(
        &self,
        unit: usize,
        imports: &[Place],
        reaches: &FxHashMap<Place, Vec<Reach>>,
        suffixes: &[String],
    ) -> Vec<(String, Vec<Reach>)> {
        if self.units[unit].header.summary.awaited_instrumentation.is_empty() {
            return Vec::new();
        }
        let callers = self.places(unit).filter(|place| self.is_live[unit][place.1]).chain(imports.iter().copied());
        let callees: BTreeSet<Place> = callers
            .flat_map(|caller| self.symbol(caller).calls.iter().map(move |&id| (caller.0, id)))
            .filter_map(|callee| self.final_definition(callee))
            .collect();
        let describe = |callee: Place| {
            let known = reaches.get(&callee).filter(|all| all.iter().any(|&reach| reach != Reach::ANYWHERE))?;
            let SymbolSummary { name, linkage, .. } = self.symbol(callee);
            let name = if linkage.is_local() { promoted_name(name, &suffixes[callee.0]) } else { name.clone() };
            Some((name, known.clone()))
        };
        callees.into_iter().filter(|callee| !self.share_object(unit, callee.0)).filter_map(describe).collect()
    }

    /// The definitions that another object will refer to.
    fn exported(&self, imports: &[Vec<Place>]) -> FxHashSet<Place> {
        let mut exported = FxHashSet::default();
        for (user, imports) in imports.iter().enumerate() {
            let is_apart = |target: &Place| !self.share_object(user, target.0);
            for place in self.places(user).filter(|place| self.is_live[user][place.1]).chain(imports.iter().copied()) {
                exported.extend(
                    self.symbol(place)
                        .references
                        .iter()
                        .filter_map(|&id| self.definition((place.0, id)))
                        .filter(is_apart),
                );
            }
        }
        exported
    }

    fn plan(&self, unit: usize, exported: &FxHashSet<Place>) -> Plan {
        let mut plan = Plan { is_merged: self.is_merged[unit], ..Plan::default() };
        for place in self.places(unit) {
            let (symbol, id) = (self.symbol(place), place.1);
            if !symbol.is_defined {
                // Instrumentation will change what a function does, which matters unless the caller's comes as late.
                let will_hold = |definition: &Place| {
                    let definer = &self.units[definition.0];
                    definer.header.summary.awaited_instrumentation.is_empty()
                        || definer.awaits_the_same_as(&self.units[unit])
                };
                let known = self.final_definition(place).filter(will_hold).map(|definition| self.symbol(definition));
                plan.effects.extend(known.filter(|known| !known.effects.is_empty()).map(|known| (id, known.effects)));
            } else if !self.is_live[unit][id] {
                plan.dropped.push(id);
            } else if symbol.linkage.is_local() {
                plan.promoted.extend(exported.contains(&place).then_some(id));
            } else if !exported.contains(&place) && !self.is_needed_outside(symbol) {
                plan.internalized.push(id);
            } else if plan.is_merged && symbol.linkage == Linkage::External && !self.is_final(symbol) {
                plan.interposable.push(id);
            }
        }
        plan
    }
}
