//! The places that messages name. They stay out of a function's record, since they do not change its code.

use crate::wire::{self, ByteBuf};
use sancc_ir::Function;
use sancc_support::Place;

pub fn store_places(function: &Function) -> wire::Places {
    let store = |place: &Option<Place>| {
        let &Place { ref file, line, column } = place.as_ref()?;
        Some(wire::Place { file: ByteBuf::from(&file[..]), line, column })
    };
    let assemblies = function.assemblies.as_slice().iter().map(|assembly| store(&assembly.place)).collect();
    wire::Places { function: store(&function.place), assemblies }
}

pub fn load_places(function: &mut Function, places: &wire::Places) {
    let load =
        |place: &Option<wire::Place>| place.as_ref().map(|place| Place::new(&place.file, place.line, place.column));
    function.place = load(&places.function);
    for (assembly, place) in function.assemblies.as_mut_slice().iter_mut().zip(&places.assemblies) {
        assembly.place = load(place);
    }
}
