//! The index of a distributed build, and its plan, to and from their stored form.

use crate::thin_link::{Import, Plan};
use crate::unit::{Unit, load_symbols, store_symbols};
use sancc_ir::SymbolId;
use sancc_store::{Identity, wire};
use sancc_support::Result;

/// All that a distributed back end needs to know of the thin link.
#[derive(Default)]
pub struct Index {
    /// The path and identity of the back end's own object, and then of each that it imports from.
    /// There are none if its own is native already.
    pub objects: Vec<(Vec<u8>, Identity)>,
    /// Its imports are numbered as in `objects`.
    pub plan: Plan,
}

impl Index {
    /// `path` gives the path of the unit at a position.
    pub fn new(own: usize, plan: &Plan, units: &[Unit], path: impl Fn(usize) -> Vec<u8>) -> Self {
        let positions = std::iter::once(own).chain(plan.imports.iter().map(|import| import.unit));
        let objects = positions.map(|position| (path(position), units[position].identity)).collect();
        let mut plan = plan.clone();
        plan.imports.iter_mut().zip(1..).for_each(|(import, position)| import.unit = position);
        Self { objects, plan }
    }

    pub fn encode(&self) -> Vec<u8> {
        let objects = self.objects.iter().map(|(path, identity)| (path.clone().into(), *identity)).collect();
        sancc_store::write_index(&wire::Index { objects, plan: store_plan(&self.plan) })
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let wire::Index { objects, plan } = sancc_store::read_index(bytes)?;
        if plan.imports.iter().any(|import| import.unit >= objects.len()) {
            return Err("it is malformed".into());
        }
        let objects = objects.into_iter().map(|(path, identity)| (path.into_vec(), identity)).collect();
        Ok(Self { objects, plan: load_plan(plan)? })
    }

    /// Whether a unit is the one that the thin link saw as object number `position`.
    pub fn expects(&self, position: usize, unit: &Unit) -> bool {
        self.objects[position].1 == unit.identity
    }
}

fn store_plan(plan: &Plan) -> wire::Plan<'_> {
    fn import(Import { unit, suffix, functions }: &Import) -> wire::Import<'_> {
        wire::Import { unit: *unit, suffix, functions: store_symbols(functions) }
    }
    let Plan { suffix, is_merged, interposable, promoted, internalized, dropped, effects, imports, reaches } = plan;
    wire::Plan {
        suffix,
        is_merged: *is_merged,
        interposable: store_symbols(interposable),
        promoted: store_symbols(promoted),
        internalized: store_symbols(internalized),
        dropped: store_symbols(dropped),
        effects: effects.iter().map(|&(symbol, effects)| (symbol.0, effects.into())).collect(),
        imports: imports.iter().map(import).collect(),
        reaches: reaches.iter().map(|(name, all)| (&**name, all.iter().map(|&reach| reach.into()).collect())).collect(),
    }
}

fn load_plan(plan: wire::Plan) -> Result<Plan> {
    let import = |wire::Import { unit, suffix, functions }| Import {
        unit,
        suffix: suffix.into(),
        functions: load_symbols(functions),
    };
    let effect = |(symbol, effects): (u32, wire::Attribute)| Ok((SymbolId(symbol), effects.try_into()?));
    let wire::Plan { suffix, is_merged, interposable, promoted, internalized, dropped, effects, imports, reaches } =
        plan;
    Ok(Plan {
        suffix: suffix.into(),
        is_merged,
        interposable: load_symbols(interposable),
        promoted: load_symbols(promoted),
        internalized: load_symbols(internalized),
        dropped: load_symbols(dropped),
        effects: effects.into_iter().map(effect).collect::<Result<_>>()?,
        imports: imports.into_iter().map(import).collect(),
        reaches: reaches
            .into_iter()
            .map(|(name, all)| (name.into(), all.into_iter().map(Into::into).collect()))
            .collect(),
    })
}
