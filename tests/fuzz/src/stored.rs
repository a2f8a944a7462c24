//! The binary forms. Their checksum would turn every mutation away, so an input is the bare data, sealed here.

use object::{Architecture, BinaryFormat, Endianness, Object, ObjectSection, SectionKind};
use sancc_ir::Module;
use sancc_lto::{Index, Resolution, Unit};
use sancc_options::{CodeGenOptions, LtoMode, OptimizationLevel};
use sancc_store::VERSION;
use sancc_support::Result;

const SECTION: &str = ".sancc.lto";

/// The magic, the version, the length and the checksum.
const FRAME_SIZE: usize = 8 + 4 + 8 + 16;

fn seal(magic: &[u8], version: u32, data: &[u8]) -> Vec<u8> {
    let checksum = xxhash_rust::xxh3::xxh3_128(data);
    [magic, &version.to_le_bytes(), &(data.len() as u64).to_le_bytes(), &checksum.to_le_bytes(), data].concat()
}

/// Two units with the same contents, so that each has something to import.
fn units(version: u32, data: &[u8]) -> Result<Vec<Unit>> {
    let mut object = object::write::Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let section = object.add_section(Vec::new(), SECTION.into(), SectionKind::Other);
    object.append_section_data(section, &seal(b"SANCCLTO", version, data).repeat(2), 1);
    sancc_lto::read_units("a.o", &object.write().expect("the object is valid"))
}

fn plans(units: &[Unit]) -> Vec<sancc_lto::Plan> {
    let mut resolution = Resolution::default();
    resolution.keep("main");
    sancc_lto::thin_link(units, &resolution)
}

fn unit_data(object: &[u8]) -> Option<&[u8]> {
    object::File::parse(object).ok()?.section_by_name(SECTION)?.data().ok()?.get(FRAME_SIZE..)
}

/// An input for `load` that has no index, from an object of any format.
pub fn without_index(object: &[u8]) -> Option<Vec<u8>> {
    Some([&[0], unit_data(object)?].concat())
}

/// An input for `load`: the length of an index in one byte, the index, and a unit.
pub fn store(module: Module, mode: LtoMode) -> Option<Vec<u8>> {
    let object = sancc_lto::write_object(module, mode, OptimizationLevel::O2).ok()?;
    let unit = unit_data(&object)?;
    let units = units(VERSION, unit).ok()?;
    let index = Index::new(1, &plans(&units)[1], &units, |_| b"a.o".to_vec()).encode();
    Some([&[u8::try_from(index.len() - FRAME_SIZE).ok()?], &index[FRAME_SIZE..], unit].concat())
}

/// Reads the input as each format.
pub fn load(input: &[u8]) {
    (2..=VERSION).for_each(|version| load_as(version, input));
}

/// Goes as far as a link does before it optimizes: by the thin link's plans, and then by the index's.
fn load_as(version: u32, input: &[u8]) {
    let Some((index, unit)) = input.split_first().and_then(|(&length, rest)| rest.split_at_checked(length.into()))
    else {
        return;
    };
    let Ok(units) = units(version, unit) else { return };
    let options = CodeGenOptions::default();
    let config = sancc_pipeline::lto_config(&options, None, None).expect("the default options are valid");
    let prepare = |plans: &[sancc_lto::Plan]| {
        sancc_lto::jobs(&units, plans)
            .iter()
            .for_each(|job| drop(job.prepare(&config).and_then(|module| module.cache_key(""))));
    };
    prepare(&plans(&units));
    if let Ok(index) = Index::decode(&seal(b"SANCCIDX", version, index))
        && index.objects.len() <= units.len()
    {
        prepare(&[index.plan]);
    }
}
