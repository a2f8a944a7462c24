//! Tags global variables. Each one's name becomes a tagged alias of its storage, and a descriptor tells the runtime
//! to tag that memory.

use super::{GRANULE, LOWEST_TAG, TAG_MASK, TAG_SHIFT};
use crate::rewrite::{for_each_function, rewrite_with_prologue};
use crate::runtime::{add_global, can_pad, section_bounds};
use sancc_ir::*;

const DESCRIPTOR_SECTION: &str = "hwasan_globals";

/// A descriptor has 24 bits for the size, so a larger variable gets several.
const LARGEST_DESCRIBED: u64 = 0xff_fff0;

pub fn tag(module: &mut Module) {
    // Files start at different tags, so that neighbors across their ends are likely to differ too.
    let first: i64 = module.source_name.iter().copied().map(i64::from).sum();
    let chosen: Vec<SymbolId> = module.symbols.iter().filter(|(_, symbol)| can_pad(symbol)).map(|(id, _)| id).collect();
    for (id, count) in chosen.into_iter().zip(first..) {
        tag_variable(module, id, LOWEST_TAG + count % (TAG_MASK + 1 - LOWEST_TAG));
    }
    load_tagged_addresses(module);
}

fn tag_variable(module: &mut Module, id: SymbolId, tag: i64) {
    let symbol = &mut module.symbols[id];
    let variable = symbol.variable_mut().expect("only variables are tagged");
    let (size, mut variable) = (variable.size(), std::mem::take(variable));
    if size % GRANULE != 0 {
        let data = variable.data.get_or_insert_default();
        data.push_zeros(GRANULE - size % GRANULE - 1);
        data.push_bytes(&[tag as u8]);
    }
    (variable.is_mergeable, variable.no_sanitize) = (false, true);
    let (name, alignment) = (format!("{}.hwasan", symbol.name), symbol.alignment.max(GRANULE as u32));
    let is_retained = symbol.is_retained;
    let storage =
        module.symbols.add(Symbol { is_retained, ..Symbol::new_variable(name, Linkage::Private, alignment, variable) });
    module.symbols[id].kind = SymbolKind::OffsetAlias(storage, tag << TAG_SHIFT);

    for start in (0..size).step_by(LARGEST_DESCRIBED as usize) {
        let descriptor = add_descriptor(module, storage);
        let mut data = Data::from(vec![distance(descriptor, storage, start as i64)]);
        data.push_bytes(&((size - start).min(LARGEST_DESCRIBED) as u32 | (tag as u32) << 24).to_le_bytes());
        set_data(module, descriptor, data);
    }
}

/// An empty one, which the linker keeps along with `owner`.
fn add_descriptor(module: &mut Module, owner: SymbolId) -> SymbolId {
    let variable = Variable {
        data: Some(Data::default()),
        is_constant: true,
        no_sanitize: true,
        associated: owner,
        ..Variable::default()
    };
    let symbol = Symbol::new_variable(".hwasan.descriptor", Linkage::Private, 4, variable);
    module.symbols.add(Symbol { section: Some(DESCRIPTOR_SECTION.into()), ..symbol })
}

fn set_data(module: &mut Module, id: SymbolId, data: Data) {
    module.symbols[id].variable_mut().expect("it was added as a variable").data = Some(data);
}

fn distance(from: SymbolId, to: SymbolId, addend: i64) -> Piece {
    Piece::Difference { plus: Address::Symbol(to), minus: Address::Symbol(from), addend, size: 4 }
}

/// The runtime finds a program's or a library's descriptors through one note, which comes with the constructor.
/// The linker keeps any one file's, so all must have it.
pub fn add_note(module: &mut Module, constructor: SymbolId) {
    let note = add_global(module, ".hwasan.note", Linkage::Private, 4, Data::default(), true);
    // The sizes of the owner's name and of the contents, the note's type, and the name.
    let mut data = Data::bytes(&[[8u32, 8, 3].map(u32::to_le_bytes).as_flattened(), b"LLVM\0\0\0\0"].concat());
    section_bounds(module, DESCRIPTOR_SECTION).into_iter().for_each(|bound| data.push(distance(note, bound, 0)));
    set_data(module, note, data);
    module.symbols[note].section = Some(".note.hwasan.globals".into());

    // The section has its bounds only if it exists.
    let placeholder = add_descriptor(module, note);
    for id in [note, placeholder] {
        module.symbols[id].comdat = Some(Comdat { key: constructor, deduplicate: true });
    }
}

/// A tagged address does not fit in an instruction, and linkers rewrite loads from the GOT as if it did. So code gets
/// the address of any variable that may be tagged from a word of our own.
fn load_tagged_addresses(module: &mut Module) {
    let mut is_used = module.symbols.table().side_table(false);
    module.functions.iter().for_each(|function| function.for_each_reference(|id| is_used[id] = true));
    let mut words = module.symbols.table().side_table(SymbolId::NONE);
    for id in is_used.keys().filter(|&id| is_used[id]) {
        let is_plain = module.symbols[id].variable().is_some() && module.symbols[id].has_exact_definition();
        if let SymbolKind::Variable(Variable { thread_local: None, .. }) = module.symbols.declaration_like(id)
            && !(is_plain && module.symbols[id].is_dso_local)
        {
            let mut data = Data::default();
            data.push_address(id, 0);
            words[id] = add_global(module, ".hwasan.address", Linkage::Private, 8, data, true);
        }
    }
    for_each_function(module, |function, _, _| {
        let word_for = |function: &Function, value: Value| match function[value].op {
            Op::Symbol(id) => words.get(id).copied().filter(|word| word.is_some()),
            _ => None,
        };
        // Volatile, or the optimizer would put the address back after the link.
        let load = |builder: &mut Builder, word: SymbolId| {
            let word = builder.symbol_address(word);
            let address = builder.load(Type::Pointer, word, Access::aligned(8));
            builder.flagged(address, Flags::VOLATILE | Flags::NO_SANITIZE)
        };
        let load_operands = |builder: &mut Builder, user: Value| {
            for index in 0..builder[user].operands.len() {
                let must_be_constant = match builder[user].op {
                    Op::Assembly(id) | Op::AssemblyGoto(id) => builder.assemblies[id].inputs[index] == "i",
                    op => op.is_debug(),
                };
                if let Some(word) = word_for(builder, builder[user].operands[index]).filter(|_| !must_be_constant) {
                    builder[user].operands[index] = load(builder, word);
                }
            }
        };
        // Nothing can stand before a phi, so its operands are loaded on entry.
        let phis: Vec<Value> = function.instructions().filter(|&value| function[value].op == Op::Phi).collect();
        let enter = |builder: &mut Builder| phis.into_iter().for_each(|phi| load_operands(builder, phi));
        rewrite_with_prologue(function, &function.layout.clone(), enter, |builder, value, ()| {
            load_operands(builder, value);
            builder.keep(value);
        });
    });
}
