//! Proves that the stored files in `tests/fixtures/version-2` use all that format 2 can hold.

use super::choices::{self, Attribute, FEATURES, Flags};
use super::types::{self, Header, Index, Module, SymbolKind};
use crate::decode;
use crate::frame::{self, INDEX_MAGIC, UNIT_MAGIC};
use std::cell::RefCell;
use std::collections::BTreeSet;

thread_local! {
    /// Each enum and variant that this thread has read.
    pub static SEEN: RefCell<BTreeSet<(&'static str, &'static str)>> = RefCell::default();
}

/// The payload of each stored file that has this magic.
fn payloads(magic: &[u8; 8]) -> Vec<Vec<u8>> {
    let payload = |bytes: Vec<u8>| {
        let frame = frame::open(magic, &mut &bytes[..]).unwrap();
        assert_eq!(frame.version, 2);
        frame.payload.to_vec()
    };
    crate::tests::format_2_frames(magic).into_iter().map(payload).collect()
}

#[test]
fn the_fixtures_use_every_variant() {
    payloads(UNIT_MAGIC).iter().for_each(|payload| drop(super::unit(payload).unwrap()));
    let all = choices::VARIANTS.iter().chain(types::VARIANTS).copied();
    let unused = Vec::from_iter(all.filter(|variant| !SEEN.with_borrow(|seen| seen.contains(variant))));
    // A compile without LTO stored nothing.
    assert_eq!(unused, [("LtoMode", "None")]);
}

#[test]
fn the_fixtures_use_every_flag_attribute_and_feature() {
    let (mut flags, mut attributes, mut features) = (Flags::empty(), Attribute::empty(), 0);
    for payload in payloads(UNIT_MAGIC) {
        let (_, module): (Header, Module) = decode(&payload).unwrap();
        flags.extend(module.functions.iter().flat_map(|function| &function.values).map(|value| value.flags));
        for symbol in module.symbols {
            if let SymbolKind::Function { attributes: own, .. } = symbol.kind {
                attributes |= own.flags;
                features |= own.features;
            }
        }
    }
    assert!(flags.is_all(), "{:?}", flags.complement());
    assert!(attributes.is_all(), "{:?}", attributes.complement());
    assert_eq!(features, (1 << FEATURES.len()) - 1);
}

#[test]
fn the_fixtures_fill_every_field() {
    let units =
        payloads(UNIT_MAGIC).into_iter().map(|unit| format!("{:?}", decode::<(Header, Module)>(&unit).unwrap()));
    let indices = payloads(INDEX_MAGIC).into_iter().map(|index| format!("{:?}", decode::<Index>(&index).unwrap()));
    let text = String::from_iter(units.chain(indices));
    let (mut empty, mut filled) = (BTreeSet::new(), BTreeSet::new());
    for (colon, _) in text.match_indices(": ") {
        let (field, value) = (text[..colon].rsplit(' ').next().unwrap(), &text[colon + 2..]);
        let is_empty = ["false", "None", "[]", "\"\"", "4294967295"].iter().any(|nothing| value.starts_with(nothing));
        if is_empty { &mut empty } else { &mut filled }.insert(field);
    }
    // A module with top-level assembly was compiled at once, and only the link filled in `foreign_reaches`.
    // The other two concern full LTO, which has no index.
    let never_stored = ["assembly", "foreign_reaches", "interposable", "is_merged"];
    assert_eq!(Vec::from_iter(empty.difference(&filled).copied()), never_stored);
}
