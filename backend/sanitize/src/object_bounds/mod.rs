//! `-fsanitize=object-bounds`: an access stays inside the array member or the object that its pointer was taken from.
//!
//! It runs before any optimization, and so finds the same at every level. `flow` decides which pointers need bounds. Those
//! travel beside them: as values, in a slot beside a pointer variable, and through a thread-local array to a callee.

mod carry;
pub mod checks;
mod flow;
mod objects;

use crate::library_calls;
use crate::library_spans::Spans;
use crate::rewrite::for_each_function_without;
use crate::runtime::{add_global, add_string};
use carry::{Carrier, Shared};
use flow::Flow;
use rustc_hash::FxHashMap;
use sancc_ir::{Attribute, Data, Intrinsic, Linkage, Module, Op, SymbolId, TlsModel, Value};
use sancc_options::{RelocationModel, SanitizerOptions};

pub const NAME: &str = "object-bounds";

pub fn run(module: &mut Module, options: &SanitizerOptions) {
    library_calls::replace_fortified(module);
    let spans = Spans::new(module, |_| true);
    let flow = Flow::new(module, &spans);
    let mut texts = FxHashMap::<String, SymbolId>::default();
    let described = flow.objects(module).into_iter();
    let descriptions = described
        .map(|(object, text)| (object, *texts.entry(text).or_insert_with_key(|text| add_string(module, text))))
        .collect();
    let channel = add_channel(module);
    let shared = Shared { flow: &flow, spans: &spans, descriptions, channel, options };
    for_each_function_without(Attribute::empty(), module, |function, attributes, symbols| {
        if attributes.has(Attribute::SANITIZE_OBJECT_BOUNDS) {
            Carrier::new(function, &shared, symbols).instrument(function);
        }
        let is_marker = |&value: &Value| {
            matches!(function[value].op, Op::Intrinsic(Intrinsic::NarrowBounds | Intrinsic::WidenBounds))
        };
        for marker in function.instructions().filter(is_marker).collect::<Vec<_>>() {
            function.replace(marker, function.operand(marker, 0));
        }
        function.commit();
    });
    spans.finish(module);
}

fn add_channel(module: &mut Module) -> SymbolId {
    let data = Data::zeros((carry::ENTRY_SIZE * flow::MOST_PARAMETERS) as u64);
    let channel = add_global(module, ".bounds.arguments", Linkage::Internal, 8, data, false);
    let is_shared = module.settings.relocation_model == RelocationModel::Pic;
    if let Some(variable) = module.symbols[channel].variable_mut() {
        variable.thread_local = Some(if is_shared { TlsModel::GeneralDynamic } else { TlsModel::LocalExec });
    }
    channel
}
