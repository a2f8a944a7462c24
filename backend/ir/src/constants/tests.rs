//! Constants of every vector type, beside their bits written out one by one.

use crate::{Function, Lane, Type, Value};
use sancc_tests::Random;

fn vector_types() -> Vec<Type> {
    let of_lane = |&lane: &Lane| (2..=64).filter_map(move |count| Type::vector(lane.into(), count));
    let types = Vec::from_iter(Lane::ALL.iter().flat_map(of_lane));
    assert!(types.iter().any(|ty| ty.bits() == 512) && types.iter().any(|ty| ty.bits() == 2));
    types
}

fn bytes_of(lanes: &[u128], width: u32) -> Vec<u8> {
    let bits = Vec::from_iter(lanes.iter().flat_map(|lane| (0..width).map(move |bit| (lane >> bit & 1) as u8)));
    bits.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit)).collect()
}

fn wide_bits(random: &mut Random) -> u128 {
    u128::from(random.bits()) << 64 | u128::from(random.bits())
}

#[test]
fn lanes_lie_as_in_memory_and_equal_constants_are_one_value() {
    let (mut function, mut random) = (Function::default(), Random(1));
    let mut made: Vec<(Type, Vec<u128>, Value)> = Vec::new();
    for ty in vector_types().repeat(30) {
        // Few choices make equal constants, within a type and across types. All but zero have excess bits.
        let choices = [0, u128::MAX, wide_bits(&mut random), wide_bits(&mut random)];
        let choices = &choices[..1 + random.below(4)];
        let lanes = Vec::from_iter((0..ty.lane_count()).map(|_| random.pick(choices)));
        let value = function.constant_of_lanes(ty, lanes.iter().copied());
        made.push((ty, lanes.iter().map(|lane| lane % (1 << ty.lane().bits())).collect(), value));
    }
    for (ty, lanes, value) in &made {
        let bytes = bytes_of(lanes, ty.lane().bits());
        assert_eq!(function.pooled_bytes(*value), Some(&bytes[..]), "{ty:?}");
        assert_eq!(&Vec::from_iter(function.constant_lanes(*value).unwrap()), lanes, "{ty:?}");
        let number = bytes.iter().rev().fold(0, |number, &byte| number << 8 | u128::from(byte));
        assert_eq!(function.constant_bits(*value), (bytes.len() <= 16).then_some(number), "{ty:?}");
        for (other_type, other_lanes, other) in &made {
            assert_eq!(value == other, (ty, lanes) == (other_type, other_lanes), "{ty:?} and {other_type:?}");
        }
    }
}

#[test]
fn a_number_repeats_to_fill_a_vector() {
    let (mut function, mut random) = (Function::default(), Random(2));
    for ty in vector_types() {
        let (bits, width) = (wide_bits(&mut random), ty.lane().bits());
        let lanes = (0..ty.lane_count()).map(|lane| bits >> (lane * width % 128));
        assert_eq!(function.constant(ty, bits), function.constant_of_lanes(ty, lanes), "{ty:?}");
    }
}
