//! Round trips, damage, and the pin of format 3's bytes. The stored files of format 2 serve as modules that use it all.

use crate::frame::{INDEX_MAGIC, UNIT_MAGIC};
use crate::wire::{self, Attribute, CheckKind, Flags, Intrinsic, Lane, Op};
use crate::{StoredModule, decode, encode, format2, read_index, read_unit, write_index, write_unit};
use sancc_ir::{Module, verify_module};
use sancc_tests::{Random, repository};
use xxhash_rust::xxh3::xxh3_64;

/// Each stored file that has this magic, from the magic on, in the order of their names.
pub fn format_2_frames(magic: &[u8; 8]) -> Vec<Vec<u8>> {
    let folder = repository().join("tests/fixtures/version-2");
    let mut paths = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    let frame = |file: Vec<u8>| Some(file[file.windows(magic.len()).position(|bytes| bytes == magic)?..].to_vec());
    let frames = Vec::from_iter(paths.iter().map(|path| std::fs::read(path).unwrap()).filter_map(frame));
    assert!(frames.len() > 5);
    frames
}

fn modules() -> Vec<StoredModule> {
    format_2_frames(UNIT_MAGIC).iter().map(|bytes| read_unit(&mut &bytes[..]).unwrap().module).collect()
}

fn describe(module: &Module) -> String {
    format!("{:?}", (module.symbols.table(), Module { symbols: Default::default(), ..module.clone() }))
}

fn damage(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let (mut damaged, position) = (bytes.to_vec(), random.below(bytes.len()));
    match random.below(8) {
        0 => damaged.truncate(position),
        // The largest length, and the largest number.
        1 => _ = damaged.splice(position..=position, [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]),
        2 => _ = damaged.splice(position..=position, [0xff, 0xff, 0xff, 0xff, 0x0f]),
        _ => damaged[position] ^= 1 << random.below(7),
    }
    damaged
}

#[test]
fn units_and_indices_are_read_as_they_were_written() {
    for bytes in format_2_frames(UNIT_MAGIC) {
        let old = read_unit(&mut &bytes[..]).unwrap();
        let (identity, written) = write_unit(&old.header, &old.module);
        let new = read_unit(&mut &written[..]).unwrap();
        assert!(new.identity == identity && new.header == old.header && new.module == old.module);
    }
    for bytes in format_2_frames(INDEX_MAGIC) {
        let index = read_index(&bytes).unwrap();
        assert_eq!(read_index(&write_index(&index)).unwrap(), index);
    }
}

#[test]
fn a_loaded_module_is_sound_and_survives_another_trip() {
    for stored in modules() {
        let module = stored.load().unwrap();
        verify_module(&module).unwrap();
        assert_eq!(describe(&StoredModule::new(&module).unwrap().load().unwrap()), describe(&module));
    }
}

/// Damage that leaves a sound module has made a new one, with values that no compile would give.
#[test]
fn a_damaged_module_is_refused_or_survives_another_trip() {
    let (mut refused, mut sound) = (0, 0);
    let encoded = Vec::from_iter(modules().iter().map(encode).filter(|bytes| bytes.len() < 12_000));
    for (seed, bytes) in (0..3000).zip(encoded.iter().cycle()) {
        let loaded = decode(&damage(bytes, &mut Random(seed))).and_then(|stored: StoredModule| stored.load());
        let Some(mut module) = loaded.ok().filter(|module| verify_module(module).is_ok()) else {
            refused += 1;
            continue;
        };
        sound += 1;
        module.functions.iter_mut().filter(|function| !function.is_compact()).for_each(|function| function.compact());
        let again = StoredModule::new(&module).unwrap().load().unwrap();
        let text = sancc_ir::print_module;
        assert!(text(&again) == text(&module), "seed {seed}");
    }
    assert!(refused > 300 && sound > 300, "{refused} refused, {sound} sound");
}

#[test]
fn damage_to_format_2_is_refused_or_migrated() {
    let frames = format_2_frames(UNIT_MAGIC);
    let payloads = frames.iter().map(|bytes| crate::frame::open(UNIT_MAGIC, &mut &bytes[..]).unwrap().payload);
    let payloads = Vec::from_iter(payloads.filter(|payload| payload.len() < 12_000));
    let is_refused = |(seed, payload): (u64, &&[u8])| {
        let damaged = damage(payload, &mut Random(seed));
        format2::unit(&damaged).and_then(|(_, stored)| verify_module(&stored.load()?)).is_err()
    };
    let refused = (0..3000).zip(payloads.iter().cycle()).filter(|&case| is_refused(case)).count();
    assert!((300..2700).contains(&refused), "{refused}");
}

#[test]
fn what_a_newer_sancc_may_add_is_refused() {
    assert!(decode::<Op>(&[127]).unwrap_err().message().contains("a code that this sancc does not know"));
    assert!(sancc_ir::Flags::try_from(Flags::from_bits_retain(1 << 31)).unwrap_err().message().contains("a flag"));
    assert!(
        sancc_ir::Attribute::try_from(Attribute::from_bits_retain(1 << 63)).unwrap_err().message().contains("a flag")
    );
}

/// Users' files hold these bytes. `docs/lto.md` says what to do in place of changing them.
#[test]
fn the_bytes_of_format_3_stay_the_same() {
    let mut written = Vec::new();
    for bytes in format_2_frames(UNIT_MAGIC) {
        let unit = read_unit(&mut &bytes[..]).unwrap();
        written.extend(write_unit(&unit.header, &unit.module).1);
    }
    written.extend(format_2_frames(INDEX_MAGIC).iter().flat_map(|bytes| write_index(&read_index(bytes).unwrap())));
    assert_eq!(format!("{:016x}", xxh3_64(&written)), "4ea289b70f4dac21");

    // What format 2 lacks.
    let ops = [
        Op::StrictBinary(wire::BinaryOp::FloatAdd),
        Op::StrictCast(wire::CastOp::FloatExtend),
        Op::StrictCompare { predicate: wire::FloatPredicate::Less, signals: true },
        Op::StrictSquareRoot,
        Op::Intrinsic(Intrinsic::Tainted),
        Op::Target(2),
        Op::Blend,
    ];
    assert_eq!(encode(&ops), [21, 13, 22, 4, 23, 3, 1, 24, 48, 35, 53, 2, 25]);
    assert_eq!(
        encode(&(CheckKind::Mapped, Flags::MUST_TAIL, wire::Type { lane: Lane::I1, count: 64 })),
        [5, 128, 4, 1, 64]
    );
    let place = wire::Place { file: b"a".to_vec().into(), line: 2, column: 3 };
    assert_eq!(encode(&wire::Places { function: Some(place), assemblies: vec![None] }), [1, 1, b'a', 2, 3, 1, 0]);
    let attributes = [
        Attribute::FLATTEN,
        Attribute::STRICT_FLOAT,
        Attribute::SCRUB_STACK,
        Attribute::REALIGN_STACK,
        Attribute::NO_PLT,
        Attribute::TLS_DESCRIPTORS,
        Attribute::NO_UNWIND_TABLE,
        Attribute::SEEN_AT_EXIT,
    ];
    assert_eq!(attributes.map(|attribute| attribute.bits().ilog2()), [9, 16, 17, 37, 38, 39, 40, 41]);
}
