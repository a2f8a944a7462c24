//! Random frames, checked by marking each byte's owner at each moment.

use super::Frame;
use crate::machine::{CALLEE_SAVED, Function, Roles, Slot};
use sancc_tests::Random;
use std::collections::HashMap;

const MOMENTS: u32 = 12;

fn random_function(random: &mut Random) -> Function {
    let mut function = Function {
        spill_count: random.pick(&[0, 0, 1, 2, 6]),
        vector_size: if random.percent(30) { 16 } else { 0 },
        makes_calls: random.percent(50),
        needs_frame_pointer: random.percent(50),
        is_protected: random.percent(30),
        written: random.bits(),
        roles: Roles { preserved: CALLEE_SAVED, ..Roles::default() },
        ..Function::default()
    };
    function.outgoing_size = if function.makes_calls { random.pick(&[0, 8, 48]) } else { 0 };
    for _ in 0..random.below(10) {
        let [first, second] = [(); 2].map(|()| random.below(MOMENTS as usize) as u32);
        function.slots.push(Slot {
            size: random.pick(&[0, 1, 3, 4, 8, 8, 16, 24, 70]),
            alignment: 1 << random.below(5),
            holds_array: random.percent(30),
            lifetime: random.percent(75).then_some((first.min(second), first.max(second))),
        });
    }
    function
}

#[test]
fn no_byte_of_a_frame_has_two_owners_at_once() {
    let (mut shared, mut in_red_zone) = (0, 0);
    for seed in 0..2000 {
        let mut random = Random(seed);
        let (function, may_use_red_zone) = (random_function(&mut random), random.percent(70));
        let frame = Frame::new(&function, may_use_red_zone).unwrap();
        let pushed = 8 * (1 + i32::from(function.needs_frame_pointer) + frame.saved.len() as i32);
        let pointer = -(frame.depth as i32);
        assert_eq!(pointer, -pushed - frame.adjustment as i32, "seed {seed}");
        // The psABI (3.2.2) aligns the stack at a call, and spares 128 bytes below it from signal handlers.
        let calls = function.makes_calls || function.is_protected;
        assert!(!calls || pointer % 16 == 0, "seed {seed}");
        let lowest = if may_use_red_zone && !calls { pointer - 128 } else { pointer };

        for moment in 0..MOMENTS {
            let mut owners = HashMap::new();
            let mut claim = |owner: &'static str, offset: i32, size: u64, alignment: u32| {
                for byte in offset..offset + size as i32 {
                    assert!((lowest..0).contains(&byte) && offset % alignment as i32 == 0, "seed {seed}: {owner}");
                    assert_eq!(owners.insert(byte, owner), None, "seed {seed}: {owner}");
                }
            };
            claim("pushes", -pushed, pushed as u64, 8);
            claim("canary", frame.canary, if function.is_protected { 8 } else { 0 }, 8);
            claim(
                "spills",
                frame.spills,
                8 * function.spill_count as u64,
                if function.vector_size > 8 { 16 } else { 8 },
            );
            claim("arguments", pointer, function.outgoing_size, 16);
            for (slot, &offset) in function.slots.iter().zip(&frame.slots) {
                if slot.lifetime.is_none_or(|(start, end)| (start..=end).contains(&moment)) {
                    claim("a local", offset, slot.size, slot.alignment);
                }
            }
        }

        let placed = Vec::from_iter(function.slots.iter().zip(&frame.slots).filter(|(slot, _)| slot.size > 0));
        for (index, &(slot, &offset)) in placed.iter().enumerate() {
            shared += placed[..index].iter().filter(|other| *other.1 == offset).count();
            in_red_zone += usize::from(offset < pointer);
            // An array that overflows must meet the canary, and no spill or lasting scalar before it.
            if function.is_protected && slot.holds_array {
                let mut scalars = placed.iter().filter(|(other, _)| !other.holds_array && other.lifetime.is_none());
                assert!(offset < frame.canary && scalars.all(|other| *other.1 < offset), "seed {seed}");
                assert!(function.spill_count == 0 || frame.spills < offset, "seed {seed}");
            }
        }
    }
    assert!(shared > 100 && in_red_zone > 100, "{shared} shared, {in_red_zone} in the red zone");
}
