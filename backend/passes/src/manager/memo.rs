//! Lets a cache stand in for a manager's work on a function.
//!
//! For that to be right, a pass must read of the module only what `sancc-cache` hashes, and may compare the numbers of
//! symbols, scopes and lines only for equality.

use super::{Callees, Observer};
use sancc_ir::{Attribute, Function, Module, SymbolId};
use std::fmt::Display;

pub trait Memo: Send + Sync {
    /// For one run of a manager, given as text, over a module. The module lacks its bodies meanwhile.
    fn stage<'m>(&'m self, passes: &str, is_bottom_up: bool, module: &'m Module) -> Box<dyn PassStage + 'm>;
}

pub trait PassStage: Sync {
    /// Leaves the function as `passes` would.
    fn run(
        &self,
        function: &mut Function,
        callees: Option<&Callees>,
        passes: &dyn Fn(&mut Function) -> Outcome,
    ) -> Outcome;
}

/// What a manager's passes give besides the function.
#[derive(Default)]
pub struct Outcome {
    pub proved: Attribute,
    pub log: String,
    /// The callees whose bodies they asked for, in order.
    pub consulted: Vec<SymbolId>,
}

impl Observer {
    pub(super) fn stage<'m>(
        &'m self,
        manager: &impl Display,
        is_bottom_up: bool,
        module: &'m Module,
    ) -> Option<Box<dyn PassStage + 'm>> {
        let (memo, passes) = (self.memo.as_ref()?, manager.to_string());
        // One pass alone is as quick as looking its result up.
        passes.contains(',').then(|| memo.stage(&passes, is_bottom_up, module))
    }
}
