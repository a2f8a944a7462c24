//! Between the IR and the wire types. Each file has both directions, `store_*` and `load_*`, side by side.
//!
//! Matches have no default arm and structs are taken apart whole, so a change to the IR fails to compile here.
//! Loading refuses what the IR cannot hold. Whether the numbers make sense is for the verifier to say.

mod debug;
mod function;
mod instruction;
mod module;
mod names;
mod places;
mod reach;

use crate::record::Recorder;
use crate::{StoredFunction, StoredModule, decode, try_map};
use sancc_ir::{Entity, Function, Module};
use sancc_support::Result;
use std::borrow::Cow;

impl StoredModule {
    /// It fails only for a module that the verifier would refuse.
    pub fn new(module: &Module) -> Result<Self> {
        let outline = module::store_outline(module);
        let mut recorder = Recorder::new(&outline);
        for function in &module.functions {
            let mut function = Cow::Borrowed(function);
            if !function.is_compact() {
                function.to_mut().compact();
            }
            recorder.add(function::store_body(&function), places::store_places(&function))?;
        }
        Ok(recorder.finish())
    }

    /// The module, not yet verified.
    pub fn load(&self) -> Result<Module> {
        Ok(Module { functions: try_map(&self.functions, StoredFunction::load)?, ..self.load_outline()? })
    }

    /// As `load`, without the functions' bodies.
    pub fn load_outline(&self) -> Result<Module> {
        module::load_outline(decode(&self.outline)?)
    }
}

impl StoredFunction {
    /// The function, not yet verified.
    pub fn load(&self) -> Result<Function> {
        let mut function = function::load_body(self.placed_body()?)?;
        places::load_places(&mut function, &self.places);
        Ok(function)
    }
}

#[inline]
fn store_optional<K: Entity + Default>(id: K) -> Option<u32> {
    (id != K::default()).then(|| id.index() as u32)
}

#[inline]
fn load_optional<K: Entity + Default>(number: Option<u32>) -> K {
    number.map_or_else(K::default, |number| K::from_index(number as usize))
}

fn store_strings(strings: &[String]) -> Vec<&str> {
    strings.iter().map(String::as_str).collect()
}

fn load_strings(strings: Vec<&str>) -> Vec<String> {
    strings.into_iter().map(String::from).collect()
}
